"""CuPy, and cuBLAS through it. Both share PyTorch's memory and its default stream."""

from __future__ import annotations

import importlib.util
from collections.abc import Iterator
from typing import Any

import torch

from .problem import Peer, Problem, Solution
from .with_numpy import counting


def _arrays(problem: Problem) -> dict[str, Any]:
    import cupy

    return {name: cupy.from_dlpack(tensor) for name, tensor in problem.tensors.items()}


def _cupy_solutions(problem: Problem) -> Iterator[Solution]:
    import cupy

    options = problem.options
    if any(tensor.dtype == torch.bfloat16 for tensor in problem.tensors.values()):
        return
    if "counts" in problem.tensors:
        yield counting(cupy, problem, _arrays(problem))
    if not problem.has_only("input", "output"):
        return
    x, out = _arrays(problem).values()
    if problem.op == "permute":
        yield lambda: cupy.ascontiguousarray(x.transpose(options.get("perm")))
    scan = {"sum": cupy.cumsum, "prod": cupy.cumprod}.get(options.get("combine", "sum"))
    if (
        problem.op == "scan"
        and scan
        and not options.get("exclusive")
        and not options.get("reverse")
    ):
        yield lambda: scan(x, options["axis"], out.dtype)
        if x.ndim == 1:  # only without an axis does it hand over to CUB
            yield lambda: scan(x, dtype=out.dtype)


def _cublas_solutions(problem: Problem) -> Iterator[Solution]:
    from cupy import cublas

    if problem.op != "permute" or problem.options.get("perm", [1, 0]) != [1, 0]:
        return
    if problem["input"].ndim != 2 or problem["input"].dtype not in (torch.float32, torch.float64):
        return
    # cuBLAS is column-major, so it sees each matrix as its transpose.
    x, out = (array.T for array in _arrays(problem).values())
    result = out.copy(order="F")
    yield lambda: cublas.geam("T", "N", 1, x, 0, result, out=result).T


def _has_cupy(device: str) -> bool:
    return device == "cuda" and importlib.util.find_spec("cupy") is not None


def cupy_peer(device: str) -> Peer | None:
    if not _has_cupy(device):
        return None
    import cupy

    return Peer(cupy.__version__, _cupy_solutions)


def cublas_peer(device: str) -> Peer | None:
    if not _has_cupy(device):
        return None
    from cupy.cuda import cublas
    from cupy.cuda import device as cuda_device

    return Peer(str(cublas.getVersion(cuda_device.get_cublas_handle())), _cublas_solutions)
