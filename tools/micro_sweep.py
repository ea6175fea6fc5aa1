"""Confirms the machine code of the micro-benchmarks, with no GPU. It needs nvdisasm.

    python -m tools.micro_sweep                     every group, on each kind of target
    python -m tools.micro_sweep --forms -t sm_90a   `bench instruction` on an opcode of each form and type

It prints what is in doubt, and then exits with 1. With --verbose it prints what every step became.
"""

from __future__ import annotations

import argparse
import sys

from asmgen.bench.micro.forms import chains_of
from asmgen.bench.micro.instruction import Instruction
from asmgen.bench.micro.probe import Group, Machine
from asmgen.bench.micro.stopwatch import examined, runnable
from asmgen.bench.micro.suite import GROUPS
from asmgen.cli.isa.examples import example
from asmgen.core.dtypes import find_dtype
from asmgen.core.errors import AssemblyError, UsageError
from asmgen.core.targets import Target, as_target
from asmgen.spec import instruction_set

_TARGETS = (
    "sm_75", "sm_80", "sm_86", "sm_89", "sm_90a", "sm_100a", "sm_103a", "sm_110a", "sm_120a", "sm_121a",
)  # fmt: skip
_MULTIPROCESSORS, _L2_BYTES = 132, 60 << 20


def chainable_opcodes(target: Target) -> list[str]:
    """An opcode of each form with each of its types, among those that are not refused."""
    opcodes = {}
    for form in instruction_set("ptx"):
        types = {word for slot in form.slots for word in slot.choices if find_dtype(word)}
        for words in [[word] for word in sorted(types)] or [[]]:
            if variant := example(form, target, words):
                opcodes[variant.opcode] = _is_chainable(variant.opcode, target)
    return [opcode for opcode, is_chainable in opcodes.items() if is_chainable]


def _is_chainable(opcode: str, target: Target) -> bool:
    try:
        return bool(chains_of(opcode, target))
    except UsageError:
        return False


def doubts(group: Group, machine: Machine, verbose: bool) -> int:
    probes = runnable(group, machine)
    codes = examined(probes, machine)
    if probes and not codes:
        sys.exit("this needs ptxas and nvdisasm: pip install nvidia-cuda-nvdisasm")
    for kernel, code in codes.items():
        if verbose or code.doubt:
            mix = ", ".join(f"{count:.3g} {opcode}" for opcode, count in code.step.items())
            print(f"{machine.target} {probes[kernel].name}: {code.doubt or 'confirmed'} ({mix})", flush=True)
    return sum(code.doubt is not None for code in codes.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--target", "-t", nargs="+", default=_TARGETS)
    parser.add_argument("--forms", action="store_true")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only each Nth opcode")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    found = 0
    for target in map(as_target, options.target):
        machine = Machine(target, _MULTIPROCESSORS, _L2_BYTES)
        if not options.forms:
            found += sum(doubts(group, machine, options.verbose) for group in GROUPS.values())
            continue
        for opcode in chainable_opcodes(target)[:: options.every]:
            try:
                found += doubts(Instruction.choose(opcode, machine), machine, options.verbose)
            except AssemblyError as error:
                print(f"{target} {opcode} was not assembled: {error.diagnostics[0].message}")
    print(f"{found} in doubt")
    return int(found > 0)


if __name__ == "__main__":
    sys.exit(main())
