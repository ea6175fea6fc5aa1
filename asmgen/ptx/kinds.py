"""Which operands are of each kind that isa/ptx/prelude.isa declares.

These are the operands that ptxas is meant to take. resolve/leniency.py has those that it takes besides.

The builder and the checker both describe an operand by a `Shape` of one of these sorts:

    register, special register    `detail` is the type; a special one's `items` are its narrower readings
    integer, float                `detail` is the value
    literal                       a float as text spells it: `detail` is f32 for `0f`, else f64
    offset, element               `items` has the base of `a+4` or `a[1]`, and any register that indexes it
    variable                      `detail` is the state space, or else texref, samplerref or surfref
    function, label, sink
    prototype, branch targets, call targets    the label of such a directive
    vector, pair, negation, group `items` are the parts
    selection                     `detail` is the selector of `r.b0`, and `items` has the register
    minus                         `items` has the operand of `-r`
    address                       `items` are the base, and whatever follows it in the brackets
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from typing import Any

from asmgen.core.dtypes import DType, as_dtype, f16, f16x2, f32, f64, pred
from asmgen.spec import Kind, Shape, alternatives, includes

REGISTER_FLOATS = (f16, f16x2, f32, f64)
"""The floating-point types that a register can be declared with. The others travel as untyped bits."""


_SHUFFLES = {2: "h[0-3]{2}", 4: "(?!b1024)b[0-7]{4}"}
"""ptxas reads `.b1024` as the type of a tensor map, so it can't pick lanes."""


def fits(kind: Kind, shape: Shape) -> bool:
    """Whether ptxas takes an operand of this shape where `kind` is wanted."""
    call: tuple[Any, ...] = (kind.name, *kind.arguments)
    match call:
        case ("reg", name):
            return shape.sort == "register" and is_compatible(shape.detail, as_dtype(name))
        case ("wide", name):
            return shape.sort == "register" and _holds(shape.detail, as_dtype(name))
        case ("special", name):
            readings = (shape, *shape.items) if shape.sort == "special register" else ()
            return any(is_compatible(reading.detail, as_dtype(name)) for reading in readings)
        case ("imm", name):
            return _is_literal(shape, as_dtype(name))
        case ("const", values):
            return shape.sort == "integer" and includes(values, shape.detail)
        case ("variable", spaces):
            base = shape.items[0] if shape.sort in ("offset", "element") else shape
            return base.sort == "variable" and includes(spaces, base.detail)
        case ("vec", element, length):
            return shape.sort == "vector" and _is_vector_of(element, length, shape)
        case ("addr", space):
            is_place = shape.sort == "element" or (shape.sort == "address" and len(shape.items) == 1)
            return is_place and _points_into(space, shape.items[0])
        case ("raw", name):
            return shape.sort == "register" and _is_declared_untyped(shape.detail, as_dtype(name))
        case ("float_literal",):
            return shape.sort == "literal" and shape.detail is f32
        case ("fraction",):
            # The shape of a literal leaves out its value, which check/misuses.py judges.
            return shape.sort == "literal" or (shape.sort == "float" and is_fraction(shape.detail))
        case ("handle", name):
            return shape.sort == "variable" and shape.detail == name
        case ("couple" | "quadruple", *parts):
            return shape.sort == "vector" and _parts_fit(parts, shape)
        case ("bracketed", base):
            bases = tuple(item.items[0] if item.sort == "offset" else item for item in shape.items)
            return shape.sort == "address" and _parts_fit([base], shape._replace(items=bases))
        case ("indexed" | "sampled", *parts):
            return shape.sort == "address" and _parts_fit(spread(parts), shape)
        case ("pair", *parts):
            return shape.sort == "pair" and _parts_fit(parts, shape)
        case ("negated", *parts):
            return shape.sort == "negation" and _parts_fit(parts, shape)
        case ("minus", *parts):
            return shape.sort == "minus" and _parts_fit(parts, shape)
        case ("selected", register, selectors):
            return _is_selection(shape, register) and includes(selectors, shape.detail)
        case ("shuffled", register, lanes):
            return _is_selection(shape, register) and bool(re.fullmatch(_SHUFFLES[lanes], shape.detail))
    return shape.sort == kind.name.replace("_", " ")


