-- Dates, timestamps, times and intervals, in a zone with summer time.

SET time_zone = America/Los_Angeles;

CREATE TEMP VIEW days AS SELECT date(d) AS day FROM VALUES
    ('2024-02-29'),
    ('2021-01-03'),
    ('1969-12-31'),
    ('0001-01-01'),
    ('-0400-03-01'),
    (NULL) AS t(d);

SELECT year(day) AS a, quarter(day) AS b, month(day) AS c, day(day) AS d, dayofweek(day) AS e, weekday(day) AS f,
       dayofyear(day) AS g, weekofyear(day) AS h, extract(YEAROFWEEK FROM day) AS i, extract(DOW_ISO FROM day) AS j,
       dayname(day) AS k, monthname(day) AS l, unix_date(day) AS m
FROM days;
--> a int | b int | c int | d int | e int | f int | g int | h int | i int | j int | k string | l string | m int
--> 2024 | 1 | 2 | 29 | 5 | 3 | 60 | 9 | 2024 | 4 | Thu | Feb | 19782
--> 2021 | 1 | 1 | 3 | 1 | 6 | 3 | 53 | 2020 | 7 | Sun | Jan | 18630
--> 1969 | 4 | 12 | 31 | 4 | 2 | 365 | 1 | 1970 | 3 | Wed | Dec | -1
--> 1 | 1 | 1 | 1 | 2 | 0 | 1 | 1 | 1 | 1 | Mon | Jan | -719162
--> -400 | 1 | 3 | 1 | 4 | 2 | 61 | 9 | -400 | 3 | Wed | Mar | -865565
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT day + 1 AS a, date_sub(day, 366) AS b, add_months(day, -12) AS c, day + INTERVAL 2 MONTHS AS d,
       day - INTERVAL 3 DAYS AS e, day + INTERVAL 1 HOUR AS f, last_day(day) AS g, next_day(day, 'thu') AS h,
       day - DATE'2020-01-01' AS i, datediff(day, '2020-01-01') AS j
FROM days;
--> a date | b date | c date | d date | e date | f timestamp | g date | h date | i interval day | j int
--> 2024-03-01 | 2023-02-28 | 2023-02-28 | 2024-04-29 | 2024-02-26 | 2024-02-29 01:00:00 | 2024-02-29 | 2024-03-07 | INTERVAL '1520' DAY | 1520
--> 2021-01-04 | 2020-01-03 | 2020-01-03 | 2021-03-03 | 2020-12-31 | 2021-01-03 01:00:00 | 2021-01-31 | 2021-01-07 | INTERVAL '368' DAY | 368
--> 1970-01-01 | 1968-12-30 | 1968-12-31 | 1970-02-28 | 1969-12-28 | 1969-12-31 01:00:00 | 1969-12-31 | 1970-01-01 | INTERVAL '-18263' DAY | -18263
--> 0001-01-02 | 0000-01-01 | 0000-01-01 | 0001-03-01 | 0000-12-29 | 0001-01-01 01:00:00 | 0001-01-31 | 0001-01-04 | INTERVAL '-737424' DAY | -737424
--> -0400-03-02 | -0401-03-01 | -0401-03-01 | -0400-05-01 | -0400-02-27 | -0400-03-01 01:00:00 | -0400-03-31 | -0400-03-02 | INTERVAL '-883827' DAY | -883827
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT trunc(day, 'week') AS a, trunc(day, 'MM') AS b, trunc(day, 'quarter') AS c, trunc(day, 'year') AS d,
       trunc(day, 'day') AS e, months_between(day, DATE'2020-01-31') AS f, make_date(year(day), 2, 28) AS g,
       day >= TIMESTAMP'2021-01-03 00:00:00' AS h, day < TIMESTAMP'2021-01-03 00:00:01' AS i
FROM days;
--> a date | b date | c date | d date | e date | f double | g date | h boolean | i boolean
--> 2024-02-26 | 2024-02-01 | 2024-01-01 | 2024-01-01 | NULL | 49.0 | 2024-02-28 | true | false
--> 2020-12-28 | 2021-01-01 | 2021-01-01 | 2021-01-01 | NULL | 11.09677419 | 2021-02-28 | true | true
--> 1969-12-29 | 1969-12-01 | 1969-10-01 | 1969-01-01 | NULL | -601.0 | 1969-02-28 | false | true
--> 0001-01-01 | 0001-01-01 | 0001-01-01 | 0001-01-01 | NULL | -24228.96774194 | 0001-02-28 | false | true
--> -0400-02-28 | -0400-03-01 | -0400-01-01 | -0400-01-01 | NULL | -29038.96774194 | -0400-02-28 | false | true
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

