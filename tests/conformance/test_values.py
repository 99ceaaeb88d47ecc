"""Every dtype combination and enum value of the spec, on drawn shapes, strides and options."""

import math
from contextlib import contextmanager

import pytest
import torch
from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis import strategies as st

from millrace._abi import OPS

from .call import Placement
from .case import TAPE_BYTES
from .cases import LANDMARKS, SHARES, build, seeded_call
from .tolerances import Bits, check

LANDMARK_SHARE = 1 / 10_000  # of the cases, for each: they take as long as a hundred others
BATCH_BYTES = 32 << 20  # of tensors, after which no more cases join a batch


def variants():
    """Each test pins one thing that the spec lists, so none can go without cases."""
    for op in OPS:
        pinned = {"-".join(map(str, row)): {"dtypes": row} for row in op.dtypes}
        for name, kind in op.kinds.items():
            if isinstance(kind, dict):
                pinned |= {value: {name: value} for value in kind}
        share = SHARES[op.name] / sum(SHARES.values()) / len(pinned)
        for name, pins in pinned.items():
            yield pytest.param(op, pins, share, id=f"{op.name}-{name}")
        for name, pins in LANDMARKS.get(op.name, {}).items():
            yield pytest.param(op, pins, LANDMARK_SHARE, id=f"{op.name}-{name}".replace(" ", "_"))


@contextmanager
def blaming(*calls):
    try:
        yield
    except (AssertionError, RuntimeError) as error:
        raise AssertionError(f"{error} in {' or '.join(map(str, calls))}") from error


def conform(cases, device):
    """Loads all, runs all and fetches all, and leaves the device to it while the oracles work.

    Each switch between copies and kernels waits for a turn on a card that other processes share,
    which takes longer than a case does.
    """
    pairs = []
    for call, _ in cases:
        with blaming(call):
            size = call.workspace_bytes(device)
            pairs.append([Placement(call, device, size, moved=moved) for moved in (False, True)])
    for plain, moved in pairs:
        with blaming(plain.call):
            plain.run(threads=1)
            moved.run(threads=2 + sum(t.shift for t in moved.call.tensors.values()) % 6)
    fetches = [[placement.fetch() for placement in pair] for pair in pairs]
    wanted = [oracle() for _, oracle in cases]
    if device == "cuda":
        with blaming(*(call for call, _ in cases)):  # a fault cannot tell whose kernel it was
            torch.cuda.synchronize()
    for (call, _), outputs, (plain, moved) in zip(cases, wanted, fetches, strict=True):
        with blaming(call):
            results, moved_results = plain(), moved()
            for name, got in results.items():
                dtype = call.tensors[name].dtype
                check(name, got, dtype, outputs[name])
                check(f"moved {name}", moved_results[name], dtype, Bits(got))


def batches(cases):
    batch, size = [], 0
    for call, wanted in cases:
        batch.append((call, wanted))
        size += sum(sum(tensor.span()) for tensor in call.tensors.values())
        if size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


@pytest.mark.parametrize(("op", "pins", "share"), list(variants()))
def test_op(request, record_property, device, op, pins, share):
    option = request.config.getoption
    pins = {"budget": option("budget"), **pins} if option("budget") else pins

    def draw(consume):
        @seed(f"{option('seed')} {op.name} {pins}")
        @settings(
            max_examples=math.ceil(option("cases") * share),
            phases=[Phase.generate, Phase.shrink],
            database=None,
            deadline=None,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        @given(st.binary(min_size=TAPE_BYTES, max_size=TAPE_BYTES))
        def run(tape):
            assume(any(tape))  # Hypothesis would start every test on the same trivial case
            consume(tape)

        run()

    tapes = []
    draw(tapes.append)
    try:
        for batch in batches(build(op, tape, pins) for tape in tapes):
            conform(batch, device)
    except AssertionError:
        if not option("no_shrink"):  # the same tapes again, one at a time
            draw(lambda tape: conform([build(op, tape, pins)], device))
        raise
    record_property(f"cases on {device}", len(tapes))


@pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)
def test_the_builder_uses_every_tensor_and_option(op):
    calls = [seeded_call(op, number, {"budget": 8}) for number in range(100)]
    assert {name for call in calls for name in call.tensors} == set(op.tensors)
    for name in op.kinds:
        assert len({str(call.options.get(name)) for call in calls}) > 1, name
