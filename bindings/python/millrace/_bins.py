"""Turns NumPy's ways of describing bins into the library's three."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._abi import MAX_BINS, Op
from ._call import F64, integer, is_sequence, real, refuse
from ._kinds import NUMPY, Array, as_array, kind_of, wants_gradient


@dataclass
class Bins:
    """Exactly one of the bounds, `range` and `edges` is given to the library."""

    counts: list[int]
    axis_edges: Callable[[], list[Array]]  # for the caller, once the library has accepted the bins
    lower: list[float] = field(default_factory=list)
    upper: list[float] = field(default_factory=list)
    range: Array | None = None
    edges: Array | None = None


def _bounds(op: Op, given: Any) -> tuple[float, float] | None:
    if given is None:
        return None
    ends = list(given) if is_sequence(given) else []
    if len(ends) != 2 or any(map(is_sequence, ends)):
        raise refuse(op, f"range must be a pair of numbers, got {given!r}")
    return real(op, "range", ends[0]), real(op, "range", ends[1])


def _explicit(op: Op, given: Any, like: Array) -> Array:
    edges = as_array(given)
    if wants_gradient(edges):
        raise refuse(op, "edges requires a gradient, which no call can give; detach it first")
    if edges.ndim != 1 or edges.shape[0] < 2:
        raise refuse(op, f"edges must be a vector of two or more, got {list(edges.shape)}")
    # The library cannot look at them once they are on a device.
    if kind_of(edges) is NUMPY or getattr(edges, "is_cpu", False):
        is_real = kind_of(edges) is not NUMPY or edges.dtype.kind in "iuf"
        if not is_real or not (edges[1:] > edges[:-1]).all():
            raise refuse(op, f"edges must be numbers that increase, got {given!r}")
    return kind_of(like).convert(edges, F64, like)


def _linspace(lower: Any, upper: Any, count: int, like: Array) -> Array:
    """NumPy's linspace, operation for operation. The ends are numbers, or arrays [*batch, 1]."""
    # PyTorch would turn a division by a number into a multiplication by its inverse.
    step = (upper - lower) / (lower * 0 + count)
    edges = kind_of(like).arange(count + 1, like) * step + lower
    edges[..., -1:] = upper
    return edges


def _found_edges(found: Array, axis: int, count: int) -> Array:
    lower, upper = found[..., axis, :1], found[..., axis, 1:]
    margin = kind_of(found).convert(lower == upper, F64, found) * 0.5
    return _linspace(lower - margin, upper + margin, count, found)


def _joined(parts: Sequence[Array], like: Array) -> Array:
    joined = kind_of(like).empty((sum(map(len, parts)),), F64, like)
    start = 0
    for part in parts:
        joined[start : start + len(part)] = part
        start += len(part)
    return joined


def resolve(
    op: Op, bins: Sequence[Any], ranges: Sequence[Any], like: Array, find_range: Callable[[], Array]
) -> Bins:
    """`bins` has a count or edges per axis, and `ranges` a pair or None."""
    edges = {axis: _explicit(op, each, like) for axis, each in enumerate(bins) if is_sequence(each)}
    counts = [
        len(edges[axis]) - 1 if axis in edges else integer(op, "bins", each, 1, MAX_BINS)
        for axis, each in enumerate(bins)
    ]
    if np.prod(counts, dtype=float) > MAX_BINS:
        raise refuse(op, f"there must be at most {MAX_BINS} bins, got {counts}")
    bounds = {
        axis: pair
        for axis, each in enumerate(ranges)
        if axis not in edges and (pair := _bounds(op, each))
    }
    for lower, upper in bounds.values():
        if not -np.inf < lower < upper < np.inf:
            raise refuse(op, f"range must be finite and not empty, got [{lower}, {upper}]")
    found = find_range() if len(edges) + len(bounds) < len(bins) else None

    def axis_edges() -> list[Array]:
        def of_axis(axis: int, count: int) -> Array:
            if axis in bounds:
                return _linspace(*bounds[axis], count, like)
            return edges[axis] if axis in edges else _found_edges(found, axis, count)

        return [of_axis(axis, count) for axis, count in enumerate(counts)]

    if edges:
        if found is not None and found.ndim > 2:
            raise refuse(op, "a batch with explicit edges needs a range for each other axis")
        parts = axis_edges()
        return Bins(counts, lambda: parts, edges=_joined(parts, like))
    if found is None:
        lowers, uppers = map(list, zip(*bounds.values(), strict=True))
        return Bins(counts, axis_edges, lowers, uppers)
    for axis, (lower, upper) in bounds.items():
        found[..., axis, 0], found[..., axis, 1] = lower, upper
    return Bins(counts, axis_edges, range=found)
