-- What a name, a grouping key and a column of a UNION stand for.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, 'a', 1.50, DATE'2024-01-31', named_struct('p', 1, 'q', named_struct('r', 'x'))), (2, 'b', NULL, DATE'2024-02-29', NULL), (3, NULL, 2.25, NULL, named_struct('p', 3, 'q', NULL)) AS t(id, s, n, d, st);

SELECT sum(n) / count(*), avg(n) * 2, max(d) - min(d), count(DISTINCT s) + 1, -sum(id), sum(id) IS NULL, stddev(id), var_pop(id), mean(id), std(id), corr(id, n), bool_and(id > 0), min_by(s, id), approx_count_distinct(s), collect_set(1), median(n), percentile_approx(id, 0.5), count_if(id > 1), first_value(s), kurtosis(id), try_sum(id), bit_or(id) FROM t;
--> (sum(n) / count(1)) decimal(34,23) | (avg(n) * 2) decimal(9,6) | (max(d) - min(d)) interval day | (count(DISTINCT s) + 1) bigint | (- sum(id)) bigint | (sum(id) IS NULL) boolean | stddev(id) double | var_pop(id) double | mean(id) double | std(id) double | corr(id, n) double | bool_and((id > 0)) boolean | min_by(s, id) string | approx_count_distinct(s) bigint | collect_set(1) array<int> | median(n) double | percentile_approx(id, 0.5, 10000) int | count_if((id > 1)) bigint | first_value(s) string | kurtosis(id) double | try_sum(id) bigint | bit_or(id) int
--> 1.25000000000000000000000 | 3.750000 | INTERVAL '29' DAY | 3 | -6 | false | 1.0 | 0.6666666666666666 | 2.0 | 1.0 | 1.0 | true | a | 2 | [1] | 1.875 | 2 | 2 | a | -1.5 | 6 | 3

SELECT coalesce(s, 'x'), nvl(n, 0), nullif(id, 1), greatest(id, 2), concat_ws('-', s, id), lcase(s), ucase(s), char_length(s), substr(s, 1, 1), len(s), pow(id, 2), ln(id), abs(-id), sign(id), ceiling(n), pmod(id, 2), day(d), dayofmonth(d), to_date(d), date_trunc('MM', d), trunc(d, 'MM'), add_months(d, 1), date_format(d, 'yy'), year(d) * 100 + month(d), date_part('year', d), to_timestamp(d), last_day(d), unix_timestamp(d) FROM t;
--> coalesce(s, x) string | nvl(n, 0) decimal(12,2) | nullif(id, 1) int | greatest(id, 2) int | concat_ws(-, s, id) string | lcase(s) string | ucase(s) string | char_length(s) int | substr(s, 1, 1) string | len(s) int | pow(id, 2) double | ln(id) double | abs((- id)) int | sign(id) double | ceiling(n) decimal(2,0) | pmod(id, 2) int | day(d) int | dayofmonth(d) int | to_date(d) date | date_trunc(MM, d) timestamp | trunc(d, MM) date | add_months(d, 1) date | date_format(d, yy) string | ((year(d) * 100) + month(d)) int | date_part(year, d) int | to_timestamp(d) timestamp | last_day(d) date | unix_timestamp(d, yyyy-MM-dd HH:mm:ss) bigint
--> a | 1.50 | NULL | 2 | a-1 | a | A | 1 | a | 1 | 1.0 | 0.0 | 1 | 1.0 | 2 | 1 | 31 | 31 | 2024-01-31 | 2024-01-01 00:00:00 | 2024-01-01 | 2024-02-29 | 24 | 202401 | 2024 | 2024-01-31 00:00:00 | 2024-01-31 | 1706659200
--> b | 0.00 | 2 | 2 | b-2 | b | B | 1 | b | 1 | 4.0 | 0.6931471805599453 | 2 | 1.0 | NULL | 0 | 29 | 29 | 2024-02-29 | 2024-02-01 00:00:00 | 2024-02-01 | 2024-03-29 | 24 | 202402 | 2024 | 2024-02-29 00:00:00 | 2024-02-29 | 1709164800
--> x | 2.25 | 3 | 3 | 3 | NULL | NULL | NULL | NULL | NULL | 9.0 | 1.0986122886681096 | 3 | 1.0 | 3 | 1 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT 1.0D * id, 1e10, 1.0E-5, 100000000.0D, 1.5F, 10L, 1BD, -1.0, 'it\'s', '', ' ', NULL, CAST(NULL AS INT), X'0A', 0.00000001, 1e0BD FROM t WHERE id = 1;
--> (1.0 * id) double | 1.0E10 double | 1.0E-5 double | 1.0E8 double | 1.5 float | 10 bigint | 1 decimal(1,0) | -1.0 decimal(2,1) | it's string | \x20string | \x20 string | NULL void | CAST(NULL AS INT) int | X'0A' binary | 1E-8 decimal(8,8) | 1 decimal(1,0)
--> 1.0 | 1.0E10 | 1.0E-5 | 1.0E8 | 1.5 | 10 | 1 | -1.0 | it's | '' | \x20 | NULL | NULL | \x0A | 0.00000001 | 1

