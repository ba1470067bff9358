-- Each aggregate function's type rule, result and errors.
CREATE TEMP VIEW t AS SELECT * FROM VALUES
  (1, 10, 1.5D, 2.50, 'pear', DATE'2024-03-01', true),
  (1, 40, -4.0D, 0.01, 'a string of over twelve bytes', DATE'1999-12-31', false),
  (1, NULL, NULL, NULL, NULL, NULL, NULL),
  (1, 10, 8.25D, 7.35, 'apple', DATE'2024-02-29', true),
  (2, -7, 3.0D, -1.25, '', DATE'0001-01-01', true),
  (3, NULL, NULL, NULL, NULL, NULL, NULL),
  (NULL, 5, 0.5D, 9.99, 'fig', DATE'2030-01-01', false),
  (NULL, 6, 2.5D, 9.98, 'fig', DATE'2030-01-02', false) AS t(k, i, d, m, s, day, b);

SELECT k, count(*), count(i), count(i, s), sum(i), sum(d), sum(m), avg(i), mean(m) FROM t GROUP BY k;
--> k int | count(1) bigint | count(i) bigint | count(i, s) bigint | sum(i) bigint | sum(d) double | sum(m) decimal(13,2) | avg(i) double | mean(m) decimal(7,6)
--> 1 | 4 | 3 | 3 | 60 | 5.75 | 9.86 | 20.0 | 3.286667
--> 2 | 1 | 1 | 1 | -7 | 3.0 | -1.25 | -7.0 | -1.250000
--> 3 | 1 | 0 | 0 | NULL | NULL | NULL | NULL | NULL
--> NULL | 2 | 2 | 2 | 11 | 3.0 | 19.97 | 5.5 | 9.985000

SELECT k, min(i), max(i), min(d), max(m), min(s), max(s), min(day), max(b) FROM t GROUP BY k;
--> k int | min(i) int | max(i) int | min(d) double | max(m) decimal(3,2) | min(s) string | max(s) string | min(day) date | max(b) boolean
--> NULL | 5 | 6 | 0.5 | 9.99 | fig | fig | 2030-01-01 | false
--> 1 | 10 | 40 | -4.0 | 7.35 | a string of over twelve bytes | pear | 1999-12-31 | true
--> 2 | -7 | -7 | 3.0 | -1.25 | '' | '' | 0001-01-01 | true
--> 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT count(*), sum(i), avg(m), min(s), first(i), collect_list(i), stddev(d), median(i), approx_count_distinct(i), mode(i), listagg(s), bit_or(i) FROM t WHERE k = 9;
--> count(1) bigint | sum(i) bigint | avg(m) decimal(7,6) | min(s) string | first(i) int | collect_list(i) array<int> | stddev(d) double | median(i) double | approx_count_distinct(i) bigint | mode(i) int | listagg(s, NULL) string | bit_or(i) int
--> 0 | NULL | NULL | NULL | NULL | [] | NULL | NULL | 0 | NULL | NULL | NULL

SELECT sum(NULL), avg(NULL), count(NULL), max(NULL), sum('1.5'), avg('2'), sum(1Y), sum(CAST(0.1 AS FLOAT)) FROM t;
--> sum(NULL) double | avg(NULL) double | count(NULL) bigint | max(NULL) void | sum(1.5) double | avg(2) double | sum(1) bigint | sum(CAST(0.1 AS FLOAT)) double
--> NULL | NULL | 0 | NULL | 12.0 | 2.0 | 8 | 0.800000011920929

SELECT sum(x), min(x), max(x) FROM VALUES (9223372036854775807L), (-9223372036854775808L) AS v(x);
--> sum(x) bigint | min(x) bigint | max(x) bigint
--> -1 | -9223372036854775808 | 9223372036854775807

SELECT min(x), max(x), max(y), min(y) FROM VALUES (9223372036854775807L, -9223372036854775808L) AS v(x, y);
--> min(x) bigint | max(x) bigint | max(y) bigint | min(y) bigint
--> 9223372036854775807 | 9223372036854775807 | -9223372036854775808 | -9223372036854775808

SELECT sum(x) FROM VALUES (9223372036854775807L), (1L) AS v(x);
--! ARITHMETIC_OVERFLOW

