"""Writes each application workload beside one of ten times its size, to show how time grows."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from .command import BUILD, ROOT, run_main
from .sweep import Workload, write

FACTOR, SUFFIX = 10, "_tenfold"
LIMIT = 1.1  # of the larger one's time per byte over the smaller one's
# The first of these that a workload has is its outermost size, which is the one that grows.
OUTERMOST = ("N", "n", "outer", "B", "source")


def _with_larger(workload: Workload) -> Iterator[Workload]:
    problem = {key: value for key, value in workload.items() if key != "target"}
    sizes = problem["sizes"]
    if "n" in sizes and "weights" not in problem.get("with", ()):  # too many samples for i32 counts
        problem["dtype"] = {"T": problem["dtype"], "Count": "i64"}
    name = next(name for name in OUTERMOST if name in sizes)
    size = sizes[name]
    grown = [size[0] * FACTOR, *size[1:]] if isinstance(size, list) else size * FACTOR
    yield problem
    yield problem | {
        "name": problem["name"] + SUFFIX,
        "sizes": sizes | {name: grown},
        "versus": problem["name"],
        "limit": LIMIT,
    }


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run scale", description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=BUILD / "scale.json")
    arguments = parser.parse_args(argv)
    suite = json.loads((ROOT / "bench/workloads/applications.json").read_text("utf-8-sig"))
    write(arguments.out, [each for row in suite["workloads"] for each in _with_larger(row)])
    return 0


if __name__ == "__main__":
    run_main(main)
