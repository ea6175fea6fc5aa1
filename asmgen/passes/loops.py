"""The loops of a flow graph: each is a header that an edge leads back to, and the blocks on the way."""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from asmgen.passes.flow import Block, depth_first


class BlockLoop(NamedTuple):
    """Its `body` leads from `header` to `latches`, which lead back. An outermost loop has `depth` 1."""

    header: int
    latches: list[int]
    body: set[int]
    depth: int
    is_innermost: bool


def reverse_postorder(blocks: Sequence[Block], *entries: int) -> dict[int, int]:
    """The place of each block that `entries` reach, in an order in which only a loop leads back."""
    left = [block for block, entering in depth_first(blocks, entries, last_first=True) if not entering]
    return {block: place for place, block in enumerate(reversed(left))}


def find_loops(blocks: Sequence[Block], order: dict[int, int]) -> Iterator[BlockLoop]:
    """The loops among the blocks in `order`, in the order of their text."""
    latches: dict[int, list[int]] = {}
    for block in order:
        for successor in blocks[block].successors:
            if order[successor] <= order[block]:
                latches.setdefault(successor, []).append(block)

    def body_of(header: int) -> set[int]:
        return leading_to(
            blocks, latches[header], lambda one, then: then != header and order.get(one, -1) >= order[header]
        )

    bodies = {header: body_of(header) for header in sorted(latches)}
    depths = collections.Counter(block for body in bodies.values() for block in body)
    for header, body in bodies.items():
        yield BlockLoop(
            header, latches[header], body, depths[header], sum(each in bodies for each in body) == 1
        )


def leading_to(blocks: Sequence[Block], ends: Iterable[int], admits: Callable[[int, int], bool]) -> set[int]:
    """`ends`, and the blocks from which edges that are admitted lead to them."""
    found = set(ends)
    pending = list(found)
    while pending:
        block = pending.pop()
        new = [each for each in blocks[block].predecessors if each not in found and admits(each, block)]
        found.update(new)
        pending += new
    return found
