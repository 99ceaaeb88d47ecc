"""A stage's files and commands, as one archive that needs no network."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

from ..sources import ROOT, source_hash

BUILD = ROOT / "build"
GATE = BUILD / "gate"
MAX_BYTES = 55 << 20


class GateError(Exception):
    pass


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        raise GateError(f"{' '.join(map(str, command))} failed\n{done.stdout}")
    return done.stdout


class Bundle:
    def __init__(self, stage: str, folder: Path) -> None:
        self.stage = stage
        self.folder = folder
        self.steps: dict[str, str] = {}  # shell commands, which run side by side
        self.phases = [self.steps]
        self.library = BUILD / "libmillrace.so"  # the build that the steps load
        (folder / "lib").mkdir(parents=True)

    def then(self) -> None:
        """Later steps start once all earlier ones have ended."""
        self.steps = {}
        self.phases.append(self.steps)

    def add(self, source: Path, name: str | None = None) -> None:
        """Copies a file or a folder, by default to its path within the repository."""
        target = self.folder / (name or source.relative_to(ROOT))
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(source, target)

    def add_program(self, program: Path, into: str = ".") -> str:
        """Copies it stripped, with the libraries that it needs from the build and environment."""
        files = {self.folder / into / program.name: program}
        ours = (ROOT, Path(os.environ["CONDA_PREFIX"]))
        for name, path in re.findall(r"(\S+) => (/\S+)", output_of("ldd", program)):
            if any(Path(path).is_relative_to(folder) for folder in ours):
                files[self.folder / "lib" / name] = Path(path)
        for target, source in files.items():
            output_of(os.environ["STRIP"], "-o", target, source)
        return f"{into}/{program.name}"

    def write(self) -> Path:
        self.add_program(self.library, "lib")  # last, to replace the one that programs brought
        manifest = {"stage": self.stage, "source_hash": source_hash(), "phases": self.phases}
        (self.folder / "manifest.json").write_text(json.dumps(manifest, indent=1))
        self.add(Path(__file__).with_name("stage.py"), "stage.py")
        archive = GATE / f"{self.stage}.tar.xz"
        with tarfile.open(archive, "w:xz", preset=1) as tar:
            tar.add(self.folder, self.stage)
        if (size := archive.stat().st_size) > MAX_BYTES:
            raise GateError(f"{archive} must be at most 55 MiB, got {size / 2**20:.1f}")
        return archive
