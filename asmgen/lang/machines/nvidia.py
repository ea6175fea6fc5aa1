"""NVIDIA's side of a build."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from asmgen import ptx
from asmgen.build import Value
from asmgen.core.dtypes import (
    DType,
    b16,
    b64,
    bf16,
    f16,
    f32,
    pred,
    register_type,
    s32,
    u8,
    u16,
    u32,
    untyped,
)
from asmgen.core.targets import Target
from asmgen.ir import Parameter
from asmgen.lang.machines.machine import Machine, Number, Pointer
from asmgen.ptx.dsl.pointers import memory_type
from asmgen.ptx.dsl.values import Symbol

ops: Any = ptx.ops

_PLACES = {"thread_id": "tid", "block_id": "ctaid", "block_size": "ntid", "grid_size": "nctaid"}
_ROUNDINGS = {"floor": "rmi", "ceil": "rpi", "trunc": "rzi", "rint": "rni"}
_APPROXIMATIONS = {"exp2": "ex2", "log2": "lg2"}
_SHUFFLES = {"index": "idx", "xor": "bfly", "up": "up", "down": "down"}
_SCOPES = {"block": "cta", "device": "gpu", "system": "sys"}
_LOADS = {
    "read_only": "global.nc",
    "lasting": "global.L2::cache_hint",
    "once": "global.nc.L1::no_allocate",
    "streaming": "global.cs",
    "l2": "global.cg",
    "coherent": "relaxed.gpu.global",
}
_STORES = {"once": "global.cs", "streaming": "global.cs", "l2": "global.cg", "coherent": "relaxed.gpu.global"}
_ALL_LANES = 0xFFFFFFFF


class Nvidia(Machine):
    """Emits PTX."""

    builder: ptx.Builder
    warp_size = 32
    pointer_type = ptx.Ptr
    has_local_memory = True
    leaves_kernel = True

    def __init__(self, target: Target, name: str, settings: Mapping[str, Any]) -> None:
        self.builder = ptx.Builder(target, name, **settings)

    def _has(self, target: str) -> bool:
        return target in self.builder.target.provides

    @property
    def block(self) -> tuple[int, int, int] | None:
        return self.builder.body.bounds.block

    def parameter(self, kind: Any, name: str) -> Any:
        return ptx.param(kind, name)

    def constant_parameter(self, element: DType, shape: Sequence[int], name: str) -> Pointer:
        body, size = self.builder.body, math.prod(shape) * element.size
        spelling = body.unique(name)
        body.parameters.append((Parameter(name, "bytes", size), f".param .align 16 .b8 {spelling}[{size}]"))
        return ptx.Ptr(Symbol(spelling, "param", body.scopes[0]), element, "param")

    def finish(self) -> None:
        ops.ret()

    def place(self, what: str, axis: str) -> Any:
        return ops.mov.u32(getattr(getattr(ptx.special, _PLACES[what]), axis))

    def lane_id(self) -> Any:
        return ops.mov.u32(ptx.special.laneid)

    def constant(self, number: float, dtype: DType) -> Value:
        variable = self.builder.variable(dtype)
        variable.set(number)
        return variable.frozen()

    def convert(self, value: Value, dtype: DType) -> Any:
        converted = value.to(dtype)
        if value.dtype.is_float and not dtype.is_float and 64 in (value.dtype.bits, dtype.bits):
            # Only between 32-bit types does cvt turn a NaN into 0.
            return self.select(value == value, converted, 0, dtype)
        return converted

    def widen(self, value: Value) -> Value:
        return (self.bits(value) << 16).view(f32) if value.dtype is bf16 else value.to(f32)

    def narrow(self, value: Value, dtype: DType) -> Value:
        if dtype is f16 or self._has("sm_80"):
            return value.to(dtype)
        bits = value.view(u32)
        rounded = (bits + (bits >> 16 & 1) + 0x7FFF) >> 16
        return self.from_bits(self.select(value == value, rounded, 0x7FFF, u32), dtype)

    def bits(self, value: Value) -> Value:
        return value.view(u16 if value.dtype.bits == 16 else u8).to(u32)

    def from_bits(self, word: Value, dtype: DType) -> Value:
        return word.to(u16 if dtype.bits == 16 else u8).view(dtype)

    def split(self, value: Value) -> Any:
        return ops.mov.b64(value, out=[u32, u32])

    def join(self, low: Value, high: Value, dtype: DType) -> Any:
        return ops.mov.b64([low, high], out=dtype)

    def narrow_pair(self, low: Value, high: Value, dtype: DType) -> Any:
        if self._has("sm_80"):
            return ops.cvt.rn[f"{dtype}x2"].f32(high, low).view(u32)
        return ops.mov.b32([self.narrow(each, dtype).view(b16) for each in (low, high)], out=u32)

    def widen_pair(self, word: Value) -> Sequence[Value]:
        return [half.to(f32) for half in ops.mov.b32(word, out=[f16, f16])]

    def select(self, condition: Value, chosen: Number, other: Number, dtype: DType) -> Any:
        return ops.selp[memory_type(dtype)](chosen, other, condition, out=dtype)

    def extreme(self, which: str, first: Number, second: Number, dtype: DType) -> Any:
        return getattr(ops, which)[dtype](first, second)

    def fma(self, first: Number, second: Number, third: Number, dtype: DType) -> Any:
        return ops.fma.rn[dtype](first, second, third)

    def high_product(self, first: Number, second: Number, dtype: DType) -> Any:
        return ops.mul.hi[dtype](first, second)

    def shift(self, symbol: str, value: Value, count: Value) -> Any:
        return self.builder.operate(symbol, value, count)

    def divides(self, dtype: DType) -> bool:
        return True

    def whole(self, rounding: str, value: Value) -> Any:
        return ops.cvt[_ROUNDINGS[rounding]][value.dtype][value.dtype](value)

    def sqrt(self, value: Value) -> Any:
        return ops.sqrt.rn[value.dtype](value)

    def approximate(self, name: str, value: Value) -> Any:
        return getattr(ops, _APPROXIMATIONS.get(name, name)).approx.ftz.f32(value)

    def count_bits(self, name: str, word: Value) -> Any:
        return (ops.popc if name == "popcount" else ops.clz).b32(word, out=u32)

    def pointer(self, address: Value, element: DType, space: str) -> Pointer:
        return ptx.Ptr(address.held(), element, space)

    def shared(self, dtype: DType, count: int | None, align: int) -> Pointer:
        return ptx.shared(dtype, count, align=align, name="shared")

    def local(self, dtype: DType, count: int) -> Pointer:
        return ptx.local(dtype, count, name="local")

    def hint(self, pointer: Pointer, cache: str | None) -> Any:
        if cache != "lasting":
            return cache
        has_policies = pointer.space == "global" and self._has("sm_80")
        return ops.createpolicy["fractional.L2::evict_last"].b64(out=b64) if has_policies else None

    def load(self, pointer: Pointer, count: int, cache: Any) -> Any:
        element, operands = pointer.element, [pointer]
        if isinstance(cache, Value):
            operands, cache = [pointer, cache], "lasting"
        load = ops.ld[_space(pointer, _LOADS, cache)][f"v{count}" if count > 1 else None][
            memory_type(element)
        ]
        if count > 1:
            return load(*operands, out=[element] * count)
        return [load(*operands, out=register_type(element))]

    def store(self, pointer: Pointer, values: Sequence[Value], cache: str | None) -> None:
        store = ops.st[_space(pointer, _STORES, cache)][f"v{len(values)}" if len(values) > 1 else None]
        store[memory_type(pointer.element)](pointer, list(values) if len(values) > 1 else values[0])

    def has_atomic(self, op: str, pointer: Pointer) -> bool:
        element = pointer.element
        if element.is_float:
            return op == "add" and (element is not bf16 or self._has("sm_90"))
        return bool(element.bits >= 32)

    def atomic(self, op: str, pointer: Pointer, operands: Sequence[Value], returns: bool) -> Any:
        element = dtype = pointer.element
        if op not in ("add", "min", "max"):
            dtype = untyped(element.bits)
        elif op == "add" and element.is_integer:
            dtype = f"u{element.bits}"
        words = f"{_space(pointer, {}, None) or ''}.{op.replace('exchange', 'exch')}"
        words += ".noftz" * (element.bits == 16)
        if returns or op in ("exchange", "cas"):
            return ops.atom[words][dtype](pointer, *operands, out=element)
        return ops.red[words][dtype](pointer, *operands)

    def barrier(self) -> None:
        ops.bar.sync(0)

    def warp_barrier(self, width: int) -> None:
        ops.bar.warp.sync(self._members(width))

    def fence(self, scope: str) -> None:
        ops.fence.acq_rel[_SCOPES[scope]]()

    def shuffle(self, mode: str, word: Value, lane: Value | int, width: int) -> Any:
        limits = (self.warp_size - width) << 8 | (0 if mode == "up" else self.warp_size - 1)
        return ops.shfl.sync[_SHUFFLES[mode]].b32(word, lane, limits, self._members(width), out=u32)

    def reduce_warp(self, value: Value, op: str) -> Any:
        if value.dtype not in (s32, u32) or op == "mul" or not self._has("sm_80"):
            return None
        dtype = value.dtype if op in ("add", "min", "max") else "b32"
        return ops.redux.sync[op][dtype](value, _ALL_LANES, out=value.dtype)

    def _members(self, width: int) -> Number:
        """The lanes of this one's group. Naming no others lets each group go its own way."""
        if width == self.warp_size:
            return _ALL_LANES
        members: Value = ops.shl.b32((1 << width) - 1, self.lane_id() & self.warp_size - width, out=u32)
        return members

    def ballot(self, condition: Value) -> Any:
        return ops.vote.sync.ballot.b32(condition.view(pred), _ALL_LANES, out=u32)

    def wait_for_previous(self) -> None:
        if self._has("sm_90"):
            ops.griddepcontrol.wait()

    def release_next(self) -> None:
        if self._has("sm_90"):
            ops.griddepcontrol.launch_dependents()

    def trap(self) -> None:
        ops.trap()

    def print(self, text: str, values: Sequence[Value]) -> None:
        ptx.printf(text, *values)


def _space(pointer: Pointer, hints: Mapping[str, str], cache: str | None) -> str | None:
    if cache == "coherent" and pointer.space == "shared":
        return "relaxed.cta.shared"
    if cache and pointer.space == "global":
        return hints[cache]
    return None if pointer.space == "generic" else str(pointer.space)
