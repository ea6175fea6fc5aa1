"""The operations that each vendor supplies, on top of the operators and control flow of its builder."""

from __future__ import annotations

import importlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from asmgen.build import Builder, Value, Var
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.core.targets import Target

Number = Value | float
Pointer = Any
"""The vendor's own `Ptr`, with its `element` and `space`."""

_HOMES = {"ptx": ("nvidia", "Nvidia"), "gcn": ("amd", "Amd")}


class Machine(ABC):
    """A kernel that is being built for one target.

    Unless a method says otherwise, its numbers are of one type, which has 32 or 64 bits.
    """

    builder: Builder
    warp_size: int
    pointer_type: ClassVar[Any]
    has_local_memory: ClassVar[bool]
    leaves_kernel: ClassVar[bool]
    """Whether `finish` can end some threads, and leave others running."""

    @abstractmethod
    def __init__(self, target: Target, name: str, settings: Mapping[str, Any]) -> None: ...

    @property
    @abstractmethod
    def block(self) -> tuple[int, int, int] | None:
        """The size of a block, if it is fixed."""

    @abstractmethod
    def parameter(self, kind: Any, name: str) -> Any:
        """A new parameter of a data type, or of a kind that the vendor's builder knows."""

    def pointer_parameter(self, element: DType, name: str) -> Pointer:
        return self.parameter(self.pointer_type[element], name)

    def constant_parameter(self, element: DType, shape: Sequence[int], name: str) -> Pointer:
        """An array that is passed by value, in constant memory."""
        return self.pointer_parameter(element, name)

    @abstractmethod
    def finish(self) -> None:
        """End the kernel."""

    def prepare(self, variable: Var) -> None:  # noqa: B027
        """Do what must come before the first assignment to `variable`."""

    @abstractmethod
    def place(self, what: str, axis: str) -> Value:
        """A u32: `thread_id`, `block_id`, `block_size` or `grid_size` along `axis`."""

    @abstractmethod
    def lane_id(self) -> Value: ...

    def uniform(self, value: Value) -> Value:
        """`value`, on which a warp's lanes agree, where that is cheapest."""
        return value

    # Arithmetic.

    @abstractmethod
    def constant(self, number: float, dtype: DType) -> Value: ...

    @abstractmethod
    def convert(self, value: Value, dtype: DType) -> Value:
        """Rounds to nearest, or else towards zero and saturating, with 0 for a NaN."""

    @abstractmethod
    def widen(self, value: Value) -> Value:
        """An f16 or bf16 as an f32."""

    @abstractmethod
    def narrow(self, value: Value, dtype: DType) -> Value:
        """An f32 as an f16 or bf16."""

    @abstractmethod
    def bits(self, value: Value) -> Value:
        """A value of 8 or 16 bits in the low end of a u32, whose other bits are zero."""

    @abstractmethod
    def from_bits(self, word: Value, dtype: DType) -> Value:
        """The low end of a u32, as a type of 8 or 16 bits."""

    @abstractmethod
    def split(self, value: Value) -> Sequence[Value]:
        """The two u32s of a 64-bit value, the low one first."""

    @abstractmethod
    def join(self, low: Value, high: Value, dtype: DType) -> Value: ...

    @abstractmethod
    def narrow_pair(self, low: Value, high: Value, dtype: DType) -> Value:
        """Two f32s as the halves of a u32, each an f16 or a bf16."""

    @abstractmethod
    def widen_pair(self, word: Value) -> Sequence[Value]:
        """The two f16s in a u32, as f32s."""

    @abstractmethod
    def select(self, condition: Value, chosen: Number, other: Number, dtype: DType) -> Value:
        """Also for types of 16 bits."""

    @abstractmethod
    def extreme(self, which: str, first: Number, second: Number, dtype: DType) -> Value:
        """The `min` or `max`. Of a NaN and a number, it is the number."""

    @abstractmethod
    def fma(self, first: Number, second: Number, third: Number, dtype: DType) -> Value: ...

    @abstractmethod
    def high_product(self, first: Number, second: Number, dtype: DType) -> Value:
        """The high half of the product of two u32s or s32s."""

    @abstractmethod
    def shift(self, symbol: str, value: Value, count: Value) -> Value:
        """`<<` or `>>` by any u32. Bits that pass the end are lost."""

    @abstractmethod
    def divides(self, dtype: DType) -> bool:
        """Whether the builder has `//` and `%` for this integer type."""

    @abstractmethod
    def whole(self, rounding: str, value: Value) -> Value:
        """A float's `floor`, `ceil`, `trunc` or `rint`."""

    @abstractmethod
    def sqrt(self, value: Value) -> Value:
        """Correctly rounded."""

    @abstractmethod
    def approximate(self, name: str, value: Value) -> Value:
        """The hardware's `exp2`, `log2`, `rcp`, `rsqrt`, `sqrt`, `sin` or `cos` of an f32."""

    @abstractmethod
    def count_bits(self, name: str, word: Value) -> Value:
        """The `popcount` or the `leading_zeros` of a u32, as a u32."""

    # Memory.

    @abstractmethod
    def pointer(self, address: Value, element: DType, space: str) -> Pointer: ...

    def advance(self, pointer: Pointer, index: Value, most: int | None) -> Pointer:
        """`pointer + index`, where `index` is from 0 to `most` if that is given."""
        return pointer + index

    @abstractmethod
    def shared(self, dtype: DType, count: int | None, align: int) -> Pointer: ...

    def local(self, dtype: DType, count: int) -> Pointer:
        raise mistake("unsupported", f"a kernel for {self.builder.target} has no local memory")

    def hint(self, pointer: Pointer, cache: str | None) -> Any:
        """What `load` takes as `cache`. Its code is emitted here, ahead of any branch around the load."""
        return cache

    @abstractmethod
    def load(self, pointer: Pointer, count: int, cache: Any) -> list[Value]:
        """One access: an element, or up to 16 bytes of u32s. Narrow integers are widened to 32 bits."""

    @abstractmethod
    def store(self, pointer: Pointer, values: Sequence[Value], cache: str | None) -> None:
        """The reverse of `load`."""

    @abstractmethod
    def has_atomic(self, op: str, pointer: Pointer) -> bool: ...

    @abstractmethod
    def atomic(self, op: str, pointer: Pointer, operands: Sequence[Value], returns: bool) -> Any:
        """`add`, `min`, `max`, `and`, `or`, `xor`, `exchange` or `cas`, relaxed, for the whole device."""

    # Threads together.

    @abstractmethod
    def barrier(self) -> None: ...

    @abstractmethod
    def warp_barrier(self, width: int) -> None: ...

    @abstractmethod
    def fence(self, scope: str) -> None: ...

    @abstractmethod
    def shuffle(self, mode: str, word: Value, lane: Value | int, width: int) -> Value:
        """A u32 from another lane of this group of `width`. `mode` is `index`, `xor`, `up` or `down`."""

    def partner(self, word: Value, distance: int, width: int) -> Value:
        """As an `xor` shuffle, where each aligned run of `distance` lanes has one value."""
        return self.shuffle("xor", word, distance, width)

    def reduce_warp(self, value: Value, op: str) -> Value | None:
        """`op` over a whole warp, if the machine has a better way than shuffles."""
        return None

    @abstractmethod
    def ballot(self, condition: Value) -> Value:
        """A bit for each active lane in which `condition` holds."""

    def wait_for_previous(self) -> None:  # noqa: B027
        """Wait for the kernel before this one, where kernels can overlap."""

    def release_next(self) -> None:  # noqa: B027
        """Let the kernel after this one start, where kernels can overlap."""

    @abstractmethod
    def trap(self) -> None: ...

    def print(self, text: str, values: Sequence[Value]) -> None:
        """Print as C's `printf` does."""
        raise mistake("unsupported", f"a kernel for {self.builder.target} can't print; store the values")


def machine_for(target: Target) -> type[Machine]:
    """The class for `target`'s vendor."""
    module, name = _HOMES[target.dialect]
    found: type[Machine] = getattr(importlib.import_module(f"asmgen.lang.machines.{module}"), name)
    return found
