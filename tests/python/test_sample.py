import itertools
import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import millrace

INF, NAN = math.inf, math.nan
MODES = {"linear": "bilinear", "nearest": "nearest", "cubic": "bicubic"}
PADDINGS = ["zeros", "border", "reflection"]
OPTIONS = [
    {"mode": mode, "padding": padding, "align_corners": aligned}
    for mode, padding, aligned in itertools.product(MODES, PADDINGS, [False, True])
]
every_option = pytest.mark.parametrize(
    "options", OPTIONS, ids=lambda options: "-".join(map(str, options.values()))
)


def assert_near(got, wanted, tolerance):
    """Within `tolerance` of the largest wanted value."""
    wanted = torch.as_tensor(wanted).cpu().double()
    bound = tolerance * wanted.abs().max().item()
    torch.testing.assert_close(got.cpu().double(), wanted, rtol=0, atol=bound)


def torch_results(x, grid, grad_output, mode="linear", padding="zeros", align_corners=False):
    x, grid = (t.cpu().double().requires_grad_() for t in (x.detach(), grid.detach()))
    y = F.grid_sample(x, grid, MODES[mode], padding, align_corners)
    return y.detach(), *torch.autograd.grad(y, (x, grid), grad_output.cpu().double())


def results(x, grid, grad_output, **options):
    return (
        millrace.grid_sample(x, grid, **options),
        *millrace.grid_sample_backward(grad_output, x, grid, **options),
    )


def problem(device, shape, target, dtype=torch.float64):
    x = torch.randn(shape)
    grid = torch.rand(shape[0], *target, len(target), dtype=torch.float64) * 3 - 1.5
    grad_output = torch.randn(*shape[:2], *target)
    return [t.to(device, dtype) for t in (x, grid, grad_output)]


def on_lattice(grid):
    """Points whose positions f32 computes exactly, and which lie on no pixel's centre."""
    return (grid * 64).round() / 64 + 1 / 128


def row(device, *values):
    return torch.tensor(values, dtype=torch.float32, device=device).view(1, 1, 1, -1)


def points(device, *xs):
    return torch.tensor([[x, 0.0] for x in xs], device=device).view(1, 1, -1, 2)


@every_option
@pytest.mark.parametrize(
    ("shape", "target"), [((2, 3, 7, 9), (11, 13)), ((2, 2, 4, 5, 6), (3, 7, 5))]
)
def test_matches_pytorch_in_f64(device, shape, target, options):
    x, grid, grad_output = problem(device, shape, target)
    if len(target) == 2 or options["mode"] != "cubic":
        wanted = torch_results(x, grid, grad_output, **options)
    else:
        # PyTorch has no cubic in 3-D, but that of an outer product is a product of 2-D ones.
        planes, depths = x[:, :, 0], x[:, :, :, 0, :1].clone()
        x = depths[..., None] * planes[:, :, None]
        flat = grid.flatten(1, 2).cpu()
        along_z = torch.stack([torch.zeros_like(flat[..., 2]), flat[..., 2]], -1)
        settings = ("bicubic", options["padding"], options["align_corners"])
        y = F.grid_sample(planes.cpu(), flat[..., :2], *settings)
        wanted = [(y * F.grid_sample(depths.cpu(), along_z, *settings)).view_as(grad_output)]
    for got, expected in zip(results(x, grid, grad_output, **options), wanted, strict=False):
        assert_near(got, expected, 1e-13)


@every_option
@pytest.mark.parametrize("coordinates", ["normalized", "pixel", "flow"])
@pytest.mark.parametrize("rank", [2, 3])
def test_gradients_match_finite_differences(device, rank, coordinates, options):
    x, grid, grad_output = problem(device, (1, 2, 4, 5, 6)[: rank + 2], (3, 4, 5)[:rank])
    grid = grid if coordinates == "normalized" else 4 * grid
    options = {**options, "coordinates": coordinates}
    y, grad_input, grad_grid = results(x, grid, grad_output, **options)
    assert_near((grad_input * x).sum(), (grad_output * y).sum(), 1e-11)
    for axis, step in enumerate(1e-7 * torch.eye(rank, dtype=torch.float64, device=device)):
        above, below = (millrace.grid_sample(x, grid + s, **options) for s in (step, -step))
        slope = ((above - below) / 2e-7 * grad_output).sum(1)
        torch.testing.assert_close(grad_grid[..., axis], slope, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("dtype", "tolerance"),
    [(torch.float16, 2**-10), (torch.bfloat16, 2**-7), (torch.float32, 2e-6)],
)
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize("wide_grid", [False, True])
def test_narrow_dtypes_round_once(device, dtype, tolerance, layout, wide_grid):
    x, grid, grad_output = problem(device, (2, 8, 67, 131), (70, 65), dtype)
    x, grad_output = (t.contiguous(memory_format=layout) for t in (x, grad_output))
    grid = on_lattice(grid.float()).to(torch.float32 if wide_grid else dtype)
    got = results(x, grid, grad_output)
    assert [t.dtype for t in got] == [dtype, dtype, grid.dtype]
    for value, wanted in zip(got, torch_results(x, grid, grad_output), strict=True):
        assert_near(value, wanted, tolerance)


