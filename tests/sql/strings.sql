-- String functions, LIKE, regular expressions, encodings and hashes.

CREATE TEMP VIEW t AS SELECT * FROM VALUES
    (''),
    ('a,b,,c'),
    ('  Spark SQL '),
    ('aaa.bbb.ccc.ddd.eee'),
    ('héllo wörld ßΣ'),
    ('日本語😀'),
    (NULL) AS t(s);

SELECT length(s) AS a, octet_length(s) AS b, bit_length(s) AS c, upper(s) AS d, lower(s) AS e, initcap(s) AS f,
       reverse(s) AS g, ascii(s) AS h, soundex(s) AS i, mask(s) AS j
FROM t;
--> a int | b int | c int | d string | e string | f string | g string | h int | i string | j string
--> 0 | 0 | 0 | '' | '' | '' | '' | 0 | '' | ''
--> 6 | 6 | 48 | A,B,,C | a,b,,c | A,b,,c | c,,b,a | 97 | A120 | x,x,,x
--> 12 | 12 | 96 | \x20 SPARK SQL\x20 | \x20 spark sql\x20 | \x20 Spark Sql\x20 | \x20LQS krapS \x20 | 32 | \x20 Spark SQL\x20 | \x20 Xxxxx XXX\x20
--> 19 | 19 | 152 | AAA.BBB.CCC.DDD.EEE | aaa.bbb.ccc.ddd.eee | Aaa.bbb.ccc.ddd.eee | eee.ddd.ccc.bbb.aaa | 97 | A123 | xxx.xxx.xxx.xxx.xxx
--> 14 | 18 | 144 | HÉLLO WÖRLD SSΣ | héllo wörld ßς | Héllo Wörld Ssς | Σß dlröw olléh | 104 | H464 | xxxxx xxxxx xX
--> 4 | 13 | 104 | 日本語😀 | 日本語😀 | 日本語😀 | 😀語本日 | 26085 | 日本語😀 | 日本語😀
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT substring(s, 2, 3) AS a, substring(s, -3) AS b, substring(s, -8, 4) AS c, substring(s, 0, 1) AS d,
       left(s, 2) AS e, right(s, 2) AS f, overlay(s PLACING '_' FROM 2 FOR 2) AS g, trim(s) AS h, ltrim(s) AS i,
       trim(TRAILING 'eΣ😀' FROM s) AS j
FROM t;
--> a string | b string | c string | d string | e string | f string | g string | h string | i string | j string
--> '' | '' | '' | '' | '' | '' | _ | '' | '' | ''
--> ,b, | ,,c | a, | a | a, | ,c | a_,,c | a,b,,c | a,b,,c | a,b,,c
--> \x20Sp | QL\x20 | ark\x20 | \x20 | \x20\x20 | L\x20 | \x20_park SQL\x20 | Spark SQL | Spark SQL\x20 | \x20 Spark SQL\x20
--> aa. | eee | .ddd | a | aa | ee | a_.bbb.ccc.ddd.eee | aaa.bbb.ccc.ddd.eee | aaa.bbb.ccc.ddd.eee | aaa.bbb.ccc.ddd.
--> éll | \x20ßΣ | wörl | h | hé | ßΣ | h_lo wörld ßΣ | héllo wörld ßΣ | héllo wörld ßΣ | héllo wörld ß
--> 本語😀 | 本語😀 | '' | 日 | 日本 | 語😀 | 日_😀 | 日本語😀 | 日本語😀 | 日本語
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT instr(s, 'ö') AS a, locate('b', s, 6) AS b, locate('', s) AS c, contains(s, 'c.d') AS d,
       startswith(s, 'aaa.b') AS e, endswith(s, '😀') AS f, find_in_set('c', s) AS g,
       levenshtein(s, 'hello world') AS h, levenshtein(s, 'abc', 3) AS i
FROM t;
--> a int | b int | c int | d boolean | e boolean | f boolean | g int | h int | i int
--> 0 | 0 | 1 | false | false | false | 0 | 11 | 3
--> 0 | 0 | 1 | false | false | false | 4 | 11 | 3
--> 0 | 0 | 1 | false | false | false | 0 | 12 | -1
--> 0 | 6 | 1 | true | true | false | 0 | 18 | -1
--> 8 | 0 | 1 | false | false | false | 0 | 5 | -1
--> 0 | 0 | 1 | false | false | true | 0 | 11 | -1
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT substring_index(s, '.', 2) AS a, substring_index(s, '.', -2) AS b, split_part(s, ',', 2) AS c,
       split_part(s, '.', -2) AS d, replace(s, 'l', '<>') AS e, translate(s, 'abö', '1') AS f,
       translate(s, 'ab.', '12') AS g
