-- Names, aliases, stars, grouping and ordering in a SELECT.
CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'Ann', 10, 120.50, DATE'2020-01-15'), (2, 'Bo', 10, 80.00, DATE'2021-06-01'), (3, 'Cy', 20, 80.00, DATE'2019-03-31'), (4, 'Di', NULL, NULL, NULL), (5, 'Ed', 30, 200.25, DATE'2021-06-01') AS t(id, name, dept, pay, hired);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops', 100), (20, 'dev', NULL), (40, 'law', 50), (NULL, 'none', 0) AS t(dept, title, budget);

SELECT pay * 2 AS twice, twice + 1 AS more, id AS pay, pay + 0 AS own FROM emp;
--> twice decimal(7,2) | more decimal(8,2) | pay int | own decimal(6,2)
--> 241.00 | 242.00 | 1 | 120.50
--> 160.00 | 161.00 | 2 | 80.00
--> 160.00 | 161.00 | 3 | 80.00
--> NULL | NULL | 4 | NULL
--> 400.50 | 401.50 | 5 | 200.25

SELECT dept, sum(pay) AS total, total / count(*) AS mean FROM emp GROUP BY dept;
--> dept int | total decimal(15,2) | mean decimal(36,23)
--> 10 | 200.50 | 100.25000000000000000000000
--> 20 | 80.00 | 80.00000000000000000000000
--> NULL | NULL | NULL
--> 30 | 200.25 | 200.25000000000000000000000

SELECT count(*) FROM (SELECT rand() AS r, r + 0 AS same FROM range(50)) WHERE r = same;
--> count(1) bigint
--> 50

SELECT id + 1 AS x FROM emp WHERE x > 2;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT rank() OVER (ORDER BY id) AS r, r * 10 AS tens FROM emp;
--> r int | tens int
--> 1 | 10
--> 2 | 20
--> 3 | 30
--> 4 | 40
--> 5 | 50

SELECT * EXCEPT (pay, hired) FROM emp;
--> id int | name string | dept int
--> 1 | Ann | 10
--> 2 | Bo | 10
--> 3 | Cy | 20
--> 4 | Di | NULL
--> 5 | Ed | 30

SELECT e.* EXCEPT (name, hired, pay), d.* FROM emp e JOIN dept d ON e.dept = d.dept;
--> id int | dept int | dept int | title string | budget int
--> 2 | 10 | 10 | ops | 100
--> 1 | 10 | 10 | ops | 100
--> 3 | 20 | 20 | dev | NULL

SELECT * EXCEPT (s.b) FROM (SELECT named_struct('a', 1, 'b', 2) AS s, 3 AS c);
--> s struct<a:int> | c int
--> {1} | 3

SELECT * EXCEPT (missing) FROM emp;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT s.*, t.s.a, s['b'] FROM (SELECT named_struct('a', 1, 'b', 2) AS s) t;
--> a int | b int | a int | s.b int
--> 1 | 2 | 1 | 2

SELECT x.* FROM emp;
--! CANNOT_RESOLVE_STAR_EXPAND

SELECT struct(*) AS s, count(*) OVER () AS n FROM dept;
--> s struct<dept:int,title:string,budget:int> | n bigint
--> {10, ops, 100} | 4
--> {20, dev, null} | 4
--> {40, law, 50} | 4
--> {null, none, 0} | 4

SELECT * FROM emp JOIN dept USING (dept);
--> dept int | id int | name string | pay decimal(5,2) | hired date | title string | budget int
--> 10 | 1 | Ann | 120.50 | 2020-01-15 | ops | 100
--> 10 | 2 | Bo | 80.00 | 2021-06-01 | ops | 100
--> 20 | 3 | Cy | 80.00 | 2019-03-31 | dev | NULL

SELECT dept, e.dept AS l, d.dept AS r FROM emp e FULL JOIN dept d USING (dept);
--> dept int | l int | r int
--> NULL | NULL | NULL
--> NULL | NULL | NULL
--> 10 | 10 | 10
--> 10 | 10 | 10
--> 20 | 20 | 20
--> 30 | 30 | NULL
--> 40 | NULL | 40

