"""How a block of a matrix lies in shared memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

from asmgen.core.dtypes import DType
from asmgen.core.tensor_map import MAP_BYTES, Swizzle, TensorMap, box_obstacle
from asmgen.ir import Parameter
from asmgen.runtime import view_of
from asmgen.tile.lines import Layout

SWIZZLE_ROWS = 8
"""The swizzle permutes 16-byte pieces of a line, in a pattern that repeats after this many lines."""

_COPY_ALIGNMENT = 128
_LONGEST_BOX = 256


@dataclass(frozen=True, slots=True)
class Tile(Layout):
    """A `shape` of (rows, columns) elements in shared memory.

    It is stored as *lines*: its rows, or its columns if it is `column_major`. Lines longer than the
    `swizzle`, in bytes, are cut into *panels* of that width, which lie one after another.
    TMA moves it as *boxes*, `cuts` to a panel. Its array has `batched` leading axes.

    TMA is several times slower at lines outside an array. So the boxes of a `trimmed` tile have no
    more lines than its array has, and a load leaves the others as they were.
    """

    dtype: DType
    shape: tuple[int, int]
    swizzle: Swizzle = 128
    _: KW_ONLY
    column_major: bool = False
    cuts: int = 1
    batched: int = 0
    trimmed: bool = False

    @staticmethod
    def widest_swizzle(dtype: DType, length: int) -> Swizzle:
        """The swizzle that cuts lines of `length` elements into the fewest panels."""
        return 128 if length * dtype.size % 128 == 0 else 64 if length * dtype.size % 64 == 0 else 32

    @property
    def panel_width(self) -> int:
        """How many elements of a line are in one panel."""
        return self.swizzle // self.dtype.size or self.stored(*self.shape)[1]

    @property
    def panel_bytes(self) -> int:
        return self.lines * self.panel_width * self.dtype.size

    @property
    def alignment(self) -> int:
        """What the tile's address must be a multiple of, as the swizzle goes by address bits."""
        return max(SWIZZLE_ROWS * self.swizzle, _COPY_ALIGNMENT)

    @property
    def box(self) -> tuple[int, ...]:
        """The box of the tile's tensor map, outermost axis first."""
        return (1,) * self.batched + (self.lines // self.cuts, self.panel_width)

    def box_in(self, stored_shape: Sequence[int]) -> tuple[int, ...]:
        """The box for an array of that shape, whose last axis runs along the lines."""
        *batch, lines, width = self.box
        return (*batch, min([lines, *stored_shape[-2:-1]]) if self.trimmed else lines, width)

    @property
    def boxes(self) -> list[tuple[int, int]]:
        """The (row, column) at which each box starts, in the order of their addresses."""
        height, width = self.box[-2:]
        along = range(0, self.stored(*self.shape)[1], width)
        return [self.stored(line, place) for place in along for line in range(0, self.lines, height)]

    def offset(self, row: Any, column: Any) -> Any:
        """The byte at which an element lies. Integers, NumPy arrays and run-time values all serve."""
        line, place = self.stored(row, column)
        size, width = self.dtype.size, self.panel_width
        plain = line * (width * size) + place % width * size
        if self.swizzle:
            plain = plain ^ (plain >> 3 & self.swizzle - 16)
        return plain if self.panel_bytes == self.nbytes else plain + place // width * self.panel_bytes

    def shared_by(self, blocks: int) -> Self:
        """This tile in boxes that `blocks` blocks can divide evenly among them, for a multicast."""
        return self if len(self.boxes) % blocks == 0 else replace(self, cuts=self.cuts * blocks)

    def tensor_map(self, array: object) -> TensorMap:
        """The kernel argument through which this tile is copied from or to `array`."""
        view = view_of(array).T if self.column_major else view_of(array)
        return TensorMap(view, self.dtype, self.box_in(view.shape), self.swizzle)

    def parameter(self, name: str) -> Parameter:
        """A kernel parameter that takes this tile's tensor maps, and no others."""
        exact = Parameter(name, "tensor_map", MAP_BYTES, self.dtype, box=self.box, swizzle=self.swizzle)
        return replace(exact, box=None, largest_box=self.box) if self.trimmed else exact

    def _repr_html_(self) -> str:
        from asmgen.core.pictures import tile_picture

        return tile_picture(self, 2 * SWIZZLE_ROWS if self.swizzle else 2)

    def _obstacle(self) -> str | None:
        if obstacle := Layout._obstacle(self):
            return obstacle
        if self.cuts < 1 or self.lines % self.cuts:
            return f"its {self.lines} lines don't divide into {self.cuts} boxes"
        if self.trimmed and self.cuts > 1:
            return f"a trimmed tile has one box to a panel, not {self.cuts}"
        if self.box[-2] > _LONGEST_BOX:
            return f"a box has at most {_LONGEST_BOX} lines; make more boxes with cuts="
        if obstacle := box_obstacle(self.dtype, self.box, self.swizzle):
            return obstacle
        length = self.stored(*self.shape)[1] * self.dtype.size
        if self.swizzle and length % self.swizzle:
            return f"its lines of {length} bytes are no multiple of the {self.swizzle}-byte swizzle"
        if len(self.boxes) > 1 and self.panel_bytes // self.cuts % self.alignment:
            return f"each of its boxes must be a multiple of {self.alignment} bytes, and {self.box} is not"
        return None
