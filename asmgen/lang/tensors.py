"""Arrays in memory, as a kernel sees them: shapes, strides, indices and slices."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from types import GenericAlias
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, s64
from asmgen.core.spelling import counted
from asmgen.lang import memory
from asmgen.lang.context import attempt
from asmgen.lang.operators import advance, as_index, binary, extreme
from asmgen.lang.scalars import convert, is_pointer, select

if TYPE_CHECKING:
    import typing_extensions

    Element = typing_extensions.TypeVar("Element", covariant=True, default=Any)
    Axes = typing_extensions.TypeVar("Axes", covariant=True, default=Any)
else:
    Element, Axes = TypeVar("Element"), TypeVar("Axes")


class Array:
    """What has a shape, and elements that are numbered by strides."""

    dtype: DType
    shape: tuple[Any, ...]
    strides: tuple[Any, ...]
    is_contiguous = True

    cures = ("give an index for each axis, or count through all elements with .flat[i] and .size",)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Any:
        """The number of elements."""
        return _product(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise mistake("index", "a tensor with no axes has no length; its one element is x[()]")
        return self.shape[0]  # type: ignore[no-any-return]

    def __bool__(self) -> bool:
        raise mistake(
            "operand-type", f"{self!r} is neither true nor false", "test x[i], len(x) or `x is None`"
        )

    def __repr__(self) -> str:
        sides = ", ".join("?" if isinstance(side, Value) else str(side) for side in self.shape)
        return f"<{'strided ' * (not self.is_contiguous)}array of {self.dtype} with the shape ({sides})>"

    def _indices(self, key: Any) -> tuple[Any, ...]:
        given = tuple(key) if isinstance(key, tuple | list) else (key,)
        if len(given) > self.ndim:
            axes = f"{self.ndim} {'axis' if self.ndim == 1 else 'axes'}"
            cure = "a tensor has the axes of its argument; to fix their number, write Tensor[f32, 2]"
            raise mistake("index", f"{self!r} has {axes}, too few for {len(given)} indices", cure)
        return given

    def _position(self, index: Any, axis: int) -> Any:
        """`index` from the start of `axis`. Only a constant can count from the end."""
        index, side = as_index(index), self.shape[axis]
        if isinstance(index, Value):
            return index
        if not isinstance(side, Value) and not -side <= index < side:
            raise mistake("index", f"{index} is outside axis {axis}, which has {counted(side, 'element')}")
        return binary("+", side, index) if index < 0 else index


class Tensor(Array, Generic[Element, Axes]):
    """An array in memory, with a `dtype`, a `shape`, `strides` in elements, and `ptr`, its first element.

    As an annotation, `Tensor[f32]` takes any array of f32, `Tensor[f32, 2]` only one with two axes, and
    `Tensor` one of any type. Its `ndim` and whether it `is_contiguous` are known at compile time.
    """

    def __class_getitem__(cls, details: Any) -> Any:
        return GenericAlias(cls, details)

    def __init__(
        self,
        ptr: Any,
        shape: Sequence[Any],
        strides: Sequence[Any] | None = None,
        reach: int | None = None,
        cache: str | None = None,
    ) -> None:
        """With no `strides` it is contiguous. No element is before `ptr`, or more than `reach` after it."""
        self.ptr = ptr
        self.dtype = ptr.element
        self.shape = tuple(shape)
        self.is_contiguous = strides is None
        self.strides = row_major(self.shape) if strides is None else tuple(strides)
        self.reach = reach
        self.cache = cache

    @property
    def flat(self) -> _Flat:
        """The elements in row-major order, for `x.flat[i]`."""
        return _Flat(self)

    def at(self, *indices: Any) -> Any:
        """A pointer to an element, or with fewer indices than axes, to the start of a row."""
        return self._moved([self._position(index, axis) for axis, index in enumerate(self._indices(indices))])

    def reshape(self, *shape: Any) -> Tensor[Element]:
        """The same contiguous elements with another shape."""
        if not self.is_contiguous:
            raise mistake("index", "only a contiguous tensor can be reshaped")
        sides = shape[0] if len(shape) == 1 and isinstance(shape[0], tuple | list) else shape
        return Tensor(self.ptr, [as_index(side) for side in sides], None, self.reach, self.cache)

    @property
    def T(self) -> Tensor[Element]:
        """The same elements with the axes reversed."""
        return Tensor(self.ptr, self.shape[::-1], self.strides[::-1], self.reach, self.cache)

    if TYPE_CHECKING:  # The compiler makes a run-time loop of it.

        def __iter__(self) -> Iterator[Any]: ...

    def __getitem__(self, key: Any) -> Any:
        found = self.locate(key)
        return found if isinstance(found, Tensor) else memory.load(found, cache=self.cache)

    def __setitem__(self, key: Any, value: Any) -> None:
        found = self.locate(key)
        if isinstance(found, Tensor):
            raise mistake("index", f"one element is assigned at a time, and this is {found!r}", *self.cures)
        if self.cache == "read_only":
            raise mistake("read-only", "a Constant can't be written to")
        memory.store(found, convert(value, self.dtype))

    def locate(self, key: Any) -> Any:
        """A pointer to the element that `key` names, or else the tensor of those that it does."""
        given = self._indices(key)
        starts, kept = [], []
        for axis, index in enumerate(given):
            if isinstance(index, slice):
                start, length, step = _sliced(index, self.shape[axis])
                kept.append((length, binary("*", self.strides[axis], step)))
            else:
                start = self._position(index, axis)
            starts.append(start)
        if not kept and len(given) == self.ndim:
            return self._moved(starts, self.reach)
        is_run = len(kept) == 1 and isinstance(given[-1], slice) and given[-1].step is None
        is_contiguous = self.is_contiguous and (is_run or not kept)
        kept += zip(self.shape[len(given) :], self.strides[len(given) :], strict=True)
        shape, strides = zip(*kept, strict=True)
        return Tensor(self._moved(starts), shape, None if is_contiguous else strides, self.reach, self.cache)

    def _moved(self, indices: Sequence[Any], most: int | None = None) -> Any:
        if self.ptr.space == "global" and attempt().index is s64:
            indices = [convert(each, s64) if isinstance(each, Value) else each for each in indices]
        pairs = [pair for pair in zip(indices, self.strides, strict=False) if not _is(pair[0], 0)]
        terms = [binary("*", *pair) for pair in pairs]
        # Constants are added last, so that they go into the instruction's offset.
        varying = total([term for term in terms if isinstance(term, Value)])
        return advance(self.ptr, varying, most) + sum(term for term in terms if not isinstance(term, Value))


class Constant(Tensor[Element, Axes]):
    """The annotation of a small array that is only read, and that NVIDIA keeps in constant memory."""


class Ptr(Generic[Element]):
    """The annotation of a bare pointer. A kernel gets the vendor's own, so the methods only give types."""

    def __class_getitem__(cls, details: Any) -> Any:
        return GenericAlias(cls, details)

    def __getitem__(self, index: Any) -> Any: ...
    def __setitem__(self, index: Any, value: Any) -> None: ...
    def __add__(self, index: Any) -> Any: ...


