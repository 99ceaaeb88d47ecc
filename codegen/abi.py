"""The ABI as a list of facts, worded so that an addition leaves every earlier one true."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .emit import baracuda, c
from .model import Op, Spec, Struct


def _functions(spec: Spec) -> Iterator[str]:
    """With their parameters' names, since two tensors could otherwise change places unseen."""
    for output in (*c.emit(spec), *baracuda.emit(spec)):
        if output.path.endswith(".h"):
            for prototype in re.findall(r"^MILLRACE_API ([^;]+);", output.text, re.MULTILINE):
                yield f"function {' '.join(prototype.split())}"


def _constants(spec: Spec) -> Iterator[str]:
    groups = {"status": spec.library.statuses, "device": spec.library.devices}
    groups |= {enum.name: enum.values for enum in spec.enums}
    for group, constants in groups.items():
        for constant in constants:
            yield f"constant MILLRACE_{group.upper()}_{constant.name.upper()} = {constant.value}"
    for dtype in spec.library.dtypes.values():
        if dtype.code is not None:
            yield f"constant MILLRACE_{dtype.name.upper()} = {{{dtype.code}, {dtype.bits}, 1}}"


def _layout(struct: Struct, reserved: set[str]) -> Iterator[str]:
    """A reserved field has no fact of its own, so that it can be given a meaning."""
    name = f"millrace_{struct.name}"
    for field in struct.fields:
        if field.name not in reserved:
            yield f"field {name}: {c.declaration(field)} at {field.offset}"
        if struct.growing:
            yield f"size {name}: may be {field.offset + field.size}"
    if not struct.growing:
        yield f"size {name}: is {struct.size}"


def _defaults(struct: Struct, meanings: dict[str, str], reserved: set[str]) -> Iterator[str]:
    for field in struct.fields[1:]:
        if field.name not in reserved:
            value = meanings.get(field.name, c.zero(field))
            yield f"default millrace_{struct.name}: {field.name} = {value}"


def _op(op: Op) -> Iterator[str]:
    reserved = {option.name for option in op.options if option.kind == "reserved"}
    enums = {option.name: option.enum for option in op.options if option.enum}
    meanings = {name: f"{enum.name}.{enum.default.name}" for name, enum in enums.items()}
    yield from _layout(op.options_struct, reserved)
    yield from _defaults(op.options_struct, meanings, reserved)
    yield from (f"optional {op.name}: {tensor.name}" for tensor in op.tensors if tensor.optional)
    for combination in op.combinations:
        yield f"dtypes {op.name}: {', '.join(name or 'NULL' for name in combination.tensors)}"


def facts(spec: Spec) -> list[str]:
    found = [*_functions(spec), *_constants(spec)]
    for struct in spec.library.structs.values():
        found += _layout(struct, set())
        if struct.growing:
            found += _defaults(struct, {}, set())
    for op in spec.ops:
        found += _op(op)
    return found
