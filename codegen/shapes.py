"""Parses an op's symbolic shapes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from .model import Option, ShapeItem, Symbol, Tensor
from .source import Node

MAX_SYMBOLS = 8  # kMaxSymbols of kernels/core/entry/signature.h


def load_runs(op: Node, options: Sequence[Option], max_rank: int) -> dict[str, Symbol]:
    axes = [option.name for option in options if option.kind == "axis"]
    runs: dict[str, Symbol] = {}
    for name, node in op.entries("axes"):
        rank = node["rank"]
        owner, is_axis = name, False
        if isinstance(rank.value, list):
            low, high = rank.value
            if low > high:
                raise rank.error(f"the ranks from {low} to {high} are an empty range")
        elif rank.one_of("run or axis option", [*runs, *axes]) in axes:
            low, high, is_axis = 0, max_rank - 1, True
        else:
            model = runs[rank.value]
            low, high, owner = model.min_rank, model.max_rank, model.rank_owner
        labels = tuple(node.value.get("labels", ()))
        runs[name] = Symbol(name, owner, True, low, high, is_axis, labels)
    return runs


def load_item(node: Node, symbols: dict[str, Symbol]) -> ShapeItem:
    """Adds a size that is new to `symbols`."""
    text = str(node.value)
    if isinstance(node.value, int):
        return ShapeItem(text, "literal", value=node.value)
    if match := re.fullmatch(r"\*(\w+)|rank\((\w+)\)(?:\+(\d+))?", text):
        name = match[1] or match[2]
        if name not in symbols or not symbols[name].is_run:
            raise node.error(f"the run {name!r} is not declared under axes")
        return ShapeItem(text, "symbol" if match[1] else "rank_of", name, int(match[3] or 0))
    if not text.isidentifier():
        raise node.error(f"{text!r} is none of a number, N, *run, rank(run) and rank(run)+k")
    if symbols.setdefault(text, Symbol(text, text)).is_run:
        raise node.error(f"{text!r} is a run of axes; write *{text}")
    if len(symbols) > MAX_SYMBOLS:
        raise node.error(f"an op's shapes may use at most {MAX_SYMBOLS} names")
    return ShapeItem(text, "symbol", text)


def matching_order(
    node: Node, tensors: Sequence[Tensor], symbols: Mapping[str, Symbol]
) -> tuple[int, ...]:
    """Orders the tensors so that each has at most one run whose rank is still unknown."""
    ranked = {name for name, symbol in symbols.items() if not symbol.is_run or symbol.rank_is_axis}

    def owners(tensor: Tensor, *kinds: str) -> list[str]:
        items = (item for item in tensor.shape if item.kind in kinds)
        return [symbols[item.symbol].rank_owner for item in items if item.symbol]

    def is_ready(tensor: Tensor) -> bool:
        return sum(owner not in ranked for owner in owners(tensor, "symbol")) <= 1

    order: list[int] = []
    waiting = list(range(len(tensors)))
    while waiting:
        index = next((index for index in waiting if is_ready(tensors[index])), None)
        if index is None:
            name = tensors[waiting[0]].name
            raise node[name].error(f"the shape of {name!r} has two runs whose ranks nothing fixes")
        waiting.remove(index)
        order.append(index)
        if not tensors[index].optional:
            ranked.update(owners(tensors[index], "symbol", "rank_of"))
    return tuple(order)
