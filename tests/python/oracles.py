"""What the ops should compute, on NumPy arrays in f64.

PyTorch gives the result wherever it has the op. The rest follows the rules in docs/ops, written out
as taps and weights; tests/conformance/test_oracles.py holds those to PyTorch and NumPy.
"""

import math
import warnings
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F

SAMPLE_MODES = {"linear": "bilinear", "nearest": "nearest", "cubic": "bicubic"}
UFUNCS = {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "logsumexp": np.logaddexp,
}


def _tensor(array):
    return torch.from_numpy(np.array(array, order="C"))


def _gradients(function, grad_output, *inputs):
    leaves = [_tensor(x).requires_grad_() for x in inputs]
    gradients = torch.autograd.grad(
        function(*leaves), leaves, _tensor(grad_output), materialize_grads=True
    )
    return [gradient.numpy() for gradient in gradients]


def _keys(t, a):
    """Keys' cubic at distances from 0 on, for arrays and tensors alike."""
    inner, outer = ((a + 2) * t - (a + 3)) * t * t + 1, a * (((t - 5) * t + 8) * t - 4)
    return inner * (t <= 1) + outer * ((t > 1) & (t < 2))


# resize


def interpolate(x, size=None, scale=None, *, mode, **options):
    """PyTorch's result. The ranks that it lacks are done one axis at a time, as 2-D images."""
    rank = x.ndim - 2
    if mode in ("nearest", "nearest_exact", "area"):
        return F.interpolate(x, size, scale, mode.replace("_", "-"))
    if mode == "linear" and not options.get("antialias"):
        return F.interpolate(x, size, scale, ["", "bi", "tri"][rank - 1] + mode, **options)
    # Its antialiased pass along the height is wrong for outputs that are one pixel wide.
    if rank == 2 and not options.get("antialias"):
        return F.interpolate(x, size, scale, "bi" + mode, **options)
    for axis in range(rank):
        lines = x.movedim(2 + axis, -1)
        images = F.interpolate(
            lines.reshape(1, -1, 1, lines.shape[-1]),
            size and (1, size[axis]),
            scale and (1, scale),
            "bi" + mode,
            **options,
        )
        x = images.reshape(*lines.shape[:-1], -1).movedim(-1, 2 + axis)
    return x


def pytorch_can_resize(source, target, *, mode, step=(), **_):
    """It takes no step, and rounds indices through f32: on long axes, and always for nearest."""
    is_short = all(i * o < 2**22 for i, o in zip(source, target, strict=True))
    return is_short and not step and not mode.startswith("nearest")


def resize_by_pytorch(x, images, resized, is_transposed, **options):
    def forward(leaf):
        return interpolate(leaf, resized[2:], **options)

    if is_transposed:
        return _gradients(forward, x, np.zeros(images))[0]
    return forward(_tensor(x)).numpy()


class Taps(NamedTuple):
    """One axis of a resize: for each output, a row of inputs and a row of their weights."""

    inputs: int
    index: np.ndarray
    weight: np.ndarray


def _axis_taps(inputs, outputs, step, mode, align_corners, antialias):
    d = np.arange(outputs)[:, None]
    if mode == "area":
        first, end = d * inputs // outputs, -(-(d + 1) * inputs // outputs)
        index = first + np.arange((end - first).max())
        return index, (index < end) / (end - first)
    if mode.startswith("nearest"):
        halves = 2 * d + {"nearest": 0, "nearest_exact": 1}[mode]
        index = np.floor(halves / 2 * step) if step else halves * inputs // (2 * outputs)
        return index, np.ones(d.shape)

    radius = {"linear": 1, "cubic": 2}[mode]
    step = step or ((inputs - 1) / max(outputs - 1, 1) if align_corners else inputs / outputs)
    x = d * step if align_corners else (d + 0.5) * step - 0.5
    stretch = max(step, 1) if antialias else 1
    index = np.floor(x - radius * stretch) + 1 + np.arange(math.ceil(2 * radius * stretch))
    t = np.abs(index - x) / stretch
    weight = np.maximum(1 - t, 0) if mode == "linear" else _keys(t, -0.5 if antialias else -0.75)
    if antialias:
        weight *= (index >= 0) & (index < inputs)
        weight /= weight.sum(1, keepdims=True)
    return index, weight


