"""Reads declarations of variables and the headers of functions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from asmgen.core.location import Origin
from asmgen.core.spelling import did_you_mean
from asmgen.ir.operands import Gaps
from asmgen.ptx.nodes import Declaration, FunctionHeader, Setting, Variable
from asmgen.ptx.syntax.operands import OperandReader
from asmgen.ptx.syntax.tokens import Cursor, Cutter, Mistake

SPACES = frozenset({".reg", ".sreg", ".const", ".global", ".local", ".param", ".shared", ".tex"})
LINKAGES = frozenset({".extern", ".visible", ".weak", ".common"})
FUNCTION_KINDS = frozenset({".entry", ".func", ".callprototype"})
OPENERS = SPACES | LINKAGES | FUNCTION_KINDS | {".align", ".attribute"}

_VECTORS = {".v2": 2, ".v4": 4, ".v8": 8}
_FLAGS = frozenset({".noreturn", ".explicitcluster", ".blocksareclusters"})
_SETTINGS = _FLAGS | {
    ".abi_preserve",
    ".abi_preserve_control",
    ".language",
    ".local_maxnreg",
    ".maxclusterrank",
    ".maxnctapersm",
    ".maxnreg",
    ".maxntid",
    ".minnctapersm",
    ".minperctamemory",
    ".pragma",
    ".reqnctapercluster",
    ".reqntid",
}
_AFTER_A_PROTOTYPE = OPENERS | {".alias", ".file", ".section"}


@dataclass(slots=True)
class _Qualifiers:
    """All that comes before a name."""

    space: str = ""
    type: str = ""
    vector: int = 1
    align: int | None = None
    attributes: list[str] = field(default_factory=list)


class DeclarationReader:
    """Takes one statement that starts with a word of `OPENERS`."""

    def __init__(self, cursor: Cursor, cutter: Cutter, operands: OperandReader) -> None:
        self._cursor = cursor
        self._cutter = cutter
        self._operands = operands
        self._words: list[str] = []

    def statement(self, finish: Callable[[], Gaps], origin: Origin) -> Declaration | FunctionHeader:
        cursor = self._cursor
        linkage = [self._word()[1:]] if cursor.word in LINKAGES else []
        if cursor.word in FUNCTION_KINDS:
            return self._header(tuple(linkage), finish, origin)
        qualifiers = self._qualifiers(linkage)
        # ptxas takes a declaration of no names, which a generator with an empty list writes.
        variables = [] if cursor.word == ";" else [self._variable(qualifiers)]
        while cursor.accept(","):
            variables.append(self._variable(qualifiers))
        end_with_semicolon(cursor, "the declaration")
        return Declaration(finish(), origin, tuple(self._words), tuple(variables))

    def _word(self) -> str:
        self._words.append(word := self._cutter.word())
        return word

    def _name(self, wanted: str) -> str:
        if self._cursor.kind != "name":
            raise self._cursor.unexpected(wanted)
        return self._word()

    def _integer(self, wanted: str) -> int:
        start, word = self._cursor.start, self._cursor.word
        value = self._cursor.integer(wanted)
        self._cutter.keep(start)
        self._words.append(word)
        return value

    def _qualifiers(self, linkage: list[str]) -> _Qualifiers:
        cursor = self._cursor
        found = _Qualifiers(attributes=linkage)
        while True:
            if cursor.word == ".align":
                self._word()
                found.align = self._integer("an alignment in bytes")
            elif cursor.word == ".attribute":
                found.attributes += [attribute.name for attribute in self._attributes()]
            elif cursor.word in SPACES and not found.space:
                found.space = self._word()[1:]
                if found.space == "const" and cursor.accept("["):
                    self._integer("the number of a constant bank")
                    cursor.expect("]")
            else:
                break
        if not found.space:
            raise cursor.unexpected(f"a state space such as .global{did_you_mean(cursor.word[:40], SPACES)}")
        if cursor.word in _VECTORS:
            found.vector = _VECTORS[self._word()]
        if cursor.kind != "dot" or cursor.word in OPENERS:
            raise cursor.unexpected("a type such as .b32")
        found.type = self._word()[1:]
        if cursor.word == ".ptr":
            self._pointer(found)
        if cursor.word == ".align" or cursor.word in _VECTORS:
            raise Mistake(cursor.start, f"{cursor.word} must come before the type .{found.type}")
        return found

    def _pointer(self, found: _Qualifiers) -> None:
        """`.ptr.global.align 16` describes what is pointed at, and not the parameter itself."""
        found.attributes.append(self._word()[1:])
        if self._cursor.word in SPACES:
            found.attributes.append(self._word()[1:])
        if self._cursor.word == ".align":
            self._word()
            found.attributes.append(f"align {self._integer('an alignment in bytes')}")

    def _attributes(self) -> list[Setting]:
        cursor = self._cursor
        self._word()
        cursor.expect("(")
        attributes: list[Setting] = []
        while not attributes or cursor.accept(","):
            if cursor.kind != "dot":
                raise cursor.unexpected("an attribute such as .managed")
            name = self._word()[1:]
            values: tuple[int | str, ...] = ()
            if cursor.accept("("):
                values = self._values()
                cursor.expect(")", "',' or ')'")
            attributes.append(Setting(name, values))
        cursor.expect(")", "',' or ')'")
        return attributes

    def _values(self) -> tuple[int | str, ...]:
        cursor = self._cursor
        values: list[int | str] = []
        while not values or cursor.accept(","):
            values.append(self._word()[1:-1] if cursor.kind == "string" else self._integer("an integer"))
        return tuple(values)

    def _variable(self, found: _Qualifiers) -> Variable:
        cursor = self._cursor
        name = self._name("a name to declare")
        count = initializer = None
        dimensions: list[int | None] = []
        if cursor.accept("<"):
            count = self._integer("a count")
            cursor.expect(">")
        while count is None and cursor.accept("["):
            dimensions.append(None if cursor.word == "]" else self._integer("an array's length"))
            cursor.expect("]", "']' (a length is one integer, not an expression)")
        if cursor.accept("="):
            start = cursor.start
            initializer = self._operands.initializer()
            self._cutter.keep(start)
            self._words.append(initializer.text)
        shape = (count, found.vector, tuple(dimensions))
        return Variable(
            name, found.space, found.type, *shape, found.align, tuple(found.attributes), initializer
        )

    def _parameters(self) -> tuple[Variable, ...]:
        cursor = self._cursor
        if not cursor.accept("(") or cursor.accept(")"):
            return ()
        parameters: list[Variable] = []
        while not parameters or cursor.accept(","):
            if cursor.kind != "dot":
                raise cursor.unexpected("a parameter such as .param .u64 name")
            parameters.append(self._variable(self._qualifiers([])))
        cursor.expect(")", "',' or ')' after a parameter")
        return tuple(parameters)

    def _header(self, linkage: tuple[str, ...], finish: Callable[[], Gaps], origin: Origin) -> FunctionHeader:
        cursor = self._cursor
        kind = self._word()[1:]
        settings = self._attributes() if cursor.word == ".attribute" else []
        results = () if kind == "entry" else self._parameters()
        name = self._name(f"the name of the .{kind}")
        parameters = self._parameters()
        while cursor.word in _SETTINGS:
            word = self._word()
            settings.append(Setting(word[1:], () if word in _FLAGS else self._values()))
            if word == ".pragma":
                cursor.expect(";")
        if kind == "callprototype":
            end_with_semicolon(cursor, "the prototype")
            has_body = False
        elif cursor.word == "{" or cursor.kind == "end":
            has_body = cursor.word == "{" or "extern" not in linkage
        # ptxas lets a prototype go without its semicolon.
        elif cursor.accept(";") or cursor.word in _AFTER_A_PROTOTYPE:
            has_body = False
        else:
            hint = did_you_mean(cursor.word[:40], _SETTINGS).removeprefix("; ")
            raise cursor.unexpected(f"'{{' or ';' after the header of {name}", *filter(None, [hint]))
        words = tuple(self._words)
        return FunctionHeader(
            finish(), origin, words, kind, name, parameters, results, linkage, tuple(settings), has_body
        )


def end_with_semicolon(cursor: Cursor, what: str) -> None:
    """Take the semicolon that ends a statement. If the line ends without one, that line is blamed."""
    if cursor.accept(";"):
        return
    if cursor.kind in ("name", "dot", "sign") and "\n" in cursor.text[cursor.end : cursor.start]:
        raise Mistake(cursor.end, f"expected ';' to end {what}")
    raise cursor.unexpected(f"',' or ';' in {what}")
