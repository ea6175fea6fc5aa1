"""Random inputs for a kernel, and the judgement of its answer."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from asmgen.core.dtypes import DType
from asmgen.core.errors import DeviceError, UsageError
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.kernels import Family, catalogue
from asmgen.runtime import Device

Array = np.ndarray[Any, Any]


class Verdict(NamedTuple):
    """The worst element's `error`, over its own size plus a typical one's, and what is allowed."""

    error: float
    allowed: float

    @property
    def is_right(self) -> bool:
        return self.error <= self.allowed  # NaN compares false, and so is wrong.


@dataclass(frozen=True)
class Problem:
    """One family's operation at one size, on normally distributed inputs that `seed` decides."""

    family: Family
    shape: tuple[int, ...]
    dtype: DType
    seed: int = 0

    def __post_init__(self) -> None:
        family = self.family
        if len(self.shape) != len(family.axes) or min(self.shape) < 1:
            wanted, given = "x".join(family.axes), "x".join(map(str, self.shape))
            raise UsageError(f"a shape for {family.name} is {wanted}, all positive, not {given}")
        if self.dtype not in family.dtypes:
            raise UsageError(f"{family.name} takes {one_of(family.dtypes)}, not {self.dtype}")

    @functools.cached_property
    def operands(self) -> list[Array]:
        random = np.random.default_rng(self.seed)
        shapes = self.family.operands(*self.shape)
        return [random.standard_normal(shape, np.float32).astype(self.dtype.numpy) for shape in shapes]

    @functools.cached_property
    def expected(self) -> Array:
        """The answer, in float64."""
        return np.asarray(self.family.reference(*[operand.astype(np.float64) for operand in self.operands]))

    @property
    def result_shape(self) -> tuple[int, ...]:
        judge = self.family.judge
        return judge.result(*self.shape) if judge else self.expected.shape

    def judge(self, answer: Array) -> Verdict:
        """Compare `answer` with the reference. It may be off by one step of its type, twice a rounding."""
        one, two = np.array([1, 2], self.dtype.numpy)
        step = float(np.nextafter(one, two)) - 1
        if judge := self.family.judge:
            return Verdict(judge.error(answer, *self.operands), judge.steps * step)
        size = np.abs(self.expected)
        errors = np.abs(answer.astype(np.float64) - self.expected) / (size + np.sqrt(np.mean(size**2)))
        return Verdict(float(errors.max()), step)

    def verify(self, variant: str, device: Device) -> Verdict:
        """Run `variant` on `device`, and judge it. The output starts as NaNs, to show what is unwritten."""
        targets = self.family.variants[variant].targets
        if device.target.provides.isdisjoint(targets):
            raise DeviceError(f"{self.family.name}/{variant} needs {one_of(targets)}, not {device.target}")
        out = np.full(self.result_shape, np.nan, self.dtype.numpy)
        return self.judge(self.family.function(*self.operands, out=out, variant=variant, device=device))


def find_kernels(name: str) -> tuple[Family, list[str]]:
    """The family that `family` or `family/variant` names, and that variant or else all of its variants."""
    family_name, slash, variant = name.partition("/")
    if family_name not in catalogue:
        hint = did_you_mean(family_name, catalogue) or f"; the families are {one_of(catalogue)}"
        raise UsageError(f"there is no kernel {name!r}{hint}")
    family = catalogue[family_name]
    return family, [family.variant_name(variant)] if slash else list(family.variants)
