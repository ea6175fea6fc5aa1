"""Products by `mma.sync`, with FP8 in registers, and promoted a piece at a time, against NumPy."""

import numpy as np
import pytest

from asmgen import ptx
from asmgen.ptx import Ptr, e4m3, f16, f32, s32, s64, u32
from asmgen.tile import (
    Accumulator,
    Promotion,
    RegisterOperand,
    Tile,
    VectorStore,
    WarpAccumulator,
    warp_index,
)
from tests.mistakes import blamed
from tests.tile.test_tiles import array_for, loaded, square


def by_warps(a, b):
    sums = WarpAccumulator(f32, 64, 32, cleared=False)
    sums.mma(a, b, accumulate=False)
    return sums


def from_registers(a, b):
    sums, held = Accumulator(f32, 64, 32), RegisterOperand(e4m3, *a.shape)
    held.load(a)
    sums.mma(held, b)
    sums.wait()
    return sums


def promoted(a, b):
    sums = Accumulator(f32, 64, 32, cleared=False)
    promotion = Promotion(sums, 16)
    promotion.add(a, b)
    promotion.finish()
    return sums


@ptx.kernel(block=128)
def multiply(left: "a", right: "b", out: Ptr[f32], rows: u32, columns: u32, stride: s64, *, a, b, how):  # noqa: F821
    store = VectorStore(out, (rows, columns), stride, 4, columns=32)
    store(how(*loaded((a, left), (b, right))), 0, 0, warp_index())


@pytest.mark.target("sm_90a")
@pytest.mark.parametrize(
    ("how", "dtype", "depth"), [(by_warps, f16, 64), (from_registers, e4m3, 128), (promoted, e4m3, 256)]
)
def test_a_product_is_right_and_is_stored_only_inside_the_matrix(device, how, dtype, depth):
    a, b = Tile(dtype, (64, depth)), Tile(dtype, (depth, 32), column_major=True)
    left, right, out = array_for(a, 0), array_for(b, 1), np.zeros((64, 32), "f4")
    maps = a.tensor_map(left), b.tensor_map(right)
    multiply.launch(*maps, out, 61, 28, 32, grid=1, device=device, a=a, b=b, how=how)
    expected = left[:61].astype(float) @ right[:, :28].astype(float)
    np.testing.assert_array_equal(out, np.pad(expected, ((0, 3), (0, 4))))


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (lambda: Promotion(Accumulator(f32, 64, 32), 24), "whole number of pieces"),  # here
        (lambda: Promotion(Accumulator(s32, 64, 32), 32), "must be f32"),  # here
        (lambda: Promotion(Accumulator(f32, 64, 64), 64).add(square(), square()), "128 deep"),  # here
        (lambda: WarpAccumulator(f32, 64, 64).mma(square(), square()), "column-major"),  # here
        (lambda: RegisterOperand(e4m3, 64, 32).convert(Accumulator(f32, 64, 32)), "16 bits"),  # here
    ],
)
def test_a_misuse_is_blamed_at_the_users_line(wrong, words):
    blamed(wrong, "tile", words)
