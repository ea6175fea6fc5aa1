"""The rounds of Philox4x32-10 (Salmon and others, 2011), for any kind of 32-bit unsigned value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

ROUNDS = 10
MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
"""What the two words of the key gain from each round to the next."""


def scramble(
    counter: Sequence[Any],
    key: Sequence[Any],
    key_after: Callable[[Sequence[Any], int], Sequence[Any]],
    multipliers: Iterable[Any],
    high_product: Callable[[Any, Any], Any],
) -> list[Any]:
    """Four random words from the four of `counter`. `key_after(last, count)` gives that of round `count`."""
    (a, b, c, d), (one, other) = counter, multipliers
    for count in range(ROUNDS):
        first, second = key
        a, b, c, d = high_product(c, other) ^ b ^ first, c * other, high_product(a, one) ^ d ^ second, a * one
        key = key_after(key, count + 1)
    return [a, b, c, d]
