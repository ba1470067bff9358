-- Reading and writing JSON.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, '{"a": 1, "b": {"c": [1, 2.50, "x\\ty"], "d": null}, "e": [{"f": 1}, {"f": [2, 3]}, {}], "g h": true}'), (2, '{"a": "caf\\u00e9 and a long tail", "e": [{"f": "only"}]}'), (3, '[1, [2], {"a": 3}]'), (4, '{"a": 1, "b": '), (5, ''), (6, NULL), (7, "{'a': 1e2}"), (8, 'null'), (9, '{"a": 01}') AS t(id, j);

SELECT id, get_json_object(j, '$.a') AS a, get_json_object(j, '$.b') AS b, get_json_object(j, '$.b.c[2]') AS c, get_json_object(j, '$.b.d') AS d, get_json_object(j, "$['g h']") AS g, get_json_object(j, '$') AS whole FROM t;
--> id int | a string | b string | c string | d string | g string | whole string
--> 1 | 1 | {"c":[1,2.5,"x\\ty"],"d":null} | x\x09y | NULL | true | {"a":1,"b":{"c":[1,2.5,"x\\ty"],"d":null},"e":[{"f":1},{"f":[2,3]},{}],"g h":true}
--> 2 | café and a long tail | NULL | NULL | NULL | NULL | {"a":"café and a long tail","e":[{"f":"only"}]}
--> 3 | NULL | NULL | NULL | NULL | NULL | [1,[2],{"a":3}]
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL
--> 5 | NULL | NULL | NULL | NULL | NULL | NULL
--> 6 | NULL | NULL | NULL | NULL | NULL | NULL
--> 7 | 100.0 | NULL | NULL | NULL | NULL | {"a":100.0}
--> 8 | NULL | NULL | NULL | NULL | NULL | null
--> 9 | NULL | NULL | NULL | NULL | NULL | NULL

SELECT id, get_json_object(j, '$.e[*].f') AS a, get_json_object(j, '$[*]') AS b, get_json_object(j, '$[*][*]') AS c, get_json_object(j, '$[1][*]') AS d, get_json_object(j, 'a') AS e, get_json_object(j, concat('$[', id - 1, '].a')) AS f FROM t;
--> id int | a string | b string | c string | d string | e string | f string
--> 1 | [1,[2,3]] | NULL | NULL | NULL | NULL | NULL
--> 2 | "only" | NULL | NULL | NULL | NULL | NULL
--> 3 | NULL | [1,[2],{"a":3}] | [1,2,{"a":3}] | [2] | NULL | 3
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL
--> 5 | NULL | NULL | NULL | NULL | NULL | NULL
--> 6 | NULL | NULL | NULL | NULL | NULL | NULL
--> 7 | NULL | NULL | NULL | NULL | NULL | NULL
--> 8 | NULL | NULL | NULL | NULL | NULL | NULL
--> 9 | NULL | NULL | NULL | NULL | NULL | NULL

SELECT id, json_array_length(j), json_object_keys(j) FROM t;
--> id int | json_array_length(j) int | json_object_keys(j) array<string>
--> 1 | NULL | [a, b, e, g h]
--> 2 | NULL | [a, e]
--> 3 | 3 | NULL
--> 4 | NULL | NULL
--> 5 | NULL | NULL
--> 6 | NULL | NULL
--> 7 | NULL | [a]
--> 8 | NULL | NULL
--> 9 | NULL | NULL

SELECT id, from_json(j, 'a INT, b STRUCT<c: ARRAY<STRING>>, `g h` BOOLEAN') FROM t;
--> id int | from_json(j) struct<a:int,b:struct<c:array<string>>,g h:boolean>
--> 1 | {1, {[1, 2.5, x\x09y]}, true}
--> 2 | {null, null, null}
--> 3 | {null, null, null}
--> 4 | {null, null, null}
--> 5 | NULL
--> 6 | NULL
--> 7 | {null, null, null}
--> 8 | {null, null, null}
--> 9 | {null, null, null}

