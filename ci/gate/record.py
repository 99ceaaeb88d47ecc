"""Merges stages' results into one record for each GPU model and hash of the sources.

A record is the benchmark's document with one more key, "gate". Results that arrive before the
benchmark's wait in the build folder.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .bundle import GateError

Document = dict[str, Any]

FOLDERS = re.compile(r"(?<!\S)/\S*/")  # of the GPU machine, which a record leaves out


def _read(path: Path) -> Document:
    try:
        document = json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise GateError(f"{path}: cannot be read: {error}") from None
    if not isinstance(document, dict):
        raise GateError(f"{path}: must hold a JSON object")
    return document


def _write(path: Path, document: Document) -> None:
    """Atomically, with one case or stage to a line, so that records compare as text."""

    def spell(key: str, value: Any) -> str:
        if key == "cases":
            return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
        if key == "gate":
            lines = (f"{json.dumps(name)}: {json.dumps(value[name])}" for name in sorted(value))
            return "{\n  " + ",\n  ".join(lines) + "\n }"
        return json.dumps(value)

    members = (f" {json.dumps(key)}: {spell(key, value)}" for key, value in document.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_text("{\n" + ",\n".join(members) + "\n}\n", encoding="utf-8")
    partial.replace(path)


def _parse(path: Path) -> tuple[str, str, Document, Document]:
    """A result's record name, stage and outcome, and the benchmark's document if it has one."""
    result = _read(path)
    try:
        steps = {
            name: {key: step[key] for key in ("passed", "seconds")}
            | {"summary": FOLDERS.sub("", step["summary"])}
            for name, step in result["steps"].items()
        }
        outcome = {"passed": result["passed"], "seconds": result["seconds"], "steps": steps}
        if not result["gpus"]:
            raise GateError(f"{path}: the stage ran on a machine without a GPU")
        model = result["gpus"][0].partition(",")[0]
        name = re.sub(r"\W+", "-", f"{model} {result['source_hash']}".lower())
        return f"{name}.json", result["stage"], outcome, result.get("record", {})
    except (KeyError, TypeError, AttributeError) as error:
        raise GateError(f"{path}: is not a stage's result ({error!r})") from None


def merge(results: Iterable[Path], records: Path, waiting: Path) -> set[Path]:
    """Returns the files written. A stage's new result replaces its old one."""
    written = set()
    for name, stage, outcome, benchmark in [_parse(path) for path in results]:
        old = next((_read(f / name) for f in (records, waiting) if (f / name).exists()), {})
        record = {**(benchmark or old), "gate": {**old.get("gate", {}), stage: outcome}}
        (waiting / name).unlink(missing_ok=True)
        path = (records if "cases" in record else waiting) / name
        _write(path, record)
        written.add(path)
    return {path for path in written if path.exists()}


def status(records: Path, source_hash: str, stages: Iterable[str]) -> str | None:
    """What keeps these sources from counting as run on a GPU, or None."""
    gates = [_read(path).get("gate", {}) for path in records.glob(f"*-{source_hash}.json")]
    if not gates:
        return "the kernels have changed since the last recorded GPU run"
    open_stages = ([s for s in stages if not gate.get(s, {}).get("passed")] for gate in gates)
    if fewest := min(open_stages, key=len):
        return f"these stages have not passed on the current kernels: {', '.join(fewest)}"
    return None
