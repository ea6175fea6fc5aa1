"""Random inputs for a kernel, and the judgement of its answer."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from asmgen.core.dtypes import DType
from asmgen.core.errors import DeviceError, UsageError
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import Target
from asmgen.kernels import Family, catalogue
from asmgen.kernels.families import step
from asmgen.runtime import Device

Array = np.ndarray[Any, Any]


class Verdict(NamedTuple):
    """The worst element's `error`, over its own size plus a typical one's, and what is allowed."""

    error: float
    allowed: float

    @property
    def is_right(self) -> bool:
        return self.error <= self.allowed  # NaN compares false, and so is wrong.


@dataclass(frozen=True, eq=False)
class Problem:
    """One family's operation at one size, on random inputs that `seed` decides.

    `transposed` are the indices of operands that are to be stored by columns.
    """

    family: Family
    shape: tuple[int, ...]
    dtype: DType
    _: KW_ONLY
    seed: int = 0
    transposed: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        family = self.family
        if len(self.shape) != len(family.axes) or min(self.shape) < 1:
            wanted, given = "x".join(family.axes), "x".join(map(str, self.shape))
            raise UsageError(f"a shape for {family.name} is {wanted}, all positive, not {given}")
        if self.dtype not in family.dtypes:
            raise UsageError(f"{family.name} takes {one_of(family.dtypes)}, not {self.dtype}")

    def __str__(self) -> str:
        return f"{'x'.join(map(str, self.shape))} {self.dtype}"

    @functools.cached_property
    def operands(self) -> list[Array]:
        operands = list(self.family.operands(np.random.default_rng(self.seed), self.dtype, *self.shape))
        for index in self.transposed:
            if index not in range(len(operands)) or operands[index].ndim < 2:
                raise UsageError(f"{self.family.name} has no matrix as operand {index + 1} to transpose")
            operands[index] = np.ascontiguousarray(operands[index].mT).mT
        return operands

    @functools.cached_property
    def expected(self) -> Any:
        """The answer in float64, or a tuple of them."""
        return self.family.reference(*[operand.astype(np.float64) for operand in self.operands])

    @functools.cached_property
    def results(self) -> Sequence[tuple[tuple[int, ...], DType]]:
        """The shape and type of each result."""
        if self.family.results:
            return self.family.results(self.dtype, *self.shape)
        return [(np.shape(each), self.dtype) for each in _as_tuple(self.expected)]

    @property
    def unit(self) -> str:
        return "TFLOP/s" if self.family.flops else "TB/s"

    def rate(self, seconds: float) -> float:
        """The speed in `unit`s. Bytes count each operand and each result once."""
        if self.family.flops:
            return self.family.flops(*self.shape) / seconds / 1e12
        written = sum(math.prod(shape) * dtype.size for shape, dtype in self.results)
        return (written + sum(operand.nbytes for operand in self.operands)) / seconds / 1e12

    def judge(self, answer: Any) -> Verdict:
        """Compare `answer` with the reference, by the family's rule."""
        family = self.family
        allowed = family.allowed(self.dtype, *self.shape) if family.allowed else step(self.results[0][1])
        if family.error:
            return Verdict(family.error(answer, *self.operands), allowed)
        pairs = zip(_as_tuple(answer), _as_tuple(self.expected), strict=True)
        return Verdict(float(np.max([_worst_error(*pair) for pair in pairs])), allowed)

    def obstacle(self, variant: str, target: Target) -> str | None:
        """Why `variant` can't solve this problem on `target`, or None when it can."""
        family, dtypes = self.family, self.family.dtypes_on(variant, target)
        if not dtypes:
            return f"{family.name}/{variant} needs {one_of(family.variants[variant].targets)}, not {target}"
        if self.dtype not in dtypes:
            return f"on {target}, {family.name}/{variant} takes {one_of(dtypes)}, not {self.dtype}"
        return None

    def solve(self, variant: str, operands: Sequence[Any], results: Sequence[Any], device: Device) -> Any:
        """Run `variant` on these arrays."""
        out = results[0] if len(results) == 1 else tuple(results)
        return self.family.function(*operands, out=out, variant=variant, device=device)

    def verify(self, variant: str, device: Device) -> Verdict:
        """Run `variant` on `device`, and judge it. Results start as NaNs, to show what is unwritten."""
        if obstacle := self.obstacle(variant, device.target):
            raise DeviceError(obstacle)
        posed = self.posed_to(variant)
        results = [_unwritten(shape, dtype) for shape, dtype in posed.results]
        return posed.judge(posed.solve(variant, posed.operands, results, device))

    def posed_to(self, variant: str) -> Problem:
        """This problem, with the operands that `variant` takes."""
        own = self.family.variants[variant].operands
        if own in (None, self.family.operands):
            return self
        return replace(self, family=replace(self.family, operands=own))


def _as_tuple(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


def _unwritten(shape: tuple[int, ...], dtype: DType) -> Array:
    return np.full(shape, np.nan if dtype.is_float else dtype.integers[-1], dtype.numpy)


def _worst_error(answer: Array, expected: Array) -> float:
    if (unset := np.isnan(expected)).any():  # The kernel must leave these unwritten.
        if not np.isnan(np.asarray(answer)[unset]).all():
            return math.inf
        answer, expected = np.asarray(answer)[~unset], expected[~unset]
    size = np.abs(expected)
    scale = np.maximum(size + np.sqrt(np.mean(size**2)), np.finfo(np.float64).tiny)
    return float(np.max(np.abs(np.asarray(answer).astype(np.float64) - expected) / scale))


def find_kernels(name: str) -> tuple[Family, list[str]]:
    """The family that `family` or `family/variant` names, and that variant or else all of its variants."""
    family_name, slash, variant = name.partition("/")
    if family_name not in catalogue:
        hint = did_you_mean(family_name, catalogue) or f"; the families are {one_of(catalogue)}"
        raise UsageError(f"there is no kernel {name!r}{hint}")
    family = catalogue[family_name]
    return family, [family.variant_name(variant)] if slash else list(family.variants)
