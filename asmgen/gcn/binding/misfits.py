"""Says why an instruction is none of its opcode's variants, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from asmgen.core.spelling import did_you_mean, nearest, one_of
from asmgen.core.targets import Target
from asmgen.gcn.binding.options import Options
from asmgen.gcn.constants import encode
from asmgen.gcn.kinds import FILES, leaves, matching, modifiers, unmodified
from asmgen.gcn.operands import Literal, Register, Relocatable, Setting, Source, Special, Symbol, Value
from asmgen.gcn.virtual import Virtual
from asmgen.spec import Kind, Mismatch, OperandSpec, Variant, alternatives
from asmgen.spec.binding import wrong_count
from asmgen.spec.expressions import describe


def nearest_failure(
    opcode: str,
    attempts: Sequence[tuple[Variant, Options]],
    values: Sequence[Value],
    settings: Sequence[Setting],
    target: Target,
) -> Mismatch:
    """The first fault of the variant that has the fewest, among those that know most of the settings."""
    counted = [(variant, options) for variant, options in attempts if len(variant.operands) == len(values)]
    keywords = dict.fromkeys(keyword for _, options in attempts for keyword in options.places)
    strangers = [setting.name for setting in settings if setting.name not in keywords]
    # The parser takes a flag that it does not know for one more operand.
    if not counted and values and isinstance(last := values[-1], Symbol) and nearest(last.name, keywords):
        strangers.append(last.name)
    if strangers:
        name = strangers[0]
        hint = did_you_mean(name, keywords.keys() - {name})
        notes = [f"it takes {one_of(keywords, limit=32)}"] if keywords else []
        return Mismatch("modifier", f"{opcode} has no modifier {name} on {target}{hint}", *notes)
    if not counted:
        takes = [[spec._replace(kinds=_shown(spec)) for spec in variant.operands] for variant, _ in attempts]
        return wrong_count(opcode, takes, len(values))
    failures = []
    for variant, options in counted:
        pairs = enumerate(zip(variant.operands, values, strict=True))
        wrong = [
            (index, spec, value) for index, (spec, value) in pairs if matching(spec.kinds, value) is None
        ]
        faults = [*[_misfit(opcode, *each) for each in wrong], *options.faults(settings, opcode)]
        unknown = sum(setting.name not in options.places for setting in settings)
        # Of two encodings that come as near, the one that takes more at the place tells the whole truth.
        breadth = sum(len(_shown(spec)) + (spec.kinds[0].name == "modifiable") for _, spec, _ in wrong)
        failures.append(((unknown, len(faults), -breadth), faults[0]))
    return min(failures, key=lambda failure: failure[0])[1]


def _shown(spec: OperandSpec) -> tuple[Kind, ...]:
    return tuple(kind for kind in leaves(spec.kinds) if kind.name != "folded")


def _misfit(opcode: str, index: int, spec: OperandSpec, value: Value) -> Mismatch:
    """The complaint that `value` is not of any kind that operand `index` of `opcode` may be."""
    kinds = _shown(spec)
    subject = f"operand {spec.name} of {opcode}"
    if isinstance(value, Source) and modifiers(value) and matching(kinds, unmodified(value)):
        taken = [
            name
            for kind in spec.kinds
            if kind.name == "modifiable"
            for name in alternatives(kind.arguments[1])
        ]
        note = f"it takes {one_of(taken)}" if taken else "it takes no modifier in this encoding"
        return Mismatch("modifier", f"{subject} can't be {value}", note, operand=index)
    takes_numbers = any(kind.name in ("inline", "literal", "always_literal", "const") for kind in kinds)
    code = "immediate" if isinstance(value, Literal) and takes_numbers else "operand-type"
    return Mismatch(
        code, f"{subject} must be {describe(kinds)}, got {value}", *_cures(kinds, value), operand=index
    )


def _cures(kinds: tuple[Kind, ...], value: Value) -> Iterator[str]:
    named = {kind.name: kind for kind in kinds}
    match value:
        case Literal() if "inline" in named:
            type = named["inline"].arguments[0]
            if encode(value, type) is None:
                yield f"a literal of {type} can't hold {value}"
            else:
                yield "no literal fits here, so move it to a register first"
                yield "the inline constants are -16 to 64, ±0.5, ±1.0, ±2.0, ±4.0 and 1/2π"
        case Special(name) if "special" in named:
            pair = name.removesuffix("_lo").removesuffix("_hi")
            for other in {pair, f"{pair}_lo"}.intersection(alternatives(named["special"].arguments[0])):
                yield f"{name} has the wrong size; {other} would fit"
        case Symbol() | Relocatable():
            yield f"{value} has no value at this line; a constant must be set before it is used here"
        case Register() | Virtual() if value.count == 1 and "tuple" in named:
            file, count, alignment = named["tuple"].arguments
            if file == FILES[value.file] and isinstance(value, Register):
                example = Register(value.file, value.first - value.first % alignment, count)
                yield f"a tuple is written as in {example}"
