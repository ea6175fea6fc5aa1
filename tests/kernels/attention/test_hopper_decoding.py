"""Packed heads, divided keys, and the choice of them. The wide sweeps are left to hardware."""

import numpy as np
import pytest

import asmgen
from asmgen.kernels import attention
from asmgen.kernels.attention import hopper_launch
from asmgen.kernels.attention.hopper import Attention
from asmgen.kernels.attention.hopper_choice import Problem, Way, ranked_ways
from asmgen.kernels.attention.hopper_designs import DESIGNS
from asmgen.kernels.attention.hopper_merge import MOST_PARTS
from asmgen.kernels.attention.reference import attend
from asmgen.ptx import bf16, f16
from tests.kernels.attention.test_attention import EVERY_DESIGN, assert_right, check, on_hopper, operands


@pytest.fixture
def force(monkeypatch):
    """Makes calls on host arrays go one way, whose parts must all have keys."""
    return lambda way: monkeypatch.setattr(hopper_launch, "_promising", lambda *_: [way])


def heads_inside(array):
    """The same elements, stored as (batch, length, heads, head size)."""
    return np.ascontiguousarray(array.swapaxes(1, 2)).swapaxes(1, 2)


def best(heads, group, queries, keys, size=128, causal=False):
    return ranked_ways(Problem(heads, group, queries, keys, size, causal), "auto", 132)[0]


def test_decoding_one_sequence_reads_each_key_once_and_fills_the_gpu():
    way = best(32, 4, 1, 65536)
    assert way.packed
    assert 8 * way.parts > 120


def test_keys_are_not_divided_where_the_tiles_fill_the_gpu():
    assert best(64 * 32, 4, 1, 4096).parts == best(64, 1, 4096, 4096).parts == 1


@pytest.mark.parametrize("keys", [32, 96, 4128, 1 << 31])
def test_every_way_gives_each_part_some_keys_and_no_more_parts_than_can_be_merged(keys):
    problem = Problem(4, 4, 1, keys, 96, causal=False)
    for way in ranked_ways(problem, "auto", 132):
        assert (way.parts - 1) * way.share(problem) < keys <= way.parts * way.share(problem)
        assert way.parts <= MOST_PARTS


@on_hopper
def test_decoding_with_grouped_queries_and_a_part_that_outweighs_the_others(device):
    q, k, v = operands(1, 900, 128, heads=4, group=4, dtype=bf16)
    k[:, :, 500:510] *= 4
    check(device, q, k, v)


@on_hopper
def test_packed_views_of_odd_heads_in_more_parts_than_one_thread_merges(device, force):
    force(Way("slim", packed=True, parts=5))
    q, k, v = map(heads_inside, operands(3, 270, 72, batches=2, heads=4, group=2, value_size=24))
    memory = heads_inside(np.full((2, 4, 3, 32), np.nan, "f2"))
    assert_right(attention(q, k, v, scale=-0.2, out=memory[..., :24], device=device), q, k, v, scale=-0.2)
    assert np.isnan(memory[..., 24:]).all()


@on_hopper
def test_a_part_or_a_query_whose_scores_are_all_minus_infinity_has_no_weight(device, force):
    force(Way("deep", parts=2))
    q, k, v = operands(1, 140, 64, heads=2, dtype=bf16)
    q[..., 0], k[0, 0, :128, 0], k[0, 1, :, 0] = 1, -np.inf, -np.inf
    out, lse = attention(q, k, v, return_lse=True, device=device)
    assert_right(out[:, :1], q[:, :1], k[:, :1, 128:], v[:, :1, 128:])
    exact = attend(q[0, 0], k[0, 0, 128:], v[0, 0, 128:], np.arange(1), causal=False)
    np.testing.assert_allclose(lse[0], [exact.lse, [-np.inf]], rtol=1e-5)
    assert not out[0, 1].astype("f4").any()


@on_hopper
def test_the_largest_heads_with_smaller_values(device):
    check(device, *operands(70, 70, 256, value_size=130), "narrow", causal=True)


@on_hopper
@pytest.mark.hardware
@pytest.mark.parametrize(("variant", "size"), EVERY_DESIGN)
class TestEveryDesign:
    def test_it_assembles_with_no_spill_or_note_and_has_its_resident_blocks(self, device, variant, size):
        design = DESIGNS[variant][size]
        module = Attention(design, f16, size, split=True).module("sm_90a")
        binary = module.assemble()
        assert (asmgen.check(module), binary.diagnostics) == ([], ())
        assert binary.resources["attention"].spill_stores == 0
        assert device.load(module)["attention"].resident_blocks() == design.resident * device.multiprocessors

    @pytest.mark.parametrize("packed", [False, True])
    def test_any_number_of_parts_matches_numpy(self, device, force, variant, size, packed):
        step = DESIGNS[variant][size].keys
        for parts, steps, queries in [(1, 3, 2), (2, 5, 70), (7, 2, 5), (MOST_PARTS, 1, 1)]:
            force(Way(variant, packed, parts))
            arrays = operands(queries, parts * steps * step - 61, size, batches=2, heads=6, group=3)
            check(device, *arrays)


@on_hopper
@pytest.mark.hardware
@pytest.mark.parametrize("dtype", [bf16, f16])
@pytest.mark.parametrize(("size", "value_size"), [(64, 64), (33, 101), (192, 128), (20, 256)])
def test_the_chosen_way_matches_numpy_in_either_layout(device, dtype, size, value_size):
    for batches, group, queries, keys in [
        (1, 8, 1, 20001),
        (5, 4, 3, 3000),
        (2, 1, 64, 5000),
        (40, 2, 1, 300),
    ]:
        shape = {"batches": batches, "heads": 8, "group": group, "value_size": value_size}
        arrays = operands(queries, keys, size, dtype=dtype, **shape)
        check(device, *arrays)
        check(device, *map(heads_inside, arrays))


@on_hopper
@pytest.mark.hardware
def test_divided_keys_give_the_same_bits_every_time(device):
    q, k, v = map(device.from_numpy, operands(2, 30000, 128, heads=8, group=4))
    first, *others = (attention(q, k, v).to_numpy().tobytes() for _ in range(5))
    assert others == [first] * 4
