"""Probes of one instruction: a single chain for its latency, and many side by side for its throughput."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from asmgen import ptx
from asmgen.bench.micro.forms import Chain, Registers, chains_of
from asmgen.bench.micro.machine_code import Claim
from asmgen.bench.micro.probe import Derived, Entry, Inputs, Machine, Probe, Work
from asmgen.bench.micro.timer import WARP, Timer
from asmgen.build.ops import find_op, python_name
from asmgen.core.dtypes import DType, find_dtype, tf32, untyped
from asmgen.ptx import Ptr, Value, b32, b64, laneid, ops, pred, u32, u64
from asmgen.runtime import Device

_LATENCY_STEPS, _THROUGHPUT_INSTRUCTIONS = 32, 128
_CHAINS, _THREADS, _PRODUCT_THREADS = 8, 512, 256
_SHAPE = re.compile(r"\.m(\d+)n(\d+)k(\d+)\.")
_ONE_OF_FLOATS = {"f16": 0x3C00, "bf16": 0x3F80, "f32": 0x3F800000, "f64": 0x3FF << 52}


def latency_and_throughput(chain: Chain, machine: Machine, pattern: str = "") -> list[Entry]:
    """The probes of an instruction, whose SASS must match `pattern`."""
    return [*latency(chain, pattern), _throughput(chain, machine, pattern)]


def work_of(opcode: str) -> Work:
    """What running an instruction once comes to: operations for a product, and otherwise a warp's results."""
    if shape := _SHAPE.search(opcode):
        return Work(2 * math.prod(map(int, shape.groups())), "OP" if ".s32" in opcode else "FLOP")
    if opcode.startswith("fma."):
        lanes = max(dtype.lanes for dtype in map(find_dtype, opcode.split(".")) if dtype)
        return Work(2 * lanes * WARP, "FLOP")
    return Work(WARP, "results")


def latency(chain: Chain, pattern: str = "") -> list[Entry]:
    """The entries that end with an instruction's latency. Any before that find the cost of its bridge."""
    name = f"{chain.opcode} latency"
    claim = _claim(chain, pattern, 1)._replace(chained=True)
    if not chain.bridge:
        return [side_by_side(name, chain, 1, claim, steps=_LATENCY_STEPS)]
    both = side_by_side(f"{chain.opcode} then {chain.bridge}", chain, 1, claim, steps=_LATENCY_STEPS)
    bridge = chains_of(chain.bridge)[0]
    cost = latency(bridge._replace(guarded=not bridge.bridge))
    note = f"less its bridge, {chain.bridge}"
    return [*cost, both, Derived(name, "cycles", (both.name, cost[-1].name), lambda a, b: a - b, note)]