@pytest.mark.parametrize("mode", MODES)
def test_u8_rounds_and_saturates(device, mode):
    x = torch.randint(0, 2, (2, 3, 9, 9), dtype=torch.uint8, device=device) * 255
    grid = on_lattice(torch.rand(2, 20, 20, 2, device=device) * 2 - 1)
    wanted = F.grid_sample(x.cpu().double(), grid.cpu().double(), MODES[mode], align_corners=False)
    got = millrace.grid_sample(x, grid, mode=mode)
    assert got.dtype == torch.uint8
    assert (got.cpu() - wanted.clamp(0, 255)).abs().max() <= 0.501


def grids(size):
    def affine(*theta):
        return F.affine_grid(torch.tensor(theta).view(1, 2, 3), (1, 1, *size), align_corners=False)

    identity = affine(1.0, 0, 0, 0, 1, 0)
    return {
        "smooth": identity + 0.05 * torch.sin(7 * identity.flip(-1)),
        "rotated": affine(0.866, -0.5, 0, 0.5, 0.866, 0),
        "zoomed_in": identity / 100,
        "zoomed_out": identity * 100,
        "random": torch.rand(1, *size, 2) * 2 - 1,
        "collapsed": identity * 0,
    }


@pytest.mark.parametrize("kind", list(grids((1, 1))))
@pytest.mark.parametrize("padding", PADDINGS)
def test_any_grid_gives_the_right_gradients_and_the_same_bits(device, kind, padding):
    x, _, grad_output = problem(device, (1, 3, 256, 384), (200, 300))
    grid = grids((200, 300))[kind].to(device, torch.float64) + 1e-9
    got = results(x, grid, grad_output, padding=padding)
    for value, wanted in zip(
        got, torch_results(x, grid, grad_output, padding=padding), strict=True
    ):
        assert_near(value, wanted, 1e-12)
    inputs = [t.float() for t in (grad_output, x, grid)]
    first, second = (
        millrace.grid_sample_backward(*inputs, padding=padding, threads=n) for n in (1, 3)
    )
    assert all(map(torch.equal, first, second))


def test_pixel_and_flow_coordinates(device):
    x, grid, _ = problem(device, (2, 3, 7, 9), (5, 6))
    wanted = millrace.grid_sample(x, grid)
    position = ((grid + 1) * grid.new_tensor([9, 7]) - 1) / 2
    index = torch.stack(torch.meshgrid(torch.arange(6), torch.arange(5), indexing="xy"), -1)
    assert_near(millrace.grid_sample(x, position, coordinates="pixel"), wanted, 1e-14)
    assert_near(
        millrace.grid_sample(x, position - index.to(device), coordinates="flow"), wanted, 1e-14
    )


def test_a_far_point_reads_zero(device):
    grid = torch.full((1, 1, 1, 2), 1e8, device=device)
    assert millrace.grid_sample(row(device, 10, 20, 30, 40), grid).item() == 0


def test_a_clamped_position_has_no_grid_gradient(device):
    _, grad_grid = millrace.grid_sample_backward(
        row(device, 1, 1, 1),
        row(device, 10, 20, 30, 40),
        points(device, -1, 0, 1),
        padding="border",
        align_corners=True,
    )
    assert grad_grid[..., 0].flatten().tolist() == [0, 15, 0]


def test_cubic_pads_each_tap(device):
    options = {"mode": "cubic", "padding": "border", "coordinates": "pixel"}
    y = millrace.grid_sample(row(device, 10, 20, 30, 40), points(device, -0.5), **options)
    assert y.item() == 9.0625


