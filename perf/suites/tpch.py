"""The 22 queries of TPC-H, at scale 10, on Snappy Parquet from tpchgen-cli."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from perf.harness.case import WORKLOADS, Case, Options, tables_in

CODECS = {"snappy": "SNAPPY", "zstd": "ZSTD(1)"}


def tpch_tables(options: Options, codec: str) -> dict[str, Path]:
    scale = f"{10 * options.size:g}"
    command = [str(Path(sys.executable).with_name("tpchgen-cli")), "parquet", "-s", scale, "-c", CODECS[codec], "-o"]
    return tables_in(
        options.dataset(f"tpch-{scale}-{codec}", lambda folder: subprocess.run([*command, folder], check=True))
    )


def cases(options: Options, codec: str = "snappy") -> Iterator[Case]:
    tables = tpch_tables(options, codec)
    for query in sorted((WORKLOADS / "tpch").glob("q*.sql")):
        yield Case(query.stem, query.read_text(), tables, target=1)
