"""One function's statements, bound to the spec and described as a `Program`."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import SourceError
from asmgen.gcn.binding import Bound, Cell, binder
from asmgen.gcn.meaning import find_label, resolve
from asmgen.gcn.operands import Symbol
from asmgen.gcn.passes.machine import FILES, Machine, Usage
from asmgen.gcn.passes.operations import COUNTERS, EXEC, depends_on_its_address, operation, traits
from asmgen.gcn.structure import DATA_SIZES, sections
from asmgen.ir import Directive, Instruction, Label, Module, Statement
from asmgen.passes import HARDWARE, Op, Program, Span
from asmgen.spec import Mismatch


@dataclass(frozen=True)
class Body:
    """`statements` are a run of `module.expanded`, in any order that they have since been given."""

    module: Module
    statements: Sequence[Statement]
    machine: Machine
    is_kernel: bool

    @functools.cached_property
    def bounds(self) -> dict[Instruction, Bound]:
        """Each instruction's binding. Code whose registers the operands don't show is refused."""
        bind = binder(self.machine.target, self.machine.wave).bind
        bounds = {}
        for statement in self.statements:
            if isinstance(statement, Instruction):
                try:
                    bounds[statement] = bind(resolve(statement, self.module))
                except Mismatch as mismatch:
                    raise SourceError(mismatch.at(statement.location, str(statement))) from None
                if bounds[statement].is_a("relative"):
                    raise _refusal(statement, "which registers m0 picks", "index through LDS or a select")
            elif (
                isinstance(statement, Directive) and statement.name in DATA_SIZES and self._is_code(statement)
            ):
                raise _refusal(statement, "what this raw word does", "write it as an instruction")
        return bounds

    def _is_code(self, statement: Statement) -> bool:
        position, names = self.module.position, sections(self.module)
        return names[position(statement)] == names[position(self.statements[0])]

    @functools.cached_property
    def named(self) -> Usage:
        """How far into each file the hardware registers that are named reach."""
        tops: dict[str, int] = Counter()
        for bound in set(self.bounds.values()):
            for operand in bound.all_operands:
                for file, number in operand.cells[-1:]:
                    tops[file] = max(tops[file], number + 1)
        return Usage(tops["v"], tops["a"], tops["s"])

    def program(self, callee: Usage | None) -> Program:
        """The instructions, and last an operation that stands for whatever follows them."""
        writers = Counter(cell for bound in self.bounds.values() for cell in bound.writes if cell.is_virtual)
        written_once = {cell for cell, count in writers.items() if count == 1}
        ops = [operation(i, bound, self.machine.wave, written_once) for i, bound in self.bounds.items()]
        spans = (span for op in ops for span in op.reads + op.writes if span.name == HARDWARE)
        cells = sorted({cell for span in spans if span.file in FILES for cell in span.cells})
        # Any hardware register that is named may be an argument or a result.
        named = tuple(Span(*cell, all_lanes=True) for cell in cells)
        places = self._places()
        for index, (instruction, bound) in enumerate(self.bounds.items()):
            flow, op = traits(bound.variant).flow, ops[index]
            if flow == "call":
                sizes = {file: callee.of(file) if callee else self.machine.sizes[file] for file in FILES}
                lost = [Span(file, HARDWARE, 0, size, all_lanes=True) for file, size in sizes.items() if size]
                ops[index] = op._replace(reads=op.reads + named, writes=(*op.writes, *lost))
            elif flow == "return" and not self.is_kernel:
                ops[index] = op._replace(reads=op.reads + named)
            elif flow not in (None, "exit"):
                ops[index] = op._replace(jumps=(self._destination(instruction, bound, places),))
            elif depends_on_its_address(bound):
                ops[index] = op._replace(fixed=True)
            elif bound.clause_length:
                members = slice(index + 1, index + 1 + bound.clause_length)
                ops[members] = [member._replace(fixed=True) for member in ops[members]]
        ops = self._with_waits_kept(ops)
        if ops:
            ops.append(Op(self.statements[-1], named, continues=False, fixed=True))
        # A matrix instruction takes its operands from every lane, so it is of use only in a full wave.
        is_full = self.is_kernel and any(op.unit == "matrix" for op in ops)
        return Program(ops, Span(*EXEC, size=self.machine.wave // 32), is_full)

    def _places(self) -> dict[Label | None, int]:
        places: dict[Label | None, int] = {}
        count = 0
        for statement in self.statements:
            count += isinstance(statement, Instruction)
            if isinstance(statement, Label):
                places[statement] = count
        return places

    def _destination(self, instruction: Instruction, bound: Bound, places: dict[Label | None, int]) -> int:
        for value in (operand.value for operand in bound.operands):
            if isinstance(value, Symbol) and not value.addend:
                label = find_label(self.module, instruction, value.name)
                if label in places:
                    return places[label]
        raise _refusal(instruction, "where this leads", "branch to a label in the same function")

    def _with_waits_kept(self, ops: list[Op]) -> list[Op]:
        """Tie to the written waits all that they may be there for, so that each still does its job."""
        bounds = list(self.bounds.values())
        waits = [bound for bound in bounds if traits(bound.variant).waits]
        if not waits:
            return ops
        # A wait that lets some operations go on counts on their order.
        is_counting = any(wait.operands or any(wait.options.values()) for wait in waits)
        loaded: set[Cell] = set()
        lent: set[Cell] = set()
        for bound in bounds:
            if traits(bound.variant).counters:
                loaded |= bound.writes
                lent.update(cell for operand in bound.operands for cell in operand.cells)
        tied = []
        for op, bound in zip(ops, bounds, strict=True):
            if is_counting and (counters := traits(bound.variant).counters):
                op = op._replace(changes=op.changes + counters)
            if not (loaded.isdisjoint(bound.reads) and lent.isdisjoint(bound.writes)):
                op = op._replace(observes=(*op.observes, COUNTERS))
            tied.append(op)
        return tied


def _refusal(statement: Statement, unknown: str, cure: str) -> SourceError:
    message = f"registers can't be allocated nor instructions moved without knowing {unknown}"
    return SourceError(
        Diagnostic("error", "opaque", message, statement.location, (), (cure,), str(statement))
    )
