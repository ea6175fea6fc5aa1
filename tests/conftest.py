"""Turns on asmgen's own plugin, for a checkout that is not installed, and pytest's for testing plugins."""

import gc
from traceback import walk_tb

import pytest

from asmgen import AssemblyError, Device, ToolError
from tests.gcn.syntax.judge import llvm

pytest_plugins = ["asmgen.testing", "pytester"]


@pytest.fixture
def blackwell(device):
    """The device under test if it has tensor memory, and otherwise the simulator of one that does."""
    return device if "sm_100a" in device.target.provides else Device("sim:sm_100a")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Where there is no LLVM 22, a test that gets as far as assembling for AMD and fails there is skipped."""
    try:
        return (yield)
    except (AssemblyError, ToolError) as error:
        if any(frame.f_globals["__name__"] == "asmgen.gcn.llvm" for frame, _ in walk_tb(error.__traceback__)):
            llvm()
        raise


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True, scope="module")
def _freeze_survivors():
    """Imports and cached kernels live to the end, and each full collection would spend seconds on them."""
    yield
    gc.collect()
    gc.freeze()
