"""Three ways to bring slices of A and B to the tensor cores."""

from __future__ import annotations

from collections.abc import Callable

from asmgen import ptx
from asmgen.kernels.gemm.ladder.kernel import DEPTH, Kernel, Matrix
from asmgen.ptx import Value, ctaid, ops, s64, tid
from asmgen.tile import Barrier, Ring, Role, SharedTile, Stage, Work, elect_one, run_roles, warp_index

_WARP, _WARPGROUP = 32, 128
_CHUNK = 8
"""The elements in 16 bytes, which a thread copies at a time and the swizzle moves as one."""

_BETWEEN_TILES = 1
"""A named barrier."""


def load_by_hand(kernel: Kernel) -> None:
    """v1: the threads copy each slice themselves."""

    def load(a: SharedTile, b: SharedTile, work: Work, index: Value) -> None:
        _copy_swizzled(a, kernel.a, work.row, index * DEPTH)
        _copy_swizzled(b, kernel.b, index * DEPTH, work.column)
        ops.cp.async_.wait_all()
        # The tensor cores read through the async proxy, which a barrier alone does not order.
        ops.fence.proxy.async_.shared__cta()
        ops.bar.sync(0)

    _load_then_multiply(kernel, load)


def load_by_tma(kernel: Kernel) -> None:
    """v2: one thread asks TMA for each slice, and a barrier counts the bytes as they land."""
    loaded = Barrier.allocate(arrivals=1)
    kernel.cluster.publish_barriers()

    def load(a: SharedTile, b: SharedTile, work: Work, index: Value) -> None:
        with ptx.when(tid.x == 0):
            loaded.arrive(expect_bytes=a.tile.nbytes + b.tile.nbytes)
            a.load(kernel.a.map, (work.row, index * DEPTH), loaded)
            b.load(kernel.b.map, (index * DEPTH, work.column), loaded)
        loaded.wait(parity=index % 2)

    _load_then_multiply(kernel, load)


def pipeline(kernel: Kernel) -> None:
    """From v3: a producer loads slices into a ring of stages, while consumers multiply the earlier ones."""
    step = kernel.step
    ring = Ring(step.stages, 4 * step.consumers, kernel.cluster, a=kernel.a.tile, b=kernel.b.tile)

    def produce(_: Value | int) -> None:
        with ptx.when(warp_index() == 4 * step.consumers, uniform=True):
            for work in kernel.schedule:
                with ptx.when(elect_one()):
                    for stage in ring.fill(kernel.slices):
                        stage.a.load(kernel.a.map, (work.row, stage.step * DEPTH), stage.full)
                        _load_b(kernel, stage, (stage.step * DEPTH, work.column))
                _end_tile(kernel)
            with ptx.when(elect_one()):
                ring.drain()

    def consume(warpgroup: Value | int) -> None:
        sums = kernel.sums()
        for work in kernel.schedule:
            for stage in ring.take(kernel.slices, sums.wait):
                sums.mma(stage.a.part(warpgroup, rows=sums.shape[0]), stage.b, accumulate=stage.step != 0)
            kernel.store.write(sums, work, warpgroup)
            _end_tile(kernel)
        kernel.store.finish()

    if step.registers:  # From v6. Registers move between whole warpgroups, so the producer is one too.
        few, many = step.registers
        run_roles(Role(consume, step.consumers, many), Role(produce, registers=few))
        return
    # A producer of one warp leaves a multiprocessor the registers for a second block.
    ptx.launch_bounds(block=_WARPGROUP + _WARP, min_blocks=2)
    with ptx.when(warp_index() < 4, uniform=True):
        consume(0)
    with ptx.otherwise():
        produce(0)


def _load_then_multiply(kernel: Kernel, load: Callable[[SharedTile, SharedTile, Work, Value], None]) -> None:
    """One warpgroup makes one tile, and never loads and multiplies at once."""
    ptx.launch_bounds(block=_WARPGROUP)
    a = SharedTile.allocate(kernel.a.tile, name="a_tile")
    b = SharedTile.allocate(kernel.b.tile, name="b_tile")
    work, sums = kernel.schedule.work(ctaid.x), kernel.sums()
    for index in ptx.loop(kernel.slices, unroll=False):
        load(a, b, work, index)
        sums.mma(a, b)
        sums.wait()
        ops.bar.sync(0)
    kernel.store.write(sums, work, 0)
    kernel.store.finish()


def _copy_swizzled(to: SharedTile, matrix: Matrix, row: Value, column: Value) -> None:
    """Start copying 64 lines of 128 bytes, with eight threads to a line."""
    (top, left), (lines, length) = to.tile.stored(row, column), to.tile.stored(*matrix.shape)
    first, chunk = tid.x // 8, tid.x % 8
    # The tensor cores read the same chunk of eight lines at once, and this puts each in other banks.
    swizzled = to.start + (first * 128 + (chunk ^ first % 8) * 16)
    place = left + chunk * _CHUNK
    # A copy that is told to read fewer than its 16 bytes fills up with zeros.
    inside = ops.min.u32(ops.max.u32(length, place) - place, _CHUNK) * to.tile.dtype.size
    for down in range(0, to.tile.lines, _WARPGROUP // 8):
        line = top + first + down
        source = matrix.start + (line.to(s64) * matrix.stride + place.to(s64))
        read = ops.selp.u32(inside, 0, line < lines)
        ops.cp.async_.cg.shared.global_(swizzled + down * 128, source, 16, read)


def _load_b(kernel: Kernel, stage: Stage, corner: tuple[Value, Value]) -> None:
    """From v5, the blocks of a cluster want the same slice of B, and it is read from the L2 cache once."""
    sharers = kernel.cluster.same_column()
    if sharers is None or kernel.step.split_multicast:
        stage.b.load(kernel.b.map, corner, stage.full, sharers)
        return
    with ptx.when(kernel.cluster.row == 0):
        stage.b.load(kernel.b.map, corner, stage.full, sharers._replace(blocks=1))


def _end_tile(kernel: Kernel) -> None:
    """Before v9 the ring runs empty after each tile, and the next starts as it would in a new block.

    Without this barrier, the producer goes straight on to the next tile's slices. Nothing else is needed,
    as each thread carries its stage and its phase from one tile to the next.
    """
    if kernel.step.persistent and not kernel.step.overlapped:
        ops.bar.warp.sync(-1)
        ops.bar.sync(_BETWEEN_TILES, _WARP + _WARPGROUP * kernel.step.consumers)
