"""Times one case on every contender, in alternating runs."""

import os
import statistics
from dataclasses import dataclass, field

import pyarrow as pa

from perf.harness import answers
from perf.harness.case import Case, Settings, parquet_files
from perf.harness.floor import reading_share
from perf.harness.worker import RunFailed, Setup, Worker

OURS = "soliton"
HOPELESS = 2.0
"""A peer whose first run takes this many times the best peer's, and a second more, is not run again."""
LONG_SECONDS = 20
"""Nor is one whose first run takes this long, since warming up can then matter little."""
BEATEN = 1.5
"""A peer whose median so far is this many times the best peer's is not run again either."""


@dataclass
class Lane:
    label: str
    setup: Setup
    script: str
    is_peer: bool
    times: list[float] = field(default_factory=list)
    first_time: float = 0.0
    peak_bytes: int = 0
    failure: str | None = None

    @property
    def seconds(self) -> float:
        return statistics.median(self.times or [self.first_time])


@dataclass
class Race:
    case: Case
    lanes: list[Lane]
    floor_seconds: float = 0.0
    """The case's floor, shared evenly among the threads."""
    reading_share: float | None = None
    """How much of Soliton's task time went to reading and decompressing, if that was asked for."""

    @property
    def fastest_peer(self) -> Lane | None:
        finishers = [lane for lane in self.lanes if lane.is_peer and not lane.failure]
        return min(finishers, key=lambda lane: lane.seconds, default=None)

    def speedup(self, lane: Lane | None = None) -> float | None:
        """The fastest peer's median over that of one of Soliton's lanes, by default the first."""
        lane = lane or self.lanes[0]
        return self.fastest_peer.seconds / lane.seconds if self.fastest_peer and not lane.failure else None

    @property
    def is_sound(self) -> bool:
        """Soliton ran, and agreed with some peer if any was asked."""
        ours_ran = not any(lane.failure for lane in self.lanes if not lane.is_peer)
        return ours_ran and (self.fastest_peer is not None or not any(lane.is_peer for lane in self.lanes))


def drop_from_page_cache(case: Case) -> None:
    for table in case.tables.values():
        for path in parquet_files(table):
            with path.open("rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@dataclass
class Track:
    """Runs cases one after another, and keeps an engine open while they use the same tables."""

    interface: str = "python"
    peers: tuple[str, ...] = ("duckdb", "polars", "datafusion", "chdb", "hyper")
    threads: int = len(os.sched_getaffinity(0))
    runs: int = 5
    shows_reading: bool = False
    settings: Settings = field(default_factory=dict)
    variants: dict[str, Settings] = field(default_factory=dict)
    workers: dict[str, Worker] = field(default_factory=dict)

    def lanes(self, case: Case) -> list[Lane]:
        def setup(engine: str, settings: Settings) -> Setup:
            return Setup(engine, case.tables, case.in_memory, self.threads, settings, case.fresh)

        def our_setup(more: Settings) -> Setup:
            settings = {"time_zone": "UTC", **case.settings, **self.settings, **more}
            interface = settings.pop("interface", self.interface)
            return setup("cluster" if case.on_cluster else interface, settings)

        offered = ("spark",) if case.on_cluster and self.peers else self.peers
        variants: dict[str, Settings] = {OURS: {}, **case.variants, **self.variants}
        ours = [Lane(label, our_setup(more), case.sql, False) for label, more in variants.items()]
        ours = [lane for lane in ours if case.on_cluster or case.suits(lane.setup.engine)]
        peers = [peer for peer in offered if case.peers is None or peer in case.peers]
        return ours + [Lane(peer, setup(peer, {}), case.text_for(peer), True) for peer in peers]

    def run(self, case: Case, lane: Lane, fetch: bool, timeout: float | None) -> tuple[float, list[pa.Table]]:
        worker = self.workers.get(lane.label)
        if not worker or case.fresh or worker.setup != lane.setup or not worker.process.is_alive():
            if worker:
                worker.close()
            worker = self.workers[lane.label] = Worker(lane.setup)
        if case.cold:
            drop_from_page_cache(case)
        outcome = worker.run(lane.script, fetch, timeout)
        lane.peak_bytes = max(lane.peak_bytes, outcome.peak_bytes)
        return outcome.seconds, outcome.results

    def warm_up(self, race: Race) -> None:
        """Runs each lane once, and takes out those that fail or whose answer is not that of the first."""
        expected = None
        best_peer = None
        for lane in race.lanes:
            try:
                lane.first_time, results = self.run(race.case, lane, True, best_peer and 4 * best_peer + 10)
            except RunFailed as error:
                lane.failure = (str(error).splitlines() or ["failed"])[0][:70]
                continue
            expected = results if expected is None else expected
            if lane is not race.lanes[0] and (where := answers.difference(expected, results, race.case.tolerance)):
                lane.failure = f"differs: {where}"
            elif lane.is_peer:
                best_peer = min(best_peer or lane.first_time, lane.first_time)

    def race(self, case: Case) -> Race:
        race = Race(case, self.lanes(case), case.floor() / self.threads if case.floor else 0.0)
        self.warm_up(race)
        cutoff = min(HOPELESS * race.fastest_peer.seconds + 1, LONG_SECONDS) if race.fastest_peer else 0
        runners = [lane for lane in race.lanes if not lane.failure and not (lane.is_peer and lane.seconds > cutoff)]
        for _ in range(self.runs):
            for lane in runners:
                lane.times.append(self.run(case, lane, False, None)[0])
            cutoff = BEATEN * race.fastest_peer.seconds if race.fastest_peer else 0
            runners = [lane for lane in runners if not lane.is_peer or lane.seconds <= cutoff]
        if self.shows_reading and not race.lanes[0].failure:
            race.reading_share = reading_share(case.sql, case.tables, self.threads, race.lanes[0].setup.settings)
        return race
