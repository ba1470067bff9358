-- Every form of subquery, correlated in every way that needs a different join.
CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'Ann', 10, 120.50, DATE'2020-01-15'), (2, 'Bo', 10, 80.00, DATE'2021-06-01'), (3, 'Cy', 20, 80.00, DATE'2019-03-31'), (4, 'Di', NULL, NULL, NULL), (5, 'Ed', 30, 200.25, DATE'2021-06-01') AS t(id, name, dept, pay, hired);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops', 100), (20, 'dev', NULL), (40, 'law', 50), (NULL, 'none', 0) AS t(dept, title, budget);

SELECT id, (SELECT max(pay) FROM emp) FROM emp;
--> id int | scalarsubquery() decimal(5,2)
--> 1 | 200.25
--> 2 | 200.25
--> 3 | 200.25
--> 4 | 200.25
--> 5 | 200.25

SELECT id, (SELECT title FROM dept d WHERE d.dept = e.dept) AS t FROM emp e;
--> id int | t string
--> 1 | ops
--> 2 | ops
--> 3 | dev
--> 4 | NULL
--> 5 | NULL

SELECT title, (SELECT name FROM emp e WHERE d.dept = e.dept) AS n FROM dept d;
--! SCALAR_SUBQUERY_TOO_MANY_ROWS

SELECT (SELECT id FROM emp WHERE id > 9) AS none, (SELECT 1) AS one, (SELECT max(id) FROM emp HAVING count(*) > 9) AS filtered;
--> none int | one int | filtered int
--> NULL | 1 | NULL

SELECT (SELECT id, name FROM emp);
--! INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN

SELECT title, (SELECT count(*) FROM emp e WHERE e.dept = d.dept) FROM dept d;
--> title string | scalarsubquery(dept) bigint
--> ops | 2
--> dev | 1
--> law | 0
--> none | 0

-- @manual
SELECT title, (SELECT count(*) + d.budget FROM emp e WHERE e.dept <=> d.dept) AS n FROM dept d;
--> title string | n bigint
--> ops | 102
--> dev | NULL
--> law | 50
--> none | 1

SELECT title, (SELECT count(*) FROM emp e WHERE e.dept < d.dept) AS n FROM dept d;
--> title string | n bigint
--> ops | 0
--> dev | 2
--> law | 4
--> none | 0

SELECT title, (SELECT count(*) FROM emp e WHERE e.dept = d.dept HAVING count(*) < 2) AS n FROM dept d;
--> title string | n bigint
--> ops | NULL
--> dev | 1
--> law | 0
--> none | 0

SELECT title, (SELECT sum(pay) FROM emp e WHERE e.dept = d.dept OR e.pay > d.budget) AS n FROM dept d;
--> title string | n decimal(15,2)
--> ops | 400.75
--> dev | 80.00
--> law | 480.75
--> none | 480.75

SELECT title, (SELECT sum(pay) FROM emp e WHERE e.dept + 10 = d.dept AND d.budget IS NULL) AS n FROM dept d;
--> title string | n decimal(15,2)
--> ops | NULL
--> dev | 200.50
--> law | NULL
--> none | NULL

SELECT title, (SELECT size(collect_list(id)) FROM emp e WHERE e.dept = d.dept) AS n FROM dept d;
--> title string | n int
--> ops | 2
--> dev | 1
--> law | 0
--> none | 0

SELECT title, (SELECT name FROM emp e WHERE e.dept = d.dept ORDER BY pay DESC LIMIT 1) AS top FROM dept d;
--> title string | top string
--> ops | Ann
--> dev | Cy
--> law | NULL
--> none | NULL

-- @spark SELECT title, CASE title WHEN 'dev' THEN 'Bo' WHEN 'law' THEN 'Ann' END AS second FROM dept
SELECT title, (SELECT name FROM emp e WHERE e.dept < d.dept ORDER BY pay DESC LIMIT 1 OFFSET 1) AS second FROM dept d;
--> title string | second string
--> ops | NULL
--> dev | Bo
--> law | Ann
--> none | NULL

