"""Bulk copies and reductions of the box that a tensor map describes."""

from __future__ import annotations

import numpy as np

from asmgen import ir
from asmgen.core.tensor_map import GRANULE, MAP_BYTES
from asmgen.sim.accesses import Access, Operation
from asmgen.sim.grid import Array
from asmgen.sim.ptx.operands import Address
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.bulk import ROW_MODES, Copy, load_units
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import Strand
from asmgen.sim.ptx.tensor_maps import SIX_BITS, Box, TensorMapFields, swizzled
from asmgen.spec import Kind

_TILE_ALIGNMENT = 128
_MAP_ALIGNMENT = 64
_NAN_FILL = 0x7FF7


@semantics("cp.async.bulk.tensor", "cp.reduce.async.bulk.tensor")
def copy_box(site: Site) -> Step:
    copy = Copy(site)
    is_load = copy.barrier is not None
    tile = site.address("destination", copy.to_space) if is_load else site.address("source", "shared")
    operand = site.operand("source" if is_load else "destination")
    assert isinstance(operand, ir.Address)
    tensor_map, reading_map = site.operands.address(operand, "generic"), site.access(reads=True)
    count = site.operands.length(operand.items[1])
    coordinates = site.operands.source(operand.items[1], [Kind("vec", (Kind("imm", ("s32",)), count))])

    def move(thread: Strand) -> None:
        fields = _read_map(site, thread, tensor_map, reading_map, is_load)
        corner = [int(value) for value in np.ravel(coordinates(thread)).astype(np.int32)]
        box, start = fields.box(corner), tile.read(thread)
        if corner[0] % fields.column_step:
            step = f"{fields.column_step} elements" if fields.is_narrow else f"{GRANULE} bytes"
            deed = f"starts a box at column {corner[0]}, which is not at a multiple of {step}"
            raise thread.fault("misaligned", 0, deed)
        thread.machine.spaces.locate(thread, tile.space, start, GRANULE, align=_TILE_ALIGNMENT)
        places = swizzled(start + box.places, fields.swizzle, atom=fields.atom)
        if is_load:
            copy.to_shared(
                thread, places, lambda op: _fetch(thread, copy.reading, op, fields, box), fields=fields
            )
        else:
            # As on a GPU, a unit that starts inside the tensor is written whole.
            kept = box.is_inside[:, 0]
            copy.to_global(thread, box.addresses[kept], copy.from_shared(thread, places[kept]), fields.dtype)

    return copy.step(move)


def _read_map(
    site: Site, thread: Strand, tensor_map: Address, access: Access, is_load: bool
) -> TensorMapFields:
    """The map that `thread` names, which must be sound, and one that the instruction can follow."""
    address = tensor_map.read(thread)
    thread.machine.spaces.locate(thread, tensor_map.space, address, MAP_BYTES, align=_MAP_ALIGNMENT)
    units = address + np.arange(0, MAP_BYTES, GRANULE)
    fields = TensorMapFields(load_units(thread, access, None, tensor_map.space, units, GRANULE).ravel())
    if rarity := fields.rarity():
        raise thread.refusal(f"a tensor map with {rarity}")
    if not is_load and fields["elemtype"] == SIX_BITS:
        raise thread.refusal("a store through a tensor map of 6-bit elements")
    if obstacle := fields.obstacle() or _mismatch(site, fields):
        raise thread.fault("tensor-map", 0, f"can't follow its tensor map: {obstacle}")
    return fields


def _mismatch(site: Site, fields: TensorMapFields) -> str | None:
    """Why a sound map is not one for this instruction."""
    if fields.rank != site["D"]:
        return f"it has {fields.rank} axes, and the instruction {site['D']}"
    if site["mode"] in ROW_MODES and fields["box_dim"][1] != 1:
        return f"its box has {fields['box_dim'][1]} rows, and .{site['mode']} needs a box of one"
    if fields.is_narrow and (site["op"] or (fields.unit_bytes < GRANULE and not site.has("barrier"))):
        return "narrow elements can't be reduced, and padded ones can only be loaded"
    return None


def _fetch(thread: Strand, access: Access, operation: Operation, fields: TensorMapFields, box: Box) -> Array:
    """The units of `box`, filled out where they leave the tensor."""
    rows = np.full((len(box.addresses), GRANULE // 2), _NAN_FILL * fields["fill_mode"], np.uint16).view(
        np.uint8
    )
    is_whole, size = box.is_inside.all(axis=1), fields.dtype.size
    rows[is_whole] = load_units(thread, access, operation, "global", box.addresses[is_whole], GRANULE)
    unit, element = np.nonzero(box.is_inside & ~box.is_inside.all(axis=1, keepdims=True))
    loose = load_units(thread, access, operation, "global", box.addresses[unit] + element * size, size)
    rows.reshape(len(rows), -1, size)[unit, element] = loose
    return rows
