"""Approximate instructions stay within the error that the manual allows, on the simulator as on a GPU."""

import math

import ml_dtypes
import numpy as np
import pytest

from asmgen import Device
from asmgen.core.dtypes import as_dtype
from tests.sim.ptx.trials import numbers, tried

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def rsqrt(a):
    return 1 / np.sqrt(a)


def ulps(count):
    # The manual counts from the correctly rounded result, which is itself half an ulp off.
    return lambda true: (count + 0.5) * np.spacing(np.abs(true).astype(np.float32))


def relative(exponent):
    return lambda true: np.abs(true) * 2.0**exponent


def absolute(exponent):
    return lambda true: 2.0**exponent


def everywhere(*operands):
    return True


SINGLE = [
    ("rcp.approx", np.reciprocal, ulps(1), everywhere),
    ("div.approx", np.divide, ulps(2), lambda a, b: (abs(b) >= 2.0**-126) & (abs(b) <= 2.0**126)),
    ("div.full", np.divide, ulps(2), everywhere),
    ("sqrt.approx", np.sqrt, relative(-23), everywhere),
    ("rsqrt.approx", rsqrt, relative(-22.9), everywhere),
    ("sin.approx", np.sin, absolute(-20.5), lambda a: abs(a) <= 2 * math.pi),
    ("cos.approx", np.cos, absolute(-20.5), lambda a: abs(a) <= 2 * math.pi),
    ("lg2.approx", np.log2, lambda true: np.maximum(abs(true), 1) * 2.0**-22, everywhere),
    ("ex2.approx", np.exp2, ulps(2), everywhere),
]

CASES = [
    *[(f"{name}{ftz}.f32", *rest) for name, *rest in SINGLE for ftz in ("", ".ftz")],
    ("tanh.approx.f32", np.tanh, relative(-11), everywhere),
    ("tanh.approx.f16x2", np.tanh, absolute(-10.987), everywhere),
    ("ex2.approx.f16", np.exp2, relative(-9.9), lambda a: a >= -14),
    ("ex2.approx.ftz.bf16x2", np.exp2, relative(-7), everywhere),
    # The manual gives these no bound, but the first two see just 20 bits of fraction, even of a NaN.
    ("rcp.approx.ftz.f64", np.reciprocal, relative(-19), lambda a: abs(a) < 2.0**1021),
    ("rsqrt.approx.ftz.f64", rsqrt, relative(-19), lambda a: ~np.isnan(a)),
    ("rsqrt.approx.f64", rsqrt, relative(-19), everywhere),
]


@pytest.mark.parametrize(("opcode", "function", "bound", "domain"), CASES, ids=[case[0] for case in CASES])
def test_the_error_is_within_the_documented_bound(device, opcode, function, bound, domain):
    assert_within(device, opcode, function, bound, domain)


def test_the_simulator_keeps_a_bound_that_an_h200_does_not():
    # For 0.74609375, an H200 is off by 2^-7.9999.
    assert_within(Device("sim:sm_90a"), "tanh.approx.bf16", np.tanh, absolute(-8), everywhere)


def assert_within(device, opcode, function, bound, domain):
    name = opcode.rpartition(".")[2]
    lane = as_dtype(name.partition("x")[0]).numpy
    second = f", %a1_{name}" if function is np.divide else ""
    columns = tried(device, f"{opcode} %d0_b{as_dtype(name).bits}, %a0_{name}{second}")
    *operands, found = (numbers(column, name) for column in columns)

    def flushed(values):
        return (
            np.where(abs(values) < float(ml_dtypes.finfo(lane).tiny), values * 0, values)
            if ".ftz" in opcode
            else values
        )

    operands = [flushed(operand) for operand in operands]
    true = function(*operands)
    nearest = flushed(true).astype(lane).astype(np.float64)
    is_right = (abs(found - true) <= bound(true)) | (found == nearest) | np.isnan(found) & np.isnan(true)
    is_wrong = ~is_right & domain(*operands)
    assert [values[is_wrong].tolist() for values in (*operands, found)] == [[]] * len(columns)
