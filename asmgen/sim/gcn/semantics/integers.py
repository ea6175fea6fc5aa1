"""Integer arithmetic and logic on the vector ALU."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from asmgen.sim.bits import by_truth_table, joined, reversed_bits
from asmgen.sim.gcn.semantics import fields
from asmgen.sim.gcn.semantics.fields import amount, unsigned
from asmgen.sim.gcn.semantics.numbers import stacked
from asmgen.sim.gcn.semantics.operations import Operation, compiled, define
from asmgen.sim.gcn.site import Site, Step, semantics
from asmgen.sim.grid import Array

_SMALL = "i16|u16|i32|u32"
_FEEDBACK = 197
"""The taps of v_prng_b32's shift register."""


def next_random(state: Array) -> Array:
    return state << 1 ^ (state >> 31) * _FEEDBACK


def _add(a: Array, b: Array, carry: Any = 0) -> tuple[Array, Array]:
    total = a.astype(np.int64) + b + carry
    return total, total >> 32 != 0


def _subtract(a: Array, b: Array, borrow: Any = 0) -> tuple[Array, Array]:
    total = a.astype(np.int64) - b - borrow
    return total, total < 0


def _pick_bytes(a: Array, b: Array, picks: Array) -> Array:
    """0 to 7 are the bytes of a and b, 8 to 11 the signs of their halves, 12 is zeros, and the rest ones."""
    both = joined(low=b, high=a)
    signs = (both >> 16 * (picks & 3) + 15 & 1) * 0xFF
    return np.where(picks < 8, both >> 8 * picks, np.where(picks < 12, signs, (picks > 12) * np.uint64(0xFF)))


def _differences(a: Array, b: Array) -> Array:
    return np.abs(a.astype(np.int64) - b)


def _sad(a: Array, b: Array, c: Any) -> Array:
    return _differences(a, b).sum(axis=0) + c


def _masked_sad(a: Array, b: Array, c: Any) -> Array:
    return (_differences(a, b) * (b != 0)).sum(axis=0) + c


def _at_each_offset(total: Any, a: Array, b: Array, sums: Array) -> Array:
    return stacked(*[total(a[offset : offset + 4], b, sums[offset]) for offset in range(4)])


def _count_below(first_lane: int, mask: Array, start: Array, lane: Array) -> Array:
    below = (1 << np.clip(lane.astype(np.int64) - first_lane, 0, 32)) - 1
    return np.bitwise_count(mask & below) + start


define(f"v_add_{{{_SMALL}}} v_add_nc_{{i16|u16}}", "T T -> T", np.add)
define(f"v_sub_{{{_SMALL}}} v_sub_nc_{{i16|u16}}", "T T -> T", np.subtract)
define("v_subrev_{u16|u32}", "T T -> T", lambda a, b: b - a)
define("v_add_co_u32", "u32 u32 -> u32 mask", _add)
define("v_sub_co_u32", "u32 u32 -> u32 mask", _subtract)
define("v_subrev_co_u32", "u32 u32 -> u32 mask", lambda a, b: _subtract(b, a))
_CARRYING = "u32 u32 mask -> u32 mask"
define("v_addc_co_u32 v_add_co_ci_u32", _CARRYING, _add)
define("v_subb_co_u32 v_sub_co_ci_u32", _CARRYING, _subtract)
define("v_subbrev_co_u32 v_subrev_co_ci_u32", _CARRYING, lambda a, b, borrow: _subtract(b, a, borrow))

_THREE = "u32 u32 u32 -> u32"
define("v_add3_u32", _THREE, lambda a, b, c: a + b + c)
define("v_xad_u32", _THREE, lambda a, b, c: (a ^ b) + c)
define("v_and_or_b32", _THREE, lambda a, b, c: a & b | c)
define("v_or3_b32", _THREE, lambda a, b, c: a | b | c)
define("v_xor3_b32", _THREE, lambda a, b, c: a ^ b ^ c)
define("v_bfi_b32", _THREE, lambda mask, a, b: mask & a | ~mask & b)
define("v_lshl_add_u32", "u32 u5 u32 -> u32", lambda a, count, c: (a << count) + c)
define("v_lshl_add_u64", "u64 u3 u64 -> u64", lambda a, count, c: (a << count) + c)
define("v_lshl_or_b32", "u32 u5 u32 -> u32", lambda a, count, c: a << count | c)
define("v_add_lshl_u32", "u32 u32 u5 -> u32", lambda a, b, count: a + b << count)
define("v_bfe_{u32|i32}", "T u5 u5 -> T", fields.extract)
define("v_perm_b32", "u32 u32 u8x4 -> u8x4", _pick_bytes)
define("v_lerp_u8", "u8x4 u8x4 u8x4 -> u8x4", lambda a, b, c: a + b + (c & 1) >> 1)

define("v_mul_lo_{u16|u32}", "T T -> T", np.multiply)
define("v_mul_hi_{i32|u32}", "T T -> T", fields.high_product)
for _sign in "iu":
    _short, _word = f"{_sign}24", f"{_sign}32"
    define(f"v_mul_{_word}_{_short}", f"{_short} {_short} -> {_word}", np.multiply)
    define(f"v_mul_hi_{_word}_{_short}", f"{_short} {_short} -> {_word}", fields.high_product)
    define(f"v_mad_{_word}_{{{_short}|{_sign}16}}", f"T T {_word} -> {_word}", lambda a, b, c: a * b + c)
