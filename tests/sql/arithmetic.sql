-- Operators on numbers, rounding, mathematics and bits.

CREATE TEMP VIEW ints AS SELECT * FROM VALUES
    (17, 5L, 3Y),
    (-17, 5L, -128Y),
    (17, -5L, 127Y),
    (0, 9007199254740993L, 0Y),
    (NULL, 0L, NULL) AS t(i, l, t);

SELECT i + l AS a, i - t AS b, i * l AS c, i / l AS d, i div l AS e, i % l AS f, pmod(i, l) AS g, -i AS h,
       abs(l) AS i, l % 7 AS j, l div -1 AS k
FROM ints;
--> a bigint | b int | c bigint | d double | e bigint | f bigint | g bigint | h int | i bigint | j bigint | k bigint
--> 22 | 14 | 85 | 3.4 | 3 | 2 | 2 | -17 | 5 | 5 | -5
--> -12 | 111 | -85 | -3.4 | -3 | -2 | 3 | 17 | 5 | 5 | -5
--> 12 | -110 | -85 | -3.4 | -3 | 2 | 2 | -17 | 5 | -5 | 5
--> 9007199254740993 | 0 | 0 | 0.0 | 0 | 0 | 0 | 0 | 9007199254740993 | 5 | -9007199254740993
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 0 | 0 | 0

SELECT try_add(t, t) AS a, try_subtract(t, 1Y) AS b, try_multiply(l, l) AS c, try_divide(l, i) AS d,
       try_mod(l, i) AS e
FROM ints;
--> a tinyint | b tinyint | c bigint | d double | e bigint
--> 6 | 2 | 25 | 0.29411764705882354 | 5
--> NULL | NULL | 25 | -0.29411764705882354 | 5
--> NULL | 126 | 25 | -0.29411764705882354 | -5
--> 0 | -1 | NULL | NULL | NULL
--> NULL | NULL | 0 | NULL | NULL

SELECT i & l AS a, i | t AS b, i ^ l AS c, ~t AS d, shiftleft(i, 33) AS e, shiftright(l, 1) AS f,
       shiftrightunsigned(i, 28) AS g, bit_count(t) AS h, getbit(i, 4) AS i
FROM ints;
--> a bigint | b int | c bigint | d tinyint | e int | f bigint | g int | h int | i tinyint
--> 1 | 19 | 20 | -4 | 34 | 2 | 0 | 2 | 1
--> 5 | -17 | -22 | 127 | -34 | 2 | 15 | 57 | 0
--> 17 | 127 | -22 | -128 | 34 | -3 | 0 | 7 | 1
--> 0 | 0 | 9007199254740993 | -1 | 0 | 4503599627370496 | 0 | 0 | 0
--> NULL | NULL | NULL | NULL | NULL | 0 | NULL | NULL | NULL

SELECT bin(i) AS a, hex(l) AS b, conv(i, 10, -16) AS c, conv(i, 8, 36) AS d, round(i, -1) AS e, bround(l, -1) AS f,
       factorial(t) AS g, sign(i) AS h
FROM ints;
--> a string | b string | c string | d string | e int | f bigint | g bigint | h double
--> 10001 | 5 | 11 | F | 20 | 0 | 6 | 1.0
--> 1111111111111111111111111111111111111111111111111111111111101111 | 5 | -11 | 3W5E11264SGS1 | -20 | 0 | NULL | -1.0
--> 10001 | FFFFFFFFFFFFFFFB | 11 | F | 20 | 0 | NULL | 1.0
--> 0 | 20000000000001 | 0 | 0 | 0 | 9007199254740990 | 1 | 0.0
--> NULL | 0 | NULL | NULL | NULL | 0 | NULL | NULL

SELECT t + t FROM ints;
--! BINARY_ARITHMETIC_OVERFLOW

SELECT l * l FROM ints;
--! ARITHMETIC_OVERFLOW

SELECT l div i FROM ints;
--! DIVIDE_BY_ZERO

