"""Reads a YAML file into values that remember their file and line."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jsonschema
import yaml

MAX_BYTES = 1 << 20
MAX_DEPTH = 32
MAX_VALUES = 100_000  # after aliases are expanded


class SpecError(Exception):
    """A mistake in the spec. Its text begins with the file and line."""

    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}:{line}: {problem}")


@dataclass(frozen=True)
class Node:
    """A YAML value. Indexing gives its children, as nodes."""

    value: Any
    path: Path
    line: int
    children: dict[str | int, Node]

    def __getitem__(self, key: str | int) -> Node:
        return self.children[key]

    def __contains__(self, key: str) -> bool:
        return key in self.children

    def __iter__(self) -> Iterator[Node]:
        return iter(self.children.values())

    def entries(self, key: str) -> list[tuple[str, Node]]:
        """The items of the mapping under `key`, which may be left out."""
        children = self[key].children if key in self else {}
        return [(str(name), child) for name, child in children.items()]

    def error(self, problem: str) -> SpecError:
        return SpecError(self.path, self.line, problem)

    def one_of(self, kind: str, known: Collection[str]) -> str:
        """This value, which must be one of the `known` names of its `kind`."""
        if self.value not in known:
            expected = ", ".join(known) or "none"
            raise self.error(f"unknown {kind} {self.value!r}; the known ones are: {expected}")
        return str(self.value)


class _Builder:
    """Turns PyYAML's graph into a tree of nodes, within the limits."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0
        self.scalars = yaml.constructor.SafeConstructor()

    def build(self, raw: yaml.Node, line: int, depth: int) -> Node:
        self.count += 1
        if depth > MAX_DEPTH:
            raise SpecError(self.path, line, f"values are nested more than {MAX_DEPTH} deep")
        if self.count > MAX_VALUES:
            raise SpecError(self.path, line, f"the file expands to over {MAX_VALUES:,} values")
        children: dict[str | int, Node] = {}
        value: Any
        if isinstance(raw, yaml.MappingNode):
            for key, item in raw.value:
                key_line = key.start_mark.line + 1
                if not isinstance(key, yaml.ScalarNode):
                    raise SpecError(self.path, key_line, "a key must be a name")
                if key.value in children:
                    raise SpecError(self.path, key_line, f"{key.value!r} is given twice")
                children[key.value] = self.build(item, key_line, depth + 1)
            value = {key: child.value for key, child in children.items()}
        elif isinstance(raw, yaml.SequenceNode):
            for index, item in enumerate(raw.value):
                children[index] = self.build(item, item.start_mark.line + 1, depth + 1)
            value = [child.value for child in children.values()]
        else:
            try:
                value = self.scalars.construct_object(raw)
            except ValueError as error:
                raise SpecError(self.path, line, f"{raw.value!r}: {error}") from None
        return Node(value, self.path, line, children)


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SpecError(path, 1, f"the file is larger than {MAX_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SpecError(path, 1, f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SpecError(path, line, "the file is not UTF-8") from None


def _parse(path: Path) -> Node:
    text = _read_text(path)
    try:
        raw = yaml.compose(text, Loader=yaml.SafeLoader)
        if raw is None:
            raise SpecError(path, 1, "the file is empty")
        return _Builder(path).build(raw, 1, 0)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = ", ".join(part for part in (error.context, error.problem) if part)
        raise SpecError(path, line, problem) from None
    except yaml.reader.ReaderError as error:
        raise SpecError(path, text.count("\n", 0, error.position) + 1, error.reason) from None
    except RecursionError:
        raise SpecError(path, 1, f"values are nested more than {MAX_DEPTH} deep") from None


def _blamed(root: Node, error: jsonschema.ValidationError) -> Node:
    node = root
    for key in error.absolute_path:
        node = node[key]
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        known = error.schema["properties"]
        return next(child for key, child in node.children.items() if key not in known)
    if "propertyNames" in error.absolute_schema_path:
        return node[str(error.instance)]
    return node


def read(path: Path, schema_path: Path, kind: str) -> Node:
    """Reads a file that must match the definition `kind` of the JSON Schema."""
    root = _parse(path)
    try:
        schema = json.loads(_read_text(schema_path))
    except json.JSONDecodeError as error:
        raise SpecError(schema_path, error.lineno, error.msg) from None
    validator = jsonschema.Draft202012Validator({**schema, "$ref": f"#/$defs/{kind}"})
    problems = [(_blamed(root, error), error) for error in validator.iter_errors(root.value)]
    if problems:
        # A misspelt key is also a missing one, and the misspelling is the cause.
        node, first = min(problems, key=lambda p: (p[1].validator == "required", p[0].line))
        raise node.error(f"{'.'.join(map(str, first.absolute_path)) or kind}: {first.message}")
    return root
