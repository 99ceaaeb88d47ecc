"""Histograms, and the range that they find by themselves."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ._abi import BINCOUNT, DTYPES, HISTOGRAM, HISTOGRAMDD, MAX_BINS, MINMAX, Op, Status
from ._bins import resolve
from ._call import F64, I64, call, describe, flag, integer, output, outputs, per_axis, refuse
from ._kinds import (
    NO_GRADIENT,
    Array,
    DType,
    as_array,
    dtype_from,
    is_array,
    kind_of,
    wants_gradient,
)


class _Samples:
    """The samples as [*batch, n] or [*batch, n, D], and their weights as [*batch, n]."""

    def __init__(
        self, op: Op, x: Array, weights: Array | None, batch_dims: int, threads: int
    ) -> None:
        self.op, self.threads = op, threads
        x = as_array(x)
        # Checked here, or minmax would answer for the op, and with other dtypes.
        offered = [DType(*DTYPES[name]) for name in dict.fromkeys(c[0] for c in op.dtypes) if name]
        if (dtype := kind_of(x).dtype(x)) not in offered:
            problem = f"must be one of {', '.join(each.name for each in offered)}, got {dtype.name}"
            raise refuse(op, f"samples {problem}", Status.UNSUPPORTED)
        if wants_gradient(x):
            raise refuse(op, f"samples {NO_GRADIENT}")
        point = tuple(x.shape[-1:]) if op is HISTOGRAMDD else ()
        shape = tuple(x.shape[: x.ndim - len(point)])
        self.batch = shape[: integer(op, "batch_dims", batch_dims, 0, len(shape))]
        flat = (*self.batch, math.prod(shape[batch_dims:]))
        self.values = x.reshape((*flat, *point))
        self.dimensions = point[0] if point else 1
        self.weights = None
        if weights is not None:
            weights = as_array(weights)
            if tuple(weights.shape) != shape:
                raise refuse(op, f"weights must be {list(shape)}, got {list(weights.shape)}")
            self.weights = weights.reshape(flat)

    def find_range(self, *, accumulate: bool = False) -> Array:
        if flag(self.op, "accumulate", accumulate):
            raise refuse(self.op, "accumulate needs bins that do not depend on the samples")
        found = output(MINMAX, None, (*self.batch, self.dimensions, 2), self.values, F64)
        call(MINMAX, self.values, found, threads=self.threads)
        return found

    def counts(
        self, bins: Sequence[int], dtype: Any, out: Array | None, *, accumulate: bool
    ) -> Array:
        if flag(self.op, "accumulate", accumulate) and out is None:
            raise refuse(self.op, "accumulate needs out, to add to")
        wanted = None if dtype is None else dtype_from(dtype)
        if wanted is None and out is None:
            wanted = I64 if self.weights is None else kind_of(self.weights).dtype(self.weights)
        return output(self.op, out, (*self.batch, *bins), self.values, wanted)


def _addresses(op: Op, name: str, array: Array) -> range:
    """From the lowest byte of an output to its highest."""
    tensor = describe(op, name, array, written=True)
    size = tensor.dtype.bits // 8
    reaches = [(n - 1) * tensor.strides[axis] * size for axis, n in enumerate(array.shape)]
    first = (tensor.data or 0) + sum(reach for reach in reaches if reach < 0)
    return range(first, first + sum(map(abs, reaches)) + size)


def _check_edges_target(op: Op, target: Array, edges: Array, counts: Array) -> None:
    """The library never sees it, and it is filled after the counts: too late to refuse."""
    output(op, target, edges.shape, edges, F64)
    if kind_of(target) is not kind_of(edges):
        raise refuse(op, f"out must be of the samples' kind, got {type(target).__name__}")
    ours, theirs = _addresses(op, "edges", target), _addresses(op, "counts", counts)
    if ours.start in theirs or theirs.start in ours:
        raise refuse(op, "edges must not overlap counts")


def _count(
    samples: _Samples, bins: list[Any], ranges: list[Any], dtype: Any, out: Any, *, accumulate: bool
) -> tuple[Array, list[Array]]:
    op, values = samples.op, samples.values
    out_counts, out_edges = outputs(op, out, 2)
    chosen = resolve(op, bins, ranges, values, lambda: samples.find_range(accumulate=accumulate))
    counts = samples.counts(chosen.counts, dtype, out_counts, accumulate=accumulate)
    edges = chosen.axis_edges()
    targets = (out_edges,) if op is HISTOGRAM else outputs(op, out_edges, len(edges))
    for target, found in zip(targets, edges, strict=True):
        if target is not None:
            _check_edges_target(op, target, found, counts)

    bounds: dict[str, Any] = {"lower": chosen.lower, "upper": chosen.upper}
    if op is HISTOGRAM:
        bounds = {name: ends[0] for name, ends in bounds.items() if ends}
    tensors = (values, samples.weights, chosen.range, chosen.edges, counts)
    call(op, *tensors, accumulate=accumulate, threads=samples.threads, **bounds)
    for axis, target in enumerate(targets):
        if target is not None:
            target[...] = edges[axis]
            edges[axis] = target
    return counts, edges


def histogram(
    x: Array,
    bins: int | Array = 10,
    range: Sequence[float] | None = None,
    *,
    weights: Array | None = None,
    dtype: Any = None,
    accumulate: bool = False,
    batch_dims: int = 0,
    out: Array | tuple[Array | None, Array | None] | None = None,
    threads: int = 0,
) -> tuple[Array, Array]:
    """The counts and the edges, as numpy.histogram gives them for x widened to float64.

    `bins` is a number or the edges. Without `range`, the bins span the finite samples. Each index
    of the first `batch_dims` axes has a histogram of its own. Counts are int64, or of the weights'
    dtype, unless `dtype` says otherwise. `accumulate` adds to `out`.
    """
    samples = _Samples(HISTOGRAM, x, weights, batch_dims, threads)
    counts, edges = _count(samples, [bins], [range], dtype, out, accumulate=accumulate)
    return counts, edges[0]


def histogramdd(
    x: Array,
    bins: int | Sequence[int | Array] = 10,
    range: Sequence[Sequence[float] | None] | None = None,
    *,
    weights: Array | None = None,
    dtype: Any = None,
    accumulate: bool = False,
    batch_dims: int = 0,
    out: Array | tuple[Array | None, Sequence[Array] | None] | None = None,
    threads: int = 0,
) -> tuple[Array, list[Array]]:
    """As histogram, for points [*batch, n, D], with bins and a range for each dimension.

    x must be an array: NumPy reads a list or tuple the other way round, as D rows of coordinates.
    """
    op = HISTOGRAMDD
    if not hasattr(x, "shape") and not hasattr(x, "__dlpack__"):
        raise refuse(
            op,
            f"samples must be an array [*batch, n, D], got a {type(x).__name__}, which could hold "
            "points or coordinates; stack points on the first axis, or coordinates on the last",
        )
    x = as_array(x)
    if x.ndim < 2 or not 1 <= x.shape[-1] <= 8:
        raise refuse(op, f"samples must be [*batch, n, D] with D from 1 to 8, got {list(x.shape)}")
    samples = _Samples(op, x, weights, batch_dims, threads)
    each_bins = per_axis(op, "bins", bins, samples.dimensions)
    each_range = per_axis(op, "range", range, samples.dimensions)
    return _count(samples, each_bins, each_range, dtype, out, accumulate=accumulate)


def bincount(
    x: Array,
    *,
    minlength: int = 0,
    bins: int | None = None,
    weights: Array | None = None,
    dtype: Any = None,
    accumulate: bool = False,
    batch_dims: int = 0,
    out: Array | None = None,
    threads: int = 0,
) -> Array:
    """How often each integer from 0 occurs. Negative values, and those past the end, are dropped.

    The length is the largest value plus one, and at least `minlength`; finding it waits for the
    device. `bins` fixes it instead, and excludes `minlength`. `out` fixes it too, and must be
    at least `minlength` long. The rest is as in histogram.
    """
    op = BINCOUNT
    samples = _Samples(op, x, weights, batch_dims, threads)
    length = integer(op, "minlength", minlength, 0, MAX_BINS)
    if bins is not None:
        if length:
            raise refuse(op, "give bins or minlength, not both")
        length = integer(op, "bins", bins, 0, MAX_BINS)
    elif is_array(out) and as_array(out).ndim > 0:
        length = integer(op, "the length of out", as_array(out).shape[-1], length, MAX_BINS)
    elif 0 not in samples.values.shape:
        largest = int(samples.find_range()[..., 1].max())
        if largest >= MAX_BINS:
            raise refuse(
                op, f"samples must be below {MAX_BINS} unless bins is given, got {largest}"
            )
        length = max(length, largest + 1)
    counts = samples.counts([length], dtype, out, accumulate=accumulate)
    call(op, samples.values, samples.weights, counts, accumulate=accumulate, threads=threads)
    return counts


def minmax(x: Array, *, batch_dims: int = 0, out: Array | None = None, threads: int = 0) -> Array:
    """The smallest and largest finite sample, as float64 [*batch, 2]; 0 and 1 if there is none."""
    samples = _Samples(MINMAX, x, None, batch_dims, threads)
    ends = output(MINMAX, out, (*samples.batch, 2), samples.values, F64)
    call(MINMAX, samples.values, ends[..., None, :], threads=threads)
    return ends
