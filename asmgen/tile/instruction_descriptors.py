"""The 32-bit descriptor that tells `tcgen05.mma` its shape, its types and the order of its operands."""

from __future__ import annotations

from typing import NamedTuple

from asmgen.build.context import mistake
from asmgen.core.dtypes import DType
from asmgen.core.spelling import one_of

_FACTORS = {
    "f16": ("f16", 0),
    "bf16": ("f16", 1),
    "tf32": ("tf32", 2),
    "e4m3": ("f8f6f4", 0),
    "e5m2": ("f8f6f4", 1),
    "u8": ("i8", 0),
    "s8": ("i8", 1),
}
"""The kind of instruction that multiplies each type, and the type's code in it."""

_SUMS = {"f32": 1, "s32": 2}


class InstructionDescriptor(NamedTuple):
    """The `bits` of a descriptor, and the `kind` of instruction that takes it."""

    kind: str
    bits: int

    @classmethod
    def of(
        cls,
        shape: tuple[int, int],
        sums: DType,
        factors: tuple[DType, DType],
        *,
        transposed: tuple[bool, bool] = (False, False),
        negate: bool = False,
    ) -> InstructionDescriptor:
        """For a result of `shape`, which a pair has between them, and A and B of the types `factors`."""
        if any(dtype.name not in _FACTORS for dtype in factors):
            raise mistake(
                "tile", f"tensor memory takes products of {one_of(_FACTORS)}, not {one_of(factors)}"
            )
        (kind, a), (other, b) = (_FACTORS[dtype.name] for dtype in factors)
        if kind != other or (kind == "f16" and a != b) or sums.is_float == (kind == "i8"):
            raise mistake("tile", f"{factors[0]} times {factors[1]} can't be summed in {sums}")
        if negate and not sums.is_float:
            raise mistake("tile", f"the tensor cores negate only floats, and these sums are {sums}")
        types = _SUMS[sums.name] << 4 | a << 7 | b << 10
        order = negate << 13 | transposed[0] << 15 | transposed[1] << 16
        return cls(f"kind::{kind}", types | order | shape[1] // 8 << 17 | shape[0] // 16 << 24)
