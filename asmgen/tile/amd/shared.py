"""A tile in LDS."""

from __future__ import annotations

import operator
from dataclasses import dataclass, replace
from typing import Any

from asmgen import gcn
from asmgen.build.context import current, mistake
from asmgen.gcn import Ptr, Value, b8
from asmgen.tile.amd.digits import Digits, advanced, plus, spelled
from asmgen.tile.amd.layout import SWIZZLE_LINES, SWIZZLED_BITS, Tile
from asmgen.tile.lines import parted_axis

_ALIGNMENT = 128
_REACH = 1 << 16
"""An instruction's own offset is less than this."""


@dataclass(frozen=True, slots=True, eq=False)
class SharedTile:
    """`shape` elements from `origin` on, of a `tile` that lies `start` bytes into LDS.

    `shift` is a run-time distance from there, which is how a ring chooses its stage.
    """

    tile: Tile
    start: int
    shape: tuple[int, int]
    origin: tuple[Any, Any] = (0, 0)
    shift: Value | int = 0

    @classmethod
    def allocate(cls, tile: Tile) -> SharedTile:
        current().body.tiles.append(tile)
        return cls(tile, gcn.shared(b8, tile.nbytes, align=_ALIGNMENT).offset, tile.shape)

    @property
    def T(self) -> SharedTile:
        """The same memory, as the transposed matrix."""
        tile = Tile(self.tile.dtype, self.tile.shape[::-1], column_major=not self.tile.column_major)
        return replace(self, tile=tile, shape=self.shape[::-1], origin=self.origin[::-1])

    def part(self, index: Value | int, *, rows: int | None = None, columns: int | None = None) -> SharedTile:
        """Number `index` of the parts that have so many `rows`, or so many `columns`."""
        axis, size = parted_axis(rows, columns)
        if size < 1 or self.shape[axis] % size:
            raise mistake("tile", f"parts of this {self.shape} tile must divide it, unlike {size}")
        if isinstance(index, int) and not 0 <= index < self.shape[axis] // size:
            raise mistake(
                "tile", f"a {self.shape} tile has {self.shape[axis] // size} such parts, not {index + 1}"
            )
        first = gcn.hoisted(advanced, self.origin[axis], index, size)
        period = self.tile.stored(SWIZZLE_LINES, self.tile.panel_width)[axis]
        if isinstance(first, Value) and size.bit_count() > 1 and size % period:
            message = (
                f"a part whose place is known only at run time is a power of two or a multiple of {period}"
            )
            raise mistake("tile", f"{message}, unlike {size}")
        if axis:
            return replace(self, shape=(self.shape[0], size), origin=(self.origin[0], first))
        return replace(self, shape=(size, self.shape[1]), origin=(first, self.origin[1]))

    def element(self, row: Value | int, column: Value | int) -> Ptr[Any]:
        """A pointer to one element. The rest of its line follows only to the next multiple of 16 bytes."""
        offset: Value | int = plus(self.tile.offset(*map(plus, self.origin, (row, column))), self.shift)
        return (Ptr(None, b8, "shared", self.start) + offset).cast(self.tile.dtype)

    def lane_element(self, threads: Digits, row: int, column: int) -> Ptr[Any]:
        """As `element`, at the place that each of the `threads` stands for, moved on by a constant.

        The constant must have no bit in common with those places. The swizzle is linear in the bits, so it
        then acts on each alone, and all accesses share a few addresses, which no loop computes again.
        """
        known = [0 if isinstance(first, Value) else first for first in self.origin]
        unknown = tuple(first if isinstance(first, Value) else 0 for first in self.origin)
        constant = self.tile.offset(known[0] + row, known[1] + column)
        flipped = constant & SWIZZLED_BITS
        far, near = divmod(self.start + constant - flipped, _REACH)
        address = gcn.hoisted(_own_offset, self.tile, threads, unknown)
        terms = (operator.add, far * _REACH), (operator.add, self.shift), (operator.xor, flipped)
        for combine, term in terms:
            if isinstance(term, Value) or term:
                address = gcn.hoisted(combine, address, term)
        return Ptr(address, self.tile.dtype, "shared", near)


def _own_offset(tile: Tile, threads: Digits, origin: tuple[Any, Any]) -> Any:
    return tile.offset(*map(plus, spelled(gcn.flat_id(), threads), origin))
