"""The two arrays of f32 that Hopper's gradient kernels work with, and the small kernels at either end.

Both are padded to whole tiles of queries. A head's *notes* are two rows: what to add to a scaled score for
the binary logarithm of its weight, and δ. The *sums* of dQ are in *pieces*, each a `BAND` of queries by a
`PANEL` of columns, which is what one warp makes. A piece lies as in that warp's registers, four of each lane
at a time, so each of the warp's vector reductions adds to adjacent addresses.
"""

from __future__ import annotations

import math
from typing import Any

from asmgen import lang
from asmgen.kernels.common.parts import follow_previous, unravel
from asmgen.lang import Tensor, f32
from asmgen.ptx import Ptr, Value, laneid, ops
from asmgen.tile import Accumulator

BAND, PANEL = 16, 64
PIECE = BAND * PANEL
PACK = 8
"""The elements of an operand in 16 bytes."""

_TEAM = PANEL // PACK
"""The threads that have one row between them."""


@lang.kernel(block=BAND * _TEAM)
def take_notes(
    notes: Tensor[f32],
    sums: Tensor[f32] | None,
    grad: Tensor,
    output: Tensor,
    lse: Tensor[f32],
    *,
    head_size: int,
    width: int,
) -> None:
    """A block has a band, whose `sums` it clears. It reads `width` elements at a time."""
    follow_previous()
    batch, head, band = unravel(lang.block_id.x, [*notes.shape[:2], notes.shape[3] // BAND])
    row, lane = divmod(lang.thread_id.x, _TEAM)
    query, delta = band * BAND + row, f32(0)
    is_query = query < grad.shape[2]
    for first in lang.unroll(0, head_size, _TEAM * width):
        place = batch, head, query, first + lane * width
        inside = is_query & (place[3] < grad.shape[3])
        left, right = [lang.load(each.at(*place), width, f32, where=inside) for each in (grad, output)]
        for one, other in zip(left, right, strict=True):
            delta = lang.fma(one, other, delta)
    delta = lang.warp_reduce(delta, "add", _TEAM)
    if lane == 0:
        logarithm = lang.load(lse.at(batch, head, query), where=is_query, fill=-math.inf)
        # A query that gave no key any weight has no gradient, and nor has one beyond the last.
        offset = lang.select(logarithm == -math.inf, logarithm, logarithm * -math.log2(math.e))
        notes[batch, head, 0, query], notes[batch, head, 1, query] = offset, delta
    if sums is not None:
        for first in lang.unroll(0, BAND * head_size, BAND * _TEAM * 4):
            lang.store(sums.at(batch, head, band, first + lang.thread_id.x * 4), [0.0] * 4)


def add_piece(sums: Ptr[Any], dq: Accumulator, piece: Value) -> None:
    """Add this warp's part of `dq` to the `sums`. `piece` is counted through all the heads, in 64 bits."""
    # A bulk reduction is slower, as it goes through shared memory, whose bandwidth the products use up.
    own = sums + piece * PIECE + laneid * 4
    for first in range(0, len(dq.registers), 4):
        ops.red.relaxed.gpu.global_.add.v4.f32(own + first * 32, dq.registers[first : first + 4])


@lang.kernel(block=BAND // 2 * _TEAM)
def round_sums(dq: Tensor, sums: Tensor[f32], scale: f32, *, head_size: int) -> None:
    """A block has a band. What four lanes put side by side is a pack each of two rows, eight apart."""
    follow_previous()
    batch, head, band = unravel(lang.block_id.x, sums.shape[:3])
    row, pack = divmod(lang.thread_id.x, _TEAM)
    for panel in lang.unroll(head_size // PANEL):
        first = panel * PIECE + (pack * (BAND // 2) + row) * (2 * PACK)
        both = lang.load(sums.at(batch, head, band, first), 2 * PACK)
        for half in lang.unroll(2):
            query, column = band * BAND + half * (BAND // 2) + row, panel * PANEL + pack * PACK
            if (query < dq.shape[2]) & (column < dq.shape[3]):
                own = [each * scale for index, each in enumerate(both) if index // 2 % 2 == half]
                lang.store(dq.at(batch, head, query, column), own)
