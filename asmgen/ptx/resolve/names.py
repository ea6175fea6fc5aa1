"""Which declaration a name means, under ptxas's rules of scope.

A name is known from its declaration to the end of its block, and an inner block may hide a name of
an outer one. A label in the code is also known above itself, unless the name means something else there.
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
    "register", "special register", "variable", "function",
    "label", "prototype", "branch targets", "call targets",
]  # fmt: skip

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
        """Whether it is among the parameters or results in a function's header."""
        return self.variable is not None and isinstance(self.statement, FunctionHeader)

    @property
    def is_result(self) -> bool:
        header = self.statement
        return isinstance(header, FunctionHeader) and any(self.variable is each for each in header.results)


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


@dataclass(slots=True)
class _Block:
    """What one pair of braces declares. `lowest` has, for each prefix, the name with the least number."""

    labels: Sequence[Symbol]
    entries: list[Symbol | _Run] = field(default_factory=list)
    lowest: dict[str, tuple[int, Symbol]] = field(default_factory=dict)


class Names:
    """The names in scope at one point of a walk.

    `function` is the header of the function that the walk is in. `clashes` gathers each pair of
    an earlier and a later symbol that one block gives the same name. For this, a function belongs to
    the module, whichever block declares it.
    """

    def __init__(self, isa: InstructionSet) -> None:
        self.function: FunctionHeader | None = None
        self.clashes: list[tuple[Symbol, Symbol]] = []
        self._specials = isa.registers
        self._singles: dict[str, list[Symbol]] = {}
        self._runs: dict[str, list[_Run]] = {}
        self._labels: dict[str, list[Symbol]] = {}
        self._linked: dict[str, Symbol] = {}
        self._blocks: list[_Block] = []
        self._recent: dict[str, Symbol] = {}

    @property
    def depth(self) -> int:
        """How many blocks are open."""
        return len(self._blocks) - 1

    def walk(self, statements: Sequence[Statement]) -> Iterator[Statement]:
        """Each of `statements`, with all that it declares already in scope."""
        by_block, by_label = _labels(statements)
        self._open(by_block[None])
        header: FunctionHeader | None = None
        for statement in statements:
            if isinstance(statement, Instruction):
                pass
            elif isinstance(statement, Label):
                self._declare(by_label[statement])
            elif isinstance(statement, Declaration):
                self._declare_variables(statement, statement.variables)
            elif isinstance(statement, FunctionHeader) and statement.kind != "callprototype":
                self._declare(Symbol(statement.name, "function", statement, self.depth))
                header = statement if statement.has_body else None
            elif isinstance(statement, ScopeOpen):
                self._open(by_block[statement])
                if header is not None:
                    self.function = self.function or header
                    self._declare_variables(header, header.results + header.parameters)
                    header = None
            elif isinstance(statement, ScopeClose) and self.depth:
                self._close()
            yield statement

    def find(self, name: str) -> Symbol | None:
        """What `name` means here. A selector, as in `%tid.x`, is passed over."""
        if found := self._recent.get(name):
            return found
        name = name.partition(".")[0]
        found = self._declared(name)
        if found is not None and found.sort != "label":
            self._recent[name] = found
            return found
        if labels := self._labels.get(name):
            return labels[-1]
        if name[:1] == "%" and name[1:] in self._specials:
            found = Symbol(name, "special register", depth=-1, special=self._specials[name[1:]])
            self._singles[name] = [found]
        return found

    def visible(self) -> Iterator[Symbol]:
        """What the open blocks declare, innermost first. A run is one symbol, named by its prefix."""
        for block in reversed(self._blocks):
            yield from (e.pattern if isinstance(e, _Run) else e for e in reversed(block.entries))
            yield from block.labels

    def run_of(self, name: str) -> Symbol | None:
        """The innermost run whose names are `name` but for the number at their end."""
        runs = self._runs.get(_split(name)[0])
        return runs[-1].pattern if runs else None

    def _declared(self, name: str) -> Symbol | None:
        singles = self._singles.get(name)
        found = singles[-1] if singles else None
        prefix, index = _split(name)
        if index is not None:
            for run in reversed(self._runs.get(prefix, ())):
                if found is not None and found.depth >= run.pattern.depth:
                    break
                if index < run.count:
                    return run.member(index)
        return found

    def _declare_variables(self, statement: Statement, variables: Sequence[Variable]) -> None:
        for variable in variables:
            sort: Sort = "register" if variable.space == "reg" else "variable"
            symbol = Symbol(variable.name, sort, statement, self.depth, variable)
            if variable.count is not None:
                self._declare_run(_Run(symbol, variable.count))
            elif variable.name != "_":
                self._declare(symbol)

    def _declare(self, symbol: Symbol) -> None:
        earlier = self._declared(symbol.name)
        is_linked = symbol.sort == "function" or not symbol.depth
        if earlier is not None and earlier.depth == symbol.depth:
            self.clashes.append((earlier, symbol))
        elif is_linked and (linked := self._linked.get(symbol.name)) and not self._is_inside(linked):
            self.clashes.append((linked, symbol))
        if is_linked:
            self._linked[symbol.name] = symbol
        self._singles.setdefault(symbol.name, []).append(symbol)
        self._recent.pop(symbol.name, None)
        block = self._blocks[-1]
        block.entries.append(symbol)
        prefix, index = _split(symbol.name)
        if index is not None and (prefix not in block.lowest or index < block.lowest[prefix][0]):
            block.lowest[prefix] = (index, symbol)

    def _is_inside(self, function: Symbol) -> bool:
        """Until its body ends, a function is not yet defined, and may be declared again."""
        return function.statement is self.function

    def _declare_run(self, run: _Run) -> None:
        block, prefix = self._blocks[-1], run.pattern.name
        runs = self._runs.setdefault(prefix, [])
        if runs and runs[-1].pattern.depth == self.depth:
            self.clashes.append((runs[-1].member(0), run.member(0)))
        elif prefix in block.lowest and (lowest := block.lowest[prefix])[0] < run.count:
            self.clashes.append((lowest[1], run.member(lowest[0])))
        runs.append(run)
        self._recent.clear()
        block.entries.append(run)

    def _open(self, symbols: Sequence[Symbol]) -> None:
        self._blocks.append(block := _Block([symbol for symbol in symbols if symbol.sort == "label"]))
        for label in block.labels:
            self._labels.setdefault(label.name, []).append(label)

    def _close(self) -> None:
        block = self._blocks.pop()
        for label in block.labels:
            self._labels[label.name].pop()
        for entry in block.entries:
            if isinstance(entry, _Run):
                self._runs[entry.pattern.name].pop()
                self._recent.clear()
            else:
                self._singles[entry.name].pop()
                self._recent.pop(entry.name, None)
        if not self.depth:
            self.function = None


