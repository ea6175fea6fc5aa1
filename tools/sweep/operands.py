"""Draws an operand of a given kind."""

from __future__ import annotations

import functools
import random
from typing import Any

from asmgen.core.dtypes import as_dtype, f32, f64, u64
from asmgen.ptx.kinds import fits, spread
from asmgen.spec import Kind, Shape, alternatives

_TYPES = "pred b8 u8 s8 b16 u16 s16 f16 b32 u32 s32 f32 f16x2 b64 u64 s64 f64 b128"
_MEMORIES = ("global", "shared", "local", "const", "param")

REGISTERS = [Shape("register", as_dtype(name)) for name in _TYPES.split()]
VARIABLES = [Shape("variable", space) for space in (*_MEMORIES, "texref", "surfref", "samplerref")]
LITERALS = [Shape("integer", 0), Shape("integer", 1), Shape("literal", f32), Shape("literal", f64)]
_SPECIALS = [Shape("special register", as_dtype(name)) for name in ("u32", "u64")]
_NAMES = [
    Shape(sort) for sort in ("sink", "label", "function", "prototype", "branch targets", "call targets")
]
_BASES = [shape for shape in REGISTERS if shape.detail.bits in (32, 64)] + VARIABLES
_PLACES = [*_BASES, *[Shape("offset", None, (base,)) for base in _BASES], Shape("integer", 0)]
ADDRESSES = [Shape("address", None, (place,)) for place in _PLACES]
SIMPLE = [*REGISTERS, *LITERALS, *VARIABLES, *_SPECIALS, *_NAMES]
"""The operands that have no parts."""

_COMPOSITES = {
    **dict.fromkeys(("bracketed", "indexed", "sampled"), "address"),
    **dict.fromkeys(("couple", "quadruple"), "vector"),
    "pair": "pair",
    "negated": "negation",
    "minus": "minus",
}


class Undrawable(Exception):
    """No operand that can be drawn here is of the kind."""


def draw_operand(kinds: Any, rng: random.Random) -> Shape:
    """An operand of one of `kinds`."""
    for kind in rng.sample(alternatives(kinds), len(alternatives(kinds))):
        try:
            return _draw(kind, rng)
        except Undrawable:
            continue
    raise Undrawable(f"no operand is {kinds}")


def plain_operand(kinds: Any, rng: random.Random) -> Shape:
    """What a programmer would write: an operand of the first of `kinds`, of the very type that it names."""
    kind = alternatives(kinds)[0]
    if kind.name == "vec":
        element, length = kind.arguments
        return Shape("vector", None, (plain_operand(element, rng),) * length)
    if kind.name in _COMPOSITES:
        parts = spread(list(kind.arguments))
        return Shape(_COMPOSITES[kind.name], None, tuple(plain_operand(part, rng) for part in parts))
    if kind.name in ("reg", "wide", "raw"):
        wanted = as_dtype(kind.arguments[0])
        return min(_fitting(kind), key=lambda shape: (shape.detail is not wanted, shape.detail.bits))
    if kind.name == "addr":
        return Shape("address", None, (Shape("register", u64),))
    return _draw(kind, rng)


def _draw(kind: Kind, rng: random.Random) -> Shape:
    call: tuple[Any, ...] = (kind.name, *kind.arguments)
    match call:
        case ("const", values):
            choice = rng.choice(alternatives(values))
            if isinstance(choice, range):
                inside = rng.randrange(choice.start, choice.stop, choice.step)
                choice = rng.choice((choice[0], choice[-1], inside))
            return Shape("integer", choice)
        case ("vec", element, length):
            return _vector(kind, element, length, rng)
        case ("selected", operand, selectors):
            return Shape("selection", rng.choice(alternatives(selectors)), (draw_operand(operand, rng),))
        case ("shuffled", operand, lanes):
            picks = "".join(str(rng.randrange(2 * lanes)) for _ in range(lanes))
            shape = Shape("selection", ("h" if lanes == 2 else "b") + picks, (draw_operand(operand, rng),))
            return shape if fits(kind, shape) else _draw(kind, rng)
        case ("fraction",):
            return Shape("float", rng.choice((0.125, 0.5, 1.0)))
        case ("group",):
            return Shape("group")
        case (name, *parts) if name in _COMPOSITES:
            return Shape(_COMPOSITES[name], None, tuple(draw_operand(part, rng) for part in spread(parts)))
    if not (fitting := _fitting(kind)):
        raise Undrawable
    return rng.choice(fitting)


def _vector(kind: Kind, element: Any, length: int, rng: random.Random) -> Shape:
    """Mostly one sort of element, as ptxas has rules on which go together."""
    for _ in range(50):
        usual, other = draw_operand(element, rng), draw_operand(element, rng)
        items = [usual] * length
        if rng.random() < 0.3:
            items[rng.randrange(length)] = other
        # A vector of decimal literals alone has the type f64, which most instructions then refuse.
        is_ambiguous = set(items) == {Shape("literal", f64)}
        if fits(kind, shape := Shape("vector", None, tuple(items))) and not is_ambiguous:
            return shape
    raise Undrawable


@functools.cache
def _fitting(kind: Kind) -> list[Shape]:
    fitting = [shape for shape in (*SIMPLE, *ADDRESSES) if fits(kind, shape)]
    # ptxas lets a function's name pass for any literal, which no program means.
    return [shape for shape in fitting if shape.sort != "function" or kind.name != "imm"]
