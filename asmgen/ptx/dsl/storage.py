"""Declares what a kernel keeps its data in: parameters, registers, shared and local memory."""

from __future__ import annotations

import sys
import typing
from collections.abc import Sequence
from typing import Any, Protocol, overload, runtime_checkable

from asmgen.build import Value, Var
from asmgen.build.bytecode import assigned_name
from asmgen.build.context import mistake
from asmgen.build.storage import element_count, is_copy, no_parameter, pointer_parameter
from asmgen.core.dtypes import DType, as_dtype, b8, pred, u64
from asmgen.core.errors import BuildError
from asmgen.core.numbers import rounded_up
from asmgen.core.tensor_map import MAP_BYTES, TensorMap
from asmgen.ir import Parameter
from asmgen.ptx import ops
from asmgen.ptx.dsl.builder import Builder, ptx_builder
from asmgen.ptx.dsl.function import FunctionBody
from asmgen.ptx.dsl.pointers import Ptr, PtrVar, memory_type
from asmgen.ptx.dsl.values import Symbol

_STATIC_SHARED_BYTES = 48 * 1024
_ARENA_ALIGNMENT = 1024


@runtime_checkable
class MapType(Protocol):
    """Something that says which tensor maps a parameter takes, as a `Tile` does."""

    def parameter(self, name: str) -> Parameter: ...


@overload
def param(kind: DType, name: str | None = None) -> Value: ...
@overload
def param(kind: Any, name: str | None = None) -> Any: ...
def param(kind: Any, name: str | None = None) -> Any:
    """Add a parameter, and load it. `kind` is a data type, `Ptr[dtype]`, `TensorMap` or a `Tile`.

    A pointer comes as a global address, and a tensor map as the generic address of its 128 bytes.
    """
    builder = ptx_builder()
    body = builder.body
    if body.kind != "entry":
        cure = "use parameter(), or make the function with @ptx.func"
        raise mistake("parameter", f"param() is for kernels, and {body.name} is a .{body.kind}", cure)
    name = name or assigned_name(sys._getframe(1)) or f"param_{len(body.parameters)}"
    parameter = _parameter(kind, name)
    if parameter.kind != "scalar" and builder.address_size != 64:
        raise mistake("parameter", f"{name} is an address of 64 bits, which needs address_size=64")
    spelling = body.unique(name)
    symbol: Ptr[Any] = Ptr(Symbol(spelling, "param", body.scopes[0]), b8, "param")

    if parameter.kind == "tensor_map":
        body.parameters.append((parameter, f".param .align 64 .b8 {spelling}[{MAP_BYTES}]"))
        return Ptr(ops.cvta.param.u64(symbol, out=builder.variable(u64, name)).frozen(), b8, "generic")
    if parameter.kind == "pointer":
        body.parameters.append((parameter, f".param .u64 {spelling}"))
        address = ops.cvta.to.global_.u64(ops.ld.param.u64(symbol), out=builder.variable(u64, name))
        return Ptr(address.frozen(), parameter.dtype or b8, "global")
    dtype = as_dtype(parameter.dtype)
    body.parameters.append((parameter, f".param .{memory_type(dtype)} {spelling}"))
    return ops.ld.param[memory_type(dtype)](symbol, out=builder.variable(dtype, name)).frozen()


def _parameter(kind: Any, name: str) -> Parameter:
    if typing.get_origin(kind) is typing.Annotated:
        base, *details = typing.get_args(kind)
        kind = next((detail for detail in details if isinstance(detail, MapType)), base)
    if pointer := pointer_parameter(kind, name, Ptr):
        return pointer
    if kind is TensorMap:
        return Parameter(name, "tensor_map", MAP_BYTES)
    if isinstance(kind, DType) and kind is not pred:
        return Parameter(name, "scalar", kind.size, kind)
    if isinstance(kind, MapType) and not isinstance(kind, type):
        return kind.parameter(name)
    raise no_parameter(kind, name, "ptx.Ptr[dtype], or TensorMap")


@overload
def var(dtype: DType, initial: Value | float | None = None, *, name: str | None = None) -> Var: ...
@overload
def var(dtype: Ptr[Any], *, name: str | None = None) -> PtrVar[Any]: ...  # type: ignore[overload-overlap]
@overload
def var(dtype: Value, *, name: str | None = None) -> Var: ...
def var(dtype: Any, initial: Any = None, *, name: str | None = None) -> Any:
    """A register that can be assigned: `var(u32, 0)`, `var(f32)` with nothing in it yet, or `var(value)`."""
    if is_copy(dtype, initial):
        dtype, initial = dtype.dtype, dtype
    register = ptx_builder().variable(as_dtype(dtype), name or assigned_name(sys._getframe(1)))
    if initial is not None:
        register.set(initial)
    return PtrVar(register, initial.element, initial.space) if isinstance(initial, Ptr) else register