SELECT st.q.r, st.q, st['q']['r'], st.q.r || 'x', upper(st.q.r), T.ST.P, max(st.p) OVER (), array(st)[0].p, array(st).q.r FROM t;
--> r string | q struct<r:string> | st.q.r string | concat(st.q.r, x) string | upper(st.q.r) string | P int | max(st.p) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) int | array(st)[0].p int | array(st).q.r array<string>
--> x | {x} | x | xx | X | 1 | 3 | 1 | [x]
--> NULL | NULL | NULL | NULL | NULL | NULL | 3 | NULL | [null]
--> NULL | NULL | NULL | NULL | NULL | 3 | 3 | 3 | [null]

SELECT st.q.* FROM t;
--> r string
--> x
--> NULL
--> NULL

SELECT t.st.*, id FROM t;
--> p int | q struct<r:string> | id int
--> 1 | {x} | 1
--> NULL | NULL | 2
--> 3 | NULL | 3

SELECT * EXCEPT (st.q.r, d) FROM t;
--> id int | s string | n decimal(3,2) | st struct<p:int,q:struct<>>
--> 1 | a | 1.50 | {1, {}}
--> 2 | b | NULL | {null, {}}
--> 3 | NULL | 2.25 | {3, {}}

SELECT * EXCEPT (st.p, d, n) FROM t;
--> id int | s string | st struct<q:struct<r:string>>
--> 1 | a | {{x}}
--> 2 | b | {null}
--> 3 | NULL | {null}

SELECT * EXCEPT (id, id) FROM t;
--! EXCEPT_OVERLAPPING_COLUMNS

SELECT st.p, count(*) FROM t GROUP BY st;
--> p int | count(1) bigint
--> 1 | 1
--> NULL | 1
--> 3 | 1

SELECT st.q, count(*) FROM t GROUP BY st.p;
--! MISSING_AGGREGATION

SELECT st.p FROM t GROUP BY st.p HAVING st.p > 1;
--> p int
--> 3

SELECT st.p FROM t GROUP BY p ORDER BY p;
--> p int
--> NULL
--> 1
--> 3

SELECT st.p AS st FROM t ORDER BY st.p DESC;
--> st int
--> 3
--> 1
--> NULL

SELECT id AS t FROM t ORDER BY t.id DESC;
--> t int
--> 3
--> 2
--> 1

SELECT t.p FROM (SELECT named_struct('p', 1) AS t, 2 AS p) t;
--> p int
--> 2

SELECT t.p FROM (SELECT named_struct('p', 1) AS t) t;
--> p int
--> 1

SELECT CAST(id AS STRING), count(*) FROM t GROUP BY CAST(id AS STRING) ORDER BY id DESC;
--> id string | count(1) bigint
--> 3 | 1
--> 2 | 1
--> 1 | 1

SELECT CAST(id * 5 AS STRING) AS id FROM t ORDER BY id;
--> id string
--> 10
--> 15
--> 5

SELECT CAST(id AS STRING) FROM (SELECT id * 5 AS id FROM t) ORDER BY id;
--> id string
--> 10
--> 15
--> 5

SELECT id + 1, count(*) FROM t GROUP BY 1 + id;
--> (id + 1) int | count(1) bigint
--> 2 | 1
--> 3 | 1
--> 4 | 1

SELECT id * 2 + 1 FROM t GROUP BY id * 2;
--> ((id * 2) + 1) int
--> 3
--> 5
--> 7

SELECT 1 + id + 2 FROM t GROUP BY id + 2;
--! MISSING_AGGREGATION

SELECT s = 'a' AND id > 0 AS c FROM t GROUP BY id > 0 AND s = 'a';
--> c boolean
--> true
--> false
--> NULL

SELECT s = 'a' AND id > 0 AND true AS c FROM t GROUP BY s = 'a' AND id > 0;
--> c boolean
--> true
--> false
--> NULL

SELECT id > 1 AS c FROM t GROUP BY 1 < id;
--> c boolean
--> false
--> true

SELECT NOT (id > 1) AS c FROM t GROUP BY id > 1;
--> c boolean
--> true
--> false

SELECT id IN (1, 2) AS c FROM t GROUP BY id IN (2, 1);
--> c boolean
--> true
--> false

SELECT SUBSTR(s, 1, 1) AS c FROM t GROUP BY substring(s, 1, 1);
--> c string
--> a
--> b
--> NULL

SELECT nvl(s, 'z') AS c, coalesce(nvl(s, 'z'), 'y') AS e FROM t GROUP BY nvl(s, 'z');
--> c string | e string
--> a | a
--> b | b
--> z | z

SELECT s IS NOT NULL AS c, s IS NULL AS e FROM t GROUP BY s IS NOT NULL;
--! MISSING_AGGREGATION

SELECT id BETWEEN 1 AND 2 AND true AS c FROM t GROUP BY id BETWEEN 1 AND 2;
--> c boolean
--> true
--> false

