"""The public C header."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import Field, Op, Spec
from ..render import Output, Templates

TYPES = {
    "u8": "uint8_t",
    "u16": "uint16_t",
    "i32": "int32_t",
    "u32": "uint32_t",
    "i64": "int64_t",
    "u64": "uint64_t",
    "f64": "double",
    "size": "size_t",
    "pointer": "void*",
    "text": "char*",
    "sizes": "const int64_t*",
}


def declaration(field: Field) -> str:
    length = f"[{field.length}]" if field.length else ""
    return f"{TYPES.get(field.type, f'millrace_{field.type}')} {field.name}{length}"


def zero(field: Field) -> str:
    if field.length:
        return "{0}"
    if field.type not in TYPES:
        return "{0, 0}"  # the only struct inside a growing one is the device
    return "NULL" if TYPES[field.type].endswith("*") else "0"


def parameters(op: Op) -> str:
    tensors = (f"const millrace_tensor* {tensor.name}" for tensor in op.tensors)
    options = f"const millrace_{op.name}_options* options"
    return ", ".join((*tensors, options, "const millrace_exec* exec"))


def dtypes_of(op: Op, variable: str) -> str:
    """The dtypes that a type variable takes, in any combination."""
    names = (each.variables.get(variable) for each in op.combinations)
    return ", ".join(dict.fromkeys(filter(None, names))) or variable


def emit(spec: Spec) -> Iterator[Output]:
    templates = Templates(
        "c", declaration=declaration, zero=zero, parameters=parameters, dtypes_of=dtypes_of
    )
    yield templates.render("millrace.h.j2", "generated/include/millrace/millrace.h", spec=spec)
