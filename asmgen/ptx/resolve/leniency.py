"""The operands that ptxas lets through although an instruction has no place for them.

The builder never makes these. A checker must know them, or it would refuse programs that assemble.
They are gaps in ptxas and no part of the instruction set, and were found by tools/ptx_sweep.py.
spellings.py is the same for modifiers.
Where a gap is ragged, the rule here is the wider one: an error that is missed costs less than a false one.
"""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.core.dtypes import DType, as_dtype, b32, b64, f16x2, f32, f64, pred, untyped
from asmgen.ptx.kinds import fits, go_together, is_compatible
from asmgen.ptx.nodes import HANDLES
from asmgen.ptx.resolve.shapes import UNKNOWN
from asmgen.spec import Kind, Shape, alternatives

_REGISTERS = ("register", "special register")

_MATRIX = frozenset({"mma", "wmma", "wgmma"})
_LAYERED = frozenset({"a1d", "a2d", "acube", "a2dms"})
_PLAIN_ACCESSES = frozenset({
    "ld", "ldu", "st", "atom", "red", "multimem", "mbarrier", "fence", "prefetch", "prefetchu",
    "applypriority", "discard",
})  # fmt: skip

# The starts of opcodes.
_STRICT_ABOUT_SHORT_ADDRESSES = (
    "wmma.", "tcgen05.", "createpolicy.", "tensormap.replace.", "multimem.st.async.", "multimem.red.async.",
    "fabric.try_get.", "fabric.try_put.",
)  # fmt: skip
_STRICT_ABOUT_HANDLES = (
    "ld.", "ldu.", "st.", "wmma.", "tcgen05.", "fabric.", "stmatrix.", "multimem.st.async.",
)  # fmt: skip
_LAX_ABOUT_PREDICATES = ("mma.", "wgmma.", "ldmatrix.", "movmatrix.", "multimem.")
_LAX_ABOUT_BRACES = (
    "ld.", "ldu.", "st.", "multimem.st.", "multimem.ld_reduce.", "tcgen05.ld.red.",
    "clusterlaunchcontrol.query_cancel.",
)  # fmt: skip
_LAX_ABOUT_LENGTHS = ("mma.", "wgmma.mma_async.sp", "st.async.", "mbarrier.arrive.", "mbarrier.arrive_drop.")

_B32 = Shape("register", b32)
_B64 = Shape("register", b64)
_PREDICATE = Shape("register", pred)
_DECIMAL = Shape("literal", f64)
_SINGLE = Shape("literal", f32)
_ANY_WORD = Kind("reg", ("b32",))


def passes_for(kind: Kind, shape: Shape, words: Sequence[str]) -> bool:
    """Whether ptxas takes `shape` for `kind` in an instruction whose opcode has these `words`.

    An operand with an undeclared name in it passes for anything, as nothing is known of it.
    """
    if fits(kind, shape) or _has_unknown(shape):
        return True
    match kind.name:
        case "reg" if kind.arguments == ("bf16x2",) and _is_narrowing_unchecked(words):
            return all(map(_is_word, shape.items if shape.sort == "vector" else [shape]))
        case "reg" | "wide" | "imm" | "raw" if shape.sort == "vector":
            return _passes_as_scalar(kind, shape, words)
        case "reg" if shape == _PREDICATE and _starts(words, _LAX_ABOUT_PREDICATES):
            return fits(kind, _B32)
        case "reg" | "wide" | "imm":
            follows_opcode = not {kind.arguments[0], "wide", "pack", "tensormap"}.isdisjoint(words)
            return _passes_as_value(kind, shape, follows_opcode)
        case "const" if shape.sort == "integer" and not _starts(words, ("mma.", "wgmma.mma_async.")):
            is_unread = words[0] == "fence" and "acq_rel" in words
            return is_unread or fits(kind, Shape("integer", shape.detail % (1 << 32)))
        case "variable" if words[0] == "cvta" and shape.detail in HANDLES:
            return fits(kind, Shape("variable", "global"))
        case "addr" | "bracketed" if kind.name == "addr" or words[0] == "mbarrier":
            return _passes_as_address(kind, shape, words)
        case "indexed" if shape.sort == "address" and _passes_as_tensor_map(shape.items[0], words):
            shape = shape._replace(items=(_B64, *shape.items[1:]))
        case "bracketed" if words[0] == "tcgen05" and words[1] in ("cp", "shift"):
            return fits(kind, _without_f16x2(shape))
        case "selected" | "shuffled":
            return fits(kind, _without_f16x2(shape))
        case "indexed" if words[0] in ("sust", "sured") and _has_one_coordinate(shape):
            shape = shape._replace(items=(shape.items[0], Shape("vector", None, shape.items[1:] * 4)))
        case "indexed" | "sampled" if not _LAYERED.isdisjoint(words) and fits(kind, _without_f16x2(shape)):
            return True
        case "indexed" | "sampled" if "grad" in words and not {"3d", "cube"}.isdisjoint(words):
            return fits(kind, _as_untyped(shape, integers_too=False))
        case "vec" if shape.sort != "vector":
            return _passes_as_vector(kind, shape, words)
        case "vec" if words[0] in _MATRIX or words[0] == "ldmatrix":
            return _passes_as_fragment(kind, shape, words)
        case "vec" if not {"u32", "s32"}.isdisjoint(words) and not _wants_texture_floats(kind, words):
            shape = _without_f16x2(shape)
    return fits(kind, _as_untyped(shape, integers_too=words[0] not in _MATRIX))


