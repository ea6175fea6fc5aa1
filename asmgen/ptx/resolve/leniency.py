"""The operands and modifiers that ptxas lets through although an instruction has no place for them.

The builder never makes these. A checker must know them, or it would refuse programs that assemble.
They are gaps in ptxas and no part of the instruction set, and were found by tools/ptx_sweep.py.
Where a gap is ragged, the rule here is the wider one: an error that is missed costs less than a false one.
"""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.core.dtypes import DType, as_dtype, b32, b64, f16x2, pred, untyped
from asmgen.ptx.kinds import HANDLES, fits, go_together, is_compatible
from asmgen.ptx.resolve.shapes import UNKNOWN
from asmgen.spec import InstructionSet, Kind, Shape

_REGISTERS = ("register", "special register")

_MATRIX = frozenset({"mma", "wmma", "wgmma"})
_LOADS_AND_STORES = frozenset({"ld", "ldu", "st"})
_PLAIN_ACCESSES = _LOADS_AND_STORES | {
    "atom", "red", "multimem", "mbarrier", "fence", "prefetch", "prefetchu", "applypriority", "discard"
}  # fmt: skip
_STRICT_ABOUT_SHORT_ADDRESSES = frozenset({"wmma", "tcgen05", "createpolicy"})
_STRICT_ABOUT_HANDLES = _LOADS_AND_STORES | {"wmma", "tcgen05", "fabric", "stmatrix"}
_LAX_ABOUT_PREDICATES = frozenset({"mma", "wgmma", "movmatrix", "multimem"})
_LAX_ABOUT_BRACES = (
    "ld.", "ldu.", "st.", "multimem.st.", "multimem.ld_reduce.", "mma.", "wgmma.mma_async.sp",
    "tcgen05.ld.red.", "mbarrier.arrive.", "mbarrier.arrive_drop.", "clusterlaunchcontrol.query_cancel.",
)  # fmt: skip

_REPEATABLE = frozenset({"sync", "uni", "sat", "satfinite", "relu", "approx", "cc", "NaN", "shiftamt"})
# These belong to tensormap.replace, testp, multimem and tcgen05, and no other instruction looks at them.
_OVERLOOKED = frozenset({
    "box_dim", "element_stride", "elemtype", "fill_mode", "global_address", "global_dim", "global_stride",
    "interleave_layout", "rank", "swizzle_atomicity", "swizzle_mode",
    "finite", "infinite", "normal", "notanumber", "number", "subnormal",
    "acc::f16", "acc::f32", "b2", "b4x16_p64", "b6x16_p32", "b8x16",
})  # fmt: skip


def as_ptxas_reads(opcode: str, isa: InstructionSet) -> str:
    """`opcode` without the modifiers that ptxas passes over: some repeats, and some of other instructions."""
    mnemonic, *modifiers = opcode.split(".")
    forms = [form for form in isa.forms(mnemonic) if f"{opcode}.".startswith(f"{form.name}.")]
    if not forms:
        return opcode
    own = {word for form in forms for slot in form.slots for word in slot.choices}
    foreign = _OVERLOOKED.difference(own, *(form.name.split(".") for form in forms))
    kept = [mnemonic]
    for word in modifiers:
        if word not in foreign and not (word in _REPEATABLE and word in kept):
            kept.append(word)
    return ".".join(kept)


