"""Formats and exact arithmetic, judged by ml_dtypes and by Python's fractions."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest

from asmgen.core.dtypes import as_dtype
from asmgen.sim import exact
from asmgen.sim.floats import F64, Rounding, format_of
from tools.differential.values import operands

NARROW = ["f16", "bf16", "e5m2", "e4m3", "e3m2", "e2m3", "e2m1", "ue8m0"]


@pytest.fixture(autouse=True)
def _no_float_warnings():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("name", NARROW)
def test_every_code_has_the_value_that_ml_dtypes_gives_it(name):
    form = format_of(as_dtype(name))
    codes = np.arange((form.nan | form.sign) + 1).astype(form.storage)
    values = form.decode(codes)
    np.testing.assert_array_equal(values, codes.view(as_dtype(name).numpy).astype(np.float64))
    np.testing.assert_array_equal(form.encode(values), np.where(np.isnan(values), form.nan, codes))


@pytest.mark.parametrize("name", NARROW)
def test_a_value_between_two_codes_rounds_to_the_one_that_its_mode_says(name):
    form = format_of(as_dtype(name))
    below = np.arange(form.largest).astype(form.storage)
    low, high = (codes.view(as_dtype(name).numpy).astype(np.float64) for codes in (below, below + 1))
    middle = (low + high) / 2
    for values, nearest in [(np.nextafter(middle, 0), below), (np.nextafter(middle, np.inf), below + 1)]:
        for sign in (1, -1) if form.is_signed else (1,):
            expected = {
                Rounding.NEAREST_EVEN: nearest,
                Rounding.TOWARD_ZERO: below,
                Rounding.UP: below + (sign > 0),
                Rounding.DOWN: below + (sign < 0),
            }
            for rounding, codes in expected.items():
                np.testing.assert_array_equal(
                    form.encode(sign * values, rounding), codes | form.sign * (sign < 0)
                )
    if form.fraction_bits:
        np.testing.assert_array_equal(form.encode(middle), below + below % 2)


def rounded(value, rounding):
    """The double that a nonzero fraction rounds to."""
    try:
        nearest = float(value)
    except OverflowError:
        nearest = math.inf if value > 0 else -math.inf
    is_up = rounding is Rounding.UP or (rounding is Rounding.TOWARD_ZERO and value < 0)
    if rounding is Rounding.NEAREST_EVEN or (nearest >= value if is_up else nearest <= value):
        return nearest
    return math.nextafter(nearest, math.inf if is_up else -math.inf)


@pytest.mark.parametrize(
    ("ours", "true", "arity"),
    [
        (exact.multiply, operator.mul, 2),
        (exact.divide, lambda a, b: b and a / b, 2),
        (exact.fused_multiply_add, lambda a, b, c: a * b + c, 3),
    ],
    ids=["multiply", "divide", "fma"],
)
def test_doubles_are_rounded_once_in_every_mode(ours, true, arity):
    columns = np.stack(
        [bits.view(np.float64)[:, 0] for bits in operands(["f64"] * arity, [8] * arity, 5, 3072)]
    )
    columns = columns[:, np.isfinite(columns).all(axis=0)]
    results = [true(*map(Fraction, row)) for row in columns.T.tolist()]
    is_nonzero = np.array(results) != 0
    for rounding in Rounding:
        found = F64.encode(ours(*columns), rounding).view(np.float64)[is_nonzero]
        np.testing.assert_array_equal(found, [rounded(result, rounding) for result in results if result])
