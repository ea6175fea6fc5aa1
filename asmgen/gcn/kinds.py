"""Which operands are of each kind that isa/gcn/prelude.isa declares.

An operand is one of the values in `asmgen.gcn.operands`, or a `Virtual`. A kind says nothing of where a
tuple starts or of which registers a target has: binding judges those, and can then say what is wrong.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from asmgen.gcn.constants import encode
from asmgen.gcn.operands import Call, Literal, Register, Relocatable, Setting, Source, Special, Symbol, Value
from asmgen.gcn.virtual import Virtual
from asmgen.spec import Kind, alternatives, includes

FILES = {"v": "VGPR", "a": "AGPR", "s": "SGPR", "ttmp": "SGPR"}
"""The spec's name for each file of registers."""

LOW_VGPRS = 128
"""How many VGPRs a 16-bit operand can reach in a short encoding, whose top bit picks the half."""

_WRAPPERS = ("keyed", "unordered", "parenthesized", "early")


def fits(kind: Kind, operand: Value | Setting) -> bool:
    """Whether llvm-mc takes `operand` where `kind` is wanted."""
    if isinstance(operand, Setting):
        return _setting_fits(kind, operand)
    return matching((kind,), operand) is not None


def matching(kinds: Any, operand: Value) -> Kind | None:
    """The first of `kinds` that `operand` is of, without any `modifiable` around it."""
    listed: tuple[Kind, ...] = alternatives(kinds)
    for kind in listed:
        if kind.name != "modifiable":
            if _value_fits(kind, operand):
                return kind
        elif isinstance(operand, Source) and not isinstance(operand, Symbol | Relocatable):
            inner, allowed = kind.arguments
            given = modifiers(operand)
            # The integer modifier and the floating-point ones share their bits.
            is_taken = all(includes(allowed, name) for name in given) and not (operand.sext and given[1:])
            found = matching(inner, unmodified(operand)) if is_taken else None
            if found and not (
                given and found.name == "literal" and _is_high_half(operand, found.arguments[0])
            ):
                return found
    return None


def modifiers(operand: Source) -> list[str]:
    return [name for name in ("neg", "abs", "sext") if getattr(operand, name)]


def unmodified(operand: Source) -> Source:
    is_bare = not (operand.neg or operand.abs or operand.sext)
    return operand if is_bare else dataclasses.replace(operand, neg=False, abs=False, sext=False)


def leaves(kinds: Any) -> Iterator[Kind]:
    """Each of `kinds`, without what wraps it."""
    for kind in alternatives(kinds):
        if kind.name == "modifiable" or kind.name in _WRAPPERS:
            yield from leaves(kind.arguments[kind.name == "keyed"])
        else:
            yield kind


def _value_fits(kind: Kind, operand: Value) -> bool:
    call: tuple[Any, ...] = (kind.name, *kind.arguments)
    if isinstance(operand, Literal):
        return _number_fits(call, operand)
    if isinstance(operand, Call):
        return _field_fits(kind, operand)
    if not isinstance(operand, Source) or operand.neg or operand.abs or operand.sext:
        return False
    if isinstance(operand, Register | Virtual):
        return not operand.lit and _register_fits(call, operand)
    if isinstance(operand, Special):
        return kind.name in ("exactly", "special") and not operand.lit and includes(call[1], operand.name)
    match call:
        case ("literal", type):
            return bool(type.endswith("32"))
        case ("label",):
            return isinstance(operand, Symbol) and not operand.addend
    return kind.name == "symbolic"


def _register_fits(call: tuple[Any, ...], register: Register | Virtual) -> bool:
    file = FILES[register.file]
    if register.half:
        return call[0] == "half" and (file, register.count) == ("VGPR", 1) and _is_below(register, call[1])
    match call:
        case ("single", wanted):
            return (file, register.count) == (wanted, 1)
        case ("tuple", wanted, count, _):
            return (file, register.count) == (wanted, count)
        case ("low_vgpr",):
            return (file, register.count) == ("VGPR", 1) and _is_below(register, LOW_VGPRS)
    return False


def _is_below(register: Register | Virtual, limit: int) -> bool:
    return isinstance(register, Virtual) or register.first < limit


def _number_fits(call: tuple[Any, ...], number: Literal) -> bool:
    if given := modifiers(number):
        is_taken = call[0] == "folded" and all(includes(call[2], name) for name in given)
        return is_taken and not _is_high_half(number, call[1]) and encode(number, call[1]) is not None
    match call:
        case ("inline", type):
            encoded = encode(number, type)
            return encoded is not None and encoded.is_inline
        case ("literal" | "always_literal", type):
            return encode(number, type) is not None
        case ("const", values):
            return isinstance(number.value, int) and includes(values, number.value)
    return bool(call[0] == "truncated")


def _is_high_half(operand: Source, type: str) -> bool:
    """Whether `operand` gives the high bits of a double as an integer, on which llvm-mc takes no modifier."""
    return type == "f64" and isinstance(operand, Literal) and isinstance(operand.value, int)


def _setting_fits(kind: Kind, setting: Setting, form: str = "colon") -> bool:
    if kind.name in _WRAPPERS:
        if kind.name == "keyed" and kind.arguments[0] != setting.name:
            return False
        form = "call" if kind.name == "parenthesized" else form
        return any(_setting_fits(inner, setting, form) for inner in alternatives(kind.arguments[-1]))
    if setting.form == "flag":
        return kind.name in ("flag", "flag_on" if setting.value else "flag_off")
    return setting.form == form and _field_fits(kind, setting.value)


def _field_fits(kind: Kind, value: object) -> bool:
    call: tuple[Any, ...] = (kind.name, *kind.arguments)
    match call, value:
        case ("const", values), int():
            return includes(values, value)
        case ("clipped", _, taken), int():
            return includes(taken, value)
        case ("truncated", _), int():
            return True
        case ("word", words), str():
            return includes(words, value)
        case ("string", pattern), str(text):
            return len(text) == len(pattern) + 2 and text[0] == '"' and set(text[1:-1]) <= set(pattern)
        case ("symbolic",), str():
            return True
        case ("list", element, lengths), tuple(items):
            return includes(lengths, len(items)) and all(_parts_fit(element, [item]) for item in items)
        case ("sparse_bits", places), tuple(items):
            ones = [place for place, bit in enumerate(items) if bit != 0]
            return 0 < len(items) <= 4 and all(items[place] == 1 and place in places for place in ones)
        case ("bracketed", parts), tuple(items):
            return _parts_fit(parts, items)
        case ("call", name, parts), Call(called, arguments):
            return called == name and _parts_fit(parts, arguments)
    return False


def _parts_fit(kinds: Any, parts: Sequence[object]) -> bool:
    return any(_parts_are(kind, parts) for kind in alternatives(kinds))


def _parts_are(kind: Kind, parts: Sequence[object]) -> bool:
    if kind.name == "then":
        return _parts_fit(kind.arguments[0], parts[:1]) and _parts_fit(kind.arguments[1], parts[1:])
    if kind.name == "distinct":
        return len(set(parts)) == len(parts) and all(_parts_fit(kind.arguments[0], [part]) for part in parts)
    return len(parts) == 1 and _field_fits(kind, parts[0])
