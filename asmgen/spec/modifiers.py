"""Fits an opcode's modifiers into the slots of a form, or says why they don't go in.

Modifiers may come in any order, except that those of one ordered class, such as types, keep
the order of their slots.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence

from asmgen.core.spelling import did_you_mean, nearest, one_of
from asmgen.spec.forms import Form, Slot
from asmgen.spec.mismatch import Mismatch
from asmgen.spec.variants import Filling, broken_requirement

Classes = Mapping[str, int]
"""The ordered class of each word that has one."""

_Attempt = tuple[Form, list[str]]


def legal_filling(form: Form, words: Sequence[str], classes: Classes) -> Filling | None:
    """A way to put all of `words` into the form's slots that breaks none of its rules."""
    for filling in _fillings(form, words, classes):
        if not _unfilled(form, filling) and broken_requirement(form, filling) is None:
            return filling
    return None


def respelt(opcode: str, forms: Sequence[Form], classes: Classes) -> list[str]:
    """The legal opcodes that come of moving the words of a form's name to the front, or of adding one."""
    found = []
    for form in forms:
        name, rest = form.name.split("."), opcode.split(".")
        absent = [word for word in name if word not in rest]
        for word in set(name).difference(absent):
            rest.remove(word)
        if len(absent) <= 1 and legal_filling(form, rest, classes) is not None:
            found.append((len(absent), ".".join(name + rest)))
    fewest = min(found, default=(0, ""))[0]
    return [spelling for added, spelling in found if added == fewest]


def explain(opcode: str, forms: Sequence[Form], classes: Classes) -> Mismatch:
    """Why `opcode` is none of `forms`, whose names it starts with, in terms of the one that comes nearest."""
    attempts = [(form, opcode.split(".")[form.name.count(".") + 1 :]) for form in forms]
    longest = max(form.name.count(".") for form in forms)
    closest = [(form, words) for form, words in attempts if form.name.count(".") == longest]
    return (
        _explain_rules(opcode, attempts, classes)
        or _explain_stranger(closest)
        or _explain_order(opcode, closest)
        or _explain_twins(opcode, closest, classes)
        or _explain_clash(opcode, closest, classes)
    )


def _explain_rules(opcode: str, attempts: Sequence[_Attempt], classes: Classes) -> Mismatch | None:
    """Every word has a place, but a slot stays empty or a rule is broken."""
    placed = [(form, filling) for form, words in attempts for filling in _fillings(form, words, classes)]
    if not placed:
        return None
    form, filling = min(placed, key=lambda attempt: len(_unfilled(*attempt)))
    if missing := _unfilled(form, filling):
        wanted = ", and ".join(_wanted(slot, [other for other, _ in placed]) for slot in missing)
        return Mismatch("modifier", f"{opcode} also needs {wanted}", f"the form is {form}")
    broken = broken_requirement(form, filling)
    return Mismatch("modifier", f"{opcode}: {broken.message if broken else 'not a legal combination'}")


def _explain_stranger(attempts: Sequence[_Attempt]) -> Mismatch | None:
    """A word is in no slot at all."""
    forms, words = [form for form, _ in attempts], attempts[0][1]
    slots = {word: slot for form in reversed(forms) for slot in form.slots for word in slot.choices}
    stranger = next((word for word in words if word not in slots), None)
    if stranger is None:
        return None
    notes = [f"the form is {forms[0]}"] if len(forms) == 1 else []
    if (near := nearest(stranger, slots)) and len(slots[near].choices) > 1:
        notes.append(f"{{{slots[near].name}}} can be {_wanted(slots[near], forms)}")
    hint = did_you_mean(f".{stranger}", [f".{other}" for other in slots])
    return Mismatch("modifier", f"{forms[0].name} has no modifier .{stranger}{hint}", *notes)


