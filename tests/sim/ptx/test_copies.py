"""Asynchronous copies and reductions against NumPy."""

from dataclasses import replace

import numpy as np
import pytest

from asmgen import Device, KernelFault, TensorMap
from asmgen.core.dtypes import as_dtype
from tests.sim.ptx.fragments import aligned_bytes, run

pytestmark = pytest.mark.target("sm_90a")

UNTOUCHED = 0xEE
MAKE_BARRIER = "@first mbarrier.init.shared.b64 [bar], {}; fence.proxy.async; bar.sync 0;"
# The wait gives up in the end, so that a wrong count of bytes fails the test and does not hang a GPU.
WAIT = """
    mov.u32 r0, 0;
wait:
    mbarrier.test_wait.parity.acquire.cluster.shared.b64 p, [bar], 0;
    add.u32 r0, r0, 1; setp.lt.and.u32 p, r0, 20000, !p; @p bra wait;
"""
SIGNAL = "mbarrier::complete_tx::bytes"
FINISH = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
MAP = "mov.u64 w0, map; cvta.param.u64 w0, w0;"
CLUSTER_SYNC = "barrier.cluster.arrive; barrier.cluster.wait;"
REDUCTIONS = {
    "add": np.add, "min": np.minimum, "max": np.maximum,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
    "inc": lambda old, new: np.where(old >= new, 0, old + 1),
    "dec": lambda old, new: np.where((old == 0) | (old > new), new, old - 1),
}  # fmt: skip


def counting(name, *shape):
    return (1 + np.arange(np.prod(shape)) % 251).reshape(shape).astype(as_dtype(name).numpy)


def coordinates(corner):
    return "{" + ", ".join(map(str, corner[::-1])) + "}"


def cut(array, corner, box, fill=0):
    """The box of `array` at `corner`."""
    indices = np.ix_(*[at + np.arange(side) for at, side in zip(corner, box, strict=True)])
    beyond = [
        np.where((at >= 0) & (at < side), at, side) for at, side in zip(indices, array.shape, strict=True)
    ]
    return np.pad(array, (0, 1), constant_values=fill)[*beyond]


def in_shared(box, swizzle):
    """The bytes of a tile that has received `box`."""
    rows = np.ascontiguousarray(box).view(np.uint8).reshape(-1, box.shape[-1] * box.itemsize)
    row, byte = np.indices(rows.shape)
    plain, tile = row * (swizzle or rows.shape[1]) + byte, np.full(4096, UNTOUCHED, np.uint8)
    tile[plain ^ (plain >> 7 << 4) % (swizzle or 16)] = rows
    return tile


def loaded(device, tensor_map, corner, size, prepare=MAP):
    copy = f"cp.async.bulk.tensor.{len(corner)}d.shared::cluster.global.mbarrier::complete_tx::bytes"
    body = f"""{MAKE_BARRIER.format(1)} {prepare}
        @first mbarrier.arrive.expect_tx.shared.b64 _, [bar], {size};
        @first {copy} [s], [w0, {coordinates(corner)}], [bar];
        {WAIT}"""
    return run(device, body, memory=np.full(4096, UNTOUCHED, np.uint8), dump=True, tensor_map=tensor_map)[1]


BOXES = [
    ("u32", (20,), (16,), (8,), 0),
    ("u8", (5, 48), (4, 32), (-1, -16), 0),
    ("f64", (3, 4, 6), (2, 3, 4), (2, -1, 4), 32),
    ("u16", (2, 3, 4, 8), (2, 2, 3, 8), (1, 0, 2, 0), 0),
    ("f32", (2, 2, 3, 3, 8), (2, 1, 2, 2, 8), (-1, 1, 2, 1, 4), 32),
    ("f16", (20, 64), (16, 32), (8, 40), 64),
    ("f16", (20, 64), (16, 64), (2, 0), 128),
    ("f16", (20, 64), (16, 16), (2, 8), 128),
    ("f16", (20, 64), (16, 24), (2, 8), 64),
    ("f16", (20, 64), (16, 8), (2, 8), 32),
]


