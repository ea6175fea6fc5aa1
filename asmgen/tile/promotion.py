"""Sums FP8 products in true f32, which the tensor cores do not: they keep only 14 bits of a sum."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.ptx import Ptr, f32, laneid, ops
from asmgen.tile.accumulator import Accumulator
from asmgen.tile.block_scales import ThreadScales
from asmgen.tile.shared import Index, SharedTile
from asmgen.tile.sizes import SLAB_ROWS

_DEPTH = 128

Key = tuple[int, ...]
"""Which of each kind of scale a sum is multiplied by. Sums with the same key share a *factor*."""


class Promotion:
    """Makes `sums` from zero, as the total of products 128 deep, which the tensor cores sum alone.

    Each product is made a *piece* at a time, 64 rows by `columns`, in a partial accumulator. A warpgroup
    then adds that to `sums` with ordinary instructions, while another warpgroup has the tensor cores.

    Each 128 of K is multiplied by its own of each of the `scales`.
    """

    def __init__(self, sums: Accumulator, columns: int, scales: Sequence[ThreadScales] = ()) -> None:
        if sums.dtype is not f32 or columns < 1 or sums.shape[1] % columns:
            message = f"{sums.shape} sums of {sums.dtype} can't be promoted {columns} columns at a time"
            raise mistake("tile", message, "they must be f32, and a whole number of pieces wide")
        self._sums, self._partial = sums, type(sums)(f32, SLAB_ROWS, columns)
        slabs, bands = range(sums.shape[0] // SLAB_ROWS), range(sums.shape[1] // columns)
        self._pieces, self._scales = [*itertools.product(slabs, bands)], scales
        keys: list[Key] = [*zip(*(each.places for each in scales), strict=True)] or [()] * len(sums.registers)
        self._keys = [keys[first : first + columns // 2] for first in range(0, len(keys), columns // 2)]
        self._last_factors = {key: ptx.var(f32, 0) for key in dict.fromkeys(self._keys[-1]) if key}
        for piece in range(len(self._pieces)):
            # Outside a loop, ptxas 13.0 takes `0 + partial` after one product for the same after the next,
            # and drops the first product. It can't tell that these zeros are equal.
            zero = ops.shfl.sync.idx.b32(laneid ^ piece, piece, 31, -1, out=f32)
            for total in self._totals(piece):
                total.set(zero)

    def add(self, a: SharedTile, b: SharedTile, slot: Index = 0) -> None:
        """Add `a @ b`, with the scales in that `slot` of their ring. All have been read on return.

        The last piece joins the sums only in the next call, so that the tiles can be given back first.
        """
        if a.shape[1] % _DEPTH:
            raise mistake("tile", f"products are promoted {_DEPTH} deep, and a is {a.shape[1]} deep")
        blocks = a.shape[1] // _DEPTH
        for block in range(blocks):
            scales = [each.of(slot, block) for each in self._scales]
            self._add_block(a.part(block, columns=_DEPTH), b.part(block, rows=_DEPTH), scales)
            if scales and block == blocks - 1:
                # The scales' fence costs nothing while the last piece is being made.
                ops.fence.proxy.async_.shared__cta()
            self._partial.wait()

    def finish(self) -> None:
        """Complete the sums, after the last `add`."""
        self._promote(-1, self._last_factors)

    def _add_block(self, a: SharedTile, b: SharedTile, scales: Sequence[Ptr[Any]]) -> None:
        """Add every piece but the last, which is only started."""
        factors = {
            key: functools.reduce(operator.mul, map(operator.getitem, scales, key))
            for key in dict.fromkeys(itertools.chain(*self._keys))
            if key
        }
        for index, (slab, band) in enumerate(self._pieces):
            if index:
                self._partial.wait()
            self._promote(index - 1, factors if index else self._last_factors)
            right = b.part(band, columns=self._partial.shape[1])
            self._partial.mma(a.part(slab, rows=SLAB_ROWS), right, accumulate=False)
        for key, factor in self._last_factors.items():
            factor.set(factors[key])

    def _totals(self, piece: int) -> Sequence[ptx.Var]:
        count = len(self._partial.registers)
        return self._sums.registers[piece % len(self._pieces) * count :][:count]

    def _promote(self, piece: int, factors: dict[Key, Any]) -> None:
        totals, keys = self._totals(piece), self._keys[piece]
        for total, part, key in zip(totals, self._partial.registers, keys, strict=True):
            if key:
                ops.fma.rn.f32(part, factors[key], total, out=total)
            else:
                ops.add.rn.f32(part, total, out=total)
