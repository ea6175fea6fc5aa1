import functools

import numpy as np
import pytest

import asmgen
from asmgen import UsageError
from asmgen.bench import Problem
from asmgen.kernels import catalogue, matmul
from asmgen.ptx import bf16, f16

FAMILY = catalogue["gemm_sm90"]
NAMES = [f"v{number}" for number in range(1, 11)]
on_hopper = pytest.mark.target("sm_90a")


@functools.cache
def module(name):
    return FAMILY.variants[name].module("sm_90a", bf16)


def test_the_catalogue_has_ten_steps_in_order_and_no_two_are_the_same_kernel():
    assert list(FAMILY.variants) == NAMES
    assert len({str(module(name)) for name in NAMES}) == len(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_step_checks_clean_and_assembles_with_no_spill_or_note(name):
    binary = module(name).assemble()
    assert asmgen.check(module(name)) == []
    assert binary.diagnostics == ()
    assert binary.resources["gemm_sm90"].spill_stores == 0


@pytest.mark.parametrize(
    ("first", "words"),
    [
        ("v1", "wgmma.mma_async"),
        ("v2", "cp.async.bulk.tensor"),
        ("v3", "elect.sync"),
        ("v5", "multicast"),
        ("v6", "setmaxnreg"),
        ("v8", "global.shared::cta.bulk_group"),
        ("v10", "stmatrix"),
    ],
)
def test_an_instruction_comes_in_at_its_step_and_stays(first, words):
    assert [name for name in NAMES if words in str(module(name))] == NAMES[NAMES.index(first) :]


@on_hopper
@pytest.mark.parametrize("name", NAMES)
def test_a_step_matches_numpy_at_a_ragged_shape(device, name):
    # The ring wraps round, and where a whole tile's buffer is used again, a block makes a second tile.
    shape = (131, 128 * device.multiprocessors + 8, 72) if name in ("v8", "v9") else (131, 72, 200)
    assert Problem(FAMILY, shape, bf16).verify(name, device).is_right


@on_hopper
@pytest.mark.parametrize("name", ["v1", "v7"])
def test_operands_may_be_column_major_and_the_results_surroundings_are_left_alone(device, name):
    random = np.random.default_rng(0)
    a, b = (np.asfortranarray(random.integers(-3, 4, shape), f16.numpy) for shape in ((72, 88), (88, 40)))
    whole, expected = np.full((2, 80, 48), np.nan, f16.numpy)
    expected[:69, :40] = a[:69] @ b
    matmul(a[:69], b, out=whole[:69, :40], variant=f"gemm_sm90/{name}", device=device)
    np.testing.assert_array_equal(whole, expected)


@on_hopper
@pytest.mark.parametrize(("a", "b"), [((45,), (45,)), ((2, 3, 8), (2, 8, 8)), ((3, 0), (0, 8))], ids=str)
def test_vectors_batches_and_empty_sides_are_as_for_matmul(device, a, b):
    a, b = (np.random.default_rng(0).integers(-3, 4, shape).astype(f16.numpy) for shape in (a, b))
    np.testing.assert_array_equal(matmul(a, b, variant="gemm_sm90/v1", device=device), a @ b)


@on_hopper
@pytest.mark.hardware
@pytest.mark.parametrize("name", NAMES)
def test_a_step_matches_numpy_with_many_tiles_and_odd_sides(device, name):
    assert Problem(FAMILY, (1111, 5001, 333), f16).verify(name, device).is_right


@on_hopper
def test_a_step_refuses_a_bias(device):
    a = np.ones((8, 8), f16.numpy)
    with pytest.raises(UsageError, match="takes no bias"):
        matmul(a, a, bias=a[0], variant="gemm_sm90/v7", device=device)
