"""Lays a module's sections out in memory, as the assembler, the linker and the loader would."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AssemblyError
from asmgen.gcn import structure
from asmgen.gcn.binding import Bound
from asmgen.gcn.meaning import evaluate, program
from asmgen.gcn.operands import Relocatable, Symbol
from asmgen.gcn.syntax.expressions import compile_expression, run
from asmgen.gcn.syntax.tokens import Mistake, number, unescaped, unquoted
from asmgen.ir import Directive, Instruction, Label, Module, Statement
from asmgen.sim.findings import Unsupported
from asmgen.sim.heap import Heap
from asmgen.sim.memory import MOST_DECLARED, TOO_MUCH, Region

_SIZES = {**structure.DATA_SIZES, ".octa": 16}
_FLOATS = {".single": "<f4", ".float": "<f4", ".double": "<f8"}
_STRINGS = {".ascii": b"", ".asciz": b"\0", ".string": b"\0"}
_READ_ONLY = (".text", ".rodata", ".data.rel.ro")
_NOT_LOADED = (".debug", ".note", ".comment", ".eh_frame", ".AMDGPU", ".llvm")
_REFUSED = (".incbin", ".base64", ".sleb128", ".uleb128", ".dc.", ".dcb.", ".ds.", ".reloc")
_DESCRIPTOR_BYTES = 64
_LITERAL_OFFSET = 4


class Sections:
    """The sections of `module`, each in an allocation of `heap`. `addresses` has where each statement is."""

    def __init__(self, module: Module, bindings: Mapping[Instruction, Bound], heap: Heap) -> None:
        self._module, self._heap = module, heap
        self._variables: dict[str, int] = {}
        self._table: dict[int, int] = {}
        self._assigned: dict[Statement, int] = {}
        self._declared = 0
        self.addresses: dict[Statement, int] = {}
        self.members: dict[str, list[Statement]] = defaultdict(list)
        for statement, section in zip(module.expanded, structure.sections(module), strict=True):
            if not section.startswith(_NOT_LOADED):
                self.members[section].append(statement)
        regions = {name: self._place(name, bindings) for name in self.members}
        for name, region in regions.items():
            for statement in self.members[name]:
                if isinstance(statement, Directive) and (data := self._data(statement, is_linked=True)):
                    region.fill(self.addresses[statement] - region.address, np.frombuffer(data, np.uint8))

    def link(self, statement: Statement, value: Symbol | Relocatable) -> int:
        """What `value` comes to as an operand of `statement`."""
        if isinstance(value, Relocatable):
            return self._value(statement, value.text)
        address = self._address(statement, value.name)
        kind, _, half = value.relocation.partition("@")
        if kind.startswith("gotpcrel"):
            address = self._entry_for(address)
        if "rel" in kind:
            address -= self.addresses[statement] + _LITERAL_OFFSET
        return address + value.addend >> 32 * (half == "hi")

    def _place(self, name: str, bindings: Mapping[Instruction, Bound]) -> Region:
        offsets, size = {}, 0
        for statement in self.members[name]:
            offsets[statement] = size
            if isinstance(statement, Instruction):
                size += 4 * (bindings[statement].words if statement in bindings else 2)
            elif isinstance(statement, Directive):
                data = len(self._data(statement, is_linked=False))
                size += self._reserve(statement, data + self._padding(statement, size))
                if statement.name in (".comm", ".common", ".lcomm"):
                    variable = unquoted(statement.operands[0].text)
                    length = self._reserve(statement, self._numbers(statement, 1)[0])
                    self._variables[variable] = self._zeros(length, variable).address
        region = self._zeros(size, f"the section {name}")
        region.space = "const" if name.startswith(_READ_ONLY) else "global"
        self.addresses |= {statement: region.address + offset for statement, offset in offsets.items()}
        return region

    def _reserve(self, directive: Directive, size: int) -> int:
        """`size`, if there is room for so many bytes."""
        if size < 0:
            raise _refusal(directive, f"{size} bytes")
        self._declared += size
        if self._declared > MOST_DECLARED:
            raise _excess(directive)
        return size

    def _zeros(self, size: int, name: str) -> Region:
        _, region = self._heap.allocate(size, name)
        region.fill(0, np.zeros(size, np.uint8))
        return region

    def _entry_for(self, address: int) -> int:
        """The place in the global offset table that holds `address`."""
        if address not in self._table:
            region = self._zeros(8, "the global offset table")
            region.fill(0, np.array([address], np.uint64).view(np.uint8))
            self._table[address] = region.address
        return self._table[address]

    def _padding(self, directive: Directive, offset: int) -> int:
        if "align" in directive.name:
            unit = max(self._numbers(directive)[0], 0)
            return -offset % (1 << min(unit, 64) if directive.name.startswith(".p2") else max(unit, 1))
        if directive.name == ".org":
            return max(self._numbers(directive)[0] - offset, 0)
        return _DESCRIPTOR_BYTES * (directive.name == ".amdhsa_kernel")

    def _data(self, directive: Directive, is_linked: bool) -> bytes:
        """The bytes that `directive` emits. Until it `is_linked`, only their count is right."""
        name, texts = directive.name, [operand.text for operand in directive.operands]
        if name in _SIZES:
            values = [self._word(directive, text) if is_linked else 0 for text in texts]
            return b"".join(_little(value, _SIZES[name]) for value in values)
        if name in _FLOATS:
            return b"".join(_float(directive, text) for text in texts)
        if name in _STRINGS:
            return b"".join(unescaped(text).encode("latin-1", "replace") + _STRINGS[name] for text in texts)
        if name.startswith(_REFUSED):
            raise _refusal(directive, name)
        if name in (".zero", ".space", ".skip"):
            count, value, *_ = [*self._numbers(directive), 0]
            return _repeated(directive, value, 1, count)
        if name == ".fill":
            count, size, value = [*self._numbers(directive), *[1, 0][len(texts) - 1 :]][:3]
            return _repeated(directive, value, size, count)
        return b""

    def _numbers(self, directive: Directive, first: int = 0) -> list[int]:
        given = directive.operands[first:]
        numbers = [evaluate(self._module, directive, each) if each.text else 0 for each in given] or [None]
        if None in numbers:
            raise _refusal(directive, f"a {directive.name} whose operands are not plain numbers")
        return [each for each in numbers if each is not None]

    def _word(self, directive: Directive, text: str) -> int:
        # A table may name what is defined elsewhere, which does no harm unless the entry is used.
        try:
            return self._value(directive, text)
        except Unsupported:
            return 0

    def _value(self, statement: Statement, text: str) -> int:
        """What `text` comes to in `statement`. Each assignment behind it is worked out once."""
        pending = {statement: text}
        while True:
            statement, text = next(reversed(pending.items()))
            try:
                code = compile_expression(text)
                found = {name: self._meaning(statement, name) for name in code if isinstance(name, str)}
                value = run(code, {name: each for name, each in found.items() if isinstance(each, int)}.get)
            except Mistake as mistake:
                raise mistake.at(statement.location, statement.text) from None
            if needed := next((each for each in found.values() if not isinstance(each, int)), None):
                if needed in pending:
                    raise Unsupported(f"the value of {text}")
                pending[needed] = needed.parts()[-1]
                continue
            if not isinstance(value, int):
                raise Unsupported(f"the value of {text}")
            pending.popitem()
            if not pending:
                return value
            self._assigned[statement] = value

    def _address(self, statement: Statement, name: str) -> int:
        found = self._meaning(statement, name)
        return found if isinstance(found, int) else self._value(found, found.parts()[-1])

    def _meaning(self, statement: Statement, name: str) -> int | Statement:
        """The value of `name` in `statement`, or the assignment that has yet to give it one."""
        if name == ".":
            return self.addresses[statement]
        if name in self._variables:
            return self._variables[name]
        module = self._module
        symbols, position = program(module).symbols, module.position(statement)
        if isinstance(value := symbols.evaluate((name,), position), int):
            return value
        point = symbols.label_point(name, position)
        definition = None if point is None else module.expanded[point]
        if definition is None or definition not in self.addresses:
            raise Unsupported(f"a use of {name}, which this module does not define")
        if isinstance(definition, Label):
            return self.addresses[definition]
        return self._assigned.get(definition, definition)


def _little(value: int, size: int) -> bytes:
    return (value % (1 << 8 * size)).to_bytes(size, "little")


def _repeated(directive: Directive, value: int, size: int, count: int) -> bytes:
    if not 0 <= size <= 8:
        raise _refusal(directive, f"{count} values of {size} bytes")
    if size * count > MOST_DECLARED:
        raise _excess(directive)
    return _little(value, size) * count


def _float(directive: Directive, text: str) -> bytes:
    word = text.lstrip("+- ").lower()
    value = float(word) if word in ("inf", "infinity", "nan") else number(word)
    if value is None:
        raise _refusal(directive, f"the number {text}")
    return np.array(-value if text[0] == "-" else value).astype(_FLOATS[directive.name]).tobytes()


def _excess(directive: Directive) -> AssemblyError:
    return AssemblyError(Diagnostic("error", "limit", TOO_MUCH, directive.location, quote=str(directive)))


def _refusal(directive: Directive, what: str) -> AssemblyError:
    message = f"the simulator does not lay out {what}"
    return AssemblyError(
        Diagnostic("error", "unsupported", message, directive.location, quote=str(directive))
    )
