"""Finds what a name means in the instruction sets."""

import contextlib
import re
from collections.abc import Iterator

from asmgen.build.ops import python_name
from asmgen.cli.isa import entries
from asmgen.cli.isa.encodings import by_encoding, is_on
from asmgen.cli.isa.entries import Entry
from asmgen.cli.isa.examples import example
from asmgen.cli.vendors import CONVENTIONS
from asmgen.core.errors import AsmgenError, UsageError
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import Target
from asmgen.spec import InstructionSet, Mismatch, Variant, instruction_set

_GENERAL_REGISTER = re.compile(r"(v|s|a|ttmp)\d+")


def index(target: Target | None) -> list[Entry]:
    """The name of each instruction and special register that `target` has, with what it is for."""
    rows = []
    for dialect in _dialects(target):
        known = instruction_set(dialect)
        described: dict[str, str] = {}
        for form in known:
            has = is_on if known.settings else example
            if form.name not in described and (target is None or has(form, target)):
                described[form.name] = form.description
        rows += [
            {"kind": "name", "dialect": dialect, "name": name, "description": description}
            for name, description in sorted(described.items())
        ]
        rows += [
            entries.of_register(dialect, register)
            for register in known.registers.values()
            if register.gate.refusal(register.name, target, None) is None
            and not _GENERAL_REGISTER.fullmatch(register.name)
        ]
    return rows


def find(name: str, target: Target | None) -> list[Entry]:
    """All that `name`, in assembly's spelling or in Python's, stands for on `target`."""
    searched = _dialects(target)
    if found := [entry for dialect in searched for entry in _matches(dialect, name, target)]:
        return found
    elsewhere = [entry for dialect in searched for entry in _matches(dialect, name, None)] if target else []
    if elsewhere:
        having = one_of(dict.fromkeys(each for entry in elsewhere for each in entry["targets"]), limit=8)
        raise AsmgenError(
            f"{target} does not have {name}; " + (f"it needs {having}" if having else "it is gone")
        )
    raise _unknown(name, searched)


def _dialects(target: Target | None) -> list[str]:
    return list(CONVENTIONS) if target is None else [target.dialect]


def _matches(dialect: str, name: str, target: Target | None) -> Iterator[Entry]:
    known = instruction_set(dialect)
    base, _, component = name.removeprefix(CONVENTIONS[dialect].sigil).partition(".")
    register = known.registers.get(base)
    if register and component in ("", *register.components) and not register.gate.refusal(name, target, None):
        yield entries.of_register(dialect, register)
    if known.settings:
        yield from by_encoding(dialect, known, name.strip().lower(), target)
        return

    words = _words(known, name)
    forms = known.forms(words[0])
    # A name such as `ret` is a whole opcode, but who asks for it wants to see its modifiers too.
    is_name = any(form.name.split(".")[: len(words)] == words for form in forms)
    if not is_name and (variants := _variants(known, words)):
        yield from (entries.of_variant(dialect, each) for each in variants if not each.refusal(target))
        return
    for form in forms:
        head = form.name.split(".")
        if words[: len(head)] == head[: len(words)] and (sample := example(form, target, words[len(head) :])):
            yield entries.of_form(dialect, sample, target)


def _words(known: InstructionSet, name: str) -> list[str]:
    """The words of an opcode as assembly spells them, whatever their case."""
    first, *rest = name.strip().removesuffix(".").split(".")
    mnemonic = first.lower().removesuffix("_")
    vocabulary = sorted(known.vocabulary(mnemonic))
    spellings = {each.lower(): word for word in vocabulary for each in (word, python_name(word))}
    return [mnemonic, *(word if word in vocabulary else spellings.get(word.lower(), word) for word in rest)]


def _variants(known: InstructionSet, words: list[str]) -> tuple[Variant, ...]:
    with contextlib.suppress(Mismatch):
        return known.variants(".".join(words))
    return ()


def _unknown(name: str, searched: list[str]) -> UsageError:
    names = []
    for dialect in searched:
        known = instruction_set(dialect)
        words = _words(known, name)
        if known.forms(words[0]):
            try:
                known.variants(".".join(words))
            except Mismatch as mismatch:
                return UsageError("\n  ".join([mismatch.message, *mismatch.notes]))
        names += [*known.mnemonics, *(CONVENTIONS[dialect].sigil + register for register in known.registers)]
    hint = did_you_mean(name.partition(".")[0], names) or "; `asmgen isa` lists them"
    return UsageError(f"there is no instruction or special register {name}{hint}")
