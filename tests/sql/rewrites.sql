-- Queries on which a careless rewrite gives other rows, types or errors than Spark.
CREATE TEMP VIEW sales AS SELECT * FROM VALUES
    (1, 1, 10, 1.50), (1, 1, NULL, 2.25), (1, 2, -10, 0.75), (2, 1, 5, 4.00), (2, NULL, NULL, 1.00), (0, 3, 7, 9.99)
    AS t(customer, product, units, amount);

CREATE TEMP VIEW products AS SELECT * FROM VALUES (1, 'a'), (1, 'b'), (2, 'a'), (4, 'c'), (NULL, 'd') AS t(product, kind);

CREATE TEMP VIEW base AS
SELECT customer, product, SUM(amount) AS revenue, SUM(units) AS units, COUNT(units) AS n FROM sales GROUP BY customer, product;

-- A fused sum keeps the type of a sum of sums.
SELECT customer, SUM(revenue), SUM(n), MAX(product) FROM base GROUP BY customer;
--> customer int | sum(revenue) decimal(23,2) | sum(n) bigint | max(product) int
--> 1 | 4.50 | 2 | 2
--> 2 | 5.00 | 1 | 1
--> 0 | 9.99 | 1 | 3

-- A sum of counts over no rows is NULL.
SELECT SUM(n), SUM(revenue), COUNT(DISTINCT customer) FROM base WHERE customer > 9;
--> sum(n) bigint | sum(revenue) decimal(23,2) | count(DISTINCT customer) bigint
--> NULL | NULL | 0

SELECT customer, SUM(n) FILTER (WHERE product = 3) AS n FROM base GROUP BY customer;
--> customer int | n bigint
--> 1 | NULL
--> 2 | NULL
--> 0 | 1

SELECT SUM(n) FROM (SELECT COUNT(*) AS n FROM sales WHERE customer > 9);
--> sum(n) bigint
--> 0

SELECT SUM(DISTINCT n), COUNT(*), AVG(revenue) FROM base;
--> sum(DISTINCT n) bigint | count(1) bigint | avg(revenue) decimal(17,6)
--> 1 | 5 | 3.898000

SELECT SUM(total) FROM (SELECT SUM(amount) AS total FROM sales GROUP BY ROLLUP(customer, product));
--> sum(total) decimal(23,2)
--> 58.47

SELECT SUM(revenue) FROM (SELECT * FROM base ORDER BY customer, product LIMIT 2);
--> sum(revenue) decimal(23,2)
--> 13.74

-- Only a sum of values that are all positive and present is positive.
SELECT COUNT(*) FROM base WHERE revenue > 0;
--> count(1) bigint
--> 5

SELECT COUNT(*) FROM base WHERE revenue > 1;
--> count(1) bigint
--> 3

SELECT COUNT(*) FROM base WHERE units > -100;
--> count(1) bigint
--> 4

SELECT COUNT(*) FROM (SELECT SUM(amount) AS total FROM sales WHERE customer > 9) WHERE total > 0;
--> count(1) bigint
--> 0

SELECT COUNT(*) FROM products p LEFT JOIN base b ON p.product = b.product WHERE b.revenue > 0 OR b.n >= 0;
--> count(1) bigint
--> 5

-- Duplicate and missing dimension keys.
SELECT kind, SUM(amount), COUNT(*), COUNT(units) FROM sales JOIN products USING (product) GROUP BY kind;
--> kind string | sum(amount) decimal(13,2) | count(1) bigint | count(units) bigint
--> a | 8.50 | 4 | 3
--> b | 7.75 | 3 | 2

SELECT kind, SUM(amount), COUNT(*), COUNT(units) FROM products LEFT JOIN sales USING (product) GROUP BY kind;
--> kind string | sum(amount) decimal(13,2) | count(1) bigint | count(units) bigint
--> a | 8.50 | 4 | 3
--> b | 7.75 | 3 | 2
--> c | NULL | 1 | 0
--> d | NULL | 1 | 0

SELECT SUM(10 DIV customer) FROM sales JOIN products USING (product);
--> sum((10 div customer)) bigint
--> 60

-- Filters must not change what a window, a limit or a global aggregate sees.
SELECT * FROM (SELECT customer, amount, SUM(amount) OVER (PARTITION BY customer) AS total FROM sales) WHERE amount > 2;
--> customer int | amount decimal(3,2) | total decimal(13,2)
--> 0 | 9.99 | 9.99
--> 1 | 2.25 | 4.50
--> 2 | 4.00 | 5.00

SELECT amount FROM (SELECT amount FROM sales ORDER BY amount LIMIT 3) WHERE amount > 1;
--> amount decimal(3,2)
--> 1.50

SELECT * FROM (SELECT COUNT(*) AS n, 1 AS one FROM sales) WHERE one = 2;
--> n bigint | one int

SELECT customer, product, SUM(amount) FROM sales GROUP BY CUBE(customer, product) HAVING product IS NULL;
--> customer int | product int | sum(amount) decimal(13,2)
--> 1 | NULL | 4.50
--> NULL | NULL | 19.49
--> 2 | NULL | 5.00
--> 2 | NULL | 1.00
--> NULL | NULL | 1.00
--> 0 | NULL | 9.99

-- Outer joins and NULLs.
SELECT kind FROM products p LEFT JOIN sales s ON p.product = s.product WHERE s.units IS NULL;
--> kind string
--> a
--> b
--> c
--> d

SELECT kind FROM products p LEFT JOIN sales s ON p.product = s.product WHERE s.product IS NULL;
--> kind string
--> c
--> d

SELECT kind, units FROM products p FULL JOIN sales s ON p.product = s.product WHERE COALESCE(units, 1) > 0;
--> kind string | units int
--> d | NULL
--> NULL | NULL
--> b | NULL
--> b | 5
--> b | 10
--> a | NULL
--> a | 5
--> a | 10
--> NULL | 7
--> c | NULL

SELECT kind, amount FROM products p LEFT JOIN sales s ON p.product = s.product AND p.product > 1;
--> kind string | amount decimal(3,2)
--> a | NULL
--> b | NULL
--> a | 0.75
--> c | NULL
--> d | NULL

SELECT amount FROM sales WHERE product NOT IN (SELECT product FROM products);
--> amount decimal(3,2)

SELECT amount FROM sales WHERE customer NOT IN (SELECT product FROM products WHERE product IS NOT NULL);
--> amount decimal(3,2)
--> 9.99

-- Taking a cast off a column must round the constant the right way.
SELECT units, units > 4.5 AS a, units <= -9.5 AS b, units >= -10.5 AS c, units < 5.5 AS d, units = 5.0 AS e,
    units = 5.5 AS f, units < 3000000000 AS g, units IN (5.0, 7.5) AS h, amount < 2.251 AS i
FROM sales;
--> units int | a boolean | b boolean | c boolean | d boolean | e boolean | f boolean | g boolean | h boolean | i boolean
--> 10 | true | false | true | false | false | false | true | false | true
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | true
--> -10 | false | true | true | true | false | false | true | false | true
--> 5 | true | false | true | true | true | false | true | true | false
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | true
--> 7 | true | false | true | false | false | false | true | false | false

SELECT amount FROM sales WHERE NOT (units > 5 OR product = 2) OR (customer = 0 AND units = 7) OR (units = 7 AND customer = 1);
--> amount decimal(3,2)
--> 4.00
--> 9.99
