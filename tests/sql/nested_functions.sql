-- Arrays, maps, structs and lambdas, over rows with NULLs and empty values.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, array(3, 1, 2, 3), array(3, 9), array('b', 'a long string of text', 'b'), map('x', 1, 'y', 2)), (2, array(5, NULL, 4), array(NULL, 7), array(NULL, 'c'), map('y', NULL)), (3, array(), array(1), array(), map()), (4, NULL, array(), NULL, NULL) AS t(id, a, b, s, m);

SELECT id, size(a), cardinality(m), array_size(s), get(a, 1), get(a, -1), try_element_at(a, -1), try_element_at(s, 2), m['y'], element_at(m, 'x') FROM t;
--> id int | size(a) int | cardinality(m) int | array_size(s) int | get(a, 1) int | get(a, -1) int | try_element_at(a, -1) int | try_element_at(s, 2) string | m[y] int | element_at(m, x) int
--> 1 | 4 | 2 | 3 | 1 | NULL | 3 | a long string of text | 2 | 1
--> 2 | 3 | 1 | 2 | NULL | NULL | 4 | c | NULL | NULL
--> 3 | 0 | 0 | 0 | NULL | NULL | NULL | NULL | NULL | NULL
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT a[3] FROM t;
--! INVALID_ARRAY_INDEX

SELECT element_at(a, 4) FROM t;
--! INVALID_ARRAY_INDEX_IN_ELEMENT_AT

SELECT try_element_at(a, 0) FROM t;
--! INVALID_INDEX_OF_ZERO

SELECT id, array_contains(a, 3), array_contains(a, 4.0), array_contains(s, 'a long string of text'), array_position(a, 3), array_min(a), array_max(a), array_max(s), array_min(array(id - 3, -1)) FROM t;
--> id int | array_contains(a, 3) boolean | array_contains(a, 4.0) boolean | array_contains(s, a long string of text) boolean | array_position(a, 3) bigint | array_min(a) int | array_max(a) int | array_max(s) string | array_min(array((id - 3), -1)) int
--> 1 | true | false | true | 1 | 1 | 3 | b | -2
--> 2 | NULL | true | NULL | 0 | 4 | 5 | c | -1
--> 3 | false | false | false | 0 | NULL | NULL | NULL | -1
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | -1

SELECT array_contains(a, '3') FROM t;
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES

SELECT array_contains(a, NULL) FROM t;
--! DATATYPE_MISMATCH.NULL_TYPE

SELECT id, array_join(s, '-'), array_join(s, ', ', '?'), array_join(a, '') FROM t;
--> id int | array_join(s, -) string | array_join(s, , , ?) string | array_join(a, ) string
--> 1 | b-a long string of text-b | b, a long string of text, b | 3123
--> 2 | c | ?, c | 54
--> 3 | '' | '' | ''
--> 4 | NULL | NULL | NULL

SELECT id, slice(a, 2, 2), slice(a, -2, 5), slice(a, 9, 1), slice(a, -9, 1), reverse(s) FROM t;
--> id int | slice(a, 2, 2) array<int> | slice(a, -2, 5) array<int> | slice(a, 9, 1) array<int> | slice(a, -9, 1) array<int> | reverse(s) array<string>
--> 1 | [1, 2] | [2, 3] | [] | [] | [b, a long string of text, b]
--> 2 | [null, 4] | [null, 4] | [] | [] | [c, null]
--> 3 | [] | [] | [] | [] | []
--> 4 | NULL | NULL | NULL | NULL | NULL

SELECT slice(a, 0, 1) FROM t;
--! INVALID_PARAMETER_VALUE.START

