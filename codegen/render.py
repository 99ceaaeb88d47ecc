"""What every emitter shares: the Jinja2 environment, and the files that it makes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

BANNER = "Generated from spec/ by `./run generate`. Do not edit."


@dataclass(frozen=True)
class Output:
    path: str  # from the repository's root
    text: str  # before its language's formatter


def camel(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


class Templates:
    """One folder of codegen/templates, with the target's own filters."""

    def __init__(self, folder: str, **filters: Callable[..., Any]) -> None:
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates" / folder),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._environment.filters.update(camel=camel, **filters)

    def render(self, template: str, path: str, **values: object) -> Output:
        text = self._environment.get_template(template).render(banner=BANNER, **values)
        return Output(path, text)
