"""Kernel descriptors: the `.amdhsa_kernel` blocks, which tell the hardware how to start each kernel."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from asmgen.gcn.meaning import evaluate
from asmgen.gcn.syntax.tokens import Mistake, unquoted
from asmgen.ir import Directive, Module

PREFIX = ".amdhsa_"

ACCUMULATOR_STEP = 4
"""The AGPRs start at a multiple of this, in the pool that they share with the VGPRs."""


@dataclass(frozen=True, slots=True)
class Descriptor:
    """One kernel's block, which `statement` opens. Fields are named without their `.amdhsa_`.

    `statements` has each field that is written, and `values` each of those that comes to a number.
    """

    name: str
    statement: Directive
    statements: Mapping[str, Directive]
    values: Mapping[str, int]


def descriptors(module: Module) -> Mapping[str, Descriptor]:
    """The descriptor of each kernel, by the kernel's name."""
    return module.derived(_read)


def _read(module: Module) -> dict[str, Descriptor]:
    found = {}
    opening: Directive | None = None
    fields: dict[str, Directive] = {}
    for statement in module.expanded:
        if not isinstance(statement, Directive):
            continue
        if statement.name == ".amdhsa_kernel":
            if opening:
                break
            opening, fields = statement, {}
        elif opening and statement.name == ".end_amdhsa_kernel":
            descriptor = _descriptor(module, opening, fields)
            found[descriptor.name], opening = descriptor, None
        elif opening and statement.name.startswith(PREFIX):
            fields[statement.name.removeprefix(PREFIX)] = statement
    if opening:
        mistake = Mistake("this .amdhsa_kernel has no .end_amdhsa_kernel", code="truncated")
        raise mistake.at(opening.location, opening.text)
    return found


def _descriptor(module: Module, opening: Directive, fields: dict[str, Directive]) -> Descriptor:
    for statement in (opening, *fields.values()):
        if len(statement.operands) != 1:
            wanted = "the kernel's name" if statement is opening else "one value"
            raise Mistake(f"{statement.name} takes {wanted}").at(statement.location, statement.text)
    values = {name: evaluate(module, field, field.operands[0]) for name, field in fields.items()}
    known = {name: value for name, value in values.items() if value is not None}
    return Descriptor(unquoted(opening.operands[0].text), opening, fields, known)
