"""Matrix products by a warpgroup, whose operands are found through their real descriptors."""

from __future__ import annotations

import functools

import numpy as np

from asmgen import ir
from asmgen.core.dtypes import DType
from asmgen.sim.accesses import Access, Operation, Proxy
from asmgen.sim.clocks import Clock
from asmgen.sim.grid import Array
from asmgen.sim.ptx import fragments
from asmgen.sim.ptx.descriptors import Descriptor
from asmgen.sim.ptx.program import Slot, Step
from asmgen.sim.ptx.semantics.accumulators import WARPGROUP, Hold, Warpgroup, Warpgroups
from asmgen.sim.ptx.semantics.convergence import aligned
from asmgen.sim.ptx.semantics.matrices import by_whole_groups, shape_and_types
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.sparsity import expander
from asmgen.sim.ptx.strand import LANES, Strand

_WARP_ROWS = 16
_CURE = "wait for that wgmma's group with wgmma.wait_group before the memory is handed on"


def read_matrix(
    group: Strand,
    access: Access,
    operation: Operation,
    bits: Array,
    shape: tuple[int, int],
    dtype: DType,
    is_transposed: bool,
) -> Array:
    """The M × K or N × K matrix that the threads' descriptors, `bits`, describe."""
    if bits.min() != bits.max():
        raise group.fault(
            "descriptor", (bits != bits[0]).argmax(), "has another descriptor than its warpgroup's first"
        )
    descriptor, (lines, length) = Descriptor.decode(int(bits[0])), shape[::-1] if is_transposed else shape
    units = descriptor.units(lines, length * dtype.bits // 8, is_transposed)
    content = descriptor.read(group, access, operation, units)
    matrix = fragments.numbers(content.reshape(lines, -1), dtype)
    return matrix.T if is_transposed else matrix


def _slots(site: Site, name: str) -> set[Slot]:
    operand = site.operand(name)
    if not isinstance(operand, ir.Vector) and site.operands.length(operand) == 1:
        return set()
    symbols = [(each, site.operands.symbol(each)) for each in operand.names()]
    return {slot for each, symbol in symbols if symbol for slot in site.operands.slots(each, symbol)}


@semantics("wgmma.mma_async")
def multiply(site: Site) -> Step:
    (rows, columns, depth), (d_type, a_type, b_type) = shape_and_types(site)
    sums, write = site.source("d"), site.destination("d")
    a, b, accumulates = map(site.source, ("a", "b", "scale_d"))
    constants = {
        name: site.constant(name)
        for name in ("scale_a", "scale_b", "transpose_a", "transpose_b")
        if site.has(name)
    }
    sign = constants.get("scale_a", 1) * constants.get("scale_b", 1)
    transposes_a, transposes_b = (bool(constants.get(f"transpose_{side}")) for side in "ab")
    writes, reads = _slots(site, "d"), _slots(site, "a")
    is_a_held, expand = bool(reads), expander(site, a_type.bits)
    if site["sp"] and (symbol := site.operands.symbol(site.operand("metadata"))):
        reads |= set(site.operands.slots(site.operand("metadata"), symbol))
    site.program.wgmma_registers |= writes | reads
    access = site.access(reads=True, proxy=Proxy.ASYNC)

    def step(strand: Strand) -> None:
        machine, products = strand.machine, []
        for warpgroup, at in machine.unit(Warpgroups).of(strand):
            group = strand.only(np.arange(at.start, at.stop))
            _hold(group, warpgroup, writes, reads)
            operation = Operation(machine.batch.first_agent + group.threads[:1], _CURE)
            operation.complete_on(slice(None), warpgroup.signal, warpgroup.committed + 1)
            read = functools.partial(read_matrix, group, access, operation)
            if is_a_held:
                left = fragments.left_matrix(a(group), a_type, _WARP_ROWS)
            else:
                left = read(a(group), (rows, depth // 2 if site["sp"] else depth), a_type, transposes_a)
            right = read(b(group), (columns, depth), b_type, transposes_b)
            left = expand(group, left.reshape(rows // _WARP_ROWS, _WARP_ROWS, -1))
            products.append(sign * left @ right.T)
        total = np.reshape(products, (-1, _WARP_ROWS, columns))
        keeps = accumulates(strand)[::LANES, None, None] != 0
        if machine.launch.is_checked and keeps.any() and not writes <= strand.registers.keys():
            deed = "adds a product to accumulators that nothing has written"
            raise strand.fault("uninitialized", 0, deed, "zero them, or give the first wgmma a false scale-d")
        total = total + np.where(keeps, fragments.sums_matrix(sums(strand), d_type, _WARP_ROWS), 0)
        write(strand, fragments.sums_registers(total, d_type, "satfinite" in site))

    return by_whole_groups(step, WARPGROUP)


def _hold(group: Strand, warpgroup: Warpgroup, writes: set[Slot], reads: set[Slot]) -> None:
    if not group.machine.launch.is_checked:
        return
    unfenced = [origin for slot, origin in warpgroup.unfenced.items() if slot in writes or slot in reads]
    if unfenced or not warpgroup.is_fenced:
        deed = "starts a wgmma with no wgmma.fence since its registers were last written"
        raise group.fault("wgmma-fence", 0, deed, "put wgmma.fence before it", related=tuple(unfenced[:1]))
    for hold in warpgroup.holds:
        if not reads.isdisjoint(hold.writes):
            deed = "takes A from registers that an earlier wgmma is still writing"
            raise group.fault("wgmma-hold", 0, deed, "wait for that one first", related=(hold.origin,))
    last = warpgroup.holds[-1] if warpgroup.holds else None
    if (
        last is not None
        and last.group == warpgroup.committed
        and writes <= last.writes
        and reads <= last.reads
    ):
        return
    warpgroup.holds.append(Hold(warpgroup.committed, group.origin, writes, reads))


@semantics("wgmma.fence", "wgmma.commit_group", "wgmma.wait_group")
def order(site: Site) -> Step:
    most_pending = site.constant("pending") if site.has("pending") else None

    def step(strand: Strand) -> None:
        for warpgroup, at in strand.machine.unit(Warpgroups).of(strand):
            if most_pending is not None:
                done = warpgroup.committed - most_pending
                warpgroup.holds = [hold for hold in warpgroup.holds if hold.group >= done]
                strand.machine.order.acquire(strand.threads[at], Clock(signals={warpgroup.signal: done}))
            elif "fence" in site:
                warpgroup.is_fenced, warpgroup.unfenced = True, {}
            else:
                warpgroup.committed += 1

    return aligned(step, WARPGROUP)
