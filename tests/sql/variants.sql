CREATE TEMP VIEW j AS SELECT id, parse_json(s) v FROM VALUES
    (1, '{"b":[1,2.50,"x",null,{"c":true}],"a":-300,"A":1e2,"s":"12","n":null,"a b":{"k.l":70000000000}}'),
    (2, '[]'), (3, 'null'), (4, NULL), (5, '"a\\u00e9\\n"'), (6, '123456789012345678901234567890.10') AS t(id, s);
SELECT id, to_json(v), CAST(v AS STRING), is_variant_null(v), schema_of_variant(v) FROM j;
--> id int | to_json(v) string | v string | is_variant_null(v) boolean | schema_of_variant(v) string
--> 1 | {"A":100.0,"a":-300,"a b":{"k.l":70000000000},"b":[1,2.5,"x",null,{"c":true}],"n":null,"s":"12"} | {"A":100.0,"a":-300,"a b":{"k.l":70000000000},"b":[1,2.5,"x",null,{"c":true}],"n":null,"s":"12"} | false | OBJECT<A: DOUBLE, a: BIGINT, `a b`: OBJECT<`k.l`: BIGINT>, b: ARRAY<VARIANT>, n: VOID, s: STRING>
--> 2 | [] | [] | false | ARRAY<VOID>
--> 3 | null | NULL | true | VOID
--> 4 | NULL | NULL | false | NULL
--> 5 | "aé\\n" | aé\x0A | false | STRING
--> 6 | 123456789012345678901234567890.1 | 123456789012345678901234567890.1 | false | DECIMAL(31,1)

-- Paths.
SELECT v:a, v:A, v:b[1], v:b[4].c, v:['a b']['k.l'], v:`a b`, v:b[9], v:a.b, v:b[4]:c FROM j WHERE id = 1;
--> a variant | A variant | b variant | c variant | k.l variant | a b variant | b variant | b variant | c variant
--> -300 | 100.0 | 2.5 | true | 70000000000 | {"k.l":70000000000} | NULL | NULL | true
SELECT v:a::int, v:s::int + 1, v:b::array<string>, v:n::string, v:n IS NULL, try_cast(v:b AS int) FROM j WHERE id = 1;
--> a int | (CAST(variant_get(v, $.s) AS s AS INT) + 1) int | b array<string> | n string | (variant_get(v, $.n) AS n IS NULL) boolean | b int
--> -300 | 13 | [1, 2.5, x, null, {"c":true}] | NULL | false | NULL
SELECT variant_get(v, '$.a', 'decimal(5,1)'), try_variant_get(v, '$.a', 'tinyint') t, variant_get(v, '$["a b"]', 'map<string,long>') m,
       try_variant_get(v, '$', 'struct<a:int,S:int,s:string>') s, try_variant_get(v, '$.b', 'array<int>') a,
       variant_get(v, concat('$.b[', id, ']')) computed
FROM j WHERE id < 3;
--> variant_get(v, $.a) decimal(5,1) | t tinyint | m map<string,bigint> | s struct<a:int,S:int,s:string> | a array<int> | computed variant
--> -300.0 | NULL | {k.l -> 70000000000} | {-300, null, 12} | [1, 2, null, null, null] | 2.5
--> NULL | NULL | NULL | NULL | NULL | NULL
SELECT variant_get(v, '$.a', 'tinyint') FROM j;
--! INVALID_VARIANT_CAST
SELECT try_variant_get(v, 'a', 'int') FROM j;
--! INVALID_VARIANT_GET_PATH
SELECT variant_get(v, '$.a', 'interval day') FROM j;
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
SELECT variant_get('{}', '$');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- Containers too large for one-byte counts, offsets and ids, and strings too long for a one-byte header.
SELECT v:k0::string = repeat('x', 70) a, length(v:k299::string) b, v:k300 c, v:k150[0] d, md5(to_json(v)) e, l:a[999] f
FROM (SELECT to_variant_object(map_from_entries(transform(sequence(0, 299), i -> ('k' || i, repeat('x', 70 + i * 2))))) v,
             parse_json(to_json(named_struct('a', sequence(1, 1000)))) l);
--> a boolean | b int | c variant | d variant | e string | f variant
--> true | 668 | NULL | NULL | 8644ee838d861d16dfa6ddc728f50854 | 1000

