"""The random workloads, and the ranking of their record."""

import json
import subprocess

import pytest
from made_up import case, failed, write
from running import describe

from bench.tools import cliffs, scale, sweep
from bench.tools.command import ROOT, InputError
from bench.tools.run import harness
from codegen.load import load


@pytest.fixture(scope="module")
def workloads(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "sweep.json"
    assert sweep.main(["--seed=1", f"--cases={sweep.MOST_CASES}", f"--out={path}"]) == 0
    return f"--workloads={path}"


def test_a_seed_decides_the_sweep():
    assert sweep.draw(5, 40)[:20] == sweep.draw(5, 20) != sweep.draw(6, 20)


def test_named_ops_take_turns_in_the_order_of_the_spec(tmp_path):
    path = tmp_path / "sweep.json"
    assert sweep.main(["scan", "bincount", "--cases=5", f"--out={path}"]) == 0
    ops = [each["op"] for each in json.loads(path.read_text())]
    assert ops == ["bincount", "scan", "bincount", "scan", "bincount"]


def test_all_grids_changes_only_the_grids(tmp_path):
    path, ops = tmp_path / "sweep.json", ["grid_sample_backward", "histogram", "warp_affine"]
    assert sweep.main([*ops, "--all-grids", "--cases=42", f"--out={path}"]) == 0
    varied, plain = json.loads(path.read_text()), sweep.draw(0, 42, ops)
    grids = [each["data"].pop("grid") for each in varied if "grid" in each["data"]]
    for each in plain:
        each["data"].pop("grid", None)
    assert varied == plain
    assert grids == 2 * list(sweep.GRIDS)
    assert len(describe(f"--workloads={path}")) == 42


def test_an_unknown_op_writes_nothing(tmp_path):
    with pytest.raises(InputError, match=r"no op named 'cumsum'; the ops are .*scan"):
        sweep.main(["scan", "cumsum", f"--out={tmp_path / 'sweep.json'}"])
    assert list(tmp_path.iterdir()) == []


def test_it_reaches_every_op_dtype_and_mode_from_4_kb_to_2_gb(workloads):
    cases = describe(workloads).values()
    for op in load(ROOT / "spec").ops:
        drawn = [each for each in cases if each["op"] == op.name]
        dtypes = {each["name"].split("/")[1] for each in drawn}
        assert dtypes == {combination.variables["T"] for combination in op.combinations}
        for option in op.options if op.name.removesuffix("_backward") in sweep.DRAWERS else ():
            if option.enum and option.name != "coordinates":  # no peer has the others
                values = {each["options"].get(option.name) for each in drawn}
                assert values == {value.name for value in option.enum.values}, op.name
    sizes = [each["bytes"] for each in cases]
    assert min(sizes) <= 4 << 10
    assert 1.9e9 < max(sizes) <= 2 << 30


def test_an_op_without_a_drawer_takes_its_problem_from_the_spec(monkeypatch):
    monkeypatch.delitem(sweep.DRAWERS, "select")
    (drawn,) = (
        each for each in sweep.draw(0, len(load(ROOT / "spec").ops)) if each["op"] == "select"
    )
    assert drawn["sizes"] == {"outer": [1024], "B": 2, "inner": [65536]}
    assert sweep.LEAST_BYTES <= drawn["max_bytes"] <= sweep.MOST_BYTES


def test_each_application_gets_a_twin_of_ten_times_its_size(tmp_path):
    assert scale.main([f"--out={tmp_path / 'scale.json'}"]) == 0
    flags = [f"--workloads={tmp_path / 'scale.json'}", f"--max-bytes={1 << 40}"]
    cases = list(describe(*flags).values())
    assert len(cases) == 2 * 69
    for small, large in zip(cases[::2], cases[1::2], strict=True):
        assert large["name"] == small["name"] + "_tenfold"
        assert large["bytes"] == pytest.approx(10 * small["bytes"], rel=0.01)


def test_the_library_accepts_the_workloads(workloads):
    flags = [
        "--filter=_[1-3]?..?$",
        "--device=cpu",
        "--once",
        "--no-check",
        "--max-bytes=2000",
        workloads,
    ]
    done = subprocess.run([harness(), *flags], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr


def test_the_known_slow_shapes_run(tmp_path):
    shapes, out = ROOT / "bench/slow_shapes.json", tmp_path / "record.json"
    flags = ["--device=cpu", "--max-bytes=20000", f"--workloads={shapes}", f"--out={out}"]
    subprocess.run([harness(), *flags], check=True, capture_output=True)
    timed = [each["name"] for each in json.loads(out.read_text())["cases"] if "time_us" in each]
    assert timed == [each["name"] for each in json.loads(shapes.read_text())["workloads"]]


@pytest.mark.parametrize("count", [0, sweep.MOST_CASES + 1])
def test_a_count_out_of_range_writes_nothing(tmp_path, count):
    with pytest.raises(InputError, match="--cases must be from 1 to"):
        sweep.main([f"--cases={count}", f"--out={tmp_path / 'sweep.json'}"])
    assert list(tmp_path.iterdir()) == []


def test_a_case_is_behind_by_both_a_share_and_a_microsecond(tmp_path, capsys):
    def against(name, ours, theirs, **changes):
        peers = {"torch": {"samples_us": [theirs], "time_us": theirs}}
        return case(name, ours, noise=0, peers=peers, **changes)

    cases = [
        against("scan/f32/within_the_share", 90, 87),
        against("scan/f32/within_a_microsecond", 4, 3.2, bytes=1000),
        against("scan/f32/behind", 360, 300),
        against("scan/f32/far_behind", 8, 4, bytes=1000),
        case("scan/f32/alone", 180, noise=0),
        failed("scan/f32/wrong"),
    ]
    assert cliffs.main([str(write(tmp_path / "record.json", cases))]) == 0
    lagging, lags, large, floors, failures = capsys.readouterr().out.strip().split("\n\n")

    def names(table):
        return [row.split()[0].removeprefix("scan/f32/") for row in table.splitlines()[1:]]

    assert lagging == "2 of the 4 cases that have a peer are behind it."
    assert names(lags) == ["far_behind", "behind"]
    assert large == "The 3 cases above 100 MB take 2.00 floors on the geometric mean."
    assert names(floors) == ["behind", "alone", "within_the_share"]
    assert failures == "Cases that failed, and so have no time: 1."
