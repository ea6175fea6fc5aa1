"""Scales that change along K, and so travel through a ring beside the operand that they belong to."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from asmgen import ptx
from asmgen.core.tensor_map import GRANULE
from asmgen.ptx import Ptr, Value, f32, laneid, ops, s64, tid, u32
from asmgen.tile.accumulator import Accumulator
from asmgen.tile.barriers import Barrier
from asmgen.tile.ring import Stage
from asmgen.tile.roles import WARPGROUP_THREADS, elect_one
from asmgen.tile.shared import Index
from asmgen.tile.sizes import LANES

_Copy = Callable[[Ptr[Any], Ptr[Any], Barrier], None]
"""Starts copying one block's scales to a place in shared memory, from a lane's first in global memory."""


class ScaleGrid(NamedTuple):
    """A matrix of f32 in global memory, with a scale for each `grain` lines and each block of K.

    Lines are the rows of A or the columns of B. `counts` are those of the operand's lines and of its blocks.
    """

    first: Ptr[Any]
    grain: int
    counts: tuple[Value, Value]
    strides: tuple[Value, Value]


class ThreadScales(NamedTuple):
    """`of(slot, block)` points at a thread's scales, and `places` says which is for each of its sums.

    TMA may write the next ones, so a proxy fence must come between reading and releasing them.
    """

    of: Callable[[Index, int], Ptr[Any]]
    places: Sequence[int]


class BlockScales:
    """The scales of a tile's `side` rows (`axis` 0) or columns (1), for `blocks` blocks in each of `stages`.

    One warp, whose lanes are the ring's helpers, makes a `loader` for each tile. A tile must start at a
    multiple of `run`, which is how many of its lines surely share a scale.
    What lies past an edge of the operand gets any scale of the array, or zero.
    """

    def __init__(self, grid: ScaleGrid, axis: int, side: int, stages: int, *, blocks: int = 1) -> None:
        self._grid, self._axis, self._blocks = grid, axis, blocks
        self.run = math.gcd(side, grid.grain)
        self._count = side // self.run
        self._memory = ptx.shared(f32, stages * blocks * self._count, align=GRANULE, name="scales")

    @staticmethod
    def shared_bytes(grain: int, side: int) -> int:
        """The shared memory that the scales of one block take."""
        return side // math.gcd(side, grain) * f32.size

    def is_packed(self, line: Value) -> Value | bool:
        """Whether a block's scales from this `line` on are one aligned run of memory, or needn't be."""
        first, grain, (lines, _), (across, along) = self._grid
        if grain > 1:
            return True
        misplaced = first.address.view(s64) | (along | line.to(s64) | self._count) * f32.size
        return (across == 1) & (misplaced % GRANULE == 0) & (line + self._count <= lines)

    def loader(self, line: Value, block: Value, *, packed: bool = False) -> Callable[[Stage], None]:
        """What starts copying the next blocks' scales to a stage, from this `line` and `block` on.

        The lanes must then `arrive_after_copies`. Each of their instructions delays a warp that multiplies,
        so it pays to say if the scales are `packed`.
        """
        first, grain, (_, blocks), (across, along) = self._grid
        line, copy = (line, self._in_bulk) if packed and grain == 1 else self._by_lanes(line)
        current = ptx.var(ops.min.u32(block, blocks - 1))
        source = ptx.var(first + ((line // grain).to(s64) * across + current.to(s64) * along))

        def load(stage: Stage) -> None:
            for index in range(self._blocks):
                copy(self._at(self._memory, stage.slot, index), source, stage.full)
                current.set(current + 1)
                source.set(source + along, pred=current < blocks)

        return load

    def of_thread(self, sums: Accumulator, line: Index) -> ThreadScales:
        """The scales for `sums`, which start at this `line` of the tile, and at a run or within one."""
        layout, axis = sums.layout, self._axis
        first = line + layout.element(tid.x % WARPGROUP_THREADS, 0)[axis]
        # ptxas would work the address out again in each step, between two wgmmas. It can't redo a shuffle.
        address = ops.shfl.sync.idx.b32((self._memory + first // self.run).address, laneid, 31, -1, out=u32)
        own = ptx.pointer(address, f32, "shared")
        places = [layout.element(0, index)[axis] // self.run for index in range(layout.registers)]
        return ThreadScales(lambda slot, block: self._at(own, slot, block), places)

    def _in_bulk(self, target: Ptr[Any], source: Ptr[Any], full: Barrier) -> None:
        size = self._count * f32.size
        with ptx.when(elect_one()):
            ops.mbarrier.expect_tx.relaxed.cta.shared.b64(full.address, size)
            copy = ops.cp.async_.bulk.shared__cluster.global_.mbarrier__complete_tx__bytes
            copy(target, source, size, full.address)

    def _by_lanes(self, line: Value) -> tuple[Value, _Copy]:
        """The lane's first line, and the copy."""
        _, grain, (lines, _), (across, _) = self._grid
        line = line + laneid * self.run
        apart = across * (LANES * self.run // grain)

        def copy(target: Ptr[Any], source: Ptr[Any], _: Barrier) -> None:
            own = target + laneid
            for turn, done in enumerate(range(0, self._count, LANES)):
                outside = line + done * self.run >= lines
                wanted = done + LANES <= self._count or laneid < self._count - done
                ops.cp.async_.ca.shared.global_(own + done, source + apart * turn, 4, outside, pred=wanted)

        return line, copy

    def _at(self, first: Ptr[Any], slot: Index, block: int) -> Ptr[Any]:
        return first + slot * (self._blocks * self._count) + block * self._count