SELECT d.*, e.* FROM emp e RIGHT JOIN dept d USING (dept);
--> dept int | title string | budget int | dept int | id int | name string | pay decimal(5,2) | hired date
--> 10 | ops | 100 | 10 | 2 | Bo | 80.00 | 2021-06-01
--> 10 | ops | 100 | 10 | 1 | Ann | 120.50 | 2020-01-15
--> 20 | dev | NULL | 20 | 3 | Cy | 80.00 | 2019-03-31
--> 40 | law | 50 | NULL | NULL | NULL | NULL | NULL
--> NULL | none | 0 | NULL | NULL | NULL | NULL | NULL

SELECT * FROM (SELECT id, dept FROM emp) NATURAL LEFT JOIN dept;
--> dept int | id int | title string | budget int
--> 10 | 1 | ops | 100
--> 10 | 2 | ops | 100
--> 20 | 3 | dev | NULL
--> NULL | 4 | NULL | NULL
--> 30 | 5 | NULL | NULL

SELECT * FROM emp LEFT SEMI JOIN dept USING (dept);
--> dept int | id int | name string | pay decimal(5,2) | hired date
--> 10 | 1 | Ann | 120.50 | 2020-01-15
--> 10 | 2 | Bo | 80.00 | 2021-06-01
--> 20 | 3 | Cy | 80.00 | 2019-03-31

SELECT dept, count(*) FROM emp FULL JOIN dept USING (dept) FULL JOIN (SELECT 50 AS dept) USING (dept) GROUP BY dept;
--> dept int | count(1) bigint
--> NULL | 2
--> 10 | 2
--> 20 | 1
--> 30 | 1
--> 40 | 1
--> 50 | 1

SELECT * FROM emp JOIN dept USING (id);
--! UNRESOLVED_USING_COLUMN_FOR_JOIN

SELECT dept FROM emp, dept;
--! AMBIGUOUS_REFERENCE

SELECT a FROM (SELECT 1 AS a, 2 AS a);
--! AMBIGUOUS_REFERENCE

SELECT id FROM (SELECT id, id FROM emp);
--> id int
--> 1
--> 2
--> 3
--> 4
--> 5

SELECT nmae FROM emp;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT nothing;
--! UNRESOLVED_COLUMN.WITHOUT_SUGGESTION

SELECT * FROM epm;
--! TABLE_OR_VIEW_NOT_FOUND

SELECT lenght(name) FROM emp;
--! UNRESOLVED_ROUTINE

SELECT emp.id FROM emp e;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT * FROM emp AS e(a, b);
--! ASSIGNMENT_ARITY_MISMATCH

SELECT dept, count(*), max(pay) FROM emp GROUP BY ALL ORDER BY ALL DESC;
--> dept int | count(1) bigint | max(pay) decimal(5,2)
--> 30 | 1 | 200.25
--> 20 | 1 | 80.00
--> 10 | 2 | 120.50
--> NULL | 1 | NULL

SELECT dept + 1 AS d, count(*) FROM emp GROUP BY d;
--> d int | count(1) bigint
--> 11 | 2
--> 21 | 1
--> NULL | 1
--> 31 | 1

SELECT dept + 1, year(hired), count(*) FROM emp GROUP BY 1, 2;
--> (dept + 1) int | year(hired) int | count(1) bigint
--> 11 | 2020 | 1
--> 11 | 2021 | 1
--> 21 | 2019 | 1
--> NULL | NULL | 1
--> 31 | 2021 | 1

SELECT dept + 1 + id FROM emp GROUP BY dept + 1, id;
--> ((dept + 1) + id) int
--> 12
--> 13
--> 24
--> NULL
--> 36

SELECT 'all' AS label, count(*) FROM emp WHERE false GROUP BY ALL;
--> label string | count(1) bigint

SELECT dept + count(*) FROM emp GROUP BY ALL;
--! UNRESOLVED_ALL_IN_GROUP_BY

SELECT dept, count(*) FROM emp GROUP BY 2;
--! GROUP_BY_POS_AGGREGATE

SELECT dept FROM emp GROUP BY 3;
--! GROUP_BY_POS_OUT_OF_RANGE

SELECT name, count(*) FROM emp GROUP BY dept;
--! MISSING_AGGREGATION

SELECT name, count(*) FROM emp;
--! MISSING_GROUP_BY

SELECT id FROM emp WHERE sum(pay) > 0;
--! INVALID_WHERE_CONDITION

