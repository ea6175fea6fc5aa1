"""Machine words for llvm-mc to disassemble: instructions that owe nothing to the spec."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import NamedTuple

from asmgen.core.targets import Target

_NO_OPERATION = 0xBF800000
_DPP16, _DPP8, _SDWA, _LITERAL = 0xFA, 0xE9, 0xF9, 0xFF
_VGPRS = 0x100 | 0x100 << 9 | 0x100 << 18


class Format(NamedTuple):
    """An encoding: its fixed bits, its opcode field, and settings of the other bits that are often legal."""

    prefix: int
    shift: int
    width: int
    usual: tuple[int, ...] = (0,)

    def words(self) -> Iterator[int]:
        return (
            self.prefix | code << self.shift | rest for code in range(1 << self.width) for rest in self.usual
        )

    @property
    def free(self) -> int:
        """The bits that belong to operands and modifiers."""
        return (1 << self.shift) - 1 | (1 << 64) - 1 << 32


def _second(*words: int) -> tuple[int, ...]:
    return tuple(word << 32 for word in words)


_SHORT = (0, 0x100, _DPP16 | 0xFF0000E4 << 32, _DPP16 | 0xFF015100 << 32, _DPP8, _SDWA | 0x0606 << 48)
_SHORT += (_SDWA | 0x06 << 48, _LITERAL | 0x12345678 << 32)
_LONG = _second(0, 0x100, 0x100 << 9 | 0x100, _VGPRS, _VGPRS | 3 << 27)
_PACKED = (*_LONG, *(word | 1 << 14 | 3 << 59 for word in _LONG))
_SCALAR = (Format(0x80000000, 23, 7), Format(0xB0000000, 23, 5), Format(0xBE800000, 8, 8))
_SCALAR += (Format(0xBF000000, 16, 7), Format(0xBF800000, 16, 7))
_VECTOR = (Format(0, 25, 6, _SHORT), Format(0x7E000000, 9, 8, _SHORT), Format(0x7C000000, 17, 8, _SHORT))
_SEGMENTS = [(segment, base << 48) for segment in range(3) for base in (0, 0x7C, 0x7F)]

_CDNA = (
    *_SCALAR,
    *_VECTOR,
    Format(0xD0000000, 16, 10, _LONG),
    Format(0xD3800000, 16, 7, _PACKED),
    Format(0xC0000000, 18, 8, (0, 1 << 17, 1 << 16 | 1 << 17)),
    Format(0xD8000000, 17, 8, (0, 1 << 16)),
    Format(
        0xDC000000,
        18,
        7,
        tuple(s << 14 | base | bit for s, base in _SEGMENTS for bit in (0, 1 << 16, 1 << 13)),
    ),
    Format(0xE0000000, 18, 7, (0, 1 << 12, 1 << 13, 3 << 12, 1 << 14, 1 << 16)),
    Format(0xE8000000, 15, 4, (0, 1 << 12)),
)
_RDNA = (
    *_SCALAR,
    *_VECTOR,
    Format(
        0xD4000000, 16, 10, (*_LONG, *(w & ~(0x1FF << 32) | d << 32 for w in _LONG for d in (_DPP16, _DPP8)))
    ),
    Format(0xD4000000, 16, 10, tuple(word | 0x7E for word in _LONG)),
    Format(
        0xCC000000,
        16,
        7,
        (*_PACKED, *(w & ~(0x1FF << 32) | d << 32 for w in _PACKED for d in (_DPP16, _DPP8))),
    ),
    Format(0xC8000000, 17, 9, (0x100 | 0x301 << 32, 0x100 | 0x101 << 32, _LITERAL | 0x301 << 32)),
    Format(0xF4000000, 18, 8, (0, 0x7C << 57)),
    Format(0xD8000000, 18, 8, (0, 1 << 17)),
    Format(
        0xDC000000,
        18,
        7,
        tuple(s << 16 | base | bit for s, base in _SEGMENTS for bit in (0, 1 << 14, 1 << 55)),
    ),
    Format(0xE0000000, 18, 8, (0, 1 << 14, 1 << 54, 1 << 55, 3 << 54, 1 << 53)),
    Format(0xE8000000, 15, 4, (0, 1 << 54)),
)


def every_opcode(target: Target) -> list[bytes]:
    """Each value of each format's opcode field, with plain operands."""
    return [_padded(word) for format in _formats(target) for word in format.words()]


def scrambled(target: Target, rng: random.Random, count: int) -> list[bytes]:
    """Random opcodes with a few runs of their operand bits made random. Many are no instruction."""
    known = [(format, word) for format in _formats(target) for word in format.words()]
    drawn = []
    for format, word in rng.choices(known, k=count):
        for _ in range(rng.randint(1, 4)):
            word ^= rng.getrandbits(rng.choice((1, 1, 3, 8))) << rng.randrange(64) & format.free
        drawn.append(_padded(word & (1 << 64) - 1))
    return drawn


def _formats(target: Target) -> tuple[Format, ...]:
    return _CDNA if target.lanes == 64 else _RDNA


def _padded(word: int) -> bytes:
    """Twelve bytes, so that there is always room for a literal or a DPP control."""
    return (word | _NO_OPERATION << 64).to_bytes(12, "little")
