"""Random numbers that depend only on a seed and a counter, and so not on which thread draws them."""

from __future__ import annotations

from typing import Any

from asmgen.build.types import u32, u64
from asmgen.core.philox import KEY_STEPS, MULTIPLIERS, scramble
from asmgen.lang.compiler.functions import func
from asmgen.lang.maths import mulhi

_scramble = func(scramble)


@func
def philox(seed: Any, low: Any, high: Any = 0) -> list[Any]:
    """Four random u32s, by Philox4x32-10. The key `seed` and both halves of the counter have 64 bits."""
    key, counter = _halves(seed), [*_halves(low), *_halves(high)]
    return _scramble(counter, key, _stepped, [u32(each) for each in MULTIPLIERS], mulhi)


@func
def _stepped(key: Any, count: int) -> list[Any]:
    return [word + step for word, step in zip(key, KEY_STEPS, strict=True)]


@func
def _halves(number: Any) -> list[Any]:
    return [u32(number), u32(u64(number) >> 32)]