CREATE TEMP VIEW stamps AS SELECT timestamp(s) AS ts FROM VALUES
    ('2024-03-09 02:30:15.123456'),
    ('2024-11-03 01:30:00-08:00'),
    ('1969-12-31 15:59:59.5'),
    ('2700-07-01 12:00:00'),
    (NULL) AS t(s);

SELECT hour(ts) AS a, minute(ts) AS b, second(ts) AS c, extract(SECOND FROM ts) AS d, unix_seconds(ts) AS e,
       unix_millis(ts) AS f, unix_timestamp(ts) AS g, timestamp_micros(unix_micros(ts)) = ts AS h,
       from_unixtime(unix_seconds(ts)) AS i
FROM stamps;
--> a int | b int | c int | d decimal(8,6) | e bigint | f bigint | g bigint | h boolean | i string
--> 2 | 30 | 15 | 15.123456 | 1709980215 | 1709980215123 | 1709980215 | true | 2024-03-09 02:30:15
--> 1 | 30 | 0 | 0.000000 | 1730626200 | 1730626200000 | 1730626200 | true | 2024-11-03 01:30:00
--> 15 | 59 | 59 | 59.500000 | -1 | -500 | 0 | true | 1969-12-31 15:59:59
--> 12 | 0 | 0 | 0.000000 | 23052279600 | 23052279600000 | 23052279600 | true | 2700-07-01 12:00:00
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT date_trunc('year', ts) AS a, date_trunc('week', ts) AS b, date_trunc('day', ts) AS c,
       unix_seconds(date_trunc('hour', ts)) AS d, date_trunc('millisecond', ts) AS e, date_trunc('eon', ts) AS f
FROM stamps;
--> a timestamp | b timestamp | c timestamp | d bigint | e timestamp | f timestamp
--> 2024-01-01 00:00:00 | 2024-03-04 00:00:00 | 2024-03-09 00:00:00 | 1709978400 | 2024-03-09 02:30:15.123 | NULL
--> 2024-01-01 00:00:00 | 2024-10-28 00:00:00 | 2024-11-03 00:00:00 | 1730624400 | 2024-11-03 01:30:00 | NULL
--> 1969-01-01 00:00:00 | 1969-12-29 00:00:00 | 1969-12-31 00:00:00 | -3600 | 1969-12-31 15:59:59.5 | NULL
--> 2700-01-01 00:00:00 | 2700-06-25 00:00:00 | 2700-07-01 00:00:00 | 23052279600 | 2700-07-01 12:00:00 | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL

SELECT ts + INTERVAL 1 DAY AS a, ts + INTERVAL 25 HOURS AS b, ts - INTERVAL '1-1' YEAR TO MONTH AS c,
       ts + make_interval(0, 1, 0, 1, 1) AS d, ts - TIMESTAMP'2024-07-01 00:00:00' AS e,
       timestampadd(QUARTER, -1, ts) AS f
FROM stamps;
--> a timestamp | b timestamp | c timestamp | d timestamp | e interval day to second | f timestamp
--> 2024-03-10 03:30:15.123456 | 2024-03-10 04:30:15.123456 | 2023-02-09 02:30:15.123456 | 2024-04-10 03:30:15.123456 | INTERVAL '-113 21:29:44.876544' DAY TO SECOND | 2023-12-09 02:30:15.123456
--> 2024-11-04 01:30:00 | 2024-11-04 02:30:00 | 2023-10-03 01:30:00 | 2024-12-04 02:30:00 | INTERVAL '125 01:30:00' DAY TO SECOND | 2024-08-03 01:30:00
--> 1970-01-01 15:59:59.5 | 1970-01-01 16:59:59.5 | 1968-11-30 15:59:59.5 | 1970-02-01 16:59:59.5 | INTERVAL '-19905 08:00:00.5' DAY TO SECOND | 1969-09-30 15:59:59.5
--> 2700-07-02 12:00:00 | 2700-07-02 13:00:00 | 2699-06-01 12:00:00 | 2700-08-02 13:00:00 | INTERVAL '246903 12:00:00' DAY TO SECOND | 2700-04-01 12:00:00
--> NULL | NULL | NULL | NULL | NULL | NULL

SELECT timestampdiff(MONTH, TIMESTAMP'2024-01-09 03:00:00', ts) AS a,
       timestampdiff(HOUR, ts, TIMESTAMP'2024-07-01 00:00:00') AS b,
       from_utc_timestamp(ts, 'Australia/Lord_Howe') AS c, to_utc_timestamp(ts, '+05:30') AS d,
       convert_timezone('Asia/Seoul', ts) AS e
