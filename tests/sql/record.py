"""Rewrites the expected output in SQL test files with what Spark gives. Usage: record.py FILE.sql..."""

import logging
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

TESTS = Path(__file__).resolve().parents[1]
HAS_NO_RESULT = re.compile(r"\s*(create|insert|drop|reset|set\s+[^;]*=|set\s+time\s+zone)", re.IGNORECASE)
TEMPORARY_TABLE = re.compile(r"^(\s*create\s+(or\s+replace\s+)?temp(orary)?\s+)table", re.IGNORECASE)


def start_spark(folder: str) -> SparkSession:
    """A session tuned for many tiny queries."""
    settings = {
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.log.level": "OFF",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.timeType.enabled": "true",
        "spark.sql.warehouse.dir": folder,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    builder = SparkSession.builder.master("local[1]")
    for name, value in settings.items():
        builder = builder.config(name, value)
    return builder.getOrCreate()


def escape(value: bytes | None) -> str:
    """A cell, spelled as script_file.c spells it."""
    if value is None:
        return "NULL"
    if value in (b"NULL", b"''"):
        return "\\" + value.decode()
    text = value.replace(b"\\", b"\\\\").decode(errors="surrogateescape")
    return re.sub("[\0-\x1f\x7f|\udc80-\udcff]|\\A | \\Z", lambda found: f"\\x{ord(found[0]) & 0xFF:02X}", text) or "''"


def spark_output(spark: SparkSession, sql: str) -> list[str]:
    """The expected lines for one statement."""
    sql = TEMPORARY_TABLE.sub(r"\1VIEW", sql.replace("${TESTS}", str(TESTS))).rstrip().removesuffix(";")
    sql = re.sub(r"^\s*set\s+time_zone\b", "SET spark.sql.session.timeZone", sql, flags=re.IGNORECASE)
    try:
        frame = spark.sql(sql)
        if HAS_NO_RESULT.match(sql) or not frame.columns:
            return []
        fields = frame._jdf.schema().fields()
        header = [f"{field.name()} {field.dataType().catalogString()}".encode() for field in fields]
        names = [f"c{index}" for index in range(len(header))]
        rows = frame.toDF(*names).select(*(F.col(name).cast("string").cast("binary") for name in names)).collect()
    except Exception as error:
        return [f"--! {error_class(error)}"]
    return ["--> " + " | ".join(escape(cell) for cell in row) for row in [header, *rows]]


def error_class(error: Exception) -> str:
    named = re.search(r"\[([A-Z][A-Z_0-9]+(\.[A-Z_0-9]+)?)\]", str(error))
    found = (error.getCondition() if isinstance(error, PySparkException) else None) or (named[1] if named else None)
    if not found or found.startswith("_LEGACY"):
        print(f"  no error class: {str(error).strip().splitlines()[0][:200]}", file=sys.stderr)
        return "*"
    return found


def recorded_lines(spark: SparkSession, lines: list[str]) -> Iterator[str]:
    statement: list[str] = []
    substitute = None
    manual = keeps_expected = False
    for line in lines:
        if line.startswith(("--> ", "--! ")) and not keeps_expected:
            continue
        yield line
        manual |= line.startswith("-- @manual")
        if line.startswith("-- @spark "):
            substitute = line.removeprefix("-- @spark ")
        if line.startswith("--") or not line:
            continue
        statement.append(line)
        if line.endswith(";"):
            if not manual:
                yield from spark_output(spark, substitute or "\n".join(statement))
            statement, substitute, manual, keeps_expected = [], None, False, manual


def main(paths: list[str]) -> None:
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        spark = start_spark(folder)
        for path in map(Path, paths):
            print(path, file=sys.stderr)
            lines = list(recorded_lines(spark.newSession(), path.read_text().split("\n")))
            path.write_text("\n".join(lines))
        spark.stop()


if __name__ == "__main__":
    main(sys.argv[1:])
