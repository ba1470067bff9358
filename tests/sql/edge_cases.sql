-- Unusual and faulty queries, where Spark's answer is not the obvious one.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, 'a', array(1, 2), 1.5D), (2, 'b', array(3), NULL), (3, NULL, NULL, 0.5D) AS t(id, s, l, x);

SELECT explode(l) AS e, count(*) OVER () AS n FROM t;
--> e int | n bigint
--> 1 | 3
--> 2 | 3
--> 3 | 3

SELECT explode(l) AS e, e + 1 AS f FROM t;
--> e int | f int
--> 1 | 2
--> 2 | 3
--> 3 | 4

SELECT id, explode(l) AS e FROM t ORDER BY e DESC, s;
--> id int | e int
--> 2 | 3
--> 1 | 2
--> 1 | 1

SELECT DISTINCT explode(array(1, 1)) FROM t;
--> col int
--> 1

SELECT explode(l), count(*) FROM t GROUP BY l;
--> col int | count(1) bigint
--> 1 | 1
--> 2 | 1
--> 3 | 1

SELECT id + 1 AS a, a, a * 2, cast(a AS string) FROM t;
--> a int | a int | (lateralAliasReference(a) * 2) int | a string
--> 2 | 2 | 4 | 2
--> 3 | 3 | 6 | 3
--> 4 | 4 | 8 | 4

SELECT * FROM t LATERAL VIEW explode(l) AS e;
--> id int | s string | l array<int> | x double | e int
--> 1 | a | [1, 2] | 1.5 | 1
--> 1 | a | [1, 2] | 1.5 | 2
--> 2 | b | [3] | NULL | 3

SELECT * FROM t LATERAL VIEW explode(l) v;
--> id int | s string | l array<int> | x double | col int
--> 1 | a | [1, 2] | 1.5 | 1
--> 1 | a | [1, 2] | 1.5 | 2
--> 2 | b | [3] | NULL | 3

SELECT * FROM t LATERAL VIEW explode(l) v AS a, b;
--! UDTF_ALIAS_NUMBER_MISMATCH

SELECT * FROM explode(array(1)) AS v(a, b);
--! NUM_TABLE_VALUE_ALIASES_MISMATCH

SELECT * FROM explode(NULL);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT inline_outer(CAST(NULL AS ARRAY<STRUCT<a: INT>>));
--> a int
--> NULL

SELECT * FROM stack(2, 1, 2, 3) AS s(a, b);
--> a int | b int
--> 1 | 2
--> 3 | NULL

CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM t;
--! RECURSIVE_VIEW

CREATE TEMP VIEW dup AS SELECT 1 AS a, 2 AS a;
--! COLUMN_ALREADY_EXISTS

SELECT id FROM t ORDER BY 'x', NULL, 1L, id;
--> id int
--> 1
--> 2
--> 3

SELECT id FROM t ORDER BY -1;
--! ORDER_BY_POS_OUT_OF_RANGE

SELECT id FROM t ORDER BY (1) DESC;
--> id int
--> 3
--> 2
--> 1

SELECT count(*) FROM t GROUP BY 1.5, NULL;
--> count(1) bigint
--> 3

SELECT *, count(*) FROM t GROUP BY ALL;
--> id int | s string | l array<int> | x double | count(1) bigint
--> 1 | a | [1, 2] | 1.5 | 1
--> 2 | b | [3] | NULL | 1
--> 3 | NULL | NULL | 0.5 | 1

SELECT id, id + count(*) AS n FROM t GROUP BY ALL;
--> id int | n bigint
--> 1 | 2
--> 2 | 3
--> 3 | 4

SELECT s AS id FROM t GROUP BY id;
--! MISSING_AGGREGATION

SELECT t.id FROM t JOIN t u ON t.id = u.id ORDER BY id;
--> id int
--> 1
--> 2
--> 3

SELECT t.id FROM t JOIN t u ON t.id = u.id GROUP BY t.id HAVING id > 1;
--> id int
--> 2
--> 3

SELECT t.id FROM t JOIN t u ON t.id = u.id GROUP BY id;
--! AMBIGUOUS_REFERENCE

