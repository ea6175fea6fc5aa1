"""Makes a trial for each opcode that the spec has for a target, among those that only compute."""

from __future__ import annotations

import itertools
import random
import re
from collections.abc import Iterator
from pathlib import Path

from asmgen.core.dtypes import as_dtype
from asmgen.core.targets import Target, Version
from asmgen.spec import Form, Kind, OperandSpec, Variant, alternatives, instruction_set
from asmgen.spec.variants import broken_requirement, variants_of

_FILES = ("integer", "logic", "float", "narrow", "compare", "convert", "video", "warp", "atomic")

_LEFT_OUT = ("activemask", "red.async")
"""What these give depends on when threads run."""

MISCOMPILED = re.compile(r"fma\.r[zmp]\.(oob\.)?(relu\.)?bf16|madc\.hi\.(sat|[us]16)|testp\.f\d\d")
"""The manual has none of these. ptxas takes them, and makes code that is wrong."""

_IDLE_SLOTS = ("order", "scope", "hint", "disjoint")
"""These change no value."""

_COUNTS = ("count", "start", "length", "lane", "n")

_CARRY_IN = ("add.cc.u32 %scratch, %a9_bit, -1", "sub.cc.u32 %scratch, 0, %a9_bit")
_CARRY_OUT = ("addc.u32 %d9_b32, 0, 0", "subc.u32 %d9_b32, 0, 0")

_TABLES = 16
"""How many truth tables each `lop3` is tried with."""


def computing_forms() -> list[Form]:
    return [
        form
        for form in instruction_set("ptx")
        if Path(form.location.file).stem in _FILES and form.name not in _LEFT_OUT
    ]


def variants(form: Form) -> Iterator[Variant]:
    """`form` with each legal choice of the modifiers that bear on its result."""
    slots = {slot.name: slot for slot in form.slots}
    choices = [
        [None] if name in _IDLE_SLOTS else [*[None] * slot.optional, *slot.choices]
        for name, slot in slots.items()
    ]
    for words in itertools.product(*choices):
        chosen = dict(zip(slots, words, strict=True))
        filling = [chosen[slot.name] for slot in form.slots]
        if broken_requirement(form, filling) is None:
            yield from variants_of(form, filling, ".".join(filter(None, (form.name, *filling))))


def is_exact(variant: Variant) -> bool:
    return {"approx", "full"}.isdisjoint(variant.opcode.split("."))


def draw(target: Target, version: Version) -> list[str]:
    """The trials of every exact instruction that `target` has."""
    trials = [
        trial
        for form in computing_forms()
        for variant in variants(form)
        if variant.refusal(target, version) is None
        if is_exact(variant) and not MISCOMPILED.match(variant.opcode)
        for trial in trials_of(variant)
    ]
    return list(dict.fromkeys(trials))


def trials_of(variant: Variant) -> Iterator[str]:
    """One trial, or several where the carry, a constant or an operand's suffix makes a difference."""
    if any(operand.optional for operand in variant.operands):
        return
    rng = random.Random(f"{variant.opcode} {len(variant.operands)} {variant.operands[-1]}")
    takes, sets = "carry" in variant.subjects("reads"), "carry" in variant.subjects("writes")
    if takes or sets:
        for before, after in zip(_CARRY_IN, _CARRY_OUT, strict=True):
            yield "; ".join([*[before] * takes, _Writer(variant, rng).text(), *[after] * sets])
    elif variant.form.name == "lop3":
        yield from (_Writer(variant, rng).text() for _ in range(_TABLES))
    elif Path(variant.form.location.file).stem == "video":
        yield from (_Writer(variant, rng, share).text() for share in (0, 0.6))
    else:
        yield _Writer(variant, rng).text()


class _Writer:
    """Spells one instruction. A `share` of the operands that can have a sign or suffix get one."""

    def __init__(self, variant: Variant, rng: random.Random, share: float = 0.6) -> None:
        self._variant = variant
        self._rng = rng
        self._share = share
        self._inputs = itertools.count()
        self._outputs = itertools.count()

    def text(self) -> str:
        operands = [self._operand(spec, spec.kinds) for spec in self._variant.operands]
        return f"{self._variant.opcode} {', '.join(operands)}"

    def _operand(self, spec: OperandSpec, choices: object) -> str:
        kinds = [kind for kind in alternatives(choices) if isinstance(kind, Kind)]
        kind = next((kind for kind in kinds if kind.name == "pair"), kinds[0])
        decorated = [each for each in kinds if each.name in ("selected", "shuffled", "negated", "minus")]
        # The form that merges its result is pointless without a suffix.
        is_merged = spec.is_written and not self._variant.values.get("N")
        if decorated and (is_merged or self._rng.random() < self._share):
            kind = self._rng.choice(decorated)
        match (kind.name, *kind.arguments):
            case ("pair", *parts):
                return "|".join(self._operand(spec, part) for part in parts)
            case ("vec", element, length):
                return "{" + ", ".join(self._operand(spec, element) for _ in range(length)) + "}"
            case ("negated" | "minus", inner):
                return "!-"[kind.name == "minus"] + self._operand(spec, inner)
            case ("selected", inner, parts):
                return f"{self._operand(spec, inner)}.{self._rng.choice(alternatives(parts))}"
            case ("shuffled", inner, count):
                picks = "".join(str(self._rng.randrange(2 * count)) for _ in range(count))
                return f"{self._operand(spec, inner)}.{'h' if count == 2 else 'b'}{picks}"
            case ("addr", _):
                return f"[%m{next(self._inputs)}_{self._variant.values['t']}]"
            case ("imm", _):
                return str(self._rng.randrange(256))
            case ("sink",):
                return "_"
        return self._register(spec, kind)

    def _register(self, spec: OperandSpec, kind: Kind) -> str:
        dtype, name = as_dtype(kind.arguments[0]), self._variant.form.name
        if kind.name == "wide" and dtype.bits == 8:
            dtype = as_dtype("b16")
        if spec.is_written:
            return f"%d{next(self._outputs)}_{dtype.name if dtype.bits == 1 else f'b{max(dtype.bits, 8)}'}"
        if spec.name == "members" and name == "shfl":
            # Reading a lane outside the mask is undefined.
            return "0xffffffff"
        if spec.name == "members":
            values = "members"
        elif spec.name in _COUNTS or (name, spec.name) == ("fns", "base"):
            values = "count"
        elif name in ("vote", "match"):
            values = f"few{dtype.bits}"
        else:
            values = f"b{dtype.bits}" if dtype.is_integer else dtype.name
        return f"%a{next(self._inputs)}_{values}"