SELECT pmod(l, i) FROM ints;
--! REMAINDER_BY_ZERO

SELECT abs(t) FROM ints;
--! ARITHMETIC_OVERFLOW

SELECT round(t, -1) FROM ints;
--! ARITHMETIC_OVERFLOW

SELECT 1.5D div 2;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES

SELECT '1' + '2';
--! DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE

SELECT getbit(1, 32);
--! INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE

CREATE TEMP VIEW decimals AS SELECT CAST(n AS DECIMAL(7, 2)) AS n, CAST(w AS DECIMAL(38, 10)) AS w FROM VALUES
    ('12345.65', '0.0000000007'),
    ('-0.05', '9999999999999999999999999999.9999999999'),
    ('2.50', '-922337203.6854775808'),
    (NULL, '3') AS t(n, w);

SELECT n + n AS a, n * 3 AS b, n * CAST(3 AS BIGINT) AS c, n / 7 AS d, 1 / n AS e, n % 0.7 AS f, pmod(n, 3) AS g,
       n div 0.3 AS h, n * n * n * n * n * n AS i
FROM decimals;
--> a decimal(8,2) | b decimal(9,2) | c decimal(28,2) | d decimal(11,6) | e decimal(11,8) | f decimal(2,2) | g decimal(3,2) | h bigint | i decimal(38,6)
--> 24691.30 | 37036.95 | 37036.95 | 1763.664286 | 0.00008100 | 0.45 | 0.65 | 41152 | 3540656237808575339857629.944178
--> -0.10 | -0.15 | -0.15 | -0.007143 | -20.00000000 | -0.05 | 2.95 | 0 | 0.000000
--> 5.00 | 7.50 | 7.50 | 0.357143 | 0.40000000 | 0.40 | 2.50 | 8 | 244.140625
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT w + n AS a, w * n AS b, try_multiply(w, w) AS c, n / w AS d, w / 3 AS e, w % n AS f, w > n AS g, n = 2.5 AS h,
       n < 2.505 AS i
FROM decimals;
--> a decimal(38,9) | b decimal(38,6) | c decimal(38,6) | d decimal(38,23) | e decimal(38,10) | f decimal(15,10) | g boolean | h boolean | i boolean
--> 12345.650000001 | 0.000009 | 0.000000 | 17636642857142.85714285714285714285714 | 0.0000000002 | 0.0000000007 | false | false | false
--> 9999999999999999999999999999.950000000 | -500000000000000000000000000.000000 | NULL | 0.00000000000000000000000 | 3333333333333333333333333333.3333333333 | 0.0499999999 | true | false | true
--> -922337201.185477581 | -2305843009.213694 | 850705917302346158.658437 | -0.00000000271050543121376 | -307445734.5618258603 | -1.1854775808 | false | true | true
--> NULL | NULL | 9.000000 | NULL | 1.0000000000 | NULL | NULL | NULL | NULL

SELECT round(n, 1) AS a, bround(n, 1) AS b, round(n, -2) AS c, ceil(n) AS d, floor(n) AS e, ceil(n, -1) AS f,
       floor(n, 1) AS g, round(w, 3) AS h, abs(n) AS i, -n AS j
FROM decimals;
--> a decimal(7,1) | b decimal(7,1) | c decimal(6,0) | d decimal(6,0) | e decimal(6,0) | f decimal(6,0) | g decimal(7,1) | h decimal(32,3) | i decimal(7,2) | j decimal(7,2)
--> 12345.7 | 12345.6 | 12300 | 12346 | 12345 | 12350 | 12345.6 | 0.000 | 12345.65 | -12345.65
--> -0.1 | 0.0 | 0 | 0 | -1 | 0 | -0.1 | 10000000000000000000000000000.000 | 0.05 | 0.05
--> 2.5 | 2.5 | 0 | 3 | 2 | 10 | 2.5 | -922337203.685 | 2.50 | -2.50
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | 3.000 | NULL | NULL

SELECT w * w FROM decimals;
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION

