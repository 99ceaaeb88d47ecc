"""Millrace itself, through the C ABI.

The arguments are packed once. The Python package packs them on every call, which would take as long
as the shorter kernels do.
"""

from __future__ import annotations

import ctypes

import torch

from millrace import _abi, _call, _library

from .problem import Problem, Solution


def solution(problem: Problem, threads: int) -> Solution:
    """It writes the problem's own outputs, on the default stream."""
    op = getattr(_abi, problem.op.upper())
    tensors = [
        _call.describe(op, name, problem[name], written=name in op.written)
        if name in problem.tensors
        else None
        for name in op.tensors
    ]
    execution = _abi.Exec(struct_size=ctypes.sizeof(_abi.Exec), threads=threads)
    structs = (*tensors, _call._pack(op, problem.options), execution)
    arguments = [None if struct is None else ctypes.byref(struct) for struct in structs]

    def invoke(verb: str, *more: object) -> None:
        if status := getattr(_library.library(), f"millrace_{op.name}_{verb}")(*arguments, *more):
            raise RuntimeError(f"millrace_{op.name}_{verb} returned status {status}")

    size = ctypes.c_size_t()
    invoke("workspace_size", ctypes.byref(size))
    workspace = torch.empty(size.value, dtype=torch.uint8, device=problem.device)

    def run() -> None:
        execution.workspace, execution.workspace_bytes = workspace.data_ptr(), size.value
        invoke("run")

    return run
