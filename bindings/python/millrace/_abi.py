# Generated from spec/ by `./run generate`. Do not edit.
"""The C ABI as ctypes sees it."""

from __future__ import annotations

import ctypes
import enum
from typing import NamedTuple

VERSION = "0.1.0"
ABI_VERSION = 1
MAX_BINS = 268435456


class Status(enum.IntEnum):
    """What a call returns."""

    SUCCESS = 0
    MISALIGNED_OPERAND = 1
    INVALID_PROBLEM = 2
    UNSUPPORTED = 3
    WORKSPACE_TOO_SMALL = 4
    LAUNCH_FAILURE = 5
    NO_DEVICE = 6


class DeviceType(enum.IntEnum):
    """The kinds of memory."""

    CPU = 1
    CUDA = 2
    CUDA_HOST = 3
    CUDA_MANAGED = 13


# DLPack's code and bits of each dtype.
DTYPES = {
    "bool": (6, 8),
    "i8": (0, 8),
    "i16": (0, 16),
    "i32": (0, 32),
    "i64": (0, 64),
    "u8": (1, 8),
    "u16": (1, 16),
    "u32": (1, 32),
    "u64": (1, 64),
    "f16": (2, 16),
    "bf16": (4, 16),
    "f32": (2, 32),
    "f64": (2, 64),
}


class Device(ctypes.Structure):
    """Where memory lies. It has the layout of DLPack's DLDevice."""

    _fields_ = (
        ("type", ctypes.c_int32),
        ("id", ctypes.c_int32),
    )


assert ctypes.sizeof(Device) == 8
assert Device.id.offset == 4


class Dtype(ctypes.Structure):
    """The type of an element. It has the layout of DLPack's DLDataType."""

    _fields_ = (
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
    )


assert ctypes.sizeof(Dtype) == 4
assert Dtype.bits.offset == 1
assert Dtype.lanes.offset == 2


class Tensor(ctypes.Structure):
    """A strided array. It has the layout of DLPack's DLTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", Device),
        ("ndim", ctypes.c_int32),
        ("dtype", Dtype),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


assert ctypes.sizeof(Tensor) == 48
assert Tensor.device.offset == 8
assert Tensor.ndim.offset == 16
assert Tensor.dtype.offset == 20
assert Tensor.shape.offset == 24
assert Tensor.strides.offset == 32
assert Tensor.byte_offset.offset == 40


class Exec(ctypes.Structure):
    """Where and with what a call runs. NULL means all defaults."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("threads", ctypes.c_int32),
        ("stream", ctypes.c_void_p),
        ("workspace", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_size_t),
        ("message", ctypes.c_void_p),
        ("message_bytes", ctypes.c_size_t),
        ("device", Device),
    )


assert ctypes.sizeof(Exec) == 56
assert Exec.threads.offset == 4
assert Exec.stream.offset == 8
assert Exec.workspace.offset == 16
assert Exec.workspace_bytes.offset == 24
assert Exec.message.offset == 32
assert Exec.message_bytes.offset == 40
assert Exec.device.offset == 48


class HistogramOptions(ctypes.Structure):
    """The options of histogram. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("accumulate", ctypes.c_int32),
        ("lower", ctypes.c_double),
        ("upper", ctypes.c_double),
    )


assert ctypes.sizeof(HistogramOptions) == 24
assert HistogramOptions.accumulate.offset == 4
assert HistogramOptions.lower.offset == 8
assert HistogramOptions.upper.offset == 16


class HistogramddOptions(ctypes.Structure):
    """The options of histogramdd. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("accumulate", ctypes.c_int32),
        ("padding0", ctypes.c_uint32),
        ("lower_count", ctypes.c_int32),
        ("lower", ctypes.c_double * 8),
        ("padding1", ctypes.c_uint32),
        ("upper_count", ctypes.c_int32),
        ("upper", ctypes.c_double * 8),
    )


