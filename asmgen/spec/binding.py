"""Picks the variant of an opcode that an instruction's operands fit."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from asmgen.core.spelling import counted, one_of
from asmgen.core.targets import Target, Version
from asmgen.spec.expressions import Kind, describe
from asmgen.spec.mismatch import Mismatch
from asmgen.spec.variants import OperandSpec, Variant

_SPOKEN_WITH_A_VOWEL = (*"aeio", "f1", "f3", "f6", "s1", "s3", "s6", "s8")
_WRAPPERS = {"address": "[{}]", "offset": "{} plus an offset", "selection": "{} with the suffix {}"}


class Shape(NamedTuple):
    """An operand, as far as validation cares: a `register` of some type, an `integer` of some value.

    The dialect names the sorts, and says what `detail` each has.
    """

    sort: str
    detail: Any = None
    items: tuple[Shape, ...] = ()

    def __str__(self) -> str:
        if self.sort in ("integer", "float"):
            return f"the {self.sort} {self.detail}"
        noun = self.sort if self.detail is None else f"{self.detail} {self.sort}"
        article = "an" if noun.startswith(_SPOKEN_WITH_A_VOWEL) else "a"
        if self.sort.endswith("register"):
            return f"{article} {noun}"
        if self.sort in _WRAPPERS and len(self.items) == 1:
            return _WRAPPERS[self.sort].format(self.items[0], self.detail)
        if len(self.items) > 1 and len(set(self.items)) == 1:
            return f"{article} {noun} of {len(self.items)}, each {self.items[0]}"
        parts = [str(item) for item in self.items[:4]] + ["..."] * (len(self.items) > 4)
        return f"{article} {noun} of {', '.join(parts)}" if parts else f"{article} {noun}"


Fits = Callable[[Kind, Shape], bool]
"""A dialect's judgement of whether an operand is of a kind."""


def bind(
    variants: Sequence[Variant],
    shapes: Sequence[Shape],
    fits: Fits,
    target: Target | None = None,
    version: Version | None = None,
) -> Variant:
    """The first of `variants` that takes these operands and exists on `target`. Raises `Mismatch`."""
    attempts = [(variant, shapes) for variant in variants if len(variant.operands) == len(shapes)]
    if not attempts:
        raise wrong_count(variants[0].opcode, [variant.operands for variant in variants], len(shapes))
    return bind_best(attempts, fits, target, version)


def bind_best(
    attempts: Iterable[tuple[Variant, Sequence[Shape]]],
    fits: Fits,
    target: Target | None = None,
    version: Version | None = None,
) -> Variant:
    """As `bind`, for a caller whose operands take a different shape for each variant."""
    failures: list[tuple[int, Mismatch]] = []
    for variant, shapes in attempts:
        misfits = [
            index
            for index, (operand, shape) in enumerate(zip(variant.operands, shapes, strict=True))
            if not any(fits(kind, shape) for kind in operand.kinds)
        ]
        if misfits:
            failures.append((len(misfits), _wrong_operand(variant, misfits[0], shapes[misfits[0]])))
        elif refusal := variant.refusal(target, version):
            failures.append((0, refusal))
        else:
            return variant
    raise min(failures, key=lambda failure: failure[0])[1]


def wrong_count(opcode: str, takes: Sequence[Sequence[OperandSpec]], given: int) -> Mismatch:
    """The complaint that `opcode` got `given` operands, when it `takes` one of these lists."""
    *fewer, most = sorted({len(operands) for operands in takes})
    nearest = min(takes, key=lambda operands: abs(len(operands) - given))
    message = f"{opcode} takes {one_of([*fewer, counted(most, 'operand')])}, got {given}"
    return Mismatch("operand-count", message, *map(str, nearest))


def _wrong_operand(variant: Variant, index: int, shape: Shape) -> Mismatch:
    operand = variant.operands[index]
    subject = f"operand {operand.name} of {variant.opcode}"
    lengths = [kind.arguments[1] for kind in operand.kinds if kind.name == "vec"]
    if shape.sort == "vector" and lengths and len(shape.items) not in lengths:
        message = f"{subject} needs a vector of {one_of(lengths)}, got {len(shape.items)}"
        return Mismatch("operand-count", message, operand=index)
    is_constant = shape.sort == "integer" and any(kind.name == "const" for kind in operand.kinds)
    message = f"{subject} must be {describe(operand.kinds)}, got {shape}"
    return Mismatch(
        "immediate" if is_constant else "operand-type", message, operand=index, wanted=operand.kinds
    )
