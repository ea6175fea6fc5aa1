"""Works out what the operands of instructions mean, given the symbols as they stand."""

from __future__ import annotations

from typing import TypeAlias

from asmgen.gcn.operands import Literal, Resolved, Setting, Symbol, Value
from asmgen.gcn.syntax.scanner import without_comments
from asmgen.gcn.syntax.symbols import Symbols
from asmgen.gcn.syntax.tokens import Cursor
from asmgen.gcn.syntax.values import ValueReader, plain_register
from asmgen.ir import Instruction

_Items: TypeAlias = tuple[Value | Setting, ...]

_SCALAR_FLAGS = ("glc", "dlc", "nv")
_VECTOR_FLAGS = (
    *("slc", "sc0", "sc1", "nt", "offen", "idxen", "addr64", "lds", "gds", "tfe", "lwe", "swz"),
    *("clamp", "high", "row_mirror", "row_half_mirror"),
    *("unorm", "da", "d16", "r128", "done", "compr", "vm", "row_en"),
)
# Each of these is a flag only for the instructions that start so.
_REGISTERS_TOO = {
    "scc": ("buffer_", "tbuffer_", "flat_", "global_", "scratch_", "image_"),
    "a16": ("image_",),
}
_FLAGS = {
    prefix + name: Setting(name, not prefix, "flag")
    for name in (*_SCALAR_FLAGS, *_VECTOR_FLAGS, *_REGISTERS_TOO)
    for prefix in ("", "no")
}


class Resolver:
    """Resolves each spelling of an operand once for each set of values that its names have."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._constant: dict[str, _Items] = {}
        self._names: dict[str, tuple[str, ...]] = {}
        self._variable: dict[tuple[object, ...], _Items] = {}

    def resolve(self, instruction: Instruction) -> Resolved:
        opcode = instruction.opcode.lower()
        items: list[Value | Setting] = []
        halves = [(opcode, items)]
        for operand, gap in zip(instruction.operands, instruction.gaps[1:], strict=False):
            text = operand.text
            if "::" in gap and "::" in without_comments(gap):
                halves.append((text.lower(), items := []))
            elif text in _FLAGS and self._is_flag(text, opcode, bool(items) and "," not in gap):
                items.append(_FLAGS[text])
            elif text == "off" and opcode.startswith("s_"):
                # No scalar instruction has an address to leave out, so here it is a name like any other.
                value = self._symbols.latest(text)
                items.append(Symbol(text) if value is None else Literal(value))
            else:
                items += self._constant.get(text) or self._operand(text)
        resolved = None
        for name, half in reversed(halves):
            resolved = Resolved(name, tuple(half), resolved)
        assert resolved is not None
        return resolved

    def _is_flag(self, word: str, opcode: str, is_set_apart: bool) -> bool:
        """Whether `word` is the flag, and not a register, label or symbol that is called the same."""
        if word in _REGISTERS_TOO:
            return is_set_apart and opcode.startswith(_REGISTERS_TOO[word])
        if opcode.startswith("s_") and _FLAGS[word].name not in _SCALAR_FLAGS:
            return False
        return is_set_apart or (self._symbols.latest(word) is None and "branch" not in opcode)

    def _operand(self, text: str) -> _Items:
        names = self._names.get(text)
        if not names and (register := plain_register(text)):
            return self._constant.setdefault(text, (register,))
        if names and (items := self._variable.get((text, *map(self._symbols.latest, names)))):
            return items
        cursor = Cursor(text)
        reader = ValueReader(cursor, self._symbols)
        read = []
        while cursor.word:
            read.append(reader.item())
            reader.skip_separator(read[-1])
        items = tuple(read)
        if reader.names:
            names = self._names[text] = tuple(dict.fromkeys(reader.names))
            self._variable[text, *map(self._symbols.latest, names)] = items
        else:
            self._constant[text] = items
        return items
