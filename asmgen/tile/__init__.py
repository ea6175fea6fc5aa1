"""The parts that tiled kernels are made of, for Hopper.

A `Tile` is a layout, from which its tensor map, shared memory and matrix descriptors all follow.
A `Ring` carries tiles from the warps that load them to the warps that multiply them, `Role`s
divide a block's warpgroups between those jobs, and a `TileSchedule` hands out the work.
"""

from asmgen.tile.accumulator import Accumulator
from asmgen.tile.barriers import Barrier
from asmgen.tile.clusters import Cluster, Multicast
from asmgen.tile.epilogue import TileStore
from asmgen.tile.fragments import Fragment
from asmgen.tile.layout import Tile
from asmgen.tile.ring import Ring, Stage
from asmgen.tile.roles import Role, elect_one, run_roles, warp_index
from asmgen.tile.schedule import TileSchedule, Work
from asmgen.tile.shared import SharedTile

__all__ = [
    "Accumulator",
    "Barrier",
    "Cluster",
    "Fragment",
    "Multicast",
    "Ring",
    "Role",
    "SharedTile",
    "Stage",
    "Tile",
    "TileSchedule",
    "TileStore",
    "Work",
    "elect_one",
    "run_roles",
    "warp_index",
]
