"""Checks on a GPU what CI cannot, and records the outcome in bench/results/."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from ..sources import ROOT, source_hash
from . import record
from .bundle import GATE, GateError
from .stages import STAGES, pack

RECORDS = ROOT / "bench/results"


def merge(results: list[Path]) -> int:
    for path in sorted(record.merge(results, RECORDS, GATE / "waiting")):
        note = "" if path.parent == RECORDS else " (it becomes a record with the bench stage)"
        print(f"Wrote {path.relative_to(ROOT)}{note}")
    return 0


def pack_all(stages: list[str]) -> int:
    for stage in stages:
        archive = pack(stage)
        print(f"{archive.relative_to(ROOT)}: {archive.stat().st_size / 2**20:.1f} MiB", flush=True)
    return 0


def run_here(stages: list[str]) -> int:
    passed = True
    for stage in stages:
        with tempfile.TemporaryDirectory() as folder, tarfile.open(pack(stage)) as bundle:
            bundle.extractall(folder, filter="data")
            command = [sys.executable, f"{folder}/{stage}/stage.py", f"--out={GATE}"]
            passed &= subprocess.run(command, check=False).returncode == 0
        merge([GATE / f"{stage}.json"])
    return 0 if passed else 1


def report(*, strict: bool) -> int:
    problem = record.status(RECORDS, source_hash(), STAGES)
    if problem is None:
        print("GPU gate: every stage has passed on the current kernels.")
        return 0
    print(f"GPU gate: {problem}. See docs/testing.md.")
    return 1 if strict else 0


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run gate", description=__doc__, allow_abbrev=False)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose in (
        ("pack", "write a bundle per stage, to carry to a GPU machine"),
        ("run", "pack, run and merge, on this machine's GPU"),
    ):
        stages = commands.add_parser(name, help=purpose, allow_abbrev=False)
        stages.add_argument("stages", nargs="*", choices=list(STAGES), help="default: all")
    merging = commands.add_parser(
        "merge", help="merge the results that the bundles wrote", allow_abbrev=False
    )
    merging.add_argument("results", nargs="+", type=Path)
    status = commands.add_parser(
        "status", help="say whether the kernels have passed as they are", allow_abbrev=False
    )
    status.add_argument("--strict", action="store_true", help="exit with 1 if they have not")
    return parser.parse_args()


def main() -> int:
    arguments = parse()
    try:
        if arguments.command == "status":
            return report(strict=arguments.strict)
        if arguments.command == "merge":
            return merge(arguments.results)
        action = pack_all if arguments.command == "pack" else run_here
        return action(arguments.stages or list(STAGES))
    except GateError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
