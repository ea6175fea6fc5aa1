"""The main loop of a product: tiles stream through two stages of shared memory, and are multiplied there.

Operands are read in whole, aligned packs of 16 bytes, as `packing` lays them out.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from asmgen import lang, ptx
from asmgen.kernels.common.block_products.cores import copies_asynchronously
from asmgen.kernels.common.block_products.multipliers import Multiplier, Sums
from asmgen.kernels.common.views import PACK_BYTES
from asmgen.lang import Tensor, u32


class Stream(NamedTuple):
    """An operand's tiles, each with so many `lines` of one `length`.

    `locate(step)` lists a pointer for each pack of this thread's `share` of a tile, with whether that pack
    exists. One that does not counts as zeros.
    """

    lines: int
    length: int
    locate: Callable[[Any], list[tuple[Any, Any]]]


@lang.func
def share(unit: Multiplier, lines: int, length: int) -> tuple[list[Any], Any]:
    """The lines of a tile of which this thread copies a pack, and that pack's place in them."""
    packs = length // unit.pack
    first, pack = divmod(lang.thread_id.x, packs)
    return [first + step for step in lang.unroll(0, lines, unit.threads // packs)], pack * unit.pack


@lang.func
def along(unit: Multiplier, matrix: Tensor, top: Any, lines: int) -> Stream:
    """So many rows of `matrix` from `top` on, from left to right."""
    return _walk(unit, matrix, lines, unit.depth, lambda step: (top, step * unit.depth))


@lang.func
def down(unit: Multiplier, matrix: Tensor, top: Any, left: Any) -> Stream:
    """Crosswise tiles of the columns of `matrix` from `left` on, downwards from `top`."""
    return _walk(unit, matrix, unit.depth, unit.columns, lambda step: (top + step * unit.depth, left))


def _walk(unit: Multiplier, matrix: Tensor, lines: int, length: int, corner: Any) -> Stream:
    def locate(step: Any) -> list[tuple[Any, Any]]:
        (top, left), (own, place) = corner(step), share(unit, lines, length)
        rows, column = [top + line for line in own], left + place
        is_inside = column < matrix.shape[1]
        return [(matrix.at(row, column), is_inside & (row < len(matrix))) for row in rows]

    return Stream(lines, length, locate)


@lang.func
def stages_for(unit: Multiplier) -> Any:
    """Shared memory for the tiles of two steps."""
    size = (unit.rows + unit.columns) * unit.pitch(unit.depth)
    return lang.shared(unit.dtype, (2, size), align=unit.alignment)


@lang.func
def multiply(unit: Multiplier, stages: Tensor, sums: Sums, a: Stream | Tensor, b: Stream, depth: Any) -> Sums:
    """`sums` plus the product of `a` and `b`, which is `depth` deep. `a` may be in shared memory already."""
    streams = [a, b] if isinstance(a, Stream) else [b]
    steps = (depth + unit.depth - 1) // unit.depth

    def tiles_of(step: Any) -> list[Any]:
        tiles, start = [], stages.at(step & 1)
        for stream in streams:
            tiles.append(unit.tile(start, stream.lines, stream.length))
            start += stream.lines * unit.pitch(stream.length)
        return tiles

    def places_of(step: Any) -> list[Any]:
        shares = [share(unit, stream.lines, stream.length) for stream in streams]
        pairs = zip(tiles_of(step), shares, strict=True)
        return [tile.at(line, place) for tile, (lines, place) in pairs for line in lines]

    def fetch(step: Any) -> Any:
        return _fetch(places_of(step), [pack for stream in streams for pack in stream.locate(step)])

    lang.barrier()  # The last product may still be reading the stages.
    fetched = fetch(0)
    for step in lang.loop(steps, unroll=False):
        _land(places_of(step), fetched)
        unit.publish()
        lang.barrier()
        if step + 1 < steps:
            fetched = fetch(step + 1)
        left = tiles_of(step)[0] if isinstance(a, Stream) else unit.tile(a.at(0, step * unit.depth), *a.shape)
        sums = unit.add(sums, left, tiles_of(step)[-1])
    return sums


def _fetch(places: list[Any], packs: list[tuple[Any, Any]]) -> Any:
    """Start the copies. Where they have to pass through registers, gives those."""
    if not copies_asynchronously(lang.target()):
        return [lang.load(source.cast(u32), PACK_BYTES // 4, where=exists) for source, exists in packs]
    for place, (source, exists) in zip(places, packs, strict=True):
        ptx.ops.cp.async_.ca.shared.global_(place, source, PACK_BYTES, not exists)
    return None


def _land(places: list[Any], fetched: Any) -> None:
    if fetched is None:
        ptx.ops.cp.async_.wait_all()
        return
    for place, words in zip(places, fetched, strict=True):
        lang.store(place.cast(u32), words)
