"""The harness notices what it is there to notice."""

import numpy as np
import pytest

from millrace._abi import TRANSPOSE_IN_PLACE

from .call import Call, Tensor, place
from .dtypes import narrow
from .tolerances import Bits, Near, check


@pytest.mark.parametrize("where", ["before", "after", "before the workspace", "after it"])
def test_a_stray_byte(device, where):
    matrix = Tensor("any8", (2, 3), (3, 1), np.zeros((2, 3), np.uint8), lanes=1, shift=0)
    placement = place(Call(TRANSPOSE_IN_PLACE, {"matrix": matrix}), device).run()
    placement.results()
    offsets = {
        "before": placement.starts[matrix] - 1,
        "after": placement.starts[matrix] + 6,
        "before the workspace": placement.workspace_start - 1,
        "after it": placement.workspace_start + placement.workspace_bytes,
    }
    placement.memory[offsets[where]] = 0
    with pytest.raises(AssertionError, match="written"):
        placement.results()


@pytest.mark.parametrize(
    ("dtype", "got", "wanted"),
    [
        ("f32", 1 + 2**-23, Near(1.0, 2**-25)),
        ("f16", 1 + 2**-10, Near(1 + 2**-11)),  # a tie goes to the even neighbour
        ("bf16", 1.0, Near(1 + 3 * 2**-9, 2**-24)),  # truncated, not rounded
        ("u8", 254, Near(300.0, 1)),
        ("f64", np.nan, Near(1.0, np.inf)),
        ("f64", 1.0, Near(np.nan)),
        ("f64", 1e308, Near(np.inf, np.inf)),
        ("f64", -0.0, Bits(0.0)),
    ],
)
def test_a_wrong_value(dtype, got, wanted):
    with pytest.raises(AssertionError, match="1 of 1 are wrong"):
        check("result", narrow(got, dtype), dtype, wanted)
