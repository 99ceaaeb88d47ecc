"""permute, transpose_in_place and select, against PyTorch and NumPy."""

import math

import numpy as np
import pytest
import torch

import millrace

WIDTHS = [torch.uint8, torch.float16, torch.float32, torch.int64, torch.complex128]


def random_bits(shape, dtype, device):
    """Every bit pattern, so floats include NaNs with payloads."""
    count = math.prod(shape) * dtype.itemsize
    return torch.randint(256, (count,), dtype=torch.uint8).view(dtype).reshape(shape).to(device)


def assert_same_bits(got, wanted):
    assert (got.shape, got.dtype, got.device) == (wanted.shape, wanted.dtype, wanted.device)
    got, wanted = (
        x.reshape(-1).clone(memory_format=torch.contiguous_format) for x in (got, wanted)
    )
    assert torch.equal(got.view(torch.uint8), wanted.view(torch.uint8))


@pytest.mark.parametrize("dtype", [*WIDTHS, torch.bfloat16, torch.float64, torch.complex64])
@pytest.mark.parametrize(
    ("shape", "perm"),
    [
        ((), ()),
        ((4, 0, 3), (2, 0, 1)),
        ((257, 511), (1, 0)),
        ((2, 97, 131, 3), (0, 3, 1, 2)),
        ((2, 67, 23, 29), (0, -2, -1, 1)),
        ((2, 50, 8, 64), (0, 2, 1, 3)),
        ((6, 5, 7, 11, 4, 13), (5, 2, 0, 4, 1, 3)),
    ],
)
def test_permute_matches_pytorch(device, dtype, shape, perm):
    x = random_bits(shape, dtype, device)
    result = millrace.permute(x, perm)
    assert result.is_contiguous()
    assert_same_bits(result, x.permute(perm))


@pytest.mark.parametrize("shape", [(1_048_561, 4), (4, 1_048_561)])
def test_more_rows_than_the_second_axis_of_a_launch_holds(device, shape):
    x = random_bits(shape, torch.float32, device)
    assert_same_bits(millrace.permute(x, (1, 0)), x.T)


def test_eighteen_axes_of_two_reversed(device):
    x = np.arange(2**18, dtype=np.int32).reshape((2,) * 18)
    result = millrace.permute(torch.from_numpy(x).to(device), tuple(reversed(range(18))))
    np.testing.assert_array_equal(result.cpu().numpy(), x.T)


@pytest.mark.gpu
@pytest.mark.huge
def test_more_than_four_gibibytes_of_u8():
    x = torch.randint(256, (65_599, 65_539), dtype=torch.uint8, device="cuda")
    result = millrace.permute(x, (1, 0))
    for start in range(0, x.shape[0], 4096):
        assert torch.equal(result[:, start : start + 4096], x[start : start + 4096].T)
    np.testing.assert_array_equal(result[-300:].cpu().numpy(), x[:, -300:].cpu().numpy().T)


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_numpy_views_that_go_backwards(threads):
    x = np.arange(3 * 400 * 500, dtype=np.int32).reshape(3, 400, 500)[::-1, :, ::-1]
    result = millrace.permute(x, (2, 0, 1), threads=threads)
    np.testing.assert_array_equal(result, x.transpose(2, 0, 1))


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize("shape", [(1, 9), (64, 64), (333, 333), (130, 257), (20_000, 3)])
def test_transpose_in_place(device, dtype, shape):
    x = random_bits(shape, dtype, device)
    wanted = x.clone().T
    result = millrace.transpose_in_place(x)
    assert result.data_ptr() == x.data_ptr()
    assert_same_bits(result, wanted)


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize(("axis", "index"), [(0, 2), (1, -1), (-1, 0)])
def test_select_matches_pytorch(device, dtype, axis, index):
    x = random_bits((210, 190, 3), dtype, device)
    assert_same_bits(millrace.select(x, axis, index), x.select(axis, index))


def test_select_into_a_column(device):
    features = torch.rand(48, 1000, device=device)
    centres = torch.zeros(48, 5, device=device)
    expected = centres.clone()
    expected[:, 3] = features[:, 777]
    millrace.select(features, 1, 777, out=centres[:, 3])
    assert torch.equal(centres, expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: millrace.permute(x, (0, 0)), "perm must be a permutation"),
        (lambda x: millrace.permute(x, (0, 2)), "perm"),
        (lambda x: millrace.permute(x, (1, 0), out=x), "output must not overlap input"),
        (lambda x: millrace.transpose_in_place(x[:, :3]), "matrix must be dense"),
        (lambda x: millrace.select(x, 2, 0), "axis"),
        (lambda x: millrace.select(x, 0, 4), "index must be from -4 to 3, got 4"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(device, call, message):
    x = torch.arange(16, device=device).reshape(4, 4)
    with pytest.raises(millrace.Error, match=message) as error:
        call(x)
    assert error.value.status == 2
    assert x.flatten().tolist() == list(range(16))
