"""Finds the programs of the CUDA toolkit."""

from __future__ import annotations

import os
import shutil


def find_program(name: str) -> str | None:
    """The path of `name`, such as nvcc, in NVIDIA's wheel, or else in the toolkit, or else on `PATH`."""
    path = _find_installed(name) or shutil.which(name)
    return path and os.path.abspath(path)


def _find_installed(name: str) -> str | None:
    try:
        from cuda.pathfinder import find_nvidia_binary_utility
    except ImportError:
        roots = filter(None, map(os.environ.get, ("CUDA_PATH", "CUDA_HOME")))
        return shutil.which(name, path=os.pathsep.join(os.path.join(root, "bin") for root in roots))
    path: str | None = find_nvidia_binary_utility(name)
    return path
