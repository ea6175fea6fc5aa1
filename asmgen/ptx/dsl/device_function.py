"""`@ptx.func`."""

from __future__ import annotations

import functools
import inspect
import sys
import typing
from collections.abc import Callable, Mapping
from typing import Any, overload

from asmgen.build import Value
from asmgen.build.bytecode import assigned_name
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, b8, b32, u64
from asmgen.core.location import Location
from asmgen.core.numbers import rounded_up
from asmgen.ptx import ops
from asmgen.ptx.dsl import headers, passing
from asmgen.ptx.dsl.builder import ptx_builder
from asmgen.ptx.dsl.calls import Callee, call
from asmgen.ptx.dsl.pointers import Ptr, memory_type
from asmgen.ptx.dsl.registers import identifier
from asmgen.ptx.nodes import FunctionHeader

Function = Callable[..., object]


class DeviceFunction(Callee):
    """A decorated function. It is built into each module that calls it or takes its address."""

    def __init__(self, function: Function, name: str, linkage: str | None, names: Mapping[str, Any]) -> None:
        super().__init__(name, self._header)
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._linkage = linkage
        self._names = names
        code = inspect.unwrap(function).__code__
        self._location = Location(code.co_filename, code.co_firstlineno)

    def __call__(self, *arguments: Any, out: Any = None, uniform: bool = False) -> Any:
        """Pass `arguments`, call the function, and return its result."""
        header = self._header()
        kinds, returned = self._kinds
        passing.require_count(header, arguments)
        given = [
            _passed(argument, kind, f"the parameter {name} of {self.name}")
            for argument, (name, kind) in zip(arguments, kinds.items(), strict=True)
        ]
        return call(
            header,
            self,
            None,
            given,
            returned if out is None else out,
            uniform,
            assigned_name(sys._getframe(1)),
        )

    @functools.cached_property
    def _kinds(self) -> tuple[dict[str, Any], Any]:
        """The annotation of each parameter, and that of the result: None, one kind, or a tuple of them."""
        try:
            signature = inspect.signature(self._function, locals=self._names, eval_str=True)
        except (NameError, AttributeError, SyntaxError) as error:
            raise self._wrong(f"the types of {self.name} can't be read: {error}") from None
        for name, each in signature.parameters.items():
            is_plain = each.kind <= each.POSITIONAL_OR_KEYWORD and each.default is each.empty
            if not is_plain or not _is_kind(each.annotation):
                raise self._wrong(f"the parameter {name} must be positional, typed, and without a default")
        returned = None if signature.return_annotation is signature.empty else signature.return_annotation
        if typing.get_origin(returned) is tuple:
            returned = typing.get_args(returned)
        if returned is not None and not all(map(_is_kind, _as_tuple(returned))):
            raise self._wrong(f"{self.name} can't return {signature.return_annotation}")
        return {name: each.annotation for name, each in signature.parameters.items()}, returned

    def _wrong(self, message: str) -> Exception:
        cure = "a type is a data type such as f32, or Ptr[dtype]; a result may also be a tuple[...] of those"
        return mistake("parameter", message, cure, at=self._location)

    def _header(self) -> FunctionHeader:
        provided = ptx_builder().contents.provided
        if self not in provided:
            self._build(provided)
        header: FunctionHeader = provided[self].header()
        return header

    def _build(self, provided: dict[object, Any]) -> None:
        kinds, returned = self._kinds
        with headers.function(self.name, linkage=self._linkage) as provided[self]:
            body = ptx_builder().body
            body.scopes[0].origin = self._location
            slots = [
                headers.parameter(_slot_type(kind), name=body.free_name(identifier(name).strip("_") or "p"))
                for name, kind in kinds.items()
            ]
            place = None if returned is None else _result(returned, body.free_name("result"))
            if not body.has_body:
                return
            header = body.header()
            arguments = []
            for (name, kind), slot, variable in zip(kinds.items(), slots, header.parameters, strict=True):
                register = passing.destination(kind, name)
                passing.take(slot, variable, register, name)
                arguments.append(passing.finished(register, kind))
            values = self._function(*arguments)
            self._give_back(values, returned, place, header)
            ops.ret()

    def _give_back(self, values: Any, returned: Any, place: Any, header: FunctionHeader) -> None:
        subject = f"the result of {self.name}"
        kinds, given = _as_tuple(returned), _as_tuple(values)
        if len(kinds) != len(given):
            message = f"{self.name} is annotated to return {returned}, but it returned {values!r}"
            raise mistake("parameter", message, at=self._location)
        if isinstance(returned, tuple):
            types = passing.field_types(kinds)
            fields = [passing.as_scalar(*pair, subject) for pair in zip(given, types, strict=True)]
            passing.put(place, header.results[0], fields, subject)
        elif returned is not None:
            passing.put(place, header.results[0], _passed(values, returned, subject), subject)


@overload
def func(function: Function, /) -> DeviceFunction: ...
@overload
def func(*, name: str | None = None, linkage: str | None = None) -> Callable[[Function], DeviceFunction]: ...
def func(function: Function | None = None, /, *, name: str | None = None, linkage: str | None = None) -> Any:
    """Make a `.func` of a Python function whose parameters and result are annotated with their types.

    Calling it emits a `call`, where a plain Python function would be expanded in place. Pointers are
    generic ones. With `linkage="extern"`, it only declares a function that is defined elsewhere.
    """
    frame = sys._getframe(1)
    names = {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)

    def decorate(function: Function) -> DeviceFunction:
        if not callable(function):
            raise mistake("parameter", f"func takes its settings by keyword, as in name={function!r}")
        spelling = identifier(function.__name__)
        return DeviceFunction(function, name or (spelling if spelling.strip("_") else "func"), linkage, names)

    return decorate if function is None else decorate(function)


def _is_kind(annotation: Any) -> bool:
    return isinstance(annotation, DType) or annotation is Ptr or typing.get_origin(annotation) is Ptr


def _as_tuple(given: Any) -> tuple[Any, ...]:
    return () if given is None else tuple(given) if isinstance(given, tuple | list) else (given,)


def _slot_type(kind: Any) -> DType:
    """The type of the parameter that holds a `kind`. The ABI has none narrower than 32 bits."""
    if not isinstance(kind, DType):
        return u64
    return b32 if kind.bits < 32 else memory_type(kind)


def _result(returned: Any, name: str) -> Any:
    if not isinstance(returned, tuple):
        return headers.result(_slot_type(returned), name=name)
    types = passing.field_types(returned)
    align = max(dtype.size for dtype in types)
    return headers.result(b8, rounded_up(passing.struct_size(types), align), name=name, align=align)


def _passed(value: Any, kind: Any, subject: str) -> Value:
    """`value`, which must be a `kind`, as the parameter for that kind takes it."""
    if isinstance(value, Ptr) and not isinstance(kind, DType):
        element = next(iter(typing.get_args(kind)), Any)
        if element not in (Any, value.element):
            cure = f"write .cast({element}) if that is meant"
            raise mistake("operand-type", f"{subject} points to {element}, got {value!r}", cure)
    register = passing.as_scalar(value, passing.field_types([kind])[0], subject)
    is_narrow_float = register.dtype.is_float and register.dtype.bits < 32
    return register.view(memory_type(register.dtype)) if is_narrow_float else register
