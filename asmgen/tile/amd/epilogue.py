"""What follows the products: vectors to scale or shift the sums by, and their way to global memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from asmgen import gcn
from asmgen.build.context import mistake
from asmgen.gcn import Ptr, Value, ops, s64
from asmgen.tile.amd.accumulator import Accumulator
from asmgen.tile.amd.digits import own_place, plus
from asmgen.tile.amd.layout import PIECE
from asmgen.tile.amd.matrix import GlobalMatrix, Index
from asmgen.tile.amd.products import RUN
from asmgen.tile.amd.rounding import packed


class Vector:
    """The part of a `vector` that belongs to `sums`, whose first element along `axis` is number `start`.

    The vector has `length` elements, `stride` apart. Making this starts the loads. `vector[index]` is then
    the element for `sums.registers[index]`, in the sums' type.
    """

    def __init__(
        self, sums: Accumulator, axis: int, start: Index, vector: Ptr[Any], length: Index, stride: Index = 1
    ) -> None:
        self.shape = sums.shape
        self._offsets = [sums.layout.element(0, index)[axis] for index in range(len(sums.registers))]
        first, last = gcn.to_vgpr(plus(own_place(sums.lanes)[axis], start)), length - 1
        held = {}
        for offset in dict.fromkeys(self._offsets):
            # Sums beyond the vector's end are never stored, so any element will do for them.
            place = gcn.minimum(plus(first, offset), last)
            held[offset] = vector[place.to(s64) * stride]
        self._values = {offset: value.to(sums.dtype) for offset, value in held.items()}

    @property
    def registers(self) -> list[Value]:
        """The element for each of `sums.registers`, which is how `map_elements` broadcasts a vector."""
        return [self._values[offset] for offset in self._offsets]

    def __getitem__(self, index: int) -> Value:
        return self._values[self._offsets[index]]


def store(
    sums: Accumulator,
    matrix: GlobalMatrix,
    corner: Sequence[Index],
    *,
    finish: Callable[[Value, int], Value] | None = None,
) -> None:
    """Write those `sums` that lie inside a row-major `matrix` from `corner` on, rounded to its type.

    With `finish`, each is first replaced by `finish(value, index)`, where `index` is its place in
    `sums.registers`.
    """
    if matrix.column_major:
        cure = "make the transposed product, Bᵀ·Aᵀ, and store that to matrix.T"
        raise mistake("tile", "a lane holds runs along a row, so sums are stored by rows", cure)
    dtype = matrix.pointer.element
    count = min(PIECE // dtype.size, RUN)
    write = ops.buffer_store_dwordx4 if count * dtype.size == PIECE else ops.buffer_store_dwordx2
    firsts = range(0, len(sums.registers), count)
    accesses = matrix.accesses(corner, sums.lanes, [sums.layout.element(0, first) for first in firsts])
    for first, (offset, descriptor, constant) in zip(firsts, accesses, strict=True):
        values: list[Value] = list(sums.registers[first : first + count])
        if finish:
            values = [finish(gcn.to_vgpr(value), index) for index, value in enumerate(values, first)]
        write(packed(values, dtype), offset, descriptor, 0, offen=True, offset=constant or None)
