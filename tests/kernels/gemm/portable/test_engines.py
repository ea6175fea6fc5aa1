"""matmul without wgmma. Small integers make every sum exact, so only the last rounding is left."""

import numpy as np
import pytest

import asmgen
from asmgen import lang, sim
from asmgen.kernels import catalogue, matmul
from asmgen.kernels.gemm.portable import launch
from asmgen.kernels.gemm.portable.designs import FMA, MMA, Choice, ranked
from asmgen.kernels.gemm.portable.kernel import product
from asmgen.lang import bf16, f16, f32
from asmgen.runtime.tuning import choosing, name_of

on_ampere = pytest.mark.target("sm_86", "sm_80")


def integers(dtype, *shapes):
    random = np.random.default_rng(0)
    return [random.integers(-3, 4, shape).astype(dtype.numpy) for shape in shapes]


def assert_product(answer, a, b, bias=0, floor=-np.inf):
    exact = np.maximum(a.astype("f8") @ b.astype("f8") + np.asarray(bias, "f8"), floor)
    np.testing.assert_array_equal(answer.astype("f8"), exact.astype(a.dtype).astype("f8"))


def using(name, parts=1):
    return choosing(lambda *_: name_of(Choice(name, parts)))


@on_ampere
@pytest.mark.parametrize(("name", "orders"), list(zip(MMA, ("CC", "FF", "CF", "FC", "FF"), strict=True)))
def test_each_mma_design_is_right_and_has_no_bank_conflict(device, name, orders):
    design = MMA[name].design
    rows, depth = design.tile[0] + 8, design.depth * design.stages + 8
    a, b = map(np.asarray, integers(bf16, (rows, depth), (depth, 40)), (None, None), orders)
    with using(name), sim.traffic() as report:
        assert_product(matmul(a, b, variant="mma-sync", device=device), a, b)
    assert "conflict" not in str(report)


@pytest.mark.target("sm_120", "sm_80")
def test_unaligned_batches_with_a_divided_k_get_their_bias_and_activation_once(device):
    a, b, bias = integers(f16, (2, 1, 9, 261), (3, 261, 13), (13,))
    with using("16x64", 2):
        answer = matmul(a, b, bias=bias, activation="relu", variant="mma-sync", device=device)
    assert_product(answer, a, b, bias, floor=0)


@on_ampere
def test_what_lies_beyond_the_ends_of_aligned_lines_is_not_summed(device):
    a, b, bias = integers(f16, (40, 24), (33, 24), (33,))
    a[:, 19:] = b[:, 19:] = np.nan
    a, b, out = a[:, :19], b[:, :19].T, np.empty((40, 33), "f2", order="F")
    with using("16x64"):
        assert_product(matmul(a, b, bias=bias, out=out, variant="mma-sync", device=device), a, b, bias)


def test_the_largest_f32_design_is_right_with_a_transposed_weight_and_has_no_bank_conflict(device):
    a, weight, bias = integers(f32, (2, 132, 28), (2, 36, 28), (36,))
    with using("128x128"), sim.traffic() as report:
        assert_product(matmul(a, weight.mT, bias=bias, variant="fma", device=device), a, weight.mT, bias)
    assert "conflict" not in str(report)


@pytest.mark.parametrize("order", "CF")
def test_a_few_rows_meet_a_weight_in_either_order(device, order):
    a, b = integers(f32, (3, 140), (140, 44))
    with using("4x32"):
        assert_product(matmul(a, np.asarray(b, order=order), variant="fma", device=device), a, b)


@on_ampere
def test_the_copies_take_the_64_bit_indices_of_huge_arrays(device, monkeypatch):
    monkeypatch.setattr(launch, "kernel_for", lambda it: lang.kernel(block=it.threads, wide=True)(product))
    a, b = integers(f16, (9, 72), (72, 24))
    with using("16x64"):
        assert_product(matmul(a, b, variant="mma-sync", device=device), a, b)


@pytest.mark.target("sm_75")
def test_turing_multiplies_halves_and_its_relu_keeps_a_nan(device):
    a, b = integers(bf16, (33, 20), (20, 36))
    a[0, 0] = np.nan
    with using("32x64"):
        assert_product(matmul(a, b, activation="relu", variant="fma", device=device), a, b, floor=0)


def test_every_nvidia_target_has_a_product_for_each_float():
    for target in ("sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_110", "sm_120", "sm_121a"):
        assert {f32, bf16, f16} <= {*catalogue["matmul"].dtypes_on("auto", asmgen.as_target(target))}


def test_the_largest_mma_design_fits_the_smallest_multiprocessor():
    built = launch.module(MMA["128x256"].design, "sm_86", bf16)
    used = built.assemble().resources["product"]
    assert asmgen.check(built) == []
    assert used.spill_stores == 0
    assert used.shared + built.signatures["product"].dynamic_shared <= 99 * 1024


@pytest.mark.parametrize("designs", [FMA, MMA])
def test_k_is_divided_only_when_there_are_too_few_tiles(designs):
    assert ranked(designs, (8192, 8192), 8192, 132)[0].parts == 1
    assert ranked(designs, (64, 64), 65536, 132)[0].parts > 8
