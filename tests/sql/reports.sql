-- Whole queries of the kinds that reports are made of.
CREATE TEMP VIEW events AS SELECT * FROM VALUES
  (1, 'u1', 'view', TIMESTAMP'2024-03-01 09:00:00', 0.00, '{"page": "home", "tags": ["a", "b"]}'),
  (2, 'u1', 'buy', TIMESTAMP'2024-03-01 09:10:00', 25.50, '{"page": "cart", "tags": []}'),
  (3, 'u1', 'view', TIMESTAMP'2024-03-02 11:00:00', NULL, NULL),
  (4, 'u2', 'view', TIMESTAMP'2024-03-01 09:59:59', 0.00, '{"page": "home", "tags": ["b"]}'),
  (5, 'u2', 'buy', TIMESTAMP'2024-03-04 00:00:00', 100.00, 'broken'),
  (6, NULL, 'view', NULL, NULL, '{}') AS t(id, user, kind, ts, amount, payload);

WITH gaps AS (SELECT *, CASE WHEN ts > lag(ts) OVER (PARTITION BY user ORDER BY ts) + INTERVAL 30 MINUTES THEN 1 ELSE 0 END AS fresh FROM events), sessions AS (SELECT *, sum(fresh) OVER (PARTITION BY user ORDER BY ts ROWS UNBOUNDED PRECEDING) AS session FROM gaps) SELECT user, session, count(*), max(ts) - min(ts) AS span, array_join(transform(array_sort(collect_list(struct(ts, kind))), e -> e.kind), '>') AS path FROM sessions GROUP BY ALL;
--> user string | session bigint | count(1) bigint | span interval day to second | path string
--> NULL | 0 | 1 | NULL | view
--> u1 | 0 | 2 | INTERVAL '0 00:10:00' DAY TO SECOND | view>buy
--> u1 | 1 | 1 | INTERVAL '0 00:00:00' DAY TO SECOND | view
--> u2 | 0 | 1 | INTERVAL '0 00:00:00' DAY TO SECOND | view
--> u2 | 1 | 1 | INTERVAL '0 00:00:00' DAY TO SECOND | buy

SELECT day, count(e.id) AS n, coalesce(sum(amount), 0) AS revenue FROM (SELECT explode(sequence(min(to_date(ts)), max(to_date(ts)))) AS day FROM events) LEFT JOIN events e ON day = CAST(ts AS DATE) GROUP BY day ORDER BY day;
--> day date | n bigint | revenue decimal(15,2)
--> 2024-03-01 | 3 | 25.50
--> 2024-03-02 | 1 | 0.00
--> 2024-03-03 | 0 | 0.00
--> 2024-03-04 | 1 | 100.00

SELECT window.start, window.end, count(*) FROM events GROUP BY window(ts, '1 hour');
--> start timestamp | end timestamp | count(1) bigint
--> 2024-03-01 09:00:00 | 2024-03-01 10:00:00 | 3
--> 2024-03-02 11:00:00 | 2024-03-02 12:00:00 | 1
--> 2024-03-04 00:00:00 | 2024-03-04 01:00:00 | 1

SELECT user, window(ts, '2 days', '1 day', '6 hours'), sum(amount) FROM events GROUP BY user, window(ts, '2 days', '1 day', '6 hours');
--> user string | window struct<start:timestamp,end:timestamp> | sum(amount) decimal(15,2)
--> u1 | {2024-03-01 06:00:00, 2024-03-03 06:00:00} | 25.50
--> u1 | {2024-02-29 06:00:00, 2024-03-02 06:00:00} | 25.50
--> u1 | {2024-03-02 06:00:00, 2024-03-04 06:00:00} | NULL
--> u2 | {2024-03-01 06:00:00, 2024-03-03 06:00:00} | 0.00
--> u2 | {2024-02-29 06:00:00, 2024-03-02 06:00:00} | 0.00
--> u2 | {2024-03-03 06:00:00, 2024-03-05 06:00:00} | 100.00
--> u2 | {2024-03-02 06:00:00, 2024-03-04 06:00:00} | 100.00

SELECT tag, p.page, count(*) FROM (SELECT from_json(payload, 'page STRING, tags ARRAY<STRING>') AS p FROM events) LATERAL VIEW OUTER explode(p.tags) AS tag GROUP BY tag, p.page;
--> tag string | page string | count(1) bigint
--> a | home | 1
--> b | home | 2
--> NULL | cart | 1
--> NULL | NULL | 3

