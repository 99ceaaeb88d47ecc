"""Millrace.jl's raw layer, and its typed layer as far as the shapes allow.

Julia is column-major, so every shape is spelt in reverse. The environment has no Julia formatter:
the templates and `fit` lay the code out.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..model import DType, Field, Op, Option, ShapeItem, Spec, Tensor
from ..render import Output, Templates, camel

WIDTH = 92
TYPES = {
    "bool": "Bool",
    **{f"i{bits}": f"Int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"UInt{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"Float{bits}" for bits in (16, 32, 64)},
}
PACKAGE_TYPES = {"bf16": "BFloat16"}  # named in prose only, since Base lacks them
FIELD_TYPES = {
    **TYPES,
    "size": "Csize_t",
    "pointer": "Ptr{Cvoid}",
    "text": "Ptr{UInt8}",
    "sizes": "Ptr{Int64}",
}
RESERVED = (  # beside those of C++, which the spec refuses
    *("baremodule", "begin", "elseif", "end", "finally", "function", "global", "import", "let"),
    *("local", "macro", "module", "quote"),
)
READS_OUTPUT = {"accumulate"}  # options that make no sense on a new array


def identifier(name: str) -> str:
    return f'var"{name}"' if name in RESERVED else name


def fit(items: Iterable[str], opening: str, closing: str = ")", indent: int = 0) -> str:
    """A bracketed list, in as few lines as fit. An item ";" starts the keywords."""
    words = [f"{item}," for item in items]
    if ";," in words[1:]:
        at = words.index(";,")
        words[at - 1 : at + 1] = [f"{words[at - 1][:-1]};"]
    elif ";," in words:
        words, opening = words[1:], f"{opening}; "
    joined = " ".join(words).rstrip(",;")
    if indent + len(opening + joined + closing) <= WIDTH:
        return opening + joined + closing
    margin = " " * indent
    room = WIDTH - indent - 4
    is_one_a_line = len(joined) > room and any("=" in word or "::" in word for word in words)
    lines = words if is_one_a_line else textwrap.wrap(joined, room)
    return "\n".join(
        [opening.rstrip(), *(f"{margin}    {line}" for line in lines), margin + closing]
    )


def prose(text: str, bullet: str = "") -> str:
    escaped = text.replace("\\", "\\\\").replace("$", "\\$").replace('"', '\\"')
    return textwrap.fill(escaped, WIDTH, initial_indent=bullet, subsequent_indent=" " * len(bullet))


def as_tuple(items: Sequence[str]) -> str:
    return f"({', '.join(items)}{',' if len(items) == 1 else ''})"


def type_name(dtype: str) -> str:
    return {**TYPES, **PACKAGE_TYPES}.get(dtype, dtype)


def declaration(member: Field) -> str:
    """A field of a keyword struct, which is zero by default."""
    item = FIELD_TYPES.get(member.type, camel(member.type))
    name = identifier(member.name)
    if member.length:
        length = member.length
        return f"{name}::NTuple{{{length},{item}}} = ntuple(_ -> zero({item}), Val({length}))"
    if member.type not in FIELD_TYPES:
        return f"{name}::{item} = {item}()"
    return f"{name}::{item} = {'C_NULL' if item.startswith('Ptr') else 0}"


def is_run(item: ShapeItem, op: Op) -> bool:
    return item.kind == "symbol" and any(s.is_run and s.name == item.symbol for s in op.symbols)


def spell(item: ShapeItem, op: Op) -> str:
    if item.symbol is None:
        return str(item.value)
    if item.kind == "rank_of":
        return f"length({item.symbol})" + (f" + {item.value}" if item.value else "")
    return item.symbol + ("..." if is_run(item, op) else "")


def shape(items: Sequence[ShapeItem], op: Op) -> str:
    return as_tuple([spell(item, op) for item in reversed(items)])


def tensor_doc(tensor: Tensor, op: Op) -> str:
    index = op.tensors.index(tensor)
    dtypes = dict.fromkeys(filter(None, (each.tensors[index] for each in op.combinations)))
    types = "any bits type" if op.by_width else ", ".join(f"`{type_name(d)}`" for d in dtypes)
    return f"`{tensor.name}`: {tensor.doc} Size `{shape(tensor.shape, op)}`, of {types}."


def option_doc(option: Option) -> str:
    if option.kind == "axis":
        return f"`dims`: The dimension of `{option.of}` to work along. A vector needs none."
    values = ", ".join(f"`:{value.name}`" for value in option.enum.values) if option.enum else ""
    return f"`{option.name}`: {option.doc}" + (f" One of {values}." if values else "")


def results(op: Op) -> list[Tensor]:
    """What a call returns: the required outputs, or all of them if none is required."""
    written = [tensor for tensor in op.tensors if tensor.is_written]
    return [tensor for tensor in written if not tensor.optional] or written


def inputs(op: Op) -> list[Tensor]:
    return [tensor for tensor in op.tensors if not tensor.is_written and not tensor.optional]


def names(tensors: Iterable[Tensor]) -> list[str]:
    return [identifier(tensor.name) for tensor in tensors]


def parameter(tensor: Tensor) -> str:
    return f"{identifier(tensor.name)}::{'OptionalArray' if tensor.optional else 'AbstractArray'}"


def keywords(op: Op, allocating: bool = False) -> dict[str, str]:
    """The declaration of each keyword, by name."""
    positional = results(op) + inputs(op)
    declared = [f"{parameter(t)}=nothing" for t in op.tensors if t not in positional]
    for option in op.settable_options:
        name = identifier(option.name)
        if allocating and name in READS_OUTPUT:
            continue
        if option.enum:
            declared.append(f"{name}::Symbol=:{option.enum.default.name}")
        elif option.kind == "axis":
            declared.append(f"dims::Integer=only_dim(:{op.name}, {option.of})")
        elif option.kind == "number":
            declared.append(f"{name}::{'Real' if option.scalar == 'f64' else 'Integer'}=0")
        else:
            declared.append(f"{name}::Bool=false" if option.kind == "bool" else f"{name}=()")
    return {each.partition("::")[0].partition("=")[0]: each for each in declared} | {
        "threads": "threads::Integer=0"
    }


def option_fields(op: Op) -> Iterator[str]:
    """The keywords that fill the op's options struct."""
    for option in op.settable_options:
        name, context = identifier(option.name), f":{op.name}, :{option.name}"
        if option.enum:
            yield f"{name}=c_enum({context}, Raw.{option.enum.name.upper()}, {name})"
        elif option.kind == "axis":
            yield f"{name}=c_axis(:{op.name}, {option.of}, dims)"
        elif option.kind == "list":
            item = TYPES[option.scalar]
            yield f"{option.name}_count=length({name})"
            yield f"{name}=c_list({context}, NTuple{{{option.capacity},{item}}}, {name})"
        else:
            yield name