define("v_mad_{i16|u16} v_mad_legacy_{i16|u16}", "T T T -> T", lambda a, b, c: a * b + c)

define(f"v_min_{{{_SMALL}}}", "T T -> T", np.minimum)
define(f"v_max_{{{_SMALL}}}", "T T -> T", np.maximum)
for _name, _choose in {
    "min3": lambda a, b, c: np.minimum(np.minimum(a, b), c),
    "max3": lambda a, b, c: np.maximum(np.maximum(a, b), c),
    "minmax": lambda a, b, c: np.maximum(np.minimum(a, b), c),
    "maxmin": lambda a, b, c: np.minimum(np.maximum(a, b), c),
    "med3": lambda a, b, c: np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c)),
}.items():
    define(f"v_{_name}_{{{_SMALL}}}", "T T T -> T", _choose)

for _name in ("and", "or", "xor", "xnor"):
    define(f"v_{_name}_{{b16|b32}}", "T T -> T", fields.LOGIC[_name])
define("v_not_{b16|b32}", "T -> T", np.invert)
define("v_lshlrev_b16", "u16 u16 -> u16", lambda count, a: a << (count & 15))
define("v_lshrrev_{b16} v_ashrrev_{i16}", "T T -> T", lambda count, a: a >> (count & 15))
define("v_lshlrev_{b32|b64}", "u32 T -> T", lambda count, a: a << amount(count, a))
define("v_lshrrev_{b32|b64} v_ashrrev_{i32|i64}", "u32 T -> T", lambda count, a: a >> amount(count, a))
define(
    "v_alignbit_b32", "u32 u32 u5 -> u32", lambda a, b, n: (joined(low=b, high=a) >> unsigned(n)).astype("u4")
)
define(
    "v_alignbyte_b32",
    "u32 u32 u2 -> u32",
    lambda a, b, n: (joined(low=b, high=a) >> 8 * unsigned(n)).astype("u4"),
)
define("v_ashr_pk_i8_i32", "i32 i32 u5 -> i8x2", lambda a, b, n: np.clip(stacked(a >> n, b >> n), -128, 127))
define("v_ashr_pk_u8_i32", "i32 i32 u5 -> u8x2", lambda a, b, n: np.clip(stacked(a >> n, b >> n), 0, 255))

define("v_bfrev_b32", "u32 -> u32", reversed_bits)
define("v_ffbh_u32", "u32 -> i32", fields.leading_zeros)
define("v_ffbh_i32", "i32 -> i32", fields.leading_signs)
define("v_ffbl_b32", "u32 -> i32", fields.trailing_zeros)
define("v_prng_b32", "u32 -> u32", next_random)
define("v_bfm_b32", "u5 u5 -> u32", lambda width, start: (1 << width) - 1 << start)
define("v_bcnt_u32_b32", "u32 u32 -> u32", lambda a, b: np.bitwise_count(a) + b)
define("v_mbcnt_lo_u32_b32", "u32 u32 lane -> u32", partial(_count_below, 0))
define("v_mbcnt_hi_u32_b32", "u32 u32 lane -> u32", partial(_count_below, 32))

define("v_sad_u8", "u8x4 u8x4 u32 -> u32", _sad)
define("v_sad_u16", "u16x2 u16x2 u32 -> u32", _sad)
define("v_sad_u32", _THREE, lambda a, b, c: _differences(a, b) + c)
define("v_sad_hi_u8", "u8x4 u8x4 u32 -> u32", lambda a, b, c: (_sad(a, b, 0) << 16) + c)
define("v_msad_u8", "u8x4 u8x4 u32 -> u32", _masked_sad)
define("v_qsad_pk_u16_u8", "u8x8 u8x4 u16x4 -> u16x4", partial(_at_each_offset, _sad))
define("v_mqsad_pk_u16_u8", "u8x8 u8x4 u16x4 -> u16x4", partial(_at_each_offset, _masked_sad))
define("v_mqsad_u32_u8", "u8x8 u8x4 u32x4 -> u32x4", partial(_at_each_offset, _masked_sad))


@semantics("v_mad_(u64_u32|i64_i32)")
def _wide_multiply_add(site: Site) -> Step:
    """The mask gets bit 64 of the sum."""
    _, _, long, short = site.name.split("_")
    clamp = site.bound.options.get("clamp")

    def compute(a: Array, b: Array, c: Array) -> tuple[Array, Array]:
        product = a.astype(c.dtype) * b.astype(c.dtype)
        total = product + c
        if long == "u64":
            overflows = top = total < c
            limit = ~np.zeros_like(total)
        else:
            overflows = (product ^ total) & (c ^ total) < 0
            top, limit = (total < 0) ^ overflows, c >> 63 ^ np.iinfo(np.int64).max
        return np.where(overflows, limit, total) if clamp else total, top

    return compiled(site, Operation(f"{short} {short} {long} -> {long} mask", compute))


@semantics("v_bitop3_b(16|32)")
def _truth_table(site: Site) -> Step:
    table: Any = site.bound.options.get("bitop3", 0)
    return compiled(
        site, Operation("T T T -> T".replace("T", site.name[-3:]), partial(by_truth_table, table))
    )
