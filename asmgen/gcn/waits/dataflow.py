"""Carries a state along every path of a flow graph, while the cures that it calls for change it.

Invariant: when `solve` returns, each block's needs were found from a state that covers what all of its
predecessors leave, with their own needs met. So the cures are enough, whichever path is taken.
"""

from __future__ import annotations

import functools
import heapq
from collections.abc import Callable, Sequence
from typing import TypeVar

from asmgen.passes.flow import Block

State = TypeVar("State")
Need = TypeVar("Need")

# A cure can leave less behind than an earlier visit did, and to start afresh keeps that from lingering.
# It could also go round for ever, so after so many visits a block's state only grows.
_FRESH_VISITS = 8


def solve(
    blocks: Sequence[Block],
    nothing: State,
    merge: Callable[[State, State], State],
    run: Callable[[range, State], tuple[State, list[Need]]],
) -> list[Need]:
    """The needs of all blocks, in order. `run` takes some steps from a state, which it must not change."""
    entries: dict[int, State] = {}
    exits: dict[int, State] = {}
    needs: list[list[Need]] = [[] for _ in blocks]
    visits = [0] * len(blocks)
    # A way back is left for the next sweep, so that a block with many of them is not merged for each.
    pending = [(0, number) for number in range(len(blocks))]
    queued = set(range(len(blocks)))
    while pending:
        sweep, number = heapq.heappop(pending)
        queued.remove(number)
        block = blocks[number]
        states = [exits[before] for before in block.predecessors if before in exits]
        if visits[number] >= _FRESH_VISITS:
            states.append(entries[number])
        entry = functools.reduce(merge, states) if states else nothing
        if number in entries and entry == entries[number]:
            continue
        visits[number] += 1
        entries[number] = entry
        exits[number], needs[number] = run(block.steps, entry)
        for successor in set(block.successors) - queued:
            queued.add(successor)
            heapq.heappush(pending, (sweep + (successor <= number), successor))
    return [need for found in needs for need in found]
