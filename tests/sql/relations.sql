-- Set operations, CTEs, VALUES, PIVOT and UNPIVOT.
CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'Ann', 10, 120.50, DATE'2020-01-15'), (2, 'Bo', 10, 80.00, DATE'2021-06-01'), (3, 'Cy', 20, 80.00, DATE'2019-03-31'), (4, 'Di', NULL, NULL, NULL), (5, 'Ed', 30, 200.25, DATE'2021-06-01') AS t(id, name, dept, pay, hired);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops', 100), (20, 'dev', NULL), (40, 'law', 50), (NULL, 'none', 0) AS t(dept, title, budget);

SELECT dept FROM emp UNION SELECT dept FROM dept ORDER BY dept;
--> dept int
--> NULL
--> 10
--> 20
--> 30
--> 40

SELECT dept FROM emp INTERSECT SELECT dept FROM dept;
--> dept int
--> 10
--> 20
--> NULL

SELECT dept FROM emp EXCEPT SELECT dept FROM dept;
--> dept int
--> 30

SELECT dept FROM emp EXCEPT ALL SELECT dept FROM dept;
--> dept int
--> 10
--> 30

SELECT pay FROM emp INTERSECT ALL SELECT * FROM VALUES (80), (80), (80), (NULL);
--> pay decimal(12,2)
--> 80.00
--> 80.00
--> NULL

SELECT 1 AS x UNION ALL SELECT 2 INTERSECT SELECT 3 UNION ALL SELECT 1 MINUS SELECT 4;
--> x int
--> 1

SELECT 1 AS x UNION SELECT 1 UNION ALL SELECT 1;
--> x int
--> 1
--> 1

(SELECT id FROM emp ORDER BY id LIMIT 1) UNION ALL (SELECT id FROM emp ORDER BY id DESC LIMIT 1) ORDER BY 1;
--> id int
--> 1
--> 5

SELECT 1 AS a, NULL AS b, 1.5 AS c UNION ALL SELECT 2L, 'x', 100;
--> a bigint | b string | c decimal(11,1)
--> 1 | NULL | 1.5
--> 2 | x | 100.0

SELECT 1 AS a UNION ALL SELECT '2';
--> a bigint
--> 1
--> 2

SELECT 1 UNION SELECT 1, 2;
--! NUM_COLUMNS_MISMATCH

SELECT 1 UNION SELECT DATE'2020-01-01';
--! INCOMPATIBLE_COLUMN_TYPE

SELECT map(1, 2) UNION SELECT map(1, 2);
--! UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE

SELECT named_struct('a', 1) AS s UNION ALL SELECT named_struct('b', 2L);
--! INCOMPATIBLE_COLUMN_TYPE

((SELECT 1 AS x)) UNION ALL ((SELECT 2) UNION ALL (SELECT 3));
--> x int
--> 1
--> 2
--> 3

SELECT ((SELECT 1) + 1) AS x, 1 IN ((SELECT 1) UNION (SELECT 2)) AS y;
--> x int | y boolean
--> 2 | true

TABLE dept;
--> dept int | title string | budget int
--> 10 | ops | 100
--> 20 | dev | NULL
--> 40 | law | 50
--> NULL | none | 0

VALUES (1, 'a'), (2.5, NULL);
--> col1 decimal(11,1) | col2 string
--> 1.0 | a
--> 2.5 | NULL

VALUES 1, 2 AS t(x);
--> x int
--> 1
--> 2

VALUES (1, 2), (3);
--! INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH

VALUES (1), ('a');
--! INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE

SELECT * FROM VALUES (1 AS a, 2 AS b), (3, 4);
--> col1 int | col2 int
--> 1 | 2
--> 3 | 4

SELECT * FROM (emp e JOIN dept d ON e.dept = d.dept) CROSS JOIN range(1) r WHERE e.id = 1;
--> id int | name string | dept int | pay decimal(5,2) | hired date | dept int | title string | budget int | id bigint
--> 1 | Ann | 10 | 120.50 | 2020-01-15 | 10 | ops | 100 | 0

SELECT count(*) FROM emp a, emp b LEFT JOIN dept d ON b.dept = d.dept;
--> count(1) bigint
--> 25