SELECT sum(max(pay)) FROM emp;
--! NESTED_AGGREGATE_FUNCTION

SELECT dept FROM emp GROUP BY dept, sum(pay);
--! GROUP_BY_AGGREGATE

SELECT dept, sum(pay) AS pay FROM emp GROUP BY dept HAVING pay > 100 ORDER BY pay DESC;
--> dept int | pay decimal(15,2)
--> 10 | 200.50
--> 30 | 200.25

SELECT dept FROM emp GROUP BY dept HAVING name = 'Ann';
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT 1 AS one FROM emp HAVING count(*) > 1;
--> one int
--> 1

SELECT 1 AS one FROM emp HAVING true;
--> one int
--> 1

SELECT count(*) FROM emp GROUP BY dept ORDER BY dept DESC NULLS FIRST;
--> count(1) bigint
--> 1
--> 1
--> 1
--> 2

SELECT name FROM emp ORDER BY pay DESC, -id;
--> name string
--> Ed
--> Ann
--> Cy
--> Bo
--> Di

SELECT -id AS id FROM emp ORDER BY id;
--> id int
--> -5
--> -4
--> -3
--> -2
--> -1

SELECT -id AS id FROM emp e ORDER BY e.id;
--> id int
--> -1
--> -2
--> -3
--> -4
--> -5

SELECT name FROM emp ORDER BY 2;
--! ORDER_BY_POS_OUT_OF_RANGE

SELECT name FROM emp ORDER BY count(*);
--! UNSUPPORTED_EXPR_FOR_OPERATOR

SELECT DISTINCT dept FROM emp ORDER BY dept + 1 DESC;
--> dept int
--> 30
--> 20
--> 10
--> NULL

SELECT DISTINCT dept FROM emp ORDER BY id;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT id FROM emp ORDER BY id LIMIT 1 + 1 OFFSET 2;
--> id int
--> 3
--> 4

SELECT id FROM emp ORDER BY id LIMIT ALL;
--> id int
--> 1
--> 2
--> 3
--> 4
--> 5

SELECT id FROM emp LIMIT -1;
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE

SELECT id FROM emp LIMIT 'a';
--! INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE

SELECT id FROM emp WHERE id;
--! DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN

SELECT id FROM emp WHERE 'true' AND id = 1;
--> id int
--> 1

SELECT id FROM emp WHERE NULL;
--! DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN

SELECT dept, pay, count(*), grouping(dept), grouping_id() FROM emp GROUP BY ROLLUP (dept, pay);
--> dept int | pay decimal(5,2) | count(1) bigint | grouping(dept) tinyint | grouping_id() bigint
--> 10 | 120.50 | 1 | 0 | 0
--> 10 | NULL | 2 | 0 | 1
--> NULL | NULL | 5 | 1 | 3
--> 10 | 80.00 | 1 | 0 | 0
--> 20 | 80.00 | 1 | 0 | 0
--> 20 | NULL | 1 | 0 | 1
--> NULL | NULL | 1 | 0 | 0
--> NULL | NULL | 1 | 0 | 1
--> 30 | 200.25 | 1 | 0 | 0
--> 30 | NULL | 1 | 0 | 1

SELECT dept, pay, sum(pay), grouping_id(dept, pay) AS g FROM emp GROUP BY CUBE (dept, pay) HAVING grouping(pay) = 1;
--> dept int | pay decimal(5,2) | sum(pay) decimal(15,2) | g bigint
--> 10 | NULL | 200.50 | 1
--> NULL | NULL | 480.75 | 3
--> 20 | NULL | 80.00 | 1
--> NULL | NULL | NULL | 1
--> 30 | NULL | 200.25 | 1

SELECT dept, year(hired) AS y, count(DISTINCT pay) FROM emp GROUP BY GROUPING SETS ((dept), (year(hired)), (), ());
--> dept int | y int | count(DISTINCT pay) bigint
--> 10 | NULL | 2
--> NULL | 2020 | 1
--> NULL | NULL | 3
--> NULL | NULL | 3
--> NULL | 2021 | 2
--> 20 | NULL | 1
--> NULL | 2019 | 1
--> NULL | NULL | 0
--> NULL | NULL | 0
--> 30 | NULL | 1

