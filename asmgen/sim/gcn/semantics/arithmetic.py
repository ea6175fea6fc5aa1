"""Floating-point arithmetic on the vector ALU.

NumPy's float32 rounds to nearest as the hardware does, and has enough bits that rounding its sums and
products again to f16 is harmless. Other roundings go through `exact`.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from functools import partial

import numpy as np

from asmgen.sim import exact
from asmgen.sim.exact import Exact
from asmgen.sim.floats import F16, F32, F64, Rounding
from asmgen.sim.gcn.registers import Mode
from asmgen.sim.gcn.semantics.fields import unsigned
from asmgen.sim.gcn.semantics.numbers import Float
from asmgen.sim.gcn.semantics.operations import define
from asmgen.sim.grid import Array

FLOATS = {"f16": F16, "f32": F32, "f64": F64}
_ALL = "{f16|f32|f64}"
_BELOW_HALF_A_SINGLE = (1 << F64.fraction_bits - F32.fraction_bits - 1) - 1
_FAR_EXPONENT = 4096
"""Scaling by two to this power takes every number out of range."""


def _doubles(*values: Array) -> tuple[Array, ...]:
    return np.broadcast_arrays(*[value.astype(np.float64, copy=False) for value in values])


def fused(rounding: Rounding, a: Array, b: Array, c: Array) -> Exact | Array:
    """a·b + c, fit to be rounded to their own format."""
    if rounding is Rounding.NEAREST_EVEN and a.itemsize == 4:
        # A sum in float64 misleads only if it has landed halfway between two f32s. One of f16s never does.
        total = a.astype(np.float64) * b + c
        is_round = total.view(np.uint64) & _BELOW_HALF_A_SINGLE == 0
        if not (is_round & (total != total.astype(np.float32))).any():
            return total
    return exactly_fused(rounding, a, b, c)


def exactly_fused(rounding: Rounding, a: Array, b: Array, c: Array) -> Exact:
    rounds_down = rounding is Rounding.DOWN
    return exact.multiply_add(*_doubles(a, b, c), is_double=a.itemsize == 8, rounds_down=rounds_down)


def _add(rounding: Rounding, a: Array, b: Array) -> Exact | Array:
    return a + b if rounding is Rounding.NEAREST_EVEN else fused(rounding, a, np.ones_like(a), b)


def _multiply(rounding: Rounding, a: Array, b: Array) -> Exact | Array:
    return a * b if rounding is Rounding.NEAREST_EVEN else exact.multiply(*_doubles(a, b))


def _absorbing(compute: Callable[..., Exact | Array]) -> Callable[..., Exact | Array]:
    """`compute` by the older rule that zero times anything is +0."""

    def legacy(setting: object, a: Array, b: Array, *addend: Array) -> Exact | Array:
        is_zero = (a == 0) | (b == 0)
        return compute(setting, np.where(is_zero, 0, a), np.where(is_zero, 0, b), *addend)

    return legacy


def _unfused(element: Float, mode: Mode, a: Array, b: Array, c: Array) -> Exact | Array:
    rounding = element.rounding(mode)
    return _add(rounding, element.read(element.write(_multiply(rounding, a, b), mode), mode), c)


def _flushing(mode: Mode) -> Mode:
    return mode._replace(denormals_32=0, denormals_16_64=0)


def _is_signalling(a: Array) -> Array:
    return np.isnan(a) & (unsigned(a) >> np.finfo(a.dtype).nmant - 1 & 1 == 0)


def _extreme(is_least: bool, mode: Mode | None, a: Array, b: Array) -> Array:
    """-0 is less than +0. A number wins over a NaN, unless that signals in IEEE mode, or `mode` is None."""
    pick, merge = (np.minimum, np.bitwise_or) if is_least else (np.maximum, np.bitwise_and)
    result = np.where(a == b, merge(unsigned(a), unsigned(b)).view(a.dtype), pick(a, b))
    is_nan = np.isnan(result)
    if not is_nan.any():
        return result
    nan_wins = is_nan if mode is None else mode.ieee & (_is_signalling(a) | _is_signalling(b))
    return np.where(nan_wins, a + b, np.where(is_nan, np.where(np.isnan(a), b, a), result))


_least, _greatest = partial(_extreme, True), partial(_extreme, False)


def _median(mode: Mode, a: Array, b: Array, c: Array) -> Array:
    low = _least(mode, a, b)
    middle = _greatest(mode, low, _least(mode, _greatest(mode, a, b), c))
    return np.where(np.isnan(a) | np.isnan(b) | np.isnan(c), _least(mode, low, c), middle)


def _times_power(a: Array, exponent: Array) -> Exact | Array:
    exponent = np.clip(exponent, -_FAR_EXPONENT, _FAR_EXPONENT)
    if a.itemsize == 4:
        # Within float64's range this is exact, and beyond it float32 would see no difference.
        return np.ldexp(a.astype(np.float64), np.clip(exponent, -512, 512))
    value, scale = np.broadcast_arrays(a, exponent)
    return Exact(value, 0.0, scale)


def _fraction(below_one: float, a: Array) -> Array:
    return np.minimum(a - np.floor(a), below_one)


def _sine(revolutions: Array) -> Array:
    """Folding into the first quarter turn keeps the zeros exact."""
    turn = revolutions - np.rint(revolutions)
    turn = np.where(np.abs(turn) > 0.25, np.copysign(0.5, turn) - turn, turn)
    return np.where(revolutions == 0, revolutions, np.sin(2 * np.pi * turn))


def _approximating(mode: Mode) -> Mode:
    return mode._replace(round_32=0, round_16_64=0)


def _approximating_normals(mode: Mode) -> Mode:
    return mode._replace(round_32=0, round_16_64=0, denormals_32=0)


def _in_doubles(function: Callable[[Array], Array], a: Array) -> Array:
    return function(a.astype(np.float64))


def _cube(part: int, x: Array, y: Array, z: Array) -> Array:
    """The face, S, T, or twice the major axis."""
    on_z = (4 + (z < 0), np.where(z < 0, -x, x), -y, 2 * z)
    on_y = (2 + (y < 0), x, np.where(y < 0, -z, z), 2 * y)
    on_x = (0 + (x < 0), np.where(x < 0, z, -z), -y, 2 * x)
    is_z = (np.abs(z) >= np.abs(x)) & (np.abs(z) >= np.abs(y))
    return np.where(is_z, on_z[part], np.where(np.abs(y) >= np.abs(x), on_y[part], on_x[part]))


@functools.cache
def _two_over_pi() -> Array:
    """The 53 bits of 2/π that start at each place. The hardware has 1,201 in all."""
    kept, unit = 1201, 1 << 1300

    def arctangent(inverse: int) -> int:
        return sum(
            (-1) ** term * (unit // inverse ** (2 * term + 1) // (2 * term + 1)) for term in range(300)
        )

    bits = (2 * unit << kept) // (16 * arctangent(5) - 4 * arctangent(239))
    return np.array([(bits << place + 53 >> kept) % 2**53 for place in range(kept + 1)], np.float64)


def _stretch_of_two_over_pi(angle: Array, stretch: Array) -> Array:
    exponent = (unsigned(angle) >> 52 & 0x7FF).astype(np.int32)
    start = 53 * stretch.astype(np.int32) + np.maximum(exponent - 1077, 0)
    return np.ldexp(_two_over_pi().take(start, mode="clip"), 128 * (exponent >= 1968) - 53 - start)


_TWO, _THREE = "rounding T T -> T", "rounding T T T -> T"
define(f"v_add_{_ALL}", _TWO, _add)
define("v_sub_{f16|f32}", _TWO, lambda rounding, a, b: _add(rounding, a, -b))
define("v_subrev_{f16|f32}", _TWO, lambda rounding, a, b: _add(rounding, b, -a))
define(f"v_mul_{_ALL}", _TWO, _multiply)
define(f"v_fma_{_ALL} v_fmac_{_ALL} v_fmamk_{_ALL} v_fmaak_{_ALL} v_fma_legacy_{{f16}}", _THREE, fused)
define("v_mul_legacy_{f32} v_mul_dx9_zero_{f32}", _TWO, _absorbing(_multiply))
define("v_fma_legacy_{f32} v_fmac_legacy_{f32}", _THREE, _absorbing(fused))
for _type in ("f16", "f32"):
    _mad, _signature = partial(_unfused, Float(FLOATS[_type])), "mode T T T -> T".replace("T", _type)
    define(f"v_{{mad|mac|madmk|madak}}_{_type}", _signature, _mad, under=_flushing)
    define(f"v_mad_legacy_{_type}", _signature, _mad if _type == "f16" else _absorbing(_mad), under=_flushing)

define(f"v_min_{_ALL}", "mode T T -> T", _least)
define(f"v_max_{_ALL}", "mode T T -> T", _greatest)
for _name, _choose in {
    "min3": lambda mode, a, b, c: _least(mode, _least(mode, a, b), c),
    "max3": lambda mode, a, b, c: _greatest(mode, _greatest(mode, a, b), c),
    "minmax": lambda mode, a, b, c: _greatest(mode, _least(mode, a, b), c),
    "maxmin": lambda mode, a, b, c: _least(mode, _greatest(mode, a, b), c),
    "minimum3": lambda mode, a, b, c: _least(None, _least(None, a, b), c),
    "maximum3": lambda mode, a, b, c: _greatest(None, _greatest(None, a, b), c),
    "med3": _median,
}.items():
    define(f"v_{_name}_{{f16|f32}}", "mode T T T -> T", _choose)

for _name, _whole in {"trunc": np.trunc, "ceil": np.ceil, "floor": np.floor, "rndne": np.rint}.items():
    define(f"v_{_name}_{_ALL}", "T -> T", _whole)
for _type, _form in FLOATS.items():
    define(f"v_fract_{{{_type}}}", "T -> T", partial(_fraction, 1 - 0.5 / _form.least_normal))
define(f"v_frexp_mant_{_ALL}", "T -> T", lambda a: np.frexp(a)[0])
define("v_frexp_exp_i16_f16", "f16 -> i16", lambda a: np.frexp(a)[1] * np.isfinite(a))
define("v_frexp_exp_i32_{f32|f64}", "T -> i32", lambda a: np.frexp(a)[1] * np.isfinite(a))
define("v_ldexp_f16", "f16 i16 -> f16", _times_power)
define("v_ldexp_{f32|f64}", "T i32 -> T", _times_power)

for _names, _function, _mode in (
    (f"v_rcp_{_ALL} v_rcp_iflag_{{f32}}", np.reciprocal, _approximating_normals),
    (f"v_sqrt_{_ALL}", np.sqrt, _approximating_normals),
    (f"v_rsq_{_ALL}", lambda a: 1 / np.sqrt(a), _approximating_normals),
    ("v_exp_{f16|f32} v_exp_legacy_{f32}", np.exp2, _approximating_normals),
    ("v_log_{f16|f32} v_log_legacy_{f32}", np.log2, _approximating_normals),
    ("v_sin_{f16|f32}", _sine, _approximating),
    ("v_cos_{f16|f32}", lambda a: _sine(0.25 - np.abs(a - np.rint(a))), _approximating),
):
    define(_names, "T -> T", partial(_in_doubles, _function), under=_mode)
define("v_trig_preop_f64", "f64 u5 -> f64", _stretch_of_two_over_pi)
for _part, _name in enumerate(("id", "sc", "tc", "ma")):
    define(f"v_cube{_name}_f32", "f32 f32 f32 -> f32", partial(_cube, _part))
