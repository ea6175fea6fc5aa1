"""Finds the reads of registers that nothing can have written.

Invariant: a read is reported if and only if it can run, and no path from the start to it writes or
updates its register. A register that is set on only some paths is left alone, since the conditions
of two branches are often tied in a way that a flow graph does not show.

One depth-first search clears nearly every read, as the path that it came by has the write. Only the
registers of the other reads go through the data-flow equations, so the cost stays close to linear.
"""

from __future__ import annotations

from typing import NamedTuple

from asmgen.passes.flow import FlowGraph, R


class _Read(NamedTuple):
    step: int
    block: int


def unwritten_reads(graph: FlowGraph[R]) -> list[tuple[int, R]]:
    """Each such read, as its step and its register, in the order of the steps."""
    suspects = _unwritten_on_one_path(graph)
    bits = {register: 1 << place for place, register in enumerate(dict.fromkeys(r for _, r in suspects))}
    written = _written_on_any_path(graph, bits) if bits else []
    found = [(read.step, register) for read, register in suspects if not written[read.block] & bits[register]]
    return sorted(found, key=lambda pair: pair[0])


def _unwritten_on_one_path(graph: FlowGraph[R]) -> list[tuple[_Read, R]]:
    suspects = []
    written: set[R] = set()
    added: list[list[R]] = []
    for number, entering in graph.search():
        if not entering:
            written.difference_update(added.pop())
            continue
        added.append(fresh := [])
        for index in graph.blocks[number].steps:
            reads, writes, updates, _, _ = graph.steps[index]
            if not written.issuperset(reads):
                suspects += [(_Read(index, number), r) for r in dict.fromkeys(reads) if r not in written]
            for register in writes + updates:
                if register not in written:
                    written.add(register)
                    fresh.append(register)
    return suspects


def _written_on_any_path(graph: FlowGraph[R], bits: dict[R, int]) -> list[int]:
    """For the start of each block, the `bits` of the registers that may have been written."""
    own = [0] * len(graph.blocks)
    for number in graph.order:
        for step in map(graph.steps.__getitem__, graph.blocks[number].steps):
            for register in step.writes + step.updates:
                own[number] |= bits.get(register, 0)
    written = [0] * len(graph.blocks)
    changed = True
    while changed:
        changed = False
        for number in graph.order:
            after = written[number] | own[number]
            for successor in graph.blocks[number].successors:
                if after & ~written[successor]:
                    written[successor] |= after
                    changed = True
    return written
