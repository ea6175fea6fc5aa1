"""A vendor-neutral description of how the copy engine cuts an array into boxes."""

from dataclasses import dataclass
from typing import Literal

from asmgen.core.dtypes import DType

Swizzle = Literal[0, 32, 64, 128]


@dataclass(frozen=True, slots=True)
class TensorMap:
    """An array, and the box of it that one bulk tensor copy moves.

    `box` runs from the outermost axis in, as the array's shape does. `swizzle` is the span in
    bytes within which shared memory is permuted. Reads outside the array give zeros, or NaNs
    with `fill_nan`. As a kernel argument, a map is encoded by the device that runs the kernel.
    """

    array: object
    dtype: DType
    box: tuple[int, ...]
    swizzle: Swizzle = 0
    l2_promotion: Literal[0, 64, 128, 256] = 128
    fill_nan: bool = False
