"""Fast maths on f32: one instruction of the transcendental unit, and at most one multiply.

The hardware's approximations take denormal inputs and results for zero.
"""

from __future__ import annotations

import math

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import f32, is_alike
from asmgen.gcn.dsl.conditions import Operand, common_type
from asmgen.gcn.dsl.moves import fitted, source, to_vgpr
from asmgen.gcn.dsl.registers import Register

__all__ = ["cos", "divide", "exp", "exp2", "log", "log2", "rcp", "rsqrt", "sin", "sqrt"]


def rcp(x: Operand) -> Value:
    """1 / x."""
    return _approximate("rcp", x)


def divide(x: Operand, y: Operand) -> Value:
    """x / y, as a product with the reciprocal."""
    return x * rcp(y)


def sqrt(x: Operand) -> Value:
    """The square root."""
    return _approximate("sqrt", x)


def rsqrt(x: Operand) -> Value:
    """1 over the square root."""
    return _approximate("rsq", x)


def exp2(x: Operand) -> Value:
    """2 to the power of x."""
    return _approximate("exp", x)


def log2(x: Operand) -> Value:
    """The logarithm to base 2."""
    return _approximate("log", x)


def exp(x: Operand) -> Value:
    """e to the power of x."""
    return exp2(_single(x) * math.log2(math.e))


def log(x: Operand) -> Value:
    """The natural logarithm."""
    return log2(x) * math.log(2)


def sin(x: Operand) -> Value:
    """The sine of an angle in radians."""
    return _approximate("sin", _single(x) * (1 / math.tau))


def cos(x: Operand) -> Value:
    """The cosine of an angle in radians."""
    return _approximate("cos", _single(x) * (1 / math.tau))


def fma(x: Operand, y: Operand, z: Operand) -> Value:
    """x * y + z, rounded once."""
    dtype = common_type("fma", x, y, z)
    if dtype.name not in ("f16", "f32", "f64"):
        raise mistake("operand-type", f"fma is for f16, f32 and f64, got {dtype}")
    result: Value = fitted(f"v_fma_{dtype}", *[source(_readable(each), dtype) for each in (x, y, z)])
    return result


def _approximate(name: str, x: Operand) -> Value:
    result: Value = fitted(f"v_{name}_f32", source(_single(x), f32))
    return result


def _single(x: Operand) -> Operand:
    if not isinstance(x, Value):
        return x
    if not is_alike(common_type("fast maths", x), f32):
        raise mistake("operand-type", f"fast maths is for f32, got {x!r}", "convert it with .to(f32)")
    return _readable(x if x.dtype is f32 else x.view(f32))


def _readable(x: Operand) -> Operand:
    return to_vgpr(x) if isinstance(x, Register) and x.file == "a" else x
