"""Operators, conversions and maths, against Python's integers and NumPy."""

import itertools
import math
import operator

import numpy as np
import pytest

from asmgen import lang
from asmgen.lang import Tensor, bf16, f16, f32, f64, s8, s32, s64, u8, u16, u32, u64


@lang.kernel(block=64)
def apply(x: Tensor, y: Tensor, out: Tensor, *, function) -> None:
    if (i := lang.global_id.x) < len(x):
        for row, each in enumerate(function(x[i], y[i])):
            out[row, i] = each


def results(gpu, function, x, y, rows, dtype=None):
    out = np.zeros((rows, len(x)), dtype or x.dtype)
    apply.launch(x, y, out, grid=-(-len(x) // 64), device=gpu, function=function)
    return out


def pairs(values, dtype):
    return np.array(list(itertools.product(values, repeat=2)), dtype.numpy).T.copy()


def wrapped(number, dtype):
    return (number - dtype.integers[0]) % 2**dtype.bits + dtype.integers[0]


def integer_operators(a, b):
    return a + b, a * b, *divmod(a, b), a // 7, a % 8, a << b, a >> b, -a, a**3, lang.popcount(a)


@pytest.mark.parametrize("dtype", [s32, u32, s64, u64], ids=str)
def test_integers_wrap_round_down_and_shift_every_bit_out(gpu, dtype):
    least, most = dtype.integers[0], dtype.integers[-1]
    x, y = pairs({wrapped(n, dtype) for n in (0, 1, -1, 7, -7, 31, 32, 64, least, most, most // 3)}, dtype)

    def expected(a, b):
        count = b if 0 <= b < 64 else 64
        quotient, rest = divmod(a, b) if b else (0, 0)
        ones = (a % 2**dtype.bits).bit_count()
        found = a + b, a * b, quotient, rest, a // 7, a % 8, a << count, a >> count, -a, a**3, ones
        return [wrapped(each, dtype) for each in found]

    assert results(gpu, integer_operators, x, y, 11).T.tolist() == list(map(expected, x.tolist(), y.tolist()))


def test_a_remainder_has_the_sign_of_the_divisor(gpu):
    x, y = pairs([0, 7, -7, 2, -2, -(2**31), -1], s32)
    got = results(gpu, lambda a, b: [a % b], x, y, 1)
    assert got[0].tolist() == [a % b if b else 0 for a, b in zip(x.tolist(), y.tolist(), strict=True)]


def test_mixed_integers_keep_their_values(gpu):
    def mixed(a, b):
        return (
            a + b,
            a < b,
            min(a, b),
            b - 2**31,
            a * 2**32,
            lang.mulhi(u32(a), b),
            lang.leading_zeros(b),
            3 ** (b & 7),
        )

    x, y = np.int32([-1, -(2**31), 5]), np.uint32([2**32 - 1, 0, 2**31 + 6])
    expected = [
        [
            a + b,
            a < b,
            min(a, b),
            (b - 2**31) % 2**32,
            a * 2**32,
            a % 2**32 * b >> 32,
            32 - b.bit_length(),
            3 ** (b & 7),
        ]
        for a, b in zip(x.tolist(), y.tolist(), strict=True)
    ]
    assert results(gpu, mixed, x, y, 8, np.int64).T.tolist() == expected


def exact_floats(a, b):
    return a / b, *divmod(a, b), np.sqrt(a), lang.rint(a), np.maximum(a, b), np.fmin(a, b), max(a, b)


@pytest.mark.parametrize("dtype", [f32, f64], ids=str)
def test_floats_divide_and_round_as_numpys_do(gpu, dtype):
    x, y = pairs([0, 0.1, -2.5, 3, 7.5, 1000.25, -math.inf, math.inf, math.nan], dtype)
    with np.errstate(all="ignore"):
        expected = (
            x / y,
            x // y,
            x % y,
            np.sqrt(x),
            np.rint(x),
            np.maximum(x, y),
            np.fmin(x, y),
            np.where(y > x, y, x),
        )
    np.testing.assert_array_equal(results(gpu, exact_floats, x, y, 8), expected)


@pytest.mark.parametrize("source", [f32, f64], ids=str)
def test_a_float_becomes_an_integer_by_truncating_and_saturating(gpu, source):
    types = (s8, u8, u16, s32, u32, s64, u64)
    x = np.array(
        [0.9, -1.9, 300.5, -3e9, 2**31, 2**40 + 2**20, -(2**63), 2**63, 1e20, math.nan], source.numpy
    )
    got = results(gpu, lambda a, _: [s64(each(a)) for each in types], x, x, len(types), np.int64)
    for dtype, row in zip(types, got.tolist(), strict=True):
        clamped = [
            0 if a != a else int(min(max(a, dtype.integers[0]), dtype.integers[-1])) for a in x.tolist()
        ]
        assert row == [wrapped(each, s64) for each in clamped], dtype


@pytest.mark.parametrize("source", [s64, u64], ids=str)
def test_a_long_integer_is_rounded_once(gpu, source):
    ties = [2**60 + 2**36, 2**60 + 2**36 + 1, 2**53 + 1, 2**24 + 1, 2**63 - 1, 259, -(2**60) - 2**36 - 1]
    x = np.array([wrapped(each, source) for each in ties], source.numpy)
    got = results(gpu, lambda a, _: (f32(a), f64(a), bf16(a)), x, x, 3, np.float64)
    singles = x.astype(np.float32)
    np.testing.assert_array_equal(
        got, [singles, x.astype(np.float64), singles.astype(bf16.numpy).astype(float)]
    )


def test_halves_are_computed_in_f32_and_rounded_when_asked(gpu):
    x, y = np.float16([2048, 60000, 0.1]), np.float16([1, 60000, 0.3])
    got = results(
        gpu, lambda a, b: (a + b, f16(a + b), lang.bitcast(a, u16), a if a > b else b), x, y, 4, np.float32
    )
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(
            got, [x.astype(np.float32) + y, x + y, x.view(np.uint16), np.maximum(x, y)]
        )


FUNCTIONS = {
    "exponentials": (np.exp, np.exp2, np.expm1, np.tanh, np.sinh, np.cosh, math.erf),
    "logarithms": (np.log, np.log2, np.log10, np.log1p),
    "angles": (np.sin, np.cos, np.tan, np.arctan, np.arcsin, np.arccos),
    "pairs": (np.arctan2, np.hypot, np.power),
}


@pytest.mark.parametrize("dtype", [f32, f64], ids=str)
@pytest.mark.parametrize("group", FUNCTIONS)
def test_elementary_functions_are_within_a_few_units(device, group, dtype):
    draw, functions, arity = np.random.default_rng(1), FUNCTIONS[group], 1 + (group == "pairs")
    specials = pairs([0, -0.0, 1, -1, 3, -2, 0.5, math.inf, -math.inf, math.nan, 1e-40, 1e13], dtype)
    spread = draw.standard_normal((2, 880)) * 10.0 ** draw.choice(
        [-6, -1, 0, 0, 0.5, 1, 1.7, 2.7, 6], (2, 880)
    )
    x, y = np.hstack([specials, spread.astype(dtype.numpy)])
    got = results(device, lambda *given: [each(*given[:arity]) for each in functions], x, y, len(functions))
    for function, row in zip(functions, got, strict=True):
        with np.errstate(all="ignore"):
            judge = np.vectorize(function) if function is math.erf else function
            wanted = judge(*[each.astype(np.float64) for each in (x, y)[:arity]]).astype(dtype.numpy)
            units = np.abs(row - wanted) / np.spacing(np.abs(wanted))
        is_finite = np.isfinite(wanted)
        np.testing.assert_array_equal(row[~is_finite], wanted[~is_finite], function.__name__)
        assert units[is_finite].max() <= (4096 if function is np.power and dtype is f64 else 4), function
        assert (np.signbit(row) == np.signbit(wanted))[wanted == 0].all(), function


def test_fast_maths_is_near(gpu):
    names = ("exp", "exp2", "log", "log2", "sin", "cos", "sqrt")
    functions = [getattr(lang.fast, name) for name in (*names, "rcp", "rsqrt")]
    x = np.linspace(0.1, 3, 20, dtype=np.float32)
    got = results(gpu, lambda a, _: [math.exp(a), *[each(a) for each in functions]], x, x, 10)
    expected = [np.exp(x), *[getattr(np, name)(x) for name in names], operator.truediv(1, x), x**-0.5]
    np.testing.assert_allclose(got, expected, rtol=2e-6, atol=2e-6)


def test_philox_gives_the_known_answer_of_random123(gpu):
    low, high = np.array([[0x85A308D3_243F6A88], [0x03707344_13198A2E]], "u8")
    got = results(gpu, lambda a, b: lang.philox(0x299F31D0_A4093822, a, b), low, high, 4, "u4")
    assert got.ravel().tolist() == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]