def _throughput(chain: Chain, machine: Machine, pattern: str) -> Probe:
    amount, noun = work_of(chain.opcode)
    threads = _PRODUCT_THREADS if chain.result.length else _THREADS
    # A thread has only seven predicates.
    count = _CHAINS // 2 if pred in (chain.result.dtype, chain.link.dtype) else _CHAINS
    is_half = chain.result.dtype.bits <= 16 and (chain.result.dtype.is_float or chain.link.dtype.is_float)
    note = "ptxas may pack two into one instruction" if is_half else ""
    return side_by_side(
        f"{chain.opcode} throughput",
        chain,
        count,
        _claim(chain, pattern, count // 2 if is_half else count),
        steps=_THROUGHPUT_INSTRUCTIONS // count // (4 if chain.result.length else 1),
        work=Work(amount * count * threads // WARP, noun),
        threads=threads,
        blocks=machine.multiprocessors,
        note=f"at least: each is followed by {chain.bridge}" if chain.bridge else note,
    )


def side_by_side(name: str, chain: Chain, count: int, claim: Claim, **settings: Any) -> Probe:
    """A probe in which a step is one instruction in each of `count` chains."""
    own = [index for index in (chain.fed, chain.partner) if index is not None]
    operands = [*chain.inputs, *[chain.link] * (count * len(own)), Registers(pred), Registers(b32)]

    def prepare(device: Device) -> Inputs:
        registers = [each for each in operands if isinstance(each, Registers)]
        ones = [each.bits or _one(each.dtype) for each in registers for _ in range(each.length or 1)]
        return Inputs([device.from_numpy(np.repeat(np.array(ones, np.uint64), WARP))])

    def emit(timer: Timer) -> None:
        # Each lane loads its own operands, so that ptxas knows nothing of them, not even that they are equal.
        first = ptx.param(Ptr[u64], "operands") + laneid
        cells = (first[row * WARP] for row in itertools.count())
        *loaded, guard, filler = (_loaded(each, cells) for each in operands)
        fixed, links = loaded[: len(chain.inputs)], loaded[len(chain.inputs) :]
        chains = [links[index::count] for index in range(count)]
        spares = [None if chain.is_direct else ptx.var(_storage(chain.result.dtype), 0) for _ in chains]
        mnemonic, _, modifiers = chain.opcode.partition(".")
        instruction = functools.partial(
            find_op("ptx", python_name(mnemonic))[modifiers], pred=guard if chain.guarded else None
        )

        def step() -> None:
            for registers, spare in zip(chains, spares, strict=True):
                inputs = dict(enumerate(fixed)) | dict(zip(own, registers, strict=True))
                # The result replaces the older of a chain's registers, which is then the newer.
                registers.reverse()
                instruction(*inputs.values(), out=registers[0] if spare is None else spare)
                if spare is not None:
                    _cross(spare, registers[0], filler)

        timer.repeat(step)
        timer.keep(each for link in links for each in (link if isinstance(link, list) else [link]))

    if chain.guarded and not settings.get("note"):
        settings["note"] = "under a predicate, with any SEL that ptxas makes of it"
    return Probe(name, emit, claim, prepare, needs=chain.opcode, **settings)


def _claim(chain: Chain, pattern: str, count: int) -> Claim:
    """A product must stay on the tensor cores. With no pattern, the bridge's instructions are counted too."""
    pattern = pattern or ("[A-Z]MMA" if _SHAPE.search(chain.opcode) else "")
    return Claim(pattern, count * (2 if chain.bridge and not pattern else 1))


def _cross(result: Value, link: ptx.Var, filler: Value) -> None:
    """Make `link` depend on all of `result`, by way of a word. `Chain.bridge` names what this costs."""
    bits = result.dtype.bits
    if result.dtype is pred:
        word = ops.selp.b32(filler, 0, result)
    elif bits == 64:
        word = ops.xor.b32(*ops.mov.b64(result, out=[b32, b32]))
    elif bits < 32:
        word = ops.prmt.b32(ops.cvt.u32[f"u{bits}"](result), filler, 0x5410 if bits == 16 else 0x6540)
    else:
        word = result
    if link.dtype is pred:
        ops.setp.ne.b32(word, 0, out=link)
    elif link.dtype.bits == 64:
        ops.mov.b64([word, ops.mov.b64(link, out=[b32, b32])[1]], out=link)
    elif link.dtype.bits == 32:
        ops.mov.b32(word, out=link)
    else:
        ops.cvt[f"u{link.dtype.bits}"].u32(word, out=link)


def _loaded(operand: Registers | int, cells: Iterator[Value]) -> Any:
    if isinstance(operand, int):
        return operand
    if operand.length:
        return [_loaded(Registers(operand.dtype), cells) for _ in range(operand.length)]
    register, cell = ptx.var(_storage(operand.dtype)), next(cells)
    if operand.dtype is pred:
        ops.setp.ne.u32(cell.to(u32), 0, out=register)
    elif register.dtype is b64:
        ops.mov.b64(cell, out=register)
    else:
        ops.cvt[f"u{register.dtype.bits}"].u64(cell, out=register)
    return register


def _storage(dtype: DType) -> DType:
    """Untyped bits serve for any type of their size."""
    return dtype if dtype is pred else untyped(dtype.size * 8)


def _one(dtype: DType) -> int:
    """The bits of 1 in each of the type's lanes. It keeps division and roots off their slow paths."""
    element = find_dtype(dtype.name.removesuffix(f"x{dtype.lanes}")) or dtype
    one = _ONE_OF_FLOATS.get("f32" if element is tf32 else element.name, 1)
    return sum(one << lane * element.bits for lane in range(dtype.lanes))
