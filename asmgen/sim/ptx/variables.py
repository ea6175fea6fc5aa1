"""Gives each variable of a module its home and its first value."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

import numpy as np

from asmgen import ir
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import DType, find_dtype, u64
from asmgen.core.errors import AssemblyError
from asmgen.ptx.nodes import Declaration, FunctionHeader, Variable
from asmgen.ptx.resolve import Names, Symbol
from asmgen.ptx.syntax import evaluate, literal_bits
from asmgen.sim.heap import Heap
from asmgen.sim.memory import MOST_DECLARED, TOO_MUCH, Region
from asmgen.sim.ptx.program import Home, Program, Routine
from asmgen.sim.ptx.spaces import WINDOW_SHIFT, WINDOWS

_MASKED = re.compile(r"\d\w*\s*\((.*)\)", re.DOTALL)
_UPKEEP_BYTES = 1024
"""About what it takes to keep track of one variable."""


class Variables:
    """Places variables as a walk of the module comes to them."""

    def __init__(self, program: Program, heap: Heap, names: Names) -> None:
        self._program = program
        self._heap = heap
        self._names = names
        self._constants: list[tuple[Home, bytearray]] = []
        self._declared = 0

    def reserve(self, statement: Declaration | FunctionHeader, variables: tuple[Variable, ...]) -> None:
        """Refuse the `variables` of `statement` if there is no room to declare them."""
        for variable in variables:
            if variable.space != "reg":
                dtype = find_dtype(variable.type)
                size = _size(variable, dtype) if dtype and _has_home(variable) else 0
                self._declared += max(size, variable.align or 0, _UPKEEP_BYTES) * (variable.count or 1)
        if self._declared > MOST_DECLARED:
            raise AssemblyError(Diagnostic("error", "limit", TOO_MUCH, statement.location))

    def declare(self, symbol: Symbol, routine: Routine | None) -> None:
        """Find a home for `symbol`. Textures and their like get none, so that their use is refused."""
        variable = symbol.variable
        dtype = find_dtype(variable.type) if variable else None
        if variable is None or dtype is None or not _has_home(variable):
            return
        program, name, size = self._program, symbol.name, _size(variable, dtype)
        element = dtype.size * variable.vector
        align = max(variable.align or 1, element)
        if variable.space == "global":
            address, region = self._heap.allocate(size, name)
            program.homes[symbol] = Home(name, "global", address, size, element)
            region.fill(0, np.frombuffer(self._content(variable, dtype, size), np.uint8))
        elif variable.space == "const":
            program.homes[symbol] = program.constants.place(name, size, align, element)
            self._constants.append((program.homes[symbol], self._content(variable, dtype, size)))
        elif variable.space == "shared":
            program.homes[symbol] = Home(name, "shared", 0, size, element)
            program.shared[program.homes[symbol]] = align
        elif routine is not None:
            is_argument = symbol.is_parameter and routine.header.kind == "entry"
            layout = routine.arguments if is_argument else routine.frame
            program.homes[symbol] = layout.place(name, size, align, element)

    def finish(self) -> None:
        region = Region("const", self._program.constants.end, lambda offset: f"the const address {offset}")
        for home, content in self._constants:
            region.fill(home.address, np.frombuffer(content, np.uint8))
        self._program.constant_memory = region

    def _content(self, variable: Variable, dtype: DType, size: int) -> bytearray:
        """The first value, with zeros wherever none is given."""
        content = bytearray(size)
        if variable.initializer is not None:
            for index, leaf in _leaves(variable.initializer, _sides(variable)):
                bits = self._bits(leaf, dtype) % (1 << 8 * dtype.size)
                content[index * dtype.size : (index + 1) * dtype.size] = bits.to_bytes(dtype.size, "little")
        return content

    def _bits(self, leaf: ir.Operand, dtype: DType) -> int:
        if isinstance(leaf, ir.Expression) and (masked := _MASKED.fullmatch(leaf.text)):
            # The inside may say `generic(...)`, and so is no operand that an instruction could have.
            whole = self._bits(ir.Expression((), (masked[1].strip(),)), u64)
            mask = int(evaluate(leaf.items[0]).value)
            return (whole & mask) // (mask & -mask)
        term = evaluate(leaf)
        symbol = self._names.find(term.symbol) if term.symbol else None
        if symbol is None:
            return literal_bits(term.value, dtype, leaf.text)
        if symbol.sort == "function":
            return self._program.routines[symbol.name].address
        home = self._program.homes.get(symbol)
        if home is None:
            return 0
        window = WINDOWS.get(home.space, 0) << WINDOW_SHIFT if term.generic else 0
        return window + home.address + int(term.value) * (home.element_size if term.indexed else 1)


def _has_home(variable: Variable) -> bool:
    return "extern" not in variable.attributes or variable.space == "shared"


def _sides(variable: Variable) -> list[int]:
    """The variable's dimensions, its vector among them. One that is left open goes by the initialiser."""
    given = len(variable.initializer.items) if isinstance(variable.initializer, ir.Vector) else 0
    sides = [side or given for side in variable.dimensions]
    return [*sides, variable.vector] if variable.vector > 1 else sides


def _size(variable: Variable, dtype: DType) -> int:
    return dtype.size * math.prod(_sides(variable))


def _leaves(initializer: ir.Operand, sides: list[int]) -> Iterator[tuple[int, ir.Operand]]:
    """Each scalar in an initialiser, with its index in the flattened variable."""
    pending = [(initializer, 0, 0)]
    while pending:
        value, depth, first = pending.pop()
        if isinstance(value, ir.Vector):
            stride = math.prod(sides[depth + 1 :])
            pending += [(item, depth + 1, first + at * stride) for at, item in enumerate(value.items)][::-1]
        else:
            yield first, value
