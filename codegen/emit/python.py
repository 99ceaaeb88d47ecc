"""The Python package's raw ctypes layer."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import Field, Spec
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


def emit(spec: Spec) -> Iterator[Output]:
    templates = Templates(
        "python", ctype=ctype, repr=repr, as_tuple=lambda items: repr(tuple(items))
    )
    yield templates.render("_abi.py.j2", "bindings/python/millrace/_abi.py", spec=spec)
