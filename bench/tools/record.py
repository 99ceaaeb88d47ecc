"""Reads a record, as bench/record.schema.json describes it."""

from __future__ import annotations

import functools
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import fastjsonschema
import numpy as np

from .command import ROOT, InputError

SCHEMA = ROOT / "bench/record.schema.json"
FORMAT = "millrace-bench"
FORMAT_VERSION = 1
MAX_BYTES = 16 << 20
MAX_DEPTH = 16

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Record:
    path: Path
    json: Json

    @functools.cached_property
    def cases(self) -> dict[str, Json]:
        return {case["name"]: case for case in self.json["cases"]}

    @functools.cached_property
    def measured(self) -> dict[str, Json]:
        return {name: case for name, case in self.cases.items() if "error" not in case}

    @property
    def device(self) -> str:
        """Equal for the records that may be compared."""
        device = self.json["device"]
        unit = "SMs" if device["kind"] == "cuda" else "threads"
        return f"{device['name']} ({device['processors']} {unit})"

    @property
    def revision(self) -> str:
        source = self.json["source"]
        return str(source.get("commit", "")[:10] or source.get("hash") or source["version"])

    @property
    def has_peers(self) -> bool:
        return "peers" in self.json


def is_launch_bound(case: Json) -> bool:
    """Whether the case is too small for the memory's speed, and so its floor, to mean anything."""
    return bool(case["timing"] == "graph")


def tracked_samples(case: Json) -> list[float]:
    """The samples in the unit that carries from run to run: floors, or else microseconds."""
    unit = 1 if is_launch_bound(case) else case["floor_us"]
    return [sample / unit for sample in case["samples_us"]]


def problem_of(case: Json) -> tuple[object, ...]:
    """What must be equal for two times of a case to be comparable."""
    return tuple(case.get(key) for key in ("op", "tensors", "options", "in_place", "timing"))


def grouped(cases: Iterable[Json], key: str) -> dict[str, list[Json]]:
    groups: dict[str, list[Json]] = {}
    for case in cases:
        groups.setdefault(case[key], []).append(case)
    return groups


def best_peer(case: Json) -> tuple[str, float] | None:
    """The fastest peer's name, and its time over Millrace's."""
    peers = case.get("peers", {}).items()
    times = [(peer["time_us"], name) for name, peer in peers if "error" not in peer]
    if not times:
        return None
    time, name = min(times)
    return name, time / case["time_us"]


@functools.cache
def _validator() -> Callable[[object], object]:
    validate: Callable[[object], object] = fastjsonschema.compile(json.loads(SCHEMA.read_text()))
    return validate


def _depth(text: str) -> int:
    """Found without recursion, before the parser sees the text."""
    outside_strings = "".join(re.sub(r"\\.", "", text).split('"')[::2])
    codes = np.frombuffer(outside_strings.encode(), np.uint8)
    changes = np.isin(codes, list(b"[{")).astype(np.int8) - np.isin(codes, list(b"]}"))
    return int(changes.cumsum(dtype=np.int32).max(initial=0))


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _parse(content: bytes) -> Any:
    if len(content) > MAX_BYTES:
        raise ValueError(f"the file is larger than {MAX_BYTES >> 20} MiB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8") from None
    if _depth(text) > MAX_DEPTH:
        raise ValueError(f"values are nested more than {MAX_DEPTH} deep")
    try:
        document = json.loads(text, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"line {error.lineno}: the file is cut off, or not JSON: {error.msg}"
        ) from None
    if re.search(r"\\u[dD]", text):  # half of a surrogate pair could not be printed
        document = json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    return document


def _check(document: Any) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("this is not a Millrace benchmark record")
    version = document.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(
            f"its format version, {version}, is newer than this checkout's, {FORMAT_VERSION}"
        )
    try:
        _validator()(document)
    except fastjsonschema.JsonSchemaValueException as error:
        raise ValueError(re.sub(r"^data\.", "", error.message).replace("data ", "it ", 1)) from None
    for name, count in Counter(case["name"] for case in document["cases"]).most_common(1):
        if count > 1:
            raise ValueError(f"the case {name!r} is given twice")


def read(path: Path) -> Record:
    try:
        with path.open("rb") as file:
            document = _parse(file.read(MAX_BYTES + 1))
        _check(document)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return Record(path, document)


def require_same_device(first: Record, second: Record) -> None:
    if first.device != second.device:
        raise InputError(
            f"{first.path} is from {first.device}, but {second.path} from {second.device}; "
            "times from different devices cannot be compared"
        )