def _split(name: str) -> tuple[str, int | None]:
    """`name` without the number at its end, and that number."""
    prefix = name.rstrip(_DIGITS)
    digits = name[len(prefix) :]
    return prefix, int(digits) if 0 < len(digits) <= _LONGEST_INDEX else None


def _labels(
    statements: Sequence[Statement],
) -> tuple[dict[Statement | None, list[Symbol]], dict[Label, Symbol]]:
    """The symbols that labels make, by the brace that opens their block, and by their label."""
    by_block: dict[Statement | None, list[Symbol]] = defaultdict(list)
    by_label: dict[Label, Symbol] = {}
    blocks: list[Statement | None] = [None]
    for index, statement in enumerate(statements):
        if isinstance(statement, Label):
            following = (statements[at] for at in range(index + 1, len(statements)))
            labelled = next((other for other in following if not isinstance(other, Trivia)), statement)
            sort = _labelled_sort(labelled)
            symbol = Symbol(statement.name, sort, statement if sort == "label" else labelled, len(blocks) - 1)
            by_block[blocks[-1]].append(symbol)
            by_label[statement] = symbol
        elif isinstance(statement, ScopeOpen):
            blocks.append(statement)
        elif isinstance(statement, ScopeClose) and len(blocks) > 1:
            blocks.pop()
    return by_block, by_label


def _labelled_sort(statement: Statement) -> Sort:
    if isinstance(statement, FunctionHeader) and statement.kind == "callprototype":
        return "prototype"
    return _LISTS.get(statement.name, "label") if isinstance(statement, Directive) else "label"
