"""./run peers, on the CPU. It is here because it needs PyTorch."""

import functools
import json

import pytest
import torch

from bench.peers import __main__ as peers
from bench.peers import contest, pytorch
from bench.peers.contest import Contest, _expect_agreement
from bench.peers.problem import Problem
from bench.tools.command import InputError

BRIEF = ["--max-bytes=100000", "--samples=1", "--batch-ms=0"]
QUICK = ["--device=cpu", "--peer=torch", *BRIEF]


@pytest.mark.parametrize("cases", [peers.DEFAULT_SUITES, ["(minmax/f32|select/any32)/large"]])
def test_pytorch_is_asked_the_same_question_in_every_workload(tmp_path, cases):
    out = tmp_path / "peers.json"
    assert peers.main([*QUICK, *cases, f"--out={out}"]) == 0
    record = json.loads(out.read_text())
    assert record["peers"] == {"torch": torch.__version__}
    errors = {case["name"]: case["peers"]["torch"].get("error") for case in record["cases"]}
    assert errors == dict.fromkeys(errors)


def test_numpy_is_asked_the_same_question_on_the_threads_given(tmp_path):
    out = tmp_path / "peers.json"
    cases = ["--suite=applications", "^(histogram|bincount|scan|permute)"]
    assert peers.main([*BRIEF, "--peer=numpy", "--threads=1", *cases, f"--out={out}"]) == 0
    record = json.loads(out.read_text())
    assert record["device"]["processors"] == 1
    for case in record["cases"]:
        if "/bf16/" not in case["name"]:  # which NumPy lacks
            assert "time_us" in case["peers"]["numpy"], case["name"]


def test_pytorch_gets_the_records_count_of_threads(request):
    request.addfinalizer(functools.partial(torch.set_num_threads, torch.get_num_threads()))
    Contest({"kind": "cpu", "processors": 1}, ["torch"])
    assert torch.get_num_threads() == 1


class SpinningPool:
    """Stands in for the time module, in a process where one thread spins for a while."""

    def __init__(self, seconds):
        self.spin_s, self.now = seconds, 0.0

    def sleep(self, seconds):
        self.now += seconds

    def perf_counter(self):
        return self.now

    def process_time(self):
        return min(self.now, self.spin_s)


def first_call_beside(pool, monkeypatch):
    """When a side on two threads is first called."""
    monkeypatch.setattr(contest, "time", pool)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    calls = []

    def call():
        calls.append(pool.now)
        pool.sleep(0.001)

    Contest({"kind": "cpu", "processors": 2}, [])._sample(call, 1)
    return calls[0]


@pytest.mark.parametrize("spin_s", [0, 0.2, 1])
def test_a_side_starts_once_the_last_ones_threads_are_idle(monkeypatch, spin_s):
    assert spin_s <= first_call_beside(SpinningPool(spin_s), monkeypatch) < spin_s + 0.05


def test_threads_that_never_rest_are_refused(monkeypatch):
    with pytest.raises(InputError, match="threads still spin 5 s after"):
        first_call_beside(SpinningPool(float("inf")), monkeypatch)


@pytest.mark.parametrize("threads", [0, 10**6])
def test_threads_that_the_machine_lacks_are_refused(threads):
    with pytest.raises(InputError, match="--threads must be from 1 to"):
        peers.main([*QUICK, f"--threads={threads}"])


@pytest.mark.parametrize("seconds", ["0", "-1", "nan"])
def test_a_timeout_that_is_not_positive_is_refused(seconds):
    with pytest.raises(InputError, match="--timeout must be positive"):
        peers.main([*QUICK, f"--timeout={seconds}"])


@pytest.mark.parametrize(
    "wrong", [torch.arange(9.0).flip(0), torch.arange(8.0), torch.full([9], torch.nan)]
)
def test_a_peer_with_another_answer_gets_no_time(wrong):
    with pytest.raises(ValueError, match="its output"):
        _expect_agreement(wrong, [torch.arange(9.0)])


@pytest.mark.parametrize("name", ["resize_backward/f32/feature_pyramid", "backward/f32/grid_flow"])
def test_a_peers_gradient_runs_its_backward_kernel_alone(name):
    (case,) = peers._harness_record(["--device=cpu", "--max-bytes=100000", name])["cases"]
    (solution,) = pytorch.eager("cpu").solutions(Problem(case, "cpu"))
    solution()
    with torch.profiler.profile() as profile:
        solution()
    kernels = {event.name for event in profile.events() if "sampl" in event.name}
    assert len(kernels) == 1
    assert kernels.pop().endswith("_backward")