SELECT s || 'x' || 'y' AS c FROM t GROUP BY s || 'x';
--> c string
--> axy
--> bxy
--> NULL

SELECT year(d) + 0.5 AS c, year(d) / 2 AS e FROM t GROUP BY year(d);
--> c decimal(12,1) | e double
--> 2024.5 | 1012.0
--> NULL | NULL

SELECT CAST(id AS BIGINT) + 1 AS c FROM t GROUP BY CAST(id AS BIGINT);
--> c bigint
--> 2
--> 3
--> 4

SELECT to_date(d) AS c, month(to_date(d)) AS e FROM t GROUP BY to_date(d);
--> c date | e int
--> 2024-01-31 | 1
--> 2024-02-29 | 2
--> NULL | NULL

SELECT id % 2 AS c, id % 2 = 0 AS e, (id % 2) IN (1L, 5L) AS f, CASE WHEN id % 2 = 1 THEN 1.5 END AS g FROM t GROUP BY id % 2;
--> c int | e boolean | f boolean | g decimal(2,1)
--> 1 | false | true | 1.5
--> 0 | true | false | NULL

SELECT date_add(d, 1) AS c, d + 1 AS e FROM t GROUP BY d + 1;
--> c date | e date
--> 2024-02-01 | 2024-02-01
--> 2024-03-01 | 2024-03-01
--> NULL | NULL

SELECT s LIKE 'a%' AS c, count(*) FROM t GROUP BY s LIKE 'a%';
--> c boolean | count(1) bigint
--> true | 1
--> false | 1
--> NULL | 1

SELECT regexp_extract(s, '(.)', 1) AS c, get_json_object(s, '$.a') AS e, from_json(s, 'a INT') AS f, to_json(st) AS g, date_format(d, 'yy') AS h FROM t GROUP BY regexp_extract(s, '(.)', 1), get_json_object(s, '$.a'), from_json(s, 'a INT'), to_json(st), date_format(d, 'yy');
--> c string | e string | f struct<a:int> | g string | h string
--> a | NULL | {null} | {"p":1,"q":{"r":"x"}} | 24
--> b | NULL | {null} | NULL | 24
--> NULL | NULL | NULL | {"p":3} | NULL

SELECT from_json('{"a":1,"b":2}' || id, 'a INT') AS x, from_json('{"a":1,"b":2}' || id, 'b INT') AS y, to_json(struct(d), map('dateFormat', 'yy')) AS z, to_json(struct(d), map('dateFormat', 'MM')) AS w FROM t;
--> x struct<a:int> | y struct<b:int> | z string | w string
--> {1} | {2} | {"d":"24"} | {"d":"01"}
--> {1} | {2} | {"d":"24"} | {"d":"02"}
--> {1} | {2} | {} | {}

SELECT from_json(concat('{"d":"01/02/2024"}', id), 'd DATE', map('dateFormat', 'dd/MM/yyyy')) AS x, from_json(concat('{"d":"01/02/2024"}', id), 'd DATE', map('dateFormat', 'MM/dd/yyyy')) AS y FROM t;
--> x struct<d:date> | y struct<d:date>
--> {2024-02-01} | {2024-01-02}
--> {2024-02-01} | {2024-01-02}
--> {2024-02-01} | {2024-01-02}

SELECT named_struct('a', id) AS x, named_struct('A', id) AS y, struct(id) AS z, struct(ID) AS w FROM t;
--> x struct<a:int> | y struct<A:int> | z struct<id:int> | w struct<ID:int>
--> {1} | {1} | {1} | {1}
--> {2} | {2} | {2} | {2}
--> {3} | {3} | {3} | {3}

SELECT try_element_at(array(id), 2) AS x, get(array(id), 0) AS y, element_at(array(id), 1) AS z, exists(array(id), v -> v > 1) AS e, forall(array(id, 0), v -> v > 1) AS f FROM t;
--> x int | y int | z int | e boolean | f boolean
--> NULL | 1 | 1 | false | false
--> NULL | 2 | 2 | true | false
--> NULL | 3 | 3 | true | false

SELECT id, (SELECT max(n) FROM t u WHERE u.id <= t.id AND u.d IS NOT NULL) + (SELECT count(*) FROM t u WHERE u.s = t.s) AS x FROM t;
--> id int | x decimal(23,2)
--> 1 | 2.50
--> 2 | 2.50
--> 3 | 1.50

SELECT id FROM t WHERE n > (SELECT avg(n) FROM t u WHERE CAST(u.id AS BIGINT) % 2 = t.id % 2);
--> id int
--> 3

SELECT id, (SELECT count(*) FROM t u WHERE u.n = t.id + 0.5) AS c, (SELECT sum(id) FROM t u WHERE u.id = t.id * 1.0D) AS e FROM t;
--> id int | c bigint | e bigint
--> 1 | 1 | 1
--> 2 | 0 | 2
--> 3 | 0 | 3

SELECT id, (SELECT count(*) FROM VALUES ('1'), ('01'), ('2') u(k) WHERE u.k = t.id) AS c FROM t;
--> id int | c bigint
--> 1 | 2
--> 2 | 1
--> 3 | 0

