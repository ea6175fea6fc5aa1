"""How a block of a matrix lies in LDS."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any

from asmgen.core.dtypes import DType
from asmgen.tile.lines import Layout

PIECE = 16
"""The most bytes that a lane moves at once. The swizzle keeps them together."""

SWIZZLED_BITS = 0x70
SWIZZLE_LINES = 64
"""The swizzle changes only those bits of an offset, in a pattern that repeats after so many lines."""

_SWIZZLES = {
    64: {1: (0, 5, 2, 7, 2, 4), 2: (0, 5, 2, 7, 2), 4: (0, 5, 2, 7, 2), 8: (0, 5, 2, 3, 1)},
    128: {1: (1, 2, 4, 7, 4, 2), 2: (1, 2, 4, 7, 4), 4: (1, 2, 4, 7, 4), 8: (2, 3, 4, 5, 1)},
}
"""By the bytes of a panel's line and of an element: what each bit of a line's number flips in a piece's.

LDS serves a few lanes at a time, whose numbers differ in a fixed set of bits. With these rows
those bits lead to different banks, of 32 or of 64, for both operands' reads and both orders' writes.
"""


@dataclass(frozen=True, slots=True)
class Tile(Layout):
    """A `shape` of (rows, columns) elements in LDS, swizzled so that its accesses have no bank conflicts.

    It is stored as *lines*: its rows, or its columns if it is `column_major`. A product reads a tile fastest
    if its lines run along K. Lines are cut into *panels* of 128 bytes, or else 64, which lie one after
    another.
    """

    dtype: DType
    shape: tuple[int, int]
    _: KW_ONLY
    column_major: bool = False

    @property
    def panel_width(self) -> int:
        """How many elements of a line are in one panel."""
        length = self.shape[not self.column_major] * self.dtype.size
        return (64 if length % 128 else 128) // self.dtype.size

    def offset(self, row: Any, column: Any) -> Any:
        """The byte at which an element lies. Integers, NumPy arrays and run-time values all serve."""
        line, place = self.stored(row, column)
        size, width = self.dtype.size, self.panel_width
        offset = line * (width * size) + place % width * size
        for bit, flipped in enumerate(_SWIZZLES[width * size][size]):
            if flipped:
                offset = offset ^ (line >> bit & 1) * (flipped * PIECE)
        panel_bytes = self.lines * width * size
        return offset if panel_bytes == self.nbytes else offset + place // width * panel_bytes

    def _repr_html_(self) -> str:
        from asmgen.core.pictures import tile_picture

        return tile_picture(self, SWIZZLE_LINES // 2)

    def _obstacle(self) -> str | None:
        if obstacle := Layout._obstacle(self):
            return obstacle
        if self.dtype.bits not in (8, 16, 32, 64):
            return "its type must be one of asmgen's with 8 to 64 bits, such as bf16"
        lines, length = self.stored(*self.shape)
        if lines % 16 or length * self.dtype.size % 64:
            has = f"{lines} of {length * self.dtype.size}"
            return f"it needs a multiple of 16 lines, each a multiple of 64 bytes, and has {has}"
        return None
