"""The waits that are better off, or only possible, ahead of the instructions that need them."""

from __future__ import annotations

from collections.abc import Iterator

from asmgen.gcn.binding import Cell
from asmgen.gcn.operands import Literal
from asmgen.gcn.waits.code import Code
from asmgen.gcn.waits.counters import Early

_SLOW_COUNTER = "vmcnt"
_LONGEST_CLAUSE = 64


def early_waits(code: Code) -> dict[int, Early]:
    """The nodes that should wait on behalf of later ones."""
    found = dict(_before_loops(code))
    runs = [*_clauses(code), *[run for run, _ in code.rigid if run and _follows_a_getpc(code, run)]]
    for run in runs:
        found[run.start - 1] = Early(up_to_a_wait(code, run))
    return found


def up_to_a_wait(code: Code, run: range) -> range:
    """The start of `run` that has no wait of its own and no branch."""
    stops = (n for n in run if code.operations[n].limits or "unit:control" in code.operations[n].traits)
    return range(run.start, next(stops, run.stop))


def _follows_a_getpc(code: Code, run: range) -> bool:
    return "program_counter" in code.operations[run.start - 1].traits


def _clauses(code: Code) -> Iterator[range]:
    """The members of each `s_clause`, which a wait among them would end."""
    for node in code.having("clause"):
        bound = code.operations[node].bound
        if bound and isinstance(length := bound.operands[0].value, Literal):
            yield range(node + 1, min(node + 2 + int(length.value) % _LONGEST_CLAUSE, len(code.operations)))


def _before_loops(code: Code) -> Iterator[tuple[int, Early]]:
    """In a loop, a wait for a load from outside would hold up the loop's own accesses on every turn.

    That is no loss if the loop waits for its own loads anyway.
    """
    for header, body in _loops(code):
        nodes = [node for block in body for node in code.blocks[block].steps]
        loaded: set[Cell] = set()
        used: set[Cell] = set()
        has_accesses = False
        for node in nodes:
            operation = code.operations[node]
            used |= operation.reads
            if any(queue.counter == _SLOW_COUNTER for queue in operation.queues):
                has_accesses = True
                loaded |= operation.writes
        if has_accesses and loaded.isdisjoint(used):
            consumers = [node for node in nodes if "barrier" not in code.operations[node].traits]
            for before in set(code.blocks[header].predecessors) - body:
                last = code.blocks[before].steps[-1]
                if not code.operations[last].states or "flow:jump" in code.operations[last].traits:
                    yield last, Early(consumers, _SLOW_COUNTER)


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
