"""The waits that are better off, or only possible, ahead of the instructions that need them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from asmgen.gcn.binding import Cell
from asmgen.gcn.operands import Literal
from asmgen.gcn.waits.code import Code
from asmgen.gcn.waits.counters import Early, Wait

_SLOW_COUNTER = "vmcnt"
_LONGEST_CLAUSE = 64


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
        if bound and isinstance(length := bound.operands[0].value, Literal):
            yield range(node + 1, min(node + 2 + int(length.value) % _LONGEST_CLAUSE, len(code.operations)))


def before_loops(code: Code, waits: Sequence[Wait]) -> dict[int, Early]:
    """In a loop, a wait for a load from outside would hold up the loop's own accesses on every turn.

    So those of `waits` move to the way in, unless the loop waits for its own loads anyway.
    """
    needy = {wait.consumer for wait in waits if wait.counter == _SLOW_COUNTER and isinstance(wait.held, Cell)}
    found = {}
    for header, body in _loops(code) if needy else ():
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


def _loops(code: Code) -> Iterator[tuple[int, set[int]]]:
    """Each block that a cycle leads back to, with the blocks on those cycles."""
    rank = _ranks(code)
    for header, block in enumerate(code.blocks):
        pending = [latch for latch in block.predecessors if rank[latch] >= rank[header]]
        body = {header} if pending else set()
        while pending:
            number = pending.pop()
            if number not in body and rank[number] > rank[header]:
                body.add(number)
                pending += code.blocks[number].predecessors
        if body:
            yield header, body


def _ranks(code: Code) -> dict[int, int]:
    """Numbers that rise along every edge but those that close a cycle."""
    finished: list[int] = []
    seen: set[int] = set()
    pending = [(number, True) for number in reversed(range(len(code.blocks)))]
    while pending:
        number, is_entering = pending.pop()
        if not is_entering:
            finished.append(number)
        elif number not in seen:
            seen.add(number)
            pending.append((number, False))
            pending += [(successor, True) for successor in code.blocks[number].successors]
    return {number: -place for place, number in enumerate(finished)}