assert ctypes.sizeof(HistogramddOptions) == 152
assert HistogramddOptions.accumulate.offset == 4
assert HistogramddOptions.padding0.offset == 8
assert HistogramddOptions.lower_count.offset == 12
assert HistogramddOptions.lower.offset == 16
assert HistogramddOptions.padding1.offset == 80
assert HistogramddOptions.upper_count.offset == 84
assert HistogramddOptions.upper.offset == 88


class BincountOptions(ctypes.Structure):
    """The options of bincount. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("accumulate", ctypes.c_int32),
    )


assert ctypes.sizeof(BincountOptions) == 8
assert BincountOptions.accumulate.offset == 4


class MinmaxOptions(ctypes.Structure):
    """The options of minmax. Every default is zero."""

    _fields_ = (("struct_size", ctypes.c_uint32),)


assert ctypes.sizeof(MinmaxOptions) == 4


class PermuteOptions(ctypes.Structure):
    """The options of permute. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("perm_count", ctypes.c_int32),
        ("perm", ctypes.c_int32 * 32),
    )


assert ctypes.sizeof(PermuteOptions) == 136
assert PermuteOptions.perm_count.offset == 4
assert PermuteOptions.perm.offset == 8


class TransposeInPlaceOptions(ctypes.Structure):
    """The options of transpose_in_place. Every default is zero."""

    _fields_ = (("struct_size", ctypes.c_uint32),)


assert ctypes.sizeof(TransposeInPlaceOptions) == 4


class SelectOptions(ctypes.Structure):
    """The options of select. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("axis", ctypes.c_int32),
        ("index", ctypes.c_int64),
    )


assert ctypes.sizeof(SelectOptions) == 16
assert SelectOptions.axis.offset == 4
assert SelectOptions.index.offset == 8


class ResizeOptions(ctypes.Structure):
    """The options of resize. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("mode", ctypes.c_int32),
        ("align_corners", ctypes.c_int32),
        ("antialias", ctypes.c_int32),
        ("padding0", ctypes.c_uint32),
        ("step_count", ctypes.c_int32),
        ("step", ctypes.c_double * 3),
    )


assert ctypes.sizeof(ResizeOptions) == 48
assert ResizeOptions.mode.offset == 4
assert ResizeOptions.align_corners.offset == 8
assert ResizeOptions.antialias.offset == 12
assert ResizeOptions.padding0.offset == 16
assert ResizeOptions.step_count.offset == 20
assert ResizeOptions.step.offset == 24


class ResizeBackwardOptions(ctypes.Structure):
    """The options of resize_backward. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("mode", ctypes.c_int32),
        ("align_corners", ctypes.c_int32),
        ("antialias", ctypes.c_int32),
        ("padding0", ctypes.c_uint32),
        ("step_count", ctypes.c_int32),
        ("step", ctypes.c_double * 3),
    )


assert ctypes.sizeof(ResizeBackwardOptions) == 48
assert ResizeBackwardOptions.mode.offset == 4
assert ResizeBackwardOptions.align_corners.offset == 8
assert ResizeBackwardOptions.antialias.offset == 12
assert ResizeBackwardOptions.padding0.offset == 16
assert ResizeBackwardOptions.step_count.offset == 20
assert ResizeBackwardOptions.step.offset == 24


class GridSampleOptions(ctypes.Structure):
    """The options of grid_sample. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("mode", ctypes.c_int32),
        ("padding", ctypes.c_int32),
        ("align_corners", ctypes.c_int32),
        ("coordinates", ctypes.c_int32),
    )


assert ctypes.sizeof(GridSampleOptions) == 20
assert GridSampleOptions.mode.offset == 4
assert GridSampleOptions.padding.offset == 8
assert GridSampleOptions.align_corners.offset == 12
assert GridSampleOptions.coordinates.offset == 16