SELECT title, (SELECT max(c) FROM (SELECT count(*) AS c FROM emp e WHERE e.dept = d.dept)) AS n FROM dept d;
--> title string | n bigint
--> ops | 2
--> dev | 1
--> law | 0
--> none | 0

SELECT title, (SELECT max(c) FROM (SELECT count(*) AS c FROM emp e WHERE e.dept = d.dept GROUP BY pay)) AS n FROM dept d;
--> title string | n bigint
--> ops | 1
--> dev | 1
--> law | NULL
--> none | NULL

SELECT title, (SELECT sum(x) FROM (SELECT id AS x FROM emp e WHERE e.dept = d.dept UNION ALL SELECT 100)) AS n FROM dept d;
--> title string | n bigint
--> ops | 103
--> dev | 103
--> law | 100
--> none | 100

SELECT title, (SELECT d.budget + 1) AS next FROM dept d;
--> title string | next int
--> ops | 101
--> dev | NULL
--> law | 51
--> none | 1

SELECT name FROM emp e WHERE pay > (SELECT avg(pay) FROM emp WHERE dept = e.dept);
--> name string
--> Ann

SELECT name FROM emp e WHERE 0 = (SELECT count(*) FROM dept WHERE dept = e.dept);
--> name string
--> Di
--> Ed

SELECT name FROM emp e WHERE EXISTS (SELECT 1 FROM dept WHERE dept = e.dept);
--> name string
--> Ann
--> Bo
--> Cy

SELECT name FROM emp e WHERE NOT EXISTS (SELECT * FROM dept WHERE dept = e.dept AND budget > e.pay);
--> name string
--> Ann
--> Cy
--> Di
--> Ed

SELECT name FROM emp e WHERE EXISTS (SELECT count(*) FROM dept WHERE dept = e.dept);
--> name string
--> Ann
--> Bo
--> Cy
--> Di
--> Ed

SELECT name FROM emp e WHERE EXISTS (SELECT 1 FROM emp WHERE dept = e.dept HAVING count(*) = 0);
--> name string
--> Di

SELECT name FROM emp e WHERE EXISTS (SELECT dept FROM emp WHERE dept = e.dept GROUP BY dept HAVING count(*) > 1) OR id = 4;
--> name string
--> Ann
--> Bo
--> Di

SELECT name FROM emp WHERE EXISTS (SELECT 1 FROM dept WHERE budget > 500) OR NOT EXISTS (SELECT 1 FROM dept LIMIT 0);
--> name string
--> Ann
--> Bo
--> Cy
--> Di
--> Ed

SELECT id, dept IN (SELECT dept FROM dept), dept NOT IN (SELECT dept FROM dept WHERE dept > 0) AS b, EXISTS (SELECT 1 FROM dept) FROM emp WHERE id IN (1, 2, 3);
--> id int | (dept IN (listquery())) boolean | b boolean | exists() boolean
--> 1 | true | false | true
--> 2 | true | false | true
--> 3 | true | false | true

SELECT id, dept IN (SELECT dept FROM dept) AS found FROM emp;
--> id int | found boolean
--> 1 | true
--> 2 | true
--> 3 | true
--> 4 | false
--> 5 | false

SELECT id FROM emp WHERE dept NOT IN (SELECT dept FROM dept);
--> id int

SELECT id FROM emp WHERE dept NOT IN (SELECT dept FROM dept WHERE false);
--> id int
--> 1
--> 2
--> 3
--> 4
--> 5

SELECT id FROM emp e WHERE dept NOT IN (SELECT dept FROM dept WHERE budget > e.pay);
--> id int
--> 1
--> 3
--> 4
--> 5

SELECT id FROM emp WHERE (dept, pay) IN (SELECT dept, min(pay) FROM emp GROUP BY dept);
--> id int
--> 2
--> 3
--> 5

SELECT id FROM emp e WHERE id IN (SELECT count(*) FROM emp WHERE dept = e.dept);
--> id int
--> 2

