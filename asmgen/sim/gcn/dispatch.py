"""What the runtime puts in memory for a launch: the arguments, the hidden ones, and the packet."""

from __future__ import annotations

import contextlib
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asmgen.core.errors import LaunchError
from asmgen.ir import Signature
from asmgen.sim.gcn.site import APERTURES
from asmgen.sim.launch import Launch
from asmgen.sim.memory import MOST_DECLARED, TOO_MUCH, Region

_LINE_BYTES = 64
"""Compilers merge loads of arguments into wider ones, which may run on past the last."""

_KERNEL_DISPATCH = 2
_QUEUE_APERTURES = 0x40
_QUEUE_BYTES = 256


class Dispatch(NamedTuple):
    """`lds_bytes` are for each work-group, and `scratch_bytes` for each lane.

    With `split_caches`, the waves of one work-group may reach global memory through different caches.
    """

    arguments: Region
    packet: Region
    queue: Region
    argument_bytes: int
    lds_bytes: int
    scratch_bytes: int
    split_caches: bool


@contextlib.contextmanager
def dispatched(
    launch: Launch, signature: Signature, lds: int, scratch: int, split: bool
) -> Iterator[Dispatch]:
    with contextlib.ExitStack() as stack:

        def constant(name: str, content: bytes | bytearray) -> Region:
            address, region = launch.heap.allocate(len(content), name)
            stack.callback(launch.heap.free, address)
            region.fill(0, np.frombuffer(content, np.uint8))
            region.space = "const"
            return region

        arguments = constant("the kernel's arguments", _arguments(launch, signature))
        grid, block = launch.geometry.grid, launch.geometry.block
        items = [groups * side % (1 << 32) for groups, side in zip(grid, block, strict=True)]
        header = (_KERNEL_DISPATCH, _dimensions(launch))
        packet = struct.pack("<5H2x5I8xQ16x", *header, *block, *items, scratch, lds, arguments.address)
        queue = bytearray(_QUEUE_BYTES)
        struct.pack_into("<2I", queue, _QUEUE_APERTURES, *[base >> 32 for base in APERTURES.values()])
        regions = arguments, constant("the dispatch packet", packet), constant("the queue", queue)
        yield Dispatch(*regions, _argument_bytes(signature), lds, scratch, split)


def _argument_bytes(signature: Signature) -> int:
    everything = [*signature.parameters, *signature.hidden]
    return max([signature.argument_bytes or 0, *[(each.offset or 0) + each.size for each in everything]])


def _arguments(launch: Launch, signature: Signature) -> bytearray:
    size = _argument_bytes(signature)
    if size > MOST_DECLARED:
        raise LaunchError(f"{signature.name} has {size:,} bytes of arguments, and {TOO_MUCH}")
    segment, rest = bytearray(size + -size % _LINE_BYTES + _LINE_BYTES), launch.arguments
    hidden = _hidden(launch)
    for each in signature.hidden:
        rest += hidden.get(each.name, 0).to_bytes(max(each.size, 8), "little")[: each.size]
    for parameter in (*signature.parameters, *signature.hidden):
        value, rest, offset = rest[: parameter.size], rest[parameter.size :], parameter.offset or 0
        segment[offset : offset + parameter.size] = value
        if parameter.size == 8 and (found := launch.heap.find(int.from_bytes(value, "little"))):
            found[0].name = f"the array {parameter.name}"
    return segment


def _hidden(launch: Launch) -> dict[str, int]:
    """The hidden arguments that are not zero."""
    geometry = launch.geometry
    return {
        **{f"hidden_block_count_{axis}": count for axis, count in zip("xyz", geometry.grid, strict=True)},
        **{f"hidden_group_size_{axis}": side for axis, side in zip("xyz", geometry.block, strict=True)},
        **{f"hidden_{space}_base": base >> 32 for space, base in APERTURES.items()},
        "hidden_grid_dims": _dimensions(launch),
        "hidden_dynamic_lds_size": geometry.shared,
    }


def _dimensions(launch: Launch) -> int:
    sides = zip(launch.geometry.grid, launch.geometry.block, strict=True)
    return max([1, *[axis for axis, side in enumerate(sides, 1) if side != (1, 1)]])
