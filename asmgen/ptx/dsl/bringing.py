"""Copies statements out of a parsed module, with the variables, functions and version that they need."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence

from asmgen.build.context import here, mistake
from asmgen.core.errors import BuildError
from asmgen.ir import Directive, Instruction, Statement
from asmgen.ptx.dsl.builder import Builder
from asmgen.ptx.dsl.declarations import Request
from asmgen.ptx.dsl.sources import Item, Key, Source, is_debug, key_of, respelt
from asmgen.ptx.dsl.storage import take_all_dynamic_shared
from asmgen.ptx.dsl.values import require_module_name
from asmgen.ptx.nodes import Declaration, FunctionHeader
from asmgen.ptx.resolve import Binder, Symbol
from asmgen.spec import Gate, Mismatch, Shape, instruction_set

_PLAIN_ATTRIBUTES = frozenset({"extern", "visible", "weak"})


class Bringer:
    """Brings code from `source` into the module that `builder` builds. What is there already is shared."""

    def __init__(self, source: Source, builder: Builder) -> None:
        self._source = source
        self._builder = builder
        self._binder = Binder(instruction_set("ptx"), builder.target, builder.fixed_version)
        self._renamed: dict[Key, str] = builder.contents.provided.setdefault(source, {})

    def free_name(self, wish: str, count: int | None = None) -> str:
        """A name like `wish` that means nothing in the function being built, nor in the source."""
        name = self._builder.body.free_name(wish, count)
        # A name that ends in a number could be one of a run that the source declares.
        while name in self._source.words or name[-1].isdigit():
            name = self._builder.body.free_name(f"{name}_", count)
        return name

    def provide_for(self, statements: Sequence[Statement]) -> None:
        """Add to the module what `statements` need, if it does not have that yet."""
        items = self._source.needs(statements)
        for item in items:
            self._share_memory(item)
        provided = self._builder.contents.provided
        items = [item for item in items if item not in provided]
        for item in items:
            for key, name in item.declares.items():
                if key not in self._renamed:
                    self._renamed[key] = self._name_for(key, name)
        for item in items:
            provided[item] = None
            # Where the module has a definition of its own, that is what an extern declaration means.
            defined = self._builder.contents.names
            if not all(self._is_extern(key) and defined[self._renamed[key]] for key in item.declares):
                is_whole = isinstance(item.statements[0], FunctionHeader)
                copies = [
                    new for each in item.statements for new in self.copy(each, {}, hoisted=not is_whole)
                ]
                self._builder.contents.items.append([*copies, *self._builder.parse("\n")])

    def copy(
        self, statement: Statement, names: Mapping[str, str], opcode: str | None = None, hoisted: bool = True
    ) -> Sequence[Statement]:
        """`statement` as this module must have it, with these `names` changed too.

        `hoisted` says that the lasting variables of its function have been moved out to the module.
        """
        if is_debug(statement):
            return ()
        meaning = self._source.meanings[statement]
        self._require_features(statement)
        changes = dict(names)
        for word, symbol in meaning.symbols.items():
            key = key_of(symbol)
            if key in self._renamed and key is not None and (hoisted or isinstance(key, str)):
                changes[word] = self._renamed[key] + _index_of(symbol)
        return respelt(statement, changes, opcode)

    def require_visible(self, statements: Iterable[Statement]) -> None:
        """Raise if the function being built hides something of the module that `statements` use."""
        for statement in statements:
            for symbol in self._source.meanings[statement].symbols.values():
                if (key := key_of(symbol)) is not None and key in self._renamed:
                    require_module_name(self._renamed[key] + _index_of(symbol), self._builder)

    def _is_extern(self, key: Key) -> bool:
        """Whether the source leaves `key` to the linker, which goes by its name."""
        items = self._source.items[key]
        return all(item.is_extern for item in items) and not _is_dynamic_shared(items[0])

    def _name_for(self, key: Key, name: str) -> str:
        builder = self._builder
        if self._is_extern(key):
            builder.contents.claim(name, defines=False)
            return name
        # A variable that leaves its function may meet a namesake, from another function or another block.
        is_safe = isinstance(key, str) and not builder.is_taken(name)
        others = (f"{name}_{number}_" for number in itertools.count(2))
        while not is_safe:
            name = next(others)
            is_safe = not builder.is_taken(name) and name not in self._source.words
        builder.contents.claim(name)
        return name

    def _share_memory(self, item: Item) -> None:
        """Count the shared memory of `item` against the kernel, once."""
        body, provided = self._builder.body, self._builder.contents.provided
        if (item, body) in provided:
            return
        provided[item, body] = None
        if _is_dynamic_shared(item):
            take_all_dynamic_shared(body)
            return
        declarations = [each for each in item.statements if isinstance(each, Declaration)]
        shared = [v for each in declarations for v in each.variables if v.space == "shared"]
        body.static_shared += sum(
            Request.of(variable).size + (variable.align or 1) - 1 for variable in shared
        )

    def _require_features(self, statement: Statement) -> None:
        meaning = self._source.meanings[statement]
        if not isinstance(statement, Instruction):
            if not _is_ancient(statement):
                self._trust_source()
        elif meaning.undeclared:
            raise _refusal("undeclared", f"{meaning.undeclared[0]} is not declared", statement)
        elif meaning.shapes is None:
            self._trust_source()
        else:
            self._require_form(statement, meaning.shapes, meaning.symbols.values())

    def _require_form(
        self, statement: Instruction, shapes: tuple[Shape, ...], symbols: Iterable[Symbol]
    ) -> None:
        try:
            since = self._binder.bind(statement.opcode, shapes).variant.since
        except Mismatch as mismatch:
            if mismatch.code in ("target", "version"):
                raise _refusal(mismatch.code, mismatch.message, statement, *mismatch.notes) from None
            self._trust_source()
            return
        self._builder.version = max(self._builder.version, since)
        for symbol in symbols:
            if symbol.special is not None:
                self._builder.require(symbol.name, symbol.special.gate)

    def _trust_source(self) -> None:
        """The spec can't say which version some statement needs, so take the one that it was written in."""
        if self._source.version is not None and self._builder.fixed_version is None:
            self._builder.require("the inlined code", Gate(self._source.version))


def _index_of(symbol: Symbol) -> str:
    """The number that makes `symbol` one of a run, if it is."""
    return symbol.name[len(symbol.variable.name) :] if symbol.variable else ""


def _is_dynamic_shared(item: Item) -> bool:
    first = item.statements[0]
    return isinstance(first, Declaration) and first.variables[0].space == "shared" and item.is_extern


def _is_ancient(statement: Statement) -> bool:
    """Whether `statement`, which is no instruction, is in every version that a current target takes."""
    if isinstance(statement, FunctionHeader):
        formals = statement.parameters + statement.results
        return not statement.settings and all(each.type != "b128" for each in formals)
    if isinstance(statement, Declaration):
        return all(
            each.type != "b128"
            and _PLAIN_ATTRIBUTES.issuperset(each.attributes)
            and not (each.initializer and "(" in each.initializer.text.replace("generic(", ""))
            for each in statement.variables
        )
    is_pragma = isinstance(statement, Directive) and statement.name == ".pragma"
    return not is_pragma or '"nounroll"' in statement.text


def _refusal(code: str, message: str, statement: Statement, *notes: str) -> BuildError:
    return mistake(code, message, *notes, f"it is being inlined at {here().resolve()}", at=statement.origin)