SELECT id FROM emp WHERE id IN (SELECT 1.0 UNION SELECT 2.5);
--> id int
--> 1

SELECT id FROM emp WHERE id IN (SELECT id, name FROM emp);
--! DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH

SELECT id FROM emp WHERE hired IN (SELECT id FROM emp);
--! DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH

SELECT id FROM emp WHERE dept IN (SELECT dept FROM dept d WHERE budget > (SELECT min(pay) FROM emp WHERE dept = d.dept));
--> id int
--> 1
--> 2

-- @spark SELECT 1 AS id UNION ALL SELECT 2
SELECT id FROM emp e WHERE EXISTS (SELECT 1 FROM dept d WHERE d.dept = e.dept AND EXISTS (SELECT 1 FROM emp o WHERE o.dept = d.dept AND o.id <> e.id));
--> id int
--> 1
--> 2

SELECT dept, count(*) FROM emp GROUP BY dept HAVING count(*) > (SELECT count(*) FROM dept WHERE budget > 60);
--> dept int | count(1) bigint
--> 10 | 2

-- @manual
SELECT dept, (SELECT max(title) FROM dept d WHERE d.dept = e.dept) AS t, sum(pay) FROM emp e GROUP BY dept;
--> dept int | t string | sum(pay) decimal(15,2)
--> 10 | ops | 200.50
--> 20 | dev | 80.00
--> 30 | NULL | 200.25
--> NULL | NULL | NULL

SELECT dept FROM emp e GROUP BY dept HAVING EXISTS (SELECT 1 FROM dept d WHERE d.budget > min(e.pay));
--> dept int
--> 10
--> 20

SELECT sum((SELECT max(budget) FROM dept d WHERE d.dept = e.dept)) AS total FROM emp e;
--> total bigint
--> 200

SELECT e.id, d.title FROM emp e LEFT JOIN dept d ON e.dept = d.dept AND d.budget > (SELECT min(pay) FROM emp);
--> id int | title string
--> 1 | ops
--> 2 | ops
--> 3 | NULL
--> 4 | NULL
--> 5 | NULL

-- @manual
SELECT e.id, d.title FROM emp e JOIN dept d ON e.dept = d.dept AND e.pay = (SELECT max(pay) FROM emp WHERE dept = e.dept);
--> id int | title string
--> 1 | ops
--> 3 | dev

SELECT title, (WITH own AS (SELECT * FROM emp WHERE dept = d.dept) SELECT count(*) FROM own) AS n FROM dept d;
--> title string | n bigint
--> ops | 2
--> dev | 1
--> law | 0
--> none | 0

-- @manual
SELECT title, (SELECT count(*) FROM emp a LEFT JOIN (SELECT * FROM emp WHERE dept = d.dept) b ON a.id = b.id WHERE b.id IS NULL) AS n FROM dept d;
--> title string | n bigint
--> ops | 3
--> dev | 4
--> law | 5
--> none | 5

SELECT title, (SELECT max(r) FROM (SELECT rank() OVER (ORDER BY pay) AS r FROM emp WHERE dept = d.dept)) AS n FROM dept d;
--> title string | n int
--> ops | 2
--> dev | 1
--> law | NULL
--> none | NULL

SELECT title, name FROM dept d, LATERAL (SELECT name FROM emp WHERE dept = d.dept);
--> title string | name string
--> ops | Ann
--> ops | Bo
--> dev | Cy

SELECT title, name FROM dept d LEFT JOIN LATERAL (SELECT name FROM emp WHERE dept = d.dept ORDER BY pay LIMIT 1) ON true;
--> title string | name string
--> ops | Bo
--> dev | Cy
--> law | NULL
--> none | NULL

SELECT title, n, twice FROM dept d, LATERAL (SELECT count(*) AS n FROM emp WHERE dept = d.dept), LATERAL (SELECT n * 2 AS twice);
--> title string | n bigint | twice bigint
--> ops | 2 | 4
--> dev | 1 | 2
--> law | 0 | 0
--> none | 0 | 0

