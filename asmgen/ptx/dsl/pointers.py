"""Addresses that know their state space and what they point to."""

from __future__ import annotations

import sys
from typing import Any, Generic, Self, TypeVar

from asmgen.build.bytecode import assigned_name
from asmgen.build.context import current, mistake
from asmgen.build.pointers import Pointer, as_index, not_an_index
from asmgen.build.values import Register, Value, Var
from asmgen.core.dtypes import DType, as_dtype, b8, is_alike, u64, untyped
from asmgen.ptx import ops
from asmgen.ptx.dsl.declared import Declared
from asmgen.ptx.dsl.values import Symbol

Element = TypeVar("Element", covariant=True)

SPACES = ("generic", "global", "shared", "local", "const", "param")
_OFFSETS = range(-(1 << 31), 1 << 31)


class Ptr(Pointer, Generic[Element]):
    """An address in `space`. Arithmetic counts elements, and `p[i]` loads or stores one.

    A constant is kept as `offset`, in bytes from `base`, and goes into the address of the
    instruction that uses it. `bounds` are the offsets that lie within the array, where that is known.
    """

    __slots__ = ("base", "bounds")

    spells_zero = False

    def __init__(
        self,
        base: Register | Symbol,
        element: DType,
        space: str | None,
        offset: int = 0,
        bounds: range | None = None,
    ) -> None:
        self.dtype = base.dtype
        self.key = (Ptr, base.key, space)
        self.base = base
        self.element = element
        self.space = space
        self.offset = offset
        self.bounds = bounds

    @property
    def address(self) -> Value:
        """The address as a plain integer."""
        return self.held()

    def cast(self, element: DType) -> Ptr[Any]:
        """The same address, as a pointer to another type."""
        return Ptr(self._fixed_base(), as_dtype(element), self.space, self.offset, self.bounds)

    def generic(self) -> Ptr[Element]:
        """The generic address of the same place."""
        if self.space in ("generic", None):
            return self
        is_named = isinstance(self.base, Symbol)
        address = ops.cvta[self.space].u64(self if is_named or self.dtype is u64 else self.held().to(u64))
        return Ptr(address, self.element, "generic")

    def __add__(self, index: Value | int) -> Ptr[Element]:  # type: ignore[override]
        if isinstance(index, Value):
            return self._indexed(index, self.element.size)
        return self._moved(as_index(index) * self.element.size)

    __radd__ = __add__  # type: ignore[assignment]

    def __sub__(self, index: Value | int) -> Ptr[Element]:  # type: ignore[override]
        if isinstance(index, Value):
            return self._indexed(index, -self.element.size)
        return self._moved(-as_index(index) * self.element.size)

    def __getitem__(self, index: Value | int) -> Value:
        load = ops.ld[self._modifier()][memory_type(self.element)]
        loaded: Value = load(self + index, out=self.element)
        return loaded

    def __setitem__(self, index: Value | int, value: Value | float) -> None:
        if not isinstance(value, Value):
            value, constant = current().variable(self.element), value
            value.set(constant)
        elif not is_alike(value.dtype, self.element):
            raise self._not_stored(value, self.element)
        ops.st[self._modifier()][memory_type(self.element)](self + index, value)

    def _modifier(self) -> str | None:
        return None if self.space == "generic" else self.space

    def _fixed_base(self) -> Register | Symbol:
        """`base`, or a copy of it if it might change before the pointer is used."""
        return ops.mov[self.dtype](self.base) if isinstance(self.base, Var) else self.base

    def _moved(self, distance: int) -> Ptr[Element]:
        offset = self.offset + distance
        if offset in _OFFSETS:
            return Ptr(self._fixed_base(), self.element, self.space, offset, self.bounds)
        return Ptr(ops.add[f"s{self.dtype.bits}"](self.base, offset), self.element, self.space)

    def _indexed(self, index: Value, stride: int) -> Ptr[Element]:
        is_integer = index.dtype.is_integer or index.dtype.family == "bits"
        if isinstance(index, Ptr) or not is_integer or index.dtype.bits > 64:
            raise not_an_index(index)
        bits, name = self.dtype.bits, assigned_name(sys._getframe(1))
        if index.dtype.bits == 32 and bits == 64 and (stride > 0 or index.dtype.family == "signed"):
            scale = ops.mad.wide["s32" if index.dtype.family == "signed" else "u32"]
        else:
            scale = ops.mad.lo[f"s{bits}"]
            index = index.to(as_dtype(f"s{bits}"))
        moved = scale(index, stride, self.base, out=current().variable(self.dtype, name))
        return Ptr(moved.frozen(), self.element, self.space, self.offset)