SELECT try_sum(x), try_avg(x) / 1e18, avg(x) / 1e18 FROM VALUES (9223372036854775807L), (1L) AS v(x);
--> try_sum(x) bigint | (try_avg(x) / 1.0E18) double | (avg(x) / 1.0E18) double
--> NULL | 4.611686018427388 | 4.611686018427388

SELECT sum(x) FROM VALUES (99999999999999999999999999999999999999BD), (1BD) AS v(x);
--! ARITHMETIC_OVERFLOW

SELECT try_sum(x), try_avg(x), min(x), max(x) FROM VALUES (99999999999999999999999999999999999999BD), (1BD) AS v(x);
--> try_sum(x) decimal(38,0) | try_avg(x) decimal(38,4) | min(x) decimal(38,0) | max(x) decimal(38,0)
--> NULL | NULL | 1 | 99999999999999999999999999999999999999

SELECT avg(x) FROM VALUES (99999999999999999999999999999999999999BD), (1BD) AS v(x);
--! ARITHMETIC_OVERFLOW

SELECT avg(x) FROM VALUES (99999999999999999999999999999999999999BD) AS v(x);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION

SELECT sum(x), avg(x) FROM VALUES (123456789012345678901234.567), (-0.002), (1.000) AS v(x);
--> sum(x) decimal(37,3) | avg(x) decimal(31,7)
--> 123456789012345678901235.565 | 41152263004115226300411.8550000

SELECT avg(x), avg(-x) FROM (SELECT CAST(IF(id = 0, 1, 0) AS DECIMAL(18, 0)) AS x FROM range(32));
--> avg(x) decimal(22,4) | avg((- x)) decimal(22,4)
--> 0.0313 | -0.0313

SELECT sum(x), avg(x), sum(y), avg(y), min(x), max(y) FROM VALUES (INTERVAL 1 MONTH, INTERVAL 1 SECOND), (INTERVAL 2 MONTH, INTERVAL 2 SECOND) AS v(x, y);
--> sum(x) interval month | avg(x) interval year to month | sum(y) interval second | avg(y) interval day to second | min(x) interval month | max(y) interval second
--> INTERVAL '3' MONTH | INTERVAL '0-2' YEAR TO MONTH | INTERVAL '03' SECOND | INTERVAL '0 00:00:01.5' DAY TO SECOND | INTERVAL '1' MONTH | INTERVAL '02' SECOND

SELECT sum(x) FROM VALUES (INTERVAL 2147483647 MONTH), (INTERVAL 1 MONTH) AS v(x);
--! INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION

SELECT min(x), max(x), sum(x), min(CAST(x AS FLOAT)), max(CAST(x AS FLOAT)) FROM VALUES (double('NaN')), (double('-inf')), (1D) AS v(x);
--> min(x) double | max(x) double | sum(x) double | min(CAST(x AS FLOAT)) float | max(CAST(x AS FLOAT)) float
--> -Infinity | NaN | NaN | -Infinity | NaN

SELECT sum(x), avg(x), min(x) FROM VALUES (-0.0D), (-0.0D) AS v(x);
--> sum(x) double | avg(x) double | min(x) double
--> 0.0 | 0.0 | -0.0

SELECT min(x), max(x), min(y), max(y) FROM VALUES (array(1, 2), struct('b', 1)), (array(1), struct('a', 9)), (array(1, NULL), NULL) AS v(x, y);
--> min(x) array<int> | max(x) array<int> | min(y) struct<col1:string,col2:int> | max(y) struct<col1:string,col2:int>
--> [1] | [1, 2] | {a, 9} | {b, 1}

SELECT max(map(1, 2));
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

SELECT sum(day) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT sum(i, i) FROM t;
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION

SELECT k, min_by(s, d), max_by(s, d), max_by(array(i), s), min_by(d, day) FROM t WHERE k IS NOT NULL GROUP BY k;
--> k int | min_by(s, d) string | max_by(s, d) string | max_by(array(i), s) array<int> | min_by(d, day) double
--> 1 | a string of over twelve bytes | apple | [10] | -4.0
--> 2 | '' | '' | [-7] | 3.0
--> 3 | NULL | NULL | NULL | NULL