def resize_taps(source, target, *, mode, align_corners, antialias, step=()):
    axes = []
    for inputs, outputs, given in zip(source, target, step or [None] * len(source), strict=True):
        index, weight = _axis_taps(inputs, outputs, given, mode, align_corners, antialias)
        axes.append(Taps(inputs, index.clip(0, inputs - 1).astype(np.int64), weight))
    return axes


def resize_by_taps(x, axes, is_transposed):
    x = _tensor(x)
    for axis, (inputs, index, weight) in enumerate(axes, 2):
        places = np.stack([np.arange(len(index)).repeat(index.shape[1]), index.ravel()])
        matrix = torch.sparse_coo_tensor(
            _tensor(places), _tensor(weight.ravel()), (len(index), inputs), check_invariants=False
        )
        lines = x.movedim(axis, 0)
        product = (matrix.t() if is_transposed else matrix) @ lines.flatten(1).contiguous()
        x = product.reshape(-1, *lines.shape[1:]).movedim(0, axis)
    return x.numpy()


# grid_sample and affine_grid


def _affine_grid(theta, size, align_corners):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Since version 1.3.0")  # an axis of one point is at 0
        return F.affine_grid(theta, (len(theta), 1, *size), align_corners=align_corners)


def affine_grid(theta, size, align_corners):
    if 0 in (len(theta), *size):
        return np.zeros((len(theta), *size, len(size)))
    return _affine_grid(_tensor(theta), size, align_corners).numpy()


def affine_grid_backward(grad_grid, align_corners):
    batch, *size, rank = grad_grid.shape
    theta = np.zeros((batch, rank, rank + 1))
    if grad_grid.size == 0:
        return theta
    return _gradients(lambda leaf: _affine_grid(leaf, size, align_corners), grad_grid, theta)[0]


def _positions(grid, source, align_corners, coordinates):
    sizes = grid.new_tensor(source[::-1])
    if coordinates == "normalized":
        return (grid + 1) * (sizes - 1) / 2 if align_corners else ((grid + 1) * sizes - 1) / 2
    if coordinates == "flow":
        return grid + _tensor(np.stack(np.indices(grid.shape[1:-1])[::-1], -1))
    return {"pixel": grid}[coordinates]


def positions(grid, source, align_corners, coordinates):
    """Where a grid's points lie, in pixels and before padding."""
    return _positions(_tensor(grid), source, align_corners, coordinates).numpy()


def _padded(position, size, padding, align_corners):
    if padding == "zeros":
        return position
    if {"border": False, "reflection": True}[padding]:
        mirror, span = (0, max(size - 1, 1)) if align_corners else (-0.5, size)
        rest = (position - mirror).abs().fmod(2 * span)
        position = torch.where(rest > span, 2 * span - rest, rest) + mirror
    is_inside = (position > 0) & (position < size - 1)
    return torch.where(is_inside, position, position.detach().clamp(0, size - 1))


def _sample_axis_taps(position, size, mode, padding, align_corners):
    low, high = (0, 0) if padding == "reflection" else (-8, size + 8)
    position = position.nan_to_num(low, high, low)[:, None]
    if padding != "reflection":
        position = position.clamp(low, high)
    if mode == "cubic":
        index = position.detach().floor() + torch.arange(-1, 3)
        weight = _keys((index - position).abs(), -0.75)
        index = _padded(index, size, padding, align_corners)
    else:
        position = _padded(position, size, padding, align_corners)
        below = position.detach().floor()
        index, weight = {
            "nearest": lambda: (position.detach().round(), torch.ones_like(below)),
            "linear": lambda: (
                below + torch.arange(2),
                torch.cat([below + 1 - position, position - below], 1),
            ),
        }[mode]()
    return index.clamp(0, size - 1).long(), weight * ((index >= 0) & (index < size))


