"""NumPy, on PyTorch's memory. It uses one thread, whatever the others are given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch

from .problem import Peer, Problem, Solution

SCANS: dict[str, np.ufunc] = {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "logsumexp": np.logaddexp,
}


def counting(module: Any, problem: Problem, arrays: Mapping[str, Any]) -> Solution:
    """`module` is NumPy, or a library that copies its interface."""
    options = problem.options
    x, weights, bins = arrays["samples"], arrays.get("weights"), arrays["counts"].shape
    if problem.op == "bincount":
        return lambda: module.bincount(x, weights, bins[0])
    if problem.op == "histogram":
        ends = options["lower"], options["upper"]
        return lambda: module.histogram(x, bins[0], ends, weights=weights)[0]
    ranges = list(zip(options["lower"], options["upper"], strict=True))
    return lambda: module.histogramdd(x, bins, ranges, weights=weights)[0]


def _scan(options: Mapping[str, Any], x: Any, out: Any) -> Iterator[Solution]:
    """The options are views, so each takes one pass."""
    combine = SCANS[options.get("combine", "sum")]
    step = -1 if options.get("reverse") else 1
    source, target = (np.moveaxis(array, options["axis"], 0)[::step] for array in (x, out))
    if options.get("exclusive"):
        if combine.identity is None:
            return
        target[0] = combine.identity
        source, target = source[:-1], target[1:]

    def solution() -> Any:
        combine.accumulate(source, 0, out.dtype, target)
        return out

    yield solution


def _solutions(problem: Problem) -> Iterator[Solution]:
    if any(tensor.dtype == torch.bfloat16 for tensor in problem.tensors.values()):
        return
    options = problem.options
    arrays = {name: tensor.numpy() for name, tensor in problem.tensors.items()}
    if "counts" in arrays:
        yield counting(np, problem, arrays)
    elif problem.op == "minmax":
        x, shape = arrays["samples"], arrays["range"].shape
        axis = len(shape) - 2
        yield lambda: np.stack([x.min(axis), x.max(axis)], -1).reshape(shape)
    elif problem.op == "permute":
        yield arrays["input"].transpose(options.get("perm") or None).copy
    elif problem.op == "select":
        yield lambda: arrays["input"].take(options.get("index", 0), options["axis"])
    elif problem.op == "scan" and problem.has_only("input", "output"):
        yield from _scan(options, arrays["input"], np.empty_like(arrays["output"]))


def peer(device: str) -> Peer | None:
    return Peer(np.__version__, _solutions) if device == "cpu" else None
