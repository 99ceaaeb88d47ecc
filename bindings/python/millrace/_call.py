"""One call of the C ABI: describes the arrays, packs the options and supplies the workspace."""

from __future__ import annotations

import ctypes
import math
import numbers
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import _abi
from ._abi import DTYPES, DeviceType, Op, Status
from ._kinds import OPAQUE, Array, DType, is_array, kind_of, note_write, wants_gradient
from ._library import Error, library

MESSAGE_BYTES = 1024
MAX_ELEMENTS = 2**48
U8, I64, F32, F64 = (DType(*DTYPES[name]) for name in ("u8", "i64", "f32", "f64"))


def refuse(op: Op, problem: str, status: int = Status.INVALID_PROBLEM) -> Error:
    return Error(f"{op.name}: {problem}", status)


def integer(op: Op, name: str, value: Any, low: int = -(2**63), high: int = 2**63 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise refuse(op, f"{name} must be an integer, got {value!r}") from None
    if not low <= number <= high:
        raise refuse(op, f"{name} must be from {low} to {high}, got {number}")
    return number


def real(op: Op, name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real) and getattr(value, "ndim", None) != 0:
        raise refuse(op, f"{name} must be a number, got {value!r}")
    if wants_gradient(value):
        raise refuse(op, f"{name} requires a gradient, which no call can give; detach it first")
    try:
        return float(value)
    except (OverflowError, TypeError, ValueError):
        raise refuse(op, f"{name} must fit a float64") from None


def is_sequence(value: object) -> bool:
    is_scalar = isinstance(value, str) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_scalar


def flag(op: Op, name: str, value: Any) -> bool:
    """An array of one element is no flag: whoever passes it expects it to be read or written."""
    if is_array(value) or is_sequence(value) or value not in (False, True):
        raise refuse(op, f"{name} must be True or False, got {value!r}")
    return bool(value)


def per_axis(op: Op, name: str, value: Any, count: int) -> list[Any]:
    """One value for each of `count` axes, from that many or from one."""
    values = list(value) if is_sequence(value) else [value] * count
    if len(values) != count:
        raise refuse(op, f"{name} must be one value or {count}, got {len(values)}")
    return values


def sizes(op: Op, name: str, value: Any, count: int) -> tuple[int, ...]:
    return tuple(
        integer(op, name, item, 0, MAX_ELEMENTS) for item in per_axis(op, name, value, count)
    )


def outputs(op: Op, out: Any, count: int) -> tuple[Array | None, ...]:
    """`out` as one array or None for each output. A lone array is the first."""
    given = tuple(out) if isinstance(out, tuple | list) else (out, *[None] * (count - 1))
    if len(given) != count:
        raise refuse(op, f"out must hold {count} arrays, got {len(given)}")
    return given


def _is_channels_last(array: Array) -> bool:
    strides = array.stride() if hasattr(array, "stride") else array.strides
    others = [abs(step) for step, n in zip(strides[2:], array.shape[2:], strict=True) if n > 1]
    return bool(others and array.shape[1] > 1 and 0 < abs(strides[1]) < min(others))


def output(
    op: Op,
    out: Array | None,
    shape: Sequence[int],
    like: Array,
    dtype: DType | None = None,
    *,
    keep_layout: bool = False,
) -> Array:
    """`out`, which must have this shape and dtype, or a new array on the device of `like`."""
    kind = kind_of(like)
    if out is not None:
        if not is_array(out):
            raise refuse(op, f"out must be an array, got {type(out).__name__}")
        if tuple(out.shape) != tuple(shape):
            raise refuse(op, f"out must be {list(shape)}, got {list(out.shape)}")
        if dtype is not None and (found := kind_of(out).dtype(out)) != dtype:
            raise refuse(op, f"out must be {dtype.name}, got {found.name}")
        # The library sees only the width of a dtype that DLPack lacks.
        if kind.dtype(like).code == OPAQUE and dtype is None and out.dtype != like.dtype:
            raise refuse(op, f"out must be {like.dtype}, got {out.dtype}")
        return out
    if math.prod(max(size, 1) for size in shape) > MAX_ELEMENTS:
        raise refuse(op, f"the result must have at most 2^48 elements, got {list(shape)}")
    if keep_layout and len(shape) == like.ndim and _is_channels_last(like):
        stored = kind.empty((shape[0], *shape[2:], shape[1]), dtype, like)
        return kind.transpose(stored, (0, like.ndim - 1, *range(1, like.ndim - 1)))
    return kind.empty(shape, dtype, like)


def _scalar(op: Op, name: str, kind: str | dict[str, int], value: Any) -> float:
    if isinstance(kind, dict):
        if not isinstance(value, str) or value not in kind:
            raise refuse(op, f"{name} must be one of {', '.join(kind)}, got {value!r}")
        return kind[value]
    if kind == "bool":
        return flag(op, name, value)
    if kind == "f64":
        return real(op, name, value)
    limit = 2 ** (DTYPES[kind][1] - 1)
    return integer(op, name, value, -limit, limit - 1)


def _pack(op: Op, values: Mapping[str, Any]) -> ctypes.Structure:
    options = op.options(ctypes.sizeof(op.options))
    for name, value in values.items():
        field = getattr(options, name)
        if not isinstance(field, ctypes.Array):
            setattr(options, name, _scalar(op, name, op.kinds[name], value))
        elif len(value) > len(field):
            raise refuse(op, f"{name} must have at most {len(field)} items, got {len(value)}")
        else:
            field[: len(value)] = [_scalar(op, name, op.kinds[name], item) for item in value]
            setattr(options, f"{name}_count", len(value))
    return options


def describe(op: Op, name: str, array: Array, *, written: bool) -> _abi.Tensor:
    kind = kind_of(array)
    try:
        memory = kind.memory(array, written=written)
    except Error as error:
        raise refuse(op, f"{name} {error}", error.status) from None
    vector = ctypes.c_int64 * array.ndim
    return _abi.Tensor(
        data=memory.address,
        device=memory.device,
        ndim=array.ndim,
        dtype=(*kind.dtype(array), 1),
        shape=vector(*array.shape),
        strides=vector(*memory.strides),
    )


def call(op: Op, *arrays: Array | None, threads: int, **options: Any) -> None:
    """Runs the op on `arrays`, which are in the spec's order."""
    tensors = [
        None if array is None else describe(op, name, array, written=name in op.written)
        for name, array in zip(op.tensors, arrays, strict=True)
    ]
    streams = {
        kind_of(array).stream(array)
        for array, tensor in zip(arrays, tensors, strict=True)
        if tensor is not None and tensor.device.type == DeviceType.CUDA
    }
    if len(streams) > 1:
        raise refuse(op, "the arrays' libraries must have the same current stream")

    message = ctypes.create_string_buffer(MESSAGE_BYTES)
    execution = _abi.Exec(
        struct_size=ctypes.sizeof(_abi.Exec),
        threads=integer(op, "threads", 0 if threads is None else threads, 0, 2**31 - 1),
        stream=next(iter(streams), 0),
        message=ctypes.addressof(message),
        message_bytes=MESSAGE_BYTES,
    )
    structs = (*tensors, _pack(op, options), execution)
    arguments = [None if struct is None else ctypes.byref(struct) for struct in structs]

    def invoke(verb: str, *more: object) -> None:
        if status := getattr(library(), f"millrace_{op.name}_{verb}")(*arguments, *more):
            raise Error(message.value.decode(errors="replace"), status)

    needed = ctypes.c_size_t()
    invoke("workspace_size", ctypes.byref(needed))
    if needed.value:
        # Both GPU libraries free in stream order, so the workspace may be dropped on return.
        kind = kind_of(arrays[0])
        workspace = kind.empty((needed.value,), U8, arrays[0])
        execution.workspace = kind.memory(workspace, written=False).address
        execution.workspace_bytes = needed.value
    invoke("run")
    for name, array in zip(op.tensors, arrays, strict=True):
        if name in op.written:
            note_write(array)
