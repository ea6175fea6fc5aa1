"""What the statements of a module mean, so that nothing else need evaluate an expression.

`str(module)` and `module.statements` are the text as written. `module.expanded`, `module.instructions()`
and each function's `statements` are what the assembler sees: no macros, conditionals, repetitions or
includes, while `.set` and all other directives stay. The functions here take those statements.

    for instruction in module.instructions():
        resolved = resolve(instruction, module)       # see asmgen.gcn.operands
        resolved.opcode, resolved.operands, resolved.settings, resolved.second
        instruction.location                          # the line in the macro, with the calls in `.callers`
        module.sources(instruction)                   # the same as written statements, which an edit takes
"""

from __future__ import annotations

from asmgen.core.errors import UsageError
from asmgen.gcn.operands import Resolved
from asmgen.gcn.syntax.expressions import compile_expression
from asmgen.gcn.syntax.program import Program
from asmgen.gcn.syntax.resolver import Resolver
from asmgen.gcn.syntax.symbols import Symbols
from asmgen.gcn.syntax.tokens import Mistake, unquoted
from asmgen.ir import Instruction, Label, Module, Operand, Statement

_WITHOUT_SYMBOLS = Resolver(Symbols())


def program(module: Module) -> Program:
    expansion = module.expansion
    if not isinstance(expansion, Program):
        raise UsageError(f"this takes a GCN module, and {module!r} is not one")
    return expansion


def resolve(instruction: Instruction, module: Module | None = None) -> Resolved:
    """The operands of `instruction`, with the symbols that `module` has there, or else with none.

    Only the text of each operand counts, so a builder may use any kind of node. For a dual issue, the
    second mnemonic is an operand whose gap has `::`.
    """
    if module is None:
        try:
            return _WITHOUT_SYMBOLS.resolve(instruction)
        except Mistake as mistake:
            raise mistake.at(instruction.location, instruction.text) from None
    resolved = program(module).resolved.get(instruction)
    if resolved is None:
        raise UsageError(f"{instruction!r} is not one of this module's instructions()")
    return resolved


def evaluate(module: Module, statement: Statement, expression: Operand | str) -> int | None:
    """What `expression` comes to at `statement`, or None if it depends on an address or an undefined name.

    This gives the words of a `.long`. Unlike in `resolve`, a symbol that is set further down has its value.
    """
    try:
        code = compile_expression(str(expression))
        value = program(module).symbols.evaluate(code, module.position(statement))
    except Mistake as mistake:
        raise mistake.at(statement.location, statement.text) from None
    return value if isinstance(value, int) else None


def undefined_behind(module: Module, statement: Statement, name: str) -> str | None:
    """The name with no definition that keeps `name`, which `statement` uses, from having a value."""
    try:
        return None if name == "." else program(module).symbols.undefined_behind(name)
    except Mistake as mistake:
        raise mistake.at(statement.location, statement.text) from None


def find_label(module: Module, statement: Statement, name: str) -> Label | None:
    """The label that `name` means at `statement`. `1b` is the last `1:` above, and `1f` the next below."""
    point = program(module).symbols.label_point(unquoted(name), module.position(statement))
    label = None if point is None else module.expanded[point]
    return label if isinstance(label, Label) else None
