"""Checks a launch's grid, block, cluster and shared memory against the kernel and the device."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from asmgen.core.errors import LaunchError
from asmgen.ir.signature import Extent, Signature
from asmgen.runtime.backend import Entry, Geometry, Properties, Start

Dimensions = int | Sequence[int]
"""A size along x, or up to three along x, y and z."""

Request = tuple[Dimensions, Dimensions | None, int, Dimensions | None, bool, bool]
"""A launch's grid, block, shared, cluster, cooperative and overlap, as the caller gave them."""

_MOST_PREPARED = 1024


class Plans(dict[Request, Start]):
    """The launches of one kernel that are checked and ready to start. Looking one up makes it."""

    def __init__(self, signature: Signature, entry: Entry, device: Properties) -> None:
        self._signature = signature
        self._entry = entry
        self._device = device

    def __missing__(self, request: Request) -> Start:
        start = self._prepare(request)
        if len(self) >= _MOST_PREPARED:
            self.clear()
        self[request] = start
        return start

    def find(self, request: Request) -> Start:
        """As `self[request]`, but `request` may hold lists."""
        try:
            hash(request)
        except TypeError:
            return self._prepare(request)
        return self[request]

    def footprint(self, block: Dimensions | None, shared: int, cluster: Dimensions | None) -> Geometry:
        """The checked geometry of the smallest launch with these blocks: one block, or one cluster."""
        checked = self._cluster(cluster)
        return Geometry(checked or (1, 1, 1), self._block(block), self._shared(shared), checked)

    def _prepare(self, request: Request) -> Start:
        grid, block, shared, cluster, cooperative, overlap = request
        unit = self.footprint(block, shared, cluster)
        extent = self._extent("grid", grid, least=0, most=self._device.max_grid)
        if any(side % step for side, step in zip(extent, unit.grid, strict=True)):
            raise self._error(
                f"grid counts blocks, so {extent} must be a multiple of the cluster {unit.grid}"
            )
        geometry = Geometry(extent, unit.block, unit.shared, unit.cluster, bool(cooperative), bool(overlap))
        blocks = math.prod(extent)
        if cooperative and blocks > (resident := self._entry.resident_blocks(unit)):
            raise self._error(
                f"a cooperative grid must be resident all at once, and {self._device.name} holds "
                f"{resident} of these blocks, not {blocks}"
            )
        return self._entry.prepare(geometry) if blocks else _start_nothing

    def _block(self, block: Dimensions | None) -> Extent:
        signature, entry = self._signature, self._entry
        if block is None and signature.block is None:
            raise self._error(
                "the kernel does not fix its block size, so give block=, or --block in a command"
            )
        given = signature.block if block is None else block
        extent = self._extent("block", given, least=1, most=self._device.max_block)
        if signature.block not in (None, extent):
            raise self._error(f"the kernel is written for a block of {signature.block}, not {extent}")
        threads = math.prod(extent)
        if signature.max_threads is not None and threads > signature.max_threads:
            raise self._error(f"the kernel allows a block of {signature.max_threads} threads, not {threads}")
        if threads > (most := min(entry.max_threads, entry.resources.max_threads or threads)):
            raise self._error(
                f"at {entry.resources.registers} registers a thread, a block on {self._device.name} "
                f"has at most {most} threads, not {threads}"
            )
        return extent

    def _cluster(self, cluster: Dimensions | None) -> Extent | None:
        fixed, most = self._signature.cluster, self._device.max_cluster
        if cluster is None and fixed is None:
            return None
        extent = self._extent("cluster", fixed if cluster is None else cluster, 1, self._device.max_grid)
        if fixed not in (None, extent):
            raise self._error(f"the kernel is written for a cluster of {fixed}, not {extent}")
        if math.prod(extent) > most:
            limit = f"has at most {most} blocks" if most > 1 else "is a single block"
            raise self._error(f"a cluster on {self._device.name} {limit}, not {extent}")
        return extent if most > 1 else None

    def _shared(self, shared: object) -> int:
        if not isinstance(shared, Integral) or int(shared) < 0:
            raise self._error(f"shared is a number of bytes, not {shared!r}")
        needed, static = self._signature.dynamic_shared, self._entry.resources.shared
        dynamic = int(shared) or needed
        if dynamic < needed:
            raise self._error(f"the kernel lays out {needed} bytes of dynamic shared memory, not {dynamic}")
        if static + dynamic > self._device.shared_bytes:
            raise self._error(
                f"a block on {self._device.name} has {self._device.shared_bytes} bytes of shared memory, "
                f"too few for {dynamic} dynamic and {static} static"
            )
        return dynamic

    def _extent(self, name: str, given: object, least: int, most: Extent) -> Extent:
        sides: Sequence[Any] = given if isinstance(given, tuple | list) else [given]
        if not 1 <= len(sides) <= 3 or not all(isinstance(side, int | Integral) for side in sides):
            raise self._error(f"{name} takes one to three whole numbers, not {given!r}")
        x, y, z = (*map(int, sides), 1, 1)[:3]
        for axis, side, limit in zip("xyz", (x, y, z), most, strict=True):
            if not least <= side <= limit:
                raise self._error(f"{name}'s {axis} must be from {least} to {limit}, not {side}")
        return x, y, z

    def _error(self, message: str) -> LaunchError:
        return LaunchError(f"{self._signature.name}: {message}")


def _start_nothing(arguments: bytes, stream: int) -> None:
    """An empty grid, as an empty array gives, has no work."""