def same_eltypes(op: Op) -> Iterator[tuple[str, str]]:
    """The pairs that must agree in an op that goes by width, where the library cannot tell."""
    for tensor in op.tensors if op.by_width else ():
        model = next(each for each in op.tensors if each.dtype == tensor.dtype)
        if model is not tensor:
            yield identifier(model.name), identifier(tensor.name)


class NotDerivableError(Exception):
    """The spec does not determine an output from the inputs."""


@dataclass
class Allocation:
    """How the form without `!` makes its outputs."""

    op: Op
    checks: dict[str, str] = field(default_factory=dict)  # the ranks allowed, by input
    sizes: dict[str, str] = field(default_factory=dict)  # the value of each symbol that is read
    parameters: dict[str, str] = field(default_factory=dict)  # those that the caller must give
    outputs: dict[str, tuple[str, str]] = field(default_factory=dict)  # element type and size
    open_type: Tensor | None = None  # an output whose element type the caller may choose

    def add(self, tensor: Tensor) -> None:
        if tensor.direction == "inout":
            raise NotDerivableError
        self.outputs[identifier(tensor.name)] = (self._eltype(tensor), self._size(tensor))

    def _eltype(self, tensor: Tensor) -> str:
        for model in inputs(self.op):
            if model.dtype == tensor.dtype:
                return f"eltype({identifier(model.name)})"
        if tensor.dtype in TYPES:
            return TYPES[tensor.dtype]
        if self.open_type and self.open_type.dtype != tensor.dtype:
            raise NotDerivableError
        self.open_type = tensor
        return "T"

    def _size(self, tensor: Tensor) -> str:
        for model in inputs(self.op):
            if model.shape == tensor.shape:
                return f"Base.size({identifier(model.name)})"
        items = tensor.shape
        axis = self._axis_input()
        is_around_axis = axis and items[:1] + items[-1:] == axis.shape[::2]
        if is_around_axis:
            items = items[1:-1]
        for item in items:
            if item.symbol:
                self._find(item.symbol)
        if axis and is_around_axis:
            return f"size_around(:{self.op.name}, {axis.name}, dims, {shape(items, self.op)})"
        return shape(items, self.op)

    def _axis_input(self) -> Tensor | None:
        """The input of shape [*outer, B, *inner] that the axis option belongs to."""
        owners = {option.of for option in self.op.options}
        return next((t for t in inputs(self.op) if t.name in owners and len(t.shape) == 3), None)

    def _find(self, name: str) -> None:
        if any(option.name == name for option in self.op.options):
            return
        holders = [t for t in inputs(self.op) if any(_binds(item, name) for item in t.shape)]
        for tensor in holders:
            if expression := self._read(tensor, name):
                self.sizes[name] = expression
                return
        if holders:
            raise NotDerivableError
        symbol = next(each for each in self.op.symbols if each.name == name)
        self.parameters[name] = f"{name}::{'Sizes' if symbol.is_run else 'Integer'}"

    def _read(self, tensor: Tensor, name: str) -> str | None:
        """The expression for a symbol of this input, if its place there is certain."""
        array = identifier(tensor.name)
        items = tensor.shape[::-1]
        before = next(index for index, item in enumerate(items) if _binds(item, name))
        after = len(items) - 1 - before
        runs = [index for index, item in enumerate(items) if is_run(item, self.op)]
        if len(runs) > 1:
            if tensor is not self._axis_input() or before != 1:
                return None
            return f"Base.size({array}, checked_dim(:{self.op.name}, {array}, dims))"
        symbols = [s for s in self.op.symbols for index in runs if s.name == items[index].symbol]
        fixed = len(items) - len(runs)
        low = fixed + sum(symbol.min_rank for symbol in symbols)
        self.checks[array] = f"{low}:{fixed + sum(symbol.max_rank for symbol in symbols)}"
        if runs == [before]:
            return f"size_between({array}, Val({before}), Val({after}))"
        if not runs or before < runs[0]:
            return f"Base.size({array}, {before + 1})"
        return f"Base.size({array})[end{f' - {after}' if after else ''}]"


