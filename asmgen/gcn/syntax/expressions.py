"""Expressions, with llvm-mc's precedence and its signed 64-bit arithmetic.

An expression is compiled to postfix order, so that neither reading nor evaluating it recurses.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from asmgen.core.limits import MAX_NESTING, TOO_DEEP
from asmgen.gcn.syntax.tokens import (
    Cursor,
    Mistake,
    double_bits,
    is_local_reference,
    is_name,
    is_string,
    number,
    unquoted,
)

_SIGN = 1 << 63
_MASK = (1 << 64) - 1


@dataclass(frozen=True, slots=True)
class Step:
    """An operator or function of `arity` values. With no `function`, only the assembler knows it."""

    word: str
    arity: int
    function: Callable[..., int] | None
    precedence: int = 0


class Term(NamedTuple):
    """A name with no value, plus a constant. With no `name`, an unknown of a less simple shape."""

    name: str | None = None
    addend: int = 0


Code: TypeAlias = tuple[int | str | Step, ...]
Lookup: TypeAlias = Callable[[str], int | None]


def _wrapped(value: int) -> int:
    """`value` as a signed integer of 64 bits."""
    return ((value + _SIGN) & _MASK) - _SIGN


def _quotient(left: int, right: int) -> int:
    if not right:
        raise Mistake("this divides by zero", code="expression")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _align(value: int, unit: int) -> int:
    return _quotient(value + unit - 1, unit) * unit


_LEVELS: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda a, b: int(bool(a or b))},
    {"&&": lambda a, b: int(bool(a and b))},
    {
        "==": lambda a, b: -(a == b),
        "!=": lambda a, b: -(a != b),
        "<>": lambda a, b: -(a != b),
        "<": lambda a, b: -(a < b),
        "<=": lambda a, b: -(a <= b),
        ">": lambda a, b: -(a > b),
        ">=": lambda a, b: -(a >= b),
    },
    {"+": operator.add, "-": operator.sub},
    {"|": operator.or_, "^": operator.xor, "&": operator.and_, "!": lambda a, b: a | ~b},
    {
        "*": operator.mul,
        "/": _quotient,
        "%": lambda a, b: a - b * _quotient(a, b),
        "<<": lambda a, b: a << (b & 63),
        ">>": lambda a, b: (a & _MASK) >> (b & 63),
    },
]
BINARY = {
    word: Step(word, 2, function, precedence)
    for precedence, level in enumerate(_LEVELS, 1)
    for word, function in level.items()
}
_PREFIXES: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
    "!": lambda a: int(not a),
}
_UNARY = {word: Step(word, 1, function, len(_LEVELS) + 1) for word, function in _PREFIXES.items()}
_CLOSERS = {"(": ")", "[": "]"}

FUNCTIONS: dict[str, Callable[..., int] | None] = {
    "max": lambda *values: max(values),
    "or": lambda *values: functools.reduce(operator.or_, values),
    "alignto": _align,
    "extrasgprs": None,
    "totalnumvgprs": None,
    "occupancy": None,
}
"""The functions that LLVM's own output uses. One that is None depends on the target."""

_ARITIES = {"alignto": 2, "extrasgprs": 3, "totalnumvgprs": 2}


