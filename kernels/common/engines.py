"""An engine is a kind of kernel, such as Hopper's or AMD's. A call is served by the first that fits it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from asmgen import Device, DeviceError, DType, Module, Target, UsageError, as_target
from asmgen.kernels.families import Variant

_AUTOMATIC = "Chooses a design by the GPU, the type and the shape."


class Offer(NamedTuple):
    """One of an engine's variants. `module(target, dtype, *settings)` builds its main kernel."""

    summary: str
    module: Callable[..., Module]


@dataclass(frozen=True, slots=True)
class Offering:
    """What any engine has: `variants`, for the `dtypes` that are listed for each target."""

    dtypes: Mapping[str, Sequence[DType]]
    variants: Mapping[str, Offer]

    def dtypes_on(self, target: Target) -> Sequence[DType]:
        # A GCN target provides only itself, while a PTX one may provide several that are listed.
        return next((dtypes for name, dtypes in self.dtypes.items() if name in target.provides), ())


Engine = TypeVar("Engine", bound=Offering)


def dtypes_of(engines: Sequence[Offering]) -> tuple[DType, ...]:
    """The types that any of them takes, on any target."""
    return tuple(dict.fromkeys(dtype for each in engines for row in each.dtypes.values() for dtype in row))


def serving(engines: Sequence[Engine], device: Device, dtype: DType, subject: str) -> Engine:
    """The first that takes `dtype` on `device`. `subject` starts the error, as in "matmul has auto"."""
    if engine := _first_fit(engines, device.target, dtype):
        return engine
    targets = [name for each in engines for name, dtypes in each.dtypes.items() if dtype in dtypes]
    if not targets:
        raise UsageError(f"{subject} only in {', '.join(map(str, dtypes_of(engines)))}, not in {dtype}")
    where = ", ".join(dict.fromkeys(targets))
    raise DeviceError(f"{subject} in {dtype} only for {where}, and {device} is {device.target}")


def as_variant(name: str, engines: Sequence[Offering], *settings: object) -> Variant:
    """The catalogue's entry for a variant that all these engines have."""

    def dtypes(target: Target) -> Sequence[DType]:
        return [*dict.fromkeys(dtype for engine in engines for dtype in engine.dtypes_on(target))]

    def module(target: Target | str, dtype: DType) -> Module:
        engine = _first_fit(engines, as_target(target), dtype) or engines[0]
        return engine.variants[name].module(target, dtype, *settings)

    summary = _AUTOMATIC if name == "auto" else engines[0].variants[name].summary
    targets = tuple(dict.fromkeys(target for engine in engines for target in engine.dtypes))
    return Variant(summary=summary, targets=targets, module=module, dtypes=dtypes)


def _first_fit(engines: Sequence[Engine], target: Target, dtype: DType) -> Engine | None:
    return next((engine for engine in engines if dtype in engine.dtypes_on(target)), None)
