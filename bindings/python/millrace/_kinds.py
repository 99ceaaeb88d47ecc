"""What differs between NumPy, CuPy and PyTorch arrays. Neither of the last two is imported here."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from ._abi import DeviceType, Status
from ._library import Error

Array: TypeAlias = Any

# DLPack's codes, by the start of the names that NumPy and PyTorch share.
CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}
OPAQUE = 3
NO_GRADIENT = "requires a gradient, which this call cannot give; detach it first"


class DType(NamedTuple):
    """As DLPack has it. Types that it lacks are opaque, and can still be moved."""

    code: int
    bits: int

    @staticmethod
    def named(name: str, itemsize: int) -> DType:
        return DType(CODES.get(name.rstrip("0123456789"), OPAQUE), 8 * itemsize)

    @property
    def name(self) -> str:
        stem = next((stem for stem, code in CODES.items() if code == self.code), "opaque")
        return stem if stem == "bool" else f"{stem}{self.bits}"


class Memory(NamedTuple):
    address: int
    strides: Sequence[int]  # in elements
    device: tuple[int, int]


class Kind(Protocol):
    def dtype(self, array: Array) -> DType: ...

    def memory(self, array: Array, *, written: bool) -> Memory:
        """Raises Error if the library must not read, or write, this array in place."""

    def empty(self, shape: Sequence[int], dtype: DType | None, like: Array) -> Array:
        """On the device of `like`, and by default of its dtype."""

    def convert(self, values: object, dtype: DType, like: Array) -> Array: ...

    def arange(self, count: int, like: Array) -> Array:
        """In f64."""

    def transpose(self, array: Array, axes: Sequence[int]) -> Array: ...

    def stream(self, array: Array) -> int: ...


class NumPy:
    def dtype(self, array: Array) -> DType:
        dtype = array.dtype
        if dtype.hasobject or not dtype.isnative or dtype.itemsize not in (1, 2, 4, 8, 16):
            problem = "must hold plain values of 1, 2, 4, 8 or 16 bytes in native byte order"
            raise Error(f"an array {problem}, got {dtype}", Status.UNSUPPORTED)
        return DType.named(dtype.name, dtype.itemsize)

    def memory(self, array: Array, *, written: bool) -> Memory:
        if written and not array.flags.writeable:
            raise Error("must be writable, got a read-only array")
        return Memory(array.ctypes.data, self._strides(array), (DeviceType.CPU, 0))

    def empty(self, shape: Sequence[int], dtype: DType | None, like: Array) -> Array:
        return np.empty(shape, self._native(dtype, like))

    def convert(self, values: object, dtype: DType, like: Array) -> Array:
        return np.asarray(values, self._native(dtype, like))

    def arange(self, count: int, like: Array) -> Array:
        return np.arange(count, dtype=np.float64)

    def transpose(self, array: Array, axes: Sequence[int]) -> Array:
        return array.transpose(axes)

    def stream(self, array: Array) -> int:
        return 0

    def _native(self, dtype: DType | None, like: Array) -> Any:
        if dtype is None or dtype == self.dtype(like):
            return like.dtype
        try:
            return np.dtype(dtype.name)
        except TypeError:
            raise Error(f"NumPy has no {dtype.name}", Status.UNSUPPORTED) from None

    def _strides(self, array: Array) -> list[int]:
        size = max(array.itemsize, 1)
        if any(step % size and n > 1 for step, n in zip(array.strides, array.shape, strict=True)):
            problem = f"must have strides that are multiples of {size} bytes, got {array.strides}"
            raise Error(problem, Status.MISALIGNED_OPERAND)
        return [step // size for step in array.strides]


class CuPy(NumPy):
    def memory(self, array: Array, *, written: bool) -> Memory:
        return Memory(array.data.ptr, self._strides(array), (DeviceType.CUDA, array.device.id))

    def empty(self, shape: Sequence[int], dtype: DType | None, like: Array) -> Array:
        with like.device:
            return sys.modules["cupy"].empty(shape, self._native(dtype, like))

    def convert(self, values: object, dtype: DType, like: Array) -> Array:
        with like.device:
            return sys.modules["cupy"].asarray(values, self._native(dtype, like))

    def arange(self, count: int, like: Array) -> Array:
        with like.device:
            return sys.modules["cupy"].arange(count, dtype=np.float64)

    def stream(self, array: Array) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(array.device.id).ptr)


class PyTorch:
    def dtype(self, array: Array) -> DType:
        return dtype_from(array.dtype)

    def memory(self, array: Array, *, written: bool) -> Memory:
        torch = sys.modules["torch"]
        if wants_gradient(array):
            raise Error(NO_GRADIENT)
        if torch.autograd.forward_ad.unpack_dual(array).tangent is not None:
            raise Error("has a forward-mode tangent, which no call can carry")
        if array.layout != torch.strided or array.is_conj() or array.is_neg():
            problem = "must be a strided tensor with no pending conjugation or negation"
            raise Error(problem, Status.UNSUPPORTED)
        if not (array.is_cpu or array.is_cuda):
            problem = f"must be on the CPU or a CUDA device, got {array.device}"
            raise Error(problem, Status.UNSUPPORTED)
        device = (DeviceType.CUDA, array.device.index) if array.is_cuda else (DeviceType.CPU, 0)
        try:
            return Memory(array.data_ptr(), array.stride(), device)
        except RuntimeError:
            problem = "must have memory of its own, which a tensor inside torch.func lacks"
            raise Error(problem, Status.UNSUPPORTED) from None

    def empty(self, shape: Sequence[int], dtype: DType | None, like: Array) -> Array:
        return like.new_empty(tuple(shape), dtype=self._native(dtype, like))

    def convert(self, values: object, dtype: DType, like: Array) -> Array:
        native = self._native(dtype, like)
        if isinstance(values, np.ndarray):
            values = values.copy()  # PyTorch takes neither read-only arrays nor negative strides
        return sys.modules["torch"].as_tensor(values, dtype=native, device=like.device)

    def arange(self, count: int, like: Array) -> Array:
        torch = sys.modules["torch"]
        return torch.arange(count, dtype=torch.float64, device=like.device)

    def transpose(self, array: Array, axes: Sequence[int]) -> Array:
        return array.permute(*axes)

    def stream(self, array: Array) -> int:
        return int(sys.modules["torch"].cuda.current_stream(array.device).cuda_stream)

    def _native(self, dtype: DType | None, like: Array) -> Any:
        if dtype is None or dtype == self.dtype(like):
            return like.dtype
        if not hasattr(sys.modules["torch"], dtype.name):
            raise Error(f"PyTorch has no {dtype.name}", Status.UNSUPPORTED)
        return getattr(sys.modules["torch"], dtype.name)


NUMPY = NumPy()
FOREIGN: tuple[tuple[str, str, Kind], ...] = (
    ("torch", "Tensor", PyTorch()),
    ("cupy", "ndarray", CuPy()),
)


def _is_a(value: object, module: str, class_name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), class_name, ()))


def kind_of(array: Array) -> Kind:
    return next((kind for module, name, kind in FOREIGN if _is_a(array, module, name)), NUMPY)


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or kind_of(value) is not NUMPY


def _is_plain(tensor: Array) -> bool:
    is_strided = tensor.layout == sys.modules["torch"].strided
    return is_strided and not (tensor.is_nested or tensor.is_quantized or tensor.is_meta)


def as_array(value: Any) -> Array:
    """Anything else in host memory, such as a list or another library's array, is read by NumPy."""
    if isinstance(value, np.ma.MaskedArray):
        raise Error("a masked array's mask would be ignored; fill it first", Status.UNSUPPORTED)
    if _is_a(value, "torch", "Tensor") and not _is_plain(value):
        raise Error("a tensor must not be sparse, nested, quantized or meta", Status.UNSUPPORTED)
    if kind_of(value) is not NUMPY:
        return value
    try:
        if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            return np.from_dlpack(value)
        return np.asarray(value)
    except (ValueError, RuntimeError, BufferError) as error:
        raise Error(f"cannot read a {type(value).__name__} as an array: {error}") from None


def wants_gradient(value: Array) -> bool:
    is_tensor = _is_a(value, "torch", "Tensor")
    return bool(is_tensor and value.requires_grad and sys.modules["torch"].is_grad_enabled())


def note_write(array: Array) -> None:
    """Tells autograd, as PyTorch's own in-place ops do."""
    if _is_a(array, "torch", "Tensor") and not array.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(array)


def dtype_from(dtype: Any) -> DType:
    """From a dtype of any of the three libraries, or anything that NumPy takes for one."""
    if _is_a(dtype, "torch", "dtype"):
        return DType.named(str(dtype).removeprefix("torch."), dtype.itemsize)
    try:
        native = np.dtype(dtype)
    except TypeError:
        raise Error(f"dtype must be a NumPy or PyTorch dtype, got {dtype!r}") from None
    return DType.named(native.name, native.itemsize)
