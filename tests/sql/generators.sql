-- Generators and recursion, across batch boundaries.
CREATE TEMP VIEW t AS SELECT id, IF(id % 5 = 0, NULL, slice(array(id, NULL, id + 1), 1, CAST(id % 4 AS INT))) AS a FROM range(3000);

SELECT count(*), count(e), sum(e * p + id) FROM t LATERAL VIEW posexplode(a) x AS p, e;
--> count(1) bigint | count(e) bigint | sum(((e * p) + id)) bigint
--> 3600 | 2400 | 5401200

SELECT count(*), count(p), count(e), sum(id) FROM t LATERAL VIEW OUTER posexplode(a) x AS p, e;
--> count(1) bigint | count(p) bigint | count(e) bigint | sum(id) bigint
--> 4800 | 3600 | 2400 | 7198500

SELECT count(*), sum(e * id) FROM (SELECT id, explode(sequence(1, 5000)) e FROM range(3));
--> count(1) bigint | sum((e * id)) bigint
--> 15000 | 37507500

SELECT id, explode_outer(IF(id = 1, map(), map('a long key of a map', id, 'b', NULL))) FROM range(3);
--> id bigint | key string | value bigint
--> 0 | a long key of a map | 0
--> 0 | b | NULL
--> 1 | NULL | NULL
--> 2 | a long key of a map | 2
--> 2 | b | NULL

WITH RECURSIVE r(n, s) AS (SELECT 1, 'x' UNION ALL SELECT n + 1, concat(s, 'yyyyy') FROM r WHERE n < 5) SELECT * FROM r;
--> n int | s string
--> 1 | x
--> 2 | xyyyyy
--> 3 | xyyyyyyyyyy
--> 4 | xyyyyyyyyyyyyyyy
--> 5 | xyyyyyyyyyyyyyyyyyyyy

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r LIMIT 4;
--> n int
--> 1
--> 2
--> 3
--> 4

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 99) SELECT max(n) FROM r;
--> max(n) int
--> 99

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 100) SELECT max(n) FROM r;
--> max(n) int
--> 100

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 101) SELECT max(n) FROM r;
--! RECURSION_LEVEL_LIMIT_EXCEEDED

-- A window sees the rows that a generator makes, unless the generator reads it.
SELECT id, count(*) OVER () c, explode(array(1, 2)) x FROM range(2);
--> id bigint | c bigint | x int
--> 0 | 4 | 1
--> 0 | 4 | 2
--> 1 | 4 | 1
--> 1 | 4 | 2
SELECT 1 LATERAL VIEW explode(array(1, 2)) t AS x;
--> 1 int
--> 1
--> 1

CREATE TEMP VIEW visits AS SELECT k, TIMESTAMP'2024-01-01' + make_dt_interval(0, 0, m) ts
FROM VALUES (1, 0), (1, 5), (1, 5), (1, 11), (2, 7), (2, NULL), (NULL, 30) AS t(k, m);
SELECT k, session_window, count(*) FROM visits GROUP BY k, session_window(ts, '5 minutes');
--> k int | session_window struct<start:timestamp,end:timestamp> | count(1) bigint
--> NULL | {2024-01-01 00:30:00, 2024-01-01 00:35:00} | 1
--> 1 | {2024-01-01 00:00:00, 2024-01-01 00:10:00} | 3
--> 1 | {2024-01-01 00:11:00, 2024-01-01 00:16:00} | 1
--> 2 | {2024-01-01 00:07:00, 2024-01-01 00:12:00} | 1
SELECT session_window.end, count(*) FROM visits GROUP BY session_window(ts, if(k = 2, '1 hour', '1 minute'));
--> end timestamp | count(1) bigint
--> 2024-01-01 00:01:00 | 1
--> 2024-01-01 00:06:00 | 2
--> 2024-01-01 01:07:00 | 3
SELECT window_time(window) FROM (SELECT window FROM visits GROUP BY window(ts, '1 hour'));
--> window_time(window) timestamp
--> 2024-01-01 00:59:59.999999
