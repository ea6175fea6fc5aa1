"""Gives a PTX function the fewest registers of each type."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator, Mapping

from asmgen.ir import Composite, Instruction, Module, Name, Operand, ScopeOpen, Statement
from asmgen.ir.splice import remains, spliced
from asmgen.passes import HARDWARE, Allocator, File, Span
from asmgen.ptx.nodes import Declaration
from asmgen.ptx.passes.body import Body, Bound, bodies
from asmgen.ptx.resolve import Symbol

_KEPT = "kept"


def allocate(module: Module) -> Module:
    """`module` with its registers reused and renamed, and without the copies that this makes idle.

    Vector registers and parameters keep their names. The result shows how many values are live at
    once, but ptxas allocates again, and makes much the same machine code.
    """
    found = list(bodies(module))
    text = str(module)
    stem = next(stem for count in itertools.count() if (stem := f"%{'r' * count}_") not in text)
    return spliced(module, [(body.function, list(_allocated(body, stem))) for body in found])


def _is_replaced(statement: Statement | None) -> bool:
    """Whether `statement` declares plain registers and nothing else."""
    return isinstance(statement, Declaration) and all(
        variable.space == "reg" and variable.vector == 1 and not variable.dimensions
        for variable in statement.variables
    )


def _allocated(body: Body, stem: str) -> Iterator[Statement]:
    spans: dict[Symbol, Span] = {}

    def span_of(symbol: Symbol) -> Span:
        if symbol.variable and symbol.depth > 0 and _is_replaced(symbol.statement):
            spans[symbol] = Span(symbol.variable.type, f"{symbol.name}#{len(spans)}")
        else:
            spans[symbol] = Span(_KEPT, HARDWARE, len(spans))
        return spans[symbol]

    program = body.program(span_of)
    allocator = Allocator(program)
    counts = {
        file: allocator.allocate(File(file, len(each)))
        for file, each in program.spans.items()
        if file != _KEPT
    }
    renamed = {
        symbol: f"{stem}{span.file}_{allocator.home(span)}"
        for symbol, span in spans.items()
        if span.file != _KEPT
    }
    idle = {op.statement for op in program.ops if allocator.is_idle(op)}
    bounds = {bound.instruction: bound for bound in body.bounds}
    dialect = body.function.module.dialect
    for statement in body.function.statements:
        if statement in idle or _is_replaced(statement):
            before, after = dialect.margins(statement)
            if (before + after).strip() or not before:
                yield remains(statement, before, after)
        elif isinstance(statement, Instruction):
            yield _rewritten(bounds[statement], renamed)
        else:
            yield statement
        if counts and isinstance(statement, ScopeOpen):
            lines = [f"\t.reg .{file} {stem}{file}_<{count}>;\n" for file, count in sorted(counts.items())]
            yield from dialect.parse_fragment("".join(lines), statement.origin)
            counts = {}


def _rewritten(bound: Bound, renamed: Mapping[Symbol, str]) -> Instruction:
    def rewrite(operand: Operand) -> Operand:
        if isinstance(operand, Composite):
            return type(operand)(tuple(map(rewrite, operand.items)), operand.gaps)
        symbol = bound.symbols.get(operand.text)
        if symbol is None or symbol not in renamed:
            return operand
        _, dot, selector = operand.text.partition(".")
        return Name(renamed[symbol] + dot + selector)

    instruction = bound.instruction
    guard = instruction.guard and rewrite(instruction.guard)
    return dataclasses.replace(instruction, operands=tuple(map(rewrite, instruction.operands)), guard=guard)
