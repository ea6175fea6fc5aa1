"""Gathers a function's instructions as steps, and gives the warnings that come of following its flow."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from asmgen.ir import Directive, Instruction, Label, Statement
from asmgen.passes import FlowGraph, Step, unwritten_reads
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.resolve import Accesses, Symbol
from asmgen.spec import Variant


@functools.cache
def flow_of(variant: Variant | None) -> str | None:
    """Whether it is a `branch`, a `call`, a `return` or an `exit`."""
    return next(iter(variant.subjects("flow")), None) if variant else None


def _is_ending(variant: Variant | None) -> bool:
    return flow_of(variant) not in (None, "call")


class Body:
    """One function, given a statement at a time."""

    def __init__(self) -> None:
        self._instructions: list[Instruction] = []
        self._variants: list[Variant | None] = []
        self._steps: list[Step[Symbol]] = []
        self._branches: dict[int, Sequence[Symbol]] = {}
        self._places: dict[Statement | None, int] = {}
        self._lists: dict[Statement | None, Sequence[Symbol]] = {}

    def add_label(self, label: Label) -> None:
        self._places[label] = len(self._steps)

    def add_list(self, directive: Directive, labels: Sequence[Symbol]) -> None:
        self._lists[directive] = labels

    def add(
        self, instruction: Instruction, variant: Variant | None, touched: Accesses, named: Sequence[Symbol]
    ) -> None:
        """An instruction that is not understood may branch to any label that it has `named`."""
        if flow_of(variant) == "branch" or variant is None:
            self._branches[len(self._steps)] = named
        self._steps.append(Step(*touched, (), instruction.guard is not None or not _is_ending(variant)))
        self._instructions.append(instruction)
        self._variants.append(variant)

    def check(self, findings: Findings) -> None:
        """Warn of code that can't run, and of reads that no write comes before."""
        if self._link():
            graph = FlowGraph(self._steps)
            self._warn_of_unreachable(graph, findings)
            self._warn_of_unwritten(graph, findings)

    def _link(self) -> bool:
        """Turn labels into jumps. If a branch leads nowhere, the flow is unknown, and the answer False."""
        for index, named in self._branches.items():
            labels = [label for symbol in named for label in self._lists.get(symbol.statement, [symbol])]
            jumps = tuple(
                self._places[label.statement] for label in labels if label.statement in self._places
            )
            if self._variants[index] and not jumps:
                return False
            self._steps[index] = self._steps[index]._replace(jumps=jumps)
        return True

    def _warn_of_unreachable(self, graph: FlowGraph[Symbol], findings: Findings) -> None:
        for run in graph.unreachable():
            # Compilers close each block with a branch, return or trap, whether or not it can be reached.
            working = (self._instructions[index] for index in run if not _is_ending(self._variants[index]))
            if first := next(working, None):
                cause = self._instructions[run.start - 1]
                note = f"line {cause.line} never goes on, and no branch that can run leads here"
                findings.warning("unreachable", first, "this code can never run", note, related=[cause])

    def _warn_of_unwritten(self, graph: FlowGraph[Symbol], findings: Findings) -> None:
        reported: set[Symbol] = set()
        for index, symbol in unwritten_reads(graph):
            comes_from_outside = symbol.depth < 1 or (symbol.is_parameter and not symbol.is_result)
            if comes_from_outside or symbol in reported or self._variants[index] is None:
                continue
            reported.add(symbol)
            findings.warning(
                "uninitialized",
                self._instructions[index],
                f"{symbol.name} is read before anything has written it",
                "give it a value first",
                part=symbol.name,
                related=[symbol.statement],
            )
