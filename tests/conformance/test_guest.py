"""Whatever else its host process does, every op gives the bits of a call that runs alone."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from millrace._abi import OPS

from .call import place, results_of
from .capture import replayed_results
from .cases import LANDMARKS, seeded_call
from .tolerances import Bits, check

PATIENCE = 120  # seconds, after which another process or thread counts as hung

every_op = pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)


def drawn_calls(op, count, salt=0, **pins):
    budgets = [2**18, 2**20, 2**18, 2**14]
    pins["is_empty"] = False
    return [seeded_call(op, i, {"budget": budgets[i % 4], **pins}, salt) for i in range(count)]


def calls_of_every_method(op, salt=0):
    # Of landmarks with the same sizes, one will do.
    by_size = {str(pins["sizes"]): pins for pins in LANDMARKS.get(op.name, {}).values()}
    return drawn_calls(op, 4, salt) + [seeded_call(op, *item, salt) for item in by_size.items()]


def assert_same_bits(call, results, wanted):
    for name, values in wanted.items():
        check(f"{call}: {name}", results[name], call.tensors[name].dtype, Bits(values))


def count_odd_runs(placement, runs, before_each=lambda: None):
    """How many runs leave other tensors than the first does. It waits for the device only once."""
    tensors = placement.memory[: placement.workspace_start]
    loaded = tensors.clone()
    placement.run(threads=2)
    first = tensors.clone()
    differences = []
    for _ in range(runs):
        tensors.copy_(loaded)  # the workspace stays as the last run left it
        before_each()
        placement.run(threads=2)
        differences.append((tensors != first).any())
    return int(torch.stack(differences).sum())


@pytest.mark.gpu
@every_op
def test_100_runs_beside_a_busy_stream(op):
    neighbour = torch.cuda.Stream()
    load = torch.ones(2**26, device="cuda")  # a pass over it fills the card, and outlasts a launch
    torch.cuda.synchronize()

    def keep_busy():
        neighbour.wait_stream(torch.cuda.current_stream())  # so that it cannot run ahead and end
        with torch.cuda.stream(neighbour):
            load.sin_()

    for call in calls_of_every_method(op):
        placement = place(call, "cuda")
        assert count_odd_runs(placement, 100, keep_busy) == 0, str(call)
    torch.cuda.synchronize()


@every_op
def test_8_threads_on_8_streams(device, op):
    # One dtype, so that the threads launch the same kernels with different settings.
    calls = drawn_calls(op, 8, dtypes=op.dtypes[len(op.dtypes) // 2])
    streams = getattr(torch, device)
    barrier = threading.Barrier(len(calls), timeout=PATIENCE)

    def work(call):
        with streams.stream(streams.Stream()):
            placement = place(call, device)
            barrier.wait()
            odd_runs = count_odd_runs(placement, 20 if device == "cuda" else 2)
            return odd_runs, placement.results()

    with ThreadPoolExecutor(len(calls)) as pool:
        outcomes = list(pool.map(work, calls))
    for call, (odd_runs, results) in zip(calls, outcomes, strict=True):
        assert odd_runs == 0, str(call)
        assert_same_bits(call, results, results_of(call, device))


def in_child(method, function, *arguments):
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply_async(function, arguments).get(PATIENCE)


@pytest.mark.gpu
@every_op
def test_first_ever_call_is_captured_and_replayed_on_new_data(op):
    # The server imports PyTorch once. It never starts CUDA or loads the library, so its forks do.
    multiprocessing.set_forkserver_preload(["torch"])
    calls, others = (calls_of_every_method(op, salt) for salt in (0, 1))
    workspaces = [call.workspace_bytes("cuda") for call in calls]
    replays = in_child("forkserver", replayed_results, calls, workspaces, [others, calls])
    for later, replay in zip([others, calls], replays, strict=True):
        for call, results in zip(later, replay, strict=True):
            assert_same_bits(call, results, results_of(call, "cuda"))


@pytest.mark.filterwarnings("ignore:.*multi-threaded, use of fork")
@every_op
def test_the_cpu_path_works_after_fork(op):
    for call in drawn_calls(op, 2):
        wanted = results_of(call, "cpu", threads=4)
        assert_same_bits(call, in_child("fork", results_of, call, "cpu", 4), wanted)
