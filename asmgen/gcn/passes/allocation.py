"""Allocates one function's registers, and writes its instructions again with them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from asmgen.gcn.operands import Symbol
from asmgen.gcn.passes.body import Body
from asmgen.gcn.passes.machine import FILES, Limits, Usage
from asmgen.gcn.syntax.scanner import Scanner, margins
from asmgen.gcn.virtual import Virtual, recognised
from asmgen.ir import Instruction, Statement, Trivia
from asmgen.ir.operands import weave
from asmgen.passes import HARDWARE, Allocator, Span

_VIRTUAL = re.compile(r"%[vsa]\w*(?:\[[\d:]+\])?", re.ASCII)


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
        if virtual:
            allocator.allocate(file)
        used[name] = max([used[name], *[allocator.home(span) + span.size for span in virtual]])
    usage = Usage(*map(max, used.values(), limits.callee or Usage()))
    idle = {op.statement for op in program.ops if allocator.is_idle(op)}
    return Allocated(tuple(_rewritten(body, allocator, idle)), usage, body.machine.occupancy(usage))


def _rewritten(body: Body, allocator: Allocator, idle: set[Statement]) -> Iterator[Statement]:
    scanner = Scanner()
    spelt: dict[str, str] = {}

    def placed(found: re.Match[str]) -> str:
        if found[0] not in spelt:
            value = recognised(Symbol(found[0]))
            assert isinstance(value, Virtual)
            first = allocator.home(Span(value.file, value.name, value.first))
            index = first if value.count == 1 else f"[{first}:{first + value.count - 1}]"
            spelt[found[0]] = f"{value.file}{index}"
        return spelt[found[0]]

    for statement in body.statements:
        if statement in idle:
            before, after = margins(statement)
            if (before + after).strip():
                yield Trivia((before + after.lstrip(" \t"),), statement.origin)
        elif isinstance(statement, Instruction) and has_virtual(body, statement):
            parts = [_VIRTUAL.sub(placed, part) for part in statement.parts()]
            yield from scanner.scan(weave(statement.gaps, parts), "", statement.origin)
        else:
            yield statement


def has_virtual(body: Body, instruction: Instruction) -> bool:
    return any(isinstance(operand.value, Virtual) for operand in body.bounds[instruction].all_operands)
