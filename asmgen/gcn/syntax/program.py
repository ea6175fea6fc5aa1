"""Collects the statements that are left once macros are expanded, and follows what they do to symbols."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from asmgen.gcn.nodes import Assignment
from asmgen.gcn.operands import Register, RegisterList, Resolved
from asmgen.gcn.syntax.expressions import Code, compile_expression
from asmgen.gcn.syntax.macros import Macro
from asmgen.gcn.syntax.resolver import Resolver
from asmgen.gcn.syntax.symbols import Symbols
from asmgen.gcn.syntax.tokens import Mistake, is_name, unquoted
from asmgen.gcn.target_id import TargetId
from asmgen.ir import Directive, Instruction, Label, Statement, String
from asmgen.ir.expansion import Expansion

ASSIGNMENTS = (".set", ".equ", ".equiv")
NEXT_FREE = {"v": ".amdgcn.next_free_vgpr", "s": ".amdgcn.next_free_sgpr"}
_GENERATION = tuple(f".amdgcn.gfx_generation_{part}" for part in ("number", "minor", "stepping"))
# llvm-mc defines these for s_version.
_VERSIONS = {
    **{f"UC_VERSION_GFX{name}": code for name, code in {7: 0, 10: 4, 11: 6, 12: 9}.items()},
    **{f"UC_VERSION_{name}_BIT": 1 << bit for name, bit in {"W64": 13, "W32": 14, "MDP": 15}.items()},
}


@dataclass(frozen=True, slots=True, eq=False)
class Program(Expansion):
    """An expansion with the meaning of each instruction, and its symbols, macros and target."""

    resolved: Mapping[Instruction, Resolved]
    symbols: Symbols
    macros: Sequence[Macro]
    target: TargetId | None


def named_target(statement: Statement) -> TargetId | None:
    """The target in `statement`, if it is a well-formed `.amdgcn_target`."""
    match statement:
        case Directive(name=".amdgcn_target", operands=[String(text=text)]):
            return TargetId.parse(unquoted(text))
    return None


class Collector:
    """Takes the statements of a program, from first to last."""

    def __init__(self, symbols: Symbols, target: TargetId | None, defines: Mapping[str, int]) -> None:
        self.symbols = symbols
        self.statements: list[Statement] = []
        self.sources: dict[Statement, tuple[Statement, tuple[Statement, ...]]] = {}
        self.macros: list[Macro] = []
        self._resolver = Resolver(self.symbols)
        self._resolved: dict[Instruction, Resolved] = {}
        self._codes: dict[str, Code] = {}
        self._target: TargetId | None = None
        if target:
            self._set_target(target, -1)
        for name, value in {**dict.fromkeys(NEXT_FREE.values(), 0), **_VERSIONS, **defines}.items():
            self.symbols.define(name, value, -1)

    def program(self) -> Program:
        return Program(
            tuple(self.statements), self.sources, self._resolved, self.symbols, self.macros, self._target
        )

    def code(self, text: str) -> Code:
        code = self._codes.get(text)
        if code is None:
            code = self._codes[text] = compile_expression(text)
        return code

    def add(self, statement: Statement) -> None:
        point = len(self.statements)
        if isinstance(statement, Instruction):
            resolved = self._resolved[statement] = self._resolver.resolve(statement)
            self._count(resolved.items, point)
            if resolved.second:
                self._count(resolved.second.items, point)
        else:
            self.follow(statement)
        self.statements.append(statement)

    def follow(self, statement: Statement) -> None:
        """Make the definitions of `statement`, which is no instruction."""
        point = len(self.statements)
        if isinstance(statement, Assignment):
            self._assign(statement.name, statement.value.text, point)
        elif isinstance(statement, Label):
            self.symbols.define_label(unquoted(statement.name), point)
        elif isinstance(statement, Directive):
            self._directive(statement, point)

    def _directive(self, directive: Directive, point: int) -> None:
        name, operands = directive.name.lower(), directive.operands
        if name in ASSIGNMENTS:
            if len(operands) != 2 or not (is_name(operands[0].text) or isinstance(operands[0], String)):
                raise Mistake(f"{name} takes a name, a comma and a value")
            if name == ".equiv" and operands[0].text in self.symbols:
                raise Mistake(
                    f"{operands[0]} is already defined; .set may change a symbol", code="expression"
                )
            self._assign(operands[0].text, operands[1].text, point)
        elif name == ".amdgcn_target":
            target = named_target(directive)
            if target is None:
                raise Mistake('.amdgcn_target takes a string such as "amdgcn-amd-amdhsa--gfx942"')
            self._set_target(target, point)

    def _assign(self, name: str, text: str, point: int) -> None:
        # An assignment to the location counter moves it, and makes no symbol.
        if name != ".":
            self.symbols.assign(unquoted(name), self.code(text), point)

    def _set_target(self, target: TargetId, point: int) -> None:
        self._target = target
        for name, value in zip(_GENERATION, target.generation, strict=True):
            self.symbols.define(name, value, point)

    def _count(self, items: Iterable[object], point: int) -> None:
        """Keep up the symbols in which llvm-mc counts the registers that it has seen."""
        for item in items:
            if type(item) is Register and item.file in NEXT_FREE:
                name, stop = NEXT_FREE[item.file], item.first + item.count
                if stop > (self.symbols.latest(name) or 0):
                    self.symbols.define(name, stop, point)
            elif type(item) is RegisterList:
                self._count(item.items, point)
