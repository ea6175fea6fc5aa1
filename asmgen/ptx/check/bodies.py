"""What a walk gathers about one function's body, and the warnings that come of following its flow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from asmgen.ir import Instruction, Statement
from asmgen.passes import FlowGraph, Step, unwritten_reads
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.nodes import FunctionHeader
from asmgen.ptx.resolve import Accesses, Symbol
from asmgen.spec import Variant

_ENDINGS = frozenset({"branch", "return", "exit"})


@dataclass(slots=True)
class Body:
    """`steps` and `variants` run beside `instructions`. Jumps are filled in by `check_flow`.

    `labels` gives the instruction that follows each, and `branches` what each branch names.
    `lists` has the labels in each .branchtargets.
    """

    header: FunctionHeader
    instructions: list[Instruction] = field(default_factory=list)
    variants: list[Variant | None] = field(default_factory=list)
    steps: list[Step[Symbol]] = field(default_factory=list)
    labels: dict[Statement | None, int] = field(default_factory=dict)
    branches: dict[int, Sequence[Symbol]] = field(default_factory=dict)
    lists: dict[Statement | None, list[Symbol]] = field(default_factory=dict)

    def add(
        self, instruction: Instruction, variant: Variant | None, touched: Accesses, symbols: Sequence[Symbol]
    ) -> None:
        if symbols:
            self.branches[len(self.steps)] = symbols
        continues = instruction.guard is not None or not _is_ending(variant)
        self.steps.append(Step(*touched, (), continues))
        self.instructions.append(instruction)
        self.variants.append(variant)


def check_flow(body: Body, findings: Findings) -> None:
    """Warn of code that can't run, and of reads that no write comes before."""
    is_sure = _link(body)
    if not is_sure:
        return
    graph = FlowGraph(body.steps)
    for run in graph.unreachable():
        # Compilers close each block with a branch, return or trap, whether or not it can be reached.
        first = next((index for index in run if not _is_ending(body.variants[index])), None)
        if first is not None:
            cause = body.instructions[run.start - 1]
            note = f"line {cause.line} never goes on, and no branch that can run leads here"
            findings.warning(
                "unreachable", body.instructions[first], "this code can never run", note, related=[cause]
            )
    _warn_of_unwritten(body, graph, findings)


def _is_ending(variant: Variant | None) -> bool:
    return variant is not None and not _ENDINGS.isdisjoint(variant.subjects("flow"))


def _link(body: Body) -> bool:
    """Turn the labels that branches name into jumps. False if some branch leads nowhere that is known."""
    for index, variant in enumerate(body.variants):
        if variant is None and index not in body.branches:
            continue
        if (
            variant is None
            or (not body.steps[index].continues or body.instructions[index].guard)
            and "branch" in variant.subjects("flow")
        ):
            symbols = body.branches.get(index, ())
            labels = [label for s in symbols for label in body.lists.get(s.statement, [s])]
            jumps = tuple(body.labels[label.statement] for label in labels if label.statement in body.labels)
            if variant is not None and (not jumps or len(jumps) < len(labels)):
                return False
            body.steps[index] = body.steps[index]._replace(jumps=jumps)
    return True


def _warn_of_unwritten(body: Body, graph: FlowGraph[Symbol], findings: Findings) -> None:
    reported: set[Symbol] = set()
    for index, symbol in unwritten_reads(graph):
        if symbol.special or (symbol.is_parameter and not symbol.is_result) or symbol.depth == 0:
            continue
        if symbol not in reported and body.variants[index] is not None:
            reported.add(symbol)
            message = f"{symbol.name} is read before anything has written it"
            findings.warning(
                "uninitialized",
                body.instructions[index],
                message,
                "give it a value first",
                part=symbol.name,
                related=[symbol.statement],
            )
