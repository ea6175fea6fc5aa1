"""Measures the register allocator against LLVM's, on kernels that LLVM compiled.

    python -m tools.allocation_quality [--time] FILE.s...

Each def-use web of a kernel gets a fresh, shuffled virtual name, so nothing is left of LLVM's choices
but the order of the instructions and which values form tuples. Only the ABI's registers stay pinned:
those that hold a value at the start, and those that a callee can see.
"""

from __future__ import annotations

import argparse
import random
import re
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import asmgen
from asmgen.core.targets import Target
from asmgen.gcn import parse, resolve, structure
from asmgen.gcn.operands import Register, Resolved
from asmgen.gcn.passes import Limits, Usage, allocate_statements, schedule_statements
from asmgen.gcn.passes.body import Body
from asmgen.gcn.passes.machine import FILES, Machine
from asmgen.gcn.virtual import Virtual
from asmgen.ir import Function, Instruction, Label
from asmgen.passes import HARDWARE, Lifetimes, Program, Span, lane_paths, wave_paths

_PINNED = "pinned"
_STACK_POINTER = 32
_LENGTHS = (2_000, 20_000)


class Virtualised(NamedTuple):
    """A kernel's code with virtual registers, what LLVM used for it, and what its calls overwrite."""

    text: str
    wave: int
    llvm: Usage
    callee: Usage | None


