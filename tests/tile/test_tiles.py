import math
from typing import Annotated

import numpy as np
import pytest

from asmgen import LaunchError, TensorMap, UsageError, ptx
from asmgen.ptx import Ptr, bf16, e4m3, f16, f32, s8, s32, tid, u32
from asmgen.tile import (
    ACTIVATIONS,
    Accumulator,
    Barrier,
    Cluster,
    Fragment,
    PartialSums,
    Ring,
    Role,
    SharedTile,
    Tile,
    TileStore,
    run_roles,
)
from tests.mistakes import blamed

on_hopper = pytest.mark.target("sm_90a")

TILES = [
    Tile(f16, (16, 64)),
    Tile(f16, (16, 128), cuts=2),
    Tile(f16, (64, 16), 64, column_major=True),
    Tile(f32, (8, 16), 32),
    Tile(f32, (5, 12), 0),
]


def loaded(*pairs):
    """Each (tile, map) in shared memory, from the corner of its array."""
    barrier = Barrier.allocate(1)
    Cluster().publish_barriers()
    places = [SharedTile.allocate(tile) for tile, _ in pairs]
    with ptx.when(tid.x == 0):
        barrier.arrive(expect_bytes=sum(tile.nbytes for tile, _ in pairs))
        for place, (_, source) in zip(places, pairs, strict=True):
            place.load(source, (0, 0), barrier)
    barrier.wait(0)
    return places


