"""What a launch must know about a kernel."""

from dataclasses import dataclass, field
from typing import Any, Literal

from asmgen.core.dtypes import DType
from asmgen.core.tensor_map import Swizzle

Extent = tuple[int, int, int]


@dataclass(frozen=True, slots=True)
class Parameter:
    """One parameter, of `size` bytes.

    `dtype` is a scalar's type, or the type of the elements behind a pointer or a tensor map, where
    that is known. Assembly seldom says which integers are pointers, so a 64-bit `scalar` also takes
    an array, and 128 `bytes` take a tensor map. A `readonly` pointer is never written through.
    `box` and `swizzle` are what the kernel expects of a tensor map, if it says. `offset` is its place among
    the arguments' bytes, where the dialect fixes that. A map whose box shrinks to the lines of a small
    array has a `largest_box` and no `box`.
    """

    name: str
    kind: Literal["scalar", "pointer", "tensor_map", "bytes"]
    size: int
    dtype: DType | None = None
    readonly: bool = False
    box: tuple[int, ...] | None = None
    swizzle: Swizzle | None = None
    offset: int | None = None
    largest_box: tuple[int, ...] | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Signature:
    """A kernel's parameters, and the geometry that it demands.

    `block` and `cluster` are exact. `dynamic_shared` is the number of bytes of dynamic shared
    memory that the kernel lays out itself; a launch gives it at least that many. `hidden` parameters
    are filled by the runtime, and `argument_bytes` is the size of all parameters, where that is fixed.
    The blocks of a `cooperative` kernel wait for one another, so all must be resident at once.
    The driver reads the grid of one that `counts_clusters` as a number of clusters.
    `tiles` are the layouts that its builder put in shared memory, for a report to draw.
    """

    name: str
    parameters: tuple[Parameter, ...]
    block: Extent | None = None
    max_threads: int | None = None
    cluster: Extent | None = None
    dynamic_shared: int = 0
    hidden: tuple[Parameter, ...] = ()
    argument_bytes: int | None = None
    cooperative: bool = False
    counts_clusters: bool = False
    tiles: tuple[Any, ...] = field(default=(), compare=False, repr=False)
