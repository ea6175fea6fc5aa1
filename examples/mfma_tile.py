"""Multiplies one tile on CDNA's matrix unit: `asmgen build examples/mfma_tile.py --target gfx90a`."""

from asmgen import gcn
from asmgen.gcn import Ptr, f16, f32, u32

# gfx942 and gfx950 still take this, which is gfx90a's name for their v_mfma_f32_32x32x8_f16.
from asmgen.gcn.ops import v_mfma_f32_32x32x8f16

SIDE, DEPTH = 32, 8


@gcn.kernel(block=64)
def mfma_tile(a: Ptr[f16], b: Ptr[f16], c: Ptr[f32], k: u32) -> None:
    """c = a @ b.T, where a and b are 32 by k, and k is a multiple of 8. Launch one work-group."""
    lane = gcn.workitem_id.x
    line, half = lane % SIDE, lane // SIDE

    # A lane gives four neighbours from one row of each input.
    start = line * k + half * 4
    a_row, b_row = a + start, b + start
    acc = gcn.var(f32, 0, count=16, file="a")
    for step in gcn.loop(0, k, DEPTH):
        v_mfma_f32_32x32x8f16((a_row + step).load(4), (b_row + step).load(4), acc, out=acc)

    # It gets one column of the result, in runs of four rows that the two halves of the wave take in turn.
    column = c + (half * (4 * SIDE) + line)
    for index, value in enumerate(acc):
        column[(index // 4 * 8 + index % 4) * SIDE] = value
