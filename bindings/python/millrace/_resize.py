"""resize and its gradient."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ._abi import RESIZE, RESIZE_BACKWARD, Op
from ._autograd import differentiable
from ._call import call, flag, output, per_axis, real, refuse, sizes
from ._kinds import Array, as_array

Size = int | Sequence[int]
Scale = float | Sequence[float]


def _spatial_rank(op: Op, x: Array) -> int:
    if not 3 <= x.ndim <= 5:
        problem = "must be [N, C, *spatial] with 1 to 3 spatial axes"
        raise refuse(op, f"{op.tensors[0]} {problem}, got {list(x.shape)}")
    return int(x.ndim - 2)


def _factors(op: Op, scale: Scale | None, rank: int) -> list[float]:
    if scale is None:
        return []
    factors = [real(op, "scale", item) for item in per_axis(op, "scale", scale, rank)]
    if not all(0 < factor < math.inf for factor in factors):
        raise refuse(op, f"scale must be positive and finite, got {scale}")
    return factors


def _scaled(op: Op, size: Sequence[int], factors: Sequence[float]) -> tuple[int, ...]:
    scaled = [math.floor(min(n * k, 2.0**63)) for n, k in zip(size, factors, strict=True)]
    return sizes(op, "the scaled size", scaled, len(size))


def _options(
    op: Op, factors: Sequence[float], mode: str, align_corners: bool, antialias: bool
) -> dict[str, Any]:
    # As in PyTorch, aligned corners and areas follow from the sizes alone.
    is_area = isinstance(mode, str) and mode == "area"
    from_sizes = flag(op, "align_corners", align_corners) or is_area
    step = [] if from_sizes else [1 / factor for factor in factors]
    return {"mode": mode, "align_corners": align_corners, "antialias": antialias, "step": step}


def resize(
    x: Array,
    size: Size | None = None,
    *,
    scale: Scale | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    antialias: bool = False,
    out: Array | None = None,
    threads: int = 0,
) -> Array:
    """Resamples the spatial axes of x, [N, C, *spatial], to `size`, by `scale`, or to fit `out`.

    One number as `size` or `scale` goes for every spatial axis. `mode` is nearest, nearest_exact,
    linear, cubic or area. Channels-last input gives channels-last output.
    """
    x = as_array(x)
    rank = _spatial_rank(RESIZE, x)
    factors = _factors(RESIZE, scale, rank)
    if size is not None and factors:
        raise refuse(RESIZE, "give size or scale, not both")
    if factors:
        size = _scaled(RESIZE, x.shape[2:], factors)
    elif size is None and hasattr(out, "shape"):
        found = as_array(out).shape
        if len(found) != x.ndim:
            raise refuse(RESIZE, f"out must have {x.ndim} axes, got {list(found)}")
        size = found[2:]
    elif size is None:
        raise refuse(RESIZE, "give size, scale or out")
    shape = (*x.shape[:2], *sizes(RESIZE, "size", size, rank))
    options = _options(RESIZE, factors, mode, align_corners, antialias)
    input_shape = tuple(x.shape)

    def forward(x: Array) -> Array:
        result = output(RESIZE, out, shape, x, keep_layout=True)
        call(RESIZE, x, result, threads=threads, **options)
        return result

    def backward(gradient: Array, _inputs: object, _needed: object) -> list[Array]:
        result = output(RESIZE_BACKWARD, None, input_shape, gradient, keep_layout=True)
        call(RESIZE_BACKWARD, gradient, result, threads=threads, **options)
        return [result]

    return differentiable(forward, backward, x, out=out)


def resize_backward(
    grad_output: Array,
    input_size: Size,
    *,
    scale: Scale | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    antialias: bool = False,
    out: Array | None = None,
    threads: int = 0,
) -> Array:
    """The gradient of resize for an input of spatial size `input_size`, with the same options."""
    op = RESIZE_BACKWARD
    grad_output = as_array(grad_output)
    rank = _spatial_rank(op, grad_output)
    size = sizes(op, "input_size", input_size, rank)
    factors = _factors(op, scale, rank)
    if factors and (scaled := _scaled(op, size, factors)) != tuple(grad_output.shape[2:]):
        found = list(grad_output.shape[2:])
        raise refuse(
            op, f"grad_output must have the size {list(scaled)} at this scale, got {found}"
        )
    result = output(op, out, (*grad_output.shape[:2], *size), grad_output, keep_layout=True)
    options = _options(op, factors, mode, align_corners, antialias)
    call(op, grad_output, result, threads=threads, **options)
    return result
