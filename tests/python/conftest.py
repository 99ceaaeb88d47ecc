import pytest
import torch

from devices import device, pytest_runtest_setup  # noqa: F401


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)
