"""`value.to(dtype)`."""

from __future__ import annotations

from typing import Any

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, bf16, f16, f32, f64, pred, s32, u32, u64
from asmgen.gcn.dsl.conditions import choose, common_type, suffix
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.moves import fitted, fixed, held, pack, to_vgpr
from asmgen.gcn.dsl.registers import Register

_DIRECT = {(f32, f16), (f32, f64), (f32, s32), (f32, u32), (f64, s32), (f64, u32)}
_QUIET = 0x400000


def convert(value: Value, dtype: DType) -> Value:
    """The number in `value` as a `dtype`, rounded once."""
    before = common_type("a conversion", value)
    if before is pred and dtype is not pred:
        return choose(value, 1, 0, dtype)
    if before is dtype:
        return fixed(value)
    if dtype is pred:
        return value != 0
    register = held(value)
    register = to_vgpr(register) if register.file == "a" else register
    result: Any
    if all(each.is_integer and each.bits in (32, 64) for each in (before, dtype)):
        result = _resized(register, dtype)
    elif (before, dtype) in _DIRECT or (dtype, before) in _DIRECT:
        result = emit(f"v_cvt_{suffix(dtype)}_{suffix(before)}", register, out=dtype)
    elif (before, dtype) == (bf16, f32):
        result = emit("v_lshlrev_b32", 16, register, out=f32)
    elif (before, dtype) == (f32, bf16):
        result = _to_bf16(to_vgpr(register))
    # An f32 holds each 16-bit float exactly, and each integer that an f16 has the range for.
    elif before in (f16, bf16) or (dtype is f16 and before in (s32, u32)):
        result = register.to(f32).to(dtype)
    else:
        cure = "go by way of a 32-bit type; plain bits need .view(dtype) first"
        raise mistake("operand-type", f"there is no conversion from {before} to {dtype}", cure)
    converted: Value = result
    return converted


def _resized(register: Register, dtype: DType) -> Register:
    if dtype.bits <= register.dtype.bits:
        return fixed(register).view(dtype)[0]
    wide = pack([register, register >> 31 if register.dtype is s32 else 0]).view(dtype)
    if (register.dtype, dtype) == (u32, u64):
        wide.most = u32.integers[-1] if register.most is None else register.most
    return wide


def _to_bf16(number: Register) -> Any:
    bits = number.view(u32)
    rounded = fitted("v_add3_u32", emit("v_bfe_u32", bits, 16, 1), bits, 0x7FFF)
    return emit("v_lshrrev_b32", 16, choose(number != number, bits | _QUIET, rounded, u32), out=bf16)
