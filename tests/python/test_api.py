"""What all the Python functions share: kinds of array, out=, errors, streams and gradients."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import millrace


def test_numpy_views_and_lists_give_numpy_arrays():
    backwards = np.arange(6, dtype=np.int32)[::-2]
    backwards.flags.writeable = False
    for x in (backwards, [5, 3, 1]):
        result = millrace.scan(x)
        assert type(result) is np.ndarray
        assert result.tolist() == [5, 8, 9]


def test_any_dlpack_array_on_the_host_is_read():
    class Foreign:
        values = np.array([1.0, 2.0])
        __dlpack__ = values.__dlpack__
        __dlpack_device__ = values.__dlpack_device__

    assert millrace.scan(Foreign()).tolist() == [1, 3]


def test_tensors_keep_their_device_dtype_and_layout(device):
    x = torch.rand(2, 3, 4, 5, device=device).bfloat16().to(memory_format=torch.channels_last)
    result = millrace.resize(x, scale=2)
    assert (result.device, result.dtype) == (x.device, x.dtype)
    assert result.is_contiguous(memory_format=torch.channels_last)
    assert torch.equal(result, F.interpolate(x, scale_factor=2))


def test_one_size_goes_for_every_spatial_axis() -> None:
    x, theta = np.ones((1, 1, 2, 6)), np.ones((1, 2, 3))
    assert millrace.resize(x, 3).shape == millrace.warp_affine(x, theta, 3).shape == (1, 1, 3, 3)
    assert millrace.resize_backward(x, 3).shape == (1, 1, 3, 3)
    assert millrace.affine_grid(theta, 3).shape == (1, 3, 3, 2)


def test_out_is_filled_and_returned(device):
    x = torch.tensor([1.0, 3.0, 2.0], device=device)
    out = (x, torch.empty(3, dtype=torch.int64, device=device), x.new_empty(()))
    results = millrace.scan(x, combine="max", indices=True, final=True, out=out)
    assert all(result is given for result, given in zip(results, out, strict=True))
    assert [result.tolist() for result in results] == [[1, 3, 3], [0, 1, 1], 3]


IMAGE = np.zeros((1, 1, 4, 4), np.float32)
ROW = np.zeros(4, np.float32)
SECONDS = np.zeros(4, "M8[s]")


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        (
            lambda: millrace.grid_sample(IMAGE, IMAGE),
            2,
            "grid must be [1, H, W, 2], got [1, 1, 4, 4]",
        ),
        (lambda: millrace.resize(IMAGE, 2, mode="bilinear"), 2, "mode must be one of nearest, "),
        (lambda: millrace.resize(IMAGE, 2, scale=2), 2, "size or scale, not both"),
        (lambda: millrace.resize(IMAGE, (2, -1)), 2, "size must be from 0"),
        (lambda: millrace.resize(IMAGE, (2, 2, 2)), 2, "size must be one value or 2, got 3"),
        (lambda: millrace.resize(IMAGE, scale=float("nan")), 2, "positive and finite"),
        (lambda: millrace.resize(IMAGE, 2, out=IMAGE), 2, "out must be [1, 1, 2, 2], got"),
        (lambda: millrace.scan(ROW, 2**32), 2, "axis must be from -1 to 0"),
        (lambda: millrace.scan(ROW, threads=-1), 2, "threads must be from 0"),
        (lambda: millrace.scan(ROW, out=np.broadcast_to(ROW, 4)), 2, "output must be writable"),
        (lambda: millrace.scan([1, 2], initial=0.5), 2, "initial must fit int64"),
        (lambda: millrace.scan(ROW.astype(np.int8)), 3, "got i8"),
        (lambda: millrace.scan(ROW.astype(">f4")), 3, "native byte order"),
        (lambda: millrace.scan(np.zeros(9, np.uint8)[1:].view(np.float32)), 1, "aligned to 4"),
        (lambda: millrace.scan(np.ma.masked_array(ROW)), 3, "mask"),
        (lambda: millrace.scan(IMAGE[0, 0], initial=np.ma.masked_array(ROW)), 3, "mask"),
        (lambda: millrace.permute(np.array([None]), [0]), 3, "got object"),
        (lambda: millrace.permute(IMAGE, []), 2, "permutation"),
        (lambda: millrace.select(ROW, 0, 2**64), 2, "index must be from"),
        (lambda: millrace.histogram(ROW, 4, (0, 1), accumulate=True), 2, "needs out"),
        (lambda: millrace.histogram(ROW, 2**40), 2, "bins must be from 1"),
        (lambda: millrace.resize(IMAGE, 2**40), 2, "at most 2^48 elements"),
        (lambda: millrace.histogram(ROW, 2, (0, 10**400)), 2, "range must fit a float64"),
        (lambda: millrace.scan(ROW, exclusive=ROW), 2, "exclusive must be True or False"),
        (lambda: millrace.scan(ROW, final=np.ones((), "f4")), 2, "final must be True or False"),
        (lambda: millrace.scan(ROW, combine="max", indices=ROW), 2, "indices must be True or"),
        (lambda: millrace.grid_sample_backward(*[IMAGE] * 3, need="x"), 2, "need must be True"),
        (lambda: millrace.permute(np.zeros(2, "U3"), [0]), 3, "8 or 16 bytes"),
        (lambda: millrace.scan(torch.nested.nested_tensor([ROW])), 3, "nested"),
        (lambda: torch.vmap(millrace.scan)(torch.ones(2, 2)), 3, "input must have memory"),
        (lambda: millrace.scan(ROW, initial=1j), 2, "initial must be real"),
        (lambda: millrace.bincount([True]), 3, "bincount: samples must be one of uint8, "),
        (lambda: millrace.permute(SECONDS, [0], out=SECONDS.astype("M8[ns]")), 2, "out must be"),
        (lambda: millrace.resize(IMAGE, scale=2, align_corners=ROW), 2, "must be True or False"),
        (lambda: millrace.resize(IMAGE, scale=2, mode=ROW), 2, "mode must be one of"),
        (lambda: millrace.resize(IMAGE, out=ROW), 2, "out must have 4 axes, got [4]"),
        (lambda: millrace.histogram(ROW, accumulate=ROW), 2, "accumulate must be True or False"),
        (lambda: millrace.bincount([1], accumulate=ROW), 2, "accumulate must be True or False"),
        (lambda: millrace.histogram(torch.ones(2, requires_grad=True)), 2, "histogram: samples"),
        (lambda: millrace.histogram(torch.ones(2).to_sparse()), 3, "sparse"),
        (lambda: millrace.histogram(ROW, torch.ones(2, device="meta")), 3, "meta"),
        (lambda: millrace.bincount([1], bins=4, minlength=2), 2, "bins or minlength, not both"),
        (lambda: millrace.bincount([1], minlength=5, out=ROW), 2, "length of out must be from 5"),
        (lambda: millrace.histogramdd((ROW, ROW), 2), 2, "must be an array [*batch, n, D], got a"),
        (lambda: millrace.histogramdd([[0.0, 1.0]] * 3), 2, "got a list, which could hold points"),
        (lambda: millrace.histogram(np.eye(2), 2, np.eye(2), batch_dims=1), 2, "pair of numbers"),
        (lambda: millrace.warp_affine(IMAGE, np.ones((1, 2, 3)), out=ROW), 2, "out must have 4"),
        (lambda: millrace.resize(IMAGE, out=IMAGE.astype("f8")), 2, "must be f32 like input"),
        (lambda: millrace.scan(ROW, out=ROW.astype("f8")), 3, "must be f32 with f32 input"),
        (lambda: millrace.bincount([2**40]), 2, f"below {2**28}"),
    ],
)
def test_bad_input_raises_with_its_status_and_cause(call, status, message):
    with pytest.raises(millrace.Error) as caught:
        call()
    assert caught.value.status == status
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (lambda x: millrace.resize(x, scale=1.7, mode="linear"), [(1, 2, 3, 4)]),
        (millrace.grid_sample, [(1, 2, 3, 4), (1, 2, 3, 2)]),
        (lambda theta: millrace.affine_grid(theta, (3, 4)), [(2, 2, 3)]),
        (
            lambda x, theta: millrace.warp_affine(
                x, theta, (2, 5), mode="cubic", padding="reflection", align_corners=True
            ),
            [(2, 2, 3, 4), (2, 2, 3)],
        ),
        (lambda x: millrace.scan(x, 0, exclusive=True), [(5, 2)]),
    ],
    ids=["resize", "grid_sample", "affine_grid", "warp_affine", "scan"],
)
def test_gradients_flow_through(function, shapes, device):
    inputs = [torch.rand(s, dtype=torch.float64, device=device, requires_grad=True) for s in shapes]
    assert torch.autograd.gradcheck(function, inputs)


def test_a_half_warp_has_its_gradient_at_unrounded_points(device):
    x = torch.zeros(1, 1, 1, 512, dtype=torch.bfloat16, device=device, requires_grad=True)
    identity = torch.eye(2, 3, dtype=x.dtype, device=device)[None]
    weights = torch.rand_like(x)
    millrace.warp_affine(x, identity).backward(weights)
    assert torch.equal(x.grad, weights)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: millrace.scan(x, combine="prod"),
        lambda x: millrace.scan(x, out=torch.empty(2, 2)),
        lambda x: millrace.permute(x, (1, 0)),
        lambda x: millrace.grid_sample(torch.ones(1, 1, 2, 2, dtype=torch.uint8), x[None, None]),
        lambda x: millrace.grid_sample(IMAGE, x[None, None]),
        lambda x: millrace.resize(IMAGE, scale=x.sum()),
        lambda x: millrace.histogram(ROW, x[0].cumsum(0)),
        lambda x: millrace.histogram(x.detach(), weights=x),
    ],
)
def test_a_gradient_that_cannot_be_given_is_refused(function):
    x = torch.ones(2, 2, requires_grad=True)
    with pytest.raises(millrace.Error, match="requires a gradient"):
        function(x)
    with torch.no_grad():
        assert function(x) is not None


def test_a_forward_mode_tangent_is_refused():
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(torch.ones(2), torch.ones(2))
        with pytest.raises(millrace.Error, match="tangent"):
            millrace.scan(dual)


def test_a_bad_place_for_the_edges_leaves_the_counts_alone():
    memory = np.full(3, -7.0)
    for edges in (np.broadcast_to(np.zeros(3), 3), torch.zeros(3, dtype=torch.float64), memory):
        with pytest.raises(millrace.Error):
            millrace.histogram(ROW, 2, weights=ROW, out=(memory[:2], edges))
        assert memory.tolist() == [-7, -7, -7]


def test_autograd_notices_a_saved_tensor_being_overwritten():
    x, factor = torch.ones(3, requires_grad=True), torch.ones(3)
    product = (x * factor).sum()
    with pytest.raises(millrace.Error):
        millrace.scan(factor, combine="none", out=factor)
    product.backward(retain_graph=True)  # a refused call wrote nothing
    millrace.scan(factor, out=factor)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


@pytest.mark.gpu
def test_work_goes_on_the_current_stream_and_can_be_captured():
    x = torch.ones(1 << 20, dtype=torch.int32, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):  # fails if anything touches another stream
        sums = millrace.scan(x)
        counts, _ = millrace.histogram(sums, 4)
    x.fill_(2)
    graph.replay()
    assert sums[-1].item() == 2 << 20
    assert counts.tolist() == [1 << 18] * 4


@pytest.mark.gpu
def test_cupy_arrays_give_cupy_arrays():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        sums = millrace.scan(cupy.asarray(np.ones(1 << 20, np.float32))[::-1])
        assert type(sums) is cupy.ndarray
        np.testing.assert_array_equal(sums.get(), np.arange(1, (1 << 20) + 1))
        counts, edges = millrace.histogram(sums, 4)
        np.testing.assert_array_equal(edges.get(), np.linspace(1, 1 << 20, 5))
        assert counts.tolist() == [1 << 18] * 4


@pytest.mark.gpu
def test_tensors_on_different_devices_are_refused():
    with pytest.raises(millrace.Error, match="must be on CUDA device 0 like input, got the CPU"):
        millrace.scan(torch.ones(3, device="cuda"), out=torch.ones(3))


def in_new_process(code, **environment):
    package = Path(millrace.__file__).parent.parent
    env = {**os.environ, "PYTHONPATH": str(package), **environment}
    command = [sys.executable, "-c", f"import millrace\n{code}"]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


def test_a_missing_library_says_what_to_do(tmp_path):
    done = in_new_process("millrace.version()", MILLRACE_LIBRARY=str(tmp_path / "none.so"))
    assert "none.so" in done.stderr
    assert "set MILLRACE_LIBRARY" in done.stderr


def test_a_library_that_is_too_old_says_so():
    done = in_new_process("millrace._library.ABI_VERSION += 1; millrace.version()")
    assert "is too old" in done.stderr


def test_the_threaded_cpu_path_works_after_fork():
    done = in_new_process(
        "import os, numpy\n"
        "total = lambda: millrace.scan(numpy.ones((64, 1 << 14), 'i4'), threads=4)[-1, -1]\n"
        "total()\n"
        "if os.fork() == 0: print(total(), flush=True); os._exit(0)\n"
        "os.wait()"
    )
    assert done.stdout == "16384\n"


def test_an_error_keeps_a_status_that_only_a_later_library_has():
    assert millrace.Error("new", 99).status == 99
