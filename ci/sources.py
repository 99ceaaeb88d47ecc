"""Prints the hash of the sources that decide what the library computes, and how fast."""

from __future__ import annotations

import hashlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ("kernels", "generated", "compat", "cmake/Compilers.cmake")
LEFT_OUT = ("generated/bench",)


def source_hash(root: Path = ROOT) -> str:
    """Needs no git, so it gives the same answer on a copy of the tree."""
    digest = hashlib.sha256()
    for source in SOURCES:
        for file in sorted([root / source, *(root / source).rglob("*")]):
            name = file.relative_to(root).as_posix()
            if file.is_file() and not file.name.startswith(".") and not name.startswith(LEFT_OUT):
                content = file.read_bytes().replace(b"\r\n", b"\n")
                digest.update(f"{name}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:16]


if __name__ == "__main__":
    print(source_hash())
