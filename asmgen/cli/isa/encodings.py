"""Entries for an instruction set like GCN's, whose forms differ by target and encoding, not by modifier."""

from collections.abc import Iterator

from asmgen.cli.isa import entries
from asmgen.cli.isa.entries import Entry
from asmgen.core.targets import Target, as_target
from asmgen.spec import Form, InstructionSet, Variant, alternatives
from asmgen.spec.expressions import evaluate


def is_on(form: Form, target: Target) -> bool:
    """Whether the gates of `form` let `target` have it."""
    values = {**form.defaults, "target": target.name, "wave": target.lanes}
    return not any(evaluate(when, values) and gate.refusal("", target, None) for when, gate in form.gates)


def by_encoding(dialect: str, known: InstructionSet, name: str, target: Target | None) -> Iterator[Entry]:
    """Each way to write the instruction `name`, which may have a suffix. Like targets share an entry."""
    mnemonic = name
    while "_" in mnemonic and not known.forms(mnemonic):
        mnemonic = mnemonic.rpartition("_")[0]
    merged: dict[str, Entry] = {}
    for each in [target] if target else map(as_target, known.settings["target"]):
        for variant in _variants(known, mnemonic, each):
            spelling = _spelling(variant)
            if name in (mnemonic, spelling):
                entry = entries.of_variant(dialect, variant) | {"name": spelling, "needs": "", "targets": []}
                entry["python"] = _call(variant, spelling)
                targets = merged.setdefault(repr(entry), entry)["targets"]
                if each.name not in targets:
                    targets.append(each.name)
    return iter(merged.values())


def _variants(known: InstructionSet, mnemonic: str, target: Target) -> list[Variant]:
    found = known.variants(mnemonic, target=target.name, wave=target.lanes) if known.forms(mnemonic) else ()
    return [variant for variant in found if variant.refusal(target) is None]


def _call(variant: Variant, spelling: str) -> str:
    """The call in `gcn.ops`. An option goes by the keywords that it is written with."""
    from asmgen.gcn.binding.options import keywords
    from asmgen.gcn.dsl.layouts import arguments_of, is_result

    results = [operand.name for operand in variant.operands if is_result(operand.role)]
    arguments = [operand.name for operand in arguments_of(variant)]
    arguments += [f"{keyword}=..." for option in variant.options for keyword in keywords(option)]
    return entries.python_call(spelling, arguments, results)


def _spelling(variant: Variant) -> str:
    suffixes = alternatives(variant.facts.get("suffix", ()))
    return f"{variant.opcode}_{suffixes[0]}" if suffixes else variant.opcode