def _binds(item: ShapeItem, name: str) -> bool:
    return item.kind == "symbol" and item.symbol == name


def allocation(op: Op) -> Allocation | None:
    plan = Allocation(op)
    try:
        for tensor in results(op):
            plan.add(tensor)
    except NotDerivableError:
        return None
    return plan if inputs(op) else None


def deciders(op: Op) -> list[Tensor]:
    """The inputs whose element types vary, and so decide an output's default."""
    return [t for t in op.tensors if not t.is_written and t.dtype not in TYPES]


def default_types(
    output: Tensor, op: Op, dtypes: Mapping[str, DType]
) -> Iterator[tuple[list[str], str]]:
    """The methods that choose an output's type: the widest allowed, unless it can be in place.

    The first input's own type is the fallback, and needs no method.
    """
    allowed: dict[tuple[str | None, ...], set[str]] = {}
    for combination in op.combinations:
        keys: list[tuple[str | None, ...]] = [()]
        for tensor in deciders(op):
            given = combination.variables.get(tensor.dtype)
            choices = dict.fromkeys([None, given] if tensor.optional else [given])
            keys = [(*key, choice) for key in keys for choice in choices]
        for key in keys:
            allowed.setdefault(key, set()).add(combination.variables[output.dtype])

    groups: dict[tuple[tuple[str | None, ...], str], list[str | None]] = {}
    for key, choices_left in allowed.items():
        # Of two types of one width, an integer wins: counts stay exact.
        widest = max(choices_left, key=lambda name: (dtypes[name].bits, name))
        if widest in TYPES and not (output.in_place and key[0] in choices_left):
            groups.setdefault((key[1:], widest), []).append(key[0])

    def tag(name: str | None) -> str:
        return f"Val{{:{name}}}" if name else "Nothing"

    for (others, widest), firsts in groups.items():
        first = fit(map(tag, firsts), "::Union{", "}", 4) if firsts[1:] else f"::{tag(firsts[0])}"
        yield [first, *(f"::{tag(name)}" for name in others)], TYPES[widest]


def emit(spec: Spec) -> Iterator[Output]:
    templates = Templates(
        "julia",
        allocation=allocation,
        as_tuple=as_tuple,
        deciders=deciders,
        declaration=declaration,
        default_types=default_types,
        fit=fit,
        inputs=inputs,
        keywords=keywords,
        names=names,
        option_doc=option_doc,
        option_fields=option_fields,
        parameter=parameter,
        prose=prose,
        results=results,
        same_eltypes=same_eltypes,
        tensor_doc=tensor_doc,
        type_name=type_name,
    )
    for name in ("raw", "ops"):
        path = f"bindings/julia/src/generated/{name}.jl"
        yield templates.render(f"{name}.jl.j2", path, spec=spec, base_types=TYPES)
