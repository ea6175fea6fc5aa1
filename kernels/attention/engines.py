"""What `attention` and `attention_backward` need to know of an engine.

The front ends check the arguments and copy what an engine can't take. An engine sees only arrays that
are not empty, results that overlap nothing, and a log-sum-exp that is contiguous.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from asmgen import Device, DType, UsageError
from asmgen.kernels.common.copies.moves import copy_to
from asmgen.kernels.common.copies.padding import holding, padded_rows
from asmgen.kernels.common.engines import Offering, as_variant, dtypes_of, serving
from asmgen.kernels.common.views import overlaps
from asmgen.kernels.families import Variant, variant_name
from asmgen.runtime import ArrayView

_SMALLEST_F32 = 2.0**-126


class Request(NamedTuple):
    """All of a call but its arrays. `variant` is one of the engine's, and `scale` may have any sign."""

    device: Device
    variant: str
    causal: bool
    scale: float

    @property
    def exponent(self) -> float:
        """The scale's size, for powers of 2. It is never 0, which would turn a hidden score into NaN."""
        return max(abs(self.scale) * math.log2(math.e), _SMALLEST_F32)


@dataclass(frozen=True, slots=True)
class Engine(Offering):
    """Kernels for one pass, and heads up to `largest_head`. An offer's setting is whether it is causal.

    `start(request, operands, results, lse)` launches them. Forward, the operands are q, k and v, the result
    is the output, and `lse` is written unless it is None. Backward, they are grad, q, k, v and the output,
    the results are dq, dk and dv, and `lse` is read. An array that `takes(array, is_written)` refuses is
    first copied to where its rows are padded to 128 bytes, and a store may overrun into that padding.
    """

    start: Callable[[Request, Sequence[ArrayView], Sequence[ArrayView], ArrayView | None], None]
    takes: Callable[[ArrayView, bool], bool]
    largest_head: int

    def run(
        self,
        request: Request,
        operands: Sequence[ArrayView],
        results: Sequence[ArrayView],
        lse: ArrayView | None,
    ) -> None:
        """`start`, with copies of the arrays that it can't take."""
        device = request.device
        read = [x if self.takes(x, False) else holding(padded_rows(x, device), x, device) for x in operands]
        written = [
            x if self.takes(x, True) and not overlaps(x, *read, lse) else padded_rows(x, device)
            for x in results
        ]
        self.start(request, read, written, lse)
        for result, source in zip(results, written, strict=True):
            copy_to(result, source, device)


@dataclass(frozen=True, slots=True)
class Pass:
    """A function's `engines`. The first with a call's variant, target, type and head size serves it."""

    name: str
    engines: tuple[Engine, ...]

    @property
    def dtypes(self) -> tuple[DType, ...]:
        return dtypes_of(self.engines)

    @property
    def variants(self) -> list[str]:
        return [*dict.fromkeys(name for engine in self.engines for name in engine.variants)]

    def variant_name(self, wanted: str | None) -> str:
        """The variant that `wanted` names, by its name or by its id in the full or the causal family."""
        return variant_name(self.name, self.variants, wanted, f"causal_{self.name}")

    def engine(self, request: Request, dtype: DType, head_size: int) -> Engine:
        engines, subject = self._having(request.variant), f"{self.name} has {request.variant} for heads of"
        if head_size > (largest := max(each.largest_head for each in engines)):
            raise UsageError(f"{subject} up to {largest}, not of {head_size}")
        able = [each for each in engines if head_size <= each.largest_head]
        return serving(able, request.device, dtype, f"{subject} {head_size}")

    def listed(self, variant: str, causal: bool) -> Variant:
        """The catalogue's entry for a variant."""
        return as_variant(variant, self._having(variant), causal)

    def _having(self, variant: str) -> list[Engine]:
        return [engine for engine in self.engines if variant in engine.variants]
