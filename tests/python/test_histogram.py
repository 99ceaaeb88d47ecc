import math

import numpy as np
import pytest
import torch

import millrace

INF, NAN = math.inf, math.nan
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
INTEGERS = [torch.uint8, torch.uint16, torch.int16, torch.int32, torch.int64]


def widened(x):
    return x.cpu().double().numpy()


def assert_equal(got, wanted):
    np.testing.assert_array_equal(got.cpu().numpy(), wanted)


def assert_like_numpy(x, bins, bounds=None):
    counts, edges = millrace.histogram(x, bins, bounds)
    wanted_counts, wanted_edges = np.histogram(widened(x), bins, bounds)
    assert counts.dtype == torch.int64
    assert_equal(counts, wanted_counts)
    assert_equal(edges, wanted_edges)


def refused(text, status=2):
    return pytest.raises(millrace.Error, match=text, check=lambda error: error.status == status)


def test_twenty_million_equal_values(device):
    counts, _ = millrace.histogram(torch.full((20_000_000,), 0.5, device=device), 3, (0, 1))
    assert counts.tolist() == [0, 20_000_000, 0]


def test_the_edges_decide(device):
    x = torch.tensor([0.6], dtype=torch.float64, device=device)
    assert millrace.histogram(x, 5, (0, 1))[0].tolist() == [0, 0, 1, 0, 0]


@pytest.mark.parametrize(("dtype", "bins"), [(torch.bfloat16, 1000), (torch.float16, 5000)])
def test_halves_in_more_bins_than_they_can_number(device, dtype, bins):
    assert_like_numpy(torch.rand(100_000).to(device, dtype), bins, (0, 1))


def test_integers_whose_differences_overflow(device):
    x = torch.tensor([-2_000_000_000, 0, 2_000_000_000], dtype=torch.int32, device=device)
    assert millrace.histogram(x, 3, (-2e9, 2e9))[0].tolist() == [1, 1, 1]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_a_huge_weight_does_not_erase_a_tiny_one(device, dtype):
    weights = torch.tensor([1e30, 1e-30], dtype=dtype, device=device)
    sums = millrace.bincount(torch.tensor([0, 1], device=device), weights=weights)
    torch.testing.assert_close(sums, weights, rtol=0, atol=0)


def test_no_samples(device):
    x = torch.empty(0, device=device)
    assert_like_numpy(x, 4)
    assert_equal(millrace.histogram(x, 4, weights=x)[0], np.zeros(4))
    assert_equal(millrace.histogramdd(x.reshape(0, 2), 3)[0], np.zeros((3, 3)))
    assert millrace.bincount(x.long()).tolist() == []
    assert millrace.bincount(x.long(), minlength=2).tolist() == [0, 0]
    assert millrace.minmax(x).tolist() == [0, 1]


@pytest.mark.parametrize("dtype", FLOATS + INTEGERS, ids=str)
def test_every_dtype(device, dtype):
    x = (torch.rand(30_011) * 250).to(dtype).to(device)
    assert_like_numpy(x, 37)
    assert_like_numpy(x[1:], 100, (10.5, 200))
    assert_like_numpy(x[::3], np.array([-1, 0, 3, 3.5, 100, 249]))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_samples_on_an_edge_and_one_step_to_either_side(device, dtype):
    rng = np.random.default_rng(0)
    for _ in range(60):
        lower = rng.normal() * 10.0 ** rng.integers(-6, 7)
        upper = lower + abs(lower) * 10.0 ** rng.uniform(-9, 3)
        bins = int(2 ** rng.uniform(0, 18))
        edges = np.linspace(lower, upper, bins + 1).astype(dtype)
        x = np.concatenate([np.nextafter(edges, -INF), edges, np.nextafter(edges, INF)])
        assert_like_numpy(torch.from_numpy(x).to(device), bins, (lower, upper))


def test_equal_ends_widen(device):
    assert_like_numpy(torch.full((5,), 7.0, device=device), 4)