@pytest.mark.parametrize("mode", MODES)
def test_a_pixel_coordinate_is_exact(device, mode):
    x = row(device, 10, 20, 30, 40)
    assert millrace.grid_sample(x, points(device, 2), mode=mode, coordinates="pixel").item() == 30


def test_nearest_rounds_halves_to_even(device):
    grid = points(device, -0.5, 0.5, 1.5, 2.5, 3.5)
    y = millrace.grid_sample(row(device, 10, 20, 30, 40), grid, mode="nearest", coordinates="pixel")
    assert y.flatten().tolist() == [10, 10, 30, 30, 0]


@every_option
def test_non_finite_coordinates(device, options):
    x = row(device, 10, 20, 30, 40)
    y, _, grad_grid = results(x, points(device, NAN, INF, -INF), row(device, 1, 1, 1), **options)
    wanted = {"zeros": [0, 0, 0], "border": [10, 40, 10], "reflection": [10, 10, 10]}
    assert y.flatten().tolist() == wanted[options["padding"]]
    assert not grad_grid[..., 0].any()


def test_4096_points_on_one_pixel_give_the_same_bits(device):
    x, _, grad_output = problem(device, (1, 2, 5, 5), (64, 64), torch.float32)
    grid = torch.zeros(1, 64, 64, 2, device=device)
    first, second = (millrace.grid_sample_backward(grad_output, x, grid)[0] for _ in range(2))
    assert torch.equal(first, second)
    assert_near(first[0, :, 2, 2], grad_output.double().sum((0, 2, 3)), 2**-23)


def test_a_batch_of_65536_small_images(device):
    x, grid, grad_output = problem(device, (65536, 1, 3, 3), (2, 2))
    wanted = torch_results(x, grid, grad_output)
    for value, expected in zip(results(x, grid, grad_output), wanted, strict=True):
        assert_near(value, expected, 1e-13)


def test_each_gradient_is_optional(device):
    x, grid, grad_output = problem(device, (2, 3, 7, 9), (5, 6))
    both = millrace.grid_sample_backward(grad_output, x, grid)
    for wanted, need in enumerate([(True, False), (False, True)]):
        single = millrace.grid_sample_backward(grad_output, x, grid, need=need)
        assert single[1 - wanted] is None
        assert torch.equal(single[wanted], both[wanted])


@pytest.mark.parametrize("size", [(7, 9), (100, 130), (4, 5, 6)])
@pytest.mark.parametrize("align_corners", [False, True])
def test_affine_ops_match_pytorch(device, size, align_corners):
    rank = len(size)
    theta = torch.randn(3, rank, rank + 1, dtype=torch.float64, requires_grad=True)
    grid = F.affine_grid(theta, (3, 1, *size), align_corners=align_corners)
    grad_grid = torch.randn_like(grid)
    (grad_theta,) = torch.autograd.grad(grid, theta, grad_grid)
    theta, grid = theta.detach().to(device), grid.detach()
    options = {"align_corners": align_corners}
    assert_near(millrace.affine_grid(theta, size, **options), grid, 1e-14)
    assert_near(millrace.affine_grid_backward(grad_grid.to(device), **options), grad_theta, 1e-13)

    x = torch.randn(3, 2, *(8,) * rank, dtype=torch.float64)
    wanted = F.grid_sample(x, grid, padding_mode="reflection", **options)
    got = millrace.warp_affine(x.to(device), theta, size, padding="reflection", **options)
    assert_near(got, wanted, 1e-13)


def test_numpy_arrays_with_reversed_strides():
    x = np.arange(12.0).reshape(1, 1, 3, 4)
    mirror = np.array([[[-1.0, 0, 0], [0, 1, 0]]])
    np.testing.assert_array_equal(millrace.warp_affine(x[..., ::-1], mirror, mode="nearest"), x)


@pytest.mark.parametrize("shape", [(3, 8, 8, 2), (4, 8, 8, 3), (4, 64, 2), (4, 2, 8, 8, 3)])
def test_a_grid_of_the_wrong_shape_is_refused(device, shape):
    with pytest.raises(millrace.Error, match="grid") as caught:
        millrace.grid_sample(
            torch.zeros(4, 1, 8, 8, device=device), torch.zeros(shape, device=device)
        )
    assert caught.value.status == 2
