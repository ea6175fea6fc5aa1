"""What a module declares outside its functions, and what each of those is called in C++."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from asmgen.core.errors import SourceError
from asmgen.ir import Directive, Module, ScopeClose, ScopeOpen, Statement
from asmgen.ptx.export.names import Namespace
from asmgen.ptx.export.refusals import refusal
from asmgen.ptx.nodes import Declaration, FunctionHeader, Variable

_FROM_THE_DRIVER = frozenset({"vprintf", "malloc", "free", "__assertfail"})
_LONGEST_RUN = 1 << 16


class Linkage:
    """`headers` has each function's definition, or for one that has none here, its prototype.

    `names` has the C++ name of all that the module defines. What it only declares keeps its own.
    `inner` has the variables that are left to the functions that use them, with where each is declared,
    and the error for when that can't be done.
    """

    def __init__(self, module: Module) -> None:
        self.headers: dict[str, FunctionHeader] = {}
        self.variables: dict[str, Variable] = {}
        self.inner: dict[str, tuple[Statement, SourceError]] = {}
        self.pragmas: list[str] = []
        aliases = {}
        for statement, depth in _with_depths(module):
            if isinstance(statement, FunctionHeader) and statement.kind != "callprototype":
                if statement.has_body or statement.name not in self.headers:
                    self.headers[statement.name] = statement
            elif isinstance(statement, Declaration) and not depth:
                for variable in members(statement):
                    if "extern" not in variable.attributes or variable.name not in self.variables:
                        self.variables[variable.name] = variable
            elif isinstance(statement, Directive) and statement.name == ".alias":
                aliases[statement.operands[0].text] = statement
            elif isinstance(statement, Directive) and statement.name == ".pragma" and not depth:
                self.pragmas += [operand.text[1:-1] for operand in statement.operands]
        for alias, directive in aliases.items():
            if (name := directive.operands[-1].text) not in self.headers:
                raise refusal(directive, f"the alias {alias}", f"there is no function {name}")
            self.headers[alias] = self.headers[name]
        self.foreign = {name for name, header in self.headers.items() if not header.has_body} | {
            name
            for name, each in self.variables.items()
            if "extern" in each.attributes and each.space != "shared"
        }
        self.namespace = Namespace(self.foreign)
        self.names = {name: name for name in self.foreign}
        self._name(list(module.signatures))
        self.names |= {alias: self.names[self.headers[alias].name] for alias in aliases}

    @property
    def needs_linking(self) -> bool:
        """Whether other device code must supply something."""
        return bool(self.foreign - _FROM_THE_DRIVER)

    def _name(self, kernels: list[str]) -> None:
        """Kernels choose first, as they are what other code names."""
        for name in dict.fromkeys([*kernels, *self.variables, *self.headers]):
            if name in self.foreign:
                continue
            header = self.headers.get(name)
            # nvcc would rename a static function, so a prefix keeps it apart from those of other files.
            is_private = header and header.kind == "func" and not header.linkage and kernels
            self.names[name] = self.namespace.claim(
                f"{self.names[kernels[0]]}_{name}" if is_private else name
            )


def members(declaration: Declaration) -> Iterator[Variable]:
    """What `declaration` makes, with a run such as `table<3>` spelt out."""
    for variable in declaration.variables:
        if variable.count is None:
            yield variable
        elif variable.count > _LONGEST_RUN:
            why = f"each member is declared alone, and the limit is {_LONGEST_RUN:,}"
            raise refusal(declaration, f"a run of {variable.count:,} variables", why)
        for index in range(variable.count or 0):
            yield dataclasses.replace(variable, name=f"{variable.name}{index}", count=None)


def _with_depths(module: Module) -> Iterator[tuple[Statement, int]]:
    depth = 0
    for statement in module.statements:
        depth += isinstance(statement, ScopeOpen) - isinstance(statement, ScopeClose)
        yield statement, depth
