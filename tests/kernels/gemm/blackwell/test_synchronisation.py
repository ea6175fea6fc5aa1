"""Each wait, fence and barrier of level 9 is needed: without it, the simulator or the checker objects."""

from dataclasses import replace

import numpy as np
import pytest

from asmgen import Device, KernelFault, KernelWarning
from asmgen.kernels.gemm.blackwell.kernel import NAME, Gemm
from asmgen.kernels.gemm.blackwell.levels import LEVELS
from asmgen.ptx import f16
from asmgen.runtime import view_of
from tests.kernels.mutants import SYNCHRONISING, without

pytestmark = pytest.mark.filterwarnings("error::asmgen.KernelWarning")

# A narrow level 9 has every part of the real one. Three tiles of one step wrap its ring and its buffers.
COLUMNS = 64
GEMM = Gemm(replace(LEVELS["level9"], tile=(256, COLUMNS), stages=2), f16)
MODULE = GEMM.module("sm_100a")


def run(module):
    m, n, k = 32, 3 * COLUMNS, 8
    a, b = (np.random.default_rng(0).integers(-2, 3, shape).astype("f2") for shape in ((m, k), (k, n)))
    c = np.zeros((m, n), "f2")
    Device("sim:sm_100a").load(module)[NAME].launch(*GEMM.arguments(*map(view_of, (a, b, c))), grid=2)
    np.testing.assert_array_equal(c, a @ b)


def test_the_whole_kernel_is_clean():
    run(MODULE)


def test_it_synchronises_in_every_way_that_the_real_one_does():
    real = Gemm(LEVELS["level9"], f16).module("sm_100a")
    narrow, wide = (
        {each.opcode for each in module.instructions(*SYNCHRONISING)} for module in (MODULE, real)
    )
    assert narrow == wide


@pytest.mark.parametrize("instruction", MODULE.instructions(*SYNCHRONISING), ids=lambda each: each.opcode)
def test_removing_one_is_caught(instruction):
    with pytest.raises(KernelWarning if instruction.opcode.startswith("tcgen05.fence") else KernelFault):
        run(without(MODULE, instruction))
