"""The Rust crates: millrace-sys's declarations, and a typed builder for each op in millrace."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..model import DType, Field, Op, Option, ShapeItem, Spec, Struct, Tensor
from ..render import Output, Templates, camel

FIELD_TYPES = {
    "size": "usize",
    "pointer": "*mut c_void",
    "text": "*mut c_char",
    "sizes": "*const i64",
}
KEYWORDS = re.compile(
    "abstract|as|async|await|become|box|break|const|continue|do|dyn|else|enum|extern|final|fn|for|"
    "gen|if|impl|in|let|loop|macro|match|mod|move|mut|override|priv|pub|ref|return|static|struct|"
    "trait|try|type|typeof|unsafe|unsized|use|virtual|where|while|yield"
)
ABSENT = "Absent"
LANES = (2, 4)  # complex numbers and pixels
# The spec's shapes do not say how these outputs follow from the inputs, so src/sizing.rs does.
SIZED_BY_HAND = {"permute", "minmax"}
# No default would be the obvious one, so the op's function takes these after its tensors.
REQUIRED_OPTIONS = {"select": ("axis", "index")}


def ident(name: str) -> str:
    return f"{name}_" if KEYWORDS.fullmatch(name) else name


def doc(text: str, indent: int = 0) -> str:
    """A wrapped doc comment. Brackets outside backticks would be taken for links."""
    text = re.sub(r"`[^`]*`|[\[\]*]", lambda m: m[0] if len(m[0]) > 1 else f"\\{m[0]}", text)
    return "\n".join(f"/// {line}" for line in textwrap.wrap(text, 96 - indent))


def as_tuple(items: Iterable[str]) -> str:
    """One item stands alone."""
    names = list(items)
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def field_type(field: Field, spec: Spec) -> str:
    nested = field.type in spec.library.structs
    item = f"millrace_{field.type}" if nested else FIELD_TYPES.get(field.type, field.type)
    return f"[{item}; {field.length}]" if field.length else item


def option_type(option: Option) -> str:
    if option.enum:
        return camel(option.enum.name)
    return {"bool": "bool", "list": f"&[{option.scalar}]"}.get(option.kind, option.scalar)


def option_default(option: Option) -> str:
    """Zero, as in C, but for an axis: that is the last, as in Python."""
    if option.enum:
        return camel(option.enum.default.name)
    return {"bool": "false", "list": "&[]", "axis": "-1"}.get(option.kind, "0")


def reserved_fields(struct: Struct, spec: Spec) -> list[str]:
    options = (each for op in spec.ops if op.options_struct == struct for each in op.options)
    return [option.name for option in options if option.kind == "reserved"]


def elements(dtypes: Mapping[str, DType]) -> Iterator[tuple[str, DType, int]]:
    """Each Rust element type, with its lane and the number of lanes."""
    widths = {dtype.bits for dtype in dtypes.values() if dtype.code is None}
    scalars = [dtype for dtype in dtypes.values() if dtype.code is not None]
    yield from ((dtype.name, dtype, 1) for dtype in scalars)
    for lanes in LANES:
        fitting = (dtype for dtype in scalars if dtype.bits * lanes in widths)
        yield from ((f"[{dtype.name}; {lanes}]", dtype, lanes) for dtype in fitting)


@dataclass(frozen=True)
class Builder:
    """An op as Rust calls it.

    The function takes the `required` tensors, methods take the `optional` ones, and `run` makes
    the `results`. A type variable is `fixed` by the first, set `later` by the second, or `free`.
    """

    op: Op
    dtypes: Mapping[str, DType]
    in_place: Tensor | None = None  # the output that this form writes over its input

    @property
    def name(self) -> str:
        return f"{self.op.name}_in_place" if self.in_place else self.op.name

    @property
    def tensors(self) -> list[Tensor]:
        overwritten = self.in_place and self.in_place.in_place
        return [
            replace(tensor, direction="inout") if tensor.name == overwritten else tensor
            for tensor in self.op.tensors
            if tensor is not self.in_place
        ]

    @property
    def arguments(self) -> list[str]:
        """The operand that each parameter of the C function receives."""
        return [(t is self.in_place and t.in_place) or t.name for t in self.op.tensors]

    @property
    def required(self) -> list[Tensor]:
        return [t for t in self.tensors if t.direction != "out" and not t.optional]

    @property
    def results(self) -> list[Tensor]:
        """The required outputs, or every output where none is required."""
        outputs = [t for t in self.tensors if t.direction == "out"]
        if any(t.is_written and not t.optional for t in self.tensors):
            return [t for t in outputs if not t.optional]
        return outputs

    @property
    def optional(self) -> list[Tensor]:
        return [t for t in self.tensors if t.optional and t not in self.results]

    @property
    def required_options(self) -> list[Option]:
        return [o for o in self.op.options if o.name in REQUIRED_OPTIONS.get(self.op.name, ())]

    @property
    def defaulted_options(self) -> list[Option]:
        return [o for o in self.op.settable_options if o not in self.required_options]

    def _variables_of(self, tensors: Iterable[Tensor]) -> list[str]:
        return list(dict.fromkeys(t.dtype for t in tensors if t.dtype not in self.dtypes))

    @property
    def fixed(self) -> list[str]:
        shared = (t for t in self.optional if t.dtype in self._variables_of(self.results))
        return self._variables_of((*self.required, *shared))

    @property
    def later(self) -> list[str]:
        return [name for name in self._variables_of(self.optional) if name not in self.fixed]

    @property
    def free(self) -> list[str]:
        return [name for name in self._variables_of(self.results) if name not in self.fixed]

    @property
    def parameters(self) -> list[str]:
        return self.fixed + self.later

    @property
    def takes_any_element(self) -> bool:
        widths = [(name,) for name, dtype in self.dtypes.items() if dtype.code is None]
        return [tuple(each.variables.values()) for each in self.op.combinations] == widths

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """Each allowed choice of the parameters and the free variables, in Rust's types."""
        choices = [dict(each.variables) for each in self.op.combinations]
        if self.in_place:
            ends = self.in_place.dtype, self._tensor(self.in_place.in_place).dtype
            choices = [each for each in choices if each[ends[0]] == each[ends[1]]]
        for name in self.later:
            # Where the spec has rows for a tensor's absence, only those allow it.
            if all(name in each for each in choices):
                choices += [{**each, name: ABSENT} for each in choices]
        if self.op.by_width:
            for name in self.parameters + self.free:
                choices = [
                    {**each, name: element}
                    for each in choices
                    for element, lane, lanes in elements(self.dtypes)
                    if lane.bits * lanes == self.dtypes[each[name]].bits
                ]
        names = self.parameters + self.free
        return list(dict.fromkeys(tuple(each.get(n, ABSENT) for n in names) for each in choices))

    @property
    def defaults(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """The free variables that `run` takes, for each choice of the parameters.

        It keeps the dtype of an input that it may overwrite, else follows an optional input's,
        else takes the widest.
        """
        models = [self._tensor(t.in_place).dtype for t in self.results if t.in_place] + self.later
        count = len(self.parameters)

        def preference(row: Sequence[str]) -> list[int]:
            follows = [row[self.parameters.index(model)] in row[count:] for model in models]
            return [*follows, sum(self.dtypes[name].bits for name in row[count:])]

        rows = self.rows
        return {
            key: max((row for row in rows if row[:count] == key), key=preference)[count:]
            for key in dict.fromkeys(row[:count] for row in rows)
        }

    def _tensor(self, name: str | None) -> Tensor:
        return next(tensor for tensor in self.op.tensors if tensor.name == name)


@dataclass(frozen=True)
class Sizing:
    """How `run` finds its results' shapes."""

    statements: list[str]  # take sizes out of the inputs' shapes
    unknown: dict[str, str]  # the names and types of the sizes that the caller must give
    shapes: dict[str, str]  # an expression for each result


def size_results(builder: Builder) -> Sizing:
    op = builder.op
    symbols = {symbol.name: symbol for symbol in op.symbols}

    def is_run(item: ShapeItem) -> bool:
        return item.kind == "symbol" and symbols[item.symbol or ""].is_run

    def local(name: str) -> str:
        is_taken = name != name.lower() and name.lower() in symbols
        return f"big_{name.lower()}" if is_taken else ident(name.lower())

    def part(item: ShapeItem) -> str:
        name = local(item.symbol or str(item.value))
        if item.kind == "rank_of":
            return f"&[{name}.len() + {item.value}]" if item.value else f"&[{name}.len()]"
        return name if is_run(item) else f"&[{name}]"

    shapes: dict[str, str] = {}
    unknown: dict[str, None] = {}
    for result in builder.results:
        if twin := next((t for t in builder.required if t.shape == result.shape), None):
            shapes[result.name] = f"self.{ident(twin.name)}.shape()"
        else:
            shapes[result.name] = f"&shapes::join(&[{', '.join(map(part, result.shape))}])"
            unknown.update((item.symbol, None) for item in result.shape if item.symbol)

    def bind(item: ShapeItem) -> str:
        if item.kind != "symbol" or item.symbol not in unknown:
            return ".." if is_run(item) else "_"
        del unknown[item.symbol]
        return f"ref {local(item.symbol)} @ .." if is_run(item) else local(item.symbol)

    statements = []
    axis = next((option for option in op.options if option.kind == "axis"), None)
    for tensor in builder.required:
        first, items = tensor.shape[0], tensor.shape
        is_split = is_run(first) and symbols[first.symbol or ""].rank_is_axis
        items = items[1:] if is_split else items
        offered = (item.symbol for item in tensor.shape if item.kind == "symbol")
        if sum(map(is_run, items)) > 1 or unknown.keys().isdisjoint(offered):
            continue
        names = f'"{op.name}", "{tensor.name}"'
        source = shape = f"self.{ident(tensor.name)}.shape()"
        if axis and is_split:
            outer = bind(first).removeprefix("ref ").removesuffix(" @ ..").replace("..", "_")
            split = f"shapes::split({names}, {shape}, self.options.{ident(axis.name)})?"
            statements.append(f"let ({outer}, rest) = {split};")
            source = "rest"
        refusal = f'return Err(shapes::mismatch({names}, "{tensor.shape_text}", {shape}));'
        statements.append(f"let &[{', '.join(map(bind, items))}] = {source} else {{ {refusal} }};")
    types = {local(name): "&[usize]" if symbols[name].is_run else "usize" for name in unknown}
    return Sizing(statements, types, shapes)


def builders(ops: Iterable[Op], dtypes: Mapping[str, DType]) -> Iterator[Builder]:
    for op in ops:
        yield Builder(op, dtypes)
        yield from (Builder(op, dtypes, tensor) for tensor in op.tensors if tensor.in_place)


def emit(spec: Spec) -> Iterator[Output]:
    templates = Templates(
        "rust",
        as_tuple=as_tuple,
        doc=doc,
        field_type=field_type,
        ident=ident,
        option_default=option_default,
        option_type=option_type,
        reserved_fields=reserved_fields,
        size_results=size_results,
    )
    raw, typed = "bindings/rust/millrace-sys/src", "bindings/rust/millrace/src/generated"
    dtypes = spec.library.dtypes
    yield templates.render("version.rs.j2", f"{raw}/version.rs", library=spec.library)
    yield templates.render("sys.rs.j2", f"{raw}/lib.rs", spec=spec)
    yield templates.render(
        "mod.rs.j2",
        f"{typed}/mod.rs",
        spec=spec,
        elements=elements(dtypes),
        most_variables=max(len(each.parameters + each.free) for each in builders(spec.ops, dtypes)),
    )
    for family in spec.families:
        yield templates.render(
            "family.rs.j2",
            f"{typed}/{family.name}.rs",
            family=family,
            builders=list(builders(family.ops, dtypes)),
            sized_by_hand=SIZED_BY_HAND,
        )
