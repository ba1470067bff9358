"""Time suites of queries on Soliton and its peers, with the same files and threads, and print the ratios."""

import argparse
import importlib
import os
import pkgutil
import re
import sys
from pathlib import Path

from perf import suites
from perf.harness import engines, report
from perf.harness.case import ROOT, Options
from perf.harness.race import OURS, Race, Track

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, default=os.environ.get("SOLITON_DATA", ROOT / "data"), help="data folder")
    parser.add_argument("--size", type=float, default=1.0, help="multiplies the usual amount of data")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, metavar="SUITE", help=", ".join(SUITES))
    add_data_arguments(parser)
    parser.add_argument("--only", default="", metavar="REGEX", help="run the cases whose names match")
    parser.add_argument("--peers", default=",".join(Track.peers), help=f"any of {','.join(engines.PEERS)}, or none")
    parser.add_argument("--interface", default=Track.interface, choices=engines.INTERFACES)
    parser.add_argument("--threads", type=int, default=Track.threads)
    parser.add_argument("--runs", type=int, default=Track.runs, help="timed runs after the first")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting for Soliton")
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="time this setting or interface too",
    )
    parser.add_argument("--memory", action="store_true", help="show each process's peak memory")
    parser.add_argument("--reading", action="store_true", help="show the share of reading and decompression")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw every speed-up")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    return arguments


def run_suite(name: str, track: Track, arguments: argparse.Namespace) -> list[Race]:
    print(f"\n## {name}")
    races: list[Race] = []
    for case in importlib.import_module(f"perf.suites.{name}").cases(Options(arguments.data.resolve(), arguments.size)):
        if not re.search(arguments.only, case.name) or not case.suits(track.interface):
            continue
        race = track.race(case)
        if not races or report.header(race) != report.header(races[-1]):
            print(report.header(race))
        print(report.row(race, arguments.memory), flush=True)
        races.append(race)
    print(f"\n{report.summary(races)}")
    return races


def main() -> None:
    arguments = parse_arguments()
    track = Track(
        interface=arguments.interface,
        peers=tuple(peer for peer in arguments.peers.split(",") if peer != "none"),
        threads=arguments.threads,
        runs=arguments.runs,
        shows_reading=arguments.reading,
        settings=dict(setting.split("=", 1) for setting in arguments.set),
        variants={setting: dict([setting.split("=", 1)]) for setting in arguments.also},
    )
    results = {name: run_suite(name, track, arguments) for name in arguments.suites}
    if arguments.chart:
        strips = {name: list(report.speedups_by_label(races).get(OURS, {}).values()) for name, races in results.items()}
        report.draw_strips(arguments.chart, strips, "times as fast as the fastest peer (a dot for each query)", rule=1)
    if unsound := [race.case.name for races in results.values() for race in races if not race.is_sound]:
        sys.exit(f"Failed, or not confirmed by any peer: {', '.join(unsound)}")


if __name__ == "__main__":
    main()