class PtrVar(Ptr[Element]):
    """A pointer that can be assigned, with `set`, `+=` and `-=`."""

    __slots__ = ()

    def set(self, value: Ptr[Element], *, pred: Value | bool | None = None) -> None:
        """Point where `value` does, where `pred` holds."""
        self._require_like(value)
        ops.mov[self.dtype](value, out=self.base, pred=pred)

    def __iadd__(self, index: Value | int) -> Self:  # type: ignore[override]
        return self._advance(index, self.element.size)

    def __isub__(self, index: Value | int) -> Self:  # type: ignore[override]
        return self._advance(index, -self.element.size)

    def _advance(self, index: Value | int, stride: int) -> Self:
        if isinstance(index, Value):
            self.set(self._indexed(index, stride))
        else:
            ops.add[f"s{self.dtype.bits}"](self.base, as_index(index) * stride, out=self.base)
        return self


class _WithOffset(Ptr[Element]):
    """Keeps the 0 of `[a+0]`, for which ptxas makes other code than for `[a]` unless it optimises."""

    __slots__ = ()

    spells_zero = True


class Slot(Ptr[Element]):
    """A variable in the parameter space, which `call` takes by its name, as an argument or in `out=`."""

    __slots__ = ()

    is_place = True

    def __init__(self, base: Symbol, element: DType, space: str) -> None:
        super().__init__(base, element, space)
        self.key = (Slot, base.key)


def pointer(address: Value, element: DType, space: str = "generic") -> Ptr[Any]:
    """The integer `address` as a pointer to `element` in the state space `space`."""
    if space not in SPACES:
        raise mistake("operand-type", f"the space of a pointer is one of {', '.join(SPACES)}, not {space!r}")
    return Ptr(_address_register(address), as_dtype(element), space).cast(element)


def at(base: Value, offset: int | None = None) -> Ptr[Any]:
    """The operand `[base+offset]`, with the offset in bytes, for an instruction in any state space.

    After a register or variable that was declared exactly, an offset of 0 is written out too.
    """
    distance = 0 if offset is None else as_index(offset)
    if isinstance(base, Ptr):
        is_exact = offset is not None and isinstance(base.base, Symbol) and base.bounds is None
        make = _WithOffset if is_exact else Ptr
        return make(base.base, base.element, base.space, base.offset + distance, base.bounds)
    if isinstance(base, Declared):
        return (Ptr if offset is None else _WithOffset)(base, b8, None, distance)
    return Ptr(_address_register(base), b8, None, distance)


def memory_type(dtype: DType) -> DType:
    """The type that `ld` and `st` move a `dtype` as."""
    is_plain = dtype.is_integer or dtype.name in ("f32", "f64")
    return dtype if is_plain else untyped(dtype.size * 8)


def _address_register(address: Value) -> Register:
    if not isinstance(address, Value) or address.dtype.is_float or address.dtype.bits not in (16, 32, 64):
        raise mistake("operand-type", f"an address is an integer of 32 or 64 bits, got {address!r}")
    register = address.held()
    return register.view(as_dtype(f"u{register.dtype.bits}"))
