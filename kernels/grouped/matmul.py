"""`grouped_matmul`: checks the arrays and the counts."""

from __future__ import annotations

from typing import Any

from asmgen import Device, DeviceError, UsageError
from asmgen.kernels.common.checks import (
    checked_array,
    checked_result,
    checked_view,
    require_factors,
)
from asmgen.kernels.common.plans import resident
from asmgen.kernels.families import Shape, variant_name
from asmgen.kernels.grouped.hopper import NAME
from asmgen.kernels.grouped.launch import multiply
from asmgen.ptx import bf16, f16, s32, s64, u32, u64
from asmgen.runtime import ArrayView, device_for, empty_like, repeatable, view_of

TARGET = "sm_90a"
DTYPES = (bf16, f16)

_AXES_OF_A = {"contiguous": ("M", "K"), "masked": ("G", "M", "K")}
_AUTOMATIC = (None, "auto", "tuned")
_COUNT_TYPES = (s32, s64, u32, u64)


@repeatable
def grouped_matmul(
    a: Any,
    b: Any,
    counts: Any,
    *,
    out: Any = None,
    variant: str | None = None,
    device: Device | str | None = None,
) -> Any:
    """Multiply the `counts[g]` rows of each group g by `b[g]`. bf16 and f16 are summed in f32.

    `b` is (G, K, N). The variant follows from `a`:

    - "contiguous": `a` is (M, K), with the groups' rows one after another, and the result is (M, N).
    - "masked": `a` is (G, M, K), with each group's rows first in its matrix, and the result is (G, M, N).

    Rows that no group has are left as they were, and so are not set in a new result. Counts on the device
    are never read by the host: a negative one is taken as 0, and a group ends at row M at the latest.
    In a list or a host array, such counts are refused.
    """
    left, right = checked_view("a", a), checked_view("b", b)
    _check_operands(left, right, None if variant in _AUTOMATIC else variant_name(NAME, _AXES_OF_A, variant))
    shape = (*left.shape[:-1], right.shape[-1])
    sizes = _checked_counts(counts, right.shape[0], left.shape)
    result = None if out is None else checked_result(out, shape, left.dtype)
    device = device_for(left, right, sizes, result, device=device)
    if TARGET not in device.target.provides:
        raise DeviceError(f"{NAME} needs a Hopper GPU ({TARGET}), and {device.name} is {device.target}")
    if result is None:
        out = empty_like(resident((left, right), device), shape)
        result = view_of(out)
    if result.size and sizes.size:
        multiply(left, right, result, sizes, device)
    return out


def _check_operands(a: ArrayView, b: ArrayView, variant: str | None) -> None:
    allowed = [axes for name, axes in _AXES_OF_A.items() if variant in (None, name)]
    if a.ndim not in map(len, allowed) or b.ndim != 3:
        wanted = " or ".join(f"({', '.join(axes)})" for axes in allowed)
        name = f"{NAME}/{variant}" if variant else NAME
        raise UsageError(f"{name} takes a of {wanted} and b of (G, K, N), got {a.shape} and {b.shape}")
    require_factors(NAME, a.shape, b.shape)
    if a.ndim == 3 and a.shape[0] != b.shape[0]:
        raise UsageError(f"a has {a.shape[0]} groups and b has {b.shape[0]}, which must be as many")
    if a.dtype is not b.dtype or a.dtype not in DTYPES:
        raise UsageError(f"{NAME} takes two arrays of bf16 or two of f16, got {a.dtype} and {b.dtype}")


def _checked_counts(counts: Any, groups: int, a: Shape) -> ArrayView:
    """The counts as an array that the kernel takes. Those on the host must fit the rows of `a`."""
    import numpy as np

    if not isinstance(counts, list | tuple | range):
        view = checked_view("counts", counts)
        if view.device != "cpu":
            return checked_array("counts", view, (groups,), *_COUNT_TYPES)
        if not view.dtype.is_integer:
            raise UsageError(f"counts must be integers, not {view.dtype}")
    given = np.asarray(counts, object)
    if given.shape != (groups,):
        raise UsageError(f"counts must be ({groups},), one for each matrix of b, got {given.shape}")
    for group, count in enumerate(given):
        if not isinstance(count, int | np.integer) or isinstance(count, bool) or not 0 <= count <= a[-2]:
            raise UsageError(f"counts[{group}] must be an integer from 0 to a's {a[-2]} rows, not {count!r}")
    if len(a) == 2 and (total := sum(map(int, given))) > a[0]:
        raise UsageError(f"the counts add up to {total}, and a has {a[0]} rows; give sizes, not offsets")
    return view_of(given.astype(np.int32))
