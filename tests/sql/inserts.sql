-- How statements name their tables, and how INSERT fits a query to one.
-- @manual
CREATE TEMP TABLE m (i INT, d DATE, s STRING, n DECIMAL(4, 1));

-- @manual
INSERT INTO m VALUES (1.7, DATE'2024-01-01', 5, 1.25), (2, NULL, 6, 3);

-- @manual
INSERT INTO m (s, i) VALUES ('y', 7);

-- @manual
INSERT INTO IDENTIFIER('m') VALUES (8, DEFAULT, DEFAULT, NULL);

-- @manual
WITH source AS (SELECT 'z' AS s, 11 AS i) INSERT INTO default.m BY NAME SELECT * FROM source;

-- @manual
INSERT INTO m VALUES (1, '2024-01-01', 'x', 1.25);
--! INCOMPATIBLE_DATA_FOR_TABLE

-- @manual
INSERT INTO m VALUES (1);
--! INSERT_COLUMN_ARITY_MISMATCH

-- @manual
INSERT INTO m (i, missing) VALUES (1, 2);
--! UNRESOLVED_COLUMN

-- @manual
SELECT default.m.i, d, s, n FROM m;
--> i int | d date | s string | n decimal(4,1)
--> 1 | 2024-01-01 | 5 | 1.3
--> 2 | NULL | 6 | 3.0
--> 7 | NULL | y | NULL
--> 8 | NULL | NULL | NULL
--> 11 | NULL | z | NULL

CREATE TEMP VIEW zeros USING parquet OPTIONS (path '${TESTS}/cases/files/zeros.parquet');

-- @manual
SELECT count(*) AS n FROM zeros;
--> n bigint
--> 6

-- @manual
CREATE TEMP VIEW unbound AS SELECT ? AS x;
--! UNSUPPORTED_FEATURE
