"""`mov`, with its packing and unpacking."""

from __future__ import annotations

import numpy as np

from asmgen.core.dtypes import as_dtype
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import Strand, storage_type


@semantics("mov")
def move(site: Site) -> Step:
    write, read = site.destination(0), site.source(1)
    if site["whole"] is None:

        def copy(strand: Strand) -> None:
            value = read(strand)
            write(strand, [value] * site["N"] if site["N"] and not isinstance(value, list) else value)

        return copy
    bits = as_dtype(site["whole"]).bits
    if site.variant.operands[1].name == "parts":
        return lambda strand: write(strand, np.stack(read(strand), axis=1).view(storage_type(bits))[:, 0])
    count = site.operands.length(site.operand(0))
    piece = storage_type(bits // count)
    return lambda strand: write(strand, list(np.array(read(strand)).view(piece).reshape(-1, count).T))
