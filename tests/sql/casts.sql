-- The cast matrix, and how values are spelled.

SET time_zone = America/Los_Angeles;

CREATE TEMP VIEW numerals AS SELECT * FROM VALUES
    (' 12 '),
    ('+1'),
    ('-0'),
    ('1.5'),
    ('.5e1'),
    ('999.995'),
    ('2147483648'),
    ('1e40'),
    ('1d'),
    ('-inf'),
    ('NaN'),
    ('yes'),
    (''),
    ('0.1234567890123456789012345678901234567890123') AS t(s);

SELECT s, try_cast(s AS BOOLEAN) AS b, try_cast(s AS TINYINT) AS c, try_cast(s AS INT) AS d,
       try_cast(s AS BIGINT) AS e, try_cast(s AS FLOAT) AS f, try_cast(s AS DOUBLE) AS g,
       try_cast(s AS DECIMAL(5, 2)) AS h, try_cast(s AS DECIMAL(38, 37)) AS i
FROM numerals;
--> s string | b boolean | c tinyint | d int | e bigint | f float | g double | h decimal(5,2) | i decimal(38,37)
--> \x2012\x20 | NULL | 12 | 12 | 12 | 12.0 | 12.0 | 12.00 | NULL
--> +1 | NULL | 1 | 1 | 1 | 1.0 | 1.0 | 1.00 | 1.0000000000000000000000000000000000000
--> -0 | NULL | 0 | 0 | 0 | -0.0 | -0.0 | 0.00 | 0.0000000000000000000000000000000000000
--> 1.5 | NULL | NULL | NULL | NULL | 1.5 | 1.5 | 1.50 | 1.5000000000000000000000000000000000000
--> .5e1 | NULL | NULL | NULL | NULL | 5.0 | 5.0 | 5.00 | 5.0000000000000000000000000000000000000
--> 999.995 | NULL | NULL | NULL | NULL | 999.995 | 999.995 | NULL | NULL
--> 2147483648 | NULL | NULL | NULL | 2147483648 | 2.14748365E9 | 2.147483648E9 | NULL | NULL
--> 1e40 | NULL | NULL | NULL | NULL | Infinity | 1.0E40 | NULL | NULL
--> 1d | NULL | NULL | NULL | NULL | 1.0 | 1.0 | NULL | NULL
--> -inf | NULL | NULL | NULL | NULL | -Infinity | -Infinity | NULL | NULL
--> NaN | NULL | NULL | NULL | NULL | NaN | NaN | NULL | NULL
--> yes | true | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> '' | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> 0.1234567890123456789012345678901234567890123 | NULL | NULL | NULL | NULL | 0.12345679 | 0.12345678901234568 | 0.12 | 0.1234567890123456789012345678901234568

CREATE TEMP VIEW reals AS SELECT double(x) AS x FROM VALUES
    ('0.001'),
    ('9.99e-4'),
    ('9999999'),
    ('1e7'),
    ('-127.9'),
    ('0.575'),
    ('1.152921504606847e18'),
    ('9.223372036854776e18'),
    ('4.9e-324'),
    ('NaN') AS t(x);

SELECT x, float(x) AS b, boolean(x) AS c, try_cast(x AS TINYINT) AS d, try_cast(x AS BIGINT) AS e,
       try_cast(x AS DECIMAL(9, 2)) AS f, try_cast(x AS TIMESTAMP) AS g
FROM reals;
--> x double | b float | c boolean | d tinyint | e bigint | f decimal(9,2) | g timestamp
--> 0.001 | 0.001 | true | 0 | 0 | 0.00 | 1969-12-31 16:00:00.001
--> 9.99E-4 | 9.99E-4 | true | 0 | 0 | 0.00 | 1969-12-31 16:00:00.000999
--> 9999999.0 | 9999999.0 | true | NULL | 9999999 | 9999999.00 | 1970-04-26 10:46:39
--> 1.0E7 | 1.0E7 | true | NULL | 10000000 | NULL | 1970-04-26 10:46:40
--> -127.9 | -127.9 | true | -127 | -127 | -127.90 | 1969-12-31 15:57:52.1
--> 0.575 | 0.575 | true | 0 | 0 | 0.58 | 1969-12-31 16:00:00.575
--> 1.15292150460684698E18 | 1.1529215E18 | true | NULL | 1152921504606846976 | NULL | NULL
--> 9.223372036854776E18 | 9.223372E18 | true | NULL | 9223372036854775807 | NULL | NULL
--> 4.9E-324 | 0.0 | true | 0 | 0 | 0.00 | 1969-12-31 16:00:00
--> NaN | NaN | true | NULL | NULL | NULL | NULL

CREATE TEMP VIEW exact AS SELECT * FROM VALUES (0.000), (-1.995), (127.500), (12345678901234567890.125) AS t(x);

SELECT double(x) AS a, float(x) AS b, boolean(x) AS c, try_cast(x AS TINYINT) AS d, try_cast(x AS DECIMAL(4, 2)) AS e,
       CAST(x AS DECIMAL(38, 10)) AS f, try_cast(x AS INTERVAL MINUTE TO SECOND) AS g
FROM exact;
--> a double | b float | c boolean | d tinyint | e decimal(4,2) | f decimal(38,10) | g interval minute to second
--> 0.0 | 0.0 | false | 0 | 0.00 | 0.0000000000 | INTERVAL '00:00' MINUTE TO SECOND
--> -1.995 | -1.995 | true | -1 | -2.00 | -1.9950000000 | INTERVAL '-00:01.995' MINUTE TO SECOND
--> 127.5 | 127.5 | true | 127 | NULL | 127.5000000000 | INTERVAL '02:07.5' MINUTE TO SECOND
--> 1.2345678901234567E19 | 1.2345679E19 | true | NULL | NULL | 12345678901234567890.1250000000 | NULL

