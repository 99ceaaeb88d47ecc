"""Runs the harness, telling it what it measures. Every argument is the harness's own."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from ci.sources import source_hash

from .command import BUILD, ROOT, InputError, run_main

DEFAULT_RECORD = BUILD / "bench.json"


def harness() -> Path:
    program = Path(os.environ.get("MILLRACE_BENCH") or BUILD / "bench/millrace_bench")
    if not os.access(program, os.X_OK):
        raise InputError(f"{program}: is not a program; ./run build-bench builds it")
    return program


def source_flags() -> list[str]:
    """A tree without git still has its hash."""
    flags = [f"--source-hash={source_hash()}"]
    try:
        log = subprocess.run(
            ["git", "log", "-1", "--format=%H%n%s"],
            cwd=ROOT,
            capture_output=True,
            check=True,
            errors="replace",
        )
    except (OSError, subprocess.CalledProcessError):
        return flags
    commit, _, subject = log.stdout.rstrip("\n").partition("\n")
    return [*flags, f"--commit={commit}", f"--subject={subject}"]


def main(argv: list[str]) -> int:
    program = harness()
    # Of two equal flags the harness takes the later, so the caller's win.
    defaults = [] if "--once" in argv else [f"--out={DEFAULT_RECORD}", *source_flags()]
    os.execv(program, [str(program), *defaults, *argv])


if __name__ == "__main__":
    run_main(main)
