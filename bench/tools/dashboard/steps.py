"""Finds the steps in one case's history, which slow drift makes as surely as one bad commit."""

from __future__ import annotations

import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import ruptures

LEAST_NOISE = 0.005  # two machine starts differ by about this, however steady each run is
LEAST_STEP = 0.02
PENALTY = 6  # variances per step, times log(runs): three times the BIC's, to be rarely wrong
RUNS_TO_SEE_NOISE = 6
OUTLIER = 6  # times the median change, which is four standard deviations


@dataclass(frozen=True)
class Level:
    """The runs from `start` up to `end`, which measured the same but for noise."""

    start: int
    end: int
    value: float


@dataclass(frozen=True)
class Trend:
    noise: float  # one standard deviation, relative
    levels: Sequence[Level]


def relative_spread(values: Sequence[float]) -> float:
    """A standard deviation that outliers do not move."""
    middle = statistics.median(values)
    return 1.4826 * statistics.median(abs(value / middle - 1) for value in values)


def _noise(values: Sequence[float], within_runs: float) -> float:
    if len(values) < RUNS_TO_SEE_NOISE:
        return max(within_runs, LEAST_NOISE)
    # A step is an outlier among the changes between neighbours. The rest give a mean square, which
    # is steadier over few runs than the median that picks them.
    changes = np.abs(np.diff(np.log(values)))
    usual = changes[changes <= OUTLIER * np.median(changes)]
    between_runs = math.sqrt(np.mean(usual**2) / 2)
    return max(between_runs, within_runs, LEAST_NOISE)


def _level(values: Sequence[float], start: int, end: int) -> Level:
    return Level(start, end, statistics.median(values[start:end]))


def _boundaries(values: Sequence[float], noise: float) -> list[int]:
    if len(values) < 2:
        return [0, len(values)]
    logs = np.log(values)
    detector = ruptures.KernelCPD(kernel="linear", min_size=1).fit((logs - logs.mean()) / noise)
    return [0, *map(int, detector.predict(pen=PENALTY * math.log(max(len(values), 20))))]


def find_trend(values: Sequence[float], within_runs: float) -> Trend:
    """`values` holds one median per run, and `within_runs` is a run's typical relative spread."""
    noise = _noise(values, within_runs)
    levels: list[Level] = []
    for start, end in itertools.pairwise(_boundaries(values, noise)):
        level = _level(values, start, end)
        # One odd run between others is a spike. The newest run gets no such benefit of the doubt.
        is_spike = end - start == 1 and end < len(values) and len(values) >= RUNS_TO_SEE_NOISE
        if levels and is_spike:
            levels[-1] = Level(levels[-1].start, end, levels[-1].value)
        elif levels and abs(math.log(level.value / levels[-1].value)) < LEAST_STEP:
            levels[-1] = _level(values, levels[-1].start, end)
        else:
            levels.append(level)
    return Trend(noise, levels)