SELECT title, x FROM dept d, LATERAL (SELECT d.dept AS x UNION ALL SELECT d.budget);
--> title string | x int
--> ops | 10
--> dev | 20
--> law | 40
--> none | NULL
--> ops | 100
--> dev | NULL
--> law | 50
--> none | 0

-- @manual
SELECT title, x FROM dept d, LATERAL (VALUES (d.dept), (d.budget + 1)) AS v(x);
--> title string | x int
--> ops | 10
--> ops | 101
--> dev | 20
--> dev | NULL
--> law | 40
--> law | 51
--> none | NULL
--> none | 1

SELECT title, s FROM dept d LEFT JOIN LATERAL (SELECT id + d.budget AS s FROM emp WHERE id < 3) ON s > 51;
--> title string | s int
--> ops | 102
--> ops | 101
--> dev | NULL
--> law | 52
--> none | NULL

-- @manual
SELECT title, id FROM dept d, LATERAL (SELECT id FROM emp WHERE dept <= d.dept EXCEPT SELECT id FROM emp WHERE dept = d.dept);
--> title string | id int
--> dev | 1
--> dev | 2
--> law | 1
--> law | 2
--> law | 3
--> law | 5

-- @manual
SELECT title, a.id AS a, b FROM dept d, LATERAL (SELECT x.id, y.id AS b FROM (SELECT id FROM emp WHERE dept = d.dept) x FULL JOIN (SELECT id FROM emp WHERE pay < d.budget) y ON x.id = y.id) a;
--> title string | a int | b int
--> dev | 3 | NULL
--> ops | 1 | NULL
--> ops | 2 | 2
--> ops | NULL | 3

SELECT * FROM dept d RIGHT JOIN LATERAL (SELECT d.dept) ON true;
--! INVALID_LATERAL_JOIN_TYPE

SELECT * FROM dept d, (SELECT d.dept);
--! UNRESOLVED_COLUMN.WITHOUT_SUGGESTION

-- @manual
SELECT dept IN (SELECT dept FROM dept) AS known, count(*) AS n FROM emp GROUP BY dept IN (SELECT dept FROM dept);
--> known boolean | n bigint
--> true | 3
--> false | 2

SELECT a FROM VALUES 1, 2 AS t(a) WHERE (a IN (SELECT * FROM VALUES 1, NULL)) = false;
--> a int

-- NOT IN on several columns, with every pattern of NULLs on either side.
CREATE TEMP VIEW sparse AS SELECT id, if(id % 11 = 0, NULL, id % 50) a, if(id % 13 = 0, NULL, 'b' || id * 7 % 61) b,
    if(id % 17 = 0, NULL, id % 23) c FROM range(600);
SELECT count(*), sum(id) FROM sparse WHERE (a, b) NOT IN (SELECT a, b FROM sparse WHERE id BETWEEN 1 AND 40);
--> count(1) bigint | sum(id) bigint
--> 414 | 132272
SELECT count(*), sum(id) FROM sparse WHERE (a, b) NOT IN (SELECT a, b FROM sparse WHERE id BETWEEN 1 AND 10);
--> count(1) bigint | sum(id) bigint
--> 567 | 172795
SELECT count(*), sum(id) FROM sparse WHERE (a, b) NOT IN (SELECT a, b FROM sparse WHERE id IN (1, 143));
--> count(1) bigint | sum(id) bigint
--> 0 | NULL
SELECT count(*), sum(id) FROM sparse WHERE (a, b, c) NOT IN (SELECT a, b, c FROM sparse WHERE id BETWEEN 140 AND 230);
--> count(1) bigint | sum(id) bigint
--> 363 | 116514
SELECT count(*), sum(id) FROM sparse WHERE (a, b, c) NOT IN (SELECT a, b, c FROM sparse WHERE id < 0);
--> count(1) bigint | sum(id) bigint
--> 600 | 179700
