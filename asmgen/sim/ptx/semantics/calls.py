"""Calls and returns. Arguments and results are copied between the caller's storage and the callee's."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from asmgen import ir
from asmgen.sim.grid import Array, Threads, groups
from asmgen.sim.ptx.machine import Machine, Unit
from asmgen.sim.ptx.program import Home, Routine, Slot, Step
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import Strand
from asmgen.spec import Kind

_DEEPEST_CALL = 256

Builtin = Callable[[Strand, list[Array]], list[Array]]
"""A function that the driver provides. It takes and gives a row of bytes for each thread."""

BUILTINS: dict[str, Builtin] = {}


class _Cell(NamedTuple):
    """Somewhere that an argument or a result is kept, read and written as a row of bytes for each thread."""

    read: Callable[[Strand], Array]
    write: Callable[[Strand, Array], None]


class Stack(Unit):
    """Each thread's pointer for `alloca`, and where the results of the call at each line go."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.top = np.full(machine.batch.size, machine.spaces.image.local_bytes, np.int64)
        self.results: dict[int, list[_Cell]] = {}


_SAVED_TOP = Slot("stack", 64)


@semantics("call")
def call(site: Site) -> Step:
    arguments, results = (_cells(site, name) for name in ("arguments", "results"))
    symbol, line = site.operands.symbol(site.operand("callee")), len(site.program.lines)
    named = site.operands.routine(symbol) if symbol and symbol.sort == "function" else None
    site.routine.calls_indirectly |= named is None
    pointer = site.source("callee")

    def step(strand: Strand) -> Threads:
        strand.machine.unit(Stack).results[line] = results
        routines = {each.address: each for each in site.program.routines.values()} if named is None else {}
        for address, at in groups(pointer(strand)):
            if (routine := named or routines.get(address)) is None:
                raise strand.fault("bad-call", at[0], f"calls the address {address:#x}, where no function is")
            _enter(strand.only(at), routine.alias_of or routine, arguments, results)
        return strand.threads

    return step


def _enter(strand: Strand, routine: Routine, arguments: list[_Cell], results: list[_Cell]) -> None:
    machine, name = strand.machine, routine.header.name
    values = [argument.read(strand) for argument in arguments]
    if routine.entry is None:
        if name not in BUILTINS:
            raise strand.fault(
                "unsupported", 0, f"calls {name}, which neither the module nor the simulator has"
            )
        _fill(strand, results, BUILTINS[name](strand, values))
        strand.jump(strand.line + 1)
        return
    frame, image = machine.callee_frame(strand, routine), machine.spaces.image
    is_too_large = routine.frame.homes and frame.end > image.local_bytes - image.stack_bytes
    if is_too_large or len(frame.path) // 2 > _DEEPEST_CALL:
        raise strand.fault("stack-overflow", 0, f"runs out of stack in calling {name}")
    callee = Strand(machine, frame, routine.entry, strand.threads)
    _fill(callee, list(map(_stored, routine.parameters)), values)
    callee.registers[_SAVED_TOP][callee.select] = machine.unit(Stack).top[callee.select]
    machine.scheduler.go(callee.place, callee.threads)


@semantics("ret")
def return_(site: Site) -> Step:
    def step(strand: Strand) -> Threads:
        machine, frame = strand.machine, strand.frame
        if frame.caller is None:
            return machine.exit(strand)
        stack, line = machine.unit(Stack), frame.path[-2]
        stack.top[strand.select] = strand.registers[_SAVED_TOP][strand.select]
        caller = Strand(machine, frame.caller, line, strand.threads)
        _fill(caller, stack.results[line], [_stored(result).read(strand) for result in frame.routine.results])
        return caller.jump(line + 1)

    return step


@semantics("alloca")
def allocate(site: Site) -> Step:
    site.routine.needs_stack = True
    write, size = site.destination("address"), site.source("bytes")
    align = max(site.constant("alignment") if site.has("alignment") else 0, 8)

    def step(strand: Strand) -> None:
        top, image = strand.machine.unit(Stack).top, strand.machine.spaces.image
        lowered = (top[strand.select] - size(strand).astype(np.int64)) // align * align
        if lowered.min() < image.local_bytes - image.stack_bytes:
            raise strand.fault(
                "stack-overflow", lowered.argmin(), f"takes more than {image.stack_bytes} bytes of stack"
            )
        top[strand.select] = lowered
        write(strand, lowered)

    return step


@semantics("stacksave")
def save_stack(site: Site) -> Step:
    write = site.destination(0)
    return lambda strand: write(strand, strand.machine.unit(Stack).top[strand.select])


@semantics("stackrestore")
def restore_stack(site: Site) -> Step:
    saved = site.source(0)

    def step(strand: Strand) -> None:
        strand.machine.unit(Stack).top[strand.select] = saved(strand)

    return step


def _cells(site: Site, name: str) -> list[_Cell]:
    group = site.operand(name) if site.has(name) else None
    cells = []
    for item in group.items if isinstance(group, ir.Group) else ():
        symbol = site.operands.symbol(item)
        if symbol is None:
            is_single = item.text.lower().startswith("0f")
            value = site.operands.source(item, [Kind("imm", ("b32" if is_single else "b64",))])
            cells.append(_Cell(lambda strand, value=value: _bytes([value(strand)]), lambda *_: None))  # type: ignore[misc]
        elif symbol.sort == "register":
            slots = site.operands.slots(item, symbol)
            site.operands.read += slots if name == "arguments" else []
            cells.append(_stored(slots))
        else:
            cells.append(_stored(site.operands.home(symbol)))
    return cells


def _stored(storage: Home | list[Slot]) -> _Cell:
    if isinstance(storage, Home):

        def offsets(strand: Strand) -> Array:
            return (
                strand.threads * strand.machine.spaces.image.local_bytes + strand.frame.base + storage.address
            )

        return _Cell(
            lambda strand: strand.machine.spaces.local.gather(offsets(strand), storage.size),
            lambda strand, rows: strand.machine.spaces.local.scatter(
                offsets(strand), rows[:, : storage.size]
            ),
        )

    def write(strand: Strand, rows: Array) -> None:
        for index, slot in enumerate(storage):
            register = strand.registers[slot]
            part = np.zeros((len(strand), register.itemsize), np.uint8)
            given = rows[:, index * register.itemsize :][:, : register.itemsize]
            part[:, : given.shape[1]] = given
            register[strand.select] = part.view(register.dtype)[:, 0]

    return _Cell(lambda strand: _bytes([strand.registers[slot][strand.select] for slot in storage]), write)


def _bytes(values: list[Array]) -> Array:
    return np.stack(values, axis=1).view(np.uint8)


def _fill(strand: Strand, cells: list[_Cell], values: list[Array]) -> None:
    for cell, rows in zip(cells, values, strict=False):
        cell.write(strand, rows)
