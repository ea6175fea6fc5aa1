"""Takes out of a flow graph the paths on which one test comes out in two ways.

Hand-written code often skips a load and later its wait, on the same comparison of the same registers.
So a block is copied for each set of outcomes that it can be reached with. An outcome is forgotten when
a register that it depends on is written, and to forget one is always safe.
"""

from __future__ import annotations

import collections
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asmgen.gcn.binding import Cell
from asmgen.gcn.operands import Value
from asmgen.gcn.waits.code import UNATTENDED, Code
from asmgen.gcn.waits.operations import Cells
from asmgen.passes.flow import Block

_SCC = Cell("scc", 0)
_MOST_COPIES = 4


class _Test(NamedTuple):
    name: str
    operands: tuple[Value, ...]
    cells: Cells


_Known = frozenset[tuple[_Test, bool]]
_Copy = tuple[int, _Known]


def feasible_blocks(code: Code) -> Sequence[Block]:
    """Blocks with every path that `code` can take, several of which may have the same steps."""
    tests = {number: test for number, block in enumerate(code.blocks) if (test := _test_of(code, block))}
    uses = collections.Counter(test for test, _ in tests.values())
    tests = {number: entry for number, entry in tests.items() if uses[entry[0]] > 1}
    if not tests:
        return code.blocks
    last_use = {test: number for number, (test, _) in tests.items()}
    onward: dict[_Copy, list[_Copy]] = {}
    reached: set[int] = set()
    for root in range(len(code.blocks)):
        pending: list[_Copy] = [] if root in reached else [(root, frozenset())]
        while pending:
            if (copy := pending.pop()) not in onward:
                reached.add(copy[0])
                onward[copy] = [
                    (successor, frozenset(fact for fact in known if successor <= last_use[fact[0]]))
                    for successor, known in _ways_on(code, copy, tests.get(copy[0]))
                ]
                pending += onward[copy]
            if len(onward) > _MOST_COPIES * len(code.blocks):
                return code.blocks
    return _as_blocks(code, onward)


def _test_of(code: Code, block: Block) -> tuple[_Test, bool] | None:
    """The comparison that `block` branches on, and the outcome with which it jumps."""
    branch = code.operations[block.steps[-1]]
    if (
        not branch.bound
        or branch.reads != {_SCC}
        or len(block.successors) != 2
        or UNATTENDED in branch.traits
    ):
        return None
    written: set[Cell] = set()
    for node in reversed(block.steps):
        each = code.operations[node]
        if _is_opaque(code, node):
            break
        if each.bound and _SCC in each.writes:
            if each.writes != {_SCC} or _SCC in each.reads or not written.isdisjoint(each.reads):
                break
            test = _Test(each.bound.name, tuple(operand.value for operand in each.bound.operands), each.reads)
            return test, str(branch.bound.variant.values["value"]) == "1"
        written |= each.writes
    return None


def _is_opaque(code: Code, node: int) -> bool:
    return not code.operations[node].traits.isdisjoint(("unknown", "calls", "relative"))


def _ways_on(code: Code, copy: _Copy, branch: tuple[_Test, bool] | None) -> Iterator[_Copy]:
    number, known = copy
    block = code.blocks[number]
    for node in block.steps if known else ():
        writes, is_opaque = code.operations[node].writes, _is_opaque(code, node)
        known = frozenset(fact for fact in known if not is_opaque and fact[0].cells.isdisjoint(writes))
    for successor in block.successors:
        if branch is None:
            yield successor, known
        elif (branch[0], not (outcome := branch[1] == (successor != number + 1))) not in known:
            yield successor, known | {(branch[0], outcome)}


def _as_blocks(code: Code, onward: dict[_Copy, list[_Copy]]) -> list[Block]:
    numbers = {copy: number for number, copy in enumerate(sorted(onward, key=lambda copy: copy[0]))}
    predecessors: dict[_Copy, list[int]] = {copy: [] for copy in numbers}
    for copy, number in numbers.items():
        for successor in onward[copy]:
            predecessors[successor].append(number)
    return [
        Block(
            code.blocks[copy[0]].steps,
            tuple(numbers[each] for each in onward[copy]),
            tuple(predecessors[copy]),
        )
        for copy in numbers
    ]
