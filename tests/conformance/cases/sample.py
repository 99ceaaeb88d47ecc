import math

import numpy as np

import oracles
from millrace._abi import GRID_SAMPLE, GRID_SAMPLE_BACKWARD

from ..dtypes import narrow, rounded
from ..tolerances import F64_UNIT, TOLERANCES, Near

SHARES = {"grid_sample": 8, "grid_sample_backward": 9, "affine_grid": 2, "affine_grid_backward": 2}

_PLANES = {"mode": "linear", "coordinates": "normalized", "style": "dense"}


def _resident(op, outer):
    """Planes are held in shared memory only when there are enough points to fill the card."""
    rows = {row[0]: row for row in op.dtypes}
    pins = {"sizes": (outer, [30, 34], [64, 65]), **_PLANES}
    return {f"resident planes of {name}": {"dtypes": row, **pins} for name, row in rows.items()}


LANDMARKS = {
    "grid_sample": {
        **_resident(GRID_SAMPLE, [530, 1]),
        "resident groups": {"sizes": ([270, 5], [30, 34], [64, 65]), **_PLANES},
        "several steps": {"sizes": ([1, 1], [900, 1000], [1050, 1050]), **_PLANES},
    },
    "grid_sample_backward": {
        **_resident(GRID_SAMPLE_BACKWARD, [133, 2]),
        "resident groups": {"sizes": ([133, 5], [20, 20], [64, 66]), **_PLANES},
        "short pages": {
            "sizes": ([128, 1], [1, 1, 4096], [1, 2, 40]),
            "dtypes": ["f64"] * 5,
            "mode": "cubic",
        },
        "many tiles": {"sizes": ([2, 3], [500, 520], [300, 310]), "mode": "linear"},
        "deep tiles": {"sizes": ([1, 40], [20, 24, 30], [20, 21, 22]), "style": "channels_last"},
    },
    "warp_affine": {
        "several steps": {"sizes": ([1, 1], [300, 400], [1050, 1050]), "mode": "linear"},
    },
}

# The most that a value changes as its point moves by a pixel, over the largest pixel. Cubic slopes
# sum to 3 in magnitude, and the weights of each other axis to 1.375.
STEEPNESS = {"nearest": 0, "linear": 2, "cubic": 6}
TAPS = {"nearest": 1, "linear": 2, "cubic": 4}
LONGEST_AXIS = 4096  # f32 positions on a longer one say too little to check
LATTICE = 256