SELECT max_by(x, y) FROM VALUES (NULL, 2), ('a', 1), ('b', NULL) AS v(x, y);
--> max_by(x, y) string
--> NULL

SELECT k, count_if(b), bool_and(b), bool_or(b), every(i > 0), any(i > 10), some(b) FROM t GROUP BY k;
--> k int | count_if(b) bigint | bool_and(b) boolean | bool_or(b) boolean | every((i > 0)) boolean | any((i > 10)) boolean | some(b) boolean
--> 1 | 2 | false | true | true | true | true
--> 2 | 1 | true | true | false | false | true
--> 3 | 0 | NULL | NULL | NULL | NULL | NULL
--> NULL | 0 | false | false | true | false | false

SELECT count_if(i) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT k, bit_and(i), bit_or(i), bit_xor(i), bit_xor(CAST(i AS TINYINT)), bit_xor(DISTINCT i) FROM t GROUP BY k;
--> k int | bit_and(i) int | bit_or(i) int | bit_xor(i) int | bit_xor(CAST(i AS TINYINT)) tinyint | bit_xor(DISTINCT i) int
--> 1 | 8 | 42 | 40 | 40 | 34
--> 2 | -7 | -7 | -7 | -7 | -7
--> 3 | NULL | NULL | NULL | NULL | NULL
--> NULL | 4 | 7 | 3 | 3 | 3

SELECT bit_or(d) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT first(x), last(x), first(x, true), last(x, true), any_value(x, true), first(y), last(y, true) FROM VALUES (NULL, NULL), (1, 'p'), (2, 'a string of over twelve bytes'), (NULL, NULL) AS v(x, y);
--> first(x) int | last(x) int | first(x) int | last(x) int | any_value(x) int | first(y) string | last(y) string
--> NULL | NULL | 1 | 2 | 1 | NULL | a string of over twelve bytes

-- @anynames
SELECT first_value(x) IGNORE NULLS, last_value(x) RESPECT NULLS FROM VALUES (NULL), (-1Y), (2Y) AS v(x);
--> first(x) tinyint | last_value(x) tinyint
--> -1 | 2

SELECT first(i, b) FROM t;
--! *

-- @approximate
SELECT k, var_pop(d), variance(d), stddev_pop(i), std(m), skewness(d), kurtosis(d) FROM t GROUP BY k;
--> k int | var_pop(d) double | variance(d) double | stddev_pop(i) double | std(m) double | skewness(d) double | kurtosis(d) double
--> 1 | 25.097222222222225 | 37.645833333333336 | 14.142135623730951 | 3.732697862583219 | 0.12418230679890056 | -1.5000000000000007
--> 2 | 0.0 | NULL | 0.0 | NULL | NULL | NULL
--> 3 | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | 1.0 | 2.0 | 0.5 | 0.007071067811865324 | 0.0 | -2.0

-- @approximate
SELECT k, covar_pop(i, d), covar_samp(i, d), corr(i, d) FROM t GROUP BY k;
--> k int | covar_pop(i, d) double | covar_samp(i, d) double | corr(i, d) double
--> 1 | -59.166666666666664 | -88.75 | -0.8351207541699458
--> 2 | 0.0 | NULL | NULL
--> 3 | NULL | NULL | NULL
--> NULL | 0.5 | 1.0 | 1.0

SELECT corr(x, y) FROM VALUES (1, 1), (1, 2) AS v(x, y);
--! DIVIDE_BY_ZERO

-- @approximate
SELECT k, regr_count(i, d), regr_avgx(i, m), regr_avgy(i, d), regr_sxx(i, d), regr_syy(i, d), regr_sxy(i, d), regr_slope(i, d), regr_intercept(i, d), regr_r2(i, d) FROM t GROUP BY k;
--> k int | regr_count(i, d) bigint | regr_avgx(i, m) decimal(7,6) | regr_avgy(i, d) double | regr_sxx(i, d) double | regr_syy(i, d) double | regr_sxy(i, d) double | regr_slope(i, d) double | regr_intercept(i, d) double | regr_r2(i, d) double
--> 1 | 3 | 3.286667 | 20.0 | 75.29166666666667 | 600.0 | -177.5 | -2.357498616491422 | 24.518539014941894 | 0.6974266740453791
--> 2 | 1 | -1.250000 | -7.0 | 0.0 | 0.0 | 0.0 | NULL | NULL | NULL
--> 3 | 0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | 2 | 9.985000 | 5.5 | 2.0 | 0.5 | 1.0 | 0.5 | 4.75 | 1.0

