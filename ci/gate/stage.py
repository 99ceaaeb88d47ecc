"""Runs this stage of Millrace's GPU gate, and writes its result as <stage>.json.

This file travels inside each bundle, so it uses only the standard library.
"""

from __future__ import annotations

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

SECONDS = 290  # so that a stage ends within five minutes, unpacking included
SHOWN_OF_A_FAILURE = 4000  # characters


def describe_failure(status: int) -> str:
    """A program that crashes prints nothing, so its log would just end."""
    if status < 0:
        return f"killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def run_step(name: str, command: str, folder: Path, out: Path, deadline: float) -> dict[str, Any]:
    search = filter(None, (str(folder / "lib"), os.environ.get("LD_LIBRARY_PATH")))
    environment = {
        **os.environ,
        "LD_LIBRARY_PATH": os.pathsep.join(search),
        "MILLRACE_LIBRARY": str(folder / "lib/libmillrace.so"),
        "MILLRACE_REQUIRE_GPU": "1",
        "RESULTS": str(out),
    }
    started = time.monotonic()
    with subprocess.Popen(
        ["bash", "-euo", "pipefail", "-c", command],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            printed = process.communicate(timeout=deadline - started)[0]
            ending = describe_failure(process.returncode)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            printed = process.communicate()[0]
            ending = "stopped at the stage's time limit"
    log = printed.decode(errors="replace").strip()
    passed = process.returncode == 0
    seconds = round(time.monotonic() - started, 1)
    summary = log.rpartition("\n")[2].strip()
    if not passed:
        summary = f"{summary}; {ending}" if summary else ending
    shown = summary if passed else f"FAILED, {ending}\n{log[-SHOWN_OF_A_FAILURE:]}"
    print(f"{name} ({seconds} s): {shown}", flush=True)
    return {"passed": passed, "seconds": seconds, "summary": summary, "log": log}


def describe_gpus() -> list[str]:
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        return subprocess.check_output(query, text=True).splitlines()
    except (OSError, subprocess.CalledProcessError):
        return []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=Path(), help="the folder for the result")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=int, default=SECONDS, help="when to stop the steps")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    folder = Path(__file__).resolve().parent
    manifest = json.loads((folder / "manifest.json").read_text())

    started = time.monotonic()
    deadline = started + arguments.seconds
    steps: dict[str, Any] = {}
    for commands in manifest["phases"]:
        with ThreadPoolExecutor(arguments.jobs) as pool:
            running = {
                name: pool.submit(run_step, name, command, folder, out, deadline)
                for name, command in commands.items()
            }
        steps |= {name: future.result() for name, future in running.items()}
    result = {
        "stage": manifest["stage"],
        "source_hash": manifest["source_hash"],
        "passed": all(step["passed"] for step in steps.values()),
        "seconds": round(time.monotonic() - started, 1),
        "gpus": describe_gpus(),
        "steps": steps,
    }
    if (record := folder / "record.json").exists():
        result["record"] = json.loads(record.read_text())
    (out / f"{manifest['stage']}.json").write_text(json.dumps(result, indent=1))
    print(f"{manifest['stage']}: {'passed' if result['passed'] else 'FAILED'}")
    return 0 if result["passed"] else 1


if __name__ == "__main__":
    sys.exit(main())
