"""CUB, through the small library that cub.cu builds into beside the harness."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Any

import torch

from ..tools.run import harness
from .problem import Peer, Problem, Solution

LIBRARY = "libmillrace_cub_peer.so"


def _solution(function: Any, source: torch.Tensor, like: torch.Tensor, *more: object) -> Solution:
    result, size = torch.empty_like(like), ctypes.c_size_t()
    pointers = (ctypes.c_void_p(tensor.data_ptr()) for tensor in (source, result))
    arguments = (ctypes.byref(size), *pointers, source.numel(), *more)

    def call(workspace: int | None) -> torch.Tensor:
        if status := function(ctypes.c_void_p(workspace), *arguments):
            raise RuntimeError(f"CUDA error {status}")
        return result

    call(None)
    workspace = torch.empty(size.value, dtype=torch.uint8, device=source.device)
    return lambda: call(workspace.data_ptr())


def _solutions(library: ctypes.CDLL, problem: Problem) -> Iterator[Solution]:
    source, *others = problem.tensors.values()
    options = problem.options
    kind = {"scan": "scan", "histogram": "histogram", "bincount": "histogram"}.get(problem.op)
    function = getattr(library, f"{kind}_{str(source.dtype).removeprefix('torch.')}", None)
    if function is None or len(others) != 1 or source.ndim != 1 or source.numel() >= 2**31:
        return
    result = others[0]
    if kind == "histogram" and result.dtype == torch.int32:
        ends = options.get("lower", 0), options.get("upper", len(result))
        yield _solution(function, source, result, len(result), *map(ctypes.c_double, ends))
    is_plain_sum = options.get("combine", "sum") == "sum" and not (
        options.get("exclusive") or options.get("reverse")
    )
    if kind == "scan" and is_plain_sum and result.dtype == source.dtype:
        yield _solution(function, source, result)


def peer(device: str) -> Peer | None:
    path = harness().with_name(LIBRARY).resolve()
    if device != "cuda" or not path.exists():
        return None
    library = ctypes.CDLL(path)
    number = library.version()
    version = f"{number // 100_000}.{number // 100 % 1000}.{number % 100}"
    return Peer(version, lambda problem: _solutions(library, problem))
