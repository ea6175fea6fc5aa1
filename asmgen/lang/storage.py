"""The arrays that a kernel makes for itself: in shared memory, and each thread's own."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.lang.context import Rebuild, attempt, machine
from asmgen.lang.operators import as_index, binary
from asmgen.lang.scalars import convert, named_type, select
from asmgen.lang.tensors import Array, Tensor, row_major, total

_MOST_CHOICES = 16
"""An array of a thread's own with more elements goes to local memory, if it is indexed at run time."""


def shared(dtype: DType, shape: int | Sequence[int] | None = None, *, align: int = 16) -> Any:
    """A tensor in the block's shared memory. With no `shape`, a pointer to the launch's `shared=` bytes."""
    dtype = named_type(dtype)
    if shape is None:
        return machine().shared(dtype, None, align)
    sides = _fixed_shape(shape)
    return Tensor(machine().shared(dtype, math.prod(sides), align), sides)


def local(dtype: DType, shape: int | Sequence[int], *, fill: Any = 0) -> Any:
    """An array of each thread's own, full of `fill`. It stays in registers if its indices are constants."""
    state, dtype, sides = attempt(), named_type(dtype), _fixed_shape(shape)
    first, key = convert(fill, dtype), state.visit(state.call)
    if key not in state.lessons.in_memory:
        return Registers(dtype, sides, [first] * math.prod(sides), 0, key)
    array: Tensor[Any] = Tensor(machine().local(dtype, math.prod(sides)), sides)
    for indices in itertools.product(*map(range, sides)):
        array[indices] = first
    return array


class Registers(Array):
    """An array of one thread. Its elements are the values in `cells`, from `start` on."""

    def __init__(
        self, dtype: DType, shape: Sequence[int], cells: list[Any], start: Any, key: Hashable
    ) -> None:
        self.dtype = dtype
        self.shape = tuple(shape)
        self.strides = row_major(self.shape)
        self.cells = cells
        self.start = start
        self.key = key

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self[index] for index in range(len(self))[key]]
        given = self._indices(key)
        place = self._place(given)
        if len(given) < self.ndim:
            return Registers(self.dtype, self.shape[len(given) :], self.cells, place, self.key)
        return choose_from(self.cells, place) if isinstance(place, Value) else self.cells[place]

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, slice):
            for index, each in zip(range(len(self))[key], value, strict=True):
                self[index] = each
            return
        given = self._indices(key)
        if len(given) < self.ndim:
            self[key][:] = value
        elif isinstance(place := self._place(given), Value):
            replace_in(self.cells, place, convert(value, self.dtype))
        else:
            self.cells[place] = convert(value, self.dtype)

    def _place(self, indices: Sequence[Any]) -> Any:
        state = attempt()
        state.unroll_for(*indices)
        is_dynamic = any(isinstance(index, Value) for index in indices)
        if is_dynamic and state.machine.has_local_memory and len(self.cells) > _MOST_CHOICES:
            state.lessons.in_memory.add(self.key)
            raise Rebuild
        terms = [binary("*", self._position(each, at), self.strides[at]) for at, each in enumerate(indices)]
        return total([self.start, *terms])


def choose_from(items: Sequence[Any], index: Value, choose: Callable[..., Any] = select) -> Any:
    """`items[index]`, by a comparison with each place."""
    index, chosen = as_index(index), items[0]
    for place, item in enumerate(items[1:], 1):
        chosen = choose(binary("==", index, place), item, chosen)
    return chosen


def replace_in(items: list[Any], index: Value, value: Any) -> None:
    """`items[index] = value`, by a comparison with each place."""
    index = as_index(index)
    items[:] = [select(binary("==", index, place), value, item) for place, item in enumerate(items)]


def _fixed_shape(shape: Any) -> tuple[int, ...]:
    sides = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
    if any(isinstance(side, Value) or as_index(side) < 1 for side in sides):
        cure = "a parameter after `*` is fixed at compile time"
        raise mistake("shape", f"the shape of an array is positive constants, got {shape!r}", cure)
    return tuple(map(int, sides))
