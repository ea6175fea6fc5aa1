"""An instruction as a call of `gcn.ops`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from asmgen import gcn
from asmgen.build.python import Python, constant, list_of, tuple_of
from asmgen.gcn.binding import Bound
from asmgen.gcn.dsl.layouts import is_result
from asmgen.gcn.operands import Literal, Register, Resolved, Setting, Source, Special, Symbol, Value
from asmgen.gcn.virtual import Virtual, recognised

_SPECIAL = {name: name for name in ("vcc", "vcc_lo", "vcc_hi", "exec_lo", "exec_hi", "m0", "null", "off")}
_SPECIAL["exec"] = "exec_"
_MODIFIERS = {"lit": "lit", "abs": "abs_", "neg": "neg", "sext": "sext"}

SHORT_NAMES = frozenset({"v", "s", "a", *_SPECIAL.values()})
"""The parts of the DSL that are common enough among operands to be imported by name."""


def public(name: str) -> Python:
    return Python(name if name in SHORT_NAMES else f"gcn.{name}", getattr(gcn, name))


def call(resolved: Resolved, bound: Bound, labels: Mapping[str, Python], written: str) -> Python:
    """Emit one operation, and give the call that did. A number keeps the base that it has in `written`."""
    arguments: list[Python] = []
    results: list[Python] = []
    for value, operand in zip(resolved.operands, bound.operands, strict=True):
        (results if is_result(operand.role) else arguments).append(_operand(value, labels, written))
    keywords = {"out": results[0] if len(results) == 1 else tuple_of(results) if results else None}
    # Where a mnemonic leaves vcc unsaid, a call with no `out=` would make a register for it.
    if not results and any(cell.file == "vcc" for cell in bound.implicit_writes):
        keywords["out"] = tuple_of([])
    keywords |= {item.name: _setting(item, written) for item in resolved.items if isinstance(item, Setting)}
    return Python(resolved.opcode, getattr(gcn.ops, resolved.opcode))(*arguments, **keywords)


def _operand(value: Value, labels: Mapping[str, Python], written: str) -> Python:
    if isinstance(value, Symbol) and str(value) in labels:
        return labels[str(value)]
    if not isinstance(value, Source) or isinstance(recognised(value), Virtual):
        return constant(str(value))
    if isinstance(value, Register) and value.file != "ttmp":
        return _modified(_register(value), value)
    if isinstance(value, Special) and value.name in _SPECIAL:
        return _modified(public(_SPECIAL[value.name]), value)
    if isinstance(value, Literal) and abs(value.value) != float("inf"):
        return _modified(_number(value.value, written), value)
    return constant(str(value))


def _register(register: Register) -> Python:
    file, first, stop = public(register.file), register.first, register.first + register.count
    index = f"{first}:{stop}" if register.count > 1 else first
    whole = Python(f"{file.text}[{index}]", file.value[first:stop])
    return whole.attribute(register.half) if register.half else whole


def _modified(operand: Python, value: Source) -> Python:
    for modifier in (name for name in _MODIFIERS if getattr(value, name)):
        if modifier == "neg" and isinstance(value, Register):
            operand = Python(f"-{operand.text}", -operand.value)
        elif modifier == "abs" and isinstance(value, Register):
            operand = Python("abs", abs)(operand)
        else:
            operand = public(_MODIFIERS[modifier])(operand)
    return operand


def _number(number: float, written: str, keyword: str = "") -> Python:
    is_hex = isinstance(number, int) and re.search(rf"[\s,]{keyword}{number:#x}\b", written)
    return Python(f"{number:#x}", number) if is_hex else constant(number)


def _setting(setting: Setting, written: str) -> Python:
    value = setting.value
    if isinstance(value, tuple):
        return list_of([constant(item) for item in value])
    if isinstance(value, bool):
        return constant(value)
    return _number(value, written, f"{setting.name}:") if isinstance(value, int) else constant(str(value))
