"""Work across the lanes of a wave: masks, reads of one lane, shuffles and transposes."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Iterator, Sequence

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, pred, u32, u64
from asmgen.gcn.dsl.conditions import choose, common_type, mask_of
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.ids import count_below, lane_id, wave_size
from asmgen.gcn.dsl.moves import copied, held, is_scalar, to_vgpr, words
from asmgen.gcn.dsl.registers import Register, Var, m0
from asmgen.gcn.dsl.stream import stream

_QUAD = 4
_HALF = 32
_SWIZZLE_KEEP, _SWIZZLE_XOR = 0x1F, 10
"""A swizzle's offset has a mask of the bits to keep, and from this bit on, one of those to flip."""


def ballot(condition: Value | bool) -> Register:
    """A bit for each active lane in which `condition` holds: a u64 in SGPRs, or in wave32 a u32."""
    builder = stream()
    mask: Register = emit(builder.for_masks("s_and"), mask_of(condition), builder.exec, out=_mask_type())
    return mask


def active_mask() -> Register:
    """EXEC as it is now: a u64 in SGPRs, or in wave32 a u32."""
    builder = stream()
    mask: Register = emit(builder.for_masks("s_mov"), builder.exec, out=_mask_type())
    return mask


def active_count(condition: Value | bool = True) -> Register:
    """How many lanes are active, or in how many of them `condition` holds."""
    mask = stream().exec if condition is True else ballot(condition)
    count: Register = emit(stream().for_masks("s_bcnt1_i32"), mask, out=u32)
    count.most = wave_size()
    return count


def active_rank(condition: Value | bool = True) -> Register:
    """As `active_count`, of the lanes below this one. It gives the lanes that pass places with no gaps."""
    halves = (stream().exec if condition is True else ballot(condition)).words
    return count_below(halves[0], halves[-1])


def any_(condition: Value | bool) -> Value:
    """Whether `condition` holds in any active lane. All lanes agree on that."""
    return ballot(condition) != 0


def all_(condition: Value | bool) -> Value:
    """Whether `condition` holds in every active lane. All lanes agree on that."""
    return ballot(condition) == active_mask()


@contextlib.contextmanager
def whole_wave() -> Iterator[Register]:
    """A `with` block in which every lane is active. It gives the condition of having been so before."""
    builder = stream()
    before = emit(builder.for_masks("s_or_saveexec"), -1, out=pred)
    builder.body.widened.append(builder.body.scopes[-1])
    try:
        yield before
    finally:
        builder.body.widened.pop()
    emit(builder.for_masks("s_mov"), before, out=builder.exec)


def read_lane(value: Value, lane: Value | int) -> Register:
    """`value` as one lane has it, in SGPRs. `lane` is a number, or in an SGPR."""
    data = to_vgpr(held(value))
    result = stream().fresh(data.dtype, "s", data.place.size)
    for word, part in zip(data.words, result.words, strict=True):
        emit("v_readlane_b32", word, _one_lane(lane), out=part)
    return result.frozen()


def write_lane(value: Value, lane: Value | int, scalar: Value | float) -> Register:
    """`value`, but with `scalar` in one lane. `lane` and `scalar` are numbers, or in SGPRs."""
    builder, dtype, lane = stream(), common_type("write_lane", value, scalar), _one_lane(lane)
    result = _assignable(copied(value, "v"))
    sources = words(scalar if isinstance(scalar, Value) else copied(scalar, "s", dtype), dtype)
    if isinstance(lane, Value) and not builder.is_rdna:
        # CDNA reads two scalars only if one is m0.
        lane = emit("s_mov_b32", lane, out=m0)
    for word, part in zip(sources, result.words, strict=True):
        emit("v_writelane_b32", word, lane, out=part)
    return result.frozen()


def shuffle(value: Value, lane: Value | int) -> Register:
    """`value` as `lane` has it, which each lane chooses for itself. That lane must be active."""
    builder, data = stream(), to_vgpr(held(value))
    source = lane.to(u32) if isinstance(lane, Value) else _one_lane(lane)
    address = to_vgpr(source * 4)

    def pulled(register: Register) -> Register:
        return by_word(register, lambda word, part: emit("ds_bpermute_b32", address, word, out=part))

    if not (builder.is_rdna and builder.wave == 64):
        return pulled(data)
    # RDNA permutes each half of a wave64 apart, so the other half comes by way of a swap of the two.
    with whole_wave():
        far = pulled(by_word(data, lambda word, part: emit("v_permlane64_b32", word, out=part)))
    return choose((lane_id() ^ source) & _HALF != 0, far, pulled(data), data.dtype)


