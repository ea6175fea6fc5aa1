"""mma, ldmatrix, stmatrix and movmatrix against NumPy."""

import math
from fractions import Fraction

import numpy as np
import pytest

from asmgen import Device, KernelFault
from tests.sim.ptx.fragments import draw, encoded, factor, held, registers, run, sparse, sums, vector, vectors

pytestmark = pytest.mark.target("sm_90a")

# M, K, then the types of D, A and B.
DENSE = """
    16 8 f16 f16 f16, 16 16 f16 f16 f16, 16 8 f32 f16 f16, 16 16 f32 f16 f16, 16 8 f32 bf16 bf16,
    16 16 f32 bf16 bf16, 16 4 f32 tf32 tf32, 16 8 f32 tf32 tf32, 8 4 f64 f64 f64, 16 4 f64 f64 f64,
    16 8 f64 f64 f64, 16 16 f64 f64 f64, 16 16 f32 e4m3 e5m2, 16 32 f32 e5m2 e4m3, 16 32 f16 e4m3 e4m3,
    8 16 s32 s8 u8, 16 16 s32 u8 s8, 16 32 s32 s8 s8, 8 32 s32 s4 u4, 16 32 s32 u4 s4, 16 64 s32 s4 s4,
    8 128 s32 b1 b1 and, 16 128 s32 b1 b1 xor, 16 256 s32 b1 b1 and
"""
# K, the selector, then the types of D, A and B.
SPARSE = """
    16 0 f16 f16 f16, 16 3 f32 bf16 bf16, 32 0 f32 f16 f16, 32 1 f16 f16 f16, 8 2 f32 tf32 tf32,
    16 1 f32 tf32 tf32, 64 0 f32 e4m3 e5m2, 32 1 s32 s8 u8, 64 0 s32 u8 s8, 64 1 s32 s4 u4, 128 0 s32 u4 s4
"""
LANE = np.arange(32)[:, None]


def cases(table):
    return [case.strip() for case in table.split(",")]


def multiplied(device, opcode, parts, rest="", extra=()):
    body = f"{opcode} {vector('y', len(parts[2]))}, {', '.join(vectors(*parts))}{rest};"
    return run(device, body, np.concatenate([*parts, *extra]), len(parts[2]))[0]


@pytest.mark.parametrize("case", cases(DENSE))
def test_a_dense_product_is_numpys(device, case):
    rng, (m, k, d_type, a_type, b_type, *op) = np.random.default_rng(1), case.split()
    a, b, c = draw(rng, a_type, int(m), int(k)), draw(rng, b_type, 8, int(k)), draw(rng, d_type, int(m), 8)
    opcode = f"mma.sync.aligned.m{m}n8k{k}.row.col.{d_type}.{a_type}.{b_type}.{d_type}"
    parts = factor(a, a_type), factor(b, b_type), sums(c, d_type)
    got = multiplied(device, opcode + "".join(f".{each}.popc" for each in op), parts)
    product = (a[:, None] ^ b).sum(axis=2) if op == ["xor"] else a @ b.T
    np.testing.assert_array_equal(got, sums(product + c, d_type))


@pytest.mark.parametrize("saturation", ["", ".satfinite"])
def test_integer_sums_wrap_or_saturate(device, saturation):
    rng = np.random.default_rng(2)
    a, b, c = draw(rng, "s8", 16, 16), draw(rng, "s8", 8, 16), rng.choice([-(2**31), 2**31 - 1], (16, 8))
    opcode = f"mma.sync.aligned.m16n8k16.row.col{saturation}.s32.s8.s8.s32"
    got, total = multiplied(device, opcode, (factor(a, "s8"), factor(b, "s8"), sums(c, "s32"))), a @ b.T + c
    np.testing.assert_array_equal(got, sums(total.clip(-(2**31), 2**31 - 1) if saturation else total, "s32"))


def rounded(exact, mode):
    nearest = float(exact)
    goal = {"rn": nearest, "rz": 0, "rm": -math.inf, "rp": math.inf}[mode]
    return math.nextafter(nearest, goal) if min(nearest, goal) < exact < max(nearest, goal) else nearest


@pytest.mark.parametrize(("m", "k", "mode"), [(8, 4, "rn"), (8, 4, "rz"), (16, 8, "rm"), (16, 16, "rp")])
def test_f64_is_a_chain_of_fused_steps_along_k(device, m, k, mode):
    rng = np.random.default_rng(3)
    a, b, c = rng.normal(size=(m, k)), rng.normal(size=(8, k)), rng.normal(size=(m, 8))
    opcode = f"mma.sync.aligned.m{m}n8k{k}.row.col.{mode}.f64.f64.f64.f64"
    got = multiplied(device, opcode, (factor(a, "f64"), factor(b, "f64"), sums(c, "f64")))
    for i, j, step in np.ndindex(m, 8, k):
        c[i, j] = rounded(Fraction(a[i, step]) * Fraction(b[j, step]) + Fraction(c[i, j]), mode)
    np.testing.assert_array_equal(got, sums(c, "f64"))


