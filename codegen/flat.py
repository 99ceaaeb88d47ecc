"""Loads the flat symbols of the baracuda library."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from .model import FlatArgument, FlatFunction, Op
from .source import Node


def _arguments(function: Node, groups: Node) -> Iterator[FlatArgument]:
    named = [item.value for item in function["arguments"] if isinstance(item.value, str)]
    ignored = [item.one_of("group", named) for item in function.children.get("twin_ignores", ())]
    for item in function["arguments"]:
        group = groups[item.one_of("group", groups.value)] if item.value in named else item
        for name, kind in group.value.items():
            is_number = kind in ("i32", "i64", "f64")
            yield FlatArgument(name, kind, twin_reads=is_number and item.value not in ignored)


def load(root: Node, ops: Mapping[str, Op]) -> tuple[FlatFunction, ...]:
    functions = []
    for name, node in root.entries("functions"):
        op = ops[node["op"].one_of("op", ops)]
        offered = dict.fromkeys(unit[0] for unit in op.units)
        dtypes = tuple(item.one_of(f"dtype of {op.name}", offered) for item in node["dtypes"])
        arguments = tuple(_arguments(node, root["arguments"]))
        functions.append(FlatFunction(name, op, dtypes, arguments, node.value.get("alias")))
    return tuple(functions)
