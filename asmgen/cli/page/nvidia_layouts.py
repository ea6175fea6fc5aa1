"""Pictures of the fragments and the swizzles that PTX uses. The layouts are the simulator's."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from asmgen.cli.page.subject import Subject
from asmgen.core.dtypes import as_dtype, find_dtype
from asmgen.core.markup import Html
from asmgen.core.pictures import fragment_picture, owners_of, swizzle_picture
from asmgen.ir import Instruction, Module, Number, Operand, Vector
from asmgen.sim.ptx.descriptors import Descriptor
from asmgen.sim.ptx.semantics.tcgen05.layouts import fragment
from asmgen.sim.ptx.semantics.wmma import Layout, layout_of, tiled
from asmgen.sim.ptx.tensor_maps import swizzled

_SHAPE = re.compile(r"\.m(\d+)n(\d+)k(\d+)\b")
_WARPGROUP_ROWS, _WARP_ROWS = 64, 16
_SWIZZLE_BYTES = 1024
# The bits that no matrix descriptor sets, and those of its stride, which a swizzled one needs.
_RESERVED, _STRIDE = 0x3FF0_8000_C000_C000, 0x3FFF << 32


def fragments(module: Module) -> dict[str, list[Html]]:
    """The pictures for each matrix instruction's opcode."""
    patterns = (
        "mma",
        "wgmma.mma_async",
        "wmma.mma",
        "ldmatrix.m8n8",
        "stmatrix.m8n8",
        "tcgen05.ld",
        "tcgen05.st",
    )
    found: dict[str, dict[str, Html]] = {}
    seen = set()
    for instruction in module.instructions(*patterns):
        key = instruction.opcode, *[type(operand) for operand in instruction.operands[:2]]
        if key not in seen:
            seen.add(key)
            pictures = found.setdefault(instruction.opcode, {})
            pictures |= {title: _picture(title, layout) for title, layout in _layouts(instruction)}
    return {opcode: list(pictures.values()) for opcode, pictures in found.items()}


def _picture(title: str, layout: Layout) -> Html:
    rows, columns = layout.places
    return fragment_picture(title, owners_of(len(rows), rows.shape[1], lambda *at: (rows[at], columns[at])))


def _layouts(instruction: Instruction) -> Iterator[tuple[str, Layout]]:
    words = instruction.opcode.split(".")
    if words[0] in ("ldmatrix", "stmatrix"):
        each = tiled(8, 8, 2, 1)
        yield "Each matrix, as it lies in memory", each.transposed if "trans" in words else each
    elif words[0] == "tcgen05":
        yield from _tensor_memory(instruction, words)
    elif shape := _SHAPE.search(instruction.opcode):
        try:
            yield from _product(instruction, words, *map(int, shape.groups()))
        except (ValueError, IndexError, ZeroDivisionError):
            return  # The shape or the types are none that PTX has, which the findings say.