def is_writable(shape: Shape) -> bool:
    """Whether a result can go to an operand of this shape."""
    if shape.sort in ("vector", "pair", "selection", "group"):
        return all(map(is_writable, shape.items))
    return shape.sort in ("register", "sink", "unknown", "variable")


def _starts(words: Sequence[str], starts: tuple[str, ...]) -> bool:
    return ".".join(words).startswith(starts)


def _has_unknown(shape: Shape) -> bool:
    return shape == UNKNOWN or any(map(_has_unknown, shape.items))


def _without_f16x2(shape: Shape) -> Shape:
    if shape == Shape("register", f16x2):
        return _B32
    return shape._replace(items=tuple(map(_without_f16x2, shape.items)))


def _is_integer_register(shape: Shape) -> bool:
    return shape.sort in _REGISTERS and shape.detail.family not in ("float", "predicate")


def _is_integer_word(shape: Shape) -> bool:
    return _is_integer_register(shape) and shape.detail.bits == 32


def _has_one_coordinate(shape: Shape) -> bool:
    return shape.sort == "address" and len(shape.items) == 2 and _is_integer_word(shape.items[1])


def _is_word(shape: Shape) -> bool:
    """Whether it is anything of 32 bits, which to ptxas a predicate is."""
    if shape.sort == "negation":
        return shape.items == (_PREDICATE,)
    return shape in (_PREDICATE, _SINGLE) or fits(_ANY_WORD, shape)


def _is_narrowing_unchecked(words: Sequence[str]) -> bool:
    types = [word for word in words if word in ("e2m1x2", "ue5m3x2", "bf16x2")]
    is_scaled = "scaled::n1::ue8m0" in words and types[-1:] == ["bf16x2"]
    return words[0] == "cvt" and (types[1:] == ["bf16x2"] or is_scaled)


def _wants_texture_floats(kind: Kind, words: Sequence[str]) -> bool:
    return words[0] == "tex" and Kind("reg", ("f32",)) in alternatives(kind.arguments[0])


def _passes_as_scalar(kind: Kind, vector: Shape, words: Sequence[str]) -> bool:
    """Some instructions take braces around a scalar, and some do not count what is in them."""
    first, *others = _as_untyped(vector, integers_too=True).items
    if words[0] in ("suld", "sust"):
        # These take the registers between the braces for the parts of one value.
        bits = sum(item.detail.bits for item in vector.items if item.sort == "register")
        return bool(others) and bits >= as_dtype(kind.arguments[0]).bits
    is_uncounted = _starts(words, _LAX_ABOUT_LENGTHS) or (
        words[0] in ("add", "sub", "mul", "fma") and not {"e4m3x4", "e5m2x4"}.isdisjoint(words)
    )
    is_taken = is_uncounted or (not others and _starts(words, _LAX_ABOUT_BRACES))
    return is_taken and passes_for(kind, first, words)


