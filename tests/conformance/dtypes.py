"""The spec's dtypes as NumPy arrays. NumPy has no bf16, so that is stored as its bits."""

import numpy as np
import torch

HALVES = {"f16": torch.float16, "bf16": torch.bfloat16}
FLOATS = (*HALVES, "f32", "f64")


def storage(dtype):
    if special := {"bool": np.bool_, "bf16": np.uint16, "any128": np.complex128}.get(dtype):
        return np.dtype(special)
    kind = dtype.rstrip("0123456789")
    return np.dtype(f"{'u' if kind == 'any' else kind}{int(dtype.removeprefix(kind)) // 8}")


def narrow(values, dtype):
    """Rounds to nearest even. Floats overflow to infinity, and integers saturate."""
    stored = storage(dtype)
    if dtype in HALVES:
        singles = torch.from_numpy(np.array(values, np.float32, order="C"))
        return singles.to(HALVES[dtype]).view(torch.int16).numpy().view(stored)
    if dtype not in FLOATS:
        limits = np.iinfo(stored)
        values = np.clip(np.rint(values), limits.min, np.nextafter(limits.max + 1.0, 0))
    return np.asarray(values, stored)


def widen(stored, dtype):
    """Floats as f64. Anything else stays as it is."""
    if dtype in HALVES:
        bits = torch.from_numpy(np.array(stored, order="C").view(np.int16))
        return bits.view(HALVES[dtype]).double().numpy()
    return np.asarray(stored, np.float64) if dtype in FLOATS else stored


def rounded(values, dtype):
    return widen(narrow(values, dtype), dtype)
