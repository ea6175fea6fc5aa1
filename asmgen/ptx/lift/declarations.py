"""Registers, variables and the headers of functions as calls."""

from __future__ import annotations

import re
from typing import Any

from asmgen import ir
from asmgen.build.python import Python, Unliftable, constant, list_of, unless
from asmgen.core.dtypes import DType, f32, f64
from asmgen.core.errors import BuildError
from asmgen.ptx.dsl.declarations import as_type
from asmgen.ptx.dsl.declared import declared_type
from asmgen.ptx.dsl.function import LaunchBounds, as_extent
from asmgen.ptx.dsl.places import is_constant
from asmgen.ptx.dsl.pointers import Ptr
from asmgen.ptx.lift.bindings import Bindings
from asmgen.ptx.lift.library import Library
from asmgen.ptx.lift.numbers import python_number
from asmgen.ptx.lift.operands import Operands
from asmgen.ptx.lift.page import without_comments
from asmgen.ptx.nodes import Declaration, FunctionHeader, Setting, Variable
from asmgen.ptx.syntax import evaluate
from asmgen.ptx.syntax.constants import is_single_precision
from asmgen.ptx.syntax.declarations import LINKAGES
from asmgen.ptx.syntax.tokens import literal_value

_BOUNDS = {
    "reqntid": "block",
    "maxntid": "max_threads",
    "minnctapersm": "min_blocks",
    "maxnreg": "max_registers",
    "reqnctapercluster": "cluster",
}
_POINTEES = ("global", "shared", "local", "const")
_BYTE_MASKS = {0xFF << 8 * index: index for index in range(8)}
_TEXT = re.compile(rb"[ -~\t\n]{1,80}\0?")
# Python reads no more than 200 brackets within one another.
_DEEPEST_LIST = 64