SELECT dept, id, name, count(*) FROM emp WHERE id < 3 GROUP BY dept, ROLLUP ((id, name));
--> dept int | id int | name string | count(1) bigint
--> 10 | 1 | Ann | 1
--> 10 | NULL | NULL | 2
--> 10 | 2 | Bo | 1

SELECT dept, count(*), grouping__id FROM emp GROUP BY dept WITH ROLLUP ORDER BY grouping(dept), dept;
--> dept int | count(1) bigint | grouping__id bigint
--> NULL | 1 | 0
--> 10 | 2 | 0
--> 20 | 1 | 0
--> 30 | 1 | 0
--> NULL | 5 | 1

SELECT count(*) FROM emp WHERE false GROUP BY ROLLUP (dept);
--> count(1) bigint

SELECT count(*) FROM emp WHERE false GROUP BY GROUPING SETS (());
--> count(1) bigint

-- @manual
SELECT count(*) FROM emp GROUP BY ();
--> count(1) bigint
--> 5

SELECT grouping(dept) FROM emp GROUP BY dept;
--! UNSUPPORTED_GROUPING_EXPRESSION

SELECT dept, sum(pay), rank() OVER (ORDER BY sum(pay) DESC), sum(sum(pay)) OVER () AS total FROM emp GROUP BY dept;
--> dept int | sum(pay) decimal(15,2) | RANK() OVER (ORDER BY sum(pay) DESC NULLS LAST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) int | total decimal(25,2)
--> 10 | 200.50 | 1 | 480.75
--> 30 | 200.25 | 2 | 480.75
--> 20 | 80.00 | 3 | 480.75
--> NULL | NULL | 4 | 480.75

SELECT id, sum(pay) OVER w, lag(pay) OVER w, lead(pay, 2, 0) OVER w, ntile(2) OVER w FROM emp WINDOW w AS (PARTITION BY dept ORDER BY id);
--> id int | sum(pay) OVER (PARTITION BY dept ORDER BY id ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) decimal(15,2) | lag(pay, 1, NULL) OVER (PARTITION BY dept ORDER BY id ASC NULLS FIRST ROWS BETWEEN -1 FOLLOWING AND -1 FOLLOWING) decimal(5,2) | lead(pay, 2, 0) OVER (PARTITION BY dept ORDER BY id ASC NULLS FIRST ROWS BETWEEN 2 FOLLOWING AND 2 FOLLOWING) decimal(5,2) | ntile(2) OVER (PARTITION BY dept ORDER BY id ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) int
--> 4 | NULL | NULL | 0.00 | 1
--> 1 | 120.50 | NULL | 0.00 | 1
--> 2 | 200.50 | 120.50 | 0.00 | 2
--> 3 | 80.00 | NULL | 0.00 | 1
--> 5 | 200.25 | NULL | 0.00 | 1

