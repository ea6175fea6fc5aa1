"""A dialect's forms and registers, loaded from the disk cache one mnemonic at a time."""

from __future__ import annotations

import functools
import os
import pickle
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from asmgen.core import cache
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import ISA_FOLDER
from asmgen.spec.forms import Form, Register
from asmgen.spec.mismatch import Mismatch
from asmgen.spec.modifiers import Classes, explain, legal_filling
from asmgen.spec.variants import Variant, variants_of


class _Compiled(NamedTuple):
    pickled_forms: Mapping[str, bytes]
    registers: Mapping[str, Register]
    classes: Classes


class InstructionSet:
    """What the .isa files in `folder` describe. A mistake in one raises `SpecError`."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._pickled_forms, self.registers, self._classes = _load(Path(folder))
        self._forms: dict[str, tuple[Form, ...]] = {}
        self._variants: dict[str, tuple[Variant, ...]] = {}

    @property
    def mnemonics(self) -> list[str]:
        """The first word of each instruction."""
        return sorted(self._pickled_forms)

    def forms(self, mnemonic: str) -> tuple[Form, ...]:
        """The forms whose names start with this word."""
        if mnemonic not in self._forms:
            if mnemonic not in self._pickled_forms:
                return ()
            self._forms[mnemonic] = pickle.loads(self._pickled_forms[mnemonic])
        return self._forms[mnemonic]

    def __iter__(self) -> Iterator[Form]:
        return (form for mnemonic in self.mnemonics for form in self.forms(mnemonic))

    def vocabulary(self, mnemonic: str) -> set[str]:
        """Every word that can follow `mnemonic` in an opcode."""
        words: set[str] = set()
        for form in self.forms(mnemonic):
            words.update(form.name.split(".")[1:], *(slot.choices for slot in form.slots))
        return words

    def variants(self, opcode: str) -> tuple[Variant, ...]:
        """All that `opcode` can be, on any target. Raises `Mismatch` if it is nothing."""
        if opcode not in self._variants:
            self._variants[opcode] = self._find_variants(opcode)
        return self._variants[opcode]

    def _find_variants(self, opcode: str) -> tuple[Variant, ...]:
        words = opcode.split(".")
        named = [form for form in self.forms(words[0]) if f"{opcode}.".startswith(f"{form.name}.")]
        if not named:
            raise self._unknown(words)
        variants: list[Variant] = []
        for form in named:
            filling = legal_filling(form, words[form.name.count(".") + 1 :], self._classes)
            if filling is not None:
                variants += variants_of(form, filling, opcode)
        if not variants:
            raise explain(opcode, named, self._classes)
        return tuple(variants)

    def _unknown(self, words: list[str]) -> Mismatch:
        names = sorted({form.name for form in self.forms(words[0])})
        name = ".".join(words[: 1 + max((name.count(".") for name in names), default=0)])
        hint = did_you_mean(name, names or self.mnemonics)
        notes = [f"{words[0]} starts {one_of(names)}"] if names else []
        return Mismatch("unknown-instruction", f"there is no instruction {name}{hint}", *notes)


@functools.cache
def instruction_set(dialect: str) -> InstructionSet:
    """The instruction set that ships in isa/ for `dialect`."""
    return InstructionSet(Path(ISA_FOLDER, dialect))


def _load(folder: Path) -> _Compiled:
    sources = sorted(folder.glob("*.isa"))
    compiler = [*sorted(Path(__file__).parent.glob("*.py")), Path(ISA_FOLDER, "grammar.lark")]
    key = cache.cache_key(*map(str, sources), *[path.read_bytes() for path in (*sources, *compiler)])
    payload = cache.load("isa", key)
    if payload is None:
        payload = pickle.dumps(_compile(sources))
        cache.store("isa", key, payload)
    compiled: _Compiled = pickle.loads(payload)
    return compiled


def _compile(sources: list[Path]) -> _Compiled:
    from asmgen.spec.reader import read_spec

    spec = read_spec(sources)
    by_mnemonic: dict[str, list[Form]] = {}
    for form in spec.forms:
        by_mnemonic.setdefault(form.mnemonic, []).append(form)
    pickled = {mnemonic: pickle.dumps(tuple(forms)) for mnemonic, forms in by_mnemonic.items()}
    return _Compiled(pickled, spec.registers, spec.classes)