SELECT max(t.id) AS id FROM t JOIN t u ON t.id = u.id HAVING id > 1;
--> id int
--> 3

SELECT id FROM t JOIN t ON true;
--! AMBIGUOUS_REFERENCE

SELECT count(*) FROM t JOIN t ON true;
--> count(1) bigint
--> 9

SELECT t.id FROM t, t;
--! AMBIGUOUS_REFERENCE

(SELECT id AS a FROM t) ORDER BY s DESC;
--> a int
--> 2
--> 1
--> 3

SELECT * FROM (SELECT id FROM t) ORDER BY s;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT id FROM t UNION SELECT 5 ORDER BY t.id;
--> id int
--> 1
--> 2
--> 3
--> 5

SELECT id + 1 FROM t UNION SELECT 5 ORDER BY id + 1;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT id FROM t ORDER BY id LIMIT 1 UNION SELECT 5;
--! PARSE_SYNTAX_ERROR

SELECT id FROM t OFFSET 2;
--> id int
--> 3

SELECT u.s FROM t JOIN t u USING (s) ORDER BY u.s, t.s;
--> s string
--> a
--> b

SELECT s FROM t LEFT JOIN t u USING (s) GROUP BY t.s;
--> s string
--> a
--> b
--> NULL

SELECT * FROM (SELECT 1 AS a) NATURAL JOIN (SELECT 2 AS b);
--> a int | b int
--> 1 | 2

SELECT * FROM (SELECT 1 AS K) JOIN (SELECT 1 AS k) USING (k);
--> K int
--> 1

SELECT count(*) FROM t a LEFT JOIN t b;
--> count(1) bigint
--> 9

SELECT count(*) FROM t a JOIN t b ON 1;
--! JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE

SELECT count(*) FROM t a JOIN t b JOIN t c ON b.id = c.id ON a.id = b.id;
--! PARSE_SYNTAX_ERROR

SELECT count(*) FROM t a OUTER JOIN t b ON true;
--! PARSE_SYNTAX_ERROR

SELECT count(t.*) FROM t;
--! *

SELECT hash(*), array(* EXCEPT (s, l)), to_json(struct(*)), concat_ws('|', t.* EXCEPT (l)) FROM t;
--> hash(id, s, l, x) int | array(id, x) array<double> | to_json(struct(id, s, l, x)) string | concat_ws(\x7C, id, s, x) string
--> -1419458739 | [1.0, 1.5] | {"id":1,"s":"a","l":[1,2],"x":1.5} | 1\x7Ca\x7C1.5
--> 189258354 | [2.0, null] | {"id":2,"s":"b","l":[3]} | 2\x7Cb
--> 1083610768 | [3.0, 0.5] | {"id":3,"x":0.5} | 3\x7C0.5

SELECT * AS x FROM t;
--! INVALID_USAGE_OF_STAR_OR_REGEX

SELECT count(*) OVER (PARTITION BY s ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS n, sum(id) OVER (ORDER BY 1) AS m FROM t;
--> n bigint | m bigint
--> 1 | 6
--> 1 | 6
--> 1 | 6

SELECT sum(id) OVER (w ORDER BY id) FROM t WINDOW w AS (PARTITION BY s);
--! PARSE_SYNTAX_ERROR

SELECT row_number() OVER (ORDER BY (SELECT NULL)) > 0 AS r FROM t;
--> r boolean
--> true
--> true
--> true

SELECT lag(id, -1) OVER (ORDER BY id), lead(s, 0) OVER (ORDER BY id), lag(x, 1, 'x') OVER (ORDER BY id) IS NULL AS c FROM t WHERE false;
--> lag(id, -1, NULL) OVER (ORDER BY id ASC NULLS FIRST ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING) int | lead(s, 0, NULL) OVER (ORDER BY id ASC NULLS FIRST ROWS BETWEEN 0 FOLLOWING AND 0 FOLLOWING) string | c boolean

SELECT lag(id, 1, 0.5) OVER (ORDER BY id) AS a, lag(id, 1, 5L) OVER (ORDER BY id) AS b, lag(s, 1, 0) OVER (ORDER BY id) AS c FROM t;
--> a int | b int | c string
--> 0 | 5 | 0
--> 1 | 1 | a
--> 2 | 2 | b

SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id) OVER (PARTITION BY s IS NULL) AS p FROM t;
--> p double
--> 1.5
--> 1.5
--> 3.0

