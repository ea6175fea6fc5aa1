"""wgmma by its width, its types and the place of its left operand."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

import numpy as np

from asmgen import ptx
from asmgen.bench.micro.chains import work_of
from asmgen.bench.micro.machine_code import Claim
from asmgen.bench.micro.probe import Entry, Inputs, Machine, Probe, Words, Work
from asmgen.bench.micro.timer import Timer
from asmgen.core.dtypes import DType
from asmgen.ptx import Ptr, b32, bf16, e4m3, f16, f32, ops, s8, s32, tf32, tid, u32
from asmgen.runtime import Device
from asmgen.tile import Accumulator, SharedTile, Tile
from asmgen.tile.descriptors import MatrixDescriptors

_WARPGROUP, _FRAGMENT = 128, 4
_ROWS, _LINE_BYTES, _DEPTH_BYTES = 64, 128, 32


def wgmma(machine: Machine) -> list[Entry]:
    widths = (16, 32, 64, 128, 256)
    return [
        *(_Product(bf16, width, latency=True).probe(machine) for width in widths[::2]),
        *(
            _Product(bf16, width, in_registers=held).probe(machine)
            for held in (False, True)
            for width in widths
        ),
        *(_Product(dtype, widths[-1]).probe(machine) for dtype in (f16, tf32, e4m3, s8)),
    ]


@dataclass(frozen=True, slots=True)
class _Product:
    """Products of ones. For a `latency` one warpgroup waits for each, and otherwise two keep them queued."""

    dtype: DType
    columns: int
    _: KW_ONLY
    in_registers: bool = False
    latency: bool = False

    @property
    def sum_type(self) -> DType:
        return f32 if self.dtype.is_float else s32

    @property
    def depth(self) -> int:
        return _DEPTH_BYTES // self.dtype.size

    @property
    def modifiers(self) -> str:
        return f"m64n{self.columns}k{self.depth}.{self.sum_type}.{self.dtype}.{self.dtype}"

    @property
    def warpgroups(self) -> int:
        return 1 if self.latency else 2

    def probe(self, machine: Machine) -> Probe:
        opcode, latency = f"wgmma.mma_async.sync.aligned.{self.modifiers}", self.latency
        throughput = "throughput, A in registers" if self.in_registers else "throughput"
        amount, noun = work_of(opcode)
        return Probe(
            f"{self.modifiers} {'latency' if latency else throughput}",
            self._emit,
            Claim(rf"[HIQ]GMMA\.64x{self.columns}x{self.depth}\b", without=() if latency else ("WARPGROUP",)),
            self._prepare,
            steps=4 if latency else 8,
            work=None if latency else Work(amount * self.warpgroups, noun),
            threads=self.warpgroups * _WARPGROUP,
            blocks=1 if latency else machine.multiprocessors,
            needs=opcode,
            note="from its fence to the end of its wait" if latency else "",
        )

    def _emit(self, timer: Timer) -> None:
        ones = ptx.param(Ptr[b32], "ones")
        a, b = self._tiles_of(ones)
        sums = Accumulator(self.sum_type, _ROWS, self.columns)
        left = (
            [ones[at] for at in range(_FRAGMENT)] if self.in_registers else MatrixDescriptors(a, 1).at(0, 0)
        )
        right = MatrixDescriptors(b, 0).at(0, 0)
        # Floats take a sign for each factor, and 16-bit ones a transposition for each in shared memory.
        signs = [1, 1] if self.dtype.is_float else []
        transpositions = [0] * (1 if self.in_registers else 2) if self.dtype.bits == 16 else []
        multiply = ops.wgmma.mma_async.sync.aligned[self.modifiers]

        def group(steps: int, pending: int) -> None:
            ops.wgmma.fence.sync.aligned()
            for _ in range(steps):
                multiply(sums.registers, left, right, True, *signs, *transpositions)
            ops.wgmma.commit_group.sync.aligned()
            sums.wait(pending)

        if self.latency:
            timer.repeat(lambda: group(1, pending=0))
        else:
            timer.laps(lambda steps: group(steps, pending=1), sums.wait)
        timer.keep(sums.registers)

    def _tiles_of(self, ones: Ptr[b32]) -> tuple[SharedTile, SharedTile]:
        """A and B in shared memory, full of the word at `ones`."""
        line = _LINE_BYTES // self.dtype.size
        a = SharedTile.allocate(Tile(self.dtype, (_ROWS, line)))
        b = SharedTile.allocate(Tile(self.dtype, (line, self.columns), column_major=True))
        for each in (a, b):
            for index in ptx.loop(tid.x, each.tile.nbytes // u32.size, self.warpgroups * _WARPGROUP):
                each.start.cast(b32)[index] = ones[0]
        ops.fence.proxy.async_.shared__cta()
        ops.bar.sync(0)
        return a, b

    def _prepare(self, device: Device) -> Inputs:
        ones = np.ones((_FRAGMENT, u32.size // self.dtype.size), self.dtype.numpy)
        return Inputs([device.from_numpy(ones.view(np.uint32))], self._is_right)

    def _is_right(self, kept: Words, steps: int) -> bool:
        sums = np.full(self.columns // 2, steps * self.depth, self.sum_type.numpy)
        return bool((kept == sums.view(np.uint32).sum(dtype=np.uint32)).all())
