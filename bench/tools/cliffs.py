"""Ranks a record's cases: the furthest behind a peer, and the furthest from the floor."""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from .command import run_main
from .record import Json, Record, best_peer, read
from .text import microseconds, plain_table, problem_text

LARGE_BYTES = 100_000_000
# A case is behind if it takes longer than a peer by both of these.
BEHIND_SHARE, BEHIND_US = 0.05, 1


def lag(case: Json) -> float:
    """Its time over its best peer's, or 0 if it is not behind."""
    if (peer := best_peer(case)) is None:
        return 0
    ours, theirs = case["time_us"], case["time_us"] * peer[1]
    return float(ours / theirs) if ours - theirs > max(BEHIND_SHARE * theirs, BEHIND_US) else 0


def _table(cases: Sequence[Json]) -> str:
    def row(case: Json) -> Sequence[str]:
        peer = best_peer(case)
        figures = microseconds(case["time_us"]), f"{case['floors']:.2f}"
        return case["name"], *figures, f"{1 / peer[1]:.2f}" if peer else "", problem_text(case)

    return plain_table(("case", "us:", "floors:", "over the peer:", "problem"), map(row, cases))


def _blocks(record: Record, top: int) -> Iterator[str]:
    cases = record.measured.values()
    compared = sum(best_peer(case) is not None for case in cases)
    behind = sorted(filter(lag, cases), key=lag, reverse=True)
    yield f"{len(behind)} of the {compared} cases that have a peer are behind it."
    if behind:
        yield _table(behind[:top])
    if large := [case for case in cases if case["bytes"] > LARGE_BYTES]:
        mean = statistics.geometric_mean(case["floors"] for case in large)
        yield f"The {len(large)} cases above 100 MB take {mean:.2f} floors on the geometric mean."
        yield _table(sorted(large, key=lambda case: case["floors"], reverse=True)[:top])
    if failed := len(record.cases) - len(cases):
        yield f"Cases that failed, and so have no time: {failed}."


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run cliffs", description=__doc__, allow_abbrev=False)
    parser.add_argument("record", type=Path)
    parser.add_argument("--top", type=int, default=20, help="the rows of each table")
    arguments = parser.parse_args(argv)
    print(*_blocks(read(arguments.record), max(arguments.top, 0)), sep="\n\n")
    return 0


if __name__ == "__main__":
    run_main(main)
