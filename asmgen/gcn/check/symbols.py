"""Labels and symbols: each that an instruction names must be defined, and a label only once."""

from __future__ import annotations

from collections.abc import Iterator

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.spelling import did_you_mean
from asmgen.core.targets import Target
from asmgen.gcn.binding import BoundOperand, bind_module
from asmgen.gcn.check.findings import error
from asmgen.gcn.meaning import find_label, program, undefined_behind
from asmgen.gcn.nodes import Assignment
from asmgen.gcn.operands import Relocatable, Symbol, Value
from asmgen.gcn.syntax.program import ASSIGNMENTS
from asmgen.gcn.syntax.tokens import is_local_reference, unquoted
from asmgen.gcn.virtual import Virtual
from asmgen.ir import Directive, Instruction, Label, Module, Statement

_DECLARATIONS = (".extern", ".globl", ".global", ".weak", ".comm", ".common", ".lcomm", ".amdgpu_lds")
_MOST_HINTS = 50
_MOST_CANDIDATES = 2000


def check_symbols(module: Module, target: Target) -> Iterator[Diagnostic]:
    yield from _redefinitions(module)
    names = _Names(module)
    for instruction, bound in bind_module(module, target, strict=False).items():
        for operand in bound.all_operands:
            if isinstance(operand.value, Virtual):
                cure = "give it a register by hand, or have gcn.Builder allocate one"
                yield error("register", instruction, f"{operand.value.name} is a virtual register", cure)
            elif isinstance(operand.value, Symbol | Relocatable):
                yield from names.undefined(instruction, operand)


def names_in(value: Value) -> tuple[str, ...]:
    """The symbols in `value` that had no number where it was written."""
    written = (
        (value.name,) if isinstance(value, Symbol) else value.names if isinstance(value, Relocatable) else ()
    )
    return tuple(unquoted(name).partition("@")[0] for name in written)


def _redefinitions(module: Module) -> Iterator[Diagnostic]:
    labels: dict[str, Statement] = {}
    for statement in module.expanded:
        name = _defined_by(statement)
        if name is None or name.isdecimal():
            continue
        if first := labels.get(name):
            is_repeated = first.location[:3] == statement.location[:3]
            cure = (
                r"in a macro, add \@ to its name; or use a number, as in `1:`"
                if is_repeated
                else "rename one"
            )
            yield error("duplicate", statement, f"the label {name} is already defined", cure, related=[first])
        elif isinstance(statement, Label):
            labels[name] = statement


def _defined_by(statement: Statement) -> str | None:
    if isinstance(statement, Label | Assignment):
        return unquoted(statement.name)
    if isinstance(statement, Directive) and statement.name.lower() in ASSIGNMENTS:
        return unquoted(statement.operands[0].text)
    return None


class _Names:
    """What a module defines, and what it declares that another will."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._symbols = program(module).symbols
        self._declared = {
            unquoted(operand.text)
            for statement in module.expanded
            if isinstance(statement, Directive) and statement.name.lower() in _DECLARATIONS
            for operand in statement.operands
        }
        self._hints: dict[str, str] = {}

    def undefined(self, instruction: Instruction, operand: BoundOperand) -> Iterator[Diagnostic]:
        is_label = operand.kind.name == "label"
        # A relocation asks the linker for the name, so that need not be defined here.
        if not is_label and "@" in str(operand.value):
            return
        for name in names_in(operand.value):
            if is_local_reference(name):
                if find_label(self._module, instruction, name) is None:
                    where = "above" if name.endswith("b") else "below"
                    yield error(
                        "undeclared", instruction, f"there is no label {name[:-1]}: {where} this line"
                    )
                continue
            missing = undefined_behind(self._module, instruction, name)
            if missing and (is_label or missing not in self._declared):
                what = "label" if is_label else "register or symbol"
                notes = [f"{name} depends on it"] if missing != name else []
                yield error(
                    "undeclared", instruction, f"there is no {what} {missing}{self._hint(missing)}", *notes
                )

    def _hint(self, name: str) -> str:
        if name not in self._hints and len(self._hints) < _MOST_HINTS:
            self._hints[name] = did_you_mean(name, self._symbols.names()[:_MOST_CANDIDATES])
        return self._hints.get(name, "")
