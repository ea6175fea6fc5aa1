"""A structure that is kept in registers, so that loads and stores of its fields become moves.

Local memory would be simpler, but ptxas keeps a stack frame unless every access to it has 32 bits.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from asmgen.core.dtypes import DType

_WORD_BYTES = 4


class Field(NamedTuple):
    """One `dtype`, at `offset`, that moves to or from `operand`: a register of `bits`, or else a constant."""

    offset: int
    dtype: DType
    operand: str
    bits: int | None


@dataclass(frozen=True, slots=True)
class Words:
    """The 32-bit registers `prefix`0 and so on. The one after the last of them is for scratch."""

    prefix: str
    size: int

    @staticmethod
    def registers_for(size: int) -> int:
        return -(-size // _WORD_BYTES) + 1

    def load(self, field: Field) -> Iterator[str]:
        """The instructions that read `field`, and widen it as `ld` does."""
        word, shift = self._word(field.offset), 8 * (field.offset % _WORD_BYTES)
        bits, sign = field.dtype.bits, "s" if field.dtype.family == "signed" else "u"
        if bits == 64:
            yield f"mov.b64 {field.operand}, {{{word}, {self._word(field.offset + _WORD_BYTES)}}}"
        elif bits == field.bits == 32:
            yield f"mov.b32 {field.operand}, {word}"
        elif bits == field.bits == 16:
            yield f"mov.b32 {{{'_, ' * bool(shift)}{field.operand}{', _' * (not shift)}}}, {word}"
        else:
            if shift:
                yield f"shr.b32 {self._scratch}, {word}, {shift}"
            yield f"cvt.{sign}{field.bits}.{sign}{bits} {field.operand}, {self._scratch if shift else word}"

    def store(self, field: Field) -> Iterator[str]:
        """The instructions that write `field`, and leave the rest of its word as it was."""
        word, bits, source = self._word(field.offset), field.dtype.bits, field.operand
        if bits == 64:
            yield f"mov.b64 {{{word}, {self._word(field.offset + _WORD_BYTES)}}}, {source}"
            return
        target = word if bits == 32 else self._scratch
        if field.bits is None:
            yield f"mov.{field.dtype if bits == 32 else 'b32'} {target}, {source}"
        elif field.bits == 32:
            yield f"mov.b32 {target}, {source}"
        elif field.bits == 8:
            yield f"cvt.u32.u8 {target}, {source}"
        elif field.bits == 16:
            yield f"mov.b32 {target}, {{{source}, {source}}}"
        else:
            yield f"mov.b64 {{{target}, _}}, {source}"
        if bits < 32:
            yield f"bfi.b32 {word}, {target}, {word}, {8 * (field.offset % _WORD_BYTES)}, {bits}"

    def _word(self, offset: int) -> str:
        return f"{self.prefix}{offset // _WORD_BYTES}"

    @property
    def _scratch(self) -> str:
        return f"{self.prefix}{self.registers_for(self.size) - 1}"
