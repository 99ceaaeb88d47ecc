"""PyTorch, eager and compiled, and cuDNN through it."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional

from .problem import Peer, Problem, Solution

# A forward op as a function of its input tensors.
Formula = Callable[..., Any]
Formulas = Callable[[Problem], Iterable[Formula]]

SAMPLE_MODES = ("linear", "nearest", "cubic")  # in the order of ATen's enums
PADDINGS = ("zeros", "border", "reflection")
COMPILER_OPTIONS: dict[str, Any] = {"max_autotune_pointwise": True}


def _size(problem: Problem) -> list[int]:
    """The spatial size of the forward op's output."""
    for name in ("output", "grad_output"):
        if name in problem.tensors:
            return list(problem[name].shape[2:])
    return list(problem["grid" if "grid" in problem.tensors else "grad_grid"].shape[1:-1])


def _in_float(formula: Formula) -> Formula:
    """PyTorch interpolates integers by way of floats."""
    return lambda x, *rest: formula(x.float(), *rest).round().clamp(0, 255).to(x.dtype)


def _resize(problem: Problem) -> Iterator[Formula]:
    size, mode = _size(problem), problem.options.get("mode", "nearest")
    options: dict[str, Any] = {"mode": mode.replace("_", "-")}
    if mode in ("linear", "cubic"):
        options = {
            name: problem.options.get(name, False) for name in ("align_corners", "antialias")
        }
        options["mode"] = ("", "bi", "tri")[len(size) - 1] + mode
    if "step" not in problem.options:
        formula = functools.partial(functional.interpolate, size=size, **options)
        yield formula
        if problem.outputs[0].dtype == torch.uint8:
            yield _in_float(formula)


def _sampler(problem: Problem) -> Formula:
    """The native kernel, since functional.grid_sample may hand over to cuDNN."""
    kernel = torch.grid_sampler_2d if len(_size(problem)) == 2 else torch.grid_sampler_3d
    mode = SAMPLE_MODES.index(problem.options.get("mode", "linear"))
    padding = PADDINGS.index(problem.options.get("padding", "zeros"))
    aligned = problem.options.get("align_corners", False)

    def sample(x: torch.Tensor, grid: torch.Tensor) -> Any:
        return kernel(x.to(grid.dtype), grid, mode, padding, aligned).to(x.dtype)

    return _in_float(sample) if problem["input"].dtype == torch.uint8 else sample


def _grid_maker(problem: Problem) -> Formula:
    size, aligned = _size(problem), problem.options.get("align_corners", False)
    return lambda theta: functional.affine_grid(theta, [len(theta), 1, *size], aligned)


def _warp_affine(problem: Problem) -> Iterator[Formula]:
    sample, make_grid = _sampler(problem), _grid_maker(problem)
    yield lambda x, theta: sample(x, make_grid(theta))


def _scatter(keys: torch.Tensor, weights: torch.Tensor | None, bins: int) -> Any:
    """Counts by atomic additions, which the compiler can fuse with the making of the keys."""
    terms = torch.ones_like(keys, dtype=torch.int32) if weights is None else weights
    return terms.new_zeros(bins).index_add_(0, keys, terms)


def _histogram(problem: Problem) -> Iterator[Formula]:
    shape = problem["counts"].shape
    lower, upper = (
        torch.tensor(problem.options[end], device=problem.device) for end in ("lower", "upper")
    )
    bins = torch.tensor(shape, device=problem.device)
    steps = torch.tensor(problem["counts"].stride(), device=problem.device)
    total = math.prod(shape)

    def by_scatter(x: torch.Tensor, weights: torch.Tensor | None = None) -> Any:
        x = x.view(len(x), -1)
        cells = torch.minimum(((x - lower) * (bins / (upper - lower))).long(), bins - 1)
        keys = torch.where(((x >= lower) & (x <= upper)).all(1), (cells * steps).sum(1), total)
        return _scatter(keys, weights, total + 1)[:total].view(shape)

    yield by_scatter
    if problem.op == "histogram" and "weights" not in problem.tensors:
        ends = problem.options["lower"], problem.options["upper"]
        yield lambda x: torch.histc(x.to(torch.promote_types(x.dtype, torch.float32)), total, *ends)


def _cpu_histogram(problem: Problem) -> Iterator[Formula]:
    bins, options = problem["counts"].shape, problem.options
    ends = torch.tensor([options["lower"], options["upper"]], dtype=torch.float64)
    bounds = ends.view(2, -1).T.flatten().tolist()
    dtype = torch.promote_types(problem["samples"].dtype, torch.float32)

    def count(x: torch.Tensor, weights: torch.Tensor | None = None) -> Any:
        weights = None if weights is None else weights.to(dtype)
        if problem.op == "histogram":
            return torch.histogram(x.to(dtype), bins[0], range=bounds, weight=weights).hist
        return torch.histogramdd(x.to(dtype), bins, range=bounds, weight=weights).hist

    yield from _histogram(problem)
    yield count


def _bincount(problem: Problem) -> Iterator[Formula]:
    bins = len(problem["counts"])
    yield lambda x, weights=None: torch.bincount(x, weights, bins)
    yield lambda x, weights=None: _scatter(x.long(), weights, bins)


def _minmax(problem: Problem) -> Iterator[Formula]:
    shape = problem["range"].shape
    yield lambda x: torch.stack(x.aminmax(dim=len(shape) - 2), -1).view(shape)


