"""The ops that only move elements."""

from __future__ import annotations

from collections.abc import Sequence

from ._abi import PERMUTE, SELECT, TRANSPOSE_IN_PLACE
from ._call import call, integer, is_sequence, output, refuse
from ._kinds import Array, as_array, is_array


def permute(x: Array, perm: Sequence[int], *, out: Array | None = None, threads: int = 0) -> Array:
    """A dense copy of x whose axis i is x's axis perm[i]."""
    x = as_array(x)
    if not is_sequence(perm):
        raise refuse(PERMUTE, f"perm must be a sequence of axes, got {perm!r}")
    axes = [integer(PERMUTE, "an axis of perm", axis, -x.ndim, x.ndim - 1) for axis in perm]
    if sorted(axis % x.ndim for axis in axes) != list(range(x.ndim)):
        raise refuse(PERMUTE, f"perm must be a permutation of the {x.ndim} axes, got {axes}")
    result = output(PERMUTE, out, [x.shape[axis] for axis in axes], x)
    call(PERMUTE, x, result, perm=axes, threads=threads)
    return result


def transpose_in_place(x: Array, *, out: Array | None = None, threads: int = 0) -> Array:
    """Transposes a dense matrix in its own memory, and returns that memory with the new shape.

    `out` can only be x itself.
    """
    op = TRANSPOSE_IN_PLACE
    if not is_array(x):
        raise refuse(op, f"matrix must be an array, got {type(x).__name__}")
    if out is not None and out is not x:
        raise refuse(op, "out must be the matrix itself")
    call(op, as_array(x), threads=threads)
    return x.reshape(x.shape[1], x.shape[0])


def select(x: Array, axis: int, index: int, *, out: Array | None = None, threads: int = 0) -> Array:
    """A copy of x at one index of one axis."""
    x = as_array(x)
    if x.ndim == 0:
        raise refuse(SELECT, "input must have at least one axis, got none")
    axis = integer(SELECT, "axis", axis, -x.ndim, x.ndim - 1) % x.ndim
    result = output(SELECT, out, (*x.shape[:axis], *x.shape[axis + 1 :]), x)
    call(SELECT, x, result, axis=axis, index=index, threads=threads)
    return result