def _explain_order(opcode: str, attempts: Sequence[_Attempt]) -> Mismatch | None:
    for form, words in attempts:
        if filling := legal_filling(form, words, {}):
            cure = f"did you mean {'.'.join(filter(None, (form.name, *filling)))}?"
            return Mismatch(
                "modifier", f"the modifiers of {opcode} are out of order; {cure}", f"the form is {form}"
            )
    return None


def _explain_twins(opcode: str, attempts: Sequence[_Attempt], classes: Classes) -> Mismatch | None:
    """A slot that is written twice is given two different words."""
    for form, words in attempts:
        for filling in _fillings(form, words, classes, twins_agree=False):
            pairs = itertools.combinations(zip(form.slots, filling, strict=True), 2)
            for (slot, word), (twin, other) in () if _unfilled(form, filling) else pairs:
                if slot.name == twin.name and word and other and word != other:
                    message = f"{opcode} needs the same word in both {{{slot.name}}} places"
                    return Mismatch(
                        "modifier", f"{message}, but has .{word} and .{other}", f"the form is {form}"
                    )
    return None


def _explain_clash(opcode: str, attempts: Sequence[_Attempt], classes: Classes) -> Mismatch:
    """Each word is known, but no form takes them all: blame one without which the rest would go in."""
    forms, words = [form for form, _ in attempts], attempts[0][1]
    could_fit = len(words) - 1 <= max(len(form.slots) for form in forms)
    remedies = [
        (len(_unfilled(form, filling)), -index, order, form, filling)
        for index in range(len(words) if could_fit else 0)
        for order, form in enumerate(forms)
        for filling in _fillings(form, words[:index] + words[index + 1 :], classes)
    ]
    if not remedies:
        notes = [f"one form is {form}" for form in forms[:4]]
        return Mismatch("modifier", f"no form of {forms[0].name} has all the modifiers of {opcode}", *notes)
    _, index, _, form, filling = min(remedies, key=lambda remedy: remedy[:3])
    word = words[-index]
    rivals = [held for slot, held in zip(form.slots, filling, strict=True) if held and word in slot.choices]
    if missing := _unfilled(form, filling):
        message = f".{word} does not fit in {opcode}, which needs {_wanted(missing[0], [form])}"
    elif rivals:
        clash = "is given once too often" if word in rivals else f"can't be used with .{rivals[-1]}"
        message = f".{word} {clash} in {opcode}"
    else:
        message = f".{word} does not go with the other modifiers of {opcode}"
    return Mismatch("modifier", message, f"the nearest form is {form}")


def _fillings(
    form: Form, words: Sequence[str], classes: Classes, twins_agree: bool = True
) -> Iterator[Filling]:
    """Each way to give every word a slot of its own."""
    filling: list[str | None] = [None] * len(form.slots)

    def fits(word: str, at: int) -> bool:
        slot = form.slots[at]
        if filling[at] is not None or word not in slot.choices:
            return False
        return not any(
            (twins_agree and other.name == slot.name and held != word)
            or (index > at and word in classes and classes.get(held) == classes[word])
            for index, (other, held) in enumerate(zip(form.slots, filling, strict=True))
            if held is not None
        )

    def place(first: int) -> Iterator[Filling]:
        if first == len(words):
            yield tuple(filling)
            return
        for at in range(len(filling)):
            if fits(words[first], at):
                filling[at] = words[first]
                yield from place(first + 1)
                filling[at] = None

    return place(0) if len(words) <= len(filling) else iter(())


def _unfilled(form: Form, filling: Filling) -> list[Slot]:
    return [
        slot for slot, word in zip(form.slots, filling, strict=True) if word is None and not slot.optional
    ]


def _wanted(slot: Slot, forms: Sequence[Form]) -> str:
    """The words that would fill `slot`, or its namesake in any of `forms`."""
    namesakes = [other for form in forms for other in form.slots if other.name == slot.name]
    return one_of(f".{word}" for other in namesakes for word in other.choices)
