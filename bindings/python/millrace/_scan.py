"""scan."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._abi import DTYPES, SCAN
from ._autograd import differentiable
from ._call import I64, call, flag, integer, output, outputs, refuse
from ._kinds import Array, DType, as_array, dtype_from, is_array, kind_of

# The accumulator's dtype for each pair of input and output dtypes that the spec allows.
TOTALS = {
    (DType(*DTYPES[source]), DType(*DTYPES[result])): DType(*DTYPES[total])
    for source, total, result, *_ in SCAN.dtypes
    if source and total and result
}


def _result_dtype(source: DType, dtype: Any, out: Array | None) -> DType:
    if dtype is not None:
        return dtype_from(dtype)
    if is_array(out):
        return kind_of(out).dtype(out)
    return I64 if (source, source) not in TOTALS and (source, I64) in TOTALS else source


def _initial(value: Any, shape: tuple[int, ...], total: DType, x: Array) -> Array:
    """An array is used as it is. Numbers are converted, and one stands for all."""
    if value is None:
        return None
    given = as_array(value)
    if is_array(value):
        return given
    if given.dtype.kind not in "biuf":
        raise refuse(SCAN, f"initial must be real, got {value!r}")
    try:
        with np.errstate(invalid="ignore"):
            values = np.broadcast_to(given, shape).astype(total.name)
    except (ValueError, TypeError, OverflowError):
        raise refuse(SCAN, f"initial must be a number or {list(shape)}, got {value!r}") from None
    if values.dtype.kind != "f" and not np.all(values == given):
        raise refuse(SCAN, f"initial must fit {total.name}, got {value!r}")
    return kind_of(x).convert(values, total, x)


def scan(
    x: Array,
    axis: int = -1,
    *,
    combine: str = "sum",
    exclusive: bool = False,
    reverse: bool = False,
    initial: Any = None,
    dtype: Any = None,
    indices: bool = False,
    final: bool = False,
    out: Array | tuple[Array | None, ...] | None = None,
    threads: int = 0,
) -> Array | tuple[Array, ...]:
    """The running sum, prod, min, max or logsumexp of x along `axis`.

    The result has x's dtype (int64 for bool and uint8) unless `dtype` widens it; `out=x` scans in
    place. `indices` and `final` add, in that order, the positions of a running min or max and the
    totals. `initial` and the totals have x's shape without `axis`, and are float32 for halves.
    """
    x = as_array(x)
    if x.ndim == 0:
        raise refuse(SCAN, "input must have at least one axis, got none")
    axis = integer(SCAN, "axis", axis, -x.ndim, x.ndim - 1) % x.ndim
    lanes = (*x.shape[:axis], *x.shape[axis + 1 :])
    given = outputs(SCAN, out, 1 + flag(SCAN, "indices", indices) + flag(SCAN, "final", final))
    source = kind_of(x).dtype(x)
    result_dtype = _result_dtype(source, dtype, given[0])
    total = TOTALS.get((source, result_dtype), result_dtype)  # the library refuses other pairs
    start = _initial(initial, lanes, total, x)
    options: dict[str, Any] = {"axis": axis, "exclusive": exclusive, "threads": threads}

    def forward(x: Array) -> Array:
        result = output(SCAN, given[0], x.shape, x, result_dtype)
        positions = output(SCAN, given[1], x.shape, x, I64) if indices else None
        totals = output(SCAN, given[-1], lanes, x, total) if final else None
        call(SCAN, x, start, result, positions, totals, combine=combine, reverse=reverse, **options)
        extras = [extra for extra in (positions, totals) if extra is not None]
        return (result, *extras) if extras else result

    def backward(gradient: Array, _inputs: object, _needed: object) -> list[Array]:
        return [scan(gradient, reverse=not reverse, **options)]

    if combine == "sum" and len(given) == 1 and start is None:
        return differentiable(forward, backward, x, out=given[0])
    return forward(x)
