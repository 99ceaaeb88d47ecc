"""The checked spec. It knows no target language: each emitter owns its spelling."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    doc: str


@dataclass(frozen=True)
class Enum:
    name: str
    doc: str
    values: tuple[Constant, ...]

    @property
    def default(self) -> Constant:
        return next(constant for constant in self.values if constant.value == 0)


@dataclass(frozen=True)
class DType:
    name: str
    bits: int
    code: int | None  # None: every dtype of this width


@dataclass(frozen=True)
class Field:
    name: str
    type: str  # a key of layout.SCALAR_BYTES, or a struct's name
    doc: str
    offset: int
    size: int
    length: int | None  # of an array


@dataclass(frozen=True)
class Struct:
    name: str
    doc: str
    fields: tuple[Field, ...]
    alignment: int
    growing: bool  # its first field is struct_size

    @property
    def size(self) -> int:
        return self.fields[-1].offset + self.fields[-1].size


@dataclass(frozen=True)
class Symbol:
    """A name in a shape: one size, or a run of them."""

    name: str
    rank_owner: str  # the symbol whose rank this one shares; itself if none
    is_run: bool = False
    min_rank: int = 1
    max_rank: int = 1
    rank_is_axis: bool = False
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class ShapeItem:
    text: str  # as the spec writes it
    kind: Literal["literal", "symbol", "rank_of"]
    symbol: str | None = None
    value: int = 0  # the literal, or what is added to the rank


@dataclass(frozen=True)
class Tensor:
    name: str
    doc: str
    direction: Literal["in", "out", "inout"]
    optional: bool
    dtype: str  # a type variable, or a dtype's name
    shape: tuple[ShapeItem, ...]
    in_place: str | None  # the input that this output may be

    @property
    def is_written(self) -> bool:
        return self.direction != "in"

    @property
    def shape_text(self) -> str:
        return f"[{', '.join(item.text for item in self.shape)}]"


@dataclass(frozen=True)
class Option:
    name: str
    doc: str
    kind: Literal["bool", "enum", "axis", "number", "list", "reserved"]
    scalar: str  # the type of its field, or of the list's items
    enum: Enum | None = None
    capacity: int | None = None  # a list is stored as <name>_count and <name>[capacity]
    of: str | None = None  # the tensor that an axis belongs to


@dataclass(frozen=True)
class Combination:
    """One allowed choice of dtypes."""

    variables: Mapping[str, str]
    tensors: tuple[str | None, ...]  # for each tensor; None where it must be left out
    unit: tuple[str, ...]  # the template arguments that serve it


@dataclass(frozen=True)
class Benchmark:
    sizes: Mapping[str, int | list[int]]
    options: Mapping[str, Any]
    data: Mapping[str, str]


@dataclass(frozen=True)
class Op:
    name: str
    family: str
    doc: str
    max_rank: int
    symbols: tuple[Symbol, ...]
    tensors: tuple[Tensor, ...]
    shape_order: tuple[int, ...]  # so that each shape has at most one run of unknown rank
    combinations: tuple[Combination, ...]
    instantiate: tuple[str, ...]
    by_width: bool
    options: tuple[Option, ...]
    options_struct: Struct
    statuses: tuple[Constant, ...]
    gradient: str | None
    benchmark: Benchmark

    @property
    def units(self) -> tuple[tuple[str, ...], ...]:
        return tuple(dict.fromkeys(combination.unit for combination in self.combinations))

    @property
    def settable_options(self) -> tuple[Option, ...]:
        return tuple(option for option in self.options if option.kind != "reserved")


@dataclass(frozen=True)
class Family:
    name: str
    enums: tuple[Enum, ...]
    ops: tuple[Op, ...]


@dataclass(frozen=True)
class Library:
    version: str
    abi_version: int
    max_bins: int
    statuses: tuple[Constant, ...]
    dtypes: Mapping[str, DType]
    devices: tuple[Constant, ...]
    structs: Mapping[str, Struct]


@dataclass(frozen=True)
class FlatArgument:
    name: str
    type: str  # i32, i64, f64, in, out or workspace
    twin_reads: bool


@dataclass(frozen=True)
class FlatFunction:
    """A group of the baracuda library's symbols: a run and its twin for each dtype."""

    name: str
    op: Op
    dtypes: tuple[str, ...]
    arguments: tuple[FlatArgument, ...]
    alias: str | None


@dataclass(frozen=True)
class Spec:
    library: Library
    families: tuple[Family, ...]
    flat_functions: tuple[FlatFunction, ...]

    @property
    def ops(self) -> tuple[Op, ...]:
        return tuple(op for family in self.families for op in family.ops)

    @property
    def enums(self) -> tuple[Enum, ...]:
        return tuple(enum for family in self.families for enum in family.enums)

    @property
    def structs(self) -> tuple[Struct, ...]:
        """Every struct of the ABI, each after those that it contains."""
        return (*self.library.structs.values(), *(op.options_struct for op in self.ops))
