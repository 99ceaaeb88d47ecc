import math

from ..tolerances import Bits

SHARES = {"permute": 10, "transpose_in_place": 2, "select": 3}


def _shape(case, rank):
    if rank <= 8:
        return case.sometimes_empty(case.shape(rank, case.budget))
    twos = min(rank, int(math.log2(case.budget)) - 1)
    return case.shuffled([3] + [2] * (twos - 1) + [1] * (rank - twos))


def permute(case):
    rank = case.choice([2, 2, 3, 3, 4, 4, 5, 6, case.integer(0, 8), case.integer(9, 32)])
    x = case.input("input", case.bits("input", _shape(case, rank)), is_image=rank > 2)
    perm = case.shuffled(range(rank))
    case.options["perm"] = [case.axis(axis, rank) for axis in perm]
    if case.chance(0.25):
        perm, case.options["perm"] = range(rank)[::-1], []
    case.output("output", x.transpose(perm).shape)
    return lambda: {"output": Bits(x.transpose(perm))}


def transpose_in_place(case):
    side = case.shape(1, math.isqrt(case.budget) * case.uniform(0.5, 1.5))
    shape = case.choice([side * 2, _shape(case, 2)])
    x = case.input("matrix", case.bits("matrix", shape), is_dense=True)
    return lambda: {"matrix": Bits(x.T.reshape(shape))}


def select(case):
    shape = _shape(case, case.choice([2, 2, 3, 3, 4, case.integer(1, 8)]))
    axis = case.integer(0, len(shape) - 1)
    shape[axis] = case.choice([2, 3, max(shape[axis], 1)])
    index = case.integer(0, shape[axis] - 1)
    case.options.update(axis=case.axis(axis, len(shape)), index=case.axis(index, shape[axis]))
    x = case.input("input", case.bits("input", shape))
    case.output("output", shape[:axis] + shape[axis + 1 :])
    return lambda: {"output": Bits(x.take(index, axis))}