FROM stamps;
--> a bigint | b bigint | c timestamp | d timestamp | e timestamp_ntz
--> 1 | 2733 | 2024-03-09 13:30:15.123456 | 2024-03-08 21:00:15.123456 | 2024-03-09 19:30:15.123456
--> 9 | -3001 | 2024-11-03 12:30:00 | 2024-11-02 21:00:00 | 2024-11-03 17:30:00
--> -648 | 477728 | 1970-01-01 01:59:59.5 | 1969-12-31 10:29:59.5 | 1970-01-01 08:59:59.5
--> 8117 | -5925684 | 2700-07-01 22:30:00 | 2700-07-01 06:30:00 | 2700-07-02 04:00:00
--> NULL | NULL | NULL | NULL | NULL

SELECT date_format(ts, 'yy/M/d h:mm:ss.SSS a') AS a, date_format(ts, "EEEE, MMMM d y G 'at' k") AS b,
       date_format(ts, 'EEE MMM D F Q QQQ K') AS c, date_format(ts, 'z O X XXX Z ZZZZ') AS d
FROM stamps;
--> a string | b string | c string | d string
--> 24/3/9 2:30:15.123 AM | Saturday, March 9 2024 AD at 2 | Sat Mar 69 2 1 Q1 2 | PST GMT-8 -08 -08:00 -0800 GMT-08:00
--> 24/11/3 1:30:00.000 AM | Sunday, November 3 2024 AD at 1 | Sun Nov 308 3 4 Q4 1 | PST GMT-8 -08 -08:00 -0800 GMT-08:00
--> 69/12/31 3:59:59.500 PM | Wednesday, December 31 1969 AD at 15 | Wed Dec 365 3 4 Q4 3 | PST GMT-8 -08 -08:00 -0800 GMT-08:00
--> 00/7/1 12:00:00.000 PM | Sunday, July 1 2700 AD at 12 | Sun Jul 182 1 3 Q3 0 | PDT GMT-7 -07 -07:00 -0700 GMT-07:00
--> NULL | NULL | NULL | NULL

CREATE TEMP VIEW texts AS SELECT * FROM VALUES
    ('2020-01-02', 'yyyy-MM-dd'),
    ('2020-1-2', 'yyyy-MM-dd'),
    ('2020-1-2', 'y-M-d'),
    ('20200102030405', 'yyyyMMddHHmmss'),
    ('02/jan/20', 'dd/MMM/yy'),
    ('May 5 2020 12:30 am', 'MMMM d yyyy hh:mm a'),
    ('2021 366', 'yyyy D'),
    ('2020-01-02 03 +0130', 'yyyy-MM-dd HH Z'),
    ('2020 Asia/Tokyo', 'yyyy VV'),
    ('2020', 'yyyy[-MM]'),
    ('05.12', 'ss.SSSS'),
    ('2020-01-02 x', 'yyyy-MM-dd') AS t(s, pattern);

SELECT s, try_to_timestamp(s, pattern) AS b, try_to_date(s, pattern) AS c, try_to_timestamp(s, 'yyyy-MM-dd') AS d,
       try_to_timestamp(s, 'yyyyMMddHHmmss') AS e
FROM texts;
--> s string | b timestamp | c date | d timestamp | e timestamp
--> 2020-01-02 | 2020-01-02 00:00:00 | 2020-01-02 | 2020-01-02 00:00:00 | NULL
--> 2020-1-2 | NULL | NULL | NULL | NULL
--> 2020-1-2 | 2020-01-02 00:00:00 | 2020-01-02 | NULL | NULL
--> 20200102030405 | 2020-01-02 03:04:05 | 2020-01-02 | NULL | 2020-01-02 03:04:05
--> 02/jan/20 | 2020-01-02 00:00:00 | 2020-01-02 | NULL | NULL
--> May 5 2020 12:30 am | 2020-05-05 00:30:00 | 2020-05-05 | NULL | NULL
--> 2021 366 | NULL | NULL | NULL | NULL
--> 2020-01-02 03 +0130 | 2020-01-01 17:30:00 | 2020-01-01 | NULL | NULL
--> 2020 Asia/Tokyo | 2019-12-31 07:00:00 | 2019-12-31 | NULL | NULL
--> 2020 | 2020-01-01 00:00:00 | 2020-01-01 | NULL | NULL
--> 05.12 | 1970-01-01 00:00:05.12 | 1970-01-01 | NULL | NULL
--> 2020-01-02 x | NULL | NULL | NULL | NULL

SELECT make_timestamp(2019, 6, 30, 23, 59, 60) AS a, make_timestamp(2019, 6, 30, 1, 2, 3.5, 'CET') AS b,
       try_make_timestamp_ntz(2019, 13, 1, 0, 0, 0) AS c, timestamp_seconds(1.5) AS d,
       to_unix_timestamp('2020-01-02', 'yyyy-MM-dd') AS e, current_timezone() AS f, date(now()) = current_date() AS g;
--> a timestamp | b timestamp | c timestamp_ntz | d timestamp | e bigint | f string | g boolean
--> 2019-07-01 00:00:00 | 2019-06-29 16:02:03.5 | NULL | 1969-12-31 16:00:01.5 | 1577952000 | America/Los_Angeles | true

