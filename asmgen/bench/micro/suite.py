"""Runs groups of probes in a child process, so that one which faults or hangs stops no other."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from asmgen.bench.isolation import Failure, end_idle_children, isolated
from asmgen.bench.micro import arithmetic, barriers, chases, copies, products, streams
from asmgen.bench.micro.instruction import Instruction
from asmgen.bench.micro.machine_code import MachineCode
from asmgen.bench.micro.probe import Derived, Group, Machine, Probe
from asmgen.bench.micro.published import published
from asmgen.bench.micro.results import Quantity, Result, quantities
from asmgen.bench.micro.stopwatch import Reading, Stopwatch, examined, runnable
from asmgen.core.errors import AsmgenError, UsageError
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.runtime import Device

GROUPS: dict[str, Group] = {
    "arithmetic": arithmetic.arithmetic,
    "special": arithmetic.special,
    "mma": arithmetic.mma,
    "wgmma": products.wgmma,
    "memory": chases.memory,
    "bandwidth": streams.bandwidth,
    "barriers": barriers.barriers,
    "warp": arithmetic.warp,
    "occupancy": arithmetic.occupancy,
    "tma": copies.tma,
    "cluster": barriers.cluster,
    "overlap": copies.overlap,
}

_GPU_TIMEOUT, _SIMULATOR_TIMEOUT = 30.0, 600.0
_MOST_FAILURES = 2
"""After so many, the rest of a group is given up: its kernels are alike, and each hang costs a time-out."""


def measure(names: Sequence[str], device: Device) -> Iterator[list[Result]]:
    """The results of each group that is named, or with no names of all, as it ends."""
    for name in names:
        if name not in GROUPS:
            hint = did_you_mean(name, GROUPS) or f"; they are {one_of(GROUPS, len(GROUPS))}"
            raise UsageError(f"there is no group of micro-benchmarks called {name!r}{hint}")
    return run({name: GROUPS[name] for name in names or GROUPS}, device)


def measure_instructions(opcodes: Sequence[str], device: Device) -> Iterator[list[Result]]:
    """The latency and throughput of each opcode, such as `fma.rn.f32`, as a group of that name."""
    return run({opcode: Instruction.choose(opcode, Machine.of(device)) for opcode in opcodes}, device)


def run(
    groups: Mapping[str, Group], device: Device, *, timeout: float | None = None
) -> Iterator[list[Result]]:
    """The results of each of `groups`, as it ends. One probe may take `timeout` seconds."""
    machine = Machine.of(device)
    seconds = timeout or (_SIMULATOR_TIMEOUT if device.is_simulated else _GPU_TIMEOUT)
    # This also fills the cache of cubins, ahead of the process that launches them.
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        codes = [pool.submit(examined, runnable(group, machine), machine) for group in groups.values()]
        for (name, group), code in zip(groups.items(), codes, strict=True):
            try:
                yield _run_group(name, group, code.result(), device, seconds)
            except AsmgenError as error:
                yield [Result(name, "all", failure=str(error))]
    finally:
        pool.shutdown(cancel_futures=True)
        end_idle_children()


def _run_group(
    name: str, group: Group, codes: Mapping[str, MachineCode], device: Device, timeout: float
) -> list[Result]:
    machine = Machine.of(device)
    kernels = {probe.name: kernel for kernel, probe in runnable(group, machine).items()}
    results: dict[str, Result] = {}
    for entry in group(machine):
        figure = published(entry.name, device.target.name, device.model)
        row = Result(name, entry.name, published=figure, note=entry.note)
        if isinstance(entry, Derived):
            row = _derived(row, entry, [results[part] for part in entry.parts])
        elif entry.name not in kernels:
            row = replace(row, skipped=machine.lacks(entry.needs or ""))
        elif sum(each.failure is not None for each in results.values()) >= _MOST_FAILURES:
            row = replace(row, failure=f"it was not run, as {_MOST_FAILURES} of its group had failed")
        else:
            kernel = kernels[entry.name]
            if code := codes.get(kernel):
                row = replace(row, code=code, confirmed=code.doubt is None)
            row = _measured(
                row, entry, isolated(functools.partial(_read, group, device, kernel), timeout), machine
            )
        results[entry.name] = row
    return list(results.values())


def _measured(row: Result, probe: Probe, reading: Reading | Failure, machine: Machine) -> Result:
    if isinstance(reading, Failure):
        return replace(row, failure=reading.reason)
    if reading.step is None:
        return replace(row, right=reading.right)
    notes = [row.note]
    if probe.work and (used := reading.step.multiprocessors) < min(probe.blocks, machine.multiprocessors):
        notes.append(f"its {probe.blocks} blocks ran on {used} multiprocessors")
    figure, overall = quantities(probe, reading.step)
    return replace(
        row, figure=figure, overall=overall, right=reading.right, note="; ".join(filter(None, notes))
    )


def _derived(row: Result, entry: Derived, parts: Sequence[Result]) -> Result:
    if reason := next((each.skipped for each in parts if each.skipped), None):
        return replace(row, skipped=reason)
    verdicts = [each.confirmed for each in parts]
    row = replace(row, confirmed=None if None in verdicts else all(verdicts))
    values = [each.figure.value for each in parts if each.figure]
    return (
        replace(row, figure=Quantity(entry.formula(*values), entry.unit))
        if len(values) == len(parts)
        else row
    )


def _read(group: Group, device: Device, kernel: str) -> Reading:
    return _stopwatch(group, device).read(kernel)


_stopwatch = functools.lru_cache(maxsize=1)(Stopwatch)