SELECT id, from_json(j, 'STRUCT<a: STRING, b: STRING, e: ARRAY<STRUCT<f: INT>>>') AS s FROM t;
--> id int | s struct<a:string,b:string,e:array<struct<f:int>>>
--> 1 | {1, {"c":[1,2.5,"x\\ty"],"d":null}, [{1}, {null}, {null}]}
--> 2 | {café and a long tail, null, [{null}]}
--> 3 | {null, null, null}
--> 4 | {null, null, null}
--> 5 | NULL
--> 6 | NULL
--> 7 | {100.0, null, null}
--> 8 | {null, null, null}
--> 9 | {null, null, null}

SELECT id, from_json(j, 'MAP<STRING, STRING>') AS m, from_json(j, 'ARRAY<STRING>') AS l, from_json(j, 'ARRAY<STRUCT<a: DOUBLE>>') AS s, from_json(j, 'ARRAY<INT>') AS n FROM t;
--> id int | m map<string,string> | l array<string> | s array<struct<a:double>> | n array<int>
--> 1 | {a -> 1, b -> {"c":[1,2.5,"x\\ty"],"d":null}, e -> [{"f":1},{"f":[2,3]},{}], g h -> true} | NULL | [{1.0}] | NULL
--> 2 | {a -> café and a long tail, e -> [{"f":"only"}]} | NULL | [{null}] | NULL
--> 3 | NULL | [1, [2], {"a":3}] | NULL | NULL
--> 4 | NULL | NULL | NULL | NULL
--> 5 | NULL | NULL | NULL | NULL
--> 6 | NULL | NULL | NULL | NULL
--> 7 | {a -> 100.0} | NULL | [{100.0}] | NULL
--> 8 | NULL | NULL | NULL | NULL
--> 9 | NULL | NULL | NULL | NULL

SELECT from_json('{"d": "2024-02-29", "t": "2024-02-29T01:02:03+01:00", "u": 86400, "n": "1.255", "f": "NaN", "y": 300, "b": "aGk="}', 'd DATE, t TIMESTAMP, u TIMESTAMP, n DECIMAL(4, 2), f FLOAT, y TINYINT, b BINARY') AS s;
--> s struct<d:date,t:timestamp,u:timestamp,n:decimal(4,2),f:float,y:tinyint,b:binary>
--> {2024-02-29, 2024-02-29 00:02:03, 1970-01-02 00:00:00, 1.26, NaN, null, hi}

SELECT from_json('{"t": "29/02/2024"}', 't TIMESTAMP', map('timestampFormat', 'dd/MM/yyyy')) AS s;
--> s struct<t:timestamp>
--> {2024-02-29 00:00:00}

SELECT from_json('{"a": "x"}', 'a INT', map('mode', 'FAILFAST'));
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION

SELECT from_json('{}', 'a WHOLE');
--! PARSE_SYNTAX_ERROR

SELECT from_json('1', 'INT');
--! DATATYPE_MISMATCH.INVALID_JSON_SCHEMA

