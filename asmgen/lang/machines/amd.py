"""AMD's side of a build."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from asmgen import gcn
from asmgen.build import Value, Var
from asmgen.core.dtypes import DType, b32, bf16, f32, f64, pred, u32
from asmgen.core.targets import Target
from asmgen.gcn.dsl.calls import Op
from asmgen.gcn.dsl.conditions import choose, suffix
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.moves import copied, fitted, held, is_scalar, source
from asmgen.lang.machines.machine import Machine, Number, Pointer

_PLACES = {
    "thread_id": gcn.workitem_id,
    "block_id": gcn.group_id,
    "block_size": gcn.group_size,
    "grid_size": gcn.group_count,
}
_SCOPES: dict[str, Any] = {"block": "workgroup", "device": "agent", "system": "system"}
_MIRRORS = {4: "row_half_mirror", 8: "row_mirror"}

_CDNA3 = {"streaming": ("nt",), "coherent": ("sc1",), "returning": ("sc0",)}
_POLICIES: dict[str, Mapping[str, Sequence[str]]] = {
    "gfx90a": {"streaming": ("glc", "slc"), "coherent": ("glc",), "returning": ("glc",)},
    "gfx942": _CDNA3,
    "gfx950": _CDNA3,
    "gfx1100": {"streaming": ("slc", "dlc"), "coherent": ("glc",), "returning": ("glc",)},
}
"""The flags of a global access, for each way of using the caches."""


class Amd(Machine):
    """Emits GCN."""

    builder: gcn.Builder
    pointer_type = gcn.Ptr
    has_local_memory = False
    leaves_kernel = False

    def __init__(self, target: Target, name: str, settings: Mapping[str, Any]) -> None:
        known = {key: settings[key] for key in ("block", "max_threads") if key in settings}
        self.builder = gcn.Builder(target, name, vgprs=settings.get("max_registers"), **known)
        self.warp_size = self.builder.wave

    @property
    def block(self) -> tuple[int, int, int] | None:
        return self.builder.block

    def parameter(self, kind: Any, name: str) -> Any:
        return gcn.param(kind, name)

    def finish(self) -> None:
        emit("s_endpgm")

    def prepare(self, variable: Var) -> None:
        if variable.dtype is pred:
            # An assignment keeps the bits of the other lanes, so it reads the mask too.
            emit(self.builder.for_masks("s_mov"), 0, out=variable)

    def place(self, what: str, axis: str) -> Any:
        return getattr(_PLACES[what], axis)

    def lane_id(self) -> Value:
        return gcn.lane_id()

    def uniform(self, value: Value) -> Value:
        return gcn.to_sgpr(value)

    def constant(self, number: float, dtype: DType) -> Any:
        if dtype is pred:
            mask = emit(self.builder.for_masks("s_mov"), -int(number), out=pred)
            mask.is_uniform = True
            return mask
        return copied(number, "s", dtype)

    def convert(self, value: Value, dtype: DType) -> Value:
        before = value.dtype
        if dtype.is_float and not before.is_float and before.bits == 64:
            return self._long_to_float(value, dtype)
        if before.is_float and not dtype.is_float and dtype.bits == 64:
            return self._float_to_long(value.to(f64), dtype)
        return value.to(dtype)

    def _long_to_float(self, value: Value, dtype: DType) -> Value:
        low, high = self.split(value)
        upper = high.view(_word_like(value.dtype)).to(f64)
        if dtype is f32:
            # An f64 has no room for these bits of a large number. One sticky bit keeps the rounding single.
            sticky = (low & 0xFFFFF000) | gcn.minimum(low & 0xFFF, 1) << 11
            low = choose(abs(upper) < 2.0**20, low, sticky, u32)
        return gcn.fma(upper, 2.0**32, low.to(f64)).to(dtype)

    def _float_to_long(self, value: Value, dtype: DType) -> Value:
        least, most = dtype.integers[0], dtype.integers[-1]
        whole = self.whole("trunc", value)
        high = self.whole("floor", whole * 2.0**-32)
        low = gcn.fma(high, -(2.0**32), whole).to(u32)
        result = self.join(low, high.to(_word_like(dtype)).view(u32), dtype)
        return choose(whole >= float(most), most, choose(whole <= float(least), least, result, dtype), dtype)

    def widen(self, value: Value) -> Value:
        return value.to(f32)

    def narrow(self, value: Value, dtype: DType) -> Value:
        return value.to(dtype)

    def bits(self, value: Value) -> Value:
        return _word(value) & (1 << value.dtype.bits) - 1

    def from_bits(self, word: Value, dtype: DType) -> Value:
        return word.view(dtype)

    def split(self, value: Value) -> Sequence[Value]:
        return [word.view(u32) for word in held(value).words]

    def join(self, low: Value, high: Value, dtype: DType) -> Value:
        return gcn.pack([low, high]).view(dtype)

    def narrow_pair(self, low: Value, high: Value, dtype: DType) -> Any:
        if dtype is bf16 and self.builder.target.name == "gfx950":
            return fitted("v_cvt_pk_bf16_f32", low, high, out=u32)
        return gcn.pack([low.to(dtype), high.to(dtype)]).view(u32)

    def widen_pair(self, word: Value) -> Sequence[Value]:
        return [emit("v_cvt_f32_f16", half, out=f32) for half in (word, word >> 16)]

    def select(self, condition: Value, chosen: Number, other: Number, dtype: DType) -> Value:
        return choose(condition, chosen, other, dtype)

    def extreme(self, which: str, first: Number, second: Number, dtype: DType) -> Value:
        return (gcn.minimum if which == "min" else gcn.maximum)(first, second)

    def fma(self, first: Number, second: Number, third: Number, dtype: DType) -> Value:
        return gcn.fma(first, second, third)

    def high_product(self, first: Number, second: Number, dtype: DType) -> Any:
        unit = "s" if is_scalar(first) and is_scalar(second) else "v"
        return fitted(
            f"{unit}_mul_hi_{suffix(dtype)}", source(first, dtype), source(second, dtype), out=dtype
        )

    def shift(self, symbol: str, value: Value, count: Value) -> Value:
        # The hardware reads only the low bits of the count.
        dtype = value.dtype
        if symbol == ">>" and dtype.family == "signed":
            return value >> gcn.minimum(count, dtype.bits - 1)
        return choose(count < dtype.bits, self.builder.operate(symbol, value, count), 0, dtype)

    def divides(self, dtype: DType) -> bool:
        return dtype.bits == 32

    def whole(self, rounding: str, value: Value) -> Any:
        return fitted(f"v_{rounding.replace('rint', 'rndne')}_{value.dtype}", value, out=value.dtype)

    def sqrt(self, value: Value) -> Value:
        # Small numbers are scaled up, since the estimates and the residues would lose them.
        dtype = value.dtype
        least, scale = (2.0**-96, 2.0**16) if dtype is f32 else (2.0**-767, 2.0**128)
        is_small = value < least
        scaled = held(value * choose(is_small, scale * scale, 1.0, dtype))
        root = self._root_f32(scaled) if dtype is f32 else self._root_f64(scaled)
        is_own_root = (scaled == 0.0) | (scaled == math.inf)
        return choose(is_own_root, scaled, root * choose(is_small, 1 / scale, 1.0, dtype), dtype)

    def _root_f32(self, value: Value) -> Value:
        """The estimate is within one unit, so the root is it or one of its neighbours."""
        root = gcn.fast.sqrt(value)
        below, above = (root.view(u32) - 1).view(f32), (root.view(u32) + 1).view(f32)
        chosen = choose(gcn.fma(-below, root, value) <= 0.0, below, root, f32)
        return choose(gcn.fma(-above, root, value) > 0.0, above, chosen, f32)

    def _root_f64(self, value: Value) -> Value:
        """Goldschmidt's iteration, and two corrections by the residue."""
        estimate = fitted("v_rsq_f64", value, out=f64)
        root, half = value * estimate, estimate * 0.5
        error = gcn.fma(-half, root, 0.5)
        root, half = gcn.fma(root, error, root), gcn.fma(half, error, half)
        for _ in range(2):
            root = gcn.fma(gcn.fma(-root, root, value), half, root)
        return held(root)

    def approximate(self, name: str, value: Value) -> Any:
        return getattr(gcn.fast, name)(value)

    def count_bits(self, name: str, word: Value) -> Any:
        if name == "popcount":
            return fitted("v_bcnt_u32_b32", word, 0, out=u32)
        return gcn.minimum(fitted("v_ffbh_u32", word, out=u32), 32)

    def pointer(self, address: Value, element: DType, space: str) -> Pointer:
        return gcn.Ptr(held(address), element, space)

    def advance(self, pointer: Pointer, index: Value, most: int | None) -> Pointer:
        if most is not None and most in u32.integers:
            # A small unsigned index lets the base stay in SGPRs.
            index = held(index).view(u32)[0]
            index.most = most
        return pointer + index

    def shared(self, dtype: DType, count: int | None, align: int) -> Pointer:
        return gcn.shared(dtype, count, align=align)

    def _flags(self, pointer: Pointer, cache: str | None) -> dict[str, Any]:
        policy = {"once": "streaming", "l2": "coherent"}.get(cache or "", cache or "")
        flags = _POLICIES[self.builder.target.name].get(policy, ()) if pointer.space == "global" else ()
        return dict.fromkeys(flags, True)

    def load(self, pointer: Pointer, count: int, cache: str | None) -> list[Value]:
        is_uniform = pointer.space == "global" and pointer.lanes is None and is_scalar(pointer.base)
        if cache == "read_only" and is_uniform and pointer.element.size >= 4:
            return list(pointer.load(count, scalar=True))
        return list(pointer.load(count, **self._flags(pointer, cache)))

    def store(self, pointer: Pointer, values: Sequence[Value], cache: str | None) -> None:
        if len(values) == 1 and pointer.element.size < 4:
            values = [_word(values[0]).view(b32)]
        pointer.store(list(values), **self._flags(pointer, cache))

    def has_atomic(self, op: str, pointer: Pointer) -> bool:
        element = pointer.element
        if element.is_float:
            return op == "add" and (element is f32 or (element is f64 and not self.builder.is_rdna))
        return bool(element.bits >= 32)

    def atomic(self, op: str, pointer: Pointer, operands: Sequence[Value], returns: bool) -> Any:
        element, is_rdna = pointer.element, self.builder.is_rdna
        data = [gcn.to_vgpr(each) for each in operands]
        returns = returns or op in ("exchange", "cas")
        out = element if returns else None
        if pointer.space == "shared":
            name = {"exchange": "wrxchg", "cas": "cmpstore" if is_rdna else "cmpst"}.get(op, op)
            is_typed = op in ("min", "max") or element.is_float
            kind = suffix(element) if is_typed else f"{'u' if op == 'add' else 'b'}{element.bits}"
            opcode = f"ds_{name}{'_rtn' * returns}_{kind}"
            return pointer.access(Op(opcode), *(data[::-1] if is_rdna else data), out=out)
        name = {"exchange": "swap", "cas": "cmpswap"}.get(op, op)
        if op in ("min", "max"):
            name = element.name[0] + op
        name += f"_{element}" if element.is_float else "_x2" * (element.bits == 64)
        flags = self._flags(pointer, "returning" if returns else None)
        return pointer.access(Op(f"global_atomic_{name}"), gcn.pack(data[::-1]), out=out, **flags)

    def barrier(self) -> None:
        gcn.barrier()

    def warp_barrier(self, width: int) -> None:
        # A wave's lanes run in step, so only its accesses to memory need an order.
        gcn.fence("workgroup")

    def fence(self, scope: str) -> None:
        gcn.fence(_SCOPES[scope])

    def shuffle(self, mode: str, word: Value, lane: Value | int, width: int) -> Value:
        if mode == "xor":
            return gcn.shuffle_xor(word, lane)
        own = gcn.lane_id()
        if mode == "index":
            return gcn.shuffle(word, (own & self.warp_size - width) | lane)
        within = own & width - 1
        moved, fits = (own - lane, within >= lane) if mode == "up" else (own + lane, within + lane < width)
        return gcn.shuffle(word, choose(fits, moved, own, u32))

    def partner(self, word: Value, distance: int, width: int) -> Any:
        if distance in _MIRRORS:
            mirror: dict[str, Any] = {_MIRRORS[distance]: True}
            return emit("v_mov_b32", gcn.to_vgpr(word), bound_ctrl=1, out=u32, **mirror)
        return gcn.shuffle_xor(word, distance)

    def reduce_warp(self, value: Value, op: str) -> Value:
        return gcn.wave_reduce(value, op)

    def ballot(self, condition: Value) -> Value:
        return gcn.ballot(condition)

    def trap(self) -> None:
        emit("s_trap", 2)


def _word(value: Value) -> Value:
    """The whole register that holds a narrow value."""
    register = held(value)
    return gcn.Register(u32, register.place, register.scope, register.origin)


def _word_like(dtype: DType) -> DType:
    return gcn.s32 if dtype.family == "signed" else u32
