"""The values of the special registers."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from asmgen.core.dtypes import as_dtype
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import unravel
from asmgen.sim.ptx.program import RESERVED_SHARED
from asmgen.sim.ptx.strand import LANES, Strand, storage_type
from asmgen.spec import Register

_ALWAYS_ZERO = re.compile(r"pm\d(_64)?|envreg(?![12]$)\d+|current_graph_exec|clock_hi|globaltimer_hi")


def special_register(register: Register, component: int | None) -> Callable[[Strand], Any]:
    """Reads `register`, or one component of it."""
    value = _VALUES.get("zero" if _ALWAYS_ZERO.fullmatch(register.name) else register.name)
    if value is None:
        raise Unsupported(f"%{register.name}")
    storage = storage_type(as_dtype(register.type).bits)

    def read(strand: Strand) -> Any:
        def spread(part: Any) -> Any:
            return np.broadcast_to(np.asarray(part).astype(storage), len(strand))

        if not register.components:
            return spread(value(strand))
        parts = [*value(strand), 0]
        return list(map(spread, parts)) if component is None else spread(parts[component])

    return read


def _index(strand: Strand) -> Any:
    return strand.threads % strand.machine.batch.stride


def _serial(strand: Strand) -> Any:
    return strand.machine.batch.first_block + strand.blocks


def _block(strand: Strand) -> list[Any]:
    batch = strand.machine.batch
    positions = batch.grid.block_position(batch.first_block + np.arange(batch.blocks))
    return [axis[strand.blocks] for axis in positions]


def _in_clusters(position: Any, strand: Strand) -> list[Any]:
    return [place // side for place, side in zip(position, strand.machine.batch.grid.cluster, strict=True)]


def _rank(strand: Strand) -> Any:
    return strand.machine.spaces.ranks(strand.blocks)


def _below(strand: Strand, plus: int = 0) -> Any:
    return (1 << strand.threads % LANES + plus) - 1


def _total_shared(strand: Strand) -> int:
    return strand.machine.spaces.image.static_shared + strand.machine.launch.geometry.shared


def _ticks(strand: Strand) -> int:
    return strand.machine.steps


_VALUES: dict[str, Callable[[Strand], Any]] = {
    "tid": lambda s: unravel(_index(s), s.machine.batch.grid.block),
    "ntid": lambda s: s.machine.batch.grid.block,
    "ctaid": _block,
    "nctaid": lambda s: s.machine.batch.grid.size,
    "zero": lambda _: 0,
    "gridid": lambda _: 1,
    "laneid": lambda s: s.threads % LANES,
    "warpid": lambda s: _index(s) // LANES,
    "nwarpid": lambda _: 64,
    "smid": lambda s: _serial(s) % s.machine.launch.device.multiprocessors,
    "nsmid": lambda s: s.machine.launch.device.multiprocessors,
    "is_explicit_cluster": lambda s: s.machine.launch.geometry.cluster is not None,
    "clusterid": lambda s: _in_clusters(_block(s), s),
    "nclusterid": lambda s: _in_clusters(s.machine.batch.grid.size, s),
    "cluster_ctaid": lambda s: unravel(_rank(s), s.machine.batch.grid.cluster),
    "cluster_nctaid": lambda s: s.machine.batch.grid.cluster,
    "cluster_ctarank": _rank,
    "cluster_nctarank": lambda s: s.machine.batch.grid.cluster_size,
    "lanemask_eq": lambda s: _below(s) + 1,
    "lanemask_lt": _below,
    "lanemask_le": lambda s: _below(s, 1),
    "lanemask_ge": lambda s: ~_below(s),
    "lanemask_gt": lambda s: ~_below(s, 1),
    "dynamic_smem_size": lambda s: s.machine.launch.geometry.shared,
    "total_smem_size": _total_shared,
    "aggr_smem_size": lambda s: _total_shared(s) + RESERVED_SHARED,
    **dict.fromkeys(("reserved_smem_offset_begin", "reserved_smem_offset_0"), lambda _: 0),
    "reserved_smem_offset_1": lambda _: RESERVED_SHARED // 4,
    **dict.fromkeys(("reserved_smem_offset_end", "reserved_smem_offset_cap"), lambda _: RESERVED_SHARED),
    # Cooperative groups find the grid's barrier through these two.
    "envreg1": lambda s: s.machine.spaces.image.workspace >> 32,
    "envreg2": lambda s: s.machine.spaces.image.workspace,
    **dict.fromkeys(("clock", "clock64", "globaltimer", "globaltimer_lo"), _ticks),
}
