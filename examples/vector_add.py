"""Adds two vectors on an AMD GPU: `asmgen build examples/vector_add.py --target gfx942`."""

from asmgen import gcn
from asmgen.gcn import Ptr, f32, u32


@gcn.kernel(block=256)
def vector_add(x: Ptr[f32], y: Ptr[f32], out: Ptr[f32], n: u32) -> None:
    """out = x + y. Launch a work-group for each 256 elements."""
    i = gcn.global_id.x
    with gcn.when(i < n):
        out[i] = x[i] + y[i]
