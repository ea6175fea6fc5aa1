"""What `attention` and `attention_backward` need to know of a kind of kernel, such as Hopper's or AMD's.

The front ends check the arguments and copy what an engine can't take. An engine sees only arrays that
are not empty, results that overlap nothing, and a log-sum-exp that is contiguous.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from asmgen import Device, DeviceError, DType, Module, Target, UsageError, as_target
from asmgen.kernels.common.checks import overlap
from asmgen.kernels.families import Variant
from asmgen.kernels.strided import copy_matrix, padded_like
from asmgen.runtime import ArrayView

_AUTOMATIC = "Chooses a design by the GPU, the type and the shape."


class Request(NamedTuple):
    """All of a call but its arrays. `variant` is one of the engine's, and `scale` may have any sign."""

    device: Device
    variant: str
    causal: bool
    scale: float


class Offer(NamedTuple):
    """One of an engine's variants. `module(target, dtype, causal)` builds its main kernel."""

    summary: str
    module: Callable[[Target | str, DType, bool], Module]


@dataclass(frozen=True, slots=True)
class Engine:
    """Kernels for one pass, of the `dtypes` that are listed for each target, and heads up to `largest_head`.

    `start(request, operands, results, lse)` launches them. Forward, the operands are q, k and v, the result
    is the output, and `lse` is written unless it is None. Backward, they are grad, q, k, v and the output,
    the results are dq, dk and dv, and `lse` is read. An array that `takes(array, is_written)` refuses is
    first copied to where its rows are padded to 128 bytes, and a store may overrun into that padding.
    """

    dtypes: Mapping[str, Sequence[DType]]
    variants: Mapping[str, Offer]
    start: Callable[[Request, Sequence[ArrayView], Sequence[ArrayView], ArrayView | None], None]
    takes: Callable[[ArrayView, bool], bool]
    largest_head: int

    def dtypes_on(self, target: Target) -> Sequence[DType]:
        return next((dtypes for name, dtypes in self.dtypes.items() if name in target.provides), ())

    def run(
        self,
        request: Request,
        operands: Sequence[ArrayView],
        results: Sequence[ArrayView],
        lse: ArrayView | None,
    ) -> None:
        """`start`, with copies of the arrays that it can't take."""

        def room(like: ArrayView) -> ArrayView:
            return replace(padded_like(like, request.device, by_rows=True), shape=like.shape)

        def is_direct(result: ArrayView) -> bool:
            return self.takes(result, True) and not any(overlap(result, each) for each in in_use)

        read = [each if self.takes(each, False) else room(each) for each in operands]
        in_use = read if lse is None else [*read, lse]
        written = [each if is_direct(each) else room(each) for each in results]
        _copy_each(read, operands, request.device)
        self.start(request, read, written, lse)
        _copy_each(results, written, request.device)


def _copy_each(arrays: Sequence[ArrayView], sources: Sequence[ArrayView], device: Device) -> None:
    for array, source in zip(arrays, sources, strict=True):
        if array is not source:
            copy_matrix(array, source, device)


@dataclass(frozen=True, slots=True)
class Pass:
    """A function's `engines`. The first with a call's variant, target, type and head size serves it."""

    name: str
    engines: tuple[Engine, ...]

    @property
    def dtypes(self) -> tuple[DType, ...]:
        listed = (dtypes for engine in self.engines for dtypes in engine.dtypes.values())
        return tuple(dict.fromkeys(dtype for dtypes in listed for dtype in dtypes))

    @property
    def variants(self) -> list[str]:
        return [*dict.fromkeys(name for engine in self.engines for name in engine.variants)]

    def variant_name(self, wanted: object) -> str:
        """The variant that `wanted` names, by its name or by its id in the full or the causal family."""
        family, _, name = ("auto" if wanted is None else str(wanted)).rpartition("/")
        if name not in self.variants or family not in ("", self.name, f"causal_{self.name}"):
            raise UsageError(f"{self.name} has no variant {wanted!r}; it has {', '.join(self.variants)}")
        return name

    def engine(self, request: Request, dtype: DType, head_size: int) -> Engine:
        variant, device = request.variant, request.device
        able = [each for each in self._having(variant) if head_size <= each.largest_head]
        for engine in able:
            if dtype in engine.dtypes_on(device.target):
                return engine
        targets = [name for each in able for name, dtypes in each.dtypes.items() if dtype in dtypes]
        where = f"only for {', '.join(dict.fromkeys(targets))}" if targets else "for no GPU"
        what = f"{variant} for heads of {head_size} in {dtype}"
        raise DeviceError(f"{self.name} has {what} {where}, and {device} is {device.target}")

    def listed(self, variant: str, causal: bool) -> Variant:
        """The catalogue's entry for a variant."""
        engines = self._having(variant)

        def dtypes(target: Target) -> Sequence[DType]:
            return [*dict.fromkeys(dtype for engine in engines for dtype in engine.dtypes_on(target))]

        def module(target: Target | str, dtype: DType) -> Module:
            engine = next(
                (each for each in engines if dtype in each.dtypes_on(as_target(target))), engines[0]
            )
            return engine.variants[variant].module(target, dtype, causal)

        summary = _AUTOMATIC if variant == "auto" else engines[0].variants[variant].summary
        targets = tuple(dict.fromkeys(target for engine in engines for target in engine.dtypes))
        return Variant(summary, targets, module, dtypes)

    def _having(self, variant: str) -> list[Engine]:
        return [engine for engine in self.engines if variant in engine.variants]
