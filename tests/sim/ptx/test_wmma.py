"""wmma against NumPy."""

import itertools
import re

import numpy as np
import pytest

from asmgen import Device, KernelFault
from tests.sim.ptx.fragments import bits_of, draw, encoded, registers, run, vector

pytestmark = pytest.mark.target("sm_90a")

# M, N and K, then the types of the factors, of C and of D.
CASES = [
    *itertools.product(
        [(16, 16, 16), (32, 8, 16), (8, 32, 16)],
        ["f16 f16 f32", "f16 f32 f16", "bf16 f32 f32", "s8 s32 s32", "u8 s32 s32"],
    ),
    ((16, 16, 8), "tf32 f32 f32"),
    ((8, 8, 4), "f64 f64 f64"),
    ((8, 8, 32), "s4 s32 s32"),
    ((8, 8, 128), "b1 s32 s32"),
]
ROOM = 4096

# Read from an H200. Each bit of a lane's number, and then of an element's, adds so many rows or columns.
LAYOUTS = """
    a m8n8k4    f64         c1 c2 r1 r2 r4
    a m8n8k32   s4          c8 c16 r1 r2 r4 c1 c2 c4
    a m8n8k128  b1          c32 c64 r1 r2 r4 c1 c2 c4 c8 c16
    a m8n32k16  bf16        c2 c4 r1 r2 r4 c1 c8
    a m8n32k16  f16         c2 c4 r1 r2 r4 c1 c8 c0 c0
    a m8n32k16  s8,u8       c4 c8 r1 r2 r4 c1 c2
    a m16n16k8  tf32        c1 c2 r1 r2 r4 r8 c4
    a m16n16k16 bf16        c2 c4 r1 r2 r4 c1 r8 c8
    a m16n16k16 f16         c2 c4 r1 r2 r4 c1 r8 c8 c0
    a m16n16k16 s8,u8       c4 c8 r1 r2 r4 c1 c2 r8
    a m32n8k16  bf16,f16    c2 c4 r1 r2 r4 c1 r8 c8 r16
    a m32n8k16  s8,u8       c4 c8 r1 r2 r4 c1 c2 r8 r16
    b m8n8k4    f64         r1 r2 c1 c2 c4
    b m8n8k32   s4          r8 r16 c1 c2 c4 r1 r2 r4
    b m8n8k128  b1          r32 r64 c1 c2 c4 r1 r2 r4 r8 r16
    b m8n32k16  bf16,f16    r2 r4 c1 c2 c4 r1 c8 r8 c16
    b m8n32k16  s8,u8       r4 r8 c1 c2 c4 r1 r2 c8 c16
    b m16n16k8  tf32        r1 r2 c1 c2 c4 r4 c8
    b m16n16k16 bf16        r2 r4 c1 c2 c4 r1 r8 c8
    b m16n16k16 f16         r2 r4 c1 c2 c4 r1 r8 c8 c0
    b m16n16k16 s8,u8       r4 r8 c1 c2 c4 r1 r2 c8
    b m32n8k16  bf16        r2 r4 c1 c2 c4 r1 r8
    b m32n8k16  f16         r2 r4 c1 c2 c4 r1 r8 c0 c0
    b m32n8k16  s8,u8       r4 r8 c1 c2 c4 r1 r2
    c m8n8k4    f64         c2 c4 r1 r2 r4 c1
    c m8n8k32   s32         c2 c4 r1 r2 r4 c1
    c m8n8k128  s32         c2 c4 r1 r2 r4 c1
    c m8n32k16  f16,f32,s32 r2 r4 c1 c2 c4 r1 c8 c16
    c m16n16k8  f32         c2 c4 r1 r2 r4 c1 r8 c8
    c m16n16k16 f16,f32,s32 c2 c4 r1 r2 r4 c1 r8 c8
    c m32n8k16  f16,f32,s32 c2 c4 r1 r2 r4 c1 r8 r16
"""


def count_of(matrix, name, elements):
    return 8 if name == "f16" and matrix in "ab" else elements * bits_of(name) // 32 // max(bits_of(name), 32)


def stored(matrix, name, layout, padding):
    """The bytes of `matrix`, with so many after each line, and its stride."""
    lines = encoded(matrix if layout == "row" else matrix.T, name)
    lines = np.pad(lines, ((0, 0), (0, padding)))
    return np.pad(lines.ravel(), (0, ROOM - lines.size)), lines.shape[1] * 8 // bits_of(name)


