"""Floating-point arithmetic that keeps what a correct rounding to any format needs.

Each operation takes float64 arrays, and gives its result to 53 bits together with the side on which
the true value lies. Operands are brought near 1 first, so that nothing overflows or underflows on the way.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from asmgen.sim.grid import Array

_SPLITTER = 2.0**27 + 1

_FAR_APART = 256
"""A term that is this many binades below another only breaks ties, and does so from any distance."""


class Exact(NamedTuple):
    """A number that is nearer to `value`·2^`scale` than to any other of 53 bits.

    It is above that where `error` is positive, and below where it is negative.
    """

    value: Array
    error: Any = 0.0
    scale: Any = 0


def from_integers(integers: Array) -> Exact:
    if integers.itemsize < 8:
        return Exact(integers.astype(np.float64))
    low = integers & 0xFFFF_FFFF
    return _two_sum((integers - low).astype(np.float64), low.astype(np.float64))


def multiply(a: Array, b: Array) -> Exact:
    (a, a_scale), (b, b_scale) = np.frexp(a), np.frexp(b)
    return _two_product(a, b)._replace(scale=a_scale + b_scale)


def divide(a: Array, b: Array) -> Exact:
    (a, a_scale), (b, b_scale) = np.frexp(a), np.frexp(b)
    quotient = a / b
    return Exact(quotient, _shortfall(a, quotient, b) * b, a_scale - b_scale)


def square_root(a: Array) -> Exact:
    scale = np.frexp(a)[1] // 2
    a = np.ldexp(a, -2 * scale)
    root = np.sqrt(a)
    return Exact(root, _shortfall(a, root, root), scale)


def fused_multiply_add(a: Array, b: Array, c: Array) -> Exact:
    """a·b + c, by Boldo and Melquiond's emulation with one rounding to odd."""
    (a, a_scale), (b, b_scale), (c, c_scale) = np.frexp(a), np.frexp(b), np.frexp(c)
    high, low, _ = _two_product(a, b)
    product_scale = np.where(high == 0, c_scale, a_scale + b_scale)
    c_scale = np.where(c == 0, product_scale, c_scale)
    scale = np.maximum(product_scale, c_scale)
    high, low = np.ldexp([high, low], np.maximum(product_scale - scale, -_FAR_APART))
    head, tail, _ = _two_sum(high, np.ldexp(c, np.maximum(c_scale - scale, -_FAR_APART)))
    value, error, _ = _two_sum(head, to_odd(_two_sum(tail, low)))
    # Adding the corrections would turn an infinity into NaN, and -0 into +0.
    return Exact(np.where(np.isfinite(head) & (high != 0), value, head), error, scale)


def narrow_multiply_add(a: Array, b: Array, c: Array) -> Exact:
    """a·b + c, more quickly, for values of single precision or less, whose products float64 holds."""
    return _two_sum(a * b, c)


def multiply_add(a: Array, b: Array, c: Array, *, is_double: bool, rounds_down: bool) -> Exact:
    """a·b + c, for operands that are f64s or else narrower. Terms that cancel give -0 if it `rounds_down`."""
    compute = fused_multiply_add if is_double else narrow_multiply_add
    if not rounds_down:
        return compute(a, b, c)
    value, error, scale = compute(-a, b, -c)
    return Exact(-value, -error, scale)


def to_odd(number: Exact) -> Array:
    """The value, or its neighbour if that has an odd last bit and the number lies between them.

    Rounding this to two bits fewer, or more, is as good as rounding the number. The scale is left out.
    """
    bits = number.value.view(f"i{number.value.itemsize}")
    excess = number.error * np.sign(number.value)
    return ((bits - (excess < 0)) | (np.abs(excess) > 0)).view(number.value.dtype)


def _two_sum(a: Array, b: Array) -> Exact:
    total = a + b
    b_part = total - a
    return Exact(total, (a - (total - b_part)) + (b - b_part))


def _two_product(a: Array, b: Array) -> Exact:
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    return Exact(product, (a_high * b_high - product) + a_high * b_low + a_low * b_high + a_low * b_low)


def _halves(a: Array) -> tuple[Array, Array]:
    spread = a * _SPLITTER
    high = spread - (spread - a)
    return high, a - high


def _shortfall(target: Array, a: Array, b: Array) -> Array:
    """`target` - a·b, where they are close."""
    product, error, _ = _two_product(a, b)
    return (target - product) - error
