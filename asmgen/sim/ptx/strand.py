"""Threads that are running an instruction together, and the calls that they are inside."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from asmgen.core.errors import KernelFault
from asmgen.core.location import Origin
from asmgen.core.numbers import rounded_up
from asmgen.sim.grid import Array, Threads
from asmgen.sim.memory import Extents
from asmgen.sim.ptx.program import Routine, Slot
from asmgen.sim.scheduler import Place

if TYPE_CHECKING:
    from asmgen.sim.ptx.machine import Machine

LANES = 32

_FRAME_ALIGNMENT = 128


def storage_type(bits: int) -> np.dtype[Any]:
    """How values of this width are kept: as unsigned bits, truth values, or for 128 bits, opaque bytes."""
    return np.dtype(bool if bits == 1 else "V16" if bits == 128 else f"u{max(bits // 8, 1)}")


class Registers(dict[Slot, Array]):
    """An array for each register, with a value for each thread of the batch. It is made on first use.

    Each byte starts as `blank`, and each predicate as false.
    """

    def __init__(self, size: int, blank: int) -> None:
        self._size = size
        self._blank = blank

    def __missing__(self, slot: Slot) -> Array:
        storage = storage_type(slot.bits)
        content = np.full(self._size * storage.itemsize, self._blank * (slot.bits > 1), np.uint8)
        return self.setdefault(slot, content.view(storage))


class Frame:
    """One call of `routine`, whose locals start at `base`. `path` has each call's line and callee."""

    def __init__(
        self, routine: Routine, registers: Registers, caller: Frame | None = None, path: Place = ()
    ) -> None:
        self.routine = routine
        self.registers = registers
        self.caller = caller
        self.path = path
        self.base: int = rounded_up(caller.end, _FRAME_ALIGNMENT) if caller else 0
        self.end: int = self.base + routine.frame.end
        self.locals: Extents[str] = Extents()
        frame: Frame | None = self
        while frame is not None:
            for home in frame.routine.frame.homes:
                self.locals.add(frame.base + home.address, home.size, home.name)
            frame = frame.caller


class Strand:
    """`threads`, at `line` of a `frame`. `select` indexes their values in an array of the whole batch's."""

    __slots__ = ("frame", "line", "machine", "registers", "select", "threads")

    def __init__(self, machine: Machine, frame: Frame, line: int, threads: Threads) -> None:
        self.machine = machine
        self.frame = frame
        self.registers = frame.registers
        self.line = line
        self.threads = threads
        is_unbroken = len(threads) and threads[-1] - threads[0] + 1 == len(threads)
        self.select = slice(threads[0], threads[-1] + 1) if is_unbroken else threads

    def __len__(self) -> int:
        return len(self.threads)

    @property
    def place(self) -> Place:
        return (*self.frame.path, self.line)

    @property
    def origin(self) -> Origin:
        return self.machine.program.lines[self.line].instruction.origin

    @property
    def blocks(self) -> Array:
        """Each thread's block, as an index into the batch."""
        return self.threads // self.machine.batch.stride

    def only(self, chosen: Array) -> Strand:
        """Those that a mask or an ascending array of positions picks."""
        threads = self.threads[chosen]
        return self if len(threads) == len(self) else Strand(self.machine, self.frame, self.line, threads)

    def jump(self, line: int) -> Threads:
        """Send the threads to another line of their function."""
        self.machine.jump(self, line)
        return self.threads

    def park(self, waits: Array) -> Threads:
        """Make the threads where `waits` is true try this instruction again later."""
        self.machine.scheduler.park(self.place, self.threads[waits])
        return self.threads[waits]

    def fault(
        self, code: str, position: Any, deed: str, *notes: str, related: tuple[Origin, ...] = ()
    ) -> KernelFault:
        """The error that the thread at `position` in the strand does this `deed`."""
        message = f"{self.machine.batch.name(self.threads[position])} {deed}"
        return self.machine.findings.fault(code, message, self.origin, *notes, related=related)

    def refusal(self, what: str) -> KernelFault:
        return self.fault("unsupported", 0, f"comes to {what}, which the simulator does not implement")
