"""The softmax of rows that arrive a block of columns at a time."""

from __future__ import annotations

import functools
import math
import operator

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.ptx import Value, bf16, f32, ops
from asmgen.tile.accumulator import Accumulator
from asmgen.tile.elements import assign, map_elements, row_places
from asmgen.tile.maths import join_lanes, reduce_rows, row_indices
from asmgen.tile.operand import RegisterOperand

_LOWEST = -3.0e38
"""A row's shift stays finite, so that scores of minus infinity get no weight, and never NaN."""

_HEAVIEST_F16, _HEAVIEST_BF16 = 2.0**15, 2.0**40
"""What a thread's weights in one row of a block may add up to.

Each must fit in its type. A bf16 has the range of an f32, most of which is left to what the weights multiply.
"""


class OnlineSoftmax:
    """Turns each block of `scores` into `weights` of 2 ** (`scale` × score - shift), and sums them by rows.

    `scale` must be positive; for powers of e, include log2(e) in it. A row's shift cancels in the end,
    so it need only keep the weights in range. It starts as the largest scaled score of the first block.
    A later block is weighed without looking for its own, and only if its weights come out too large is
    the shift raised and the block weighed again. Most blocks thus need no maximum and no rescaling.
    """

    def __init__(self, scores: Accumulator, weights: RegisterOperand, scale: Value) -> None:
        if scores.dtype is not f32 or scores.shape != weights.shape:
            message = f"these {weights.shape} weights take as many scores of f32"
            raise mistake("tile", f"{message}, got {scores.shape} of {scores.dtype}")
        self._scores, self._weights, self._scale = scores, weights, scale
        rows = row_indices(scores)
        self._shifts = [ptx.var(f32, 0, name="shift") for _ in rows]
        self._totals = [ptx.var(f32, 0, name="total") for _ in rows]

    def start(self) -> None:
        """Weigh the first block of new rows."""
        assign(self._shifts, [ops.max.f32(peak, _LOWEST) for peak in self._peaks()])
        assign(self._totals, self._weigh())

    def update(self, weighted: Accumulator) -> None:
        """Weigh a later block. `weighted` was summed with the earlier weights, and follows the shifts."""
        parts = [ptx.var(part) for part in self._weigh()]
        heaviest = _HEAVIEST_BF16 if self._weights.dtype is bf16 else _HEAVIEST_F16
        too_heavy = functools.reduce(ops.max.f32, parts) > heaviest
        with ptx.when(ops.vote.sync.any.pred(too_heavy, -1), uniform=True):
            raised = list(map(ops.max.f32, self._shifts, self._peaks()))
            factors = [
                ops.ex2.approx.ftz.f32(old - new) for old, new in zip(self._shifts, raised, strict=True)
            ]
            map_elements(weighted, operator.mul, factors)
            assign(self._totals, list(map(operator.mul, self._totals, factors)))
            assign(self._shifts, raised)
            assign(parts, self._weigh())
        assign(self._totals, list(map(operator.add, self._totals, parts)))

    def finish(self) -> tuple[list[Value], list[Value]]:
        """Two row vectors: what normalises the weights, and the natural logarithm of their unshifted sum.

        A row with no weight at all gets 0 and minus infinity.
        """
        totals = join_lanes(self._totals, operator.add)
        inverses = [ops.selp.f32(0.0, ops.rcp.approx.ftz.f32(total), total == 0) for total in totals]
        logarithms = [
            (ops.lg2.approx.ftz.f32(total) + shift) * math.log(2)
            for total, shift in zip(totals, self._shifts, strict=True)
        ]
        return inverses, logarithms

    def _peaks(self) -> list[Value]:
        return [peak * self._scale for peak in reduce_rows(self._scores, ops.max.f32)]

    def _weigh(self) -> list[Value]:
        """Set the weights, and give the sum of this thread's in each row, before they were rounded."""
        scores, offsets = self._scores.registers, [-shift for shift in self._shifts]
        sums: dict[int, Value] = {}
        # Each pair is used up before the next is made. With all alive at once, ptxas computes some twice.
        for index, row in enumerate(row_places(self._scores)[::2]):
            low, high = (
                ops.ex2.approx.ftz.f32(ops.fma.rn.f32(score, self._scale, offsets[row]))
                for score in scores[2 * index : 2 * index + 2]
            )
            self._weights.set_pair(index, low, high)
            sums[row] = sums[row] + (low + high) if row in sums else low + high
        return list(sums.values())
