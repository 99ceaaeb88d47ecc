"""Random problems on the GPU against the CPU path, at sizes that reach every kind of tile."""

import math
import os
import random

import pytest
import torch

import millrace

# One rounding of the result on each device, and the roundings of the sums before it.
TOLERANCES = {
    torch.float16: 2**-9,
    torch.bfloat16: 2**-6,
    torch.float32: 2**-17,
    torch.float64: 2**-44,
}
SEEDS = int(os.environ.get("MILLRACE_TEST_SEEDS", "4"))


def random_size(rng, most):
    size = round(math.exp(rng.uniform(0, math.log(most))))
    return -(-size // 4) * 4 if rng.random() < 0.4 else size


def random_problem(rng):
    rank = rng.choice([1, 2, 2, 2, 3])
    while True:
        outer = (random_size(rng, 40), rng.choice([1, 3, random_size(rng, 1000)]))
        source = [random_size(rng, [50_000, 1500, 100][rank - 1]) for _ in range(rank)]
        ratios = [rng.choice([2, 0.5, 1, math.exp(rng.gauss(0, 1.5))]) for _ in source]
        target = [max(round(n * ratio), 1) for n, ratio in zip(source, ratios, strict=True)]
        if math.prod(outer) * math.prod(map(max, source, target)) < 2 ** rng.choice([16, 23]):
            break
    options = {"mode": rng.choice(["nearest", "nearest_exact", "area", "linear", "cubic"])}
    if options["mode"] in ("linear", "cubic"):
        options |= rng.choice([{}, {"align_corners": True}, {"antialias": True}])
    if rng.random() < 0.3 and all(n * k >= 1 for n, k in zip(source, ratios, strict=True)):
        options["scale"] = ratios
        target = [math.floor(n * k) for n, k in zip(source, ratios, strict=True)]
    return (*outer, *source), (*outer, *target), options


def place(rng, shape, dtype, channels_last):
    """An uninitialised GPU tensor, which may be offset or cropped from a larger one."""
    order = [0, *range(2, len(shape)), 1] if channels_last else list(range(len(shape)))
    is_cropped = rng.random() < 0.2
    padded = [shape[axis] + is_cropped * rng.choice([0, 1, 4]) for axis in order]
    offset = rng.choice([0, 0, 0, 1, 2])
    memory = torch.empty(offset + math.prod(padded), dtype=dtype, device="cuda")[offset:]
    whole = memory.view(padded).movedim(list(range(len(shape))), order)
    return whole[tuple(slice(n) for n in shape)]


@pytest.mark.gpu
@pytest.mark.parametrize("seed", range(SEEDS))
def test_devices_agree(seed):
    rng = random.Random(seed)
    for _ in range(50):
        source, target, options = random_problem(rng)
        dtype = rng.choice([*TOLERANCES, torch.uint8])
        is_backward = dtype != torch.uint8 and rng.random() < 0.5
        op = millrace.resize_backward if is_backward else millrace.resize
        if is_backward:
            source, target = target, source
        size = target[2:] if is_backward or "scale" not in options else None
        channels_last = rng.random() < 0.5
        x = place(rng, source, dtype, channels_last)
        x.random_(256) if dtype == torch.uint8 else x.uniform_(0, 1)
        out = place(rng, target, dtype, channels_last != (rng.random() < 0.1))
        out.fill_(77 if dtype == torch.uint8 else math.nan)

        got = op(x, size, out=out, **options).double()
        wanted = op(x.cpu(), size, **options).cuda().double()
        # Cubic weights cancel, so errors are relative to the largest result, or to the inputs.
        bound = 1 if dtype == torch.uint8 else TOLERANCES[dtype] * max(wanted.max().item(), 1)
        problem = (op.__name__, dtype, source, x.stride(), target, out.stride(), options)
        assert (got - wanted).abs().max().item() <= bound, problem
