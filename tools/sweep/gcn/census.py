"""Lists a target's mnemonics by disassembling every opcode, and says which the spec lacks."""

from __future__ import annotations

from asmgen.core.targets import Target
from asmgen.gcn.binding import Binder, split_suffix
from asmgen.spec import InstructionSet, Mismatch
from tools.sweep.gcn.encodings import every_opcode
from tools.sweep.gcn.oracle import disassemble


def census(target: Target, isa: InstructionSet) -> list[str]:
    """The mnemonics that llvm-mc decodes for `target`, but for those of images and graphics."""
    lines = disassemble(every_opcode(target), target, target.lanes)
    names = {split_suffix(half.split()[0])[0] for line in lines for half in line.split("::")}
    return sorted(name for name in names if not isa.is_opaque(name))


def uncovered(mnemonics: list[str], target: Target, isa: InstructionSet) -> list[str]:
    """Those of `mnemonics` that the spec does not have on `target`."""
    binder = Binder(target, target.lanes, isa)
    missing = []
    for mnemonic in mnemonics:
        try:
            binder.variants(mnemonic)
        except Mismatch:
            missing.append(mnemonic)
    return missing