FROM t;
--> a string | b string | c string | d string | e string | f string | g string
--> '' | '' | '' | '' | '' | '' | ''
--> a,b,,c | a,b,,c | b | '' | a,b,,c | 1,,,c | 1,2,,c
--> \x20 Spark SQL\x20 | \x20 Spark SQL\x20 | '' | '' | \x20 Spark SQL\x20 | \x20 Sp1rk SQL\x20 | \x20 Sp1rk SQL\x20
--> aaa.bbb | ddd.eee | '' | ddd | aaa.bbb.ccc.ddd.eee | 111..ccc.ddd.eee | 111222cccdddeee
--> héllo wörld ßΣ | héllo wörld ßΣ | '' | '' | hé<><>o wör<>d ßΣ | héllo wrld ßΣ | héllo wörld ßΣ
--> 日本語😀 | 日本語😀 | '' | '' | 日本語😀 | 日本語😀 | 日本語😀
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT s || 1 || s AS a, concat_ws('-', s, NULL, 'z') AS b, concat_ws('+', s, s, s) AS c,
       concat_ws('', array(s, 'y'), 2) AS d, lpad(s, 7, 'é*') AS e, rpad(s, 5) AS f, repeat(left(s, 1), 3) AS g,
       quote(s) AS h, elt(2, 'x', s) AS i
FROM t;
--> a string | b string | c string | d string | e string | f string | g string | h string | i string
--> 1 | -z | ++ | y2 | é*é*é*é | \x20   \x20 | '' | \'' | ''
--> a,b,,c1a,b,,c | a,b,,c-z | a,b,,c+a,b,,c+a,b,,c | a,b,,cy2 | éa,b,,c | a,b,, | aaa | 'a,b,,c' | a,b,,c
--> \x20 Spark SQL 1  Spark SQL\x20 | \x20 Spark SQL -z | \x20 Spark SQL +  Spark SQL +  Spark SQL\x20 | \x20 Spark SQL y2 | \x20 Spark | \x20 Spa | \x20 \x20 | '  Spark SQL ' | \x20 Spark SQL\x20
--> aaa.bbb.ccc.ddd.eee1aaa.bbb.ccc.ddd.eee | aaa.bbb.ccc.ddd.eee-z | aaa.bbb.ccc.ddd.eee+aaa.bbb.ccc.ddd.eee+aaa.bbb.ccc.ddd.eee | aaa.bbb.ccc.ddd.eeey2 | aaa.bbb | aaa.b | aaa | 'aaa.bbb.ccc.ddd.eee' | aaa.bbb.ccc.ddd.eee
--> héllo wörld ßΣ1héllo wörld ßΣ | héllo wörld ßΣ-z | héllo wörld ßΣ+héllo wörld ßΣ+héllo wörld ßΣ | héllo wörld ßΣy2 | héllo w | héllo | hhh | 'héllo wörld ßΣ' | héllo wörld ßΣ
--> 日本語😀1日本語😀 | 日本語😀-z | 日本語😀+日本語😀+日本語😀 | 日本語😀y2 | é*é日本語😀 | 日本語😀\x20 | 日日日 | '日本語😀' | 日本語😀
--> NULL | z | '' | y2 | NULL | NULL | NULL | NULL | NULL

SELECT s LIKE '%' AS a, s LIKE '' AS b, s LIKE 'a%' AS c, s LIKE '%c' AS d, s LIKE '%S%L%' AS e, s LIKE '日_語_' AS f,
       s LIKE '%.c_c.%e' AS g, s LIKE '%_%_' AS h, s ILIKE '%WÖ%' AS i, 'a,b,,c' LIKE s AS j,
       s || '%' LIKE '%c!%' ESCAPE '!' AS k
