"""GCN as a `Dialect`. Each job imports its code when first asked for, so that this module is light.

A builder makes a module with `Module(statements, GCN)`. A parsed module has a dialect of its own, which
carries the target, symbols and folders that `parse` was given; tell one by `module.dialect.name`.
"""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import DType
from asmgen.core.errors import UsageError
from asmgen.core.limits import MAX_FILE_SIZE
from asmgen.core.location import Location, Origin
from asmgen.core.targets import Target, as_target
from asmgen.core.text import BYTE_ORDER_MARK, too_large
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.meaning import program
from asmgen.gcn.syntax import scanner
from asmgen.gcn.syntax.expander import Context
from asmgen.gcn.syntax.expressions import compile_expression
from asmgen.gcn.syntax.includes import Includes
from asmgen.gcn.syntax.rehearsal import expand
from asmgen.gcn.syntax.symbols import Symbols
from asmgen.gcn.syntax.tokens import Mistake, is_name
from asmgen.gcn.target_id import TargetId
from asmgen.ir import Binary, Editor, Function, Module, Name, Signature, Statement
from asmgen.ir.dialect import RegisterUsage
from asmgen.ir.expansion import Expansion

Folder = str | os.PathLike[str]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Gcn:
    """AMD's assembly language, as llvm-mc reads it in a given `context`."""

    name: ClassVar[str] = "gcn"

    context: Context = field(default_factory=Context)

    def __repr__(self) -> str:
        return "GCN"

    def parse_fragment(self, text: str, origin: Origin) -> Sequence[Statement]:
        return scanner.Scanner().scan(text, "", origin)

    def margins(self, statement: Statement) -> tuple[str, str]:
        return scanner.margins(statement)

    def declare_register(self, name: str, dtype: DType) -> tuple[Name, str]:
        raise UsageError(
            "GCN's registers are numbered, not declared; module.edit().register finds a free one"
        )

    def expansion(self, module: Module) -> Expansion:
        return expand(module.statements, self.context)

    def expand(self, module: Module) -> Module:
        text = "".join(f".set {name}, {value}\n" for name, value in self.context.defines.items())
        defines = self.parse_fragment(text, Location("<defines>", 1))
        statements = module.expanded
        top = int(bool(statements) and statements[0].text == BYTE_ORDER_MARK)
        dialect = Gcn(dataclasses.replace(self.context, defines={}))
        return dataclasses.replace(
            module, statements=(*statements[:top], *defines, *statements[top:]), dialect=dialect
        )

    def editor(self, module: Module) -> Editor:
        from asmgen.gcn.edit import GcnEditor

        return GcnEditor(module)

    def target(self, module: Module) -> Target | None:
        from asmgen.gcn.structure import target

        return target(module)

    def functions(self, module: Module) -> Sequence[Function]:
        from asmgen.gcn.structure import functions

        return functions(module)

    def signature(self, function: Function) -> Signature:
        from asmgen.gcn.signatures import signature

        return signature(function)

    def register_usage(self, function: Function) -> Sequence[RegisterUsage]:
        from asmgen.gcn.usage import register_usage

        return register_usage(function)

    def format(self, module: Module) -> str:
        from asmgen.gcn.syntax.layout import format_text

        return format_text(str(module), program(module).macros)

    def check(self, module: Module, target: Target | None) -> list[Diagnostic]:
        from asmgen.gcn.check import check

        return check(aimed(module, target), target)

    def lift(self, module: Module) -> str:
        from asmgen.gcn.lift import lift

        return lift(module)

    def assemble(self, module: Module, target: Target | None, options: Sequence[str]) -> Binary:
        from asmgen.gcn.llvm import assemble

        return assemble(aimed(module, target), target, options)


GCN = Gcn()


def aimed(module: Module, target: Target | None) -> Module:
    """`module` as it would have been parsed for `target`, which its conditionals may ask about."""
    if target is None or target is module.target or not isinstance(module.dialect, Gcn):
        return module
    context = dataclasses.replace(module.dialect.context, target=TargetId(target.name))
    return dataclasses.replace(module, dialect=Gcn(context))


def parse(
    text: str,
    target: Target | str | None = None,
    *,
    file: str = "<gcn>",
    include_dirs: Iterable[Folder] = (),
    defines: Mapping[str, int | str] | None = None,
    encoding: str = "utf-8",
) -> Module:
    """The module that `text` spells, or a `ParseError`. It may be a fragment, with no kernel around it.

    `target` is for text that has no `.amdgcn_target`, and may have features: `gfx90a:xnack-`. `file` is the
    name that locations carry. `include_dirs` and `defines` are llvm-mc's `-I` and `--defsym`.
    """
    if not isinstance(text, str):
        raise UsageError(f"parse takes GCN as a str, not {type(text).__name__}; asmgen.read takes a path")
    if len(text) > MAX_FILE_SIZE:
        raise too_large(file)
    context = Context(_target_id(target), _defines(defines or {}), Includes(_folders(include_dirs)))
    module = Module(scanner.Scanner().scan(text, file), Gcn(context), encoding=encoding)
    # This expands the module, so that its mistakes are raised here and not at some later use.
    descriptors(module)
    return module


def _target_id(target: Target | str | None) -> TargetId | None:
    if target is None:
        return None
    found = TargetId.parse(str(target))
    as_target(found.processor if found else target, "gcn")
    return found


def _folders(folders: Iterable[Folder]) -> tuple[str, ...]:
    listed: list[Folder] = [folders] if isinstance(folders, str | os.PathLike) else list(folders or ())
    if not all(isinstance(folder, str | os.PathLike) for folder in listed):
        raise UsageError(f"include_dirs is a list of paths, not {folders!r}")
    return tuple([os.fspath(folder) for folder in listed])


def _defines(defines: Mapping[str, int | str]) -> dict[str, int]:
    if not isinstance(defines, Mapping):
        raise UsageError(f"defines maps names to integers, as in {{'rows': 4}}, and is not {defines!r}")
    values = {}
    for name, value in defines.items():
        if not isinstance(name, str) or not is_name(name):
            raise UsageError(f"{name!r} in defines is not a symbol's name")
        try:
            if isinstance(value, float):
                raise Mistake("symbols hold integers")
            text = str(int(value)) if isinstance(value, bool) else str(value)
            values[name] = Symbols().absolute(compile_expression(text), "it")
        except Mistake as mistake:
            raise UsageError(f"defines can't give {name} the value {value!r}: {mistake.message}") from None
    return values
