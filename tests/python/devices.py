"""The `device` fixture and the `gpu` marker, for a conftest.py to import."""

import os

import pytest
import torch

import millrace


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") is None:
        return
    if millrace.cuda_device_count() == 0:
        reason = "the library finds no usable CUDA device"
    elif not torch.cuda.is_available():
        reason = "this PyTorch has no CUDA"
    else:
        return
    if os.environ.get("MILLRACE_REQUIRE_GPU") == "1":
        pytest.fail(f"a GPU is required: {reason}")
    pytest.skip(f"no GPU: {reason}")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """Runs a test on both devices. `-m gpu` selects the CUDA half."""
    return request.param
