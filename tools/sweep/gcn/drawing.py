"""Draws instructions that the spec says are legal, with operands at the edges of what each kind takes."""

from __future__ import annotations

import dataclasses
import random
from typing import Any

from asmgen.gcn.binding import Binder
from asmgen.gcn.operands import Call, Literal, Register, Resolved, Setting, Source, Special, Symbol, Value
from asmgen.spec import InstructionSet, Kind, Mismatch, OperandSpec, Variant, alternatives

INLINE = (0, 1, 64, -1, -16, 0.5, -1.0, 4.0, 0.15915494, 0.15915494309189532)
LITERALS = (65, -17, 0x1234, 0xFFFF, 0x3C00, 0x3F800000, 0x12345678, 0xFFFFFFFF, -0x8000, 1.5, -0.1, -0.0)

_FILES = {"VGPR": "v", "AGPR": "a", "SGPR": "s"}
_ATTEMPTS = 12


class Drawer:
    """Draws for the target and wave size of `binder`."""

    def __init__(self, rng: random.Random, binder: Binder, isa: InstructionSet) -> None:
        self._rng = rng
        self._binder = binder
        self._sizes = {file: binder.files.count(file) for file in ("v", "a", "s", "ttmp")}
        self._isa = isa
        self._partners: list[str] | None = None

    def draw(self, mnemonic: str) -> Resolved | None:
        """An instruction that binds, or after some tries, one that does not. None if the target lacks it."""
        try:
            variant = self._rng.choice(self._binder.variants(mnemonic))
        except Mismatch:
            return None
        for _ in range(_ATTEMPTS):
            drawn = self._paired(variant) if "issues" in variant.facts else self._operation(variant)
            try:
                self._binder.bind(drawn)
            except Mismatch:
                continue
            break
        return drawn

    def _paired(self, variant: Variant) -> Resolved:
        if self._partners is None:
            forms = {form.name for form in self._isa if any(name == "issues" for name, _ in form.facts)}
            self._partners = sorted(forms)
        partner = self._rng.choice(self._binder.variants(self._rng.choice(self._partners)))
        first, second = self._rng.sample([variant, partner], 2)
        return dataclasses.replace(self._operation(first), second=self._operation(second))

    def _operation(self, variant: Variant) -> Resolved:
        rng = self._rng
        suffix = rng.choice(alternatives(variant.facts.get("suffix", ())) or [None])
        opcode = f"{variant.opcode}_{suffix}" if suffix and rng.random() < 0.6 else variant.opcode
        operands = [self._value(self._pick(operand.kinds)) for operand in variant.operands]
        given = [option for option in variant.options if not option.optional or rng.random() < 0.35]
        early = [self.setting(option) for option in given if option.kinds[0].name == "early"]
        late = [self.setting(option) for option in given if option.kinds[0].name != "early"]
        return Resolved(opcode, (*operands[:-1], *early, *operands[-1:], *late))

    def _pick(self, kinds: Any) -> Kind:
        """One of `kinds`, most often the first, since several scalars seldom fit in one instruction."""
        listed = alternatives(kinds)
        kind: Kind = listed[0] if self._rng.random() < 0.4 else self._rng.choice(listed)
        return kind

    def _value(self, kind: Kind) -> Value:
        rng = self._rng
        call: tuple[Any, ...] = (kind.name, *kind.arguments)
        match call:
            case ("single", file):
                return self._register(_FILES[file], 1, 1)
            case ("tuple", file, count, alignment):
                return self._register(_FILES[file], count, alignment)
            case ("low_vgpr",):
                return Register("v", self._within(range(128)))
            case ("half", limit):
                return Register("v", self._within(range(limit)), half=rng.choice(("l", "h")))
            case ("exactly" | "special", names):
                return Special(rng.choice(alternatives(names)))
            case ("inline", _):
                return Literal(rng.choice(INLINE))
            case ("literal" | "always_literal", _):
                return Literal(rng.choice(LITERALS))
            case ("folded", _, allowed):
                return Literal(rng.choice(INLINE + LITERALS), **{rng.choice(alternatives(allowed)): True})
            case ("modifiable", inner, allowed):
                value = self._value(self._pick(inner))
                chosen = {name: True for name in alternatives(allowed) if rng.random() < 0.3}
                return dataclasses.replace(value, **chosen) if isinstance(value, Source) else value
            case ("label" | "symbolic",):
                return Symbol("there")
        field = self._field(kind)
        return (
            field if isinstance(field, Call) else Literal(field) if isinstance(field, int) else Symbol(field)
        )

    def _register(self, file: Any, count: int, alignment: int) -> Register:
        if file == "s" and count <= self._sizes["ttmp"] and self._rng.random() < 0.1:
            file = "ttmp"
        return Register(file, self._within(range(0, max(self._sizes[file] - count, 0) + 1, alignment)), count)

    def _within(self, values: range) -> int:
        return self._rng.choice((values[0], values[-1], *self._rng.choices(values, k=3)))

    def setting(self, option: OperandSpec) -> Setting:
        """Some way to give `option`."""
        kind, name, form = self._rng.choice(option.kinds), option.name, "colon"
        while kind.name in ("keyed", "unordered", "parenthesized", "early"):
            name = kind.arguments[0] if kind.name == "keyed" else name
            form = "call" if kind.name == "parenthesized" else form
            kind = self._rng.choice(alternatives(kind.arguments[-1]))
        if kind.name.startswith("flag"):
            return Setting(
                name, kind.name == "flag_on" or (kind.name == "flag" and self._rng.random() < 0.9), "flag"
            )
        return Setting(name, self._field(kind), form)

    def _field(self, kind: Kind) -> Any:
        call: tuple[Any, ...] = (kind.name, *kind.arguments)
        match call:
            case ("const" | "truncated" | "word", values):
                return self._one_of(values)
            case ("clipped", _, taken):
                return self._one_of(taken)
            case ("bracketed", parts):
                return tuple(self._parts(parts))
            case ("string", pattern):
                return f'"{"".join(self._rng.choices(pattern, k=len(pattern)))}"'
            case ("list", element, lengths):
                return tuple(self._field(self._pick(element)) for _ in range(self._one_of(lengths)))
            case ("sparse_bits", places):
                return tuple(self._rng.randrange(2) * (n in places) for n in range(self._rng.randint(1, 4)))
            case ("call", name, parts):
                return Call(name, tuple(self._parts(parts)))
            case ("symbolic",):
                return "there"
        raise LookupError(f"nothing says how to draw {kind.name}")

    def _parts(self, kinds: Any) -> list[Any]:
        kind = self._rng.choice(alternatives(kinds))
        if kind.name == "then":
            return [*self._parts(kind.arguments[0]), *self._parts(kind.arguments[1])]
        if kind.name == "distinct":
            drawn = (part for _ in range(self._rng.randrange(4)) for part in self._parts(kind.arguments[0]))
            return list(dict.fromkeys(drawn))
        return [self._field(kind)]

    def _one_of(self, values: Any) -> Any:
        chosen = self._rng.choice(alternatives(values))
        return self._within(chosen) if isinstance(chosen, range) else chosen
