-- Keys of every kind, DISTINCT and FILTER.
SELECT x, count(*) FROM VALUES (0.0D), (-0.0D), (double('NaN')), (-double('NaN')), (NULL), (1D) AS v(x) GROUP BY x;
--> x double | count(1) bigint
--> 0.0 | 2
--> NaN | 2
--> NULL | 1
--> 1.0 | 1

SELECT x, count(*) FROM VALUES (float(-0.0D)), (float(0)), (float('NaN')), (NULL), (float(-1)) AS v(x) GROUP BY x;
--> x float | count(1) bigint
--> 0.0 | 2
--> NaN | 1
--> NULL | 1
--> -1.0 | 1

SELECT x, count(*) FROM VALUES (9223372036854775807L), (0L), (-9223372036854775808L), (NULL), (0L) AS v(x) GROUP BY x;
--> x bigint | count(1) bigint
--> 9223372036854775807 | 1
--> 0 | 2
--> -9223372036854775808 | 1
--> NULL | 1

SELECT x, count(*) FROM VALUES (1BD), (2BD), (1BD), (NULL), (-99999999999999999999999999999999999999BD), (2BD) AS v(x) GROUP BY x;
--> x decimal(38,0) | count(1) bigint
--> 1 | 2
--> 2 | 2
--> NULL | 1
--> -99999999999999999999999999999999999999 | 1

SELECT x, count(*) FROM VALUES ('a'), (''), ('a'), (NULL), ('seven77'), ('eight888'), ('twelve bytes'), ('a'), ('thirteen bytes'), ('thirteen bytez'), ('thirteen bytes'), ('') AS v(x) GROUP BY x;
--> x string | count(1) bigint
--> a | 3
--> '' | 2
--> NULL | 1
--> seven77 | 1
--> eight888 | 1
--> twelve bytes | 1
--> thirteen bytes | 2
--> thirteen bytez | 1

SELECT hex(x), count(*) FROM VALUES (X''), (X'00'), (X'0000'), (X'00'), (X'FFFFFFFFFFFFFF') AS v(x) GROUP BY x;
--> hex(x) string | count(1) bigint
--> '' | 1
--> 00 | 2
--> 0000 | 1
--> FFFFFFFFFFFFFF | 1

SELECT x, count(*) FROM VALUES (array(1D, 0D)), (array(1D, -0.0D)), (array()), (NULL), (array(NULL)), (array()) AS v(x) GROUP BY x;
--> x array<double> | count(1) bigint
--> [1.0, 0.0] | 2
--> [] | 2
--> NULL | 1
--> [null] | 1

SELECT x, y, count(*) FROM VALUES (struct(1, 'a'), true), (struct(1, 'a'), true), (struct(1, 'a'), NULL), (NULL, false), (struct(NULL, NULL), false) AS v(x, y) GROUP BY x, y;
--> x struct<col1:int,col2:string> | y boolean | count(1) bigint
--> {1, a} | true | 2
--> {1, a} | NULL | 1
--> NULL | false | 1
--> {null, null} | false | 1

SELECT DISTINCT id % 3 AS a, NULL AS b, 'c' AS c FROM range(10);
--> a bigint | b void | c string
--> 0 | NULL | c
--> 1 | NULL | c
--> 2 | NULL | c

SELECT id, count(*) FROM range(0) GROUP BY id;
--> id bigint | count(1) bigint

SELECT id % 3, sum(id) FILTER (WHERE id < 0), max(CAST(NULL AS INT)) FROM range(9) GROUP BY 1;
--> (id % 3) bigint | sum(id) FILTER (WHERE (id < 0)) bigint | max(CAST(NULL AS INT)) int
--> 0 | NULL | NULL
--> 1 | NULL | NULL
--> 2 | NULL | NULL

SELECT sum(12 div id) FILTER (WHERE id > 0), count(*) FILTER (WHERE nullif(id, 2) < 4) FROM range(5);
--> sum((12 div id)) FILTER (WHERE (id > 0)) bigint | count(1) FILTER (WHERE (nullif(id, 2) < 4)) bigint
--> 25 | 3

SELECT id % 2, count(DISTINCT id % 5), sum(DISTINCT id % 5), avg(DISTINCT id % 3), count(DISTINCT id % 2, nullif(id % 3, 0)), count(*), count(DISTINCT id) FILTER (WHERE id = 4) FROM range(100) GROUP BY 1;
--> (id % 2) bigint | count(DISTINCT (id % 5)) bigint | sum(DISTINCT (id % 5)) bigint | avg(DISTINCT (id % 3)) double | count(DISTINCT (id % 2), nullif((id % 3), 0)) bigint | count(1) bigint | count(DISTINCT id) FILTER (WHERE (id = 4)) bigint
--> 0 | 5 | 10 | 1.0 | 2 | 50 | 1
--> 1 | 5 | 10 | 1.0 | 2 | 50 | 0

SELECT id % 2, count(DISTINCT id) FILTER (WHERE id = 4) FROM range(10) GROUP BY 1;
--> (id % 2) bigint | count(DISTINCT id) FILTER (WHERE (id = 4)) bigint
--> 0 | 1
--> 1 | 0

SELECT count(DISTINCT id), sum(DISTINCT id) FROM range(0);
--> count(DISTINCT id) bigint | sum(DISTINCT id) bigint
--> 0 | NULL

SELECT count(DISTINCT x), count(DISTINCT 1) FROM VALUES (0.0D), (-0.0D), (double('NaN')), (double('NaN')), (NULL) AS v(x);
--> count(DISTINCT x) bigint | count(DISTINCT 1) bigint
--> 2 | 1

-- Keys that outgrow their packing again and again, with states that keep the order of rows.
SELECT count(*), sum(n), sum(f), sum(l), max(length(k)) FROM (
  SELECT repeat('x', CAST(id div 60 AS INT)) AS k, (id div 3) * (id div 3) * 1000003 AS j, count(*) AS n, first(id) AS f, last(id) AS l
  FROM range(0, 1200, 1, 1) GROUP BY 1, 2);
--> count(1) bigint | sum(n) bigint | sum(f) bigint | sum(l) bigint | max(length(k)) int
--> 400 | 1200 | 239400 | 240200 | 19

-- Sums that leave their word, and come back.
SELECT id % 2, sum(CAST(IF(id < 20, 1, -1) * 4000000000000000000 + id AS DECIMAL(19, 0))) FROM range(40) GROUP BY 1;
--> (id % 2) bigint | sum(CAST((((IF((id < 20), 1, -1)) * 4000000000000000000) + id) AS DECIMAL(19,0))) decimal(29,0)
--> 0 | 380
--> 1 | 400
