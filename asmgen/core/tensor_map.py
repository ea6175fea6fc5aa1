"""A vendor-neutral description of how TMA cuts an array into boxes."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Literal, get_args

from asmgen.core.dtypes import DType
from asmgen.core.spelling import one_of

Swizzle = Literal[0, 32, 64, 128]
Promotion = Literal[0, 64, 128, 256]

MAP_BYTES = 128
MOST_AXES = 5
GRANULE = 16
"""TMA addresses memory in units of this many bytes."""


@dataclass(frozen=True, slots=True)
class TensorMap:
    """An array, and the box of it that one bulk tensor copy moves.

    `box` runs from the outermost axis in, as the array's shape does. `swizzle` is the span in
    bytes within which shared memory is permuted. Reads outside the array give zeros, or NaNs
    with `fill_nan`. Writes outside it are dropped, except up to the next 16 bytes after each row.
    As a kernel argument, a map is encoded by the device that runs the kernel.
    """

    array: object
    dtype: DType
    box: tuple[int, ...]
    swizzle: Swizzle = 0
    _: KW_ONLY
    l2_promotion: Promotion = 128
    fill_nan: bool = False


def box_obstacle(dtype: DType, box: tuple[int, ...], swizzle: int = 0) -> str | None:
    """The rule of TMA that this box breaks, if it breaks one."""
    if dtype.bits not in (8, 16, 32, 64):
        return f"elements must have 8, 16, 32 or 64 bits, and {dtype} has {dtype.bits}"
    if swizzle not in get_args(Swizzle):
        return f"the swizzle must be {one_of(get_args(Swizzle))} bytes, not {swizzle!r}"
    if not 1 <= len(box) <= MOST_AXES:
        return f"a box must have 1 to {MOST_AXES} axes, and {box} has {len(box)}"
    if not all(isinstance(side, Integral) and 1 <= side <= 256 for side in box):
        return f"each side of a box must be a whole number from 1 to 256, unlike those of {box}"
    row = box[-1] * dtype.size
    if row % GRANULE:
        return f"a box's rows must be a multiple of {GRANULE} bytes long, and {box[-1]} × {dtype} is {row}"
    if swizzle and row > swizzle:
        return f"a box's rows must fit in the {swizzle}-byte swizzle, and {box[-1]} × {dtype} is {row} bytes"
    return None
