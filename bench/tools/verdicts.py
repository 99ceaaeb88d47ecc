"""Decides whether a case got slower between two runs.

A change must be both large and outside the noise, so the test is not "are the samples different?"
but "are the new ones greater than the old ones raised by the threshold?" (Mann-Whitney, one-sided).
It must hold in microseconds and in floors: a machine whose memory is slower today moves the first
alone, and one whose copy alone is faster moves the second alone.
"""

from __future__ import annotations

import enum
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from scipy import stats

from .record import Json, Record, is_launch_bound, problem_of, tracked_samples

SIGNIFICANCE = 0.005  # five samples a side can just reach it
THRESHOLD = 0.05
LAUNCH_BOUND_FACTOR = 3  # a few microseconds vary more between machines than a long kernel does


class Verdict(enum.StrEnum):
    SLOWER = "slower"
    MISSING = "missing"
    INCONCLUSIVE = "inconclusive"
    FASTER = "faster"
    NEW = "new"
    SAME = "same"


@dataclass(frozen=True)
class Comparison:
    name: str
    verdict: Verdict
    base_us: float | None = None
    new_us: float | None = None
    change: float | None = None  # of the tracked unit; 0.1 is 10% slower
    note: str = ""


def threshold_for(case: Json, threshold: float = THRESHOLD) -> float:
    return threshold * (LAUNCH_BOUND_FACTOR if is_launch_bound(case) else 1)


def _exceeds(samples: Sequence[float], others: Sequence[float], factor: float) -> bool:
    """Whether `samples` are surely greater than `factor` times `others`."""
    scaled = [factor * other for other in others]
    if statistics.median(samples) <= statistics.median(scaled):
        return False
    method = "exact" if len(samples) + len(others) <= 30 else "asymptotic"
    test = stats.mannwhitneyu(samples, scaled, alternative="greater", method=method)
    return bool(test.pvalue < SIGNIFICANCE)


def _judge(base: Json, new: Json, threshold: float) -> Verdict:
    factor = 1 + threshold_for(base, threshold)
    before, after = tracked_samples(base), tracked_samples(new)
    views = [(before, after), (base["samples_us"], new["samples_us"])]
    if all(_exceeds(second, first, factor) for first, second in views):
        return Verdict.SLOWER
    if all(_exceeds(first, second, factor) for first, second in views):
        return Verdict.FASTER
    if _exceeds(before, after, 1 / factor) and _exceeds(after, before, 1 / factor):
        return Verdict.SAME
    return Verdict.INCONCLUSIVE


def _compare_case(name: str, base: Record, new: Record, threshold: float) -> Comparison:
    before, after = base.measured.get(name), new.measured.get(name)
    if after is None:
        error = new.cases.get(name, {}).get("error", "")
        return Comparison(name, Verdict.MISSING, before["time_us"] if before else None, note=error)
    if before is None:
        return Comparison(name, Verdict.NEW, new_us=after["time_us"])
    times = before["time_us"], after["time_us"]
    if problem_of(before) != problem_of(after):
        return Comparison(name, Verdict.INCONCLUSIVE, *times, note="its problem has changed")
    ratio = statistics.median(tracked_samples(after)) / statistics.median(tracked_samples(before))
    return Comparison(name, _judge(before, after, threshold), *times, change=ratio - 1)


def compare(base: Record, new: Record, threshold: float = THRESHOLD) -> list[Comparison]:
    """Every case of either run, the worst news first."""
    names = {**base.cases, **new.cases}
    comparisons = [_compare_case(name, base, new, threshold) for name in names]
    return sorted(comparisons, key=lambda c: (list(Verdict).index(c.verdict), -abs(c.change or 0)))