SELECT id, sort_array(a), sort_array(a, false), array_sort(a), array_sort(s), sort_array(array(double('NaN'), id, -0.5)) FROM t;
--> id int | sort_array(a, true) array<int> | sort_array(a, false) array<int> | array_sort(a, lambdafunction((IF(((namedlambdavariable() IS NULL) AND (namedlambdavariable() IS NULL)), 0, (IF((namedlambdavariable() IS NULL), 1, (IF((namedlambdavariable() IS NULL), -1, (IF((namedlambdavariable() < namedlambdavariable()), -1, (IF((namedlambdavariable() > namedlambdavariable()), 1, 0)))))))))), namedlambdavariable(), namedlambdavariable())) array<int> | array_sort(s, lambdafunction((IF(((namedlambdavariable() IS NULL) AND (namedlambdavariable() IS NULL)), 0, (IF((namedlambdavariable() IS NULL), 1, (IF((namedlambdavariable() IS NULL), -1, (IF((namedlambdavariable() < namedlambdavariable()), -1, (IF((namedlambdavariable() > namedlambdavariable()), 1, 0)))))))))), namedlambdavariable(), namedlambdavariable())) array<string> | sort_array(array(NaN, id, -0.5), true) array<double>
--> 1 | [1, 2, 3, 3] | [3, 3, 2, 1] | [1, 2, 3, 3] | [a long string of text, b, b] | [-0.5, 1.0, NaN]
--> 2 | [null, 4, 5] | [5, 4, null] | [4, 5, null] | [c, null] | [-0.5, 2.0, NaN]
--> 3 | [] | [] | [] | [] | [-0.5, 3.0, NaN]
--> 4 | NULL | NULL | NULL | NULL | [-0.5, 4.0, NaN]

SELECT sort_array(transform(sequence(1, 100), x -> x * 37 % 101)) = sequence(1, 100) AS sorted, sort_array(shuffle(sequence(1, 9))) AS same;
--> sorted boolean | same array<int>
--> true | [1, 2, 3, 4, 5, 6, 7, 8, 9]

SELECT id, array_insert(a, 2, 0), array_insert(a, 6, 0), array_insert(a, -1, 0), array_insert(a, -6, 0), array_repeat(id, id - 2), array_repeat(a, 2) FROM t;
--> id int | array_insert(a, 2, 0) array<int> | array_insert(a, 6, 0) array<int> | array_insert(a, -1, 0) array<int> | array_insert(a, -6, 0) array<int> | array_repeat(id, (id - 2)) array<int> | array_repeat(a, 2) array<array<int>>
--> 1 | [3, 0, 1, 2, 3] | [3, 1, 2, 3, null, 0] | [3, 1, 2, 3, 0] | [0, null, 3, 1, 2, 3] | [] | [[3, 1, 2, 3], [3, 1, 2, 3]]
--> 2 | [5, 0, null, 4] | [5, null, 4, null, null, 0] | [5, null, 4, 0] | [0, null, null, 5, null, 4] | [] | [[5, null, 4], [5, null, 4]]
--> 3 | [null, 0] | [null, null, null, null, null, 0] | [0] | [0, null, null, null, null, null] | [3] | [[], []]
--> 4 | NULL | NULL | NULL | NULL | [4, 4] | [null, null]

SELECT id, array_distinct(a), array_distinct(s), array_union(a, b), array_intersect(a, b), array_except(a, b), arrays_overlap(a, b) FROM t;
--> id int | array_distinct(a) array<int> | array_distinct(s) array<string> | array_union(a, b) array<int> | array_intersect(a, b) array<int> | array_except(a, b) array<int> | arrays_overlap(a, b) boolean
--> 1 | [3, 1, 2] | [b, a long string of text] | [3, 1, 2, 9] | [3] | [1, 2] | true
--> 2 | [5, null, 4] | [null, c] | [5, null, 4, 7] | [null] | [5, 4] | NULL
--> 3 | [] | [] | [1] | [] | [] | false
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL

SELECT size(array_distinct(transform(sequence(1, 200), x -> nullif(x % 50, 0)))) AS n, array_distinct(array(array(1), array(1), NULL)) AS arrays, array_distinct(array(double('NaN'), double('NaN'), 1)) AS nans;
--> n int | arrays array<array<int>> | nans array<double>
--> 50 | [[1], null] | [NaN, 1.0]

SELECT id, arrays_zip(a, s), arrays_zip(b, array(1)) FROM t;
--> id int | arrays_zip(a, s) array<struct<a:int,s:string>> | arrays_zip(b, array(1)) array<struct<b:int,1:int>>
--> 1 | [{3, b}, {1, a long string of text}, {2, b}, {3, null}] | [{3, 1}, {9, null}]
--> 2 | [{5, null}, {null, c}, {4, null}] | [{null, 1}, {7, null}]
--> 3 | [] | [{1, 1}]
--> 4 | NULL | [{null, 1}]

