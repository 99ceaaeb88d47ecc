import math

import numpy as np

import oracles
from millrace._abi import BINCOUNT, HISTOGRAM, HISTOGRAMDD

from ..dtypes import FLOATS, narrow, storage
from ..tolerances import F64_UNIT, TOLERANCES, Bits, Near

SHARES = {"histogram": 8, "histogramdd": 8, "bincount": 6, "minmax": 3}


def _landmarks(op):
    """A problem for each method of docs/ops/histogram.md, and 16-bit counters for each dtype."""
    problems = {  # the dtypes of the weights and the counts; then rows, samples and bins
        "partitioned counts": (None, "i64", 1, 3_150_000, 300_000),
        "many rows": (None, "i32", 3000, 400, 64),
        "sliced sums": ("f32", "f32", 2, 300_000, 18_000),
        "partitioned sums": ("f32", "f32", 1, 1_050_000, 100_000),
        "partitioned f64 sums": ("f64", "f64", 1, 1_050_000, 600_000),
        "global f64 sums": ("f32", "f64", 1, 200_000, 200_000),
    }
    landmarks = {}
    for name, (weights, counts, *sizes) in problems.items():
        row = next(
            row for row in op.dtypes if (row[0], row[1], row[-1]) == ("i32", weights, counts)
        )
        landmarks[name] = {"dtypes": row, "sizes": sizes}
    packed = {"sizes": (1, 150_000, 90_000), "style": "dense", "source": "options"}
    for row in op.dtypes:
        if row[-1] == "i64" and op != HISTOGRAMDD:
            landmarks[f"16-bit counters of {row[0]}"] = {"dtypes": row, **packed}
    return landmarks


LANDMARKS = {op.name: _landmarks(op) for op in (HISTOGRAM, HISTOGRAMDD, BINCOUNT)}