SELECT count(*) OVER (PARTITION BY map(1, 1)) AS n FROM t;
--! EXPRESSION_TYPE_IS_NOT_ORDERABLE

SELECT floor(rand() * 0) AS r, count(*) FROM t GROUP BY r;
--> r bigint | count(1) bigint
--> 0 | 3

SELECT floor(rand() * 0) AS r, count(*) FROM t GROUP BY 1;
--> r bigint | count(1) bigint
--> 0 | 3

SELECT CASE WHEN 1 THEN 2 END;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT CASE id WHEN '1' THEN 'x' WHEN 2.0 THEN 'y' END AS c FROM t;
--> c string
--> x
--> y
--> NULL

SELECT NOT 'true', NOT NULL, NULL AND false, 1 IS TRUE;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES

SELECT 'true' IS TRUE;
--> (true <=> true) boolean
--> true

SELECT id IS UNKNOWN FROM t;
--> (id IS NULL) boolean
--> false
--> false
--> false

SELECT id IN () FROM t;
--! PARSE_SYNTAX_ERROR

SELECT id IN (SELECT NULL) AS a, NULL IN (SELECT id FROM t) AS b, NULL IN (SELECT id FROM t WHERE false) AS c FROM t;
--> a boolean | b boolean | c boolean
--> false | NULL | false
--> false | NULL | false
--> false | NULL | false

SELECT (id, s) IN (SELECT id, s FROM t) AS a, (id, s) NOT IN (SELECT 9, NULL) AS b FROM t;
--> a boolean | b boolean
--> true | true
--> true | true
--> false | true

SELECT 1.0e0, 1.E2, 1d, 1.5bd, 0x1F, 1_000;
--! UNRESOLVED_COLUMN.WITHOUT_SUGGESTION

SELECT 1a FROM (SELECT 2 AS 1a);
--> 1a int
--> 2

SELECT t.1a FROM (SELECT 2 AS 1a) t;
--> 1a int
--> 2

SELECT -9223372036854775808, - 9223372036854775808L, -128Y, +1, +1.5, -1.5D, - -1, 1e-400;
--> -9223372036854775808 bigint | -9223372036854775808 bigint | -128 tinyint | (+ 1) int | (+ 1.5) decimal(2,1) | -1.5 double | (- -1) int | 0.0 double
--> -9223372036854775808 | -9223372036854775808 | -128 | 1 | 1.5 | -1.5 | 1 | 0.0

SELECT 1 AS 'a';
--! PARSE_SYNTAX_ERROR

SELECT 1 AS "a";
--! PARSE_SYNTAX_ERROR

SELECT `É` FROM (SELECT 1 AS `é`);
--> É int
--> 1

SELECT `a.b`, t.`a.b`, `` FROM (SELECT 1 AS `a.b`, 2 AS ``) t;
--> a.b int | a.b int | \x20int
--> 1 | 1 | 2

SELECT INTERVAL '1' DAY + INTERVAL '2' HOUR, INTERVAL 1 WEEK, INTERVAL '1 02' DAY TO HOUR, INTERVAL '+1' YEAR, INTERVAL 25 HOURS, INTERVAL '1.5' SECOND, - INTERVAL 1 DAY, INTERVAL 13 MONTHS, INTERVAL '1 day' * 2;
--> (INTERVAL '1' DAY + INTERVAL '02' HOUR) interval day to hour | INTERVAL '7' DAY interval day | INTERVAL '1 02' DAY TO HOUR interval day to hour | INTERVAL '1' YEAR interval year | INTERVAL '25' HOUR interval hour | INTERVAL '01.5' SECOND interval second | (- INTERVAL '1' DAY) interval day | INTERVAL '13' MONTH interval month | (INTERVAL '1' DAY * 2) interval day to second
--> INTERVAL '1 02' DAY TO HOUR | INTERVAL '7' DAY | INTERVAL '1 02' DAY TO HOUR | INTERVAL '1' YEAR | INTERVAL '25' HOUR | INTERVAL '01.5' SECOND | INTERVAL '-1' DAY | INTERVAL '13' MONTH | INTERVAL '2 00:00:00' DAY TO SECOND