SELECT regr_r2(x, y), regr_r2(y, x), regr_slope(x, y), regr_slope(y, x), regr_intercept(y, x) FROM VALUES (1, 1), (1, 2) AS v(x, y);
--> regr_r2(x, y) double | regr_r2(y, x) double | regr_slope(x, y) double | regr_slope(y, x) double | regr_intercept(y, x) double
--> 1.0 | NULL | 0.0 | NULL | NULL

-- @approximate
SELECT id % 3, stddev(id * id), skewness(id * id), kurtosis(id * id), corr(id, id * id), var_pop(0.1D), regr_slope(id * id, id) FROM range(5000) GROUP BY 1;
--> (id % 3) bigint | stddev((id * id)) double | skewness((id * id)) double | kurtosis((id * id)) double | corr(id, (id * id)) double | var_pop(0.1) double | regr_slope((id * id), id) double
--> 0 | 7454582.8463902 | 0.6391993008383627 | -0.8567833658981487 | 0.9682095475481614 | 0.0 | 4998.0
--> 1 | 7457379.2589640375 | 0.6389835939835605 | -0.8570246292612627 | 0.9682337760649946 | 0.0 | 5000.0
--> 2 | 7451230.183826109 | 0.6387679508855586 | -0.8572657265770633 | 0.9682579846522352 | 0.0 | 4999.0

SELECT k, median(i), median(m), percentile(d, 0.25), percentile(i, array(0, 0.3, 1)) FROM t GROUP BY k;
--> k int | median(i) double | median(m) double | percentile(d, 0.25, 1) double | percentile(i, array(0, 0.3, 1), 1) array<double>
--> 1 | 10.0 | 2.5 | -1.25 | [10.0, 10.0, 40.0]
--> 2 | -7.0 | -1.25 | 3.0 | [-7.0, -7.0, -7.0]
--> 3 | NULL | NULL | NULL | NULL
--> NULL | 5.5 | 9.985 | 1.0 | [5.0, 5.3, 6.0]

SELECT percentile(x, 0.4, f), percentile(x, array(0.5, 1), f) FROM VALUES (1, 2), (5, 1), (9, 0), (7, 3), (8, NULL) AS v(x, f);
--> percentile(x, 0.4, f) double | percentile(x, array(0.5, 1), f) array<double>
--> 5.0 | [6.0, 7.0]

SELECT percentile(x, 0.4, f) FROM VALUES (1, -2) AS v(x, f);
--! NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION

-- @anynames
SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY i), percentile_cont(0.3) WITHIN GROUP (ORDER BY i DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY i), percentile_disc(0.5) WITHIN GROUP (ORDER BY i DESC), percentile_disc(0) WITHIN GROUP (ORDER BY m) FROM t;
--> percentile_cont(0.3) WITHIN GROUP (ORDER BY i) double | percentile_cont(0.3) WITHIN GROUP (ORDER BY i DESC) double | percentile_disc(0.5) WITHIN GROUP (ORDER BY i) double | percentile_disc(0.5) WITHIN GROUP (ORDER BY i DESC) double | percentile_disc(0) WITHIN GROUP (ORDER BY m) double
--> 5.5 | 10.0 | 6.0 | 10.0 | -1.25

SELECT median(x), percentile(y, 0.25), approx_percentile(x, 0.5), approx_percentile(y, 1) FROM VALUES (INTERVAL 1 MONTH, INTERVAL 1 SECOND), (INTERVAL 2 MONTH, INTERVAL 2 SECOND) AS v(x, y);
--> median(x) interval year to month | percentile(y, 0.25, 1) interval day to second | approx_percentile(x, 0.5, 10000) interval month | approx_percentile(y, 1, 10000) interval second
--> INTERVAL '0-1' YEAR TO MONTH | INTERVAL '0 00:00:01.25' DAY TO SECOND | INTERVAL '1' MONTH | INTERVAL '02' SECOND

