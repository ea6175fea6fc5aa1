"""The rules for a variable's initial value."""

from __future__ import annotations

import re

from asmgen.core.dtypes import DType, find_dtype
from asmgen.core.errors import UsageError
from asmgen.core.spelling import counted, did_you_mean
from asmgen.ir import Composite, Field, Name, Number, Operand, Statement, Vector
from asmgen.ptx.check.findings import Findings, since
from asmgen.ptx.check.undeclared import Undeclared
from asmgen.ptx.check.variables import spell_type
from asmgen.ptx.nodes import HANDLES, Variable
from asmgen.ptx.resolve import Names
from asmgen.ptx.resolve.shapes import is_keyword
from asmgen.ptx.syntax import evaluate
from asmgen.spec import Mismatch

_BYTE_MASKS = [0xFF << shift for shift in range(0, 64, 8)]
_FIELDS = (
    "width", "height", "depth", "channel_data_type", "channel_order", "normalized_coords", "filter_mode",
    "addr_mode_0", "addr_mode_1", "addr_mode_2", "array_size", "num_mipmap_levels", "num_samples",
    "memory_layout", "force_unnormalized_coords",
)  # fmt: skip
_SETTINGS = ("nearest", "linear", "wrap", "mirror", "clamp_ogl", "clamp_to_edge", "clamp_to_border")


class Initializers:
    """Checks each initial value against its variable, and reports the first fault in it."""

    def __init__(self, names: Names, undeclared: Undeclared, findings: Findings) -> None:
        self._names = names
        self._undeclared = undeclared
        self._findings = findings

    def check(self, variable: Variable, value: Operand, statement: Statement) -> None:
        try:
            _require_initializable(variable)
            for leaf in _leaves(variable, value):
                if variable.type in HANDLES:
                    _check_fields(variable, leaf)
                elif dtype := find_dtype(variable.type):
                    self._check_scalar(dtype, leaf, statement)
        except Mismatch as mismatch:
            self._findings.mismatch(statement, mismatch, variable.name)

    def _check_scalar(self, dtype: DType, value: Operand, statement: Statement) -> None:
        if isinstance(value, Vector | Field):
            raise _fault(f"a .{dtype} takes one number, not {value.text[:40]}", "there are too many braces")
        if dtype.is_float and dtype.bits // dtype.lanes == 16:
            raise _fault(
                f"a .{dtype} can't be given a value", f"declare it as .b{dtype.bits}, and give the bits"
            )
        if any(name.text == "_" for name in value.names()):
            raise _fault("the sink _ is not a value", "write 0")
        symbol = next((name.text for name in value.names() if not is_keyword(name.text)), None)
        is_masked = _is_masked(value)
        if symbol is not None:
            if is_masked:
                self._findings.need(since("7.1"), "a mask on an address", statement)
            self._check_address(dtype, value, symbol, is_masked, statement)
        elif isinstance(number := _value_of(value), float) != dtype.is_float and dtype.family != "bits":
            cure = f"write {number}.0" if dtype.is_float else "write an integer"
            raise _fault(f"{value} is not a value of type .{dtype}", cure)

    def _check_address(self, dtype: DType, value: Operand, name: str, is_masked: bool, at: Statement) -> None:
        symbol = self._names.find(name)
        if symbol is None:
            return self._undeclared.report(name, at)
        if dtype.name not in ("u32", "u64") and not (is_masked and dtype.name == "u8"):
            raise _fault(f"the address of {name} does not go in a .{dtype}", "declare the variable as .u64")
        if symbol.sort == "function":
            if not is_masked and not isinstance(value, Name):
                raise _fault(f"the address of the function {name} can't be changed", f"write just {name}")
        elif symbol.variable is None or symbol.variable.space not in ("global", "const"):
            nature = f"in .{symbol.variable.space}" if symbol.variable else f"a {symbol.sort}"
            cure = "only .global and .const variables, and functions, have one before the launch"
            raise _fault(f"{name} is {nature}, so it has no fixed address", cure)
        elif not is_masked:
            _value_of(value)
        return None


def _fault(message: str, *notes: str) -> Mismatch:
    return Mismatch("initializer", message, *notes)


def _require_initializable(variable: Variable) -> None:
    if variable.space not in ("global", "const"):
        cure = "only .global and .const variables can; set it with an instruction"
        raise _fault(f"{variable.name} is in .{variable.space}, so it can't have an initial value", cure)
    if "extern" in variable.attributes:
        raise _fault(
            f"{variable.name} is .extern, so it can't have a value", "give it one where it is defined"
        )


def _leaves(variable: Variable, value: Operand) -> list[Operand]:
    """The distinct values inside the braces that the variable's dimensions and vector call for."""
    level = [value]
    lengths = [*variable.dimensions, *([variable.vector] if variable.vector > 1 else [])]
    for depth, length in enumerate(lengths):
        inner: list[Operand] = []
        for each in level:
            if not isinstance(each, Vector):
                kind = spell_type(variable)
                raise _fault(
                    f"{variable.name} is a {kind}, which needs {counted(len(lengths), 'level')} of braces"
                )
            count = len(each.items)
            if length and (count > length or (count < length and depth == len(variable.dimensions))):
                raise _fault(
                    f"{variable.name} has room for {counted(length, 'value')} here, but is given {count}"
                )
            inner += each.items
        level = inner
    return list({leaf.text: leaf for leaf in level}.values())


def _is_masked(value: Operand) -> bool:
    """Whether it picks one byte of another value, as `0xff00(table)` does."""
    if not (isinstance(value, Composite) and isinstance(mask := value.items[0], Number)):
        return False
    if not re.match(r"\s*\(", value.gaps[1]):
        return False
    if mask.value not in _BYTE_MASKS:
        raise _fault(f"the mask {mask} does not pick one byte", "use 0xff, 0xff00, 0xff0000 and so on")
    return True


def _value_of(value: Operand) -> int | float:
    try:
        return evaluate(value).value
    except UsageError as error:
        raise _fault(str(error)) from None


def _check_fields(variable: Variable, value: Operand) -> None:
    for field in value.items if isinstance(value, Vector) else [value]:
        if not isinstance(field, Field) or field is value:
            raise _fault(f"a .{variable.type} is set by its fields", "write = { filter_mode = nearest }")
        key, setting = field.items
        if key.text not in _FIELDS:
            raise _fault(f"a .{variable.type} has no field {key}{did_you_mean(key.text, _FIELDS)}")
        if isinstance(setting, Name) and setting.text not in _SETTINGS and not is_keyword(setting.text):
            raise _fault(f"{key} can't be {setting}{did_you_mean(setting.text, _SETTINGS)}")
