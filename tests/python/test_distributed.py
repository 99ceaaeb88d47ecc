"""examples/distributed, with its ranks as processes on loopback."""

import contextlib
import io
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.distributed as dist
import torch.multiprocessing

EXAMPLE = Path(__file__).parents[2] / "examples/distributed"
ROWS = 100_003


def check_shards(sharded, device, cuts):
    """Every rank makes all the samples, so that it can compare its part with the whole."""
    torch.manual_seed(0)
    whole = torch.randint(-50, 51, (ROWS, 3))
    rising = whole + torch.arange(ROWS)[:, None] % 70_000 // 100 - 1000  # peaks in both halves

    def mine(x):
        return x.tensor_split(cuts)[dist.get_rank()]

    def chunks(x):
        return mine(x).to(device).split(20_000)

    counts = sharded.histogram(chunks(whole / 8), 37, (-5, 6))
    assert counts.device == device
    assert counts.tolist() == np.histogram(whole.numpy() / 8, 37, (-5, 6))[0].tolist()
    for samples, combine, expected in [
        (whole, "sum", whole.cumsum(0)),
        (whole > 0, "sum", (whole > 0).cumsum(0)),
        (whole.half(), "sum", whole.cumsum(0).half()),  # exact in f32, and rounded once
        (rising.float(), "max", rising.float().cummax(0).values),
    ]:
        result = torch.cat(sharded.scan(chunks(samples), combine))
        assert result.device == device
        np.testing.assert_array_equal(result.cpu().numpy(), mine(expected).numpy(), strict=True)


def check_dice(sharded, device):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        sharded.roll_dice(device)
    faces, sums = map(json.loads, re.findall(r"\[.*?\]", printed.getvalue()))
    assert sum(faces) == 2_000_000 * dist.get_world_size()
    if dist.get_rank() == dist.get_world_size() - 1:
        assert sum(sums) == np.dot(faces, range(1, 7))


def run_rank(rank, ranks, rendezvous, expected):
    import sharded

    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank))
    device = sharded.join(rendezvous)
    assert (device.type, dist.get_backend()) == expected
    for cut in (ROWS // 3, 0, ROWS):  # uneven shards, then each rank's empty
        check_shards(sharded, device, [cut] * (ranks - 1))
    check_dice(sharded, device)
    dist.destroy_process_group()


@pytest.mark.parametrize("ranks", [1, 2])
def test_shards_give_the_unsharded_result(ranks, device, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    for name in ("WORLD_SIZE", "LOCAL_WORLD_SIZE"):
        monkeypatch.setenv(name, str(ranks))
    for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
        monkeypatch.setenv(name, "lo")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # as torchrun does
    if device == "cpu":
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    backend = "nccl" if device == "cuda" and torch.cuda.device_count() >= ranks else "gloo"
    arguments = (ranks, (tmp_path / "rendezvous").as_uri(), (device, backend))
    torch.multiprocessing.spawn(run_rank, arguments, nprocs=ranks)
