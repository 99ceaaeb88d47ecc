import numpy as np

import oracles

from ..dtypes import FLOATS
from ..tolerances import F64_UNIT, TOLERANCES, Bits, Near

SHARES = {"resize": 13, "resize_backward": 8}

_FILTERED = {
    "many planes enlarged": {"sizes": ([8, 24], [48, 64], [96, 128]), "mode": "cubic"},
    "many planes reduced": {"sizes": ([4, 32], [192, 128], [64, 50]), "mode": "linear"},
    "long windows": {"sizes": ([1, 3], [700, 1500], [2, 1]), "mode": "area"},
}
_FILTERED = {name: {"dtypes": ("f32", "f32"), **pins} for name, pins in _FILTERED.items()}
LANDMARKS = {"resize": _FILTERED, "resize_backward": _FILTERED}

NEAREST = ["nearest", "nearest_exact"]
MOST_NARROW_TERMS = 2048  # 1,024 along the width and as many across; longer windows add in f64


def _problem(case):
    """Sets the options. Returns the shapes of the images and of the resized images."""
    is_filtered = {*case.dtypes.values()} <= {*FLOATS, "u8"}
    mode = case.option("mode", None if is_filtered else NEAREST)
    interpolates = mode in ("linear", "cubic")
    antialias = case.option("antialias", [False, False, interpolates])
    case.option("align_corners", [False, interpolates and not antialias])

    shape = case.images(case.choice([1, 2, 2, 2, 3]), case.budget)
    outer, source, target = shape[:2], [], []
    shrinks = case.chance(0.5)
    for large in shape[2:]:
        ratio = case.choice([2, 2, 1, 3, 4, *[case.uniform(1, 3)] * 3, case.size(large)])
        small = max(round(large / ratio), 1)
        pair = (large, small) if shrinks != case.chance(0.2) else (small, large)
        source.append(pair[0])
        target.append(pair[1])
    outer, source, target = case.pins.get("sizes", (outer, source, target))
    if case.chance(0.3):
        # A scale factor leaves under one output over. Any other step may overshoot the input,
        # where an antialiased filter is left with taps whose weights cancel.
        stretch = 1 if antialias else case.choice([1, 1, case.uniform(0.5, 2)])
        spare = case.choice([0, case.uniform()])
        case.options["step"] = [
            stretch * i / (o + spare) for i, o in zip(source, target, strict=True)
        ]
    resized = case.sometimes_empty(outer + target)
    return resized[:2] + source, resized


def _error(x, axes, unit, is_transposed):
    """A bound for each target, built up an axis at a time from its weights' errors."""
    gain, error, terms = np.float64(np.abs(x).max(initial=0)), np.float64(0), np.float64(1)
    for taps in axes:
        outputs = np.broadcast_to(np.arange(len(taps.index))[:, None], taps.index.shape)
        targets, count = (taps.index, taps.inputs) if is_transposed else (outputs, len(outputs))
        magnitude = np.abs(taps.weight)
        peak = np.broadcast_to(magnitude.max(1, keepdims=True), magnitude.shape)
        total, peaks, number = (
            np.bincount(targets.ravel(), part.ravel(), count)
            for part in (magnitude, peak, np.ones_like(peak))
        )
        # A weight is a few roundings of its window's largest. Its f64 coordinate rounds too, here
        # and in the oracle, which can also bring in a neighbouring tap.
        slip = 4 * unit * peaks + 8 * F64_UNIT * taps.inputs * (peaks + 1)
        error = np.multiply.outer(error, total + slip) + np.multiply.outer(gain, slip)
        gain, terms = np.multiply.outer(gain, total), np.multiply.outer(terms, number)
    return error + gain * (unit * np.minimum(terms, MOST_NARROW_TERMS) + 2 * F64_UNIT * terms)


def _wanted(case, x, images, resized, *, is_transposed):
    if 0 in resized:
        return Near(np.zeros(images)) if is_transposed else Bits(np.zeros(resized))
    axes = oracles.resize_taps(images[2:], resized[2:], **case.options)
    if case.options["mode"] in NEAREST and not is_transposed:
        stored = case.call.tensors["input"].values
        for axis, taps in enumerate(axes, 2):
            stored = stored.take(taps.index[:, 0], axis)
        return Bits(stored)
    x = x.astype(np.float64)
    if oracles.pytorch_can_resize(images[2:], resized[2:], **case.options):
        values = oracles.resize_by_pytorch(x, images, resized, is_transposed, **case.options)
    else:
        values = oracles.resize_by_taps(x, axes, is_transposed)
    (dtype,) = {*case.dtypes.values()}
    return Near(values, _error(x, axes, TOLERANCES[dtype].unit, is_transposed))


def resize(case):
    images, resized = _problem(case)
    make = case.bits if case.options["mode"] in NEAREST else case.signal
    x = case.input("input", make("input", images), is_image=True)
    case.output("output", resized, is_image=True)
    return lambda: {"output": _wanted(case, x, images, resized, is_transposed=False)}


def resize_backward(case):
    images, resized = _problem(case)
    g = case.input("grad_output", case.signal("grad_output", resized), is_image=True)
    case.output("grad_input", images, is_image=True)
    return lambda: {"grad_input": _wanted(case, g, images, resized, is_transposed=True)}
