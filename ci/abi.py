"""Checks that the ABI has only ever grown, and that spec/abi.lock records all of it."""

from __future__ import annotations

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from codegen.abi import facts
from codegen.load import load
from codegen.source import SpecError

from .sources import ROOT

LOCK = "spec/abi.lock"
FIRST_HEADER = "tests/abi/first/millrace.h"
HEADING = (
    "# What programs may rely on. `python -m ci.abi --record` adds lines; none is ever removed.\n"
)


def parse(text: str) -> list[str]:
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def git(root: Path, *arguments: str) -> str:
    """Empty where there is no repository, or no such file in it."""
    command = ["git", "-C", str(root), *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout


def has_history(root: Path) -> bool:
    return git(root, "rev-parse", "--is-shallow-repository").strip() == "false"


def versions(root: Path, path: str) -> Iterator[tuple[str, str]]:
    """Each commit that wrote the file, oldest first. A merged branch counts as its result alone."""
    log = git(
        root, "log", "--first-parent", "--reverse", "--diff-filter=AM", "--format=%h", "--", path
    )
    for commit in log.split():
        yield commit, git(root, "show", f"{commit}:./{path}")


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8") if file.exists() else ""


def breaks(root: Path, current: list[str]) -> list[str]:
    """Goes by every committed lock as well, so that rewriting the lock hides nothing."""
    promised = dict.fromkeys(parse(read(root / LOCK)), LOCK)
    for commit, text in versions(root, LOCK):
        for fact in parse(text):
            promised.setdefault(fact, f"{LOCK} as of {commit}")
    found = [
        f"No longer true, though in {source}: {fact}"
        for fact, source in promised.items()
        if fact not in current
    ]
    first = next(versions(root, FIRST_HEADER), None)
    if first is not None and first[1] != read(root / FIRST_HEADER):
        found.append(f"{FIRST_HEADER} must stay as it was in {first[0]}")
    return found


def check(root: Path, *, record: bool = False) -> list[str]:
    current = facts(load(root / "spec"))
    if found := breaks(root, current):
        return found
    if record:
        (root / LOCK).write_text(HEADING + "\n".join(current) + "\n", encoding="utf-8")
    locked = set(parse(read(root / LOCK)))
    return [
        f"New; run `python -m ci.abi --record`: {fact}" for fact in current if fact not in locked
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--record", action="store_true", help="add what is new to the lock")
    record = parser.parse_args().record
    if not has_history(ROOT):
        print("This copy lacks git's history, so earlier locks go unchecked.", file=sys.stderr)
    try:
        problems = check(ROOT, record=record)
    except SpecError as error:
        problems = [str(error)]
    print("\n".join(problems) or f"The ABI is as {LOCK} records it.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
