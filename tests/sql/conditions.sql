-- Comparisons, three-valued logic, and which rows a branch sees.

CREATE TEMP VIEW truths AS SELECT * FROM VALUES
    (true),
    (false),
    (NULL) AS l(p), VALUES
    (true),
    (false),
    (NULL) AS r(q);

SELECT p, q, p AND q AS c, p OR q AS d, NOT p AS e, p = q AS f, p <=> q AS g, p < q AS h, p IN (q, false) AS i,
       if(p, 1, 0) AS j, nvl2(p, q, true) AS k
FROM truths;
--> p boolean | q boolean | c boolean | d boolean | e boolean | f boolean | g boolean | h boolean | i boolean | j int | k boolean
--> true | true | true | true | false | true | true | false | true | 1 | true
--> true | false | false | true | false | false | false | false | false | 1 | false
--> true | NULL | NULL | true | false | NULL | false | NULL | NULL | 1 | NULL
--> false | true | false | true | true | false | false | true | true | 0 | true
--> false | false | false | false | true | true | true | false | true | 0 | false
--> false | NULL | false | NULL | true | NULL | false | NULL | true | 0 | NULL
--> NULL | true | NULL | true | NULL | NULL | false | NULL | NULL | 0 | true
--> NULL | false | false | NULL | NULL | NULL | false | NULL | NULL | 0 | true
--> NULL | NULL | NULL | NULL | NULL | NULL | true | NULL | NULL | 0 | true

CREATE TEMP VIEW t AS SELECT * FROM VALUES
    (0, 'x', 1.5),
    (2, '7', NULL),
    (5, '12', -3.25),
    (NULL, NULL, 0.0) AS t(n, s, w);

SELECT CASE WHEN n > 0 THEN 10 div n ELSE -1 END AS a, n = 0 OR 10 div n > 2 AS b, n > 0 AND int(s) > 9 AS c,
       coalesce(w, 4 div n) AS d
FROM t;
--> a bigint | b boolean | c boolean | d decimal(22,2)
--> -1 | true | false | 1.50
--> 5 | true | false | 2.00
--> 2 | false | true | -3.25
--> -1 | NULL | NULL | 0.00

SELECT CASE n WHEN 0 THEN 'none' WHEN 2 THEN 'a pair' END AS a, decode(n, 0, 'zero', NULL, 'null', 'other') AS b,
       nullif(n, 2) AS c, nullifzero(w) AS d, zeroifnull(n) AS e
FROM t;
--> a string | b string | c int | d decimal(3,2) | e int
--> none | zero | 0 | 1.50 | 0
--> a pair | other | NULL | NULL | 2
--> NULL | other | 5 | -3.25 | 5
--> NULL | null | NULL | NULL | 0

SELECT n IN (2, 3) AS a, n IN (2, NULL) AS b, n NOT IN (1, 2, 3, 4, 6, 7, 8, 9) AS c,
       n IN (5, 10000000, 3, 4, 6, 7, 8, 3000000000) AS d, s IN ('a', 'b', 'c', 'd', 'e', 'f', '12') AS e,
       w IN (1.5, 0) AS f
FROM t;
--> a boolean | b boolean | c boolean | d boolean | e boolean | f boolean
--> false | NULL | true | false | false | true
--> true | true | false | false | false | NULL
--> false | NULL | true | true | true | false
--> NULL | NULL | NULL | NULL | NULL | true

SELECT greatest(n, w, 1) AS a, least(n, w) AS b, greatest(s, '5') AS c, n BETWEEN w AND 2 AS d, n < 2.5 AS e,
       n = 2L AS f, n > '1' AS g, equal_null(n, NULL) AS h, typeof(n + w) AS i
FROM t;
--> a decimal(12,2) | b decimal(12,2) | c string | d boolean | e boolean | f boolean | g boolean | h boolean | i string
--> 1.50 | 0.00 | x | false | true | false | false | false | decimal(13,2)
--> 2.00 | 2.00 | 7 | NULL | true | true | true | false | decimal(13,2)
--> 5.00 | -3.25 | 5 | false | false | false | true | false | decimal(13,2)
--> 1.00 | 0.00 | 5 | NULL | NULL | NULL | NULL | true | decimal(13,2)

SELECT n
FROM t WHERE n > 0 AND 10 % n = 0 AND int(s) > 7;
--> n int
--> 5

SELECT array(1, 2) < array(1, 2, 0) AS a, array(1, NULL) = array(1, NULL) AS b, struct(1, 'b') > struct(1, 'a') AS c,
       assert_true(1 < 2) AS d;
--> a boolean | b boolean | c boolean | d void
--> true | true | true | NULL

-- After a NULL operand, the other is not evaluated; a divisor goes first.
SELECT w + 1 div (n - 2) AS a, w < 1 div (n - 2) AS b, (1 div (n - 2)) % nullif(n, 2) AS c, try_add(n, s) AS d
FROM t WHERE n > 0;
--> a decimal(23,2) | b boolean | c bigint | d bigint
--> NULL | NULL | NULL | 9
--> -3.25 | true | 0 | 17

SELECT int(s) FROM t;
--! CAST_INVALID_INPUT

SELECT assert_true(n < 5) FROM t;
--! USER_RAISED_EXCEPTION

SELECT raise_error(s) FROM t;
--! USER_RAISED_EXCEPTION

SELECT map(1, 2) = map(1, 2);
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

SELECT true = 1;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES

SELECT greatest('a', 1);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES

SELECT NOT 1;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT if(1, 2, 3);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT nvl(1);
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION

-- A constant moves to the column's type, and the comparison changes to suit.
SELECT n < 2.5 AS a, n >= 1.5 AS b, -0.5 < n AS c, 2.5D >= n AS d, n = 2.5 AS e, n < 3000000000 AS f, w > -3.255 AS g,
       w <= 1.495 AS h, n < double('nan') AS i, float(w) > 1.49999999999D AS j
FROM t;
--> a boolean | b boolean | c boolean | d boolean | e boolean | f boolean | g boolean | h boolean | i boolean | j boolean
--> true | false | true | true | false | true | true | false | true | true
--> true | true | true | true | false | true | NULL | NULL | true | NULL
--> false | true | true | false | false | true | true | true | true | false
--> NULL | NULL | NULL | NULL | NULL | NULL | true | true | NULL | false