def shuffle_xor(value: Value, mask: Value | int) -> Register:
    """`value` as the lane has it whose number differs from this one's in the bits of `mask`."""
    data = to_vgpr(held(value))
    if isinstance(mask, Value) or _one_lane(mask) >= _HALF:
        return shuffle(data, lane_id() ^ (mask.to(u32) if isinstance(mask, Value) else mask))
    if mask < _QUAD:
        order = [lane ^ mask for lane in range(_QUAD)]
        return by_word(
            data, lambda word, part: emit("v_mov_b32", word, quad_perm=order, bound_ctrl=1, out=part)
        )
    pattern = _SWIZZLE_KEEP | mask << _SWIZZLE_XOR
    return by_word(data, lambda word, part: emit("ds_swizzle_b32", word, offset=pattern, out=part))


def shuffle_up(value: Value, distance: Value | int) -> Register:
    """`value` from the lane that is `distance` below. A lane that has none keeps its own."""
    return _shifted(value, distance, operator.sub)


def shuffle_down(value: Value, distance: Value | int) -> Register:
    """`value` from the lane that is `distance` above. A lane that has none keeps its own."""
    return _shifted(value, distance, operator.add)


def transpose(values: Sequence[Value] | Register, stride: int = 1) -> list[Register]:
    """Transpose each square that `n` values make across `n` lanes, which are `stride` apart.

    Afterwards, value `j` of a square's lane `i` is what value `i` of its lane `j` was. Both `n` and `stride`
    are powers of two, and all lanes of a square must be active.
    """
    rows = [to_vgpr(held(value)) for value in values]
    span = len(rows) * stride
    if type(stride) is not int or stride < 1 or span.bit_count() != 1 or span > wave_size():
        message = (
            f"{len(rows)} lanes, {stride!r} apart, are not a power of two within a wave of {wave_size()}"
        )
        raise mistake("shape", message)
    dtype, lane = common_type("transpose", *rows), lane_id()
    for bit in (1 << step for step in range(len(rows).bit_length() - 1)):
        is_upper = lane & bit * stride != 0
        for low in (index for index in range(len(rows)) if not index & bit):
            first, second = rows[low], rows[low | bit]
            got = shuffle_xor(choose(is_upper, first, second, dtype), bit * stride)
            rows[low], rows[low | bit] = (
                choose(is_upper, got, first, dtype),
                choose(is_upper, second, got, dtype),
            )
    return rows


def by_word(data: Register, act: Callable[[Register, Var], object]) -> Register:
    """New VGPRs like `data`, each of which `act` fills from its counterpart."""
    result = stream().fresh(data.dtype, "v", data.place.size)
    for word, part in zip(data.words, result.words, strict=True):
        act(word, part)
    return result.frozen()


def _shifted(value: Value, distance: Value | int, step: Callable[[Value, Value | int], Value]) -> Register:
    lane = lane_id()
    source = step(lane, distance.to(u32) if isinstance(distance, Value) else _one_lane(distance))
    return shuffle(value, choose(source < wave_size(), source, lane, u32))


def _assignable(register: Register) -> Var:
    return Var(register.dtype, register.place, register.scope, register.origin)


def _one_lane(lane: Value | int) -> Value | int:
    if isinstance(lane, Value) and not is_scalar(lane):
        cure = "gcn.shuffle lets each lane choose, and gcn.to_sgpr takes the choice of the first"
        raise mistake("operand-type", f"one lane is named for the whole wave, and {lane!r} may differ", cure)
    if not isinstance(lane, Value) and not (hasattr(lane, "__index__") and 0 <= lane < wave_size()):
        raise mistake(
            "immediate", f"the lanes of this wave are 0 to {wave_size() - 1}, and {lane!r} is not one"
        )
    return lane


def _mask_type() -> DType:
    return u64 if wave_size() == 64 else u32
