"""A record's case as PyTorch tensors, with the harness's patterns of data."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional

DTYPES = {
    **{f"i{bits}": getattr(torch, f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": getattr(torch, f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": getattr(torch, f"float{bits}") for bits in (16, 32, 64)},
    **{f"any{bits}": getattr(torch, f"int{bits}") for bits in (8, 16, 32, 64)},
    "any128": torch.complex128,
    "bf16": torch.bfloat16,
    "bool": torch.bool,
}
ZOOMS = {"magnify": 1 / 3, "zoom_in": 0.01, "zoom_out": 100.0, "collapse": 0.0}
OCTAVES = 100
FEW_VALUES = {"four_values": 4, "twelve_values": 12}


class Problem:
    def __init__(self, case: Mapping[str, Any], device: str) -> None:
        self.op: str = case["op"]
        self.options: Mapping[str, Any] = case["options"]
        self.device = device
        self.tensors = {name: self._allocate(each) for name, each in case["tensors"].items()}
        patterns = {name: each["data"] for name, each in case["tensors"].items() if "data" in each}
        self.inputs = {name: self.tensors[name] for name in patterns}
        self.outputs = [tensor for name, tensor in self.tensors.items() if name not in patterns]
        torch.manual_seed(0)
        for name, pattern in patterns.items():
            self.tensors[name].copy_(self._values(name, pattern))

    def __getitem__(self, name: str) -> torch.Tensor:
        return self.tensors[name]

    def has_only(self, *names: str) -> bool:
        """Whether these are all of its tensors."""
        return set(self.tensors) == set(names)

    def _allocate(self, tensor: Mapping[str, Any]) -> torch.Tensor:
        shape, offset = tensor["shape"], tensor.get("offset", 0)
        memory = torch.zeros(
            offset + math.prod(shape), dtype=DTYPES[tensor["dtype"]], device=self.device
        )
        if "strides" in tensor:
            return memory.as_strided(shape, tensor["strides"], offset)
        return memory[offset:].view(shape)

    def _values(self, name: str, pattern: str) -> torch.Tensor:
        like = self.tensors[name]
        if name == "grid":
            return self._grid(pattern)
        if name == "theta":
            return self._transform(pattern, like.shape[1]).expand(like.shape)
        if pattern != "noise":
            return self._samples(pattern, like)
        if like.is_floating_point() or like.is_complex():
            return 2 * torch.rand(like.shape, device=self.device) - 1
        return torch.randint(
            2 if like.dtype == torch.bool else 2**31, like.shape, device=self.device
        )

    def _samples(self, pattern: str, like: torch.Tensor) -> torch.Tensor:
        bins = self.outputs[0].shape[-1]
        unit = torch.rand(like.shape, device=self.device)
        if pattern == "normal":
            unit.normal_(0.5, 1 / 8)
        elif pattern == "constant":
            unit.fill_(0.5)
        elif pattern == "zipf":
            unit = ((unit * math.log(bins + 1)).exp().floor() - 0.5) / bins
        elif pattern == "sorted":
            unit = unit.sort(-2 if self.op == "histogramdd" else -1).values
        elif pattern == "octaves":
            unit = (-OCTAVES * unit).exp2()
        elif count := FEW_VALUES.get(pattern):
            unit = torch.rand(count, device=self.device)[(unit * count).long()]
        if like.is_floating_point():
            return unit
        scale = min(bins, torch.iinfo(like.dtype).max + 1)
        return (unit * scale).clamp(0, scale - 1)

    def _transform(self, pattern: str, rank: int) -> torch.Tensor:
        theta = torch.eye(rank, rank + 1) * ZOOMS.get(pattern, 1)
        if pattern == "rotate":
            cosine, sine = math.cos(math.pi / 6), 0.5
            theta[:2, :2] = torch.tensor([[cosine, -sine], [sine, cosine]])
        return theta.to(self.device)

    def _grid(self, pattern: str) -> torch.Tensor:
        batch, *points, rank = self["grid"].shape
        if pattern == "random":
            return 2 * torch.rand(self["grid"].shape, device=self.device) - 1
        theta = self._transform(pattern, rank).expand(batch, -1, -1)
        aligned = self.options.get("align_corners", False)
        grid = functional.affine_grid(theta, [batch, 1, *points], align_corners=aligned)
        if pattern != "flow":
            return grid
        lattice = torch.randn(batch, rank, *(n // 32 + 2 for n in points), device=self.device)
        mode = "bilinear" if rank == 2 else "trilinear"
        pixels = 4 * functional.interpolate(lattice, points, mode=mode, align_corners=True)
        extents = torch.tensor(self["input"].shape[:1:-1], device=self.device)
        return grid + pixels.movedim(1, -1) * 2 / extents


# One way to solve a problem. It returns the output, or a tuple of them, as anything with DLPack.
Solution = Callable[[], Any]


@dataclass(frozen=True)
class Peer:
    version: str
    # Every way that it has of solving the problem, which may be none. The fastest counts.
    solutions: Callable[[Problem], Iterable[Solution]]
