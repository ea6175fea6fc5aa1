"""The functions that the driver gives to kernels."""

from __future__ import annotations

import re
import struct
import sys

import numpy as np

from asmgen.core.numbers import rounded_up
from asmgen.sim.grid import Array
from asmgen.sim.ptx.semantics.calls import BUILTINS
from asmgen.sim.ptx.strand import Strand

_CONVERSION = re.compile(r"%([-+ #0]*)(\d*|\*)(\.\d*|\.\*)?(hh|h|ll|l|z)?([diouxXcfFeEgGaAps%])")
_INTEGER_BITS = {"hh": 8, "h": 16, "": 32, "l": 64, "ll": 64, "z": 64}

_HEAP_BYTES = 8 << 20
"""What the driver sets aside for `malloc` unless it is told otherwise."""


class _Reader:
    """Reads generic memory for the one thread of `strand`, from `address` on."""

    def __init__(self, strand: Strand, address: int) -> None:
        self._strand = strand
        self._address = address

    def take(self, code: str) -> int:
        """The next value of this `struct` type, at its natural alignment."""
        size = struct.calcsize(code)
        start = rounded_up(self._address, size)
        self._address = start + size
        (piece,) = self._strand.machine.spaces.locate(
            self._strand, "generic", np.array([start]), size, align=1
        )
        return struct.unpack(f"<{code}", piece.region.gather(piece.offsets, size).tobytes())[0]

    def string(self) -> str:
        return bytes(iter(lambda: self.take("B"), 0)).decode(errors="replace")


def _addresses(rows: Array) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in rows]


def _format(strand: Strand, text: str, arguments: _Reader) -> str:
    """What C's `printf` makes of `text`."""

    def convert(conversion: re.Match[str]) -> str:
        flags, width, precision, length, letter = conversion.groups("")
        if letter == "%":
            return "%"
        width = str(arguments.take("i")) if width == "*" else width
        if precision == ".*":
            digits = arguments.take("i")
            precision = f".{digits}" if digits >= 0 else ""
        padded = f"%{flags}{width}s"
        if letter == "s":
            return f"%{flags}{width}{precision}s" % _Reader(strand, arguments.take("Q")).string()
        if letter == "c":
            return padded % bytes([arguments.take("i") & 0xFF]).decode(errors="replace")
        if letter == "p":
            return padded % hex(arguments.take("Q"))
        if letter in "aA":
            text = re.sub(r"\.?0*p", "p", float(arguments.take("d")).hex())
            return padded % (text.upper() if letter == "A" else text)
        if letter in "fFeEgG":
            return f"%{flags}{width}{precision}{letter}" % arguments.take("d")
        value = arguments.take("q" if _INTEGER_BITS[length] == 64 else "i")
        return _integer(value, _INTEGER_BITS[length], flags, width, precision, letter)

    return _CONVERSION.sub(convert, text)


def _integer(value: int, bits: int, flags: str, width: str, precision: str, letter: str) -> str:
    value &= (1 << bits) - 1
    if letter in "di" and value >> (bits - 1):
        value -= 1 << bits
    if "#" in flags and (letter == "o" or not value):
        # Python would write 0o17 and 0x0, where C writes 017 and 0.
        flags = flags.replace("#", "")
        if value:
            precision = f".{max(len(f'{value:o}') + 1, int(precision[1:] or 0))}"
    return f"%{flags}{width}{precision}{letter}" % value


def _print(strand: Strand, arguments: list[Array]) -> list[Array]:
    texts: dict[int, str] = {}
    counts = []
    for position, (text, values) in enumerate(zip(*map(_addresses, arguments), strict=True)):
        thread = strand.only(np.array([position]))
        texts[text] = texts.get(text) or _Reader(thread, text).string()
        sys.stdout.write(_format(thread, texts[text], _Reader(thread, values)))
        counts.append(sum(found[5] != "%" for found in _CONVERSION.finditer(texts[text])))
    return [np.array(counts, np.int32)[:, None].view(np.uint8)]


def _fail_assertion(strand: Strand, arguments: list[Array]) -> list[Array]:
    first = strand.only(np.array([0]))
    claim, file, line = (_addresses(rows)[0] for rows in arguments[:3])
    where = f"{_Reader(first, file).string()}:{line}"
    raise strand.fault("assertion", 0, f"fails the assertion `{_Reader(first, claim).string()}` at {where}")


def _allocate(strand: Strand, arguments: list[Array]) -> list[Array]:
    heap = strand.machine.launch.heap
    addresses = [
        heap.allocate(size, "memory from malloc")[0] if size < _HEAP_BYTES else 0
        for size in _addresses(arguments[0])
    ]
    return [np.array(addresses, np.uint64)[:, None].view(np.uint8)]


def _free(strand: Strand, arguments: list[Array]) -> list[Array]:
    heap = strand.machine.launch.heap
    for position, address in enumerate(_addresses(arguments[0])):
        if address and address not in heap.extents.starts:
            raise strand.fault("out-of-bounds", position, f"frees {address:#x}, which is no allocation")
        if address:
            heap.free(address)
    return []


BUILTINS.update(vprintf=_print, __assertfail=_fail_assertion, malloc=_allocate, free=_free)
