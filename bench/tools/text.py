"""Tables for a terminal and for Markdown, in which whatever a record says stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def code(text: str) -> str:
    """A Markdown code span, in which there are no links, tags or mentions."""
    text = printable(text)
    if not text.strip():
        return ""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def microseconds(time: float) -> str:
    return f"{time:,.{2 if time < 10 else 1}f}"


def problem_text(case: Mapping[str, Any]) -> str:
    """The first tensor's shape, the last output's where it differs, and what else is unusual."""
    tensors = list(case["tensors"].values())
    outputs = [tensor for tensor in tensors if "data" not in tensor]
    shapes = ("x".join(map(str, tensor["shape"])) for tensor in [*tensors[:1], *outputs[:1]])
    notes = [str(case["options"][key]) for key in ("mode", "combine") if key in case["options"]]
    notes += [key for key, value in case["options"].items() if value is True]
    if any("strides" in tensor for tensor in tensors):
        notes.append("channels-last")
    return ", ".join([" to ".join(dict.fromkeys(shapes)), *notes])


def markdown_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A heading that ends in a colon marks a column of numbers."""
    rule = ["---:" if title.endswith(":") else "---" for title in head]
    lines = [[title.removesuffix(":") for title in head], rule, *rows]
    # A backslash of the text's own must not take the escape away from a bar after it.
    escaped = ([re.sub(r"(\\*)\|", r"\1\1\\|", cell) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def plain_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[title.removesuffix(":") for title in head], *([*map(printable, row)] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligners = [str.rjust if title.endswith(":") else str.ljust for title in head]
    return "\n".join(
        "  ".join(
            align(cell, width) for align, cell, width in zip(aligners, line, widths, strict=True)
        ).rstrip()
        for line in lines
    )
