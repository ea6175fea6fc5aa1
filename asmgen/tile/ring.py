"""The pipeline between the thread that loads tiles and the warps that use them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.core.spelling import one_of
from asmgen.ptx import Value, laneid, u32
from asmgen.tile.barriers import Barrier, Cursor
from asmgen.tile.clusters import Cluster
from asmgen.tile.layout import Tile
from asmgen.tile.shared import SharedTile
from asmgen.tile.sizes import LANES, VECTOR_BYTES


@dataclass(frozen=True, slots=True)
class Stage:
    """One slot of a ring, on its pass number `step`. Its tiles are attributes, and loads count on `full`."""

    step: Value
    full: Barrier
    tiles: Mapping[str, SharedTile]
    slot: Value | int = 0

    def __getattr__(self, name: str) -> SharedTile:
        if name == "tiles" or name not in self.tiles:
            raise AttributeError(
                name if name == "tiles" else f"the stage has {one_of(self.tiles)}, not {name}"
            )
        return self.tiles[name]


class Ring:
    """`depth` stages of shared memory, each with the named `tiles`, that `consumer_warps` warps read.

    Every thread of the block makes the ring, before the roles part. Then one thread runs `fill`,
    and the consumers run `take` for as many steps. In a `cluster`, a stage is refilled only when the
    consumers of every block are done with it, since a multicast writes to them all. So many `helpers`,
    which are threads, may load something more beside each stage, by running `assist`.
    """

    def __init__(
        self,
        depth: int,
        consumer_warps: int,
        cluster: Cluster | None = None,
        *,
        helpers: int = 0,
        **tiles: Tile,
    ) -> None:
        if depth < 1 or not tiles:
            raise mistake("tile", "a ring needs at least one stage and one tile, as in Ring(4, 8, a=tile)")
        self.depth = depth
        cluster = cluster or Cluster()
        self._sharers, self._first_sharer = cluster.rows * cluster.columns, cluster.first_rank
        self._consumer_threads = consumer_warps * LANES
        self._loaded: dict[str, Value] = {}
        self._stage_bytes: Value | int = sum(tile.nbytes for tile in tiles.values())
        self._full = Barrier.allocate(1 + helpers, depth, name="full")
        self._empty = Barrier.allocate(consumer_warps * self._sharers, depth, name="empty")
        self._tiles = {
            name: SharedTile.allocate(tile, depth, name=f"{name}_tiles") for name, tile in tiles.items()
        }
        self._cursor = Cursor(depth)
        self._slot = self._cursor.slot
        cluster.publish_barriers()

    def __getitem__(self, name: str) -> SharedTile:
        """The tile of that name in the first stage."""
        return self._tiles[name]

    def trim(self, **lines: Value) -> None:
        """Say how many `lines` the array of each `trimmed` tile has, before the roles part."""
        for name, count in lines.items():
            tile = self._tiles[name].tile
            if not tile.trimmed:
                raise mistake("tile", f"the ring's {name} is loaded whole", "lay it out with trimmed=True")
            self._loaded[name] = ptx.ops.min.u32(count, tile.lines)
        self._stage_bytes = sum(
            self._loaded.get(name, each.tile.lines) * (each.tile.nbytes // each.tile.lines)
            for name, each in self._tiles.items()
        )

    def clear(self, thread: Value, *, barrier: int = 1) -> None:
        """Zero the lines that `trim` left out. Every consumer `thread` calls this first; they meet."""
        for name, loaded in self._loaded.items():
            first, tile, threads = self._tiles[name], self._tiles[name].tile, self._consumer_threads
            with ptx.when(loaded < tile.lines, uniform=True):
                start = loaded * (tile.panel_bytes // tile.lines) + thread * VECTOR_BYTES
                for offset in ptx.loop(start, tile.panel_bytes, threads * VECTOR_BYTES, unroll=False):
                    for slot, panel in product(range(self.depth), range(0, tile.nbytes, tile.panel_bytes)):
                        ptx.ops.st.shared.v4.u32((first[slot].start + offset + panel).cast(u32), [0] * 4)
                # The tensor cores read through the async proxy, which a barrier alone does not order.
                ptx.ops.fence.proxy.async_.shared__cta()
                ptx.ops.bar.sync(barrier, threads)

    def fill(self, steps: Value | int) -> Iterator[Stage]:
        """Each of the next `steps` stages, once it is free. The loop's body must load all its tiles."""
        for stage in self.assist(steps):
            stage.full.arrive(expect_bytes=self._stage_bytes)
            yield stage

    def assist(self, steps: Value | int) -> Iterator[Stage]:
        """Each of the next `steps` stages, once it is free. A helper must arrive at its `full` barrier."""
        for step in ptx.loop(steps, unroll=False):
            self._cursor.wait_until_free(self._empty)
            yield self._stage(step)
            self._cursor.advance()

    def drain(self) -> None:
        """End the filling thread's work. A block must not exit while others may yet signal its barriers."""
        if self._sharers > 1:
            for _ in ptx.loop(self.depth, unroll=False):
                self._cursor.wait_until_free(self._empty)
                self._cursor.advance()

    def take(self, steps: Value | int, wait: Callable[[int], None] | None = None) -> Iterator[Stage]:
        """Each of the next `steps` stages, once it is loaded. It is given back after the loop's body.

        If the body only starts its reads, `wait(n)` must wait until at most `n` bodies' are unfinished,
        as `Accumulator.wait` does. A stage is then given back one step late, so that reads never stop.
        """
        if wait is not None and self.depth < 2:
            raise mistake("tile", "overlapping the reads of two steps takes a ring of two stages or more")
        lane = ptx.ops.mov.u32(laneid)
        signals = lane < self._sharers
        previous = ptx.var(u32, 0)
        for step in ptx.loop(steps, unroll=False):
            stage = self._stage(step)
            stage.full.wait(self._cursor.parity)
            yield stage
            if wait is None:
                ptx.ops.bar.warp.sync(-1)
                self._release(self._slot, lane, signals)
            else:
                wait(1)
                self._release(previous, lane, signals & (step != 0))
                previous.set(self._slot)
            self._cursor.advance()
        if wait is not None:
            wait(0)
            self._release(previous, lane, signals & (steps != 0))

    def acquire(self) -> tuple[SharedTile, ...]:
        """The tiles of the next stage, once it is loaded, for a consumer that `take` does not suit."""
        self._full[self._slot].wait(self._cursor.parity)
        return tuple(first[self._slot] for first in self._tiles.values())

    def release(self) -> None:
        """Give back the stage that was acquired. Every lane of the warp must have finished reading it."""
        lane = ptx.ops.mov.u32(laneid)
        self._release(self._slot, lane, lane < self._sharers)
        self._cursor.advance()

    def _stage(self, step: Value) -> Stage:
        tiles = {name: first[self._slot] for name, first in self._tiles.items()}
        return Stage(step, self._full[self._slot], tiles, self._slot)

    def _release(self, slot: Value, lane: Value, signals: Value) -> None:
        """Each warp tells each block, through the lane with that block's rank."""
        if self._sharers == 1:
            self._empty[slot].arrive(pred=signals)
        else:
            self._empty[slot].arrive_in(lane % self._sharers + self._first_sharer, pred=signals)
