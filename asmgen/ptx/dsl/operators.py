"""Lowers Python's operators, conversions and assignments to instructions. docs/building.md has the table."""

from __future__ import annotations

import numbers
from typing import Any

from asmgen.build import Op, Value, Var, current
from asmgen.build.context import mistake
from asmgen.build.plans import blame
from asmgen.build.values import CONVERT_OR_VIEW, Register
from asmgen.core.dtypes import DType, as_dtype, f32, is_alike, pred, u32, untyped
from asmgen.ptx import ops
from asmgen.ptx.dsl.literals import packed_bits, too_large
from asmgen.ptx.dsl.pointers import Ptr
from asmgen.ptx.dsl.values import Negation
from asmgen.spec import Mismatch

_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_LOGIC = {"&": "and_", "|": "or_", "^": "xor", "~": "not_"}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "neg": "neg", "abs": "abs"}
_HAVE_LITERALS = ("f32", "f64")


def operate(symbol: str, *operands: Any, out: Var | None = None) -> Any:
    """The result of a Python operator, in a new register or in `out`."""
    if symbol not in _COMPARISONS and any(isinstance(operand, Ptr) for operand in operands):
        raise mistake("operand-type", f"a pointer has no operator {symbol}; its .address is an integer")
    if symbol in ("<<", ">>"):
        return _shift(symbol, operands[0], operands[1], out)
    dtype = _common_type(symbol, operands)
    if dtype is pred:
        return _on_predicates(symbol, operands, out)
    if dtype.bits < 16:
        raise mistake("operand-type", f"PTX has no arithmetic on {dtype}; widen it with .to(...)")
    if symbol in _LOGIC and not dtype.is_float:
        return getattr(ops, _LOGIC[symbol])[untyped(dtype.bits)](*operands, out=_into(out, dtype))
    if dtype.family == "bits":
        dtype = as_dtype(f"u{dtype.bits}")
    if dtype.is_float:
        return _on_floats(symbol, dtype, [_float_operand(operand, dtype) for operand in operands], out)
    return _on_integers(symbol, dtype, operands, out)


def _into(out: Var | None, dtype: DType) -> Var | DType:
    return dtype if out is None else out


def _common_type(symbol: str, operands: tuple[Any, ...]) -> DType:
    types = [operand.dtype for operand in operands if isinstance(operand, Value)]
    if not is_alike(types[0], types[-1]):
        raise mistake(
            "operand-type",
            f"{symbol} needs operands of one type, got {types[0]} and {types[-1]}",
            CONVERT_OR_VIEW,
        )
    dtype = types[-1] if types[0].family == "bits" else types[0]
    for operand in operands:
        if not isinstance(operand, Value | numbers.Integral) and not dtype.is_float:
            message = f"{symbol} can't mix {dtype} with the float {operand}"
            raise mistake("operand-type", message, "convert the value with .to(f32)")
    return dtype


def _on_predicates(symbol: str, operands: tuple[Any, ...], out: Var | None) -> Any:
    first = operands[0]
    if symbol == "~" and not isinstance(first, Var):
        return first.of if isinstance(first, Negation) else Negation(first.held())
    if symbol in _LOGIC:
        return getattr(ops, _LOGIC[symbol]).pred(*operands, out=out)
    if symbol in ("==", "!="):
        differ = ops.xor.pred(*operands)
        return differ if symbol == "!=" else ~differ
    raise mistake("operand-type", f"a predicate has no operator {symbol}; .to(u32) makes it 0 or 1")


def _on_floats(symbol: str, dtype: DType, operands: list[Any], out: Var | None) -> Any:
    if symbol in _COMPARISONS and dtype.lanes == 1:
        # As in Python, only != holds when an operand is NaN.
        return ops.setp["neu" if symbol == "!=" else _COMPARISONS[symbol]][dtype](*operands)
    if symbol not in _ARITHMETIC or (symbol == "/" and dtype.name not in _HAVE_LITERALS):
        raise mistake("operand-type", f"{dtype} has no operator {symbol}")
    # An explicit rounding mode also keeps the assembler from fusing a product into a sum.
    rounding = "rn" if len(operands) == 2 else None
    return getattr(ops, _ARITHMETIC[symbol])[rounding][dtype](*operands, out=out)


