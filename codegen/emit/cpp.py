"""The library's own C++: argument structs, entry points, INSTANTIATE units, CMake's variables."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import Op, Option, ShapeItem, Spec, Struct, Tensor
from ..render import Output, Templates, camel
from . import c


def constant(name: str | None) -> str:
    return f"k{camel(name or 'none')}"


def element_types(unit: tuple[str, ...]) -> str:
    return ", ".join("boolean" if name == "bool" else name for name in unit)


def option_type(option: Option) -> str:
    if option.enum:
        return camel(option.enum.name)
    if option.kind == "list":
        return f"List<{c.TYPES[option.scalar]}, {option.capacity}>"
    return {"bool": "bool", "axis": "int"}.get(option.kind, c.TYPES[option.scalar])


def field_ends(struct: Struct) -> str:
    return ", ".join(str(field.offset + field.size) for field in struct.fields)


def symbol_index(op: Op, name: str | None) -> str:
    names = [symbol.name for symbol in op.symbols]
    return str(names.index(name)) if name else "kNoIndex"


def shape_item(item: ShapeItem, op: Op) -> str:
    return f"{{ShapeItem::{constant(item.kind)}, {symbol_index(op, item.symbol)}, {item.value}}}"


def parameter(tensor: Tensor, op: Op) -> str:
    names = [each.name for each in op.tensors]
    model = next(each for each in op.tensors if each.dtype == tensor.dtype)
    is_variable = any(tensor.dtype in each.variables for each in op.combinations)
    fields = {
        "name": f'"{tensor.name}"',
        "is_written": "true" if tensor.is_written else None,
        "is_optional": "true" if tensor.optional else None,
        "same_dtype_as": names.index(model.name) if is_variable and model is not tensor else None,
        "in_place_of": names.index(tensor.in_place) if tensor.in_place else None,
        "shape": f"{constant(tensor.name)}Shape",
    }
    given = (f".{name} = {value}" for name, value in fields.items() if value is not None)
    return f"{{{', '.join(given)}}}"


def unit_name(unit: tuple[str, ...], op: Op) -> str:
    return "_".join((op.name, *dict.fromkeys(unit)))


def emit(spec: Spec) -> Iterator[Output]:
    templates = Templates(
        "cpp",
        constant=constant,
        element_types=element_types,
        field_ends=field_ends,
        option_type=option_type,
        parameter=parameter,
        parameters=c.parameters,
        shape_item=shape_item,
    )
    yield templates.render("codes.h.j2", "generated/core/codes.h", library=spec.library)
    yield templates.render("spec.cmake.j2", "generated/spec.cmake", spec=spec)
    for family in spec.families:
        folder = f"generated/{family.name}"
        yield templates.render("args.h.j2", f"{folder}/args.h", family=family)
        for op in family.ops:
            yield templates.render("entry.cpp.j2", f"{folder}/{op.name}_entry.cpp", op=op)
            yield templates.render("cpu.cpp.j2", f"{folder}/{op.name}_cpu.cpp", op=op)
            for unit in op.units:
                path = f"{folder}/{unit_name(unit, op)}.cu"
                yield templates.render("unit.cu.j2", path, op=op, unit=unit)
