"""The two pipelines round Blackwell's tensor cores: of tiles on their way in, and of sums on their way out.

A stage is given back, and sums are handed on, by a commit. So the thread that multiplies never waits for a
product. Each side of a ring keeps its own place, and one thread may work on both.
"""

from __future__ import annotations

from collections.abc import Iterator

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.ptx import Value
from asmgen.tile.barriers import Barrier, Cursor
from asmgen.tile.layout import Tile
from asmgen.tile.pairs import Pair
from asmgen.tile.ring import Stage
from asmgen.tile.shared import SharedTile
from asmgen.tile.tensor_memory import TensorAccumulator


class TensorRing:
    """`depth` stages of shared memory, each with the named `tiles`, in each block of `pair`.

    A thread of each block runs `fill`, and one of the leader's runs `take` for as many steps. The loads of
    both count on the leader's barrier. `publish_barriers` must come between making the ring and using it.
    """

    def __init__(self, depth: int, pair: Pair | None = None, **tiles: Tile) -> None:
        if depth < 1 or not tiles:
            raise mistake("tile", "a ring needs at least one stage and one tile, as in TensorRing(4, a=tile)")
        self._pair = pair or Pair(1)
        self._stage_bytes = self._pair.size * sum(tile.nbytes for tile in tiles.values())
        self._full = Barrier.allocate(1, depth, name="full")
        self._empty = Barrier.allocate(1, depth, name="empty")
        self._tiles = {
            name: SharedTile.allocate(tile, depth, name=f"{name}_tiles") for name, tile in tiles.items()
        }
        self._filling, self._taking = Cursor(depth), Cursor(depth)

    def fill(self, steps: Value | int) -> Iterator[Stage]:
        """Each of the next `steps` stages, once it is free. The loop's body must load all its tiles."""
        for step in ptx.loop(steps, unroll=False):
            self._filling.wait_until_free(self._empty)
            full = self._full[self._filling.slot]
            full.arrive(expect_bytes=self._stage_bytes, pred=self._pair.leads)
            yield self._stage(step, self._pair.in_leader(full), self._filling)
            self._filling.advance()

    def take(self, steps: Value | int) -> Iterator[Stage]:
        """Each of the next `steps` stages, once it is loaded. It is free when the body's products end."""
        for step in ptx.loop(steps, unroll=False):
            self._taking.wait_until_full(self._full)
            yield self._stage(step, self._full[self._taking.slot], self._taking)
            self._pair.commit(self._empty[self._taking.slot])
            self._taking.advance()

    def _stage(self, step: Value, full: Barrier, cursor: Cursor) -> Stage:
        return Stage(
            step, full, {name: first[cursor.slot] for name, first in self._tiles.items()}, cursor.slot
        )


class Handover:
    """Passes `depth` accumulators back and forth, between the thread that multiplies and those that read.

    That thread calls `claim` and `commit`. The `readers` threads of each block of `pair` call `acquire` and
    `release`. `publish_barriers` must come between making it and using it.
    """

    def __init__(self, depth: int, readers: int, pair: Pair | None = None) -> None:
        self._pair = pair or Pair(1)
        self._full = Barrier.allocate(1, depth, name="summed")
        self._empty = Barrier.allocate(readers * self._pair.size, depth, name="read")
        self._filling, self._taking = Cursor(depth), Cursor(depth)

    def claim(self) -> Value:
        """The number of the next accumulator, once both blocks have read what it last held."""
        self._filling.wait_until_free(self._empty)
        return self._filling.slot

    def commit(self) -> None:
        """Hand the claimed accumulator to the readers, once the products that have been started are over."""
        self._pair.commit(self._full[self._filling.slot])
        self._filling.advance()

    def acquire(self) -> Value:
        """The number of the next accumulator, once its sums are finished."""
        self._taking.wait_until_full(self._full)
        return self._taking.slot

    def release(self) -> None:
        """Give back the accumulator that was acquired, once the loads from it are over."""
        TensorAccumulator.wait()
        empty = self._empty[self._taking.slot]
        if self._pair.size == 1:
            empty.arrive()
        else:
            empty.arrive_in(0)
        self._taking.advance()
