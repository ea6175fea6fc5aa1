"""Tells the accesses to LDS that their author waits for, in a way of their own, from those that nothing does.

A pipelined kernel reads one buffer while loads into another are in flight, and no analysis of registers can
see that the two differ. So a load is `paced` if a written wait completes it, LDS is read after that wait,
and no loop can issue it over and over without such a wait. Then only an access that is `early`, before any
such wait, may have to wait for it. It surely must if it is `unfed`: nothing else has written LDS either.

And a write may cross a barrier that is `repeated`: a full wait and another barrier come before any read.
"""

from __future__ import annotations

import bisect
import functools
from collections.abc import Callable, Iterable, Sequence

from asmgen.gcn.waits.code import Code
from asmgen.gcn.waits.operations import Queue, capacities


def with_pacing(code: Code) -> Code:
    """`code` with the traits `paced`, `early`, `unfed` and `repeated`."""
    loads, barriers = code.having("direct"), code.having("barrier")
    if not loads and not barriers:
        return code
    walker = _Walker(code)
    code = code.marking(_repeated(code, walker, barriers), "repeated")
    return _with_loads(code, walker, loads) if loads else code


def _repeated(code: Code, walker: _Walker, barriers: list[int]) -> set[int]:
    ends = [block.steps[-1] for block in code.blocks if not block.successors]
    reads = code.having("reads:lds") + ends
    drains, stops = set(code.having("drains:lgkmcnt")), set(barriers)
    unguarded = _reached(reads, lambda node: () if node in stops else walker.predecessors(node))
    exposed = _reached(
        reads + list(drains & unguarded),
        lambda node: [each for each in walker.predecessors(node) if each not in drains],
    )
    return stops - exposed


def _with_loads(code: Code, walker: _Walker, loads: list[int]) -> Code:
    queue = code.operations[loads[0]].queues[0]
    all_waits = [node for node, each in enumerate(code.operations) if queue.counter in each.limits]
    before_a_wait = _reached(all_waits, walker.predecessors)
    marks = sorted([*all_waits, *[block.steps[-1] for block in code.blocks]])
    landings = {load: _landings(code, walker, load, queue, before_a_wait, marks) for load in loads}
    waits: set[int] = set().union(*landings.values())
    accesses = code.having("lds_access")
    before_an_access = _reached(accesses, walker.predecessors)
    stops = {walker.block_of[wait] for wait in waits}

    @functools.cache
    def repeats_unwaited(block: int) -> bool:
        def onward(number: int) -> Iterable[int]:
            return () if number in stops else code.blocks[number].successors

        return block in _reached(onward(block), onward)

    paced = [
        load
        for load in loads
        if not before_an_access.isdisjoint(landings[load]) and not repeats_unwaited(walker.block_of[load])
    ]

    def before_any(ends: set[int]) -> set[int]:
        reached = _reached(_entries(code), lambda node: () if node in ends else walker.successors(node))
        return reached.intersection(accesses + code.having("barrier"))

    early, unfed = before_any(waits), before_any(waits | set(code.having("writes:lds")).difference(loads))
    return code.marking(paced, "paced").marking(early, "early").marking(unfed, "unfed")


def _entries(code: Code) -> list[int]:
    """Where a wave may start. The way into a label from above is no such place if a jump stands there."""
    starts = {function.statements[0] for function in code.module.functions.values()}

    def may_be_entered(nodes: Sequence[int]) -> bool:
        return any(code.operations[node].states or code.statements[node] in starts for node in nodes)

    return [
        block.steps[0]
        for block in code.blocks
        if block.steps[0] == 0 or (not block.predecessors and may_be_entered(block.steps))
    ]


class _Walker:
    """Walks `code` node by node."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self.block_of = [number for number, block in enumerate(code.blocks) for _ in block.steps]

    def successors(self, node: int) -> list[int]:
        blocks = self._code.blocks
        block = blocks[self.block_of[node]]
        return [node + 1] if node != block.steps[-1] else [blocks[n].steps[0] for n in block.successors]

    def predecessors(self, node: int) -> list[int]:
        blocks = self._code.blocks
        block = blocks[self.block_of[node]]
        return [node - 1] if node != block.steps[0] else [blocks[n].steps[-1] for n in block.predecessors]


def _landings(
    code: Code, walker: _Walker, load: int, queue: Queue, before_a_wait: set[int], marks: list[int]
) -> set[int]:
    """The waits that complete `load` on some path. `marks` are all the waits, and the ends of blocks."""
    found = set()
    most = capacities(code.operations[load].traits)[queue.counter]
    oldest: dict[int, int] = {}
    pending = [(node, 0) for node in walker.successors(load)]
    while pending:
        node, age = pending.pop()
        if age == most:
            node = marks[bisect.bisect_left(marks, node)]
        if node not in before_a_wait or oldest.get(node, -1) >= age:
            continue
        oldest[node] = age
        operation = code.operations[node]
        if operation.limits.get(queue.counter, most + 1) <= age:
            found.add(node)
        else:
            age = min(age + (queue in operation.queues), most)
            pending += [(successor, age) for successor in walker.successors(node)]
    return found


def _reached(starts: Iterable[int], onward: Callable[[int], Iterable[int]]) -> set[int]:
    pending = list(starts)
    reached = set(pending)
    while pending:
        new = [each for each in onward(pending.pop()) if each not in reached]
        reached.update(new)
        pending += new
    return reached
