"""Which registers hold a value that may yet be read.

Invariant: a register is live at a point if and only if some path from there reads it before any
step `writes` it. An update keeps part of the old value, so it ends no life.

Each read is followed backwards until it meets a write, so the work is in proportion to the answer.
"""

from __future__ import annotations

from typing import Generic

from asmgen.passes.flow import FlowGraph, R


class Liveness(Generic[R]):
    """The registers that are live on the way into and out of each block of `graph`."""

    def __init__(self, graph: FlowGraph[R]) -> None:
        self.live_in: list[set[R]] = [set() for _ in graph.blocks]
        self.live_out: list[set[R]] = [set() for _ in graph.blocks]
        written: list[set[R]] = [set() for _ in graph.blocks]
        for number, block in enumerate(graph.blocks):
            for step in map(graph.steps.__getitem__, block.steps):
                self.live_in[number].update(read for read in step.reads if read not in written[number])
                written[number].update(step.writes)
        pending = [(number, register) for number, live in enumerate(self.live_in) for register in live]
        while pending:
            number, register = pending.pop()
            for before in graph.blocks[number].predecessors:
                self.live_out[before].add(register)
                if register not in written[before] and register not in self.live_in[before]:
                    self.live_in[before].add(register)
                    pending.append((before, register))
