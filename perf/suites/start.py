"""From a new process to the first result, on little data."""

from collections.abc import Iterator
from dataclasses import replace

from perf.harness.case import Case, Options
from perf.suites import tpch


def cases(options: Options) -> Iterator[Case]:
    yield Case("SELECT 1", "SELECT 1", fresh=True)
    for case in tpch.cases(replace(options, size=options.size / 1000)):
        if case.name in ("q01", "q05", "q21"):
            yield replace(case, fresh=True, target=2)
