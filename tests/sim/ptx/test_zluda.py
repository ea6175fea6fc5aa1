"""The corpus's one-instruction kernels, against what they gave on an H200."""

import json

import numpy as np
import pytest

import asmgen
from tests import corpus

FOLDER = corpus.FOLDER and corpus.FOLDER / "ptx" / "zluda"
RESULTS = json.loads((FOLDER / "RESULTS.json").read_text()) if FOLDER and FOLDER.is_dir() else {}

RACY = {"ldmatrix"}
"""Kernels whose lanes read what others have stored, with no barrier of the warp between."""


def buffer(text):
    return np.frombuffer(bytes.fromhex(text).ljust(4096, b"\0"), np.uint8).copy()


def result(name, block, check=True):
    given, output = RESULTS[name]["input"], buffer("")
    arguments = [output] if given is None else [buffer(given), output]
    kernel = asmgen.Device("sim:sm_90a", check=check).load(asmgen.read(FOLDER / f"{name}.ptx"))[name]
    kernel.launch(*arguments, grid=1, block=block, shared=1024)
    return output


@pytest.mark.parametrize("name", corpus.cases(name for name in RESULTS if name not in RACY))
def test_a_kernel_gives_its_recorded_result(name):
    recorded = RESULTS[name]
    assert result(name, recorded["block"]).tobytes().rstrip(b"\0").hex() == recorded["output"]


@pytest.mark.parametrize("name", corpus.cases(name for name in RESULTS if name in RACY))
def test_a_kernel_with_a_race_is_blamed_and_gives_its_recorded_result_unchecked(name):
    with pytest.raises(asmgen.KernelFault, match=r"race.*thread 0"):
        result(name, 32)
    unchecked = result(name, RESULTS[name]["block"], check=False)
    assert unchecked.tobytes().rstrip(b"\0").hex() == RESULTS[name]["output"]
