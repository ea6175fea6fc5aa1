"""Division, which the hardware has only the steps of. The sequences are those that LLVM emits."""

from __future__ import annotations

from typing import Any

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, f16, f32, f64, pred, s32, u32
from asmgen.gcn.dsl.conditions import Operand, choose, most_of
from asmgen.gcn.dsl.constants import bits_of
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.moves import copied, fitted, held, is_scalar, source, to_sgpr, to_vgpr
from asmgen.gcn.dsl.registers import Register
from asmgen.gcn.dsl.stream import stream

_BELOW_2_TO_32 = 0x4F7FFFFE
"""As an f32, 2^32 less two units in the last place, so that an estimate of 2^32 / n is never too high."""


def high_product(first: Operand, second: Operand) -> Any:
    """The high half of the product of two u32s."""
    unit = "s" if is_scalar(first) and is_scalar(second) else "v"
    return fitted(f"{unit}_mul_hi_u32", source(first, u32), source(second, u32), out=u32)


def integer_division(symbol: str, dividend: Any, divisor: Any, dtype: DType) -> Register:
    """`//` or `%`, which round down as Python's do."""
    if not isinstance(divisor, Value):
        bits_of(divisor, dtype)
        divisor = int(divisor)
        if divisor == 0:
            raise mistake("immediate", "this divides by zero")
        if divisor > 0 and divisor.bit_count() == 1:
            return held(dividend >> divisor.bit_length() - 1 if symbol == "//" else dividend & divisor - 1)
    if dtype.bits != 32 or dtype.family == "bits":
        cure = "view or convert it as a u32 or an s32"
        raise mistake("operand-type", f"a {dtype} can be divided only by a constant power of two", cure)
    quotient = (_signed_quotient if dtype is s32 else _quotient)(dividend, divisor)
    return held(quotient if symbol == "//" else dividend - quotient * divisor)


def _quotient(dividend: Any, divisor: Any) -> Any:
    if not isinstance(divisor, Value):
        return _by_constant(dividend, divisor)
    top, bottom = to_vgpr(dividend, u32).view(u32), to_vgpr(divisor).view(u32)
    estimate = emit("v_rcp_iflag_f32", emit("v_cvt_f32_u32", bottom))
    inverse = emit("v_cvt_u32_f32", emit("v_mul_f32", _BELOW_2_TO_32, estimate))
    inverse = inverse + high_product(inverse, (0 - bottom) * inverse)
    quotient = high_product(top, inverse)
    rest = top - quotient * bottom
    # The estimate is at most two too low.
    is_low = rest >= bottom
    quotient, rest = choose(is_low, quotient + 1, quotient, u32), choose(is_low, rest - bottom, rest, u32)
    quotient = choose(rest >= bottom, quotient + 1, quotient, u32)
    return to_sgpr(quotient) if is_scalar(dividend) and is_scalar(divisor) else quotient


def _by_constant(dividend: Register, divisor: int) -> Any:
    if divisor.bit_count() == 1:
        return dividend >> divisor.bit_length() - 1
    inverse, most = -(-(1 << 32) // divisor), most_of(dividend)
    if most is not None and most * (inverse * divisor - (1 << 32)) < 1 << 32:
        return high_product(dividend, inverse)
    # Granlund and Montgomery's method: the inverse has 33 bits, and the top one is added by hand.
    bits = divisor.bit_length()
    part = high_product(dividend, (((1 << bits) - divisor) << 32) // divisor + 1)
    return (part + ((dividend - part) >> 1)) >> bits - 1


def _signed_quotient(dividend: Any, divisor: Any) -> Any:
    top, bottom = (
        abs(each.view(s32)).view(u32) if isinstance(each, Value) else abs(each)
        for each in (dividend, divisor)
    )
    magnitude = _quotient(top, bottom)
    # Rounding a negative quotient down is rounding its magnitude up.
    raised = choose(magnitude * bottom != top, magnitude + 1, magnitude, u32)
    return choose((dividend ^ divisor) < 0, 0 - raised, magnitude, s32)


def float_quotient(dividend: Operand, divisor: Operand, dtype: DType) -> Value:
    """The correctly rounded quotient, for denormals too."""
    top, bottom = (
        to_vgpr(each).view(dtype) if isinstance(each, Value) else copied(each, "v", dtype)
        for each in (dividend, divisor)
    )
    if dtype is f16:
        return (top.to(f32) / bottom.to(f32)).to(f16)

    def fma(*operands: Operand) -> Any:
        return emit(f"v_fma_{dtype}", *operands)

    scaled_bottom, _ = emit(f"v_div_scale_{dtype}", bottom, bottom, top)
    inverse = emit(f"v_rcp_{dtype}", scaled_bottom)
    scaled_top, _ = emit(f"v_div_scale_{dtype}", top, bottom, top, out=(dtype, stream().vcc.view(pred)))
    for _ in range(2 if dtype is f64 else 1):
        inverse = fma(fma(-scaled_bottom, inverse, 1.0), inverse, inverse)
    quotient = scaled_top * inverse
    if dtype is f32:
        quotient = fma(fma(-scaled_bottom, quotient, scaled_top), inverse, quotient)
    quotient = emit(f"v_div_fmas_{dtype}", fma(-scaled_bottom, quotient, scaled_top), inverse, quotient)
    result: Value = emit(f"v_div_fixup_{dtype}", quotient, bottom, top)
    return result