SELECT percentile(i, array()), approx_percentile(i, array()) FROM t;
--> percentile(i, array(), 1) array<double> | approx_percentile(i, array(), 10000) array<int>
--> NULL | NULL

SELECT percentile(i, 1.5) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

SELECT percentile(i, d) FROM t;
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

SELECT percentile(i, NULL) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_NULL

SELECT percentile_cont(0.5) FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING

SELECT sum(i) WITHIN GROUP (ORDER BY i) FROM t;
--! INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX

SELECT k, approx_percentile(i, 0.5), percentile_approx(m + 0.001, array(0, 0.5, 1), 100), approx_percentile(day, 0.9), approx_percentile(CAST(d AS FLOAT), 0.5) FROM t GROUP BY k;
--> k int | approx_percentile(i, 0.5, 10000) int | percentile_approx((m + 0.001), array(0, 0.5, 1), 100) array<decimal(5,3)> | approx_percentile(day, 0.9, 10000) date | approx_percentile(CAST(d AS FLOAT), 0.5, 10000) float
--> 1 | 10 | [0.011, 2.501, 7.351] | 2024-03-01 | 1.5
--> 2 | -7 | [-1.249, -1.249, -1.249] | 0001-01-01 | 3.0
--> 3 | NULL | NULL | NULL | NULL
--> NULL | 5 | [9.981, 9.981, 9.991] | 2030-01-02 | 0.5

SELECT approx_percentile(9007199254740993L, 0.5), approx_percentile(123456789012345000000BD, 0.5), approx_percentile(-1e30BD, 0.5) < 0;
--> approx_percentile(9007199254740993, 0.5, 10000) bigint | approx_percentile(123456789012345000000, 0.5, 10000) decimal(21,0) | (approx_percentile(-1000000000000000000000000000000, 0.5, 10000) < 0) boolean
--> 9007199254740992 | 123456789012345000000 | true

SELECT approx_percentile(i, 0.5, 0) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

SELECT approx_percentile(b, 0.5) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT k, sort_array(collect_list(s)), sort_array(collect_set(i)), sort_array(array_agg(DISTINCT i)), size(collect_set(struct(i, b))) FROM t GROUP BY k;
--> k int | sort_array(collect_list(s), true) array<string> | sort_array(collect_set(i), true) array<int> | sort_array(collect_list(DISTINCT i), true) array<int> | size(collect_set(struct(i, b))) int
--> 1 | [a string of over twelve bytes, apple, pear] | [10, 40] | [10, 40] | 3
--> 2 | [] | [-7] | [-7] | 1
--> 3 | [] | [] | [] | 1
--> NULL | [fig, fig] | [5, 6] | [5, 6] | 2

SELECT collect_list(x) FROM VALUES (array(3)), (NULL), (array(1, NULL)) AS v(x);
--> collect_list(x) array<array<int>>
--> [[3], [1, null]]

SELECT size(collect_set(id % 700)), mode(least(id, 3000)) FROM range(5000);
--> size(collect_set((id % 700))) int | mode(least(id, 3000)) bigint
--> 700 | 3000

SELECT collect_set(map(1, 2));
--! DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE

-- @anynames
SELECT k, listagg(s, '/') WITHIN GROUP (ORDER BY d DESC), string_agg(i) WITHIN GROUP (ORDER BY b, s NULLS LAST, d), listagg(DISTINCT s, NULL) WITHIN GROUP (ORDER BY s) FROM t GROUP BY k;
--> k int | listagg(s, /) WITHIN GROUP (ORDER BY d DESC NULLS LAST) string | listagg(i, NULL) WITHIN GROUP (ORDER BY b ASC NULLS FIRST, s ASC NULLS LAST, d ASC NULLS FIRST) string | listagg(DISTINCT s, NULL) WITHIN GROUP (ORDER BY s ASC NULLS FIRST) string
--> 1 | apple/pear/a string of over twelve bytes | 401010 | a string of over twelve bytesapplepear
--> 2 | '' | -7 | ''
--> 3 | NULL | NULL | NULL
--> NULL | fig/fig | 56 | fig

