"""The grammar of an instruction's operands. Commas are optional, so it also says where each ends."""

from __future__ import annotations

import dataclasses
import re
from typing import Any

from asmgen.gcn.operands import (
    Call,
    Literal,
    Register,
    RegisterList,
    Relocatable,
    Setting,
    SettingValue,
    Source,
    Special,
    Symbol,
    Value,
)
from asmgen.gcn.syntax.expressions import BINARY, FUNCTIONS, Term, read_expression, run
from asmgen.gcn.syntax.symbols import Symbols
from asmgen.gcn.syntax.tokens import Cursor, is_float, is_name, is_string, number

_FILES: dict[str, Any] = {"v": "v", "s": "s", "a": "a", "acc": "a", "ttmp": "ttmp"}
_REGISTER = re.compile(r"(v|s|a|acc|ttmp)(\d{1,9})(?:\.([lh]))?", re.ASCII)
_PLAIN_REGISTER = re.compile(r"([vsa])(?:(\d{1,9})|\[(0|[1-9]\d{0,8}):([1-9]\d{0,8})\])", re.ASCII)
_PAIRS = ("vcc", "exec", "flat_scratch", "xnack_mask", "tba", "tma")
_SOURCES = (
    *("scc", "vccz", "execz", "lds_direct", "pops_exiting_wave_id"),
    *("shared_base", "shared_limit", "private_base", "private_limit"),
)
_SPECIALS = {
    **{name: name for name in ("m0", "null", "off", "pc")},
    **{pair + half: pair + half for pair in _PAIRS for half in ("", "_lo", "_hi")},
    **{prefix + name: f"src_{name}" for name in _SOURCES for prefix in ("", "src_")},
}
_MODIFIERS = ("sext", "neg", "abs", "lit")
_BY_POSITION = ("hwreg", "sendmsg", "gpr_idx", "lit64")
# These take a word, which no symbol of the same name can hide.
_TAKE_WORDS = re.compile(r"(?:dst|src\d)_sel|dst_unused|instid\d|instskip|dim|th|scope|swizzle|gpr_idx")


def plain_register(text: str) -> Register | None:
    """The register that `text` is, if it is as plain as `v7` or `s[4:7]`. Most operands are."""
    found = _PLAIN_REGISTER.fullmatch(text)
    if found is None:
        return None
    first = int(found[2] or found[3])
    count = int(found[4] or first) - first + 1
    return Register(_FILES[found[1]], first, count) if count > 0 else None


