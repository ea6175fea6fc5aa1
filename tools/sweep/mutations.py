"""Changes one thing in a legal instruction. The result is often illegal, but only ptxas can say."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from asmgen.core.dtypes import find_dtype
from asmgen.core.targets import Target, all_targets
from asmgen.ptx.versions import VERSIONS
from asmgen.spec import InstructionSet, Shape
from tools.sweep.cases import Case
from tools.sweep.drawing import Drawn, current_targets
from tools.sweep.operands import ADDRESSES, LITERALS, REGISTERS, SIMPLE

_Change = Callable[[Drawn, InstructionSet, random.Random], Case | None]

_INTEGERS = (-1, 0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 33, 64, 128, 255, 256, 1024, 1 << 20, 1 << 32)
_COMMON_TYPES = "pred b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 tf32 f32 f64"


def near_miss(drawn: Drawn, isa: InstructionSet, rng: random.Random, targets: Sequence[Target] = ()) -> Case:
    """`drawn` with one change, which the case's `change` names. It stays on `targets`, if any are given."""
    while True:
        name = rng.choice(list(_CHANGES))
        case = _CHANGES[name](drawn, isa, rng)
        if case is not None and case != drawn.case and (not targets or case.target in targets):
            return replace(case, change=name)


@functools.cache
def _vocabulary(isa: InstructionSet, mnemonic: str | None) -> list[str]:
    """The modifiers of one mnemonic, or of all, with only a few of each numbered family such as shapes."""
    words = set().union(*map(isa.vocabulary, [mnemonic] if mnemonic else isa.mnemonics))
    families = {"".join(filter(str.isalpha, word)): word for word in sorted(words)}
    return sorted(words if mnemonic and len(words) < 150 else families.values())