CREATE TEMP VIEW spans AS SELECT make_ym_interval(1, n) AS ym, make_dt_interval(n, 2, 3, 4.5) AS dt FROM VALUES
    (5),
    (-30),
    (NULL) AS t(n);

SELECT ym + INTERVAL 1 YEAR AS a, -ym AS b, ym * 1.5 AS c, ym / 4 AS d, ym div INTERVAL 5 MONTHS AS e,
       extract(MONTH FROM ym) AS f, sign(ym) AS g
FROM spans;
--> a interval year to month | b interval year to month | c interval year to month | d interval year to month | e bigint | f tinyint | g double
--> INTERVAL '2-5' YEAR TO MONTH | INTERVAL '-1-5' YEAR TO MONTH | INTERVAL '2-2' YEAR TO MONTH | INTERVAL '0-4' YEAR TO MONTH | 3 | 5 | 1.0
--> INTERVAL '-0-6' YEAR TO MONTH | INTERVAL '1-6' YEAR TO MONTH | INTERVAL '-2-3' YEAR TO MONTH | INTERVAL '-0-5' YEAR TO MONTH | -3 | -6 | -1.0
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT dt - INTERVAL 1 HOUR AS a, abs(dt) AS b, dt / 7 AS c, 0.1D * dt AS d, extract(HOUR FROM dt) AS e,
       extract(SECOND FROM dt) AS f
FROM spans;
--> a interval day to second | b interval day to second | c interval day to second | d interval day to second | e tinyint | f decimal(8,6)
--> INTERVAL '5 01:03:04.5' DAY TO SECOND | INTERVAL '5 02:03:04.5' DAY TO SECOND | INTERVAL '0 17:26:09.214286' DAY TO SECOND | INTERVAL '0 12:12:18.45' DAY TO SECOND | 2 | 4.500000
--> INTERVAL '-29 22:56:55.5' DAY TO SECOND | INTERVAL '29 21:56:55.5' DAY TO SECOND | INTERVAL '-4 06:33:50.785714' DAY TO SECOND | INTERVAL '-2 23:47:41.55' DAY TO SECOND | -21 | -55.500000
--> NULL | NULL | NULL | NULL | NULL | NULL

SELECT string(make_interval(1, 14, 1, 1, 25, 0, 1.5)) AS a, string(make_interval(0, 1, 0, 1) / 2) AS b,
       string(TIME'12:34:56.5' + INTERVAL 1 HOUR) AS c, hour(make_time(1, 2, 3.5)) AS d,
       TIME'10:00:00' - TIME'08:30:00' AS e, time_diff('minute', TIME'10:00:00', TIME'08:30:30') AS f,
       string(time_trunc('hour', to_time('10.20', 'HH.mm'))) AS g;
--> a string | b string | c string | d int | e interval hour to second | f bigint | g string
--> 2 years 2 months 8 days 25 hours 1.5 seconds | 12 hours | 13:34:56.5 | 1 | INTERVAL '01:30:00' HOUR TO SECOND | -89 | 10:00:00

SELECT to_timestamp(s, pattern) FROM texts;
--! CANNOT_PARSE_TIMESTAMP

SELECT date_format(ts, 'YYYY') FROM stamps;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION

SELECT from_utc_timestamp(ts, 'Mars') FROM stamps;
--! INVALID_TIMEZONE

SELECT next_day(day, 'someday') FROM days;
--! ILLEGAL_DAY_OF_WEEK

SELECT make_date(2023, 2, 29);
--! DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION

SELECT ym / 0 FROM spans;
--! INTERVAL_DIVIDED_BY_ZERO

SELECT extract(DAY FROM ym) FROM spans;
--! INVALID_EXTRACT_FIELD

SELECT ym + dt FROM spans;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT day + 1L FROM days;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- A function of dates runs once for each day of their range, which here grows, moves, and gets too long.
SELECT sum(hash(date_format(near, 'yyyy-MM'))) AS a, sum(weekofyear(moving)) AS b, sum(dayofyear(far)) AS c,
       count(last_day(near)) AS d, max(make_date(year(leap), 2, 29)) AS e
FROM (SELECT if(id % 7 = 0, NULL, DATE'2020-01-01' + int(id * 31 % (50 + id div 40))) AS near,
             DATE'1900-01-01' + int(id div 8000 * 40000 + id % 90) AS moving,
             DATE'1900-01-01' + int(id * 997 % 90000) AS far, DATE'2020-01-01' + int(id % 366) AS leap
      FROM range(24000));
--> a bigint | b bigint | c bigint | d bigint | e date
--> 9496467391948 | 397027 | 4389430 | 20571 | 2020-02-29