SELECT n / (n - n) FROM decimals;
--! DIVIDE_BY_ZERO

CREATE TEMP VIEW reals AS SELECT double(x) AS x FROM VALUES
    ('1'),
    ('-0.0'),
    ('2.675'),
    ('-2.5'),
    ('1e300'),
    ('1e-310'),
    ('NaN'),
    ('-Infinity'),
    (NULL) AS t(x);

SELECT x, round(x, 2) AS b, bround(x) AS c, round(x, -299) AS d, ceil(x) AS e, floor(x) AS f, rint(x) AS g,
       x % 2 AS h, signum(x) AS i, isnan(x) AS j, nanvl(x, 7) AS k
FROM reals;
--> x double | b double | c double | d double | e bigint | f bigint | g double | h double | i double | j boolean | k double
--> 1.0 | 1.0 | 1.0 | 0.0 | 1 | 1 | 1.0 | 1.0 | 1.0 | false | 1.0
--> -0.0 | 0.0 | 0.0 | 0.0 | 0 | 0 | -0.0 | -0.0 | -0.0 | false | -0.0
--> 2.675 | 2.68 | 3.0 | 0.0 | 3 | 2 | 3.0 | 0.6749999999999998 | 1.0 | false | 2.675
--> -2.5 | -2.5 | -2.0 | 0.0 | -2 | -3 | -2.0 | -0.5 | -1.0 | false | -2.5
--> 1.0E300 | 1.0E300 | 1.0E300 | 1.0E300 | 9223372036854775807 | 9223372036854775807 | 1.0E300 | 0.0 | 1.0 | false | 1.0E300
--> 1.0E-310 | 0.0 | 0.0 | 0.0 | 1 | 0 | 0.0 | 1.0E-310 | 1.0 | false | 1.0E-310
--> NaN | NaN | NaN | NaN | 0 | 0 | NaN | NaN | NaN | true | 7.0
--> -Infinity | -Infinity | -Infinity | -Infinity | -9223372036854775808 | -9223372036854775808 | -Infinity | NaN | -1.0 | false | -Infinity
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | false | NULL

-- These have Java's last digits.
SELECT sqrt(x) AS a, exp(x) AS b, ln(x) AS c, log10(x) AS d, log2(x) AS e, log(3, x) AS f, degrees(x) AS g,
       radians(x) AS h, width_bucket(x, -3, 3, 4) AS i
FROM reals;
--> a double | b double | c double | d double | e double | f double | g double | h double | i bigint
--> 1.0 | 2.7182818284590455 | 0.0 | 0.0 | 0.0 | 0.0 | 57.29577951308232 | 0.017453292519943295 | 3
--> -0.0 | 1.0 | NULL | NULL | NULL | NULL | -0.0 | -0.0 | 3
--> 1.6355427233796125 | 14.512349839590913 | 0.9839493803479697 | 0.4273237863572472 | 1.4195388915137845 | 0.895629323007892 | 153.2662101974952 | 0.04668755749084831 | 4
--> NaN | 0.0820849986238988 | NULL | NULL | NULL | NULL | -143.2394487827058 | -0.04363323129985824 | 1
--> 1.0E150 | Infinity | 690.7755278982137 | 300.0 | 996.5784284662087 | 628.7709822868154 | 5.729577951308233E301 | 1.7453292519943297E298 | 5
--> 9.999999999999986E-156 | 1.0 | -713.8013788281542 | -310.0 | -1029.7977094150824 | -649.7300150297093 | 5.729577951308214E-309 | 1.745329251995E-312 | 3
--> NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NULL
--> NaN | 0.0 | NULL | NULL | NULL | NULL | -Infinity | -Infinity | 0
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

-- @approximate
SELECT cbrt(x) AS a, expm1(x) AS b, log1p(x) AS c, pow(x, 1.5) AS d, pow(-1, x) AS e, sin(x) AS f, cos(x) AS g,
       tan(x) AS h, cot(x) AS i, sec(x) AS j, csc(x) AS k, hypot(x, 2) AS l
