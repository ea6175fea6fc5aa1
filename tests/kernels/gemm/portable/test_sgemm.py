"""Small integers make every sum exact, so answers are compared with NumPy's for equality."""

import numpy as np
import pytest

from asmgen import UsageError, sim
from asmgen.bench import Problem
from asmgen.kernels import catalogue, sgemm
from asmgen.kernels.gemm.portable.steps import STEPS
from asmgen.lang import f32

SQUARE = np.ones((2, 2), "f4")


def integers(*shapes):
    random = np.random.default_rng(0)
    return [random.integers(-9, 10, shape).astype("f4") for shape in shapes]


@pytest.mark.parametrize("variant", STEPS)
def test_each_step_is_right_where_no_side_is_whole(device, variant):
    rows, depth = STEPS[variant].tile[0] + 3, max(STEPS[variant].depth, 8) + 4
    a, b, c = integers((rows, depth), (depth, 20), (rows, 20))
    np.testing.assert_array_equal(sgemm(a, b, c, 2, -3, variant=variant, device=device), 2 * a @ b - 3 * c)


@pytest.mark.parametrize(("variant", "has_conflicts"), [("vectorised", True), ("conflict-free", False)])
def test_the_last_step_removes_the_bank_conflicts(variant, has_conflicts):
    with sim.traffic() as report:
        sgemm(*integers((4, 8), (8, 4), (4, 4)), variant=variant, device="sim:sm_90a")
    assert ("conflict" in str(report)) == has_conflicts


def test_the_default_sums_in_true_f32(device):
    verdict = Problem(catalogue["sgemm"], (20, 36, 52), f32).verify("auto", device)
    assert verdict.is_right, verdict


def test_a_beta_of_zero_ignores_c_and_an_alpha_of_zero_the_factors(device):
    a, b, c = integers((4, 8), (8, 4), (4,))
    options = {"variant": "coalesced", "device": device}
    np.testing.assert_array_equal(sgemm(a, b, c * np.nan, beta=0, **options), a @ b)
    np.testing.assert_array_equal(sgemm(a * np.nan, b, c, 0, 2, **options), np.tile(2 * c, (4, 1)))


def test_any_strides_serve_and_c_is_updated_in_place_when_k_is_divided(device):
    a, b, c = integers((701, 5), (1402, 8), (7, 10))
    a, b, part = a.T, b[::-2, 1:], c[1:6, 2:9]
    expected = c.copy()
    expected[1:6, 2:9] += a @ b
    assert sgemm(a, b, part, out=part, device=device) is part
    np.testing.assert_array_equal(c, expected)


def test_the_result_may_replace_a_factor(device):
    a, b = integers((40, 40), (40, 40))
    expected = a @ b
    np.testing.assert_array_equal(sgemm(a, b, out=a, variant="coalesced", device=device), expected)


@pytest.mark.target("gfx942")
def test_the_default_is_right_on_amd(device):
    a, b, c = integers((32, 20), (20, 60), (32, 60))
    np.testing.assert_array_equal(sgemm(a, b, c, 2, -3, device=device), 2 * a @ b - 3 * c)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((SQUARE, np.ones((3, 2), "f4")), {}, r"not \(2, 2\) by \(3, 2\)"),
        ((SQUARE, SQUARE.astype("f2")), {}, "of f32, not of f16"),
        ((SQUARE, SQUARE, np.ones(3, "f4")), {}, r"c must be \(2, 2\)"),
        ((SQUARE, SQUARE), {"alpha": "2"}, "alpha must be a number"),
        ((SQUARE, SQUARE), {"variant": "fast"}, "it has auto, naive"),
    ],
)
def test_a_mistake_is_named(arguments, options, words):
    with pytest.raises(UsageError, match=words):
        sgemm(*arguments, **options, device="sim:sm_90a")


def test_a_beta_without_c_scales_out_as_in_blas(device):
    a, b, out = integers((4, 8), (8, 4), (4, 4))
    expected = 2 * a @ b - 3 * out
    sgemm(a, b, alpha=2, beta=-3, out=out, variant="naive", device=device)
    np.testing.assert_array_equal(out, expected)
    with pytest.raises(UsageError, match="nothing to scale"):
        sgemm(a, b, beta=-3, device=device)
