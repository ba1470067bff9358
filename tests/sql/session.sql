CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'Ann', NULL, 100), (2, 'bob', 1, 80), (3, 'Cy', 1, 50), (4, 'BOB', 3, NULL)
    AS t(id, name, boss, pay);

-- Variables.
DECLARE VARIABLE lo INT DEFAULT 2;
DECLARE lo INT;
--! VARIABLE_ALREADY_EXISTS
DECLARE a, b STRING DEFAULT 1;
DECLARE OR REPLACE nested = named_struct('tags', array('a long enough string', NULL));
DECLARE z;
--! INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED
DECLARE z = (SELECT 5);
--! INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION
SELECT id, lo, session.a, system.session.lo + 1, nested.tags FROM emp WHERE id = lo;
--> id int | lo int | a string | (variablereference(system.session.lo=2) + 1) int | tags array<string>
--> 2 | 2 | 1 | 3 | [a long enough string, null]
SELECT 1 AS lo, lo + 1 AS alias_wins;
--> lo int | alias_wins int
--> 1 | 2
CREATE TEMP VIEW low AS SELECT lo;
SET VAR lo = (SELECT max(id) FROM emp), a = lo * 1.5;
SELECT *, a FROM low;
--> lo int | a string
--> 4 | 6.0
SET VARIABLE (lo, b) = (SELECT id, name FROM emp WHERE id = lo - 1);
SET VAR (lo, b) = (SELECT id, name FROM emp);
--! ROW_SUBQUERY_TOO_MANY_ROWS
SET VAR a = DEFAULT;
SELECT lo, a, b;
--> lo int | a string | b string
--> 3 | 1 | Cy
SET VAR (lo, b) = (SELECT id, name FROM emp WHERE false);
SELECT lo, b;
--> lo int | b string
--> NULL | NULL
SET VAR lo = 3000000000;
--! CAST_OVERFLOW
SET VAR lo = 1, lo = 2;
--! DUPLICATE_ASSIGNMENTS
SET VAR (lo, a) = (SELECT 1);
--! ASSIGNMENT_ARITY_MISMATCH
SET VAR nope = 1;
--! UNRESOLVED_VARIABLE
SET VAR b = 'emp';
SELECT IDENTIFIER('up' || 'per')(name) AS IDENTIFIER('n') FROM IDENTIFIER(b) WHERE id = 1;
--> n string
--> ANN
EXECUTE IMMEDIATE 'SELECT name FROM ' || b || ' WHERE id BETWEEN ? AND ?' USING 1, 2;
--> name string
--> Ann
--> bob
EXECUTE IMMEDIATE 'SELECT :p + :a' INTO lo USING (1 AS p, a);
SELECT lo;
--> lo int
--> 2
EXECUTE IMMEDIATE 5;
--! INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE
DROP TEMPORARY VARIABLE lo;
DROP TEMPORARY VARIABLE IF EXISTS lo;
DROP TEMPORARY VARIABLE lo;
--! VARIABLE_NOT_FOUND

