"""Writes random workloads of every op, to find the shapes that nobody tuned for."""

from __future__ import annotations

import argparse
import json
import math
import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from codegen.load import load
from codegen.model import Op

from .command import BUILD, ROOT, InputError, run_main, write_atomically

Workload = dict[str, Any]

LEAST_BYTES, MOST_BYTES = 4 << 10, 2 << 30
MOST_CASES = 3000  # which fit the 1 MiB of a workload file
FLOATS = ("f16", "bf16", "f32", "f64")
GRIDS = ("flow", "rotate", "random", "magnify", "zoom_in", "zoom_out", "collapse")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(max(low, high))))

    def size_near(self, size: float) -> int:
        """A power of two, an odd number, a prime or just a whole number."""
        whole = max(round(size), 1)
        kind = self.randrange(4)
        if kind == 0:
            return 1 << round(math.log2(whole))
        if kind == 1:
            return whole | 1
        while kind == 2 and any(whole % d == 0 for d in range(2, math.isqrt(whole) + 1)):
            whole += 1
        return whole

    def size(self, low: float, high: float) -> int:
        return self.size_near(self.log_uniform(low, high))

    def shape(self, elements: float, rank: int) -> list[int]:
        """Half of the shapes have sides that are much alike. The others have any aspect ratio."""
        is_even = self.chance(0.5)
        weights = [self.uniform(0.8, 1) if is_even else self.expovariate(1) for _ in range(rank)]
        return [self.size_near(max(elements, 1) ** (each / sum(weights))) for each in weights]


# The rest of a workload, given its dtypes and about how many elements its largest tensor has.
Drawer = Callable[[Dice, Mapping[str, str], float], Workload]


def _images(dice: Dice, elements: float, rank: int, most_ratio: float) -> Workload:
    channels = dice.size(1, min(1000, elements / 16))
    batch = dice.size(1, min(256, elements / channels / 16))
    larger = dice.shape(elements / channels / batch, rank)
    ratio = dice.choice([1, 2, dice.log_uniform(1, most_ratio)])
    smaller = [max(round(side / ratio), 1) for side in larger]
    source, target = dice.sample([larger, smaller], 2)
    sizes = {"N": batch, "C": channels, "source": source, "target": target}
    return {"sizes": sizes, "channels_last": dice.chance(0.4)}


def _resize(dice: Dice, dtypes: Mapping[str, str], elements: float) -> Workload:
    filters = ["linear", "cubic", "area"] if dtypes["T"] in (*FLOATS, "u8") else []
    options: dict[str, Any] = {"mode": dice.choice(["nearest", "nearest_exact", *filters])}
    if options["mode"] in ("linear", "cubic") and dice.chance(0.5):
        options[dice.choice(["align_corners", "antialias"])] = True
    return _images(dice, elements, dice.choice([1, 2, 2, 2, 3]), 8) | {"options": options}


def _sampling(tensor: str, patterns: list[str]) -> Drawer:
    def draw(dice: Dice, _: Mapping[str, str], elements: float) -> Workload:
        options = {
            "mode": dice.choice(["nearest", "linear", "linear", "cubic"]),
            "padding": dice.choice(["zeros", "border", "reflection"]),
            "align_corners": dice.chance(0.5),
        }
        data = {tensor: dice.choice(patterns)}
        return _images(dice, elements, dice.choice([2, 2, 3]), 3) | {
            "options": options,
            "data": data,
        }

    return draw


def _affine_grid(dice: Dice, _: Mapping[str, str], elements: float) -> Workload:
    rank = dice.choice([2, 2, 3])
    batch, *target = dice.shape(elements / rank, 1 + rank)
    return {"sizes": {"N": batch, "target": target}, "options": {"align_corners": dice.chance(0.5)}}


def _counting(most_dims: int | None) -> Drawer:
    def draw(dice: Dice, dtypes: Mapping[str, str], elements: float) -> Workload:
        dims = dice.randint(1, most_dims or 1)
        batch = [dice.size(2, min(1000, elements / 64))] if dice.chance(0.15) else []
        samples = dice.size_near(elements / dims / math.prod(batch))
        bins = dice.shape(dice.log_uniform(2, min(samples, 1 << 24)), dims)
        return {
            "sizes": {"batch": batch, "n": samples, "bins": bins if most_dims else bins[0]},
            "with": ["weights"] if "W" in dtypes else [],
            "data": {"samples": dice.choice(["uniform", "normal", "zipf", "constant"])},
        }

    return draw


def _minmax(dice: Dice, _: Mapping[str, str], elements: float) -> Workload:
    batch = [dice.size(2, elements / 16)] if dice.chance(0.4) else []
    point = [dice.randint(1, 8)] if dice.chance(0.4) else []
    samples = dice.size_near(elements / math.prod(batch + point))
    return {"sizes": {"batch": batch, "n": samples, "point": point}}


