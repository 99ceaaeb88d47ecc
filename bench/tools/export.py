"""Prints a record as the JSON that another tracker takes. Failed cases are left out."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from .command import run_main
from .record import Json, Record, is_launch_bound, read


def github_action_benchmark(record: Record) -> object:
    """For its `customSmallerIsBetter` tool."""
    return [
        {
            "name": name,
            "unit": "us",
            "value": case["time_us"],
            "range": f"± {(max(case['samples_us']) - min(case['samples_us'])) / 2:.3g}",
            "extra": f"{case['floors']:.3f} floors, {case['gb_per_s']:.0f} GB/s on {record.device}",
        }
        for name, case in record.measured.items()
    ]


def _metric(case: Json, per_microsecond: float) -> dict[str, float]:
    times = case["time_us"], min(case["samples_us"]), max(case["samples_us"])
    keys = "value", "lower_value", "upper_value"
    return {key: time * per_microsecond for key, time in zip(keys, times, strict=True)}


def bencher(record: Record) -> object:
    """The Bencher Metric Format, whose built-in latency is in nanoseconds."""
    return {
        name: {"latency": _metric(case, 1000)}
        | ({} if is_launch_bound(case) else {"floors": _metric(case, 1 / case["floor_us"])})
        for name, case in record.measured.items()
    }


FORMATS: dict[str, Callable[[Record], object]] = {
    "github-action-benchmark": github_action_benchmark,
    "bencher": bencher,
}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run export", description=__doc__, allow_abbrev=False)
    parser.add_argument("format", choices=FORMATS)
    parser.add_argument("record", type=Path)
    arguments = parser.parse_args(argv)
    print(json.dumps(FORMATS[arguments.format](read(arguments.record)), indent=1))
    return 0


if __name__ == "__main__":
    run_main(main)
