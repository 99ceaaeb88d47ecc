import re
from collections import Counter

import numpy as np
import pytest
import torch

from devices import device, pytest_runtest_setup  # noqa: F401


def pytest_addoption(parser):
    option = parser.getgroup("conformance").addoption
    option("--cases", type=int, default=3000, help="the least number of cases for each device")
    option("--budget", type=int, help="about how many elements every case has; by default mixed")
    option("--seed", type=int, default=0, help="chooses other cases")
    option("--shard", default="1/1", metavar="I/N", help="runs the I-th of N parts of the tests")
    option("--no-shrink", action="store_true", help="reports a failing case as it was found")


@pytest.hookimpl(trylast=True)  # once -m and -k have chosen
def pytest_collection_modifyitems(config, items):
    shard = config.getoption("shard")
    index, count = map(int, shard.split("/")) if re.fullmatch(r"\d+/\d+", shard) else (0, 0)
    if not 1 <= index <= count:
        raise pytest.UsageError(f"--shard must be I/N with I from 1 to N, got {shard}")
    items[:] = items[index - 1 :: count]


@pytest.fixture(autouse=True)
def quiet_oracles():
    """Infinities are part of the cases. Threads gain little, and would not survive fork()."""
    torch.set_num_threads(1)
    with np.errstate(all="ignore"):
        yield


def pytest_terminal_summary(terminalreporter):
    passed = Counter()
    for report in terminalreporter.stats.get("passed", []):
        passed.update(dict(report.user_properties))
    for name, count in passed.items():
        terminalreporter.write_line(f"conformance: {count} {name} passed")