class Declarations:
    """Declares things on the builder in use, and binds their names."""

    def __init__(self, operands: Operands, bindings: Bindings, library: Library) -> None:
        self._operands = operands
        self._bindings = bindings
        self._library = library

    def variable(self, variable: Variable, statement: Declaration, at_module_level: bool) -> Python:
        """The assignment that declares `variable`."""
        is_run = variable.count is not None
        target = self._bindings.name_for(variable.name, is_run=is_run)
        # Until it is declared, the name must not go on standing for an earlier declaration.
        self._bindings.unbind(variable.name, is_run=is_run)
        attributes = set(variable.attributes)
        linkage = next((word for word in attributes if f".{word}" in LINKAGES), None)
        if unknown := attributes - {linkage, "managed", "unified"}:
            raise Unliftable(f"it has the attribute {min(unknown)}")
        name, vector = constant(variable.name), unless(1, variable.vector)
        if variable.space == "reg":
            if at_module_level or attributes or variable.dimensions or variable.initializer:
                raise Unliftable("it is no plain register")
            count = [constant(variable.count)] if is_run else []
            call = self._library["regs" if is_run else "reg"](
                self._type(variable), *count, name, vector=vector
            )
        else:
            call = self._in_memory(variable, statement, target, linkage, at_module_level)
        self._bindings.bind(variable.name, target, call.value, is_run=is_run)
        return call.prefixed(f"{target} = ")

    def _in_memory(
        self,
        variable: Variable,
        statement: Declaration,
        target: str,
        linkage: str | None,
        at_module_level: bool,
    ) -> Python:
        declare = self._library["module_variable" if at_module_level else "variable"]
        arguments = [constant(variable.space), self._type(variable), *_shape(variable)]
        keywords = {
            "name": constant(variable.name),
            "align": unless(None, variable.align),
            "vector": unless(1, variable.vector),
            "count": unless(None, variable.count),
            "linkage": unless(None, linkage),
            "managed": unless(False, "managed" in variable.attributes),
            "unified": unless(None, _uuid(statement) if "unified" in variable.attributes else None),
        }
        start = variable.initializer
        if start is None:
            return declare(*arguments, **keywords)
        dtype = as_type(variable.type)
        if all(name.text != variable.name for name in start.names()):
            return declare(*arguments, **keywords, initial=self._initial(start, dtype))

        # The text of a value that names its own variable is known only once that has been made.
        spelt: list[Python] = []

        def initial(itself: Any) -> Any:
            self._bindings.bind(variable.name, target, itself)
            try:
                spelt.append(self._initial(start, dtype).prefixed(f"lambda {target}: "))
            finally:
                self._bindings.unbind(variable.name)
            return spelt[0].value

        made = declare(*arguments, **keywords, initial=Python("", initial)).value
        return Python(declare.text, lambda *_, **__: made)(*arguments, **keywords, initial=spelt[0])

    def formal(self, variable: Variable, header: FunctionHeader, is_result: bool) -> Python:
        """The call that adds a parameter or a result, assigned to a variable if there is a body to use it."""
        attributes = variable.attributes
        if variable.count is not None or variable.initializer or (attributes and is_result):
            raise Unliftable(f"{variable.name} is no plain parameter")
        if unknown := [word for word in attributes if word.split()[0] not in ("ptr", "align", *_POINTEES)]:
            raise Unliftable(f"{variable.name} has the attribute {unknown[0]}")
        points_to = next(
            (word for word in attributes if word in _POINTEES), "generic" if attributes else None
        )
        aligns = [int(word.split()[1]) for word in attributes if word.startswith("align ")]
        call = self._library["result" if is_result else "parameter"](
            self._type(variable),
            *_shape(variable),
            name=unless("_" if header.kind == "callprototype" else None, variable.name),
            space=unless("param", variable.space),
            align=unless(None, variable.align),
            vector=unless(1, variable.vector),
            points_to=unless(None, points_to),
            points_align=constant(aligns[0]) if aligns else None,
        )
        if not header.has_body:
            return call
        target = self._bindings.name_for(variable.name, within=header.name)
        self._bindings.bind(variable.name, target, call.value)
        return call.prefixed(f"{target} = ")

    def opening(self, header: FunctionHeader) -> tuple[Python, list[Setting]]:
        """The `with` block for a kernel or function, and the settings that are left for `directive`."""
        keywords, settings = _launch_bounds(header) if header.kind == "entry" else ({}, list(header.settings))
        if uuid := next((each for each in settings if each.name == "unified"), None):
            settings.remove(uuid)
            keywords["unified"] = constant(uuid.values)
        linkage = next(iter(header.linkage), None)
        if header.has_body and linkage == "extern":
            raise Unliftable("an extern function has no body")
        call = self._library["entry" if header.kind == "entry" else "function"](
            constant(header.name),
            linkage=unless("visible" if header.kind == "entry" else None, linkage),
            body=unless(True, header.has_body or linkage == "extern"),
            **keywords,
        )
        return call, settings

    def _type(self, variable: Variable) -> Python:
        dtype = as_type(variable.type)
        if isinstance(dtype, str):
            return constant(dtype)
        if declared_type(dtype).name != variable.type:
            raise Unliftable(f"nothing can be declared as .{variable.type}")
        return self._library.type(dtype)

    def _initial(self, operand: ir.Operand, dtype: DType | str, depth: int = 0) -> Python:
        if isinstance(dtype, str):
            return _fields(operand)
        if not isinstance(operand, ir.Vector):
            return self._initial_scalar(operand, dtype)
        if depth == _DEEPEST_LIST:
            raise Unliftable("its initialiser is nested too deeply for Python")
        known: dict[ir.Operand, Python] = {}
        items = [
            known.get(item) or known.setdefault(item, self._initial(item, dtype, depth + 1))
            for item in operand.items
        ]
        values = [item.value for item in items]
        if dtype.bits == 8 and all(type(value) is int and 0 <= value < 128 for value in values):
            return constant(bytes(values)) if _TEXT.fullmatch(bytes(values)) else list_of(items)
        return list_of(items)

    def _initial_scalar(self, operand: ir.Operand, dtype: DType) -> Python:
        if isinstance(operand, ir.Expression) and (address := _masked_address(operand)):
            mask = evaluate(operand.items[0]).value
            if mask not in _BYTE_MASKS:
                raise Unliftable(f"{operand.items[0]} picks no single byte")
            return self._library["byte_of"](
                self._initial_scalar(address, dtype), constant(_BYTE_MASKS[int(mask)])
            )
        if is_constant(operand):
            plain = python_number(operand)
            return (
                plain
                if plain and _holds(dtype, operand, plain.value)
                else self._operands.number(operand, True)
            )
        term = evaluate(operand)
        address_of = self._operands.named(term.symbol or "")
        if term.value:
            if not isinstance(address_of.value, Ptr):
                raise Unliftable(f"{term.symbol} is no variable, to have an offset")
            address_of = self._library["at"](address_of, constant(term.value))
        return self._library["generic"](address_of) if term.generic else address_of