def shared(
    dtype: DType,
    shape: int | Sequence[int] | None = None,
    *,
    align: int | None = None,
    name: str | None = None,
) -> Ptr[Any]:
    """An array in the block's shared memory. Without a `shape`, it is the `shared=` bytes of the launch.

    What does not fit in 48 KiB of static memory goes into dynamic memory, which launches then provide.
    """
    builder, dtype = ptx_builder(), as_dtype(dtype)
    body, name = builder.body, name or assigned_name(sys._getframe(1)) or "shared"
    align = _alignment(align, dtype)
    if shape is None:
        return Ptr(_dynamic_shared(builder, open_ended=True), dtype, "shared")

    size = element_count(shape) * dtype.size
    if rounded_up(body.static_shared, align) + size <= _STATIC_SHARED_BYTES:
        body.static_shared = rounded_up(body.static_shared, align) + size
        array = _declare(builder, "shared", name, dtype, size, align)
    else:
        start = rounded_up(body.dynamic_shared, align)
        array = Ptr(
            _dynamic_shared(builder, open_ended=False), dtype, "shared", start, range(start, start + size)
        )
        body.dynamic_shared = start + size
    total = body.static_shared if body.arena is None else rounded_up(body.static_shared, _ARENA_ALIGNMENT)
    if total + body.dynamic_shared > builder.target.shared_bytes:
        message = f"{name} brings the shared memory to {total + body.dynamic_shared} bytes"
        raise mistake(
            "shared-memory", f"{message}, but a block on {builder.target} has {builder.target.shared_bytes}"
        )
    return array


def local(
    dtype: DType, shape: int | Sequence[int], *, align: int | None = None, name: str | None = None
) -> Ptr[Any]:
    """An array in each thread's own memory, which unlike registers can be indexed at run time."""
    dtype, name = as_dtype(dtype), name or assigned_name(sys._getframe(1)) or "local"
    return _declare(
        ptx_builder(), "local", name, dtype, element_count(shape) * dtype.size, _alignment(align, dtype)
    )


def _declare(builder: Builder, space: str, name: str, dtype: DType, size: int, align: int) -> Ptr[Any]:
    body = builder.body
    name = body.unique(name)
    body.declarations += builder.parse(f"    .{space} .align {align} .b8 {name}[{size}];\n")
    return Ptr(Symbol(name, space, body.scopes[0]), dtype, space, 0, range(size))


def take_all_dynamic_shared(body: FunctionBody) -> None:
    """Leave the dynamic shared memory to code that lays it out by itself."""
    if body.arena is not None and not body.is_open_ended:
        raise _contested()
    body.is_open_ended = True


def _dynamic_shared(builder: Builder, open_ended: bool) -> Symbol:
    body = builder.body
    if not open_ended and body.kind != "entry":
        message = f"{body.name} is not a kernel, so its shared memory must fit in 48 KiB"
        raise mistake("shared-memory", message, "declare the array in the kernel, and pass a pointer")
    if (open_ended and body.arena is not None) or (not open_ended and body.is_open_ended):
        raise _contested()
    if body.arena is None:
        body.arena, body.is_open_ended = body.unique(f"{body.name}_shared"), open_ended
        builder.contents.claim(body.arena, defines=False)
        builder.contents.items.append(
            builder.parse(f"\n.extern .shared .align {_ARENA_ALIGNMENT} .b8 {body.arena}[];\n")
        )
    return Symbol(body.arena, "shared", body.scopes[0])


def _contested() -> BuildError:
    return mistake(
        "shared-memory",
        "an array with no shape takes all the dynamic shared memory, and another array needs it too",
        "give each array a shape, or carve them all out of the one that has none",
    )


def _alignment(align: int | None, dtype: DType) -> int:
    """`align`, or by default enough for the widest vector access."""
    if align is None:
        return 16
    if not isinstance(align, int) or align.bit_count() != 1 or not dtype.size <= align <= _ARENA_ALIGNMENT:
        raise mistake(
            "shape", f"align is a power of two from {dtype.size} to {_ARENA_ALIGNMENT}, got {align!r}"
        )
    return align
