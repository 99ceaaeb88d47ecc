"""The function that an op has by its spec alone, until one is written for it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from ._abi import DTYPES, Op
from ._call import call, integer, output, outputs, refuse
from ._kinds import Array, DType, as_array, is_array, kind_of

Sizes = dict[str, tuple[int, ...]]  # by an item of a shape, such as N or *source


def _sizes(op: Op, inputs: Mapping[str, Array], options: Mapping[str, Any]) -> Sizes:
    """What the inputs say of their shapes' items. Whether they agree is for the library to say."""
    known: Sizes = {}
    for name, array in inputs.items():
        items, rest = op.shapes[name], tuple(array.shape)
        widths = {item: len(known[item]) for item in items if item in known}
        widths |= {item: 1 for item in items if not item.startswith("*")}
        if op.axis and op.axis.run in items and op.axis.run not in known and rest:
            given = options.get(op.axis.option, 0)
            axis = integer(op, op.axis.option, given, -len(rest), len(rest) - 1)
            widths[op.axis.run] = axis % len(rest)
        spare = len(rest) - sum(widths.get(item, 0) for item in items)
        if spare < 0:
            raise refuse(op, f"{name} must be [{', '.join(items)}], got {list(rest)}")
        if sum(item not in widths for item in items) <= 1:
            for item in items:
                width = widths.get(item, spare)
                known.setdefault(item, rest[:width])
                rest = rest[width:]
    return known


def _shape(op: Op, name: str, known: Sizes) -> list[int]:
    shape: list[int] = []
    for item in op.shapes[name]:
        rank = re.fullmatch(r"rank\((\w+)\)(\+\d+)?", item)
        if item.isdigit():
            shape.append(int(item))
        elif rank and f"*{rank[1]}" in known:
            shape.append(len(known[f"*{rank[1]}"]) + int(rank[2] or 0))
        elif item in known:
            shape += known[item]
        else:
            raise refuse(op, f"give {name} as out, since the inputs do not say what {item} is")
    return shape


def _dtype(op: Op, name: str, arrays: Mapping[str, Array]) -> DType | None:
    """From the spec's first combination that fits. None stands for the first array's."""
    for row in op.dtypes:
        dtypes = {key: DTYPES.get(each or "") for key, each in zip(op.tensors, row, strict=True)}
        if all(kind_of(x).dtype(x) == dtypes[key] for key, x in arrays.items()):
            return DType(*found) if (found := dtypes[name]) else None
    return None


def plain_function(op: Op) -> Callable[..., Any]:
    """It takes the required inputs in order, and the optional ones and the options by name.

    It returns the required outputs, or all where none is required, and any other that `out` gives.
    """
    required = [name for name in op.tensors if name not in op.outputs + op.optional]
    keywords = [name for name in op.optional if name not in op.outputs] + [*op.kinds, "out"]
    made = [name for name in op.outputs if name not in op.optional]
    made = made if set(op.written) - set(op.optional) else list(op.outputs)
    parameter = inspect.Parameter
    signature = inspect.Signature(
        [parameter(name, parameter.POSITIONAL_OR_KEYWORD) for name in required]
        + [parameter(name, parameter.KEYWORD_ONLY, default=None) for name in [*keywords, "threads"]]
    )

    def function(*positional: Array, **named: Any) -> Any:
        bound = signature.bind(*positional, **named).arguments
        given = {key: value for key, value in bound.items() if value is not None or key in required}
        options = {name: given[name] for name in op.kinds if name in given}
        for name in set(op.written).intersection(given):
            if not is_array(given[name]):  # a copy of it would be written
                raise refuse(op, f"{name} must be an array, got {type(given[name]).__name__}")
        arrays = {name: as_array(given[name]) for name in op.shapes if name in given}
        known = _sizes(op, arrays, options)
        like = next(iter(arrays.values()), as_array(0.0))
        supplied = outputs(op, given.get("out"), len(op.outputs)) if op.outputs else ()
        for name, out in zip(op.outputs, supplied, strict=True):
            if out is not None:
                arrays[name] = output(op, out, getattr(out, "shape", ()), like)
        for name in made:
            if name not in arrays:
                shape, dtype = _shape(op, name, known), _dtype(op, name, arrays)
                arrays[name] = output(op, None, shape, like, dtype)
        call(op, *map(arrays.get, op.tensors), threads=given.get("threads", 0), **options)
        results = tuple(arrays[name] for name in op.written if name in arrays)
        return results[0] if len(results) == 1 else results

    function.__name__ = function.__qualname__ = op.name
    function.__doc__ = op.doc
    function.__dict__["__signature__"] = signature
    return function
