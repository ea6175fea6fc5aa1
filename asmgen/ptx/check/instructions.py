"""Checks one instruction: its guard, its names, and its form and operands, which the spec judges."""

from __future__ import annotations

from asmgen.core.dtypes import pred
from asmgen.ir import Address, Instruction, Name, Operand
from asmgen.ptx.check.advice import advise
from asmgen.ptx.check.findings import Findings, since
from asmgen.ptx.check.header import Header
from asmgen.ptx.check.misuses import component_misuse, literal_misuse, misuse, sampler_misuse, unified_misuse
from asmgen.ptx.check.undeclared import Undeclared
from asmgen.ptx.resolve import Binder, Names, Symbol, shape_of
from asmgen.ptx.resolve.shapes import UNKNOWN, is_keyword
from asmgen.spec import Mismatch, Shape, Variant

_UNIFIED = since("8.0", "sm_90")


class Instructions:
    """Checks each instruction among the `names` that are in scope at it.

    A `part` below is an index into the instruction's `parts()`, where the operands start at `first`.
    """

    def __init__(
        self, names: Names, binder: Binder, header: Header, undeclared: Undeclared, findings: Findings
    ) -> None:
        self._has_samplers = header.is_fragment or "texmode_independent" in header.options
        self._names = names
        self._binder = binder
        self._undeclared = undeclared
        self._findings = findings

    def check(self, instruction: Instruction) -> tuple[Variant | None, list[Symbol]]:
        """The variant of `instruction`, if it has one, and all that it names other than registers."""
        first = 1
        if instruction.guard is not None:
            self._check_guard(instruction, instruction.guard)
            first = 2
        shapes = []
        named: list[tuple[int, Symbol]] = []
        for part, operand in enumerate(instruction.operands, first):
            shapes.append(shape := self._shape(instruction, operand, part))
            if shape.sort not in ("register", "integer"):
                named += [(part, symbol) for symbol in self._check_names(instruction, operand, part)]
        variant = self._bind(instruction, tuple(shapes), first)
        if variant is None:
            return None, [symbol for _, symbol in named]
        for part, symbol in named:
            if fault := misuse(instruction, variant, part - first, symbol):
                self._findings.mismatch(instruction, fault, part, related=[symbol.statement])
        for part, operand in enumerate(instruction.operands, first):
            fault = None
            if shapes[part - first].sort == "literal":
                fault = literal_misuse(variant, part - first, operand)
            elif isinstance(operand, Name) and "." in operand.text:
                fault = component_misuse(variant, operand, self._first_symbol(operand))
            elif isinstance(operand, Address) and operand.text.endswith(".unified"):
                self._findings.need(_UNIFIED, ".unified", instruction, part)
                fault = unified_misuse(variant, self._first_symbol(operand))
            elif isinstance(operand, Address) and not self._has_samplers:
                fault = sampler_misuse(variant, operand)
            if fault:
                self._findings.mismatch(instruction, fault, part)
        return variant, [symbol for _, symbol in named]

    def _check_guard(self, instruction: Instruction, guard: Operand) -> None:
        (name,) = guard.names()
        shape = self._shape(instruction, name, 0)
        if shape.sort != "register":
            self._check_names(instruction, name, 0)
        if shape != UNKNOWN and shape.detail is not pred:
            message = f"a guard must be a predicate, but {name} is {shape}"
            self._findings.error("operand-type", instruction, message, "make one with setp", part=0)

    def _shape(self, instruction: Instruction, operand: Operand, part: int) -> Shape:
        try:
            return shape_of(operand, self._names)
        except Mismatch as mismatch:
            self._findings.mismatch(instruction, mismatch, part)
            return UNKNOWN

    def _check_names(self, instruction: Instruction, operand: Operand, part: int) -> list[Symbol]:
        """Report the names in `operand` that can't be had, and give those that are not registers."""
        symbols = []
        for name in operand.names():
            symbol = self._names.find(name.text)
            if symbol is None:
                if not is_keyword(name.text):
                    self._undeclared.report(name.text, instruction, part)
            elif symbol.special is not None:
                self._findings.need(symbol.special.gate, symbol.name, instruction, part)
            elif symbol.sort != "register":
                symbols.append(symbol)
        return symbols

    def _bind(self, instruction: Instruction, shapes: tuple[Shape, ...], first: int) -> Variant | None:
        try:
            variant, doubt = self._binder.bind(instruction.opcode, shapes)
        except Mismatch as mismatch:
            self._blame(instruction, shapes, mismatch, first)
            return None
        if doubt is not None and _is_dubious(doubt, shapes):
            note = "ptxas lets this through, but the manual gives it no meaning"
            self._findings.warning("dubious", instruction, doubt.message, note, part=_part(doubt, first))
        return variant

    def _blame(
        self, instruction: Instruction, shapes: tuple[Shape, ...], mismatch: Mismatch, first: int
    ) -> None:
        notes, related = list(mismatch.notes), []
        if mismatch.operand is not None and mismatch.code == "operand-type":
            operand = instruction.operands[mismatch.operand]
            if advice := advise(operand, shapes[mismatch.operand], mismatch.wanted):
                notes.append(advice)
            symbol = self._first_symbol(operand) if len(list(operand.names())) == 1 else None
            if symbol and symbol.statement:
                notes.append(f"{symbol.name} is declared on line {symbol.statement.line}")
                related.append(symbol.statement)
        part = _part(mismatch, first)
        self._findings.error(mismatch.code, instruction, mismatch.message, *notes, part=part, related=related)

    def _first_symbol(self, operand: Operand) -> Symbol | None:
        return next((self._names.find(name.text) for name in operand.names()), None)


def _part(mismatch: Mismatch, first: int) -> int:
    """The operand at fault, or else the opcode."""
    return first - 1 if mismatch.operand is None else first + mismatch.operand


def _is_dubious(doubt: Mismatch, shapes: tuple[Shape, ...]) -> bool:
    """Compilers freely mix the types in a vector, and put braces around a scalar, so those get no warning."""
    if doubt.operand is None or doubt.code == "operand-count":
        return True
    shape = shapes[doubt.operand]
    if shape.sort == "vector" and len(shape.items) > 1 and not _holds(shape, "unknown"):
        return all(kind.name in ("reg", "wide", "imm", "raw", "float_literal") for kind in doubt.wanted)
    return not _holds(shape, "vector", "unknown")


def _holds(shape: Shape, *sorts: str) -> bool:
    return shape.sort in sorts or any(_holds(item, *sorts) for item in shape.items)
