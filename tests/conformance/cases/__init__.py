"""A module for each family, with a builder that is named after each of its ops.

A builder fills in a Case, and returns a function that gives what is wanted. A module may also have
SHARES and LANDMARKS, both by op.
"""

import importlib
import pkgutil
import random

from millrace._abi import OPS

from ..case import TAPE_BYTES, Case, Unfit

FAMILIES = [importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)]


def _gathered(table):
    return {op: item for family in FAMILIES for op, item in getattr(family, table, {}).items()}


BUILDERS = {op.name: getattr(f, op.name) for f in FAMILIES for op in OPS if hasattr(f, op.name)}
# Each op's weight in the number of cases: more for more kernels and options.
SHARES = {op.name: 4 for op in OPS} | _gathered("SHARES")
# Pins that reach the planners' paths which drawn sizes seldom or never do, by op and then by name.
LANDMARKS = _gathered("LANDMARKS")


def build(op, tape, pins, salt=0):
    assert op.name in BUILDERS, f"no module of tests/conformance/cases defines {op.name}(case)"
    for _ in range(100):
        case = Case(op, tape, pins, salt)
        try:
            return case.call, BUILDERS[op.name](case)
        except Unfit:
            tape = random.Random(tape).randbytes(TAPE_BYTES)
    raise Unfit(f"no call of {op.name} fits {pins}")


def seeded_call(op, seed, pins, salt=0):
    return build(op, random.Random(f"{op.name} {seed}").randbytes(TAPE_BYTES), pins, salt)[0]
