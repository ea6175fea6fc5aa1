"""Scans and reductions, by DPP.

Each runs in the whole wave, with the operation's identity in the lanes that were inactive. So they are right
under any EXEC mask, and in a last wave that is not full.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from asmgen.build import Value, when
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, f16, f32, f64
from asmgen.core.spelling import one_of
from asmgen.gcn.dsl.conditions import choose, common_type, maximum, minimum, suffix
from asmgen.gcn.dsl.emission import emit
from asmgen.gcn.dsl.ids import lane_id, most_waves, wave_count, wave_id
from asmgen.gcn.dsl.lanes import by_word, read_lane, whole_wave
from asmgen.gcn.dsl.moves import held, to_vgpr
from asmgen.gcn.dsl.ordering import barrier
from asmgen.gcn.dsl.registers import Register, Var
from asmgen.gcn.dsl.storage import shared, var
from asmgen.gcn.dsl.stream import stream

_ARITHMETIC: dict[str, Callable[[Value, Value], Value]] = {
    "add": operator.add,
    "mul": operator.mul,
    "min": minimum,
    "max": maximum,
}
_OPERATIONS = _ARITHMETIC | {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
_ROW = 16
_ODD_ROWS, _HIGH_ROWS = 0xA, 0xC
_OWN_LANE = [0, 1, 2, 3]


def wave_scan(value: Value, op: str = "add", *, exclusive: bool = False) -> Register:
    """`op` over the active lanes up to this one, or if `exclusive`, below it.

    `op` is add, mul, min, max, and, or or xor. Where there is nothing to combine, it gives its identity.
    """
    data = _checked(value, op)
    with whole_wave() as was_active:
        total = _scanned(choose(was_active, data, _identity(op, data.dtype), data.dtype), op)
        return _moved_up(total, op) if exclusive else total


def wave_reduce(value: Value, op: str = "add") -> Register:
    """`op` over the active lanes, in SGPRs. `op` is as for `wave_scan`."""
    return read_lane(wave_scan(value, op), stream().wave - 1)


def block_reduce(value: Value, op: str = "add") -> Register:
    """`op` over the work-group's active lanes, in SGPRs. It has barriers, so every wave must reach it."""
    total = wave_reduce(value, op)
    if most_waves() == 1:
        return total
    dtype, wave, waves = total.dtype, wave_id(), wave_count()
    totals = shared(dtype, most_waves())
    with whole_wave():
        lane = lane_id()
        with when(lane == 0):
            totals[wave] = total
        barrier()
        # Lanes past the last wave read its total, since no other place is sure to have been written.
        found = totals[minimum(lane, waves - 1)]
        gathered = _scanned(choose(lane < waves, found, _identity(op, dtype), dtype), op)
        # In a loop, a fast wave would otherwise write its next total before a slow one has read this.
        barrier()
    return read_lane(gathered, stream().wave - 1)


def _checked(value: Value, op: str) -> Register:
    data = held(value)
    dtype = common_type("a reduction", data)
    known = _ARITHMETIC if dtype.is_float else _OPERATIONS
    if not (dtype in (f16, f32, f64) or (dtype.is_integer and dtype.bits >= 32)):
        cure = "convert it with .to(dtype), or say what its bits are with .view(dtype)"
        raise mistake("operand-type", f"a {dtype} can't be reduced", cure)
    if op not in known:
        raise mistake(
            "operand-type", f"the operation on a {dtype} is {one_of(known, len(known))}, not {op!r}"
        )
    return to_vgpr(data)


def _identity(op: str, dtype: DType) -> float:
    if dtype.is_float:
        return {"mul": 1, "min": math.inf, "max": -math.inf}.get(op, 0)
    least, most = dtype.integers[0], dtype.integers[-1]
    return {"mul": 1, "min": most, "max": least, "and": least | most}.get(op, 0)


def _scanned(data: Register, op: str) -> Register:
    """The inclusive scan of a wave whose lanes are all active."""
    builder, total = stream(), var(data)
    for distance in (1, 2, 4, 8):
        _fold(total, total, op, row_shr=distance)
    if not builder.is_rdna:
        _fold(total, total, op, row_bcast=15, row_mask=_ODD_ROWS)
        _fold(total, total, op, row_bcast=31, row_mask=_HIGH_ROWS)
        return total.frozen()
    other_row = by_word(total, lambda word, part: emit("v_permlanex16_b32", word, -1, -1, out=part))
    _fold(total, other_row, op, quad_perm=_OWN_LANE, row_mask=_ODD_ROWS)
    if builder.wave == 64:
        _fold(total, to_vgpr(read_lane(total, 31)), op, quad_perm=_OWN_LANE, row_mask=_HIGH_ROWS)
    return total.frozen()


def _fold(total: Var, source: Register, op: str, **control: Any) -> None:
    """Combine `total` with `source` from the lane that the DPP `control` picks, where it picks one."""
    dtype = total.dtype
    if dtype.bits == 32 and (op != "mul" or dtype is f32):
        kind = (
            "b32" if op not in _ARITHMETIC else "u32" if op == "add" and dtype.is_integer else suffix(dtype)
        )
        emit(f"v_{op}_{kind}", source, total, out=total, **control)
    else:
        total.set(_OPERATIONS[op](_fetched(source, op, **control), total))


def _fetched(source: Register, op: str, **control: Any) -> Var:
    result = var(source.dtype, _identity(op, source.dtype))
    for word, part in zip(source.words, result.words, strict=True):
        emit("v_mov_b32", word, out=part, **control)
    return result


def _moved_up(total: Register, op: str) -> Register:
    builder = stream()
    if not builder.is_rdna:
        return _fetched(total, op, wave_shr=1).frozen()
    result = _fetched(total, op, row_shr=1)
    for first in range(_ROW, builder.wave, _ROW):
        for word, part in zip(read_lane(total, first - 1).words, result.words, strict=True):
            emit("v_writelane_b32", word, first, out=part)
    return result.frozen()