SELECT id, (SELECT count(*) FROM t u WHERE u.id = t.id AND u.id = t.id + 0 GROUP BY s) AS c FROM t;
--> id int | c bigint
--> 1 | 1
--> 2 | 1
--> 3 | 1

SELECT id, (SELECT count(*) FROM t u WHERE u.id = t.id AND false) AS c, (SELECT count(*) FROM t u WHERE t.id > 1) AS e FROM t;
--> id int | c bigint | e bigint
--> 1 | 0 | 0
--> 2 | 0 | 3
--> 3 | 0 | 3

SELECT id, (SELECT c + 1 FROM (SELECT count(*) AS c FROM t u WHERE u.id = t.id + 1) WHERE c = 0) AS c FROM t;
--> id int | c bigint
--> 1 | NULL
--> 2 | NULL
--> 3 | 1

SELECT id FROM t WHERE 0 IN (SELECT count(*) FROM t u WHERE u.id = t.id + 1);
--> id int
--> 3

SELECT id FROM t WHERE NOT EXISTS (SELECT max(id) FROM t u WHERE u.id = t.id + 1);
--> id int

SELECT id FROM t WHERE EXISTS (SELECT 1 FROM t u WHERE u.id >= t.id LIMIT 1 OFFSET 1);
--> id int
--> 1
--> 2

SELECT id FROM t WHERE id IN (SELECT id FROM t u WHERE u.s <=> t.s ORDER BY id LIMIT 1);
--> id int
--> 1
--> 2
--> 3

SELECT id FROM t WHERE st IN (SELECT st FROM t);
--> id int
--> 1
--> 3

SELECT id FROM t WHERE st.p IN (SELECT t.id);
--> id int
--> 1
--> 3

SELECT id, n FROM t ORDER BY n IS NULL, n DESC NULLS FIRST LIMIT 2;
--> id int | n decimal(3,2)
--> 3 | 2.25
--> 1 | 1.50

SELECT s, sum(n) FROM t GROUP BY s ORDER BY `sum(n)` DESC, count(*);
--> s string | sum(n) decimal(13,2)
--> NULL | 2.25
--> a | 1.50
--> b | NULL

SELECT sum(id) FILTER (WHERE id IN (SELECT 1)) AS a, count(DISTINCT s) FILTER (WHERE id > 1) AS b FROM t;
--> a bigint | b bigint
--> 1 | 1

SELECT * FROM t a FULL JOIN t b USING (id, s) WHERE a.id IS NULL;
--> id int | s string | n decimal(3,2) | d date | st struct<p:int,q:struct<r:string>> | n decimal(3,2) | d date | st struct<p:int,q:struct<r:string>>
--> 3 | NULL | NULL | NULL | NULL | 2.25 | NULL | {3, null}

SELECT * FROM (SELECT id, s FROM t) a JOIN (SELECT s, id, n FROM t) b USING (s, id);
--> s string | id int | n decimal(3,2)
--> a | 1 | 1.50
--> b | 2 | NULL

SELECT a.* FROM (SELECT n, id FROM t) a JOIN (SELECT id FROM t) b USING (id);
--> id int | n decimal(3,2)
--> 1 | 1.50
--> 2 | NULL
--> 3 | 2.25

SELECT b.* FROM (SELECT n, id FROM t) a JOIN (SELECT s, id FROM t) b USING (id);
--> id int | s string
--> 1 | a
--> 2 | b
--> 3 | NULL

SELECT b.* FROM (SELECT n, id FROM t) a FULL JOIN (SELECT s, id FROM t) b USING (id);
--> id int | s string
--> 1 | a
--> 2 | b
--> 3 | NULL

SELECT * FROM (SELECT b.id FROM t a LEFT JOIN t b USING (id)) x;
--> id int
--> 1
--> 2
--> 3

SELECT NULL AS a UNION SELECT NULL;
--> a void
--> NULL

SELECT CAST(1 AS DECIMAL(38, 0)) AS a UNION ALL SELECT 0.5 UNION ALL SELECT 1F;
--> a double
--> 1.0
--> 1.0
--> 1.0

SELECT 1 AS a UNION ALL SELECT 'x';
--! CAST_INVALID_INPUT

SELECT 1 AS a UNION ALL SELECT true;
--! INCOMPATIBLE_COLUMN_TYPE

SELECT '1' AS a UNION ALL SELECT 1 UNION ALL SELECT 1.5;
--> a decimal(21,1)
--> 1.0
--> 1.0
--> 1.5

SELECT 1 AS a UNION ALL SELECT 1.5 UNION ALL SELECT '1';
--> a double
--> 1.0
--> 1.5
--> 1.0

SELECT 0.1F AS a UNION ALL SELECT 0.1F UNION ALL SELECT '0.1';
--> a double
--> 0.10000000149011612
--> 0.10000000149011612
--> 0.1

SELECT 1 AS a UNION ALL SELECT 2L UNION ALL SELECT '3';
--> a bigint
--> 1
--> 2
--> 3

