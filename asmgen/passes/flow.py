"""The control flow of one function.

Invariant: the blocks cover the steps in order, and control enters a block only at its first step
and leaves it only at its last. Nothing here recurses, however long a function is.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

R = TypeVar("R", bound=Hashable)
"""Whatever a dialect knows its registers by."""


class Step(NamedTuple, Generic[R]):
    """One instruction. It reads before it writes.

    `writes` lose their old value. `updates` may keep some of it, as under a predicate or in a
    partial write. Control goes on to the next step if this one `continues`, or to any of `jumps`.
    A jump past the last step leaves the function.
    """

    reads: tuple[R, ...] = ()
    writes: tuple[R, ...] = ()
    updates: tuple[R, ...] = ()
    jumps: tuple[int, ...] = ()
    continues: bool = True


class Block(NamedTuple):
    """A run of `steps`, with the numbers of the blocks that can follow it and come before it."""

    steps: range
    successors: tuple[int, ...]
    predecessors: tuple[int, ...]


class FlowGraph(Generic[R]):
    """`steps` cut into blocks. The function starts at block 0."""

    def __init__(self, steps: Sequence[Step[R]]) -> None:
        self.steps = steps
        self.blocks = _blocks(steps)

    @functools.cached_property
    def order(self) -> list[int]:
        """The blocks that can be reached, each before its successors unless a loop leads back."""
        return [block for block, entering in self.search() if not entering][::-1]

    def unreachable(self) -> list[range]:
        """The longest runs of steps that can never run."""
        reached = set(self.order)
        runs = itertools.groupby(range(len(self.blocks)), key=reached.__contains__)
        dead = [[self.blocks[number].steps for number in run] for is_reached, run in runs if not is_reached]
        return [range(run[0].start, run[-1].stop) for run in dead]

    def search(self) -> Iterator[tuple[int, bool]]:
        """A search from the function's start, as by `depth_first`."""
        return depth_first(self.blocks, [0] if self.blocks else [])


def depth_first(
    blocks: Sequence[Block], roots: Iterable[int], *, last_first: bool = False
) -> Iterator[tuple[int, bool]]:
    """Each block that `roots` reach, with True as it is entered, and with False as it is left.

    With `last_first`, a block's jumps are followed before the way on from it.
    """
    seen: set[int] = set()
    pending = [(root, True) for root in roots][::-1]
    while pending:
        number, entering = pending.pop()
        if entering:
            if number in seen:
                continue
            seen.add(number)
            pending.append((number, False))
            pending += [(each, True) for each in blocks[number].successors[:: 1 if last_first else -1]]
        yield number, entering


def _blocks(steps: Sequence[Step[R]]) -> list[Block]:
    cuts = {0, len(steps)}
    for index, step in enumerate(steps):
        if step.jumps or not step.continues:
            cuts.update((index + 1, *step.jumps))
    runs = [range(*bounds) for bounds in itertools.pairwise(sorted(cut for cut in cuts if cut <= len(steps)))]
    numbers = {run.start: number for number, run in enumerate(runs)}
    successors = []
    predecessors: list[list[int]] = [[] for _ in runs]
    for number, run in enumerate(runs):
        last = steps[run[-1]]
        starts = dict.fromkeys((run.stop, *last.jumps) if last.continues else last.jumps)
        successors.append(tuple(numbers[start] for start in starts if start in numbers))
        for successor in successors[-1]:
            predecessors[successor].append(number)
    return list(map(Block, runs, successors, map(tuple, predecessors)))
