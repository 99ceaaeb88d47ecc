"""Grid sampling, affine grids and their gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._abi import (
    AFFINE_GRID,
    AFFINE_GRID_BACKWARD,
    GRID_SAMPLE,
    GRID_SAMPLE_BACKWARD,
    WARP_AFFINE,
    Op,
)
from ._autograd import differentiable
from ._call import call, flag, output, outputs, per_axis, refuse, sizes
from ._kinds import Array, as_array


# The library checks the inputs too, but only after `out` has been held to a shape made from theirs.
def _spatial_rank(op: Op, x: Array) -> int:
    if x.ndim not in (4, 5):
        raise refuse(op, f"input must be [N, C, H, W] or [N, C, D, H, W], got {list(x.shape)}")
    return int(x.ndim - 2)


def _check_grid(op: Op, x: Array, grid: Array) -> None:
    rank = _spatial_rank(op, x)
    if grid.ndim != x.ndim or (grid.shape[0], grid.shape[-1]) != (x.shape[0], rank):
        expected = f"[{x.shape[0]}, {', '.join('DHW'[-rank:])}, {rank}]"
        raise refuse(op, f"grid must be {expected}, got {list(grid.shape)}")


def grid_sample(
    x: Array,
    grid: Array,
    *,
    mode: str = "linear",
    padding: str = "zeros",
    align_corners: bool = False,
    coordinates: str = "normalized",
    out: Array | None = None,
    threads: int = 0,
) -> Array:
    """Reads x, [N, C, *spatial], at the (x, y, z) points of grid, [N, *size, 2 or 3].

    `mode` is linear, nearest or cubic; `padding` is zeros, border or reflection; `coordinates`
    is normalized, pixel or flow.
    """
    x, grid = as_array(x), as_array(grid)
    _check_grid(GRID_SAMPLE, x, grid)
    options: dict[str, Any] = {
        "mode": mode,
        "padding": padding,
        "align_corners": align_corners,
        "coordinates": coordinates,
        "threads": threads,
    }

    def forward(x: Array, grid: Array) -> Array:
        result = output(GRID_SAMPLE, out, (*x.shape[:2], *grid.shape[1:-1]), x, keep_layout=True)
        call(GRID_SAMPLE, x, grid, result, **options)
        return result

    def backward(gradient: Array, inputs: Sequence[Array], need: Sequence[bool]) -> Sequence[Array]:
        return grid_sample_backward(gradient, *inputs, need=need, **options)

    return differentiable(forward, backward, x, grid, out=out, keep_inputs=True)


def grid_sample_backward(
    grad_output: Array,
    x: Array,
    grid: Array,
    *,
    mode: str = "linear",
    padding: str = "zeros",
    align_corners: bool = False,
    coordinates: str = "normalized",
    need: Sequence[bool] = (True, True),
    out: tuple[Array | None, Array | None] | None = None,
    threads: int = 0,
) -> tuple[Array | None, Array | None]:
    """The gradients of grid_sample for x and grid. One that `need` leaves out is None."""
    op = GRID_SAMPLE_BACKWARD
    x, grid = as_array(x), as_array(grid)
    need_input, need_grid = (flag(op, "need", each) for each in per_axis(op, "need", need, 2))
    _check_grid(op, x, grid)
    out_input, out_grid = outputs(op, out, 2)
    if (out_input is not None and not need_input) or (out_grid is not None and not need_grid):
        raise refuse(op, "out must hold None for a gradient that need leaves out")
    grad_input = output(op, out_input, x.shape, x, keep_layout=True) if need_input else None
    grad_grid = output(op, out_grid, grid.shape, grid) if need_grid else None
    call(
        op,
        *(as_array(grad_output), x, grid, grad_input, grad_grid),
        mode=mode,
        padding=padding,
        align_corners=align_corners,
        coordinates=coordinates,
        threads=threads,
    )
    return grad_input, grad_grid


def affine_grid(
    theta: Array,
    size: int | Sequence[int],
    *,
    align_corners: bool = False,
    out: Array | None = None,
    threads: int = 0,
) -> Array:
    """The grid, [N, *size, D], of the transforms theta, [N, D, D + 1]. `size` is spatial."""
    theta = as_array(theta)
    if tuple(theta.shape[1:]) not in ((2, 3), (3, 4)):
        raise refuse(AFFINE_GRID, f"theta must be [N, 2, 3] or [N, 3, 4], got {list(theta.shape)}")
    batch, rank, _ = theta.shape
    shape = (batch, *sizes(AFFINE_GRID, "size", size, rank), rank)

    def forward(theta: Array) -> Array:
        grid = output(AFFINE_GRID, out, shape, theta)
        call(AFFINE_GRID, theta, grid, align_corners=align_corners, threads=threads)
        return grid

    def backward(gradient: Array, _inputs: object, _needed: object) -> list[Array]:
        return [affine_grid_backward(gradient, align_corners=align_corners, threads=threads)]

    return differentiable(forward, backward, theta, out=out)


def affine_grid_backward(
    grad_grid: Array, *, align_corners: bool = False, out: Array | None = None, threads: int = 0
) -> Array:
    """The gradient of affine_grid for theta."""
    op = AFFINE_GRID_BACKWARD
    grad_grid = as_array(grad_grid)
    rank = grad_grid.ndim - 2
    if rank not in (2, 3) or grad_grid.shape[-1] != rank:
        expected = "[N, H, W, 2] or [N, D, H, W, 3]"
        raise refuse(op, f"grad_grid must be {expected}, got {list(grad_grid.shape)}")
    grad_theta = output(op, out, (grad_grid.shape[0], rank, rank + 1), grad_grid)
    call(op, grad_grid, grad_theta, align_corners=align_corners, threads=threads)
    return grad_theta


def warp_affine(
    x: Array,
    theta: Array,
    size: int | Sequence[int] | None = None,
    *,
    mode: str = "linear",
    padding: str = "zeros",
    align_corners: bool = False,
    out: Array | None = None,
    threads: int = 0,
) -> Array:
    """grid_sample of affine_grid, with a grid in memory only for the gradient.

    `size` defaults to out's, or x's.
    """
    x, theta = as_array(x), as_array(theta)
    rank = _spatial_rank(WARP_AFFINE, x)
    if list(theta.shape) != (expected := [x.shape[0], rank, rank + 1]):
        raise refuse(WARP_AFFINE, f"theta must be {expected}, got {list(theta.shape)}")
    if size is None:
        found = getattr(out, "shape", x.shape)
        if len(found) != x.ndim:
            raise refuse(WARP_AFFINE, f"out must have {x.ndim} axes, got {list(found)}")
        size = found[2:]
    shape = (*x.shape[:2], *sizes(WARP_AFFINE, "size", size, rank))
    shared: dict[str, Any] = {"align_corners": align_corners, "threads": threads}
    options = {"mode": mode, "padding": padding, **shared}

    def forward(x: Array, theta: Array) -> Array:
        result = output(WARP_AFFINE, out, shape, x, keep_layout=True)
        call(WARP_AFFINE, x, theta, result, **options)
        return result

    def backward(gradient: Array, inputs: Sequence[Array], need: Sequence[bool]) -> Sequence[Array]:
        x, theta = inputs
        # The forward op never rounds its points to a half type.
        grid = affine_grid(theta.float() if theta.itemsize == 2 else theta, shape[2:], **shared)
        grad_x, grad_grid = grid_sample_backward(gradient, x, grid, need=need, **options)
        return grad_x, None if grad_grid is None else affine_grid_backward(grad_grid, **shared)

    return differentiable(forward, backward, x, theta, out=out, keep_inputs=True)