FROM t;
--> a boolean | b boolean | c boolean | d boolean | e boolean | f boolean | g boolean | h boolean | i boolean | j boolean | k boolean
--> true | true | false | false | false | false | false | false | false | false | false
--> true | false | true | true | false | false | false | true | false | true | true
--> true | false | false | false | true | false | false | true | false | false | false
--> true | false | true | false | false | false | true | true | false | false | false
--> true | false | false | false | false | false | false | true | true | false | false
--> true | false | false | false | false | true | false | true | false | false | false
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT s RLIKE '(?i)sql\\s$' AS a, s RLIKE '\\.d' AS b, regexp_extract(s, '(\\w+)\\.(b+)', 2) AS c,
       regexp_extract_all(s, '[a-z&&[^aeiou]]+', 0) AS d, regexp_count(s, '\\p{Alpha}') AS e,
       regexp_instr(s, '\\u00f6') AS f, regexp_substr(s, 'l+') AS g
FROM t;
--> a boolean | b boolean | c string | d array<string> | e int | f int | g string
--> false | false | '' | [] | 0 | 0 | NULL
--> false | false | '' | [b, c] | 3 | 0 | NULL
--> true | false | '' | [p, rk] | 8 | 0 | NULL
--> false | true | bbb | [bbb, ccc, ddd] | 15 | 0 | NULL
--> false | false | '' | [h, ll, w, rld] | 8 | 8 | ll
--> false | false | '' | [] | 0 | 0 | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT regexp_replace(s, '(\\w)\\1', '<$1>') AS a, regexp_replace(left(s, 3), 'x*', '-') AS b,
       regexp_replace(s, 'a', '\\$', 2) AS c, split(s, ',') AS d, split(s, '[.,]', 3) AS e,
       split(left(s, 3), '') AS f, 'a.b' RLIKE left(s, 1) AS g
FROM t;
--> a string | b string | c string | d array<string> | e array<string> | f array<string> | g boolean
--> '' | - | '' | [] | [] | [] | true
--> a,b,,c | -a-,-b- | a,b,,c | [a, b, , c] | [a, b, ,c] | [a, ,, b] | true
--> \x20 Spark SQL\x20 | - - -S- | \x20 Sp$rk SQL\x20 | [  Spark SQL ] | [  Spark SQL ] | [ ,  , S] | false
--> <a>a.<b>b.<c>c.<d>d.<e>e | -a-a-a- | a$$.bbb.ccc.ddd.eee | [aaa.bbb.ccc.ddd.eee] | [aaa, bbb, ccc.ddd.eee] | [a, a, a] | true
--> hé<l>o wörld ßΣ | -h-é-l- | héllo wörld ßΣ | [héllo wörld ßΣ] | [héllo wörld ßΣ] | [h, é, l] | false
--> 日本語😀 | -日-本-語- | 日本語😀 | [日本語😀] | [日本語😀] | [日, 本, 語] | false
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT hex(s) AS a, base64(s) AS b, string(unbase64(base64(s))) = s AS c, string(unhex(hex(s))) = s AS d,
       hex(encode(left(s, 4), 'utf-16')) AS e, decode(encode(s, 'utf-32'), 'utf-32') = s AS f,
       url_decode(url_encode(s)) = s AS g
FROM t;
--> a string | b string | c boolean | d boolean | e string | f boolean | g boolean
--> '' | '' | true | true | '' | true | true
--> 612C622C2C63 | YSxiLCxj | true | true | FEFF0061002C0062002C | true | true
--> 2020537061726B2053514C20 | ICBTcGFyayBTUUwg | true | true | FEFF0020002000530070 | true | true
--> 6161612E6262622E6363632E6464642E656565 | YWFhLmJiYi5jY2MuZGRkLmVlZQ== | true | true | FEFF006100610061002E | true | true
--> 68C3A96C6C6F2077C3B6726C6420C39FCEA3 | aMOpbGxvIHfDtnJsZCDDn86j | true | true | FEFF006800E9006C006C | true | true
--> E697A5E69CACE8AA9EF09F9880 | 5pel5pys6Kqe8J+YgA== | true | true | FEFF65E5672C8A9ED83DDE00 | true | true
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT hash(s) AS a, xxhash64(s) AS b, crc32(s) AS c, md5(s) AS d, left(sha1(s), 12) AS e,
       left(sha2(s, 256), 12) AS f, right(sha2(s, 384), 12) AS g, url_encode(left(s, 7)) AS h
