"""The simulator takes about a second for each launch, so the wide sweeps are left to hardware."""

import itertools

import numpy as np
import pytest

import asmgen
from asmgen import UsageError, ptx
from asmgen.bench import Problem
from asmgen.kernels import attention, catalogue
from asmgen.kernels.attention.hopper import Attention
from asmgen.kernels.attention.hopper_designs import DESIGNS
from asmgen.kernels.attention.reference import ALLOWED_STEPS, attend, error, reference
from asmgen.kernels.attention.schedule import longest_first, paired_heads
from asmgen.ptx import Ptr, bf16, ctaid, f16, u32

on_hopper = pytest.mark.target("sm_90a")
STEPS = {"bfloat16": 2**-7, "float16": 2**-10}
EVERY_DESIGN = [(variant, size) for variant, sizes in DESIGNS.items() for size in sizes]


def operands(queries, keys, size, *, batches=1, heads=1, group=1, value_size=None, dtype=f16):
    random = np.random.default_rng(0)
    shared = (batches, heads // group, keys)
    shapes = (batches, heads, queries, size), (*shared, size), (*shared, value_size or size)
    return [random.standard_normal(shape, "f4").astype(dtype.numpy) for shape in shapes]


def assert_right(answer, q, k, v, **options):
    assert error(answer, q, k, v, **options) <= ALLOWED_STEPS * STEPS[q.dtype.name]


def check(device, q, k, v, variant=None, **options):
    """The output is right, and so is the last head's log-sum-exp."""
    out = np.full((*q.shape[:3], v.shape[3]), np.nan, q.dtype)
    answer, lse = attention(q, k, v, return_lse=True, out=out, variant=variant, device=device, **options)
    assert answer is out
    assert_right(out, q, k, v, **options)
    exact = attend(q[-1, -1], k[-1, -1], v[-1, -1], np.arange(q.shape[2]), **{"causal": False, **options})
    np.testing.assert_allclose(lse[-1, -1], exact.lse, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize(
    ("variant", "size", "causal"),
    [
        *itertools.product(("narrow", "wide"), (64, 128), (False, True)),
        ("slim", 64, True),
    ],
)
def test_each_design_checks_clean_and_assembles_with_no_spill_or_note(variant, size, causal):
    module = Attention(DESIGNS[variant][size], bf16, size, causal).module("sm_90a")
    binary = module.assemble()
    assert asmgen.check(module) == []
    assert binary.diagnostics == ()
    assert binary.resources["attention"].spill_stores == 0


@pytest.mark.parametrize("causal", [False, True])
def test_the_reference_is_pytorchs_attention(causal):
    torch = pytest.importorskip("torch")
    arrays = [each.astype("f8") for each in operands(9, 6, 8, batches=2, heads=4, group=2, value_size=3)]
    theirs = torch.nn.functional.scaled_dot_product_attention(
        *map(torch.from_numpy, arrays), is_causal=causal, enable_gqa=True
    )
    np.testing.assert_allclose(reference(*arrays, causal=causal), theirs.numpy(), atol=1e-12)


def test_a_rounded_answer_is_right_and_one_that_misses_a_key_is_wrong():
    problem = Problem(catalogue["attention"], (1, 1, 500, 64), bf16)
    q, k, v = problem.operands
    assert problem.judge(problem.expected.astype(bf16.numpy)).is_right
    assert not problem.judge(reference(q, k[:, :, 1:], v[:, :, 1:])).is_right
    assert not problem.judge(np.where(np.arange(64) == 7, np.nan, problem.expected)).is_right


def ones(*shape, dtype="f2"):
    return np.ones(shape, dtype)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"q": ones(4, 8, 64)}, r"\(batch, heads, length, head size\)"),
        ({"v": ones(1, 4, 8, 64, dtype="f4")}, "got f16, f16 and f32"),
        ({"v": ones(1, 4, 9, 64)}, "same batch, heads and length"),
        ({"q": ones(1, 4, 8, 32)}, "same batch and head size"),
        ({"q": ones(1, 6, 8, 64)}, "6 heads must be a multiple of k's 4"),
        ({"v": ones(1, 4, 8, 0)}, "from 1 to 65536 elements"),
        ({"q": np.broadcast_to(np.float16(0), (1, 4, 1 << 30, 64))}, "queries in all"),
        ({"scale": float("nan")}, "scale must be a number"),
        ({"variant": "broad"}, "it has auto, narrow"),
        ({"out": ones(1, 4, 8, 32)}, r"out must be \(1, 4, 8, 64\)"),
        ({"out": np.broadcast_to(np.float16(0), (1, 4, 8, 64))}, "read-only"),
    ],
)
def test_misuse_is_named_before_any_device_is_needed(changes, words):
    with pytest.raises(UsageError, match=words):
        attention(**dict.fromkeys("qkv", ones(1, 4, 8, 64)) | changes)


@ptx.kernel(block=1)
def deal(visits: Ptr[u32], loads: Ptr[u32], heads: u32, tiles: u32, paired: u32):
    for head, tile in longest_first(heads, tiles, paired):
        ptx.ops.red.global_.add.u32(visits + (head * tiles + tile), 1)
        loads[ctaid.x] = loads[ctaid.x] + tile + 1