class GridSampleBackwardOptions(ctypes.Structure):
    """The options of grid_sample_backward. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("mode", ctypes.c_int32),
        ("padding", ctypes.c_int32),
        ("align_corners", ctypes.c_int32),
        ("coordinates", ctypes.c_int32),
    )


assert ctypes.sizeof(GridSampleBackwardOptions) == 20
assert GridSampleBackwardOptions.mode.offset == 4
assert GridSampleBackwardOptions.padding.offset == 8
assert GridSampleBackwardOptions.align_corners.offset == 12
assert GridSampleBackwardOptions.coordinates.offset == 16


class AffineGridOptions(ctypes.Structure):
    """The options of affine_grid. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("align_corners", ctypes.c_int32),
    )


assert ctypes.sizeof(AffineGridOptions) == 8
assert AffineGridOptions.align_corners.offset == 4


class AffineGridBackwardOptions(ctypes.Structure):
    """The options of affine_grid_backward. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("align_corners", ctypes.c_int32),
    )


assert ctypes.sizeof(AffineGridBackwardOptions) == 8
assert AffineGridBackwardOptions.align_corners.offset == 4


class WarpAffineOptions(ctypes.Structure):
    """The options of warp_affine. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("mode", ctypes.c_int32),
        ("padding", ctypes.c_int32),
        ("align_corners", ctypes.c_int32),
    )


assert ctypes.sizeof(WarpAffineOptions) == 16
assert WarpAffineOptions.mode.offset == 4
assert WarpAffineOptions.padding.offset == 8
assert WarpAffineOptions.align_corners.offset == 12


