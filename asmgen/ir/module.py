"""Modules, and the functions in them."""

from __future__ import annotations

import bisect
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from asmgen.core.errors import UsageError
from asmgen.core.files import write_file
from asmgen.core.targets import Target, as_target
from asmgen.ir.dialect import Binary, Dialect, RegisterUsage
from asmgen.ir.expansion import Expansion, MacroDialect
from asmgen.ir.operands import Operand
from asmgen.ir.patterns import select
from asmgen.ir.signature import Signature
from asmgen.ir.statements import Instruction, Statement

if TYPE_CHECKING:
    from asmgen.ir.edit import Editor

_Fact = TypeVar("_Fact")


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    """A view of one kernel or function: the module's `expanded` statements from `start` up to `stop`."""

    module: Module
    name: str
    is_kernel: bool
    start: int
    stop: int

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.module.expanded[self.start : self.stop]

    def instructions(self, *patterns: str) -> list[Instruction]:
        """The instructions in order, or those that match any of `patterns`, such as `ld.global`."""
        return select(self.statements, patterns)

    def definitions(self, register: str | Operand, *, at: Instruction | None = None) -> list[Instruction]:
        """The instructions that write `register`. Of several with its name, it is the one in `at`."""
        return [each for usage in self._usage(register, at) for each in usage.definitions]

    def uses(self, register: str | Operand, *, at: Instruction | None = None) -> list[Instruction]:
        """The instructions that read `register`. Of several with its name, it is the one in `at`."""
        return [each for usage in self._usage(register, at) for each in usage.uses]

    def _usage(self, register: str | Operand, at: Instruction | None) -> Sequence[RegisterUsage]:
        name = str(register).partition(".")[0]
        found = self._registers.get(name, [])
        if at is not None:
            found = [usage for usage in found if at in usage.definitions or at in usage.uses]
            if not found:
                raise UsageError(f"{at!r} is not an instruction of {self.name} that names a register {name}")
        if len(found) > 1:
            raise UsageError(
                f"{len(found)} blocks of {self.name} each have a register {name}; "
                "pass an instruction that names the one that you mean as at="
            )
        return found

    @functools.cached_property
    def _registers(self) -> Mapping[str, list[RegisterUsage]]:
        by_name: dict[str, list[RegisterUsage]] = {}
        for usage in self.module.dialect.register_usage(self):
            by_name.setdefault(usage.name, []).append(usage)
        return by_name

    def __repr__(self) -> str:
        return f"<Function {self.name}>"


