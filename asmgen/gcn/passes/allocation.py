"""Allocates one function's registers, and writes its instructions again with them."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from typing import NamedTuple

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AllocationError
from asmgen.gcn.operands import Symbol
from asmgen.gcn.passes.body import Body
from asmgen.gcn.passes.machine import FILES, Limits, Usage
from asmgen.gcn.passes.operations import traits
from asmgen.gcn.syntax.scanner import Scanner, margins
from asmgen.gcn.virtual import Virtual, recognised
from asmgen.ir import Instruction, Statement
from asmgen.ir.operands import weave
from asmgen.ir.splice import remains
from asmgen.passes import HARDWARE, Allocator, File, Span

_VIRTUAL = re.compile(r"(?<![\w)])%[vsa]\w*(?:\[[\d:]+\])?", re.ASCII)


class Allocated(NamedTuple):
    """`statements` with hardware registers only, what they `use`, and how many `waves` fit on a SIMD."""

    statements: tuple[Statement, ...]
    usage: Usage
    waves: int


def allocated(body: Body, limits: Limits) -> Allocated:
    program = body.program(limits.callee)
    allocator = Allocator(program)
    used = dict(zip("vas", body.named, strict=True))
    for name in FILES:
        virtual = [span for span in program.spans.get(name, ()) if span.name != HARDWARE]
        file = body.machine.file(name, limits, Usage(*used.values()), body.is_kernel)
        if body.is_kernel and used[name] > file.limit:
            raise _pinned_too_high(body, file)
        try:
            if virtual:
                allocator.allocate(file)
        except AllocationError as error:
            raise (error if limits.callee else _blaming_calls(body, error)) from None
        used[name] = max([used[name], *[allocator.home(span) + span.size for span in virtual]])
    usage = Usage(*map(max, used.values(), limits.callee or Usage()))
    idle = {op.statement for op in program.ops if allocator.is_idle(op)}
    return Allocated(tuple(_rewritten(body, allocator, idle)), usage, body.machine.occupancy(usage))


def _pinned_too_high(body: Body, file: File) -> AllocationError:
    instruction, cell = next(
        (instruction, cell)
        for instruction, bound in body.bounds.items()
        for operand in bound.all_operands
        for cell in operand.cells
        if cell.file == file.name and cell.number >= file.limit
    )
    message = f"{cell} is pinned here, and only {file.limit} {file.name} registers can be used {file.reason}"
    cure = "pin a lower register, or raise the limit"
    return AllocationError(Diagnostic("error", "registers", message, instruction.location, notes=(cure,)))


def _blaming_calls(body: Body, error: AllocationError) -> AllocationError:
    if not any(traits(bound.variant).flow == "call" for bound in body.bounds.values()):
        return error
    first, *others = error.diagnostics
    note = "a call is taken to overwrite every register, unless the limits say what its callee uses"
    return AllocationError(dataclasses.replace(first, notes=(*first.notes, note)), *others)


def _rewritten(body: Body, allocator: Allocator, idle: set[Statement]) -> Iterator[Statement]:
    scanner = Scanner()
    spelt: dict[str, str] = {}

    def placed(found: re.Match[str]) -> str:
        if found[0] not in spelt:
            value = recognised(Symbol(found[0]))
            if not isinstance(value, Virtual) or (value.file, value.name) not in allocator.homes:
                return found[0]  # The remainder by a symbol, as in `rows %step`.
            first = allocator.home(Span(value.file, value.name, value.first))
            index = first if value.count == 1 else f"[{first}:{first + value.count - 1}]"
            spelt[found[0]] = f"{value.file}{index}"
        return spelt[found[0]]

    for statement in body.statements:
        if statement in idle:
            before, after = margins(statement)
            if (before + after).strip():
                yield remains(statement, before, after)
        elif is_virtual(statement):
            parts = [_VIRTUAL.sub(placed, part) for part in statement.parts()]
            yield from scanner.scan(weave(statement.gaps, parts), "", statement.origin)
        else:
            yield statement


def is_virtual(statement: Statement) -> bool:
    """Whether `statement` is an instruction that names a virtual register."""
    return isinstance(statement, Instruction) and any(
        _VIRTUAL.search(each.text) for each in statement.operands
    )
