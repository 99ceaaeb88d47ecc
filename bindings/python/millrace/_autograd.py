"""Puts a call and its gradient into PyTorch's graph."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from ._kinds import Array, wants_gradient

# From the output's gradient, the inputs and which of them need one, to the inputs' gradients.
Backward: TypeAlias = Callable[[Array, Sequence[Array], Sequence[bool]], Sequence[Array | None]]


@functools.cache
def _function() -> Any:
    torch = sys.modules["torch"]

    def forward(
        context: Any, compute: Callable[..., Array], back: Backward, keep: bool, *inputs: Array
    ) -> Array:
        context.back = back
        context.save_for_backward(*(inputs if keep else ()))
        return compute(*inputs)

    def backward(context: Any, gradient: Array) -> tuple[Array | None, ...]:
        needed = context.needs_input_grad[3:]
        return (None, None, None, *context.back(gradient, context.saved_tensors, needed))

    once = torch.autograd.function.once_differentiable
    members = {"forward": staticmethod(forward), "backward": staticmethod(once(backward))}
    return type("Millrace", (torch.autograd.Function,), members)


def _is_float_tensor(value: Array) -> bool:
    return isinstance(value, sys.modules["torch"].Tensor) and bool(value.is_floating_point())


def differentiable(
    compute: Callable[..., Array],
    backward: Backward,
    *inputs: Array,
    out: Array | None,
    keep_inputs: bool = False,
) -> Array:
    """compute(*inputs). Where autograd cannot follow, the call refuses to drop a gradient."""
    if out is None and any(map(wants_gradient, inputs)) and all(map(_is_float_tensor, inputs)):
        return _function().apply(compute, backward, keep_inputs, *inputs)
    return compute(*inputs)
