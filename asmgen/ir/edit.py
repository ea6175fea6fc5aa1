"""Changing a module: edits are collected, and then applied together to give a new one."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.errors import UsageError
from asmgen.core.location import CallSite, Origin
from asmgen.ir.module import Function, Module
from asmgen.ir.operands import Name
from asmgen.ir.splice import Snippet, Splicer, Style
from asmgen.ir.statements import ScopeClose, ScopeOpen, Statement, Trivia

Code: TypeAlias = str | Statement | Iterable[str | Statement]


@dataclass(slots=True)
class _Change:
    """All that is to happen at one statement, in the order in which it will stand."""

    module_level: list[Snippet] = field(default_factory=list)
    before: list[Snippet] = field(default_factory=list)
    replacement: list[Snippet] | None = None
    replaced_at: Origin | None = None
    registers: list[Snippet] = field(default_factory=list)
    after: list[Snippet] = field(default_factory=list)


class Editor:
    """Edits to one module, made by `Module.edit`.

    Statements are matched by identity. New code is text, a statement, or a list of either. What
    no edit names is kept byte for byte, and as the very same objects.
    """

    def __init__(self, module: Module) -> None:
        self._module = module
        self._changes: defaultdict[int, _Change] = defaultdict(_Change)
        self._at_end: list[Snippet] = []
        self._stems: dict[str, str] = {}
        self._serial = itertools.count()

    def insert_before(self, statement: Statement, new: Code) -> None:
        """Put `new` just before `statement`: after its labels, and after what was put there earlier."""
        index, snippets = self._module.index(statement), self._snippets(new)
        self._changes[index].before += snippets

    def insert_after(self, statement: Statement, new: Code) -> None:
        """Put `new` just after `statement`, and after what was put there earlier."""
        index, snippets = self._module.index(statement), self._snippets(new)
        self._changes[index].after += snippets

    def replace(self, statement: Statement, new: Code) -> None:
        """Put `new` in the place of `statement`, guard and all. Comments beside it stay."""
        index, snippets = self._module.index(statement), self._snippets(new)
        change = self._changes[index]
        if change.replaced_at is not None:
            done = "replaced" if change.replacement else "removed"
            raise UsageError(
                f"{_described(statement)} was already {done} at {change.replaced_at.resolve()}; "
                "give one replace all of the new code, or apply this edit and start another"
            )
        change.replacement, change.replaced_at = snippets, CallSite()

    def remove(self, statement: Statement) -> None:
        """Take `statement` out. Comments beside it stay, and its line goes if nothing else is on it."""
        self.replace(statement, ())

    def register(self, where: Function | Statement, dtype: DType | str, *, name: str = "tmp") -> Name:
        """Declare a new register in the function `where`, or in the one that holds it.

        It is named after `name`, and clashes with nothing in the module.
        """
        function = self._function(where)
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise UsageError(f"a register's name is a letter and then letters, digits or _, not {name!r}")
        fresh = f"{self._stem(name)}{next(self._serial)}"
        register, declaration = self._module.dialect.declare_register(fresh, as_dtype(dtype))
        statements = self._module.statements
        openings = (
            at for at in range(function.start, function.stop) if isinstance(statements[at], ScopeOpen)
        )
        self._changes[next(openings, function.start)].registers += self._snippets(declaration)
        return register

    def declare(self, new: Code) -> None:
        """Add variables or functions to the module, ahead of the first function that it defines."""
        snippets = self._snippets(new)
        statements = self._module.statements
        index = self._place_for_declarations()
        if index is None:
            self._at_end += snippets
            return
        # The comments above a function are about it, so the new lines go above those.
        while index > 1 and isinstance(statements[index - 1], Trivia):
            index -= 1
        self._changes[index].module_level += snippets

    def apply(self) -> Module:
        """A new module with these edits made. The old one is as it was."""
        module = self._module
        statements = module.statements
        splicer = Splicer(module.dialect)
        done = 0
        for index, change in sorted(self._changes.items()):
            style = Style.near(statements, index)
            splicer.statements += statements[done:index]
            splicer.insert(change.module_level, Style("", style.line_end))
            splicer.insert(change.before, style)
            if change.replacement is None:
                splicer.statements.append(statements[index])
            else:
                splicer.replace(statements[index], change.replacement, style)
            done = index + 1
            splicer.insert(change.registers + change.after, style, at_end=done == len(statements))
        splicer.statements += statements[done:]
        line_end = Style.near(statements, len(statements) - 1).line_end if statements else "\n"
        splicer.insert(self._at_end, Style("", line_end), at_end=True)

        if surplus := _open_scopes(splicer.statements) - _open_scopes(statements):
            verb = "open" if surplus > 0 else "close"
            raise UsageError(f"these edits {verb} a block too many: each '{{' needs its '}}'")
        known = {
            name: signature
            for name, signature in module.known_signatures.items()
            if name in module.functions and not self._is_replaced(module.functions[name].statements[0])
        }
        return dataclasses.replace(module, statements=tuple(splicer.statements), known_signatures=known)

    def _function(self, where: Function | Statement) -> Function:
        function = where if isinstance(where, Function) else self._module.function_of(where)
        if function is None:
            raise UsageError(f"a register belongs to a function, and {where!r} is not in one")
        if function.module is not self._module:
            raise UsageError(f"{function!r} is of another module than the one being edited")
        return function

    def _place_for_declarations(self) -> int | None:
        """The index of the statement that they go above, or None for the end."""
        return min((function.start for function in self._module.functions.values()), default=None)

    def _is_replaced(self, statement: Statement) -> bool:
        change = self._changes.get(self._module.index(statement)) if statement in self._module else None
        return change is not None and change.replacement is not None

    @functools.cached_property
    def _text(self) -> str:
        return str(self._module)

    def _stem(self, name: str) -> str:
        """A start for names. As it is nowhere in the text, no declaration can cover one that has it."""
        if name not in self._stems:
            stems = itertools.chain([f"{name}_"], (f"{name}{n}_" for n in itertools.count(2)))
            self._stems[name] = next(stem for stem in stems if stem not in self._text)
        return self._stems[name]

    def _snippets(self, new: Code) -> list[Snippet]:
        """`new` as snippets. It is parsed now, so that a mistake is reported at the call that made it."""
        dialect = self._module.dialect
        snippets = []
        for piece in new if isinstance(new, Iterable) and not isinstance(new, str | bytes) else [new]:
            if not isinstance(piece, str | Statement):
                raise UsageError(f"new code is text or statements, not {type(piece).__name__}")
            text, origin = (piece, CallSite()) if isinstance(piece, str) else (piece.text, piece.origin)
            text = textwrap.dedent(text.replace("\r\n", "\n")).strip()
            if text:
                last = dialect.parse_fragment(text, origin)[-1]
                ends_in_comment = bool(dialect.margins(last)[1].strip())
                snippets.append(Snippet(tuple(text.split("\n")), origin, ends_in_comment))
        return snippets


def _open_scopes(statements: Iterable[Statement]) -> int:
    return sum(isinstance(s, ScopeOpen) - isinstance(s, ScopeClose) for s in statements)


def _described(statement: Statement) -> str:
    return f"{str(statement)[:80]!r} ({statement.location})"