@on_hopper
@pytest.mark.parametrize(("heads", "tiles", "blocks"), [(1, 1, 1), (3, 5, 4), (33, 7, 8), (64, 32, 132)])
def test_causal_tiles_are_dealt_once_each_and_evenly(device, heads, tiles, blocks):
    visits, loads = np.zeros((heads, tiles), "u4"), np.zeros(blocks, "u4")
    deal.launch(visits, loads, heads, tiles, paired_heads(heads, tiles, blocks), grid=blocks, device=device)
    assert (visits == 1).all()
    assert loads.max() - loads.mean() <= tiles / 2


@on_hopper
def test_causal_grouped_queries_with_scores_that_outgrow_the_first_ones(device):
    q, k, v = operands(140, 135, 128, heads=2, group=2)
    k[:, :, 128:] *= 20
    check(device, q, k, v, "attention/narrow", causal=True)


@on_hopper
@pytest.mark.parametrize("rise", [20, 24, 28, 50, 200])
def test_large_values_of_bf16_stay_finite_however_far_the_scores_rise(device, rise):
    q, k, v = operands(3, 200, 64, dtype=bf16)
    q[..., 0], k[..., 0] = 8, rise * (np.arange(200) >= 64)
    check(device, q, k, (v * np.float32(1e20)).astype(v.dtype), "slim")


@on_hopper
def test_blocks_that_take_several_tiles_with_a_negative_scale(device):
    q, k, v = operands(3, 130, 64, batches=2, heads=device.multiprocessors // 2 + 1, dtype=bf16)
    check(device, q, k, v, "wide", scale=-0.3)


@on_hopper
@pytest.mark.parametrize(
    "view",
    [
        pytest.param(
            lambda x: x[:2, :10, :3, :24].transpose(0, 2, 1, 3), id="heads inside", marks=pytest.mark.hardware
        ),
        pytest.param(lambda x: x[:2, 2::-1, 1:11, 1:43:2], id="reversed, stepped and misaligned"),
    ],
)
def test_a_view_is_right_and_its_surroundings_are_left_alone(device, view):
    memory = np.full((4, 3, 12, 12, 48), np.nan, "f2")
    q, k, v, out = map(view, memory)
    q[...], k[...], v[...] = operands(10, 10, q.shape[3], batches=2, heads=3)
    assert_right(attention(q, k, v, out=out, device=device), q, k, v)
    out[...] = np.nan
    assert np.isnan(memory[3]).all()


@on_hopper
@pytest.mark.parametrize(("batches", "queries", "keys"), [(0, 4, 4), (2, 0, 4), (2, 3, 0)])
def test_with_no_keys_the_output_is_zero_and_with_no_queries_it_is_empty(device, batches, queries, keys):
    q, k, v = operands(queries, keys, 8, batches=batches, heads=2)
    out, lse = attention(q, k, v, return_lse=True, out=np.ones_like(q), device=device)
    np.testing.assert_array_equal(out, np.zeros_like(q))
    np.testing.assert_array_equal(lse, np.full(q.shape[:3], -np.inf, "f4"), strict=True)


@on_hopper
@pytest.mark.hardware
@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(("variant", "size"), EVERY_DESIGN)
class TestEveryDesign:
    @pytest.mark.parametrize("dtype", [bf16, f16])
    def test_any_lengths_match_numpy(self, device, variant, size, causal, dtype):
        for lengths in [(1, 1), (1, 700), (700, 1), (128, 128), (193, 257), (577, 383)]:
            check(device, *operands(*lengths, size, batches=2, heads=2, dtype=dtype), variant, causal=causal)

    def test_blocks_that_take_many_tiles_match_numpy(self, device, variant, size, causal):
        arrays = operands(390, 390, size, batches=3, heads=device.multiprocessors // 2 * 2, group=2)
        check(device, *arrays, variant, causal=causal)

    @pytest.mark.parametrize("dtype", [bf16, f16])
    @pytest.mark.parametrize("slope", [0.02, 0.3, -0.3])
    def test_scores_may_keep_rising_or_falling(self, device, variant, size, causal, slope, dtype):
        q, k, v = operands(700, 700, size, dtype=dtype)
        q[..., 0], k[..., 0] = size**0.5, slope * np.arange(700)
        check(device, q, k, v, variant, causal=causal)


@on_hopper
@pytest.mark.hardware
@pytest.mark.parametrize(("size", "value_size"), [(1, 1), (40, 40), (80, 128), (128, 24), (33, 101)])
@pytest.mark.parametrize("scale", [None, 0, 2.5])
def test_any_head_sizes_and_scale_match_numpy(device, size, value_size, scale):
    check(device, *operands(150, 200, size, heads=2, value_size=value_size), causal=True, scale=scale)


@on_hopper
@pytest.mark.hardware
def test_the_result_may_overwrite_the_keys(device):
    arrays = operands(1000, 1000, 64, heads=40)
    q, k, v = map(device.from_numpy, arrays)
    assert_right(attention(q, k, v, out=k).to_numpy(), *arrays)


@on_hopper
@pytest.mark.hardware
@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_the_results_are_the_operands_kind_of_array(device, library):
    convert = pytest.importorskip(library).from_dlpack
    arrays = operands(70, 90, 20, heads=2)
    q, k, v = (convert(device.from_numpy(each)) for each in arrays)
    out, lse = attention(q, k, v, return_lse=True)
    assert type(out) is type(lse) is type(q)
    assert_right(np.array(out.tolist()), *arrays)
