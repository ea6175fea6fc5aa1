"""A simulated device's global memory."""

from __future__ import annotations

from asmgen.sim.memory import JUNK, Extents, Region

_FIRST_ADDRESS = 0x7F00_0000_0000
_GAP = 11 << 25
"""No power of two, or an offset that has wrapped by 4 GiB would land in a later array."""

_SLACK = 512


class Heap:
    """Allocations lie far apart and addresses are never used twice, so a stray one lands in nothing.

    Unless the heap and the allocation are both exact, it starts as zeros and has room after it, as on a GPU.
    """

    def __init__(self, is_exact: bool = True) -> None:
        self._is_exact = is_exact
        self.extents: Extents[Region] = Extents()
        self._next = _FIRST_ADDRESS

    def allocate(
        self, size: int, name: str | None = None, lead: int = 0, is_exact: bool = True
    ) -> tuple[int, Region]:
        address, is_exact = self._next + lead, is_exact and self._is_exact
        self._next += (size // _GAP + 2) * _GAP
        size += _SLACK * (not is_exact)
        region = Region("global", size, lambda offset: f"byte {offset} of {region.name}", JUNK * is_exact)
        region.name, region.address = name or "a global array", address
        self.extents.add(address, size, region)
        return address, region

    def free(self, address: int) -> None:
        self.extents.remove(address)

    def find(self, address: int) -> tuple[Region, int] | None:
        """The allocation that holds `address`, and the offset in it."""
        region, span = self.extents.nearest(address) or (None, range(0))
        return (region, address - span.start) if region is not None and address in span else None
