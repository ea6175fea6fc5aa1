"""The waits that are better off, or only possible, ahead of the instructions that need them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from asmgen.gcn.binding import Cell
from asmgen.gcn.waits.code import Code
from asmgen.gcn.waits.counters import Early, Wait
from asmgen.passes.loops import find_loops, reverse_postorder

_SLOW_COUNTER = "vmcnt"


def before_runs(code: Code) -> dict[int, Early]:
    """The first instruction of a clause, or of the making of an address, waits on behalf of the rest."""
    return {run.start - 1: Early(up_to_a_wait(code, run)) for run in (*_clauses(code), *code.relative)}


def up_to_a_wait(code: Code, run: range) -> range:
    """The start of `run` that has no wait of its own and no branch."""
    stops = (n for n in run if code.operations[n].limits or "unit:control" in code.operations[n].traits)
    return range(run.start, next(stops, run.stop))


def _clauses(code: Code) -> Iterator[range]:
    """The members of each `s_clause`, which a wait among them would end."""
    for node in code.having("clause"):
        bound = code.operations[node].bound
        if bound and bound.clause_length:
            yield range(node + 1, min(node + 1 + bound.clause_length, len(code.operations)))


def before_loops(code: Code, waits: Sequence[Wait]) -> dict[int, Early]:
    """In a loop, a wait for a load from outside would hold up the loop's own accesses on every turn.

    So those of `waits` move to the way in, unless the loop waits for its own loads anyway.
    """
    needy = {wait.consumer for wait in waits if wait.counter == _SLOW_COUNTER and isinstance(wait.held, Cell)}
    found = {}
    order = reverse_postorder(code.blocks, *range(len(code.blocks))) if needy else {}
    for header, _, body, _, _ in find_loops(code.blocks, order):
        nodes = [node for block in body for node in code.blocks[block].steps]
        operations = [code.operations[node] for node in nodes]
        accesses = [each for each in operations if f"counts:{_SLOW_COUNTER}" in each.traits]
        loaded = {cell for access in accesses for cell in access.writes}
        consumers = sorted(needy.intersection(nodes))
        if consumers and accesses and all(loaded.isdisjoint(each.reads) for each in operations):
            for before in set(code.blocks[header].predecessors) - body:
                last = code.blocks[before].steps[-1]
                if not code.operations[last].states or "flow:jump" in code.operations[last].traits:
                    found[last] = Early(consumers, _SLOW_COUNTER)
    return found
