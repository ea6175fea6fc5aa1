"""How a block multiplies two tiles in shared memory, and keeps the sums in its registers.

Each thread holds the sums where some rows meet some columns, as a list for each row. The lines of `a` run
along the depth, and so do those of `b`, unless it is `crosswise`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from asmgen import DType, lang
from asmgen.kernels.common.outer_products import add_outer
from asmgen.kernels.common.views import PACK_BYTES
from asmgen.lang import f32

Sums = list[list[Any]]

_RUN = 4
"""The elements that a thread reads at once for its own products."""


@dataclass(frozen=True, slots=True)
class Multiplier(ABC):
    """A block of `threads` that makes `rows` × `columns` sums, from tiles that are `depth` deep.

    A `team` of lanes holds the same rows. On tensor cores, a warp has `warp_rows` of them.
    """

    dtype: DType
    rows: int
    columns: int
    depth: int
    threads: int
    warp_rows: int = 16
    crosswise: bool = False

    team: ClassVar[int]
    alignment: ClassVar[int] = PACK_BYTES

    @property
    def pack(self) -> int:
        return PACK_BYTES // self.dtype.size

    def pitch(self, length: int) -> int:
        """The elements from one line of a tile to the next. A spare pack spreads a column over the banks."""
        return length + self.pack

    @lang.func
    def tile(self, start: Any, lines: int, length: int) -> Any:
        """The tile at the pointer `start`, whose `at(line, place)` points at an element."""
        return lang.tensor(start, (lines, length), (self.pitch(length), 1))

    @lang.func
    def zeros(self) -> Sums:
        (rows, columns), zero = self.own(), f32(0)
        return [[zero] * len(columns) for _ in rows]

    def publish(self) -> None:  # noqa: B027
        """Comes between a thread's writes to a tile and the barrier that shares them."""

    @property
    @abstractmethod
    def run(self) -> int:
        """How many of a thread's columns are neighbours."""

    @property
    def offsets(self) -> list[int]:
        """How far each of a thread's columns is from its first."""
        starts = range(0, self._warp_columns, self.team * self.run)
        return [start + step for start in starts for step in range(self.run)]

    @property
    def _warp_columns(self) -> int:
        return self.columns

    @abstractmethod
    def own(self) -> tuple[list[Any], list[Any]]:
        """This thread's rows and columns."""

    @abstractmethod
    def add(self, sums: Sums, a: Any, b: Any) -> Sums:
        """`sums` plus the product of the tiles."""


class Scalars(Multiplier):
    """Fused multiply-adds in f32. A thread's lines are spread out, so that a warp's are neighbours."""

    team = 16

    @property
    def run(self) -> int:
        return _RUN if self.crosswise else 1

    @lang.func
    def own(self) -> tuple[list[Any], list[Any]]:
        down, across = divmod(lang.thread_id.x, self.team)
        rows = [down + top for top in lang.unroll(0, self.rows, self.threads // self.team)]
        return rows, [across * self.run + offset for offset in self.offsets]

    @lang.func
    def add(self, sums: Sums, a: Any, b: Any) -> Sums:
        (down, across), sums = divmod(lang.thread_id.x, self.team), [list(row) for row in sums]
        for k in range(0, self.depth, _RUN):
            if self.crosswise:
                lines = [b.at(k, across * _RUN) + step * b.strides[0] for step in lang.unroll(_RUN)]
                starts = self.offsets[::_RUN]
                right: Any = [[each for at in starts for each in _read(line + at)] for line in lines]
            else:
                first = b.at(across, k)
                right = list(zip(*[_read(first + at * b.strides[0]) for at in self.offsets], strict=True))
            first, apart = a.at(down, k), self.threads // self.team * a.strides[0]
            left = zip(*[_read(first + at * apart) for at in lang.unroll(len(sums))], strict=True)
            for column, line in zip(left, right, strict=True):
                add_outer(sums, column, line)
        return sums


def _read(pointer: Any) -> Any:
    return lang.load(pointer, _RUN, f32)
