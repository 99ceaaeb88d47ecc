"""Millrace itself, through the C ABI.

The arguments are packed once. The Python package packs them on every call, which would take as long
as the shorter kernels do.
"""

from __future__ import annotations

import ctypes
import functools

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

    def bind(verb: str, *more: object) -> Solution:
        name = f"millrace_{op.name}_{verb}"
        call = functools.partial(getattr(_library.library(), name), *arguments, *more)

        def invoke() -> None:
            if status := call():
                raise RuntimeError(f"{name} returned status {status}")

        return invoke

    size = ctypes.c_size_t()
    bind("workspace_size", ctypes.byref(size))()
    workspace = torch.empty(size.value, dtype=torch.uint8, device=problem.device)
    execution.workspace, execution.workspace_bytes = workspace.data_ptr(), size.value
    execution.owner = workspace  # which then lives as long as the call does
    return bind("run")
