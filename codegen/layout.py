"""Lays out C structs for a 64-bit target, and refuses any padding that the spec does not name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .model import Field, Struct
from .source import Node

SCALAR_BYTES = {
    "u8": 1,
    "u16": 2,
    "i32": 4,
    "u32": 4,
    "i64": 8,
    "u64": 8,
    "f64": 8,
    "size": 8,  # size_t
    "pointer": 8,  # void*
    "text": 8,  # char*
    "sizes": 8,  # const int64_t*
}


@dataclass(frozen=True)
class Member:
    """A field that has no offset yet."""

    node: Node
    name: str
    type: str
    doc: str
    length: int | None = None


def lay_out(
    name: str, doc: str, members: Sequence[Member], structs: Mapping[str, Struct], *, growing: bool
) -> Struct:
    size_field = Field("struct_size", "u32", "The size of the caller's struct.", 0, 4, None)
    fields = [size_field] if growing else []
    offset = sum(field.size for field in fields)
    alignment = max(offset, 1)
    for member in members:
        if any(field.name == member.name for field in fields):
            raise member.node.error(f"{name} already has a field {member.name!r}")
        nested = structs.get(member.type)
        item_size = nested.size if nested else SCALAR_BYTES[member.type]
        item_alignment = nested.alignment if nested else item_size
        if gap := -offset % item_alignment:
            raise member.node.error(
                f"{gap} bytes of implicit padding before {member.name!r}; "
                "reorder the fields, or put a reserved one there"
            )
        size = item_size * (member.length or 1)
        fields.append(Field(member.name, member.type, member.doc, offset, size, member.length))
        offset += size
        alignment = max(alignment, item_alignment)
    if gap := -offset % alignment:
        raise members[-1].node.error(
            f"{gap} bytes of implicit padding after {members[-1].name!r}; end with a reserved field"
        )
    return Struct(name, doc, tuple(fields), alignment, growing)
