"""A kernel of a linked program, and the running of its launches."""

from __future__ import annotations

import contextlib
import graphlib
from collections.abc import Iterator

import numpy as np

from asmgen.core.numbers import rounded_up
from asmgen.ir import Resources, Signature
from asmgen.sim.launch import Launch
from asmgen.sim.memory import Region
from asmgen.sim.ptx.machine import Machine
from asmgen.sim.ptx.program import RESERVED_SHARED, Home, Layout, Program, Routine
from asmgen.sim.ptx.spaces import Bank, Image
from asmgen.sim.ptx.strand import LANES

_ALLOCA_BYTES = 4096
_RECURSION_BYTES = 16384
_WORKSPACE_BYTES = 256
_ROW_BYTES = 128


class Kernel:
    """One entry of `program`."""

    lanes = LANES

    def __init__(self, program: Program, routine: Routine, signature: Signature) -> None:
        self._program = program
        self._routine = routine
        self._signature = signature
        self._routines = _call_graph(program, routine)
        homes = {use for each in self._routines for use in each.uses}
        self._shared = [home for home in program.shared if home in homes]
        self.resources = Resources(registers=0, shared=sum(home.size for home in self._shared))

    def run(self, launch: Launch) -> None:
        with _workspace(launch) as workspace:
            image = self._image(launch, workspace)
            thread_bytes = sum(routine.register_bytes for routine in self._routines) + 2 * image.local_bytes
            for batch in launch.batches(thread_bytes, image.shared_bytes):
                Machine(self._program, self._routine, image, launch, batch).execute()

    def _image(self, launch: Launch, workspace: int) -> Image:
        program, layout = self._program, Layout("shared", RESERVED_SHARED)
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
            whole = Layout("shared", RESERVED_SHARED)
            whole.place("memory", layout.end - RESERVED_SHARED + launch.geometry.shared, 1)
            layout = whole
        variables = layout.extents()
        has_reserved = any(routine.uses_reserved_shared for routine in self._routines)
        if has_reserved:
            variables.add(0, RESERVED_SHARED, "memory that is reserved")

        stack = _ALLOCA_BYTES * any(routine.needs_stack for routine in self._routines)
        assert program.constant_memory is not None
        return Image(
            constants=Bank(program.constant_memory, program.constants.extents()),
            parameters=self._parameters(launch),
            shared_addresses=addresses,
            shared_variables=variables,
            shared_bytes=rounded_up(layout.end, _ROW_BYTES),
            has_reserved=has_reserved,
            static_shared=self.resources.shared,
            local_bytes=_frame_bytes(self._routines) + stack,
            stack_bytes=stack,
            workspace=workspace,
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


@contextlib.contextmanager
def _workspace(launch: Launch) -> Iterator[int]:
    """The address of the zeroed memory that the driver lends to a cooperative grid, or else 0."""
    if not launch.geometry.cooperative:
        yield 0
        return
    address, region = launch.heap.allocate(_WORKSPACE_BYTES, "the grid's workspace")
    region.fill(0, np.zeros(_WORKSPACE_BYTES, np.uint8))
    try:
        yield address
    finally:
        launch.heap.free(address)


def _call_graph(program: Program, kernel: Routine) -> dict[Routine, set[Routine]]:
    """Each routine that `kernel` may run, with those that it may call."""
    graph: dict[Routine, set[Routine]] = {}
    pending = {kernel}
    while pending:
        routine = pending.pop()
        graph[routine] = {use.alias_of or use for use in routine.uses if isinstance(use, Routine)}
        if routine.calls_indirectly:
            graph[routine] |= {other for other in program.routines.values() if other.header.kind != "entry"}
        pending |= {callee for callee in graph[routine] if callee not in graph}
    return graph


def _frame_bytes(graph: dict[Routine, set[Routine]]) -> int:
    """The local memory that the deepest chain of calls takes, or an allowance if there is no deepest."""
    if not any(routine.frame.homes for routine in graph):
        return 0
    needs = {routine: rounded_up(routine.frame.end, _ROW_BYTES) for routine in graph}
    try:
        callees_first = list(graphlib.TopologicalSorter(graph).static_order())
    except graphlib.CycleError:
        return sum(needs.values()) + _RECURSION_BYTES
    for routine in callees_first:
        needs[routine] += max((needs[callee] for callee in graph[routine]), default=0)
    return max(needs.values())
