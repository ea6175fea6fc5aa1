"""Computing instructions that Hopper lacks, judged by ml_dtypes and by Python's integers."""

import functools
import operator
import random

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from asmgen import Device
from asmgen.core.dtypes import as_dtype
from asmgen.core.targets import Version, as_target
from tests.sim.ptx.trials import numbers, tried
from tools.differential import run
from tools.differential.drawing import computing_forms, trials_of
from tools.sweep import Drawer

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SMALL = ["e4m3", "e5m2", "e2m3", "e3m2", "e2m1"]


def on(target, trial):
    return tried(Device(f"sim:{target}"), trial, "9.4")


def nearest(values, name, *, saturate=False):
    dtype = as_dtype(name).numpy
    largest = float(ml_dtypes.finfo(dtype).max) if saturate else np.inf
    return np.clip(values, -largest, largest).astype(dtype).astype(np.float64)


@pytest.mark.parametrize("name", ["sm_100a", "sm_107a"])
def test_some_opcodes_of_every_form_run(name):
    hopper, version = as_target("sm_90a"), Version(9, 4)
    drawer = Drawer(random.Random(name), [as_target(name)], newest=version)
    drawn = [each.variant for form in computing_forms() for _ in range(3) if (each := drawer.draw(form))]
    trials = [trial for each in drawn if each.refusal(hopper, Version(9, 0)) for trial in trials_of(each)]
    assert len(list(run(Device(f"sim:{name}"), trials, version, seed=0, rows=1024))) == len(trials) > 30


@pytest.mark.parametrize("name", SMALL)
def test_narrowing_rounds_to_nearest_and_saturates(name):
    bits = as_dtype(f"{name}x2").bits
    a, b, d = on("sm_100a", f"cvt.rn.satfinite.{name}x2.f32 %d0_b{bits}, %a0_f32, %a1_f32")
    values = np.hstack([numbers(b, "f32"), numbers(a, "f32")])
    values = values if name in ("e4m3", "e5m2") else np.where(np.isnan(values), np.inf, values)
    assert_array_equal(numbers(d, name), nearest(values, name, saturate=True))


@pytest.mark.parametrize("name", SMALL)
def test_widening_multiplies_each_lane_by_its_scale(name):
    a, scale, d = on(
        "sm_100a", f"cvt.rn.scaled::n2::ue8m0.bf16x2.{name}x2 %d0_b32, %a0_{name}x2, %a1_ue8m0x2"
    )
    assert_array_equal(numbers(d, "bf16"), nearest(numbers(a, name) * numbers(scale, "ue8m0"), "bf16"))


def test_narrowing_divides_both_lanes_by_one_scale_after_flushing():
    a, scale, d = on(
        "sm_107a", "cvt.rn.satfinite.scaled::n1::ue8m0.e4m3x2.f16x2 %d0_b16, %a0_f16x2, %a1_ue8m0"
    )
    values = np.where(abs(numbers(a, "f16")) < 2.0**-14, 0, numbers(a, "f16"))
    assert_array_equal(numbers(d, "e4m3"), nearest(values / numbers(scale, "ue8m0"), "e4m3", saturate=True))


@pytest.mark.parametrize(("rounding", "whole"), [("rz", np.floor), ("rp", np.ceil)])
def test_a_scale_is_the_power_of_two_below_or_above(rounding, whole):
    a, d = on("sm_100a", f"cvt.{rounding}.satfinite.ue8m0x2.bf16x2 %d0_b16, %a0_bf16x2")
    exponents = np.clip(whole(np.log2(abs(numbers(a, "bf16")))), -127, 127)
    assert_array_equal(numbers(d, "ue8m0"), 2**exponents)


def test_fixed_point_has_six_bits_of_fraction():
    a, d = on("sm_100a", "cvt.rn.satfinite.s2f6x2.bf16x2 %d0_b16, %a0_bf16x2")
    assert_array_equal(
        d.view(np.int8), np.nan_to_num(np.clip(np.rint(numbers(a, "bf16") * 64), -128, 127), nan=127)
    )
    a, d = on("sm_100a", "cvt.rn.bf16x2.s2f6x2 %d0_b32, %a0_s2f6x2")
    assert_array_equal(numbers(d, "bf16"), a.view(np.int8) / 64)


def test_stochastic_rounding_adds_the_random_bits_to_those_that_are_cut():
    a, b, noise, d = on("sm_100a", "cvt.rs.bf16x2.f32 %d0_b32, %a0_f32, %a1_f32, %a2_b32")
    bits = np.hstack([b, a]).view(np.uint32)
    is_usual = abs(bits.view(np.float32)) < 2.0**127
    assert_array_equal(d.view(np.uint16)[is_usual], (bits + noise.view(np.uint16) >> 16)[is_usual])


