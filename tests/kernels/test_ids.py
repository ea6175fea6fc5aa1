"""Each id of the catalogue is a `variant=` of the public function that computes its family."""

import sys

import numpy as np
import pytest

from asmgen import AsmgenError, kernels


@pytest.mark.parametrize("family", kernels.catalogue.values(), ids=list(kernels.catalogue))
def test_a_function_knows_its_ids_and_no_others(family):
    operands = family.operands(np.random.default_rng(0), family.dtypes[0], *family.checked[0])
    name = next(iter(family.variants))
    # A variant is looked up before the device is, so no kernel needs to be built.
    for home, complaint in [(family.name, "no back end"), ("stranger", "no variant")]:
        with pytest.raises(AsmgenError, match=complaint):
            family.function(*operands, variant=f"{home}/{name}", device="nowhere")


def test_tuned_is_another_name_for_auto():
    assert kernels.catalogue["rope"].variant_name("rope/tuned") == "auto"
    with pytest.raises(AsmgenError, match="no variant 'tuned'"):
        kernels.catalogue["gemm_sm90"].variant_name("tuned")


def test_grouped_matmul_takes_auto_for_the_variant_that_suits_a():
    a, b = np.ones((2, 3, 8), "f2"), np.ones((2, 8, 0), "f2")
    assert kernels.grouped_matmul(a, b, [1, 3], variant="auto", device="sim:sm_90a").shape == (2, 3, 0)


def test_the_modules_say_how_to_get_pytorch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "asmgen.kernels.nn", raising=False)
    with pytest.raises(ModuleNotFoundError, match=r"pip install 'gpu-asmgen\[torch\]'"):
        import asmgen.kernels.nn  # noqa: F401
