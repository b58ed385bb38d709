import importlib.util
import os
from pathlib import Path

import pytest

WANTED = os.environ.get("VOXWELD_TEST_DEVICE")

# On a busy machine, OpenMP's spinning threads make small operations a hundred times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of a GPU


def has_cuda():
    if not importlib.util.find_spec("torch"):
        return False
    import torch

    return torch.cuda.is_available()


def pytest_generate_tests(metafunc):
    """A test that takes `device` runs on each one. A GPU that is asked for must be there."""
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", [WANTED] if WANTED else ["cpu"] + ["cuda"] * has_cuda())


@pytest.fixture
def gpu():
    if WANTED == "cpu" or not (WANTED or has_cuda()):
        pytest.skip("there is no GPU")


@pytest.fixture
def data():
    if not os.environ.get("VOXWELD_TEST_DATA"):
        pytest.skip("VOXWELD_TEST_DATA is not set")
    return Path(os.environ["VOXWELD_TEST_DATA"])
