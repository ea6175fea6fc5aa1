"""How the arguments and keywords of a call are written in assembly."""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

from asmgen.build import Label, Value
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.gcn.binding import Binder
from asmgen.gcn.binding.options import Options
from asmgen.gcn.dsl.registers import Modified
from asmgen.gcn.dsl.stream import Stream
from asmgen.gcn.kinds import leaves
from asmgen.spec import Mismatch

_DECIMAL = range(-(1 << 63), 65)
_MASKS = ("row_mask", "bank_mask")


def operand_text(builder: Stream, argument: Any) -> str:
    """`argument` as an operand. A string is taken as written: a symbol, an expression, `hwreg(...)`."""
    if isinstance(argument, Modified):
        return _under_modifiers(operand_text(builder, argument.source), argument)
    if isinstance(argument, Value):
        return builder.read(argument.held()).text
    if isinstance(argument, Label):
        return argument.use().text
    if isinstance(argument, str):
        return argument
    if isinstance(argument, numbers.Integral) and -(1 << 63) <= int(argument) < 1 << 64:
        return str(int(argument)) if int(argument) in _DECIMAL else hex(int(argument))
    if isinstance(argument, numbers.Integral):
        raise Mismatch("immediate", f"{argument} has more than 64 bits")
    if isinstance(argument, numbers.Real) and math.isfinite(argument):
        return repr(float(argument))
    if isinstance(argument, numbers.Real):
        raise Mismatch("immediate", f"assembly has no spelling for {argument}", "give its bits as an integer")
    message = f"an operand is a value, a number, a label or a string, got {argument!r}"
    raise Mismatch("operand-type", message, *["an address that is left out is gcn.off"] * (argument is None))


def _under_modifiers(text: str, modified: Modified) -> str:
    is_register = isinstance(modified.source, Value)
    forms = {"lit": "lit({})", "abs": "|{}|", "neg": "-{}" if is_register else "neg({})", "sext": "sext({})"}
    for name, form in forms.items():
        text = form.format(text) if name in modified.modifiers else text
    return text


def settings_text(binder: Binder, opcode: str, given: Mapping[str, Any]) -> tuple[str, str]:
    """The keywords in the assembler's order: those that go before the last operand, and those after it."""
    given = {name: value for name, value in given.items() if value is not None and value is not False}
    if not given:
        return "", ""
    offers = _options(binder, opcode)
    places = {name: place for options in reversed(offers) for name, place in options.places.items()}
    for name in given.keys() - places.keys():
        hint = did_you_mean(name, places) or (f"; it has {one_of(places, 24)}" if places else "")
        raise Mismatch("modifier", f"{opcode} has no option {name} on {binder.target}{hint}")
    places |= next((each.places for each in offers if given.keys() <= each.places.keys()), {})
    early: list[str] = []
    late: list[str] = []
    for name in sorted(given, key=lambda name: places[name].rank):
        value, kinds = given[name], places[name].kinds
        if value is True and any(kind.name.startswith("flag") for kind in leaves(kinds)):
            late.append(name)
        elif kinds[0].name == "parenthesized":
            late.append(f"{name}({_field(name, value)})")
        else:
            (early if kinds[0].name == "early" else late).append(f"{name}:{_field(name, value)}")
    # The fields of a delay are or-ed together, and llvm-mc wants that written.
    is_joined = any(name.startswith("inst") for name in given)
    return "".join(f"{each}, " for each in early), " " + (" | " if is_joined else " ").join(
        late
    ) if late else ""


@functools.cache
def _options(binder: Binder, opcode: str) -> Sequence[Options]:
    return [Options(variant) for variant in binder.variants(opcode)]


def _field(name: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(_field(name, item) for item in value)}]"
    if isinstance(value, numbers.Integral):
        return hex(int(value)) if name in _MASKS else str(int(value))
    if not isinstance(value, str):
        message = f"{name}= is part of the instruction, so it is an integer, a word or a list, not {value!r}"
        raise Mismatch("modifier", message)
    return value
