"""Finds and loads libmillrace.so, on first use."""

from __future__ import annotations

import ctypes
import functools
import os

from ._abi import ABI_VERSION, VERSION, Status

ADVICE = (
    f"Unpack an archive of Millrace {VERSION} or later, or run `./run build` in a checkout. "
    "Then set MILLRACE_LIBRARY to the path of libmillrace.so."
)


class Error(ValueError):
    """A refused or failed call. `status` is the C ABI's number for it."""

    def __init__(self, message: str, status: int = Status.INVALID_PROBLEM) -> None:
        super().__init__(message)
        # A later library may have statuses that this package cannot name.
        self.status = Status(status) if status in list(Status) else status


@functools.cache
def library() -> ctypes.CDLL:
    name = os.environ.get("MILLRACE_LIBRARY") or "libmillrace.so"
    try:
        loaded = ctypes.CDLL(name)
    except OSError as error:
        raise OSError(f"cannot load the Millrace library: {error}. {ADVICE}") from None
    if not hasattr(loaded, "millrace_abi_version"):
        raise OSError(f"{name} is not the Millrace library. {ADVICE}")
    if (found := loaded.millrace_abi_version()) < ABI_VERSION:
        versions = f"it has ABI version {found}, and this package needs {ABI_VERSION}"
        raise OSError(f"{name} is too old: {versions}. {ADVICE}")
    loaded.millrace_version.restype = ctypes.c_char_p
    return loaded


def version() -> str:
    """The version of the loaded library."""
    return str(library().millrace_version().decode())


def cuda_device_count() -> int:
    """The number of CUDA devices that the library can use."""
    return int(library().millrace_cuda_device_count(None, ctypes.c_size_t(0)))
