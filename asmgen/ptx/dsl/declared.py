"""Registers that are declared as assembly declares them: with their own names and types."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, overload

from asmgen.build.builder import Builder
from asmgen.build.context import here, mistake
from asmgen.build.values import Scope, Value, Var
from asmgen.core.dtypes import DType, as_dtype, pred, untyped
from asmgen.core.location import Origin
from asmgen.ir import Name
from asmgen.ptx import ops
from asmgen.ptx.dsl.values import Exact, Negation
from asmgen.ptx.kinds import REGISTER_FLOATS, is_compatible
from asmgen.spec import Shape

_Member = TypeVar("_Member", covariant=True)

_COMPONENTS = {name: place % 4 for place, name in enumerate("xyzwrgba")}


def declared_type(dtype: DType) -> DType:
    """The type that a declaration gives a `dtype`: itself, or untyped bits where PTX has no word for it."""
    is_native = dtype is pred or dtype in REGISTER_FLOATS or (dtype.is_integer and dtype.bits >= 8)
    return dtype if is_native else untyped(dtype.size * 8)


class Declared(Var):
    """A register with an exact name, which an inner block can hide. It was declared as `storage` in `block`.

    As in assembly, `~p` is the operand `!p`: it takes no instruction, and reads `p` where it is used.
    """

    __slots__ = ("block", "storage")

    def __init__(self, dtype: DType, name: str, scope: Scope, block: Scope | None, origin: Origin) -> None:
        super().__init__(dtype, Name(name), scope, origin)
        self.key = (Declared, dtype)
        self.block = block
        self.storage = declared_type(dtype)

    def view(self, dtype: DType) -> Any:
        dtype = as_dtype(dtype)
        if dtype.bits != self.dtype.bits:
            return super().view(dtype)
        if not is_compatible(self.storage, dtype):
            return ops.mov[untyped(dtype.bits)](self, out=dtype)
        viewed = Declared(dtype, self.operand.text, self.scope, self.block, self.origin)
        viewed.storage = self.storage
        return viewed

    def __invert__(self) -> Value:
        return Negation(self) if self.dtype is pred else super().__invert__()


class VectorRegister(Exact):
    """A register of `length` components. It stands for a vector operand, and `v.x` or `v[0]` for a part."""

    is_place = True

    def __init__(self, dtype: DType, length: int, name: str, scope: Scope, block: Scope | None) -> None:
        super().__init__(Shape("vector", None, (Shape("register", dtype),) * length))
        self.dtype = dtype
        self.length = length
        self._whole = Declared(dtype, name, scope, block, here())

    def use(self, builder: Builder) -> Name:
        return Name(builder.read(self._whole).text)

    def __getattr__(self, component: str) -> Declared:
        if component not in _COMPONENTS:
            raise AttributeError(f"a vector register has x, y, z and w, or r, g, b and a; not {component}")
        if _COMPONENTS[component] >= self.length:
            raise mistake("operand-type", f"{self!r} has no component {component}")
        whole = self._whole
        return Declared(self.dtype, f"{whole.operand}.{component}", whole.scope, whole.block, whole.origin)

    def __getitem__(self, index: int) -> Declared:
        return list(self)[index]

    def __iter__(self) -> Iterator[Declared]:
        return (getattr(self, component) for component in "xyzw"[: self.length])

    def __repr__(self) -> str:
        return f"<v{self.length} {self.dtype} {self._whole.operand}>"


class Run(Sequence[_Member]):
    """What `%r<4>` declares. A member is made when it is first asked for, and a slice is a list."""

    def __init__(self, prefix: str, count: int, make: Callable[[str], _Member]) -> None:
        self._prefix = prefix
        self._indices = range(count)
        self._make = make
        self._members: dict[int, _Member] = {}

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[_Member]:
        return map(self.__getitem__, self._indices)

    @overload
    def __getitem__(self, index: int) -> _Member: ...
    @overload
    def __getitem__(self, index: slice) -> list[_Member]: ...
    def __getitem__(self, index: int | slice) -> _Member | list[_Member]:
        if isinstance(index, slice):
            return [self[each] for each in self._indices[index]]
        if not -self._indices.stop <= operator.index(index) < self._indices.stop:
            raise mistake("out-of-bounds", f"{self!r} has no member {index}")
        index = self._indices[index]
        if index not in self._members:
            self._members[index] = self._make(f"{self._prefix}{index}")
        return self._members[index]

    def __repr__(self) -> str:
        return f"{self._prefix}<{self._indices.stop}>"


def register_of(
    dtype: DType, vector: int, name: str, scope: Scope, block: Scope | None, origin: Origin
) -> Any:
    """The register that `block` has declared as `name`. Without a block, it is one of the code around."""
    if vector > 1:
        return VectorRegister(dtype, vector, name, scope, block)
    return Declared(dtype, name, scope, block, origin)
