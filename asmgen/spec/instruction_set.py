"""A dialect's forms and registers, loaded from the disk cache one family of forms at a time."""

from __future__ import annotations

import functools
import os
import pickle
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from asmgen.core import cache
from asmgen.core.errors import UsageError
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import ISA_FOLDER, as_target
from asmgen.spec.forms import Form, Register
from asmgen.spec.gates import Gate
from asmgen.spec.mismatch import Mismatch
from asmgen.spec.modifiers import Classes, explain, legal_filling, respelt
from asmgen.spec.variants import Variant, variants_of

COMPILED = Path("__pycache__", "forms")
"""Where the package's own folders keep what their files compile to, as Python keeps bytecode."""


class _Compiled(NamedTuple):
    """A family is the forms that one item makes. They share most of their parts, so they stay together."""

    pickled_families: Sequence[bytes]
    families_of: Mapping[str, Sequence[int]]
    registers: Mapping[str, Register]
    classes: Classes
    settings: Mapping[str, tuple[Any, ...]]
    opaque: tuple[str, ...]


class InstructionSet:
    """What the .isa files in `folder` describe. A mistake in one raises `SpecError`."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder)
        compiled: _Compiled = pickle.loads(_load(self._folder))
        self.registers = compiled.registers
        self.settings = compiled.settings
        self._pickled = compiled.pickled_families
        self._families_of = compiled.families_of
        self._classes = compiled.classes
        self._opaque = compiled.opaque
        self._families: dict[int, tuple[Form, ...]] = {}
        self._forms: dict[str, tuple[Form, ...]] = {}
        self._variants: dict[tuple[Any, ...], tuple[Variant, ...]] = {}

    @property
    def mnemonics(self) -> list[str]:
        """The first word of each instruction."""
        return sorted(self._families_of)

    def forms(self, mnemonic: str) -> tuple[Form, ...]:
        """The forms whose names start with this word."""
        if mnemonic not in self._forms:
            if mnemonic not in self._families_of:
                return ()
            families = map(self._family, self._families_of[mnemonic])
            self._forms[mnemonic] = tuple(f for family in families for f in family if f.mnemonic == mnemonic)
        return self._forms[mnemonic]

    def is_opaque(self, mnemonic: str) -> bool:
        """Whether `mnemonic` is in a group that exists, but that the spec leaves undescribed."""
        return any(f"{mnemonic}_".startswith(f"{start}_") for start in self._opaque)

    def _family(self, number: int) -> tuple[Form, ...]:
        if number not in self._families:
            forms = pickle.loads(self._pickled[number])
            location = forms[0].location._replace(file=str(self._folder / forms[0].location.file))
            self._families[number] = tuple(replace(form, location=location) for form in forms)
        return self._families[number]

    def __iter__(self) -> Iterator[Form]:
        return (form for mnemonic in self.mnemonics for form in self.forms(mnemonic))

    def vocabulary(self, mnemonic: str) -> set[str]:
        """Every word that can follow `mnemonic` in an opcode."""
        return _modifiers_of(self.forms(mnemonic))

    def variants(self, opcode: str, **settings: Any) -> tuple[Variant, ...]:
        """All that `opcode` can be, on any target. Raises `Mismatch` if it is nothing.

        A `setting` that is not given takes its first value, except that `target` takes each in turn.
        """
        key = (opcode, *settings.items())
        if key not in self._variants:
            chosen = {name: values[0] for name, values in self.settings.items()} | settings
            if "target" in chosen and "target" not in settings:
                self._variants[key] = tuple(self._on_each_target(opcode, settings))
            else:
                self._variants[key] = self._find_variants(opcode, chosen)
        return self._variants[key]

    def _on_each_target(self, opcode: str, settings: Mapping[str, Any]) -> Iterator[Variant]:
        for target in self.settings["target"]:
            for variant in self.variants(opcode, **settings, target=target):
                if variant.refusal(as_target(target)) is None:
                    yield replace(variant, needs=(*variant.needs, (opcode, Gate(on=(target,)))))

    def _find_variants(self, opcode: str, settings: Mapping[str, Any]) -> tuple[Variant, ...]:
        words = opcode.split(".")
        named = [form for form in self.forms(words[0]) if f"{opcode}.".startswith(f"{form.name}.")]
        filled = [
            (form, filling)
            for form in named
            if (filling := legal_filling(form, words[form.name.count(".") + 1 :], self._classes)) is not None
        ]
        if not filled:
            raise self._explain(opcode, named)
        return tuple(v for form, filling in filled for v in variants_of(form, filling, opcode, settings))

    def _explain(self, opcode: str, named: list[Form]) -> Mismatch:
        words = opcode.split(".")
        mismatch = explain(opcode, named, self._classes) if named else self._unknown(words)
        others = [form for form in self.forms(words[0]) if form not in named]
        if not (spellings := one_of(respelt(opcode, others, self._classes), 6)):
            return mismatch
        if named and _modifiers_of(named).issuperset(words[1:]):
            return Mismatch(mismatch.code, mismatch.message, *mismatch.notes, f"there is also {spellings}")
        return Mismatch(mismatch.code, f"there is no instruction {opcode}; did you mean {spellings}?")

    def _unknown(self, words: list[str]) -> Mismatch:
        names = sorted({form.name for form in self.forms(words[0])})
        name = ".".join(words[: 1 + max((name.count(".") for name in names), default=0)])
        known = names or self.mnemonics
        # A slip is seldom in the first letter.
        hint = did_you_mean(name, [k for k in known if k[0] == name[:1].lower()]) or did_you_mean(name, known)
        notes = [f"{words[0]} starts {one_of(names)}"] if names else []
        return Mismatch("unknown-instruction", f"there is no instruction {name}{hint}", *notes)


def _modifiers_of(forms: Iterable[Form]) -> set[str]:
    words: set[str] = set()
    for form in forms:
        words.update(form.name.split(".")[1:], *(slot.choices for slot in form.slots))
    return words


@functools.cache
def instruction_set(dialect: str) -> InstructionSet:
    """The instruction set that ships in isa/ for `dialect`."""
    return InstructionSet(Path(ISA_FOLDER, dialect))


def precompile(dialect: str, path: Path) -> None:
    """Write to `path` what a package holds as this dialect's `COMPILED`."""
    sources, key = _sources(Path(ISA_FOLDER, dialect))
    own = cache.read(Path(ISA_FOLDER, dialect, COMPILED), key)
    cache.write(path, key, own or pickle.dumps(_compile(sources)))


