"""Four ways to divide the loading, multiplying and storing of a pair's tiles among its threads."""

from __future__ import annotations

from asmgen import ptx
from asmgen.kernels.gemm.blackwell.kernel import Kernel
from asmgen.ptx import Value, ops, tid
from asmgen.tile import (
    Barrier,
    Handover,
    Role,
    SharedTile,
    Stage,
    TensorRing,
    Work,
    elect_one,
    run_roles,
    warp_index,
)

_WARPGROUP = 128


def in_turn(kernel: Kernel) -> None:
    """Nothing overlaps: each block loads and waits, the two meet, the leader multiplies, and both wait."""
    ptx.launch_bounds(block=_WARPGROUP)
    pair, tiles = kernel.pair, {name: SharedTile.allocate(tile) for name, tile in kernel.tiles.items()}
    loaded, multiplied = Barrier.allocate(1, name="loaded"), Barrier.allocate(1, name="multiplied")
    kernel.start()
    work = kernel.schedule.work(ptx.ctaid.x // pair.size)
    for step in ptx.loop(kernel.steps, unroll=False):
        with ptx.when(tid.x == 0):
            loaded.arrive(expect_bytes=sum(tile.nbytes for tile in kernel.tiles.values()))
            kernel.load(Stage(step, loaded, tiles), work)
        loaded.wait(step % 2)
        pair.sync()
        with ptx.when((tid.x == 0) & pair.leads):
            kernel.sums.mma(tiles["a"], tiles["b"], accumulate=step != 0)
            pair.commit(multiplied)
        multiplied.wait(step % 2)
    warp = warp_index()
    kernel.write(kernel.sums.read(warp), work, warp)
    kernel.sums.wait()


def one_ahead(kernel: Kernel) -> None:
    """One thread does both jobs, and starts each step's loads before it multiplies the step before."""
    ptx.launch_bounds(block=_WARPGROUP)
    pipeline, warp = _Pipeline(kernel), warp_index()
    work, leads = kernel.schedule.work(ptx.ctaid.x // kernel.pair.size), kernel.pair.leads
    with ptx.when(tid.x == 0):
        for stage in pipeline.ring.fill(kernel.steps):
            kernel.load(stage, work)
            with ptx.when((stage.step != 0) & leads):
                pipeline.multiply(0, stage.step - 1, 1)
        with ptx.when(leads):
            pipeline.multiply(0, kernel.steps - 1, 1)
            pipeline.handover.commit()
    ops.bar.warp.sync(-1)
    pipeline.store(work, warp)


def two_roles(kernel: Kernel) -> None:
    """A warp of its own runs ahead with the loads. A warpgroup multiplies a tile, and then stores it."""
    pipeline = _Pipeline(kernel)

    def load(_: Value) -> None:
        with ptx.when(warp_index() == 0, uniform=True), ptx.when(elect_one()):
            pipeline.load_all()

    def multiply_and_store(_: Value) -> None:
        warp = warp_index() - 4
        for work in kernel.schedule:
            with ptx.when((warp == 0) & kernel.pair.leads, uniform=True), ptx.when(elect_one()):
                pipeline.multiply_tile()
            # The other lanes must not spin on the barrier while this one still has products to start.
            ops.bar.warp.sync(-1)
            pipeline.store(work, warp)

    run_roles(Role(load), Role(multiply_and_store))


def three_roles(kernel: Kernel) -> None:
    """One warp loads, another multiplies, and warpgroups store each tile during the next one's products."""
    pipeline = _Pipeline(kernel)

    def load_and_multiply(_: Value) -> None:
        warp = warp_index()
        with ptx.when(warp == 0, uniform=True), ptx.when(elect_one()):
            pipeline.load_all()
        with ptx.when((warp == 1) & kernel.pair.leads, uniform=True), ptx.when(elect_one()):
            for _work in kernel.schedule:
                pipeline.multiply_tile()

    def store(_: Value) -> None:
        warp = warp_index() - 4
        for work in kernel.schedule:
            pipeline.store(work, warp)
        kernel.finish_writing()

    run_roles(Role(load_and_multiply), Role(store, kernel.level.readers))


class _Pipeline:
    """The ring from the loads to the products, and the handover from those to the stores."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, level = kernel, kernel.level
        self.ring = TensorRing(level.stages, kernel.pair, **kernel.tiles)
        self.handover = Handover(level.buffers, level.readers * _WARPGROUP, kernel.pair)
        kernel.start()

    def load_all(self) -> None:
        for work in self._kernel.schedule:
            for stage in self.ring.fill(self._kernel.steps):
                self._kernel.load(stage, work)

    def multiply(self, buffer: Value | int, first: Value | int, steps: Value | int) -> None:
        """Start so many `steps` of the products in `buffer`, from number `first`."""
        for stage in self.ring.take(steps):
            self._kernel.sums[buffer].mma(stage.a, stage.b, accumulate=stage.step + first != 0)

    def multiply_tile(self) -> None:
        self.multiply(self.handover.claim(), 0, self._kernel.steps)
        self.handover.commit()

    def store(self, work: Work, warp: Value) -> None:
        kernel = self._kernel
        bands = kernel.sums[self.handover.acquire()].read(warp, kernel.level.readers)
        if kernel.level.early:
            held = list(bands)
            self.handover.release()
            kernel.write(held, work, warp)
        else:
            kernel.write(bands, work, warp)
            self.handover.release()
