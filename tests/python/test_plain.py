"""A new op's function comes from its spec. Here it is compared with those written by hand."""

import ctypes
import inspect

import numpy as np
import pytest
import torch

import millrace
from millrace import _abi
from millrace._plain import plain_function


def plain(name):
    return plain_function(getattr(_abi, name.upper()))


@pytest.mark.parametrize(
    ("name", "shapes", "options"),
    [
        ("grid_sample", [(2, 3, 5, 6), (2, 4, 7, 2)], {"mode": "cubic"}),
        ("grid_sample_backward", [(2, 3, 4, 7), (2, 3, 5, 6), (2, 4, 7, 2)], {}),
        ("affine_grid_backward", [(2, 3, 4, 5, 3)], {"align_corners": True}),
        ("select", [(2, 3, 4)], {"axis": -2, "index": 1}),
        ("scan", [(2, 3, 4)], {"axis": 1, "combine": "max"}),
    ],
)
def test_it_allocates_what_the_inputs_determine(device, name, shapes, options):
    inputs = [torch.rand(shape, device=device) for shape in shapes]
    wanted = getattr(millrace, name)(*inputs, **options)
    torch.testing.assert_close(plain(name)(*inputs, **options), wanted, rtol=0, atol=0)


def test_optional_tensors_and_the_dtypes_of_results():
    final = np.empty((), np.int64)
    sums, total = plain("scan")(np.uint8([1, 2]), initial=np.int64(9), out=(None, None, final))
    assert (sums.tolist(), sums.dtype, total) == ([10, 12], np.int64, 12)
    matrix = np.arange(4).reshape(2, 2)
    assert plain("transpose_in_place")(matrix) is matrix
    assert matrix.tolist() == [[0, 2], [1, 3]]


def test_other_sizes_come_from_out():
    with pytest.raises(millrace.Error, match=r"give counts as out, since .* what bins is"):
        plain("bincount")([0, 2, 2])
    assert plain("bincount")([0, 2, 2], out=np.empty(3, np.int32)).tolist() == [1, 0, 2]


def test_bad_input():
    with pytest.raises(millrace.Error, match=r"input must be \[N, C, \*source], got \[3]"):
        plain("grid_sample")(np.ones(3), np.ones(3))
    with pytest.raises(millrace.Error, match=r"input must be .*, got complex128"):
        plain("scan")([1j])
    with pytest.raises(millrace.Error, match="matrix must be an array, got list"):
        plain("transpose_in_place")([[1]])
    with pytest.raises(TypeError, match="axes"):
        plain("scan")([1], axes=0)


def test_every_op_has_a_function():
    assert {op.name for op in _abi.OPS} <= set(millrace.__all__)
    assert list(inspect.signature(plain("select")).parameters)[:3] == ["input", "axis", "index"]


def test_the_spec_has_the_library_s_limit_on_bins():
    def status(bins):
        def tensor(size):
            shape = (ctypes.c_int64 * 1)(size)
            cpu, i64 = (_abi.DeviceType.CPU, 0), (*_abi.DTYPES["i64"], 1)
            return ctypes.byref(_abi.Tensor(device=cpu, ndim=1, dtype=i64, shape=shape))

        can_implement = millrace._library.library().millrace_bincount_can_implement
        return can_implement(tensor(1), None, tensor(bins), None, None)

    assert (status(_abi.MAX_BINS), status(_abi.MAX_BINS + 1)) == (0, millrace.Status.UNSUPPORTED)
