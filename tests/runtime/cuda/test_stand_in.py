"""Runs the real cuda-python bindings against a stand-in for the driver."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def test_the_back_end_makes_the_right_driver_calls(tmp_path):
    pytest.importorskip("cuda.bindings")
    headers = pytest.importorskip("cuda.pathfinder").find_nvidia_header_directory("cudart")
    if sys.platform != "linux" or not shutil.which("cc") or not headers:
        pytest.skip("building the stand-in driver needs Linux, a C compiler and cuda.h")
    library = tmp_path / "libcuda.so.1"
    build = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{library.name}", f"-I{headers}", "-o", library]
    subprocess.run([*build, HERE / "stand_in.c", "-ldl"], check=True)
    # A process keeps the first driver that it loads, so the stand-in gets one of its own.
    environment = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path), "ASMGEN_CACHE_DIR": str(tmp_path)}
    environment.pop("PYTEST_ADDOPTS", None)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", HERE / "under_stand_in.py"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
