"""An engine in a process of its own, so that its memory can be measured and a run that is too long can be ended."""

import multiprocessing
import os
import re
import signal
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import pyarrow as pa

from perf.harness import cluster, engines
from perf.harness.case import Settings

STOP_SECONDS = 30


@dataclass(frozen=True)
class Setup:
    engine: str
    tables: Mapping[str, Path]
    in_memory: bool
    threads: int
    settings: Settings
    fresh: bool

    @property
    def starts_spark(self) -> bool:
        return self.engine in ("cluster", "spark")


@dataclass(frozen=True)
class Outcome:
    seconds: float
    peak_bytes: int
    """Of the whole process, Python included."""
    results: list[pa.Table]


class RunFailed(Exception):
    pass


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def requests(pipe: Connection) -> Iterator[tuple[str, bool]]:
    with suppress(EOFError):
        while True:
            yield pipe.recv()


def serve(pipe: Connection, setup: Setup) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: setup.threads])
    Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        tables = engines.load(setup.tables) if setup.in_memory else setup.tables
        start = time.perf_counter()
        run = (engines.INTERFACES | engines.PEERS)[setup.engine](tables, setup.threads, setup.settings)
        opening_seconds = time.perf_counter() - start if setup.fresh else 0.0
        pipe.send(None)
    except Exception as error:
        pipe.send(RunFailed(str(error)))
        return
    for script, fetch in requests(pipe):
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        try:
            start = time.perf_counter()
            results = run(script)
            seconds = opening_seconds + time.perf_counter() - start
            outcome = Outcome(seconds, peak_bytes(), results() if fetch else [])
            del results
            pipe.send(outcome)
        except Exception as error:
            pipe.send(RunFailed(str(error)))


def serve_then_stop_spark(pipe: Connection, setup: Setup) -> None:
    """A cluster that loses its driver keeps launching executors as it shuts down, and logs each failure."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        serve(pipe, setup)
    finally:
        cluster.stop()


class Worker:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.pipe, far_end = multiprocessing.Pipe()
        target = serve_then_stop_spark if setup.starts_spark else serve
        self.process = multiprocessing.get_context("spawn").Process(target=target, args=(far_end, setup), daemon=True)
        self.process.start()
        far_end.close()
        self.receive(None)

    def receive(self, timeout: float | None) -> object:
        try:
            if not self.pipe.poll(timeout):
                self.close()
                raise RunFailed(f"over {timeout:.0f} s")
            reply = self.pipe.recv()
        except EOFError:
            self.close()
            raise RunFailed("the process died") from None
        if isinstance(reply, RunFailed):
            raise reply
        return reply

    def run(self, script: str, fetch: bool, timeout: float | None) -> Outcome:
        self.pipe.send((script, fetch))
        outcome = self.receive(timeout)
        assert isinstance(outcome, Outcome)
        return outcome

    def close(self) -> None:
        if self.setup.starts_spark:
            self.process.terminate()
            self.process.join(STOP_SECONDS)
        self.process.kill()
        self.process.join()
