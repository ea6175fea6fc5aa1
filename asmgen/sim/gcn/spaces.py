"""Where the addresses of a batch's lanes lead: to global memory, to LDS or to scratch."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from asmgen.core.numbers import rounded_up
from asmgen.sim.gcn.dispatch import Dispatch
from asmgen.sim.gcn.site import APERTURES
from asmgen.sim.grid import Array, groups
from asmgen.sim.memory import Region

if TYPE_CHECKING:
    from asmgen.sim.gcn.machine import Machine

SCRATCH_BUFFER = 1 << 40
"""The base in the descriptor of scratch memory. Every wave is given the offset 0, and finds its own there."""

_ROW_BYTES = 256
"""Each work-group's LDS starts at a multiple of this, and so in the first bank."""

_LOW = 0xFFFFFFFF


class Request(NamedTuple):
    """Each of `threads` accesses `size` bytes at its address, for the bytes from `start` of its data.

    `at` are their places among the lanes of the waves that are running.
    """

    at: Array
    threads: Array
    addresses: Array
    size: int
    start: int = 0

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + self.size)

    def split(self, size: int) -> Iterator[Request]:
        for start in range(0, self.size, size):
            yield Request(self.at, self.threads, self.addresses + start, size, self.start + start)

    def only(self, chosen: Array) -> Request:
        return Request(self.at[chosen], self.threads[chosen], self.addresses[chosen], self.size, self.start)


Piece = tuple[Region, Request]
"""A request whose addresses are offsets in one region."""


class Spaces:
    """The memory that the batch of `machine` can reach."""

    def __init__(self, machine: Machine, dispatch: Dispatch) -> None:
        self._machine = machine
        self._lds_bytes, self._scratch_bytes = dispatch.lds_bytes, dispatch.scratch_bytes
        self._lds_stride = rounded_up(dispatch.lds_bytes, _ROW_BYTES)
        self._scratch_stride = rounded_up(dispatch.scratch_bytes, 16)
        size, stride = machine.batch.blocks * self._lds_stride, self._lds_stride
        self.lds = Region("shared", size, lambda at: f"byte {at % stride} of LDS", machine.launch.blank)

    @functools.cached_property
    def scratch(self) -> Region:
        size, stride = self._machine.batch.size * self._scratch_stride, self._scratch_stride
        return Region("local", size, lambda at: f"byte {at % stride} of scratch", self._machine.launch.blank)

    def in_global(self, request: Request, *cures: str) -> Iterator[Piece]:
        if not len(request.at):
            return
        extents, addresses = self._machine.launch.heap.extents, request.addresses
        ends = extents.locate(np.array([addresses.min(), addresses.max()]), request.size)
        if ends[0] == ends[1] >= 0:
            yield extents.owners[ends[0]], request._replace(addresses=addresses - extents.starts[ends[0]])
            return
        found = extents.locate(addresses, request.size)
        if found.min() < 0:
            first = found.argmin()
            deed = f"touches {request.size} bytes at {extents.placed(int(addresses[first]), 'global')}"
            raise self._machine.fault("out-of-bounds", request.threads[first], deed, *cures)
        for index, at in groups(found):
            part = request.only(at)
            yield extents.owners[index], part._replace(addresses=part.addresses - extents.starts[index])

    def in_lds(self, request: Request) -> Iterator[Piece]:
        cure = "a work-group has the descriptor's group_segment_fixed_size, and the launch's shared= bytes"
        request = self._within(request, self._lds_bytes, "LDS", cure)
        if len(request.at):
            bases = request.threads // self._machine.batch.stride * self._lds_stride
            yield self.lds, request._replace(addresses=bases + request.addresses)

    def in_scratch(self, request: Request) -> Iterator[Piece]:
        cure = "a lane has the descriptor's private_segment_fixed_size"
        request = self._within(request, self._scratch_bytes, "scratch memory", cure)
        if len(request.at):
            bases = request.threads * self._scratch_stride
            yield self.scratch, request._replace(addresses=bases + request.addresses)

    def in_flat(self, request: Request) -> Iterator[Piece]:
        windows = {APERTURES["shared"] >> 32: self.in_lds, APERTURES["private"] >> 32: self.in_scratch}
        high = request.addresses >> 32
        for window, at in groups(np.where(np.isin(high, list(windows)), high, 0)):
            part = request.only(at)
            yield from windows[window](part) if window else self.in_global(part)

    def require_aligned(self, region: Region, request: Request) -> None:
        if (is_astray := (region.address + request.addresses) % request.size != 0).any():
            first = is_astray.argmax()
            deed = f"addresses {region.describe(request.addresses[first])}, not a multiple of {request.size}"
            raise self._machine.fault("misaligned", request.threads[first], deed)

    def _within(self, request: Request, limit: int, space: str, cure: str) -> Request:
        """`request` with addresses of 32 bits. Without checks, those past `limit` are dropped."""
        request = request._replace(addresses=request.addresses & _LOW)
        if request.addresses.max(initial=0) <= limit - request.size or not len(request.at):
            return request
        is_inside = request.addresses <= limit - request.size
        if not self._machine.launch.is_checked:
            return request.only(is_inside)
        first = is_inside.argmin()
        deed = (
            f"touches {request.size} bytes at byte {request.addresses[first]} of {space}, which has {limit}"
        )
        raise self._machine.fault("out-of-bounds", request.threads[first], deed, cure)
