"""Constant expressions: their grammar, and the values that ptxas gives them.

Integers have 64 bits and are signed or unsigned, much as in C. Where the manual and ptxas differ
(the type of `%`, of `&` and of `?:`, and shifts of 64 or more), this follows ptxas.
"""

from __future__ import annotations

import math
import operator
import re
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from asmgen.core.dtypes import DType, pred
from asmgen.core.errors import UsageError
from asmgen.core.limits import MAX_NESTING
from asmgen.ir import Name, Number, Operand
from asmgen.ptx.syntax.tokens import (
    IDENTIFIER,
    Cursor,
    Cutter,
    Mistake,
    brief,
    literal_value,
    too_deep,
)

WARP_SIZE = "WARP_SZ"

_LEVELS = ["?:", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
_UNARY = {"+": "plus", "-": "minus", "!": "not", "~": "complement"}
_CASTS = (".s64", ".u64")
BINARY = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split() if level}
_PRECEDENCE = {
    "(": -1,
    "?": -1,
    "?:": 0,
    **BINARY,
    **dict.fromkeys([*_UNARY.values(), *_CASTS], len(_LEVELS)),
}

_Operation = Callable[[Any, Any], Any]
_COMPARISONS: dict[str, _Operation] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_ARITHMETIC: dict[str, _Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_BITWISE: dict[str, _Operation] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}

Postfix = list[Operand | str]


class Term(NamedTuple):
    """What an operand comes to: `value`, added to `symbol` if there is one.

    With `indexed`, as in `table[1]`, the value counts elements and not bytes. With `generic`, as in
    the initialiser `generic(table)+4`, the symbol stands for its generic address.
    """

    symbol: str | None
    value: int | float
    indexed: bool = False
    generic: bool = False


class _Constant(NamedTuple):
    value: int | float
    unsigned: bool = False


def is_single_precision(word: str) -> bool:
    return word.startswith(("0f", "0F"))


def read_constant(cursor: Cursor, cutter: Cutter) -> Postfix:
    """Take one constant expression, with its literals as parts. Its steps are returned in postfix order."""
    return _ConstantReader(cursor, cutter).read()


class _ConstantReader:
    """The shunting-yard algorithm, which needs no recursion.

    An operator is `_pending` until its right side has been read. So is each `(`, and each `?` until its `:`.
    """

    def __init__(self, cursor: Cursor, cutter: Cutter) -> None:
        self._cursor = cursor
        self._cutter = cutter
        self._steps: Postfix = []
        self._pending: list[str] = []
        self._open_brackets: list[str] = []

    def read(self) -> Postfix:
        while True:
            self._prefixes()
            self._literal()
            while self._open_brackets[-1:] == ["("] and self._cursor.accept(")"):
                self._settle(0)
                self._pending.pop()
                self._open_brackets.pop()
            if not self._infix():
                self._settle(0)
                return self._steps

    def _prefixes(self) -> None:
        """Take the signs, casts and opening brackets before a literal."""
        cursor = self._cursor
        while cursor.word in _UNARY or cursor.word == "(":
            self._require_room()
            sign = cursor.take()
            if sign != "(":
                self._pending.append(_UNARY[sign])
            elif cursor.word in _CASTS:
                self._pending.append(cursor.take())
                cursor.expect(")")
            else:
                self._open("(")

    def _literal(self) -> None:
        cursor, start = self._cursor, self._cursor.start
        self._steps.append(literal := _read_literal(cursor, self._cutter))
        is_alone = self._pending[-1:] in ([], ["("]) and cursor.word not in BINARY
        if is_single_precision(literal.text) and not is_alone:
            cure = "write the bits of the result, with the sign as its top bit"
            raise Mistake(start, f"the exact value {literal} can't take part in an expression", cure)

    def _infix(self) -> bool:
        """Take the operator before the next literal. Returns False where the expression ends."""
        cursor = self._cursor
        if cursor.word in BINARY:
            self._settle(BINARY[cursor.word])
            self._pending.append(cursor.take())
        elif cursor.accept("?"):
            self._settle(1)
            self._require_room()
            self._open("?")
        elif self._open_brackets:
            cursor.expect(":" if self._open_brackets.pop() == "?" else ")")
            self._settle(0)
            self._pending[-1] = "?:"
        else:
            return False
        return True

    def _open(self, bracket: str) -> None:
        self._pending.append(bracket)
        self._open_brackets.append(bracket)

    def _settle(self, level: int) -> None:
        """Make steps of the pending operators that bind at least as tightly as `level`."""
        while self._pending and _PRECEDENCE[self._pending[-1]] >= level:
            self._steps.append(self._pending.pop())

    def _require_room(self) -> None:
        if len(self._pending) >= MAX_NESTING:
            raise too_deep(self._cursor.start)


def _read_literal(cursor: Cursor, cutter: Cutter) -> Operand:
    if cursor.word == WARP_SIZE:
        return Name(cutter.word())
    if cursor.kind != "number":
        hint = ["a name can only come first, as in name+4"] if cursor.kind == "name" else []
        raise cursor.unexpected("a number", *hint)
    value = literal_value(cursor.word, cursor.start)
    return Number(cutter.word(), value)


