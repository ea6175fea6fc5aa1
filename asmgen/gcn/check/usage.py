"""The registers that a kernel names, itself or in the functions that it can reach."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from asmgen.gcn import structure
from asmgen.gcn.check.symbols import names_in
from asmgen.gcn.meaning import resolve
from asmgen.gcn.operands import Register, RegisterList, Resolved, Value
from asmgen.ir import Instruction, Module


class NamedRegisters(NamedTuple):
    """`peaks` has for each file each use of a higher register than any before, and that register."""

    instructions: list[Instruction]
    peaks: dict[str, list[tuple[Instruction, int]]]

    def count(self, file: str) -> int:
        """How many registers of `file` there must be."""
        peaks = self.peaks.get(file)
        return peaks[-1][1] + 1 if peaks else 0

    def first_beyond(self, file: str, count: int) -> tuple[Instruction, int] | None:
        """The first use of a register that is not among the first `count` of `file`."""
        return next((peak for peak in self.peaks.get(file, ()) if peak[1] >= count), None)


def kernel_usage(module: Module) -> Mapping[str, NamedRegisters]:
    """What each kernel uses. A function counts as reached if its name is taken."""
    return module.derived(_work_out)


def _work_out(module: Module) -> dict[str, NamedRegisters]:
    functions = structure.functions(module)
    code = {function.name: function.instructions() for function in functions}
    callable_ = {function.name for function in functions if not function.is_kernel}
    callees = {name: callable_.intersection(_names(module, body)) for name, body in code.items()}
    usage = {}
    for kernel in code.keys() - callable_:
        reached = {kernel: None}
        pending = [kernel]
        while pending:
            fresh = sorted(callees[pending.pop()] - reached.keys())
            reached |= dict.fromkeys(fresh)
            pending += fresh
        usage[kernel] = usage_in(module, [instruction for name in reached for instruction in code[name]])
    return usage


def _names(module: Module, instructions: list[Instruction]) -> set[str]:
    return {
        name for each in instructions for value in _values(resolve(each, module)) for name in names_in(value)
    }


def usage_in(module: Module, instructions: list[Instruction]) -> NamedRegisters:
    usage = NamedRegisters(instructions, {})
    for instruction in instructions:
        for value in _values(resolve(instruction, module)):
            if isinstance(value, Register) and value.numbers[-1] >= usage.count(value.file):
                usage.peaks.setdefault(value.file, []).append((instruction, value.numbers[-1]))
    return usage


def _values(resolved: Resolved | None) -> Iterator[Value]:
    while resolved:
        for value in resolved.operands:
            yield from value.items if isinstance(value, RegisterList) else (value,)
        resolved = resolved.second
