import math

import numpy as np

import oracles

from ..dtypes import FLOATS, narrow, storage
from ..tolerances import TOLERANCES, Bits, Near

SHARES = {"scan": 14}

LANDMARKS = {
    "scan": {
        "three levels of look-back": {"sizes": ([2_200_000], 0), "style": "dense"},
        "large chained tiles": {"sizes": ([2, 700_001, 3], 1)},
        "chained strips": {"sizes": ([9000, 320], 0), "style": "dense"},
        "short rows that fill the card": {"sizes": ([40_000, 75], 1), "style": "dense"},
    }
}


def _values(case, name, shape, length):
    dtype, combine, rng = case.dtypes[name], case.options["combine"], case.rng
    is_whole = case.chance(0.4)  # so that sums are exact, and extrema tie
    if dtype not in FLOATS:
        bits = case.bits(name, shape)
        if combine == "prod":  # even factors would soon leave only zeros
            return np.asarray(bits | (rng.random(shape) * length > 1))
        return np.asarray(bits % 7 if is_whole and dtype != "bool" else bits)
    values = rng.integers(-3, 4, shape) * 1.0 if is_whole else rng.normal(size=shape)
    if combine == "prod":  # most factors of a long line are 1 or -1, so that nothing overflows
        values = np.exp(values / 16 * (rng.random(shape) * length < 256))
        values = values * rng.choice([-1, 1], shape)
    elif combine != "sum" and case.chance(0.5):  # a trend keeps setting records to the end
        trend = np.linspace(0, case.uniform(-60, 60), math.prod(shape)).reshape(shape)
        values = values + trend
    return narrow(case.sprinkle(np.asarray(values)), dtype)


def _error(terms, running, combine, unit):
    """The bounds of docs/ops/scan.md. Lines run along the last axis, and begin with `initial`."""
    depth = min(terms.shape[-1], 256 + 3 * math.sqrt(terms.shape[-1]))
    if combine == "sum":
        magnitudes = np.abs(terms).cumsum(-1)
        is_exact = (terms == np.rint(terms)).all() and (magnitudes * unit < 1).all()
        return 0 if is_exact else depth * unit * magnitudes
    if combine == "prod":
        return unit * (np.abs(terms) != 1).cumsum(-1) * np.abs(running)
    if combine == "logsumexp":  # exp, log1p and the last addition round too
        return unit * (depth + 8 + 2 * np.abs(running))
    return 0


def scan(case):
    total = case.dtypes["final"]
    is_float = total in FLOATS
    combine = case.option("combine", None if is_float else ["sum", "prod", "min", "max"])
    exclusive, reverse = case.option("exclusive"), case.option("reverse")
    rank = case.choice([1, 2, 2, 2, 3, 3, 3, 4, case.integer(5, 8)])
    drawn = case.sometimes_empty(case.shape(rank, case.budget)), case.integer(0, rank - 1)
    shape, axis = case.pins.get("sizes", drawn)
    case.options["axis"] = case.axis(axis, len(shape))
    length, lines = shape[axis], shape[:axis] + shape[axis + 1 :]

    in_place = case.dtypes["input"] == case.dtypes["output"] and case.chance(0.25)
    may_repeat = [a for a in range(len(shape)) if not in_place and (a, combine) != (axis, "prod")]
    x = case.input("input", _values(case, "input", shape, length), may_repeat=may_repeat)
    initial = oracles.identity(combine, np.dtype(float) if is_float else storage(total))
    if case.chance(0.4):
        initial = case.input("initial", _values(case, "initial", lines, length))
    if in_place:
        case.call.tensors["output"] = case.call.tensors["input"]
    else:
        case.output("output", shape)
    if combine in ("min", "max") and case.chance(0.6):
        case.output("indices", shape)
    if case.chance(0.4):
        case.output("final", lines)

    def wanted():
        visit = slice(None, None, -1 if reverse else 1)
        terms = np.empty((*lines, length + 1), initial.dtype)
        terms[..., 0], terms[..., 1:] = initial, np.moveaxis(x, axis, -1)[..., visit]

        def as_output(running):
            kept = running[..., :-1] if exclusive else running[..., 1:]
            return np.moveaxis(kept[..., visit], -1, axis)

        parts = [oracles.accumulate(terms, combine, extended=total == "f64")]
        if is_float:
            error = _error(terms, parts[0], combine, TOLERANCES[total].unit)
            parts.append(np.broadcast_to(error, terms.shape))
        kind = Near if is_float else Bits
        results = {"output": kind(*map(as_output, parts))}
        results["final"] = kind(*(part[..., -1] for part in parts))
        if "indices" in case.call.tensors:
            positions = np.array([-1, *range(length)[visit]])
            results["indices"] = Bits(as_output(positions[oracles.records(terms, combine)]))
        return results

    return wanted
