"""Times Millrace and each peer on one case, the way that the harness times."""

from __future__ import annotations

import ctypes
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import torch

from ..tools.command import InputError
from . import cub, ours, pytorch, with_cupy, with_numpy
from .problem import Peer, Problem, Solution
from .referee import Case, CrashError, turn_of

FINDERS: dict[str, Callable[[str], Peer | None]] = {
    "torch": pytorch.eager,
    "torch.compile": pytorch.compiled,
    "cudnn": pytorch.cudnn,
    "cublas": with_cupy.cublas_peer,
    "cub": cub.peer,
    "cupy": with_cupy.cupy_peer,
    "numpy": with_numpy.peer,
}
BATCH_US = 3000
MAX_CALLS = 200
SLOW_US = 50_000  # a call that takes longer is sampled once
QUIET_S = 0.02  # two ticks of the coarsest clock that counts a thread's time
MAX_SPIN_S = 5
# The mean error that a peer is allowed. It is there to catch one that was asked the wrong question,
# not one that sums in half precision or puts a few samples in the next bin.
MAX_ERROR = 0.15


def _is_comparable(case: Mapping[str, Any]) -> bool:
    """Whether it has the form that other libraries offer, and is long enough for Python to time."""
    tensors, options = case["tensors"], case["options"]
    is_batched = "counts" in tensors and len(tensors["samples"]["shape"]) > 1 + (
        case["op"] == "histogramdd"
    )
    return not (
        case["timing"] == "graph"
        or case.get("in_place")
        or all("data" in tensor for tensor in tensors.values())
        or is_batched
        or ("counts" in tensors and {"range", "edges"} & tensors.keys())
        or options.get("accumulate")
        or options.get("coordinates", "normalized") != "normalized"
    )


def _expect_agreement(results: Any, wanted: Sequence[torch.Tensor]) -> None:
    for result, mine in zip(
        results if isinstance(results, tuple) else [results], wanted, strict=True
    ):
        theirs = result if isinstance(result, torch.Tensor) else torch.from_dlpack(result)
        if theirs.shape != mine.shape:
            raise ValueError(f"its output is {list(theirs.shape)}, not {list(mine.shape)}")
        if theirs.dtype == mine.dtype and torch.equal(theirs, mine):
            continue
        error = ((theirs.float() - mine.float()).abs().mean() / mine.float().abs().mean()).item()
        if not error <= MAX_ERROR:
            raise ValueError(f"its output differs from Millrace's by {error:.0%}")


def _keep_freed_memory() -> None:
    """Peers allocate their outputs. Fresh pages from the kernel would cost more than their work."""
    trim_threshold, mmap_max = -1, -4  # from glibc's malloc.h
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(trim_threshold, -1)
    mallopt(mmap_max, 0)


def _wait_for_idle_threads() -> None:
    """A pool spins after an op, on cores that the next side needs: LLVM's OpenMP for 0.2 s."""
    for _ in range(round(MAX_SPIN_S / QUIET_S)):
        used = time.process_time()
        time.sleep(QUIET_S)
        if time.process_time() - used < QUIET_S / 10:
            return
    raise InputError(
        f"a peer's threads still spin {MAX_SPIN_S} s after its last op, and would slow the other "
        "sides; unset OMP_WAIT_POLICY, KMP_BLOCKTIME and GOMP_SPINCOUNT"
    )


class Contest:
    def __init__(self, hardware: Mapping[str, Any], names: Iterable[str]) -> None:
        """`hardware` is a record's device. On a CPU, every side gets its count of threads."""
        device = hardware["kind"]
        if device == "cuda" and not torch.cuda.is_available():
            raise InputError(
                f"the PyTorch of {sys.executable} cannot use the GPU; "
                "name another Python with --python, or give --device=cpu"
            )
        self._device = device
        self._threads = 0
        if device == "cpu":
            self._threads = hardware["processors"]
            torch.set_num_threads(self._threads)
            _keep_freed_memory()
        found = {name: FINDERS[name](device) for name in names}
        self._peers = {name: peer for name, peer in found.items() if peer}
        self.versions = {name: peer.version for name, peer in self._peers.items()}
        if absent := [name for name in found if name not in self._peers]:
            print(f"Not installed, or not for the {device}: {', '.join(absent)}", file=sys.stderr)

    def hold(self, case: Case, crashes: Mapping[str, str]) -> Case:
        """Replaces the case's times, and adds its peers', or the errors of those that crashed."""
        if "error" in case or not _is_comparable(case):
            return case
        problem = Problem(case, self._device)
        count = len(case["samples_us"])
        solution = ours.solution(problem, self._threads)
        case["calls_per_sample"], samples = self._sample(solution, count)
        time_us = statistics.median(samples)
        case.update(
            samples_us=samples,
            time_us=time_us,
            floors=time_us / case["floor_us"],
            gb_per_s=case["bytes"] / time_us / 1e3,
        )
        for key in ("goal", "sm_mhz"):  # they belong to the harness's times
            case.pop(key, None)
        entries: dict[str, dict[str, Any] | None] = {}
        for name in self._peers:
            with turn_of(name):
                failure = crashes.get(name)
                entries[name] = {"error": failure} if failure else self._enter(name, problem, count)
        return case | {"peers": {name: entry for name, entry in entries.items() if entry}}

    def _enter(self, name: str, problem: Problem, count: int) -> dict[str, Any] | None:
        """The peer's best time, or else its first error."""
        entries: list[dict[str, Any]] = []
        for solution in self._peers[name].solutions(problem):
            try:
                _expect_agreement(solution(), problem.outputs)
                samples = self._sample(solution, count)[1]
                entries.append({"samples_us": samples, "time_us": statistics.median(samples)})
            except Exception as error:  # each library has its own ways to refuse
                entries.append({"error": (str(error).strip() or repr(error)).splitlines()[0][:200]})
                if not self._is_usable():
                    raise CrashError(name, entries[-1]["error"]) from None
        return min(entries, key=lambda entry: entry.get("time_us", float("inf")), default=None)

    def _is_usable(self) -> bool:
        """A stray access on the GPU fails every later call of the process."""
        try:
            if self._device == "cuda":
                torch.cuda.synchronize()
        except RuntimeError:
            return False
        return True

    def _sample(self, call: Solution, count: int) -> tuple[int, list[float]]:
        if self._threads > 1:
            _wait_for_idle_threads()
        call()
        first = self._time(call, 1)
        if first > SLOW_US:
            return 1, [round(first, 3)]
        calls = int(min(max(BATCH_US / first, 1), MAX_CALLS))
        return calls, [round(self._time(call, calls), 3) for _ in range(count)]

    def _time(self, call: Solution, calls: int) -> float:
        """Microseconds per call."""
        if self._device == "cpu":
            started = time.perf_counter()
            for _ in range(calls):
                call()
            return 1e6 * (time.perf_counter() - started) / calls
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        call()  # keeps the GPU busy while the host enqueues
        start.record()
        for _ in range(calls):
            call()
        stop.record()
        stop.synchronize()
        return float(1e3 * start.elapsed_time(stop) / calls)
