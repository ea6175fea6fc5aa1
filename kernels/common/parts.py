"""What kernels in `lang` share on the device. A pack is the run of elements that one access moves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from asmgen import DType, lang
from asmgen.lang import Tensor


def follow_previous() -> None:
    """Every kernel starts so. The next one's blocks can then be ready when this one's last end."""
    lang.wait_for_previous()
    lang.release_next()


@lang.func
def unravel(place: Any, shape: Sequence[Any]) -> list[Any]:
    """The indices of the element at `place`, in row-major order."""
    inner: list[Any] = []
    for side in shape[:0:-1]:
        outer = place // side
        inner, place = [place - outer * side, *inner], outer
    return [place, *inner]


@lang.func
def row_of(x: Tensor, place: Any) -> Any:
    """One of the lines along the last axis."""
    return x[*unravel(place, x.shape[:-1])]


def is_dense(x: Tensor) -> bool:
    """Whether neighbours along the last axis are known to be neighbours in memory."""
    return isinstance(x.strides[-1], int)


@lang.func
def load_pack(x: Tensor, pointer: Any, width: int, dtype: DType | None, **guard: Any) -> Any:
    """`width` elements of `x` from `pointer` on. For several, its last axis is dense or else a broadcast."""
    count = width if is_dense(x) else 1
    return lang.load(pointer, count, dtype, **guard) * (width // count)


@lang.func
def pairwise(values: Sequence[Any], combine: Any = lambda one, other: one + other) -> Any:
    """Combine `values` as a tree, which rounds less than a chain and has fewer steps in a row."""
    half = len(values) // 2
    return combine(pairwise(values[:half], combine), pairwise(values[half:], combine)) if half else values[0]


@lang.func
def team_reduce(value: Any, team: int, op: str = "add") -> Any:
    """`op` over each `team` of threads, which is a part of a warp or else the whole block."""
    return lang.warp_reduce(value, op, team) if team <= lang.warp_size() else lang.block_reduce(value, op)
