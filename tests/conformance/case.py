"""Turns a tape of random bytes into the choices that make a call.

Hypothesis draws the tape and shrinks it: zeros give the first choice and the smallest size. Drawing
each choice from Hypothesis instead would cost more than most calls do, and favour tiny ones.
"""

import itertools
import math

import numpy as np

from .call import Call, Tensor
from .dtypes import FLOATS, narrow, storage, widen

TAPE_BYTES = 256
# About how many elements a call's largest tensor has, and in how many cases of a hundred.
BUDGETS = {2**6: 12, 2**10: 26, 2**14: 30, 2**17: 24, 2**20: 8}
# With "any", each tensor has its own order of axes, gaps, and negative and zero strides.
STYLES = ["dense"] * 2 + ["channels_last"] * 2 + ["any"] * 3


class Unfit(Exception):
    """The drawn dtype does not take the pinned value of an option."""


class Case:
    """`pins` fix choices by name. Another `salt` gives the same call with other values."""

    def __init__(self, op, tape, pins, salt=0):
        self.call = Call(op)
        self.options = self.call.options
        self.pins = pins
        self._tape = itertools.cycle(np.frombuffer(tape, ">u2").tolist())
        self.rng = np.random.default_rng([self.integer(0, 65535), salt])  # for values only
        budgets = [budget for budget, count in BUDGETS.items() for _ in range(count)]
        self.budget = pins.get("budget", self.choice(budgets))
        self.style = pins.get("style", self.choice(STYLES))
        row = pins.get("dtypes", self.choice(op.dtypes))
        self.dtypes = dict(zip(op.tensors, row, strict=True))

    def uniform(self, low=0.0, high=1.0):
        return low + (high - low) * next(self._tape) / 65536

    def integer(self, low, high):
        return math.floor(self.uniform(low, high + 1))

    def choice(self, items):
        return items[self.integer(0, len(items) - 1)]

    def chance(self, probability):
        return self.uniform() >= 1 - probability

    def shuffled(self, items):
        return sorted(items, key=lambda _: self.uniform())

    def option(self, name, among=None):
        """Sets an option to any value that the spec gives it, or to one `among` those."""
        kind = self.call.op.kinds[name]
        values = among or ([False, True] if kind == "bool" else list(kind))
        self.options[name] = self.pins.get(name, self.choice(values))
        if self.options[name] not in values:
            raise Unfit
        return self.options[name]

    def axis(self, index, count):
        """The index as it is, or counted from the end."""
        return index - count * self.chance(0.3)

    def size(self, most):
        """From 1 to about `most`, with every order of magnitude as likely."""
        return self._snapped(max(most, 1) ** self.uniform())

    def shape(self, rank, count):
        """Of about `count` elements, which may lie mostly along one axis."""
        shares = [self.uniform(0.02) ** 1.5 for _ in range(rank)]
        return [self._snapped(max(count, 1) ** (share / sum(shares))) for share in shares]

    def images(self, rank, count):
        """[N, C, *spatial], of about `count` elements."""
        channels = self.choice([1, 2, 3, 4, 8, *[self.size(min(count // 4, 1000))] * 4])
        if self.style == "channels_last" and self.chance(0.6):
            channels += -channels % 4  # whole vectors have kernels of their own
        batch = self.choice([1, 1, 2, 3, self.size(count // channels // 4)])
        return [batch, channels, *self.shape(rank, count // (batch * channels))]

    def sometimes_empty(self, shape):
        is_empty = self.pins.get("is_empty", self.chance(0.02) and "sizes" not in self.pins)
        emptied = self.integer(0, len(shape) - 1) if is_empty else None
        return [0 if axis == emptied else size for axis, size in enumerate(shape)]

    def _snapped(self, size):
        """Often moves a size to where kernels have seams: whole vectors, and around 2^k."""
        size = round(size)
        power = 2 ** round(math.log2(size))
        seams = [size // 4 * 4, size // 16 * 16, power + self.integer(-1, 1)]
        return self.choice([size, size, *seams]) or size

    def bits(self, name, shape):
        """Values with every bit pattern, so floats include NaNs with payloads."""
        stored = storage(self.dtypes[name])
        if self.dtypes[name] == "bool":
            return self.rng.integers(2, size=shape, dtype=stored)
        words = self.rng.bit_generator.random_raw(math.prod(shape) * stored.itemsize // 16 * 2 + 2)
        return words.view(stored)[: math.prod(shape)].reshape(shape)

    def signal(self, name, shape):
        """Pixels or gradients: any byte, or floats in [-1, 1]."""
        if self.dtypes[name] not in FLOATS:
            return self.bits(name, shape)
        return narrow(self.rng.uniform(-1, 1, shape), self.dtypes[name])

    def sprinkle(self, values, specials=(np.nan, np.inf, -np.inf), probability=0.2):
        """In some cases, overwrites a few of the values."""
        if self.chance(probability) and values.size:
            count = 1 + self.size(values.size // 16)
            places = self.rng.integers(values.size, size=count)
            values.flat[places] = self.rng.choice(specials, count)
        return values

    def input(self, name, stored, *, may_repeat=None, is_image=False, is_dense=False):
        """Adds a tensor, and returns its values widened. A stride of zero changes them.

        `may_repeat` lists the axes that may have one; by default all, unless the op writes it.
        """
        if may_repeat is None:
            may_repeat = [] if name in self.call.op.written else range(stored.ndim)
        tensor = self.output(name, stored.shape, is_image=is_image, is_dense=is_dense)
        if self.style == "any" and self.chance(0.15) and may_repeat and stored.size:
            axis = self.choice(may_repeat)
            tensor.strides = (*tensor.strides[:axis], 0, *tensor.strides[axis + 1 :])
            stored = stored.take([0] * stored.shape[axis], axis)
        tensor.values = stored
        return widen(stored, tensor.dtype)

    def output(self, name, shape, *, is_image=False, is_dense=False):
        dtype = self.dtypes[name]
        lanes = 1
        if dtype.startswith("any"):  # both tensors of a copy have the same type of element
            width = storage(dtype).itemsize
            chosen = [tensor.lanes for tensor in self.call.tensors.values()]
            lanes = self.choice(chosen or [max(width // lane, 1) for lane in (8, 8, 4, 1)])
        strides = self._strides(shape, "dense" if is_dense else self.style, is_image)
        shift = self.choice([1, 2, 3, 4, 8, self.integer(0, 63)])
        self.call.tensors[name] = Tensor(dtype, tuple(shape), strides, None, lanes, shift)
        return self.call.tensors[name]

    def _strides(self, shape, style, is_image):
        order = list(range(len(shape)))  # outermost first
        channels_last = [0, *order[2:], 1] if is_image else order
        gaps, signs, step = [0] * len(shape), [1] * len(shape), 1
        if style == "channels_last":
            order = channels_last
        elif style == "any" and shape:
            order = self.choice([order, channels_last, self.shuffled(order)])
            step = self.choice([1] * 8 + [2, 3, 9 if math.prod(shape) < 2**16 else 1])
            for _ in range(2):
                axis = self.choice(order)
                gaps[axis] = self.choice([0, 0, 1, -shape[axis] % 4])
                signs[self.choice(order)] = self.choice([1, 1, 1, -1])
        strides = [0] * len(shape)
        for axis in reversed(order):
            strides[axis] = signs[axis] * step
            step *= max(shape[axis], 1) + gaps[axis]
        return tuple(strides)
