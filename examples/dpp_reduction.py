"""Sums the rows of a matrix with DPP: `asmgen build examples/dpp_reduction.py --target gfx1100`."""

from asmgen import gcn
from asmgen.gcn import Ptr, f32, u32, u64

THREADS = 256


@gcn.kernel(block=THREADS)
def row_sums(x: Ptr[f32], out: Ptr[f32], columns: u32) -> None:
    """out[row] = x[row].sum(). Launch a work-group for each row."""
    row, item = gcn.group_id.x, gcn.workitem_id.x
    start = x + row.to(u64) * columns.to(u64)
    partial = gcn.var(f32, 0)
    for column in gcn.loop(item, columns, THREADS):
        partial += start[column]
    # Each wave adds up its lanes with DPP, and then the waves meet in LDS.
    total = gcn.block_reduce(partial)
    with gcn.when(item == 0):
        out[row] = total
