"""Turns a Python or NumPy number into the bytes of a parameter."""

from __future__ import annotations

import math
import struct
import sys
from numbers import Integral, Real
from typing import Any

from asmgen.core.dtypes import DType, b32, b64, f16, f32, f64, pred, tf32
from asmgen.core.errors import UsageError

_FLOAT_FORMATS = {f16: "e", f32: "f", tf32: "f", f64: "d", b32: "f", b64: "d"}
_INTEGER_FORMATS = {8: "B", 16: "H", 32: "I", 64: "Q"}


def struct_format(kind: type, dtype: DType) -> str | None:
    """The `struct` format that packs a `kind` as `pack_scalar` does, and refuses all that it refuses."""
    if kind is float or (kind is int and dtype.is_float):
        return _FLOAT_FORMATS.get(dtype)
    code = _INTEGER_FORMATS.get(dtype.bits) if kind in (int, bool) and not dtype.is_float else None
    return code.lower() if code and dtype.integers.start < 0 and dtype.is_integer else code


def pack_scalar(value: Any, dtype: DType) -> bytes:
    """`value` as a `dtype`. Floats are rounded to nearest, and nothing is ever wrapped or truncated."""
    if _is_numpy_scalar(value):
        if dtype.family == "bits" and value.nbytes == dtype.size:
            return bytes(value.tobytes())
        value = value.item()
    if not isinstance(value, int | float | Real):
        raise UsageError(f"expected a number, got {type(value).__name__}")
    if dtype.is_float and dtype.lanes == 1 and dtype.numpy_name is not None:
        return _pack_float(value, dtype)
    if isinstance(value, int | Integral):
        return _pack_integer(int(value), dtype)
    if dtype in _FLOAT_FORMATS:
        return _pack_float(value, dtype)
    cure = "; a NumPy scalar of that size says which float is meant" if dtype.family == "bits" else ""
    raise UsageError(f"expected an integer, got {value!r}{cure}")


def _is_numpy_scalar(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("numpy"), "generic", ()))


def _pack_integer(value: int, dtype: DType) -> bytes:
    allowed = range(2) if dtype is pred else dtype.integers
    if value not in allowed:
        # Compilers declare a C `int` as unsigned, so this may be meant.
        wraps = dtype.family == "unsigned" and -allowed.stop // 2 <= value < 0
        cure = f"; for its two's complement, pass {value % allowed.stop:#x}" if wraps else ""
        raise UsageError(f"{_brief(value)} is outside the range {allowed.start} to {allowed.stop - 1}{cure}")
    return value.to_bytes(dtype.size, "little", signed=value < 0)


def _pack_float(value: Any, dtype: DType) -> bytes:
    try:
        if dtype in _FLOAT_FORMATS:
            return struct.pack(f"<{_FLOAT_FORMATS[dtype]}", float(value))
        return _pack_narrow_float(float(value), dtype)
    except OverflowError:
        raise UsageError(f"{_brief(value)} is outside the range of {dtype}") from None


def _pack_narrow_float(value: float, dtype: DType) -> bytes:
    import ml_dtypes
    import numpy as np

    if math.isfinite(value):
        # A plain conversion goes through f32, and so would round twice.
        limits = ml_dtypes.finfo(dtype.numpy)  # type: ignore[no-untyped-call]
        step = 2.0 ** (max(math.frexp(value)[1] - 1, limits.minexp) - limits.nmant)
        value = math.copysign(round(value / step) * step, value)
    with np.errstate(all="ignore"):
        packed = np.array(value).astype(dtype.numpy)
    if float(packed) != value and not (math.isnan(value) and math.isnan(packed)):
        raise OverflowError
    return packed.tobytes()


def _brief(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 256:
        return f"an integer of {value.bit_length()} bits"
    return str(value)
