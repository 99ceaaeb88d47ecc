"""Loads spec/ into the model, checking what the JSON Schema cannot."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from . import dtypes, flat, shapes, source
from .layout import SCALAR_BYTES, Member, lay_out
from .model import (
    Benchmark,
    Constant,
    DType,
    Enum,
    Family,
    Library,
    Op,
    Option,
    Spec,
    Struct,
    Symbol,
    Tensor,
)
from .source import Node

USUAL_MAX_RANK = 8
NUMBERS = ("i32", "i64", "f64")
# The keywords of C and C++, the entry points' own parameters, and what Rust cannot call a function.
RESERVED = re.compile(
    "alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|co_await|"
    "co_return|co_yield|compl|concept|const|const_cast|consteval|constexpr|constinit|continue|"
    "decltype|default|delete|do|double|dynamic_cast|else|enum|explicit|export|extern|false|float|"
    "for|friend|goto|if|inline|int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|"
    "or|or_eq|private|protected|public|register|reinterpret_cast|requires|restrict|return|short|"
    "signed|sizeof|static|static_assert|static_cast|struct|switch|template|this|thread_local|throw|"
    "true|try|typedef|typeid|typename|typeof|union|unsigned|using|virtual|void|volatile|while|xor|"
    "xor_eq|bytes|exec|options|crate|self|super"
)


def _constants(parent: Node, key: str) -> tuple[Constant, ...]:
    by_value: dict[int, Constant] = {}
    for name, node in parent.entries(key):
        value = node.value["value"]
        if not isinstance(value, int):
            raise node.error(f"the value of {name!r} must be an integer, got {value}")
        if value in by_value:
            raise node.error(f"{name!r} has the value {value}, as {by_value[value].name!r} does")
        by_value[value] = Constant(name, value, node.value["doc"])
    return tuple(by_value.values())


def _library(root: Node) -> Library:
    structs: dict[str, Struct] = {}
    for name, node in root.entries("structs"):
        types = [*SCALAR_BYTES, *structs]
        members = [
            Member(field, field_name, field["type"].one_of("type", types), field.value["doc"])
            for field_name, field in node.entries("fields")
        ]
        growing = node.value.get("growing", False)
        structs[name] = lay_out(name, node.value["doc"], members, structs, growing=growing)
    return Library(
        version=root.value["version"],
        abi_version=root.value["abi_version"],
        max_bins=root.value["max_bins"],
        statuses=_constants(root, "statuses"),
        dtypes={
            name: DType(name, node.value["bits"], node.value.get("code"))
            for name, node in root.entries("dtypes")
        },
        devices=_constants(root, "devices"),
        structs=structs,
    )


def _enum(name: str, node: Node) -> Enum:
    values = _constants(node, "values")
    if all(constant.value != 0 for constant in values):
        raise node.error(f"{name!r} needs a value 0, which is its default")
    return Enum(name, node.value["doc"], values)


def _option(name: str, node: Node, enums: Mapping[str, Enum], tensors: Collection[str]) -> Option:
    type_name = node["type"].one_of("type", ["bool", "axis", "reserved", *NUMBERS, *enums])
    doc = node.value.get("doc", "Must be zero.")
    if name in tensors:
        raise node.error(f"{name!r} names both a tensor and an option")
    if ("of" in node) != (type_name == "axis"):
        raise node.error("an axis names its tensor with 'of', and no other option does")
    if "capacity" in node:
        item = node["type"].one_of("item type", NUMBERS)
        return Option(name, doc, "list", item, capacity=node.value["capacity"])
    match type_name:
        case "bool":
            return Option(name, doc, "bool", "i32")
        case "axis":
            return Option(name, doc, "axis", "i32", of=node["of"].one_of("tensor", tensors))
        case "reserved":
            return Option(name, doc, "reserved", "u32")
        case _ if type_name in enums:
            return Option(name, doc, "enum", "i32", enum=enums[type_name])
        case _:
            return Option(name, doc, "number", type_name)


def _options_struct(op_name: str, op: Node, options: Sequence[Option]) -> Struct:
    members = []
    for option in options:
        node = op["options"][option.name]
        if option.kind == "list":
            count_doc = f"How many items of {option.name} are given."
            members.append(Member(node, f"{option.name}_count", "i32", count_doc))
        members.append(Member(node, option.name, option.scalar, option.doc, option.capacity))
    doc = f"The options of {op_name}. Every default is zero."
    return lay_out(f"{op_name}_options", doc, members, {}, growing=True)


def _tensors(op: Node, symbols: dict[str, Symbol]) -> tuple[Tensor, ...]:
    tensors: list[Tensor] = []
    for name, node in op.entries("tensors"):
        inputs = [tensor.name for tensor in tensors if not tensor.is_written]
        tensor = Tensor(
            name=name,
            doc=node.value["doc"],
            direction=node.value["direction"],
            optional=node.value.get("optional", False),
            dtype=node.value["dtype"],
            shape=tuple(shapes.load_item(item, symbols) for item in node["shape"]),
            in_place=node["in_place"].one_of("input", inputs) if "in_place" in node else None,
        )
        tensors.append(tensor)
    if not any(tensor.is_written for tensor in tensors):
        raise op["tensors"].error("an op needs a tensor to write")
    return tuple(tensors)


def _benchmark(op: Node, tensors: tuple[Tensor, ...], symbols: Mapping[str, Symbol]) -> Benchmark:
    node = op["benchmark"]
    for key, known in (
        ("sizes", symbols),
        ("options", op.value.get("options", {})),
        ("data", op.value["tensors"]),
    ):
        for name, child in node.entries(key):
            if name not in known:
                raise child.error(f"{name!r} is none of: {', '.join(known)}")
    needed = [item.symbol for tensor in tensors if not tensor.optional for item in tensor.shape]
    if missing := [name for name in symbols if name in needed and name not in node["sizes"]]:
        raise node["sizes"].error(f"no size is given for {missing[0]!r}")
    for name, child in node.entries("sizes"):
        if isinstance(child.value, list) != symbols[name].is_run:
            raise child.error(f"{name!r} must be a {'list' if symbols[name].is_run else 'number'}")
    return Benchmark(*(node.value.get(key, {}) for key in ("sizes", "options", "data")))


def _op(name: str, node: Node, family: str, enums: Mapping[str, Enum], library: Library) -> Op:
    for argument, child in (*node.entries("tensors"), *node.entries("options")):
        if RESERVED.fullmatch(argument):
            raise child.error(f"{argument!r} is a reserved word in generated code")
    max_rank = node.value.get("max_rank", USUAL_MAX_RANK)
    options = tuple(
        _option(option_name, option, enums, node.value["tensors"])
        for option_name, option in node.entries("options")
    )
    if len(axes := [option for option in options if option.kind == "axis"]) > 1:
        raise node["options"][axes[1].name].error("an op may have one axis option")
    symbols = shapes.load_runs(node, options, max_rank)
    tensors = _tensors(node, symbols)
    combinations = dtypes.load_combinations(node, tensors, library.dtypes)
    statuses = {status.name: status for status in library.statuses}
    return Op(
        name=name,
        family=family,
        doc=node.value["doc"],
        max_rank=max_rank,
        symbols=tuple(symbols.values()),
        tensors=tensors,
        shape_order=shapes.matching_order(node["tensors"], tensors, symbols),
        combinations=combinations,
        instantiate=tuple(node.value["instantiate"]),
        by_width=dtypes.is_by_width(node, combinations, library.dtypes),
        options=options,
        options_struct=_options_struct(name, node, options),
        statuses=tuple(statuses[item.one_of("status", statuses)] for item in node["statuses"]),
        gradient=node.value.get("gradient"),
        benchmark=_benchmark(node, tensors, symbols),
    )


def _family(name: str, root: Node, library: Library, taken: set[str]) -> Family:
    if name == "core" or RESERVED.fullmatch(name) or not re.fullmatch("[a-z][a-z0-9_]*", name):
        raise root.error(f"the file's name, {name!r}, cannot name a family's folder and namespace")
    for item_name, node in (*root.entries("enums"), *root.entries("ops")):
        if item_name in taken:
            raise node.error(f"the name {item_name!r} is already in use")
        taken.add(item_name)
    enums = {enum_name: _enum(enum_name, node) for enum_name, node in root.entries("enums")}
    ops = []
    for op_name, node in root.entries("ops"):
        if "gradient" in node:
            node["gradient"].one_of("op", root.value["ops"])
        ops.append(_op(op_name, node, name, enums, library))
    return Family(name, tuple(enums.values()), tuple(ops))


def load(folder: Path) -> Spec:
    """Raises SpecError at the first mistake."""
    schema = folder / "schema.json"
    library = _library(source.read(folder / "library.yaml", schema, "library"))
    taken = set(library.structs)
    families = tuple(
        _family(path.stem, source.read(path, schema, "family"), library, taken)
        for path in sorted((folder / "ops").glob("*.yaml"))
    )
    ops = {op.name: op for family in families for op in family.ops}
    flat_functions = flat.load(source.read(folder / "baracuda.yaml", schema, "flat"), ops)
    return Spec(library, families, flat_functions)
