"""Fails unless each trace has a launch of every kernel in the library.

This file travels inside a bundle, so it uses only the standard library.
"""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path


def kernels_in(listing: str) -> set[str]:
    """The mangled names in the output of `cuobjdump --list-text`."""
    return set(re.findall(r" : x-(\S+)\.sm_\w+\.elf\.bin$", listing, re.MULTILINE))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("listing", type=Path, help="the output of `cuobjdump --list-text`")
    parser.add_argument("traces", nargs="+", type=Path, help="files named by MILLRACE_LAUNCHES")
    arguments = parser.parse_args()
    kernels = kernels_in(arguments.listing.read_text())
    if not kernels:
        sys.exit(f"{arguments.listing} lists no kernel")
    missed = set()
    for trace in arguments.traces:
        launched = trace.read_text().split() if trace.exists() else []
        for kernel in sorted(kernels.difference(launched)):
            print(f"{trace.stem} never launched {kernel}")
            missed.add(kernel)
    runs = ", ".join(trace.stem for trace in arguments.traces)
    print(f"{len(kernels - missed)} of {len(kernels)} kernels were launched under {runs}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
