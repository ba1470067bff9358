-- Each kind of join and of key equality, where NULLs, NaNs, duplicates and empty sides decide the result.

CREATE TEMP VIEW l AS SELECT * FROM VALUES (1, 1, 'a'), (2, 1, 'b'), (2, NULL, 'c'), (NULL, 2, 'd'), (5, 2, 'e'),
    (NULL, NULL, 'f') AS l(k, j, v);

CREATE TEMP VIEW r AS SELECT * FROM VALUES (1, 1, 'p'), (2, 1, 'q'), (2, 3, 'r'), (NULL, 2, 's'), (7, NULL, 't')
    AS r(k, j, w);

CREATE TEMP VIEW nothing AS SELECT * FROM r WHERE k * k = 2;

SELECT v, w, r.k FROM l JOIN r ON l.k = r.k;
--> v string | w string | k int
--> a | p | 1
--> b | r | 2
--> b | q | 2
--> c | r | 2
--> c | q | 2

SELECT v, w, r.k FROM l LEFT JOIN r ON l.k = r.k AND l.j < r.j;
--> v string | w string | k int
--> a | NULL | NULL
--> b | r | 2
--> c | NULL | NULL
--> d | NULL | NULL
--> e | NULL | NULL
--> f | NULL | NULL

SELECT v, w, l.k FROM l RIGHT JOIN r ON l.k = r.k AND l.j = r.j;
--> v string | w string | k int
--> a | p | 1
--> b | q | 2
--> NULL | r | NULL
--> NULL | s | NULL
--> NULL | t | NULL

SELECT k, v, w FROM l FULL JOIN r USING (k);
--> k int | v string | w string
--> NULL | d | NULL
--> NULL | f | NULL
--> NULL | NULL | s
--> 1 | a | p
--> 2 | c | q
--> 2 | c | r
--> 2 | b | q
--> 2 | b | r
--> 5 | e | NULL
--> 7 | NULL | t

SELECT v, w FROM l FULL JOIN r ON l.k <=> r.k AND l.j = r.j;
--> v string | w string
--> f | NULL
--> d | s
--> a | p
--> c | NULL
--> b | q
--> NULL | r
--> NULL | t
--> e | NULL

SELECT v, w FROM l FULL JOIN r ON l.k > r.k + 2;
--> v string | w string
--> a | NULL
--> b | NULL
--> c | NULL
--> d | NULL
--> e | p
--> e | q
--> e | r
--> f | NULL
--> NULL | s
--> NULL | t

SELECT v FROM l LEFT SEMI JOIN r ON l.k = r.k;
--> v string
--> a
--> b
--> c

SELECT v FROM l LEFT ANTI JOIN r ON l.k = r.k AND l.j <> r.j;
--> v string
--> a
--> c
--> d
--> e
--> f

SELECT v FROM l LEFT ANTI JOIN r ON l.k <=> r.k;
--> v string
--> e

SELECT COUNT(*) AS n FROM l CROSS JOIN r;
--> n bigint
--> 30

SELECT v, w FROM l LEFT JOIN nothing USING (k);
--> v string | w string
--> a | NULL
--> b | NULL
--> c | NULL
--> d | NULL
--> e | NULL
--> f | NULL

SELECT v, w FROM nothing FULL JOIN l USING (k);
--> v string | w string
--> a | NULL
--> b | NULL
--> c | NULL
--> d | NULL
--> e | NULL
--> f | NULL

SELECT v FROM l WHERE k NOT IN (SELECT k FROM r);
--> v string

SELECT v FROM l WHERE k NOT IN (SELECT k FROM r WHERE k > 1);
--> v string
--> a
--> e

SELECT v FROM l WHERE k NOT IN (SELECT k FROM nothing);
--> v string
--> a
--> b
--> c
--> d
--> e
--> f

SELECT v FROM l WHERE k NOT IN (SELECT k FROM r WHERE r.j = l.j);
--> v string
--> c
--> f

SELECT v FROM l WHERE k NOT IN (SELECT k FROM r WHERE r.j > l.j);
--> v string
--> c
--> e
--> f

SELECT v FROM l WHERE (k, j) NOT IN (SELECT k, j FROM r);
--> v string

SELECT v FROM l WHERE (k, j) NOT IN (SELECT k, j FROM r WHERE w <> 's');
--> v string
--> e

SELECT v, (SELECT w FROM r WHERE r.k = l.k AND r.j = l.j) AS w FROM l;
--> v string | w string
--> a | p
--> b | q
--> c | NULL
--> d | NULL
--> e | NULL
--> f | NULL

SELECT v, (SELECT w FROM r WHERE r.k = l.k) AS w FROM l;
--! SCALAR_SUBQUERY_TOO_MANY_ROWS

-- Equal keys that can be told apart keep their own side's spelling.
SELECT a.x, b.x AS y
FROM VALUES (0.0D), (double('NaN')), (1.5D) AS a(x) JOIN VALUES (double('-0.0')), (double('NaN')) AS b(x) ON a.x = b.x;
--> x double | y double
--> 0.0 | -0.0
--> NaN | NaN

SELECT a.x
FROM VALUES (array(1, NULL)), (array(2)), (NULL) AS a(x) JOIN VALUES (array(1, NULL)), (NULL) AS b(x) ON a.x = b.x;
--> x array<int>
--> [1, null]

SELECT a.x, b.y
FROM VALUES (12345678901234567890123BD), (5BD) AS a(x) LEFT JOIN VALUES (5BD, map(1, 'one')) AS b(x, y) ON a.x = b.x;
--> x decimal(23,0) | y map<int,string>
--> 12345678901234567890123 | NULL
--> 5 | {1 -> one}

SELECT a.x
FROM VALUES (-9223372036854775808L), (9223372036854775807L), (-1L), (0L) AS a(x)
JOIN VALUES (-9223372036854775808L), (9223372036854775807L), (-1L) AS b(x) ON a.x = b.x;
--> x bigint
--> -9223372036854775808
--> 9223372036854775807
--> -1