SELECT count(*) FROM emp a, emp b RIGHT JOIN dept d ON b.dept = d.dept;
--> count(1) bigint
--> 17

SELECT count(*) FROM emp a, emp b JOIN dept d ON a.dept = d.dept;
--> count(1) bigint
--> 15

SELECT * FROM range(10, 0, -4);
--> id bigint
--> 10
--> 6
--> 2

SELECT * FROM rnage(3);
--! UNRESOLVABLE_TABLE_VALUED_FUNCTION

WITH a AS (SELECT 1 AS x), b(y) AS (SELECT x + 1 FROM a) SELECT * FROM a, b, a AS c;
--> x int | y int | x int
--> 1 | 2 | 1

WITH emp AS (SELECT id FROM emp WHERE id = 1) SELECT * FROM emp;
--> id int
--> 1

WITH a AS (SELECT 1 AS x) SELECT * FROM (WITH a AS (SELECT x + 1 AS x FROM a) SELECT * FROM a);
--> x int
--> 2

WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a;
--! DUPLICATED_CTE_NAMES

WITH a(x, y) AS (SELECT 1) SELECT * FROM a;
--! ASSIGNMENT_ARITY_MISMATCH

WITH unused AS (SELECT missing FROM emp) SELECT 1;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT sum(i) FROM n;
--> sum(i) bigint
--> 15

WITH RECURSIVE chain AS (SELECT id, name AS path FROM emp WHERE id = 1 UNION ALL SELECT e.id, path || '/' || name FROM chain c JOIN emp e ON e.id = c.id * 2) SELECT * FROM chain;
--> id int | path string
--> 1 | Ann
--> 2 | Ann/Bo
--> 4 | Ann/Bo/Di

WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i % 3 + 1 FROM n) SELECT * FROM n;
--! UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE

WITH RECURSIVE n(i) MAX RECURSION LEVEL 3 AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n;
--! RECURSION_LEVEL_LIMIT_EXCEEDED

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n LIMIT 3;
--> i int
--> 1
--> 2
--> 3

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1L FROM n WHERE i < 3) SELECT * FROM n;
--! CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE

WITH RECURSIVE n(i) AS (SELECT 1L UNION ALL SELECT 2 FROM n WHERE i < 2) SELECT * FROM n;
--> i bigint
--> 1
--> 2

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT a.i + 1 FROM n a, n b WHERE a.i < 3) SELECT * FROM n;
--> i int
--> 1
--> 2
--> 3

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT max(i) + 1 FROM n) SELECT * FROM n;
--! INVALID_RECURSIVE_REFERENCE.PLACE

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT id FROM emp LEFT JOIN n ON id = i + 1) SELECT * FROM n;
--! INVALID_RECURSIVE_REFERENCE.PLACE

WITH RECURSIVE plain AS (SELECT 1 AS x) SELECT * FROM plain;
--> x int
--> 1

SELECT * FROM (SELECT year(hired) AS y, dept, pay FROM emp) PIVOT (sum(pay) FOR dept IN (10, 20 AS dev, NULL));
--> y int | 10 decimal(15,2) | dev decimal(15,2) | null decimal(15,2)
--> 2020 | 120.50 | NULL | NULL
--> 2021 | 80.00 | NULL | NULL
--> 2019 | NULL | 80.00 | NULL
--> NULL | NULL | NULL | NULL

SELECT * FROM (SELECT dept, pay FROM emp) PIVOT (count(*) AS n, max(pay) FOR dept IN (10, 40));
--> 10_n bigint | 10_max(pay) decimal(5,2) | 40_n bigint | 40_max(pay) decimal(5,2)
--> 2 | 120.50 | NULL | NULL

SELECT * FROM (SELECT dept, name FROM emp) PIVOT (count(*) AS n, max(name) AS last FOR dept IN (10, 40));
--> 10_n bigint | 10_last string | 40_n bigint | 40_last string
--> 2 | Bo | 0 | NULL

SELECT * FROM (SELECT dept, name, id FROM emp) PIVOT (sum(id) + 1 FOR (dept, name) IN ((10, 'Ann') AS ann, (20, 'Cy')));
--> ann bigint | {20, Cy} bigint
--> 2 | 4

