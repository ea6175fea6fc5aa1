"""Which operations of a straight run must stay in order, and how far apart they had better be.

Invariant: two operations that touch one register or one piece of state, with at least one of them
changing it, are joined by a chain of edges. So every order that respects the edges computes the same.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from asmgen.passes.program import Cell, Op

Distance = Callable[[Op, Op], int]
"""How many issue slots must lie between an operation and a later one that depends on it."""


def dependences(ops: Sequence[Op], distance: Distance | None = None) -> list[dict[int, int]]:
    """For each operation, those that must follow it, each with the slots after which it can issue."""
    followers: list[dict[int, int]] = [{} for _ in ops]
    writer: dict[Hashable, int] = {}
    readers: dict[Hashable, list[int]] = defaultdict(list)
    for index, op in enumerate(ops):
        reads = [cell for span in op.reads for cell in span.cells]
        writes = [cell for span in op.writes for cell in span.cells]
        if op.copy:
            _keep_joinable(op.reads[0].cells, op.writes[0].cells, writer, readers, followers)
        producers = {writer[cell] for cell in reads if cell in writer}
        earlier = producers | {writer[state] for state in op.observes if state in writer}
        for changed in (*writes, *op.changes):
            earlier.update(readers.pop(changed, ()))
            earlier.add(writer.get(changed, index))
            writer[changed] = index
        for read in (*reads, *op.observes):
            readers[read].append(index)
        earlier.discard(index)
        for before in earlier:
            slots = ops[before].latency if op.waits or before in producers else 0
            between = distance(ops[before], op) if distance else 0
            followers[before][index] = max(slots, between + 1) if between else slots
    return followers


def _keep_joinable(
    sources: Sequence[Cell],
    results: Sequence[Cell],
    writer: dict[Hashable, int],
    readers: dict[Hashable, list[int]],
    followers: list[dict[int, int]],
) -> None:
    """A copy can vanish only if the old value of its result is done with before its source is made."""
    for source, result in zip(sources, results, strict=True):
        for reader in readers.get(result, ()):
            if reader < writer.get(source, reader):
                followers[reader].setdefault(writer[source], 0)