def test_the_automatic_range_spans_the_finite_samples(device):
    x = torch.tensor([NAN, 1, INF, 2, -INF, 4], device=device)
    counts, edges = millrace.histogram(x, 3)
    assert (counts.tolist(), edges.tolist()) == ([1, 1, 1], [1, 2, 3, 4])
    assert millrace.minmax(x).tolist() == [1, 4]


@pytest.mark.parametrize("dimensions", range(1, 9))
def test_histogramdd(device, dimensions):
    x = torch.randn(20_000, dimensions)
    bins = [2 + axis % 3 for axis in range(dimensions)]
    ranges = [(-1 - axis / 7, 2) for axis in range(dimensions)]
    edges = [np.array([-2, -0.1 * axis, 0.3, 3]) for axis in range(dimensions)]
    for arguments in [(bins,), (bins, ranges), (edges,)]:
        counts, got_edges = millrace.histogramdd(x.to(device), *arguments)
        wanted_counts, wanted_edges = np.histogramdd(widened(x), *arguments)
        assert_equal(counts, wanted_counts)
        for got, wanted in zip(got_edges, wanted_edges, strict=True):
            assert_equal(got, wanted)


@pytest.mark.parametrize(
    "dtype", [torch.uint8, torch.uint16, torch.int32, torch.uint32, torch.int64], ids=str
)
def test_bincount(device, dtype):
    x = torch.randint(0, 200, (50_001,))
    assert_equal(millrace.bincount(x.to(dtype).to(device)), np.bincount(x))
    longer = millrace.bincount(x.to(dtype).to(device), minlength=300, dtype=torch.int32)
    assert longer.dtype == torch.int32
    assert_equal(longer, np.bincount(x, minlength=300))


def test_bincount_compares_integers_exactly(device):
    x = torch.tensor([-1, 1, 2**32 + 1, 2**53 + 1, -(2**63), 3, 2], device=device)
    assert millrace.bincount(x, bins=3).tolist() == [0, 1, 1]


@pytest.mark.gpu
def test_the_most_bins():
    x = torch.randint(0, 2**28, (1_000_000,), device="cuda")
    x[0] = 2**28 - 1
    counts = millrace.bincount(x, dtype=torch.int32)
    keys, wanted = x.unique(return_counts=True)
    assert (len(counts), counts.sum()) == (2**28, len(x))
    assert torch.equal(counts[keys].long(), wanted)


def test_each_histogram_of_a_batch_has_its_own_range(device):
    x = torch.randn(2, 3, 40, 50) * torch.arange(1, 7).reshape(2, 3, 1, 1)
    counts, edges = millrace.histogram(x.to(device), 16, batch_dims=2)
    for index in np.ndindex(2, 3):
        wanted_counts, wanted_edges = np.histogram(widened(x[index]), 16)
        assert_equal(counts[index], wanted_counts)
        assert_equal(edges[index], wanted_edges)


def test_a_stream_accumulates(device):
    x = torch.randn(300_000)
    counts = torch.zeros(50, dtype=torch.int64, device=device)
    for chunk in x.to(device).split(140_000):
        millrace.histogram(chunk, 50, (-3, 3), accumulate=True, out=counts)
    assert_equal(counts, np.histogram(widened(x), 50, (-3, 3))[0])


def test_bad_bins_are_refused(device):
    x = torch.rand(10, device=device)
    for bounds in [(1, 1), (2, 1), (0, INF), (NAN, 1)]:
        with refused("range"):
            millrace.histogram(x, 4, bounds)
    with refused("too narrow for 1000 bins"):
        millrace.histogram(x, 1000, (1, 1 + 1e-14))
    with refused("increase"):
        millrace.histogram(x, np.array([0.0, 2.0, 1.0]))
    with refused("weights"):
        millrace.histogram(x, 4, weights=x[1:])
    with refused("must be i32 or i64 without weights", status=3):
        millrace.histogram(x, 4, dtype=torch.float32)
