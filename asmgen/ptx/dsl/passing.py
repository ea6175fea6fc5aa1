"""How values are put into parameters and taken out of results, for calls and for inlining."""

from __future__ import annotations

import numbers
import typing
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from asmgen.build import Value, current
from asmgen.build.context import mistake
from asmgen.build.values import Register, Var
from asmgen.core.dtypes import DType, as_dtype, b8, is_alike, pred, u8, u32, u64, untyped
from asmgen.core.numbers import rounded_up
from asmgen.core.spelling import counted
from asmgen.ptx import ops
from asmgen.ptx.dsl.builder import ptx_builder
from asmgen.ptx.dsl.declarations import Request
from asmgen.ptx.dsl.declared import VectorRegister
from asmgen.ptx.dsl.pointers import Ptr, at, memory_type
from asmgen.ptx.dsl.words import Field, Words
from asmgen.ptx.nodes import FunctionHeader, Variable

_WORD = 32


def require_count(header: FunctionHeader, arguments: Sequence[Any]) -> None:
    if len(arguments) != len(header.parameters):
        wanted = counted(len(header.parameters), "argument")
        message = f"{header.name} takes {wanted}, got {len(arguments)}"
        raise mistake("operand-count", message, related=header.origin)


def is_scalar(variable: Variable) -> bool:
    return not variable.dimensions and variable.vector == 1


def scalar_type(variable: Variable) -> DType:
    """The type of one element of `variable`. A handle travels as 64 bits."""
    dtype = Request.of(variable).dtype
    return u64 if isinstance(dtype, str) else dtype


def as_scalar(argument: Any, dtype: DType, subject: str) -> Register:
    """`argument` in a register that can stand for `dtype`. A narrow value is widened, as C widens it."""
    if isinstance(argument, Ptr):
        argument = (argument.generic() if dtype.bits == 64 else argument).held()
    if isinstance(argument, numbers.Real):
        if dtype.family == "bits" and dtype.bits >= _WORD and not isinstance(argument, numbers.Integral):
            dtype = as_dtype(f"f{dtype.bits}")
        register = current().variable(dtype)
        register.set(typing.cast(float, argument))
        return register
    if not isinstance(argument, Value):
        raise mistake("operand-type", f"{subject} takes a {dtype}, got {argument!r}")
    given = argument.dtype
    if given.bits < dtype.bits <= _WORD and not dtype.is_float and not given.is_float:
        return argument.to(as_dtype(f"{'s' if given.family == 'signed' else 'u'}{dtype.bits}")).held()
    if not is_alike(given, dtype) and not (
        given.bits == dtype.bits and given.is_integer and dtype.is_integer
    ):
        cure = f"convert it with .to({dtype})"
        raise mistake("operand-type", f"{subject} takes a {dtype}, got {argument!r}", cure)
    return argument.held()


def put(place: Any, variable: Variable, argument: Any, subject: str) -> None:
    """Give `argument` to `variable`, which is held in `place`: a register, `Words`, or memory."""
    dtype = scalar_type(variable)
    if isinstance(place, VectorRegister):
        parts = list(argument) if isinstance(argument, list | tuple | VectorRegister) else []
        if len(parts) != place.length:
            raise mistake("operand-type", f"{subject} takes a list of {place.length}, got {argument!r}")
        for component, part in zip(place, parts, strict=True):
            _copy(component, as_scalar(part, dtype, subject))
    elif isinstance(place, Var):
        _copy(place, as_scalar(argument, dtype, subject))
    elif is_scalar(variable):
        _store(place, 0, as_scalar(argument, dtype, subject))
    elif isinstance(argument, Ptr):
        _copy_bytes(place, variable, argument)
    else:
        _put_fields(place, variable, argument, subject)


def wanted_results(header: FunctionHeader, out: Any) -> list[Any]:
    """What each result is to be read as: `out`, or else the type that it was declared with."""
    if out is None:
        for result in header.results:
            if result.dimensions and scalar_type(result) is b8:
                message = (
                    f"{header.name} returns {Request.of(result).size} bytes, and doesn't say what they are"
                )
                raise mistake("operand-type", message, "name the types of the fields, as in out=(f32, u32)")
        return [_declared_as(result) for result in header.results]
    wanted = [out] if len(header.results) == 1 or not isinstance(out, tuple) else list(out)
    if len(wanted) != len(header.results):
        message = f"{header.name} has {counted(len(header.results), 'result')}, and out= names {len(wanted)}"
        raise mistake("operand-count", message, related=header.origin)
    return wanted


def destination(wanted: Any, name: str | None) -> Any:
    """New registers for a result: `wanted` is a data type or `Ptr[dtype]`, or a list or tuple of those."""
    if isinstance(wanted, list | tuple):
        return type(wanted)(destination(part, name) for part in wanted)
    return current().variable(_held_as(wanted), name)


