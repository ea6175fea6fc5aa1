"""Large arrays that are filled where they lie, and whose every word is known to the host."""

from __future__ import annotations

from typing import Any

import numpy as np

from asmgen import ptx
from asmgen.bench.micro.probe import Words
from asmgen.ptx import Ptr, ctaid, ntid, ops, tid, u32
from asmgen.runtime import Device, DeviceArray

_SCRAMBLER = 0x9E3779B1
_THREADS = 256


def words_at(indices: Any) -> Words:
    """What a numbered array holds at these flat indices. The words are scrambled, so they don't compress."""
    words: Words = np.asarray(indices).astype(np.uint32) * np.uint32(_SCRAMBLER)
    return words


def power_of_two_within(limit: int) -> int:
    """The greatest that is at most `limit`, or else 1. A kernel goes round so many rows with a mask."""
    return 1 << (max(limit, 1).bit_length() - 1)


def numbered(device: Device, *shape: int) -> DeviceArray:
    """A new array of u32s that holds `words_at` its indices."""
    array = device.empty(shape, u32)
    count = array.nbytes // u32.size
    _number[-(-count // _THREADS)](array, count)
    return array


@ptx.kernel(block=_THREADS)
def _number(array: Ptr[u32], count: u32) -> None:
    index = ops.mad.lo.u32(ctaid.x, ntid.x, tid.x)
    with ptx.when(index < count):
        array[index] = index * _SCRAMBLER
