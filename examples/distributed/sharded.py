"""A histogram and a scan of samples that are split among ranks, and into chunks on each rank.

torchrun --standalone --nproc-per-node=2 examples/distributed/sharded.py
"""

from __future__ import annotations

import os
from collections.abc import Sequence

import torch
import torch.distributed as dist
from torch import Tensor

import millrace


def join(rendezvous: str = "env://") -> torch.device:
    """Joins the ranks that torchrun started, on machines that are alike, and picks a device."""
    gpus = torch.cuda.device_count()
    device = torch.device("cpu")
    if gpus:
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]) % gpus)
        torch.cuda.set_device(device)
    # NCCL refuses ranks that share a GPU. Gloo carries their tensors through the host.
    backend = "nccl" if gpus >= int(os.environ["LOCAL_WORLD_SIZE"]) else "gloo"
    rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    dist.init_process_group(backend, rendezvous, rank=rank, world_size=ranks)
    return device


def histogram(chunks: Sequence[Tensor], bins: int, bounds: tuple[float, float]) -> Tensor:
    """The counts of every rank's samples. Each rank gives at least one chunk, even if empty."""
    counts = torch.zeros(bins, dtype=torch.int64, device=chunks[0].device)
    for chunk in chunks:
        millrace.histogram(chunk, bins, bounds, accumulate=True, out=counts)
    dist.all_reduce(counts)
    return counts


def scan(chunks: Sequence[Tensor], combine: str = "sum") -> list[Tensor]:
    """This rank's chunks of the scan along axis 0 of every rank's chunks, taken in order.

    Ranks work at the same time and exchange only their totals, at the price of a second pass.
    """
    _, total = _scan_chunks(chunks, combine, None)
    totals = [torch.empty_like(total) for _ in range(dist.get_world_size())]
    dist.all_gather(totals, total)
    starts = millrace.scan(torch.stack(totals), 0, combine=combine, exclusive=True)
    results, _ = _scan_chunks(chunks, combine, starts[dist.get_rank()])
    return results


def _scan_chunks(
    chunks: Sequence[Tensor], combine: str, carry: Tensor | None
) -> tuple[list[Tensor], Tensor]:
    """The scanned chunks and their total. Each chunk's `final` is the next one's `initial`."""
    results = []
    for chunk in chunks:
        result, carry = millrace.scan(chunk, 0, combine=combine, initial=carry, final=True)
        results.append(result)
    return results, carry


def roll_dice(device: torch.device) -> None:
    """Each rank rolls two dice a million times, and prints what it learns from all the rolls."""
    rank = dist.get_rank()
    torch.manual_seed(rank)
    chunks = torch.randint(1, 7, (1_000_000, 2), device=device).split(300_000)
    faces = histogram(chunks, 6, (0.5, 6.5)).tolist()
    sums = scan(chunks)[-1][-1].tolist()
    print(f"rank {rank} ({dist.get_backend()}, {device}): faces {faces}, sums so far {sums}")


if __name__ == "__main__":
    roll_dice(join())
    dist.destroy_process_group()