SELECT sequence(1, 3), sequence(3, 1), sequence(1Y, 6Y, 2Y), sequence(5, 5, 0), sequence(0L, -5, -3), sequence(1, CAST(NULL AS INT));
--> sequence(1, 3) array<int> | sequence(3, 1) array<int> | sequence(1, 6, 2) array<tinyint> | sequence(5, 5, 0) array<int> | sequence(0, -5, -3) array<bigint> | sequence(1, CAST(NULL AS INT)) array<int>
--> [1, 2, 3] | [3, 2, 1] | [1, 3, 5] | [5] | [0, -3] | NULL

SELECT sequence(1, 3, -1);
--! *

SELECT sequence(DATE'2024-01-31', DATE'2024-04-30', INTERVAL 1 MONTH), sequence(DATE'2024-03-02', DATE'2024-02-28'), sequence(TIMESTAMP'2024-01-01', TIMESTAMP'2024-01-01 13:00', INTERVAL 6 HOURS);
--> sequence(DATE '2024-01-31', DATE '2024-04-30', INTERVAL '1' MONTH) array<date> | sequence(DATE '2024-03-02', DATE '2024-02-28') array<date> | sequence(TIMESTAMP '2024-01-01 00:00:00', TIMESTAMP '2024-01-01 13:00:00', INTERVAL '06' HOUR) array<timestamp>
--> [2024-01-31, 2024-02-29, 2024-03-31, 2024-04-30] | [2024-03-02, 2024-03-01, 2024-02-29, 2024-02-28] | [2024-01-01 00:00:00, 2024-01-01 06:00:00, 2024-01-01 12:00:00]

SELECT sequence(DATE'2024-01-01', date_add(DATE'2024-01-01', id), INTERVAL 2 DAYS) AS days FROM t;
--> days array<date>
--> [2024-01-01]
--> [2024-01-01, 2024-01-03]
--> [2024-01-01, 2024-01-03]
--> [2024-01-01, 2024-01-03, 2024-01-05]

SELECT array(), array(NULL), array(1, 2.5, NULL), map(), struct(), array(named_struct('a', 1), named_struct('a', 2L));
--> array() array<void> | array(NULL) array<void> | array(1, 2.5, NULL) array<decimal(11,1)> | map() map<void,void> | struct() struct<> | array(named_struct(a, 1), named_struct(a, 2)) array<struct<a:bigint>>
--> [] | [null] | [1.0, 2.5, null] | {} | {} | [{1}, {2}]

SELECT array(1, DATE'2024-01-01');
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES

SELECT id, map_keys(m), map_values(m), map_entries(m), map_contains_key(m, 'y'), map_from_entries(map_entries(m)), map_concat(m, map('z', 0.5)), map(id, a) FROM t;
--> id int | map_keys(m) array<string> | map_values(m) array<int> | map_entries(m) array<struct<key:string,value:int>> | map_contains_key(m, y) boolean | map_from_entries(map_entries(m)) map<string,int> | map_concat(m, map(z, 0.5)) map<string,decimal(11,1)> | map(id, a) map<int,array<int>>
--> 1 | [x, y] | [1, 2] | [{x, 1}, {y, 2}] | true | {x -> 1, y -> 2} | {x -> 1.0, y -> 2.0, z -> 0.5} | {1 -> [3, 1, 2, 3]}
--> 2 | [y] | [null] | [{y, null}] | true | {y -> null} | {y -> null, z -> 0.5} | {2 -> [5, null, 4]}
--> 3 | [] | [] | [] | false | {} | {z -> 0.5} | {3 -> []}
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL | {4 -> null}

SELECT map_from_arrays(array(1, 2), array('a', NULL)), str_to_map('a:1,b,c:3:4'), str_to_map('a=1;b=2', ';', '='), map(1, 'a')[1L], map('1', 'a')[1], map(1.5, 'a')[2];
--> map_from_arrays(array(1, 2), array(a, NULL)) map<int,string> | str_to_map(a:1,b,c:3:4, ,, :) map<string,string> | str_to_map(a=1;b=2, ;, =) map<string,string> | map(1, a)[1] string | map(1, a)[1] string | map(1.5, a)[2] string
--> {1 -> a, 2 -> null} | {a -> 1, b -> null, c -> 3:4} | {a -> 1, b -> 2} | a | a | NULL

SELECT map(1, 'a', 1, 'b');
--! DUPLICATED_MAP_KEY

SELECT map(NULL, 1);
--! NULL_MAP_KEY

SELECT map_from_arrays(array(1), array(1, 2));
--! *

SELECT map_concat(m, m) FROM t;
--! DUPLICATED_MAP_KEY

SELECT named_struct('a', 1, 'b');
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION

