-- CSV.
SELECT x, from_csv(x, 'a STRING, b STRING, c STRING') r
FROM VALUES 'a,"",c', ' a , "b" ,c ', '"a\\"b",c\\,d', '"a"b,c', '"a,b', 'a"b,c', '"a\\\\b","a\\nb"', '"a\nb",c', '"a" ,b',
    '"a""b,c",d', ',', '', NULL, '"' AS t(x);
--> x string | r struct<a:string,b:string,c:string>
--> a,"",c | {a, null, c}
--> \x20a , "b" ,c\x20 | { a ,  "b" , c }
--> "a\\"b",c\\,d | {a"b, c\\, d}
--> "a"b,c | {"a"b, c, null}
--> "a,b | {a,b, null, null}
--> a"b,c | {a"b, c, null}
--> "a\\\\b","a\\nb" | {a\\b, a\\nb, null}
--> "a\x0Ab",c | {a\x0Ab, c, null}
--> "a" ,b | {a, b, null}
--> "a""b,c",d | {"a""b, c", d}
--> , | {null, null, null}
--> '' | {null, null, null}
--> NULL | NULL
--> " | {", null, null}
SELECT x, from_csv(concat_ws(';', x, x, x, x, x, x), 'i INT, d DOUBLE, n DECIMAL(6,1), b BOOLEAN, t DATE, s TIMESTAMP', map('sep', ';')) r
FROM VALUES '1', ' 1', '1.25', '1,000', 'TRUE', 't', 'NaN', '-Inf', 'inf', '2024-01-02T03:04:05Z', '1e2' AS t(x);
--> x string | r struct<i:int,d:double,n:decimal(6,1),b:boolean,t:date,s:timestamp>
--> 1 | {1, 1.0, 1.0, null, null, null}
--> \x201 | {null, 1.0, null, null, null, null}
--> 1.25 | {null, 1.25, 1.3, null, null, null}
--> 1,000 | {null, null, 1000.0, null, null, null}
--> TRUE | {null, null, null, true, null, null}
--> t | {null, null, null, null, null, null}
--> NaN | {null, NaN, null, null, null, null}
--> -Inf | {null, -Infinity, null, null, null, null}
--> inf | {null, null, null, null, null, null}
--> 2024-01-02T03:04:05Z | {null, null, null, null, 2024-01-02, 2024-01-02 03:04:05}
--> 1e2 | {null, 100.0, 100.0, null, null, null}
SELECT from_csv(x, 'a INT, _corrupt_record STRING, b INT') r FROM VALUES '1,2', 'x,2', '1', '1,2,3' AS t(x);
--> r struct<a:int,_corrupt_record:string,b:int>
--> {1, null, 2}
--> {null, x,2, 2}
--> {1, 1, null}
--> {1, 1,2,3, 2}
SELECT from_csv('26/08/2015||NA|| x ||"a""b"', 't TIMESTAMP, n STRING, s STRING, q STRING',
    map('timestampFormat', 'dd/MM/yyyy', 'delimiter', '||', 'nullValue', 'NA', 'ignoreLeadingWhiteSpace', 'true', 'escape', '"')) r;
--> r struct<t:timestamp,n:string,s:string,q:string>
--> {2015-08-26 00:00:00, null, x , a"b}
SELECT from_csv('x', 'a INT', map('mode', 'FAILFAST'));
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
SELECT from_csv('x', 'a INT', map('mode', 'DROPMALFORMED'));
--! PARSE_MODE_UNSUPPORTED
SELECT from_csv('x', 'a ARRAY<INT>');
--! UNSUPPORTED_DATATYPE
SELECT to_csv(struct('#', 'a,b', 'q"r', '', NULL, ' s ', 'a\\b', 'a\\b,', 'l\nm', 1.50, 1e10, DATE'2024-01-02',
    TIMESTAMP'2024-01-02 03:04:05', X'4142', array(1, NULL), map('a', 1), struct(1, 'x'), 0.00000001)) r;
--> r string
--> "#","a,b","q\\"r","",,s,a\\b,"a\\\\b,","l\x0Am",1.50,1.0E10,2024-01-02,2024-01-02T03:04:05.000Z,[41 42],"[1,]",{a -> 1},"{1, x}",1E-8
SELECT to_csv(struct('a', NULL, 1), map('sep', '\\t', 'nullValue', 'NA', 'quoteAll', 'true')) a, to_csv(struct('b"c'), map('escape', '"')) b;
--> a string | b string
--> "a"\x09"NA"\x09"1" | "b""c"
SELECT schema_of_csv('1,abc,1.5,3000000000,true,2024-01-02,2024-01-02 03:04:05,,99999999999999999999,2024-01') s;
--> s string
--> STRUCT<_c0: INT, _c1: STRING, _c2: DOUBLE, _c3: BIGINT, _c4: BOOLEAN, _c5: DATE, _c6: TIMESTAMP, _c7: STRING, _c8: DECIMAL(20,0), _c9: TIMESTAMP>

-- The options of JSON.
SELECT to_json(named_struct('a', array(1, 2), 'b', array(named_struct('d', 'x')), 'e', array(), 'f', map()), map('pretty', 'true')) r;
--> r string
--> {\x0A  "a" : [ 1, 2 ],\x0A  "b" : [ {\x0A    "d" : "x"\x0A  } ],\x0A  "e" : [ ],\x0A  "f" : { }\x0A}
SELECT from_json('{a:-01, /* c */ "b":"\\q//", // x\n "c":"\t"}', 'a INT, b STRING, c STRING',
    map('allowUnquotedFieldNames', 'true', 'allowNumericLeadingZeros', 'true', 'allowComments', 'true',
        'allowBackslashEscapingAnyCharacter', 'true', 'allowUnquotedControlChars', 'true')) r;
--> r struct<a:int,b:string,c:string>
--> {-1, q//, \x09}
SELECT from_json("{'a':1}", 'a INT', map('allowSingleQuotes', 'false')) a, from_json('{a:01}', 'a INT', map('allowComments', 'true')) b,
       from_json('{"a":NaN}', 'a DOUBLE', map('allowNonNumericNumbers', 'false')) c,
       from_json('x', 'a INT, bad STRING', map('columnNameOfCorruptRecord', 'bad')) d;
--> a struct<a:int> | b struct<a:int> | c struct<a:double> | d struct<a:int,bad:string>
--> {null} | {null} | {null} | {null, x}
SELECT from_json('{"a":[1]}', '{"type":"struct","fields":[{"name":"a","nullable":true,"metadata":{},
    "type":{"type":"array","elementType":"long","containsNull":true}}]}') r, from_json('{"a":1}', 'map<string,int>');
--> r struct<a:array<bigint>> | entries map<string,int>
--> {[1]} | {a -> 1}
SELECT schema_of_json('{"a":1,"c":true,"d":null}', map('primitivesAsString', 'true')) a,
       schema_of_json('[1.50,100.5]', map('prefersDecimal', 'true')) b,
       schema_of_json('{"a":1,"d":null,"e":[]}', map('dropFieldIfAllNull', 'true')) c, schema_of_json('[{}]') d;
--> a string | b string | c string | d string
--> STRUCT<a: STRING, c: STRING, d: STRING> | ARRAY<DECIMAL(5,2)> | STRUCT<a: BIGINT> | ARRAY<STRUCT<>>
-- @manual
SELECT from_json('{}', 'a INT', map('locale', 'de'));
--! UNSUPPORTED_FEATURE
