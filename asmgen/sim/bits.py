"""Functions of the bits of unsigned integers, which both vendors have instructions for."""

from __future__ import annotations

import numpy as np

from asmgen.sim.grid import Array

_REVERSED_BYTES = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)], np.uint8)


def bit_length(a: Array) -> Array:
    for step in range((8 * a.itemsize - 1).bit_length()):
        a = a | a >> (1 << step)
    return np.bitwise_count(a).astype(np.uint32)


def reversed_bits(a: Array) -> Array:
    return _REVERSED_BYTES[np.ascontiguousarray(a).view(np.uint8)].view(a.dtype).byteswap()


def joined(low: Array, high: Array) -> Array:
    """The uint64 that two words make."""
    return high.astype(np.uint64) << 32 | low.astype(np.uint64)


def by_truth_table(table: int, a: Array, b: Array, c: Array) -> Array:
    """Each bit is the one of `table` that those of a, b and c number, with a's the highest."""
    result = (a | b | c) & 0
    for row in range(8):
        if table >> row & 1:
            result |= (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
    return result
