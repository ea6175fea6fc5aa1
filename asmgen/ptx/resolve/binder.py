"""Finds the variant that each instruction is."""

from __future__ import annotations

import contextlib
import functools
from typing import NamedTuple

from asmgen.core.targets import Target, Version
from asmgen.ir import Instruction
from asmgen.ptx.kinds import fits
from asmgen.ptx.resolve.defaults import EXPLICIT_SINCE, IMPLIED
from asmgen.ptx.resolve.leniency import is_writable, passes_for
from asmgen.ptx.resolve.names import Names
from asmgen.ptx.resolve.shapes import shape_of
from asmgen.ptx.resolve.spellings import readings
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
        self._opcodes: dict[str, tuple[tuple[Variant, ...], Mismatch | None]] = {}
        self._verdicts: dict[tuple[str, tuple[Shape, ...]], Binding | Mismatch] = {}

    def variant(self, instruction: Instruction, names: Names) -> Variant:
        """What `instruction` is, among these `names`. Raises `Mismatch` if it is nothing."""
        shapes = tuple([shape_of(operand, names) for operand in instruction.operands])
        return self.bind(instruction.opcode, shapes).variant

    def bind(self, opcode: str, shapes: tuple[Shape, ...]) -> Binding:
        """What `opcode` is with operands of these `shapes`. Raises `Mismatch` if it is nothing."""
        verdict = self._verdicts.get((opcode, shapes))
        if verdict is None:
            verdict = self._verdicts[opcode, shapes] = self._judge(opcode, shapes)
        if isinstance(verdict, Mismatch):
            raise verdict.with_traceback(None)
        return verdict

    def _judge(self, opcode: str, shapes: tuple[Shape, ...]) -> Binding | Mismatch:
        version = self._version
        if version is not None and version < EXPLICIT_SINCE and opcode in IMPLIED:
            opcode, version = IMPLIED[opcode], EXPLICIT_SINCE
        variants, doubt = self._variants(opcode)
        if doubt and not variants:
            return doubt
        try:
            return Binding(bind(variants, shapes, fits, self._target, version), doubt)
        except Mismatch as mismatch:
            doubt = mismatch
        possible = [variant for variant in variants if _can_write_results(variant, shapes)]
        if doubt.operand is None or not possible:
            return doubt
        lenient = functools.partial(passes_for, words=opcode.split("."))
        try:
            return Binding(bind(possible, shapes, lenient, self._target, version), doubt)
        except Mismatch as mismatch:
            return mismatch

    def _variants(self, opcode: str) -> tuple[tuple[Variant, ...], Mismatch | None]:
        """All that ptxas may take `opcode` for, and what is wrong with its spelling."""
        if opcode not in self._opcodes:
            try:
                self._opcodes[opcode] = self._isa.variants(opcode), None
            except Mismatch as mismatch:
                self._opcodes[opcode] = self._misread(opcode), mismatch
        return self._opcodes[opcode]

    def _misread(self, opcode: str) -> tuple[Variant, ...]:
        for reading in readings(opcode, self._isa):
            if reading != opcode:
                with contextlib.suppress(Mismatch):
                    return self._isa.variants(reading)
        return ()


def _can_write_results(variant: Variant, shapes: tuple[Shape, ...]) -> bool:
    if len(variant.operands) != len(shapes):
        return False
    pairs = zip(variant.operands, shapes, strict=True)
    return all(is_writable(shape) for operand, shape in pairs if operand.is_written)
