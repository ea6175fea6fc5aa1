"""How to cure the commonest operands that don't fit."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.core.dtypes import as_dtype, pred
from asmgen.ir import Operand
from asmgen.ptx.kinds import go_together
from asmgen.spec import Kind, Shape


def advise(operand: Operand, shape: Shape, wanted: Sequence[Kind]) -> str | None:
    """What to write in place of `operand`, which has that `shape` but should be of a `wanted` kind."""
    kinds = {kind.name: kind for kind in wanted}
    if "addr" in kinds:
        return _advise_address(operand, shape, kinds["addr"].arguments[0])
    if shape.sort == "vector" and shape.items[0].sort == "special register":
        return f"name a component, as in {operand}.x"
    if shape.sort == "vector" and "vec" in kinds and not go_together(shape.items):
        return (
            "its registers must have one size, integers and floats can't be neighbours, and not all can be _"
        )
    if "vec" in kinds and "reg" not in kinds and shape.sort == "register":
        return f"a vector needs braces, as in {{{operand}}}"
    if not (register := kinds.get("reg") or kinds.get("wide")):
        return None
    dtype = as_dtype(register.arguments[0])
    match shape.sort:
        case "integer" if dtype.is_float and "imm" in kinds and dtype.bits >= 32:
            return f"write {shape.detail}.0"
        case "special register" | "variable" | "integer" | "literal" if "special" not in kinds:
            verb = "load it with ld, or take its address with mov" if shape.sort == "variable" else "mov it"
            return f"it needs a register: {verb}"
        case "address":
            return "load the value with ld first"
        case "register" if pred in (dtype, shape.detail):
            return "setp makes a predicate from numbers, and selp a number from a predicate"
        case "register" if shape.detail.bits == dtype.bits:
            return f"convert it with cvt, or declare it .b{dtype.bits} to use its bits as they are"
        case "register":
            return f"convert it with cvt, or declare it with {dtype.bits} bits"
    return None


def _advise_address(operand: Operand, shape: Shape, space: str) -> str | None:
    if shape.sort in ("register", "variable", "offset"):
        return f"an address needs brackets: [{operand}]"
    if shape.sort != "address":
        return None
    base = shape.items[0].items[0] if shape.items[0].sort == "offset" else shape.items[0]
    if base.sort == "variable":
        return f"the variable is in .{base.detail}, so the instruction must name that state space"
    bits = "64" if space in ("generic", "global") else "32 or 64"
    return f"keep the address in an integer register of {bits} bits"