class ScanOptions(ctypes.Structure):
    """The options of scan. Every default is zero."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("axis", ctypes.c_int32),
        ("combine", ctypes.c_int32),
        ("exclusive", ctypes.c_int32),
        ("reverse", ctypes.c_int32),
    )


assert ctypes.sizeof(ScanOptions) == 20
assert ScanOptions.axis.offset == 4
assert ScanOptions.combine.offset == 8
assert ScanOptions.exclusive.offset == 12
assert ScanOptions.reverse.offset == 16


class Axis(NamedTuple):
    """An option that names an axis, and the run of axes before that one."""

    option: str
    run: str


class Op(NamedTuple):
    """What its three functions take: the tensors in order, then the options and the exec."""

    name: str
    doc: str
    tensors: tuple[str, ...]
    written: tuple[str, ...]
    outputs: tuple[str, ...]  # written and not read
    optional: tuple[str, ...]
    shapes: dict[str, tuple[str, ...]]  # as the spec writes them, in the order to match them
    axis: Axis | None
    options: type[ctypes.Structure]
    kinds: dict[str, str | dict[str, int]]  # of each option: its kind, or its enum's values
    dtypes: tuple[tuple[str | None, ...], ...]  # each allowed choice, tensor by tensor


RESIZE_MODE = {"nearest": 0, "nearest_exact": 1, "linear": 2, "cubic": 3, "area": 4}
SAMPLE_MODE = {"linear": 0, "nearest": 1, "cubic": 2}
PADDING = {"zeros": 0, "border": 1, "reflection": 2}
COORDINATES = {"normalized": 0, "pixel": 1, "flow": 2}
COMBINE = {"sum": 0, "prod": 1, "min": 2, "max": 3, "logsumexp": 4}

HISTOGRAM = Op(
    name="histogram",
    doc=("Counts samples into bins, which exactly one of the bounds, range and edges describes."),
    tensors=("samples", "weights", "range", "edges", "counts"),
    written=("counts",),
    outputs=("counts",),
    optional=("weights", "range", "edges"),
    shapes={
        "samples": ("*batch", "n"),
        "weights": ("*batch", "n"),
        "range": ("*batch", "1", "2"),
        "edges": ("E",),
        "counts": ("*batch", "bins"),
    },
    axis=None,
    options=HistogramOptions,
    kinds={"accumulate": "bool", "lower": "f64", "upper": "f64"},
    dtypes=(
        ("f16", None, "f64", "f64", "i32"),
        ("f16", None, "f64", "f64", "i64"),
        ("bf16", None, "f64", "f64", "i32"),
        ("bf16", None, "f64", "f64", "i64"),
        ("f32", None, "f64", "f64", "i32"),
        ("f32", None, "f64", "f64", "i64"),
        ("f64", None, "f64", "f64", "i32"),
        ("f64", None, "f64", "f64", "i64"),
        ("u8", None, "f64", "f64", "i32"),
        ("u8", None, "f64", "f64", "i64"),
        ("u16", None, "f64", "f64", "i32"),
        ("u16", None, "f64", "f64", "i64"),
        ("i16", None, "f64", "f64", "i32"),
        ("i16", None, "f64", "f64", "i64"),
        ("i32", None, "f64", "f64", "i32"),
        ("i32", None, "f64", "f64", "i64"),
        ("i64", None, "f64", "f64", "i32"),
        ("i64", None, "f64", "f64", "i64"),
        ("f16", "f32", "f64", "f64", "f32"),
        ("f16", "f32", "f64", "f64", "f64"),
        ("f16", "f64", "f64", "f64", "f32"),
        ("f16", "f64", "f64", "f64", "f64"),
        ("bf16", "f32", "f64", "f64", "f32"),
        ("bf16", "f32", "f64", "f64", "f64"),
        ("bf16", "f64", "f64", "f64", "f32"),
        ("bf16", "f64", "f64", "f64", "f64"),
        ("f32", "f32", "f64", "f64", "f32"),
        ("f32", "f32", "f64", "f64", "f64"),
        ("f32", "f64", "f64", "f64", "f32"),
        ("f32", "f64", "f64", "f64", "f64"),
        ("f64", "f32", "f64", "f64", "f32"),
        ("f64", "f32", "f64", "f64", "f64"),
        ("f64", "f64", "f64", "f64", "f32"),
        ("f64", "f64", "f64", "f64", "f64"),
        ("u8", "f32", "f64", "f64", "f32"),
        ("u8", "f32", "f64", "f64", "f64"),
        ("u8", "f64", "f64", "f64", "f32"),
        ("u8", "f64", "f64", "f64", "f64"),
        ("u16", "f32", "f64", "f64", "f32"),
        ("u16", "f32", "f64", "f64", "f64"),
        ("u16", "f64", "f64", "f64", "f32"),
        ("u16", "f64", "f64", "f64", "f64"),
        ("i16", "f32", "f64", "f64", "f32"),
        ("i16", "f32", "f64", "f64", "f64"),
        ("i16", "f64", "f64", "f64", "f32"),
        ("i16", "f64", "f64", "f64", "f64"),
        ("i32", "f32", "f64", "f64", "f32"),
        ("i32", "f32", "f64", "f64", "f64"),
        ("i32", "f64", "f64", "f64", "f32"),
        ("i32", "f64", "f64", "f64", "f64"),
        ("i64", "f32", "f64", "f64", "f32"),
        ("i64", "f32", "f64", "f64", "f64"),
        ("i64", "f64", "f64", "f64", "f32"),
        ("i64", "f64", "f64", "f64", "f64"),
    ),
)

HISTOGRAMDD = Op(
    name="histogramdd",
    doc=(
        "Counts points into a grid of bins, which exactly one of the bounds, range and edges "
        "describes."
    ),
    tensors=("samples", "weights", "range", "edges", "counts"),
    written=("counts",),
    outputs=("counts",),
    optional=("weights", "range", "edges"),
    shapes={
        "samples": ("*batch", "n", "rank(bins)"),
        "weights": ("*batch", "n"),
        "range": ("*batch", "rank(bins)", "2"),
        "edges": ("E",),
        "counts": ("*batch", "*bins"),
    },
    axis=None,
    options=HistogramddOptions,
    kinds={"accumulate": "bool", "lower": "f64", "upper": "f64"},
    dtypes=(
        ("f16", None, "f64", "f64", "i32"),
        ("f16", None, "f64", "f64", "i64"),
        ("bf16", None, "f64", "f64", "i32"),
        ("bf16", None, "f64", "f64", "i64"),
        ("f32", None, "f64", "f64", "i32"),
        ("f32", None, "f64", "f64", "i64"),
        ("f64", None, "f64", "f64", "i32"),
        ("f64", None, "f64", "f64", "i64"),
        ("u8", None, "f64", "f64", "i32"),
        ("u8", None, "f64", "f64", "i64"),
        ("u16", None, "f64", "f64", "i32"),
        ("u16", None, "f64", "f64", "i64"),
        ("i16", None, "f64", "f64", "i32"),
        ("i16", None, "f64", "f64", "i64"),
        ("i32", None, "f64", "f64", "i32"),
        ("i32", None, "f64", "f64", "i64"),
        ("i64", None, "f64", "f64", "i32"),
        ("i64", None, "f64", "f64", "i64"),
        ("f16", "f32", "f64", "f64", "f32"),
        ("f16", "f32", "f64", "f64", "f64"),
        ("f16", "f64", "f64", "f64", "f32"),
        ("f16", "f64", "f64", "f64", "f64"),
        ("bf16", "f32", "f64", "f64", "f32"),
        ("bf16", "f32", "f64", "f64", "f64"),
        ("bf16", "f64", "f64", "f64", "f32"),
        ("bf16", "f64", "f64", "f64", "f64"),
        ("f32", "f32", "f64", "f64", "f32"),
        ("f32", "f32", "f64", "f64", "f64"),
        ("f32", "f64", "f64", "f64", "f32"),
        ("f32", "f64", "f64", "f64", "f64"),
        ("f64", "f32", "f64", "f64", "f32"),
        ("f64", "f32", "f64", "f64", "f64"),
        ("f64", "f64", "f64", "f64", "f32"),
        ("f64", "f64", "f64", "f64", "f64"),
        ("u8", "f32", "f64", "f64", "f32"),
        ("u8", "f32", "f64", "f64", "f64"),
        ("u8", "f64", "f64", "f64", "f32"),
        ("u8", "f64", "f64", "f64", "f64"),
        ("u16", "f32", "f64", "f64", "f32"),
        ("u16", "f32", "f64", "f64", "f64"),
        ("u16", "f64", "f64", "f64", "f32"),
        ("u16", "f64", "f64", "f64", "f64"),
        ("i16", "f32", "f64", "f64", "f32"),
        ("i16", "f32", "f64", "f64", "f64"),
        ("i16", "f64", "f64", "f64", "f32"),
        ("i16", "f64", "f64", "f64", "f64"),
        ("i32", "f32", "f64", "f64", "f32"),
        ("i32", "f32", "f64", "f64", "f64"),
        ("i32", "f64", "f64", "f64", "f32"),
        ("i32", "f64", "f64", "f64", "f64"),
        ("i64", "f32", "f64", "f64", "f32"),
        ("i64", "f32", "f64", "f64", "f64"),
        ("i64", "f64", "f64", "f64", "f32"),
        ("i64", "f64", "f64", "f64", "f64"),
    ),
)

BINCOUNT = Op(
    name="bincount",
    doc=("Counts how often each integer from 0 to bins - 1 occurs."),
    tensors=("samples", "weights", "counts"),
    written=("counts",),
    outputs=("counts",),
    optional=("weights",),
    shapes={"samples": ("*batch", "n"), "weights": ("*batch", "n"), "counts": ("*batch", "bins")},
    axis=None,
    options=BincountOptions,
    kinds={"accumulate": "bool"},
    dtypes=(
        ("u8", None, "i32"),
        ("u8", None, "i64"),
        ("u16", None, "i32"),
        ("u16", None, "i64"),
        ("i32", None, "i32"),
        ("i32", None, "i64"),
        ("u32", None, "i32"),
        ("u32", None, "i64"),
        ("i64", None, "i32"),
        ("i64", None, "i64"),
        ("u8", "f32", "f32"),
        ("u8", "f32", "f64"),
        ("u8", "f64", "f32"),
        ("u8", "f64", "f64"),
        ("u16", "f32", "f32"),
        ("u16", "f32", "f64"),
        ("u16", "f64", "f32"),
        ("u16", "f64", "f64"),
        ("i32", "f32", "f32"),
        ("i32", "f32", "f64"),
        ("i32", "f64", "f32"),
        ("i32", "f64", "f64"),
        ("u32", "f32", "f32"),
        ("u32", "f32", "f64"),
        ("u32", "f64", "f32"),
        ("u32", "f64", "f64"),
        ("i64", "f32", "f32"),
        ("i64", "f32", "f64"),
        ("i64", "f64", "f32"),
        ("i64", "f64", "f64"),
    ),
)

MINMAX = Op(
    name="minmax",
    doc=("Finds the smallest and the largest finite sample, or 0 and 1 where there is none."),
    tensors=("samples", "range"),
    written=("range",),
    outputs=("range",),
    optional=(),
    shapes={"range": ("*batch", "D", "2"), "samples": ("*batch", "n", "*point")},
    axis=None,
    options=MinmaxOptions,
    kinds={},
    dtypes=(
        ("f16", "f64"),
        ("bf16", "f64"),
        ("f32", "f64"),
        ("f64", "f64"),
        ("u8", "f64"),
        ("u16", "f64"),
        ("i16", "f64"),
        ("i32", "f64"),
        ("u32", "f64"),
        ("i64", "f64"),
    ),
)

PERMUTE = Op(
    name="permute",
    doc=("Copies a tensor with its axes reordered, bit for bit."),
    tensors=("input", "output"),
    written=("output",),
    outputs=("output",),
    optional=(),
    shapes={"input": ("*source",), "output": ("*target",)},
    axis=None,
    options=PermuteOptions,
    kinds={"perm": "i32"},
    dtypes=(
        ("any8", "any8"),
        ("any16", "any16"),
        ("any32", "any32"),
        ("any64", "any64"),
        ("any128", "any128"),
    ),
)

TRANSPOSE_IN_PLACE = Op(
    name="transpose_in_place",
    doc=(
        "Turns a dense rows x cols matrix into its dense cols x rows transpose in the same memory."
    ),
    tensors=("matrix",),
    written=("matrix",),
    outputs=(),
    optional=(),
    shapes={"matrix": ("rows", "cols")},
    axis=None,
    options=TransposeInPlaceOptions,
    kinds={},
    dtypes=(("any8",), ("any16",), ("any32",), ("any64",), ("any128",)),
)

SELECT = Op(
    name="select",
    doc=("Copies out one index of one axis, bit for bit."),
    tensors=("input", "output"),
    written=("output",),
    outputs=("output",),
    optional=(),
    shapes={"input": ("*outer", "B", "*inner"), "output": ("*outer", "*inner")},
    axis=Axis("axis", "*outer"),
    options=SelectOptions,
    kinds={"axis": "i32", "index": "i64"},
    dtypes=(
        ("any8", "any8"),
        ("any16", "any16"),
        ("any32", "any32"),
        ("any64", "any64"),
        ("any128", "any128"),
    ),
)

RESIZE = Op(
    name="resize",
    doc=("Resamples the spatial axes of a batch of images to the output's size."),
    tensors=("input", "output"),
    written=("output",),
    outputs=("output",),
    optional=(),
    shapes={"input": ("N", "C", "*source"), "output": ("N", "C", "*target")},
    axis=None,
    options=ResizeOptions,
    kinds={"mode": RESIZE_MODE, "align_corners": "bool", "antialias": "bool", "step": "f64"},
    dtypes=(
        ("f16", "f16"),
        ("bf16", "bf16"),
        ("f32", "f32"),
        ("f64", "f64"),
        ("u8", "u8"),
        ("bool", "bool"),
        ("i8", "i8"),
        ("i16", "i16"),
        ("u16", "u16"),
        ("i32", "i32"),
        ("u32", "u32"),
        ("i64", "i64"),
        ("u64", "u64"),
    ),
)

RESIZE_BACKWARD = Op(
    name="resize_backward",
    doc=("The gradient of resize with respect to its input, which is its exact adjoint."),
    tensors=("grad_output", "grad_input"),
    written=("grad_input",),
    outputs=("grad_input",),
    optional=(),
    shapes={"grad_output": ("N", "C", "*target"), "grad_input": ("N", "C", "*source")},
    axis=None,
    options=ResizeBackwardOptions,
    kinds={"mode": RESIZE_MODE, "align_corners": "bool", "antialias": "bool", "step": "f64"},
    dtypes=(("f16", "f16"), ("bf16", "bf16"), ("f32", "f32"), ("f64", "f64")),
)

GRID_SAMPLE = Op(
    name="grid_sample",
    doc=("Reads a batch of images at the points of a grid."),
    tensors=("input", "grid", "output"),
    written=("output",),
    outputs=("output",),
    optional=(),
    shapes={
        "input": ("N", "C", "*source"),
        "grid": ("N", "*target", "rank(source)"),
        "output": ("N", "C", "*target"),
    },
    axis=None,
    options=GridSampleOptions,
    kinds={
        "mode": SAMPLE_MODE,
        "padding": PADDING,
        "align_corners": "bool",
        "coordinates": COORDINATES,
    },
    dtypes=(
        ("f16", "f16", "f16"),
        ("bf16", "bf16", "bf16"),
        ("f32", "f32", "f32"),
        ("f64", "f64", "f64"),
        ("f16", "f32", "f16"),
        ("bf16", "f32", "bf16"),
        ("u8", "f32", "u8"),
    ),
)

GRID_SAMPLE_BACKWARD = Op(
    name="grid_sample_backward",
    doc=("The gradients of grid_sample with respect to its images and its grid."),
    tensors=("grad_output", "input", "grid", "grad_input", "grad_grid"),
    written=("grad_input", "grad_grid"),
    outputs=("grad_input", "grad_grid"),
    optional=("grad_input", "grad_grid"),
    shapes={
        "grad_output": ("N", "C", "*target"),
        "input": ("N", "C", "*source"),
        "grid": ("N", "*target", "rank(source)"),
        "grad_input": ("N", "C", "*source"),
        "grad_grid": ("N", "*target", "rank(source)"),
    },
    axis=None,
    options=GridSampleBackwardOptions,
    kinds={
        "mode": SAMPLE_MODE,
        "padding": PADDING,
        "align_corners": "bool",
        "coordinates": COORDINATES,
    },
    dtypes=(
        ("f16", "f16", "f16", "f16", "f16"),
        ("bf16", "bf16", "bf16", "bf16", "bf16"),
        ("f32", "f32", "f32", "f32", "f32"),
        ("f64", "f64", "f64", "f64", "f64"),
        ("f16", "f16", "f32", "f16", "f32"),
        ("bf16", "bf16", "f32", "bf16", "f32"),
    ),
)

AFFINE_GRID = Op(
    name="affine_grid",
    doc=("Writes the normalized grid of a batch of affine transforms."),
    tensors=("theta", "grid"),
    written=("grid",),
    outputs=("grid",),
    optional=(),
    shapes={
        "theta": ("N", "rank(target)", "rank(target)+1"),
        "grid": ("N", "*target", "rank(target)"),
    },
    axis=None,
    options=AffineGridOptions,
    kinds={"align_corners": "bool"},
    dtypes=(("f16", "f16"), ("bf16", "bf16"), ("f32", "f32"), ("f64", "f64")),
)

AFFINE_GRID_BACKWARD = Op(
    name="affine_grid_backward",
    doc=("The gradient of affine_grid with respect to its transforms."),
    tensors=("grad_grid", "grad_theta"),
    written=("grad_theta",),
    outputs=("grad_theta",),
    optional=(),
    shapes={
        "grad_grid": ("N", "*target", "rank(target)"),
        "grad_theta": ("N", "rank(target)", "rank(target)+1"),
    },
    axis=None,
    options=AffineGridBackwardOptions,
    kinds={"align_corners": "bool"},
    dtypes=(("f16", "f16"), ("bf16", "bf16"), ("f32", "f32"), ("f64", "f64")),
)

WARP_AFFINE = Op(
    name="warp_affine",
    doc=("grid_sample of affine_grid, with no grid in memory."),
    tensors=("input", "theta", "output"),
    written=("output",),
    outputs=("output",),
    optional=(),
    shapes={
        "input": ("N", "C", "*source"),
        "theta": ("N", "rank(source)", "rank(source)+1"),
        "output": ("N", "C", "*target"),
    },
    axis=None,
    options=WarpAffineOptions,
    kinds={"mode": SAMPLE_MODE, "padding": PADDING, "align_corners": "bool"},
    dtypes=(
        ("f16", "f16", "f16"),
        ("bf16", "bf16", "bf16"),
        ("f32", "f32", "f32"),
        ("f64", "f64", "f64"),
        ("f16", "f32", "f16"),
        ("bf16", "f32", "bf16"),
        ("u8", "f32", "u8"),
    ),
)

SCAN = Op(
    name="scan",
    doc=("Writes the running sum, product, minimum, maximum or logsumexp along one axis."),
    tensors=("input", "initial", "output", "indices", "final"),
    written=("output", "indices", "final"),
    outputs=("output", "indices", "final"),
    optional=("initial", "indices", "final"),
    shapes={
        "input": ("*outer", "B", "*inner"),
        "initial": ("*outer", "*inner"),
        "output": ("*outer", "B", "*inner"),
        "indices": ("*outer", "B", "*inner"),
        "final": ("*outer", "*inner"),
    },
    axis=Axis("axis", "*outer"),
    options=ScanOptions,
    kinds={"axis": "i32", "combine": COMBINE, "exclusive": "bool", "reverse": "bool"},
    dtypes=(
        ("f32", "f32", "f32", "i64", "f32"),
        ("f64", "f64", "f64", "i64", "f64"),
        ("i32", "i32", "i32", "i64", "i32"),
        ("i64", "i64", "i64", "i64", "i64"),
        ("u32", "u32", "u32", "i64", "u32"),
        ("f16", "f32", "f16", "i64", "f32"),
        ("f16", "f32", "f32", "i64", "f32"),
        ("bf16", "f32", "bf16", "i64", "f32"),
        ("bf16", "f32", "f32", "i64", "f32"),
        ("bool", "i32", "i32", "i64", "i32"),
        ("bool", "i64", "i64", "i64", "i64"),
        ("u8", "i32", "i32", "i64", "i32"),
        ("u8", "i64", "i64", "i64", "i64"),
        ("i32", "i64", "i64", "i64", "i64"),
    ),
)

OPS = (
    HISTOGRAM,
    HISTOGRAMDD,
    BINCOUNT,
    MINMAX,
    PERMUTE,
    TRANSPOSE_IN_PLACE,
    SELECT,
    RESIZE,
    RESIZE_BACKWARD,
    GRID_SAMPLE,
    GRID_SAMPLE_BACKWARD,
    AFFINE_GRID,
    AFFINE_GRID_BACKWARD,
    WARP_AFFINE,
    SCAN,
)
