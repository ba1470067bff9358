-- Literals, operators, special forms, and the names that their columns get.
CREATE TEMP VIEW t AS SELECT 7 AS a, 2 AS b, 'Text' AS s, DATE'2024-02-29' AS d, named_struct('x', 1) AS r, array(1, 2) AS l, map('k', 1) AS m;

SELECT 1e2, .5, 5., 1.50, 1e-2BD, 12e3BD, -0.0, - 3, -(3), 00012, 1.5f, 99999999999999999999, 0.000;
--> 100.0 double | 0.5 decimal(1,1) | 5 decimal(1,0) | 1.50 decimal(3,2) | 0.01 decimal(2,2) | 12000 decimal(5,0) | 0.0 decimal(1,1) | -3 int | (- 3) int | 12 int | 1.5 float | 99999999999999999999 decimal(20,0) | 0.000 decimal(3,3)
--> 100.0 | 0.5 | 5 | 1.50 | 0.01 | 12000 | 0.0 | -3 | -3 | 12 | 1.5 | 99999999999999999999 | 0.000

SELECT 128Y;
--! INVALID_NUMERIC_LITERAL_RANGE

SELECT 1e999;
--! INVALID_NUMERIC_LITERAL_RANGE

SELECT 123456789012345678901234567890123456789;
--! DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION

SELECT 'a\u00e9\n\101', "q\"q", 'a' "b", r'\n', '\uD83D\uDE00', '\q\Z', X'1F', x'', TRUE, NULL;
--> aé\x0AA string | q"q string | ab string | \\n string | 😀 string | q\x1A string | X'1F' binary | X'' binary | true boolean | NULL void
--> aé\x0AA | q"q | ab | \\n | 😀 | q\x1A | \x1F | '' | true | NULL

SELECT DATE '2024-1-2', TIMESTAMP '2024-01-02 03:04:05.6', TIMESTAMP_NTZ '2024-01-02', DATE 'epoch';
--> DATE '2024-01-02' date | TIMESTAMP '2024-01-02 03:04:05.6' timestamp | TIMESTAMP_NTZ '2024-01-02 00:00:00' timestamp_ntz | DATE '1970-01-01' date
--> 2024-01-02 | 2024-01-02 03:04:05.6 | 2024-01-02 00:00:00 | 1970-01-01

SELECT DATE '2024-13-01';
--! INVALID_TYPED_LITERAL

SELECT INTERVAL 1 DAY, INTERVAL '2' YEARS, INTERVAL 1 YEAR 2 MONTHS, INTERVAL -1 WEEK 1.5 SECONDS, INTERVAL '3 hours 4 minutes', INTERVAL 5 MILLISECONDS;
--> INTERVAL '1' DAY interval day | INTERVAL '2' YEAR interval year | INTERVAL '1-2' YEAR TO MONTH interval year to month | INTERVAL '-6 23:59:58.5' DAY TO SECOND interval day to second | INTERVAL '03:04' HOUR TO MINUTE interval hour to minute | INTERVAL '00.005' SECOND interval second
--> INTERVAL '1' DAY | INTERVAL '2' YEAR | INTERVAL '1-2' YEAR TO MONTH | INTERVAL '-6 23:59:58.5' DAY TO SECOND | INTERVAL '03:04' HOUR TO MINUTE | INTERVAL '00.005' SECOND

SELECT INTERVAL '1-2' YEAR TO MONTH, INTERVAL -'1 02:03:04.5' DAY TO SECOND, INTERVAL '100:30' HOUR TO MINUTE, INTERVAL '-90' MINUTE;
--> INTERVAL '1-2' YEAR TO MONTH interval year to month | INTERVAL '-1 02:03:04.5' DAY TO SECOND interval day to second | INTERVAL '100:30' HOUR TO MINUTE interval hour to minute | INTERVAL '-90' MINUTE interval minute
--> INTERVAL '1-2' YEAR TO MONTH | INTERVAL '-1 02:03:04.5' DAY TO SECOND | INTERVAL '100:30' HOUR TO MINUTE | INTERVAL '-90' MINUTE

