"""The benchmark's table of ops, and its workloads for every op and dtype."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..model import Op, Spec
from ..render import Output, Templates

SMALL_BYTES = 256 << 10  # so little that a call's time is that of its launch


def _workloads(op: Op) -> Iterator[dict[str, object]]:
    """A large and a small workload for each instantiation."""
    given = {key: value for key, value in vars(op.benchmark).items() if value}
    for unit in op.units:
        label = "_".join(dict.fromkeys(unit))
        shared = {"op": op.name, "dtype": dict(zip(op.instantiate, unit, strict=True)), **given}
        yield {"name": f"{op.name}/{label}/large", **shared}
        yield {
            "name": f"{op.name}/{label}/small",
            **shared,
            "max_bytes": SMALL_BYTES,
            "graph": True,
        }


def emit(spec: Spec) -> Iterator[Output]:
    templates = Templates("bench", json=json.dumps)
    workloads = [workload for op in spec.ops for workload in _workloads(op)]
    yield templates.render("ops.cpp.j2", "generated/bench/ops.cpp", spec=spec)
    yield templates.render("dtypes.json.j2", "generated/bench/dtypes.json", workloads=workloads)
