"""Which declaration a name means, under ptxas's rules of scope.

A variable or function is known from its declaration to the end of its block. A label is known in
the whole of its block, also above itself. An inner block may hide a name of an outer one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from asmgen.ir import Directive, Instruction, Label, ScopeClose, ScopeOpen, Statement, Trivia
from asmgen.ptx.nodes import Declaration, FunctionHeader, Variable
from asmgen.spec import InstructionSet, Register

Sort = Literal[
    "register",
    "variable",
    "function",
    "label",
    "prototype",
    "branch targets",
    "call targets",
    "special register",
]

_DIGITS = "0123456789"
_LONGEST_INDEX = 18
_LISTS: dict[str, Sort] = {".branchtargets": "branch targets", ".calltargets": "call targets"}


@dataclass(frozen=True, slots=True, eq=False)
class Symbol:
    """One named thing. Symbols are compared by identity, and each member of a run `%r<4>` is its own.

    `statement` declares it, at `depth` blocks down. That is the header for a parameter, and the
    statement after the label for a prototype or a list of targets. A special register has none.
    """

    name: str
    sort: Sort
    statement: Statement | None = None
    depth: int = 0
    variable: Variable | None = None
    special: Register | None = None

    @property
    def is_parameter(self) -> bool:
        return self.variable is not None and isinstance(self.statement, FunctionHeader)


@dataclass(slots=True)
class _Run:
    """The `count` names that start as `pattern` is named. A member is made when it is first asked for."""

    pattern: Symbol
    count: int
    members: dict[int, Symbol] = field(default_factory=dict)

    def member(self, index: int) -> Symbol:
        if index not in self.members:
            like = self.pattern
            name = f"{like.name}{index}"
            self.members[index] = Symbol(name, like.sort, like.statement, like.depth, like.variable)
        return self.members[index]


class Names:
    """The names in scope at one point of a walk.

    `function` is the header of the function that the walk is in. `clashes` gathers each pair of
    an earlier and a later symbol that one block gives the same name.
    """

    def __init__(self, isa: InstructionSet) -> None:
        self.function: FunctionHeader | None = None
        self.clashes: list[tuple[Symbol, Symbol]] = []
        self._specials = isa.registers
        self._single: dict[str, list[Symbol]] = {}
        self._runs: dict[str, list[_Run]] = {}
        self._numbered: dict[tuple[int, str], Symbol] = {}
        self._blocks: list[list[Symbol | _Run]] = [[]]

    @property
    def depth(self) -> int:
        """How many blocks are open."""
        return len(self._blocks) - 1

    def walk(self, statements: Sequence[Statement]) -> Iterator[Statement]:
        """Each of `statements`, with all that it declares already in scope."""
        labels = _labels_by_block(statements)
        self._declare_labels(labels[None])
        header: FunctionHeader | None = None
        for statement in statements:
            if isinstance(statement, Instruction):
                pass
            elif isinstance(statement, Declaration):
                self._declare_variables(statement, statement.variables)
            elif isinstance(statement, FunctionHeader) and statement.kind != "callprototype":
                self._declare(Symbol(statement.name, "function", statement, self.depth))
                header = statement if statement.has_body else None
            elif isinstance(statement, ScopeOpen):
                self._blocks.append([])
                if header is not None:
                    self.function = self.function or header
                    self._declare_variables(header, header.results + header.parameters)
                    header = None
                self._declare_labels(labels[statement])
            elif isinstance(statement, ScopeClose) and self.depth:
                self._close()
            yield statement

    def find(self, name: str) -> Symbol | None:
        """What `name` means here. A selector, as in `%tid.x`, is passed over."""
        if "." in name:
            name = name.partition(".")[0]
        singles = self._single.get(name)
        found = singles[-1] if singles else None
        prefix, index = _split(name)
        if index is not None:
            for run in reversed(self._runs.get(prefix, ())):
                if found is not None and found.depth >= run.pattern.depth:
                    break
                if index < run.count:
                    return run.member(index)
        if found is None and name[0] == "%" and name[1:] in self._specials:
            found = Symbol(name, "special register", special=self._specials[name[1:]])
            self._single[name] = [found]
        return found

    def visible(self) -> Iterator[Symbol]:
        """What is declared in the open blocks, innermost first. A run is one symbol, named by its prefix."""
        for block in reversed(self._blocks):
            for entry in reversed(block):
                yield entry.pattern if isinstance(entry, _Run) else entry

    def run_of(self, name: str) -> Symbol | None:
        """The innermost run whose names are `name` but for the number at their end."""
        runs = self._runs.get(_split(name)[0])
        return runs[-1].pattern if runs else None

    def _declare_variables(self, statement: Statement, variables: Sequence[Variable]) -> None:
        for variable in variables:
            sort: Sort = "register" if variable.space == "reg" else "variable"
            symbol = Symbol(variable.name, sort, statement, self.depth, variable)
            if variable.count is None:
                self._declare(symbol)
            else:
                self._declare_run(_Run(symbol, variable.count))

    def _declare_labels(self, labels: Sequence[tuple[str, Sort, Statement]]) -> None:
        for name, sort, statement in labels:
            self._declare(Symbol(name, sort, statement, self.depth))

    def _declare(self, symbol: Symbol) -> None:
        earlier = self.find(symbol.name)
        if earlier is not None and earlier.depth == symbol.depth and symbol.name != "_":
            self.clashes.append((earlier, symbol))
        self._single.setdefault(symbol.name, []).append(symbol)
        self._blocks[-1].append(symbol)

    def _declare_run(self, run: _Run) -> None:
        runs = self._runs.setdefault(run.pattern.name, [])
        if runs and runs[-1].pattern.depth == self.depth:
            self.clashes.append((runs[-1].pattern, run.pattern))
        runs.append(run)
        self._blocks[-1].append(run)

    def _close(self) -> None:
        for entry in self._blocks.pop():
            if isinstance(entry, _Run):
                self._runs[entry.pattern.name].pop()
            else:
                self._single[entry.name].pop()
        if not self.depth:
            self.function = None


def _split(name: str) -> tuple[str, int | None]:
    """`name` without the number at its end, and that number."""
    prefix = name.rstrip(_DIGITS)
    digits = name[len(prefix) :]
    return prefix, int(digits) if 0 < len(digits) <= _LONGEST_INDEX else None


def _labels_by_block(
    statements: Sequence[Statement],
) -> dict[Statement | None, list[tuple[str, Sort, Statement]]]:
    """The labels that stand directly in each block, by the brace that opens it."""
    found: dict[Statement | None, list[tuple[str, Sort, Statement]]] = defaultdict(list)
    blocks: list[Statement | None] = [None]
    previous: Statement | None = None
    for statement in statements:
        if isinstance(statement, Trivia):
            continue
        if isinstance(statement, Label):
            found[blocks[-1]].append((statement.name, "label", statement))
        elif isinstance(statement, ScopeOpen):
            blocks.append(statement)
        elif isinstance(statement, ScopeClose) and len(blocks) > 1:
            blocks.pop()
        elif isinstance(previous, Label) and (sort := _labelled_sort(statement)):
            found[blocks[-1]][-1] = (previous.name, sort, statement)
        previous = statement
    return found


def _labelled_sort(statement: Statement) -> Sort | None:
    """What a label names when it stands before `statement`, if that is not a place in the code."""
    if isinstance(statement, FunctionHeader) and statement.kind == "callprototype":
        return "prototype"
    return _LISTS.get(statement.name) if isinstance(statement, Directive) else None
