"""Dropout whose mask depends only on a seed and on each element's row and column."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import Any

from asmgen import gcn
from asmgen.build.context import mistake
from asmgen.core.philox import KEY_STEPS, MULTIPLIERS, scramble
from asmgen.gcn import Value, ops, u32, u64
from asmgen.tile.amd.accumulator import Accumulator
from asmgen.tile.amd.digits import own_place, plus
from asmgen.tile.amd.maths import require_f32, row_indices
from asmgen.tile.amd.matrix import Index
from asmgen.tile.elements import row_places

_NUMBERS = 4


def dropout(tile: Accumulator, probability: float, seed: Index, corner: Sequence[Index] = (0, 0)) -> None:
    """Zero each element with this `probability`, and scale the others so that the mean stays.

    The tile is the part of a matrix from `corner` on, whose column must be a multiple of 4. That and `seed`
    have 32 or 64 bits. The mask is Philox4x32-10's, with the seed as its key and (column // 4, row) as its
    counter, so the same seed gives the same one however the matrix is cut, and on every target.
    """
    require_f32(tile, "dropout")
    if not isinstance(probability, Real) or not 0 <= probability <= 1:
        raise mistake("tile", f"a probability is a Python number from 0 to 1, not {probability!r}")
    if isinstance(corner[1], int) and corner[1] % _NUMBERS:
        raise mistake("tile", f"dropout starts at a column that is a multiple of 4, unlike {corner[1]}")
    if probability == 1:
        for register in tile.registers:
            register.set(0.0)
        return
    least, scale = gcn.to_sgpr(min(round(probability * 2**32), 2**32 - 1)), 1 / (1 - probability)
    keys, (top, left) = _halves(_wide(seed)), map(_wide, corner)
    rows = [_halves(top + row.to(u64)) for row in row_indices(tile)]
    first, places = (left + own_place(tile.lanes)[1].to(u64)) // _NUMBERS, row_places(tile)
    for at in range(0, len(tile.registers), _NUMBERS):
        quad = plus(first, tile.layout.element(0, at)[1] // _NUMBERS)
        numbers = _philox((*_halves(quad), *rows[places[at]]), keys)
        for register, number in zip(tile.registers[at : at + _NUMBERS], numbers, strict=True):
            register.set(gcn.select(number >= least.view(u32), register * scale, 0.0))


def _philox(counter: Sequence[Value], keys: Sequence[Value]) -> Sequence[Value]:
    multipliers = [gcn.hoisted(gcn.to_sgpr, each).view(u32) for each in MULTIPLIERS]

    def key_after(_: object, count: int) -> list[Value]:
        return [gcn.hoisted(_stepped, *each, count) for each in zip(keys, KEY_STEPS, strict=True)]

    return scramble(counter, keys, key_after, multipliers, ops.v_mul_hi_u32)


def _stepped(key: Value, step: int, count: int) -> Any:
    return plus(key, step * count % 2**32)


def _wide(number: Index) -> Value:
    return number.to(u64) if isinstance(number, Value) else gcn.var(u64, number, file="s").frozen()


def _halves(number: Any) -> list[Value]:
    return list(number.view(u32))
