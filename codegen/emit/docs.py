"""The op reference page."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import Op, Option, Spec, Symbol
from ..render import Output, Templates


def variables(op: Op) -> list[str]:
    return list(dict.fromkeys(name for each in op.combinations for name in each.variables))


def dtype_rows(op: Op) -> list[list[str]]:
    """The combinations, with rows that differ in one column merged into one."""
    names = variables(op)
    rows = [[each.variables.get(name, "left out") for name in names] for each in op.combinations]
    for column in reversed(range(len(names))):
        merged: dict[tuple[str, ...], list[str]] = {}
        for row in rows:
            merged.setdefault((*row[:column], *row[column + 1 :]), []).append(row[column])
        rows = [[*key[:column], ", ".join(cell), *key[column:]] for key, cell in merged.items()]
    return rows


def option_type(option: Option) -> str:
    if option.enum:
        return f"[{option.enum.name}](#{option.enum.name})"
    if option.kind == "list":
        return f"up to {option.capacity} {option.scalar}"
    return option.scalar if option.kind == "number" else option.kind


def rank_rule(symbol: Symbol) -> str:
    if symbol.rank_is_axis:
        return f"`{symbol.name}` is the axes before `axis`."
    if symbol.rank_owner != symbol.name:
        return f"`{symbol.name}` has as many as `{symbol.rank_owner}`."
    return f"`{symbol.name}` has {symbol.min_rank} to {symbol.max_rank} axes."


def emit(spec: Spec) -> Iterator[Output]:
    filters = (variables, dtype_rows, option_type, rank_rule)
    templates = Templates("docs", **{each.__name__: each for each in filters})
    yield templates.render("reference.md.j2", "docs/reference.md", spec=spec)
