"""Dropout whose mask depends only on a seed and on each element's row and column.

`lang.philox` has the seed as its key, and `column // 4` and the row as its counter. Its four results serve
four neighbours. An element is dropped if its number is below `probability * 2**32`.
"""

from __future__ import annotations

from typing import Any

from asmgen import lang


def threshold_and_scale(probability: float) -> tuple[int, float]:
    """The least number that keeps an element, and what a kept one is multiplied by."""
    return min(round(probability * 2**32), 2**32 - 1), 1 / (1 - probability) if probability < 1 else 0.0


@lang.func
def draw(seed: Any, row: Any, column: Any, width: int) -> list[Any]:
    """The numbers of `width` elements, from a `column` that is a multiple of that."""
    if width >= 4:
        return [each for at in lang.unroll(width // 4) for each in lang.philox(seed, column // 4 + at, row)]
    numbers = lang.philox(seed, column // 4, row)
    return [numbers[column % 4 + at] for at in lang.unroll(width)]
