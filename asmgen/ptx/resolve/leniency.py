"""The operands and modifiers that ptxas lets through although an instruction has no place for them.

The builder never makes these. A checker must know them, or it would refuse programs that assemble.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from asmgen.core.dtypes import DType, as_dtype, b64, f16x2, pred, untyped
from asmgen.ptx.kinds import fits, go_together, is_compatible
from asmgen.ptx.resolve.shapes import UNKNOWN
from asmgen.spec import InstructionSet, Kind, Shape, Variant

_REGISTERS = ("register", "special register")
_STRICT_ABOUT_INTEGERS = frozenset({"mma", "wmma", "wgmma"})
_STRICT_ABOUT_BRACES = ("atom", "red")

_REPEATABLE = frozenset({"sync", "uni", "sat", "satfinite", "relu", "approx", "cc", "NaN", "shiftamt"})
# These belong to tensormap.replace, testp, multimem and tcgen05.cp, and no other instruction looks at them.
_OVERLOOKED = frozenset(
    {
        "box_dim", "element_stride", "elemtype", "fill_mode", "global_address", "global_dim", "global_stride",
        "interleave_layout", "rank", "swizzle_atomicity", "swizzle_mode",
        "finite", "infinite", "normal", "notanumber", "number", "subnormal",
        "acc::f16", "acc::f32", "b4x16_p64", "b6x16_p32", "b8x16",
    }
)  # fmt: skip


def as_ptxas_reads(opcode: str, isa: InstructionSet) -> str:
    """`opcode` without the modifiers that ptxas passes over: some repeats, and some of other instructions."""
    mnemonic, *modifiers = opcode.split(".")
    foreign = _OVERLOOKED - isa.vocabulary(mnemonic)
    kept = [mnemonic]
    for word in modifiers:
        if word not in foreign and not (word in _REPEATABLE and word in kept):
            kept.append(word)
    return ".".join(kept)


def without_idle_braces(variant: Variant, shapes: Sequence[Shape]) -> tuple[Shape, ...]:
    """`shapes` with `{a}` read as `a`, if `variant` is a load or store that could be of a vector."""
    could_be_vector = any(slot.optional and "v2" in slot.choices for slot in variant.form.slots)
    if not could_be_vector or variant.form.mnemonic in _STRICT_ABOUT_BRACES:
        return tuple(shapes)
    is_braced = [s.sort == "vector" and len(s.items) == 1 and s.items[0].sort != "sink" for s in shapes]
    return tuple(
        _as_untyped(s, True).items[0] if braced else s for s, braced in zip(shapes, is_braced, strict=True)
    )


def passes_for(kind: Kind, shape: Shape, modifiers: Collection[str]) -> bool:
    """Whether ptxas takes `shape` for `kind` in an instruction with these `modifiers`.

    An operand with an undeclared name in it passes for anything, as nothing is known of it.
    """
    if fits(kind, shape) or _has_unknown(shape):
        return True
    if kind.name in ("reg", "wide", "imm"):
        # An operand that takes its type from the opcode is judged more loosely than one of a fixed type.
        return _passes_as_value(kind, shape, as_dtype(kind.arguments[0]), kind.arguments[0] in modifiers)
    if shape.sort == "integer" and kind.name == "const":
        # Only the low 32 bits are held against the bounds.
        return fits(kind, Shape("integer", shape.detail % (1 << 32)))
    if shape.sort == "address" and kind.name == "addr":
        return fits(kind, shape._replace(items=tuple(map(_as_pointer, shape.items))))
    return fits(kind, _as_untyped(shape, _STRICT_ABOUT_INTEGERS.isdisjoint(modifiers)))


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


def _as_untyped(shape: Shape, integers_too: bool) -> Shape:
    """`shape` with its vectors taken for untyped bits, if their elements are unlike but go together.

    Most instructions take a vector of `integers_too` for bits, where they want floats of that size.
    """
    if shape.sort in ("address", "pair"):
        return shape._replace(items=tuple(_as_untyped(item, integers_too) for item in shape.items))
    if shape.sort != "vector":
        return shape
    items = [Shape("register", i.detail) if i.sort == "special register" else i for i in shape.items]
    typed = [item for item in items if item.sort != "sink"]
    if any(item.sort not in ("register", "integer", "literal") for item in typed):
        return shape
    sizes = [32 if item.detail is pred else item.detail.bits for item in typed if item.sort == "register"]
    are_integers = integers_too and all(item.sort == "register" and item.detail.is_integer for item in typed)
    if (len(set(typed)) > 1 or are_integers) and sizes and go_together(typed):
        items = [item if item.sort == "sink" else Shape("register", untyped(sizes[0])) for item in items]
    return shape._replace(items=tuple(items))
