"""The expressions of the spec language, and the values that they come to.

A compiled expression is a tuple: an operation's name, then its arguments. A value is a word, an
integer, a truth value, None for an absent modifier, a range, a `Kind`, or a tuple of alternatives.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from asmgen.core.dtypes import as_dtype
from asmgen.core.spelling import one_of
from asmgen.spec.gates import OPEN, Gate

Expression = tuple[Any, ...]

ALWAYS: Expression = ("constant", True)


@dataclass(frozen=True, slots=True)
class Kind:
    """A sort of operand, such as `reg(f32)`. The dialect knows which operands are of it."""

    name: str
    arguments: tuple[Any, ...] = ()
    wording: str = field(default="", compare=False, repr=False)
    gate: Gate = OPEN

    def __str__(self) -> str:
        return self.wording.format(*map(describe, self.arguments))


def alternatives(value: Any) -> tuple[Any, ...]:
    """`value` as a tuple of alternatives, even if there is only one."""
    return value if isinstance(value, tuple) else (value,)


def includes(choices: Any, value: Any) -> bool:
    """Whether `value` is among `choices`, or within a range that is."""
    return any(
        isinstance(value, int) and value in choice if isinstance(choice, range) else value == choice
        for choice in alternatives(choices)
    )


def describe(value: Any) -> str:
    """`value` in words."""
    if isinstance(value, tuple):
        return one_of(map(describe, value))
    if isinstance(value, range):
        return f"{value[0]} to {value[-1]}" + (f" in steps of {value.step}" if value.step > 1 else "")
    return str(value)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "bits": lambda name: as_dtype(name).bits if name else 0,
    "lanes": lambda name: as_dtype(name).lanes if name else 0,
    "sized": lambda bits: f"b{bits}",
    "max": max,
    "min": min,
}


def _present(value: Any) -> Any:
    """`value` without the alternatives that came to `none`."""
    return tuple(choice for choice in value if choice is not None) if isinstance(value, tuple) else value


_OPERATORS: dict[str, Callable[..., Any]] = {
    **FUNCTIONS,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "not": operator.not_,
    "in": lambda value, choices: includes(choices, value),
    "..": lambda first, last, step: range(first, last + 1, step),
    "|": lambda *parts: tuple(choice for part in parts for choice in alternatives(part)),
    "gated": lambda kinds, gate: tuple(replace(kind, gate=gate) for kind in alternatives(kinds)),
    "kind": lambda name, wording, *arguments: Kind(name, tuple(map(_present, arguments)), wording),
}


def evaluate(expression: Expression, values: Mapping[str, Any]) -> Any:
    """What `expression` comes to, with these `values` for its variables."""
    match expression:
        case ("constant", value):
            return value
        case ("variable", name):
            return values[name]
        case ("and", left, right):
            return evaluate(left, values) and evaluate(right, values)
        case ("or", left, right):
            return evaluate(left, values) or evaluate(right, values)
        case ("if", condition, chosen, otherwise):
            return evaluate(chosen if evaluate(condition, values) else otherwise, values)
    return _OPERATORS[expression[0]](*[evaluate(argument, values) for argument in expression[1:]])


def variables(expression: Expression) -> Iterator[str]:
    """The names of the variables in `expression`."""
    if expression[0] == "variable":
        yield expression[1]
    elif expression[0] != "constant":
        for argument in expression[1:]:
            yield from variables(argument)
