"""Expands an op's dtype rows into the combinations that they allow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .model import Combination, DType, Tensor
from .source import Node


def _expand(row: Node, dtypes: Mapping[str, DType]) -> list[dict[str, str]]:
    choices: list[dict[str, str]] = [{}]
    for variable, node in row.children.items():
        known = [*dtypes, *choices[0]]
        names = [item.one_of("dtype", known) for item in list(node) or [node]]
        choices = [
            {**choice, str(variable): choice.get(name, name)}
            for choice in choices
            for name in names
        ]
    return choices


def load_combinations(
    op: Node, tensors: Sequence[Tensor], dtypes: Mapping[str, DType]
) -> tuple[Combination, ...]:
    variables = dict.fromkeys(str(name) for row in op["dtypes"] for name in row.children)
    for tensor in tensors:
        op["tensors"][tensor.name]["dtype"].one_of("type variable or dtype", [*variables, *dtypes])
    used = [variable for variable in variables if any(t.dtype == variable for t in tensors)]
    always = [v for v in used if any(t.dtype == v and not t.optional for t in tensors)]
    unit = [node.one_of("type variable of a required tensor", always) for node in op["instantiate"]]

    combinations: list[Combination] = []
    for row in op["dtypes"]:
        if unused := [name for name in row.value if name not in used]:
            raise row.error(f"no tensor has the type variable {unused[0]!r}")
        if missing := [name for name in always if name not in row]:
            raise row.error(f"this row gives no dtype for {missing[0]!r}")
        for choice in _expand(row, dtypes):
            if any(choice == earlier.variables for earlier in combinations):
                raise row.error(f"{choice} is listed twice")
            by_tensor = tuple(
                t.dtype if t.dtype in dtypes else choice.get(t.dtype) for t in tensors
            )
            combinations.append(Combination(choice, by_tensor, tuple(choice[v] for v in unit)))
    return tuple(combinations)


def is_by_width(op: Node, combinations: Sequence[Combination], dtypes: Mapping[str, DType]) -> bool:
    kinds = {dtypes[name].code is None for each in combinations for name in each.tensors if name}
    if len(kinds) > 1:
        raise op["dtypes"].error("an op takes either exact dtypes or widths, not both")
    return kinds.pop()
