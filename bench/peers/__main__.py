"""Times Millrace and its peers in one process, on the same data.

Other arguments are the harness's, and choose the cases. Without any, they are the suites that have
peers to beat.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from ..tools.command import BUILD, ROOT, InputError, run_main, write_atomically
from ..tools.run import harness, source_flags
from .referee import TIMEOUT_S, Case, Referee, make_contest

DEFAULT_SUITES = ["--suite=applications", "--suite=ratios", "--suite=grids"]
PEERS = ("torch", "torch.compile", "cudnn", "cublas", "cub", "cupy", "numpy")


def _harness_record(arguments: list[str], threads: int | None = None) -> dict[str, Any]:
    """The harness works out the problems, checks Millrace's outputs and measures the floor.

    It uses a thread for each core that it may run on, and records their count with the device.
    """
    cores = sorted(os.sched_getaffinity(0))
    if threads is not None and not 1 <= threads <= len(cores):
        raise InputError(f"--threads must be from 1 to {len(cores)}, the usable cores")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "record.json")
        command = [str(harness()), *source_flags(), *arguments, f"--out={path}"]
        os.sched_setaffinity(0, cores[:threads])
        try:
            subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        finally:
            os.sched_setaffinity(0, cores)
        if not path.exists():
            raise InputError("the harness measured nothing")
        record: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return record


def _outcome(case: Case) -> str:
    if "error" in case:
        return f"FAILED: {case['error']}"
    if "peers" not in case:
        return "no peer is timed on this form"
    others = (
        f"{name} {entry['time_us']:.1f}" if "time_us" in entry else f"{name} ({entry['error']})"
        for name, entry in case["peers"].items()
    )
    return ", ".join([f"Millrace {case['time_us']:.1f} us", *others])


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run peers", description=__doc__, allow_abbrev=False)
    parser.add_argument("--python", help="an interpreter that has PyTorch with CUDA, and CuPy")
    parser.add_argument(
        "--peer", action="append", choices=PEERS, help="only these; may be repeated"
    )
    parser.add_argument(
        "--library",
        type=Path,
        default=os.environ.get("MILLRACE_LIBRARY") or BUILD / "libmillrace.so",
    )
    parser.add_argument(
        "--threads", type=int, help="for every side, on the CPU; default: one for each core"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=TIMEOUT_S,
        help="the seconds that a peer may spend on a case; default: %(default)g",
    )
    parser.add_argument("--out", type=Path, default=BUILD / "peers.json")
    arguments, selection = parser.parse_known_args(argv)
    if not arguments.timeout > 0:
        raise InputError(f"--timeout must be positive, got {arguments.timeout:g}")
    os.environ["MILLRACE_LIBRARY"] = str(arguments.library.resolve())
    if arguments.python:
        command = [arguments.python, "-m", "bench.peers", *argv, "--python="]
        try:
            os.execvp(arguments.python, command)
        except OSError as error:
            raise InputError(f"{arguments.python}: cannot be run: {error.strerror}") from None
    if importlib.util.find_spec("torch") is None:
        raise InputError(f"{sys.executable} has no PyTorch; name a Python that has with --python")

    sys.path.insert(0, str(ROOT / "bindings/python"))
    started = time.monotonic()
    device = [] if arguments.threads is None else ["--device=cpu"]
    record = _harness_record([*device, *(selection or DEFAULT_SUITES)], arguments.threads)
    if device and record["device"]["kind"] != "cpu":
        raise InputError("--threads is for the CPU, but --device names the GPU")
    cases = record["cases"]
    make = functools.partial(make_contest, record["device"], arguments.peer or PEERS)
    with contextlib.closing(Referee(make, arguments.timeout)) as referee:
        record["peers"] = referee.versions()
        for index, case in enumerate(cases):
            cases[index] = referee.hold(case)
            print(
                f"{index + 1:3}/{len(cases):<3} {case['name']}: {_outcome(cases[index])}",
                flush=True,
            )
    record["seconds"] = round(time.monotonic() - started, 1)
    write_atomically(arguments.out, json.dumps(record) + "\n")
    print(f"Wrote {arguments.out}")
    return 1 if any("error" in case for case in record["cases"]) else 0


if __name__ == "__main__":
    run_main(main)
