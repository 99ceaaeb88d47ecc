import itertools
import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import millrace
import oracles

INF, NAN = math.inf, math.nan
MODES = ["linear", "nearest", "cubic"]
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


def row(device, *values):
    return torch.tensor(values, dtype=torch.float32, device=device).view(1, 1, 1, -1)


def points(device, *xs):
    return torch.tensor([[x, 0.0] for x in xs], device=device).view(1, 1, -1, 2)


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


def test_each_gradient_has_the_dtype_of_its_tensor(device):
    x, grid, grad_output = problem(device, (2, 3, 7, 9), (5, 6), torch.float16)
    got = results(x, grid.float(), grad_output)
    assert [t.dtype for t in got] == [torch.float16, torch.float16, torch.float32]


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
    arrays = [t.cpu().numpy() for t in (grad_output, x, grid)]
    options = {"mode": "linear", "padding": "zeros", "align_corners": False}
    wanted = (
        oracles.grid_sample(*arrays[1:], **options),
        *oracles.grid_sample_backward(*arrays, **options),
    )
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


@pytest.mark.parametrize(
    "shape", [(), (2,), (2, 5, 2), (2, 1, 5, 4, 2), (2, 2, 5, 4), (2, 1, 1, 5, 4, 3)], ids=str
)
def test_a_misshapen_input_is_blamed_before_out(shape: tuple[int, ...]) -> None:
    x, y = np.zeros((2, 3, 8, 8)), np.zeros((2, 3, 5, 4))
    grid, theta, bad = np.zeros((2, 5, 4, 2)), np.zeros((2, 2, 3)), np.zeros(shape)
    calls = [
        ("grid", lambda: millrace.grid_sample(x, bad, out=y)),
        ("grid", lambda: millrace.grid_sample_backward(y, x, bad, out=(x.copy(), grid))),
        ("theta", lambda: millrace.affine_grid(bad, (5, 4), out=grid)),
        ("grad_grid", lambda: millrace.affine_grid_backward(bad, out=theta)),
        ("theta", lambda: millrace.warp_affine(x, bad, out=y)),
    ]
    if bad.ndim not in (4, 5):
        calls += [
            ("input", lambda: millrace.grid_sample(bad, grid, out=y)),
            ("input", lambda: millrace.grid_sample_backward(y, bad, grid, out=(x, None))),
            ("input", lambda: millrace.warp_affine(bad, theta, out=y)),
        ]
    for name, call in calls:
        with pytest.raises(millrace.Error, match=f": {name} must be ") as caught:
            call()
        assert caught.value.status == 2
        assert str(caught.value).endswith(f"got {list(shape)}")


@pytest.mark.gpu
@pytest.mark.parametrize("channels", [1, 3])
def test_a_graph_replays_the_overlapping_passes_of_the_backward(channels):
    x, grid, grad_output = problem("cuda", (2, channels, 300, 300), (400, 400), torch.float32)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed = millrace.grid_sample_backward(grad_output, x, grid)
    for zoom in (1, 0.01, 1e4):  # spread out, crowded into a few tiles, and mostly outside
        grid *= zoom
        graph.replay()
        wanted = millrace.grid_sample_backward(grad_output, x, grid)
        assert all(torch.equal(a, b) for a, b in zip(replayed, wanted, strict=True))
