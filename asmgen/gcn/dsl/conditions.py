"""Comparisons, the lane masks that they make, and choosing by them."""

from __future__ import annotations

from typing import Any

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.build.values import CONVERT_OR_VIEW
from asmgen.core.dtypes import DType, f16, f32, f64, is_alike, pred, u32
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.moves import fitted, fixed, held, is_scalar, natural_type, source, to_vgpr, words
from asmgen.gcn.dsl.registers import Modified, Register
from asmgen.gcn.dsl.stream import stream

Operand = Value | float

RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_OPPOSITES = {"lt": "ge", "ge": "lt", "gt": "le", "le": "gt", "eq": "ne", "ne": "eq"}
_LOGIC = {"&": "s_and", "|": "s_or", "^": "s_xor", "!=": "s_xor", "==": "s_xnor", "~": "s_not"}


class Comparison(Value):
    """A comparison of scalars. It is made where it is used, since its answer is in scc and does not last."""

    __slots__ = ("_operands", "_relation", "_type")

    def __init__(self, relation: str, type_: str, operands: tuple[Operand, Operand]) -> None:
        self.key = self.dtype = pred
        self._relation = relation
        self._type = type_
        self._operands = operands

    def test(self) -> None:
        """Set scc to the answer."""
        emit(f"s_cmp_{self._relation.replace('ne', 'lg')}_{self._type}", *self._operands)

    def held(self) -> Register:
        self.test()
        return _agreed(emit(stream().for_masks("s_cselect"), -1, 0, out=pred), True)

    def __invert__(self) -> Comparison:
        return Comparison(_OPPOSITES[self._relation], self._type, self._operands)

    def __repr__(self) -> str:
        return f"<pred {self._operands[0]!r} {self._relation} {self._operands[1]!r}>"


def suffix(dtype: DType) -> str:
    """How a mnemonic spells `dtype`. Plain bits count as unsigned."""
    return dtype.name if dtype.is_float else f"{'i' if dtype.family == 'signed' else 'u'}{dtype.bits}"


def common_type(what: str, *operands: Operand) -> DType:
    """The one type of `operands`, of which numbers take that of the values."""
    values = [operand for operand in operands if isinstance(operand, Value)]
    for value in values:
        register = value.source if isinstance(value, Modified) else value
        if isinstance(register, Register) and len(register) > 1:
            raise mistake("operand-type", f"{what} takes single values, and {value!r} is a tuple; index it")
    if not values:
        types = [natural_type(operand) for operand in operands]  # type: ignore[arg-type]
        return max(types, key=lambda dtype: (dtype.is_float, dtype.family == "signed"))
    dtype = next((value.dtype for value in values if value.dtype.family != "bits"), values[0].dtype)
    for value in values:
        if not is_alike(value.dtype, dtype):
            raise mistake(
                "operand-type", f"{what} needs one type, got {dtype} and {value.dtype}", CONVERT_OR_VIEW
            )
    return dtype


def require_arithmetic(what: str, dtype: DType) -> None:
    """Refuse a type that the ALUs don't compute in."""
    if dtype not in (f16, f32, f64) and (dtype.is_float or dtype.lanes > 1 or dtype.bits not in (32, 64)):
        cure = f"convert it with .to({f32 if dtype.is_float else u32}), or call an instruction"
        raise mistake("operand-type", f"there is no {what} for {dtype}", cure)


def is_uniform(condition: Value | bool) -> bool:
    """Whether all active lanes are known to agree on `condition`."""
    if isinstance(condition, Value) and condition.dtype is not pred:
        cure = "compare it, as in `x != 0`; a mask that is in SGPRs already is mask.view(pred)"
        raise mistake("operand-type", f"a condition is a pred, got {condition!r}", cure)
    return not isinstance(condition, Register) or condition.is_uniform


def mask_of(condition: Operand) -> Register | int:
    """`condition` as a lane mask. The bits of inactive lanes may be anything."""
    if isinstance(condition, Value):
        is_uniform(condition)
        return held(condition)
    if condition not in (0, 1):
        raise mistake("operand-type", f"a condition is a pred, True or False, got {condition!r}")
    return -int(condition)


