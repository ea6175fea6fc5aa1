"""Lays a launch's arguments out as the kernel's metadata says.

HIP copies each explicit argument from its offset, and then writes every hidden one itself, whichever way
the arguments are handed over. So the hidden ones are left as zeros.
"""

from __future__ import annotations

import ctypes
import threading

from asmgen.core.errors import DeviceError
from asmgen.ir import Signature

_BUFFER_POINTER, _BUFFER_SIZE, _END = 1, 2, 3


class Segment(threading.local):
    """Room for a kernel's arguments. HIP reads them with the GIL released, so each thread has its own.

    `extra` and `table` are the addresses of the two ways to hand them over: as one buffer, or as a pointer
    to each.
    """

    def __init__(self, signature: Signature) -> None:
        places = _places(signature)
        # HIP reads each argument from where the metadata says, even past the size that it gives.
        size = max([1, signature.argument_bytes or 0, *(offset + size for offset, size in places)])
        self._buffer, self._size = ctypes.create_string_buffer(size), ctypes.c_size_t(size)
        base = ctypes.addressof(self._buffer)
        self._extra = (ctypes.c_void_p * 5)(
            _BUFFER_POINTER, base, _BUFFER_SIZE, ctypes.addressof(self._size), _END
        )
        self._table = (ctypes.c_void_p * (len(places) + 1))(*[base + offset for offset, _ in places])
        self.extra, self.table = ctypes.addressof(self._extra), ctypes.addressof(self._table)
        self._bytes = memoryview(self._buffer).cast("B")
        self._runs = _runs(places)

    def fill(self, arguments: bytes) -> None:
        """Put `arguments`, which are end to end, in their places."""
        room = self._bytes
        for place, part in self._runs:
            room[place] = arguments[part]


def _places(signature: Signature) -> list[tuple[int, int]]:
    """The offset and size of each explicit argument."""
    places = []
    for parameter in signature.parameters:
        if parameter.offset is None:
            raise DeviceError(f"{signature.name}: the metadata gives {parameter.name} no .offset")
        places.append((parameter.offset, parameter.size))
    return places


def _runs(places: list[tuple[int, int]]) -> list[tuple[slice, slice]]:
    """Where each stretch of arguments with no padding in it goes, and where it comes from."""
    runs: list[tuple[slice, slice]] = []
    taken = 0
    for offset, size in places:
        start, source = offset, taken
        if runs and runs[-1][0].stop == offset:
            start, source = (stretch.start for stretch in runs.pop())
        taken += size
        runs.append((slice(start, offset + size), slice(source, taken)))
    return runs