def _problem(case):
    """Sets the options. Returns the shapes of the images and of the values read from them."""
    for name in case.call.op.kinds:
        case.option(name)
    rank = case.choice([2, 2, 3])
    shape = case.images(rank, case.budget // TAPS[case.options["mode"]] ** (rank - 1))
    outer, large = shape[:2], shape[2:]
    pixels = math.prod(large)
    other = case.choice([large, case.shape(rank, pixels), case.shape(rank, case.size(pixels))])
    source, target = case.shuffled([large, other])
    outer, source, target = case.pins.get("sizes", (outer, source, target))
    values = case.sometimes_empty(outer + target)
    return values[:2] + [min(size, LONGEST_AXIS) for size in source], values


def _theta(case, batch, rank):
    """Near the identity, turned, zoomed far in or out, or collapsed to a point."""
    zoom = case.choice([1, 1, 1, 1.3, 0.3, 0.02, 0, 5])
    noise = case.rng.normal(0, case.choice([0.02, 0.5]), (batch, rank, rank + 1))
    theta = np.eye(rank, rank + 1) + noise
    theta[..., :rank] *= zoom
    return theta


def _doubt(case, position, source, unit, drift=0):
    """How far off a position may be computed, in pixels: four roundings, and what `drift` adds."""
    sizes = np.array(source[::-1])
    reach = np.abs(position)
    if case.options["padding"] != "reflection":
        reach = np.minimum(reach, sizes + 4)  # farther out, every position reads the same
    return np.where(np.isfinite(position), 4 * unit * (reach + sizes) + drift * sizes / 2, 0)


def _is_undecided(position, doubt):
    """Whether rounding may carry it over a pixel's centre or edge, where results jump."""
    return (np.abs(position - np.rint(2 * position) / 2) < doubt) | (doubt > 0.01)


def _grid(case, images, values, unit):
    """Adds the grid. Returns it, and for each point the doubt of its positions, summed."""
    source, target, dtype = images[2:], values[2:], case.dtypes["grid"]
    aligned, coordinates = case.options["align_corners"], case.options["coordinates"]
    grid = oracles.affine_grid(_theta(case, images[0], len(source)), target, aligned)
    grid += case.choice([0, 0, 0.02, 1.2]) * case.rng.uniform(-1, 1, grid.shape)
    if coordinates != "normalized":
        origin = oracles.positions(np.zeros_like(grid), source, aligned, coordinates)
        grid = oracles.positions(grid, source, aligned, "normalized") - origin
    if case.chance(0.5):
        steps = case.choice([LATTICE, LATTICE, 8 if coordinates == "normalized" else 2])
        grid = np.rint(grid * steps) / steps
    case.sprinkle(grid, [np.nan, np.inf, -np.inf, 1e8 + 0.3, -1e30], 0.15)
    grid = rounded(grid, dtype)

    # Positions from the lattice are computed exactly, so their ties are checked. Other points that
    # are undecided move to -1, which is always exact.
    position = oracles.positions(grid, source, aligned, coordinates)
    doubt = _doubt(case, position, source, unit)
    doubt[(np.rint(grid * LATTICE) == grid * LATTICE) & (np.abs(position) < LONGEST_AXIS)] = 0
    is_undecided = _is_undecided(position, doubt)
    grid[is_undecided], doubt[is_undecided] = -1, 0
    grid = case.input("grid", narrow(grid, dtype), may_repeat=[0])
    if case.call.tensors["grid"].strides[0] == 0:
        doubt[1:] = doubt[:1]
    return grid, doubt.sum(-1)


def _slack(case, doubt, unit):
    """The error of a point's weights, summed. Their own roundings add four for each axis."""
    return STEEPNESS[case.options["mode"]] * (doubt + 4 * (doubt.ndim - 1) * unit)


def _images(case, name, shape):
    return case.input(name, case.signal(name, shape), is_image=True).astype(np.float64)


def _largest(x):
    return np.abs(x).max(initial=0)


def grid_sample(case):
    unit = TOLERANCES[case.dtypes["input"]].unit
    images, values = _problem(case)
    x = _images(case, "input", images)
    grid, doubt = _grid(case, images, values, unit)
    case.output("output", values, is_image=True)

    def wanted():
        error = _largest(x) * _slack(case, doubt, unit)[:, None]
        return {"output": Near(oracles.grid_sample(x, grid, **case.options), error)}

    return wanted


def grid_sample_backward(case):
    unit, scattered, _ = TOLERANCES[case.dtypes["input"]]
    images, values = _problem(case)
    g, x = _images(case, "grad_output", values), _images(case, "input", images)
    grid, doubt = _grid(case, images, values, unit)
    skipped = case.choice([None, None, None, "grad_input", "grad_grid"])
    if skipped != "grad_input":
        case.output("grad_input", images, is_image=True)
    if skipped != "grad_grid":
        case.output("grad_grid", grid.shape)

    def wanted():
        grad_input, grad_grid = oracles.grid_sample_backward(g, x, grid, **case.options)
        slack, steepness = _slack(case, doubt, unit), STEEPNESS[case.options["mode"]]

        # Each tap on a pixel brings the error of its weight and of fixed point, or of an f64 sum.
        tapped = oracles.tapped_pixels(grid, images[2:], **case.options)
        terms, slacks = (
            np.bincount(tapped.ravel(), weights, images[0] * math.prod(images[2:]))
            for weights in (None, slack.repeat(tapped.shape[1]))
        )
        pixel_error = _largest(g) * (slacks + terms * (scattered + F64_UNIT * terms))

        # A slope is as sensitive again as a value is, and those of the channels are added up.
        channels = images[1]
        is_scaled = case.options["coordinates"] == "normalized"
        gain = np.array(images[:1:-1]) / 2 if is_scaled else 1
        slope_error = _largest(g) * _largest(x) * steepness * channels * (slack + channels * unit)
        return {
            "grad_input": Near(grad_input, pixel_error.reshape(images[0], 1, *images[2:])),
            "grad_grid": Near(grad_grid, slope_error[..., None] * gain),
        }

    return wanted


def _drift(theta, unit):
    """The error of each coordinate of a transform's points: three roundings for each term."""
    rank = theta.shape[1]
    return 3 * (rank + 1) * unit * np.abs(theta).sum(-1).reshape(len(theta), *[1] * rank, rank)


def _transforms(case, batch, rank):
    return case.input("theta", narrow(_theta(case, batch, rank), case.dtypes["theta"]))


def warp_affine(case):
    unit = TOLERANCES[case.dtypes["input"]].unit
    images, values = _problem(case)
    x = _images(case, "input", images)
    theta = _transforms(case, images[0], len(images) - 2)
    case.output("output", values, is_image=True)

    def wanted():
        aligned = case.options["align_corners"]
        grid = oracles.affine_grid(theta, values[2:], aligned)
        position = oracles.positions(grid, images[2:], aligned, "normalized")
        doubt = _doubt(case, position, images[2:], unit, _drift(theta, unit))
        error = _largest(x) * _slack(case, doubt.sum(-1), unit)
        if case.options["mode"] == "nearest":  # between two pixels, either will do
            error[(np.abs(position % 1 - 0.5) < doubt).any(-1)] = 2 * _largest(x)
        return {"output": Near(oracles.grid_sample(x, grid, **case.options), error[:, None])}

    return wanted


def _grid_shape(case):
    rank = case.choice([2, 3])
    batch = case.choice([1, 2, case.size(case.budget // 8)])
    return [*case.sometimes_empty([batch, *case.shape(rank, case.budget // batch // rank)]), rank]


def affine_grid(case):
    aligned, shape = case.option("align_corners"), _grid_shape(case)
    theta = _transforms(case, shape[0], shape[-1])
    case.output("grid", shape)
    error = _drift(theta, TOLERANCES[case.dtypes["grid"]].unit)
    return lambda: {"grid": Near(oracles.affine_grid(theta, shape[1:-1], aligned), error)}


def affine_grid_backward(case):
    aligned, shape = case.option("align_corners"), _grid_shape(case)
    g = case.input("grad_grid", case.signal("grad_grid", shape))
    case.output("grad_theta", [shape[0], shape[-1], shape[-1] + 1])

    def wanted():
        # A block's tree is under 64 deep. Beyond it, and in PyTorch, the additions are f64.
        points = math.prod(shape[1:-1])
        roundings = 64 * TOLERANCES[case.dtypes["grad_grid"]].unit + points * F64_UNIT
        error = roundings * np.abs(g).reshape(shape[0], points, shape[-1]).sum(1)[..., None]
        return {"grad_theta": Near(oracles.affine_grid_backward(g, aligned), error)}

    return wanted
