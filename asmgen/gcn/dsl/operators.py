"""Python's operators. Integers that are all in SGPRs stay on the scalar unit, and all else is vector work."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, b32, f64, pred, u32
from asmgen.gcn.dsl import division
from asmgen.gcn.dsl.conditions import (
    RELATIONS,
    Operand,
    choose,
    combine,
    common_type,
    compare,
    most_of,
    require_arithmetic,
)
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.moves import fitted, held, is_scalar, pack, source, to_vgpr, words
from asmgen.gcn.dsl.registers import Modified, Register, abs_, neg
from asmgen.gcn.dsl.stream import stream

_SCALAR = {"+": "add_u32", "-": "sub_u32", "*": "mul_i32", "&": "and_b32", "|": "or_b32", "^": "xor_b32"}
_VECTOR = _SCALAR | {"*": "mul_lo_u32"}
_FLOAT = {"+": "add", "-": "sub", "*": "mul"}
_BOUNDS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "|": lambda one, other: (1 << max(one, other).bit_length()) - 1,
    "^": lambda one, other: (1 << max(one, other).bit_length()) - 1,
}
_WORD = (1 << 32) - 1


def operate(symbol: str, *given: Operand) -> Value:
    """The result of the Python operator `symbol`."""
    first = given[0]
    if symbol in ("neg", "abs") and isinstance(first, Value) and first.dtype.family in ("float", "bits"):
        return neg(first) if symbol == "neg" else abs_(first)
    dtype = common_type(symbol, *given[: 1 if symbol in ("<<", ">>") and isinstance(first, Value) else 2])
    if dtype is pred:
        return combine(symbol, *given)
    require_arithmetic(f"operator {symbol}", dtype)
    operands = [_readable(operand, dtype) for operand in given]
    if symbol in RELATIONS:
        return compare(RELATIONS[symbol], operands[0], operands[1], dtype)
    if dtype.is_float:
        return _on_floats(symbol, operands, dtype)
    if len(operands) == 1:
        return _unary(symbol, operands[0], dtype)
    result = _on_integers(symbol, operands[0], operands[1], dtype)
    if dtype is u32:
        result.most = _bound(symbol, operands[0], operands[1])
    return result


def applied(modified: Modified) -> Register:
    """`modified` in registers, for an instruction that takes no modifiers."""
    register, modifiers = modified.source, modified.modifiers
    if not isinstance(register, Register) or not modifiers <= {"neg", "abs"} or register.dtype.lanes > 1:
        raise mistake("operand-type", f"{modified!r} can only be the operand of an instruction")
    common_type("a change of sign", register)
    *low, top = register.words
    sign = 1 << (register.dtype.bits - 1) % 32
    bits: Value = (
        top.view(b32) if register.dtype.bits >= 32 else Register(b32, top.place, top.scope, top.origin)
    )
    if modifiers:
        bits = (
            bits ^ sign if "abs" not in modifiers else bits | sign if "neg" in modifiers else bits & sign - 1
        )
    return pack([*low, bits]).view(register.dtype)


def _readable(operand: Operand, dtype: DType) -> Any:
    register = operand.source if isinstance(operand, Modified) else operand
    if isinstance(register, Register) and register.file == "a":
        return to_vgpr(operand)
    is_free = isinstance(operand, Modified) and dtype.is_float
    return held(operand) if isinstance(operand, Value) and not is_free else operand


def _on_floats(symbol: str, operands: list[Any], dtype: DType) -> Value:
    if symbol == "/":
        return division.float_quotient(operands[0], operands[1], dtype)
    if symbol not in _FLOAT:
        raise mistake(
            "operand-type", f"there is no operator {symbol} for {dtype}", "convert it, or view its bits"
        )
    first, second = (source(operand, dtype) for operand in operands)
    name = _FLOAT[symbol]
    if symbol == "-" and dtype is f64:
        name, second = "add", neg(second) if isinstance(second, Value) else source(-operands[1], dtype)
    if is_scalar(second) and not is_scalar(first):
        name, first, second = name.replace("sub", "subrev"), second, first
    result: Value = fitted(f"v_{name}_{dtype}", first, second, out=dtype)
    return result


def _unary(symbol: str, value: Register, dtype: DType) -> Value:
    if symbol == "~":
        return value ^ (-1 if dtype.family == "signed" else (1 << dtype.bits) - 1)
    if symbol == "neg":
        return 0 - value
    return choose(value < 0, 0 - value, value, dtype) if dtype.family == "signed" else value + 0


def _on_integers(symbol: str, first: Any, second: Any, dtype: DType) -> Register:
    if symbol in ("//", "%"):
        return division.integer_division(symbol, first, second, dtype)
    if symbol in ("<<", ">>"):
        return _shift(symbol, first, second, dtype)
    if symbol == "/":
        raise mistake("operand-type", f"/ is for floats, and these are {dtype}", "write // or convert them")
    if symbol != "-" and not isinstance(first, Value):
        first, second = second, first
    if symbol == "*" and type(second) is int and 0 < second <= dtype.integers[-1] and second.bit_count() == 1:
        return _shift("<<", first, second.bit_length() - 1, dtype)
    if dtype.bits == 64:
        return _on_pairs(symbol, first, second, dtype)
    one, other = source(first, dtype), source(second, dtype)
    opcode = f"s_{_SCALAR[symbol]}" if is_scalar(one) and is_scalar(other) else f"v_{_VECTOR[symbol]}"
    if opcode[0] == "v" and is_scalar(other):
        opcode, one, other = opcode.replace("sub", "subrev"), other, one
    # A full multiply takes four times as long as one of 24 bits.
    if opcode == "v_mul_lo_u32" and all(_most(each) < 1 << 24 for each in (first, second)):
        opcode = "v_mul_u32_u24"
    result: Register = fitted(opcode, one, other, out=dtype)
    return result


def _on_pairs(symbol: str, first: Any, second: Any, dtype: DType) -> Register:
    builder, is_scalar_work = stream(), is_scalar(first) and is_scalar(second)
    one: list[Any]
    other: list[Any]
    one, other = ([_unsigned(word) for word in words(each, dtype)] for each in (first, second))
    if symbol == "*":
        one[1], other[1] = (0 if _is_narrow(x) else high for x, high in ((first, one[1]), (second, other[1])))
        high = division.high_product(one[0], other[0])
        for term in ((one[0], other[1]), (one[1], other[0])):
            if all(isinstance(factor, Value) or factor for factor in term):
                high = high + term[0] * term[1]
        return pack([one[0] * other[0], high]).view(dtype)
    if symbol not in "+-":
        return pack([operate(symbol, *pair) for pair in zip(one, other, strict=True)]).view(dtype)
    result = builder.fresh(dtype, "s" if is_scalar_work else "v")
    (low, high), name = result.words, "add" if symbol == "+" else "sub"
    carrying = "addc" if symbol == "+" else "subb"
    one, other = ([source(word, u32) for word in each] for each in (one, other))
    if is_scalar_work:
        emit(f"s_{name}_u32", one[0], other[0], out=low)
        emit(f"s_{carrying}_u32", one[1], other[1], out=high)
    else:
        _, carry = fitted(f"v_{name}_co_u32", one[0], other[0], out=(low, pred))
        opcode = f"v_{name}_co_ci_u32" if builder.is_rdna else f"v_{carrying}_co_u32"
        fitted(opcode, one[1], other[1], carry, out=(high, pred))
    return result.frozen()


def _is_narrow(value: Operand) -> bool:
    return isinstance(value, Register) and value.most is not None


def _unsigned(word: Register | float) -> Register | int:
    return word.view(u32) if isinstance(word, Register) else int(word) & _WORD


def _shift(symbol: str, value: Any, count: Any, dtype: DType) -> Register:
    if isinstance(count, Value):
        if count.dtype.is_float or count.dtype.bits < 32:
            raise mistake("operand-type", f"a shift is by an integer, got {count!r}")
        common_type(symbol, count)
        count = held(count).words[0]
    elif not hasattr(count, "__index__") or not 0 <= count < dtype.bits:
        raise mistake("immediate", f"a {dtype} can be shifted by 0 to {dtype.bits - 1}, not by {count!r}")
    name, kind = (
        ("lshl", "b") if symbol == "<<" else ("ashr", "i") if dtype.family == "signed" else ("lshr", "b")
    )
    shifted = source(value, dtype)
    if is_scalar(shifted) and is_scalar(count):
        return held(fitted(f"s_{name}_{kind}{dtype.bits}", shifted, count, out=dtype))
    return held(fitted(f"v_{name}rev_{kind}{dtype.bits}", count, shifted, out=dtype))


def _most(value: Operand) -> int:
    most = most_of(value)
    return _WORD if most is None else most


def _bound(symbol: str, first: Operand, second: Operand) -> int | None:
    """The most that an operator on u32s can give, unless it may wrap."""
    one, other = _most(first), _most(second)
    least = 0 if isinstance(second, Value) else other
    if symbol in _BOUNDS:
        most = _BOUNDS[symbol](one, other)
    elif symbol == "&":
        most = min(one, other)
    elif symbol == "<<":
        most = one << min(other, 31)
    elif symbol == ">>":
        most = one >> least
    elif symbol in ("//", "%") and least:
        most = one // least if symbol == "//" else min(one, least - 1)
    else:
        return None
    return most if most < _WORD else None