@pytest.mark.parametrize("name", ["f16", "bf16", "tf32"])
def test_infinities_spread_and_every_nan_is_the_canonical_one(device, name):
    a, b, c = np.ones((16, 8)), np.ones((8, 8)), np.zeros((16, 8))
    a[0, 0], a[1, :2], a[2, 3], b[5, 0], c[3, 3] = np.inf, (np.inf, -np.inf), -np.nan, 0, np.nan
    d_type = "f16" if name == "f16" else "f32"
    opcode = f"mma.sync.aligned.m16n8k8.row.col.{d_type}.{name}.{name}.{d_type}"
    got = multiplied(device, opcode, (factor(a, name), factor(b, name), sums(c, d_type)))
    with np.errstate(invalid="ignore"):
        total = a @ b.T + c
    bits = encoded(total, d_type).view(f"u{2 if name == 'f16' else 4}")
    bits[np.isnan(total)] = np.iinfo(bits.dtype).max >> 1
    np.testing.assert_array_equal(got, sums(bits, f"u{8 * bits.itemsize}"))


@pytest.mark.parametrize("case", ["row col f32 f32", "col row f16 f16", "row row f32 f16", "col col f32 f32"])
def test_m8n8k4_on_f16_makes_four_products(device, case):
    rng, (a_layout, b_layout, d_type, c_type) = np.random.default_rng(4), case.split()
    a, b, c = draw(rng, "f16", 4, 8, 4), draw(rng, "f16", 4, 4, 8), draw(rng, "f16", 4, 8, 8)
    which, low, high, i, j = LANE // 4 % 4, LANE % 4, LANE // 16 * 4, np.arange(4), np.arange(8)
    a_held = a[which, low + high, i] if a_layout == "row" else a[which, i + high, low]
    b_held = b[which, low, i + high] if b_layout == "row" else b[which, i, low + high]
    places = {
        "f16": (which, low + high, j),
        "f32": (which, (LANE & 1) + (j & 2) + high, (j & 5) + (LANE & 2)),
    }
    parts = registers(a_held, "f16"), registers(b_held, "f16"), registers(c[places[c_type]], c_type)
    wanted = registers((a @ b + c)[places[d_type]], d_type)
    opcode = f"mma.sync.aligned.m8n8k4.{a_layout}.{b_layout}.{d_type}.f16.f16.{c_type}"
    body = f"{opcode} {vector('y', len(wanted))}, {', '.join(vectors(*parts))};"
    np.testing.assert_array_equal(run(device, body, np.concatenate(parts), len(wanted))[0], wanted)


@pytest.mark.parametrize("kind", ["sp", "sp::ordered_metadata"])
@pytest.mark.parametrize("case", cases(SPARSE))
def test_a_sparse_product_is_that_of_the_full_matrix(device, case, kind):
    rng, (k, selector, d_type, a_type, b_type) = np.random.default_rng(5), case.split()
    a, packed, metadata = sparse(rng, a_type, 16, int(k), int(selector), ordered=kind != "sp")
    b, c = draw(rng, b_type, 8, int(k)), draw(rng, d_type, 16, 8)
    parts = factor(packed, a_type), factor(b, b_type), sums(c, d_type)
    opcode = f"mma.{kind}.sync.aligned.m16n8k{k}.row.col.{d_type}.{a_type}.{b_type}.{d_type}"
    got = multiplied(device, opcode, parts, f", x{sum(map(len, parts))}, {selector}", [metadata])
    np.testing.assert_array_equal(got, sums(a @ b.T + c, d_type))


def test_metadata_that_names_one_place_twice_is_a_fault():
    opcode = "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16"
    with pytest.raises(KernelFault, match="0b0000 as the metadata of chunk 0 of row 0"):
        multiplied(Device("sim:sm_90a"), opcode, np.zeros((3, 2, 32), np.uint32), ", x0, 0")


@pytest.mark.parametrize("trans", ["", ".trans"])
@pytest.mark.parametrize("count", [1, 2, 4])
def test_ldmatrix_and_stmatrix_take_a_row_from_each_lane(device, count, trans):
    memory = np.arange(256, dtype=np.uint16).reshape(32, 8)
    order = np.random.default_rng(6).permutation(32).astype(np.uint32)
    matrices = memory[order].reshape(4, 8, 8)[:count]
    fragments = np.concatenate([factor(each.T if trans else each, "u16") for each in matrices])
    shape, given = f"sync.aligned.m8n8.x{count}{trans}.shared.b16", np.concatenate([[order * 16], fragments])
    got, _ = run(
        device, f"add.u32 x0, x0, s; ldmatrix.{shape} {vector('y', count)}, [x0];", given, count, memory
    )
    np.testing.assert_array_equal(got, fragments)
    body = f"add.u32 x0, x0, s; stmatrix.{shape} [x0], {vector('x', count, 1)};"
    _, stored = run(device, body, given, memory=0 * memory, dump=True)
    memory[order[8 * count :]] = 0
    np.testing.assert_array_equal(stored.view(np.uint16), memory.ravel())


