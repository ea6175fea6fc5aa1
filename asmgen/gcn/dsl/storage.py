"""Declares what a kernel keeps its data in: parameters, registers, LDS and buffers."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any, overload

from asmgen.build import Value
from asmgen.build.bytecode import assigned_name
from asmgen.build.context import mistake
from asmgen.build.storage import element_count, is_copy
from asmgen.core.dtypes import DType, as_dtype, b8, b32, pred, register_type, u32, u64
from asmgen.core.numbers import rounded_up
from asmgen.gcn.dsl.builder import gcn_builder
from asmgen.gcn.dsl.conditions import mask_of
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.moves import held, is_scalar, pack
from asmgen.gcn.dsl.pointers import Ptr, PtrVar, parameter_of
from asmgen.gcn.dsl.registers import File, Register, Var, words_in

_LONGEST_TUPLE = 256
_RAW_BUFFER = {"cdna": 0x00020000, "rdna": 0x31004000}
"""The last word of a descriptor for untyped accesses, whose range is checked in bytes."""


@overload
def param(kind: DType, name: str | None = None) -> Register: ...
@overload
def param(kind: Any, name: str | None = None) -> Any: ...
def param(kind: Any, name: str | None = None) -> Any:
    """Add a parameter, which comes in SGPRs. `kind` is a data type, or `Ptr[dtype]` for global memory."""
    inputs = gcn_builder().inputs
    name = name or assigned_name(sys._getframe(1)) or f"param_{len(inputs.parameters)}"
    parameter = parameter_of(kind, name)
    dtype = u64 if parameter.kind == "pointer" else register_type(as_dtype(parameter.dtype))
    register = inputs.register(f"param {name}", "s", dtype)
    inputs.declare(parameter)
    return Ptr(register, parameter.dtype or b8, "global") if parameter.kind == "pointer" else register


@overload
def var(
    dtype: DType, initial: Any = None, *, count: int = 1, file: File = "v", name: str | None = None
) -> Var: ...
@overload
def var(dtype: Ptr[Any], *, file: File = "v", name: str | None = None) -> PtrVar[Any]: ...  # type: ignore[overload-overlap]
@overload
def var(dtype: Value, *, file: File = "v", name: str | None = None) -> Var: ...
def var(dtype: Any, initial: Any = None, *, count: int = 1, file: File = "v", name: str | None = None) -> Any:
    """A register that can be assigned: `var(u32, 0)`, `var(f32)` with nothing in it yet, or `var(value)`.

    `count` makes a tuple. `file` is "v" for VGPRs, "a" for AGPRs, or "s" for one value in the whole wave.
    """
    builder, like = gcn_builder(), dtype
    if is_copy(dtype, initial):
        initial = held(dtype)
        dtype, count = initial.dtype, len(initial)
    dtype, name = as_dtype(dtype), name or assigned_name(sys._getframe(1))
    if file not in ("v", "s", "a") or (file == "a" and builder.is_rdna):
        files = '"v" or "s"' if builder.is_rdna else '"v", "s" or "a"'
        raise mistake("register", f"file is {files} on {builder.target}, not {file!r}")
    if type(count) is not int or not 0 < count <= (1 if dtype is pred else _LONGEST_TUPLE):
        raise mistake(
            "shape", f"a tuple has 1 to {_LONGEST_TUPLE} numbers or one pred, not {count!r} of {dtype}"
        )
    if count > 1 and dtype.bits < 32:
        raise mistake(
            "shape", f"a tuple is of whole registers, so give a packed type such as f16x2, not {dtype}"
        )
    if dtype is pred:
        mask = builder.fresh(pred, "s", name=name)
        emit(builder.for_masks("s_mov"), mask_of(False if initial is None else initial), out=mask)
        return mask
    register = builder.fresh(dtype, file, count * words_in(dtype), name)
    if initial is not None:
        register.set(initial)
    return PtrVar(register, like.element, like.space) if isinstance(like, Ptr) else register


def shared(dtype: DType, shape: int | Sequence[int] | None = None, *, align: int = 16) -> Ptr[Any]:
    """An array in the work-group's LDS. Without a `shape`, it is the `shared=` bytes of the launch."""
    builder, dtype = gcn_builder(), as_dtype(dtype)
    inputs = builder.inputs
    if type(align) is not int or align.bit_count() != 1 or align < dtype.size:
        raise mistake("shape", f"align is a power of two from {dtype.size} up, got {align!r}")
    if shape is None:
        inputs.dynamic_alignment = max(inputs.dynamic_alignment, align)
        return Ptr(inputs.register("dynamic_shared", "s", u32), dtype, "shared")
    start = rounded_up(inputs.shared_bytes, align)
    end = start + element_count(shape) * dtype.size
    if end > builder.target.shared_bytes:
        has = f"a work-group on {builder.target} has {builder.target.shared_bytes}"
        raise mistake("shared-memory", f"this brings LDS to {end} bytes, but {has}")
    inputs.shared_bytes = end
    return Ptr(None, dtype, "shared", start)


def buffer(start: Ptr[Any], count: Value | int) -> Register:
    """The descriptor of `count` elements from `start` on, for the `buffer_` instructions.

    Outside them a load gives zero and a store is dropped. They must come to less than 4 GiB.
    """
    builder = gcn_builder()
    if not isinstance(start, Ptr) or start.space != "global":
        raise mistake("operand-type", f"a buffer starts at a global pointer, got {start!r}")
    address = start.address
    size = count.to(u32) if isinstance(count, Value) else count
    size = size if start.element.size == 1 else size * start.element.size
    if not (is_scalar(address) and is_scalar(size)):
        cure = "gcn.to_sgpr(x) takes the value of the first active lane"
        raise mistake("operand-type", "a descriptor is in SGPRs, so its start and count must be too", cure)
    low, high = address.view(u32)
    # The stride shares a word with the address, which has 48 bits.
    return pack([low, high & 0xFFFF, size, _RAW_BUFFER["rdna" if builder.is_rdna else "cdna"]]).view(b32)
