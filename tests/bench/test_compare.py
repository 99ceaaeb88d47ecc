"""./run compare: its verdicts, statuses and output."""

import os
import shutil
import subprocess
import sys

import made_up
import pytest
from made_up import case

from bench.tools import compare
from bench.tools.command import ROOT
from bench.tools.record import Record
from bench.tools.verdicts import compare as verdicts


def verdict(base, new):
    (comparison,) = verdicts(*(Record(ROOT, made_up.record(cases)) for cases in (base, new)))
    return comparison.verdict


@pytest.mark.parametrize(
    ("base", "new", "expected"),
    [
        ({}, {}, "same"),
        ({}, {"time_us": 103}, "same"),  # certain, but small
        ({}, {"time_us": 110}, "slower"),
        ({}, {"time_us": 90}, "faster"),
        ({}, {"time_us": 105}, "inconclusive"),  # on the threshold
        ({"noise": 0.15}, {"time_us": 110, "noise": 0.15}, "inconclusive"),  # large, but uncertain
        ({"samples": 3}, {"time_us": 200, "samples": 3}, "inconclusive"),
        ({"samples": 5}, {"time_us": 200, "samples": 5}, "slower"),
        ({"samples": 50}, {"time_us": 110, "samples": 50}, "slower"),
        ({}, {"time_us": 110, "copy": 3000 / 1.1}, "same"),  # the whole machine is slower
        ({}, {"copy": 3300}, "inconclusive"),  # only the copy is faster
        ({"timing": "graph"}, {"time_us": 110, "timing": "graph"}, "same"),
        ({"timing": "graph"}, {"time_us": 125, "timing": "graph", "copy": 2000}, "slower"),
        ({}, {"time_us": 200, "options": {"reverse": True}}, "inconclusive"),
    ],
)
def test_verdicts(base, new, expected):
    assert verdict([case("a", **base)], [case("a", seed=1, **new)]) == expected


@pytest.mark.parametrize(("time", "is_slower"), [(100, False), (110, True)])
def test_an_outlier_raises_no_alarm_and_hides_none(time, is_slower):
    new = case("a", time, seed=1)
    new["samples_us"][0] = 50 if is_slower else 300
    assert (verdict([case("a")], [new]) == "slower") == is_slower


def test_new_missing_and_failed_cases():
    assert verdict([], [case("a")]) == "new"
    assert verdict([case("a")], []) == "missing"
    assert verdict([case("a")], [made_up.failed("a")]) == "missing"
    assert verdict([made_up.failed("a")], [case("a")]) == "new"


@pytest.mark.parametrize(
    ("new", "flags", "status"),
    [
        ([case("a"), case("b", 50), case("c")], [], 0),
        ([case("a"), case("b", 120)], [], 1),
        ([case("a")], [], 1),
        ([case("a"), case("b", 120)], ["--threshold=30"], 0),
        ([case("a"), case("b", 120)], ["--accept=^b$"], 0),
        ([case("b", 120)], ["--accept=^b$"], 1),
        ([case("b", 120)], ["--accept=^b$", "--accept=a"], 0),
        ([case("a"), made_up.failed("b")], ["--accept=b"], 1),
    ],
)
def test_statuses(tmp_path, capsys, new, flags, status):
    base = made_up.write(tmp_path / "base.json", [case("a"), case("b")])
    assert (
        compare.main([str(base), str(made_up.write(tmp_path / "new.json", new)), *flags]) == status
    )
    assert capsys.readouterr().out.startswith("Failed" if status else "Passed")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["other.json"], "different devices"),
        (["absent.json"], "absent.json: cannot be read"),
        (["base.json", "--accept=("], "not a regular expression"),
    ],
)
def test_bad_input_is_status_2(tmp_path, arguments, cause):
    base = made_up.write(tmp_path / "base.json", [case("a")])
    made_up.write(tmp_path / "other.json", [case("a")], device="Another GPU")
    command = [
        sys.executable,
        "-m",
        "bench.tools.compare",
        base,
        tmp_path / arguments[0],
        *arguments[1:],
    ]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_names_and_subjects_stay_text(tmp_path, capsys):
    base = made_up.write(tmp_path / "base.json", [], subject=made_up.HOSTILE)
    new = made_up.write(tmp_path / "new.json", [case(made_up.HOSTILE, noise=0)])
    compare.main([str(base), str(new), "--markdown"])
    span = '`` <img src=x onerror="document.title=1"> `a|b` [c](d) @e </script> # f  [2J ``'
    lines = capsys.readouterr().out.splitlines()
    assert f"- Base: `c000000000` {span}" in lines
    assert lines[-1] == "| " + span.replace("|", r"\|") + " | new |  | 100.0 |  |  |"
    compare.main([str(base), str(new)])
    assert "\x1b" not in capsys.readouterr().out


def test_compare_with_takes_accepted_cases_from_trailers_since_the_base(tmp_path):
    """In a repository of its own, where `cmake` makes a harness that hands back a fixed record."""
    base = made_up.write(tmp_path / "base.json", [case("a")])
    new = made_up.write(tmp_path / "new.json", [case("a", 120)])
    scripts = {
        "harness": f'cp {base} "$4"',
        "cmake": f"install -D {tmp_path}/harness build/base/build/bench/millrace_bench",
    }
    for name, line in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    repository = tmp_path / "repository"
    shutil.copytree(ROOT / "bench", repository / "bench", ignore=shutil.ignore_patterns("results"))
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}

    def run(*command):
        return subprocess.run(command, cwd=repository, env=env, capture_output=True).returncode

    def commit(message):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        assert run("git", *identity, "commit", "--allow-empty", "-m", message) == 0

    run("git", "init")
    run("git", "add", ".")
    commit("Begin\n\nAccept-Slowdown: a")
    commit("Slow it down")
    assert run("bench/compare-with", "HEAD~1", new) == 1
    commit("Explain\n\nAccept-Slowdown: ^a$")
    assert run("bench/compare-with", "HEAD~2", new) == 0
    assert run("bench/compare-with", "no-such-commit", new) == 2