SELECT INTERVAL 1 MONTH 1 DAY;
--! *

SELECT INTERVAL '1 month 1 day';
--! *

SELECT INTERVAL 'soon';
--! INVALID_TYPED_LITERAL

SELECT INTERVAL 1.5 DAYS;
--! INVALID_INTERVAL_FORMAT.INVALID_FRACTION

SELECT d + INTERVAL 1 YEAR, d - 1, d + INTERVAL '1' HOUR, d - d FROM t;
--> d + INTERVAL '1' YEAR date | date_sub(d, 1) date | d + INTERVAL '01' HOUR timestamp | (d - d) interval day
--> 2025-02-28 | 2024-02-28 | 2024-02-29 01:00:00 | INTERVAL '0' DAY

SELECT a + b * 2, (a + b) * 2, -a, +a, ~a, a div b, a % b, a & b | 1 ^ 2, a << 1 + 1, a >> 1, -a >>> 28, s || a || 'x' FROM t;
--> (a + (b * 2)) int | ((a + b) * 2) int | (- a) int | (+ a) int | ~a int | (a div b) bigint | (a % b) int | ((a & b) \x7C (1 ^ 2)) int | (a << (1 + 1)) int | (a >> 1) int | ((- a) >>> 28) int | concat(concat(s, a), x) string
--> 11 | 18 | -7 | 7 | -8 | 3 | 1 | 3 | 28 | 3 | 15 | Text7x

SELECT a = b, a == b, a <> b, a != b, a <=> NULL, a !< b, NOT a > b, ! (a > b), a > b = true FROM t;
--> (a = b) boolean | (a = b) boolean | (NOT (a = b)) boolean | (NOT (a = b)) boolean | (a <=> NULL) boolean | (a >= b) boolean | (NOT (a > b)) boolean | (NOT (a > b)) boolean | ((a > b) = true) boolean
--> false | false | true | true | false | true | false | false | true

SELECT a > 1 AND b > 1 AND a < 9 OR NOT b = 2, a IS NULL, a IS NOT NULL, a > b IS TRUE, NULL IS NOT FALSE, (a > NULL) IS UNKNOWN FROM t;
--> ((((a > 1) AND (b > 1)) AND (a < 9)) OR (NOT (b = 2))) boolean | (a IS NULL) boolean | (a IS NOT NULL) boolean | ((a > b) <=> true) boolean | (NOT (NULL <=> false)) boolean | ((a > NULL) IS NULL) boolean
--> true | false | true | true | true | true

SELECT a IS DISTINCT FROM b, a IS NOT DISTINCT FROM NULL, a BETWEEN b AND 7, a NOT BETWEEN 1 AND 2, a IN (1, 7), a NOT IN (1, NULL), (a, b) IN ((7, 2), (1, 1)) FROM t;
--> (NOT (a <=> b)) boolean | (a <=> NULL) boolean | between(a, b, 7) boolean | (NOT between(a, 1, 2)) boolean | (a IN (1, 7)) boolean | (NOT (a IN (1, NULL))) boolean | (named_struct(a, a, b, b) IN (named_struct(col1, 7, col2, 2), named_struct(col1, 1, col2, 1))) boolean
--> true | false | true | true | true | NULL | true

SELECT s LIKE 'T%', s NOT LIKE 'T!%' ESCAPE '!', s ILIKE 't%', s RLIKE '^T', s NOT REGEXP 'x', like(s, '%') FROM t;
--> s LIKE T% boolean | (NOT s LIKE T!% ESCAPE '!') boolean | ilike(s, t%) boolean | RLIKE(s, ^T) boolean | (NOT RLIKE(s, x)) boolean | s LIKE % boolean
--> true | true | true | true | false | true

