"""Remembers, for each cell of a region, the accesses that a later one could race with.

An access is kept as a *stamp*: its agent above its time, in 64 bits. A cell keeps its last ordinary
write, and the *visitors* since then: reads and atomics, which may be many and unordered. The latest
visitor is always kept. One that it displaces goes to a slot chosen by its warp, where only another
of the same slot displaces it. So a cell that several threads have visited shows at least two.
"""

from __future__ import annotations

import numpy as np

from asmgen.core.numbers import rounded_up
from asmgen.sim.grid import Array

TIME_BITS = 32
_WIDEST_CELL = 16


class Shadow:
    """The history of `size` bytes. Cells are as wide as the narrowest access so far.

    The arrays start as zeros, which cost no memory until they are touched.
    """

    def __init__(self, size: int, slots: int, lanes: int) -> None:
        self._size, self._slots, self._lanes = size, slots, lanes
        self._is_blank = True
        self._allocate(_WIDEST_CELL)

    def cells(self, offsets: Array, size: int) -> Array:
        """The cells of each access of `size` bytes, as a row."""
        bits = size | self.cell_bytes | int(np.bitwise_or.reduce(offsets))
        if (width := bits & -bits) < self.cell_bytes:
            self._refine(width)
        return (offsets // width)[:, None] + np.arange(size // width)

    def writer(self, cells: Array) -> Array:
        return self._writer[cells]

    def visitors(self, cells: Array) -> tuple[Array, Array]:
        """The stamps of the visitors to `cells`, and for each, its cell's position among them."""
        stamps, positions = self._visitor[cells], np.arange(len(cells))
        crowded = np.flatnonzero(self._is_crowded[cells])
        if len(crowded):
            # Slot by slot, so that equal stamps lie together.
            stamps = np.concatenate([stamps, self._displaced[cells[crowded]].T.ravel()])
            positions = np.concatenate([positions, np.tile(crowded, self._slots)])
        return stamps, positions

    def write(self, cells: Array, stamps: Array) -> None:
        self._is_blank = False
        self._writer[cells] = stamps
        self._visitor[cells] = 0
        crowded = cells[self._is_crowded[cells]]
        self._displaced[crowded] = 0
        self._is_crowded[crowded] = False

    def visit(self, cells: Array, stamps: Array, outlasts: Array) -> None:
        """Add visitors. A thread's earlier visit is dropped, unless `outlasts` is true at its time."""
        self._is_blank = False
        earlier = self._visitor[cells]
        self._visitor[cells] = stamps
        is_kept = (earlier != 0) & (earlier >> TIME_BITS != stamps >> TIME_BITS)
        is_kept |= outlasts[earlier & (1 << TIME_BITS) - 1]
        self._displace(cells, earlier, is_kept)
        self._displace(cells, stamps, self._visitor[cells] != stamps)

    def _displace(self, cells: Array, stamps: Array, chosen: Array) -> None:
        if chosen.any():
            cells, stamps = cells[chosen], stamps[chosen]
            self._displaced[cells, (stamps >> TIME_BITS) // self._lanes % self._slots] = stamps
            self._is_crowded[cells] = True

    def _allocate(self, cell_bytes: int) -> None:
        self.cell_bytes = cell_bytes
        count = rounded_up(self._size, _WIDEST_CELL) // cell_bytes
        self._writer = np.zeros(count, np.int64)
        self._visitor = np.zeros(count, np.int64)
        self._displaced = np.zeros((count, self._slots), np.int64)
        self._is_crowded = np.zeros(count, bool)

    def _refine(self, cell_bytes: int) -> None:
        factor = self.cell_bytes // cell_bytes
        writer, visitor, displaced, is_crowded = (
            self._writer,
            self._visitor,
            self._displaced,
            self._is_crowded,
        )
        self._allocate(cell_bytes)
        if self._is_blank:
            return
        used, crowded = np.flatnonzero(writer | visitor), np.flatnonzero(is_crowded)
        for part in range(factor):
            self._writer[used * factor + part] = writer[used]
            self._visitor[used * factor + part] = visitor[used]
            self._displaced[crowded * factor + part] = displaced[crowded]
            self._is_crowded[crowded * factor + part] = True
