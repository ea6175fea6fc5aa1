"""Checks where the linker put each kernel. LLVM takes any place, but a GPU and its loader do not."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

from asmgen.core.diagnostics import Diagnostic
from asmgen.gcn.descriptors import descriptors
from asmgen.ir.listing import Listing

_CODE_ALIGNMENT, _DESCRIPTOR_ALIGNMENT = 256, 64

# Of ELF64's header, section headers and symbols, only the fields that are read.
_HEADER, _SECTION, _SYMBOL = map(struct.Struct, ("<40xQ12xH", "<4xI16xQQI20x", "<IB3xQ8x"))
_SYMBOL_TABLE = 2


class _Symbol(NamedTuple):
    address: int
    is_global: bool


def misplacements(image: bytes, listing: Listing) -> Iterator[Diagnostic]:
    """A warning for each kernel of `listing` that could not be started from the code object `image`."""
    symbols = _symbols(image)
    for name, descriptor in descriptors(listing.module).items():
        code, record = symbols.get(name), symbols.get(f"{name}.kd")
        if code is None or record is None:
            continue
        faults = []
        if code.address % _CODE_ALIGNMENT:
            faults.append(f"{name} must start at a multiple of 256 bytes; put `.p2align 8` before its label")
        if record.address % _DESCRIPTOR_ALIGNMENT:
            faults.append("a descriptor must start at a multiple of 64 bytes; put `.p2align 6` before it")
        if not record.is_global:
            faults.append(f"a runtime finds only global kernels; add `.globl {name}`, and don't hide it")
        for fault in faults:
            yield listing.diagnostic("warning", "descriptor", fault, descriptor.statement)


def _symbols(image: bytes) -> dict[str, _Symbol]:
    start, count = _HEADER.unpack_from(image)
    sections = list(_SECTION.iter_unpack(image[start : start + count * _SECTION.size]))
    found = {}
    for kind, offset, size, link in sections:
        if kind == _SYMBOL_TABLE:
            names = sections[link][1]
            for at, info, address in _SYMBOL.iter_unpack(image[offset : offset + size]):
                name = image[names + at : image.index(b"\0", names + at)].decode(errors="replace")
                found[name] = _Symbol(address, is_global=info >> 4 != 0)
    return found