FROM t;
--> a int | b bigint | c bigint | d string | e string | f string | g string | h string
--> 142593372 | -7444071767201028348 | 0 | d41d8cd98f00b204e9800998ecf8427e | da39a3ee5e6b | e3b0c44298fc | d2f14898b95b | ''
--> -1646288774 | 5975297486490273676 | 1000956953 | e25525e3d41f57be29ab0ecf3365ba14 | bbe0c2e8d183 | 11fa270fc075 | 586f87a9e606 | a%2Cb%2C%2Cc
--> -2084056240 | -7645166397048181525 | 1356339566 | 9141a0d3c481c79a224be51040197876 | bb824dd8aa88 | ead51701c24b | 57811f53b050 | ++Spark
--> -1362044550 | -6266376720808747495 | 1692191151 | 69d07763ec0653b30427be09daee310c | 3203101a7023 | d81aa8157168 | 8cd9e57e3b53 | aaa.bbb
--> 650754267 | -1353041435308257578 | 570477832 | f92e7f80def40ec96646aede9881fb93 | 7f838f28db21 | e9134f34e2c0 | 470b7c31796c | h%C3%A9llo+w
--> 491861466 | -7076192043705070125 | 2955742337 | ac48e57780120a9761076648ffb8049c | 1b3d5fdf2503 | 94817f310837 | 862cba78dacb | %E6%97%A5%E6%9C%AC%E8%AA%9E%F0%9F%98%80
--> 42 | 42 | NULL | NULL | NULL | NULL | NULL | NULL

SELECT hash(1Y, 2L, -0.0D, 1.5F, true, NULL) AS a, xxhash64(1, 2L, DATE'2020-01-01', 12.5) AS b,
       hash(-12345678901234567890.1) AS c, xxhash64(array(1, NULL), struct('a', 2)) AS d;
--> a int | b bigint | c int | d bigint
--> 1518350421 | -5304724149813762923 | 579886331 | 4450643625805672383

SELECT chr(233) AS a, chr(-1) AS b, space(2) AS c, upper('ﬁǆ') AS d, lower('İΑΣ ΑΣΑ') AS e,
       luhn_check('79927398713') AS f, is_valid_utf8(string(X'61C2')) AS g,
       make_valid_utf8(string(X'61C262E282')) AS h, try_validate_utf8(string(X'80')) AS i,
       length(base64(repeat('x', 100))) AS j, try_to_binary('xy') AS k, hex(lpad(X'01', 3)) AS l;
--> a string | b string | c string | d string | e string | f boolean | g boolean | h string | i string | j int | k binary | l string
--> é | '' | \x20\x20 | FIǄ | i̇ας ασα | true | false | a�b� | NULL | 138 | NULL | 000001

SELECT hex(aes_encrypt('Spark', '0000111122223333', 'ECB')) AS a,
       hex(aes_encrypt('Spark', '0000111122223333', 'GCM', 'DEFAULT', X'000102030405060708090A0B', 'more')) AS b,
       string(aes_decrypt(aes_encrypt('Spark', repeat('k', 32), 'CBC'), repeat('k', 32), 'CBC')) AS c,
       try_aes_decrypt(aes_encrypt('Spark', repeat('k', 24)), repeat('j', 24)) AS d;
--> a string | b string | c string | d binary
--> 348FF37EBDE05B7880BA339068FBDA5E | 000102030405060708090A0BECD027F33F5077A11F7B7C77D97EB11F1DBDBEF0B5 | Spark | NULL

SELECT s LIKE 'a\\b' FROM t;
--! INVALID_FORMAT.ESC_IN_THE_MIDDLE

SELECT s RLIKE '(' FROM t;
--! INVALID_PARAMETER_VALUE.PATTERN

SELECT regexp_extract(s, 'a', 1) FROM t;
--! INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX

SELECT regexp_replace(s, 'a', '$2') FROM t;
--! INVALID_REGEXP_REPLACE

SELECT split_part(s, ',', 0) FROM t;
--! INVALID_INDEX_OF_ZERO

SELECT elt(3, s) FROM t;
--! INVALID_ARRAY_INDEX

SELECT encode(s, 'us-ascii') FROM t;
--! MALFORMED_CHARACTER_CODING

SELECT encode(s, 'ebcdic') FROM t;
--! INVALID_PARAMETER_VALUE.CHARSET

SELECT to_binary(s) FROM t;
--! CONVERSION_INVALID_INPUT

SELECT url_decode('%z');
--! CANNOT_DECODE_URL

SELECT hash(map(1, 2));
--! DATATYPE_MISMATCH.HASH_MAP_TYPE

SELECT aes_encrypt('a', 'short');
--! INVALID_PARAMETER_VALUE.AES_KEY_LENGTH