SELECT to_json(named_struct('a', 1, 'n', NULL, 's', 'q"\n\u0001é', 'l', array(1.50, NULL), 'm', map(1, NULL), 'f', array(1e10, double('NaN')), 'b', X'6869')) AS j;
--> j string
--> {"a":1,"s":"q\\"\\n\\u0001é","l":[1.50,null],"m":{"1":null},"f":[1.0E10,"NaN"],"b":"aGk="}

SELECT to_json(named_struct('d', DATE'2024-02-29', 't', TIMESTAMP'2024-02-29 01:02:03.456789', 'n', TIMESTAMP_NTZ'2024-02-29', 'i', INTERVAL 1 DAY)) AS j;
--> j string
--> {"d":"2024-02-29","t":"2024-02-29T01:02:03.456Z","n":"2024-02-29T00:00:00.000","i":"INTERVAL '1' DAY"}

SELECT to_json(array(named_struct('d', DATE'2024-02-29', 'n', NULL)), map('dateFormat', 'dd/MM', 'ignoreNullFields', 'false')), to_json(map('a', struct(1)));
--> to_json(array(named_struct(d, DATE '2024-02-29', n, NULL))) string | to_json(map(a, struct(1))) string
--> [{"d":"29/02","n":null}] | {"a":{"col1":1}}

SELECT to_json(1);
--! DATATYPE_MISMATCH.INVALID_JSON_SCHEMA

SELECT schema_of_json('{"b": [1, 2.5], "a": [{"x": null}, {"y z": true}], "c": 99999999999999999999, "d": [], "e": {}}') AS s;
--> s string
--> STRUCT<a: ARRAY<STRUCT<x: STRING, `y z`: BOOLEAN>>, b: ARRAY<DOUBLE>, c: DECIMAL(20,0), d: ARRAY<STRING>>

SELECT id, json_tuple(j, 'a', 'b', string(NULL), 'a') FROM t;
--> id int | c0 string | c1 string | c2 string | c3 string
--> 1 | 1 | {"c":[1,2.5,"x\\ty"],"d":null} | NULL | 1
--> 2 | café and a long tail | NULL | NULL | café and a long tail
--> 3 | NULL | NULL | NULL | NULL
--> 4 | NULL | NULL | NULL | NULL
--> 5 | NULL | NULL | NULL | NULL
--> 6 | NULL | NULL | NULL | NULL
--> 7 | 100.0 | NULL | NULL | 100.0
--> 8 | NULL | NULL | NULL | NULL
--> 9 | NULL | NULL | NULL | NULL

SELECT from_json('{"a": 1, "b": [1, "x"], "c": {"k": "x"}, "d": "", "e": 1.0, "f": "1", "A": 5}', 'a INT, b ARRAY<INT>, c MAP<STRING, INT>, d INT, e INT, f BIGINT') AS s, from_json('{"a": 1} tail', 'a INT') AS t, from_json('[{"a": 1}]', 'a INT') AS u, from_json('{"a": 1, "b": x}', 'a INT, b INT') AS v;
--> s struct<a:int,b:array<int>,c:map<string,int>,d:int,e:int,f:bigint> | t struct<a:int> | u struct<a:int> | v struct<a:int,b:int>
--> {1, null, null, null, null, null} | {1} | {null} | {null, null}

SELECT get_json_object('[null]', '$[0]') AS a, get_json_object('{"a": ""}', '$.a') AS b, get_json_object('{"a": 1, "a": 2}', '$.a') AS c, get_json_object('{"a": 12345678901234567890.10}', '$.a') AS d, get_json_object('"x"', '$') AS e, get_json_object('{"a": [{"b": "x"}]}', '$.a[*].b') AS f, get_json_object('{"a": 1}', '$.*') AS g, get_json_object('{"a": NaN}', '$.a') AS h;
--> a string | b string | c string | d string | e string | f string | g string | h string
--> null | '' | 1 | 1.2345678901234567E19 | x | "x" | NULL | NULL

SELECT from_json('{"a":x}', 'a INT, _corrupt_record STRING') AS x;
--> x struct<a:int,_corrupt_record:string>
--> {null, {"a":x}}

SELECT from_json('{"a":"1,000.5","t":"2024-01-01 01:02:03","d":"2024-01-01T10:00:00","y":200,"b":"true","e":1e3}', 'a DECIMAL(6,1), t TIMESTAMP_NTZ, d DATE, y TINYINT, b BOOLEAN, e DECIMAL(6,1)') AS x;
--> x struct<a:decimal(6,1),t:timestamp_ntz,d:date,y:tinyint,b:boolean,e:decimal(6,1)>
--> {1000.5, 2024-01-01 01:02:03, 2024-01-01, -56, null, 1000.0}

SELECT to_json(named_struct('a', 1e-7, 'b', 1.5F, 'c', 0.00000001, 'd', 100BD, 'e', array(), 'f', NULL, 'g', '/\u007f', 'h', named_struct('x', NULL))) AS j;
--> j string
--> {"a":1.0E-7,"b":1.5,"c":1E-8,"d":100,"e":[],"g":"/\x7F","h":{}}

SELECT to_json(map(INTERVAL 1 DAY, 1)) a, to_json(map(INTERVAL 1 YEAR, 1)) b;
--> a string | b string
--> {"86400000000":1} | {"12":1}
