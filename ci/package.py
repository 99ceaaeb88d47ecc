"""Builds the libraries for every release architecture, and packs them in a relocatable archive.

A second run compiles only what has changed. CMAKE_BUILD_PARALLEL_LEVEL limits the jobs.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from .sources import ROOT

BUILD = ROOT / "build-release"


def release_images() -> list[str]:
    """Of the architectures that CMake lists. One that is not `-real` has PTX as well."""
    text = (ROOT / "cmake/Compilers.cmake").read_text()
    (listed,) = re.findall(r"set\(MILLRACE_RELEASE_ARCHITECTURES (.+)\)", text)
    machine_code = [f"sm_{each.removesuffix('-real')}.cubin" for each in listed.split()]
    return machine_code + [f"sm_{each}.ptx" for each in listed.split() if each.isdigit()]


IMAGES = release_images()


def missing_images(listing: str) -> list[str]:
    """The images that any of the units in cuobjdump's listing lacks."""
    counts = Counter(re.findall(r"\.(sm_\d+\.(?:cubin|ptx))$", listing, re.MULTILINE))
    units = max(counts.values(), default=1)
    return [image for image in IMAGES if counts[image] < units]


def list_images(library: Path) -> str:
    command = ["cuobjdump", "--list-elf", "--list-ptx", str(library)]
    return subprocess.check_output(command, text=True)


def package() -> None:
    subprocess.check_call(["cmake", "--preset", "release"], cwd=ROOT)
    subprocess.check_call(["cmake", "--build", "."], cwd=BUILD)
    library = BUILD / "libmillrace.so"
    if missing := missing_images(list_images(library)):
        sys.exit(f"No archive was made, since {library} lacks {', '.join(missing)}.")
    subprocess.check_call(["cpack"], cwd=BUILD)
    archive = max(BUILD.glob("millrace-*.tar.gz"), key=lambda each: each.stat().st_mtime)
    print(f"{archive.relative_to(ROOT)}: {archive.stat().st_size / 1e6:.1f} MB")
    print(f"It holds {', '.join(IMAGES)}.")


def main() -> None:
    argparse.ArgumentParser(
        prog="./run package", description=__doc__, allow_abbrev=False
    ).parse_args()
    try:
        package()
    except subprocess.CalledProcessError as error:
        sys.exit(f"No archive was made, since `{' '.join(error.cmd)}` failed.")


if __name__ == "__main__":
    main()