SELECT INTERVAL '1 2' DAY;
--! INVALID_INTERVAL_FORMAT.INVALID_UNIT

SELECT INTERVAL '1-13' YEAR TO MONTH;
--! INVALID_INTERVAL_FORMAT.INTERVAL_PARSING

SELECT INTERVAL id DAY FROM t;
--! PARSE_SYNTAX_ERROR

SELECT TIMESTAMP '2024-01-01T01:02:03+02:00', TIMESTAMP_LTZ '2024-01-01', TIME '01:02:03.5', date '2024';
--> TIMESTAMP '2023-12-31 23:02:03' timestamp | TIMESTAMP '2024-01-01 00:00:00' timestamp | TIME '01:02:03.5' time(6) | DATE '2024-01-01' date
--> 2023-12-31 23:02:03 | 2024-01-01 00:00:00 | 01:02:03.5 | 2024-01-01

SELECT TIMESTAMP_NTZ '2024-01-01 01:02:03Z';
--> TIMESTAMP_NTZ '2024-01-01 01:02:03' timestamp_ntz
--> 2024-01-01 01:02:03

SELECT DECIMAL '1';
--! UNSUPPORTED_TYPED_LITERAL

SELECT CAST(1 AS DOUBLE PRECISION);
--! PARSE_SYNTAX_ERROR

SELECT CAST(1.5 AS NUMERIC(3)), CAST(1 AS DEC), CAST('a' AS CHAR(3)), CAST(1 AS INTERVAL DAY), CAST(NULL AS VOID), '1'::INT::STRING, -'1'::INT;
--> CAST(1.5 AS DECIMAL(3,0)) decimal(3,0) | CAST(1 AS DECIMAL(10,0)) decimal(10,0) | CAST(a AS STRING) string | CAST(1 AS INTERVAL DAY) interval day | CAST(NULL AS VOID) void | CAST(CAST(1 AS INT) AS STRING) string | (- CAST(1 AS INT)) int
--> 2 | 1 | a | INTERVAL '1' DAY | NULL | 1 | -1

SELECT CAST(1 AS DECIMAL(39, 0));
--! DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION

SELECT CAST(1 AS DECIMAL(2, 3));
--! *

SELECT `upper`('a'), UPPER ('b'), Coalesce(NULL, 1), ifnull(NULL, 1), isnull(1), not(true), `+`(1, 2), mod(5, 2), nvl2(1, 2, 3);
--> upper(a) string | upper(b) string | coalesce(NULL, 1) int | ifnull(NULL, 1) int | (1 IS NULL) boolean | (NOT true) boolean | (1 + 2) int | mod(5, 2) int | nvl2(1, 2, 3) int
--> A | B | 1 | 1 | false | false | 3 | 1 | 2

SELECT builtin.upper('a');
--! UNRESOLVED_ROUTINE

SELECT any(id > 1), some(id > 5), every(id > 0), any_value(id) IGNORE NULLS AS v FROM t;
--> any((id > 1)) boolean | some((id > 5)) boolean | every((id > 0)) boolean | v int
--> true | false | true | 1

SELECT ALL id FROM t WHERE id = 1;
--> id int
--> 1

SELECT DISTINCT(id), s FROM t;
--> id int | s string
--> 1 | a
--> 2 | b
--> 3 | NULL

SELECT TOP 1 id FROM t;
--! PARSE_SYNTAX_ERROR

SELECT id FROM t FETCH FIRST 1 ROWS ONLY;
--! PARSE_SYNTAX_ERROR

WITH a AS (SELECT 1 AS x) (SELECT * FROM a) UNION ALL (WITH b AS (SELECT 2) SELECT * FROM b);
--> x int
--> 1
--> 2