def _sources(folder: Path) -> tuple[list[Path], str]:
    """The files, and a key for all that their compiled form depends on."""
    sources = sorted(folder.glob("*.isa"))
    if not sources:
        raise UsageError(f"there are no .isa files in {folder}")
    compiler = [*sorted(Path(__file__).parent.glob("*.py")), Path(ISA_FOLDER, "grammar.lark")]
    contents = [path.read_bytes() for path in (*sources, *compiler)]
    return sources, cache.cache_key(*[path.name for path in sources], *contents)


def _load(folder: Path) -> bytes:
    """The pickled `_Compiled`: from beside the sources, from the user's cache, or else made now."""
    sources, key = _sources(folder)
    is_own = folder.parent == Path(ISA_FOLDER)
    if is_own and (payload := cache.read(folder / COMPILED, key)):
        return payload
    payload = cache.load("isa", key)
    if payload is None:
        payload = pickle.dumps(_compile(sources))
        cache.store("isa", key, payload)
    if is_own and not sys.dont_write_bytecode:
        cache.write(folder / COMPILED, key, payload)
    return payload


def _movable(form: Form) -> Form:
    """`form` with no trace of its folder, so that the compiled spec holds wherever it is installed."""
    return replace(form, location=form.location._replace(file=Path(form.location.file).name))


def _compile(sources: list[Path]) -> _Compiled:
    from asmgen.spec.reader import read_spec

    spec = read_spec(sources)
    families: dict[object, list[Form]] = {}
    for form in spec.forms:
        families.setdefault(form.location, []).append(form)
    families_of: dict[str, list[int]] = {}
    for number, family in enumerate(families.values()):
        for mnemonic in dict.fromkeys(form.mnemonic for form in family):
            families_of.setdefault(mnemonic, []).append(number)
    pickled = [pickle.dumps(tuple(map(_movable, family))) for family in families.values()]
    return _Compiled(pickled, families_of, spec.registers, spec.classes, spec.settings, tuple(spec.opaque))