SELECT s LIKE ANY ('a%', 'T%') AS a, s LIKE ALL ('T%', '%z') AS b, s NOT LIKE ALL ('a%', 'b%') AS c, s ILIKE SOME ('t%', NULL) AS d, s NOT LIKE ANY ('T%', NULL) AS e FROM t;
--> a boolean | b boolean | c boolean | d boolean | e boolean
--> true | false | true | true | NULL

SELECT s LIKE ANY ('a%', 'T%'), s NOT LIKE ALL ('a%') FROM t;
--> likeany(s) boolean | notlikeall(s) boolean
--> true | true

SELECT CASE a WHEN 1 THEN 'one' WHEN 7 THEN 'seven' END, CASE WHEN a > b THEN a ELSE 0.5 END, if(a > b, 1, 2) FROM t;
--> CASE WHEN (a = 1) THEN one WHEN (a = 7) THEN seven END string | CASE WHEN (a > b) THEN a ELSE 0.5 END decimal(11,1) | (IF((a > b), 1, 2)) int
--> seven | 7.0 | 1

SELECT CAST(a AS STRING), a::double, TRY_CAST(s AS INT), CAST(a + 1 AS DECIMAL(5, 1)), int('3'), string(a), CAST(r.x AS LONG), CAST(l AS ARRAY<STRING>), CAST(NULL AS STRUCT<a: INT, b MAP<STRING, ARRAY<INT>>>), CAST('abc' AS VARCHAR(2)) FROM t;
--> a string | a double | s int | CAST((a + 1) AS DECIMAL(5,1)) decimal(5,1) | 3 int | a string | CAST(r.x AS BIGINT) bigint | l array<string> | NULL struct<a:int,b:map<string,array<int>>> | CAST(abc AS STRING) string
--> 7 | 7.0 | NULL | 8.0 | 3 | 7 | 1 | [1, 2] | NULL | abc

SELECT CAST(1 AS WHOLE);
--! UNSUPPORTED_DATATYPE

SELECT A, t.B, T.r.X, r.x + 1, l[0], m['k'], m.k, (r).x, named_struct('y', a).y, l[b - 1] + 1, array(r).x FROM t;
--> A int | B int | X int | (r.x + 1) int | l[0] int | m[k] int | k int | x int | named_struct(y, a).y int | (l[(b - 1)] + 1) int | array(r).x array<int>
--> 7 | 2 | 1 | 2 | 1 | 1 | 1 | 1 | 7 | 3 | [1]

SELECT r.y FROM t;
--! FIELD_NOT_FOUND

SELECT a.x FROM t;
--! INVALID_EXTRACT_BASE_FIELD_TYPE

SELECT EXTRACT(YEAR FROM d), extract(dow FROM d), SUBSTRING(s FROM 2 FOR 2), substr(s FROM 2), POSITION('x' IN s), OVERLAY(s PLACING '_' FROM 2), OVERLAY(s PLACING '_' FROM 2 FOR 2) FROM t;
--> extract(YEAR FROM d) int | extract(dow FROM d) int | substring(s, 2, 2) string | substring(s, 2, 2147483647) string | locate(x, s, 1) int | overlay(s, _, 2, -1) string | overlay(s, _, 2, 2) string
--> 2024 | 5 | ex | ext | 3 | T_xt | T_t

SELECT TRIM(BOTH 'T' FROM s), TRIM(LEADING FROM s), TRIM(TRAILING 't' FROM s), TRIM('Tt' FROM s), trim(s), left(s, 1), right(s, 1) FROM t;
--> TRIM(BOTH T FROM s) string | ltrim(s) string | TRIM(TRAILING t FROM s) string | TRIM(BOTH Tt FROM s) string | trim(s) string | left(s, 1) string | right(s, 1) string
--> ext | Text | Tex | ex | Text | T | t