WITH a AS (SELECT * FROM b), b AS (SELECT 1) SELECT * FROM a;
--! TABLE_OR_VIEW_NOT_FOUND

WITH RECURSIVE f(n, a, b) AS (VALUES (1, 0L, 1L) UNION ALL SELECT n + 1, b, a + b FROM f WHERE n < 10), g AS (SELECT max(a) FROM f) SELECT * FROM g;
--> max(a) bigint
--> 34

WITH RECURSIVE r(n, p) AS (SELECT 1, array(1) UNION ALL SELECT n + 1, array_append(p, n) FROM r WHERE n < 3 AND n IN (SELECT id FROM t)) SELECT * FROM r;
--> n int | p array<int>
--> 1 | [1]
--> 2 | [1, 1]
--> 3 | [1, 1, 2]

WITH RECURSIVE r(n, p) AS (SELECT 1, NULL UNION ALL SELECT n + 1, 'a' FROM r WHERE n < 2) SELECT * FROM r;
--! CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE

WITH RECURSIVE r(n) AS (SELECT 1.0 UNION ALL SELECT n + 1 FROM r WHERE n < 2) SELECT * FROM r;
--! CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 2 UNION ALL SELECT n + 2 FROM r WHERE n < 2) SELECT * FROM r;
--! INVALID_RECURSIVE_CTE

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r LIMIT 3) SELECT * FROM r;
--! INVALID_RECURSIVE_CTE

SELECT * FROM VALUES (1, (SELECT max(id) FROM t));
--! UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.SCALAR_SUBQUERY_IN_VALUES

SELECT * FROM VALUES (struct(1, 2)), (struct(3, 4));
--> col1 int | col2 int
--> 1 | 2
--> 3 | 4

SELECT * FROM VALUES (DATE'2024-01-01'), ('2024-01-02');
--! INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE

SELECT * FROM VALUES (1) t(a) JOIN VALUES (1) u(a) USING (a), VALUES (2) v(b);
--> a int | b int
--> 1 | 2

SELECT * FROM range(2) r(n), range(CAST('1' AS INT)) AS q;
--> n bigint | id bigint
--> 0 | 0
--> 1 | 0

SELECT range.id FROM range(1);
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT * FROM t PIVOT (max(x) FOR s IN ('a' AS `1`, 'z'));
--> id int | l array<int> | 1 double | z double
--> 1 | [1, 2] | 1.5 | NULL
--> 2 | [3] | NULL | NULL
--> 3 | NULL | NULL | NULL

SELECT * FROM (SELECT s, id FROM t) PIVOT (first(s) FOR id IN (1, '2', 2.5));
--> 1 string | 2 string | 2.5 string
--> a | b | b

SELECT * FROM (SELECT s, id FROM t) PIVOT (count(id), collect_list(id) FOR s IN ('a', 'z'));
--> a_count(id) bigint | a_collect_list(id) array<int> | z_count(id) bigint | z_collect_list(id) array<int>
--> 1 | [1] | 0 | []

SELECT * FROM (SELECT s FROM t) PIVOT (count(*) FOR s IN ('a', 'z'));
--> a bigint | z bigint
--> 1 | NULL

SELECT * FROM (SELECT id, x FROM t) UNPIVOT (v FOR k IN (ID, x 'why'));
--! PARSE_SYNTAX_ERROR

SELECT id, s IN (SELECT s FROM t WHERE id > 1) AS a, s NOT IN (SELECT s FROM t WHERE id > 1) AS b, NOT (s IN (SELECT s FROM t WHERE id = 1) OR id > 5) AS c, (s IN (SELECT s FROM t WHERE id = 1)) IS NULL AS d, NOT NOT s IN (SELECT s FROM t WHERE id = 1) AS e FROM t;
--> id int | a boolean | b boolean | c boolean | d boolean | e boolean
--> 1 | false | false | false | false | true
--> 2 | true | false | true | false | false
--> 3 | false | false | false | false | false

