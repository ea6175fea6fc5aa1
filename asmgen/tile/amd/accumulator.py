"""A block of a product, held in one wave's registers."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from asmgen import gcn
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, f32, f64, s32
from asmgen.tile.amd.digits import COLUMN, ROW, Digit, fragment
from asmgen.tile.amd.products import RUN, SIDE, instructions, lane_groups
from asmgen.tile.elements import require_product

if TYPE_CHECKING:
    from asmgen.tile.amd.operand import RegisterOperand


class Accumulator:
    """`rows` × `columns` sums of one wave, which start at zero unless `cleared` is false.

    `layout` says which element each of `registers` is. A lane has one row in 16, and of that row runs of 8
    columns; the lanes that have the rest are 16 apart. With `file="a"` the sums are in AGPRs, which leaves
    the VGPRs free, but costs a move for each use other than by `mma`.
    """

    def __init__(
        self, dtype: DType, rows: int, columns: int, *, cleared: bool = True, file: Literal["v", "a"] = "v"
    ) -> None:
        span = RUN * lane_groups()
        if dtype not in (f32, s32, f64) or min(rows, columns) < 1 or rows % SIDE or columns % span:
            raise mistake(
                "tile",
                f"an accumulator can't be {rows} × {columns} of {dtype}",
                f"it holds f32, s32 or f64, in a multiple of {SIDE} rows and a multiple of {span} columns",
            )
        self.dtype = dtype
        self.shape = (rows, columns)
        self.lanes = Digit(SIDE, ROW), Digit(lane_groups(), COLUMN, RUN)
        elements = Digit(RUN, COLUMN), Digit(columns // span, COLUMN, span), Digit(rows // SIDE, ROW, SIDE)
        self.layout = fragment(self.shape, self.lanes, elements)
        count, initial = SIDE // lane_groups(), 0 if cleared else None
        self._blocks = [
            [gcn.var(dtype, initial, count=count, file=file, name="acc") for _ in range(columns // SIDE)]
            for _ in range(rows // SIDE)
        ]

    def part(self, index: int, *, columns: int) -> Accumulator:
        """Number `index` of the parts that have so many `columns`, in the same registers."""
        part, count = Accumulator(self.dtype, self.shape[0], columns, cleared=False), columns // SIDE
        if self.shape[1] % columns or index not in range(self.shape[1] // columns):
            raise mistake("tile", f"this {self.shape} accumulator has no part {index} of {columns} columns")
        part._blocks = [row[index * count : (index + 1) * count] for row in self._blocks]
        return part

    @functools.cached_property
    def registers(self) -> list[gcn.Var]:
        """A variable for each of this lane's sums."""
        return [register for row in self._blocks for block in row for register in block]

    def mma(self, a: RegisterOperand, b: RegisterOperand, *, accumulate: bool = True) -> None:
        """Add `a @ b`. Unless `accumulate`, the sums count as zero. Every lane must be active."""
        for product in self.products(a, b, accumulate=accumulate):
            product()

    def products(
        self, a: RegisterOperand, b: RegisterOperand, *, accumulate: bool = True
    ) -> list[Callable[[], object]]:
        """A call for each instruction of `mma`, in order, so that other work can be put between them."""
        if (a.side, b.side) != ("left", "right"):
            raise mistake(
                "tile", f'mma takes a "left" operand and a "right" one, not "{a.side}" and "{b.side}"'
            )
        require_product(self, a.shape, b.shape)
        chosen = next(each for each in instructions(a.dtype, b.dtype) if a.shape[1] % each.product.k == 0)
        if chosen.sums is not self.dtype:
            raise mistake("tile", f"products of {a.dtype} are summed in {chosen.sums}, not in {self.dtype}")
        # Both operands deal K out alike, so any equal share of their registers makes a part of the sum.
        words = chosen.product.a.registers
        return [
            functools.partial(
                chosen.op,
                right[first : first + words],
                left[first : first + words],
                block if accumulate or first else 0,
                out=block,
                **chosen.options,
            )
            for first in range(0, len(a.registers[0]), words)
            for left, row in zip(a.registers, self._blocks, strict=True)
            for right, block in zip(b.registers, row, strict=True)
        ]
