"""The operands of a trial: edge cases against each other, then values shaped to meet ties and cancellation.

They come from SHAKE-128 by integer arithmetic, so that a seed means the same values on any machine.
Changing them makes every record useless, and so calls for a new `VERSION`.
"""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

VERSION = 1

Array = np.ndarray[Any, Any]

_WARP = 32

_FLOATS = {"f64": (11, 52), "f32": (8, 23), "f16": (5, 10), "bf16": (8, 7), "e4m3": (4, 3), "e5m2": (5, 2)}
"""The bits of exponent and of fraction. Any other type is drawn as an integer."""

_BINADES = (
    -1022, -149, -133, -126, -63, -24, -14, -9, -6, -1, 0, 0, 0, 3, 7, 8, 15, 23, 31, 52, 63, 127, 1023,
)  # fmt: skip
"""Exponents near which some format or integer type has an edge."""


class _Stream:
    """Columns of random numbers."""

    def __init__(self, name: str, rows: int) -> None:
        self._names = (f"{name} {index}".encode() for index in itertools.count())
        self.rows = rows

    def bits(self, count: int) -> Array:
        words = np.frombuffer(hashlib.shake_128(next(self._names)).digest(8 * self.rows), "<u8")
        return words >> 64 - count

    def below(self, limit: int) -> Array:
        return self.bits(32) % limit

    def among(self, options: Sequence[Any]) -> Array:
        """One of `options` for each row. Each is a number or a column."""
        columns = [np.broadcast_to(np.asarray(option, np.uint64), self.rows) for option in options]
        return np.stack(columns)[self.below(len(options)), np.arange(self.rows)]