SELECT id, count(*) OVER (ORDER BY hired RANGE BETWEEN INTERVAL 1 YEAR PRECEDING AND CURRENT ROW), avg(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM emp;
--> id int | count(1) OVER (ORDER BY hired ASC NULLS FIRST RANGE BETWEEN INTERVAL '1' YEAR PRECEDING AND CURRENT ROW) bigint | avg(id) OVER (ORDER BY id ASC NULLS FIRST ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) double
--> 1 | 2 | 1.0
--> 2 | 2 | 1.5
--> 3 | 1 | 2.5
--> 4 | 1 | 3.5
--> 5 | 2 | 4.5

SELECT id, dense_rank() OVER (ORDER BY pay), percent_rank() OVER (ORDER BY pay), cume_dist() OVER (ORDER BY pay), nth_value(pay, 2) IGNORE NULLS OVER (ORDER BY id), row_number() OVER (ORDER BY id) FROM emp;
--> id int | DENSE_RANK() OVER (ORDER BY pay ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) int | PERCENT_RANK() OVER (ORDER BY pay ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) double | cume_dist() OVER (ORDER BY pay ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) double | nth_value(pay, 2) ignore nulls OVER (ORDER BY id ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) decimal(5,2) | row_number() OVER (ORDER BY id ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) int
--> 1 | 3 | 0.75 | 0.8 | NULL | 1
--> 2 | 2 | 0.25 | 0.6 | 80.00 | 2
--> 3 | 2 | 0.25 | 0.6 | 80.00 | 3
--> 4 | 1 | 0.0 | 0.2 | 80.00 | 4
--> 5 | 4 | 1.0 | 1.0 | 80.00 | 5

SELECT id, sum(row_number() OVER (ORDER BY id)) OVER () AS s FROM emp;
--> id int | s bigint
--> 1 | 15
--> 2 | 15
--> 3 | 15
--> 4 | 15
--> 5 | 15

-- @manual
SELECT id, sum(id) FILTER (WHERE pay > 80) OVER (ORDER BY id) AS s FROM emp;
--> id int | s bigint
--> 1 | 1
--> 2 | 1
--> 3 | 1
--> 4 | 1
--> 5 | 6

-- @manual
SELECT name FROM emp ORDER BY row_number() OVER (ORDER BY id DESC);
--> name string
--> Ed
--> Di
--> Cy
--> Bo
--> Ann

SELECT rank() OVER () FROM emp;
--! *

SELECT rank() FROM emp;
--! WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE

SELECT id FROM emp WHERE rank() OVER (ORDER BY id) = 1;
--! *

SELECT sum(id) OVER missing FROM emp;
--! MISSING_WINDOW_SPECIFICATION

SELECT count(DISTINCT id) OVER () FROM emp;
--! DISTINCT_WINDOW_FUNCTION_UNSUPPORTED

-- @spark SELECT name FROM emp WHERE id <> 2
SELECT name FROM emp QUALIFY row_number() OVER (PARTITION BY dept ORDER BY pay DESC) = 1;
--> name string
--> Ann
--> Cy
--> Di
--> Ed

-- @spark SELECT 10 AS dept, 1 AS place
SELECT dept, rank() OVER (ORDER BY count(*) DESC) AS place FROM emp GROUP BY dept QUALIFY place = 1;
--> dept int | place int
--> 10 | 1

SELECT /*+ BROADCAST(d), REPARTITION(3, id) */ id, title FROM emp e JOIN dept d ON e.dept = d.dept;
--> id int | title string
--> 2 | ops
--> 3 | dev
--> 1 | ops

SELECT id FROM emp DISTRIBUTE BY dept SORT BY id;
--> id int
--> 1
--> 2
--> 3
--> 4
--> 5

SELECT id FROM emp CLUSTER BY id;
--> id int
--> 1
--> 2
--> 3
--> 4
--> 5

SELECT count(*) FROM emp TABLESAMPLE (100 PERCENT) UNION ALL SELECT count(*) FROM emp TABLESAMPLE (2 ROWS) e;
--> count(1) bigint
--> 5
--> 2

SELECT IDENTIFIER('na' || 'me') FROM IDENTIFIER('emp');
--> name string
--> Ann
--> Bo
--> Cy
--> Di
--> Ed

SELECT :missing;
--! UNBOUND_SQL_PARAMETER

FROM emp SELECT id WHERE id < 3;
--> id int
--> 1
--> 2

FROM emp |> WHERE id < 4 |> EXTEND pay * 2 AS twice |> SET id = id + 1 |> DROP hired, name |> ORDER BY id |> LIMIT 2;
--> id int | dept int | pay decimal(5,2) | twice decimal(7,2)
--> 2 | 10 | 120.50 | 241.00
--> 3 | 10 | 80.00 | 160.00

FROM emp AS e |> JOIN dept AS d ON e.dept = d.dept |> WHERE e.id > 0 |> AGGREGATE sum(pay) AS total GROUP BY d.title |> AS r |> SELECT r.title, total;
--> title string | total decimal(15,2)
--> ops | 200.50
--> dev | 80.00

-- @manual
SELECT max(r) < 0.5 AS kept FROM (SELECT rand() AS r FROM range(200) QUALIFY r < 0.5 AND count(*) OVER () > 0);
--> kept boolean
--> true

-- @manual
SELECT max(r) < 0.5 AS kept FROM (SELECT id, rand() AS r FROM range(200) GROUP BY id HAVING r < 0.5);
--> kept boolean
--> true

FROM VALUES (1, 2), (1, 3) AS t(a, b) |> AGGREGATE sum(b) GROUP BY b > 0 AS z, 1, 7 AS c;
--> z boolean | a int | c int | sum(b) bigint
--> true | 1 | 7 | 5
FROM VALUES (1, 2) AS t(a, b) |> AGGREGATE count(*) GROUP BY 3;
--! *
