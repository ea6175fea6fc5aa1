"""The registers of a batch's waves, and the `Waves` among them that are running an instruction together."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from asmgen.gcn.binding import Cell
from asmgen.sim.grid import Array

VECTOR_FILES = {"v": 0, "a": 256}
"""The first row of each file that has a value for every lane."""

_VECTOR_ROWS = 512
_SCALAR_FILES = {
    "s": 0,
    "vcc": 106,
    "ttmp": 108,
    "m0": 124,
    "exec": 126,
    "flat_scratch": 128,
    "xnack_mask": 130,
    "scc": 132,
    "mode": 133,
}
M0, EXEC, SCC, MODE = (_SCALAR_FILES[name] for name in ("m0", "exec", "scc", "mode"))


def row_of(cell: Cell) -> int:
    """Where `cell` is in `Registers.vector` or `Registers.scalar`."""
    return (VECTOR_FILES if cell.file in VECTOR_FILES else _SCALAR_FILES)[cell.file] + cell.number


def cell_bits(cells: Iterable[Cell]) -> int:
    """A set of registers as an integer with a bit for each."""
    return sum({1 << row_of(cell) + _VECTOR_ROWS * (cell.file not in VECTOR_FILES) for cell in cells})


class Mode(NamedTuple):
    """The fields of the MODE register that bear on arithmetic.

    A rounding is 0 to nearest even, 1 up, 2 down or 3 to zero. Bit 0 of a denormal mode keeps denormal
    inputs, and bit 1 denormal results.
    """

    round_32: int
    round_16_64: int
    denormals_32: int
    denormals_16_64: int
    dx10_clamp: bool
    ieee: bool
    fp16_overflow: bool

    @staticmethod
    @functools.cache
    def of(bits: int) -> Mode:
        flags = [bool(bits >> place & 1) for place in (8, 9, 23)]
        return Mode(bits & 3, bits >> 2 & 3, bits >> 4 & 3, bits >> 6 & 3, *flags)


class Registers:
    """The registers of `count` waves of `lanes` lanes.

    `vector` is indexed by row, wave and lane, and `scalar` by row and wave. Rows cost no memory until used.
    """

    def __init__(self, count: int, lanes: int) -> None:
        self.lanes = lanes
        self.vector = np.zeros((_VECTOR_ROWS, count, lanes), np.uint32)
        self.scalar = np.zeros((MODE + 1, count), np.uint32)

    def __getitem__(self, cell: Cell) -> Array:
        """One register in every wave, as a view."""
        return (self.vector if cell.file in VECTOR_FILES else self.scalar)[row_of(cell)]


class Waves:
    """The waves with these ascending `numbers`. All have the same float mode.

    What is read may be a view of the registers: never change it, and finish with it before writing.
    """

    def __init__(self, registers: Registers, numbers: Array) -> None:
        self.registers = registers
        self.numbers = numbers
        self.lanes = registers.lanes
        first, count = int(numbers[0]), len(numbers)
        self._is_run = int(numbers[-1]) - first + 1 == count
        self.index = slice(first, first + count) if self._is_run else numbers

    def __len__(self) -> int:
        return len(self.numbers)

    @functools.cached_property
    def bits(self) -> int:
        """The set of these waves, as `bits_of` gives it."""
        return bits_of(self.numbers)

    @functools.cached_property
    def threads(self) -> Array:
        """The number in the batch of each lane of each wave, end to end."""
        return (self.numbers[:, None] * self.lanes + np.arange(self.lanes)).ravel()

    @functools.cached_property
    def active(self) -> Array:
        """EXEC, as a truth value for each wave and lane."""
        return self.mask(EXEC)

    @functools.cached_property
    def is_full(self) -> bool:
        """Whether every lane of every wave is active."""
        return bool(self.active.all())

    @property
    def mode(self) -> Mode:
        return Mode.of(int(self.registers.scalar[MODE, self.numbers[0]]))

    def vector(self, row: int, count: int = 1) -> Array:
        """Vector registers, by register, wave and lane."""
        return self.registers.vector[row : row + count, self.index]

    def scalar(self, row: int, count: int = 1) -> Array:
        """Scalar registers, by register and wave, with a last axis of 1 to broadcast over lanes."""
        return self.registers.scalar[row : row + count, self.index, None]

    def mask(self, row: int) -> Array:
        """The lane mask that starts at a scalar register, by wave and lane."""
        return lanes_of(self.scalar(row, self.lanes // 32))

    def set_vector(self, row: int, words: Array, where: Array | None = None) -> None:
        """Write `words`, by register, wave and lane, in the lanes `where`: by default, the active ones."""
        rows = slice(row, row + len(words))
        if where is None and self.is_full:
            self.registers.vector[rows, self.index] = words
        else:
            chosen = self.active if where is None else where
            self.registers.vector[rows, self.index] = np.where(chosen, words, self.vector(row, len(words)))

    def set_scalar(self, row: int, words: Array) -> None:
        """Write `words`, which are shaped as `scalar` gives them."""
        self.registers.scalar[row : row + len(words), self.index] = words[..., 0]
        if row <= EXEC + 1 and row + len(words) > EXEC:
            self.forget_exec()

    def forget_exec(self) -> None:
        vars(self).pop("active", None)
        vars(self).pop("is_full", None)


def bits_of(numbers: Array) -> int:
    """A set of waves as an integer with a bit for each, since such sets meet at every instruction."""
    flags = np.zeros(int(numbers.max(initial=0)) + 1, bool)
    flags[numbers] = True
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def are_in(bits: int, numbers: Array) -> Array:
    """Whether each of the ascending `numbers` is in the set `bits`."""
    size = max(bits.bit_length(), int(numbers[-1])) // 8 + 1
    flags = np.unpackbits(np.frombuffer(bits.to_bytes(size, "little"), np.uint8), bitorder="little")
    return flags.view(bool)[numbers]


def lanes_of(words: Array) -> Array:
    """The truth value for each wave and lane, of masks that are shaped as `Waves.scalar` gives them."""
    packed = np.ascontiguousarray(words[..., 0].T).view(np.uint8)
    return np.unpackbits(packed, axis=1, bitorder="little").view(bool)


def words_of(lanes: Array) -> Array:
    """The inverse of `lanes_of`."""
    return np.ascontiguousarray(np.packbits(lanes, axis=1, bitorder="little")).view(np.uint32).T[..., None]
