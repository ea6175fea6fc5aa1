"""Which registers an instruction reads and writes."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from asmgen.ir import Function, Instruction, Name
from asmgen.ir.dialect import RegisterUsage
from asmgen.ptx.resolve.binder import Binder
from asmgen.ptx.resolve.names import Names, Symbol
from asmgen.spec import Mismatch, Variant, instruction_set


class Accesses(NamedTuple):
    """`updates` are the writes that may keep some of the old value: those under a guard, or of a part."""

    reads: tuple[Symbol, ...]
    writes: tuple[Symbol, ...]
    updates: tuple[Symbol, ...]


def accesses(instruction: Instruction, variant: Variant | None, names: Names) -> Accesses:
    """The registers of `instruction`. With no `variant` to go by, each may be both read and updated."""
    reads: list[Symbol] = []
    writes: list[Symbol] = []
    updates: list[Symbol] = []
    guard = instruction.guard
    if guard is not None:
        reads += [s for name in guard.names() if (s := names.find(name.text)) and s.sort.endswith("register")]
    for index, operand in enumerate(instruction.operands):
        role = variant.operands[index].role if variant else "inout"
        for name in (operand,) if isinstance(operand, Name) else operand.names():
            symbol = names.find(name.text)
            if symbol is None or not symbol.sort.endswith("register"):
                continue
            if role == "in" or role == "inout":
                reads.append(symbol)
            if role != "in":
                is_whole = variant and guard is None and role != "merge" and "." not in name.text
                (writes if is_whole else updates).append(symbol)
    return Accesses(tuple(reads), tuple(writes), tuple(updates))


def register_usage(function: Function) -> list[RegisterUsage]:
    """Each register that an instruction of `function` names, in the order of their first mention."""
    isa = instruction_set("ptx")
    names, binder = Names(isa), Binder(isa)
    mentions: dict[Symbol, tuple[list[Instruction], list[Instruction]]] = defaultdict(lambda: ([], []))
    for statement in names.walk(function.statements):
        if isinstance(statement, Instruction):
            try:
                variant = binder.variant(statement, names)
            except Mismatch:
                variant = None
            reads, writes, updates = accesses(statement, variant, names)
            for symbol in dict.fromkeys(writes + updates):
                mentions[symbol][0].append(statement)
            for symbol in dict.fromkeys(reads):
                mentions[symbol][1].append(statement)
    return [
        RegisterUsage(symbol.name, symbol.statement, tuple(definitions), tuple(uses))
        for symbol, (definitions, uses) in mentions.items()
    ]
