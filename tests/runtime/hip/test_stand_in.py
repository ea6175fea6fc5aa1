"""Runs the real hip-python bindings against a stand-in for HIP's runtime."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.gcn.syntax.judge import llvm

HERE = Path(__file__).parent


def test_the_back_end_makes_the_right_runtime_calls(tmp_path):
    pytest.importorskip("hip")
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("building the stand-in runtime needs Linux and a C compiler")
    if importlib.util.find_spec("rocm_sdk"):
        pytest.skip("hip-python would load the runtime in ROCm's wheels, and not the stand-in")
    assembler = llvm().assembler
    library = tmp_path / "lib" / "libamdhip64.so"
    library.parent.mkdir()
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, HERE / "stand_in.c"], check=True)
    # A process keeps the first runtime that it loads, so the stand-in gets one of its own.
    environment = os.environ | {
        "LD_LIBRARY_PATH": str(library.parent),
        "ROCM_PATH": str(tmp_path),
        "ASMGEN_LLVM": assembler,
        "CUDA_VISIBLE_DEVICES": "",
    }
    environment.pop("PYTEST_ADDOPTS", None)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", HERE / "under_stand_in.py"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
