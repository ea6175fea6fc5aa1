"""A tensor map as 128 bytes of simulated memory, which kernels may copy and patch.

The fields are those of `tensormap.replace`, under its names and codes. Axes run from the innermost out.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.tensor_map import GRANULE, MAP_BYTES, MOST_AXES, box_obstacle
from asmgen.runtime.backend import MapLayout
from asmgen.sim.grid import Array

_FIELDS = np.dtype(
    [
        ("global_address", "u8"),
        ("global_stride", "u8", 5),
        ("global_dim", "u8", 5),
        ("box_dim", "u4", 5),
        ("element_stride", "u1", 5),
        *[(name, "u1") for name in ("rank", "elemtype", "interleave_layout", "swizzle_mode", "fill_mode")],
        ("swizzle_atomicity", "u1"),
    ]
)
_ELEMENT_TYPES = ("u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f32", "f64", "bf16", "tf32", "tf32")
SIX_BITS = 15
_NARROW_TYPES = {13: (4, 16), 14: (4, 8), SIX_BITS: (6, 12)}
"""The bits of each element, and how many bytes of them fill 16 of shared memory. The rest is padding."""
_SWIZZLES = (0, 32, 64, 128)
_ATOMS = {0: 16, 1: 32, 3: 64}
_LONGEST_STEP = 8
_PADDED_ROW, _PADDED_ALIGNMENT = 128, 32


class Box(NamedTuple):
    """One box of a tensor, in units of 16 bytes in the order in which shared memory holds them.

    `addresses` says where each unit is in global memory, `is_inside[unit, element]` which of its elements
    are in the tensor, and `places` where it goes in shared memory before the swizzle.
    """

    addresses: Array
    is_inside: Array
    places: Array


class TensorMapFields:
    """A view of the map in `content`, through which it can also be changed."""

    def __init__(self, content: Array) -> None:
        self._fields = content[: _FIELDS.itemsize].view(_FIELDS)

    def __getitem__(self, field: str) -> Any:
        return self._fields[field][0].tolist()

    def replace(self, field: str, value: int, axis: int | None = None) -> None:
        self._fields[field][0 if axis is None else (0, axis)] = np.array(value, np.uint64)

    @property
    def rank(self) -> int:
        return self["rank"] + 1

    @property
    def dtype(self) -> DType:
        """What the copy moves, which for narrow elements is their bytes."""
        return as_dtype("u8" if self.is_narrow else _ELEMENT_TYPES[self["elemtype"]])

    @property
    def is_narrow(self) -> bool:
        return self["elemtype"] in _NARROW_TYPES

    @property
    def unit_bytes(self) -> int:
        """How much of global memory goes into each 16 bytes of shared memory."""
        return _NARROW_TYPES[self["elemtype"]][1] if self.is_narrow else GRANULE

    @property
    def swizzle(self) -> int:
        return _SWIZZLES[self["swizzle_mode"]]

    @property
    def atom(self) -> int:
        return _ATOMS[self["swizzle_atomicity"]]

    def rarity(self) -> str | None:
        """What the map has that the manual allows, and the simulator lacks."""
        rarities = {
            "an interleaved layout": self["interleave_layout"] in (1, 2),
            "a swizzle of 96 bytes": self["swizzle_mode"] == len(_SWIZZLES),
            "a swizzle that flips 8 bytes": self["swizzle_atomicity"] == 2,
        }
        return next((name for name, is_there in rarities.items() if is_there), None)

    def obstacle(self) -> str | None:
        """Why these bytes are no tensor map."""
        rank = self.rank
        has_type = self["elemtype"] < len(_ELEMENT_TYPES) or self.is_narrow
        has_swizzle = self["swizzle_mode"] < len(_SWIZZLES) and self["swizzle_atomicity"] in _ATOMS
        if rank > MOST_AXES or not has_type or not has_swizzle or self["interleave_layout"]:
            return "its rank, type or swizzle is none that is known"
        if self.atom > GRANULE and self.swizzle != max(_SWIZZLES):
            return f"atoms of {self.atom} bytes need a swizzle of {max(_SWIZZLES)}"
        if not all(1 <= step <= _LONGEST_STEP for step in self["element_stride"][:rank]):
            return f"its element strides must be from 1 to {_LONGEST_STEP}"
        (width, *sides), is_padded = self["box_dim"][:rank], self.unit_bytes < GRANULE
        alignment = _PADDED_ALIGNMENT if is_padded else GRANULE
        if any(step % alignment for step in (self["global_address"], *self["global_stride"][: rank - 1])):
            return f"its address and strides must be multiples of {alignment} bytes"
        if is_padded and (width != _PADDED_ROW or self["global_dim"][0] % _PADDED_ROW):
            return f"a padded box's rows must have {_PADDED_ROW} elements, and its tensor's a multiple"
        return box_obstacle(self.dtype, (*sides[::-1], self._moved(width)), self.swizzle)

    @property
    def column_step(self) -> int:
        """A box must start at a column that is a multiple of this."""
        return _PADDED_ROW if self.unit_bytes < GRANULE else GRANULE * 8 // self._bits

    @property
    def _bits(self) -> int:
        return _NARROW_TYPES[self["elemtype"]][0] if self.is_narrow else self.dtype.bits

    def _moved(self, elements: int) -> int:
        """So many `elements` of a row, counted in `dtype`."""
        return elements * self._bits // self.dtype.bits

    def box(self, corner: list[int]) -> Box:
        """The box whose first element has these coordinates. With more than its axes, the rest are rows."""
        size, sides, extents = self.dtype.size, self["box_dim"], self["global_dim"]
        first, width, extent = (self._moved(each[0]) for each in (corner, sides, extents))
        within = np.arange(GRANULE // size)
        columns = first + np.arange(0, width, self.unit_bytes // size)[:, None] + within
        addresses = columns[:, 0] * size
        is_inside = (columns >= 0) & (columns < extent) & (within * size < self.unit_bytes)
        # TMA ignores an element stride along the innermost axis.
        for axis in range(1, self.rank):
            index = corner[axis] + np.arange(0, sides[axis], self["element_stride"][axis])
            index = np.array(corner[1:]) if len(corner) > self.rank else index
            addresses = np.add.outer(index * self["global_stride"][axis - 1], addresses).ravel()
            is_in_range = (index >= 0) & (index < extents[axis])
            is_inside = (is_in_range[:, None, None] & is_inside).reshape(-1, GRANULE // size)
        # A row that is shorter than the swizzle still takes its whole width.
        row, unit = np.divmod(np.arange(len(addresses)), len(columns))
        places = row * (self.swizzle or len(columns) * GRANULE) + unit * GRANULE
        return Box(self["global_address"] + addresses, is_inside, places)


def swizzled(addresses: Array, swizzle: int, phase: int = 0, atom: int = GRANULE) -> Array:
    """Where shared memory keeps what would be at `addresses` with no swizzle. `atom` bytes move together."""
    return addresses ^ (((addresses >> 7) - phase) * atom & swizzle - atom) if swizzle else addresses


def encode_tensor_map(layout: MapLayout) -> bytes:
    content = np.zeros(MAP_BYTES, np.uint8)
    fields, name = TensorMapFields(content), layout.dtype.name
    fields.replace("global_address", layout.address)
    fields.replace("rank", len(layout.shape) - 1)
    fields.replace(
        "elemtype", _ELEMENT_TYPES.index(name if name in _ELEMENT_TYPES else f"u{layout.dtype.bits}")
    )
    fields.replace("swizzle_mode", _SWIZZLES.index(layout.swizzle))
    fields.replace("fill_mode", layout.fill_nan)
    by_axis = {"global_dim": layout.shape, "box_dim": layout.box, "global_stride": layout.strides[:-1]}
    by_axis["element_stride"] = (1,) * MOST_AXES
    for field, values in by_axis.items():
        for axis, value in enumerate(reversed(values)):
            fields.replace(field, value, axis)
    return content.tobytes()