@pytest.mark.parametrize(("name", "shape", "box", "corner", "swizzle"), BOXES, ids=str)
def test_a_box_is_loaded_with_zeros_beyond_the_tensor(device, name, shape, box, corner, swizzle):
    array = counting(name, *shape)
    wanted = cut(array, corner, box)
    got = loaded(device, TensorMap(array, as_dtype(name), box, swizzle), corner, wanted.nbytes)
    np.testing.assert_array_equal(got, in_shared(wanted, swizzle))


@pytest.mark.parametrize("name", ["f16", "bf16", "f32", "f64"])
def test_the_fill_of_nans_repeats_sixteen_bits(device, name):
    array = counting(name, 3, 16)[:, :13]
    bits = array.view(f"u{array.itemsize}")
    wanted = cut(bits, (1, 8), (4, 8), np.full(4, 0x7FF7, np.uint16).view(bits.dtype)[0])
    got = loaded(device, TensorMap(array, as_dtype(name), (4, 8), fill_nan=True), (1, 8), wanted.nbytes)
    np.testing.assert_array_equal(got, in_shared(wanted, 0))


def patched(*changes):
    """Patches a copy of the map at the end of the memory at g, and leaves its address in w0."""
    move = "".join(
        f"ld.param.b64 w1, [map+{at}]; @first st.global.b64 [w0+{at}], w1;" for at in range(0, 128, 8)
    )
    patch = "".join(
        f"@first tensormap.replace.tile.{field}.global.b1024.b32 [w0], {', '.join(map(str, values))};"
        for field, *values in changes
    )
    return f"""add.u64 w0, g, 3968; {move} {patch}
        fence.proxy.tensormap::generic.release.gpu; fence.proxy.tensormap::generic.acquire.gpu [w0], 128;"""


@pytest.mark.parametrize("strides", [(1, 2, 1), (3, 4, 1), (1, 1, 2)], ids=str)
def test_element_strides_pass_over_rows(device, strides):
    array, box, corner = counting("u32", 6, 9, 16), (5, 7, 8), (2, -1, 4)
    wanted = cut(array, corner, box)[:: strides[0], :: strides[1]]
    prepare = patched(*[("element_stride", *each) for each in enumerate(strides[::-1])])
    got = loaded(device, TensorMap(array, as_dtype("u32"), box), corner, wanted.nbytes, prepare)
    np.testing.assert_array_equal(got, in_shared(wanted, 0))


def narrow(code, bits):
    """Five rows of 256 elements, a map of their bytes, and the patch that gives it boxes of 4 × 128."""
    array = aligned_bytes(counting("u8", 5, 32 * bits)).reshape(5, -1)
    prepare = patched(("elemtype", code), ("box_dim", 0, 128), ("global_dim", 0, 256))
    return array, TensorMap(array, as_dtype("u8"), (4, 16), 128), prepare


@pytest.mark.parametrize(("code", "bits", "run_bytes"), [(13, 4, 16), (14, 4, 8), (15, 6, 12)])
def test_narrow_elements_are_padded_and_only_their_own_bytes_are_counted(blackwell, code, bits, run_bytes):
    array, tensor_map, prepare = narrow(code, bits)
    runs = cut(array, (2, 16 * bits), (4, 16 * bits)).reshape(4, -1, run_bytes)
    got = loaded(blackwell, tensor_map, (2, 128), runs.size, prepare)
    wanted = in_shared(np.pad(runs, [(0, 0), (0, 0), (0, 16 - run_bytes)]).reshape(4, -1), 128)
    np.testing.assert_array_equal(got.reshape(-1, 16)[:, :run_bytes], wanted.reshape(-1, 16)[:, :run_bytes])


def test_a_padded_box_must_start_at_a_multiple_of_its_width():
    _, tensor_map, prepare = narrow(14, 4)
    with pytest.raises(KernelFault, match=r"column 64, .* 128 elements"):
        loaded(Device("sim:sm_100a"), tensor_map, (0, 64), 256, prepare)


@pytest.mark.parametrize(
    ("code", "orders"), [(1, ["0123", "1032", "2301", "3210"]), (3, ["01", "10", "01", "10"])]
)
def test_a_swizzle_can_move_wider_atoms(blackwell, code, orders):
    array = counting("u8", 4, 128)
    tensor_map = TensorMap(array, as_dtype("u8"), (4, 128), 128)
    got = loaded(blackwell, tensor_map, (0, 0), 512, patched(("swizzle_atomicity", code)))
    wanted = [
        row.reshape(len(order), -1)[[*map(int, order)]] for row, order in zip(array, orders, strict=True)
    ]
    np.testing.assert_array_equal(got[:512], np.ravel(wanted))


