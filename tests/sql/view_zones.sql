-- A view keeps the time zone that it was made in.
SET TIME ZONE 'Asia/Tokyo';

CREATE TEMP VIEW moments AS SELECT id, timestamp_seconds(1710028200 + id * 30000) AS t FROM range(3);

CREATE TEMP VIEW tokyo AS
WITH parts AS (SELECT id, t, hour(t) AS h FROM moments)
SELECT a.id, a.t, b.h, CAST(a.t AS STRING) AS text, CAST(a.t AS DATE) AS day, TIMESTAMP'2024-01-01 09:00:00' AS fixed,
       from_unixtime(a.id) AS epoch, unix_timestamp('2024-01-0' || (a.id + 1), 'yyyy-MM-dd') AS seconds,
       to_json(struct(a.t)) AS json, transform(array(a.t), x -> CAST(x AS STRING)) AS texts
FROM parts a JOIN parts b ON a.id = b.id;

CREATE TEMP VIEW mixed AS SELECT DATE'2024-01-01' + CAST(id AS INT) AS t FROM range(1) UNION ALL SELECT t FROM moments;

SET TIME ZONE 'America/Los_Angeles';

SELECT * FROM tokyo ORDER BY id;
--> id bigint | t timestamp | h int | text string | day date | fixed timestamp | epoch string | seconds bigint | json string | texts array<string>
--> 0 | 2024-03-09 15:50:00 | 8 | 2024-03-10 08:50:00 | 2024-03-10 | 2023-12-31 16:00:00 | 1970-01-01 09:00:00 | 1704034800 | {"t":"2024-03-10T08:50:00.000+09:00"} | [2024-03-10 08:50:00]
--> 1 | 2024-03-10 00:10:00 | 17 | 2024-03-10 17:10:00 | 2024-03-10 | 2023-12-31 16:00:00 | 1970-01-01 09:00:01 | 1704121200 | {"t":"2024-03-10T17:10:00.000+09:00"} | [2024-03-10 17:10:00]
--> 2 | 2024-03-10 09:30:00 | 1 | 2024-03-11 01:30:00 | 2024-03-11 | 2023-12-31 16:00:00 | 1970-01-01 09:00:02 | 1704207600 | {"t":"2024-03-11T01:30:00.000+09:00"} | [2024-03-11 01:30:00]

SELECT h, hour(t), text, CAST(t AS STRING) AS here, epoch = from_unixtime(id) AS same FROM tokyo ORDER BY id;
--> h int | hour(t) int | text string | here string | same boolean
--> 8 | 15 | 2024-03-10 08:50:00 | 2024-03-09 15:50:00 | false
--> 17 | 0 | 2024-03-10 17:10:00 | 2024-03-10 00:10:00 | false
--> 1 | 9 | 2024-03-11 01:30:00 | 2024-03-10 09:30:00 | false

SELECT id FROM tokyo WHERE day = DATE'2024-03-10' AND CAST(t AS DATE) = DATE'2024-03-09';
--> id bigint
--> 0

SELECT * FROM mixed;
--> t timestamp
--> 2023-12-31 07:00:00
--> 2024-03-09 15:50:00
--> 2024-03-10 00:10:00
--> 2024-03-10 09:30:00

CREATE TEMP VIEW pacific AS SELECT id, t, h, hour(t) AS pacific_hour FROM tokyo;

SET TIME ZONE 'Asia/Tokyo';

SELECT a.h, b.h, b.pacific_hour FROM tokyo a JOIN pacific b USING (id);
--> h int | h int | pacific_hour int
--> 8 | 8 | 15
--> 17 | 17 | 0
--> 1 | 1 | 9

SELECT a.h, b.h, b.pacific_hour FROM pacific b JOIN tokyo a USING (id);
--> h int | h int | pacific_hour int
--> 8 | 8 | 15
--> 17 | 17 | 0
--> 1 | 1 | 9

SET TIME ZONE 'UTC';

SELECT h, pacific_hour, hour(t) FROM pacific;
--> h int | pacific_hour int | hour(t) int
--> 8 | 15 | 23
--> 17 | 0 | 8
--> 1 | 9 | 16
