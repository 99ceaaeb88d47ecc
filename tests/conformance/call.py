"""A call of the C ABI, and the fenced memory that it runs in."""

import ctypes
from dataclasses import dataclass, field

import numpy as np
import torch

from millrace import _abi
from millrace._library import library

from .dtypes import storage

GUARD_BYTES = 512  # on both sides of each tensor and of the workspace


@dataclass(eq=False)
class Tensor:
    dtype: str
    shape: tuple
    strides: tuple
    values: np.ndarray | None  # as stored; None for an output that is only written
    lanes: int  # a vector needs only the alignment of a lane
    shift: int  # in lanes: how far from a round address the second placement puts it

    @property
    def itemsize(self):
        return storage(self.dtype).itemsize

    def span(self):
        """The bytes that it covers before its first element, and from there on."""
        if 0 in self.shape:
            return 0, 0
        reaches = [(n - 1) * step for n, step in zip(self.shape, self.strides, strict=True)]
        before = -sum(reach for reach in reaches if reach < 0)
        return before * self.itemsize, (sum(map(abs, reaches)) - before + 1) * self.itemsize

    def view(self, memory, start):
        strides = [step * self.itemsize for step in self.strides]
        return np.ndarray(self.shape, storage(self.dtype), memory, start, strides)

    def describe(self, device, data=None, byte_offset=0):
        code, bits = _abi.DTYPES.get(self.dtype) or (1, 8 * self.itemsize // self.lanes)
        vector = ctypes.c_int64 * len(self.shape)
        return _abi.Tensor(
            data=data,
            device=(_abi.DeviceType[device.upper()], 0),
            ndim=len(self.shape),
            dtype=(code, bits, self.lanes),
            shape=vector(*self.shape),
            strides=vector(*self.strides),
            byte_offset=byte_offset,
        )

    def __str__(self):
        lanes = f"/{self.lanes}" * (self.lanes > 1)
        return f"{self.dtype}{lanes}{list(self.shape)}:{list(self.strides)}+{self.shift}"


@dataclass
class Call:
    op: _abi.Op
    tensors: dict = field(default_factory=dict)  # in place, two names share one Tensor
    options: dict = field(default_factory=dict)

    def invoke(self, verb, described, *more, **execution):
        message = ctypes.create_string_buffer(1024)
        execution = _abi.Exec(
            ctypes.sizeof(_abi.Exec),
            message=ctypes.addressof(message),
            message_bytes=len(message),
            **execution,
        )
        structs = (*map(described.get, self.op.tensors), self._packed_options(), execution)
        function = getattr(library(), f"millrace_{self.op.name}_{verb}")
        status = function(*(None if s is None else ctypes.byref(s) for s in structs), *more)
        assert status == 0, f"{verb} gave status {status}: {message.value.decode()}"

    def workspace_bytes(self, device):
        """Asked with no pointers, on which it must not depend."""
        described = {name: tensor.describe(device) for name, tensor in self.tensors.items()}
        size = ctypes.c_size_t()
        self.invoke("can_implement", described)
        self.invoke("workspace_size", described, ctypes.byref(size))
        return size.value

    def _packed_options(self):
        packed = self.op.options(ctypes.sizeof(self.op.options))
        for name, value in self.options.items():
            if isinstance(value, list):
                getattr(packed, name)[: len(value)] = value
                setattr(packed, f"{name}_count", len(value))
            else:
                setattr(packed, name, self.op.kinds[name][value] if type(value) is str else value)
        return packed

    def __str__(self):
        arguments = (f"{name}={value}" for name, value in (self.tensors | self.options).items())
        return f"{self.op.name}({', '.join(arguments)})".replace(", ", ",")


class Placement:
    """A call's tensors and then its workspace, in one block whose every other byte is poison.

    A placement that is `moved` has other poison, and no more alignment than the ABI asks for. Its
    results have the same bits only if all are written and none depends on poison or on an address.
    """

    def __init__(self, call, device, workspace_bytes, *, moved=False):
        self.call, self.device, self.workspace_bytes = call, device, workspace_bytes
        self.moved = moved
        self.poison = 0x7B if moved else 0xFF  # as floats: huge, and NaN
        self.starts = {}
        end = 0
        for tensor in dict.fromkeys(call.tensors.values()):
            before, after = tensor.span()
            start = -(-(end + before) // GUARD_BYTES) * GUARD_BYTES + GUARD_BYTES
            self.starts[tensor] = start + moved * tensor.shift * tensor.itemsize // tensor.lanes
            end = self.starts[tensor] + after
        self.workspace_start = (end // GUARD_BYTES + 2) * GUARD_BYTES + moved
        size = self.workspace_start + workspace_bytes + GUARD_BYTES
        self.memory = torch.empty(size, dtype=torch.uint8, device=device)
        self.load(call)

    def load(self, call):
        """Takes the values of a call that has this one's layout, and poisons the outputs."""
        image = self._on_host(len(self.memory))
        self.loaded = image.numpy()
        self.loaded.fill(self.poison)
        for name, tensor in call.tensors.items():
            if tensor.values is not None:
                self._view(self.loaded, name)[...] = tensor.values
        self.memory.copy_(image, non_blocking=True)

    def run(self, threads=1):
        """On CUDA, enqueues the call on PyTorch's current stream."""
        base = self.memory.data_ptr()
        described = {}
        for name, tensor in self.call.tensors.items():
            start = self.starts[tensor]
            if self.moved:
                described[name] = tensor.describe(self.device, base, byte_offset=start)
            else:
                data = None if 0 in tensor.shape else base + start
                described[name] = tensor.describe(self.device, data)
        self.call.invoke(
            "run",
            described,
            threads=threads,
            stream=torch.cuda.current_stream().cuda_stream if self.device == "cuda" else None,
            workspace=base + self.workspace_start,
            workspace_bytes=self.workspace_bytes,
        )
        return self

    def fetch(self):
        """Starts to copy all but the workspace back. Returns a function that gives the results."""
        copies = []
        for part in self.memory[: self.workspace_start], self.memory[-GUARD_BYTES:]:
            copies.append(self._on_host(len(part)).copy_(part, non_blocking=True).numpy())
        copied = torch.cuda.Event(blocking=True) if self.device == "cuda" else torch.cpu.Event()
        copied.record()

        def results():
            copied.synchronize()
            return self._outputs(*copies)

        return results

    def results(self):
        """The outputs by name, once it is clear that nothing else was written."""
        return self.fetch()()

    def _on_host(self, size):
        return torch.empty(size, dtype=torch.uint8, pin_memory=self.device == "cuda")

    def _outputs(self, found, last_guard):
        assert (last_guard == self.poison).all(), "a byte past the workspace was written"
        results = {}
        for name in self.call.op.written:
            if name in self.call.tensors:
                results[name] = self._view(found, name).copy()
                self._view(found, name)[...] = self._view(self.loaded, name)
        if (strays := np.flatnonzero(found != self.loaded[: len(found)])).size:
            offsets = {
                name: int(strays[0]) - self.starts[t] for name, t in self.call.tensors.items()
            }
            raise AssertionError(f"{strays.size} stray bytes were written, the first at {offsets}")
        return results

    def _view(self, memory, name):
        tensor = self.call.tensors[name]
        return tensor.view(memory, self.starts[tensor])


def place(call, device):
    return Placement(call, device, call.workspace_bytes(device))


def results_of(call, device, threads=1):
    return place(call, device).run(threads).results()
