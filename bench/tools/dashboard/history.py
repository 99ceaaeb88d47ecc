"""Gathers records into what the page shows of each device."""

from __future__ import annotations

import statistics
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..record import Json, Record, best_peer, is_launch_bound, problem_of, tracked_samples
from ..verdicts import threshold_for
from .steps import Trend, find_trend, relative_spread


@dataclass
class Series:
    """One case across runs, back to when its problem last changed."""

    latest: Json
    runs: list[int] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    spreads: list[float] = field(default_factory=list)


@dataclass
class History:
    """One device's runs, oldest first."""

    runs: list[Json] = field(default_factory=list)
    series: dict[str, Series] = field(default_factory=dict)
    newest: Iterable[Json] = ()
    peers: dict[str, tuple[object, tuple[str, float]]] = field(default_factory=dict)

    def add(self, record: Record) -> None:
        if record.has_peers:  # timed through Python, so not a point of the trends
            for name, case in record.measured.items():
                if best := best_peer(case):
                    self.peers[name] = problem_of(case), best
            return
        for name, case in record.measured.items():
            series = self.series.get(name)
            if series is None or problem_of(series.latest) != problem_of(case):
                series = self.series[name] = Series(case)
            samples = tracked_samples(case)
            series.latest = case
            series.runs.append(len(self.runs))
            series.values.append(statistics.median(samples))
            series.spreads.append(relative_spread(samples))
        self.newest = record.cases.values()
        self.runs.append(
            {
                "revision": record.revision,
                "subject": record.json["source"].get("subject", ""),
                "started": record.json["started"],
                "copy": record.json["copy"]["gb_per_s"],
            }
        )

    def summarise(self, case: Json) -> tuple[Json, Json | None]:
        """A case of the newest run: its row, and the points of its chart."""
        row = {key: case[key] for key in ("name", "op", "dtype", "error") if key in case}
        if "error" in case:
            return row, None
        series = self.series[case["name"]]
        trend = find_trend(series.values, statistics.median(series.spreads))
        row |= {key: case[key] for key in ("time_us", "floors", "goal") if key in case}
        row["launch_bound"] = is_launch_bound(case)
        if (peer := self.peers.get(case["name"])) and peer[0] == problem_of(case):
            row["peer"], row["speed_up"] = peer[1]
        if regression := _regression(series, trend):
            row["regression"] = regression
        levels = [vars(level) for level in trend.levels]
        return row, {
            "runs": series.runs,
            "values": [float(f"{value:.4g}") for value in series.values],
            "noise": trend.noise,
            "levels": levels,
        }


def _regression(series: Series, trend: Trend) -> Json | None:
    """How far the present level is above the best one, and the run of the largest step since."""
    levels = trend.levels
    # A best that a single run saw counts only while there are hardly any others.
    steady = [level for level in levels[:-1] if level.end - level.start > 1] or levels[:-1]
    if not steady:
        return None
    best = min(steady, key=lambda level: level.value)
    change = levels[-1].value / best.value - 1
    if change <= threshold_for(series.latest):
        return None
    since = range(levels.index(best) + 1, len(levels))
    step = max(since, key=lambda index: levels[index].value / levels[index - 1].value)
    return {"change": change, "run": series.runs[levels[step].start]}
