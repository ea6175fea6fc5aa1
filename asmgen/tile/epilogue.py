"""Rounds accumulators and writes them out, through shared memory and TMA."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.core.spelling import one_of
from asmgen.ptx import Value, b32, ops, u32
from asmgen.tile.accumulator import Accumulator
from asmgen.tile.layout import Tile
from asmgen.tile.roles import elect_one
from asmgen.tile.shared import Index, SharedTile
from asmgen.tile.sizes import SLAB_ROWS, WARP_ROWS
from asmgen.tile.staging import STORED_TYPES, pack, stage

_BUFFERS = 2
_WARP_WORD_BYTES = 128
"""The bytes in one register of a whole warp."""


class TileStore:
    """Stores the accumulators of `warps` warps to the tensor map `destination`.

    That map's tile is the `piece` of the same type and `layout`. Each warp sends its own rows, so warps
    never wait for one another. It sends a *run* of up to `together` pieces at a time, which spreads the
    cost of a fence over narrow ones. With several `buffers`, it fills one while TMA reads the
    others. What lies outside the array is dropped.
    """

    def __init__(
        self,
        destination: object,
        dtype: DType,
        warps: int,
        *,
        buffers: int = _BUFFERS,
        together: int = 1,
        **layout: Any,
    ) -> None:
        if dtype not in STORED_TYPES:
            raise mistake("tile", f"a TileStore writes {one_of(STORED_TYPES)}, not {dtype}")
        self._destination = destination
        self._piece = self.piece(dtype, **layout)
        if self._piece.shape[1] % 8:
            raise mistake("tile", f"a TileStore writes a multiple of 8 columns, not {layout['columns']}")
        self._buffers, self._together = buffers, together
        self._staging = SharedTile.allocate(self._piece, warps * buffers * together, name="staging")

    @staticmethod
    def piece(
        dtype: DType,
        *,
        columns: int = 64,
        column_major: bool = False,
        batched: int = 0,
        swizzled: bool = True,
    ) -> Tile:
        """The tile that one copy writes, of accumulators that are a multiple of `columns` wide."""
        shape = (WARP_ROWS, math.gcd(Tile.widest_swizzle(dtype, columns) // dtype.size, columns))
        line = shape[not column_major]
        swizzle = 0 if line * dtype.size == 16 or not swizzled else Tile.widest_swizzle(dtype, line)
        return Tile(dtype, shape, swizzle, column_major=column_major, batched=batched)

    @classmethod
    def shared_bytes(cls, dtype: DType, warps: int, columns: int = 64, pieces: int = _BUFFERS) -> int:
        """The shared memory that such a store takes, if a warp's buffers hold so many `pieces` in all."""
        return cls.piece(dtype, columns=columns).nbytes * warps * pieces

    def to(self, destination: object) -> TileStore:
        """A store to another map of the same tile, through the same buffers."""
        other = copy.copy(self)
        other._destination = destination
        return other

    def __call__(
        self,
        sums: Accumulator,
        row: Index,
        column: Index,
        warp: Value,
        batch: Sequence[Index] = (),
        own: Sequence[Value] = (),
    ) -> None:
        """Start writing `sums` with their corner at (row, column). `warp` counts the warps that store.

        Pieces that start before the row or the column `own` are left out.
        """
        runs, corner = self._runs(sums), (*batch, row + warp % 4 * WARP_ROWS, column)
        turns = [index % self._buffers for index in range(len(runs))]
        for index, run in enumerate(runs):
            # The last call ended with the same turns, and this one starts at the first buffer again.
            since = (turns + turns[:index])[::-1].index(turns[index])
            buffer = self._buffer(warp, turns[index])
            with self._filling(since):
                self._stage(self._round(run), buffer)
            self._send(buffer, index, sums.shape[1], corner, own)

    def finish(self) -> None:
        """Wait until the buffers have been read, as a block must before it exits."""
        ops.cp.async_.bulk.wait_group.read(0)

    def _runs(self, sums: Accumulator) -> list[Sequence[Value]]:
        """The registers of each run. The last of a slab may be shorter than the others."""
        width, (rows, columns) = self._piece.shape[1], sums.shape
        if columns % width:
            raise mistake("tile", f"a TileStore writes {width} columns at a time, and there are {columns}")
        slabs = map(sums.slab, range(rows // SLAB_ROWS))
        return [run for slab in slabs for run in _cut(slab, width * self._together // 2)]

    def _buffer(self, warp: Value, turn: Index) -> SharedTile:
        return self._staging[warp * (self._buffers * self._together)][turn * self._together]

    @contextmanager
    def _filling(self, since: int) -> Iterator[None]:
        """Wait for a buffer, `since` whose last use so many others were sent, and then publish it."""
        ops.cp.async_.bulk.wait_group.read(since)
        ops.bar.warp.sync(-1)
        yield
        # TMA reads through the async proxy, which a barrier alone does not order.
        ops.fence.proxy.async_.shared__cta()
        ops.bar.warp.sync(-1)

    def _round(self, sums: Sequence[Value]) -> list[Value]:
        return pack(self._piece.dtype, sums)

    def _stage(self, words: Sequence[Value], buffer: SharedTile) -> None:
        for index, piece in enumerate(_cut(words, self._piece.nbytes // _WARP_WORD_BYTES)):
            stage(piece, buffer[index])

    def _send(
        self, buffer: SharedTile, run: Index, columns: int, corner: Sequence[Index], own: Sequence[Value]
    ) -> None:
        """Start copying number `run` of a warp's sums, which are `columns` wide and start at `corner`."""
        (*batch, top, left), width = corner, self._piece.shape[1]
        across = -(-columns // (width * self._together))
        row, start = top + run // across * SLAB_ROWS, run % across * (width * self._together)
        elected = elect_one() & (own[0] <= row) if own else elect_one()
        for index in range(self._together):
            offset = start + index * width
            exists = index * width < (columns - 1) % (width * self._together) + 1 or offset < columns
            if exists is not False:
                sends = elected & (own[1] <= left + offset) if own else elected
                sends = sends if exists is True else sends & exists
                buffer[index].store(self._destination, (*batch, row, left + offset), pred=sends)
        ops.cp.async_.bulk.commit_group()


class DeferredStore:
    """Writes one tile's `sums` through `store` while the next tile's products run.

    `hold` rounds the sums into half as many registers again, which frees the accumulator at once.
    Each `advance` then sends one run, so the writes of all blocks don't reach memory in one burst.
    """

    def __init__(self, store: TileStore, sums: Accumulator, warp: Value) -> None:
        self._store, self._warp, self._columns = store, warp, sums.shape[1]
        self._runs = store._runs(sums)
        in_a_word = 32 // store._piece.dtype.bits
        self._held = [[ptx.var(b32, 0, name="held") for _ in run[::in_a_word]] for run in self._runs]
        self._corner = [ptx.var(u32, 0, name="corner") for _ in store._piece.box]
        self._own = [ptx.var(u32, 0, name="own") for _ in range(2)]
        self._next = ptx.var(u32, len(self._runs), name="run")
        self._turn = ptx.var(u32, 0, name="turn")

    def hold(self, row: Index, column: Index, batch: Sequence[Index] = (), own: Sequence[Value] = ()) -> None:
        """Take the sums, placed as for a `TileStore`, after sending what is left of the last ones."""
        self._flush()
        for held, run in zip(self._held, self._runs, strict=True):
            for register, pair in zip(held, self._store._round(run), strict=True):
                register.set(pair)
        corner = (*batch, row + self._warp % 4 * WARP_ROWS, column, *(own or (0, 0)))
        for register, index in zip(self._corner + self._own, corner, strict=True):
            register.set(index)
        self._next.set(0)

    def advance(self) -> None:
        """Send a run, if any is left. Call it after starting a product."""
        with ptx.when(self._next < len(self._runs), uniform=True):
            self._send()

    def finish(self) -> None:
        """Send the rest, and wait until it has been read, as a block must before it exits."""
        self._flush()
        self._store.finish()

    def _flush(self) -> None:
        for _ in ptx.loop(len(self._runs) - self._next, unroll=False):
            self._send()

    def _send(self) -> None:
        store = self._store
        buffer = store._buffer(self._warp, self._turn)
        with store._filling(store._buffers - 1):
            # Registers can't be indexed at run time.
            for index, pairs in enumerate(self._held):
                with ptx.when(self._next == index, uniform=True):
                    store._stage(pairs, buffer)
        store._send(buffer, self._next, self._columns, self._corner, self._own)
        self._next += 1
        self._turn.set((self._turn + 1) % store._buffers)


def _cut(values: Sequence[Value], size: int) -> list[Sequence[Value]]:
    return [values[first : first + size] for first in range(0, len(values), size)]
