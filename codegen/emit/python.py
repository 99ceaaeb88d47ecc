"""The Python package's raw ctypes layer."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from ..model import Field, Op, Spec
from ..render import Output, Templates, camel

CTYPES = {
    "u8": "c_uint8",
    "u16": "c_uint16",
    "i32": "c_int32",
    "u32": "c_uint32",
    "i64": "c_int64",
    "u64": "c_uint64",
    "f64": "c_double",
    "size": "c_size_t",
    "pointer": "c_void_p",
    "text": "c_void_p",
    "sizes": "POINTER(ctypes.c_int64)",
}


def ctype(field: Field) -> str:
    item = f"ctypes.{CTYPES[field.type]}" if field.type in CTYPES else camel(field.type)
    return f"{item} * {field.length}" if field.length else item


def as_text(text: str) -> str:
    """In pieces, since the formatter does not wrap a string."""
    return f"({' '.join(map(repr, textwrap.wrap(text, 88, drop_whitespace=False)))})"


def shapes(op: Op) -> dict[str, tuple[str, ...]]:
    tensors = (op.tensors[index] for index in op.shape_order)
    return {tensor.name: tuple(item.text for item in tensor.shape) for tensor in tensors}


def axis(op: Op) -> str:
    options = [option.name for option in op.options if option.kind == "axis"]
    runs = [symbol.name for symbol in op.symbols if symbol.rank_is_axis]
    return f"Axis({options[0]!r}, '*{runs[0]}')" if runs else "None"


def emit(spec: Spec) -> Iterator[Output]:
    templates = Templates(
        "python",
        ctype=ctype,
        repr=repr,
        as_text=as_text,
        shapes=shapes,
        axis=axis,
        as_tuple=lambda items: repr(tuple(items)),
    )
    yield templates.render("_abi.py.j2", "bindings/python/millrace/_abi.py", spec=spec)
