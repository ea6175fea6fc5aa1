"""Deals the tiles of queries out to blocks that stay resident until all are done."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from asmgen import ptx
from asmgen.ptx import Value, ctaid, nctaid, ops, u32

_TAIL_ROUNDS = 4


def paired_heads(heads: int, tiles: int, blocks: int) -> int:
    """How many of the `heads` of a causal problem are dealt in pairs. The rest even out the finish."""
    tail = -(-_TAIL_ROUNDS * blocks // tiles)
    return max(heads - tail, 0) // 2 * 2


class Place(NamedTuple):
    """A tile's `head`, counted through all the batches, and its number among that head's tiles."""

    head: Value
    tile: Value


def in_order(heads: Value, tiles: Value) -> Iterator[Place]:
    """This block's share of equally long tiles. Those in progress have few heads, whose keys stay in L2."""
    for index in ptx.loop(ctaid.x, heads * tiles, nctaid.x, unroll=False):
        head = index // tiles
        yield Place(head, index - head * tiles)


def longest_first(heads: Value, tiles: Value, paired: Value) -> Iterator[Place]:
    """This block's share of tiles that take the longer, the later they are in their head.

    Sorting them all by length would balance the work, but have every head's keys in use at once. So the
    first `paired` heads go two at a time, in jobs of equal length: a tile of one, and the tile as far from
    the other end of the other. Only the remaining tiles are sorted, and are a job each. Rounds of jobs
    are dealt forwards and backwards in turn, so that the differences within them cancel.
    """
    pairs, unpaired = paired // 2 * tiles, heads - paired
    jobs = pairs + unpaired * tiles
    head, tile = ptx.var(u32, 0), ptx.var(u32, 0)
    for half in ptx.loop(unroll=False):
        lap, is_second = half // 2, half % 2 != 0
        job = lap * nctaid.x + ops.selp.u32(ctaid.x, nctaid.x - 1 - ctaid.x, lap % 2 == 0)
        ptx.break_(job >= jobs)
        ptx.continue_(is_second & (job >= pairs))
        with ptx.when(job < pairs, uniform=True):
            couple = job // tiles
            rank = job - couple * tiles
            head.set(couple * 2 + half % 2)
            tile.set(ops.selp.u32(rank, tiles - 1 - rank, is_second))
        with ptx.otherwise():
            shorter = (job - pairs) // unpaired
            head.set(paired + (job - pairs - shorter * unpaired))
            tile.set(tiles - 1 - shorter)
        yield Place(head, tile)