class ValueReader:
    """Reads operands at `cursor`. With no `symbols` only their extent matters, and unknown indices pass."""

    def __init__(self, cursor: Cursor, symbols: Symbols | None) -> None:
        self._cursor = cursor
        self._symbols = symbols
        self.names: list[str] = []
        """Each name that was looked up."""

    def item(self) -> Value | Setting:
        cursor = self._cursor
        word, following = cursor.word, cursor.peek()
        if following == ":" and is_name(word):
            cursor.jump(cursor.at + 2)
            return Setting(word, self._setting(word))
        if following == "(" and self._is_call() and word not in _MODIFIERS:
            call = self._call()
            is_setting = word not in _BY_POSITION and len(call.arguments) == 1
            return Setting(word, call.arguments[0], "call") if is_setting else call
        if word == "[" and self._is_register(1):
            return self._list()
        return self._structure() if word == "{" else self._source()

    def skip_separator(self, item: Value | Setting) -> None:
        """Pass what may stand between `item` and the next."""
        joins = isinstance(item, Setting) and item.form == "call" and self._cursor.word in ("&", "|")
        if joins or self._cursor.word == ",":
            self._cursor.take()

    def _lookup(self, name: str) -> int | None:
        self.names.append(name)
        return self._symbols.latest(name) if self._symbols else None

    def _is_call(self) -> bool:
        word = self._cursor.word
        return bool(is_name(word)) and word not in FUNCTIONS and not self._is_register(0)

    def _is_register(self, ahead: int) -> bool:
        word = self._cursor.peek(ahead)
        return (
            word in _SPECIALS
            or word == "%"
            or (word in _FILES and self._cursor.peek(ahead + 1) == "[")
            or bool(_REGISTER.fullmatch(word))
        )

    def _source(self) -> Source:
        cursor = self._cursor
        closers: dict[str, str] = {}
        while True:
            word, following = cursor.word, cursor.peek()
            if word in _MODIFIERS and following == "(":
                modifier, closer = word, ")"
            elif word == "|":
                modifier, closer = "abs", "|"
            elif word == "-" and (following in ("|", "abs", "neg") or self._is_register(1)):
                modifier, closer = "neg", ""
            else:
                break
            if any(_MODIFIERS.index(outer) >= _MODIFIERS.index(modifier) for outer in closers):
                raise cursor.mistake(f"{modifier} can't stand inside {list(closers)[-1]}")
            closers[modifier] = closer
            cursor.jump(cursor.at + 1 + (closer == ")"))
        if cursor.word == "[" and self._is_register(1):
            value = self._list()
            if isinstance(value, RegisterList):
                raise cursor.mistake("registers with a modifier must follow one another")
        else:
            value = self._register() if self._is_register(0) else self._number(closers.get("abs") == "|")
        for closer in filter(None, reversed(closers.values())):
            cursor.require(closer)
        return dataclasses.replace(value, **dict.fromkeys(closers, True)) if closers else value

    def _register(self) -> Source:
        cursor = self._cursor
        start, word = cursor.at, cursor.take()
        if word in _SPECIALS:
            return Special(_SPECIALS[word])
        if found := _REGISTER.fullmatch(word):
            half: Any = found[3]
            return Register(_FILES[found[1]], int(found[2]), half=half)
        if word == "%":
            if not cursor.word[:1].isalnum() and not is_name(cursor.word):
                raise cursor.expected("the name of a virtual register")
            cursor.take()
            if cursor.word == "[":
                self._range()
            return Symbol("".join(cursor.words[start : cursor.at]))
        return Register(_FILES[word], *self._range())

    def _range(self) -> tuple[int, int, Any]:
        """The first register and the count in `[first:last]`, and the half that is named after it."""
        cursor = self._cursor
        cursor.require("[")
        first = self._index()
        last = self._index() if cursor.accept(":") else first
        if self._symbols and not 0 <= first <= last:
            fault = f"register {first} is negative" if first < 0 else f"[{first}:{last}] runs backwards"
            raise cursor.mistake(fault, code="register")
        cursor.require("]")
        return first, last - first + 1, cursor.take()[1] if cursor.word in (".l", ".h") else None

    def _index(self) -> int:
        code = read_expression(self._cursor)
        if self._symbols is None:
            return 0
        self.names += [item for item in code if isinstance(item, str)]
        return self._symbols.absolute(code, "a register's index")

    def _list(self) -> Source | RegisterList:
        cursor = self._cursor
        items: list[Source] = []
        cursor.require("[")
        while not items or cursor.accept(","):
            is_bracketed = cursor.accept("[")
            if not self._is_register(0):
                raise cursor.expected("a register")
            items.append(self._register())
            if is_bracketed:
                cursor.require("]")
        cursor.require("]")
        match items:
            case [only]:
                return only
            case [Special(low), Special(high)] if (low[-3:], high) == ("_lo", f"{low[:-3]}_hi"):
                return Special(low[:-3])
            case [Register(file, first), *_] if items == [
                Register(file, first + n) for n in range(len(items))
            ]:
                return Register(file, first, len(items))
        return RegisterList(tuple(items))

    def _number(self, single: bool = False) -> Source:
        cursor = self._cursor
        is_negative = cursor.word == "-"
        if is_float(cursor.peek(is_negative)):
            cursor.jump(cursor.at + is_negative)
            magnitude = float(number(cursor.take()) or 0)
            return Literal(-magnitude if is_negative else magnitude)
        start = cursor.at
        code = read_expression(cursor, single)
        value = run(code, self._lookup) if self._symbols else Term()
        if isinstance(value, int):
            return Literal(value)
        if value.name is not None:
            name, _, relocation = value.name.partition("@")
            return Symbol(name if name.isalnum() or is_name(name) else f'"{name}"', value.addend, relocation)
        known = {item: self._lookup(item) for item in code if isinstance(item, str)}
        words = (word if known.get(word) is None else known[word] for word in cursor.words[start : cursor.at])
        names = tuple(name for name, value in known.items() if value is None)
        return Relocatable("".join(map(str, words)), names)

    def _setting(self, name: str) -> SettingValue:
        cursor = self._cursor
        if cursor.word == "[":
            return self._parts(name, "]")
        return self._call() if cursor.peek() == "(" and self._is_call() else self._part(name)

    def _call(self) -> Call:
        name = self._cursor.take()
        return Call(name, self._parts(name, ")"))

    def _parts(self, owner: str, closer: str) -> tuple[int | str, ...]:
        cursor = self._cursor
        cursor.take()
        parts: list[int | str] = []
        while cursor.accept(",") if parts else cursor.word != closer:
            parts.append(self._part("" if parts and owner == "swizzle" else owner))
        cursor.require(closer)
        return tuple(parts)

    def _part(self, owner: str) -> int | str:
        cursor = self._cursor
        word = cursor.word
        is_word = is_name(word) or (word[:1].isdigit() and number(word) is None)
        if is_string(word) or (is_word and _TAKE_WORDS.fullmatch(owner) and cursor.peek() not in BINARY):
            return cursor.take()
        value = self._number()
        return value.value if isinstance(value, Literal) and isinstance(value.value, int) else str(value)

    def _structure(self) -> Call:
        """`{id: 1, offset: 0, size: 32}`, which is another way to write `hwreg(1, 0, 32)`."""
        cursor = self._cursor
        fields: dict[str, int | str] = {"id": "", "offset": 0, "size": 32}
        cursor.take()
        while cursor.word in fields:
            name = cursor.take()
            cursor.require(":")
            fields[name] = self._part(name)
            if not cursor.accept(","):
                break
        if fields["id"] == "":
            raise cursor.expected("the field id")
        cursor.require("}")
        return Call("hwreg", tuple(fields.values()))