def test_movmatrix_transposes(device):
    matrix = np.arange(64).reshape(8, 8)
    got, _ = run(device, "movmatrix.sync.aligned.m8n8.trans.b16 y0, x0;", factor(matrix, "u16"), 1)
    np.testing.assert_array_equal(got, factor(matrix.T, "u16"))


# What follows needs a Blackwell, so its only judge has been the manual.


def in_bytes(matrix, name):
    codes = encoded(matrix[..., None].repeat(2, axis=-1), name)[..., 0]
    return factor(codes % 16 * 4 if name == "e2m1" else codes, "u8")


@pytest.mark.parametrize("types", ["e2m1.e3m2", "e2m3.e4m3"])
def test_small_floats_sit_in_bytes(types):
    rng, (a_type, b_type) = np.random.default_rng(7), types.split(".")
    a, b, c = draw(rng, a_type, 16, 32), draw(rng, b_type, 8, 32), draw(rng, "f32", 16, 8)
    opcode = f"mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.{types}.f32"
    got = multiplied(
        Device("sim:sm_120a"), opcode, (in_bytes(a, a_type), in_bytes(b, b_type), sums(c, "f32"))
    )
    np.testing.assert_array_equal(got, sums(a @ b.T + c, "f32"))


@pytest.mark.parametrize(
    ("kind", "k", "count", "scale_type"),
    [("mxf8f6f4", 32, 1, "ue8m0"), ("mxf4", 64, 2, "ue8m0"), ("mxf4nvf4", 64, 4, "ue4m3")],
)
def test_each_run_along_k_has_its_own_scale(kind, k, count, scale_type):
    rng, pack = np.random.default_rng(8), in_bytes if k == 32 else factor
    a, b, c = draw(rng, "e2m1", 16, k), draw(rng, "e2m1", 8, k), draw(rng, "f32", 16, 8)
    powers, byte = rng.integers(-2, 3, (2, 8, 4, 4)), 4 - count
    scales = (powers + 127 if scale_type == "ue8m0" else powers + 7 << 3).astype(np.uint8).reshape(2, -1)
    parts = pack(a, "e2m1"), pack(b, "e2m1"), sums(c, "f32")
    opcode = (
        f"mma.sync.aligned.m16n8k{k}.row.col.kind::{kind}.block_scale.scale_vec::{count}X.f32.e2m1.e2m1.f32"
    )
    rest = f", x10, {{{byte}, 1}}, x11, {{{byte}, 3}}"
    got = multiplied(Device("sim:sm_120a"), f"{opcode}.{scale_type}", parts, rest, [scales.view(np.uint32)])
    a = a * 2.0 ** np.concatenate([powers[0, :, 2], powers[0, :, 3]])[:, byte:].repeat(k // count, axis=1)
    b = b * 2.0 ** powers[1, :, 3, byte:].repeat(k // count, axis=1)
    np.testing.assert_array_equal(got, sums(a @ b.T + c, "f32"))


@pytest.mark.parametrize(
    ("form", "bits"),
    [
        ("m16n16.x2.trans.shared.b8", 8),
        ("m16n16.x2.trans.shared.b8x16.b6x16_p32", 6),
        ("m8n16.x4.shared.b8x16.b4x16_p64", 4),
    ],
)
def test_ldmatrix_gives_each_small_element_a_byte(form, bits):
    rows = np.random.default_rng(9).integers(0, 1 << bits, (32, 16))
    packed = [
        sum(int(value) << bits * at for at, value in enumerate(row)).to_bytes(16, "little") for row in rows
    ]
    body = f"mad.lo.u32 r0, t, 16, s; ldmatrix.sync.aligned.{form} {vector('y', 4)}, [r0];"
    got, _ = run(Device("sim:sm_120a"), body, None, 4, np.frombuffer(b"".join(packed), np.uint8))
    halves = [half.T if "trans" in form else half for half in rows.reshape(2, 16, 16)]
    np.testing.assert_array_equal(got, np.concatenate([factor(half, "u8") for half in halves]))


def test_stmatrix_transposes_bytes():
    matrices = np.arange(256).reshape(2, 16, 8)
    given = np.concatenate([registers(held(each, 2), "u8") for each in matrices])
    body = "mad.lo.u32 r0, t, 16, s; stmatrix.sync.aligned.m16n8.x2.trans.shared.b8 [r0], {x0, x1};"
    _, stored = run(Device("sim:sm_120a"), body, given, memory=np.zeros(256, np.uint8), dump=True)
    np.testing.assert_array_equal(stored, matrices.swapaxes(1, 2).ravel())
