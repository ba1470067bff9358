-- Temporary views and tables, and values that the test format must escape.
CREATE TEMP VIEW numbers AS SELECT * FROM VALUES (1, 'one'), (2, NULL), (3, 'three') AS t(n, name);

SELECT * FROM numbers ORDER BY n DESC;
--> n int | name string
--> 3 | three
--> 2 | NULL
--> 1 | one

CREATE TEMP VIEW numbers AS SELECT 1;
--! TEMP_TABLE_OR_VIEW_ALREADY_EXISTS

CREATE TEMP VIEW renamed (a, b) AS SELECT * FROM NUMBERS WHERE n > 1;

SELECT * FROM renamed;
--> a int | b string
--> 2 | NULL
--> 3 | three

CREATE OR REPLACE TEMP VIEW numbers AS SELECT n, name FROM VALUES (7, 'seven') AS t(n, name);

SELECT * FROM renamed;
--> a int | b string
--> 7 | seven

CREATE OR REPLACE TEMP VIEW numbers AS SELECT * FROM renamed;
--! RECURSIVE_VIEW

CREATE TEMP VIEW twice AS SELECT 1 AS a, 2 AS A;
--! COLUMN_ALREADY_EXISTS

CREATE TEMP TABLE stored AS SELECT id, CAST(id AS STRING) AS text FROM range(5);

SELECT count(*), sum(id), max(text) FROM stored;
--> count(1) bigint | sum(id) bigint | max(text) string
--> 5 | 10 | 4

-- @manual
INSERT INTO stored SELECT id + 5, text FROM stored;

-- @spark SELECT count(*), sum(id) FROM range(10)
SELECT count(*), sum(id) FROM stored;
--> count(1) bigint | sum(id) bigint
--> 10 | 45

-- @manual
INSERT INTO stored SELECT 10 div (4 - id), text FROM stored;
--! DIVIDE_BY_ZERO

-- @spark SELECT count(*) FROM range(10)
SELECT count(*) FROM stored;
--> count(1) bigint
--> 10

-- @manual
INSERT OVERWRITE stored SELECT id, text FROM stored WHERE id = 6;

-- @spark SELECT 6L AS id, '1' AS text
SELECT * FROM stored;
--> id bigint | text string
--> 6 | 1

-- @manual
INSERT INTO numbers VALUES (1, 'x');
--! EXPECT_TABLE_NOT_VIEW

-- @manual
INSERT INTO system.query.history SELECT * FROM system.query.history;
--! UNSUPPORTED_INSERT

SHOW TABLES;
--> namespace string | tableName string | isTemporary boolean
--> '' | numbers | true
--> '' | renamed | true
--> '' | stored | true

DROP VIEW renamed;

SELECT * FROM renamed;
--! TABLE_OR_VIEW_NOT_FOUND

DROP VIEW renamed;
--! TABLE_OR_VIEW_NOT_FOUND

DROP VIEW IF EXISTS renamed;

DROP TABLE stored;

DROP TABLE stored;
--! TABLE_OR_VIEW_NOT_FOUND

DROP TABLE IF EXISTS stored;

SELECT '' AS empty, 'NULL' AS word, NULL AS nothing, ' a|b\\c\n ' AS odd, X'FF00' AS bytes, 'é' AS accent;
--> empty string | word string | nothing void | odd string | bytes binary | accent string
--> '' | \NULL | NULL | \x20a\x7Cb\\c\x0A\x20 | \xFF\x00 | é

SELECT array(array(1, NULL), NULL, array()) AS a, map('k', named_struct('x', 1.5, 'y', 'a long string value')) AS m,
    CAST(NULL AS STRUCT<x: INT, y: ARRAY<STRING>>) AS s;
--> a array<array<int>> | m map<string,struct<x:decimal(2,1),y:string>> | s struct<x:int,y:array<string>>
--> [[1, null], null, []] | {k -> {1.5, a long string value}} | NULL

SELECT INTERVAL 3 MONTH AS months, INTERVAL '1 2' DAY TO HOUR AS hours, make_interval(1, 2, 0, 3) AS mixed,
    TIME'12:34:56.789' AS t, CAST('01:02:03.45' AS TIME(2)) AS t2;
--> months interval month | hours interval day to hour | mixed interval | t time(6) | t2 time(2)
--> INTERVAL '3' MONTH | INTERVAL '1 02' DAY TO HOUR | 1 years 2 months 3 days | 12:34:56.789 | 01:02:03.45

SET time_zone = Asia/Tokyo;

SELECT TIMESTAMP'2024-03-05 01:02:03Z' AS instant, TIMESTAMP_NTZ'2024-03-05 01:02:03' AS wall, DATE'1500-01-01' AS day;
--> instant timestamp | wall timestamp_ntz | day date
--> 2024-03-05 10:02:03 | 2024-03-05 01:02:03 | 1500-01-01