@ptx.kernel(block=32)
def read_back(source: "Annotated[TensorMap, tile]", out: "Ptr[tile.dtype]", *, tile):  # noqa: F821
    (place,) = loaded((tile, source))
    rows, columns = tile.shape
    for index in ptx.loop(tid.x, rows * columns, 32):
        out[index] = place.element(index // columns, index % columns)[0]


@ptx.kernel(block=128)
def multiply(left: "a", right: "b", out: "Ptr[sums]", *, a, b, sums):  # noqa: F821
    product = Accumulator(sums, a.shape[0], b.shape[1])
    product.mma(*loaded((a, left), (b, right)))
    product.wait()
    for index, register in enumerate(product.registers):
        row, column = product.layout.element(tid.x, index)
        out[row * b.shape[1] + column] = register


def array_for(tile, seed):
    values = np.random.default_rng(seed).integers(-4, 5, tile.shape).astype(tile.dtype.numpy)
    return np.asarray(values, order="F" if tile.column_major else "C")


@pytest.mark.parametrize("tile", TILES)
def test_a_tile_gives_each_element_its_own_place(tile):
    offsets = tile.offset(*np.indices(tile.shape))
    assert sorted(offsets.flat) == list(range(0, tile.nbytes, tile.dtype.size))
    read_back.module("sm_90a", tile=tile).assemble()


def test_the_widest_swizzle_spreads_a_column_over_all_banks():
    assert sorted(Tile(bf16, (8, 64)).offset(np.arange(8), 8) % 128) == list(range(0, 128, 16))


@on_hopper
@pytest.mark.parametrize("tile", TILES)
def test_the_copy_engine_puts_elements_where_the_tile_says(device, tile):
    source = (
        np.arange(np.prod(tile.shape))
        .reshape(tile.shape)
        .astype(tile.dtype.numpy, "F" if tile.column_major else "C")
    )
    out = np.zeros(tile.shape, source.dtype)
    read_back.launch(tile.tensor_map(source), out, grid=1, device=device, tile=tile)
    np.testing.assert_array_equal(out, source)


@on_hopper
def test_a_kernel_refuses_the_map_of_another_tile(device):
    source = np.zeros((16, 64), np.float16)
    with pytest.raises(LaunchError, match="box"):
        read_back.launch(TILES[1].tensor_map(source), source.copy(), grid=1, device=device, tile=TILES[0])


@on_hopper
@pytest.mark.parametrize("swizzle", [32, 64, 128])
@pytest.mark.parametrize(
    ("dtype", "sums", "a_column_major", "b_column_major"),
    [(f16, f32, False, True), (bf16, f32, True, False), (e4m3, f32, False, True), (s8, s32, False, True)],
)
def test_descriptors_and_fragments_agree_with_the_hardware(
    device, swizzle, dtype, sums, a_column_major, b_column_major
):
    a = Tile(dtype, (128, 128), swizzle, column_major=a_column_major)
    b = Tile(dtype, (128, 128), swizzle, column_major=b_column_major)
    left, right, out = array_for(a, 0), array_for(b, 1), np.zeros((128, 128), sums.numpy)
    multiply.launch(a.tensor_map(left), b.tensor_map(right), out, grid=1, device=device, a=a, b=b, sums=sums)
    np.testing.assert_array_equal(out, left.astype(float) @ right.astype(float))


@ptx.kernel(block=256)
def activate(x: Ptr[f32], *, name):
    x[tid.x] = ACTIVATIONS[name](x[tid.x])


@on_hopper
@pytest.mark.parametrize(
    ("name", "gate"),
    [
        ("relu", lambda x: x > 0),
        ("silu", lambda x: (1 + np.tanh(x / 2)) / 2),
        ("gelu", lambda x: np.vectorize(math.erfc)(-x / math.sqrt(2)) / 2),
        ("gelu_tanh", lambda x: (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2),
    ],
)
def test_an_activation_is_within_its_bound_and_keeps_a_nan(device, name, gate):
    x = np.array([*np.linspace(-8, 8, 250), -1e30, -200, 0, 200, 1e30, np.nan], np.float32)
    exact, scale = x * gate(x.astype(float)), np.fmax(abs(x), 1)
    activate.launch(x, grid=1, device=device, name=name)
    np.testing.assert_allclose(x / scale, exact / scale, rtol=0, atol=1e-6)


def test_a_fragment_prints_who_holds_each_element():
    lines = str(Fragment.wgmma_accumulator(64, 8)).splitlines()
    assert lines[0].split() == ["0:0", "0:1", "1:0", "1:1", "2:0", "2:1", "3:0", "3:1"]
    assert lines[24].split()[:2] == ["32:2", "32:3"]


@pytest.mark.parametrize(
    ("shape", "swizzle", "words"),
    [
        ((64, 40), 128, "no multiple of the 128-byte"),
        ((512, 64), 128, "cuts="),
        ((8, 4), 0, "16 bytes"),
        ((8, 64), 48, "swizzle"),
    ],
)
def test_a_tile_that_breaks_a_rule_names_it(shape, swizzle, words):
    with pytest.raises(UsageError, match=words):
        Tile(f16, shape, swizzle)


def square(dtype=f16, swizzle=128):
    return SharedTile.allocate(Tile(dtype, (64, 128 // dtype.size), swizzle))


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (lambda: Accumulator(f32, 32, 64), "multiple of 64 rows"),  # here
        (lambda: Accumulator(u32, 64, 64), "f32 or s32"),  # here
        (lambda: Accumulator(f32, 64, 128).mma(square(), square()), "does not give"),  # here
        (lambda: Accumulator(f32, 64, 64).mma(square(), square(swizzle=0)), "needs a swizzle"),  # here
        (lambda: square().part(0, rows=4), "multiples of 8"),  # here
        (lambda: square().part(0, rows=8).store(None, (0, 0)), "whole tile"),  # here
        (lambda: PartialSums(Cluster(), 4, 8), "two layers"),  # here
        (lambda: Ring(0, 4, a=TILES[0]), "at least one stage"),  # here
        (lambda: TileStore(None, f32, 4, columns=4), "multiple of 8 columns"),  # here
    ],
)
def test_a_misused_part_is_blamed_at_the_users_line(wrong, words):
    blamed(wrong, "tile", words)


def test_roles_cannot_overdraw_the_register_file():
    roles = Role(print, registers=48), Role(print, 2, registers=232)
    blamed(lambda: run_roles(*roles), "registers", "for ever")  # here


def test_resident_blocks_share_the_register_file():
    roles = Role(print, registers=24), Role(print, registers=240)
    blamed(lambda: run_roles(*roles, resident=2), "registers", "the block has 32768")  # here