def _word(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> str:
    own = _vocabulary(isa, drawn.variant.form.mnemonic)
    return rng.choice(own if own and rng.random() < 0.75 else _vocabulary(isa, None))


def _respelt(drawn: Drawn, words: list[str]) -> Case:
    return replace(drawn.case, opcode=".".join(words))


def _drop_modifier(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
    words = drawn.variant.opcode.split(".")
    if len(words) > 1:
        del words[rng.randrange(1, len(words))]
    return _respelt(drawn, words)


def _add_modifier(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
    words = drawn.variant.opcode.split(".")
    words.insert(rng.randint(drawn.variant.form.name.count(".") + 1, len(words)), _word(drawn, isa, rng))
    return _respelt(drawn, words)


def _swap_modifier(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
    """Another word of the same slot, in this form or in a sibling, or else any word."""
    words = drawn.variant.opcode.split(".")
    if len(words) == 1:
        return None
    at = rng.randrange(1, len(words))
    slots = [slot for form in isa.forms(words[0]) for slot in form.slots if words[at] in slot.choices]
    rivals = sorted({word for slot in slots for word in slot.choices} - {words[at]})
    words[at] = rng.choice(rivals) if rivals and rng.random() < 0.7 else _word(drawn, isa, rng)
    return _respelt(drawn, words)


def _reorder_modifiers(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
    words = drawn.variant.opcode.split(".")
    if len(words) > 2:
        moved = words.pop(rng.randrange(1, len(words)))
        words.insert(rng.randint(1, len(words)), moved)
    return _respelt(drawn, words)


def _change_type(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
    """Another type, most often of the same size, so that the operands still fit."""
    words = drawn.variant.opcode.split(".")
    typed = [(at, dtype) for at, word in enumerate(words) if (dtype := find_dtype(word))]
    if not typed:
        return None
    at, old = rng.choice(typed)
    types = [t for word in (*_COMMON_TYPES.split(), *_vocabulary(isa, words[0])) if (t := find_dtype(word))]
    alike = [dtype for dtype in types if dtype.bits == old.bits]
    words[at] = rng.choice(alike if alike and rng.random() < 0.7 else types).name
    return _respelt(drawn, words)


def _on_operand(change: Callable[[Shape, random.Random], Shape]) -> _Change:
    def apply(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
        operands = list(drawn.operands)
        if operands:
            at = rng.randrange(len(operands))
            operands[at] = change(operands[at], rng)
        return replace(drawn.case, operands=tuple(operands))

    return apply


def _retyped(shape: Shape, rng: random.Random) -> Shape:
    if shape.sort == "register":
        alike = [other for other in REGISTERS if other.detail.bits == shape.detail.bits]
        return rng.choice(alike if rng.random() < 0.4 else REGISTERS)
    if not shape.items:
        return shape
    old = rng.choice(shape.items)
    new = _retyped(old, rng)
    if shape.sort == "vector" and rng.random() < 0.7:
        return shape._replace(items=tuple(new if item == old else item for item in shape.items))
    return _with_item(shape, shape.items.index(old), new)


def _of_another_kind(shape: Shape, rng: random.Random) -> Shape:
    if shape.sort in ("vector", "pair") and rng.random() < 0.4:
        other = rng.choice([*LITERALS, Shape("sink")] if shape.sort == "vector" else [Shape("sink")])
        return _with_item(shape, rng.randrange(len(shape.items)), other)
    if shape.sort == "address" and rng.random() < 0.6:
        return _with_item(shape, 0, rng.choice(ADDRESSES).items[0])
    register = shape if shape.sort == "register" else rng.choice(REGISTERS)
    wrapped = [Shape(sort, None, (register,)) for sort in ("vector", "address", "negation", "minus")]
    wrapped += [Shape("pair", None, (register, REGISTERS[0])), Shape("vector", None, (register,) * 2)]
    return rng.choice(rng.choice([LITERALS, SIMPLE, REGISTERS, wrapped, [*shape.items] or [Shape("sink")]]))


def _resized(shape: Shape, rng: random.Random) -> Shape:
    if shape.sort == "address" and len(shape.items) > 1:
        return _with_item(shape, len(shape.items) - 1, _resized(shape.items[-1], rng))
    if shape.sort != "vector":
        return shape
    size = len(shape.items)
    return shape._replace(
        items=(shape.items * 2)[: max(1, rng.choice((size - 1, size + 1, size // 2, size * 2)))]
    )


def _revalued(shape: Shape, rng: random.Random) -> Shape:
    if shape.sort != "integer":
        return shape
    nearby = (shape.detail - 1, shape.detail + 1, shape.detail * 2)
    return Shape(
        "integer", rng.choice(nearby if rng.random() < 0.5 and abs(shape.detail) < 1 << 62 else _INTEGERS)
    )


def _with_item(shape: Shape, at: int, item: Shape) -> Shape:
    return shape._replace(items=(*shape.items[:at], item, *shape.items[at + 1 :]))


def _change_count(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
    operands = list(drawn.operands)
    if operands and rng.random() < 0.5:
        del operands[rng.choice((-1, rng.randrange(len(operands))))]
    else:
        operands.append(rng.choice([*operands[-1:], rng.choice(REGISTERS), LITERALS[1]]))
    return replace(drawn.case, operands=tuple(operands))


def _change_target(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
    old = [all_targets()[name] for name in ("sm_50", "sm_53", "sm_60", "sm_61", "sm_70", "sm_72")]
    target = rng.choice([target for target in (*current_targets(), *old) if target.since <= drawn.version])
    return replace(drawn.case, target=target)


def _lower_version(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
    """Most often the version just before the instruction's first, with a target that it has."""
    older = [version for version in VERSIONS if drawn.target.since <= version < drawn.version]
    too_old = [version for version in older if version < drawn.variant.since]
    if too_old and rng.random() < 0.6:
        return replace(drawn.case, version=too_old[-1])
    return replace(drawn.case, version=rng.choice(older)) if older else None


def _unify_textures(drawn: Drawn, isa: InstructionSet, rng: random.Random) -> Case | None:
    return replace(drawn.case, is_independent=False)


_CHANGES: dict[str, _Change] = {
    "modifier dropped": _drop_modifier,
    "modifier added": _add_modifier,
    "modifier swapped": _swap_modifier,
    "modifiers reordered": _reorder_modifiers,
    "type": _change_type,
    "operand type": _on_operand(_retyped),
    "operand kind": _on_operand(_of_another_kind),
    "operand count": _change_count,
    "vector length": _on_operand(_resized),
    "immediate": _on_operand(_revalued),
    "target": _change_target,
    "version": _lower_version,
    "texture mode": _unify_textures,
}