@dataclass(frozen=True, eq=False, repr=False)
class Module:
    """One file's worth of assembly. `str(module)` is its text.

    `known_signatures` holds what a builder knew of its kernels that the text can't say,
    such as the type behind a pointer. `encoding` is that of the file that the module was read from,
    and `bytes(module)` is the text in that encoding.

    `statements` are as written, and are what an edit changes. Where a dialect has macros, `instructions`
    and `functions` see `expanded` instead.
    """

    statements: tuple[Statement, ...]
    dialect: Dialect
    known_signatures: Mapping[str, Signature] = field(default_factory=dict)
    encoding: str = "utf-8"

    def __str__(self) -> str:
        return "".join([statement.text for statement in self.statements])

    def __bytes__(self) -> bytes:
        try:
            return str(self).encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            line = error.object.count("\n", 0, error.start) + 1
            raise UsageError(
                f"line {line} has {error.object[error.start]!r}, which the file's encoding ({self.encoding}) "
                "lacks; remove it, or use dataclasses.replace(module, encoding='utf-8')"
            ) from None

    def __repr__(self) -> str:
        return f"<Module {self.dialect.name}: {', '.join(self.functions) or 'no functions'}>"

    def _repr_html_(self) -> str:
        from asmgen.ir.display import module_html

        return module_html(self)

    @functools.cached_property
    def expansion(self) -> Expansion:
        if isinstance(self.dialect, MacroDialect):
            return self.dialect.expansion(self)
        return Expansion(self.statements, {})

    @property
    def expanded(self) -> tuple[Statement, ...]:
        """What the assembler sees. Statements outside all macros and repetitions are the module's own."""
        return self.expansion.statements

    def expand(self) -> Module:
        """The same program with no macros, conditionals, repetitions or includes. Locations are kept."""
        return self.dialect.expand(self) if isinstance(self.dialect, MacroDialect) else self

    def sources(self, statement: Statement) -> tuple[Statement, ...]:
        """The written statement behind one of `expanded`, and then the calls and includes that led to it.

        The last is always one of `statements`, while the others may be in an included file.
        """
        self.position(statement)
        written, calls = self.expansion.sources.get(statement, (statement, ()))
        return written, *calls

    def derived(self, work_out: Callable[[Module], _Fact]) -> _Fact:
        """`work_out(self)`, which is called only once for this module."""
        if work_out not in self._derived:
            self._derived[work_out] = work_out(self)
        fact: _Fact = self._derived[work_out]
        return fact

    @functools.cached_property
    def _derived(self) -> dict[object, Any]:
        return {}

    @functools.cached_property
    def target(self) -> Target | None:
        """The target that the module names."""
        return self.dialect.target(self)

    @functools.cached_property
    def functions(self) -> Mapping[str, Function]:
        """The kernels and functions defined here, by name."""
        return {function.name: function for function in self.dialect.functions(self)}

    @functools.cached_property
    def signatures(self) -> Mapping[str, Signature]:
        """How each kernel is launched, by name."""
        return {
            name: self.known_signatures.get(name) or self.dialect.signature(function)
            for name, function in self.functions.items()
            if function.is_kernel
        }

    def instructions(self, *patterns: str) -> list[Instruction]:
        """The instructions in order, or those that match any of `patterns`, such as `ld.global`."""
        return select(self.expanded, patterns)

    def __contains__(self, statement: object) -> bool:
        """Whether `statement` is one of `statements`, so that an edit can name it."""
        return isinstance(statement, Statement) and statement in self._indices

    def index(self, statement: Statement) -> int:
        """Where `statement`, the very object, is among `statements`."""
        if not isinstance(statement, Statement):
            given = type(statement).__name__
            raise UsageError(f"expected a statement, such as one of module.instructions(), not {given}")
        if statement in self.expansion.sources:
            raise UsageError(
                f"{statement!r} comes from a macro, a repetition or an included file, so it can't be edited "
                "alone; edit module.expand(), or the written statement in module.sources(instruction)"
            )
        if statement not in self._indices:
            raise UsageError(
                f"{statement!r} is not in this module; statements are matched by identity, "
                "so take it from this module's instructions(), not from another parse or an earlier edit"
            )
        return self._indices[statement]

    @functools.cached_property
    def _indices(self) -> Mapping[Statement, int]:
        return {statement: index for index, statement in enumerate(self.statements)}

    def position(self, statement: Statement) -> int:
        """Where `statement`, the very object, is among `expanded`."""
        if not isinstance(statement, Statement) or statement not in self._positions:
            self.index(statement)
            raise UsageError(f"{statement!r} is gone once macros are expanded; take one of module.expanded")
        return self._positions[statement]

    @functools.cached_property
    def _positions(self) -> Mapping[Statement, int]:
        if self.expanded is self.statements:
            return self._indices
        return {statement: index for index, statement in enumerate(self.expanded)}

    def function_of(self, statement: Statement) -> Function | None:
        """The function that holds `statement`, or None if it stands outside them all."""
        index = self.position(statement)
        after = bisect.bisect(self._in_order, index, key=lambda function: function.start)
        return self._in_order[after - 1] if after and index < self._in_order[after - 1].stop else None

    @functools.cached_property
    def _in_order(self) -> Sequence[Function]:
        return sorted(self.functions.values(), key=lambda function: function.start)

    def edit(self) -> Editor:
        """An editor, whose `apply` gives a changed copy of this module."""
        from asmgen.ir.edit import Editor

        return self.dialect.editor(self) if isinstance(self.dialect, MacroDialect) else Editor(self)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the text in the module's `encoding`. A failure leaves a file that is there as it was."""
        write_file(path, bytes(self))

    def format(self) -> str:
        """The text in the canonical layout."""
        return self.dialect.format(self)

    def assemble(self, target: Target | str | None = None, *, options: Sequence[str] = ()) -> Binary:
        """Machine code for `target`, or else the module's own. `options` go to the assembler."""
        chosen = None if target is None else as_target(target, self.dialect.name)
        return self.dialect.assemble(self, chosen, options)