SELECT id, transform(a, x -> x + id) AS p, transform(s, (x, i) -> concat(x, i)) AS q, filter(a, x -> x > id) AS r, filter(s, (x, i) -> i > 0) AS u FROM t;
--> id int | p array<int> | q array<string> | r array<int> | u array<string>
--> 1 | [4, 2, 3, 4] | [b0, a long string of text1, b2] | [3, 2, 3] | [a long string of text, b]
--> 2 | [7, null, 6] | [null, c1] | [5, 4] | [c]
--> 3 | [] | [] | [] | []
--> 4 | NULL | NULL | NULL | NULL

SELECT id, transform(a, x -> filter(b, y -> y > x + id)) AS nested, transform(a, id -> transform(array(1), id -> id)) AS shadowed FROM t;
--> id int | nested array<array<int>> | shadowed array<array<int>>
--> 1 | [[9], [3, 9], [9], [9]] | [[1], [1], [1], [1]]
--> 2 | [[], [], [7]] | [[1], [1], [1]]
--> 3 | [] | []
--> 4 | NULL | NULL

SELECT id, exists(a, x -> x > 3) AS p, exists(a, x -> x > 9) AS q, forall(a, x -> x > 0) AS r, forall(a, x -> x > 4) AS u, exists(array(1, 0), x -> 1 / x > 0) AS stops FROM t;
--> id int | p boolean | q boolean | r boolean | u boolean | stops boolean
--> 1 | false | false | true | false | true
--> 2 | true | NULL | NULL | false | true
--> 3 | false | false | true | true | true
--> 4 | NULL | NULL | NULL | NULL | true

SELECT id, aggregate(a, 0, (n, x) -> n + coalesce(x, id)) AS p, reduce(s, '', (n, x) -> concat_ws('/', n, x), n -> length(n) + id) AS q, aggregate(a, CAST(array() AS ARRAY<INT>), (n, x) -> array_prepend(n, x)) AS r FROM t;
--> id int | p int | q int | r array<int>
--> 1 | 9 | 27 | [3, 2, 1, 3]
--> 2 | 11 | 4 | [4, null, 5]
--> 3 | 0 | 3 | []
--> 4 | NULL | NULL | NULL

SELECT aggregate(a, 0, (n, x) -> n + 0.5) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT id, zip_with(a, b, (x, y) -> coalesce(x, 0) + y) AS p, array_sort(array_compact(a), (x, y) -> y - x) AS q FROM t;
--> id int | p array<int> | q array<int>
--> 1 | [6, 10, null, null] | [3, 3, 2, 1]
--> 2 | [null, 7, null] | [5, 4]
--> 3 | [1] | []
--> 4 | NULL | NULL

SELECT id, transform_keys(m, (k, v) -> upper(k)) AS p, transform_values(m, (k, v) -> v * id) AS q, map_filter(m, (k, v) -> v > 1) AS r, map_zip_with(m, map('y', 5, 'z', 6), (k, v, w) -> concat_ws('', k, v, w)) AS u FROM t;
--> id int | p map<string,int> | q map<string,int> | r map<string,int> | u map<string,string>
--> 1 | {X -> 1, Y -> 2} | {x -> 1, y -> 2} | {y -> 2} | {x -> x1, y -> y25, z -> z6}
--> 2 | {Y -> null} | {y -> null} | {} | {y -> y5, z -> z6}
--> 3 | {} | {} | {} | {y -> y5, z -> z6}
--> 4 | NULL | NULL | NULL | NULL

SELECT transform_keys(m, (k, v) -> 1) FROM t;
--! DUPLICATED_MAP_KEY

SELECT filter(a, x -> x) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT transform(a, (x, y, z) -> x) FROM t;
--! INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH

SELECT upper(x -> x);
--! INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION

SELECT transform(a, x -> x + 1) AS k, count(*) FROM t GROUP BY transform(a, x -> x + 1);
--> k array<int> | count(1) bigint
--> [4, 2, 3, 4] | 1
--> [6, null, 5] | 1
--> [] | 1
--> NULL | 1

SELECT transform(sort_array(collect_list(id)), x -> x + max(id)) AS shifted FROM t;
--> shifted array<int>
--> [5, 6, 7, 8]