SELECT id, page FROM events LATERAL VIEW json_tuple(payload, 'page') j AS page WHERE page IS NOT NULL;
--> id int | page string
--> 1 | home
--> 2 | cart
--> 4 | home

SELECT user, round(100.0 * sum(amount) / sum(sum(amount)) OVER (), 1) AS share, count_if(kind = 'buy') / count(*) AS rate FROM events GROUP BY user ORDER BY share DESC NULLS LAST, user;
--> user string | share decimal(21,1) | rate double
--> u2 | 79.7 | 0.5
--> u1 | 20.3 | 0.3333333333333333
--> NULL | NULL | 0.0

SELECT coalesce(user, 'all') AS user, coalesce(kind, 'all') AS kind, count(*) AS n FROM events WHERE user IS NOT NULL GROUP BY ROLLUP (user, kind) ORDER BY user, kind;
--> user string | kind string | n bigint
--> all | all | 5
--> u1 | all | 3
--> u1 | buy | 1
--> u1 | view | 2
--> u2 | all | 2
--> u2 | buy | 1
--> u2 | view | 1

SELECT upper(kind) AS kind, count(*) FROM events GROUP BY upper(kind) HAVING upper(kind) = 'BUY';
--> kind string | count(1) bigint
--> BUY | 2

SELECT upper(kind) AS kind, count(*) FROM events GROUP BY upper(kind) HAVING kind = 'BUY';
--> kind string | count(1) bigint
--> BUY | 2

SELECT upper(kind) AS kind, count(*) FROM events GROUP BY kind HAVING kind = 'BUY';
--> kind string | count(1) bigint

SELECT date(ts) AS ts, count(*) AS n FROM events GROUP BY date(ts) ORDER BY date(ts);
--> ts date | n bigint
--> NULL | 1
--> 2024-03-01 | 3
--> 2024-03-02 | 1
--> 2024-03-04 | 1

SELECT id % 2 AS id, count(*) AS n FROM events GROUP BY id % 2 ORDER BY id % 2 DESC;
--> id int | n bigint
--> 1 | 3
--> 0 | 3

SELECT -id AS id FROM events ORDER BY id + 0;
--> id int
--> -6
--> -5
--> -4
--> -3
--> -2
--> -1

SELECT kind, sum(amount) AS amount, amount + 1 AS more FROM events GROUP BY kind;
--! MISSING_AGGREGATION

SELECT id AS a, kind AS a, a FROM events;
--! AMBIGUOUS_LATERAL_COLUMN_ALIAS

SELECT kind AS k, sum(length(k)) FROM events GROUP BY kind;
--! UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC

SELECT user, last(amount, true) OVER (ORDER BY id) AS filled, first_value(kind) OVER (PARTITION BY user ORDER BY id DESC) AS latest, sum(amount) OVER (ORDER BY ts RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND CURRENT ROW) AS daily FROM events;
--> user string | filled decimal(5,2) | latest string | daily decimal(15,2)
--> NULL | 100.00 | view | NULL
--> u1 | 25.50 | view | NULL
--> u1 | 25.50 | view | 25.50
--> u1 | 0.00 | view | 0.00
--> u2 | 100.00 | buy | 100.00
--> u2 | 0.00 | buy | 25.50

SELECT id, count(*) OVER (ORDER BY to_date(ts) RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS near, count(*) OVER (ORDER BY amount DESC RANGE 30 PRECEDING) AS close, lag(amount, 1, 0) OVER (ORDER BY id) AS before FROM events;
--> id int | near bigint | close bigint | before decimal(5,2)
--> 1 | 4 | 3 | 0.00
--> 2 | 4 | 1 | 0.00
--> 3 | 4 | 2 | 25.50
--> 4 | 4 | 3 | NULL
--> 5 | 1 | 1 | 0.00
--> 6 | 1 | 2 | 100.00

SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN CURRENT ROW AND 5 FOLLOWING) AS n FROM VALUES (2147483640), (2147483642) AS t(x);
--> x int | n bigint
--> 2147483640 | 2
--> 2147483642 | 1

SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN 1.5 PRECEDING AND CURRENT ROW) AS n FROM VALUES (1), (2), (3) AS t(x);
--> x int | n bigint
--> 1 | 1
--> 2 | 2
--> 3 | 2

SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN CURRENT ROW AND 5 FOLLOWING) AS n FROM VALUES (9.5), (6.0) AS t(x);
--> x decimal(2,1) | n bigint
--> 6.0 | 2
--> 9.5 | 1

SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND CURRENT ROW) AS n FROM events;
--> id int | n bigint
--> 1 | NULL
--> 2 | NULL
--> 3 | NULL
--> 4 | NULL
--> 5 | NULL
--> 6 | NULL

SELECT DISTINCT user, count(*) OVER (PARTITION BY user) AS n FROM events ORDER BY n, user;
--> user string | n bigint
--> NULL | 1
--> u2 | 2
--> u1 | 3

SELECT user, max_by(kind, ts) AS kind, map_from_entries(array_sort(collect_list((id, amount)))) AS amounts FROM events GROUP BY 1;
--> user string | kind string | amounts map<int,decimal(5,2)>
--> u1 | view | {1 -> 0.00, 2 -> 25.50, 3 -> null}
--> u2 | buy | {4 -> 0.00, 5 -> 100.00}
--> NULL | NULL | {6 -> null}

SELECT a.user FROM events a LEFT ANTI JOIN events b ON a.user = b.user AND b.kind = 'buy' AND b.amount > 50 GROUP BY a.user;
--> user string
--> u1
--> NULL

SELECT count(DISTINCT user, kind), count(DISTINCT (user, kind)) AS pairs, count(DISTINCT CASE WHEN kind = 'buy' THEN user END) AS buyers, count(*) FILTER (WHERE amount > 0) AS paid FROM events;
--> count(DISTINCT user, kind) bigint | pairs bigint | buyers bigint | paid bigint
--> 4 | 5 | 2 | 2

SELECT count(DISTINCT *) FROM (SELECT user, kind FROM events);
--> count(DISTINCT user, kind) bigint
--> 4

SELECT id FROM events WHERE ts BETWEEN '2024-03-01' AND '2024-03-02' AND id IN ('1', 4.0) AND amount >= '0';
--> id int
--> 1
--> 4

SELECT id FROM events WHERE string(id) IN (SELECT id FROM events WHERE id < 3);
--> id int
--> 1
--> 2

SELECT id FROM events WHERE (user, kind) IN (('u1', 'buy'), ('u2', 'view'));
--> id int
--> 2
--> 4

SELECT id FROM events WHERE (user, kind) NOT IN (('u1', 'buy'), ('u2', 'view'));
--> id int
--> 1
--> 3
--> 5
--> 6

SELECT id FROM events WHERE id = ANY (SELECT 1);
--! PARSE_SYNTAX_ERROR

SELECT s.a, count(*) FROM (SELECT named_struct('a', kind, 'b', id) AS s FROM events) GROUP BY s.a ORDER BY s.a;
--> a string | count(1) bigint
--> buy | 2
--> view | 4

SELECT m, count(*) FROM (SELECT map(kind, 1) AS m FROM events) GROUP BY m;
--> m map<string,int> | count(1) bigint
--> {view -> 1} | 4
--> {buy -> 1} | 2

SELECT count(*) FROM VALUES (map(1, 1, 2, 2)), (map(2, 2, 1, 1)) AS t(m) GROUP BY m;
--> count(1) bigint
--> 2

SELECT kind, 1 + 1 AS two, 'x' AS label FROM events GROUP BY kind, two, 'y';
--> kind string | two int | label string
--> view | 2 | x
--> buy | 2 | x

SELECT kind, 5 AS five, count(*) FROM events GROUP BY ROLLUP (kind, five);
--> kind string | five int | count(1) bigint
--> view | 5 | 4
--> view | NULL | 4
--> NULL | NULL | 6
--> buy | 5 | 2
--> buy | NULL | 2

SELECT kind, 5 AS five, count(*) FROM events GROUP BY ROLLUP (1, 2);
--> kind string | five int | count(1) bigint
--> view | 5 | 4
--> view | NULL | 4
--> NULL | NULL | 6
--> buy | 5 | 2
--> buy | NULL | 2

SELECT kind, count(kind), max(kind) FROM events GROUP BY CUBE (kind);
--> kind string | count(kind) bigint | max(kind) string
--> NULL | 6 | view
--> buy | 2 | buy
--> view | 4 | view

SELECT user IS NULL AS anonymous, count(*) FROM events GROUP BY ROLLUP (user);
--> anonymous boolean | count(1) bigint
--> false | 3
--> true | 6
--> false | 2
--> true | 1

