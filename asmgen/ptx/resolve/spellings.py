"""The modifiers that ptxas passes over, or does without. leniency.py is the same for operands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from asmgen.core.dtypes import find_dtype
from asmgen.spec import InstructionSet

_REPEATABLE = frozenset({"sync", "uni", "sat", "satfinite", "relu", "approx", "cc", "NaN", "shiftamt"})
# These belong to tensormap.replace, testp, multimem and tcgen05, and no other instruction looks at them.
_OVERLOOKED = frozenset({
    "box_dim", "element_stride", "elemtype", "fill_mode", "global_address", "global_dim", "global_stride",
    "interleave_layout", "rank", "swizzle_atomicity", "swizzle_mode",
    "finite", "infinite", "normal", "notanumber", "number", "subnormal",
    "acc::f16", "acc::f32", "b2", "b4x16_p64", "b6x16_p32", "b8x16",
})  # fmt: skip

_MATRIX_TYPES = "b1 b4 bf16 bf16x2 s2 s4 tf32 u2 u4"
# Words, and the starts of the opcodes that don't look at them.
_OVERLOOKED_BY = {
    "pred texref samplerref surfref": (
        "abs", "add", "atom", "cos", "cp.reduce", "cvt", "ex2", "fabric", "fma", "ldmatrix", "lg2", "max",
        "min", "mul", "multimem", "neg", "rcp", "red", "rsqrt", "set", "setp", "sin", "spcompress",
        "spdecompress", "sqrt", "sub", "tanh", "tcgen05.ld", "wgmma.mma_async", "wmma.mma",
    ),
    "row col": (
        "ldmatrix", "movmatrix", "stmatrix", "tcgen05.cp", "tcgen05.ld", "tcgen05.st", "wgmma.mma_async",
    ),
    _MATRIX_TYPES: ("movmatrix", "wmma.load.c", "wmma.store"),
    "all any": ("bar",),
    "v2 v4 v8": ("wmma.load", "wmma.store"),
    "sync_restrict::shared::cta sync_restrict::shared::cluster": ("tcgen05.commit",),
}  # fmt: skip
_SCALED_KINDS = ("kind::mxf4", "kind::mxf4nvf4", "kind::mxf8f6f4")


def readings(opcode: str, isa: InstructionSet) -> Iterator[str]:
    """The opcodes that ptxas may take `opcode` for, when it is not legal as it stands."""
    words = _without_strays(opcode, isa)
    yield ".".join(words)
    if words[0] == "mma":
        for at in _spare_in_mma(words):
            yield ".".join(words[:at] + words[at + 1 :])
    elif words[0] == "applypriority" and "tile::gather4" in words:
        yield ".".join([*words, "2d"])
    elif words[:2] == ["st", "async"] and not {"shared", "shared::cta"}.isdisjoint(words):
        yield ".".join([*words, "mbarrier::complete_tx::bytes"])


def _without_strays(opcode: str, isa: InstructionSet) -> list[str]:
    """The words of `opcode`, less some repeats and some that belong to other instructions."""
    mnemonic, *modifiers = opcode.split(".")
    forms = [form for form in isa.forms(mnemonic) if _starts(opcode, form.name)]
    if not forms:
        return [mnemonic, *modifiers]
    overlooked = _OVERLOOKED.union(
        *(words.split() for words, names in _OVERLOOKED_BY.items() if _starts(opcode, *names))
    )
    own = {word for form in forms for slot in form.slots for word in slot.choices}
    foreign = overlooked.difference(own, *(form.name.split(".") for form in forms))
    kept = [mnemonic]
    for word in modifiers:
        if word not in foreign and not (word in _REPEATABLE and word in kept):
            kept.append(word)
    return kept


def _spare_in_mma(words: Sequence[str]) -> Iterator[int]:
    """Where there is a word that only other forms of mma look at."""
    types = [at for at, word in enumerate(words) if find_dtype(word)]
    is_four_bit = not {"s4", "u4"}.isdisjoint(words)
    is_unscaled_fp8 = not {"e4m3", "e5m2"}.isdisjoint(words) and "block_scale" not in words
    for at, word in enumerate(words):
        if (
            (word in _MATRIX_TYPES.split() and (at in types[4:] or at not in types or "f64" in words))
            or (word in ("and", "xor") and is_four_bit)
            or (word in _SCALED_KINDS and is_unscaled_fp8)
        ):
            yield at


def _starts(opcode: str, *names: str) -> bool:
    return any(f"{opcode}.".startswith(f"{name}.") for name in names)
