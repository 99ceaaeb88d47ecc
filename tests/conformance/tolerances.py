"""What a result may differ by. docs/accuracy.md gives the reasons; none is ever raised to pass."""

from typing import NamedTuple

import numpy as np

from .dtypes import rounded, widen


class Tolerance(NamedTuple):
    unit: float  # the unit roundoff of the arithmetic
    scattered: float | None  # of a term of grid_sample's grad_input, over the largest gradient
    binned: float | None  # of a term of a weighted histogram, over its bin's largest weight


TOLERANCES = {
    "u8": Tolerance(unit=2**-24, scattered=None, binned=None),
    "f16": Tolerance(unit=2**-24, scattered=2**-21, binned=None),
    "bf16": Tolerance(unit=2**-24, scattered=2**-41, binned=None),
    "f32": Tolerance(unit=2**-24, scattered=2**-41, binned=2**-40),
    "f64": Tolerance(unit=2**-53, scattered=2**-73, binned=2**-63),
}
F64_UNIT = TOLERANCES["f64"].unit


class Bits(NamedTuple):
    """The result has exactly these bits."""

    values: np.ndarray

    def misses(self, got, dtype):
        wanted = np.asarray(self.values, got.dtype)
        if got.tobytes() == wanted.tobytes():
            return np.False_
        return got.view(f"V{got.itemsize}") != wanted.view(f"V{got.itemsize}")


class Near(NamedTuple):
    """The result is some number within `error` of these values, rounded once to its dtype."""

    values: np.ndarray
    error: np.ndarray | float = 0.0

    def misses(self, got, dtype):
        got = widen(got, dtype)
        error = np.where(np.isfinite(self.values), self.error, 0)
        low, high = rounded(self.values - error, dtype), rounded(self.values + error, dtype)
        return ~((low <= got) & (got <= high) | np.isnan(got) & np.isnan(self.values))


def check(name, got, dtype, wanted):
    assert got.shape == np.shape(wanted.values), f"the oracle's {name} has another shape"
    misses = wanted.misses(got, dtype)
    if misses.any():
        index = tuple(map(int, np.unravel_index(misses.argmax(), got.shape)))
        bounds = " ± ".join(str(np.broadcast_to(part, got.shape)[index]) for part in wanted)
        shown = widen(got, dtype) if isinstance(wanted, Near) else got
        raise AssertionError(
            f"{name}{list(index)} is {shown[index]}, not {bounds} "
            f"({misses.sum()} of {got.size} are wrong)"
        )
