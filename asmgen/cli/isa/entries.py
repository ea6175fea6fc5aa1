"""What the spec knows of a form, an opcode or a register, as plain data. Each entry's `kind` says which."""

from collections.abc import Iterator, Sequence
from typing import Any

from asmgen.build.ops import python_name
from asmgen.cli.isa.examples import example
from asmgen.cli.isa.wording import gate_in_words, renamed, spell
from asmgen.cli.vendors import CONVENTIONS
from asmgen.core.targets import Target, all_targets
from asmgen.spec import Form, OperandSpec, Register, Variant
from asmgen.spec.expressions import ALWAYS, describe
from asmgen.spec.forms import Slot

Entry = dict[str, Any]


def of_form(dialect: str, sample: Variant, target: Target | None) -> Entry:
    """The form that `sample` is an example of. Words that `target` lacks are left out."""
    form = sample.form
    slots = {slot.name: slot for slot in form.slots}
    return {
        "kind": "form",
        "dialect": dialect,
        "name": form.name,
        "form": str(form),
        "description": form.description,
        "needs": needs_of(form),
        "targets": [each.name for each in _targets(dialect) if example(form, each)],
        "slots": [_slot(slot, target) for slot in slots.values()],
        "rules": [*(rule.message for rule in form.requirements), *_conditions(form)],
        "example": of_variant(dialect, sample),
    }


def needs_of(form: Form) -> str:
    """The target and the version that `form` needs, whatever its modifiers."""
    return gate_in_words(*[gate for when, gate in form.gates if when == ALWAYS])


def of_variant(dialect: str, variant: Variant) -> Entry:
    """One opcode, with one list of operands."""
    return {
        "kind": "instruction",
        "dialect": dialect,
        "name": variant.opcode,
        "form": str(variant.form),
        "description": variant.form.description,
        "needs": gate_in_words(*[gate for _, gate in variant.needs]),
        "since": str(variant.since),
        "targets": [each.name for each in _targets(dialect) if variant.refusal(each) is None],
        "operands": [_operand(operand) for operand in (*variant.operands, *variant.options)],
        "effects": [_effect(*effect) for effect in variant.effects],
        "python": _call(variant),
    }


def of_register(dialect: str, register: Register) -> Entry:
    """A special register."""
    gate, sigil = register.gate, CONVENTIONS[dialect].sigil
    # Without a sigil a register's parts are names of their own, and Python has no `special` for them.
    components = register.components if sigil else ()
    return {
        "kind": "register",
        "dialect": dialect,
        "name": sigil + register.name,
        "description": register.description,
        "type": register.type,
        "components": list(components),
        "needs": gate_in_words(gate),
        "since": str(gate.since),
        "targets": [each.name for each in _targets(dialect) if gate.refusal("", each, None) is None],
        "python": ".".join([f"{dialect}.special", register.name, *components[:1]]) if sigil else "",
    }


def _targets(dialect: str) -> list[Target]:
    return [target for target in all_targets().values() if target.dialect == dialect and not target.legacy]


def _slot(slot: Slot, target: Target | None) -> Entry:
    choices = [
        {"word": word, "python": _in_python(word), "needs": gate_in_words(*choice.gates)}
        for word, choice in slot.choices.items()
        if not any(gate.refusal(word, target, None) for gate in choice.gates)
    ]
    return {"name": slot.name, "spelling": str(slot), "optional": slot.optional, "choices": choices}


def _conditions(form: Form) -> Iterator[str]:
    """The gates and the operands that only some choices of modifiers bring."""
    # A slot with one word is shown as that word, so the reader has never seen its name.
    shown = {slot.name: next(iter(slot.choices)) for slot in form.slots if len(slot.choices) == 1}
    for when, gate in form.gates:
        if when != ALWAYS:
            yield f"when {spell(renamed(when, shown))}: {gate_in_words(gate)}"
    for operand in form.operands:
        subject = f"{'an optional' if operand.optional else 'the'} operand {operand.name} ({operand.role})"
        if operand.when != ALWAYS:
            yield f"when {spell(renamed(operand.when, shown))}: {subject}"
        elif operand.optional:
            yield subject


def _operand(operand: OperandSpec) -> Entry:
    return {"name": operand.name, "role": operand.role, "takes": describe(operand.kinds)}


def _effect(verb: str, subjects: Sequence[str], detail: str | None) -> str:
    link = "until" if verb == "hold" else "via"
    return f"{verb} {', '.join(map(str, subjects))}" + (f" {link} {detail}" if detail else "")


def _in_python(word: str) -> str:
    """How `word` is added to an opcode in Python."""
    name = python_name(word)
    return f".{name}" if name.isidentifier() else f'["{word}"]'


def _call(variant: Variant) -> str:
    results = [operand.name for operand in variant.operands if not operand.is_read]
    arguments = [operand.name for operand in variant.operands if operand.is_read]
    arguments += [f"{option.name}=..." for option in variant.options]
    opcode = "".join(map(_in_python, variant.opcode.split("."))).removeprefix(".")
    return python_call(opcode, arguments, results)


def python_call(name: str, arguments: Sequence[str], results: Sequence[str]) -> str:
    """As in `d = add.f32(a, b)`."""
    call = f"{name}({', '.join(arguments)})"
    return f"{', '.join(results)} = {call}" if results else call