def spread(parts: list[Any]) -> list[Any]:
    """The parts between a pair of brackets, with a final `then` written out."""
    *others, last = parts
    is_chain = isinstance(last, Kind) and last.name == "then"
    return [*others, *spread(list(last.arguments))] if is_chain else parts


def is_compatible(held: DType, wanted: DType) -> bool:
    """Whether a register of type `held` can stand for `wanted`."""
    if held is wanted or held.bits != wanted.bits:
        return held is wanted
    return "bits" in (held.family, wanted.family) or (held.is_integer and wanted.is_integer)


def is_fraction(value: float) -> bool:
    """Whether `value`, once rounded to .f32, is above 0 and at most 1."""
    return 2.0**-150 < value <= 1 + 2.0**-24


def go_together(elements: Sequence[Shape]) -> bool:
    """Whether these make a vector: not all are sinks, registers have one size, and each suits the next."""
    typed = [element for element in elements if element.sort != "sink"]
    sizes = {32 if e.detail is pred else e.detail.bits for e in typed if e.sort == "register"}
    families = [_family(element) for element in typed]
    is_smooth = all(one == other or "bits" in (one, other) for one, other in itertools.pairwise(families))
    return bool(typed) and len(sizes) <= 1 and is_smooth


def _family(element: Shape) -> str:
    if not isinstance(dtype := element.detail, DType) or element.sort == "literal":
        return "float" if element.sort == "literal" else element.sort
    if dtype in REGISTER_FLOATS:
        return "packed" if dtype is f16x2 else "float"
    return "integer" if dtype.is_integer else "predicate" if dtype is pred else "bits"


def _is_vector_of(element: Any, length: int, shape: Shape) -> bool:
    if len(shape.items) != length:
        return False
    distinct = [item for item, _ in itertools.groupby(shape.items)]
    kinds = alternatives(element)
    return all(any(fits(kind, item) for kind in kinds) for item in distinct) and go_together(distinct)


def _holds(held: DType, wanted: DType) -> bool:
    """As `is_compatible`, but a wider register also serves, as it does for loads, stores and conversions."""
    if held.bits <= wanted.bits or wanted is pred:
        return is_compatible(held, wanted)
    return "bits" in (held.family, wanted.family) or (held.is_integer and wanted.is_integer)


def _is_declared_untyped(held: DType, wanted: DType) -> bool:
    return held is wanted or (held.bits == wanted.bits and held.is_float and held not in REGISTER_FLOATS)


def _is_literal(shape: Shape, wanted: DType) -> bool:
    if shape.sort == "literal":
        return wanted in (f32, f64) or (wanted.family == "bits" and wanted.bits == shape.detail.bits)
    if shape.sort == "float":
        return wanted in (f32, f64) or (wanted.family == "bits" and wanted.bits in (32, 64))
    return shape.sort == "integer" and not wanted.is_float and wanted.lanes == 1


def _is_selection(shape: Shape, register: Kind) -> bool:
    return shape.sort == "selection" and _parts_fit([register], shape)


def _points_into(space: str, base: Shape) -> bool:
    if base.sort == "offset":
        base = base.items[0]
    if base.sort == "variable":
        return space == base.detail or (space == "generic" and base.detail in ("global", "shared", "local"))
    if base.sort == "register":
        return not base.detail.is_float and base.detail.bits in (
            (64,) if space in ("generic", "global") else (32, 64)
        )
    return base.sort == "integer" and space == "local"


def _parts_fit(parts: list[Any], shape: Shape) -> bool:
    return len(parts) == len(shape.items) and all(
        any(fits(kind, item) for kind in alternatives(part))
        for part, item in zip(parts, shape.items, strict=True)
    )