def read_expression(cursor: Cursor, single: bool = False) -> Code:
    """The longest expression at `cursor`, or with `single`, one that has no operator outside brackets."""
    code: list[int | str | Step] = []
    # Among the operators that wait is one step of precedence 0 for each open bracket.
    waiting: list[Step] = []
    depth = 0
    while True:
        word = cursor.word
        is_call = cursor.peek() == "(" and bool(is_name(word))
        if is_call or word in _UNARY or word in _CLOSERS:
            if len(waiting) >= MAX_NESTING:
                raise cursor.mistake(TOO_DEEP, code="limit")
            waiting.append(_UNARY.get(word) or Step(word, 1, None))
            depth += word not in _UNARY
            cursor.jump(cursor.at + 1 + is_call)
            continue
        code.append(_leaf(cursor))
        while True:
            step = BINARY.get(cursor.word) if depth or not single else None
            least = step.precedence if step else 1
            while waiting and waiting[-1].precedence >= least:
                code.append(waiting.pop())
            if step:
                waiting.append(step)
                cursor.take()
                break
            if not depth:
                return tuple(code)
            bracket = waiting.pop()
            if bracket.word not in _CLOSERS and cursor.accept(","):
                waiting.append(Step(bracket.word, bracket.arity + 1, None))
                break
            if bracket.word not in _CLOSERS:
                code.append(_call(bracket, cursor))
            cursor.require(_CLOSERS.get(bracket.word, ")"))
            depth -= 1


def _call(bracket: Step, cursor: Cursor) -> Step:
    """The step for a function whose arguments have been read, and counted in `bracket`."""
    if (arity := _ARITIES.get(bracket.word, bracket.arity)) != bracket.arity:
        raise cursor.mistake(f"{bracket.word} takes {arity} arguments, not {bracket.arity}")
    return Step(bracket.word, arity, FUNCTIONS.get(bracket.word))


def _leaf(cursor: Cursor) -> int | str:
    word = cursor.word
    if is_name(word) or is_string(word) or is_local_reference(word):
        return unquoted(cursor.take())
    value = number(word)
    if value is None:
        if word[:1].isdigit():
            hint = ["a number that starts with 0 is octal"] if word.isdigit() and word[0] == "0" else []
            raise cursor.mistake(f"{word[:40]} is not a number", *hint)
        raise cursor.expected("a value")
    if isinstance(value, int) and value > _MASK:
        raise cursor.mistake(f"{word[:40]} does not fit in 64 bits")
    cursor.take()
    return double_bits(value) if isinstance(value, float) else _wrapped(value)


def compile_expression(text: str) -> Code:
    """The expression that is all of `text`."""
    cursor = Cursor(text)
    code = read_expression(cursor)
    cursor.require_end()
    return code


def run(code: Code, lookup: Lookup) -> int | Term:
    """What `code` comes to, where `lookup` gives the value of each name that has one."""
    stack: list[int | Term] = []
    for item in code:
        if isinstance(item, int):
            stack.append(item)
        elif isinstance(item, str):
            value = lookup(item)
            stack.append(Term(item) if value is None else value)
        else:
            values = stack[-item.arity :]
            del stack[-item.arity :]
            if Term in map(type, values) or item.function is None:
                stack.append(_unknown(item, values, lookup))
            else:
                stack.append(_wrapped(item.function(*values)))
    return stack[0]


def _unknown(step: Step, values: list[int | Term], lookup: Lookup) -> int | Term:
    match step.word, values:
        case ("+", [Term(name, addend), int(other)]) | ("+", [int(other), Term(name, addend)]):
            return Term(name, addend + other)
        case "-", [Term(name, addend), int(other)]:
            return Term(name, addend - other)
        case "-", [Term(str(name), addend), Term(same, other)] if name == same:
            return addend - other
        case "totalnumvgprs" | "extrasgprs", _ if Term not in map(type, values):
            return _registers(step.word, [value for value in values if isinstance(value, int)], lookup)
    return Term()


def _registers(function: str, values: list[int], lookup: Lookup) -> int | Term:
    major, minor, stepping = (lookup(f".amdgcn.gfx_generation_{x}") for x in ("number", "minor", "stepping"))
    if major is None:
        return Term()
    if function == "totalnumvgprs":
        accumulators, vectors = values
        has_one_file = major == 9 and bool(minor or stepping == 10)
        return _align(vectors, 4) + accumulators if has_one_file and accumulators else max(values)
    vcc, flat_scratch, xnack = values
    if major >= 10:
        return 2 * bool(vcc)
    return 6 if flat_scratch or (major == 9 and minor) else 4 if xnack else 2 * bool(vcc)