FROM reals;
--> a double | b double | c double | d double | e double | f double | g double | h double | i double | j double | k double | l double
--> 1.0 | 1.718281828459045 | 0.6931471805599453 | 1.0 | -1.0 | 0.8414709848078965 | 0.5403023058681398 | 1.5574077246549023 | 0.6420926159343306 | 1.8508157176809255 | 1.1883951057781212 | 2.23606797749979
--> -0.0 | -0.0 | -0.0 | 0.0 | 1.0 | -0.0 | 1.0 | -0.0 | -Infinity | 1.0 | -Infinity | 2.0
--> 1.3881655492727807 | 13.512349839590913 | 1.3015531326648 | 4.375076785040463 | NaN | 0.44984578024662736 | -0.8931062501149026 | -0.5036867452094893 | -1.9853609599833486 | -1.1196876070135495 | 2.222984062341879 | 3.3400037425128732
--> -1.3572088082974532 | -0.9179150013761013 | NULL | NaN | NaN | -0.5984721441039564 | -0.8011436155469337 | 0.7470222972386603 | 1.3386481283041514 | -1.2482156514688179 | -1.67092154555868 | 3.2015621187164243
--> 1.0E100 | Infinity | 690.7755278982137 | Infinity | 1.0 | -0.8178819121159085 | -0.5753861119575491 | 1.4214488238747245 | 0.7035075643976418 | -1.737963394003118 | -1.2226703943273929 | 1.0E300
--> 4.641588833612774E-104 | 1.0E-310 | 1.0E-310 | 0.0 | NaN | 1.0E-310 | 1.0 | 1.0E-310 | Infinity | 1.0 | Infinity | 2.0
--> NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN
--> -Infinity | -1.0 | NULL | Infinity | NaN | NaN | NaN | NaN | NaN | NaN | NaN | Infinity
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

-- @approximate
SELECT asin(x) AS a, acos(x) AS b, atan(x) AS c, atan2(x, -1) AS d, sinh(x) AS e, cosh(x) AS f, tanh(x) AS g,
       asinh(x) AS h, acosh(x) AS i, atanh(x) AS j, pi() * e() AS k
FROM reals;
--> a double | b double | c double | d double | e double | f double | g double | h double | i double | j double | k double
--> 1.5707963267948966 | 0.0 | 0.7853981633974483 | 2.356194490192345 | 1.1752011936438014 | 1.543080634815244 | 0.7615941559557649 | 0.8813735870195429 | 0.0 | Infinity | 8.539734222673566
--> -0.0 | 1.5707963267948966 | -0.0 | 3.141592653589793 | -0.0 | 1.0 | -0.0 | 0.0 | NaN | -0.0 | 8.539734222673566
--> NaN | NaN | 1.213050246329726 | 1.9285424072600674 | 7.221721505598125 | 7.290628333992788 | 0.9905485747952091 | 1.7103334632589784 | 1.6401714038333648 | NaN | 8.539734222673566
--> NaN | NaN | -1.1902899496825317 | -1.9513027039072617 | -6.0502044810397875 | 6.132289479663686 | -0.9866142981514303 | -1.6472311463710965 | NaN | NaN | 8.539734222673566
--> NaN | NaN | 1.5707963267948966 | 1.5707963267948968 | Infinity | Infinity | 1.0 | 691.4686750787736 | 691.4686750787736 | NaN | 8.539734222673566
--> 1.0E-310 | 1.5707963267948966 | 1.0E-310 | 3.141592653589793 | 1.0E-310 | 1.0 | 1.0E-310 | 0.0 | NaN | 1.0E-310 | 8.539734222673566
--> NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | 8.539734222673566
--> NaN | NaN | -1.5707963267948966 | -1.5707963267948966 | -Infinity | Infinity | -1.0 | -Infinity | NaN | NaN | 8.539734222673566
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 8.539734222673566

SELECT 1 / x FROM reals;
--! DIVIDE_BY_ZERO