def _on_integers(symbol: str, dtype: DType, operands: tuple[Any, ...], out: Var | None) -> Any:
    if symbol in _COMPARISONS or symbol in ("//", "%"):
        # These depend on a constant's value, not only on its bits.
        for operand in operands:
            if not isinstance(operand, Value) and int(operand) not in dtype.integers:
                raise blame(too_large(operand, dtype, dtype.integers))
    if symbol in _COMPARISONS:
        return ops.setp[_COMPARISONS[symbol]][dtype](*operands)
    if symbol in ("//", "%"):
        return _divide(symbol, dtype, operands[0], operands[1], out)
    if symbol == "/":
        raise mistake("operand-type", f"/ is for floats; divide {dtype} with //, or convert it with .to(f32)")
    if symbol == "abs" and dtype.family == "unsigned":
        return ops.mov[dtype](*operands)
    if symbol == "neg":
        return ops.neg[f"s{dtype.bits}"](*operands, out=dtype)
    return getattr(ops, _ARITHMETIC[symbol])["lo" if symbol == "*" else None][dtype](*operands, out=out)


def _divide(symbol: str, dtype: DType, dividend: Any, divisor: Any, out: Var | None) -> Any:
    """Division that rounds down, as Python's does, where `div` and `rem` round towards zero."""
    if not isinstance(divisor, Value):
        divisor = int(divisor)
        if divisor == 0:
            raise mistake("immediate", "division by zero")
        if divisor > 0 and divisor.bit_count() == 1:
            if symbol == "%":
                return ops.and_[untyped(dtype.bits)](dividend, divisor - 1, out=_into(out, dtype))
            return ops.shr[dtype](dividend, divisor.bit_length() - 1, out=out)
        if dtype is u32 and 0 < divisor < 1 << 32:
            if symbol == "//":
                return _quotient(dividend, divisor, out)
            return ops.sub.u32(dividend, ops.mul.lo.u32(_quotient(dividend, divisor, None), divisor), out=out)
    if dtype.family == "unsigned":
        return (ops.div if symbol == "//" else ops.rem)[dtype](dividend, divisor, out=out)
    rest = ops.rem[dtype](dividend, divisor)
    rounded_up = ops.setp.lt.and_[dtype](rest ^ divisor, 0, rest != 0)
    if symbol == "%":
        return ops.add[dtype](rest, ops.selp[dtype](divisor, 0, rounded_up), out=out)
    return ops.sub[dtype](ops.div[dtype](dividend, divisor), rounded_up.to(dtype), out=out)


def _quotient(dividend: Any, divisor: int, out: Var | None) -> Any:
    """`dividend // divisor` by a product, since ptxas takes some 200 cycles to divide even by a constant.

    The reciprocal is rounded up where that is exact for every u32. Otherwise it is exact rounded down, for
    the dividend plus one (Robison, "N-bit unsigned division via N-bit multiply-add").
    """
    shift = divisor.bit_length() - 1
    factor, rest = divmod(1 << 32 + shift, divisor)
    factor, addend = (factor + 1, 0) if divisor - rest <= 1 << shift else (factor, factor)
    return ops.cvt.u32.u64(ops.shr.u64(ops.mad.wide.u32(dividend, factor, addend), 32 + shift), out=out)


def _shift(symbol: str, value: Any, distance: Any, out: Var | None) -> Any:
    dtype = value.dtype if isinstance(value, Value) else distance.dtype
    for operand in (value, distance):
        is_value = isinstance(operand, Value)
        if (
            operand.dtype.family in ("float", "predicate")
            if is_value
            else not isinstance(operand, numbers.Integral)
        ):
            raise mistake("operand-type", f"{symbol} is for integers, got {operand!r}")
    if isinstance(distance, Value):
        distance = distance.to(u32)
    elif distance < 0:
        raise mistake("immediate", f"a shift can't be by {distance}")
    shift = ops.shl[untyped(dtype.bits)] if symbol == "<<" else ops.shr[dtype]
    return shift(value, distance, out=_into(out, dtype))


