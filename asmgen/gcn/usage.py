"""Which instructions of a function write and read each register."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from asmgen.gcn.binding import Bound, Cell, bind_module
from asmgen.ir import Function, Instruction
from asmgen.ir.dialect import RegisterUsage

_PAIRS = {name: (Cell(name, 0), Cell(name, 1)) for name in ("vcc", "exec")}


def register_usage(function: Function) -> list[RegisterUsage]:
    """One entry for each register that is touched, implicitly too, and one for each tuple that is named.

    A tuple such as `v[4:5]` is written or read wherever any of its registers is. An instruction that
    does not fit the spec is left out.
    """
    bindings = bind_module(function.module, strict=False)
    bound = {each: bindings[each] for each in function.instructions() if each in bindings}
    order = {instruction: index for index, instruction in enumerate(bound)}
    writers: defaultdict[Cell, list[Instruction]] = defaultdict(list)
    readers: defaultdict[Cell, list[Instruction]] = defaultdict(list)
    for instruction, binding in bound.items():
        for cell in binding.writes:
            writers[cell].append(instruction)
        for cell in binding.reads:
            readers[cell].append(instruction)

    def touching(
        by_cell: Mapping[Cell, list[Instruction]], cells: Collection[Cell]
    ) -> tuple[Instruction, ...]:
        return tuple(
            sorted({each for cell in cells for each in by_cell.get(cell, ())}, key=order.__getitem__)
        )

    names = {str(cell): (cell,) for cell in sorted({*writers, *readers})} | _tuples(bound.values())
    return [
        RegisterUsage(name, None, touching(writers, cells), touching(readers, cells))
        for name, cells in names.items()
    ]


def _tuples(bindings: Collection[Bound]) -> dict[str, tuple[Cell, ...]]:
    found: dict[str, tuple[Cell, ...]] = dict(_PAIRS)
    for binding in bindings:
        for operand in binding.operands:
            if len(operand.cells) > 1 and operand.cells[0].file not in _PAIRS:
                first, last = operand.cells[0], operand.cells[-1]
                found[f"{first.file}[{first.number}:{last.number}]"] = operand.cells
    return found
