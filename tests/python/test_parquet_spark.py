"""Files from Spark: its footer keys, its old calendar and its old layouts."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shell

pytestmark = pytest.mark.sanitized

DAYS = ["0001-01-01", "0100-03-01", "1000-02-28", "1500-12-31", "1582-10-04", "1582-10-15", "1899-12-30", "1950-06-01"]
ROWS = f"""
    SELECT CAST(day AS DATE) AS day, CAST(day || ' 13:14:15.123' AS TIMESTAMP) AS moment, pos,
        CAST(pos AS BYTE) AS small, CAST(pos - 3.5 AS DECIMAL(7, 2)) AS money, CAST(-pos AS DECIMAL(30, 5)) AS wide,
        array(pos, 1) AS items, array(named_struct('a', pos), NULL) AS structs, map(day, array(array(pos))) AS lookup,
        INTERVAL '1-2' YEAR TO MONTH * pos AS months, array(INTERVAL '1 02:03' DAY TO MINUTE) AS spans
    FROM posexplode(array({", ".join(map(repr, DAYS))})) AS t(pos, day)"""


def test_intervals_are_restored_from_sparks_schema(tmp_path):
    spans = {"type": "array", "elementType": "interval hour to minute"}
    fields = [{"name": "months", "type": "interval month"}, {"name": "spans", "type": spans}]
    table = pa.table({"months": pa.array([14], pa.int32()), "spans": [[90 * 60_000_000]]})
    metadata = {"org.apache.spark.sql.parquet.row.metadata": json.dumps({"type": "struct", "fields": fields})}
    pq.write_table(table.replace_schema_metadata(metadata), tmp_path / "t.parquet")
    assert shell.rows("SELECT * FROM t", {"t": tmp_path / "t.parquet"}) == [
        ["INTERVAL '14' MONTH", ["INTERVAL '01:30' HOUR TO MINUTE"]]
    ]


@pytest.mark.parametrize(("version", "day"), [("2.4.8", "0001-01-01"), ("3.0.0", "0000-12-30")])
def test_the_calendar_follows_sparks_version(tmp_path, version, day):
    days = pa.array([-719164], pa.date32())
    table = pa.table({"day": days, "moment": days.cast(pa.timestamp("us", "UTC"))})
    pq.write_table(table.replace_schema_metadata({"org.apache.spark.version": version}), tmp_path / "t.parquet")
    assert shell.rows("SELECT * FROM t", {"t": tmp_path / "t.parquet"}) == [[day, f"{day} 00:00:00"]]


@pytest.mark.skipif(not shell.FULL, reason="starts a JVM")
def test_files_read_as_spark_reads_them(tmp_path):
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.master("local[1]").getOrCreate()
    for number, (zone, mode, stored, version) in enumerate(
        [
            ("UTC", "CORRECTED", "TIMESTAMP_MICROS", "v2"),
            ("UTC", "LEGACY", "TIMESTAMP_MILLIS", "v1"),
            ("America/Los_Angeles", "LEGACY", "INT96", "v1"),
            ("Europe/Paris", "LEGACY", "TIMESTAMP_MICROS", "v2"),
            ("Asia/Kolkata", "LEGACY", "INT96", "v1"),
            ("Australia/Sydney", "LEGACY", "TIMESTAMP_MICROS", "v1"),
        ]
    ):
        spark.conf.set("spark.sql.session.timeZone", zone)
        spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", mode)
        spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", mode)
        spark.conf.set("spark.sql.parquet.outputTimestampType", stored)
        spark.conf.set("spark.sql.parquet.writeLegacyFormat", mode == "LEGACY")
        folder = tmp_path / str(number)
        options = {"parquet.writer.version": version, "parquet.bloom.filter.enabled": "true"}
        written = spark.sql(ROWS)
        written.write.options(**options).parquet(str(folder))
        columns = ", ".join(f"CAST({name} AS STRING)" for name in written.columns)
        for condition in ("true", "money = -0.5 AND wide = -3 AND small = 3 AND day = '1500-12-31'"):
            sql = f"SELECT {columns} FROM parquet.`{folder}` WHERE {condition}"
            assert shell.rows(sql, time_zone=zone) == [list(row) for row in spark.sql(sql).collect()]
    spark.stop()
