"""Memory through a buffer descriptor. What is out of its range reads as zero, and is not written.

The range is checked a dword at a time. The CDNA manuals leave `soffset` out of that, but AMD's emulator,
which was corrected against gfx950, counts it.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from asmgen.sim.findings import Unsupported
from asmgen.sim.gcn.actions.atomics import transfer
from asmgen.sim.gcn.actions.pointers import scalar_offset, scalar_pieces
from asmgen.sim.gcn.actions.transfers import request, scalar_request
from asmgen.sim.gcn.machine import Machine
from asmgen.sim.gcn.program import Action, action
from asmgen.sim.gcn.registers import Waves
from asmgen.sim.gcn.site import Site
from asmgen.sim.gcn.spaces import SCRATCH_BUFFER, Piece
from asmgen.sim.grid import Array

_LOW = 0xFFFFFFFF
_CURE = "the descriptor's num_records lets this through"
_BOTH, _INDEX_ONLY, _ANY_RECORDS, _RAW = range(4)


class _Descriptor:
    """The fields of each wave's descriptor, shaped to broadcast over lanes."""

    def __init__(self, words: Array, is_rdna: bool) -> None:
        low, high, self.records, flags = words.astype(np.int64)
        self.base = (high & 0xFFFF) << 32 | low
        self.stride = high >> 16 & 0x3FFF
        self.is_swizzled = high >> (30 if is_rdna else 31) != 0
        self.element = np.where(is_rdna and high >> 30 == 3, 16, 4)
        self.interleaved = 8 << (flags >> 21 & 3)
        self.adds_lane = flags >> 23 & 1
        if not is_rdna:
            # Where lanes are added, the field of the format is the top of the stride.
            self.stride |= self.adds_lane * (flags >> 15 & 0xF) << 14
        self.has_format = flags & (0x3F << 12 if is_rdna else 0xF << 15) != 0
        self.check = flags >> 28 & 3 if is_rdna else None

    def room(self, index: Array, offset: Array, soffset: Array, is_indexed: bool) -> Array:
        """How many bytes from `offset` on are in range."""
        check = self.check
        if check is None:
            by_index = np.where(self.is_swizzled, _BOTH, _INDEX_ONLY)
            check = np.where(self.adds_lane, _ANY_RECORDS, by_index if is_indexed else _RAW)
        elif self.is_swizzled.any():
            check = np.where((check == _RAW) & self.is_swizzled & (self.stride != 0), _BOTH, check)
        raw = self.records - soffset - offset
        if (check == _RAW).all():
            return raw
        has_record = index < self.records
        rooms = [has_record * (self.stride - offset), has_record * _LOW, (self.records != 0) * _LOW, raw]
        return np.choose(check, rooms)

    def place(self, index: Array, offset: Array) -> Array:
        """How far past the base `offset` in the record `index` is."""
        linear = index * self.stride + offset
        if not self.is_swizzled.any():
            return linear
        (group, member), (element, byte) = np.divmod(index, self.interleaved), np.divmod(offset, self.element)
        swizzled = (
            (group * self.stride + element * self.element) * self.interleaved + member * self.element + byte
        )
        return np.where(self.is_swizzled, swizzled, linear)


@action("buffer_(load|store|atomic)_(?!format|lds).*")
def _by_lane(site: Site) -> Action:
    options, size, lanes = site.bound.options, site.bound.variant.facts["bytes"], np.arange(site.lanes)
    if options.get("tfe"):
        raise Unsupported(f"{site.name} with tfe")
    read_descriptor, read_soffset = site.words("srsrc"), site.bits("soffset", 1)
    read_address = site.words("vaddr") if site.has("vaddr") else None
    is_indexed, fixed, zero = bool(options.get("idxen")), site.number("offset"), np.zeros((1, 1), np.int64)
    unit = size if site.bound.is_a("atomic") else min(size, 4)

    def locate(machine: Machine, waves: Waves) -> Iterator[Piece]:
        buffer = _Descriptor(read_descriptor(waves), site.target.name == "gfx1100")
        address = read_address(waves).astype(np.int64) if read_address else [zero]
        offset = (address[-1] if options.get("offen") else zero) + fixed & _LOW
        soffset = read_soffset(waves)
        base = buffer.base + soffset
        if (buffer.base >> 32 == SCRATCH_BUFFER >> 32).all():
            yield from machine.spaces.in_scratch(
                request(waves, (base - SCRATCH_BUFFER) // waves.lanes + offset, size)
            )
            return
        _check_format(machine, waves, buffer)
        index = (address[0] if is_indexed else zero) + (
            buffer.adds_lane * lanes if buffer.adds_lane.any() else 0
        )
        room = request(waves, buffer.room(index, offset, soffset, is_indexed), size).addresses
        is_whole = not buffer.is_swizzled.any() and not ((room >= unit) & (room < size)).any()
        step = size if is_whole else unit
        for start in range(0, size, step):
            part = request(waves, base + buffer.place(index, offset + start), step, start)
            is_inside = room >= start + step
            yield from machine.spaces.in_global(part if is_inside.all() else part.only(is_inside), _CURE)

    return transfer(site, locate, size)


@action("s_buffer_(load|store|atomic)_.*")
def _by_wave(site: Site) -> Action:
    size, read_descriptor, read_offset = (
        site.bound.variant.facts["bytes"],
        site.words("sbase"),
        scalar_offset(site),
    )

    def locate(machine: Machine, waves: Waves) -> Iterator[Piece]:
        buffer, offset = _Descriptor(read_descriptor(waves), is_rdna=False), read_offset(waves)
        room = (buffer.records * np.maximum(buffer.stride, 1) - offset)[:, 0]
        for part in scalar_request(waves, buffer.base + offset, size).split(
            size if site.bound.is_a("atomic") else 4
        ):
            yield from scalar_pieces(machine, part.only(room >= part.start + part.size), is_load=False)

    return transfer(site, locate, size)


def _check_format(machine: Machine, waves: Waves, buffer: _Descriptor) -> None:
    is_unbound = ~buffer.has_format & (buffer.adds_lane == 0) & (buffer.records != 0)
    if machine.launch.is_checked and is_unbound.any():
        message = "this buffer's descriptor has the data format 0, which a GPU may take for no buffer at all"
        cure = "set its last word to 0x20000 on CDNA, and to 0x31004000 on RDNA"
        machine.findings.note("warning", "descriptor", message, machine.line.statement.origin, cure)