def compare(relation: str, first: Operand, second: Operand, dtype: DType) -> Value:
    is_scalar_work = is_scalar(first) and is_scalar(second)
    left, right = source(first, dtype), source(second, dtype)
    if is_scalar_work and not dtype.is_float and (dtype.bits == 32 or relation in ("eq", "ne")):
        one, other = (fixed(each) if isinstance(each, Value) else each for each in (left, right))
        return Comparison(relation, suffix(dtype) if dtype.bits == 32 else "u64", (one, other))
    relation = "neq" if dtype.is_float and relation == "ne" else relation
    return _agreed(fitted(f"v_cmp_{relation}_{suffix(dtype)}", left, right), is_scalar_work)


def combine(symbol: str, *conditions: Operand) -> Value:
    """The result of a Python operator on conditions."""
    if symbol not in _LOGIC:
        raise mistake("operand-type", f"conditions have &, |, ^, ~, == and !=, but not {symbol}")
    masks = [mask_of(condition) for condition in conditions]
    is_agreed = all(isinstance(mask, int) or mask.is_uniform for mask in masks)
    return _agreed(emit(stream().for_masks(_LOGIC[symbol]), *masks, out=pred), is_agreed)


def select(condition: Value | bool, chosen: Operand, other: Operand) -> Value:
    """`chosen` in the lanes where `condition` holds, and `other` in the rest."""
    dtype = common_type("select", chosen, other)
    if dtype is pred or (isinstance(chosen, bool) and isinstance(other, bool)):
        rest = combine("&", combine("~", condition), other)
        return combine("|", combine("&", condition, chosen), rest)
    return choose(condition, chosen, other, dtype)


def choose(condition: Value | bool, chosen: Operand, other: Operand, dtype: DType) -> Register:
    """As `select`, for numbers of `dtype`, or tuples."""
    builder = stream()
    chosen, other = (_readable(each) for each in (chosen, other))
    pairs = list(zip(words(chosen, dtype), words(other, dtype), strict=True))
    if is_uniform(condition) and is_scalar(chosen) and is_scalar(other):
        result = builder.fresh(dtype, "s", len(pairs))
        set_scc(condition)
        for part, pair in zip(result.words, pairs, strict=True):
            fitted("s_cselect_b32", *pair, out=part)
        return result.frozen()
    result, mask = builder.fresh(dtype, "v", len(pairs)), mask_of(condition)
    mask = mask if isinstance(mask, Register) else emit(builder.for_masks("s_mov"), mask, out=pred)
    for part, (yes, no) in zip(result.words, pairs, strict=True):
        fitted("v_cndmask_b32", no, yes, mask, out=part)
    return result.frozen()


def set_scc(condition: Value | bool) -> None:
    """Set scc to whether `condition` holds in any active lane."""
    if isinstance(condition, Comparison):
        condition.test()
    else:
        builder = stream()
        emit(builder.for_masks("s_and"), mask_of(condition), builder.exec)


def minimum(first: Operand, second: Operand) -> Value:
    """The lesser of two numbers. Of a NaN and a number, it is the number."""
    return _extreme("min", first, second)


def maximum(first: Operand, second: Operand) -> Value:
    """The greater of two numbers. Of a NaN and a number, it is the number."""
    return _extreme("max", first, second)


def _extreme(which: str, first: Operand, second: Operand) -> Value:
    dtype = common_type(f"{which}imum", first, second)
    require_arithmetic(f"{which}imum", dtype)
    first, second = _readable(first), _readable(second)
    if not dtype.is_float and dtype.bits == 64:
        return choose(compare("lt" if which == "min" else "gt", first, second, dtype), first, second, dtype)
    unit = "s" if is_scalar(first) and is_scalar(second) and not dtype.is_float else "v"
    ordered = sorted((first, second), key=is_scalar, reverse=True)
    result: Register = fitted(
        f"{unit}_{which}_{suffix(dtype)}", *[source(x, dtype) for x in ordered], out=dtype
    )
    if which == "min" and dtype is u32:
        result.most = min((most for most in map(most_of, ordered) if most is not None), default=None)
    return result


def most_of(value: Operand) -> int | None:
    """The most that an unsigned `value` can be, if that is known."""
    if isinstance(value, Value):
        return value.most if isinstance(value, Register) else None
    return int(value) if value >= 0 else None


def _readable(value: Operand) -> Any:
    """`value` where the vector ALU can read it."""
    if isinstance(value, Value):
        value = held(value)
    return to_vgpr(value) if isinstance(value, Register) and value.file == "a" else value


def _agreed(mask: Register, is_agreed: bool) -> Register:
    mask.is_uniform = is_agreed
    return mask
