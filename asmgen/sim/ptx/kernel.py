"""A kernel of a linked program, and the running of its launches."""

from __future__ import annotations

import numpy as np

from asmgen.ir import Resources, Signature
from asmgen.sim.launch import Launch
from asmgen.sim.memory import Region
from asmgen.sim.ptx.machine import Machine
from asmgen.sim.ptx.program import Home, Layout, Program, Routine
from asmgen.sim.ptx.spaces import Bank, Image

_FIRST_SHARED_ADDRESS = 1024
_STACK_BYTES = 4096
_SHADOW_BYTES = 12
"""About how much the race detector keeps for each byte of shared memory."""


class Kernel:
    """One entry of `program`."""

    def __init__(self, program: Program, routine: Routine, signature: Signature) -> None:
        self._program = program
        self._routine = routine
        self._signature = signature
        self._routines, homes = _reachable(program, routine)
        self._shared = [home for home in program.shared if home in homes]
        self.resources = Resources(registers=0, shared=sum(home.size for home in self._shared))

    def run(self, launch: Launch) -> None:
        image = self._image(launch)
        thread_bytes = sum(routine.register_bytes for routine in self._routines) + 2 * image.local_bytes
        block_bytes = thread_bytes * launch.grid.stride + _SHADOW_BYTES * image.shared_bytes
        for batch in launch.grid.batches(launch.clusters_in_a_batch(block_bytes)):
            Machine(self._program, self._routine, image, launch, batch).execute()

    def _image(self, launch: Launch) -> Image:
        program, layout = self._program, Layout("shared", _FIRST_SHARED_ADDRESS)
        addresses = {
            home: layout.place(home.name, home.size, program.shared[home]).address
            for home in self._shared
            if home.size
        }
        # Every array of no stated size starts where the launch's dynamic memory does.
        if dynamic := [home for home in self._shared if not home.size]:
            align = max(16, *[program.shared[home] for home in dynamic])
            addresses |= dict.fromkeys(
                dynamic, layout.place(dynamic[0].name, launch.geometry.shared, align).address
            )

        if not launch.is_checked:
            # A GPU faults only past the end of all of a block's memory.
            whole = Layout("shared", _FIRST_SHARED_ADDRESS)
            whole.place("memory", layout.end - _FIRST_SHARED_ADDRESS + launch.geometry.shared, 1)
            layout = whole

        stack = _STACK_BYTES * any(routine.needs_stack for routine in self._routines)
        frames = sum(_rounded(routine.frame.end) for routine in self._routines if routine.frame.homes)
        assert program.constant_memory is not None
        return Image(
            constants=Bank(program.constant_memory, program.constants.extents()),
            parameters=self._parameters(launch),
            shared_addresses=addresses,
            shared_variables=layout.extents(),
            shared_bytes=_rounded(layout.end),
            static_shared=self.resources.shared,
            local_bytes=frames + stack + _STACK_BYTES * (len(self._routines) > 1),
            stack_bytes=stack,
        )

    def _parameters(self, launch: Launch) -> Bank:
        layout = self._routine.arguments
        region = Region("param", layout.end, lambda offset: f"the param address {offset}")
        rest = np.frombuffer(launch.arguments, np.uint8)
        for home, parameter in zip(self._routine.parameters, self._signature.parameters, strict=True):
            value, rest = rest[: parameter.size], rest[parameter.size :]
            if isinstance(home, Home):
                region.fill(home.address, value)
            if parameter.size == 8 and (found := launch.heap.find(int.from_bytes(value.tobytes(), "little"))):
                found[0].name = f"the array {parameter.name}"
        return Bank(region, layout.extents())


def _reachable(program: Program, kernel: Routine) -> tuple[set[Routine], set[Home]]:
    """The routines that `kernel` may run, and the variables that they name."""
    routines, homes, pending = {kernel}, set(), [kernel]
    while pending:
        routine = pending.pop()
        homes |= {use for use in routine.uses if isinstance(use, Home)}
        callees = {use.alias_of or use for use in routine.uses if isinstance(use, Routine)}
        if routine.calls_indirectly:
            callees |= {other for other in program.routines.values() if other.header.kind != "entry"}
        pending += callees - routines
        routines |= callees
    return routines, homes


def _rounded(size: int) -> int:
    return -(-size // 128) * 128
