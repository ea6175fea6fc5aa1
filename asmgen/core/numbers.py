"""Rounding that every layer needs: of sizes to a multiple, and of Python's floats to a GPU's formats."""

import math
import struct

PACKINGS = {"f16": "<e", "f32": "<f", "f64": "<d"}
"""How `struct` spells each format that it knows."""


def rounded_up(number: int, unit: int) -> int:
    """The least multiple of `unit` that is no less than `number`."""
    return -(-number // unit) * unit


def float_bits(number: float, format: str) -> int:
    """The bits of the f16, bf16, f32 or f64 that is nearest to `number`. Raises `OverflowError`."""
    if format != "bf16":
        return int.from_bytes(struct.pack(PACKINGS[format], number), "little")
    if math.isfinite(number):
        # Rounding through an f32 would round twice, so the double is cut to bf16's precision first.
        unit = max(math.frexp(number)[1], -125) - 8
        number = math.copysign(math.ldexp(round(math.ldexp(number, -unit)), unit), number)
    return float_bits(number, "f32") >> 16