SELECT hex(listagg(x, X'00')) FROM VALUES (X'DE'), (NULL), (X'AD') AS v(x);
--> hex(listagg(x, X'00')) string
--> DE00AD

SELECT listagg(DISTINCT s) WITHIN GROUP (ORDER BY i) FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT

SELECT listagg(s, s) FROM t;
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

-- @anynames
SELECT mode(i), mode(s), mode(day, true), mode() WITHIN GROUP (ORDER BY d), mode() WITHIN GROUP (ORDER BY d DESC) FROM t;
--> mode(i) int | mode(s) string | mode() WITHIN GROUP (ORDER BY day DESC) date | mode() WITHIN GROUP (ORDER BY d DESC) double | mode() WITHIN GROUP (ORDER BY d) double
--> 10 | fig | 0001-01-01 | -4.0 | 8.25

SELECT mode() FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING

SELECT mode(i) WITHIN GROUP (ORDER BY i) FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS

SELECT k, approx_count_distinct(i), approx_count_distinct(s), approx_count_distinct(d, 0.01) FROM t GROUP BY k;
--> k int | approx_count_distinct(i) bigint | approx_count_distinct(s) bigint | approx_count_distinct(d) bigint
--> 1 | 2 | 3 | 3
--> 2 | 1 | 1 | 1
--> 3 | 0 | 0 | 0
--> NULL | 2 | 1 | 2

SELECT approx_count_distinct(id % 300), approx_count_distinct(id % 1000), approx_count_distinct(id), approx_count_distinct(CAST(id AS STRING), 0.1) FROM range(6000);
--> approx_count_distinct((id % 300)) bigint | approx_count_distinct((id % 1000)) bigint | approx_count_distinct(id) bigint | approx_count_distinct(CAST(id AS STRING)) bigint
--> 296 | 1026 | 5396 | 5186

-- @anynames
SELECT approx_top_k(x, 2) FROM VALUES ('a'), ('b'), ('b'), ('c'), ('b'), ('a'), (NULL) AS v(x);
--> approx_top_k(x, 2, 10000) array<struct<item:string,count:bigint>>
--> [{b, 3}, {a, 2}]

-- @anynames
SELECT approx_top_k(x) FROM VALUES (1), (NULL), (NULL) AS v(x);
--> approx_top_k(x, 5, 10000) array<struct<item:int,count:bigint>>
--> [{null, 2}, {1, 1}]

SELECT histogram_numeric(x, 3), histogram_numeric(x / 2, 9) FROM VALUES (0), (1), (10), (30), (30) AS v(x);
--> histogram_numeric(x, 3) array<struct<x:int,y:double>> | histogram_numeric((x / 2), 9) array<struct<x:double,y:double>>
--> [{0, 2.0}, {10, 1.0}, {30, 2.0}] | [{0.0, 1.0}, {0.5, 1.0}, {5.0, 1.0}, {15.0, 2.0}]

SELECT hex(substring(bitmap_construct_agg(x), 1, 3)), length(bitmap_construct_agg(x)) FROM VALUES (1), (2), (9), (NULL) AS v(x);
--> hex(substring(bitmap_construct_agg(x), 1, 3)) string | length(bitmap_construct_agg(x)) int
--> 060200 | 4096

SELECT hex(substring(bitmap_or_agg(x), 1, 3)), hex(substring(bitmap_and_agg(x), 1, 3)) FROM VALUES (X'1F01'), (X'F1') AS v(x);
--> hex(substring(bitmap_or_agg(x), 1, 3)) string | hex(substring(bitmap_and_agg(x), 1, 3)) string
--> FF0100 | 110000

SELECT bitmap_construct_agg(32768);
--! INVALID_BITMAP_POSITION

-- @manual
SELECT hll_sketch_agg(i) FROM t;
--! UNSUPPORTED_FEATURE

SELECT avg(t), sum(t), avg(t)::timestamp m FROM VALUES TIMESTAMP'2024-01-01 00:00:00', TIMESTAMP'2024-01-02 00:00:01' AS v(t);
--> avg(t) double | sum(t) double | m timestamp
--> 1.7041104005E9 | 3.408220801E9 | 2024-01-01 12:00:00.5
