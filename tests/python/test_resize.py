"""resize and resize_backward: scale factors, and the inputs that other libraries get wrong."""

import math

import numpy as np
import pytest
import torch

import millrace
import oracles

METHODS = [
    {"mode": "nearest"},
    {"mode": "nearest_exact"},
    {"mode": "area"},
    *(
        {"mode": mode, **extra}
        for mode in ("linear", "cubic")
        for extra in ({}, {"align_corners": True}, {"antialias": True})
    ),
]

every_method = pytest.mark.parametrize(
    "method", METHODS, ids=lambda m: "-".join([m["mode"], *m][::2])
)


def ramp(length, device):
    return torch.arange(length, dtype=torch.float32, device=device).view(1, 1, -1)


@every_method
@pytest.mark.parametrize("scale", [0.3, 0.5, 1.7, 2.0])
@pytest.mark.parametrize("source", [(17,), (11, 14), (7, 9, 8)], ids=str)
def test_by_scale(device, method, source, scale):
    x = torch.randn(1, 2, *source, dtype=torch.float64, requires_grad=True)
    wanted = oracles.interpolate(x, scale=scale, **method)
    g = torch.randn_like(wanted)
    wanted.backward(g)
    got = millrace.resize(x.detach().to(device), scale=scale, **method)
    torch.testing.assert_close(got.cpu(), wanted.detach(), rtol=0, atol=1e-12)
    gradient = millrace.resize_backward(g.to(device), source, scale=scale, **method)
    torch.testing.assert_close(gradient.cpu(), x.grad, rtol=0, atol=1e-12)


@every_method
@pytest.mark.parametrize("extent", ["size", 0.4, 1.3], ids=str)
@pytest.mark.parametrize(
    ("source", "target"),
    [((17,), (40,)), ((11, 14), (25, 31)), ((26, 9), (22, 20)), ((7, 9, 8), (3, 13, 5))],
    ids=str,
)
def test_backward_is_the_adjoint(device, method, source, target, extent):
    scale = None if extent == "size" else extent
    x = torch.randn(3, 6, *source, dtype=torch.float64, device=device)
    y = millrace.resize(x, None if scale else target, scale=scale, **method)
    g = torch.randn_like(y)
    gradient = millrace.resize_backward(g, source, scale=scale, **method)
    assert (y * g).sum().item() == pytest.approx((x * gradient).sum().item(), rel=0, abs=1e-10)


@pytest.mark.parametrize(("mode", "half"), [("nearest", 0), ("nearest_exact", 1)])
def test_nearest_on_every_size_pair(device, mode, half):
    ramps = [ramp(length, device) + 1 for length in range(65)]
    for source in range(1, 65):
        got, wanted = [], []
        for target in range(1, 65):
            indices = (2 * np.arange(target) + half) * source // (2 * target)
            got.append(millrace.resize(ramps[source], target, mode=mode))
            wanted.append(indices + 1)
            got.append(millrace.resize_backward(ramps[target], source, mode=mode))
            wanted.append(np.bincount(indices, np.arange(target) + 1, minlength=source))
        assert torch.cat(got, 2).flatten().tolist() == np.concatenate(wanted).tolist(), source


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.int8, torch.int16, torch.int32, torch.int64], ids=str
)
def test_label_masks(device, dtype):
    x = torch.randint(2 if dtype == torch.bool else 2**62, (2, 1, 5, 7), device=device).to(dtype)
    assert torch.equal(
        millrace.resize(x, scale=3), x.repeat_interleave(3, 2).repeat_interleave(3, 3)
    )


def test_nearest_uses_integers(device):
    assert millrace.resize(ramp(26, device), 22)[0, 0, 11] == 13
    g = torch.zeros(1, 1, 22, device=device)
    g[0, 0, 11] = 1
    assert millrace.resize_backward(g, 26).flatten().nonzero().tolist() == [[13]]


@pytest.mark.parametrize(
    ("length", "options", "wanted"),
    [
        (9, {"size": 3}, [0, 3, 6]),
        (9, {"size": 3, "mode": "nearest_exact"}, [1, 4, 7]),
        (11, {"scale": 0.3}, [0, 3, 6]),
        (11, {"size": 3}, [0, 3, 7]),
    ],
)
def test_nearest_ramps(device, length, options, wanted):
    assert millrace.resize(ramp(length, device), **options).flatten().tolist() == wanted


def test_nearest_by_scale_multiplies_by_the_rounded_step(device):
    assert 39 * (1 / 1.3) < 30
    assert millrace.resize(ramp(40, device), scale=1.3)[0, 0, 39] == 29
    assert millrace.resize(ramp(40, device), 52)[0, 0, 39] == 30


def test_a_scale_sets_the_step(device):
    x = ramp(5, device)
    assert millrace.resize(x, 7, mode="linear")[0, 0, 1].item() == pytest.approx(4 / 7)
    assert millrace.resize(x, scale=1.5, mode="linear")[0, 0, 1].item() == 0.5


def test_coordinates_are_exact_on_long_axes(device):
    x = ramp(2**22 + 4, device) % 2
    interior = millrace.resize(x, scale=2, mode="linear").flatten()[1:-3]
    assert (interior.view(-1, 4) == torch.tensor([0.25, 0.75, 0.75, 0.25], device=device)).all()


def test_aligned_corners_of_one_row(device):
    x = torch.tensor([[[[0.0, 4.0]]]], device=device)
    got = millrace.resize(x, (1, 3), mode="linear", align_corners=True)
    assert got.flatten().tolist() == [0, 2, 4]


@pytest.mark.parametrize("mode", ["linear", "cubic"])
@pytest.mark.parametrize("size", [1, 10, 333, 1000])
def test_antialias_keeps_ones(device, mode, size):
    got = millrace.resize(
        torch.ones(1, 1, 941, 941, device=device), size, mode=mode, antialias=True
    )
    # A sum of n f32 terms is off by about sqrt(n) roundings, and n is below 1,024 on each axis.
    torch.testing.assert_close(got, torch.ones_like(got), rtol=0, atol=64 * 2**-24)


def test_a_long_mean_does_not_stall(device):
    x = torch.ones(1, 1, 3_000_000, device=device)
    assert millrace.resize(x, 1, mode="area").item() == pytest.approx(1, abs=4 * 2**-24)


@pytest.mark.gpu
@pytest.mark.huge
@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_more_than_four_billion_elements(mode):
    x = torch.ones(17, 512, 512, 256, dtype=torch.bfloat16, device="cuda").movedim(-1, 1)
    out = torch.zeros(17, 1024, 1024, 256, dtype=x.dtype, device="cuda").movedim(-1, 1)
    millrace.resize(x, scale=2, mode=mode, out=out)
    assert all((image == 1).all() for image in out)


@pytest.mark.parametrize(
    ("shape", "options", "text"),
    [
        ((1, 1, 0), {"size": 4}, "input must not be empty"),
        ((1, 1, 4), {"scale": 0}, "positive and finite"),
        ((1, 1, 4), {"scale": math.inf}, "positive and finite"),
        ((1, 1, 4), {"size": 2, "align_corners": True}, "align_corners needs mode linear"),
        ((1, 1, 4), {"size": 2, "mode": "area", "antialias": True}, "antialias needs mode linear"),
    ],
)
def test_bad_problems_are_refused(device, shape, options, text):
    with pytest.raises(millrace.Error, match=text) as raised:
        millrace.resize(torch.ones(shape, device=device), **options)
    assert raised.value.status == 2