SELECT dateadd(DAY, 1, d), timestampadd(month, a, d), datediff(WEEK, d, DATE'2025-01-01'), datediff(d, d), date_add(d, 1) FROM t;
--> timestampadd(DAY, 1, d) timestamp | timestampadd(month, a, d) timestamp | timestampdiff(WEEK, d, DATE '2025-01-01') bigint | datediff(d, d) int | date_add(d, 1) date
--> 2024-03-01 00:00:00 | 2024-09-29 00:00:00 | 43 | 0 | 2024-03-01

SELECT count(*), count(1), count(t.a), count(DISTINCT a, b), sum(DISTINCT a), sum(ALL a) FILTER (WHERE b > 1), first(a IGNORE NULLS), last(a, true), count(NULL), array_agg(DISTINCT a) FROM t;
--> count(1) bigint | count(1) bigint | count(a) bigint | count(DISTINCT a, b) bigint | sum(DISTINCT a) bigint | sum(a) FILTER (WHERE (b > 1)) bigint | first(a) int | last(a) int | count(NULL) bigint | collect_list(DISTINCT a) array<int>
--> 1 | 1 | 1 | 1 | 7 | 7 | 7 | 7 | 0 | [7]

SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a), percentile_disc(0.5) WITHIN GROUP (ORDER BY a DESC), listagg(s, ',') WITHIN GROUP (ORDER BY a), mode() WITHIN GROUP (ORDER BY a), listagg(s), mode(a) FROM t;
--> percentile_cont(0.5) WITHIN GROUP (ORDER BY a) double | percentile_disc(0.5) WITHIN GROUP (ORDER BY a DESC) double | listagg(s, ,) WITHIN GROUP (ORDER BY a ASC NULLS FIRST) string | mode() WITHIN GROUP (ORDER BY a DESC) int | listagg(s, NULL) string | mode(a) int
--> 7.0 | 7.0 | Text | 7 | Text | 7

SELECT (a, b), struct(a, b + 1, s AS z), (1 AS x, 2), transform(l, x -> x + a), zip_with(l, l, (x, y) -> x * y) FROM t;
--> named_struct(a, a, b, b) struct<a:int,b:int> | struct(a, (b + 1), s AS z) struct<a:int,col2:int,z:string> | named_struct(x, 1 AS x, col2, 2) struct<x:int,col2:int> | transform(l, lambdafunction((namedlambdavariable() + a), namedlambdavariable())) array<int> | zip_with(l, l, lambdafunction((namedlambdavariable() * namedlambdavariable()), namedlambdavariable(), namedlambdavariable())) array<int>
--> {7, 2} | {7, 3, Text} | {1, 2} | [8, 9] | [1, 4]

SELECT current_date IS NOT NULL, current_timestamp IS NULL;
--> (current_date() IS NOT NULL) boolean | (current_timestamp() IS NULL) boolean
--> true | false

SELECT 1 AS select, 2 end, 3 `from`, 4 AS 30days, 5 limit;
--> select int | end int | from int | 30days int | limit int
--> 1 | 2 | 3 | 4 | 5

SELECT date, interval, value, first, year, order, left, all FROM (SELECT 1 date, 2 AS interval, 3 value, 4 first, 5 year, 6 AS order, 7 AS left, 8 AS all);
--> date int | interval int | value int | first int | year int | order int | left int | all int
--> 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8

SELECT /* a /* nested */ comment */ 1 AS x;
--> x int
--> 1

SELECT 1 +;
--! PARSE_SYNTAX_ERROR

SELECT (1;
--! PARSE_SYNTAX_ERROR

SELECT a, FROM t;
--! TRAILING_COMMA_IN_SELECT

SELEC 1;
--! PARSE_SYNTAX_ERROR

SELECT upper(DISTINCT s) FROM t;
--! INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX

SELECT count() FROM t;
--! WRONG_NUM_ARGS.WITH_SUGGESTION