def _holds(dtype: DType, operand: ir.Operand, value: float) -> bool:
    """Whether the DSL, given the Python `value`, starts a `dtype` as `operand` does."""
    if isinstance(value, int):
        return not dtype.is_float and -(1 << (dtype.bits - 1)) <= value < 1 << min(dtype.bits, 64)
    return dtype is (f32 if is_single_precision(operand.text) else f64)


def _masked_address(operand: ir.Expression) -> ir.Operand | None:
    """The `a+4` of `0xFF00(a+4)`."""
    if len(operand.items) < 2 or not is_constant(operand.items[0]):
        return None
    if not without_comments(operand.gaps[1]).lstrip().startswith("("):
        return None
    first, last = without_comments(operand.gaps[1]), without_comments(operand.gaps[-1])
    gaps = (first.partition("(")[2], *operand.gaps[2:-1], last.rpartition(")")[0])
    return ir.Expression(operand.items[1:], gaps)


def _fields(operand: ir.Operand) -> Python:
    fields: dict[str, int | float | str] = {}
    for field in operand.items if isinstance(operand, ir.Vector) else [operand]:
        if not isinstance(field, ir.Field):
            raise Unliftable("a handle starts from named fields")
        key, value = field.items
        fields[key.text] = evaluate(value).value if is_constant(value) else value.text
    items = [constant(value).prefixed(f'"{key}": ') for key, value in fields.items()]
    return Python(f"{{{', '.join(item.text for item in items)}}}", fields, "{", items, "}")


def _shape(variable: Variable) -> list[Python]:
    sides = tuple(... if side is None else side for side in variable.dimensions)
    return [constant(sides if len(sides) > 1 else sides[0])] if sides else []


def _uuid(statement: Declaration) -> tuple[int, ...]:
    start = statement.words.index(".unified") + 1
    halves = statement.words[start : start + 2]
    if not all(half[0].isdigit() for half in halves):
        raise Unliftable(".unified takes the two halves of a UUID")
    return tuple(int(literal_value(half)) for half in halves)


def _launch_bounds(header: FunctionHeader) -> tuple[dict[str, Python], list[Setting]]:
    """The settings that `entry` has keywords for, and the others."""
    bounds: dict[str, Any] = {}
    others = []
    for setting in header.settings:
        sides = list(setting.values)
        while len(sides) > 1 and sides[-1] == 1:
            sides.pop()
        keyword = _BOUNDS.get(setting.name)
        if keyword in bounds:
            return {}, list(header.settings)
        if keyword and (len(sides) == 1 or keyword in ("block", "cluster")):
            bounds[keyword] = sides[0] if len(sides) == 1 else tuple(sides)
        else:
            others.append(setting)
    try:
        extents: dict[str, Any] = {
            key: as_extent(bounds[key]) for key in bounds.keys() & {"block", "cluster"}
        }
        LaunchBounds(**bounds | extents)
    except (BuildError, TypeError):
        return {}, list(header.settings)
    return {keyword: constant(value) for keyword, value in bounds.items()}, others
