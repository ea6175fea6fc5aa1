"""A side of a product, held in one wave's registers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from asmgen import gcn
from asmgen.build.context import current, mistake
from asmgen.core.dtypes import DType
from asmgen.gcn import Register, b32, bf16, f16, f32, ops
from asmgen.tile.amd.accumulator import Accumulator
from asmgen.tile.amd.digits import COLUMN, ROW, Digit, Digits, fragment, places
from asmgen.tile.amd.layout import PIECE
from asmgen.tile.amd.products import RUN, SIDE, dealt_columns, instructions, lane_groups
from asmgen.tile.amd.rounding import packed
from asmgen.tile.amd.shared import SharedTile
from asmgen.tile.elements import require_like

_TRANSPOSED_RUN = 4


class RegisterOperand:
    """`rows` × `columns` elements, for the left or the right `side` of `Accumulator.mma`.

    `registers` has a tuple for each 16 rows of a left operand, or 16 columns of a right one. `layout` says
    which element each of their parts is, from the low bits of the first on. Along K, a lane has runs of 16
    bytes.
    """

    def __init__(
        self, dtype: DType, rows: int, columns: int, side: Literal["left", "right"] = "left"
    ) -> None:
        if side not in ("left", "right"):
            raise mistake("tile", f'an operand\'s side is "left" or "right", not {side!r}')
        self.dtype, self.shape, self.side = dtype, (rows, columns), side
        self._k_axis = k_axis = COLUMN if side == "left" else ROW
        product, run = instructions(dtype, dtype)[-1].product, PIECE // dtype.size
        # WMMA wants all of K in each group of 16 lanes, and MFMA a part.
        groups = 1 if product.family == "wmma" else lane_groups()
        grains = [SIDE if side == "left" else RUN * lane_groups()] * 2
        grains[k_axis] = max(run * groups, product.k)
        if min(rows, columns) < 1 or rows % grains[ROW] or columns % grains[COLUMN]:
            message = f"a {side} operand can't be {rows} × {columns} of {dtype}"
            raise mistake(
                "tile", message, f"it has a multiple of {grains[ROW]} rows, and of {grains[COLUMN]} columns"
            )
        by_rows = (Digit(SIDE, ROW),), (Digit(rows // SIDE, ROW, SIDE),)
        self._across, self._blocks = by_rows if side == "left" else dealt_columns(product, columns)
        self._groups = Digit(lane_groups(), k_axis, run * (groups > 1))
        self._runs = Digit(self.shape[k_axis] // (run * groups), k_axis, run * groups)
        elements = (Digit(run, k_axis), self._runs, *self._blocks)
        self.lanes = (*self._across, self._groups)
        self.layout = fragment(self.shape, self.lanes, elements)
        words = self._runs.count * PIECE // 4
        self.registers = [gcn.var(b32, count=words, name=side) for _ in places(self._blocks)]

    def load(self, source: SharedTile) -> None:
        """Become a tile in LDS. One whose lines don't run along K takes several times as many reads."""
        require_like(self, source.shape, source.tile.dtype, self.dtype)
        is_along_k = source.tile.column_major == (self.side == "right")
        for piece, row, column in self.pieces():
            if is_along_k:
                source.lane_element(self.lanes, row, column).access(ops.ds_read_b128, out=piece)
            elif self.dtype.bits == 16 and current().target.name == "gfx950":
                self._read_transposed(source, piece, row, column)
            elif self.dtype.bits > 8:
                run = places((Digit(PIECE // self.dtype.size, self._k_axis),))
                parts = [source.lane_element(self.lanes, row + down, column + on).load() for down, on in run]
                piece.set(gcn.pack(list(parts)).view(b32))
            else:
                cure = "give the tile the other order, and its transfer will transpose it"
                raise mistake("tile", f"the lines of a tile of {self.dtype} must run along K", cure)

    def convert(self, sums: Accumulator, *, quick: bool = False) -> None:
        """Become `sums`, rounded to nearest. With MFMA, no element changes lanes.

        If `quick`, a tie may go away from zero, which saves two thirds of the work for bf16 before gfx950.
        """
        if self.side != "left" or self.dtype not in (f16, bf16):
            raise mistake(
                "tile", f"sums become a left operand of f16 or bf16, not a {self.side} one of {self.dtype}"
            )
        require_like(self, sums.shape, sums.dtype, f32)
        runs = (
            packed(sums.registers[at : at + RUN], self.dtype, quick)
            for at in range(0, len(sums.registers), RUN)
        )
        pieces = iter(self.pieces())
        for run in runs:
            for part in [run] if self._groups.stride else _from_both_groups(run):
                next(pieces)[0].set(part)

    def part(self, index: int, *, columns: int) -> RegisterOperand:
        """Number `index` of a left operand's parts that have so many `columns`, in the same registers."""
        if self.side != "left" or self.shape[1] % columns or index not in range(self.shape[1] // columns):
            raise mistake(
                "tile", f"this {self.side} {self.shape} operand has no part {index} of {columns} columns"
            )
        part = RegisterOperand(self.dtype, self.shape[0], columns)
        words = len(part.registers[0])
        part.registers = [each[index * words : (index + 1) * words] for each in self.registers]
        return part

    def pieces(self) -> Iterator[tuple[gcn.Var, int, int]]:
        """Each run of 16 bytes, with its place in lane 0."""
        for register, (row, column) in zip(self.registers, places(self._blocks), strict=True):
            for index, (down, across) in enumerate(places((self._runs,))):
                yield register[4 * index : 4 * index + 4], row + down, column + across

    def _read_transposed(self, source: SharedTile, piece: gcn.Var, row: int, column: int) -> None:
        """16 lanes each name 4 elements of one of 4 lines, and each gets an element of all those lines."""
        quads: Digits = self._across[1:] or (Digit(SIDE // _TRANSPOSED_RUN, ROW, _TRANSPOSED_RUN),)
        lanes = (*quads, Digit(_TRANSPOSED_RUN, self._k_axis), self._groups)
        for half, (down, across) in enumerate(places((Digit(2, self._k_axis, _TRANSPOSED_RUN),))):
            pointer = source.lane_element(lanes, row + down, column + across)
            pointer.access(ops.ds_read_b64_tr_b16, out=piece[2 * half : 2 * half + 2])


def _from_both_groups(own: Register) -> list[Register]:
    """What the first group of 16 lanes has in `own`, and what the second has."""
    is_first = gcn.lane_id() < SIDE
    pairs = [(word, gcn.shuffle_xor(word, SIDE)) for word in own]
    return [gcn.pack([gcn.select(is_first, *pair[::step]) for pair in pairs]) for step in (1, -1)]