SELECT id, s IN (SELECT s FROM t u WHERE u.id >= t.id) AS a, s NOT IN (SELECT s FROM t u WHERE u.id > t.id) AS b FROM t;
--> id int | a boolean | b boolean
--> 1 | true | false
--> 2 | true | false
--> 3 | false | true

SELECT id FROM t WHERE (s IN (SELECT s FROM t WHERE id = 1)) IS NULL OR NOT (s IN (SELECT s FROM t WHERE id = 1) AND id > 0);
--> id int
--> 2

SELECT id FROM t WHERE CASE WHEN s IN (SELECT s FROM t WHERE id = 1) THEN false ELSE true END AND NOT coalesce(s IN (SELECT upper(s) FROM t WHERE id = 1), true);
--> id int
--> 2
--> 3

SELECT count(s IN (SELECT s FROM t WHERE id = 1)) AS n, max(CASE WHEN s NOT IN (SELECT s FROM t WHERE id = 1) THEN id END) AS m FROM t;
--> n bigint | m int
--> 3 | 2

SELECT '\u12', '\400', '\x41', "a""b", hex('\08') AS h;
--> u12 string | 400 string | x41 string | a"b string | h string
--> u12 | 400 | x41 | a"b | 0038

-- Where equal values are merged, -0.0 becomes 0.0.
CREATE TEMP VIEW zeros AS SELECT id, -(id * 0D) AS d, -float(id * 0D) AS f FROM range(2);

SELECT d, f FROM zeros INTERSECT ALL SELECT d, -f FROM zeros;
--> d double | f float
--> 0.0 | 0.0
--> 0.0 | 0.0

SELECT d, f FROM zeros EXCEPT ALL SELECT 0D, 0F;
--> d double | f float
--> 0.0 | 0.0

SELECT array_distinct(array(d, NULL, 1)) a, array_union(array(f), array(-f)) b, array_intersect(array(d), array(d)) c,
       array_except(array(f), array(1F)) d
FROM zeros;
--> a array<double> | b array<float> | c array<double> | d array<float>
--> [0.0, null, 1.0] | [0.0] | [0.0] | [0.0]
--> [0.0, null, 1.0] | [0.0] | [0.0] | [0.0]

SELECT map(d, d, 1D, id) a, map_from_arrays(array(f), array(id)) b, map_from_entries(array((d, 'x'))) c,
       transform_keys(map(1, id), (k, v) -> d) d, map_concat(map(2F, 1L), map(f, id)) e
FROM zeros;
--> a map<double,double> | b map<float,bigint> | c map<double,string> | d map<double,bigint> | e map<float,bigint>
--> {0.0 -> -0.0, 1.0 -> 0.0} | {-0.0 -> 0} | {0.0 -> x} | {-0.0 -> 0} | {2.0 -> 1, 0.0 -> 0}
--> {0.0 -> -0.0, 1.0 -> 1.0} | {-0.0 -> 1} | {0.0 -> x} | {-0.0 -> 1} | {2.0 -> 1, 0.0 -> 1}

-- elt evaluates only its choice, but lag its default for every row.
SELECT elt(int(id) + 1, 'none', string(10 div id)) AS r FROM range(2);
--> r string
--> none
--> 10

SELECT elt(2, 'none', string(10 div id)) AS r FROM range(2);
--! DIVIDE_BY_ZERO

SELECT lag(id, 1, 10 div (id - 1)) OVER (ORDER BY id) AS r FROM range(3);
--! DIVIDE_BY_ZERO

-- Names.
SELECT id > 1.5, id >= 1.5, id < -1.5, id <= -1.5, 1.5 > id, 1.5 >= id, -1.5 < id, 1.5 <= id, id = 1.5, id > 2.0,
       id < 99999999999999999999, id > 99999999999999999999, -99999999999999999999 < id
FROM range(1);
--> (id > 1) boolean | (id >= 2) boolean | (id < -1) boolean | (id <= -2) boolean | (2 > id) boolean | (1 >= id) boolean | (-2 < id) boolean | (2 <= id) boolean | (id = 1.5) boolean | (id > 2) boolean | true boolean | false boolean | true boolean
--> false | false | false | false | true | true | true | false | false | false | true | false | true

