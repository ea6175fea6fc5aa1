"""Turns on asmgen's own plugin, for a checkout that is not installed, and pytest's for testing plugins."""

import gc

import pytest

from asmgen import Device

pytest_plugins = ["asmgen.testing", "pytester"]


@pytest.fixture
def blackwell(device):
    """The device under test if it has tensor memory, and otherwise the simulator of one that does."""
    return device if "sm_100a" in device.target.provides else Device("sim:sm_100a")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True, scope="module")
def _freeze_survivors():
    """Imports and cached kernels live to the end, and each full collection would spend seconds on them."""
    yield
    gc.collect()
    gc.freeze()
