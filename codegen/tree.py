"""Formats the emitters' output, and compares it with the files on disk."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from .render import BANNER, Output

ROOT = Path(__file__).resolve().parent.parent
SEARCHED = ("generated", "bindings", "docs")
SKIPPED = {"target", "__pycache__", "build"}
FORMATTERS = {
    (".h", ".cpp", ".cu"): ["clang-format", "-i", f"--style=file:{ROOT / '.clang-format'}"],
    (".py",): ["ruff", "format", "--quiet", "--no-cache", f"--config={ROOT / 'pyproject.toml'}"],
    (".rs",): ["rustfmt", "--edition=2024"],
}


class FormatterError(Exception):
    pass


def formatted(outputs: Iterable[Output]) -> dict[str, str]:
    """The final text of each file, by path."""
    with tempfile.TemporaryDirectory() as folder:
        files = {}
        for output in outputs:
            file = files[output.path] = Path(folder, output.path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(output.text, encoding="utf-8")
        for suffixes, command in FORMATTERS.items():
            chosen = [file for file in files.values() if file.suffix in suffixes]
            if not chosen:
                continue
            if shutil.which(command[0]) is None:
                raise FormatterError(f"{command[0]} was not found; use ./run generate")
            if subprocess.run([*command, *chosen], check=False).returncode != 0:
                raise FormatterError(f"{command[0]} refused the generated code")
        return {path: file.read_text(encoding="utf-8") for path, file in files.items()}


def _generated_files(root: Path) -> Iterator[str]:
    for top in SEARCHED:
        for folder, subfolders, names in (root / top).walk():
            subfolders[:] = [name for name in subfolders if name not in SKIPPED]
            for file in (folder / name for name in names):
                if file.is_symlink():
                    continue
                with file.open("rb") as stream:
                    if BANNER.encode() in stream.readline():
                        yield file.relative_to(root).as_posix()


def stale(root: Path, wanted: Mapping[str, str]) -> list[str]:
    """The files that are missing, differ, or are no longer generated."""

    def differs(path: str) -> bool:
        file = root / path
        return not file.exists() or file.read_text("utf-8", errors="replace") != wanted[path]

    return sorted({*filter(differs, wanted), *(set(_generated_files(root)) - set(wanted))})


def update(root: Path, wanted: Mapping[str, str], paths: Iterable[str]) -> None:
    for path in paths:
        file = root / path
        if path in wanted:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(wanted[path], encoding="utf-8")
        else:
            file.unlink()
