"""Results as Markdown, and as a chart."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from perf.harness.race import OURS, Lane, Race

FLOOR_ALLOWANCE = 1.2
"""Where a floor is over half the fastest peer's time, Soliton is held to this many times the floor."""


def spell_seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def cell(race: Race, lane: Lane, with_memory: bool) -> str:
    if lane.failure:
        return f"({lane.failure})"
    text = spell_seconds(lane.seconds)
    if with_memory:
        text += f", {lane.peak_bytes >> 20} MB"
    if lane is not race.lanes[0] and not lane.is_peer and (speedup := race.speedup(lane)):
        text += f" ({speedup:.2f}x)"
    return text


def table_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table_header(cells: list[str]) -> str:
    return f"\n{table_row(cells)}\n|{'---|' * len(cells)}"


def header(race: Race) -> str:
    reading = [] if race.reading_share is None else ["Reading"]
    return table_header(["Case", *(lane.label for lane in race.lanes), *reading, "Speed-up", "Target"])


def verdict(race: Race) -> str:
    speedup = race.speedup()
    if speedup is None:
        return ""
    seconds = race.lanes[0].seconds
    if race.floor_seconds > seconds * speedup / 2:
        ratio = seconds / race.floor_seconds
        target = f"{FLOOR_ALLOWANCE}x the floor of {spell_seconds(race.floor_seconds)}"
        return target + (f" missed: {ratio:.2f}x" if ratio > FLOOR_ALLOWANCE else "")
    return f"{race.case.target:g}x" + (" missed" if speedup < race.case.target else "")


def row(race: Race, with_memory: bool) -> str:
    speedup = race.speedup()
    cells = [cell(race, lane, with_memory) for lane in race.lanes]
    if race.reading_share is not None:
        cells.append(f"{race.reading_share:.0%}")
    return table_row([race.case.name, *cells, f"{speedup:.2f}x" if speedup else "", verdict(race)])


def speedups_by_label(races: list[Race]) -> dict[str, dict[str, float]]:
    """For each of Soliton's lanes, its speed-up on each case."""
    found: dict[str, dict[str, float]] = {}
    for race in races:
        for lane in race.lanes:
            if not lane.is_peer and (speedup := race.speedup(lane)):
                found.setdefault(lane.label, {})[race.case.name] = speedup
    return found


def slowdowns_by_label(races: list[Race]) -> dict[str, dict[str, float]]:
    """For each of Soliton's further lanes, its time on each case over that of the first."""
    found: dict[str, dict[str, float]] = {}
    for race in races:
        first, *others = race.lanes
        for lane in others:
            if not (lane.is_peer or lane.failure or first.failure):
                found.setdefault(lane.label, {})[race.case.name] = lane.seconds / first.seconds
    return found


def summary_line(label: str, ratios: dict[str, float], of_what: str) -> str:
    least = min(ratios, key=ratios.__getitem__)
    return (
        f"{label}: {statistics.geometric_mean(ratios.values()):.2f}x {of_what} in geometric mean "
        f"over {len(ratios)} cases; least {ratios[least]:.2f}x, on {least}."
    )


def summary(races: list[Race]) -> str:
    lines = [summary_line(label, ratios, "the fastest peer") for label, ratios in speedups_by_label(races).items()]
    lines += [summary_line(label, ratios, f"the time of {OURS}") for label, ratios in slowdowns_by_label(races).items()]
    return "\n".join(lines)


def draw_strips(
    path: Path,
    strips: Mapping[str, list[float]],
    axis_label: str,
    rule: float | None = None,
    series: Sequence[str] = (),
) -> None:
    """A row of dots for each name, on a logarithmic axis. `series` names the dots of a row, in order."""
    from matplotlib import lines, pyplot, ticker

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(8, 1 + 0.27 * len(strips)), layout="constrained")
    for name, values in strips.items():
        colors = [f"C{i if series else 0}" for i in range(len(values))]
        axes.scatter(values, [name] * len(values), c=colors, alpha=0.6)
    if series:
        keys = [lines.Line2D([], [], color=f"C{i}", marker="o", linestyle="") for i in range(len(series))]
        figure.legend(keys, series, loc="outside upper center", ncols=len(series))
    if rule:
        axes.axvline(rule, color="tab:red", linewidth=1)
    axes.set(xscale="log", xlabel=axis_label, ylim=(len(strips) - 0.5, -0.5))
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.grid(alpha=0.3)
    figure.savefig(path, metadata={"Date": None})
