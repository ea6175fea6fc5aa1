"""Says why an operand is not what its place needs, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterator

from asmgen.core.spelling import one_of
from asmgen.gcn.constants import encode
from asmgen.gcn.kinds import FILES, leaves, matching, modifiers, unmodified
from asmgen.gcn.operands import Literal, Register, Relocatable, Source, Special, Symbol, Value
from asmgen.gcn.virtual import Virtual
from asmgen.spec import Kind, Mismatch, OperandSpec, alternatives
from asmgen.spec.expressions import describe


def misfit(opcode: str, index: int, spec: OperandSpec, value: Value) -> Mismatch:
    """The complaint that `value` is not of any kind that operand `index` of `opcode` may be."""
    kinds = tuple(kind for kind in leaves(spec.kinds) if kind.name != "folded")
    subject = f"operand {spec.name} of {opcode}"
    if isinstance(value, Source) and modifiers(value) and matching(kinds, unmodified(value)):
        taken = [
            name
            for kind in spec.kinds
            if kind.name == "modifiable"
            for name in alternatives(kind.arguments[1])
        ]
        note = f"it takes {one_of(taken)}" if taken else "it takes no modifier in this encoding"
        return Mismatch("modifier", f"{subject} can't be {value}", note, operand=index)
    takes_numbers = any(kind.name in ("inline", "literal", "always_literal", "const") for kind in kinds)
    code = "immediate" if isinstance(value, Literal) and takes_numbers else "operand-type"
    return Mismatch(
        code, f"{subject} must be {describe(kinds)}, got {value}", *_cures(kinds, value), operand=index
    )


def _cures(kinds: tuple[Kind, ...], value: Value) -> Iterator[str]:
    named = {kind.name: kind for kind in kinds}
    match value:
        case Literal() if "inline" in named:
            type = named["inline"].arguments[0]
            if encode(value, type) is None:
                yield f"a literal of {type} can't hold {value}"
            else:
                yield "no literal fits here, so move it to a register first"
                yield "the inline constants are -16 to 64, ±0.5, ±1.0, ±2.0, ±4.0 and 1/2π"
        case Special() if "special" in named:
            yield f"special registers that fit: {one_of(alternatives(named['special'].arguments[0]), 24)}"
        case Symbol() | Relocatable():
            yield f"{value} has no value at this line; a constant must be set before it is used here"
        case Register() | Virtual() if value.count == 1 and "tuple" in named:
            file, count, _ = named["tuple"].arguments
            if file == FILES[value.file] and isinstance(value, Register):
                yield f"a tuple is written as in {Register(value.file, value.first, count)}"