def operands(kinds: Sequence[str], sizes: Sequence[int], seed: int, rows: int) -> list[Array]:
    """For each of `kinds`, `rows` rows of as many bytes as `sizes` says."""
    elements = tuple(map(_element, kinds))
    counts = [-(-8 * size // _width(element)) for element, size in zip(elements, sizes, strict=True)]
    lanes = [_lane(elements, seed, index, rows) for index in range(max(counts, default=0))]
    return [
        np.stack([lane[at] for lane in lanes[:count]], axis=1).view(np.uint8)[:, :size]
        for at, (count, size) in enumerate(zip(counts, sizes, strict=True))
    ]


def _element(kind: str) -> str:
    """What one lane of `kind` is. Integers of either sign are drawn alike."""
    integer = re.fullmatch(r"[bus](\d+)(x\d)?", kind)
    return f"b{min(int(integer[1]), 64)}" if integer else kind.partition("x")[0]


def _width(element: str) -> int:
    if element in _FLOATS:
        return 1 + sum(_FLOATS[element])
    if element in ("bit", "count", "members"):
        return 32
    digits = element.removeprefix("few").removeprefix("b")
    return max(int(digits), 8) if digits.isdigit() else 8


@functools.lru_cache(maxsize=64)
def _lane(elements: tuple[str, ...], seed: int, index: int, rows: int) -> list[Array]:
    """One lane of every operand. Those of a row are drawn together, so that they can be related."""
    stream = _Stream(f"{seed} {elements} {index}", rows)
    manner, numbers = stream.below(8), np.arange(rows)
    crossed, stride = math.prod(len(_edges(element)) for element in elements[:2]), 1
    columns: list[Array] = []
    for at, element in enumerate(elements):
        column = _special(element, stream)
        if column is None:
            edges = _edges(element)
            column = stream.among([_shaped(element, stream)] * 3 + [stream.bits(_width(element))])
            if at and elements[at - 1] == element:
                column = np.where(manner < 2, _related(element, columns, stream), column)
            is_edge = (manner == 7) | (stream.below(12) == 0) | (numbers < crossed)
            column = np.where(is_edge, edges[stream.below(len(edges))], column)
            if at < 2:
                column[:crossed] = edges[numbers[:crossed] // stride % len(edges)]
        stride *= len(_edges(element))
        columns.append(column)
    # Otherwise, the lanes of a value would run through the edge cases in step.
    turn = index * 11 * _WARP
    return [
        np.roll(column, turn).astype(f"<u{_width(element) // 8}")
        for column, element in zip(columns, elements, strict=True)
    ]


def _special(element: str, stream: _Stream) -> Array | None:
    """The values of what is no ordinary number."""

    def by_warp(column: Array) -> Array:
        return column[::_WARP].repeat(_WARP)

    if element in ("bit", "pred"):
        return stream.bits(1)
    if element == "members":
        part = by_warp(stream.among([0, stream.bits(32), stream.bits(32) & stream.bits(32)]))
        return np.where(part >> np.arange(stream.rows, dtype=np.uint64) % _WARP & 1, part, ~part)
    if element == "few1":
        return stream.bits(1) & by_warp(stream.bits(1)) ^ by_warp(stream.bits(1))
    if element.startswith("few"):
        return by_warp(stream.bits(64)) ^ (stream.bits(2) & by_warp(stream.bits(2))) << by_warp(
            stream.bits(6)
        )
    return None


@functools.cache
def _edges(element: str) -> Array:
    width = _width(element)
    top = 1 << width - 1
    if element == "count":
        values = [0, 1, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65, 255, 256, 257, top, 2 * top - 1]
    elif element in _FLOATS:
        exponent, fraction = _FLOATS[element]
        least = 1 << fraction
        one, infinity = ((1 << exponent - 1) - 1) * least, top - least
        values = [0, 1, least - 1, least, least + 1, one - least, one - 2, one - 1, one, one + 1]
        values += [one + least * 5 // 4, infinity - 1, infinity, infinity + 1, infinity + least // 2 + 2]
        # In 16 bits, this is the NaN that stands for an element outside a tensor.
        values += [top - 9]
        values += [top + value for value in values]
    else:
        half = 1 << width // 2
        values = [0, 1, 2, 3, half // 2, half - 1, half, top - 2, top - 1, top, top + 1, -half, -3, -2, -1]
    return np.array([value % (2 * top) for value in values], np.uint64)


def _runs(width: int, stream: _Stream) -> Array:
    """Random bits above a run of zeros or of ones, as at a tie or next to one."""
    cut = stream.below(width + 1)
    top = stream.among([stream.bits(width), stream.bits(width), 0, (1 << width) - 1])
    return (top >> cut << cut) + stream.among([0, 0, 1, 2**64 - 1]) & (1 << width) - 1


def _shaped(element: str, stream: _Stream) -> Array:
    width = _width(element)
    if element == "count":
        return stream.among([stream.below(8), stream.below(34), stream.below(70), -stream.below(9)])
    if element not in _FLOATS:
        magnitude = _runs(width, stream) >> stream.among([0, stream.below(width)])
        return stream.among([magnitude, magnitude, -magnitude])
    exponent_bits, fraction_bits = _FLOATS[element]
    bias = (1 << exponent_bits - 1) - 1
    binades = np.array([bias + binade for binade in _BINADES if abs(binade) <= bias])
    exponent = binades[stream.below(len(binades))] + stream.below(5).astype(np.int64) - 2
    exponent = np.clip(exponent, 0, 2 * bias).astype(np.uint64)
    return stream.bits(1) << width - 1 | exponent << fraction_bits | _runs(fraction_bits, stream)


def _related(element: str, columns: list[Array], stream: _Stream) -> Array:
    """Close to the operand before or to its negation, or for a third float, to the product of the two."""
    near, width = columns[-1], _width(element)
    if element in _FLOATS and len(columns) > 1:
        near = _product(element, *columns[-2:])
    flipped = near ^ 1 << width - 1 if element in _FLOATS else -near
    return stream.among([near, flipped]) + stream.among([0, 0, 1, 2**64 - 1, stream.below(64)])


def _product(element: str, a: Array, b: Array) -> Array:
    """The product of two normal numbers, cut short, if it is normal too. Else any bits will do."""
    exponent_bits, fraction_bits = _FLOATS[element]
    least, sign = 1 << fraction_bits, 1 << exponent_bits + fraction_bits
    a_digits, b_digits = ((value % least + least).astype(object) for value in (a, b))
    digits = (a_digits * b_digits >> fraction_bits).astype(np.uint64)
    carry = digits >> fraction_bits + 1
    exponent = a % sign // least + b % sign // least + carry - ((1 << exponent_bits - 1) - 1)
    return (a ^ b) & sign | (exponent * least + (digits >> carry) % least) % sign
