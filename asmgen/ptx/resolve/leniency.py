"""The operands that ptxas lets through although they are not of the kind that an instruction wants.

The builder never makes these. A checker must know them, or it would refuse programs that assemble.
"""

from __future__ import annotations

from collections.abc import Collection

from asmgen.core.dtypes import DType, as_dtype, b64, f16x2, pred, untyped
from asmgen.ptx.kinds import fits, go_together, is_compatible
from asmgen.ptx.resolve.shapes import UNKNOWN
from asmgen.spec import Kind, Shape

_REGISTERS = ("register", "special register")


def passes_for(kind: Kind, shape: Shape, modifiers: Collection[str]) -> bool:
    """Whether ptxas takes `shape` for `kind` in an instruction with these `modifiers`.

    An operand with an undeclared name in it passes for anything, as nothing is known of it.
    """
    if fits(kind, shape) or _has_unknown(shape):
        return True
    if kind.name in ("reg", "wide", "imm"):
        # An operand that takes its type from the opcode is judged more loosely than one of a fixed type.
        return _passes_as_value(kind, shape, as_dtype(kind.arguments[0]), kind.arguments[0] in modifiers)
    if shape.sort == "address" and kind.name == "addr":
        return fits(kind, shape._replace(items=tuple(map(_as_pointer, shape.items))))
    return fits(kind, _as_untyped(shape))


def is_writable(shape: Shape) -> bool:
    """Whether a result can go to an operand of this shape."""
    if shape.sort in ("vector", "pair", "selection", "group"):
        return all(map(is_writable, shape.items))
    return shape.sort in ("register", "sink", "unknown", "variable")


def _has_unknown(shape: Shape) -> bool:
    return shape == UNKNOWN or any(map(_has_unknown, shape.items))


def _passes_as_value(kind: Kind, shape: Shape, wanted: DType, follows_opcode: bool) -> bool:
    base = shape.items[0] if shape.sort == "offset" else shape
    if base.sort == "function":
        return follows_opcode
    if shape.sort == "register" and shape.detail is f16x2 and kind.name != "imm":
        bits = 32 if wanted is pred else wanted.bits
        return follows_opcode and not wanted.is_float and (bits == 32 or (bits < 32 and kind.name == "wide"))
    if shape.sort != "offset":
        return False
    if base.sort == "variable":
        return not wanted.is_float and wanted is not pred
    if base.sort not in _REGISTERS or pred in (base.detail, wanted):
        return False
    if not follows_opcode:
        return is_compatible(base.detail, wanted)
    families = (base.detail.family, wanted.family)
    return base.sort != "register" or "bits" in families or base.detail.is_float == wanted.is_float


def _as_pointer(base: Shape) -> Shape:
    """A register of 8 or 16 bits serves as any address, though one of 32 does not."""
    if base.sort == "offset":
        base = base.items[0]
    is_integer = base.sort in _REGISTERS and base.detail.family not in ("float", "predicate")
    if not is_integer:
        return base
    return Shape("register", b64 if base.detail.bits < 32 else base.detail)


def _as_untyped(shape: Shape) -> Shape:
    """`shape` with each vector of unlike elements taken for untyped bits, if each suits the next."""
    if shape.sort in ("address", "pair"):
        return shape._replace(items=tuple(map(_as_untyped, shape.items)))
    if shape.sort != "vector":
        return shape
    items = [Shape("register", i.detail) if i.sort == "special register" else i for i in shape.items]
    typed = [item for item in items if item.sort != "sink"]
    if any(item.sort not in ("register", "integer", "literal") for item in typed):
        return shape
    sizes = [32 if item.detail is pred else item.detail.bits for item in typed if item.sort == "register"]
    if len(set(typed)) > 1 and sizes and go_together(typed):
        items = [item if item.sort == "sink" else Shape("register", untyped(sizes[0])) for item in items]
    return shape._replace(items=tuple(items))
