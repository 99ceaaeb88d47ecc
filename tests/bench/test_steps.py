"""Finding steps and regressions in a case's history."""

import made_up
import numpy as np
import pytest

from bench.tools.command import ROOT
from bench.tools.dashboard.history import History
from bench.tools.dashboard.steps import find_trend
from bench.tools.record import Record


def noisy(levels, noise=0.005, seed=0):
    return (levels * (1 + noise * np.random.default_rng(seed).normal(size=len(levels)))).tolist()


def steps(values):
    return [level.start for level in find_trend(values, 0.001).levels[1:]]


@pytest.mark.parametrize("noise", [0, 0.005, 0.03])
@pytest.mark.parametrize("runs", [1, 50, 1000])
def test_noise_has_no_steps(noise, runs):
    assert not any(steps(noisy(np.ones(runs), noise, seed)) for seed in range(10))


def test_steps_are_found_at_their_runs():
    assert steps(noisy(np.repeat([1, 1.1, 0.9], [40, 30, 30]))) == [40, 70]
    assert steps([1, 1.1]) == [1]


def test_a_spike_is_no_step_unless_it_is_the_newest_run():
    assert steps(noisy(np.repeat([1, 2, 1], [20, 1, 20]))) == []
    assert steps(noisy(np.repeat([1, 1.1], [20, 1]))) == [20]


def newest_row(*runs):
    history = History()
    for run, case in enumerate(runs):
        history.add(Record(ROOT, made_up.record([case], run=run)))
    return history.summarise(runs[-1])[0]


def regression(times):
    return newest_row(*(made_up.case("a", time) for time in times)).get("regression")


def test_a_regression_names_its_run_and_ends_when_it_is_mended():
    assert regression([100] * 10 + [120] * 5) == {"change": pytest.approx(0.2), "run": 10}
    assert regression([100] * 10 + [120] * 5 + [101] * 2) is None


def test_drift_that_passes_every_pairwise_check_is_a_regression():
    assert regression(noisy(np.linspace(100, 115, 150)))["change"] > 0.1


def test_a_changed_problem_starts_a_new_history():
    changed = made_up.case("a", 200, options={"reverse": True})
    assert "regression" not in newest_row(made_up.case("a"), made_up.case("a"), changed)
