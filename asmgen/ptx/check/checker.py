"""One walk through a module, which hands each statement to the rules for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.targets import Target
from asmgen.ir import Directive, Instruction, Label, Module, ScopeClose, ScopeOpen, Statement, Trivia
from asmgen.ptx.check.bodies import Body, flow_of
from asmgen.ptx.check.calls import Calls
from asmgen.ptx.check.comments import check_comments
from asmgen.ptx.check.directives import DebugData, Place, check_place
from asmgen.ptx.check.findings import Findings, since
from asmgen.ptx.check.functions import check_function
from asmgen.ptx.check.header import check_header
from asmgen.ptx.check.initializers import Initializers
from asmgen.ptx.check.instructions import Instructions
from asmgen.ptx.check.kernels import Declared, Demands, check_constants, check_kernels
from asmgen.ptx.check.linkage import check_alias, check_clash, check_defined
from asmgen.ptx.check.undeclared import Undeclared
from asmgen.ptx.check.variables import Site, check_variable
from asmgen.ptx.nodes import Declaration, FunctionHeader, Variable
from asmgen.ptx.resolve import Binder, Names, Symbol, accesses
from asmgen.ptx.syntax.directives import names_in
from asmgen.spec import InstructionSet, instruction_set


def check(
    module: Module, target: Target | None = None, isa: InstructionSet | None = None
) -> list[Diagnostic]:
    """All that is wrong with `module`, in order, for `target` or else its own.

    `isa` stands in for the instruction set that asmgen ships.
    """
    return _Checker(module, target, isa or instruction_set("ptx")).run()


class _Function(NamedTuple):
    """What is gathered of the function that the walk is in."""

    body: Body
    demands: Demands


class _Checker:
    def __init__(self, module: Module, target: Target | None, isa: InstructionSet) -> None:
        self._statements = statements = module.statements
        self._findings = findings = Findings()
        self._header = check_header(statements, target, findings)
        self._names = names = Names(isa)
        self._undeclared = undeclared = Undeclared(statements, names, isa, findings, self._header.is_fragment)
        binder = Binder(isa, findings.target, findings.version)
        self._instructions = Instructions(names, binder, self._header, undeclared, findings)
        self._initializers = Initializers(names, undeclared, findings)
        self._calls = Calls(names, findings)
        self._debug = DebugData(findings)
        self._outside: Place = "function" if self._header.is_fragment else "module"
        self._place: Place = self._outside
        self._current: _Function | None = None
        self._functions: dict[str, Demands] = {}
        self._constants: list[Declared] = []

    def run(self) -> list[Diagnostic]:
        previous: Statement | None = None
        opening = set(self._header.directives)
        for statement in self._names.walk(self._statements):
            if isinstance(statement, Instruction) and self._place == "function":
                self._instruction(statement)
            elif isinstance(statement, Trivia):
                if self._current is not None:
                    self._current.body.add_comments(statement, self._names)
                continue
            elif statement not in opening:
                self._statement(statement, previous)
            previous = statement
        for earlier, later in self._names.clashes:
            check_clash(earlier, later, self._findings)
        if not self._header.is_fragment:
            check_defined(self._statements, self._findings)
        check_comments(self._statements, self._findings)
        check_kernels(self._functions, self._findings)
        check_constants(self._constants, self._findings)
        return self._findings.in_order(self._statements)

    def _instruction(self, instruction: Instruction) -> None:
        variant, symbols = self._instructions.check(instruction)
        callees: Sequence[FunctionHeader] = ()
        if variant is None:
            self._calls.excuse(symbols)
        elif flow_of(variant) == "call":
            callees = self._calls.check(instruction, variant)
        elif symbols:
            self._calls.check_access(instruction, variant, symbols)
        if self._current is not None:
            body, demands = self._current
            body.add(instruction, variant, accesses(instruction, variant, self._names), symbols)
            demands.add(instruction, symbols)
            for callee in callees:
                demands.callees[callee.name] = None

    def _statement(self, statement: Statement, previous: Statement | None) -> None:
        if isinstance(statement, ScopeOpen) and self._open(previous):
            return
        # A fragment may be cut from anywhere, so nothing in it is out of place.
        if not self._header.is_fragment and not check_place(statement, previous, self._place, self._findings):
            if isinstance(statement, ScopeOpen):
                self._place = "function"
        elif isinstance(statement, ScopeClose) and not self._names.depth:
            self._close()
        elif isinstance(statement, Label) and self._current is not None:
            self._current.body.add_label(statement)
        elif isinstance(statement, Declaration):
            self._declaration(statement)
        elif isinstance(statement, FunctionHeader):
            check_function(statement, self._header.options, self._findings)
        elif isinstance(statement, Directive):
            self._directive(statement)

    def _open(self, previous: Statement | None) -> bool:
        """Whether the brace after `previous` opens a function or a section, which is then entered."""
        if isinstance(previous, FunctionHeader) and previous is self._names.function:
            self._place = "function"
            self._current = _Function(Body(), self._functions.setdefault(previous.name, Demands(previous)))
            return True
        if isinstance(previous, Directive) and previous.name == ".section" and self._names.depth == 1:
            self._place = "section"
            return True
        return False

    def _close(self) -> None:
        if self._current is not None:
            body, demands = self._current
            body.check(demands.header, self._findings)
        self._place, self._current = self._outside, None

    def _declaration(self, declaration: Declaration) -> None:
        for variable in declaration.variables:
            check_variable(variable, declaration, self._site(variable), self._header.options, self._findings)
            if variable.space == "const":
                self._constants.append((variable, declaration))
            elif variable.space == "shared" and self._current is not None:
                self._current.demands.shared.append((variable, declaration))
            if variable.initializer is not None:
                self._initializers.check(variable, variable.initializer, declaration)
                self._calls.add_list(variable, variable.initializer.names())

    def _site(self, variable: Variable) -> Site:
        if self._header.is_fragment and not self._names.depth:
            return "module" if variable.space in ("global", "const", "shared") else "body"
        return "module" if self._place == "module" else "body"

    def _directive(self, directive: Directive) -> None:
        if directive.name == ".alias":
            check_alias(directive, self._names, self._undeclared, self._findings)
        elif directive.name == ".calltargets":
            self._listed(directive, "function")
            self._calls.add_list(directive, directive.operands)
        elif directive.name == ".branchtargets":
            self._findings.need(since("6.0", "sm_30"), directive.name, directive)
            labels = self._listed(directive, "label")
            if self._current is not None:
                self._current.body.add_list(directive, labels)
        else:
            self._debug.check(directive)

    def _listed(self, directive: Directive, sort: str) -> list[Symbol]:
        """What a list of targets names, each of which must be of that `sort`."""
        symbols = []
        for operand in directive.operands:
            for name in names_in(operand):
                symbol = self._names.find(name)
                if symbol is None:
                    self._undeclared.report(name, directive, operand.text)
                    break
                if symbol.sort != sort:
                    message = f"{directive.name} lists {sort}s, which {name} is not"
                    self._findings.error(
                        "label", directive, message, part=operand.text, related=[symbol.statement]
                    )
                    break
                symbols.append(symbol)
        return symbols
