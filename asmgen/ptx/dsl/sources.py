"""A parsed module as a source of code for the one being built: what its names mean, and what they need."""

from __future__ import annotations

import re
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from asmgen.core.targets import Version
from asmgen.ir import Directive, Instruction, Module, ScopeClose, Statement, Trivia
from asmgen.ir.operands import weave
from asmgen.ptx import structure
from asmgen.ptx.dialect import PTX
from asmgen.ptx.dsl.namespace import stem_of
from asmgen.ptx.nodes import Declaration, FunctionHeader
from asmgen.ptx.resolve import Names, Symbol, shape_of
from asmgen.ptx.syntax.tokens import BLOCK_COMMENT, DOT_WORD, IDENTIFIER, LINE_COMMENT, NUMBER
from asmgen.spec import Mismatch, Shape, instruction_set

Key = str | tuple[Statement, str]
"""What is declared once in a module: a name of its top level, or a function's lasting variable."""

_LASTING = ("global", "const", "shared")
_DEBUG = (".loc", ".loc_intermediate", "@@DWARF")
_NAME = re.compile(
    rf'"[^"]*"|{LINE_COMMENT}|{BLOCK_COMMENT}|{NUMBER}|{DOT_WORD}|generic\s*\(|({IDENTIFIER})', re.ASCII
)


class Meaning(NamedTuple):
    """What the names in one statement stand for. An instruction has the `shapes` of its operands too."""

    symbols: Mapping[str, Symbol]
    undeclared: Sequence[str] = ()
    shapes: tuple[Shape, ...] | None = None


@dataclass(eq=False)
class Item:
    """Statements that go into a module together, and the things that they declare."""

    position: int
    statements: list[Statement]
    declares: dict[Key, str]
    is_extern: bool = False


@dataclass(eq=False)
class Source:
    """`items` has all the declarations of each key, and `words` every name, with and without its number."""

    version: Version | None
    meanings: dict[Statement, Meaning] = field(default_factory=dict)
    items: defaultdict[Key, list[Item]] = field(default_factory=lambda: defaultdict(list))
    words: set[str] = field(default_factory=set)

    def needs(self, statements: Iterable[Statement]) -> list[Item]:
        """The items that `statements` use, directly or through one another, in the order of the text."""
        found: dict[Item, None] = {}
        pending = [(statements, True)]
        while pending:
            code, is_inlined = pending.pop()
            keys = {key_of(symbol) for each in code for symbol in self.meanings[each].symbols.values()}
            # A function that is brought whole keeps its own variables.
            for key in [key for key in keys if key is not None and (is_inlined or isinstance(key, str))]:
                for item in self.items.get(key, ()):
                    if item not in found:
                        found[item] = None
                        pending.append((item.statements, isinstance(key, tuple)))
        return sorted(found, key=lambda item: item.position)


_sources: weakref.WeakKeyDictionary[Module, Source] = weakref.WeakKeyDictionary()


def source_of(module: Module) -> Source:
    if module not in _sources:
        _sources[module] = _read(module)
    return _sources[module]


def key_of(symbol: Symbol) -> Key | None:
    """The key of `symbol`, unless it ends with its function."""
    name = symbol.variable.name if symbol.variable else symbol.name
    if symbol.statement is None:
        return None
    if not symbol.depth:
        return name
    return (symbol.statement, name) if is_lasting(symbol.statement) else None


def is_lasting(statement: Statement) -> bool:
    """Whether `statement` declares what all runs of its function have in common."""
    return isinstance(statement, Declaration) and statement.variables[0].space in _LASTING


def is_debug(statement: Statement) -> bool:
    return isinstance(statement, Directive) and statement.name in _DEBUG


def respelt(statement: Statement, names: Mapping[str, str], opcode: str | None = None) -> Sequence[Statement]:
    """A copy of `statement`, from the same place, with other `names` and perhaps another `opcode`."""
    if opcode is None and all(old == new for old, new in names.items()):
        return [replace(statement)]
    parts = [_NAME.sub(lambda found: names.get(found[1], found[0]), part) for part in statement.parts()]
    if isinstance(statement, Instruction):
        parts[statement.guard is not None] = opcode or statement.opcode
    elif isinstance(statement, FunctionHeader):
        parts = _renamed_header(statement, names)
    text = weave(statement.gaps, parts)
    if isinstance(statement, FunctionHeader) and statement.has_body:
        return PTX.parse_fragment(f"{text}{{", statement.origin)[:-1]
    return PTX.parse_fragment(text, statement.origin)


def _renamed_header(header: FunctionHeader, names: Mapping[str, str]) -> list[str]:
    """The words of `header`. Its parameters keep their names, even one that is called as the function is."""
    words = list(header.words)
    earlier = sum(result.name == header.name for result in header.results)
    at = [index for index, word in enumerate(words) if word == header.name][earlier]
    words[at] = names.get(header.name, header.name)
    return words


def _read(module: Module) -> Source:
    source = Source(structure.version(module))
    names = Names(instruction_set("ptx"))
    function: Item | None = None
    for position, statement in enumerate(names.walk(module.statements)):
        source.meanings[statement] = meaning = _meaning(statement, names)
        words = [*meaning.symbols, *meaning.undeclared]
        source.words.update(words, map(stem_of, words))
        if function is not None:
            function.statements.append(statement)
            if isinstance(statement, ScopeClose) and not names.depth:
                function = None
        if item := _item(statement, position, names.depth):
            for key in item.declares:
                source.items[key].append(item)
            if isinstance(statement, FunctionHeader) and statement.has_body:
                function = item
    return source


def _item(statement: Statement, position: int, depth: int) -> Item | None:
    if isinstance(statement, Declaration) and (not depth or is_lasting(statement)):
        declares: dict[Key, str] = {
            (statement, each.name) if depth else each.name: each.name for each in statement.variables
        }
        return Item(position, [statement], declares, "extern" in statement.variables[0].attributes)
    if isinstance(statement, FunctionHeader) and not depth:
        return Item(position, [statement], {statement.name: statement.name}, not statement.has_body)
    if isinstance(statement, Directive) and statement.name == ".alias":
        return Item(position, [statement], {statement.operands[0].text: statement.operands[0].text})
    return None


def _meaning(statement: Statement, names: Names) -> Meaning:
    if isinstance(statement, Trivia) or is_debug(statement):
        return Meaning({})
    found = {word: names.find(word) for word in _words(statement)}
    symbols = {word: symbol for word, symbol in found.items() if symbol is not None}
    unknown = [word for word in found if word not in symbols and word != "WARP_SZ"]
    if not isinstance(statement, Instruction):
        return Meaning(symbols, unknown)
    try:
        return Meaning(symbols, unknown, tuple([shape_of(operand, names) for operand in statement.operands]))
    except Mismatch:
        return Meaning(symbols, unknown)


def _words(statement: Statement) -> Iterator[str]:
    parts = list(statement.parts())
    if isinstance(statement, Instruction):
        del parts[statement.guard is not None]
    elif isinstance(statement, FunctionHeader):
        # A parameter may be called as something of the module is, and is no use of that.
        parts = [statement.name] if statement.kind != "callprototype" else []
    return (word for part in parts for word in _NAME.findall(part) if word)