SELECT * FROM (SELECT dept, id FROM emp) PIVOT (id FOR dept IN (10));
--! *

SELECT * FROM dept UNPIVOT (amount FOR what IN (dept, budget AS money));
--> title string | what string | amount int
--> ops | dept | 10
--> ops | money | 100
--> dev | dept | 20
--> law | dept | 40
--> law | money | 50
--> none | money | 0

SELECT u.* FROM (SELECT id, dept, pay FROM emp) UNPIVOT INCLUDE NULLS (v FOR k IN (dept, pay)) AS u WHERE id > 3;
--> id int | k string | v decimal(12,2)
--> 4 | dept | NULL
--> 4 | pay | NULL
--> 5 | dept | 30.00
--> 5 | pay | 200.25

SELECT * FROM (SELECT 1 a, 2 b, 3 c, 4 d, 0 e) UNPIVOT ((x, y) FOR k IN ((a, b) AS first, (c, d)));
--> e int | k string | x int | y int
--> 0 | first | 1 | 2
--> 0 | c_d | 3 | 4

SELECT * FROM dept UNPIVOT (v FOR k IN (dept, title));
--! UNPIVOT_VALUE_DATA_TYPE_MISMATCH

SELECT id, x, p, y FROM emp LATERAL VIEW explode(array(id, dept)) a AS x LATERAL VIEW OUTER posexplode(slice(array(7), 1, id - 1)) b AS p, y WHERE id < 3;
--> id int | x int | p int | y int
--> 1 | 1 | NULL | NULL
--> 1 | 10 | NULL | NULL
--> 2 | 2 | 0 | 7
--> 2 | 10 | 0 | 7

SELECT id, t.* FROM emp, LATERAL explode(map(name, dept)) t WHERE id = 1;
--> id int | key string | value int
--> 1 | Ann | 10

SELECT id, a, b FROM emp LEFT JOIN LATERAL inline(filter(array((id, name)), s -> s.id = 1)) AS t(a, b) ON true;
--> id int | a int | b string
--> 1 | 1 | Ann
--> 2 | NULL | NULL
--> 3 | NULL | NULL
--> 4 | NULL | NULL
--> 5 | NULL | NULL

SELECT id, x FROM emp JOIN LATERAL explode(array(id, 3)) AS t(x) ON x > 2;
--> id int | x int
--> 1 | 3
--> 2 | 3
--> 3 | 3
--> 3 | 3
--> 4 | 3
--> 4 | 4
--> 5 | 3
--> 5 | 5

SELECT stack(2, 1, 'a', 2), 0 AS z;
--> col0 int | col1 string | z int
--> 1 | a | 0
--> 2 | NULL | 0

SELECT explode(array(1, 2)) AS a, explode(array(3, 4)) AS b;
--> a int | b int
--> 1 | 3
--> 1 | 4
--> 2 | 3
--> 2 | 4

SELECT dept, explode(sort_array(collect_list(id))) AS id FROM emp GROUP BY dept;
--> dept int | id int
--> 10 | 1
--> 10 | 2
--> 20 | 3
--> NULL | 4
--> 30 | 5

SELECT posexplode(map('a', 1)) AS (p, k, v);
--> p int | k string | v int
--> 0 | a | 1

SELECT explode(array(1)) + 1;
--! UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS

SELECT explode(1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT explode(map(1, 2)) AS x;
--! UDTF_ALIAS_NUMBER_MISMATCH

SELECT * FROM json_tuple('{"a": 1, "b": {"c": [true]}, "d": null}', 'a', 'b', 'd', 'e');
--> c0 string | c1 string | c2 string | c3 string
--> 1 | {"c":[true]} | NULL | NULL


SELECT named_struct('a', 1) UNION ALL SELECT named_struct('b', 2);
--> named_struct(a, 1) struct<a:int>
--> {1}
--> {2}
SELECT a::string::int, struct(s.*), a * INTERVAL 1 DAY, 1 left FROM VALUES (1, struct(2 x)) AS t(a, s);
--> CAST(CAST(a AS STRING) AS INT) int | struct(s.x AS x) struct<x:int> | (INTERVAL '1' DAY * a) interval day to second | left int
--> 1 | {2} | INTERVAL '1 00:00:00' DAY TO SECOND | 1
