"""A tile in shared memory, and the bulk copies that fill and drain it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from asmgen import ptx
from asmgen.build.context import current, mistake
from asmgen.core.numbers import rounded_up
from asmgen.ptx import Ptr, Value, b8, ops
from asmgen.tile.barriers import Barrier
from asmgen.tile.clusters import Multicast
from asmgen.tile.layout import SWIZZLE_ROWS, Tile
from asmgen.tile.lines import parted_axis

Index = Value | int


@dataclass(frozen=True, slots=True)
class SharedTile:
    """The `shape` elements of a `tile` that start at the byte pointer `start`: all of it, or a part."""

    tile: Tile
    start: Ptr[Any]
    shape: tuple[int, int]

    @classmethod
    def allocate(cls, tile: Tile, count: int = 1, *, name: str = "tile") -> SharedTile:
        """The first of `count` such tiles in the block's shared memory. Indexing gives the others."""
        memory = ptx.shared(b8, (count - 1) * _stride(tile) + tile.nbytes, align=tile.alignment, name=name)
        current().body.tiles.append(tile)
        return cls(tile, memory, tile.shape)

    def __getitem__(self, index: Index) -> SharedTile:
        return replace(self, start=_advanced(self.start, index, _stride(self.tile)))

    @property
    def T(self) -> SharedTile:
        """The same memory as the transposed matrix, whose order is the other one."""
        tile = replace(self.tile, shape=self.tile.shape[::-1], column_major=not self.tile.column_major)
        return SharedTile(tile, self.start, self.shape[::-1])

    def element(self, row: Index, column: Index) -> Ptr[Any]:
        """A pointer to one element. The swizzle keeps each aligned 16 bytes of a line together."""
        offset: Index = self.tile.offset(row, column)
        return (self.start + offset).cast(self.tile.dtype)

    def part(self, index: Index, *, rows: int | None = None, columns: int | None = None) -> SharedTile:
        """Number `index` of the parts that have so many `rows`, or so many `columns`."""
        axis, size = parted_axis(rows, columns)
        step = (rows or 0, columns or 0)
        lines, places = self.tile.stored(*step)
        if lines % SWIZZLE_ROWS or places % self.tile.panel_width or self.shape[axis] % size:
            grain = self.tile.stored(SWIZZLE_ROWS, self.tile.panel_width)[axis]
            message = f"parts of this {self.shape} tile must divide it and be multiples of {grain}"
            raise mistake("tile", f"{message}, unlike {size}")
        shape = (rows or self.shape[0], columns or self.shape[1])
        return SharedTile(self.tile, _advanced(self.start, index, self.tile.offset(*step)), shape)

    def load(
        self,
        source: object,
        corner: tuple[Index, ...],
        barrier: Barrier,
        multicast: Multicast | None = None,
        *,
        policy: Value | None = None,
    ) -> None:
        """Start copying the tile at `corner` of the tensor map `source` to here, from one thread.

        `barrier` must expect the tile's bytes. With a `multicast`, each of its blocks makes this
        call, and copies its share of the tile to all of them. `policy` is for the L2 cache, from
        `createpolicy` or `cache_policy`.
        """
        # For sm_120, ptxas makes a call through local memory of any copy that might be to another block.
        space = "cta" if multicast is None and "sm_120" in current().target.provides else "cluster"
        tensor = ops.cp.async_.bulk.tensor[self._rank(corner)]
        copy = tensor[f"shared::{space}"].global_.mbarrier__complete_tx__bytes
        copy = copy.cta_group__2 if barrier.is_leaders else copy
        copy, hint = (copy, []) if policy is None else (copy.L2__cache_hint, [policy])
        if multicast is None:
            for box in self.tile.boxes:
                copy(self._start_of(box), (source, self._coordinates(corner, box)), barrier.address, *hint)
            return
        # Each share is the first one moved along, by as much as the second is.
        share, second = self._shares(multicast.blocks)
        *batch, row, column = corner
        row, column = (
            _advanced(at, multicast.share, step) for at, step in zip((row, column), second, strict=True)
        )
        mine = replace(self, start=_advanced(self.start, multicast.share, self.tile.offset(*second)))
        for box in share:
            place = source, self._coordinates((*batch, row, column), box)
            copy.multicast__cluster(mine._start_of(box), place, barrier.address, multicast.mask, *hint)

    def store(self, destination: object, corner: tuple[Index, ...], *, pred: Value | bool = True) -> None:
        """Start copying the tile to `corner` of the tensor map `destination`, in the open bulk group."""
        copy = ops.cp.async_.bulk.tensor[self._rank(corner)].global_.shared__cta.bulk_group
        for box in self.tile.boxes:
            copy((destination, self._coordinates(corner, box)), self._start_of(box), pred=pred)

    def _shares(self, blocks: int) -> tuple[list[tuple[int, int]], tuple[int, int]]:
        """The first block's boxes, and where the second's start: whole panels, or a band of each panel."""
        boxes, cuts = self.tile.boxes, self.tile.cuts
        if blocks == 1:
            return boxes, (0, 0)
        if len(boxes) // cuts % blocks == 0:
            return boxes[: len(boxes) // blocks], boxes[len(boxes) // blocks]
        if cuts % blocks:
            message = f"the tile's {len(boxes)} boxes don't divide evenly among {blocks} blocks"
            raise mistake("tile", message, f"lay it out with tile.shared_by({blocks})")
        bands = cuts // blocks
        return [box for index, box in enumerate(boxes) if index % cuts < bands], boxes[bands]

    def _rank(self, corner: tuple[Index, ...]) -> str:
        if self.shape != self.tile.shape:
            raise mistake("tile", "a bulk copy moves a whole tile, and this is a part of one")
        if len(corner) != len(self.tile.box):
            wanted = f"({'batch, ' * self.tile.batched}row, column)"
            raise mistake("tile", f"the corner of this tile is {wanted}, got {len(corner)} coordinates")
        return f"{len(corner)}d"

    def _start_of(self, box: tuple[int, int]) -> Ptr[Any]:
        start: Ptr[Any] = self.start + self.tile.offset(*box)
        return start

    def _coordinates(self, corner: tuple[Index, ...], box: tuple[int, int]) -> list[Index]:
        """Where `box` is in the tensor, innermost axis first."""
        *batch, row, column = corner
        line, place = self.tile.stored(_advanced(row, box[0], 1), _advanced(column, box[1], 1))
        return [place, line, *reversed(batch)]


def cache_policy(read_once: Value) -> Value:
    """The policy for loads from an array. If it is `read_once`, it is the first to leave the L2 cache."""
    create = ops.createpolicy.fractional
    policy: Value = ops.selp.b64(create.L2__evict_first.b64(), create.L2__evict_unchanged.b64(), read_once)
    return policy


def _stride(tile: Tile) -> int:
    return rounded_up(tile.nbytes, tile.alignment)


def _advanced(start: Any, count: Index, step: int) -> Any:
    """`start + count * step`, with no instruction for adding nothing."""
    if step == 0 or (isinstance(count, int) and count == 0):
        return start
    return start + count * step
