"""The groups that are made of chains: arithmetic, special functions, mma, exchanges and occupancy."""

from __future__ import annotations

import math
from collections.abc import Mapping

from asmgen.bench.micro.chains import latency_and_throughput, side_by_side
from asmgen.bench.micro.forms import chains_of
from asmgen.bench.micro.machine_code import Claim
from asmgen.bench.micro.probe import Entry, Machine, Work
from asmgen.bench.micro.timer import WARP
from asmgen.core.spelling import counted
from asmgen.core.targets import MOST_THREADS
from asmgen.ptx.occupancy import occupancy as residents

# Each opcode, and what it must become.
_ARITHMETIC = {
    "fma.rn.f32": "FFMA",
    "fma.rn.f64": "DFMA",
    "fma.rn.f16x2": "HFMA2",
    "add.u32": "IADD|IMAD.IADD",
    "mad.lo.u32": "IMAD R",
    "xor.b32": "LOP3",
    "popc.b32": "POPC",
}
_SPECIAL = {
    "ex2.approx.ftz.f32": "MUFU.EX2",
    "lg2.approx.ftz.f32": "MUFU.LG2",
    "rcp.approx.ftz.f32": "MUFU.RCP",
    "rsqrt.approx.ftz.f32": "MUFU.RSQ",
    "sin.approx.ftz.f32": "MUFU.SIN",
    "tanh.approx.f32": "MUFU.TANH",
}
_EXCHANGES = {
    "shfl.sync.idx.b32": "SHFL.IDX",
    "shfl.sync.bfly.b32": "SHFL.BFLY",
    "vote.sync.any.pred": "VOTE.ANY",
    "vote.sync.ballot.b32": "VOTE.ANY",
    "redux.sync.add.u32": "REDUX",
}
# ptxas would fold a run of these into fewer, so they are timed under a predicate.
_FOLDED = ("add.u32", "xor.b32", "rcp.approx.ftz.f32")

_PRODUCTS = [
    ("m16n8k8", "f32", "f16"),
    ("m16n8k16", "f16", "f16"),
    ("m16n8k16", "f32", "f16"),
    ("m16n8k16", "f32", "bf16"),
    ("m16n8k4", "f32", "tf32"),
    ("m16n8k8", "f32", "tf32"),
    ("m16n8k32", "f32", "e4m3"),
    ("m8n8k16", "s32", "s8"),
    ("m16n8k32", "s32", "s8"),
    ("m8n8k4", "f64", "f64"),
    ("m16n8k16", "f64", "f64"),
]


def arithmetic(machine: Machine) -> list[Entry]:
    return _each(_ARITHMETIC, machine)


def special(machine: Machine) -> list[Entry]:
    return _each(_SPECIAL, machine)


def warp(machine: Machine) -> list[Entry]:
    return _each(_EXCHANGES, machine)


def mma(machine: Machine) -> list[Entry]:
    entries = []
    for shape, sums, factors in _PRODUCTS:
        opcode = f"mma.sync.aligned.{shape}.row.col.{sums}.{factors}.{factors}.{sums}"
        # Some GPUs convert FP8 to f16 first. With fixed factors, ptxas would multiply them only once.
        chain = chains_of(opcode, machine.target)[-1 if factors == "e4m3" else 0]
        entries += latency_and_throughput(chain, machine)
    return entries


def occupancy(machine: Machine) -> list[Entry]:
    """The instructions that a multiprocessor issues in a cycle, by its warps and by the chains in each."""
    most = residents(machine.target, WARP, 1, 0).most_warps
    # With two registers of one bank as its inputs, an instruction would wait for them and not for a warp.
    chain = chains_of("add.rn.f32")[0]
    chain = chain._replace(inputs=(chain.link, 1), fed=0)
    entries: list[Entry] = []
    for count in (1, 2, 4):
        for warps in sorted({1, 4, 8, 16, 32, most}):
            blocks = math.ceil(warps * WARP / MOST_THREADS)
            probe = side_by_side(
                f"{counted(warps, 'warp')} with {counted(count, 'chain')}",
                chain,
                count,
                Claim("FADD", count),
                steps=128 // count,
                work=Work(count * warps // blocks, "instructions"),
                threads=warps * WARP // blocks,
                blocks=machine.multiprocessors * blocks,
            )
            entries.append(probe)
    return entries


def _each(patterns: Mapping[str, str], machine: Machine) -> list[Entry]:
    entries = []
    for opcode, pattern in patterns.items():
        chain = chains_of(opcode, machine.target)[0]._replace(guarded=opcode in _FOLDED)
        entries += latency_and_throughput(chain, machine, pattern)
    return entries
