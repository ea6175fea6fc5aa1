"""What the catalogue knows of a kernel, so that any of them can be listed, verified and timed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from asmgen import DType, Module, Target, UsageError

Shape = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Variant:
    """One way to compute a family's result. `module` builds its main kernel for a target and a data type."""

    summary: str
    targets: tuple[str, ...]
    module: Callable[[Target | str, DType], Module]


@dataclass(frozen=True, slots=True)
class Judge:
    """Judges a family whose kernels round more than once, or whose reference is too dear to compute whole.

    `result` gives the shape of a problem's result. `error` takes an answer and the operands, and gives
    a relative error, which may be so many `steps` of the data type.
    """

    result: Callable[..., Shape]
    error: Callable[..., float]
    steps: float


@dataclass(frozen=True, slots=True)
class Family:
    """An operation, and its variants by name. The first variant is the default.

    A problem's size is a shape, with a number for each of `axes`. `operands` gives the shapes of
    the arrays that `function` then takes, and `flops` the arithmetic that it must do. `reference`
    computes the result with NumPy. `checked` are shapes that reach the kernels' edge cases, and
    `timed` the shapes that are benchmarked by default.
    """

    name: str
    function: Callable[..., Any]
    variants: Mapping[str, Variant]
    dtypes: tuple[DType, ...]
    axes: tuple[str, ...]
    operands: Callable[..., Sequence[Shape]]
    flops: Callable[..., int]
    reference: Callable[..., Any]
    checked: tuple[Shape, ...]
    timed: tuple[Shape, ...]
    judge: Judge | None = None

    def variant_name(self, wanted: str | None) -> str:
        """The variant that `wanted` names, by its name or its `family/name` id. None is the default."""
        if wanted is None:
            return next(iter(self.variants))
        name = str(wanted).removeprefix(f"{self.name}/")
        if name not in self.variants:
            raise UsageError(f"{self.name} has no variant {wanted!r}; it has {', '.join(self.variants)}")
        return name