class _Sets:
    """Disjoint sets, each known by one of its members."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def find(self, member: Hashable) -> Hashable:
        while (parent := self._parents.setdefault(member, member)) != member:
            self._parents[member], member = self._parents[parent], self._parents[parent]
        return member

    def join(self, one: Hashable, other: Hashable) -> None:
        self._parents[self.find(one)] = self.find(other)


def virtualised(kernel: Function, seed: int = 0) -> Virtualised:
    module = kernel.module
    assert module.target is not None
    machine = Machine(module.target, structure.wave_size(module, kernel.name) or module.target.lanes)
    body = Body(module, kernel.statements, machine, is_kernel=True)
    callee = _callee(kernel, machine)
    groups = _webs(body, callee)
    mentions = _join_operands(body, groups)
    members = defaultdict(list)
    for key, register in mentions:
        members[groups.find(key)].append(register.first)
    names = dict(zip(members, random.Random(seed).sample(range(len(members)), len(members)), strict=True))
    lowest = {group: min(numbers) for group, numbers in members.items()}

    def renamed(key: Hashable, old: Register) -> Register | Virtual:
        if (group := groups.find(key)) == groups.find(_PINNED):
            return old
        assert old.file != "ttmp"
        name, first = f"%{old.file}{names[group]}", old.first - lowest[group]
        return Virtual(name, old.file, first, old.count, old.half, neg=old.neg, abs=old.abs, sext=old.sext)

    new = (renamed(*mention) for mention in mentions)
    lines = [
        f"{each.name}:" if isinstance(each, Label) else str(_with(resolve(each, module), new))
        for each in kernel.statements
        if isinstance(each, Label | Instruction)
    ]
    llvm = Usage(*map(max, body.named, callee or Usage()))
    return Virtualised("\n".join(lines) + "\n", machine.wave, llvm, callee)


def _webs(body: Body, callee: Usage | None) -> _Sets:
    """The reads and writes of each register, in sets that pass a value to one another."""
    whole = body.program(callee)
    ops = list(whole.ops[:-1])
    calls = [at for at, bound in enumerate(body.bounds.values()) if "call" in bound.variant.subjects("flow")]
    for index in calls:
        ops[index] = ops[index]._replace(reads=ops[index].reads[:1] + ops[index].writes)
    webs = _Sets()
    for file in FILES:
        _join_webs(Program(ops, whole.mask, whole.starts_full), file, calls, webs)
    return webs


def _join_operands(body: Body, webs: _Sets) -> list[tuple[Hashable, Register]]:
    """Join the webs of each operand, whose registers must stay together. Gives each with a key to its set."""
    mentions: list[tuple[Hashable, Register]] = []
    for index, bound in enumerate(body.bounds.values()):
        for operand in bound.all_operands:
            if isinstance(register := operand.value, Register) and register.file in FILES:
                sides = "r" * (operand.role != "out") + "w" * operand.is_written
                keys = [(index, side, register.file, n) for side in sides for n in register.numbers]
                for key in keys:
                    webs.join(key, keys[0])
                mentions.append((keys[0], register))
    return mentions


def _callee(kernel: Function, machine: Machine) -> Usage | None:
    """The registers of the functions that `kernel` names, and the SGPRs up to the stack pointer."""
    text = "".join(each.text for each in kernel.instructions())
    bodies = [
        Body(kernel.module, each.statements, machine, is_kernel=False)
        for each in kernel.module.functions.values()
        if f"{each.name}@" in text
    ]
    return Usage(max(body.named.vgprs for body in bodies), 0, _STACK_POINTER + 1) if bodies else None


def _join_webs(program: Program, file: str, calls: list[int], webs: _Sets) -> None:
    """Join each read to the writes that can reach it in some lane."""
    paths = wave_paths(program) if file == "s" else lane_paths(program)
    lifetimes = Lifetimes(program, file, paths)
    live_in, position = [], 0
    for stretch in paths.stretches:
        cells = zip(lifetimes.cells, lifetimes.ranges, strict=True)
        live_in.append([cell[2] for cell, ranges in cells if any(a <= position < b for a, b in ranges)])
        position += 2 * len(stretch.ops)
    for number, stretch in enumerate(paths.stretches):
        latest: dict[int, Hashable] = {register: (file, number, register) for register in live_in[number]}
        for web in latest.values() if number in paths.starts else ():
            webs.join(web, _PINNED)
        for index in stretch.ops:
            for side, spans in (("r", program.ops[index].reads), ("w", program.ops[index].writes)):
                for register in _touched(spans, file, stretch.active):
                    key = (index, side, file, register)
                    if side == "w":
                        latest[register] = key
                    elif register in latest:
                        webs.join(key, latest[register])
                    if index in calls:
                        webs.join(key, _PINNED)
        for successor in stretch.successors:
            for register in latest.keys() & live_in[successor]:
                webs.join(latest[register], (file, successor, register))


def _touched(spans: tuple[Span, ...], file: str, active: bool) -> Iterator[int]:
    for span in spans:
        if (span.file, span.name) == (file, HARDWARE) and (active or span.all_lanes):
            yield from range(span.first, span.first + span.size)


def _with(resolved: Resolved, new: Iterator[Register | Virtual]) -> Resolved:
    items = [next(new) if isinstance(i, Register) and i.file in FILES else i for i in resolved.items]
    return Resolved(resolved.opcode, tuple(items), resolved.second and _with(resolved.second, new))


def _kernels(paths: list[str]) -> Iterator[tuple[str, Target, Virtualised]]:
    for module in map(asmgen.read, paths):
        assert module.target is not None
        for kernel in (each for each in module.functions.values() if each.is_kernel):
            yield f"{kernel.name} on {module.target}", module.target, virtualised(kernel)


def _compare(paths: list[str]) -> None:
    totals = [0, 0]
    print(f"{'':32} {'VGPRs':>9} {'SGPRs':>9}\n{'kernel':32} LLVM ours LLVM ours")
    for name, target, (text, wave, llvm, callee) in _kernels(paths):
        ours = allocate_statements(parse(text, target).statements, target, Limits(callee=callee), wave).usage
        print(f"{name:32} {llvm.vector:4} {ours.vector:4} {llvm.sgprs:4} {ours.sgprs:4}")
        totals = [totals[0] + llvm.vector, totals[1] + ours.vector]
    print(f"{'all':32} {totals[0]:4} {totals[1]:4}")


def _time(paths: list[str]) -> None:
    print(f"{'kernel':32} instructions schedule allocate")
    for name, target, (text, wave, _, callee) in _kernels(paths):
        for length in _LENGTHS:
            copies = range(-(-length // (text.count("\n") - text.count(":\n"))))
            repeated = "".join(
                re.sub(r"%[vsa]\d+|\.L\w+", rf"\g<0>_{n}", text.partition("\n")[2]) for n in copies
            )
            module = parse(repeated.replace("s_endpgm", "s_nop 0"), target)
            started = time.process_time()
            statements = schedule_statements(module.statements, target, Limits(callee=callee), wave)
            between = time.process_time()
            allocate_statements(statements, target, Limits(callee=callee), wave)
            seconds = f"{between - started:8.2f} {time.process_time() - between:8.2f}"
            print(f"{name:32} {len(module.instructions()):12} {seconds}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the register allocator with LLVM's.")
    parser.add_argument("files", nargs="+", help="assembly that LLVM wrote")
    parser.add_argument("--time", action="store_true", help="time both passes on long repetitions instead")
    arguments = parser.parse_args()
    (_time if arguments.time else _compare)(arguments.files)


if __name__ == "__main__":
    main()
