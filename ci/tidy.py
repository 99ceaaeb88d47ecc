"""Runs clang-tidy on the C, C++ and CUDA sources under the given paths, or on all of them."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .sources import ROOT

FOLDERS = ("kernels", "generated", "compat", "bench", "tests", "examples")
# An op's units differ only in their dtypes, so one of each shows all of its code.
REPRESENTATIVES = ("f32", "any32", "i32")


def is_redundant(file: Path) -> bool:
    if file.suffix != ".cu" or not file.is_relative_to(ROOT / "generated"):
        return False
    ops = (entry.stem.removesuffix("_entry") for entry in file.parent.glob("*_entry.cpp"))
    units = ([file.with_stem(f"{op}_{dtype}") for dtype in REPRESENTATIVES] for op in ops)
    chosen = [next(filter(Path.exists, each), None) for each in units]
    return bool(chosen) and file not in chosen


def find_sources(paths: list[Path]) -> list[Path]:
    found = (file for path in paths for file in (path, *path.rglob("*")))
    sources = (file.resolve() for file in found if file.suffix in (".c", ".cpp", ".cu"))
    return sorted(file for file in sources if not is_redundant(file))


def flags(file: Path, shims: Path) -> list[str]:
    """Spelt out here, because clang cannot read nvcc's command lines."""
    prefix = Path(os.environ["CONDA_PREFIX"])
    toolkit = prefix / "targets/x86_64-linux"
    ours = (ROOT, ROOT / "generated/include", ROOT / "tests/cpp", ROOT / "build/include")
    theirs = (prefix / "include", toolkit / "include", toolkit / "include/cccl", shims)
    common = [
        *(f"-I{folder}" for folder in ours),
        *(f"-isystem{folder}" for folder in theirs),
        f"--sysroot={prefix}/x86_64-conda-linux-gnu/sysroot",
        f"--gcc-toolchain={prefix}",
        "--target=x86_64-conda-linux-gnu",
        "-DMILLRACE_CUDA=1",
    ]
    if file.suffix == ".c":
        return [*common, "-std=c99"]
    if file.suffix == ".cpp":
        return [*common, "-std=c++20"]
    cuda = ["-xcuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={toolkit}"]
    build = ["-D__CUDA_ARCH_LIST__=900", "-DMILLRACE_PTX_ARCHITECTURE=0"]
    return [*common, "-std=c++20", *cuda, *build, "-Wno-unknown-cuda-version"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT / each for each in FOLDERS])
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    sources = find_sources(arguments.paths)

    with tempfile.TemporaryDirectory() as shims, ThreadPoolExecutor(arguments.jobs) as pool:
        # clang's CUDA wrapper includes this header of cuRAND, which the project does not need.
        # The stand-in also declares an intrinsic that the wrapper lacks.
        Path(shims, "curand_mtgp32_kernel.h").write_text(
            "template <class T> __attribute__((device)) void __stcs(T*, T);\n"
        )

        def passes(file: Path) -> bool:
            command = ["clang-tidy", "--quiet", str(file), "--", *flags(file, Path(shims))]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                print(done.stdout or done.stderr, flush=True)
            return done.returncode == 0

        failures = list(pool.map(passes, sources)).count(False)
    print(f"clang-tidy: {failures} of {len(sources)} sources have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
