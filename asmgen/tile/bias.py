"""A vector that is added to every row, or every column, of an accumulator."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from asmgen.ptx import Ptr, Value, f32, laneid, ops, s64, tid
from asmgen.tile.accumulator import Accumulator
from asmgen.tile.roles import WARPGROUP_THREADS
from asmgen.tile.sizes import LANES


class Bias:
    """The part of a `vector` that belongs to `sums`, whose first element along `axis` is number `start`.

    The vector has `length` elements, `stride` apart. Making a bias starts its loads, so make it
    before the products, which hide their latency, and `add` it after them.
    """

    def __init__(
        self, sums: Accumulator, axis: int, start: Value, vector: Ptr[Any], length: Value, stride: Value
    ) -> None:
        self._sums, self._axis = sums, axis
        if axis:
            # A thread needs a quarter of all the columns, so the lanes of a warp hold them between them.
            places: Sequence[Value] = [laneid + left for left in range(0, sums.shape[1], LANES)]
        else:
            first, _ = sums.layout.element(tid.x % WARPGROUP_THREADS, 0)
            places = [first + row for row in self._offsets()]
        # Sums beyond the vector's end are never stored, so any element will do for them.
        self._held = [vector[ops.min.u32(start + at, length - 1).to(s64) * stride] for at in places]

    def add(self) -> None:
        """Add the bias to the sums, once their products are finished."""
        self.apply(operator.add)

    def apply(self, combine: Callable[[Value, Value], Value]) -> None:
        """Replace each sum by `combine` of it and its element of the vector, which may so be a scale."""
        values = [each.to(f32) for each in self._held]
        if self._axis:
            _, first = self._sums.layout.element(laneid, 0)
            values = [
                ops.shfl.sync.idx.b32(values[column // LANES], first + column % LANES, 31, -1, out=f32)
                for column in self._offsets()
            ]
        by_offset = dict(zip(self._offsets(), values, strict=True))
        for index, register in enumerate(self._sums.registers):
            register.set(combine(register, by_offset[self._sums.layout.element(0, index)[self._axis]]))

    def _offsets(self) -> list[int]:
        """The rows or columns that a thread has, counted from its first."""
        layout = self._sums.layout
        return sorted({layout.element(0, index)[self._axis] for index in range(layout.registers)})
