"""The kernel that reads a wide B whose rows TMA can't take."""

import numpy as np
import pytest

import asmgen
from asmgen import Device
from asmgen.kernels import matmul
from asmgen.kernels.gemm.engines import Request
from asmgen.kernels.gemm.unaligned import NAME, UnalignedGemm, multiply_unaligned
from asmgen.ptx import bf16, f16
from asmgen.runtime import view_of
from tests.kernels.mutants import without

on_hopper = pytest.mark.target("sm_90a")


def integers(*shape):
    return np.random.default_rng(sum(shape)).integers(-3, 4, shape).astype("f2")


def wide(device):
    """Just enough columns for the kernel to be chosen, and an odd number."""
    return 64 * device.multiprocessors + 1


@on_hopper
@pytest.mark.parametrize(("m", "more", "k"), [(1, 0, 136), (33, 1, 69), (130, 0, 8)])
def test_it_writes_just_the_view_that_it_is_given(device, m, more, k):
    a, b = integers(m, 144)[:, :k], integers(k, wide(device) + more)
    memory = np.ones((b.shape[1] + 1, m + 1), "f2")
    c = memory[:-1, :-1].T
    assert multiply_unaligned(Request(device, "auto", None), [*map(view_of, (a, b, c))], None)
    np.testing.assert_array_equal(memory.T, np.pad(a @ b, (0, 1), constant_values=1))


@on_hopper
def test_matmul_fuses_a_bias_and_an_activation_into_it(device):
    a, b, bias = integers(3, 13), integers(13, wide(device)), integers(wide(device))
    answer = matmul(a, b, bias=bias, activation="relu", device=device)
    np.testing.assert_array_equal(answer, np.maximum(a @ b + bias, 0))


@on_hopper
def test_it_leaves_an_aligned_or_narrow_b_and_a_tall_a_to_the_other_kernel(device):
    for m, n in ((1, wide(device) + 7), (1, 129), (257, wide(device))):
        matrices = [view_of(np.empty(shape, "f2")) for shape in ((m, 8), (8, n), (m, n))]
        assert not multiply_unaligned(Request(device, "auto", None), matrices, None)


def test_the_tallest_checks_clean_and_assembles_with_no_spill_or_note():
    module = UnalignedGemm(128, bf16, has_bias=True, activation="relu").module("sm_90a")
    binary = module.assemble()
    assert asmgen.check(module) == []
    assert (binary.diagnostics, binary.resources[NAME].spill_stores) == ((), 0)


@pytest.mark.parametrize("opcode", ["cp.async.wait_all", "fence", "bar", "wgmma.wait_group"])
def test_removing_a_wait_fence_or_barrier_is_caught(opcode):
    module = UnalignedGemm(8, f16).module("sm_90a")
    kernel = Device("sim:sm_90a").load(without(module, module.instructions(opcode)[0]))[NAME]
    a, b, c = integers(8, 128), integers(128, 128), integers(8, 128)
    with pytest.raises(asmgen.KernelFault):
        kernel.launch(a, 128, b, 128, c, 128, 1, 8, 128, 128, grid=1)
