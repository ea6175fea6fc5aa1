"""wgmma against NumPy, with its operands laid out in shared memory as the manual describes."""

import numpy as np
import pytest

from tests.sim.ptx.fragments import bits_of, draw, encoded, factor, run, sparse, sums, vectors

pytestmark = pytest.mark.target("sm_90a")

N = 32
B_START = 8192


def laid_out(memory, start, lines, swizzle, transposed):
    """Put `lines` of bytes in `memory` as blocks of eight lines, and give their descriptor less its base."""
    width = swizzle or 16
    across = 8 * width
    down = across * -(-lines.shape[1] // width)
    line, byte = np.indices(lines.shape)
    plain = start + line // 8 * down + byte // width * across + line % 8 * width + byte % width
    memory[plain ^ (plain >> 7 << 4) % width] = lines
    leading, stride = (down, across) if transposed and not swizzle else (across, down)
    return start >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | (0, 128, 64, 32).index(swizzle) << 62


def product(device, types, a_place, swizzle, transposed=False, selector=None):
    rng, (d_type, a_type, b_type) = np.random.default_rng(1), types.split(".")
    k = (256 if selector is None else 512) // bits_of(a_type)
    b, c = draw(rng, b_type, N, k), draw(rng, d_type, 64, N)
    a = packed = draw(rng, a_type, 64, k)
    metadata = np.zeros((1, 128), np.uint32)
    if selector is not None:
        a, packed, metadata = sparse(rng, a_type, 64, k, selector)
    memory = np.zeros(2 * B_START, np.uint8)
    descriptors = [
        laid_out(memory, start, encoded(matrix.T if transposed else matrix, name), swizzle, transposed)
        for start, matrix, name in [(0, packed, a_type), (B_START, b, b_type)]
    ]
    parts = metadata, factor(packed, a_type), sums(c, d_type)
    _, in_registers, accumulator = vectors(*parts)
    rest = [in_registers if a_place == "registers" else "w0", "w1"]
    rest += ["x0", selector] * (selector is not None) + [1] + [1, -1] * (d_type != "s32")
    rest += [int(transposed)] * (1 + (a_place == "shared")) * (bits_of(a_type) == 16)
    opcode = f"wgmma.mma_async{'.sp' * (selector is not None)}.sync.aligned.m64n{N}k{k}.{types}"
    body = f"""
        bfe.u32 r0, s, 4, 14; cvt.u64.u32 w2, r0;
        add.u64 w0, w2, {descriptors[0]:#x}; add.u64 w1, w2, {descriptors[1]:#x};
        wgmma.fence.sync.aligned;
        {opcode}{".and.popc" * (a_type == "b1")} {accumulator}, {", ".join(map(str, rest))};
        wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;
    """ + "".join(f"mov.b32 y{i}, x{5 + i};" for i in range(len(parts[2])))
    got, _ = run(device, body, np.concatenate(parts), len(parts[2]), memory, threads=128)
    np.testing.assert_array_equal(got, sums(c + a @ b.T if d_type == "s32" else c - a @ b.T, d_type))


@pytest.mark.parametrize("a_place", ["registers", "shared"])
@pytest.mark.parametrize(
    "types", ["f16.f16.f16", "f32.bf16.bf16", "f32.tf32.tf32", "f32.e4m3.e5m2", "s32.s8.u8", "s32.b1.b1"]
)
def test_each_type_with_no_swizzle(device, types, a_place):
    product(device, types, a_place, 0)


@pytest.mark.parametrize("selector", [None, 1])
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("swizzle", [0, 32, 64, 128])
def test_each_layout(device, swizzle, transposed, selector):
    product(device, "f32.f16.f16", "shared", swizzle, transposed, selector)


@pytest.mark.parametrize("a_place", ["registers", "shared"])
@pytest.mark.parametrize("types", ["f16.f16.f16", "f32.tf32.tf32", "f32.e5m2.e4m3", "s32.u8.s8"])
def test_a_sparse_product_is_that_of_the_full_matrix(device, types, a_place):
    product(device, types, a_place, 64, selector=0)
