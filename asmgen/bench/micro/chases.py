"""The latency of each level of memory: one thread follows a ring of pointers in a random order."""

from __future__ import annotations

from typing import Any

import numpy as np

from asmgen import ptx
from asmgen.bench.micro.machine_code import Claim
from asmgen.bench.micro.numbered import numbered
from asmgen.bench.micro.probe import Entry, Inputs, Machine, Probe
from asmgen.bench.micro.timer import Timer
from asmgen.ptx import Ptr, Value, ops, tid, u32, u64
from asmgen.runtime import Device

_LINE_BYTES, _SECTOR_BYTES = 128, 32
_L1_BYTES = 8192
_SHARED_NODES = 256
_SWEEPERS = 1024
_STEPS = 16


def memory(machine: Machine) -> list[Entry]:
    return [
        shared_chase("shared memory latency"),
        shared_chase("shared memory latency by index", indexed=True, note="with the making of each address"),
        _global_chase("L1 latency", "ca", _L1_BYTES),
        _global_chase("L2 latency", "cg", machine.l2_bytes // 8),
        _global_chase("device memory latency", "cg", 2 * machine.l2_bytes, evicting=2 * machine.l2_bytes),
    ]


def _ring(nodes: int) -> tuple[Any, Any]:
    """The order in which the nodes are met, and the one that follows each."""
    order = np.random.default_rng(nodes).permutation(nodes)
    following = np.empty_like(order)
    following[order] = np.roll(order, -1)
    return order, following


def _global_chase(name: str, cache: str, size: int, evicting: int = 0) -> Probe:
    """The block first reads the ring, so that it is cached, or else `evicting` other bytes, so that it isn't.

    A launch goes on from where the last one stopped, and so never meets that one's lines.
    """
    nodes, load = size // _LINE_BYTES, ops.ld.global_[cache]

    def emit(timer: Timer) -> None:
        ring, cursor, swept = ptx.param(Ptr[u64]), ptx.param(Ptr[u64]), ptx.param(Ptr[Any])
        total = ptx.var(u32, 0)
        for offset in ptx.loop(tid.x * _SECTOR_BYTES, evicting or size, _SWEEPERS * _SECTOR_BYTES):
            total += load.u32(swept + offset)
        timer.keep([total])
        ops.bar.sync(0)
        ops.ret(pred=tid.x != 0)
        node = ptx.var(cursor[tid.x])
        timer.repeat(lambda: load.u64(node, out=node))
        cursor[0] = node
        timer.keep([node - ring.address])

    def prepare(device: Device) -> Inputs:
        order, following = _ring(nodes)
        lines = np.zeros((nodes, _LINE_BYTES // u64.size), np.uint64)
        ring = device.empty(lines.shape, u64)
        lines[:, 0] = ring.address + following * _LINE_BYTES
        device.backend.write(ring.address, lines.ctypes.data, lines.nbytes, device.current_stream())
        cursor = device.from_numpy(np.array([ring.address + order[0] * _LINE_BYTES], np.uint64))
        swept = numbered(device, evicting // u32.size) if evicting else ring
        return Inputs(
            [ring, cursor, swept], lambda kept, steps: kept[0] == order[steps % nodes] * _LINE_BYTES
        )

    return Probe(name, emit, Claim(r"LDG\.E\.64", chained=True), prepare, steps=_STEPS, threads=_SWEEPERS)


def shared_chase(name: str, remote: bool = False, *, indexed: bool = False, **settings: Any) -> Probe:
    """A ring in the block's own shared memory, or if `remote`, in that of the other block of a pair.

    Its nodes hold addresses, or if `indexed` their numbers, as in the loop `i = ring[i]` of a C program.
    """
    order, following = _ring(_SHARED_NODES)

    def emit(timer: Timer) -> None:
        links, ring = ptx.param(Ptr[u32]), ptx.shared(u32, _SHARED_NODES)
        first: Value = ops.mapa.shared__cluster.u32(ring.address, 1) if remote else ring.address
        load = ops.ld["shared::cluster" if remote else "shared"].u32

        def address(number: Value) -> Any:
            return first + number * u32.size

        ring[tid.x] = links[tid.x] if indexed else address(links[tid.x])
        meet(remote)
        with ptx.when(timer.thread == 0):
            start = links[tid.x + int(order[-1])]
            node = ptx.var(start if indexed else address(start))
            timer.repeat(lambda: load(address(node) if indexed else node, out=node))
            timer.keep([node if indexed else (node - first) // u32.size])
        meet(remote)

    def prepare(device: Device) -> Inputs:
        links = device.from_numpy(following.astype(np.uint32))
        return Inputs([links], lambda kept, steps: kept[0] == order[steps % _SHARED_NODES])

    claim = Claim(r"LD\.E" if remote else "LDS", chained=True)
    return Probe(name, emit, claim, prepare, steps=_STEPS, threads=_SHARED_NODES, **settings)


def meet(cluster: bool) -> None:
    """A barrier of the cluster, or of the block."""
    if cluster:
        ops.barrier.cluster.arrive()
        ops.barrier.cluster.wait()
    else:
        ops.bar.sync(0)
