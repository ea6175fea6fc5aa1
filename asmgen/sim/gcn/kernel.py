"""A kernel of a linked program, and the running of its launches."""

from __future__ import annotations

import functools

from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.resources import declared_resources
from asmgen.gcn.waits.operations import Hardware
from asmgen.ir import Function
from asmgen.sim.gcn.banks import banking
from asmgen.sim.gcn.dispatch import dispatched
from asmgen.sim.gcn.machine import Machine
from asmgen.sim.gcn.program import Program
from asmgen.sim.gcn.start import start
from asmgen.sim.launch import Launch

_DYNAMIC_STACK_BYTES = 16384
_PRELOAD_PROLOGUE = 256
"""Hardware that preloads arguments skips so many bytes, in which the kernel loads them on any other."""

_REGISTER_BYTES = 12
"""For each lane of a register: its value, which bits of that are undefined, and room to try them."""


class Kernel:
    """The kernel `function` of `program`, whose label is at `address`."""

    def __init__(self, program: Program, function: Function, address: int, hardware: Hardware) -> None:
        self._program = program
        self._function = function
        self._hardware = hardware
        self._fields = descriptors(function.module)[function.name].values
        skipped = _PRELOAD_PROLOGUE if self._fields.get("user_sgpr_kernarg_preload_length") else 0
        self._entry = program.line_from(address + skipped)
        self.lanes = hardware.wave
        self.resources = function.module.derived(declared_resources)[function.name]

    def run(self, launch: Launch) -> None:
        if self._entry == len(self._program.lines):
            message = f"{self._function.name} starts past the end of the code"
            note = f"a kernel that preloads arguments starts {_PRELOAD_PROLOGUE} bytes after its label"
            raise launch.findings.fault("bad-call", message, self._function.statements[0].origin, note)
        if (traffic := launch.settings.traffic) is not None:
            rule = banking(self._hardware.target)
            launch.monitor.observer = functools.partial(traffic.count, lanes=self.lanes, banking=rule)
        lds = self.resources.shared + launch.geometry.shared
        scratch = self.resources.stack + _DYNAMIC_STACK_BYTES * self._fields.get("uses_dynamic_stack", 0)
        lane_bytes = _REGISTER_BYTES * max(self.resources.registers, 1) + 3 * scratch
        signature = self._function.module.signatures[self._function.name]
        spans_two_units = (
            "rdna" in self._hardware.traits and self._fields.get("workgroup_processor_mode") != 0
        )
        with dispatched(
            launch, signature, lds, scratch, self._hardware.tg_split or spans_two_units
        ) as dispatch:
            for batch in launch.batches(lane_bytes, lds):
                machine = Machine(self._program, self._hardware, dispatch, launch, batch)
                machine.execute(self._entry, start(self._fields, dispatch, batch))