CREATE TEMP VIEW stamps AS SELECT * FROM VALUES
    ('2020'),
    ('2020-1-2 3'),
    ('2020-01-02T03:04:05.1234567'),
    ('2020-01-02 03:04:05Z'),
    ('2020-01-02 03:04:05 +01:30'),
    ('2020-07-02 03:04:05 Europe/Paris'),
    ('2024-03-10 02:30:00'),
    ('2020-01-02 03:04Z'),
    ('2020-01-02 24:00:00'),
    ('-0044-03-15'),
    ('2020-02-30'),
    ('2020-01-02T') AS t(s);

SELECT s, try_cast(s AS DATE) AS b, try_cast(s AS TIMESTAMP) AS c, try_cast(s AS TIMESTAMP_NTZ) AS d,
       bigint(try_cast(s AS TIMESTAMP)) AS e, date(try_cast(s AS TIMESTAMP)) AS f
FROM stamps;
--> s string | b date | c timestamp | d timestamp_ntz | e bigint | f date
--> 2020 | 2020-01-01 | 2020-01-01 00:00:00 | 2020-01-01 00:00:00 | 1577865600 | 2020-01-01
--> 2020-1-2 3 | 2020-01-02 | 2020-01-02 03:00:00 | 2020-01-02 03:00:00 | 1577962800 | 2020-01-02
--> 2020-01-02T03:04:05.1234567 | 2020-01-02 | 2020-01-02 03:04:05.123456 | 2020-01-02 03:04:05.123456 | 1577963045 | 2020-01-02
--> 2020-01-02 03:04:05Z | 2020-01-02 | 2020-01-01 19:04:05 | 2020-01-02 03:04:05 | 1577934245 | 2020-01-01
--> 2020-01-02 03:04:05 +01:30 | 2020-01-02 | 2020-01-01 17:34:05 | 2020-01-02 03:04:05 | 1577928845 | 2020-01-01
--> 2020-07-02 03:04:05 Europe/Paris | 2020-07-02 | 2020-07-01 18:04:05 | 2020-07-02 03:04:05 | 1593651845 | 2020-07-01
--> 2024-03-10 02:30:00 | 2024-03-10 | 2024-03-10 03:30:00 | 2024-03-10 02:30:00 | 1710066600 | 2024-03-10
--> 2020-01-02 03:04Z | 2020-01-02 | NULL | NULL | NULL | NULL
--> 2020-01-02 24:00:00 | 2020-01-02 | NULL | NULL | NULL | NULL
--> -0044-03-15 | -0044-03-15 | -0044-03-15 00:00:00 | -0044-03-15 00:00:00 | -63549331622 | -0044-03-15
--> 2020-02-30 | NULL | NULL | NULL | NULL | NULL
--> 2020-01-02T | 2020-01-02 | NULL | NULL | NULL | NULL

SELECT CAST('-1-2' AS INTERVAL YEAR TO MONTH) AS a, CAST('1 02:03:04.5' AS INTERVAL DAY TO SECOND) AS b,
       CAST(INTERVAL 100 MINUTES AS INTERVAL HOUR) AS c, int(INTERVAL '1-2' YEAR TO MONTH) AS d,
       CAST(3 AS INTERVAL DAY) AS e, date('epoch') AS f, CAST('1:2:3.45' AS TIME(1)) AS g;
--> a interval year to month | b interval day to second | c interval hour | d int | e interval day | f date | g time(1)
--> INTERVAL '-1-2' YEAR TO MONTH | INTERVAL '1 02:03:04.5' DAY TO SECOND | INTERVAL '01' HOUR | 14 | INTERVAL '3' DAY | 1970-01-01 | 01:02:03.45

SELECT string(array(1, NULL)) AS a, string(map(1.50, DATE'2020-01-01')) AS b, string(struct(true, NULL)) AS c,
       try_cast(array('1', 'x') AS ARRAY<INT>) AS d, CAST(struct(1, '2') AS STRUCT<p: DOUBLE, q: INT>) AS e,
       string(binary('é')) AS f;
--> a string | b string | c string | d array<int> | e struct<p:double,q:int> | f string
--> [1, null] | {1.50 -> 2020-01-01} | {true, null} | [1, null] | {1.0, 2} | é

SELECT int(s) FROM numerals;
--! CAST_INVALID_INPUT

SELECT int(x) FROM reals;
--! CAST_OVERFLOW

SELECT CAST(x AS DECIMAL(4, 2)) FROM exact;
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION

SELECT timestamp(s) FROM stamps;
--! CAST_INVALID_INPUT

SELECT CAST('1e40' AS DECIMAL(5, 2));
--! NUMERIC_OUT_OF_SUPPORTED_RANGE

SELECT int(DATE'2020-01-01');
--! DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION

SELECT binary(1);
--! DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION

SELECT int(array(1));
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION

SELECT CAST('1' AS INTERVAL DAY TO HOUR);
--! INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE

SELECT to_json(CAST(named_struct('a', 1) AS STRUCT<A: INT>)) AS renamed;
--> renamed string
--> {"A":1}

-- @spark SELECT try_cast(s AS INT) FROM VALUES '1', 'x' AS t(s)
SELECT s?::int FROM VALUES '1', 'x' AS t(s);
--> s int
--> 1
--> NULL
