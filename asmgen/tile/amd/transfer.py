"""Brings tiles from global memory to LDS by way of registers, where they can wait, and be transposed."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from asmgen import gcn
from asmgen.build.context import mistake
from asmgen.gcn import Register, b32, ops
from asmgen.tile.amd.digits import COLUMN, ROW, Digit, Digits, advanced, places
from asmgen.tile.amd.layout import PIECE, Tile
from asmgen.tile.amd.matrix import GlobalMatrix, Index
from asmgen.tile.amd.shared import SharedTile

_WIDTHS = (PIECE, 8, 4)
_LOADS = {4: "buffer_load_dword", 8: "buffer_load_dwordx2", 16: "buffer_load_dwordx4"}
_NEIGHBOURS = 4
"""The cache serves so many lanes at once, if what they read is contiguous."""


class _Plan(NamedTuple):
    """Each of the `threads` has a block at each of `blocks`. That is so many `loads` of `length` elements."""

    threads: Digits
    blocks: Digits
    length: int
    loads: int


class Transfer:
    """Copies of a `tile` from `matrix`, in which every work-item of the group has a share.

    That of step `n` is from `corner`, moved on by `n` tiles along `axis`. `fetch` starts the loads, and
    `commit` waits for them and writes LDS. The tile and the matrix may be stored in different orders.
    """

    def __init__(self, tile: Tile, matrix: GlobalMatrix, corner: Sequence[Index], *, axis: int = 0) -> None:
        if tile.dtype is not (given := matrix.pointer.element):
            raise mistake("tile", f"a tile of {tile.dtype} can't come from a matrix of {given}")
        if not isinstance(waves := gcn.wave_count(), int):
            raise mistake("tile", "a transfer divides its work when it is built, so give the kernel a block=")
        self.tile, self._matrix, self._corner, self._axis = tile, matrix, corner, axis
        self._transposes = tile.column_major != matrix.column_major
        threads = waves * gcn.wave_size()
        plan = next(_plans(tile, self._transposes, threads), None)
        if plan is None:
            message = f"{threads} work-items can't have equal shares of a {tile.shape} tile of {tile.dtype}"
            raise mistake("tile", message, "they must be a power of two, and each needs 4 bytes or more")
        self._plan = plan
        words = plan.length * tile.dtype.size // 4
        self._held = [
            [gcn.var(b32, count=words, name="held") for _ in range(plan.loads)] for _ in places(plan.blocks)
        ]

    def fetch(self, step: Index = 0) -> None:
        """Start loading. A step beyond the matrix's edge gives zeros, and reads no memory."""
        plan, corner = self._plan, list(self._corner)
        corner[self._axis] = gcn.hoisted(advanced, corner[self._axis], step, self.tile.shape[self._axis])
        lines = [self._matrix.stored(line, 0) for line in range(plan.loads)]
        pieces = [
            (row + down, column + across) for row, column in places(plan.blocks) for down, across in lines
        ]
        load = getattr(ops, _LOADS[plan.length * self.tile.dtype.size])
        held = (register for block in self._held for register in block)
        for offset, descriptor, constant in self._matrix.accesses(corner, plan.threads, pieces):
            load(offset, descriptor, 0, offen=True, offset=constant or None, out=next(held))

    def commit(self, to: SharedTile) -> None:
        """Write what was last fetched. Other waves may read it after a barrier."""
        if (given := replace(to.tile, shape=to.shape)) != self.tile:
            raise mistake("tile", f"this transfer is of a {self.tile}, not of a {given}")
        for (row, column), block in zip(places(self._plan.blocks), self._held, strict=True):
            lines = _transposed(block, self.tile.dtype.size) if self._transposes else iter(block)
            for line, data in enumerate(lines):
                down, across = self.tile.stored(line, 0)
                to.lane_element(self._plan.threads, row + down, column + across).cast(b32).store(data)


def _plans(tile: Tile, transposes: bool, threads: int) -> Iterator[_Plan]:
    """The ways in which `threads` can share the tile, those with the widest accesses first."""
    size, (across, along) = tile.dtype.size, tile.stored(ROW, COLUMN)
    widths = [width // size for width in _WIDTHS if width >= size]
    for read, written in (
        itertools.product(widths, widths) if transposes else zip(widths, widths, strict=True)
    ):
        # Neighbours that read side by side to transpose write to different lines. The swizzle sends those to
        # different banks, as long as the other lanes that LDS serves with them write side by side.
        first = [(across, _NEIGHBOURS), (along, 2 * PIECE // size // written), (across, 2)] * transposes
        covered = {across: read if transposes else 1, along: written}
        own, left = [], threads
        for axis, most in (*first, (along, threads), (across, threads)):
            count = math.gcd(tile.shape[axis] // covered[axis], most, left)
            own.append(Digit(count, axis, covered[axis]))
            covered[axis] *= count
            left //= count
        if left == 1 and threads.bit_count() == 1:
            blocks = (
                Digit(tile.shape[axis] // covered[axis], axis, covered[axis]) for axis in (along, across)
            )
            yield _Plan(tuple(own), tuple(blocks), read, written if transposes else 1)


def _transposed(rows: Sequence[Register], size: int) -> Iterator[Register]:
    """The columns of a block of elements of `size` bytes, each of whose `rows` is a tuple of registers."""
    step, together = max(size // 4, 1), max(4 // size, 1)
    for word in range(0, len(rows[0]), step):
        words = [row[word : word + step] for row in rows]
        squares = [_turned(words[first : first + together]) for first in range(0, len(words), together)]
        for column in zip(*squares, strict=True):
            yield gcn.pack(list(column))


def _turned(words: Sequence[Register]) -> Sequence[Register]:
    """The transpose of a square of one, two or four elements to a register."""
    if len(words) == 1:
        return words
    if len(words) == 2:
        return _permuted(words, 0x05040100, 0x07060302)
    upper, lower = (_permuted(pair, 0x05010400, 0x07030602) for pair in (words[:2], words[2:]))
    return [word for pair in zip(upper, lower, strict=True) for word in _turned(pair)]


def _permuted(pair: Sequence[Register], *selectors: int) -> list[Register]:
    low, high = pair
    return [ops.v_perm_b32(high, low, gcn.hoisted(gcn.to_sgpr, selector)) for selector in selectors]
