"""Addresses in global memory and LDS that know what they point to."""

from __future__ import annotations

import typing
from collections.abc import Sequence
from typing import Any, Generic, Self, TypeVar

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.build.pointers import Pointer, as_index, not_an_index
from asmgen.build.storage import no_parameter, pointer_parameter
from asmgen.core.dtypes import DType, as_dtype, b32, is_alike, pred, register_type, s32, s64, u32, u64
from asmgen.gcn.dsl.calls import Op
from asmgen.gcn.dsl.conditions import common_type
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.moves import copied, fitted, fixed, held, is_scalar, pack, to_vgpr
from asmgen.gcn.dsl.registers import Register, Var, off
from asmgen.gcn.dsl.stream import stream
from asmgen.ir import Parameter

Element = TypeVar("Element", covariant=True)

_OFFSETS = {"global": range(-4096, 4096), "shared": range(1 << 16)}
_WIDEST = 16
_GLOBAL_SIZES = {1: "byte", 2: "short", 4: "dword", 8: "dwordx2", 12: "dwordx3", 16: "dwordx4"}


class Ptr(Pointer, Generic[Element]):
    """An address in `space`. Arithmetic counts elements, and `p[i]` loads or stores one.

    It is the sum of the parts that an instruction can add by itself: a `base`, which stays in SGPRs for as
    long as it can; a VGPR of `lanes`, which is known to fit 32 bits; and a constant `offset`, all in bytes.
    """

    __slots__ = ("base", "lanes")

    space: str

    def __init__(
        self,
        base: Register | None,
        element: DType,
        space: str,
        offset: int = 0,
        lanes: Register | None = None,
    ) -> None:
        self.key = Ptr
        self.dtype = u64 if space == "global" else u32
        self.base = base
        self.element = element
        self.space = space
        self.offset = offset
        self.lanes = lanes

    @property
    def address(self) -> Register:
        """The address as a plain integer."""
        return self.held()

    def held(self) -> Register:
        if self.base is None:
            return copied(self.offset % (1 << 32), "s", u32)
        total: Value = self.base if self.lanes is None else self.base + self.lanes.to(u64)
        return fixed(total + self.offset % (1 << self.dtype.bits) if self.offset else total)

    def cast(self, element: DType) -> Ptr[Any]:
        """The same address, as a pointer to another type."""
        base = None if self.base is None else fixed(self.base)
        return Ptr(base, as_dtype(element), self.space, self.offset, self.lanes)

    def load(self, count: int = 1, *, scalar: bool = False, **options: Any) -> Register:
        """`count` elements from here on. `options` are the instruction's, such as `nt=True`.

        With `scalar`, a uniform address is read into SGPRs, through a cache that sees no vector stores.
        """
        dtype, size = self._contents(count)
        if scalar:
            return self._scalar_load(dtype, size, options)
        result = stream().fresh(dtype, "v", -(-size // 4))
        sign = self.element.family == "signed"
        for at, length, part in _pieces(result, size):
            if self.space == "global":
                opcode = f"global_load_{'us'[sign] * (length < 4)}{_GLOBAL_SIZES[length]}"
            else:
                opcode = f"ds_read_{'ui'[sign] if length < 4 else 'b'}{8 * length}"
            self._moved(at).access(Op(opcode), out=part, **options)
        return result.frozen()

    def store(self, value: Value | float | Sequence[Value | float], **options: Any) -> None:
        """Store one element here, or those of a list or tuple from here on."""
        one = register_type(self.element)
        given = value if isinstance(value, list | tuple) else [value]
        parts = [held(each) if isinstance(each, Value) else to_vgpr(each, one) for each in given]  # type: ignore[arg-type]
        for part in parts:
            is_packed = part.dtype.name.startswith(f"{self.element}x")
            if not (is_alike(part.dtype, one) or is_packed or part.dtype is b32):
                raise self._not_stored(part, one)
        data = parts[0] if len(parts) == 1 else pack(parts)
        is_single = data.place.size == 1 and data.dtype.lanes == self.element.lanes
        size = min(self.element.size, 4) if is_single else 4 * data.place.size
        if size % self.element.size or (one is not self.element and data.dtype is one and not is_single):
            message = f"{data!r} is not a run of {self.element}s"
            raise mistake(
                "operand-type", message, "narrow integers are stored one at a time, or packed as b32"
            )
        for at, length, part in _pieces(data if data.file == "a" else to_vgpr(data), size):
            opcode = (
                f"global_store_{_GLOBAL_SIZES[length]}"
                if self.space == "global"
                else f"ds_write_b{8 * length}"
            )
            self._moved(at).access(Op(opcode), part, **options)

    def access(self, op: Op, *data: Any, out: Any = None, **options: Any) -> Any:
        """Call a `global_` or `ds_` instruction at this address: `p.access(global_atomic_add_f32, x)`."""
        prefix = "global_" if self.space == "global" else "ds_"
        if not isinstance(op, Op) or not op.opcode.startswith(prefix):
            raise mistake("operand-type", f"{self!r} is for the {prefix} instructions of gcn.ops, not {op!r}")
        base, lanes, offset = self.base, self.lanes, self.offset
        # An instruction with two offsets has no room for the pointer's own.
        if offset not in _OFFSETS[self.space] or any(name.startswith("offset") for name in options):
            base, offset = Ptr(base, self.element, self.space, offset).address, 0
        options = {"offset": offset or None, **options}
        if self.space == "shared":
            return op(to_vgpr(0 if base is None else base), *data, out=out, **options)
        assert base is not None
        if base.file == "s":
            return op(to_vgpr(0 if lanes is None else lanes), *data, base, out=out, **options)
        return op(base, *data, off, out=out, **options)

    def __add__(self, index: Value | int) -> Ptr[Element]:  # type: ignore[override]
        if isinstance(index, Value):
            return self._indexed(_as_integer(index))
        return self._moved(as_index(index) * self.element.size)

    __radd__ = __add__  # type: ignore[assignment]

    def __sub__(self, index: Value | int) -> Ptr[Element]:  # type: ignore[override]
        if isinstance(index, Value):
            return self + -_as_integer(index).to(s64 if self.space == "global" else s32)
        return self + -as_index(index)

    def __getitem__(self, index: Value | int) -> Register:
        return (self + index).load()

    def __setitem__(self, index: Value | int, value: Value | float | Sequence[Value | float]) -> None:
        (self + index).store(value)

    def _contents(self, count: int) -> tuple[DType, int]:
        """The type of the registers that hold `count` elements, and how many bytes those are."""
        size = as_index(count) * self.element.size
        if count < 1 or (count > 1 and size % 4):
            raise mistake(
                "shape", f"one element can be moved, or whole dwords, but not {count} of {self.element}"
            )
        if count == 1 or self.element.size >= 4:
            return register_type(self.element), size
        return as_dtype(f"{self.element}x{4 // self.element.size}"), size

    def _scalar_load(self, dtype: DType, size: int, options: dict[str, Any]) -> Register:
        if self.space != "global" or self.lanes is not None or not is_scalar(self.base):
            raise mistake("operand-type", "a scalar load needs a global address that is in SGPRs")
        if size not in (4, 8, 16, 32, 64):
            raise mistake("shape", f"a scalar load moves 4, 8, 16, 32 or 64 bytes, not {size}")
        base, offset = (self.base, self.offset) if 0 <= self.offset < 1 << 20 else (self.address, 0)
        opcode = "s_load_dword" + f"x{size // 4}" * (size > 4)
        loaded: Register = emit(opcode, base, offset, out=dtype, **options)
        return loaded

    def _moved(self, distance: int) -> Ptr[Element]:
        moved = self.cast(self.element)
        moved.offset += distance
        return moved

    def _indexed(self, index: Register) -> Ptr[Element]:
        base, lanes, size = self.cast(self.element).base, self.lanes, self.element.size
        if self.space == "shared":
            distance = held(_scaled(index.to(u32), size))
            base = distance if base is None else held(base + distance)
            return Ptr(base, self.element, self.space, self.offset)
        assert base is not None
        reach = (index.most or 1 << 32) * size + (0 if lanes is None else lanes.most or 0)
        if base.file == "s" and index.file == "v" and index.dtype is u32 and reach < (1 << 32) - 1:
            lanes = held(_scaled(index, size) if lanes is None else lanes + _scaled(index, size))
        elif index.dtype.bits == 32 and not (is_scalar(base) and is_scalar(index)):
            base = base if lanes is None else held(base + lanes.to(u64))
            opcode = "v_mad_i64_i32" if index.dtype is s32 else "v_mad_u64_u32"
            (base, _), lanes = fitted(opcode, index, size, base, out=(u64, pred)), None
        else:
            base = held(base + _scaled(index.to(u64), size))
            if base.file == "v" and lanes is not None:
                base, lanes = held(base + lanes.to(u64)), None
        return Ptr(base, self.element, self.space, self.offset, lanes)


class PtrVar(Ptr[Element]):
    """A pointer that can be assigned, with `set`, `+=` and `-=`."""

    __slots__ = ()

    base: Var

    def set(self, value: Ptr[Element], *, pred: Value | bool | None = None) -> None:
        """Point where `value` does, where `pred` holds."""
        self._require_like(value)
        self.base.set(value.address, pred=pred)

    def __iadd__(self, index: Value | int) -> Self:  # type: ignore[override]
        self.set(self + index)
        return self

    def __isub__(self, index: Value | int) -> Self:  # type: ignore[override]
        self.set(self - index)
        return self


def pointer(address: Value, element: DType, space: str = "global") -> Ptr[Any]:
    """The integer `address` as a pointer to `element`: 64 bits for `global`, and 32 for `shared`."""
    if space not in _OFFSETS:
        raise mistake("operand-type", f"the space of a pointer is global or shared, not {space!r}")
    register, dtype = fixed(address), u64 if space == "global" else u32
    if register.dtype.is_float or 32 * register.place.size != dtype.bits:
        raise mistake(
            "operand-type", f"a {space} address is an integer of {dtype.bits} bits, got {address!r}"
        )
    return Ptr(
        (to_vgpr(register) if register.file == "a" else register).view(dtype), as_dtype(element), space
    )


def parameter_of(kind: Any, name: str) -> Parameter:
    """The parameter that the annotation `kind` asks for."""
    if typing.get_origin(kind) is typing.Annotated:
        kind = typing.get_args(kind)[0]
    if pointer := pointer_parameter(kind, name, Ptr):
        return pointer
    if isinstance(kind, DType) and kind.bits in (8, 16, 32, 64):
        return Parameter(name, "scalar", kind.size, kind)
    raise no_parameter(kind, name, "or gcn.Ptr[dtype]")


def _pieces(data: Register, size: int) -> list[tuple[int, int, Register]]:
    """The offset, the length and the registers of each access that moves `size` bytes."""
    if size <= _WIDEST:
        return [(0, size, data)]
    starts = range(0, size, _WIDEST)
    return [
        (at, min(_WIDEST, size - at), data.view(b32)[at // 4 : min(at + _WIDEST, size) // 4]) for at in starts
    ]


def _scaled(index: Value, size: int) -> Value:
    return fixed(index) if size == 1 else index * size


def _as_integer(index: Value) -> Register:
    dtype = common_type("an index", index)
    if isinstance(index, Ptr) or dtype.is_float or dtype.lanes > 1 or dtype.bits not in (32, 64):
        raise not_an_index(index)
    register = held(index)
    register = to_vgpr(register) if register.file == "a" else register
    return register if dtype.is_integer else register.view(as_dtype(f"u{dtype.bits}"))