-- JSON text.
SELECT x, try_parse_json(x) v, schema_of_variant(try_parse_json(x)) s
FROM VALUES '-0', '-0.0', '100.00', '0.0000001', '1e400', '9223372036854775808', '0.123456789012345678901234567890123456789',
    '[1,2.5]', '[1,"a"]', '[1,null]', '[1.5,1e0]', '[[1],[]]', '[{"a":1},{"b":2,"a":"x"}]', '{}', '{"a b":1,"é":2,"":3}',
    '1 2', '1,', '{"a":1} x', "{'a':1}", 'NaN', '01', '"\t"', '{"a":1,"a":2}', '', '[1', '{"a":{"a":{"a":-32769}}}' AS t(x);
--> x string | v variant | s string
--> -0 | 0 | BIGINT
--> -0.0 | 0 | DECIMAL(1,0)
--> 100.00 | 100 | DECIMAL(3,0)
--> 0.0000001 | 0.0000001 | DECIMAL(7,7)
--> 1e400 | Infinity | DOUBLE
--> 9223372036854775808 | 9223372036854775808 | DECIMAL(19,0)
--> 0.123456789012345678901234567890123456789 | 0.12345678901234568 | DOUBLE
--> [1,2.5] | [1,2.5] | ARRAY<DECIMAL(21,1)>
--> [1,"a"] | [1,"a"] | ARRAY<VARIANT>
--> [1,null] | [1,null] | ARRAY<BIGINT>
--> [1.5,1e0] | [1.5,1.0] | ARRAY<DOUBLE>
--> [[1],[]] | [[1],[]] | ARRAY<ARRAY<BIGINT>>
--> [{"a":1},{"b":2,"a":"x"}] | [{"a":1},{"a":"x","b":2}] | ARRAY<OBJECT<a: VARIANT, b: BIGINT>>
--> {} | {} | OBJECT<>
--> {"a b":1,"é":2,"":3} | {"":3,"a b":1,"é":2} | OBJECT<``: BIGINT, `a b`: BIGINT, `é`: BIGINT>
--> 1 2 | 1 | BIGINT
--> 1, | NULL | NULL
--> {"a":1} x | {"a":1} | OBJECT<a: BIGINT>
--> {'a':1} | NULL | NULL
--> NaN | NULL | NULL
--> 01 | NULL | NULL
--> "\x09" | NULL | NULL
--> {"a":1,"a":2} | NULL | NULL
--> '' | NULL | NULL
--> [1 | NULL | NULL
--> {"a":{"a":{"a":-32769}}} | {"a":{"a":{"a":-32769}}} | OBJECT<a: OBJECT<a: OBJECT<a: BIGINT>>>
SELECT parse_json('{');
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
SELECT parse_json(1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT schema_of_variant_agg(parse_json(x)) FROM VALUES '{"a":1}', NULL, '{"b":true,"a":1.5}' AS t(x);
--> schema_of_variant_agg(parse_json(x)) string
--> OBJECT<a: DECIMAL(21,1), b: BOOLEAN>
SELECT from_json('{"a":{"b":1},"c":null}', 'a VARIANT, c VARIANT') s, from_json('[1]', 'variant') v, from_json('{x', 'variant') bad;
--> s struct<a:variant,c:variant> | v variant | bad variant
--> {{"b":1}, null} | [1] | NULL

-- Casts.
SET TIME ZONE 'Asia/Kolkata';
SELECT to_json(array(1Y::variant, 'a'::variant, 1.50::variant, 1.5F::variant, double('inf')::variant, X'0102'::variant,
       DATE'2024-01-02'::variant, TIMESTAMP'2024-01-02 03:04:05.120'::variant, TIMESTAMP_NTZ'2024-01-02 03:04:00'::variant,
       array(array(true, NULL))::variant, array(parse_json('{"b":1}'), parse_json('{"a":[{"b":2}]}'))::variant)) a;
--> a string
--> [1,"a",1.5,1.5,"Infinity","AQI=","2024-01-02","2024-01-02 03:04:05.12+05:30","2024-01-02 03:04:00",[[true,null]],[{"b":1},{"a":[{"b":2}]}]]
SELECT try_cast(v AS boolean) a, try_cast(v AS int) b, try_cast(v AS timestamp) c, try_cast(v AS date) d, try_cast(v AS binary) e
FROM (SELECT parse_json(x) v FROM VALUES '1', 'true', '1.9', '"1.9"', '"2024-02-29"', '10000000000000', '[1]' AS t(x));
--> a boolean | b int | c timestamp | d date | e binary
--> true | 1 | 1970-01-01 05:30:01 | NULL | NULL
--> true | 1 | NULL | NULL | NULL
--> true | 1 | 1970-01-01 05:30:01.9 | NULL | NULL
--> NULL | NULL | NULL | NULL | 1.9
--> NULL | NULL | 2024-02-29 00:00:00 | 2024-02-29 | 2024-02-29
--> true | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | NULL
SELECT to_variant_object(named_struct('b', 1, 'a', map('k', array(NULL, 1.5)))) v;
--> v variant
--> {"a":{"k":[null,1.5]},"b":1}
SELECT to_variant_object(named_struct('a', 1, 'a', 2));
--! VARIANT_DUPLICATE_KEY
SELECT to_variant_object(map(1, 1));
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
SELECT named_struct('a', 1)::variant;
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
SELECT upper(v:s) a, coalesce(v:zz, 'x') b, array(v:s, v:n) c, to_json(named_struct('x', v:s, 'y', v:n)) d FROM j WHERE id = 1;
--> a string | b variant | c array<variant> | d string
--> 12 | x | ["12", null] | {"x":"12","y":null}

-- A variant is moved like any value, but is neither compared nor opened.
SELECT count(v), collect_list(v:a) a, max_by(v, id) FROM j;
--> count(v) bigint | a array<variant> | max_by(v, id) variant
--> 5 | [-300] | 123456789012345678901234567890.1
SELECT a.id, b.v:s, lag(a.v:a) OVER (ORDER BY a.id) l FROM j a JOIN j b ON a.id = b.id + 1 OR b.id = 6 AND a.id = 1 ORDER BY 1;
--> id int | s variant | l variant
--> 1 | NULL | NULL
--> 2 | 12 | -300
--> 3 | NULL | NULL
--> 4 | NULL | NULL
--> 5 | NULL | NULL
--> 6 | NULL | NULL
SELECT v:a = 1 FROM j;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT v FROM j GROUP BY v;
--! GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE
SELECT DISTINCT v FROM j;
--! UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE
SELECT count(DISTINCT v) FROM j;
--! *
SELECT max(v) FROM j;
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
SELECT hash(v) FROM j;
--! DATATYPE_MISMATCH.HASH_VARIANT_TYPE
SELECT v.value FROM j;
--! INVALID_EXTRACT_BASE_FIELD_TYPE
SELECT inline(array(v)) FROM j;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT id, pos, key, to_json(value) FROM j, LATERAL variant_explode(v:`a b`);
--> id int | pos int | key string | to_json(value) string
--> 1 | 0 | k.l | 70000000000
SELECT id, pos, key, to_json(value) FROM j, LATERAL variant_explode_outer(input => v:b) WHERE id < 3;
--> id int | pos int | key string | to_json(value) string
--> 1 | 0 | NULL | 1
--> 1 | 1 | NULL | 2.5
--> 1 | 2 | NULL | "x"
--> 1 | 3 | NULL | null
--> 1 | 4 | NULL | {"c":true}
--> 2 | NULL | NULL | NULL

-- On JSON text the operator is Databricks': the result is a string, and only a key in brackets minds its case.
-- @manual
SELECT s:Name, s:['Name'], s:tags[1], s:tags[*].k, s:n::int + 1 AS n, s:nothing, s:`a b`
FROM VALUES ('{"name":"x","tags":[{"k":1},{"k":2}],"n":3,"nothing":null,"A b":true}'), ('{') AS t(s);
--> Name string | Name string | tags string | k string | n int | nothing string | a b string
--> x | NULL | {"k":2} | [1,2] | 4 | NULL | true
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL
-- @manual
SELECT '{"a":1,"A":2}':a;
--! AMBIGUOUS_REFERENCE_TO_FIELDS
-- @manual
SELECT id:a FROM j;
--! COLUMN_IS_NOT_VARIANT_TYPE
