"""What the layouts of both vendors share: a block of a matrix is stored as lines, and cut into parts."""

from __future__ import annotations

from typing import Any

from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.core.errors import UsageError


class Ordered:
    """A matrix whose *lines* are its rows, or its columns if it is `column_major`."""

    __slots__ = ()

    column_major: bool

    def stored(self, row: Any, column: Any) -> tuple[Any, Any]:
        """(row, column) as (line, place in the line), or the other way round."""
        return (column, row) if self.column_major else (row, column)


class Layout(Ordered):
    """The base of each vendor's `Tile`, which is a dataclass with these fields."""

    __slots__ = ()

    dtype: DType
    shape: tuple[int, int]

    def __post_init__(self) -> None:
        if obstacle := self._obstacle():
            raise UsageError(f"a {self.shape} tile of {self.dtype} can't be laid out: {obstacle}")

    @property
    def lines(self) -> int:
        return self.shape[self.column_major]

    @property
    def nbytes(self) -> int:
        return self.shape[0] * self.shape[1] * self.dtype.size

    def _obstacle(self) -> str | None:
        """The rule that this layout breaks, if any. Each vendor adds its own."""
        if not isinstance(self.dtype, DType):
            return "its type must be one of asmgen's, such as bf16"
        if len(self.shape) != 2 or not all(isinstance(side, int) and side > 0 for side in self.shape):
            return "its shape must be two positive integers"
        return None


def parted_axis(rows: int | None, columns: int | None) -> tuple[int, int]:
    """The axis along which `part(rows=, columns=)` cuts a tile, and how long a part is along it."""
    if (rows is None) == (columns is None):
        raise mistake("tile", "a tile is parted by rows= or by columns=")
    return int(rows is None), rows or columns or 0