@pytest.mark.parametrize("change", [("interleave_layout", 1), ("swizzle_atomicity", 2)], ids=str)
def test_a_map_that_is_not_simulated_is_refused_and_not_blamed(change):
    tensor_map = TensorMap(counting("u8", 4, 128), as_dtype("u8"), (4, 128), 128)
    with pytest.raises(KernelFault, match=r"unsupported.*a tensor map with"):
        loaded(Device("sim:sm_100a"), tensor_map, (0, 0), 512, patched(change))


def test_four_rows_are_gathered_and_scattered(blackwell):
    array = counting("f16", 9, 48)
    rows = cut(array, (0, 24), (12, 32))[[7, 0, 11, 7]]
    body = f"""{MAKE_BARRIER.format(1)} {MAP}
        @first mbarrier.arrive.expect_tx.shared.b64 _, [bar], {rows.nbytes};
        @first cp.async.bulk.tensor.2d.shared::cta.global.tile::gather4.{SIGNAL}
            [s], [w0, {{24, 7, 0, 11, 7}}], [bar];
        {WAIT}
        @first cp.async.bulk.tensor.2d.global.shared::cta.tile::scatter4.bulk_group
            [w0, {{0, 3, 1, 2, 9}}], [s];
        {FINISH}"""
    wanted, memory = array.copy(), np.full(4096, UNTOUCHED, np.uint8)
    wanted[[3, 1, 2], :32] = rows[:3]
    tensor_map = TensorMap(array, as_dtype("f16"), (1, 32), 64)
    _, tile = run(blackwell, body, memory=memory, dump=True, tensor_map=tensor_map)
    np.testing.assert_array_equal(tile, in_shared(rows, 64))
    np.testing.assert_array_equal(array, wanted)
    with pytest.raises(KernelFault, match="needs a box of one"):
        run(Device("sim:sm_100a"), body, memory=memory, tensor_map=replace(tensor_map, box=(4, 32)))


def test_a_box_must_start_at_a_multiple_of_sixteen_bytes():
    tensor_map = TensorMap(counting("u32", 4, 16), as_dtype("u32"), (2, 8))
    with pytest.raises(KernelFault, match="starts a box at column 1"):
        loaded(Device("sim:sm_90a"), tensor_map, (0, 1), 64)


@pytest.mark.parametrize(("name", "shape", "box", "corner", "swizzle"), BOXES, ids=str)
def test_a_stored_box_is_cut_off_at_the_edges(device, name, shape, box, corner, swizzle):
    array, values, corner = 0 * counting(name, *shape), counting(name, *box), np.maximum(corner, 0).tolist()
    body = f"{MAP} @first cp.async.bulk.tensor.{len(box)}d.global.shared::cta.bulk_group"
    body += f" [w0, {coordinates(corner)}], [s]; {FINISH}"
    run(
        device,
        body,
        memory=in_shared(values, swizzle),
        tensor_map=TensorMap(array, as_dtype(name), box, swizzle),
    )
    np.testing.assert_array_equal(array, cut(values, np.negative(corner), shape))


def operands(name, *shape):
    rng = np.random.default_rng(1)
    return (rng.integers(0, 9, (2, *shape)) - 4 * (name[0] in "sf" or name == "bf16")).astype(
        as_dtype(name).numpy
    )


BULK_REDUCTIONS = """
    add.u32 add.u64 add.f32 add.f64 add.noftz.f16 add.noftz.bf16 min.s32 max.s64 min.f16 max.bf16
    inc.u32 dec.u32 and.b32 or.b64 xor.b32
"""
TENSOR_REDUCTIONS = "add.f32 add.f16 add.bf16 add.u64 min.s32 max.f16 inc.u32 xor.u32"


@pytest.mark.parametrize("case", BULK_REDUCTIONS.split())
def test_a_bulk_reduction_combines_each_element(device, case):
    op, *_, name = case.split(".")
    old, new = memory = operands(name, 32)
    opcode, size = f"cp.reduce.async.bulk.global.shared::cta.bulk_group.{case}", old.nbytes
    _, after = run(device, f"@first {opcode} [g], [s+{size}], {size}; {FINISH}", memory=memory)
    np.testing.assert_array_equal(after.view(old.dtype)[:32], REDUCTIONS[op](old, new))