def _product(
    instruction: Instruction, words: list[str], m: int, n: int, k: int
) -> Iterator[tuple[str, Layout]]:
    types = [dtype for word in words if (dtype := find_dtype(word))]
    _, a_type, b_type, *_ = types * 2
    if words[0] == "wmma":
        # For f16 factors the opcode names only the types of D and C.
        a_type = b_type = as_dtype("f16") if len(types) == 2 else a_type
        for title, dtype in (("A", a_type), ("B", b_type), ("C and D", types[0])):
            yield f"{title}, as ptxas lays it out for sm_90", layout_of(title[0].lower(), [m, n, k], dtype)
        return
    if (m, k, a_type.bits) == (8, 4, 16) or max(m, n, k) > 256:
        return
    in_bytes = any(word.endswith("f8f6f4") for word in words)
    a_run, b_run = (4 if in_bytes else max(32 // each.bits, 1) for each in (a_type, b_type))
    is_sparse = any(word.partition("::")[0] == "sp" for word in words)
    a_title, depth = ("A, without its zeros", k // 2) if is_sparse else ("A", k)
    if words[0] == "mma":
        yield a_title, tiled(m, depth, a_run, 2)
        yield "B", tiled(n, k, b_run, 1).transposed
        yield "C and D", tiled(m, n, 2, 2)
        return
    if isinstance(instruction.operands[1], Vector):
        yield a_title, _stacked(tiled(_WARP_ROWS, depth, a_run, 2))
    yield "D", _stacked(tiled(_WARP_ROWS, n, 2, 2))


def _stacked(warp: Layout) -> Layout:
    """A warpgroup's fragment, which is its warps' one below another."""
    rows, columns = warp.places
    tops = range(0, _WARPGROUP_ROWS, _WARP_ROWS)
    places = np.concatenate([rows + top for top in tops]), np.concatenate([columns] * len(tops))
    return Layout((_WARPGROUP_ROWS, warp.shape[1]), places)


def _tensor_memory(instruction: Instruction, words: list[str]) -> Iterator[tuple[str, Layout]]:
    shape = next(
        (word for word in words if word in ("32x32b", "16x32bx2", "16x64b", "16x128b", "16x256b")), None
    )
    registers = next((len(each.items) for each in instruction.operands if isinstance(each, Vector)), 1)
    if shape and registers.bit_count() == 1 and registers >= {"16x128b": 2, "16x256b": 4}.get(shape, 1):
        rows, columns = fragment(shape, registers)
        half = ", for the first half of the warp" * (shape == "16x32bx2")
        yield (
            f"Lanes and columns of tensor memory{half}",
            Layout((rows.max() + 1, columns.max() + 1), (rows, columns)),
        )


def swizzles(subject: Subject) -> list[Html]:
    """A picture for each swizzle that a tensor map, a tile or a matrix descriptor is known to have."""
    users: dict[int, dict[str, None]] = {}
    for swizzle, user in _swizzles(subject):
        users.setdefault(swizzle, {})[user] = None
    return [_swizzle(swizzle, ", ".join(users[swizzle])) for swizzle in sorted(users) if swizzle]


def _swizzle(swizzle: int, users: str) -> Html:
    def offset(line: int, byte: int) -> int:
        return int(swizzled(np.array(line * swizzle + byte), swizzle))

    return swizzle_picture(f"{swizzle}-byte swizzle: {users}", _SWIZZLE_BYTES // swizzle, swizzle, offset)


def _swizzles(subject: Subject) -> Iterator[tuple[int, str]]:
    module = subject.module
    for signature in module.signatures.values():
        yield from ((each.swizzle or 0, f"map {each.name}") for each in signature.parameters)
        yield from ((tile.swizzle, f"tile {tile.shape[0]} × {tile.shape[1]}") for tile in signature.tiles)
    yield from ((swizzle, "the launch") for swizzle in (subject.run.swizzles if subject.run else ()))
    if module.instructions("wgmma.mma_async", "tcgen05.mma"):
        for bits in _wide_constants(module):
            if bits & _STRIDE and not bits & _RESERVED:
                yield Descriptor.decode(bits).swizzle, "descriptors"


def _wide_constants(module: Module) -> Iterator[int]:
    """Compilers put a descriptor's fixed fields in one constant, or in the upper word of a pair."""
    words: dict[Operand, Operand] = {}
    for instruction in module.instructions("mov.[bsu]32", "*.[bsu]64"):
        if len(instruction.operands) < 2:
            continue
        last, shift = instruction.operands[-1], 0
        if instruction.opcode.endswith("32"):
            words[instruction.operands[0]] = last
            continue
        if isinstance(last, Vector) and len(last.items) == 2:
            last, shift = words.get(last.items[1], last.items[1]), 32
        if isinstance(last, Number) and isinstance(last.value, int):
            yield (last.value << shift) % (1 << 64)
