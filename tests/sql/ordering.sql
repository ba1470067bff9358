-- ORDER BY, LIMIT and OFFSET.
CREATE TEMP VIEW t AS SELECT id, CAST(id * 7919 % 101 AS INT) AS n, IF(id % 7 = 0, NULL, CAST(id * 31 % 13 AS DOUBLE) - 6) AS x,
    IF(id % 11 = 0, NULL, concat(repeat('ab', CAST(id % 9 AS INT)), CAST(id % 4 AS STRING))) AS s FROM range(3000);

SELECT id FROM t ORDER BY n DESC, id LIMIT 5;
--> id bigint
--> 32
--> 133
--> 234
--> 335
--> 436

SELECT id, x FROM t ORDER BY x DESC NULLS FIRST, id DESC LIMIT 3 OFFSET 427;
--> id bigint | x double
--> 7 | NULL
--> 0 | NULL
--> 2995 | 6.0

SELECT id, s FROM t ORDER BY s NULLS LAST, x, id OFFSET 2996;
--> id bigint | s string
--> 2332 | NULL
--> 2475 | NULL
--> 2761 | NULL
--> 2904 | NULL

SELECT s, x FROM t ORDER BY s DESC, x LIMIT 200000 OFFSET 2997;
--> s string | x double
--> NULL | 6.0
--> NULL | 6.0
--> NULL | 6.0

SELECT id FROM t ORDER BY array(n % 3, n), named_struct('s', s, 'id', id) DESC LIMIT 4;
--> id bigint
--> 1313
--> 404
--> 2626
--> 1717

SELECT d FROM VALUES (CAST(1e30 AS DECIMAL(38,2))), (-1.5), (NULL), (0), (CAST(-1e25 AS DECIMAL(38,2))), (1.5) AS v(d) ORDER BY d DESC;
--> d decimal(38,2)
--> 1000000000000000000000000000000.00
--> 1.50
--> 0.00
--> -1.50
--> -10000000000000000000000000.00
--> NULL

SELECT id FROM t ORDER BY id LIMIT 0;
--> id bigint

-- Without ORDER BY, the rows kept are the first.
SELECT min(id), max(id), count(*) FROM (SELECT id FROM range(100000000) WHERE id % 1000 = 1 LIMIT 70 OFFSET 3);
--> min(id) bigint | max(id) bigint | count(1) bigint
--> 3001 | 72001 | 70

SELECT count(*) FROM (SELECT id FROM range(5) UNION ALL SELECT id FROM range(100000000) LIMIT 9);
--> count(1) bigint
--> 9

WITH c AS (SELECT id FROM range(5000) WHERE id % 2 = 0)
SELECT (SELECT count(*) FROM (SELECT * FROM c LIMIT 3)) AS few, (SELECT sum(id) FROM c) AS total;
--> few bigint | total bigint
--> 3 | 6247500
