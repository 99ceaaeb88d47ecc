"""Builds a static site of the recorded runs, which opens from a file with no network."""

from __future__ import annotations

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from plotly.offline import get_plotlyjs

from ..command import BUILD, RESULTS, InputError, run_main, write_atomically
from ..record import Json, read
from .history import History

SITE = Path(__file__).parent / "site"


def _record_paths(sources: Iterable[Path]) -> Iterator[Path]:
    for source in sources:
        yield from source.rglob("*.json") if source.is_dir() else [source]


def _histories(paths: Iterable[Path]) -> dict[str, History]:
    """Each record is read twice, to order them without holding them all in memory."""
    histories: dict[str, History] = defaultdict(History)
    for path in sorted(paths, key=lambda path: (read(path).json["started"], path)):
        record = read(path)
        histories[record.device].add(record)
    return {device: history for device, history in histories.items() if history.runs}


def _script(name: str, value: object) -> str:
    """A page opened from a file may load scripts, but may not fetch JSON."""
    return f"loaded[{json.dumps(name)}] = {json.dumps(value, separators=(',', ':'))};\n"


def _files(histories: dict[str, History]) -> Iterator[tuple[str, str]]:
    """The first view needs only data/index.js, and a chart only its op's points."""
    devices: list[Json] = []
    for device, history in histories.items():
        rows, ops = [], list(dict.fromkeys(case["op"] for case in history.newest))
        charts: dict[str, list[tuple[str, Json]]] = defaultdict(list)
        for case in history.newest:
            row, chart = history.summarise(case)
            name = f"data/{len(devices)}-{ops.index(case['op'])}.js"
            rows.append({**row, "file": name})
            if chart:
                charts[name].append((case["name"], chart))
        yield from ((name, _script(name, points)) for name, points in charts.items())
        devices.append({"name": device, "runs": history.runs, "cases": rows})
    devices.sort(key=lambda device: len(device["runs"]), reverse=True)
    yield "data/index.js", _script("data/index.js", devices)
    yield "plotly.min.js", get_plotlyjs()
    yield from ((file.name, file.read_text(encoding="utf-8")) for file in SITE.iterdir())


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="./run dashboard", description=__doc__, allow_abbrev=False
    )
    parser.add_argument(
        "records", nargs="*", type=Path, default=[RESULTS], help="files or folders (bench/results)"
    )
    parser.add_argument(
        "--out", type=Path, default=BUILD / "dashboard", help="default: build/dashboard"
    )
    arguments = parser.parse_args(argv)
    histories = _histories({path.resolve() for path in _record_paths(arguments.records)})
    if not histories:
        raise InputError(f"{arguments.records[0]}: holds no record of ./run bench")
    for name, text in _files(histories):
        write_atomically(arguments.out / name, text)
    print(f"Wrote {arguments.out / 'index.html'}")
    return 0


if __name__ == "__main__":
    run_main(main)