SELECT a = array(3, 1, 2, 3), a < b, (id, 1) > (2, 0) FROM t;
--> (a = array(3, 1, 2, 3)) boolean | (a < b) boolean | (named_struct(id, id, col2, 1) > named_struct(col1, 2, col2, 0)) boolean
--> true | true | false
--> false | false | true
--> false | true | true
--> NULL | NULL | true

SELECT id, concat(a, b, array(0L)), a || b, flatten(array(a, b)), array_prepend(a, 0L), array_compact(a), array_remove(a, 3) FROM t;
--> id int | concat(a, b, array(0)) array<bigint> | concat(a, b) array<int> | flatten(array(a, b)) array<int> | array_prepend(a, 0) array<bigint> | array_compact(a) array<int> | array_remove(a, 3) array<int>
--> 1 | [3, 1, 2, 3, 3, 9, 0] | [3, 1, 2, 3, 3, 9] | [3, 1, 2, 3, 3, 9] | [0, 3, 1, 2, 3] | [3, 1, 2, 3] | [1, 2]
--> 2 | [5, null, 4, null, 7, 0] | [5, null, 4, null, 7] | [5, null, 4, null, 7] | [0, 5, null, 4] | [5, 4] | [5, null, 4]
--> 3 | [1, 0] | [1] | [1] | [0] | [] | []
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL

SELECT id, array_append(a, id), array_append(s, CAST(NULL AS STRING)) FROM t;
--> id int | array_append(a, id) array<int> | array_append(s, CAST(NULL AS STRING)) array<string>
--> 1 | [3, 1, 2, 3, 1] | [b, a long string of text, b, null]
--> 2 | [5, null, 4, 2] | [null, c, null]
--> 3 | [3] | [null]
--> 4 | NULL | NULL

-- @manual
SELECT sort_array(array('a long string z', 'é', 'a long string b', '', 'a long s', 'a long st'), false) AS s, sort_array(array(1D, double('NaN'), -2D, double('-Infinity'), 0D)) AS d;
--> s array<string> | d array<double>
--> [é, a long string z, a long string b, a long st, a long s, ] | [-Infinity, -2.0, 0.0, 1.0, NaN]

SELECT array_sort(array('bb', 'a', 'cc', 'b'), (l, r) -> CASE WHEN length(l) < length(r) THEN -1 WHEN length(l) > length(r) THEN 1 ELSE 0 END) AS a, array_sort(array(1, 3, 2), (l, r) -> if(l < r, 1, -1)) AS b;
--> a array<string> | b array<int>
--> [a, b, bb, cc] | [3, 2, 1]

SELECT aggregate(array(1, 2), named_struct('s', 0, 'c', 0), (a, x) -> named_struct('s', a.s + x, 'c', a.c + 1), a -> a.s / a.c) AS m, aggregate(array(1, 2), (0 AS s, 0 AS c), (a, x) -> (a.s + x, a.c + 1)) AS e;
--> m double | e struct<s:int,c:int>
--> 1.5 | {3, 2}

SELECT aggregate(array(1.5, 2.5), CAST(0 AS DECIMAL(38, 1)), (a, x) -> a + x) AS m, aggregate(array(1, 2), 0D, (a, x) -> a + x) AS e, aggregate(array(1), map('a', 1), (a, x) -> map_concat(a, map('b', x))) AS f;
--> m decimal(38,1) | e double | f map<string,int>
--> 4.0 | 3.0 | {a -> 1, b -> 1}

SELECT sequence(DATE'2024-01-01', DATE'2024-01-15', INTERVAL 1 WEEK) AS a, sequence(DATE'2024-01-01', DATE'2024-03-01', make_interval(0, 1)) AS b, sequence(to_date('2024-01-01'), '2024-01-02') AS c;
--> a array<date> | b array<date> | c array<date>
--> [2024-01-01, 2024-01-08, 2024-01-15] | [2024-01-01, 2024-02-01, 2024-03-01] | [2024-01-01, 2024-01-02]

SELECT sequence(DATE'2024-01-01', DATE'2024-01-03', INTERVAL 36 HOURS) AS a;
--> a array<date>
--> [2024-01-01, 2024-01-02]

SELECT sequence(1, '3') AS a;
--> a array<bigint>
--> [1, 2, 3]

SELECT sequence(1, NULL) AS a;
--> a array<int>
--> NULL

SELECT sequence(DATE'2024-01-01', TIMESTAMP'2024-01-02 05:00:00') AS a;
--> a array<timestamp>
--> [2024-01-01 00:00:00, 2024-01-02 00:00:00]
