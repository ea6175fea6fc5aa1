"""The instruction sets in isa/, as Python objects.

An `InstructionSet` finds the `Variant`s that an opcode may be, and `bind` picks the one that an
instruction's operands fit. The builder and the checker both validate through these two steps.
"""

from asmgen.spec.binding import Fits, Shape, bind, bind_best
from asmgen.spec.expressions import Kind, alternatives, includes
from asmgen.spec.forms import Form, Register
from asmgen.spec.gates import Gate
from asmgen.spec.instruction_set import InstructionSet, instruction_set
from asmgen.spec.mismatch import Mismatch
from asmgen.spec.variants import Effect, OperandSpec, Variant

__all__ = [
    "Effect",
    "Fits",
    "Form",
    "Gate",
    "InstructionSet",
    "Kind",
    "Mismatch",
    "OperandSpec",
    "Register",
    "Shape",
    "Variant",
    "alternatives",
    "bind",
    "bind_best",
    "includes",
    "instruction_set",
]