class _Flat:
    def __init__(self, tensor: Tensor[Any]) -> None:
        self._tensor = tensor.reshape(tensor.size) if tensor.is_contiguous else tensor

    def __getitem__(self, index: Any) -> Any:
        return self._tensor[self._indices(index)]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._tensor[self._indices(index)] = value

    def _indices(self, index: Any) -> tuple[Any, ...]:
        inner = []
        for side in reversed(self._tensor.shape[1:]):
            outer = binary("//", index, side)
            inner.append(binary("-", index, binary("*", outer, side)))
            index = outer
        return (index, *reversed(inner))


def tensor(pointer: Any, shape: Any, strides: Sequence[Any] | None = None) -> Tensor[Any]:
    """The memory from `pointer` on as a tensor, which is contiguous unless it has `strides`."""
    if not is_pointer(pointer):
        raise mistake("operand-type", f"a tensor starts at a pointer, such as x.ptr, not at {pointer!r}")
    sides = [as_index(side) for side in (shape if isinstance(shape, tuple | list) else [shape])]
    if strides is not None and len(strides) != len(sides):
        raise mistake("shape", f"{counted(len(sides), 'side')} can't have {counted(len(strides), 'stride')}")
    return Tensor(pointer, sides, strides and [as_index(stride) for stride in strides])


def _sliced(chosen: slice, side: Any) -> tuple[Any, Any, int]:
    """The start, the length and the step of a slice. As in Python, it is cut to the axis."""
    step = 1 if chosen.step is None else as_index(chosen.step)
    if isinstance(step, Value) or step < 1:
        raise mistake("index", f"the step of a slice is a positive constant, got {step!r}")

    def end(given: Any, default: Any) -> Any:
        if given is None:
            return default
        given = as_index(given)
        given = select(binary("<", given, 0), binary("+", given, side), given)
        return extreme("min", extreme("max", given, 0), side)

    start, stop = end(chosen.start, 0), end(chosen.stop, side)
    span = stop if _is(start, 0) else extreme("max", binary("-", stop, start), 0)
    return start, binary("//", binary("+", span, step - 1), step), step


def _is(value: Any, number: int) -> bool:
    return not isinstance(value, Value) and value == number


def row_major(shape: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(_product(shape[axis + 1 :]) for axis in range(len(shape)))


def _product(factors: Sequence[Any]) -> Any:
    return functools.reduce(functools.partial(binary, "*"), factors, 1)


def total(terms: Sequence[Any]) -> Any:
    return functools.reduce(functools.partial(binary, "+"), terms, 0)
