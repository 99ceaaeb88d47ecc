"""The header and the symbols of libmillrace_baracuda.so."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import FlatArgument, FlatFunction, Spec
from ..render import Output, Templates
from . import c

TYPES = {**c.TYPES, "in": "const void*", "out": "void*"}
DIMS = "N, C, IH, IW, OH, OW"


def _operands(function: FlatFunction) -> list[FlatArgument]:
    return [argument for argument in function.arguments if argument.type != "workspace"]


def _run_parameters(function: FlatFunction) -> Iterator[tuple[str, str]]:
    for argument in function.arguments:
        if argument.type == "workspace":
            yield from (("void*", "workspace"), ("size_t", "workspace_bytes"))
        else:
            yield TYPES[argument.type], argument.name
    yield "void*", "stream"


def run_parameters(function: FlatFunction) -> str:
    return ", ".join(" ".join(parameter) for parameter in _run_parameters(function))


def run_names(function: FlatFunction) -> str:
    return ", ".join(name for _, name in _run_parameters(function))


def twin_parameters(function: FlatFunction, hide_unread: bool = False) -> str:
    def name(argument: FlatArgument) -> str:
        return f"/*{argument.name}*/" if hide_unread and not argument.twin_reads else argument.name

    return ", ".join(f"{TYPES[each.type]} {name(each)}" for each in _operands(function))


def operands(function: FlatFunction, for_twin: bool = False) -> str:
    """What the adapter takes. The six sizes of an image op are one argument."""
    names = (each.name if each.twin_reads or not for_twin else "{}" for each in _operands(function))
    return ", ".join(names).replace(DIMS, f"{{{DIMS}}}")


def emit(spec: Spec) -> Iterator[Output]:
    filters = (run_parameters, run_names, twin_parameters, operands)
    templates = Templates("baracuda", **{each.__name__: each for each in filters})
    functions = spec.flat_functions
    yield templates.render(
        "baracuda.h.j2", "generated/include/millrace/baracuda.h", functions=functions
    )
    yield templates.render("symbols.cpp.j2", "generated/baracuda/symbols.cpp", functions=functions)
