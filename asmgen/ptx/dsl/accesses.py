"""Reads which bytes of a parameter a parsed load or store moves."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen import ir
from asmgen.core.dtypes import DType, find_dtype
from asmgen.ptx.dsl.places import place_of
from asmgen.ptx.dsl.words import Field
from asmgen.spec import Shape


def moved_type(instruction: ir.Instruction) -> DType | None:
    """The type in the opcode."""
    return next(filter(None, map(find_dtype, instruction.opcode.split(".")[1:])), None)


def fields_of(instruction: ir.Instruction, shapes: Sequence[Shape] | None, size: int) -> list[Field] | None:
    """What a load or a store moves within `size` bytes, or None if `Words` could not stand in for those."""
    dtype = moved_type(instruction)
    if shapes is None or len(shapes) != 2 or dtype is None or not 8 <= dtype.bits <= 64:
        return None
    at = int(isinstance(instruction.operands[1], ir.Address))
    address, data, shape = instruction.operands[at], instruction.operands[1 - at], shapes[1 - at]
    if not isinstance(address, ir.Address) or (place := place_of(address.items[0])).is_element:
        return None
    if isinstance(data, ir.Vector):
        parts = list(zip(map(str, data.items), shape.items, strict=True))
    else:
        whole = [(f"{data}.{letter}", item) for letter, item in zip("xyzw", shape.items, strict=False)]
        parts = whole if shape.sort == "vector" else [(data.text, shape)]
    fields = []
    for index, (text, part) in enumerate(parts):
        offset = (place.distance or 0) + index * dtype.size
        is_register = part.sort == "register" and dtype.bits <= part.detail.bits <= 64
        is_plain = part.sort in ("integer", "sink") or (part.sort == "literal" and dtype.is_float)
        if offset % dtype.size or not 0 <= offset <= size - dtype.size or not (is_register or is_plain):
            return None
        if part.sort == "literal" and dtype.bits == 64 and part.detail.bits != 64:
            return None
        if part.sort != "sink":
            fields.append(Field(offset, dtype, text, part.detail.bits if is_register else None))
    return fields
