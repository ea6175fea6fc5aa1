"""The rules for one instruction: its form and operands, which the spec judges, and what its names may be used for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from asmgen.core.dtypes import pred
from asmgen.ir import Address, Instruction, Name, Operand
from asmgen.ptx.check.findings import Findings, since
from asmgen.ptx.check.undeclared import Undeclared
from asmgen.ptx.nodes import FunctionHeader
from asmgen.ptx.resolve import Binder, Names, Symbol, shape_of
from asmgen.ptx.resolve.shapes import UNKNOWN, is_keyword
from asmgen.spec import Mismatch, Shape, Variant


class Checked(NamedTuple):
    """An instruction's `variant`, if it has one, and the `symbols` that it names other than registers."""

    variant: Variant | None
    symbols: list[Symbol]


class Instructions:
    """Checks each instruction among the `names` that are in scope at it."""

    def __init__(self, names: Names, binder: Binder, undeclared: Undeclared, findings: Findings) -> None:
        self._names = names
        self._binder = binder
        self._undeclared = undeclared
        self._findings = findings

    def check(self, instruction: Instruction) -> Checked:
        first = 1
        if instruction.guard is not None:
            self._check_guard(instruction, instruction.guard)
            first = 2
        shapes = []
        named: list[tuple[int, Symbol]] = []
        for index, operand in enumerate(instruction.operands):
            shapes.append(shape := self._shape(instruction, operand, first + index))
            if shape.sort != "register" and shape.sort != "integer":
                named += [(index, symbol) for symbol in self._symbols(instruction, operand, first + index)]
        variant = self._bind(instruction, tuple(shapes), first)
        if variant is not None:
            for index, symbol in named:
                for fault in _misuses(instruction, variant, index, symbol):
                    self._findings.error(
                        *fault[:1], instruction, *fault[1:], part=first + index, related=[symbol.statement]
                    )
            for index, operand in enumerate(instruction.operands):
                if isinstance(operand, Address) and operand.gaps[-1].endswith(".unified"):
                    self._check_unified(instruction, variant, operand, first + index)
        return Checked(variant, [symbol for _, symbol in named])

    def _check_guard(self, instruction: Instruction, guard: Operand) -> None:
        (name,) = guard.names()
        shape = self._shape(instruction, name, 0)
        if shape.sort != "register":
            list(self._symbols(instruction, name, 0))
        if shape != UNKNOWN and shape.detail is not pred:
            message = f"a guard must be a predicate, but {name} is {shape}"
            self._findings.error("operand-type", instruction, message, "make one with setp", part=0)

    def _shape(self, instruction: Instruction, operand: Operand, part: int) -> Shape:
        try:
            return shape_of(operand, self._names)
        except Mismatch as mismatch:
            self._findings.mismatch(instruction, mismatch, part)
            return UNKNOWN

    def _symbols(self, instruction: Instruction, operand: Operand, part: int) -> Iterator[Symbol]:
        """What `operand` names other than registers. Names that can't be had are reported on the way."""
        for name in operand.names():
            symbol = self._names.find(name.text)
            if symbol is None:
                if not is_keyword(name.text):
                    self._undeclared.report(name.text, instruction, part)
            elif symbol.special is not None:
                self._findings.need(symbol.special.gate, symbol.name, instruction, part)
            elif symbol.sort != "register":
                yield symbol

    def _bind(self, instruction: Instruction, shapes: tuple[Shape, ...], first: int) -> Variant | None:
        try:
            variant, doubt = self._binder.bind(instruction.opcode, shapes)
        except Mismatch as mismatch:
            if mismatch.operand is None:
                self._findings.mismatch(instruction, mismatch, first - 1)
            else:
                self._blame_operand(instruction, mismatch, mismatch.operand, first)
            return None
        if doubt is not None and doubt.operand is not None and _is_dubious(shapes[doubt.operand]):
            note = "ptxas lets this through, but the manual gives it no meaning"
            self._findings.warning(
                "dubious-operand", instruction, doubt.message, note, part=first + doubt.operand
            )
        return variant

    def _blame_operand(self, instruction: Instruction, mismatch: Mismatch, index: int, first: int) -> None:
        operand = instruction.operands[index]
        name = operand if isinstance(operand, Name) else next(operand.names(), None)
        symbol = name and self._names.find(name.text)
        notes = list(mismatch.notes)
        declaration = symbol.statement if symbol and mismatch.code == "operand-type" else None
        if symbol and declaration:
            notes.append(f"{symbol.name} is declared on line {declaration.line}")
        self._findings.error(
            mismatch.code, instruction, mismatch.message, *notes, part=first + index, related=[declaration]
        )

    def _check_unified(self, instruction: Instruction, variant: Variant, address: Address, part: int) -> None:
        self._findings.need(since("8.0", "sm_90"), ".unified", instruction, part)
        symbol = next((self._names.find(name.text) for name in address.names()), None)
        is_plain = (
            symbol
            and symbol.sort == "variable"
            and symbol.variable
            and "unified" not in symbol.variable.attributes
        )
        if is_plain or variant.subjects("writes") or not {"generic", "global"} & {*variant.subjects("reads")}:
            message = ".unified is only for loads from a global variable that has that attribute"
            self._findings.error("operand-type", instruction, message, "remove it", part=part)


