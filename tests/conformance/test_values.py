"""Every dtype combination and enum value of the spec, on drawn shapes, strides and options."""

import math

import pytest
from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis import strategies as st

from millrace._abi import OPS

from .call import Placement
from .case import TAPE_BYTES
from .cases import BUILDERS, LANDMARKS, build, seeded_call
from .tolerances import Bits, check

LANDMARK_SHARE = 1 / 10_000  # of the cases, for each: they take as long as a hundred others


def variants():
    """Each test pins one thing that the spec lists, so none can go without cases."""
    total = sum(share for _, share in BUILDERS.values())
    for op in OPS:
        pinned = {"-".join(map(str, row)): {"dtypes": row} for row in op.dtypes}
        for name, kind in op.kinds.items():
            if isinstance(kind, dict):
                pinned |= {value: {name: value} for value in kind}
        share = BUILDERS[op.name][1] / total / len(pinned)
        for name, pins in pinned.items():
            yield pytest.param(op, pins, share, id=f"{op.name}-{name}")
        for name, pins in LANDMARKS.get(op.name, {}).items():
            yield pytest.param(op, pins, LANDMARK_SHARE, id=f"{op.name}-{name}".replace(" ", "_"))


def conform(call, wanted, device, threads):
    size = call.workspace_bytes(device)
    placements = [Placement(call, device, size, moved=moved) for moved in (False, True)]
    placements[0].run(threads=1)
    placements[1].run(threads=threads)
    wanted = wanted()  # while the device works
    results, moved_results = (placement.results() for placement in placements)
    for name, got in results.items():
        dtype = call.tensors[name].dtype
        check(name, got, dtype, wanted[name])
        check(f"moved {name}", moved_results[name], dtype, Bits(got))


@pytest.mark.parametrize(("op", "pins", "share"), list(variants()))
def test_op(request, record_property, device, op, pins, share):
    option = request.config.getoption
    pins = {"budget": option("budget"), **pins} if option("budget") else pins
    passed = []

    @seed(f"{option('seed')} {op.name} {pins}")
    @settings(
        max_examples=math.ceil(option("cases") * share),
        phases=[Phase.generate] + [Phase.shrink] * (not option("no_shrink")),
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.binary(min_size=TAPE_BYTES, max_size=TAPE_BYTES))
    def run(tape):
        assume(any(tape))  # Hypothesis would start every test on the same trivial case
        call, wanted = build(op, tape, pins)
        try:
            conform(call, wanted, device, threads=2 + tape[-1] % 6)
        except (AssertionError, RuntimeError) as error:
            raise AssertionError(f"{error} in {call}") from error
        passed.append(tape)

    run()
    record_property(f"cases on {device}", len(passed))


@pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)
def test_the_builder_uses_every_tensor_and_option(op):
    calls = [seeded_call(op, number, {"budget": 8}) for number in range(100)]
    assert {name for call in calls for name in call.tensors} == set(op.tensors)
    for name in op.kinds:
        assert len({str(call.options.get(name)) for call in calls}) > 1, name
