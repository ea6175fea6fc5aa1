"""Constants as Python spells them, and whether two of them come to the same."""

from __future__ import annotations

import math
import re
import struct

from asmgen.build.python import Python
from asmgen.ir import Number, Operand
from asmgen.ptx.syntax import evaluate
from asmgen.ptx.syntax.constants import is_single_precision

_SHARED_SPELLING = re.compile(r"-?(?:0[xX][0-9a-fA-F]+|0[bB][01]+)")
_MOST_DIGITS = 9


def python_number(operand: Operand) -> Python | None:
    """`operand` as a Python number, unless it is an expression, an infinity or a NaN."""
    if not isinstance(operand, Number):
        return None
    value, text = evaluate(operand).value, operand.text.removesuffix("U")
    if isinstance(value, int):
        return Python(
            text if _SHARED_SPELLING.fullmatch(text) and int(text, 0) == value else str(value), value
        )
    if not math.isfinite(value):
        return None
    if is_single_precision(text):
        roundings = (float(f"{value:.{digits}g}") for digits in range(1, _MOST_DIGITS + 1))
        value = next((short for short in roundings if single_bits(short) == single_bits(value)), value)
    return Python(repr(value), value)


def single_bits(value: float) -> bytes | None:
    """The bits of the f32 nearest to `value`, if there is one."""
    try:
        return struct.pack(">f", value)
    except OverflowError:
        return None


def is_same_constant(original: Operand, emitted: Operand, as_single: bool) -> bool:
    """Whether the two give the same bits. With `as_single`, the assembler rounds a double to an f32."""
    old, new = evaluate(original).value, evaluate(emitted).value
    if isinstance(old, int) or isinstance(new, int):
        return type(old) is type(new) and old == new
    was_single, is_single = is_single_precision(original.text), is_single_precision(emitted.text)
    if is_single and (was_single or as_single):
        return single_bits(old) == single_bits(new)
    return was_single == is_single and old.hex() == new.hex()
