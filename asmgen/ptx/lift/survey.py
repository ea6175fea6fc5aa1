"""What must be known of a whole module before its first statement is lifted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from asmgen.ir import Directive, Instruction, Label, ScopeOpen, Statement
from asmgen.ptx.nodes import Declaration
from asmgen.ptx.resolve import Names
from asmgen.ptx.syntax.directives import names_in
from asmgen.spec import InstructionSet

LISTS = (".branchtargets", ".calltargets", ".alias")


@dataclass(slots=True)
class Survey:
    """`mentioned` has each name that code or data refers to, and `mnemonics` the start of each opcode.

    A label must be made in its own block before it is used. `labels_before` says where that is due:
    at the statement that uses it, or at the brace of the inner block that does.
    """

    mentioned: set[str] = field(default_factory=set)
    mnemonics: set[str] = field(default_factory=set)
    labels_before: defaultdict[Statement, list[str]] = field(default_factory=lambda: defaultdict(list))


def survey(statements: Sequence[Statement], isa: InstructionSet) -> Survey:
    found = Survey()
    labels = {statement.name for statement in statements if isinstance(statement, Label)}
    names = Names(isa)
    braces: list[Statement] = []
    seen = set()
    for statement in names.walk(statements):
        if isinstance(statement, ScopeOpen):
            braces[names.depth - 1 :] = [statement]
        elif isinstance(statement, Label):
            seen.add(names.find(statement.name))
        elif isinstance(statement, Instruction):
            found.mnemonics.add(statement.opcode.partition(".")[0])
        for name in _mentions(statement):
            found.mentioned.add(name)
            symbol = names.find(name) if name in labels else None
            if symbol is not None and symbol.sort == "label" and symbol not in seen:
                seen.add(symbol)
                due = statement if symbol.depth == names.depth else braces[symbol.depth]
                found.labels_before[due].append(name)
    return found


def listed(directive: Directive) -> Iterator[str]:
    """The names in a list of targets, with each run such as `L<4>` written out."""
    return (name for operand in directive.operands for name in names_in(operand))


def _mentions(statement: Statement) -> Iterator[str]:
    if isinstance(statement, Directive) and statement.name in LISTS:
        return listed(statement)
    if isinstance(statement, Declaration):
        operands = [variable.initializer for variable in statement.variables if variable.initializer]
    else:
        operands = list(statement.operands) if isinstance(statement, Instruction) else []
    return (name.text for operand in operands for name in operand.names())
