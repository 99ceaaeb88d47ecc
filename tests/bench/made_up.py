"""Records with made-up times, for testing the tools that read them."""

import json
import statistics

import numpy as np

HOSTILE = '<img src=x onerror="document.title=1"> `a|b` [c](d) @e </script>\n# f \x1b[2J'


def case(name, time_us=100.0, *, noise=0.002, seed=0, copy=3000.0, samples=9, **changes):
    op, dtype = ([*name.split("/"), "f32"])[:2]
    times = (time_us * (1 + noise * np.random.default_rng(seed).normal(size=samples))).tolist()
    median, floor = statistics.median(times), 270_000 / copy
    return {
        "name": name,
        "suite": "applications",
        "op": op,
        "dtype": dtype,
        "tensors": {
            "input": {"dtype": dtype, "shape": [4, 5], "data": "noise"},
            "output": {"dtype": dtype, "shape": [5, 4]},
        },
        "options": {},
        "bytes": 270_000_000,
        "workspace_bytes": 0,
        "checked": True,
        "timing": "calls",
        "calls_per_sample": 10,
        "samples_us": times,
        "time_us": median,
        "floor_us": floor,
        "floors": median / floor,
        "gb_per_s": 270_000 / median,
        **changes,
    }


def failed(name, error="wrong output"):
    kept = ("name", "suite", "op", "dtype", "tensors", "options", "bytes")
    return {**{key: case(name)[key] for key in kept}, "error": error}


def record(cases, *, run=0, device="Made-up GPU", subject="Change something", **changes):
    return {
        "format": "millrace-bench",
        "format_version": 1,
        "started": f"2030-01-01T{run // 60:02}:{run % 60:02}:00Z",
        "seconds": 1,
        "source": {"version": "0.1.0", "commit": f"c{run:09}", "subject": subject},
        "device": {"kind": "cuda", "name": device, "processors": 100},
        "copy": {"bytes": 3_000_000, "samples_us": [1.0], "gb_per_s": 3000.0},
        "cases": cases,
        **changes,
    }


def write(path, cases, **changes):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(record(cases, **changes)))
    return path
