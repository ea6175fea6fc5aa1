import itertools

import numpy as np
import pytest

import asmgen
from asmgen import UsageError
from asmgen.bench import Problem
from asmgen.kernels import catalogue, matmul
from asmgen.kernels.gemm.hopper import Gemm
from asmgen.kernels.gemm.matmul import DESIGNS
from asmgen.ptx import bf16, f16

FAMILY = catalogue["matmul"]
ORDERS = ["".join(orders) for orders in itertools.product("CF", repeat=3)]
on_hopper = pytest.mark.target("sm_90a")


def assert_right(problem, answer):
    verdict = problem.judge(np.asarray(answer))
    assert verdict.is_right, verdict


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.parametrize(("dtype", "column_major"), [(bf16, False), (f16, True)])
def test_each_design_checks_clean_and_assembles_with_no_spill_or_note(name, dtype, column_major):
    module = Gemm(DESIGNS[name], dtype, column_major, column_major).module("sm_90a")
    binary = module.assemble()
    assert asmgen.check(module) == []
    assert binary.diagnostics == ()
    assert binary.resources["matmul"].spill_stores == 0


@pytest.mark.parametrize(
    ("a", "b", "options", "words"),
    [
        (np.ones((2, 3), "f2"), np.ones((4, 2), "f2"), {}, "columns must match"),
        (np.ones(3, "f2"), np.ones((3, 2), "f2"), {}, "two matrices"),
        (np.ones((2, 2), "f2"), np.ones((2, 2), bf16.numpy), {}, "got f16 and bf16"),
        (np.ones((2, 2), "i4"), np.ones((2, 2), "i4"), {}, "got s32"),
        (np.ones((2, 2), "f2"), np.ones((2, 2), "f2"), {"variant": "128x265"}, "it has auto, 128x256"),
        (
            np.ones((2, 2), "f2"),
            np.ones((2, 2), "f2"),
            {"out": np.ones((2, 3), "f2")},
            r"out must be \(2, 2\)",
        ),
        (
            np.ones((2, 2), "f2"),
            np.ones((2, 2), "f2"),
            {"out": np.broadcast_to(np.float16(0), (2, 2))},
            "read-only",
        ),
    ],
)
def test_misuse_is_named_before_any_device_is_needed(a, b, options, words):
    with pytest.raises(UsageError, match=words):
        matmul(a, b, **options)


@on_hopper
@pytest.mark.parametrize("variant", FAMILY.variants)
@pytest.mark.parametrize("dtype", FAMILY.dtypes)
@pytest.mark.parametrize("shape", [*FAMILY.checked, (1, 520, 8), (300, 1, 70), (2, 3, 1000)])
def test_aligned_ragged_and_tiny_shapes_match_numpy(device, variant, dtype, shape):
    assert Problem(FAMILY, shape, dtype).verify(variant, device).is_right


@on_hopper
@pytest.mark.parametrize("variant", DESIGNS)
def test_blocks_that_make_several_tiles_each_match_numpy(device, variant):
    rows, columns = DESIGNS[variant].tile
    shape = (rows * 11 - 3, columns * (device.multiprocessors // 4 + 1) + 8, 200)
    assert Problem(FAMILY, shape, bf16).verify(variant, device).is_right


@on_hopper
@pytest.mark.parametrize("variant", DESIGNS)
@pytest.mark.parametrize("orders", ORDERS)
def test_each_matrix_may_be_row_or_column_major(device, variant, orders):
    problem = Problem(FAMILY, (264, 328, 136), f16)
    out = np.full((264, 328), np.nan, "f2")
    a, b, out = map(np.asarray, (*problem.operands, out), [None] * 3, orders)
    assert_right(problem, matmul(a, b, out=out, variant=variant, device=device))


@on_hopper
@pytest.mark.parametrize(
    "window",
    [np.s_[1:71, 1:71], np.s_[:140:2, :140:2], np.s_[69::-1, :70], np.s_[8:78, 8:78]],
    ids=["misaligned", "stepped", "reversed", "ends inside 16 bytes"],
)
def test_a_view_is_right_and_its_surroundings_are_left_alone(device, window):
    problem = Problem(FAMILY, (70, 70, 70), f16)
    a, b, out = np.full((3, 144, 144), np.nan, "f2")
    a[window], b[window] = problem.operands
    matmul(a[window], b[window], out=out[window], device=device)
    assert_right(problem, out[window])
    out[window] = np.nan
    assert np.isnan(out).all()


@on_hopper
def test_the_result_may_overwrite_an_operand(device):
    problem = Problem(FAMILY, (512, 512, 512), f16)
    a, b = map(device.from_numpy, problem.operands)
    assert_right(problem, matmul(a, b, out=a).to_numpy())


@on_hopper
@pytest.mark.parametrize(("m", "n", "k"), [(0, 4, 4), (4, 0, 4), (3, 5, 0)])
def test_an_empty_side_gives_what_numpy_does(device, m, n, k):
    a, b = np.ones((m, k), "f2"), np.ones((k, n), "f2")
    np.testing.assert_array_equal(matmul(a, b, out=np.ones((m, n), "f2"), device=device), a @ b)


@on_hopper
@pytest.mark.parametrize("library", ["torch", "cupy"])
@pytest.mark.parametrize("shape", [(256, 128, 64), (33, 47, 19)])
def test_the_result_is_the_operands_kind_of_array(device, library, shape):
    if not device.name.startswith("cuda"):
        pytest.skip(f"{library} has no arrays on {device.name}")
    convert = pytest.importorskip(library).from_dlpack
    problem = Problem(FAMILY, shape, f16)
    a, b = (convert(device.from_numpy(operand)) for operand in problem.operands)
    result = matmul(a, b)
    assert type(result) is type(a)
    assert_right(problem, result.tolist())
