"""Runs a script in the shell, and reads what it cost from the connection's history."""

import statistics
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from perf.harness import answers
from perf.harness.case import Settings
from perf.harness.engines import open_shell
from perf.harness.race import Track

TOTALS = "SELECT sum(read_rows), sum(written_bytes) FROM system.query.history"
PERCENTILE_TOLERANCE = 0.005
"""Approximate percentiles may differ from run to run by two ranks in 10,000. The tests check that bound itself."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    read_rows: int
    written_bytes: int
    results: list[pa.Table]


def measure(script: str, tables: Mapping[str, Path], settings: Settings, runs: int) -> Measurement:
    """The median of `runs` processes, from start to exit."""
    run = open_shell(tables, Track.threads, settings)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        fetch = run(f"{script};\n{TOTALS}")
        times.append(time.perf_counter() - start)
    *results, totals = fetch()
    return Measurement(statistics.median(times), totals[0][0].as_py(), totals[1][0].as_py(), results)


def require_same(label: str, measured: Measurement, expected: Measurement) -> None:
    if where := answers.difference(measured.results, expected.results, PERCENTILE_TOLERANCE):
        sys.exit(f"{label} gave another answer: {where}")
