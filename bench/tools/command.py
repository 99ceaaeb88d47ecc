"""What every command shares. Standard library only: the peers' Python may have no more."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
RESULTS = ROOT / "bench/results"


class InputError(Exception):
    """A mistake in the arguments or in a file that they name."""


def write_atomically(path: Path, text: str) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is not a regular file")
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(text, encoding="utf-8")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def run_main(main: Callable[[list[str]], int]) -> NoReturn:
    """Bad input ends in one line and status 2."""
    try:
        sys.exit(main(sys.argv[1:]))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