def _axis_among_others(dice: Dice, elements: float) -> Workload:
    has_outer, has_inner = dice.chance(0.7), dice.chance(0.5)
    shape = dice.shape(elements, 1 + has_outer + has_inner)
    return {"outer": shape[:has_outer], "B": shape[has_outer], "inner": shape[has_outer + 1 :]}


def _scan(dice: Dice, dtypes: Mapping[str, str], elements: float) -> Workload:
    others = ["prod", "min", "max", *(["logsumexp"] if dtypes["T"] in FLOATS else [])]
    options = {
        "combine": dice.choice(others) if dice.chance(0.5) else "sum",
        "exclusive": dice.chance(0.25),
        "reverse": dice.chance(0.25),
    }
    return {"sizes": _axis_among_others(dice, elements), "options": options}


def _permute(dice: Dice, _: Mapping[str, str], elements: float) -> Workload:
    rank = dice.choice([2, 2, 3, 3, 4, 4, 5, 6])
    order = list(range(rank))
    while order == sorted(order):
        dice.shuffle(order)
    return {"sizes": {"source": dice.shape(elements, rank)}, "options": {"perm": order}}


def _transpose_in_place(dice: Dice, _: Mapping[str, str], elements: float) -> Workload:
    is_square = dice.chance(0.5)
    rows, cols = [dice.size_near(math.sqrt(elements))] * 2 if is_square else dice.shape(elements, 2)
    return {"sizes": {"rows": rows, "cols": cols}}


def _select(dice: Dice, _: Mapping[str, str], elements: float) -> Workload:
    return {"sizes": _axis_among_others(dice, elements), "options": {"index": dice.choice([0, -1])}}


# A gradient is drawn as its forward op is. An op that is not here shrinks its spec's benchmark.
DRAWERS: dict[str, Drawer] = {
    "resize": _resize,
    "grid_sample": _sampling("grid", ["flow", "flow", "rotate", "random"]),
    "warp_affine": _sampling("theta", ["rotate"]),
    "affine_grid": _affine_grid,
    "histogram": _counting(None),
    "histogramdd": _counting(4),
    "bincount": _counting(None),
    "minmax": _minmax,
    "scan": _scan,
    "permute": _permute,
    "transpose_in_place": _transpose_in_place,
    "select": _select,
}


def _workload(dice: Dice, op: Op, number: int, bits: Mapping[str, int]) -> Workload:
    dtypes = dice.choice(op.combinations).variables
    # Half of the cases are in the upper decades, where the time over the floor means something.
    size = dice.log_uniform(dice.choice([LEAST_BYTES, 50 << 20]), MOST_BYTES)
    elements = size / 2 / (max(bits[dtype] for dtype in dtypes.values()) / 8)
    if drawer := DRAWERS.get(op.name.removesuffix("_backward")):
        problem = drawer(dice, dtypes, elements) | {"max_bytes": MOST_BYTES}
    else:
        problem = asdict(op.benchmark) | {"max_bytes": round(size)}
    return {
        "name": f"{op.name}/{dtypes['T']}/sweep_{number}",
        "op": op.name,
        "dtype": dict(dtypes),
        "offset": int(dice.chance(0.3)),
        **problem,
    }


def draw(seed: int, count: int, names: Collection[str] = ()) -> list[Workload]:
    """The named ops, or all, take turns. A longer sweep begins with a shorter one of its seed."""
    spec = load(ROOT / "spec")
    known = [op.name for op in spec.ops]
    for name in names:
        if name not in known:
            raise InputError(f"there is no op named {name!r}; the ops are {', '.join(known)}")
    bits = {name: dtype.bits for name, dtype in spec.library.dtypes.items()}
    dice = Dice(seed)
    ops = islice(cycle(op for op in spec.ops if not names or op.name in names), count)
    return [_workload(dice, op, number, bits) for number, op in enumerate(ops, 1)]


def vary_grids(workloads: list[Workload]) -> None:
    """The kinds of grid take turns, over the problems that have one."""
    sampling = (each for each in workloads if "grid" in each.get("data", {}))
    for workload, grid in zip(sampling, cycle(GRIDS)):
        workload["data"]["grid"] = grid


def write(path: Path, workloads: list[Workload]) -> None:
    lines = ",\n ".join(map(json.dumps, workloads))
    write_atomically(path, f"[{lines}]\n")
    print(f"Wrote {path}")


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run sweep", description=__doc__, allow_abbrev=False)
    parser.add_argument("ops", nargs="*", metavar="OP", help="only these ops; default: all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=510)
    parser.add_argument(
        "--all-grids", action="store_true", help="sample on zoomed and collapsed grids too"
    )
    parser.add_argument("--out", type=Path, default=BUILD / "sweep.json")
    arguments = parser.parse_args(argv)
    if not 1 <= arguments.cases <= MOST_CASES:
        raise InputError(f"--cases must be from 1 to {MOST_CASES}, got {arguments.cases}")
    workloads = draw(arguments.seed, arguments.cases, arguments.ops)
    if arguments.all_grids:
        vary_grids(workloads)
    write(arguments.out, workloads)
    return 0


if __name__ == "__main__":
    run_main(main)