def take(place: Any, variable: Variable, into: Any, subject: str) -> None:
    """Copy the result `variable`, which is held in `place`, into the registers that `destination` made."""
    size = Request.of(variable).size
    registers = list(into) if isinstance(into, list | tuple) else [into]
    types = [register.dtype for register in registers]
    if isinstance(place, Ptr | Words):
        if struct_size(types) > size:
            raise mistake("operand-type", f"{subject} has {size} bytes, too few for {types}")
        for register, offset in zip(registers, field_offsets(types), strict=True):
            _load(place, offset, register)
        return
    sources = list(place) if isinstance(place, VectorRegister) else [place]
    if len(sources) != len(registers) or any(dtype.bits > sources[0].dtype.bits for dtype in types):
        raise mistake("operand-type", f"{subject} is {place!r}, which can't be read as {types}")
    for register, source in zip(registers, sources, strict=True):
        _copy(register, source)


def finished(into: Any, wanted: Any) -> Any:
    """The registers that `destination` made, as the values that `wanted` asked for."""
    if isinstance(wanted, list | tuple):
        return type(wanted)(map(finished, into, wanted))
    if isinstance(wanted, DType):
        return into.frozen()
    return Ptr(into.frozen(), as_dtype(next(iter(typing.get_args(wanted)), b8)), "generic")


def returned(registers: Sequence[Any], wanted: Sequence[Any]) -> Any:
    """What a call with these results returns to Python: nothing, one value, or a tuple."""
    values = tuple(map(finished, registers, wanted))
    return values if len(values) > 1 else next(iter(values), None)


def field_offsets(types: Sequence[DType]) -> Iterator[int]:
    """Where each field of a C structure starts."""
    end = 0
    for dtype in types:
        start = rounded_up(end, dtype.size)
        yield start
        end = start + dtype.size


def struct_size(types: Sequence[DType]) -> int:
    """Where the last field of a C structure ends."""
    return max((at + dtype.size for at, dtype in zip(field_offsets(types), types, strict=True)), default=0)


def field_types(wanted: Sequence[Any]) -> list[DType]:
    return [_held_as(part) for part in wanted]


def _held_as(wanted: Any) -> DType:
    if wanted is Ptr or typing.get_origin(wanted) is Ptr:
        return u64
    if not isinstance(wanted, DType):
        raise mistake("operand-type", f"a result is read as a data type or a Ptr, not as {wanted!r}")
    return wanted


def _declared_as(variable: Variable) -> Any:
    dtype = scalar_type(variable)
    return dtype if is_scalar(variable) else [dtype] * (Request.of(variable).room or 0)


def _put_fields(place: Ptr[Any], variable: Variable, argument: Any, subject: str) -> None:
    element, size = scalar_type(variable), Request.of(variable).size
    parts = list(argument) if isinstance(argument, list | tuple | VectorRegister) else [argument]
    if element is not b8:
        fields = [as_scalar(part, element, subject) for part in parts]
    elif all(isinstance(part, Value) for part in parts):
        fields = [(part.generic() if isinstance(part, Ptr) else part).held() for part in parts]
    else:
        message = f"{subject} takes {size} bytes, as a pointer to them or a list of values, got {argument!r}"
        raise mistake("operand-type", message, "a Python number has no size; write var(u32, 5)")
    types = [field.dtype for field in fields]
    if struct_size(types) > size:
        raise mistake("operand-type", f"{subject} has {size} bytes, too few for {types}")
    for field, offset in zip(fields, field_offsets(types), strict=True):
        _store(place, offset, field)


def _copy_bytes(place: Ptr[Any], variable: Variable, source: Ptr[Any]) -> None:
    size = Request.of(variable).size
    step = min(variable.align or scalar_type(variable).size, 8, size & -size or 1)
    word = untyped(8 * step)
    for offset in range(0, size, step):
        _store(place, offset, at(source, offset or None).cast(word)[0].held())


def _copy(target: Var, source: Register) -> None:
    if target.dtype is pred or source.dtype is pred:
        target.set(source.to(target.dtype))
    elif target.dtype.bits == source.dtype.bits > 8:
        ops.mov[untyped(target.dtype.bits)](source, out=target)
    else:
        narrow, wide = (as_dtype(f"u{each.dtype.bits}") for each in (target, source))
        ops.cvt[narrow][wide](source.view(wide), out=target.view(narrow))


def _store(place: Ptr[Any] | Words, offset: int, value: Register) -> None:
    dtype = u8 if value.dtype is pred else memory_type(value.dtype)
    value = value.to(u32).held() if value.dtype is pred else value
    if isinstance(place, Words):
        _move(place.store, offset, dtype, value)
    else:
        ops.st[place.space][dtype](at(place, offset or None), value)


def _load(place: Ptr[Any] | Words, offset: int, target: Var) -> None:
    is_flag = target.dtype is pred
    dtype, register = (u8, current().variable(u32)) if is_flag else (memory_type(target.dtype), target)
    if isinstance(place, Words):
        _move(place.load, offset, dtype, register)
    else:
        ops.ld[place.space][dtype](at(place, offset or None), out=register)
    if is_flag:
        ops.setp.ne.u32(register, 0, out=target)


def _move(move: Callable[[Field], Iterator[str]], offset: int, dtype: DType, register: Register) -> None:
    builder = ptx_builder()
    if dtype.bits > 64:
        raise mistake("operand-type", f"{register!r} is too wide for a field; pass its two halves")
    field = Field(offset, dtype, builder.read(register).text, register.dtype.bits)
    builder.body.statements += builder.parse("".join(f"    {line};\n" for line in move(field)))
