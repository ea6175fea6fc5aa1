"""The parts that tiled kernels are made of, for Hopper.

A `Tile` is a layout, from which its tensor map, shared memory and matrix descriptors all follow.
A `Ring` carries tiles from the warps that load them to the warps that multiply them, `Role`s
divide a block's warpgroups between those jobs, and a `TileSchedule` hands out the work.
"""

from asmgen.tile.accumulator import Accumulator
from asmgen.tile.activations import ACTIVATIONS
from asmgen.tile.barriers import Barrier
from asmgen.tile.bias import Bias
from asmgen.tile.clusters import Cluster, Multicast
from asmgen.tile.epilogue import DeferredStore, TileStore
from asmgen.tile.fragments import Fragment
from asmgen.tile.layout import Tile
from asmgen.tile.maths import fill, join_lanes, map_elements, mask_columns, reduce_rows, row_indices
from asmgen.tile.operand import RegisterOperand
from asmgen.tile.partial_sums import PartialSums
from asmgen.tile.ring import Ring, Stage
from asmgen.tile.roles import Role, elect_one, run_roles, warp_index
from asmgen.tile.schedule import TileSchedule, Work
from asmgen.tile.shared import SharedTile
from asmgen.tile.softmax import OnlineSoftmax
from asmgen.tile.turns import Turns

__all__ = [
    "ACTIVATIONS",
    "Accumulator",
    "Barrier",
    "Bias",
    "Cluster",
    "DeferredStore",
    "Fragment",
    "Multicast",
    "OnlineSoftmax",
    "PartialSums",
    "RegisterOperand",
    "Ring",
    "Role",
    "SharedTile",
    "Stage",
    "Tile",
    "TileSchedule",
    "TileStore",
    "Turns",
    "Work",
    "elect_one",
    "fill",
    "join_lanes",
    "map_elements",
    "mask_columns",
    "reduce_rows",
    "row_indices",
    "run_roles",
    "warp_index",
]
