"""Gathers a function's instructions as steps, and gives the findings that come of following its flow."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Iterator, Sequence

from asmgen.ir import Address, Directive, Instruction, Label, Statement, Trivia, Vector
from asmgen.passes import FlowGraph, Step, unwritten_reads
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.check.paths import Code, Line
from asmgen.ptx.check.synchronization import check_synchronization
from asmgen.ptx.nodes import FunctionHeader
from asmgen.ptx.resolve import Accesses, Names, Symbol
from asmgen.spec import Variant

_BYTES = frozenset({"b8", "u8", "s8"})
_IMPLICIT_DEFINITION = re.compile(r"// implicit-def: ([\w$%]+)")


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
        self._undefined: set[Symbol | None] = set()

    def add_comments(self, trivia: Trivia, names: Names) -> None:
        """LLVM notes in a comment each register that it leaves undefined on purpose."""
        self._undefined.update(map(names.find, _IMPLICIT_DEFINITION.findall(trivia.text)))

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

    def check(self, header: FunctionHeader, findings: Findings) -> None:
        """Report code that can't run, reads that no write comes before, and faults of synchronisation."""
        if self._link():
            graph = FlowGraph(self._steps)
            self._warn_of_unreachable(graph, findings)
            self._warn_of_unwritten(graph, findings)
            if len(variants := list(filter(None, self._variants))) == len(self._variants):
                lines = map(Line, self._instructions, variants, self._steps)
                check_synchronization(set(variants), lambda: Code(header, list(lines), graph), findings)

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
        by_step: dict[int, dict[str, Symbol]] = {}
        for index, symbol in unwritten_reads(graph):
            comes_from_outside = symbol.depth < 1 or (symbol.is_parameter and not symbol.is_result)
            if not comes_from_outside:
                by_step.setdefault(index, {})[symbol.name] = symbol
        reported = set(self._undefined)
        for index, unwritten in by_step.items():
            instruction = self._instructions[index]
            for name in _needed(instruction, self._variants[index], unwritten):
                if (symbol := unwritten[name]) not in reported:
                    reported.add(symbol)
                    message = f"{name} is read before anything has written it"
                    cure = "give it a value first"
                    findings.warning(
                        "uninitialized", instruction, message, cure, part=name, related=[symbol.statement]
                    )


def _needed(instruction: Instruction, variant: Variant | None, unwritten: Collection[str]) -> Iterator[str]:
    """The `unwritten` registers of an instruction, but for those that programs leave undefined on purpose.

    Those are a stored byte, which is how compilers copy padding and empty structs; some elements of a vector,
    which pad the others; and accumulators, since an instruction can be told to ignore what they hold.
    """
    if variant is None:
        return
    guard = [instruction.guard] if instruction.guard else []
    is_byte_store = variant.subjects("writes") and not _BYTES.isdisjoint(variant.opcode.split("."))
    operands = [
        operand
        for spec, operand in zip(variant.operands, instruction.operands, strict=True)
        if spec.is_read
        and not (spec.is_written and isinstance(operand, Vector))
        and not (is_byte_store and not isinstance(operand, Address))
    ]
    for operand in guard + operands:
        names = [name.text.partition(".")[0] for name in operand.names()]
        found = [name for name in names if name in unwritten]
        if not isinstance(operand, Vector):
            yield from found
        elif len(found) == len(operand.items):
            yield found[0]
