"""The GPU gate's bookkeeping: running a bundle, merging results, and noticing changed kernels."""

import json
import re
import shutil
import subprocess
import sys
import time

import pytest

from ci.gate import launched, precompile, record, stage
from ci.gate.bundle import GateError
from ci.sources import source_hash

BENCHMARK = {"format": "millrace-bench", "cases": [{"name": "a"}, {"name": "b"}]}


@pytest.fixture
def merge(tmp_path):
    def merge(name, *, passed=True, source="abc", **more):
        step = {"passed": passed, "seconds": 1, "summary": "done", "log": "long\ndone"}
        result = {"stage": name, "source_hash": source, "passed": passed, "seconds": 1}
        result |= {"gpus": ["Some GPU, 580.1"], "steps": {"tests": step}, **more}
        (tmp_path / "result.json").write_text(json.dumps(result))
        (path,) = record.merge([tmp_path / "result.json"], tmp_path / "records", tmp_path / "wait")
        return path

    return merge


def test_stages_merge_in_any_order_into_one_record(merge, tmp_path):
    assert merge("cpp").parent.name == "wait"
    merge("bench", record=BENCHMARK)
    path = merge("julia", passed=False)
    assert list(tmp_path.glob("*/*")) == [path] == [tmp_path / "records/some-gpu-abc.json"]
    merged = json.loads(path.read_text())
    assert merged["cases"] == BENCHMARK["cases"]
    outcomes = {name: outcome["passed"] for name, outcome in merged["gate"].items()}
    assert outcomes == {"bench": True, "cpp": True, "julia": False}


def test_a_record_names_no_folder_of_the_gpu_machine(merge):
    step = {"passed": True, "seconds": 1, "summary": "Wrote /home/me/demo.png (1/2)"}
    merged = json.loads(merge("rust", steps={"demo": step}).read_text())
    assert merged["gate"]["rust"]["steps"]["demo"]["summary"] == "Wrote demo.png (1/2)"


def test_status_follows_the_hash_and_every_stage(merge, tmp_path):
    def status(source):
        return record.status(tmp_path / "records", source, ["cpp", "bench"])

    merge("bench", record=BENCHMARK)
    merge("cpp", source="older")
    assert status("abc").endswith("have not passed on the current kernels: cpp")
    merge("cpp")
    assert status("abc") is None
    assert "have changed" in status("newer")


@pytest.mark.parametrize("text", ["", '{"stage": "cpp"', "[]", '{"stage": "cpp"}'])
def test_a_broken_result_is_named_and_nothing_is_merged(text, tmp_path):
    (tmp_path / "broken.json").write_text(text)
    with pytest.raises(GateError, match=r"broken\.json"):
        record.merge([tmp_path / "broken.json"], tmp_path / "records", tmp_path / "wait")
    assert list(tmp_path.glob("*/*")) == []


def test_a_result_from_a_machine_without_a_gpu_is_refused(merge):
    with pytest.raises(GateError, match="without a GPU"):
        merge("cpp", gpus=[])


def test_one_failed_step_fails_its_stage(tmp_path):
    steps = {"good": "echo first; echo $MILLRACE_REQUIRE_GPU", "bad": "false | cat"}
    manifest = {"stage": "demo", "source_hash": "abc", "phases": [steps]}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    script = shutil.copy(stage.__file__, tmp_path)
    assert subprocess.run([sys.executable, script], cwd=tmp_path, check=False).returncode == 1
    result = json.loads((tmp_path / "demo.json").read_text())
    assert not result["passed"]
    assert result["steps"]["good"]["summary"] == "1"
    assert [step["passed"] for step in result["steps"].values()] == [True, False]


@pytest.mark.parametrize(
    ("command", "seconds", "summary"),
    [
        ("echo 2 failed; exit 3", 60, "2 failed; exited with status 3"),
        ("echo running; kill -TERM $$", 60, "running; killed by signal 15 (Terminated)"),
        ("sleep 60", 0, "stopped at the stage's time limit"),
    ],
)
def test_a_failed_step_says_how_it_ended(command, seconds, summary, tmp_path, capsys):
    step = stage.run_step("demo", command, tmp_path, tmp_path, time.monotonic() + seconds)
    assert (step["passed"], step["summary"]) == (False, summary)
    assert summary.rpartition("; ")[2] in capsys.readouterr().out


def test_a_phase_starts_once_the_one_before_has_ended(tmp_path):
    phases = [{"slow": "sleep 0.2; touch made"}, {"last": "test -e made"}]
    manifest = {"stage": "demo", "source_hash": "abc", "phases": phases}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    subprocess.check_call([sys.executable, shutil.copy(stage.__file__, tmp_path)], cwd=tmp_path)


def test_every_trace_must_have_every_kernel(tmp_path):
    def check(*traces):
        command = [sys.executable, launched.__file__, "listing", *traces]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    (tmp_path / "unit.cu").write_text("__global__ void one() {}  __global__ void two() {}")
    subprocess.check_call(["nvcc", "--fatbin", "-arch=sm_90", "unit.cu"], cwd=tmp_path)
    listing = subprocess.check_output(["cuobjdump", "--list-text", "unit.fatbin"], cwd=tmp_path)
    (tmp_path / "listing").write_bytes(listing)
    (tmp_path / "both").write_text("_Z3twov\n_Z3onev\n_Z3twov\n")
    (tmp_path / "first").write_text("_Z3onev\n")
    assert check("both").returncode == 0
    assert check("both", "absent").returncode == 1
    lacking = check("both", "first")
    assert lacking.returncode == 1
    assert lacking.stdout.startswith("first never launched _Z3twov\n1 of 2 kernels")
    (tmp_path / "listing").write_text("")
    assert "lists no kernel" in check("both").stderr


def test_each_unit_of_a_library_is_found_whole(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.cu").write_text(f"__global__ void {name}() {{}}")
    command = ["nvcc", "-arch=compute_80", "-code=compute_80"]
    subprocess.check_call([*command, "-c", "a.cu", "b.cu"], cwd=tmp_path)
    found = []
    for unit in precompile.units_in(b"".join(f.read_bytes() for f in tmp_path.glob("*.o"))):
        (tmp_path / "unit.fatbin").write_bytes(unit)
        ptx = subprocess.check_output(["cuobjdump", "-ptx", "unit.fatbin"], cwd=tmp_path, text=True)
        found += re.findall(r"\.entry (\w+)", ptx)
    assert sorted(found) == ["_Z1av", "_Z1bv"]


def test_the_hash_sees_kernels_but_not_docs_or_line_endings(tmp_path):
    (tmp_path / "kernels").mkdir()
    kernel = tmp_path / "kernels/a.cu"
    kernel.write_bytes(b"one\n")
    before = source_hash(tmp_path)
    kernel.write_bytes(b"one\r\n")
    (tmp_path / "README.md").write_text("words")
    assert source_hash(tmp_path) == before
    kernel.write_bytes(b"two\n")
    assert source_hash(tmp_path) != before
