"""Has the driver compile a library's PTX on every core, which fills its cache for later processes.

Left alone, each process would compile each unit for itself, on one core, when it first needs it.
This file travels inside a bundle, so it uses only the standard library.
"""

from __future__ import annotations

import argparse
import ctypes
import functools
import re
import struct
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# A fat binary starts with a magic number, a version, this header's size, and the rest's size.
HEADER = re.compile(re.escape(struct.pack("<IHH", 0xBA55ED50, 1, 16)) + b"(.{8})", re.DOTALL)


def units_in(library: bytes) -> list[bytes]:
    """The fat binary of each unit, largest first."""
    spans = (
        (m.start(), m.end() + int.from_bytes(m[1], "little")) for m in HEADER.finditer(library)
    )
    return sorted((library[start:end] for start, end in spans), key=len, reverse=True)


def call(name: str, *arguments: object) -> None:
    if status := getattr(ctypes.CDLL("libcuda.so.1"), name)(*arguments):
        raise RuntimeError(f"{name} gave CUDA error {status}")


@functools.cache
def enter_context() -> None:
    device, context = ctypes.c_int(), ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDeviceGet", ctypes.byref(device), 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    call("cuCtxSetCurrent", context)


def compile_unit(unit: bytes) -> None:
    enter_context()
    library, module = ctypes.c_void_p(), ctypes.c_void_p()
    call("cuLibraryLoadData", ctypes.byref(library), unit, None, None, 0, None, None, 0)
    call("cuLibraryGetModule", ctypes.byref(module), library)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("library", type=Path)
    library = parser.parse_args().library
    if not (units := units_in(library.read_bytes())):
        sys.exit(f"{library} holds no CUDA code")
    with ProcessPoolExecutor() as pool:
        print(f"{len(list(pool.map(compile_unit, units)))} units compiled")


if __name__ == "__main__":
    main()
