"""The oracles that are written from the docs agree with PyTorch and NumPy wherever those reach."""

import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import oracles
from millrace._abi import PADDING, RESIZE_MODE, SAMPLE_MODE


@pytest.mark.parametrize("mode", RESIZE_MODE)
@pytest.mark.parametrize("scale", [0.3, 0.5, 1.7, 4.0])
@pytest.mark.parametrize("by_scale", [False, True])
def test_resize_taps(mode, scale, by_scale):
    x = np.random.default_rng(0).normal(size=(2, 2, 11, 17))
    size = [int(n * scale) for n in x.shape[2:]]
    switches = [(False, False)] + [(True, False), (False, True)] * (mode in ("linear", "cubic"))
    for align_corners, antialias in switches:
        options = {"mode": mode, "align_corners": align_corners, "antialias": antialias}
        asked = {"scale": scale} if by_scale else {"size": size}
        wanted = oracles.interpolate(torch.from_numpy(x), **asked, **options)
        step = [1 / scale] * 2 if by_scale and not align_corners else []
        axes = oracles.resize_taps(x.shape[2:], size, step=step, **options)
        np.testing.assert_allclose(oracles.resize_by_taps(x, axes, False), wanted, 0, 1e-13)


@pytest.mark.parametrize("mode", SAMPLE_MODE)
@pytest.mark.parametrize("padding", PADDING)
def test_sample_taps(mode, padding):
    rng = np.random.default_rng(0)
    sources = [(5, 8), (1, 2)] + [(3, 4, 5)] * (mode != "cubic")
    for source, align_corners in itertools.product(sources, [False, True]):
        x = torch.tensor(rng.normal(size=(2, 3, *source)), requires_grad=True)
        points = rng.integers(-64, 65, (2, *[12] * len(source), len(source))) / 16  # many tie
        grid = torch.tensor(points, requires_grad=True)
        options = {"mode": mode, "padding": padding, "align_corners": align_corners}
        got = oracles.sample_by_taps(x, grid, coordinates="normalized", **options)
        wanted = F.grid_sample(x, grid, oracles.SAMPLE_MODES[mode], padding, align_corners)
        g = torch.tensor(rng.normal(size=got.shape))
        got, wanted = (
            (y, *torch.autograd.grad(y, (x, grid), g, materialize_grads=True))
            for y in (got, wanted)
        )
        torch.testing.assert_close(got, wanted, rtol=0, atol=1e-12)


def test_bins():
    edges = np.linspace(-1, 2, 31)
    x = np.r_[edges, np.nextafter(edges, -9), np.nextafter(edges, 9), np.nan, np.inf]
    found = oracles.uniform_bin_of(x, np.array([-1, 2]), 30)
    np.testing.assert_array_equal(np.bincount(found[found >= 0]), np.histogram(x, 30, (-1, 2))[0])