def _is_dubious(shape: Shape) -> bool:
    """Compilers mix the types in a vector freely, so that is not worth a warning."""
    return shape.sort not in ("vector", "unknown") and all(map(_is_dubious, shape.items))


def _misuses(
    instruction: Instruction, variant: Variant, index: int, symbol: Symbol
) -> Iterator[tuple[str, ...]]:
    """What is wrong with naming `symbol` in that operand, though it is of the right kind: codes and messages."""
    name = symbol.name
    if symbol.variable is None or "call" in variant.subjects("flow"):
        return
    operand = instruction.operands[index]
    is_accessed = any(kind.name == "addr" for kind in variant.operands[index].kinds)
    if symbol.variable.space == "param":
        for fault in _parameter_misuses(instruction, variant, symbol, is_accessed):
            yield "parameter", *fault
    elif symbol.variable.space == "global" and not is_accessed and _is_truncated(variant, operand, index):
        yield "operand-type", f"the address of {name} has 64 bits", "take it into a 64-bit register"


def _is_truncated(variant: Variant, operand: Operand, index: int) -> bool:
    """Whether the operand is a variable's address that goes into 32 bits. With an offset, ptxas lets it."""
    kinds = variant.operands[index].kinds
    is_narrow = any(kind.name == "reg" and kind.arguments[0] in ("b32", "u32", "s32") for kind in kinds)
    return is_narrow and "+" not in operand.text and any(kind.name == "variable" for kind in kinds)


def _parameter_misuses(
    instruction: Instruction, variant: Variant, symbol: Symbol, is_accessed: bool
) -> Iterator[tuple[str, str]]:
    name, modifiers = symbol.name, variant.opcode.split(".")
    is_written = "param" in variant.subjects("writes")
    if not symbol.is_parameter:
        if not is_accessed:
            yield (
                f"{name} is an argument or result of a call, so it has no address",
                "use ld.param or st.param",
            )
        elif instruction.guard is not None:
            yield (
                f"{name} belongs to a call, so its access can't have a guard",
                "branch around the whole call",
            )
        elif "param::entry" in modifiers:
            yield f"{name} is not a kernel's parameter", "use .param or .param::func"
    elif is_accessed and is_written != symbol.is_result:
        fault = "an input, so it can't be written" if is_written else "a result, so it can't be read"
        yield f"the parameter {name} is {fault}", "keep the value in a register"
    elif (
        "param::func" in modifiers
        and isinstance(symbol.statement, FunctionHeader)
        and symbol.statement.kind == "entry"
    ):
        yield f"{name} is a kernel's parameter", "use .param or .param::entry"
