"""One walk through a module, which hands each statement to the rules for it."""

from __future__ import annotations

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.targets import Target
from asmgen.ir import Instruction, Module
from asmgen.ptx import structure
from asmgen.ptx.resolve import Binder, Names
from asmgen.spec import InstructionSet, Mismatch, instruction_set


def check(
    module: Module, target: Target | None = None, isa: InstructionSet | None = None
) -> list[Diagnostic]:
    """All that is wrong with `module`, for `target` or else its own."""
    isa = isa or instruction_set("ptx")
    names = Names(isa)
    binder = Binder(isa, target or module.target, structure.version(module))
    found = []
    for statement in names.walk(module.statements):
        if isinstance(statement, Instruction):
            try:
                binder.variant(statement, names)
            except Mismatch as mismatch:
                found.append(mismatch.at(statement.location, str(statement)))
    return found
