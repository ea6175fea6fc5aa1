"""The corpus's one-instruction kernels, against what they gave on an H200."""

import json

import numpy as np
import pytest

import asmgen
from tests import corpus

FOLDER = corpus.FOLDER and corpus.FOLDER / "ptx" / "zluda"
RESULTS = json.loads((FOLDER / "RESULTS.json").read_text()) if FOLDER and FOLDER.is_dir() else {}

OVERRUNS = {"ldmatrix": 256}
"""Kernels for one warp that were recorded with two, and the bytes that the first writes."""


def buffer(text):
    return np.frombuffer(bytes.fromhex(text).ljust(4096, b"\0"), np.uint8).copy()


def result(name, block, check=True):
    given, output = RESULTS[name]["input"], buffer("")
    arguments = [output] if given is None else [buffer(given), output]
    kernel = asmgen.Device("sim:sm_90a", check).load(asmgen.read(FOLDER / f"{name}.ptx"))[name]
    kernel.launch(*arguments, grid=1, block=block, shared=1024)
    return output


@pytest.mark.parametrize("name", corpus.cases(name for name in RESULTS if name not in OVERRUNS))
def test_a_kernel_gives_its_recorded_result(name):
    recorded = RESULTS[name]
    assert result(name, recorded["block"]).tobytes().rstrip(b"\0").hex() == recorded["output"]


@pytest.mark.parametrize("name", corpus.cases(name for name in RESULTS if name in OVERRUNS))
def test_a_kernel_for_one_warp_is_right_in_that_warp_and_faults_in_the_second(name):
    size = OVERRUNS[name]
    np.testing.assert_array_equal(result(name, 32)[:size], buffer(RESULTS[name]["output"])[:size])
    with pytest.raises(asmgen.KernelFault, match=r"out-of-bounds.*thread 32"):
        result(name, RESULTS[name]["block"])
    unchecked = result(name, RESULTS[name]["block"], check=False)
    assert unchecked.tobytes().rstrip(b"\0").hex() == RESULTS[name]["output"]