SELECT '01' AS a UNION SELECT '1' UNION ALL SELECT 1;
--> a bigint
--> 1
--> 1
--> 1

SELECT DATE'2024-01-01' AS a UNION ALL SELECT '2024-01-02';
--> a date
--> 2024-01-01
--> 2024-01-02

SELECT * FROM VALUES (1, 1.5F), (2L, 2), (NULL, 0.25);
--> col1 bigint | col2 double
--> 1 | 1.5
--> 2 | 2.0
--> NULL | 0.25

SELECT * FROM VALUES (DATE'2024-01-01'), (TIMESTAMP'2024-01-01 01:00:00');
--> col1 timestamp
--> 2024-01-01 00:00:00
--> 2024-01-01 01:00:00

SELECT * FROM VALUES (array()), (array(1)), (NULL);
--> col1 array<int>
--> []
--> [1]
--> NULL

SELECT * FROM VALUES (1), (1.5F);
--> col1 float
--> 1.0
--> 1.5

SELECT count(*) AS c FROM t GROUP BY id HAVING c > 0 ORDER BY id + c DESC;
--> c bigint
--> 1
--> 1
--> 1

SELECT s AS id, count(*) FROM t GROUP BY s, id HAVING id > 1;
--> id string | count(1) bigint
--> b | 1
--> NULL | 1

SELECT id + 10 AS id FROM t GROUP BY id HAVING id > 5;
--> id int

SELECT id + 10 AS id FROM t GROUP BY id + 10 HAVING id > 5;
--> id int
--> 11
--> 12
--> 13

SELECT id + 10 AS id FROM t GROUP BY id + 10 HAVING id + 10 > 20;
--> id int

SELECT id + 10 AS id FROM t GROUP BY 1 HAVING id + 10 > 12;
--> id int
--> 13

SELECT max(id) + 10 AS id FROM t GROUP BY s HAVING max(id) > 1 AND id > 12;
--> id int
--> 13

SELECT -id AS id FROM t GROUP BY -id ORDER BY -id;
--> id int
--> -1
--> -2
--> -3

SELECT -id AS id FROM t GROUP BY id ORDER BY id;
--> id int
--> -3
--> -2
--> -1

SELECT -id AS id, count(*) AS c FROM t GROUP BY id ORDER BY c, max(t.id);
--> id int | c bigint
--> -1 | 1
--> -2 | 1
--> -3 | 1

SELECT -id AS id, rank() OVER (ORDER BY id) AS r FROM t;
--> id int | r int
--> -1 | 1
--> -2 | 2
--> -3 | 3

SELECT -id AS id, rank() OVER (ORDER BY id) AS r FROM t GROUP BY id;
--> id int | r int
--> -1 | 1
--> -2 | 2
--> -3 | 3

SELECT -sum(id) AS id, rank() OVER (ORDER BY sum(id)) AS r FROM t GROUP BY s;
--> id bigint | r int
--> -1 | 1
--> -2 | 2
--> -3 | 3

SELECT s, count(*) OVER () AS c FROM t GROUP BY s HAVING s IS NOT NULL;
--> s string | c bigint
--> a | 2
--> b | 2

SELECT s, count(*) OVER () AS c FROM t HAVING s IS NOT NULL;
--! MISSING_GROUP_BY

SELECT id FROM t HAVING id > 1;
--! MISSING_GROUP_BY

SELECT id AS k, (SELECT max(id) FROM t u WHERE u.id < k) AS m FROM t;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT (SELECT 5 AS id, id + 1) FROM t;
--! INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN

SELECT (SELECT y FROM (SELECT 5 AS id, id + 1 AS y)) AS y FROM t;
--> y int
--> 6
--> 6
--> 6

SELECT id, (SELECT id FROM range(7, 8)) AS a, (SELECT t.id FROM range(7, 8) t) AS b, (SELECT count(*) FROM range(3) t WHERE t.id > 0 AND s = 'a') AS c FROM t;
--> id int | a bigint | b bigint | c bigint
--> 1 | 7 | 7 | 2
--> 2 | 7 | 7 | 0
--> 3 | 7 | 7 | 0

SELECT id, (SELECT count(*) FROM range(3) t WHERE t.s = 'a') AS c FROM t;
--> id int | c bigint
--> 1 | 3
--> 2 | 0
--> 3 | 0

SELECT id, transform(array(1), s -> s + id) AS a, transform(array(st), t -> t.p) AS b, transform(array(1), t -> t.id) AS c FROM t;
--! INVALID_EXTRACT_BASE_FIELD_TYPE

SELECT coalesce(s, 'all') AS s, count(*) AS c FROM t GROUP BY ROLLUP (s) HAVING s = 'all';
--> s string | c bigint

SELECT s, id, grouping_id() AS g, grouping(id) AS h FROM t WHERE id = 1 GROUP BY GROUPING SETS ((id), (s, id), (s));
--> s string | id int | g bigint | h tinyint
--> NULL | 1 | 1 | 0
--> a | 1 | 0 | 0
--> a | NULL | 2 | 1

