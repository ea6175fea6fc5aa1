"""The nine levels, and `matmul` on Blackwell, against ptxas and NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from asmgen.kernels import catalogue, matmul
from asmgen.kernels.gemm.blackwell.kernel import DEPTH, NAME, Gemm
from asmgen.kernels.gemm.blackwell.levels import LEVELS
from asmgen.ptx import bf16, f16
from asmgen.runtime import view_of

pytestmark = pytest.mark.filterwarnings("error::asmgen.KernelWarning")


def integers(seed, *shape):
    return np.random.default_rng(seed).integers(-2, 3, shape).astype("f2")


def exact(a, b):
    return a.astype("f4") @ b.astype("f4")


@pytest.mark.parametrize("name", LEVELS)
def test_a_level_assembles_cleanly_and_matches_numpy(blackwell, name):
    level = LEVELS[name]
    gemm = Gemm(level, f16)
    module = gemm.module("sm_100a")
    binary = module.assemble()
    assert binary.diagnostics == ()
    assert (binary.resources[NAME].spill_stores, binary.resources[NAME].stack) == (0, 0)

    # Every side is ragged, and the steps outnumber the stages. A resident pair makes all three tiles.
    tiles = 3 if level.band else 1
    m, n = level.tile[0] - 23, level.tile[1] * tiles - 40
    k = (level.stages // tiles + 1) * DEPTH - 24
    a, b, c = integers(0, m, k), integers(1, k, n), np.zeros((m, n), "f2")
    blackwell.load(module)[NAME].launch(
        *gemm.arguments(*map(view_of, (a, b, c))), grid=level.blocks((m, n), 2)
    )
    assert_array_equal(c, exact(a, b))


def test_the_catalogue_has_the_levels_and_matmul_takes_the_last():
    assert list(catalogue["gemm_sm100"].variants) == [f"level{number}" for number in range(1, 10)]
    chosen = catalogue["matmul"].variants["auto"].module("sm_100a", bf16)
    assert len(chosen.instructions("tcgen05.alloc")) == 1
    assert str(chosen) == str(catalogue["gemm_sm100"].variants["level9"].module("sm_100a", bf16))


def test_matmul_takes_batches_other_orders_a_bias_and_an_activation(blackwell):
    a, b, bias = (
        integers(0, 2, 40, 264).swapaxes(1, 2),
        integers(1, 2, 24, 40).swapaxes(1, 2),
        integers(2, 24),
    )
    result = matmul(a, b, bias=bias, activation="relu", device=blackwell)
    assert_array_equal(result, np.maximum(exact(a, b) + bias, 0))


@pytest.mark.parametrize("variant", ["auto", "gemm_sm100/level1"])
def test_a_column_major_result_is_made_as_the_transposed_product(blackwell, variant):
    random = np.random.default_rng(0)
    a, b, bias = (random.standard_normal(shape).astype(bf16.numpy) for shape in ((24, 72), (72, 136), 136))
    out = np.zeros((136, 24), bf16.numpy).T
    matmul(a, b, bias=bias, out=out, variant=variant, device=blackwell)
    assert_allclose(out.astype("f4"), exact(a, b) + bias.astype("f4"), rtol=2**-8, atol=1e-5)