-- Functions.
CREATE TEMPORARY FUNCTION band(p BIGINT, cut INT DEFAULT 60 COMMENT 'c') DETERMINISTIC RETURN if(band.p > cut, 'hi', 'lo');
CREATE TEMPORARY FUNCTION name_of(who INT) RETURNS STRING RETURN SELECT max(name) FROM emp WHERE id = who;
CREATE TEMPORARY FUNCTION team(head INT) RETURNS TABLE (n STRING, b STRING) RETURN SELECT name, band(pay) FROM emp WHERE boss = head;
CREATE TEMPORARY FUNCTION zero(p DOUBLE) RETURN p - p;
SELECT band(pay), band('70', 90), band(cut => 1, p => id), name_of(boss), name_of((SELECT min(id) FROM emp)), zero(rand()) FROM emp;
--> band(pay) string | band(70, 90) string | band(id, 1) string | name_of(boss) string | name_of(scalarsubquery()) string | zero(rand()) double
--> hi | lo | lo | NULL | Ann | 0.0
--> hi | lo | hi | Ann | Ann | 0.0
--> lo | lo | hi | Ann | Ann | 0.0
--> lo | lo | hi | Cy | Ann | 0.0
SELECT name_of(boss), band(sum(pay)), name_of(max(id)), min(name_of(id)) FROM emp GROUP BY name_of(boss);
--> name_of(boss) string | band(sum(pay)) string | name_of(max(id)) string | min(name_of(id)) string
--> NULL | hi | Ann | Ann
--> Ann | hi | Cy | Cy
--> Cy | lo | BOB | BOB
WITH emp AS (SELECT 2 id, 'other' name) SELECT name_of(id) FROM emp;
--> name_of(id) string
--> bob
SELECT team.n FROM team(3);
--> n string
--> BOB
SELECT id, t.* FROM emp LEFT JOIN LATERAL team(head => id) t;
--> id int | n string | b string
--> 1 | Cy | lo
--> 1 | bob | hi
--> 2 | NULL | NULL
--> 3 | BOB | lo
--> 4 | NULL | NULL
SELECT band();
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION
SELECT band(r => 1);
--! UNRECOGNIZED_PARAMETER_NAME
SELECT band(1, p => 1);
--! DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.BOTH_POSITIONAL_AND_NAMED
SELECT band(p => 1, 2);
--! UNEXPECTED_POSITIONAL_ARGUMENT
SELECT team(1);
--! UNRESOLVED_ROUTINE
CREATE TEMPORARY FUNCTION band() RETURN 1;
--! ROUTINE_ALREADY_EXISTS
CREATE TEMPORARY FUNCTION lower(p INT) RETURN 1;
--! ROUTINE_ALREADY_EXISTS
CREATE TEMPORARY FUNCTION f(p INT) RETURN sum(p);
--! USER_DEFINED_FUNCTIONS.CANNOT_CONTAIN_COMPLEX_FUNCTIONS
CREATE TEMPORARY FUNCTION f(p INT) RETURN pay;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
CREATE TEMPORARY FUNCTION f(p INT, p INT) RETURN 1;
--! DUPLICATE_ROUTINE_PARAMETER_NAMES
CREATE TEMPORARY FUNCTION f(p INT DEFAULT 1, q INT) RETURN 1;
--! USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION
CREATE TEMPORARY FUNCTION f() RETURNS TABLE (a INT, b INT) RETURN SELECT 1;
--! USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH
CREATE OR REPLACE TEMPORARY FUNCTION band(p INT) RETURNS INT RETURN band(p);
--! CYCLIC_FUNCTION_REFERENCE
DROP TEMPORARY FUNCTION zero;
DROP TEMPORARY FUNCTION zero;
--! ROUTINE_NOT_FOUND
SELECT mask(name, lowerChar => 'q'), explode(collection => array(1)) FROM emp WHERE id = 1;
--> mask(name, X, q, n, NULL) string | col int
--> Xqq | 1
SELECT upper(str => 'a');
--! NAMED_PARAMETERS_NOT_SUPPORTED

-- Collations.
SELECT id FROM emp WHERE name COLLATE UTF8_LCASE IN ('Bob', 'CY') OR name COLLATE UTF8_LCASE LIKE 'a%'
ORDER BY name COLLATE UTF8_LCASE DESC, id;
--> id int
--> 3
--> 2
--> 4
--> 1
SELECT 'ΟΔΟΣ' COLLATE UTF8_LCASE = 'οδοσ' a, contains('Straße', 'ASS' COLLATE UTF8_LCASE) b, 'a' COLLATE UTF8_BINARY < 'B' c;
--> a boolean | b boolean | c boolean
--> true | false | false
SELECT 'a' COLLATE UTF8_LCASE = 'a' COLLATE UTF8_BINARY;
--! COLLATION_MISMATCH.EXPLICIT
-- @manual
SELECT count(*) FROM emp GROUP BY name COLLATE UTF8_LCASE;
--! UNSUPPORTED_FEATURE

-- The catalog.
USE default;
USE nope;
--! SCHEMA_NOT_FOUND
CACHE TABLE emp;
UNCACHE TABLE emp;
REFRESH TABLE nope;
--! TABLE_OR_VIEW_NOT_FOUND
SHOW VIEWS;
--> namespace string | viewName string | isTemporary boolean
--> '' | emp | true
--> '' | low | true
SHOW TABLES LIKE 'E*|x';
--> namespace string | tableName string | isTemporary boolean
--> '' | emp | true
SHOW COLUMNS IN emp;
--> col_name string
--> id
--> name
--> boss
--> pay
SHOW SCHEMAS;
--> namespace string
--> default
CACHE LAZY TABLE kept OPTIONS ('storageLevel' 'DISK_ONLY') AS SELECT 1 x;
CREATE OR REPLACE GLOBAL TEMP VIEW IDENTIFIER('every' || 'one') AS SELECT 2 y;
SELECT * FROM kept, global_temp.everyone;
--> x int | y int
--> 1 | 2

-- Text substitution.
SET etl.name = 'Ann';
SET etl.source=emp;
SET etl.filter = name = ${etl.name};
CREATE TEMP VIEW chosen AS SELECT id, "${etl.name}" quoted FROM ${hiveconf:etl.source} WHERE ${etl.filter};
RESET etl.name;
SELECT * FROM chosen;
--> id int | quoted string
--> 1 | 'Ann'
SET etl.filter;
--> key string | value string
--> etl.filter | name = 'Ann'
SET etl.name;
--> key string | value string
--> etl.name | <undefined>
-- @manual
CREATE GLOBAL TEMP TABLE t AS SELECT 1;
--! PARSE_SYNTAX_ERROR
SELECT `etl.source`;
--! UNRESOLVED_COLUMN
RESET;
SET etl.source;
--> key string | value string
--> etl.source | <undefined>