CREATE TEMP VIEW urls AS SELECT * FROM VALUES
    ('http://me:pw@spark.apache.org:80/a/b?q=1&r=&s=3#top'),
    ('https://a_b.com'),
    ('mailto:x@y.z'),
    ('/relative?s=%20'),
    ('http://[::1]:8/x'),
    ('not valid') AS t(u);

SELECT try_parse_url(u, 'PROTOCOL') AS a, try_parse_url(u, 'HOST') AS b, try_parse_url(u, 'AUTHORITY') AS c,
       try_parse_url(u, 'USERINFO') AS d, try_parse_url(u, 'PATH') AS e, try_parse_url(u, 'FILE') AS f,
       try_parse_url(u, 'REF') AS g, try_parse_url(u, 'QUERY', 's') AS h
FROM urls;
--> a string | b string | c string | d string | e string | f string | g string | h string
--> http | spark.apache.org | me:pw@spark.apache.org:80 | me:pw | /a/b | /a/b?q=1&r=&s=3 | top | 3
--> https | NULL | a_b.com | NULL | '' | '' | NULL | NULL
--> mailto | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | /relative | /relative?s=%20 | NULL | %20
--> http | [::1] | [::1]:8 | NULL | /x | /x | NULL | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT parse_url(u, 'HOST') FROM urls;
--! INVALID_URL

CREATE TEMP VIEW amounts AS SELECT * FROM VALUES
    (0.00, 0.015D, 42),
    (-0.50, 12332.125D, -1234567),
    (12454.80, -1e10D, NULL) AS t(m, x, n);

SELECT to_char(m, '99G999D99S') AS a, to_char(m, 'S$00,000.00') AS b, to_char(m, '999.9PR') AS c,
       to_char(m, 'MI99999.9') AS d, format_number(x, 2) AS e, format_number(m, 0) AS f,
       format_number(x, '$#,##0.0#') AS g
FROM amounts;
--> a string | b string | c string | d string | e string | f string | g string
--> \x20    0.00+ | +$00,000.00 | \x20 0.0 \x20 | \x20    0.0 | 0.01 | 0 | $0.01
--> \x20    0.50- | -$00,000.50 | \x20  <.5> | \x20    -.5 | 12,332.12 | -0 | $12,332.12
--> 12,454.80+ | +$12,454.80 | ###.# \x20 | \x2012454.8 | -10,000,000,000.00 | 12,455 | -$10,000,000,000.0

SELECT format_string('%5d|%-6s|%,d|%x', n, m, n, n) AS a, format_string('%.2f %10.3e %g %1$08.1f %%', x, x, x) AS b,
       printf('%b %S %.1s', n, 'a', 'bc') AS c
FROM amounts;
--> a string | b string | c string
--> \x20  42\x7C0.00  \x7C42\x7C2a | 0.02  1.500e-02 0.0150000 000000.0 % | true A b
--> -1234567\x7C-0.50 \x7C-1,234,567\x7Cffed2979 | 12332.13  1.233e+04 12332.1 012332.1 % | true A b
--> \x20null\x7C12454.80\x7Cnull\x7Cnull | -10000000000.00 -1.000e+10 -1.00000e+10 -10000000000.0 % | false A b

SELECT to_number('12,454.8-', '99,999.9S') AS a, to_number('$078.1', '$000.00') AS b, to_number('<12>', '99PR') AS c,
       try_to_number('45', '000') AS d, try_to_number('1,2', '999') AS e;
--> a decimal(6,1) | b decimal(5,2) | c decimal(2,0) | d decimal(3,0) | e decimal(3,0)
--> -12454.8 | 78.10 | -12 | NULL | NULL

SELECT to_number('x', '9');
--! INVALID_FORMAT.MISMATCH_INPUT

SELECT to_char(1, '9.9.9');
--! INVALID_FORMAT.WRONG_NUM_TOKEN

SELECT regexp_count(s, '\\b') AS a, regexp_count(s, '\\Bl') AS b, s RLIKE '(?i)HÉ+' AS c, s RLIKE '(?iu)HÉ+' AS d,
       s RLIKE '(?U)^\\w+ ' AS e
FROM t;
--> a int | b int | c boolean | d boolean | e boolean
--> 0 | 0 | false | false | false
--> 6 | 0 | false | false | false
--> 4 | 0 | false | false | false
--> 10 | 0 | false | false | false
--> 6 | 3 | false | true | true
--> 2 | 0 | false | false | false
--> NULL | NULL | NULL | NULL | NULL