SELECT array(map('k', 1))[0].k, user IS NULL, make_timestamp_ltz(DATE'2014-12-28', TIME'6:30:45');
--> array(map(k, 1))[0][k] int | (current_user() IS NULL) boolean | make_timestamp(DATE '2014-12-28', TIME '06:30:45') timestamp
--> 1 | false | 2014-12-28 06:30:45

SELECT sum(id) OVER (ORDER BY id RANGE BETWEEN 60 * 24 PRECEDING AND CURRENT ROW) FROM range(1);
--> sum(id) OVER (ORDER BY id ASC NULLS FIRST RANGE BETWEEN (- (60 * 24)) FOLLOWING AND CURRENT ROW) bigint
--> 0

SELECT 1 left, 2 minus, 3 union, 4 on, 5 for;
--> left int | minus int | union int | on int | for int
--> 1 | 2 | 3 | 4 | 5

-- A wide decimal is rounded to binary only once.
SELECT id, median(w) a, percentile(-w, 0.25) b, percentile(w, 0.5, 2) c, double(approx_percentile(w, 0.5)) d
FROM (SELECT id % 8 AS id, CAST(id % 8 * 1234.57 + 7.23 AS DECIMAL(38, 18)) AS w FROM range(24))
GROUP BY id;
--> id bigint | a double | b double | c double | d double
--> 0 | 7.23 | -7.23 | 7.23 | 7.23
--> 1 | 1241.8 | -1241.8 | 1241.8 | 1241.8
--> 2 | 2476.37 | -2476.37 | 2476.37 | 2476.37
--> 3 | 3710.94 | -3710.94 | 3710.94 | 3710.94
--> 4 | 4945.51 | -4945.51 | 4945.51 | 4945.51
--> 5 | 6180.08 | -6180.08 | 6180.08 | 6180.08
--> 6 | 7414.65 | -7414.65 | 7414.65 | 7414.65
--> 7 | 8649.22 | -8649.22 | 8649.22 | 8649.22

SELECT percentile(w, array(0, 0.2, 0.4, 0.6, 0.8, 1)) AS r
FROM VALUES (12345678901234567890.5), (-12345678901234567890.5), (0), (461168601842738790.3), (461168601842738790.4), (1.5) AS t(w);
--> r array<double>
--> [-1.2345678901234567E19, 0.0, 1.5, 4.6116860184273882E17, 4.6116860184273882E17, 1.2345678901234567E19]

SELECT float(w) a, float(-w) b, float(n) c
FROM (SELECT 1.00000005960464477539062501 + id AS w, CAST(16777217.000000001 + id AS DECIMAL(18, 9)) AS n FROM range(2));
--> a float | b float | c float
--> 1.0000001 | -1.0000001 | 1.6777218E7
--> 2.0 | -2.0 | 1.6777218E7

SELECT nanvl(f, '2') a, nanvl(f, 1) b, nanvl(f, NULL) c, nanvl(f, 1.5) d, nanvl(1Y, f) e, nanvl(NULL, f) f, nanvl(f, f) g
FROM VALUES (0.1F), (float('NaN')) AS t(f);
--> a double | b double | c float | d double | e double | f double | g float
--> 0.10000000149011612 | 0.10000000149011612 | 0.1 | 0.10000000149011612 | 1.0 | NULL | 0.1
--> 2.0 | 1.0 | NULL | 1.5 | 1.0 | NULL | NaN

-- Seconds in floating point saturate.
SELECT unix_micros(timestamp_seconds(d)) a, unix_micros(timestamp_seconds(float(d))) b
FROM VALUES (1e308), (-1e20), (1.005D), (-2.5D), (double('NaN')), (double('-Infinity')), (NULL) AS t(d);
--> a bigint | b bigint
--> 9223372036854775807 | NULL
--> -9223372036854775808 | -9223372036854775808
--> 1004999 | 1004999
--> -2500000 | -2500000
--> NULL | NULL
--> NULL | NULL
--> NULL | NULL
