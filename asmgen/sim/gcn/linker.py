"""Compiles each instruction of a module, and finds its kernels."""

from __future__ import annotations

import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterator

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.location import Location
from asmgen.core.targets import Target
from asmgen.gcn import structure
from asmgen.gcn.binding import bind_module
from asmgen.gcn.check.fields import CDNA
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.operands import Symbol
from asmgen.gcn.waits.code import GAP, setups_of
from asmgen.gcn.waits.operations import operation
from asmgen.ir import Directive, Instruction, Label, Module
from asmgen.sim.findings import Unsupported, foreseen
from asmgen.sim.gcn.actions import compiled, indexed, refusal
from asmgen.sim.gcn.kernel import Kernel
from asmgen.sim.gcn.machine import Machine
from asmgen.sim.gcn.program import Line, Program
from asmgen.sim.gcn.registers import Waves
from asmgen.sim.gcn.sections import Sections
from asmgen.sim.gcn.signals import signal_traits
from asmgen.sim.gcn.site import Site
from asmgen.sim.heap import Heap

_LONGEST = 16


def load(module: Module, heap: Heap) -> dict[str, Kernel]:
    """The kernels of `module`, whose data goes into `heap`."""
    if module.target is None:
        return {}
    linker = _Linker(module, module.target, heap)
    program = linker.program()
    return {
        name: Kernel(
            program, each, linker.sections.addresses[each.statements[0]], linker.setups[name].hardware
        )
        for name, each in module.functions.items()
        if name in descriptors(module)
    }


class _Linker:
    def __init__(self, module: Module, target: Target, heap: Heap) -> None:
        self._module = module
        self._bindings = bind_module(module, strict=False)
        self.sections = Sections(module, self._bindings, heap)
        self.setups = setups_of(module, target)
        self._owners = {each: name for name, code in module.functions.items() for each in code.instructions()}
        self._hazards: dict[Location | None, list[Diagnostic]] = defaultdict(list)
        for finding in foreseen(module):
            if finding.code == "hazard":
                self._hazards[finding.location].append(finding)
        self._may_be_indexed = False
        named = structure.target_id(module)
        self._has_ecc = target.name in CDNA and not (named and named.sramecc is False)

    def program(self) -> Program:
        lines: list[Line] = []
        joins, addresses = set(), self.sections.addresses
        for members in self.sections.members.values():
            if not any(isinstance(statement, Instruction) for statement in members):
                continue
            for statement in members:
                if isinstance(statement, Label):
                    joins.add(len(lines))
                elif isinstance(statement, Instruction):
                    lines.append(self._line(statement))
                elif isinstance(statement, Directive) and statement.name in structure.DATA_SIZES:
                    lines.append(Line(statement, addresses[statement], GAP, refusal("a raw word of code")))
            lines.append(Line(lines[-1].statement, addresses[members[-1]] + _LONGEST, GAP, _past_the_end))
        operations = [line.operation for line in lines]
        program = Program(
            self._module, lines, joins, {cell for each in operations for cell in each.reads | each.writes}
        )
        program.traits.update(signal_traits(operations, list(self._loops(program))))
        return program

    def _line(self, instruction: Instruction) -> Line:
        address, bound = self.sections.addresses[instruction], self._bindings.get(instruction)
        if bound is None:
            return Line(instruction, address, GAP, refusal(instruction.opcode))
        hardware = self.setups[self._owners.get(instruction)].hardware
        link = functools.partial(self.sections.link, instruction)
        site, known = (
            Site(instruction, bound, hardware.target, hardware.wave, link, self._has_ecc),
            operation(bound, hardware),
        )
        action = compiled(site)
        self._may_be_indexed |= bound.name == "s_set_gpr_idx_on"
        if self._may_be_indexed and "valu" in known.traits:
            action = indexed(site, action)
        hazards = self._hazards.get(instruction.location, ()) if self._hazards else ()
        return Line(instruction, address, known, action, hazards)

    def _loops(self, program: Program) -> Iterator[slice]:
        for number, line in enumerate(program.lines):
            destination = line.operation.bound and line.operation.bound.operand("destination")
            if destination and isinstance(destination.value, Symbol):
                with contextlib.suppress(Unsupported):
                    start = program.line_from(self.sections.link(line.statement, destination.value))
                    if start <= number:
                        yield slice(start, number + 1)


def _past_the_end(machine: Machine, waves: Waves) -> None:
    raise machine.fault("bad-call", waves.threads[0], "runs past the end of the code", "end it with s_endpgm")