@pytest.mark.parametrize("case", TENSOR_REDUCTIONS.split())
def test_a_tensor_reduction_takes_its_type_from_the_map(device, case):
    op, name = case.split(".")
    array, values = operands(name, 4, 8)
    wanted = array.copy()
    wanted[1:] = REDUCTIONS[op](array[1:], values[:3])
    body = (
        f"{MAP} @first cp.reduce.async.bulk.tensor.2d.global.shared::cta.{op}.bulk_group [w0, {{0, 1}}], [s];"
    )
    run(device, body + FINISH, memory=values, tensor_map=TensorMap(array, as_dtype(name), (4, 8)))
    np.testing.assert_array_equal(array, wanted)


ACROSS = f"shared::cluster.shared::cta.{SIGNAL}"


@pytest.mark.parametrize(
    ("send", "combine"),
    [
        (f"st.async.shared::cluster.{SIGNAL}.b32 [r2], x0, [r3];", lambda old, new: new),
        (f"red.async.relaxed.cluster.shared::cluster.{SIGNAL}.add.u32 [r2], x0, [r3];", np.add),
        (
            f"@first cp.async.bulk.{ACROSS} [r2], [s+128], 128, [r3];",
            lambda old, new: new,
        ),
        (
            f"@first cp.reduce.async.bulk.{ACROSS}.max.u32 [r2], [s+128], 128, [r3];",
            np.maximum,
        ),
    ],
    ids=["st", "red", "copy", "reduce"],
)
def test_one_block_sends_to_another_and_counts_the_bytes_there(device, send, combine):
    old, new = memory = operands("u32", 32)
    body = f"""{MAKE_BARRIER.format(1)} {CLUSTER_SYNC}
        mad.lo.u32 r1, t, 4, s; mov.u32 r0, %cluster_ctarank; setp.eq.u32 p, r0, 1; @p bra receive;
        mapa.shared::cluster.u32 r2, r1, 1; mapa.shared::cluster.u32 r3, bar, 1;
        {send} {CLUSTER_SYNC} ret;
    receive:
        @first mbarrier.arrive.expect_tx.shared.b64 _, [bar], 128;
        {WAIT} ld.shared.b32 y0, [r1]; {CLUSTER_SYNC}"""
    np.testing.assert_array_equal(run(device, body, new[None], 1, memory, blocks=2)[0][0], combine(old, new))


@pytest.mark.parametrize(
    "finish",
    [
        "cp.async.wait_all;",
        "cp.async.mbarrier.arrive.noinc.shared.b64 [bar];" + WAIT,
        "cp.async.mbarrier.arrive.shared.b64 [bar]; mbarrier.arrive.shared.b64 _, [bar];" + WAIT,
    ],
    ids=["group", "noinc", "arrive"],
)
@pytest.mark.parametrize("size", [4, 8, 16])
def test_cp_async_fills_what_it_does_not_read_with_zeros(device, size, finish):
    memory, lengths = counting("u8", 2, 32, size), np.arange(32, dtype=np.uint32) % (size + 1)
    body = f"""{MAKE_BARRIER.format(32)} mad.lo.u32 r1, t, {size}, s; mad.wide.u32 w0, t, {size}, g;
        cp.async.ca.shared.global [r1], [w0+{32 * size}], {size}, x0; {finish}"""
    _, after = run(device, body, lengths[None], memory=memory, dump=True)
    np.testing.assert_array_equal(
        after.reshape(memory.shape)[0], memory[1] * (np.arange(size) < lengths[:, None])
    )


def test_a_masked_copy_writes_only_the_chosen_bytes():
    old, new = memory = counting("u8", 2, 32)
    body = f"@first cp.async.bulk.global.shared::cta.bulk_group.cp_mask [g], [s+32], 32, 0x80f1; {FINISH}"
    _, after = run(Device("sim:sm_100a"), body, memory=memory)
    np.testing.assert_array_equal(after[:32], np.where(0x80F1 >> np.arange(32) % 16 & 1, new, old))
