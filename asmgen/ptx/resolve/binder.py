"""Finds the variant that each instruction is."""

from __future__ import annotations

from asmgen.core.targets import Target, Version
from asmgen.ir import Instruction
from asmgen.ptx.kinds import fits
from asmgen.ptx.resolve.names import Names
from asmgen.ptx.resolve.shapes import shape_of
from asmgen.spec import InstructionSet, Mismatch, Shape, Variant, bind


class Binder:
    """Binds instructions for one target and version, and judges each opcode and shapes only once."""

    def __init__(
        self, isa: InstructionSet, target: Target | None = None, version: Version | None = None
    ) -> None:
        self._isa = isa
        self._target = target
        self._version = version
        self._verdicts: dict[tuple[str, tuple[Shape, ...]], Variant | Mismatch] = {}

    def variant(self, instruction: Instruction, names: Names) -> Variant:
        """What `instruction` is, among these `names`. Raises `Mismatch` if it is nothing."""
        return self.bind(
            instruction.opcode, tuple([shape_of(operand, names) for operand in instruction.operands])
        )

    def bind(self, opcode: str, shapes: tuple[Shape, ...]) -> Variant:
        """What `opcode` is with operands of these `shapes`. Raises `Mismatch` if it is nothing."""
        verdict = self._verdicts.get((opcode, shapes))
        if verdict is None:
            try:
                verdict = bind(self._isa.variants(opcode), shapes, fits, self._target, self._version)
            except Mismatch as mismatch:
                verdict = mismatch
            self._verdicts[opcode, shapes] = verdict
        if isinstance(verdict, Mismatch):
            raise verdict.with_traceback(None)
        return verdict