def passes_for(kind: Kind, shape: Shape, words: Sequence[str]) -> bool:
    """Whether ptxas takes `shape` for `kind` in an instruction whose opcode has these `words`.

    An operand with an undeclared name in it passes for anything, as nothing is known of it.
    """
    if fits(kind, shape) or _has_unknown(shape):
        return True
    match kind.name:
        case "reg" | "wide" | "imm" | "raw" if shape.sort == "vector":
            lone, *others = _as_untyped(shape, integers_too=True).items
            return (
                not others and ".".join(words).startswith(_LAX_ABOUT_BRACES) and passes_for(kind, lone, words)
            )
        case "reg" if shape == Shape("register", pred) and words[0] in _LAX_ABOUT_PREDICATES:
            return fits(kind, Shape("register", b32))
        case "reg" | "wide" | "imm":
            return _passes_as_value(kind, shape, follows_opcode=kind.arguments[0] in words)
        case "const" if shape.sort == "integer" and {"mma", "mma_async"}.isdisjoint(words):
            return fits(kind, Shape("integer", shape.detail % (1 << 32)))
        case "addr" | "bracketed" if kind.name == "addr" or words[0] == "mbarrier":
            return _passes_as_address(kind, shape, words)
        case "indexed" if words[0] == "cp" and shape.sort == "address" and shape.items[0].sort == "register":
            shape = shape._replace(items=(Shape("register", b64), *shape.items[1:]))
        case "bracketed" if words[0] == "tcgen05" and words[1] in ("cp", "shift"):
            return fits(kind, _without_f16x2(shape))
        case "selected" | "shuffled":
            return fits(kind, _without_f16x2(shape))
        case "vec" if not {"u32", "s32"}.isdisjoint(words) and words[0] not in _MATRIX:
            shape = _without_f16x2(shape)
    return fits(kind, _as_untyped(shape, integers_too=words[0] not in _MATRIX))


def is_writable(shape: Shape) -> bool:
    """Whether a result can go to an operand of this shape."""
    if shape.sort in ("vector", "pair", "selection", "group"):
        return all(map(is_writable, shape.items))
    return shape.sort in ("register", "sink", "unknown", "variable")


def _has_unknown(shape: Shape) -> bool:
    return shape == UNKNOWN or any(map(_has_unknown, shape.items))


def _without_f16x2(shape: Shape) -> Shape:
    if shape == Shape("register", f16x2):
        return Shape("register", b32)
    return shape._replace(items=tuple(map(_without_f16x2, shape.items)))


def _is_integer_register(shape: Shape) -> bool:
    return shape.sort in _REGISTERS and shape.detail.family not in ("float", "predicate")


def _passes_as_value(kind: Kind, shape: Shape, follows_opcode: bool) -> bool:
    """An operand that takes its type from the opcode is judged more loosely than one of a fixed type."""
    wanted: DType = as_dtype(kind.arguments[0])
    base = shape.items[0] if shape.sort == "offset" else shape
    if base.sort == "function":
        return follows_opcode
    if shape == Shape("register", f16x2) and kind.name != "imm":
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


def _passes_as_address(kind: Kind, shape: Shape, words: Sequence[str]) -> bool:
    place = shape.items[0] if shape.sort == "address" and len(shape.items) == 1 else shape
    base = place.items[0] if place.sort == "offset" else place
    if place is shape:
        return kind.arguments == ("shared",) and _passes_without_brackets(base, words)
    if base.sort == "variable":
        return kind.name == "addr" and base.detail in HANDLES and words[0] not in _STRICT_ABOUT_HANDLES
    if not _is_integer_register(base):
        return False
    if base.detail.bits < 32:
        is_taken = words[0] not in _STRICT_ABOUT_SHORT_ADDRESSES
    else:
        # In a plain access, a 32-bit address turns the whole module into 32-bit code, which is refused.
        is_plain = words[0] in _PLAIN_ACCESSES and {"async", "bulk", "tensormap"}.isdisjoint(words)
        is_taken = base.detail.bits == 64 or (base.detail.bits == 32 and not is_plain)
    return is_taken and fits(kind, Shape("address", None, (Shape("register", b64),)))


def _passes_without_brackets(base: Shape, words: Sequence[str]) -> bool:
    if words[0] == "cp" and "tensor" in words:
        return base.sort in ("register", "literal")
    has_barrier = any(word.startswith("mbarrier::complete_tx") for word in words)
    return words[0] in ("cp", "fabric") and has_barrier and base.sort == "register"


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
    are_integers = integers_too and all(map(_is_integer_register, typed))
    if (len(set(typed)) > 1 or are_integers) and sizes and go_together(typed):
        items = [item if item.sort == "sink" else Shape("register", untyped(sizes[0])) for item in items]
    return shape._replace(items=tuple(items))