def _float_operand(operand: Any, dtype: DType) -> Any:
    if isinstance(operand, Value) or dtype.name in _HAVE_LITERALS:
        return operand
    return ops.mov[untyped(dtype.bits)](_bits(operand, dtype), out=dtype)


def _bits(number: float, dtype: DType) -> int:
    try:
        return packed_bits(float(number), dtype)
    except Mismatch as mismatch:
        raise blame(mismatch) from None


def convert(value: Value, dtype: DType) -> Any:
    """The number in `value` as `dtype`."""
    source = value.dtype
    if source is dtype:
        return value.held() if not isinstance(value, Var) else _move(dtype)(value, out=dtype)
    if source is pred:
        one = _bits(1, dtype) if dtype.is_float and dtype.name not in _HAVE_LITERALS else 1
        if dtype.bits < 16:
            return convert(convert(value, u32), dtype)
        return ops.selp[_moved_as(dtype)](one, 0, value, out=dtype)
    if dtype is pred:
        return (value if source.bits >= 16 else convert(value, u32)) != 0
    if source.family == "bits" and dtype.is_float:
        raise mistake("operand-type", f"{value!r} is only bits; say what they mean with .view(dtype) first")
    if (
        not source.is_float
        and not dtype.is_float
        and source.bits == dtype.bits
        and not isinstance(value, Var)
    ):
        return value.view(dtype)
    if "bf16" in (source.name, dtype.name) and f32 not in (source, dtype) and source.bits <= 16:
        # Only sm_90 goes straight there, and f32 holds it exactly.
        return convert(convert(value, f32), dtype)
    if dtype.name == "tf32":
        return ops.cvt.rna.tf32.f32(convert(value, f32))
    if source.name == "tf32":
        return convert(value.view(f32), dtype)
    if dtype.is_float:
        rounding = None if source.is_float and source.bits < dtype.bits else "rn"
    else:
        rounding = "rzi" if source.is_float else None
    return ops.cvt[rounding][_numeric(dtype)][_numeric(source)](value, out=dtype)


def assign(target: Var, value: Any, condition: Any) -> None:
    """Copy `value` into `target` where `condition` holds."""
    dtype = target.dtype
    if isinstance(value, Value) and not is_alike(value.dtype, dtype):
        cure = f"convert the value with .to({dtype})"
        raise mistake("operand-type", f"{target!r} can't be set to {value!r}", cure, related=target.origin)
    if isinstance(value, numbers.Real) and dtype.is_float and dtype.name not in _HAVE_LITERALS:
        value = float(value) if dtype.name == "tf32" else _bits(float(value), dtype)
    if dtype.bits == 8:
        # mov has no 8-bit form.
        source = value.view(untyped(8)) if isinstance(value, Register) else value
        ops.cvt.u8.u8(source, out=target.view(untyped(8)), pred=condition)
    else:
        _move(dtype)(value, out=target, pred=condition)


def hold(value: Value) -> Any:
    """`value`, which is not in a register yet, in one."""
    if isinstance(value, Negation):
        return ops.not_.pred(value.of, out=current().variable(pred)).frozen()
    if isinstance(value, Ptr) and isinstance(value.base, Register):
        if not value.offset:
            return value.base
        result = current().variable(value.dtype)
        return ops.add[f"s{value.dtype.bits}"](value.base, value.offset, out=result).frozen()
    return ops.mov[value.dtype](value, out=current().variable(value.dtype)).frozen()


def _move(dtype: DType) -> Op:
    return ops.mov[_moved_as(dtype)]


def _moved_as(dtype: DType) -> DType:
    is_plain = dtype is pred or dtype.is_integer or dtype.name in _HAVE_LITERALS
    return dtype if is_plain else untyped(dtype.bits)


def _numeric(dtype: DType) -> DType:
    return as_dtype(f"u{dtype.bits}") if dtype.family == "bits" else dtype
