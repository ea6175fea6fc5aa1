"""Runs a few lines of PTX on given registers and memory, and packs matrices as the manual's figures show."""

import ml_dtypes
import numpy as np

from asmgen import ptx
from asmgen.core.dtypes import as_dtype

KERNEL = """.version {version}\n.target {target}\n.address_size 64
.visible .entry k(.param .u64 given, .param .u64 results, .param .u64 memory{parameter}) {cluster} {{
    .shared .align 1024 .b8 tile[{size}]; .shared .align 8 .b64 barrier;
    .reg .b{bits} x<{inputs}>, y<{outputs}>; .reg .b32 t, s, bar, r<8>; .reg .b64 g, at, lane, w<4>;
    .reg .pred p, first;
    mov.u32 t, %tid.x; mov.u32 s, tile; mov.u32 bar, barrier; setp.eq.u32 first, t, 0;
    ld.param.u64 g, [memory]; mul.wide.u32 lane, t, {bits} / 8;
    mul.lo.u32 r0, t, 16;
fill:
    setp.lt.u32 p, r0, {size}; cvt.u64.u32 at, r0; add.u64 at, at, g; add.u32 r1, r0, s;
    @p ld.global.v4.b32 {{r4, r5, r6, r7}}, [at]; @p st.shared.v4.b32 [r1], {{r4, r5, r6, r7}};
    add.u32 r0, r0, {threads} * 16; @p bra fill;
    fence.proxy.async; bar.sync 0;
    ld.param.u64 at, [given]; add.u64 at, at, lane;
    {loads}
    {body}
    ld.param.u64 at, [results]; add.u64 at, at, lane;
    {stores}
    ret;
}}"""

DUMP = """
    bar.sync 0; mul.lo.u32 r0, t, 16;
dump:
    setp.lt.u32 p, r0, {size}; cvt.u64.u32 at, r0; add.u64 at, at, g; add.u32 r1, r0, s;
    @p ld.shared.v4.b32 {{r4, r5, r6, r7}}, [r1]; @p st.global.v4.b32 [at], {{r4, r5, r6, r7}};
    add.u32 r0, r0, {threads} * 16; @p bra dump;
"""


def run(
    device, body, given=None, outputs=0, memory=None, *, threads=32, dump=False, tensor_map=None, blocks=1
):
    """The `[register, thread]` that `body` leaves in y0, y1, ..., and the bytes of `memory` after it.

    x0, x1, ... hold `given`. `memory` is at g, and a copy of it at s, which `dump` writes back at the end.
    """
    given = np.zeros((1, threads), np.uint32) if given is None else np.ascontiguousarray(given)
    memory = aligned_bytes(np.zeros(16, np.uint8) if memory is None else memory)
    results, bits = np.zeros((max(outputs, 1), threads), given.dtype), 8 * given.itemsize
    text = KERNEL.format(
        version="8.7" if "sm_90" in device.target.name else "9.1",
        target=device.target,
        parameter="" if tensor_map is None else ", .param .align 64 .b8 map[128]",
        cluster=f".reqnctapercluster {blocks}" * (blocks > 1),
        size=memory.size,
        bits=bits,
        threads=threads,
        inputs=len(given),
        outputs=len(results),
        loads="\n".join(f"ld.global.b{bits} x{i}, [at+{i * given[0].nbytes}];" for i in range(len(given))),
        body=body + DUMP.format(size=memory.size, threads=threads) * dump,
        stores="\n".join(f"st.global.b{bits} [at+{i * given[0].nbytes}], y{i};" for i in range(outputs)),
    )
    maps = () if tensor_map is None else (tensor_map,)
    device.load(ptx.parse(text))["k"].launch(given, results, memory, *maps, grid=blocks, block=threads)
    return results, memory


def aligned_bytes(array):
    """A copy that is aligned as wmma and tensor maps need, since a launch keeps an array's alignment."""
    room = np.empty(array.nbytes + 256, np.uint8)
    copy = room[-room.ctypes.data % 256 :][: array.nbytes]
    copy[:] = np.frombuffer(array.tobytes(), np.uint8)
    return copy


def vector(name, count, first=0):
    return "{" + ", ".join(f"{name}{first + i}" for i in range(count)) + "}"


def vectors(*parts):
    """The operands that name each of `parts`, when they are given one after another."""
    firsts = np.cumsum([0, *map(len, parts)])
    return [vector("x", len(part), first) for part, first in zip(parts, firsts, strict=False)]


def bits_of(name):
    return as_dtype(name).bits


def draw(rng, name, *shape):
    """Integers that the type holds, and for floats, so small that every sum of products is exact."""
    if as_dtype(name).is_float:
        return rng.integers(-2, 3, shape)
    bits = min(bits_of(name), 20)
    return rng.integers(0, 1 << bits, shape) - (name[0] == "s") * (1 << bits - 1)


def encoded(values, name):
    """The bytes of `values`, along their last axis."""
    bits = bits_of(name)
    if bits >= 8:
        return np.ascontiguousarray(values).astype(as_dtype(name).numpy).view(np.uint8)
    codes = values.astype(ml_dtypes.float4_e2m1fn).view(np.uint8) if name == "e2m1" else values % (1 << bits)
    fields = codes.reshape(*values.shape[:-1], -1, 8 // bits).astype(int) << np.arange(0, 8, bits)
    return fields.sum(axis=-1).astype(np.uint8, order="C")


def registers(held, name):
    """`[register, thread]`, from the elements `[thread, element]`."""
    return encoded(held, name).view(np.uint64 if name == "f64" else np.uint32).T


def held(matrix, run):
    """Each lane's elements, where it has a `run` in each block of 8 rows and each warp has up to 16 rows."""
    rows, columns = matrix.shape
    warp, lane = np.divmod(np.arange(32 * -(-rows // 16))[:, None], 32)
    i, bands = np.arange(min(rows, 16) * columns // 32), min(rows // 8, 2)
    row = 16 * warp + lane // 4 + 8 * (i // run % bands)
    return matrix[row, run * (lane % 4) + i % run + 4 * run * (i // run // bands)]


def factor(matrix, name):
    """The registers of A, or of B transposed."""
    return registers(held(matrix, max(32 // bits_of(name), 1)), name)


def sums(matrix, name):
    return registers(held(matrix, 2), name)


def sparse(rng, name, rows, depth, selector, ordered=True):
    """A sparse A, its packed half, and the register of its metadata. Lanes that are not selected hold 0."""
    bits = bits_of(name)
    width = {4: 8, 32: 2}.get(bits, 4)
    packed, full = draw(rng, name, rows, depth // 2), np.zeros((rows, depth), int)
    metadata = np.zeros((1, 2 * rows), np.uint32)
    for row, chunk in np.ndindex(rows, depth // width):
        low, high = [(0, 1), (2, 3)][rng.integers(2)] if bits == 32 else rng.permutation(4)[:2]
        low, high = sorted((low, high)) if ordered else (low, high)
        kept = {4: [2 * low, 2 * low + 1, 2 * high, 2 * high + 1], 32: [low // 2]}.get(bits, [low, high])
        full[row, chunk * width + np.array(kept)] = packed[row].reshape(-1, width // 2)[chunk]
        lower = row // 8 % 2
        member, nibble = (
            (chunk // 4, chunk % 4 + 4 * lower) if bits > 8 else (chunk // 8 * 2 + lower, chunk % 8)
        )
        lane = 32 * (row // 16) + 4 * (row % 8) + selector * (depth // width // 4) + member
        metadata[0, lane] |= int(low + 4 * high) << 4 * nibble
    return full, packed, metadata
