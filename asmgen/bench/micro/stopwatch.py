"""Builds a group's kernels, and checks and times one of them on a device."""

from __future__ import annotations

import functools
import statistics
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from asmgen import ptx
from asmgen.bench.micro.machine_code import MachineCode, by_kernel, examine
from asmgen.bench.micro.probe import Group, Machine, Probe
from asmgen.bench.micro.timer import STAMP, WARP, Timer
from asmgen.core.errors import DeviceError, ToolError
from asmgen.ir import Module
from asmgen.ptx.sass import LINE_INFO, disassemble
from asmgen.runtime import Device, LoadedModule

Stamps = np.ndarray[Any, Any]

_RUN_NS = 2_000_000
_FIRST_LAPS, _MOST_LAPS = 16, 1 << 20
_ROUNDS = 5


class Span(NamedTuple):
    """How long a launch's loops took: `cycles` on a mean one of the `multiprocessors` used, and in all."""

    cycles: float
    nanoseconds: float
    multiprocessors: int

    @classmethod
    def of(cls, stamps: Stamps) -> Span:
        stamps = stamps[stamps["stop"] != 0]
        stamps = stamps[np.argsort(stamps["multiprocessor"])]
        if not len(stamps):
            raise DeviceError("the kernel wrote no reading of its clock")
        # Each multiprocessor counts its own cycles, and only the nanoseconds are common to all.
        _, firsts = np.unique(stamps["multiprocessor"], return_index=True)
        cycles = np.maximum.reduceat(stamps["stop"], firsts) - np.minimum.reduceat(stamps["start"], firsts)
        return cls(float(cycles.mean()), int(stamps["stop_ns"].max() - stamps["start_ns"].min()), len(firsts))


class Reading(NamedTuple):
    """Whether a probe's answer was `right`, where it can be judged, and the time of one `step`."""

    right: bool | None
    step: Span | None


def runnable(group: Group, machine: Machine) -> dict[str, Probe]:
    """The probes that `machine` can run, by the names of their kernels."""
    return {
        f"probe_{index}": each
        for index, each in enumerate(group(machine))
        if isinstance(each, Probe) and not (each.needs and machine.lacks(each.needs))
    }


def build(probes: dict[str, Probe], machine: Machine) -> Module:
    """One module for them all, as starting ptxas and nvdisasm costs more than a kernel does."""
    with ptx.Builder(machine.target) as builder:
        for name, probe in probes.items():
            with ptx.entry(name):
                ptx.launch_bounds(block=probe.threads, min_blocks=1, cluster=probe.cluster)
                probe.emit(Timer(probe.steps))
                ptx.ops.ret()
    return builder.module()


def examined(probes: dict[str, Probe], machine: Machine) -> dict[str, MachineCode]:
    """What ptxas makes of each kernel. It is empty without a ptxas and an nvdisasm that reads its cubins."""
    try:
        kernels = by_kernel(disassemble(build(probes, machine), machine.target) if probes else [], probes)
    except ToolError:
        return {}
    return {name: examine(kernels[name], probe.claim, probe.steps) for name, probe in probes.items()}


class Stopwatch:
    """Loads a group's kernels when the first is wanted."""

    def __init__(self, group: Group, device: Device) -> None:
        self._device, self._machine = device, Machine.of(device)
        self.probes = runnable(group, self._machine)

    @functools.cached_property
    def _loaded(self) -> LoadedModule:
        # With the disassembler's options, the code that runs is the very cubin that was examined.
        options = () if self._device.is_simulated else LINE_INFO
        return self._device.load(build(self.probes, self._machine), options=options)

    def launch(self, kernel: str, kept: object, arguments: Sequence[object], short: int, long: int) -> Span:
        """Make so many laps of each loop. Each thread leaves a word in the array `kept`."""
        probe = self.probes[kernel]
        stamps = np.zeros(probe.blocks * -(-probe.threads // WARP), STAMP)
        self._loaded[kernel].launch(
            short, long, stamps.view(np.uint64), kept, *arguments, grid=probe.blocks, shared=probe.shared
        )
        return Span.of(stamps)

    def read(self, kernel: str) -> Reading:
        """Check the answer of one lap of each loop, and then on a GPU, time a step."""
        probe = self.probes[kernel]
        arguments, is_right = probe.prepare(self._device)
        kept = self._device.from_numpy(np.zeros(probe.blocks * probe.threads, np.uint32))
        run = functools.partial(self.launch, kernel, kept, arguments)
        run(1, 1)
        right = bool(is_right(kept.to_numpy(), 3 * probe.steps)) if is_right else None
        return Reading(right, None if self._device.is_simulated else time_step(probe, run))


def time_step(probe: Probe, run: Callable[[int, int], Span]) -> Span:
    """The time of one step, from two runs that differ only in how many steps they make.

    For a latency they are as many laps of each loop, which cancels the loop's own cost too. But where steps
    overlap, a longer lap may hide more, so a throughput compares two numbers of laps of the long loop.
    """
    trial = run(0, _FIRST_LAPS)
    laps = int(min(max(_FIRST_LAPS * _RUN_NS / max(trial.nanoseconds, 1000) // 2, 2), _MOST_LAPS))
    brief, lengthy = ((0, laps), (0, 2 * laps)) if probe.work else ((laps, 0), (0, laps))
    steps = laps * probe.steps * (2 if probe.work else 1)
    run(*lengthy)
    rounds = [(run(*brief), run(*lengthy)) for _ in range(_ROUNDS)]
    cycles = statistics.median(more.cycles - less.cycles for less, more in rounds)
    nanoseconds = statistics.median(more.nanoseconds - less.nanoseconds for less, more in rounds)
    if cycles <= 0 or nanoseconds <= 0:
        raise DeviceError("more steps took no longer, so the assembler has removed them or the GPU is shared")
    return Span(cycles / steps, nanoseconds / steps, min(more.multiprocessors for _, more in rounds))
