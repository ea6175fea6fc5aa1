"""What the catalogue knows of a kernel, so that any of them can be listed, verified, timed and tuned."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from asmgen import DType, Module, Target, UsageError

if TYPE_CHECKING:
    import numpy as np

Shape = tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Variant:
    """One way to compute a family's result. `module` builds its main kernel for a target and a data type.

    `dtypes` gives the types that it takes on a target, where those are not all of the family's.
    `operands` replaces the family's, for a variant that takes its arrays in other shapes.
    """

    summary: str
    targets: tuple[str, ...]
    module: Callable[[Target | str, DType], Module]
    dtypes: Callable[[Target], Sequence[DType]] | None = None
    operands: Callable[..., Sequence[Any]] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Family:
    """An operation, and its variants by name. The first variant is the default.

    A problem is a data type and a shape, which has a number for each of `axes`. `checked` are shapes
    that reach the kernels' edge cases, and `timed` those that are benchmarked by default.

    - `operands(random, dtype, *shape)` draws the NumPy arrays that `function` takes.
    - `reference(*operands)` computes the result, or a tuple of them, from operands in float64.
    - `flops(*shape)` counts the arithmetic. A family without it is bound by memory, and is rated in bytes.
    - `results(dtype, *shape)` lists each result's shape and type, for a family whose results are not
      of the problem's type, or whose reference is too dear to compute whole.
    - `error(answer, *operands)` replaces the comparison of every element with the reference.
    - `allowed(dtype, *shape)` is the largest error that is right, if not one `step` of the result's type.
    """

    name: str
    function: Callable[..., Any]
    variants: Mapping[str, Variant]
    dtypes: tuple[DType, ...]
    axes: tuple[str, ...]
    operands: Callable[..., Sequence[Any]]
    reference: Callable[..., Any]
    checked: tuple[Shape, ...]
    timed: tuple[Shape, ...]
    flops: Callable[..., int] | None = None
    results: Callable[..., Sequence[tuple[Shape, DType]]] | None = None
    error: Callable[..., float] | None = None
    allowed: Callable[..., float] | None = None

    def variant_name(self, wanted: str | None) -> str:
        """The variant that `wanted` names, by its name or its `family/name` id. None is the default."""
        return variant_name(self.name, self.variants, wanted)

    def dtypes_on(self, variant: str, target: Target) -> Sequence[DType]:
        """The types that `variant` takes on `target`: none, if it doesn't run there."""
        chosen = self.variants[variant]
        if target.provides.isdisjoint(chosen.targets):
            return ()
        return chosen.dtypes(target) if chosen.dtypes else self.dtypes


def variant_name(family: str, variants: Collection[str], wanted: str | None, *kin: str) -> str:
    """Which of a family's `variants` is `wanted`. None stands for the first, and "tuned" for "auto".

    `kin` are the further families that the catalogue has for the same function, whose ids serve too.
    """
    if wanted is None:
        return next(iter(variants))
    home, _, name = str(wanted).rpartition("/")
    name = "auto" if name == "tuned" else name
    if name not in variants or home not in ("", family, *kin):
        raise UsageError(f"{family} has no variant {wanted!r}; it has {', '.join(variants)}")
    return name


def normal(shapes: Callable[..., Sequence[Shape]]) -> Callable[..., Sequence[Any]]:
    """A family's `operands`, when all are drawn alike. `shapes` takes the problem's shape."""
    return lambda random, dtype, *shape: [drawn(random, dtype, each) for each in shapes(*shape)]


def drawn(random: np.random.Generator, dtype: DType, shape: Shape) -> Any:
    """Normally distributed floats, or integers from all of their type's range."""
    if dtype.is_integer:
        return random.integers(dtype.integers.start, dtype.integers.stop, shape, dtype.numpy)
    return random.standard_normal(shape, "float64" if dtype.bits > 32 else "float32").astype(dtype.numpy)


def step(dtype: DType) -> float:
    """The gap between 1 and the next number of this type, which is twice a rounding. Integers are exact."""
    import ml_dtypes

    return float(ml_dtypes.finfo(dtype.numpy).eps) if dtype.is_float else 0.0  # type: ignore[no-untyped-call]
