"""One emitter per target."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..load import load
from ..render import Output
from . import baracuda, bench, c, cpp, docs, julia, python, rust

EMITTERS = (baracuda, bench, docs, c, cpp, julia, python, rust)


def emit_all(folder: Path) -> Iterator[Output]:
    spec = load(folder)
    for emitter in EMITTERS:
        yield from emitter.emit(spec)