def _sample_taps(grid, source, mode, padding, align_corners, coordinates):
    """For each point, a row of pixels, numbered through the batch, and a row of their weights."""
    position = _positions(grid, source, align_corners, coordinates).flatten(0, -2)
    pixels = torch.arange(len(grid)).repeat_interleave(math.prod(grid.shape[1:-1]))[:, None]
    weights = torch.ones(pixels.shape, dtype=grid.dtype)
    for axis, size in enumerate(source):
        along = position[:, -1 - axis]
        index, weight = _sample_axis_taps(along, size, mode, padding, align_corners)
        pixels = (pixels[:, :, None] * size + index[:, None]).flatten(1)
        weights = (weights[:, :, None] * weight[:, None]).flatten(1)
    return pixels, weights


def tapped_pixels(grid, source, **options):
    return _sample_taps(_tensor(grid), source, **options)[0].numpy()


def sample_by_taps(x, grid, **options):
    pixels, weights = _sample_taps(grid, x.shape[2:], **options)
    table = x.movedim(1, -1).flatten(0, -2).contiguous()
    values = F.embedding_bag(pixels, table, per_sample_weights=weights, mode="sum")
    return values.reshape(*grid.shape[:-1], -1).movedim(-1, 1)


def _sample(x, grid, mode, padding, align_corners, coordinates="normalized"):
    is_tame = grid.abs().max() < 1000  # PyTorch's results differ for NaN and for far points
    if coordinates == "normalized" and (mode != "cubic" or x.ndim == 4) and is_tame:
        return F.grid_sample(x, grid, SAMPLE_MODES[mode], padding, align_corners)
    options = {"mode": mode, "padding": padding, "align_corners": align_corners}
    return sample_by_taps(x, grid, coordinates=coordinates, **options)


def grid_sample(x, grid, **options):
    if x.size == 0 or grid.size == 0:
        return np.zeros((*x.shape[:2], *grid.shape[1:-1]))
    return _sample(_tensor(x), _tensor(grid), **options).numpy()


def grid_sample_backward(grad_output, x, grid, **options):
    if grad_output.size == 0:
        return np.zeros_like(x), np.zeros_like(grid)
    return _gradients(lambda *leaves: _sample(*leaves, **options), grad_output, x, grid)


# Histograms


def bin_of(x, edges):
    """Each sample's bin by NumPy's rule, or -1."""
    x = x.astype(np.float64)
    found = np.searchsorted(edges[1:-1], x, side="right")
    return np.where(np.isfinite(x) & (edges[0] <= x) & (x <= edges[-1]), found, -1)


def uniform_bin_of(x, ranges, bins):
    """The same, where each row of samples has a range of its own."""
    found = np.empty(x.shape, np.int64)
    for ends in set(map(tuple, ranges.reshape(-1, 2).tolist())):
        rows = (ranges == ends).all(-1)
        found[rows] = bin_of(x[rows], np.histogram_bin_edges([], bins, ends))
    return found


# scan


def identity(combine, dtype):
    is_float = dtype.kind == "f"
    low, high = (-np.inf, np.inf) if is_float else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return dtype.type({"sum": 0, "prod": 1, "min": high, "max": low, "logsumexp": low}[combine])


def accumulate(x, combine, axis=-1, *, extended=False):
    """A plain loop. If `extended`, in long double, whose own error stays far below f64's."""
    dtype = np.longdouble if extended else x.dtype
    return UFUNCS[combine].accumulate(x, axis, dtype=dtype).astype(x.dtype, copy=False)


def records(x, combine):
    """Where along the last axis each running minimum or maximum came from."""
    x = x if x.dtype.kind == "f" else x.astype(np.int64)
    return {"min": torch.cummin, "max": torch.cummax}[combine](_tensor(x), -1).indices.numpy()
