"""The multipliers that use tensor cores, and the choice of one for a GPU."""

from __future__ import annotations

from typing import Any, NamedTuple

from asmgen import DType, Target, gcn, lang, ptx, tile
from asmgen.kernels.common.block_products.multipliers import Multiplier, Scalars, Sums
from asmgen.kernels.common.outer_products import add_squares
from asmgen.lang import f16, f32, u32

_WARP = 32
_WARPGROUP, _WARPGROUP_ROWS = 128, 64


class _Cores(Multiplier):
    """For 16-bit floats. Each warp has a rectangle of the sums."""

    team = 4
    lanes = _WARP

    @property
    def _warp_columns(self) -> int:
        return self.rows * self.columns // (self.threads // self.lanes * self.warp_rows)

    @lang.func
    def _corner(self) -> tuple[Any, Any]:
        across, down = divmod(lang.thread_id.x // self.lanes, self.rows // self.warp_rows)
        return down * self.warp_rows, across * self._warp_columns


class Warps(_Cores):
    """NVIDIA's `mma.sync`."""

    run = 2

    @lang.func
    def own(self) -> tuple[list[Any], list[Any]]:
        (top, left), lane = self._corner(), lang.thread_id.x % _WARP
        top, left = top + lane // 4, left + lane % 4 * 2
        rows = [top + band for band in lang.unroll(0, self.warp_rows, 8)]
        return rows, [left + each for each in self.offsets]

    @lang.func
    def add(self, sums: Sums, a: Any, b: Any) -> Sums:
        (top, left), lane = self._corner(), lang.thread_id.x % _WARP
        # ldmatrix reads four squares of 8 × 8, and eight lanes point at the lines of each.
        line, half = lane % 16, lane // 16 * 8
        first_a, first_b = a.at(top + line, half), b.at(line, left + half)
        down, across = b.strides
        if not self.crosswise:
            first_b, down, across = b.at(left + half + lane % 8, lane & 8), across, down
        held = [
            [upper[at : at + 2] + lower[at : at + 2] for at in lang.unroll(0, len(upper), 2)]
            for upper, lower in zip(sums[::2], sums[1::2], strict=True)
        ]
        rows, columns = [[*lang.unroll(0, side, 16)] for side in (self.warp_rows, self._warp_columns)]
        for k in lang.unroll(0, self.depth, 16):
            lefts = [_squares(first_a + (row * a.strides[0] + k)) for row in rows]
            rights = [_squares(first_b + (k * down + column * across), self.crosswise) for column in columns]
            add_squares(held, self.dtype, lefts, rights)
        return [[each for band in bands for each in band[at : at + 2]] for bands in held for at in (0, 2)]


def _squares(pointer: Any, turned: bool = False) -> Any:
    load = ptx.ops.ldmatrix.sync.aligned.m8n8.x4
    return (load.trans if turned else load).shared.b16(pointer, out=[ptx.b32] * 4)


class _Swizzled(NamedTuple):
    shared: tile.SharedTile

    @lang.func
    def at(self, line: Any, place: Any) -> Any:
        return self.shared.element(u32(line), u32(place))


class Warpgroups(Warps):
    """Hopper's `wgmma`, with a warpgroup for each 64 rows. It takes no crosswise tile."""

    alignment = 1024

    def pitch(self, length: int) -> int:
        return length

    @lang.func
    def tile(self, start: Any, lines: int, length: int) -> Any:
        shape = (lines, length)
        return _Swizzled(tile.SharedTile(tile.Tile(self.dtype, shape), start.cast(ptx.b8), shape))

    def publish(self) -> None:
        # The tensor cores read through the async proxy, which a barrier alone does not order.
        ptx.ops.fence.proxy.async_.shared__cta()

    @lang.func
    def add(self, sums: Sums, a: Any, b: Any) -> Sums:
        shape = (self.depth, self.columns)
        right = tile.SharedTile(tile.Tile(self.dtype, shape, column_major=True), b.shared.start, shape)
        own = tile.Accumulator(f32, _WARPGROUP_ROWS, self.columns, cleared=False)
        order = [(at // 2 % 2, at // 4 * 2 + at % 2) for at in lang.unroll(len(own.registers))]
        for register, (row, column) in zip(own.registers, order, strict=True):
            register.set(sums[row][column])
        own.mma(a.shared.part(u32(lang.thread_id.x // _WARPGROUP), rows=_WARPGROUP_ROWS), right)
        own.wait()
        found = dict(zip(order, own.registers, strict=True))
        return [[found[row, column].frozen() for column in lang.unroll(len(sums[0]))] for row in (0, 1)]


class Waves(_Cores):
    """CDNA's MFMA, transposed so that a lane has a run of a row. It takes no crosswise tile."""

    run = 4
    lanes = 64

    @lang.func
    def own(self) -> tuple[list[Any], list[Any]]:
        (top, left), (quarter, line) = self._corner(), divmod(lang.lane_id(), 16)
        rows = [top + line + band for band in lang.unroll(0, self.warp_rows, 16)]
        return rows, [left + quarter * self.run + each for each in self.offsets]

    @lang.func
    def add(self, sums: Sums, a: Any, b: Any) -> Sums:
        (top, left), (quarter, line) = self._corner(), divmod(lang.lane_id(), 16)
        spelt = (
            f"_{self.dtype}" if lang.target().name != "gfx90a" else "f16" if self.dtype is f16 else "bf16_1k"
        )
        multiply = getattr(gcn.ops, f"v_mfma_f32_16x16x16{spelt}")

        def packs(tile: Any, first: Any, lines: int) -> list[Any]:
            """One pack serves two products, as the order of the terms is free."""
            start = tile.at(first + line, quarter * self.pack)
            return [
                lang.load((start + at * tile.strides[0]).cast(u32), 4) for at in lang.unroll(0, lines, 16)
            ]

        sums, lefts = [list(row) for row in sums], packs(a, top, self.warp_rows)
        for band, right in enumerate(packs(b, left, self._warp_columns)):
            for row, words in zip(sums, lefts, strict=True):
                held = row[4 * band : 4 * band + 4]
                for half in (0, 2):
                    held = multiply(right[half : half + 2], words[half : half + 2], held)
                row[4 * band : 4 * band + 4] = [held[at].view(f32) for at in lang.unroll(4)]
        return sums


def copies_asynchronously(target: Target) -> bool:
    return "sm_80" in target.provides


def general_multiplier(
    target: Target, dtype: DType, rows: int, columns: int, threads: int, warp_rows: int = 16
) -> Multiplier:
    """One that can be made crosswise, and whose teams are neighbours. Older GPUs have less shared memory."""
    is_recent = copies_asynchronously(target) and dtype is not f32
    kind = Warps if is_recent or (target.dialect == "ptx" and dtype is f16) else Scalars
    return kind(dtype, rows, columns, (128 if is_recent else 64) // dtype.size, threads, warp_rows)


def fastest_multiplier(target: Target, dtype: DType, rows: int, columns: int) -> Multiplier:
    threads = max(rows // _WARPGROUP_ROWS, 1) * _WARPGROUP
    unit = general_multiplier(target, dtype, rows, columns, threads, warp_rows=32)
    if dtype is not f32 and "sm_90a" in target.provides and rows >= _WARPGROUP_ROWS:
        return Warpgroups(dtype, rows, columns, unit.depth, threads)
    if dtype is not f32 and target.lanes == Waves.lanes:
        return Waves(dtype, rows, columns, unit.depth, threads, unit.warp_rows)
    return unit
