"""Functions as operands, and calling them as Python calls its own."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from asmgen import build, ir
from asmgen.build.bytecode import assigned_name
from asmgen.build.context import mistake
from asmgen.build.values import Scope
from asmgen.ptx import ops
from asmgen.ptx.dsl import passing
from asmgen.ptx.dsl.blocks import scope
from asmgen.ptx.dsl.declarations import Request
from asmgen.ptx.dsl.values import Exact, Named, require_module_name
from asmgen.ptx.dsl.variables import declare_here
from asmgen.ptx.nodes import FunctionHeader, Variable
from asmgen.spec import Shape


class Callee(Exact):
    """A function of the module. As an operand it is its name, and `f(a, b)` emits a whole call.

    `header()` makes sure that the module in use declares it, and gives its header.
    """

    def __init__(self, name: str, header: Callable[[], FunctionHeader]) -> None:
        super().__init__(Shape("function"))
        self.name = name
        self.header = header

    def use(self, builder: build.Builder) -> ir.Name:
        self.header()
        return require_module_name(self.name, builder)

    def __call__(self, *arguments: Any, out: Any = None, uniform: bool = False) -> Any:
        """Pass `arguments`, call the function, and return its result.

        A pointer is passed as a generic address. An array of bytes takes a list of values, which is laid out
        as a C structure, or a pointer to copy from. `out` gives the type of the result, or of each of its
        fields, where the header has only bits. `uniform` promises that a whole warp makes the call.
        """
        header = self.header()
        if header.kind == "entry":
            raise mistake("operand-type", f"{self.name} is a kernel, which can't be called", "see inline()")
        return call(header, self, None, arguments, out, uniform, assigned_name(sys._getframe(1)))

    def __repr__(self) -> str:
        return f"<function {self.name}>"


class Prototype(Named):
    """What an indirect `call` may assume of its callee. `p(address, a, b)` emits a whole call."""

    def __init__(self, name: str, block: Scope, header: Callable[[], FunctionHeader]) -> None:
        super().__init__(Shape("prototype"), name, block, block)
        self._header = header

    def __call__(self, address: build.Value, *arguments: Any, out: Any = None, uniform: bool = False) -> Any:
        """As for a function, with its `address` first."""
        header = replace(self._header(), name=self.name)
        return call(header, address, self, arguments, out, uniform, assigned_name(sys._getframe(1)))


def call(
    header: FunctionHeader,
    target: Any,
    prototype: Prototype | None,
    arguments: Sequence[Any],
    out: Any,
    uniform: bool,
    name: str | None,
) -> Any:
    """Emit the block that passes `arguments` to `target`, calls it and fetches its results."""
    passing.require_count(header, arguments)
    wanted = passing.wanted_results(header, out)
    registers = [passing.destination(each, name) for each in wanted]
    with scope():
        places = [_place(each, f"argument{index}") for index, each in enumerate(header.parameters)]
        for index, (place, parameter) in enumerate(zip(places, header.parameters, strict=True)):
            passing.put(place, parameter, arguments[index], f"parameter {index + 1} of {header.name}")
        results = [_place(each, f"result{index}") for index, each in enumerate(header.results)]
        operands = [target, tuple(places), *([prototype] if prototype else [])]
        (ops.call.uni if uniform else ops.call)(*operands, out=tuple(results) or None)
        for place, result, into in zip(results, header.results, registers, strict=True):
            passing.take(place, result, into, f"the result of {header.name}")
    return passing.returned(registers, wanted)


def _place(variable: Variable, wish: str) -> Any:
    request = Request.of(variable)
    if request.room is None:
        message = f"the parameter {variable.name} has no fixed size"
        raise mistake("operand-type", message, "declare the argument with variable(), and use ops.call")
    return declare_here(request, None, f"%{wish}" if variable.space == "reg" else wish)
