"""Writes the generated files, or checks that they are current."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from . import tree
from .emit import emit_all
from .source import SpecError


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run generate", description=__doc__, allow_abbrev=False)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    parser.add_argument("--root", type=Path, default=tree.ROOT, help="the tree that holds spec/")
    arguments = parser.parse_args()
    try:
        wanted = tree.formatted(emit_all(arguments.root / "spec"))
    except (SpecError, tree.FormatterError) as error:
        print(error, file=sys.stderr)
        return 2
    stale = tree.stale(arguments.root, wanted)
    if arguments.check and stale:
        print("Stale; run ./run generate:", *stale, sep="\n  ", file=sys.stderr)
        return 1
    tree.update(arguments.root, wanted, stale)
    print(f"{len(wanted)} generated files, {len(stale)} updated")
    return 0


if __name__ == "__main__":
    sys.exit(main())
