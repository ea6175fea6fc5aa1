"""An instruction as one call."""

from __future__ import annotations

import contextlib
from typing import NoReturn

from asmgen.build.python import Python, Unliftable, tuple_of
from asmgen.core.dtypes import DType
from asmgen.core.errors import BuildError
from asmgen.ir import Instruction, Statement
from asmgen.ptx.dsl.builder import Builder
from asmgen.ptx.kinds import fits
from asmgen.ptx.lift.library import Library
from asmgen.ptx.lift.operands import Operands
from asmgen.ptx.resolve import Binder, Names, shape_of
from asmgen.spec import Variant, instruction_set


class Rehearsal(Builder):
    """The builder that each call is tried on. It has no registers to give but those that were declared."""

    def allocate(self, dtype: DType, name: str | None) -> NoReturn:
        raise Unliftable("the call would need a register of its own")


class Instructions:
    """Finds the plainest call that emits each instruction."""

    def __init__(self, names: Names, operands: Operands, library: Library, builder: Rehearsal) -> None:
        self._names = names
        self._operands = operands
        self._library = library
        self._builder = builder
        self._binder = Binder(instruction_set("ptx"), builder.target, builder.fixed_version)

    def call(self, instruction: Instruction) -> Python:
        """Raises `Mismatch` if `instruction` is not a legal one, and else `Unliftable` or `BuildError`."""
        shapes = tuple([shape_of(operand, self._names) for operand in instruction.operands])
        variant = self._binder.bind(instruction.opcode, shapes).variant
        odd = [
            not any(fits(kind, shape) for kind in spec.kinds)
            for spec, shape in zip(variant.operands, shapes, strict=True)
        ]
        for exact in (False, True):
            with contextlib.suppress(Unliftable, BuildError):
                return self._attempt(instruction, variant, exact, odd)
        # With no `mov` or brackets to add, the DSL can't take the call for another variant.
        return self._attempt(instruction, variant, True, [True] * len(odd))

    def _attempt(self, instruction: Instruction, variant: Variant, exact: bool, odd: list[bool]) -> Python:
        operands, library = self._operands, self._library
        arguments: list[Python] = []
        results: list[Python] = []
        for spec, operand, is_odd in zip(variant.operands, instruction.operands, odd, strict=True):
            spelt = operands.spell(operand, exact)
            (results if spec.role == "out" else arguments).append(
                library["lenient"](spelt) if is_odd else spelt
            )
        out = tuple_of(results) if len(results) > 1 else next(iter(results), None)
        guard = operands.spell(instruction.guard) if instruction.guard else None
        emitted = self._builder.body.statements
        emitted.clear()
        # The variant's opcode lacks any modifier that ptxas passes over, such as a second `.sat`.
        call = library.op(variant.opcode)(*arguments, out=out, pred=guard)
        if len(emitted) != 1 or not self._is_same(instruction, emitted[0]):
            raise Unliftable(f"the call would emit {' '.join(map(str, emitted))}")
        return call

    def _is_same(self, original: Instruction, emitted: Statement) -> bool:
        if not isinstance(emitted, Instruction):
            return False
        old, new = ([*filter(None, [each.guard]), *each.operands] for each in (original, emitted))
        as_single = "f32" in original.opcode.split(".")
        return old == new or (
            len(old) == len(new)
            and all(self._operands.is_same(*pair, as_single) for pair in zip(old, new, strict=True))
        )
