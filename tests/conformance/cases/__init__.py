"""A builder for each op. It fills in a Case, and returns a function that gives what is wanted."""

import random

from ..case import TAPE_BYTES, Case
from . import histogram, permute, resize, sample, scan

# Each op's builder, and its share of the cases: more for more kernels and options.
BUILDERS = {
    "histogram": (histogram.histogram, 8),
    "histogramdd": (histogram.histogramdd, 8),
    "bincount": (histogram.bincount, 6),
    "minmax": (histogram.minmax, 3),
    "permute": (permute.permute, 10),
    "transpose_in_place": (permute.transpose_in_place, 2),
    "select": (permute.select, 3),
    "resize": (resize.resize, 13),
    "resize_backward": (resize.resize_backward, 8),
    "grid_sample": (sample.grid_sample, 8),
    "grid_sample_backward": (sample.grid_sample_backward, 9),
    "affine_grid": (sample.affine_grid, 2),
    "affine_grid_backward": (sample.affine_grid_backward, 2),
    "warp_affine": (sample.warp_affine, 4),
    "scan": (scan.scan, 14),
}

# Pins that reach the planners' paths which drawn sizes seldom or never do, by op and then by name.
LANDMARKS = histogram.LANDMARKS | resize.LANDMARKS | sample.LANDMARKS | scan.LANDMARKS


def build(op, tape, pins, salt=0):
    case = Case(op, tape, pins, salt)
    wanted = BUILDERS[op.name][0](case)
    return case.call, wanted


def seeded_call(op, seed, pins, salt=0):
    return build(op, random.Random(f"{op.name} {seed}").randbytes(TAPE_BYTES), pins, salt)[0]