SELECT kind, rank() OVER (PARTITION BY grouping(kind) ORDER BY sum(id)) AS r FROM events GROUP BY ROLLUP (kind);
--> kind string | r int
--> buy | 1
--> view | 2
--> NULL | 1

SELECT kind FROM events UNION SELECT user FROM events ORDER BY length(kind), kind LIMIT 3;
--> kind string
--> NULL
--> u1
--> u2

SELECT id FROM (SELECT * FROM events ORDER BY id DESC LIMIT 3) ORDER BY id LIMIT 2;
--> id int
--> 4
--> 5

SELECT (SELECT max(id) FROM events) - id AS back FROM events ORDER BY (SELECT 1), back LIMIT 2;
--> back int
--> 0
--> 1

SELECT CASE WHEN EXISTS (SELECT 1 FROM events b WHERE b.user = a.user AND b.id > a.id) THEN 'more' ELSE 'last' END AS place, count(*) FROM events a GROUP BY 1;
--> place string | count(1) bigint
--> more | 3
--> last | 3

SELECT id, (SELECT count(*) FROM explode(array(id, id))) AS n FROM events WHERE id < 3;
--> id int | n bigint
--> 1 | 2
--> 2 | 2

SELECT id FROM events e WHERE EXISTS (SELECT 1 FROM explode(from_json(payload, 'tags ARRAY<STRING>').tags) WHERE col = 'a');
--> id int
--> 1

SELECT 1 / (id - 1) AS x FROM events WHERE id IN (SELECT 2);
--> x double
--> 1.0

SELECT id FROM events WHERE id IN (SELECT 2) AND 1 / (id - 1) > 0;
--! DIVIDE_BY_ZERO

SELECT id, CASE WHEN id > 9 THEN (SELECT 1 / 0) END AS x FROM events WHERE id = 1;
--> id int | x double
--> 1 | NULL

SELECT user, (SELECT DISTINCT kind FROM events b WHERE b.user = a.user AND kind = 'buy') AS k FROM events a;
--> user string | k string
--> u1 | buy
--> u1 | buy
--> u1 | buy
--> u2 | buy
--> u2 | buy
--> NULL | NULL

SELECT id, (SELECT count(*) FROM events b WHERE b.user = a.user AND b.id > 4) IS NULL AS x, (SELECT max(id) IS NULL FROM events b WHERE b.user = a.user AND b.id > 4) AS y FROM events a;
--> id int | x boolean | y boolean
--> 1 | false | true
--> 2 | false | true
--> 3 | false | true
--> 4 | false | false
--> 5 | false | false
--> 6 | false | true

SELECT events.id, `events`.`kind` FROM events WHERE events.id = 1;
--> id int | kind string
--> 1 | view

SELECT a.*, b.id FROM events a JOIN events b USING (user, kind) WHERE a.id < b.id;
--> user string | kind string | id int | ts timestamp | amount decimal(5,2) | payload string | id int
--> u1 | view | 1 | 2024-03-01 09:00:00 | 0.00 | {"page": "home", "tags": ["a", "b"]} | 3

SELECT k, typeof(k) FROM (SELECT 1 AS k) a FULL JOIN (SELECT 2L AS k) b USING (k);
--> k bigint | typeof(k) string
--> 2 | bigint
--> 1 | bigint

SELECT sum(1), max('a'), count(*) WHERE false;
--> sum(1) bigint | max(a) string | count(1) bigint
--> NULL | NULL | 0

SELECT current_user IS NULL AS x, user FROM events WHERE id = 1;
--> x boolean | user string
--> false | u1

SELECT id, -id * 2 % 3 AS a, NOT id = 1 IS NULL AS b, 1 || 2 + 3 AS c, -2147483648 AS d, 2 - -1 AS e, 1--1

AS f FROM events WHERE id = 2;
--> id int | a int | b boolean | c bigint | d int | e int | f int
--> 2 | -1 | true | 15 | -2147483648 | 3 | 1

SELECT array_contains(array(1), 1Y) AS a, element_at(map(1L, 'x'), 1) AS b, array(1, '2') AS c, size(NULL) AS d, array_union(array(1), array(2L)) AS e, array(1)[0L] AS f, array_max(array()) AS g, array_distinct(array(0.0D, -0.0D)) AS h;
--> a boolean | b string | c array<bigint> | d int | e array<bigint> | f int | g void | h array<double>
--> true | x | [1, 2] | NULL | [1, 2] | 1 | NULL | [0.0]

