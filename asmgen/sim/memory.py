"""The bytes that kernels work on, and which addresses belong to what."""

from __future__ import annotations

import bisect
from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from asmgen.core.numbers import rounded_up
from asmgen.sim.grid import Array

JUNK = 0xCD
"""What memory holds before it is written: a large negative float, and no likely index."""

MOST_DECLARED = 256 << 20
"""The bytes that a module may ask for, as a few lines can ask for any number."""

TOO_MUCH = f"this takes the module past the simulator's limit of {MOST_DECLARED >> 20} MB of declared memory"

_PADDING = 64
_NEAR = 1 << 27
"""An address that is further than this from an array is as likely to have strayed from another."""

Owner = TypeVar("Owner")


class Region:
    """`size` bytes of a state `space`. `written` says which have been given a value.

    `describe` names the byte at an offset, for reports. A global region has a `name` and an `address`.
    """

    def __init__(self, space: str, size: int, describe: Callable[[int], str], blank: int = JUNK) -> None:
        self.space = self.name = space
        self.address = 0
        self.size = size
        self.describe = describe
        padded = rounded_up(size, _PADDING)
        self.data = np.full(padded, blank, np.uint8)
        self.written = np.zeros(padded, bool)

    def fill(self, offset: int, content: Array) -> None:
        """Set bytes from outside any kernel."""
        self.data[offset : offset + len(content)] = content
        self.written[offset : offset + len(content)] = True

    def gather(self, offsets: Array, size: int) -> Array:
        """A row of `size` bytes from each offset."""
        return _gather(self.data, offsets, size)

    def scatter(self, offsets: Array, rows: Array) -> None:
        """Put each row of bytes at its offset. Where offsets repeat, the last row stays."""
        _scatter(self.data, offsets, rows)
        _scatter(self.written.view(np.uint8), offsets, np.ones(rows.shape, np.uint8))

    def unwritten(self, offsets: Array, size: int) -> Array:
        """Which accesses of `size` bytes would read nothing that has a value.

        One that reads some is let be: a wide load often takes a structure's padding with it.
        """
        flags = _gather(self.written.view(np.uint8), offsets, size)
        return np.zeros(len(offsets), bool) if flags.all() else flags.max(axis=1) == 0


class Extents(Generic[Owner]):
    """Ranges of addresses that don't overlap, each with its owner."""

    def __init__(self) -> None:
        self.owners: list[Owner] = []
        self.starts = np.zeros(0, np.int64)
        self.stops = np.zeros(0, np.int64)

    def add(self, start: int, size: int, owner: Owner) -> None:
        index = bisect.bisect(self.starts, start)
        self.owners.insert(index, owner)
        self.starts, self.stops = (
            np.insert(self.starts, index, start),
            np.insert(self.stops, index, start + size),
        )

    def remove(self, start: int) -> None:
        index = bisect.bisect_left(self.starts, start)
        del self.owners[index]
        self.starts, self.stops = np.delete(self.starts, index), np.delete(self.stops, index)

    def locate(self, addresses: Array, size: int) -> Array:
        """The index of the range that holds all `size` bytes at each address, or -1."""
        if not self.owners:
            return np.full(len(addresses), -1)
        index = np.searchsorted(self.starts, addresses, side="right") - 1
        return np.where(addresses <= self.stops[index] - size, index, -1)

    def nearest(self, address: int) -> tuple[Owner, range] | None:
        """The range that `address` is in, or most likely strayed from."""
        after = bisect.bisect(self.starts, address)
        spans = {
            at: range(self.starts[at], self.stops[at])
            for at in (after - 1, after)
            if 0 <= at < len(self.owners)
        }
        if not spans:
            return None
        index = min(spans, key=lambda at: max(spans[at].start - address, address - spans[at].stop + 1))
        return self.owners[index], spans[index]

    def placed(self, address: int, space: str) -> str:
        """Where a stray `address` is, for a report."""
        owner, span = self.nearest(address) or ("", range(0))
        if not owner or not span.start - _NEAR < address < span.stop + _NEAR:
            return f"the {space} address {address:#x}, which is in no array"
        return f"byte {address - span.start} of {getattr(owner, 'name', owner)}, which has {len(span)}"


def _is_whole(offsets: Array, size: int) -> bool:
    """Whether the accesses are aligned elements, which NumPy moves far faster than rows of bytes."""
    return _PADDING % size == 0 and not int(np.bitwise_or.reduce(offsets)) % size


def _element(size: int) -> str:
    return f"u{size}" if size <= 8 else f"V{size}"


def _gather(data: Array, offsets: Array, size: int) -> Array:
    if _is_whole(offsets, size):
        return data.view(_element(size))[offsets // size].view(np.uint8).reshape(-1, size)
    return data[offsets[:, None] + np.arange(size)]


def _scatter(data: Array, offsets: Array, rows: Array) -> None:
    size = rows.shape[1]
    if _is_whole(offsets, size):
        data.view(_element(size))[offsets // size] = np.ascontiguousarray(rows).view(_element(size))[:, 0]
    else:
        data[offsets[:, None] + np.arange(size)] = rows
