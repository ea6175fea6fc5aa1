"""Finds the variant that each instruction is."""

from __future__ import annotations

import functools
from typing import NamedTuple

from asmgen.core.targets import Target, Version
from asmgen.ir import Instruction
from asmgen.ptx.kinds import fits
from asmgen.ptx.resolve.leniency import is_writable, passes_for
from asmgen.ptx.resolve.names import Names
from asmgen.ptx.resolve.shapes import shape_of
from asmgen.spec import InstructionSet, Mismatch, Shape, Variant, bind


class Binding(NamedTuple):
    """What an instruction is. If ptxas takes it only through leniency, `doubt` says what does not fit."""

    variant: Variant
    doubt: Mismatch | None = None


class Binder:
    """Binds instructions for one target and version, and judges each opcode and shapes only once."""

    def __init__(
        self, isa: InstructionSet, target: Target | None = None, version: Version | None = None
    ) -> None:
        self._isa = isa
        self._target = target
        self._version = version
        self._bad_opcodes: dict[str, Mismatch] = {}
        self._verdicts: dict[tuple[str, tuple[Shape, ...]], Binding | Mismatch] = {}

    def variant(self, instruction: Instruction, names: Names) -> Variant:
        """What `instruction` is, among these `names`. Raises `Mismatch` if it is nothing."""
        shapes = tuple([shape_of(operand, names) for operand in instruction.operands])
        return self.bind(instruction.opcode, shapes).variant

    def bind(self, opcode: str, shapes: tuple[Shape, ...]) -> Binding:
        """What `opcode` is with operands of these `shapes`. Raises `Mismatch` if it is nothing."""
        verdict = self._verdicts.get((opcode, shapes))
        if verdict is None:
            verdict = self._verdicts[opcode, shapes] = self._bad_opcodes.get(opcode) or self._judge(
                opcode, shapes
            )
        if isinstance(verdict, Mismatch):
            raise verdict.with_traceback(None)
        return verdict

    def _judge(self, opcode: str, shapes: tuple[Shape, ...]) -> Binding | Mismatch:
        try:
            variants = self._isa.variants(opcode)
        except Mismatch as mismatch:
            return self._bad_opcodes.setdefault(opcode, mismatch)
        try:
            return Binding(bind(variants, shapes, fits, self._target, self._version))
        except Mismatch as mismatch:
            doubt = mismatch
        possible = [
            variant
            for variant in variants
            if all(is_writable(s) for o, s in zip(variant.operands, shapes, strict=False) if o.is_written)
        ]
        if doubt.operand is None or not possible:
            return doubt
        lenient = functools.partial(passes_for, modifiers=opcode.split("."))
        try:
            return Binding(bind(possible, shapes, lenient, self._target, self._version), doubt)
        except Mismatch as mismatch:
            return mismatch if len(possible) == len(variants) else doubt
