"""A matrix in global memory, whose edges the buffer instructions' range check guards."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from asmgen import gcn
from asmgen.build.context import mistake
from asmgen.gcn import Ptr, Register, Value, u32, u64
from asmgen.tile.amd.digits import Digits, own_place, places, plus
from asmgen.tile.lines import Ordered

Index = Value | int

_OUTSIDE = 1 << 31
"""An offset beyond every window, which stays so when an offset within one is added to it."""


@dataclass(frozen=True, slots=True, eq=False)
class GlobalMatrix(Ordered):
    """`shape` elements from `pointer` on, in lines that are `stride` elements apart. All are scalars.

    The lines are its rows, or its columns if it is `column_major`. They must start at multiples of 16 bytes,
    must not overlap, and are read and written to the next such multiple. Those of one tile must lie within
    2 GiB. Beyond its edges, a load gives zeros and a store does nothing.
    """

    pointer: Ptr[Any]
    shape: tuple[Index, Index]
    stride: Index
    _: KW_ONLY
    column_major: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.pointer, Ptr) or self.pointer.space != "global":
            raise mistake("tile", f"a matrix starts at a global pointer, got {self.pointer!r}")
        for number in (*self.shape, self.stride):
            if not _is_scalar(number):
                raise mistake("tile", f"a matrix's sides and stride are u32s in SGPRs, unlike {number!r}")

    @property
    def T(self) -> GlobalMatrix:
        """The same memory, as the transposed matrix."""
        return replace(self, shape=self.shape[::-1], column_major=not self.column_major)

    def accesses(
        self, corner: Sequence[Index], threads: Digits, pieces: Sequence[tuple[int, int]]
    ) -> Iterator[tuple[Value, Register, int]]:
        """The offset in a VGPR, the descriptor and the constant offset with which to reach each piece.

        A piece lies so far from the place that each of the `threads` stands for, counted from `corner`.
        """
        if not all(map(_is_scalar, corner)):
            cure = "gcn.to_sgpr(x) takes the value of the first active lane"
            raise mistake(
                "tile", f"all lanes must give the same corner, as u32s in SGPRs, unlike {corner!r}", cure
            )
        size, (lines, length) = self.pointer.element.size, self.stored(*self.shape)
        top, left = self.stored(*corner)
        own_line, own = self.stored(*own_place(threads))
        reach = sum(max(self.stored(*each)[0] for each in group) for group in (places(threads), pieces)) + 1

        # The descriptor ends with the last line that is wanted, so only the ends of lines need a test.
        pitch = gcn.hoisted(operator.mul, self.stride, size)
        base = self.pointer.address
        for count, distance in ((top, pitch), (left, size)):
            base = gcn.hoisted(_moved, base, count, distance)
        descriptor = gcn.hoisted(_descriptor, base, gcn.hoisted(_bytes_left, lines, top, reach, pitch))
        first = gcn.hoisted(_own_offset, own_line, own, pitch, size)
        for piece in pieces:
            line, place = self.stored(*piece)
            offset = gcn.hoisted(_guarded, first, own, place, gcn.hoisted(_left, length, left))
            yield plus(offset, line and gcn.hoisted(operator.mul, pitch, line)), descriptor, place * size


def _is_scalar(index: Index) -> bool:
    if isinstance(index, Register):
        return index.file == "s" and index.dtype is u32
    return isinstance(index, int) and index >= 0


def _moved(address: Value, count: Index, distance: Index) -> Any:
    wide: Any = [each.to(u64) if isinstance(each, Value) else each for each in (count, distance)]
    return plus(address, wide[0] * wide[1] if isinstance(count, Value) or count else 0)


def _left(total: Index, done: Index) -> Any:
    if isinstance(total, Value) or isinstance(done, Value):
        return gcn.maximum(total, done) - done
    return max(total - done, 0)


def _bytes_left(lines: Index, top: Index, reach: int, pitch: Index) -> Any:
    left = _left(lines, top)
    return (gcn.minimum(left, reach) if isinstance(left, Value) else min(left, reach)) * pitch


def _descriptor(address: Value, size: Index) -> Register:
    return gcn.buffer(gcn.pointer(address, gcn.b8), size)


def _own_offset(line: Index, place: Index, pitch: Index, size: int) -> Any:
    return gcn.to_vgpr(plus(line * pitch, place * size))


def _guarded(offset: Value, own: Index, place: int, length: Index) -> Value:
    return gcn.select(gcn.to_vgpr(plus(own, place)) < length, offset, gcn.hoisted(gcn.to_vgpr, _OUTSIDE))
