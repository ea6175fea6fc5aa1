"""An instruction as one call."""

from __future__ import annotations

from typing import NoReturn

from asmgen.core.dtypes import DType
from asmgen.core.errors import BuildError
from asmgen.ir import Instruction
from asmgen.ptx.dsl.builder import Builder
from asmgen.ptx.lift.operands import Operands
from asmgen.ptx.lift.python import Library, Python, Unliftable, tuple_of
from asmgen.spec import Variant


class Rehearsal(Builder):
    """The builder that each call is tried on. It has no registers to give but those that were declared."""

    def allocate(self, dtype: DType, name: str | None) -> NoReturn:
        raise Unliftable("the call would need a register of its own")


def lift_instruction(
    instruction: Instruction, variant: Variant, operands: Operands, library: Library, builder: Rehearsal
) -> Python:
    """The call that emits `instruction`, which is a `variant`. Raises `Unliftable` or `BuildError`."""
    try:
        return _attempt(instruction, variant, operands, library, builder, exact=False)
    except (Unliftable, BuildError):
        return _attempt(instruction, variant, operands, library, builder, exact=True)


def _attempt(
    instruction: Instruction,
    variant: Variant,
    operands: Operands,
    library: Library,
    builder: Rehearsal,
    exact: bool,
) -> Python:
    arguments: list[Python] = []
    results: list[Python] = []
    for spec, operand in zip(variant.operands, instruction.operands, strict=True):
        (results if spec.role == "out" else arguments).append(operands.spell(operand, exact))
    out = tuple_of(results) if len(results) > 1 else next(iter(results), None)
    guard = instruction.guard
    emitted = builder.body.statements
    emitted.clear()
    call = library.op(instruction.opcode)(*arguments, out=out, pred=operands.spell(guard) if guard else None)

    again = emitted[0]
    if len(emitted) == 1 and isinstance(again, Instruction) and len(again.operands) == len(variant.operands):
        as_single = "f32" in instruction.opcode.split(".")
        pairs = list(zip(instruction.operands, again.operands, strict=True))
        pairs += [(guard, again.guard or again.operands[0])] if guard else []
        if all(operands.is_same(old, new, as_single) for old, new in pairs):
            return call
    raise Unliftable(f"the call would emit {' '.join(map(str, emitted))}")