SELECT s, id, grouping_id() AS g FROM t WHERE id = 1 GROUP BY s, id GROUPING SETS ((id), (s));
--> s string | id int | g bigint
--> NULL | 1 | 2
--> a | NULL | 1

SELECT s, id, grouping_id() AS g FROM t WHERE id = 1 GROUP BY ROLLUP (s), id;
--> s string | id int | g bigint
--> a | 1 | 0
--> NULL | 1 | 2

SELECT s, id, n, grouping_id() AS g FROM t WHERE id = 1 GROUP BY CUBE (s), id, ROLLUP (n, s);
--> s string | id int | n decimal(3,2) | g bigint
--> a | 1 | 1.50 | 0
--> a | 1 | 1.50 | 0
--> a | 1 | NULL | 1
--> a | 1 | 1.50 | 0
--> NULL | 1 | 1.50 | 4
--> NULL | 1 | NULL | 5

SELECT id, count(*) FROM t WHERE id = 1 GROUP BY ROLLUP (id, id);
--> id int | count(1) bigint
--> 1 | 1
--> 1 | 1
--> NULL | 1

SELECT id + 1 AS k, id FROM t WHERE id = 1 GROUP BY GROUPING SETS ((id + 1), (id));
--> k int | id int
--> 2 | NULL
--> NULL | 1

SELECT id, sum(id) AS x FROM t GROUP BY ROLLUP (id) ORDER BY grouping_id(), sum(id) DESC;
--> id int | x bigint
--> 3 | 3
--> 2 | 2
--> 1 | 1
--> NULL | 6

SELECT s, count(*) FROM t GROUP BY (s);
--> s string | count(1) bigint
--> a | 1
--> b | 1
--> NULL | 1

SELECT s, id FROM t GROUP BY (s, id);
--! MISSING_AGGREGATION

SELECT * FROM (SELECT id, s, n FROM t) PIVOT (sum(n) FOR id IN (1, 2.0, '3'));
--> s string | 1 decimal(13,2) | 2.0 decimal(13,2) | 3 decimal(13,2)
--> a | 1.50 | NULL | NULL
--> b | NULL | NULL | NULL
--> NULL | NULL | NULL | 2.25

SELECT * FROM (SELECT d, n FROM t) PIVOT (max(n) FOR d IN (DATE'2024-01-31', '2024-02-29'));
--> 2024-01-31 decimal(3,2) | 2024-02-29 decimal(3,2)
--> 1.50 | NULL

SELECT * FROM (SELECT s, n, id FROM t) PIVOT (avg(n) AS a, count(DISTINCT id) FOR s IN ('a'));
--> a_a decimal(7,6) | a_count(DISTINCT id) bigint
--> 1.500000 | 1

SELECT * FROM (SELECT s, id FROM t) PIVOT (coalesce(sum(id), 0) FOR s IN ('a', 'zz'));
--> a bigint | zz bigint
--> 1 | NULL

SELECT * FROM (SELECT s, id, d FROM t) PIVOT (coalesce(max(d), DATE'2000-01-01') FOR s IN ('a', 'zz'));
--> id int | a date | zz date
--> 1 | 2024-01-31 | 2000-01-01
--> 2 | 2000-01-01 | 2000-01-01
--> 3 | 2000-01-01 | 2000-01-01

SELECT * FROM (SELECT s, id FROM t WHERE false) PIVOT (count(id) FOR s IN ('a'));
--> a bigint
--> NULL

SELECT * FROM (SELECT 1 AS k, 1 AS a, CAST(NULL AS INT) AS b, NULL AS c, NULL AS e) UNPIVOT ((x, y) FOR n IN ((a, b), (c, e)));
--> k int | n string | x int | y int
--> 1 | a_b | 1 | NULL

SELECT id, last(n) OVER (ORDER BY id) AS a, first(n) IGNORE NULLS OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS b, lead(n) IGNORE NULLS OVER (ORDER BY id) AS c, sum(id) OVER (ORDER BY id ROWS BETWEEN -1 FOLLOWING AND -1 PRECEDING) AS e FROM t;
--> id int | a decimal(3,2) | b decimal(3,2) | c decimal(3,2) | e bigint
--> 1 | 1.50 | 1.50 | 2.25 | 3
--> 2 | NULL | 2.25 | 2.25 | 6
--> 3 | 2.25 | 2.25 | NULL | 5

SELECT id, sum(id) OVER (ORDER BY d NULLS LAST RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND CURRENT ROW) AS a, sum(id) OVER (ORDER BY n RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS b, sum(id) OVER (ORDER BY d RANGE INTERVAL 29 DAYS PRECEDING) AS c FROM t;
--> id int | a bigint | b bigint | c bigint
--> 3 | 3 | 4 | 3
--> 1 | 1 | 4 | 1
--> 2 | 3 | 2 | 3

SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN CURRENT ROW AND 5 FOLLOWING) AS n FROM VALUES (2147483646), (2147483647) AS t(x);
--! ARITHMETIC_OVERFLOW

SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN 0.04 PRECEDING AND 0.06 FOLLOWING) AS n FROM VALUES (0.1), (0.2) AS t(x);
--> x decimal(1,1) | n bigint
--> 0.1 | 2
--> 0.2 | 1

SELECT id, sum(id) OVER (ORDER BY s RANGE 1 PRECEDING) AS a FROM t;
--! DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE

SELECT id, sum(id) OVER (RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS a FROM t;
--! DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER

SELECT id, sum(id) OVER (ORDER BY id ROWS 1 FOLLOWING) AS a FROM t;
--> id int | a bigint
--> 1 | NULL
--> 2 | NULL
--> 3 | NULL

SELECT id, rank() OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS a FROM t;
--! *

SELECT id, cume_dist() OVER (ORDER BY id RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS a FROM t;
--> id int | a double
--> 1 | 0.3333333333333333
--> 2 | 0.6666666666666666
--> 3 | 1.0

SELECT id, ntile(0) OVER (ORDER BY id) AS a FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

SELECT id, lag(id, id) OVER (ORDER BY id) AS a FROM t;
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

SELECT id, lag(n, 1, id) OVER (ORDER BY id) AS a, lag(d, 1, '2000-01-01') OVER (ORDER BY id) AS b, lag(id, NULL) OVER (ORDER BY id) AS c FROM t;
--! *

SELECT id, collect_list(s) OVER (ORDER BY id DESC) AS a, listagg(s) OVER (ORDER BY id) AS b FROM t;
--> id int | a array<string> | b string
--> 1 | [b, a] | a
--> 2 | [b] | ab
--> 3 | [] | ab

SELECT -id AS id FROM t GROUP BY id ORDER BY abs(id) + id, id;
--> id int
--> -3
--> -2
--> -1

SELECT s, -max(id) AS id FROM t GROUP BY s HAVING max(id) > 1 ORDER BY id;
--> s string | id int
--> NULL | -3
--> b | -2

SELECT s, -max(id) AS id FROM t GROUP BY s HAVING id < -1 AND min(id) > 0;
--> s string | id int
--> b | -2
--> NULL | -3

SELECT id + 10 AS id FROM t GROUP BY id + 10 HAVING 10 + id > 12;
--> id int
--> 13

SELECT id + 10 AS id FROM t GROUP BY id + 10 HAVING t.id + 10 > 12;
--> id int
--> 13

SELECT id + 10 AS id FROM t GROUP BY t.id + 10 HAVING id + 10 > 12;
--> id int
--> 13

SELECT -id AS id, id + 1 AS nxt FROM t GROUP BY id;
--> id int | nxt int
--> -1 | 2
--> -2 | 3
--> -3 | 4

SELECT 2 AS two, count(*) FROM t GROUP BY two;
--> two int | count(1) bigint
--> 2 | 3

SELECT 2 AS two, count(*) FROM t GROUP BY ALL;
--> two int | count(1) bigint
--> 2 | 3

SELECT 2 AS two, id FROM t ORDER BY two, id DESC;
--> two int | id int
--> 2 | 3
--> 2 | 2
--> 2 | 1

SELECT id FROM t ORDER BY 1 + 0 DESC, id;
--> id int
--> 1
--> 2
--> 3

SELECT id FROM t ORDER BY CAST(1 AS INT) DESC, id;
--> id int
--> 1
--> 2
--> 3

SELECT id FROM t ORDER BY +1 DESC, id;
--> id int
--> 1
--> 2
--> 3

SELECT n * 2, 3 AS k, n * k AS m FROM t;
--> (n * 2) decimal(5,2) | k int | m decimal(14,2)
--> 3.00 | 3 | 4.50
--> NULL | 3 | NULL
--> 4.50 | 3 | 6.75

SELECT n * x AS m FROM (SELECT n, 3 AS x FROM t);
--> m decimal(14,2)
--> 4.50
--> NULL
--> 6.75

SELECT n + (SELECT 3) AS m, n * -3 AS k, n * +3 AS j, n * (3) AS i FROM t;
--> m decimal(13,2) | k decimal(5,2) | j decimal(14,2) | i decimal(5,2)
--> 4.50 | -4.50 | 4.50 | 4.50
--> NULL | NULL | NULL | NULL
--> 5.25 | -6.75 | 6.75 | 6.75

SELECT 3 AS k, sum(n) * 3 AS m FROM t GROUP BY ROLLUP (k);
--> k int | m decimal(15,2)
--> 3 | 11.25
--> NULL | 11.25

SELECT t.id, x FROM t, range(1) r LATERAL VIEW explode(array(t.id, r.id)) v AS x;
--> id int | x bigint
--> 1 | 1
--> 1 | 0
--> 2 | 2
--> 2 | 0
--> 3 | 3
--> 3 | 0

SELECT id, k, v FROM t LATERAL VIEW OUTER explode(if(id = 1, map('a', 1), NULL)) m AS k, v;
--> id int | k string | v int
--> 1 | a | 1
--> 2 | NULL | NULL
--> 3 | NULL | NULL

SELECT id, p, c FROM t LATERAL VIEW posexplode_outer(if(id = 1, array(7), array())) m p, c;
--> id int | p int | c int
--> 1 | 0 | 7
--> 2 | NULL | NULL
--> 3 | NULL | NULL

SELECT id, inline(array(st)) FROM t;
--> id int | p int | q struct<r:string>
--> 1 | 1 | {x}
--> 2 | NULL | NULL
--> 3 | 3 | NULL

SELECT id, stack(2, 'x', n, 'y', NULL) AS (k, v) FROM t;
--> id int | k string | v decimal(3,2)
--> 1 | x | 1.50
--> 1 | y | NULL
--> 2 | x | NULL
--> 2 | y | NULL
--> 3 | x | 2.25
--> 3 | y | NULL

SELECT stack(2, 1, 'a');
--! DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES

SELECT json_tuple('{"a":1}', 'a', s) AS (x, y) FROM t;
--> x string | y string
--> 1 | 1
--> 1 | NULL
--> 1 | NULL

SELECT * FROM t, LATERAL (SELECT t.* EXCEPT (st, d, n)) WHERE t.id = 1;
--> id int | s string | n decimal(3,2) | d date | st struct<p:int,q:struct<r:string>> | id int | s string
--> 1 | a | 1.50 | 2024-01-31 | {1, {x}} | 1 | a

SELECT t.id, u.* FROM t LEFT JOIN LATERAL (SELECT 1 AS one, count(*) AS c FROM t u WHERE u.id > t.id HAVING c > 0) u;
--> id int | one int | c bigint
--> 1 | 1 | 2
--> 2 | 1 | 1
--> 3 | NULL | NULL

SELECT id, c FROM t, LATERAL (SELECT count(*) AS c FROM t u WHERE u.id > t.id GROUP BY s);
--> id int | c bigint
--> 1 | 1
--> 1 | 1
--> 2 | 1

WITH a AS (SELECT 1 AS x) SELECT (WITH a AS (SELECT 2 AS x) SELECT x FROM a) AS i, (SELECT x FROM a) AS o;
--> i int | o int
--> 2 | 1

WITH A AS (SELECT 1 AS x) SELECT a.X FROM `a`;
--> X int
--> 1

WITH a AS (SELECT id FROM t ORDER BY id DESC LIMIT 2) SELECT * FROM a x JOIN a y USING (id) ORDER BY id;
--> id int
--> 2
--> 3

WITH a AS (SELECT uuid() AS u) SELECT (SELECT u FROM a) = (SELECT u FROM a) AS same;
--> same boolean
--> true

SELECT (SELECT rand()) = (SELECT rand()) AS same, count(DISTINCT r) AS n FROM (SELECT (SELECT rand()) AS r FROM range(50));
--> same boolean | n bigint
--> false | 50

SELECT count(*) > 0 AS n FROM range(50) WHERE rand() BETWEEN 0.6 AND 0.4;
--> n boolean
--> false

SELECT id FROM t EXCEPT SELECT 1 UNION ALL SELECT 1 EXCEPT ALL SELECT 2L;
--> id bigint
--> 3
--> 1

SELECT st FROM t INTERSECT SELECT st FROM t;
--> st struct<p:int,q:struct<r:string>>
--> {1, {x}}
--> NULL
--> {3, null}

SELECT double('-0.0') AS z UNION SELECT 0D;
--> z double
--> 0.0

SELECT DISTINCT array(double('-0.0')) = array(0D) AS z;
--> z boolean
--> true

SELECT * FROM (VALUES (1), (2)) AS v(a) ORDER BY v.a DESC;
--> a int
--> 2
--> 1

VALUES (2), (1) ORDER BY col1 LIMIT 1;
--> col1 int
--> 1

TABLE t ORDER BY id DESC LIMIT 1;
--> id int | s string | n decimal(3,2) | d date | st struct<p:int,q:struct<r:string>>
--> 3 | NULL | 2.25 | NULL | {3, null}

SELECT id FROM t ORDER BY id LIMIT 0 OFFSET 1;
--> id int

SELECT * FROM t TABLESAMPLE (0 PERCENT);
--> id int | s string | n decimal(3,2) | d date | st struct<p:int,q:struct<r:string>>

SELECT * FROM t TABLESAMPLE (101 PERCENT);
--! *

FROM t |> AGGREGATE count(*) AS c GROUP BY id % 2 AS odd |> WHERE c > 1 |> SELECT *;
--> odd int | c bigint
--> 1 | 2

FROM t |> SELECT id |> UNION ALL (SELECT 9) |> ORDER BY id DESC |> LIMIT 2 OFFSET 1;
--> id int
--> 3
--> 2

FROM t |> AGGREGATE sum(id) DESC GROUP BY s;
--> s string | DESC bigint
--> a | 1
--> b | 2
--> NULL | 3

FROM t |> SELECT s, id |> PIVOT (sum(id) FOR s IN ('a'));
--> a bigint
--> 1

FROM t |> EXTEND rank() OVER (ORDER BY id DESC) AS r |> WHERE r = 1 |> SELECT t.id;
--> id int
--> 3
