-- Window functions and frames. The sums weigh each result by its row, so that a value in the wrong row shows.
CREATE TEMP VIEW t AS SELECT id, IF(id % 17 = 0, NULL, id * 13 % 5) AS g, IF(id % 7 = 0, NULL, CAST(id * 31 % 40 AS INT)) AS k,
    IF(id % 3 = 0, NULL, id * 7 % 23) AS v, concat('a long value, ', CAST(id * 11 % 29 AS STRING)) AS s FROM range(400);

SELECT sum(a * id) a, sum(b * id) b, sum(c * id) c, round(sum(d * id), 6) d, round(sum(e * id), 6) e, sum(f * id) f
FROM (SELECT id, row_number() OVER (PARTITION BY g ORDER BY k, id) a, rank() OVER w b, dense_rank() OVER w c,
    percent_rank() OVER w d, cume_dist() OVER w e, ntile(7) OVER (PARTITION BY g ORDER BY id) f
    FROM t WINDOW w AS (PARTITION BY g ORDER BY k DESC));
--> a bigint | b bigint | c bigint | d double | e double | f bigint
--> 3017016 | 2645666 | 445128 | 36142.183698 | 44370.910526 | 404081

SELECT sum(a * id) a, sum(b * id) b, sum(c * id) c, sum(d * id) d, sum(e * id) e, sum(f * id) f, count(g) g
FROM (SELECT id, lag(v) OVER w a, lead(v, 3, -1) OVER w b, lag(v, 2) IGNORE NULLS OVER w c, lead(v) IGNORE NULLS OVER w d,
    nth_value(v, 3) OVER w e, nth_value(v, 3) IGNORE NULLS OVER w f, lead(s, 1000) OVER w g
    FROM t WINDOW w AS (PARTITION BY g ORDER BY id));
--> a bigint | b bigint | c bigint | d bigint | e bigint | f bigint | g bigint
--> 584093 | 518482 | 882250 | 837447 | 581500 | 909798 | 0

SELECT sum(a * id) a, sum(b * id) b, sum(c * id) c, sum(d * id) d, sum(e * id) e, sum(length(f) * id) f, sum(g * id) g
FROM (SELECT id, sum(v) OVER (PARTITION BY g) a, count(v) OVER (PARTITION BY g ORDER BY k) b,
    min(v) OVER (PARTITION BY g ORDER BY id ROWS BETWEEN 4 PRECEDING AND 2 FOLLOWING) c,
    sum(v) OVER (PARTITION BY g ORDER BY id ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING) d,
    count(*) OVER (ORDER BY id ROWS BETWEEN 3 FOLLOWING AND UNBOUNDED FOLLOWING) e,
    max(s) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) f, count(*) OVER () g FROM t);
--> a bigint | b bigint | c bigint | d bigint | e bigint | f bigint | g bigint
--> 41472761 | 2149930 | 301577 | 2329601 | 10428396 | 1219140 | 31920000

SELECT sum(a * id) a, sum(b * id) b, sum(c * id) c, sum(d * id) d
FROM (SELECT id, sum(v) OVER (PARTITION BY g ORDER BY k RANGE BETWEEN 3 PRECEDING AND 2 FOLLOWING) a,
    count(*) OVER (PARTITION BY g ORDER BY k DESC RANGE BETWEEN 6 PRECEDING AND 1 PRECEDING) b,
    max(v) OVER (ORDER BY k NULLS LAST RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) c,
    count(v) OVER (ORDER BY k RANGE BETWEEN CURRENT ROW AND CURRENT ROW) d FROM t);
--> a bigint | b bigint | c bigint | d bigint
--> 4694483 | 584710 | 1755600 | 829920

SELECT id, first_value(v) OVER w AS f, last_value(v) IGNORE NULLS OVER w AS l, collect_list(v) OVER w AS c, avg(v) OVER w AS a
FROM t WHERE id < 8 WINDOW w AS (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) ORDER BY id;
--> id bigint | f bigint | l bigint | c array<bigint> | a double
--> 0 | NULL | 7 | [7] | 7.0
--> 1 | NULL | 14 | [7, 14] | 10.5
--> 2 | NULL | 14 | [7, 14] | 10.5
--> 3 | 7 | 5 | [7, 14, 5] | 8.666666666666666
--> 4 | 14 | 12 | [14, 5, 12] | 10.333333333333334
--> 5 | NULL | 12 | [5, 12] | 8.5
--> 6 | 5 | 3 | [5, 12, 3] | 6.666666666666667
--> 7 | 12 | 3 | [12, 3] | 7.5

SELECT g, k, id FROM (SELECT *, rank() OVER (PARTITION BY g ORDER BY k DESC) r FROM t WHERE id < 60) WHERE r <= 1;
--> g bigint | k int | id bigint
--> NULL | 21 | 51
--> 0 | 35 | 5
--> 0 | 35 | 45
--> 1 | 37 | 27
--> 2 | 39 | 9
--> 3 | 36 | 36
--> 4 | 38 | 18
--> 4 | 38 | 58

SELECT id, sum(id) OVER (ORDER BY id) FROM t WHERE id < 0;
--> id bigint | sum(id) OVER (ORDER BY id ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) bigint

SELECT count(*), sum(id) FROM (SELECT id, rank() OVER (PARTITION BY g, k % 2 ORDER BY s DESC, v) r FROM t) WHERE r <= 3;
--> count(1) bigint | sum(id) bigint
--> 54 | 10548

SELECT count(*), sum(id) FROM (SELECT id, rank() OVER (ORDER BY k NULLS FIRST) r FROM t) WHERE r <= 60;
--> count(1) bigint | sum(id) bigint
--> 66 | 13091