def _scan(problem: Problem) -> Iterator[Formula]:
    axis, combine = problem.options["axis"], problem.options.get("combine", "sum")
    dtype = problem["output"].dtype
    lowest, highest = -math.inf, math.inf
    if not dtype.is_floating_point:
        lowest, highest = torch.iinfo(dtype).min, torch.iinfo(dtype).max
    scans: dict[str, tuple[Formula, float]] = {  # each with its identity
        "sum": (lambda x: x.cumsum(axis, dtype=dtype), 0),
        "prod": (lambda x: x.cumprod(axis, dtype=dtype), 1),
        "min": (lambda x: x.to(dtype).cummin(axis).values, highest),
        "max": (lambda x: x.to(dtype).cummax(axis).values, lowest),
        "logsumexp": (lambda x: x.logcumsumexp(axis), -math.inf),
    }
    inclusive, identity = scans[combine]

    def without_last(x: torch.Tensor) -> torch.Tensor:
        return x.narrow(axis, 0, x.shape[axis] - 1)

    def after_identity(x: torch.Tensor) -> torch.Tensor:
        first = x.new_full([*x.shape[:axis], 1, *x.shape[axis + 1 :]], identity, dtype=dtype)
        return torch.cat([first, x], axis)

    def reversing(forward: Formula) -> Formula:
        return lambda x: forward(x.flip(axis)).flip(axis)

    forwards = [inclusive]
    if problem.options.get("exclusive"):  # the compiler fuses a shift before the scan, not after
        forwards = [
            lambda x: after_identity(inclusive(without_last(x))),
            lambda x: inclusive(after_identity(without_last(x))),
        ]
    if problem.has_only("input", "output"):
        yield from map(reversing, forwards) if problem.options.get("reverse") else forwards


def _permute(problem: Problem) -> Iterator[Formula]:
    order = problem.options.get("perm") or list(reversed(range(problem["input"].ndim)))
    yield lambda x: x.permute(order).clone(memory_format=torch.contiguous_format)


def _select(problem: Problem) -> Iterator[Formula]:
    yield lambda x: x.select(problem.options["axis"], problem.options.get("index", 0)).clone()


NATIVE: dict[str, Formulas] = {
    "resize": _resize,
    "grid_sample": lambda problem: [_sampler(problem)],
    "affine_grid": lambda problem: [_grid_maker(problem)],
    "warp_affine": _warp_affine,
    "histogram": _histogram,
    "histogramdd": _histogram,
    "bincount": _bincount,
    "minmax": _minmax,
    "scan": _scan,
    "permute": _permute,
    "select": _select,
}
ON_CPU = NATIVE | {"histogram": _cpu_histogram, "histogramdd": _cpu_histogram}


def _cudnn_grid_sample(problem: Problem) -> Iterator[Formula]:
    if (
        problem.options.get("mode", "linear") == "linear"
        and problem.options.get("padding", "zeros") == "zeros"
    ):
        yield torch.cudnn_grid_sampler


def _cudnn_affine_grid(problem: Problem) -> Iterator[Formula]:
    size = _size(problem)
    yield lambda theta: torch.cudnn_affine_grid_generator(theta, len(theta), 1, *size)


CUDNN: dict[str, Formulas] = {"grid_sample": _cudnn_grid_sample, "affine_grid": _cudnn_affine_grid}


def _gradient(formula: Formula, problem: Problem) -> Formula:
    """The backward pass alone, as a plain function of the backward op's inputs.

    It is traced, because a call through autograd takes longer than the shorter kernels do.
    """
    given = list(problem.inputs)
    wanted = [name.removeprefix("grad_") for name in problem.tensors if name not in given]

    def backward(incoming: torch.Tensor, *others: torch.Tensor) -> Any:
        inputs = dict(zip(given[1:], others, strict=True))
        for name in wanted:  # one that the backward op does not take has no effect on it
            like = inputs.get(name, torch.empty_like(problem[f"grad_{name}"]))
            inputs[name] = like.detach().requires_grad_()
        return torch.autograd.grad(
            formula(*inputs.values()), [inputs[name] for name in wanted], incoming
        )

    traced = make_fx(backward)(*problem.inputs.values())
    traced.graph.eliminate_dead_code()  # the forward pass
    traced.recompile()
    return lambda *inputs: tuple(traced.forward(*inputs))


def _solutions(
    table: dict[str, Formulas], problem: Problem, *, compiled: bool = False
) -> Iterator[Solution]:
    forward_op = problem.op.removesuffix("_backward")

    def prepare(formula: Formula) -> Formula:
        if problem.op != forward_op:
            formula = _gradient(formula, problem)
        if compiled:
            torch.compiler.reset()  # or it gives up on a formula after a few shapes
            formula = torch.compile(formula, dynamic=False, options=COMPILER_OPTIONS)
        return formula

    def solution(formula: Formula) -> Solution:
        prepared = functools.cache(lambda: prepare(formula))  # so that a refusal comes from a call
        inputs = list(problem.inputs.values())
        return lambda: prepared()(*inputs)

    yield from map(solution, table[forward_op](problem) if forward_op in table else ())


def eager(device: str) -> Peer | None:
    # The first trace spends seconds on imports, which no case's timeout should count.
    make_fx(lambda x: x + 1)(torch.ones(1))
    table = ON_CPU if device == "cpu" else NATIVE
    return Peer(torch.__version__, functools.partial(_solutions, table))


def compiled(device: str) -> Peer | None:
    return Peer(torch.__version__, functools.partial(_solutions, NATIVE, compiled=True))


def cudnn(device: str) -> Peer | None:
    def solutions(problem: Problem) -> Iterator[Solution]:
        if (
            problem.options.get("align_corners")
            and problem.op.removesuffix("_backward") in CUDNN
            and len(_size(problem)) == 2
        ):
            yield from _solutions(CUDNN, problem)

    if device != "cuda" or not torch.backends.cudnn.is_available():
        return None
    return Peer(str(torch.backends.cudnn.version()), solutions)
