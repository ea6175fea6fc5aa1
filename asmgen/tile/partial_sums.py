"""Adds up the accumulators of blocks that each multiplied a part of K, through distributed shared memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from asmgen import ptx
from asmgen.build.context import mistake
from asmgen.ptx import Ptr, Value, f32, laneid, ops
from asmgen.tile.accumulator import Accumulator
from asmgen.tile.barriers import Barrier
from asmgen.tile.clusters import Cluster
from asmgen.tile.sizes import LANES

_VECTOR = 4


class PartialSums:
    """Totals the sums of `warps` warps, with `registers` for each thread, over the layers of a `cluster`.

    The warps are dealt out to the layers, and each total is made by the layer that owns its warp,
    in the layers' order, so a result is the same to the bit wherever it lies. Make this before the
    cluster's barriers are published. It serves once, since nothing tells a sender that its last sums
    have been read.
    """

    def __init__(self, cluster: Cluster, warps: int, registers: int) -> None:
        if cluster.layers < 2:
            raise mistake(
                "tile", "partial sums need a cluster of two layers or more, as in Cluster(layers=2)"
            )
        self._cluster = cluster
        self._message = registers * LANES
        self._arrived = Barrier.allocate(1, -(-warps // cluster.layers), name="arrived")
        size = self.shared_bytes(cluster.layers, warps, registers) // f32.size
        self._inboxes = ptx.shared(f32, size, align=_VECTOR * f32.size, name="inboxes")

    @staticmethod
    def shared_bytes(layers: int, warps: int, registers: int) -> int:
        """The shared memory that the sums take on their way."""
        return -(-warps // layers) * (layers - 1) * registers * LANES * f32.size

    def total(self, sums: Accumulator, warp: Value) -> Iterator[None]:
        """Loop over this: the body runs in the one layer whose `sums` have become the total for `warp`."""
        layers, layer = self._cluster.layers, self._cluster.layer
        owner, slot = warp % layers, warp // layers
        inbox = self._inboxes + (slot * ((layers - 1) * self._message) + laneid * _VECTOR)
        with ptx.when(owner != layer, uniform=True):
            sender = ops.selp.u32(layer - 1, layer, owner < layer)
            self._send(sums, inbox + sender * self._message, self._arrived[slot], owner)
        with ptx.otherwise():
            self._receive(sums, inbox, self._arrived[slot])
            yield

    def _send(self, sums: Accumulator, place: Ptr[Any], arrived: Barrier, owner: Value) -> None:
        there, counter = (ops.mapa.shared__cluster.u32(at.address, owner) for at in (place, arrived.address))
        send = ops.st.async_.weak.shared__cluster.mbarrier__complete_tx__bytes.v4.f32
        for first in range(0, len(sums.registers), _VECTOR):
            send(ptx.at(there, first * LANES * f32.size), sums.registers[first : first + _VECTOR], counter)

    def _receive(self, sums: Accumulator, inbox: Ptr[Any], arrived: Barrier) -> None:
        senders = self._cluster.layers - 1
        arrived.arrive(expect_bytes=senders * self._message * f32.size, pred=laneid == 0)
        arrived.wait(0)
        # Addition commutes, so the first two layers may both add their own sums second.
        own_turn = [ops.max.u32(self._cluster.layer, 1) == sender + 1 for sender in range(senders)]
        for first in range(0, len(sums.registers), _VECTOR):
            places = [inbox + (sender * self._message + first * LANES) for sender in range(senders)]
            messages = [ops.ld.shared.v4.f32(place) for place in places]
            for own, *parts in zip(sums.registers[first : first + _VECTOR], *messages, strict=True):
                total = ptx.var(f32, parts[0])
                for sender, part in enumerate(parts):
                    if sender:
                        total += part
                    ops.add.rn.f32(total, own, out=total, pred=own_turn[sender] if senders > 1 else True)
                own.set(total)