def _sizes(case, dimensions):
    """The batch's shape, the samples in a row, and the bins of each dimension."""
    if "sizes" in case.pins:
        rows, n, bins = case.pins["sizes"]
        return [rows], n, [round(bins ** (1 / dimensions))] * dimensions
    rank = min(case.choice([0, 0, 0, 1, 1, 2, 6]), 8 - dimensions)
    batch = case.shape(rank, case.size(case.budget // 8))
    rows = math.prod(batch)
    n = case.shape(1, case.budget // (rows * dimensions))
    bins = case.shape(dimensions, case.size(min(max(32 * case.budget, 2**14), 2**21) // rows))
    *batch, n = case.sometimes_empty(batch + n)
    return batch, n, bins


def _fractions(case, shape):
    """Where samples lie in their range. Kernels treat crowded keys apart."""
    spread = case.rng.uniform(-0.05, 1.05, shape)
    few = case.rng.random(case.choice([1, 2, 5, 16]))
    kinds = [
        lambda: spread,
        lambda: spread,
        lambda: spread**9,
        lambda: few[case.rng.integers(len(few), size=shape)],
        lambda: np.where(case.rng.random(shape) < 0.9, few[0], spread),
        lambda: np.linspace(-0.05, 1.05, spread.size).reshape(shape),
    ]
    return case.choice(kinds)()


def _bounds(case, dtype):
    """A range in which the dtype has many values."""
    if dtype in FLOATS:
        scale = 10.0 ** case.integer(*((-2, 3) if dtype == "f16" else (-20, 20)))
        lower = scale * case.uniform(-2, 1)
        return case.choice([(0.0, 1.0), (lower, lower + scale * case.uniform(0.1, 3))])
    limits = np.iinfo(storage(dtype))
    drawn = limits.min * case.uniform() ** 8 - 0.5, limits.max * case.uniform() ** 8 + 1
    return case.choice([(0.0, 256.0), (float(limits.min), float(limits.max)), drawn])


def _weights(case, name, shape):
    values = case.rng.normal(size=shape)
    kinds = [
        lambda: values,
        lambda: np.abs(values),
        lambda: np.rint(4 * values),
        lambda: values * 10.0 ** case.rng.integers(-25, 25, shape),
    ]
    return narrow(case.sprinkle(case.choice(kinds)(), probability=0.1), case.dtypes[name])


def _count(case, batch, n, bins, find_keys):
    """Adds the weights and the counts. find_keys() gives each sample's flat bin, or -1."""
    dtype, shape = case.dtypes["counts"], (*batch, *bins)
    weights, before = None, 0
    if case.dtypes["weights"]:
        weights = case.input("weights", _weights(case, "weights", (*batch, n)))
    if case.option("accumulate", [False] if dtype == "i32" else None):
        held = case.bits("counts", shape) >> 8 if weights is None else case.signal("counts", shape)
        before = case.input("counts", held)
    else:
        case.output("counts", shape)

    def wanted():
        rows, size = math.prod(batch), math.prod(bins)
        keys = find_keys().reshape(rows, n)
        is_kept = keys >= 0
        keys = (keys + size * np.arange(rows)[:, None])[is_kept]
        counts = np.bincount(keys, minlength=rows * size).reshape(shape)
        if weights is None:
            return {"counts": Bits(before + counts)}
        terms = weights.reshape(rows, n)[is_kept]
        sums, magnitudes = (
            np.bincount(keys, part, rows * size).reshape(shape) for part in (terms, np.abs(terms))
        )
        largest = np.zeros(shape)
        np.maximum.at(largest.reshape(-1), keys, np.abs(terms))
        # Both the library and NumPy add in f64.
        per_term = TOLERANCES[dtype].binned * largest + 2 * F64_UNIT * (magnitudes + abs(before))
        return {"counts": Near(before + sums, counts * per_term)}

    return wanted


def _samples(case, shape, edges):
    """Samples of one dimension. Some are on an edge, or next to it."""
    dtype = case.dtypes["samples"]
    values = edges[0] + (edges[-1] - edges[0]) * _fractions(case, shape)
    some = np.append(case.rng.choice(edges, 200), edges[[0, -1]])
    near = some.astype(np.float32 if dtype == "f32" else np.float64)
    case.sprinkle(values, np.r_[near, np.nextafter(near, -np.inf), np.nextafter(near, np.inf)], 0.6)
    return narrow(case.sprinkle(values) if dtype in FLOATS else values, dtype)


def _ranges(case, batch, bounds):
    """Each row takes the bounds, their upper half, or equal ends."""
    choices = np.array([[(low, high), ((low + high) / 2, high), (1, 1)] for low, high in bounds])
    picked = case.rng.choice(3, (*batch, len(bounds)), p=[0.7, 0.25, 0.05])
    ranges = choices[np.arange(len(bounds)), picked]
    return case.input("range", ranges, may_repeat=range(len(batch)))


def _histogram(case, dimensions, has_points):
    batch, n, bins = _sizes(case, dimensions)
    bounds = [_bounds(case, case.dtypes["samples"]) for _ in bins]
    edges = [np.linspace(*ends, count + 1) for ends, count in zip(bounds, bins, strict=True)]
    source = case.pins.get("source", case.choice(["options", "range", "edges"]))
    if source == "edges":
        for row in edges:
            gaps = case.rng.random(len(row)) ** case.choice([1, 8]) + 1e-3
            row[:] = row[0] + (row[-1] - row[0]) * gaps.cumsum() / gaps.sum()
    points = np.stack([_samples(case, (*batch, n), row) for row in edges], -1)
    x = case.input("samples", points if has_points else points[..., 0]).reshape(points.shape)

    ranges = None
    if source == "options":
        for name, ends in zip(("lower", "upper"), zip(*bounds, strict=True), strict=True):
            case.options[name] = list(ends) if has_points else ends[0]
    elif source == "range":
        ranges = _ranges(case, batch, bounds)
    else:
        if case.chance(0.2):
            edges[0][0], edges[-1][-1] = -np.inf, np.inf
        case.input("edges", np.concatenate(edges), may_repeat=[])

    def find_keys():
        keys, is_kept = 0, True
        for axis, count in enumerate(bins):
            if ranges is None:
                found = oracles.bin_of(x[..., axis], edges[axis])
            else:
                found = oracles.uniform_bin_of(x[..., axis], ranges[..., axis, :], count)
            keys, is_kept = keys * count + found, is_kept & (found >= 0)
        return np.where(is_kept, keys, -1)

    return _count(case, batch, n, bins, find_keys)


def histogram(case):
    return _histogram(case, 1, has_points=False)


def histogramdd(case):
    most = 2 if "sizes" in case.pins else 8  # a landmark's oracle is slow enough with two
    dimensions = min(case.choice([1, 2, 2, 3, 3, case.integer(4, 8)]), most)
    return _histogram(case, dimensions, has_points=True)


def bincount(case):
    batch, n, bins = _sizes(case, 1)
    values = narrow(_fractions(case, (*batch, n)) * bins[0], case.dtypes["samples"])
    # The second kind of stranger would be counted if its high bits were lost.
    strangers = np.r_[case.bits("samples", [4]), (2**32 + np.arange(4)).astype(values.dtype)]
    x = case.input("samples", case.sprinkle(values, strangers)).astype(np.int64)
    return _count(case, batch, n, bins, lambda: np.where(x < bins[0], x, -1))


def minmax(case):
    point = case.choice([[], [], [case.integer(1, 4)], [case.size(min(case.budget, 200))]])
    count = case.budget // math.prod(point)
    batch = case.shape(case.choice([0, 0, 1, 1, 2, 6]), case.size(count // 4))
    shape = case.sometimes_empty(batch + case.shape(1, count // math.prod(batch)) + point)
    dtype, axis = case.dtypes["samples"], len(batch)
    stored = case.bits("samples", shape)
    if dtype in FLOATS and case.chance(0.7):
        stored = narrow(case.sprinkle(case.rng.normal(case.uniform(-9, 9), 1, shape)), dtype)
    x = case.input("samples", stored).astype(np.float64)
    x = x if point else x[..., None]
    case.output("range", (*x.shape[:axis], x.shape[-1], 2))

    def wanted():
        low = x.min(axis, where=np.isfinite(x), initial=np.inf)
        high = x.max(axis, where=np.isfinite(x), initial=-np.inf)
        return {
            "range": Near(np.where((low <= high)[..., None], np.stack([low, high], -1), [0, 1]))
        }

    return wanted