def _passes_as_vector(kind: Kind, scalar: Shape, words: Sequence[str]) -> bool:
    """A few instructions do not notice that an operand is no vector."""
    elements = alternatives(kind.arguments[0])
    if words[0] == "sust" or words[:2] == ["st", "async"]:
        return any(passes_for(element, scalar, words) for element in elements)
    if words[0] == "mma" and "s32" in words and any(word.startswith("sp") for word in words):
        return _ANY_WORD in elements and _is_word(scalar)
    return words[:2] == ["tcgen05", "mma"] and _PREDICATE in (scalar, *scalar.items[:1])


def _passes_as_fragment(kind: Kind, vector: Shape, words: Sequence[str]) -> bool:
    items = vector.items
    if "f64" in words:
        return False
    if words[0] == "wmma" and _DECIMAL in items:
        # ptxas takes the elements four at a time, and four literals have the type of the last.
        fours = [items[at : at + 4] for at in range(0, len(items), 4)]
        if any(four[-1] == _DECIMAL and {_DECIMAL, _SINGLE}.issuperset(four) for four in fours):
            return False
        items = tuple(_SINGLE if item == _DECIMAL else item for item in items)
    elif words[:2] == ["wmma", "load"] and not {"s4", "u4", "b1"}.isdisjoint(words):
        items = tuple(_B32 if fits(_ANY_WORD, item) else item for item in items)
    elif _ANY_WORD in alternatives(kind.arguments[0]) and _starts(words, _LAX_ABOUT_PREDICATES):
        items = tuple(_B32 if item == _PREDICATE else item for item in items)
    return fits(kind, _as_untyped(vector._replace(items=items), integers_too=words[0] not in _MATRIX))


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
        is_taken = _is_lax(kind, words, _STRICT_ABOUT_HANDLES, ("st.async.", "ldmatrix."))
        return kind.name == "addr" and base.detail in HANDLES and is_taken
    if not _is_integer_register(base):
        return words[0] == "fence" and base.sort in ("register", "integer")
    if base.detail.bits < 32:
        is_taken = _is_lax(kind, words, _STRICT_ABOUT_SHORT_ADDRESSES, ("st.async.",))
    else:
        # In a plain access, a 32-bit address turns the whole module into 32-bit code, which is refused.
        is_plain = words[0] in _PLAIN_ACCESSES and {"async", "bulk", "tensormap"}.isdisjoint(words)
        is_taken = base.detail.bits == 64 or (base.detail.bits == 32 and not is_plain)
    return is_taken and fits(kind, Shape("address", None, (_B64,)))


def _is_lax(kind: Kind, words: Sequence[str], strict: tuple[str, ...], by_space: tuple[str, ...]) -> bool:
    """The opcodes in `by_space` are lax about an address in shared memory, and strict about any other."""
    return kind.arguments == ("shared",) if _starts(words, by_space) else not _starts(words, strict)


def _passes_without_brackets(base: Shape, words: Sequence[str]) -> bool:
    """Whether `base` alone passes for an address in shared memory."""
    is_shared = base == Shape("variable", "shared")
    if words[0] == "red":
        return base.sort == "sink"
    if words[0] == "fabric":
        return is_shared or (base.sort in _REGISTERS and base.detail.bits == 64) or _is_integer_word(base)
    if words[0] == "cp" and "tensor" in words:
        return is_shared or base.sort in ("register", "literal")
    has_barrier = any(word.startswith("mbarrier::complete_tx") for word in words)
    return words[0] == "cp" and has_barrier and base.sort in ("register", "integer")


def _passes_as_tensor_map(base: Shape, words: Sequence[str]) -> bool:
    if base == Shape("variable", "shared"):
        return words[0] in ("applypriority", "fabric") and "tensor" in words and "global" not in words
    return words[0] in ("cp", "applypriority") and base.sort == "register"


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
