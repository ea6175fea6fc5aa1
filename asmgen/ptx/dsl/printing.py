"""Printing from a kernel."""

from __future__ import annotations

import re
from typing import Any

from asmgen.build import Value, when
from asmgen.build.context import mistake
from asmgen.build.types import b8, f64, s32, s64
from asmgen.core.dtypes import DType
from asmgen.core.spelling import counted
from asmgen.ptx.dsl.device_function import func
from asmgen.ptx.dsl.pointers import Ptr
from asmgen.ptx.dsl.storage import local
from asmgen.ptx.dsl.variables import variable

_CONVERSION = re.compile(r"%%|%([-+ #0]*\d*(?:\.\d*)?)(?:hh|h|ll|l|z)?(.?)")
_INTEGER_LETTERS = "diouxXc"
_FLOAT_LETTERS = "fFeEgGaA"
_MOST_VALUES = 32


@func(linkage="extern")
def vprintf(format: Ptr[b8], arguments: Ptr[b8]) -> s32: ...  # type: ignore[empty-body]


def printf(format: str, *values: Value | float, pred: Value | bool = True) -> None:
    """Print from each thread where `pred` holds, as C does. A conversion needs no length, such as `ll`.

    A GPU's output appears when the host next waits for it.
    """
    conversions = [found for found in _CONVERSION.finditer(format) if found[0] != "%%"]
    if len(conversions) != len(values) or len(values) > _MOST_VALUES:
        message = (
            f"the format has {counted(len(conversions), 'conversion')}, for {counted(len(values), 'value')}"
        )
        raise mistake("format", message, f"they must be as many, and at most {_MOST_VALUES}")
    types = [_passed_as(found, value) for found, value in zip(conversions, values, strict=True)]
    spellings = iter(
        [f"%{c[1]}{'ll' * (t is s64 and c[2] != 'p')}{c[2]}" for c, t in zip(conversions, types, strict=True)]
    )
    text = (
        _CONVERSION.sub(lambda found: found[0] if found[0] == "%%" else next(spellings), format).encode()
        + b"\0"
    )

    with when(pred):
        # Each value takes its natural alignment, as in a C structure.
        arguments, offset = local(b8, 8 * len(values) or 8, name="printed"), 0
        for dtype, value in zip(types, values, strict=True):
            offset += -offset % dtype.size
            (arguments + offset).cast(dtype)[0] = _converted(value, dtype)
            offset += dtype.size
        format_text = variable("global", b8, len(text), initial=text)
        vprintf(format_text, arguments)


def _passed_as(conversion: re.Match[str], value: Any) -> DType:
    letter = conversion[2]
    if (
        not isinstance(value, Value | int | float)
        or not letter
        or letter not in f"{_INTEGER_LETTERS}{_FLOAT_LETTERS}p"
    ):
        raise mistake("format", f"{conversion[0]} can't print {value!r}", "printf takes numbers and pointers")
    is_float = value.dtype.is_float if isinstance(value, Value) else isinstance(value, float)
    if is_float != (letter in _FLOAT_LETTERS):
        raise mistake(
            "format", f"{conversion[0]} can't print {value!r}", f"write {'%g' if is_float else '%d'}"
        )
    if is_float:
        return f64
    if letter == "c":
        return s32
    if letter == "p" or not isinstance(value, Value) or value.dtype.bits > 32:
        return s64
    # An unsigned value is widened for %d, so that it can't come out negative.
    return s64 if letter in "di" and value.dtype.family == "unsigned" else s32


def _converted(value: Any, dtype: DType) -> Any:
    return value.held().to(dtype) if isinstance(value, Value) else value
