"""The bandwidth of each level of memory, and of the register file, with every multiprocessor at work."""

from __future__ import annotations

from typing import Any

import numpy as np

from asmgen import ptx
from asmgen.bench.micro.chases import meet
from asmgen.bench.micro.machine_code import Claim
from asmgen.bench.micro.numbered import numbered, power_of_two_within, words_at
from asmgen.bench.micro.probe import Entry, Inputs, Machine, Probe, Words, Work
from asmgen.bench.micro.timer import WARP, Timer
from asmgen.core.spelling import counted
from asmgen.ptx import Ptr, f32, laneid, ops, special, tid, u32
from asmgen.runtime import Device

_THREADS = 1024
_VECTOR = 4
_CHAINS = 8


def bandwidth(machine: Machine) -> list[Entry]:
    beyond_l2 = 16 * machine.l2_bytes
    entries: list[Entry] = [
        _global_stream("device memory read", machine, "cg", beyond_l2),
        _global_stream("device memory copy", machine, "cg", beyond_l2, copying=True),
    ]
    entries += [
        _global_stream(f"device memory read by {warps} warps", machine, "cg", beyond_l2, warps * WARP)
        for warps in (4, 8, 16)
    ]
    entries += [
        _global_stream("L2 read", machine, "cg", machine.l2_bytes // 3),
        _global_stream("L1 read", machine, "ca", 0),
        shared_stream("shared memory read, 16 bytes a lane", machine.multiprocessors, _VECTOR),
    ]
    entries += [
        shared_stream(
            f"shared memory read, {counted(ways, 'lane')} to a bank", machine.multiprocessors, 1, ways
        )
        for ways in (1, 2, 4, 8, 16, 32)
    ]
    return [*entries, _register_file(machine)]


def _global_stream(
    name: str, machine: Machine, cache: str, size: int, threads: int = _THREADS, copying: bool = False
) -> Probe:
    """The grid goes round the rows of an array of at most `size` bytes, or of one row.

    A row has 16 bytes for each thread, so no thread finds in a cache what another has brought there.
    """
    width = machine.multiprocessors * threads * _VECTOR
    rows = power_of_two_within(size // (width * u32.size))

    def emit(timer: Timer) -> None:
        source, copy = (ptx.param(Ptr[u32], name) + timer.thread * _VECTOR for name in ("source", "copy"))
        # As a parameter, the mask hides from ptxas that the addresses repeat.
        mask, row, total = ptx.param(u32), ptx.var(u32, 0), ptx.var(u32, 0)

        def lap(steps: int) -> None:
            starts = [((row + step) & mask) * width for step in range(steps)]
            vectors = [ops.ld.global_[cache].v4.u32(source + start) for start in starts]
            for start, (x, y, z, w) in zip(starts, vectors, strict=True):
                total.set(total + x + y + z + w)
                if copying:
                    ops.st.global_.v4.u32(copy + start, [x, y, z, w])
            row.set(row + steps)

        timer.laps(lap)
        timer.keep([total])

    def prepare(device: Device) -> Inputs:
        source = numbered(device, rows, width)
        copy = device.empty((rows, width), u32) if copying else None

        def is_right(kept: Words, steps: int) -> bool:
            read = words_at(np.arange(steps)[:, None] % rows * width + np.arange(width))
            sums = read.reshape(steps, -1, _VECTOR).sum(axis=(0, 2), dtype=np.uint32)
            is_copied = copy is None or np.array_equal(copy.to_numpy()[:steps], read[:rows])
            return is_copied and np.array_equal(kept, sums)

        return Inputs([source, copy, rows - 1], is_right)

    work = Work(threads * _VECTOR * u32.size * (1 + copying), "B")
    claim = Claim(r"(LDG|STG)\.E\.128", 1 + copying)
    return Probe(
        name, emit, claim, prepare, steps=4, work=work, threads=threads, blocks=machine.multiprocessors
    )


def shared_stream(
    name: str, blocks: int, vector: int, ways: int = 1, remote: bool = False, **settings: Any
) -> Probe:
    """A lane reads `vector` words, `ways` vectors after its neighbour's; if `remote`, in the other block."""

    def emit(timer: Timer) -> None:
        array, total = ptx.shared(u32, _THREADS), ptx.var(u32, 0)
        array[tid.x] = timer.thread
        meet(remote)
        place = (array + laneid * (vector * ways)).address
        if remote:
            place = ops.mapa.shared__cluster.u32(place, special.cluster_ctarank ^ 1)
        load = ops.ld.volatile["shared::cluster" if remote else "shared"]

        def step() -> None:
            for word in load[f"v{vector}"].u32(place) if vector > 1 else [load.u32(place)]:
                total.set(total + word)

        timer.repeat(step)
        timer.keep([total])
        meet(remote)

    def is_right(kept: Words, steps: int) -> bool:
        block, thread = np.divmod(np.arange(len(kept)), _THREADS)
        first = (block ^ remote) * _THREADS + thread % WARP * vector * ways
        return np.array_equal(kept, steps * sum(first + word for word in range(vector)))

    return Probe(
        name,
        emit,
        Claim((r"LD\.E" if remote else "LDS") + r"\S*\.128" * (vector > 1)),
        lambda _: Inputs((), is_right),
        steps=8,
        work=Work(_THREADS * vector * u32.size, "B"),
        threads=_THREADS,
        blocks=blocks,
        **settings,
    )


def _register_file(machine: Machine) -> Probe:
    """No two multiply-adds in a row share an operand, so each reads all three from the register file."""
    threads = _THREADS // 2
    values = np.random.default_rng(0).integers(-1, 2, (3, _CHAINS, WARP)).astype(np.float32)

    def emit(timer: Timer) -> None:
        first = ptx.param(Ptr[f32], "values") + laneid
        registers = [ptx.var(first[row * WARP]) for row in range(3 * _CHAINS)]
        chains = [registers[index::_CHAINS] for index in range(_CHAINS)]
        timer.repeat(lambda: [ops.fma.rn.f32(a, b, c, out=c) for a, b, c in chains])
        timer.keep(c for _, _, c in chains)

    def is_right(kept: Words, steps: int) -> bool:
        a, b, c = values
        sums = (c + np.float32(steps) * a * b).view(np.uint32).sum(axis=0, dtype=np.uint32)
        return bool((kept.reshape(-1, WARP) == sums).all())

    return Probe(
        "register file read",
        emit,
        Claim(r"FFMA (?!.*reuse)", _CHAINS),
        lambda device: Inputs([device.from_numpy(values)], is_right),
        steps=16,
        work=Work(threads * _CHAINS * 3 * f32.size, "B"),
        threads=threads,
        blocks=machine.multiprocessors,
    )