@pytest.mark.parametrize("name", SMALL)
def test_stochastic_rounding_of_four_keeps_their_order_and_picks_a_neighbour(name):
    sources = "{%a0_f32, %a1_f32, %a2_f32, %a3_f32}, %a4_b32"
    *columns, _, d = on("sm_100a", f"cvt.rs.satfinite.{name}x4.f32 %d0_b{as_dtype(name).bits * 4}, {sources}")
    values, found = numbers(np.hstack(columns[::-1]), "f32"), numbers(d, name)
    grid = np.unique(numbers(np.arange(256, dtype=np.uint8)[:, None], name))
    is_inside = abs(values) <= grid[np.isfinite(grid)].max()
    values, found = values[is_inside], found[is_inside]
    below, above = grid[np.searchsorted(grid, values, "right") - 1], grid[np.searchsorted(grid, values)]
    assert ((found == below) | (found == above)).all()
    assert (abs(found) > abs(values)).any()
    assert (abs(found) < abs(values)).any()


@pytest.mark.parametrize("opcode", ["add.rm", "mul.rn.ftz", "fma.rn", "fma.rz"])
def test_a_pair_of_singles_is_two_singles(opcode):
    sources = ", ".join(f"%a{index}_f32x2" for index in range(3 if "fma" in opcode else 2))
    count = sources.count("%")
    split = "".join(f"mov.b64 {{%low{at}, %high{at}}}, %a{at}_f32x2; " for at in range(count))
    halves = [
        f"{opcode}.f32 %{half}0, " + ", ".join(f"%{half}{at}" for at in range(count))
        for half in ("low", "high")
    ]
    apart = f".reg .b32 %low<3>, %high<3>; {split}{'; '.join(halves)}; mov.b64 %d1_b64, {{%low0, %high0}}"
    *_, packed, single = on("sm_100a", f"{opcode}.f32x2 %d0_b64, {sources}; {apart}")
    assert_array_equal(packed, single)


def test_mixed_precision_widens_and_then_adds():
    a, c, d = on("sm_100a", "sub.f32.bf16 %d0_b32, %a0_bf16, %a1_f32")
    assert_array_equal(d.view(np.float32), numbers(a, "bf16").astype(np.float32) - c.view(np.float32))


def test_a_product_of_two_half_types_converts_the_second_first():
    a, c, d = on("sm_107a", "mul.f16x2.f16x2.bf16x2 %d0_b32, %a0_f16x2, %a1_bf16x2")
    assert_array_equal(
        numbers(d, "f16"), nearest(numbers(a, "f16") * nearest(numbers(c, "bf16"), "f16"), "f16")
    )


@pytest.mark.parametrize("name", SMALL)
def test_four_small_floats_are_multiplied_exactly_and_rounded_once(name):
    a, b, d = on("sm_100a", f"mul.satfinite.e4m3x4.{name}x4.e4m3x4 {{%d0_b32}}, {{%a0_{name}x4}}, %a1_e4m3x4")
    assert_array_equal(
        numbers(d, "e4m3"), nearest(numbers(a, name) * numbers(b, "e4m3"), "e4m3", saturate=True)
    )


@pytest.mark.parametrize(("modifiers", "choose"), [("min.abs", np.fmin), ("max.NaN.abs", np.maximum)])
def test_the_extreme_of_three_and_of_a_warp(modifiers, choose):
    *columns, d = on("sm_100a", f"{modifiers}.f32 %d0_b32, %a0_f32, %a1_f32, %a2_f32")
    assert_array_equal(numbers(d, "f32"), choose.reduce([abs(numbers(column, "f32")) for column in columns]))
    a, members, d = on("sm_100a", f"redux.sync.{modifiers}.f32 %d0_b32, %a0_f32, %a1_members")
    warps = abs(numbers(a, "f32")).reshape(-1, 32).repeat(32, axis=0)
    is_member = members.view(np.uint32) >> np.arange(32) & 1 == 1
    assert_array_equal(
        numbers(d, "f32")[:, 0],
        [choose.reduce(row[kept]) for row, kept in zip(warps, is_member, strict=True)],
    )


@pytest.mark.parametrize(
    ("opcode", "function"),
    [
        ("add.sat.s8x4", lambda a, b: np.clip(a + b, -128, 127)),
        ("sub.sat.u8x4", lambda a, b: np.maximum(a - b, 0)),
        ("sub.u8x4", lambda a, b: (a - b) % 256),
        ("min.relu.s8x4", lambda a, b: np.maximum(np.minimum(a, b), 0)),
        ("set.lt.s16x2", lambda a, b: -1.0 * (a < b)),
    ],
)
def test_packed_integers_keep_to_their_lanes(opcode, function):
    name = opcode.rpartition(".")[2]
    a, b, d = (numbers(column, name) for column in on("sm_107a", f"{opcode} %d0_b32, %a0_{name}, %a1_{name}"))
    assert_array_equal(d, function(a, b))


@pytest.mark.parametrize(("part", "shift"), [("lo", 0), ("hi", 64)])
def test_a_carryless_product(part, shift):
    columns = on("sm_100a", f"clmad.{part}.u64 %d0_b64, %a0_b64, %a1_b64, %a2_b64")
    for a, b, c, d in np.hstack(columns).view(np.uint64)[::8].tolist():
        product = functools.reduce(operator.xor, [a << bit for bit in range(64) if b >> bit & 1], 0)
        assert d == (product >> shift) % 2**64 ^ c