@pytest.mark.parametrize("is_plain", [True, False], ids=["global", "shared-strided"])
@pytest.mark.parametrize(("sides", "types"), CASES, ids=str)
def test_what_is_loaded_multiplied_and_stored_is_numpys_product(device, sides, types, is_plain):
    rng, (m, n, k), (ab, c_type, d_type) = np.random.default_rng(1), sides, types.split()
    a, b, c = draw(rng, ab, m, k), draw(rng, ab, k, n), draw(rng, c_type, m, n)
    d = c + ((a[:, None] ^ b.T).sum(axis=2) if ab == "b1" else a @ b)
    one, other = ("row", "col") if is_plain else ("col", "row")
    layouts = [*(("row", "col") if bits_of(ab) < 8 else (one, other)), one, other]
    shape, lines, images, operands, used = f"m{m}n{n}k{k}", [], [], [], 0
    for letter, matrix, name, layout in zip(
        "abcd", (a, b, c, d), (ab, ab, c_type, d_type), layouts, strict=True
    ):
        length = (matrix.shape[layout == "row"] * bits_of(name)) // 8
        image, stride = stored(matrix, name, layout, 0 if is_plain else -length % 32 + 32)
        operands.append(vector("y", count := count_of(letter, name, matrix.size), used))
        place = f"[{'g' if is_plain else 's'}+{ROOM * len(images)}]"
        verb, pair = ("store", (place, operands[-1])) if letter == "d" else ("load", (operands[-1], place))
        opcode = (
            f"wmma.{verb}.{letter}.sync.aligned.{layout}.{shape}.{'global' if is_plain else 'shared'}.{name}"
        )
        lines.append(f"{opcode} {', '.join(pair)}{'' if is_plain else f', {stride}'};")
        images.append(image)
        used += count
    names = f"{d_type}.{c_type}" if ab == "f16" else f"{d_type}.{ab}.{ab}.{c_type}"
    opcode = f"wmma.mma{'.xor.popc' * (ab == 'b1')}.sync.aligned.{layouts[0]}.{layouts[1]}.{shape}.{names}"
    lines.insert(3, f"{opcode} {operands[3]}, {', '.join(operands[:3])};")
    given = np.zeros((1, 32), np.uint64 if ab == "f64" else np.uint32)
    memory = np.concatenate([*images[:3], 0 * images[3]])
    _, after = run(device, "\n".join(lines), given, used, memory, dump=not is_plain)
    np.testing.assert_array_equal(after, np.concatenate(images))


@pytest.mark.parametrize("line", [" ".join(line.split()) for line in LAYOUTS.strip().splitlines()])
def test_fragments_are_laid_out_as_on_an_h200(device, line):
    letter, shape, names, *steps = line.split()
    name, (m, n, k) = names.split(",")[0], map(int, re.findall(r"\d+", shape))
    matrix = draw(np.random.default_rng(2), name, *{"a": (m, k), "b": (k, n), "c": (m, n)}[letter])
    bits = np.arange(1 << len(steps))[:, None] >> np.arange(len(steps)) & 1
    row, column = (bits @ [int(step[1:]) * (step[0] == axis) for step in steps] for axis in "rc")
    wanted, layout = registers(matrix[row, column].reshape(-1, 32).T, name), "col" if letter == "b" else "row"
    body = f"wmma.load.{letter}.sync.aligned.{layout}.{shape}.{name} {vector('y', len(wanted))}, [g];"
    got, _ = run(device, body, wanted[:1], len(wanted), stored(matrix, name, layout, 0)[0])
    np.testing.assert_array_equal(got, wanted)


@pytest.mark.parametrize(("shape", "a_used", "b_used"), [("m16n16", 4, 4), ("m32n8", 8, 2), ("m8n32", 2, 8)])
def test_the_repeats_in_an_f16_fragment_are_not_read(device, shape, a_used, b_used):
    ones = [np.arange(8) < a_used, np.arange(8) < b_used, np.zeros(8, bool)]
    given = registers(np.tile(np.concatenate(ones).repeat(2), (32, 1)), "f16")
    operands = ", ".join([vector("y", 8), *(vector("x", 8, first) for first in (0, 8, 16))])
    got, _ = run(device, f"wmma.mma.sync.aligned.row.col.{shape}k16.f32.f32 {operands};", given, 8)
    np.testing.assert_array_equal(got.view(np.float32), 16)


@pytest.mark.parametrize(
    ("operands", "complaint"),
    [("[s+8]", "not a multiple of 16"), ("[s], 17", "not a multiple of 16"), ("[r0]", "another address")],
)
def test_a_matrix_that_is_astray_is_a_fault(operands, complaint):
    opcode = "wmma.load.c.sync.aligned.row.m16n16k16.shared.f16"
    body = f"mad.lo.u32 r0, t, 32, s; {opcode} {vector('y', 4)}, {operands};"
    with pytest.raises(KernelFault, match=complaint):
        run(Device("sim:sm_90a"), body, None, 4, np.zeros(ROOM, np.uint8))
