"""Fast, exact and reproducible tensor ops for NumPy, PyTorch and CuPy arrays.

Every function returns arrays of its input's kind, on its input's device and the current stream.
It takes `out=` (a tuple where there are several outputs) and `threads=` (for the CPU; 0 lets the
library choose), and raises `Error` on bad input.
"""

from . import _abi, _plain
from ._abi import VERSION as __version__
from ._abi import Status
from ._histogram import bincount, histogram, histogramdd, minmax
from ._library import Error, cuda_device_count, version
from ._permute import permute, select, transpose_in_place
from ._resize import resize, resize_backward
from ._sample import (
    affine_grid,
    affine_grid_backward,
    grid_sample,
    grid_sample_backward,
    warp_affine,
)
from ._scan import scan

__all__ = [
    "Error",
    "Status",
    "__version__",
    "affine_grid",
    "affine_grid_backward",
    "bincount",
    "cuda_device_count",
    "grid_sample",
    "grid_sample_backward",
    "histogram",
    "histogramdd",
    "minmax",
    "permute",
    "resize",
    "resize_backward",
    "scan",
    "select",
    "transpose_in_place",
    "version",
    "warp_affine",
]

_unwritten = {op.name: _plain.plain_function(op) for op in _abi.OPS if op.name not in __all__}
globals().update(_unwritten)
__all__ += list(_unwritten)
