"""The one representation of a program, whether it was parsed or built.

A `Module` is a flat run of immutable statements that keep their own spacing and comments,
so printing one gives back the text that it was read from.
"""

from asmgen.ir.dialect import Binary, Resources
from asmgen.ir.edit import Editor
from asmgen.ir.module import Function, Module
from asmgen.ir.operands import (
    Address,
    Composite,
    Expression,
    Field,
    Group,
    Modified,
    Name,
    Number,
    Operand,
    Pair,
    String,
    Vector,
)
from asmgen.ir.signature import Parameter, Signature
from asmgen.ir.statements import Directive, Instruction, Label, ScopeClose, ScopeOpen, Statement, Trivia

__all__ = [
    "Address",
    "Binary",
    "Composite",
    "Directive",
    "Editor",
    "Expression",
    "Field",
    "Function",
    "Group",
    "Instruction",
    "Label",
    "Modified",
    "Module",
    "Name",
    "Number",
    "Operand",
    "Pair",
    "Parameter",
    "Resources",
    "ScopeClose",
    "ScopeOpen",
    "Signature",
    "Statement",
    "String",
    "Trivia",
    "Vector",
]
