"""Print the bytes that each query of a suite moves between processes on Spark, beside the size of its tables."""

import argparse
import importlib
import re
from functools import partial

from perf.bench import SUITES, add_data_arguments
from perf.harness import cluster, engines, report
from perf.harness.case import Case, Options, parquet_files


def spell_bytes(count: int) -> str:
    if count >= 1e6:
        return f"{count / 1e6:,.{0 if count >= 1e7 else 1}f} MB"
    return f"{count / 1e3:.0f} kB" if count >= 1e3 else f"{count} B"


def table_bytes(case: Case) -> int:
    """Of the tables that the query names, with all their columns."""
    named = [path for name, path in case.tables.items() if re.search(rf"\b{re.escape(name)}\b", case.sql)]
    return sum(file.stat().st_size for path in named for file in parquet_files(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", default="cluster", choices=SUITES)
    add_data_arguments(parser)
    parser.add_argument("--only", default="", metavar="REGEX", help="run the cases whose names match")
    parser.add_argument("--spark", default="", metavar="REGEX", help="of those, the ones that Spark SQL runs too")
    parser.add_argument("--executors", type=int, default=2)
    arguments = parser.parse_args()
    suite = importlib.import_module(f"perf.suites.{arguments.suite}")
    spark = cluster.local_cluster(arguments.executors, engines.SPARK_MEGABYTES)
    print(report.table_header(["Case", "Tables", "Shuffled", "Collected", "Spark SQL shuffled", "Spark SQL collected"]))
    try:
        for case in suite.cases(Options(arguments.data.resolve(), arguments.size)):
            if not re.search(arguments.only, case.name):
                continue
            ours = engines.open_cluster(case.tables, arguments.executors, case.settings)
            counts = [table_bytes(case), *cluster.traffic(spark, partial(ours, case.sql))]
            if re.search(arguments.spark, case.name):
                theirs = engines.open_spark(case.tables, arguments.executors, {})
                counts += cluster.traffic(spark, partial(theirs, case.text_for("spark")))
                for name in case.tables:
                    spark.catalog.dropTempView(name)
            print(report.table_row([case.name, *map(spell_bytes, counts), "", ""][:6]), flush=True)
    finally:
        cluster.stop()


if __name__ == "__main__":
    main()