def evaluate(operand: Operand) -> Term:
    """What a name, number or expression comes to, such as `a+4`, `table[1]` or `(1<<4)-1`."""
    if isinstance(operand, Name):
        return Term(None, 32) if operand.text == WARP_SIZE else Term(operand.text, 0)
    # A negated integer may wrap around, so it takes the long way.
    if isinstance(operand, Number) and (isinstance(operand.value, float) or operand.value >= 0):
        return Term(None, operand.value)
    cursor = Cursor(operand.text)
    try:
        term = _read_term(cursor)
        cursor.require("end", "nothing more")
    except Mistake as mistake:
        message = f"{brief(operand.text)} is not a constant, or a name plus a constant: {mistake.message}"
        raise UsageError(message) from None
    except ArithmeticError as error:
        raise UsageError(f"{brief(operand.text)} has no value: {error}") from None
    return term


def literal_bits(value: float, dtype: DType, text: str = "") -> int:
    """The bits that a literal has as `dtype`."""
    if dtype is pred:
        return int(value != 0)
    if isinstance(value, int) and dtype.name not in ("f32", "f64"):
        return value % (1 << dtype.bits)
    prefix = text[:2].lower()
    if (prefix, dtype.bits) in (("0f", 32), ("0d", 64)) and text.isalnum():
        return int(text[2:], 16)  # Through a Python float, a signalling NaN would not survive.
    if dtype.bits == 64:
        return int.from_bytes(struct.pack(">d", value))
    try:
        single = struct.pack(">f", value)
    except OverflowError:
        single = struct.pack(">f", math.copysign(math.inf, value))
    return int.from_bytes(single) % (1 << dtype.bits)


def _read_term(cursor: Cursor) -> Term:
    if cursor.kind == "number" and cursor.peek() == "(":
        mask = cursor.integer("a mask")
        if not mask:
            raise ArithmeticError("its mask picks no bits")
        if cursor.peek() != WARP_SIZE and re.match(IDENTIFIER, cursor.peek()):
            raise ArithmeticError("it masks an address, which only the linker knows")
        return Term(None, (_read_integer(cursor) & mask) // (mask & -mask))
    if cursor.kind != "name" or cursor.word == WARP_SIZE:
        return Term(None, _read_value(cursor))
    symbol = cursor.take()
    if generic := symbol == "generic" and cursor.accept("("):
        symbol = cursor.require("name", "a name")
        cursor.expect(")")
    while cursor.word.startswith("."):
        symbol += cursor.take()
    if cursor.accept("["):
        index = _read_integer(cursor)
        cursor.expect("]")
        return Term(symbol, index, indexed=True)
    return Term(symbol, _read_integer(cursor) if cursor.accept("+") else 0, generic=generic)


def _read_integer(cursor: Cursor) -> int:
    return _whole(_Constant(_read_value(cursor)))


def _read_value(cursor: Cursor) -> int | float:
    stack: list[_Constant] = []
    for step in read_constant(cursor, Cutter(cursor, cursor.start)):
        if isinstance(step, Operand):
            value = step.value if isinstance(step, Number) else 32
            stack.append(_Constant(value, step.text.endswith("U") or value >= 1 << 63))
        elif step == "?:":
            otherwise, then = stack.pop(), stack.pop()
            _require_alike(then, otherwise)
            stack.append(then if _whole(stack.pop()) else otherwise)
        elif step in BINARY:
            right = stack.pop()
            stack.append(_binary(step, stack.pop(), right))
        else:
            stack.append(_unary(step, stack.pop()))
    return stack[0].value


def _whole(constant: _Constant) -> int:
    if isinstance(constant.value, float):
        raise ArithmeticError(f"{constant.value} stands where an integer is needed")
    return constant.value


def _require_alike(left: _Constant, right: _Constant) -> None:
    if isinstance(left.value, float) != isinstance(right.value, float):
        raise ArithmeticError("PTX does not mix integers with floating-point numbers")


def _wrapped(value: int, unsigned: bool) -> _Constant:
    lowest = 0 if unsigned else -(1 << 63)
    return _Constant((value - lowest) % (1 << 64) + lowest, unsigned)


def _unary(step: str, operand: _Constant) -> _Constant:
    if step == "plus":
        return operand
    if step == "minus" and isinstance(operand.value, float):
        return _Constant(-operand.value)
    value = _whole(operand)
    if step == "minus":
        return _wrapped(-value, operand.unsigned)
    if step == "not":
        return _Constant(int(not value))
    return _wrapped(~value if step == "complement" else value, step != ".s64")


def _binary(sign: str, left: _Constant, right: _Constant) -> _Constant:
    _require_alike(left, right)
    if sign in "/%" and not right.value:
        raise ArithmeticError("it divides by zero")
    if isinstance(left.value, float) and sign in _COMPARISONS:
        return _Constant(int(_COMPARISONS[sign](left.value, right.value)))
    if isinstance(left.value, float) and sign in _ARITHMETIC:
        return _Constant(_ARITHMETIC[sign](left.value, right.value))
    a, b = _whole(left), _whole(right)
    if sign in ("&&", "||"):
        return _Constant(int(bool(a and b if sign == "&&" else a or b)))
    if sign in ("<<", ">>"):
        return _wrapped(a << b % 64 if sign == "<<" else a >> b % 64, left.unsigned)
    unsigned = left.unsigned or right.unsigned or sign == "%"
    a, b = _whole(_wrapped(a, unsigned)), _whole(_wrapped(b, unsigned))
    if sign in _COMPARISONS:
        return _Constant(int(_COMPARISONS[sign](a, b)))
    if sign == "/":
        return _wrapped(abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1), unsigned)
    return _wrapped(a % b if sign == "%" else (_ARITHMETIC | _BITWISE)[sign](a, b), unsigned)
