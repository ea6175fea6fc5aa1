"""Tensors, pointers, vector accesses, shared and local arrays, and atomics, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

import asmgen
from asmgen import lang
from asmgen.lang import Constant, Ptr, Tensor, f16, f32, s32, u32

RANDOM = np.random.default_rng(0)


@lang.kernel(block=64)
def copy(to: Tensor, source: Tensor) -> None:
    for i in range(lang.global_id.x, source.size, lang.global_size.x):
        to.flat[i] = source.flat[i]


@pytest.mark.parametrize("dtype", [np.bool_, np.int8, ml_dtypes.bfloat16])
def test_a_tensor_follows_the_strides_of_its_argument(gpu, dtype):
    source = RANDOM.integers(-3, 100, (6, 10, 8)).astype(dtype)[::-2, 1::3].transpose(2, 0, 1)
    to = np.zeros(source.shape, dtype)
    copy.launch(to, source, grid=2, device=gpu)
    np.testing.assert_array_equal(to, source)


def test_rows_slices_and_transposes_are_views(gpu):
    @lang.kernel(block=4)
    def views(x: Tensor[s32, 2], out: Tensor[s32, 2]) -> None:
        t = lang.thread_id.x
        row, part = x[t], x[1 : t + 2, ::2]
        out[t, 0], out[t, 1], out[t, 2] = row[-1], x.T[t, 2], part.size
        total = 0
        for place, value in enumerate(row[t:-1]):
            total += place * value
        out[t, 3], out[t, 4] = total, part[-1, 1] + x.reshape(x.size)[t] + x.strides[0]

    x, out = RANDOM.integers(0, 99, (4, 7), np.int32), np.zeros((4, 5), np.int32)
    views.launch(x, out, grid=1, device=gpu)
    for t in range(4):
        part, tail = x[1 : t + 2, ::2], x[t, t:-1]
        total = tail @ np.arange(len(tail))
        assert list(out[t]) == [x[t, -1], x[2, t], part.size, total, part[-1, 1] + x.flat[t] + 7]


@lang.kernel(block=32)
def through_shared(x: Tensor, y: Tensor, *, count: int, doubled: bool) -> None:
    t, staged = lang.thread_id.x, lang.shared(x.dtype, (32, count))
    lang.store(staged.at(t), lang.load(x.at(t * count), count, cache="once"))
    lang.barrier()
    values = lang.load(staged.at(31 - t), count, f32 if doubled else None)
    lang.store(y.ptr + t * count, [2 * each for each in values] if doubled else values, cache="streaming")


@pytest.mark.parametrize(
    ("dtype", "count", "doubled"),
    [
        (np.float16, 8, True),
        (ml_dtypes.bfloat16, 8, True),
        (np.int8, 16, False),
        (np.uint16, 3, False),
        (np.int64, 2, False),
    ],
)
def test_vector_accesses_move_and_convert_every_element(gpu, dtype, count, doubled):
    x = RANDOM.uniform(-60, 60, 32 * count).astype(np.float32 if doubled else np.int64).astype(dtype)
    y = np.zeros_like(x)
    through_shared.launch(x, y, grid=1, device=gpu, count=count, doubled=doubled)
    np.testing.assert_array_equal(y, x.reshape(32, count)[::-1].ravel() * dtype(1 + doubled))


@pytest.mark.parametrize(
    ("target", "wanted"),
    [
        ("sm_75", ["ld.global.nc.L1::no_allocate.v4.u32", "st.global.cs.v4.u32"]),
        ("sm_90a", ["ld.shared.v4.u32", "cvt.rn.bf16x2.f32"]),
        ("gfx90a", ["global_load_dwordx4", "ds_write_b128"]),
        ("gfx950", ["global_store_dwordx4", "v_cvt_pk_bf16_f32"]),
        ("gfx1100", ["global_load_dwordx4", "ds_read_b128"]),
    ],
)
def test_sixteen_bytes_take_one_instruction(target, wanted):
    x = np.zeros(256, ml_dtypes.bfloat16)
    module = through_shared.for_arguments(x, x, count=8, doubled=True).module(target)
    assert {each.opcode for each in module.instructions()} >= {*wanted}
    module.assemble()


@pytest.mark.parametrize("size", [4, 17])
def test_a_local_array_can_be_indexed_at_run_time(gpu, size):
    @lang.kernel(block=32)
    def counts(x: Tensor[s32, 2], out: Tensor[s32, 2]) -> None:
        seen = lang.local(s32, size)
        for value in x[lang.thread_id.x]:
            seen[value] += 1
        for at in range(size):
            out[lang.thread_id.x, at] = seen[at]

    x, out = RANDOM.integers(0, size, (32, 5), np.int32), np.zeros((32, size), np.int32)
    counts.launch(x, out, grid=1, device=gpu)
    np.testing.assert_array_equal(out, [np.bincount(row, minlength=size) for row in x])


@lang.kernel(block=lambda side: (side // 4, side // 4))
def product(a: Tensor[f32], b: Tensor[f32], c: Tensor[f32], *, side: int = 16) -> None:
    row, column, sums = 4 * lang.thread_id.y, 4 * lang.thread_id.x, lang.local(f32, (4, 4))
    for k in range(a.shape[1]):
        across = lang.load(b.at(k, column), 4)
        for i in range(4):
            left = a[row + i, k]
            for j in range(4):
                sums[i, j] = lang.fma(left, across[j], sums[i, j])
    for i in lang.unroll(4):
        lang.store(c.at(row + i, column), sums[i])


def test_loops_unroll_so_that_a_local_array_stays_in_registers(gpu):
    a, b = (RANDOM.integers(-9, 9, shape).astype(np.float32) for shape in ((16, 5), (5, 16)))
    c = np.zeros((16, 16), np.float32)
    product.launch(a, b, c, grid=1, device=gpu)
    np.testing.assert_array_equal(c, a @ b)
    module = product.module("sm_90a")
    assert len(module.instructions("fma")) == 16
    assert not module.instructions("selp")
    assert ".local" not in str(module)


def test_pointers_move_and_swap_in_loops(gpu):
    @lang.kernel(block=8)
    def smooth(x: Ptr[f32], steps: u32) -> None:
        t, now, then = lang.thread_id.x, lang.shared(f32, 8), lang.tensor(lang.shared(f32), 8)
        now[t] = x[t]
        for _ in range(steps):
            lang.barrier()
            then[t] = now[t] + now[(t + 1) % 8]
            now, then = then, now
            x += 8
            x[t] = now[t]

    x = np.zeros((4, 8), np.float32)
    x[0] = range(8)
    smooth.launch(x, 3, grid=1, shared=32, device=gpu)
    np.testing.assert_array_equal(x[1:], x[:-1] + np.roll(x[:-1], -1, axis=1))


@pytest.mark.parametrize("is_on_host", [True, False])
def test_a_constant_is_read_like_a_tensor(gpu, is_on_host):
    @lang.kernel(block=32)
    def convolve(x: Tensor[f32], taps: Constant[f32], y: Tensor[f32]) -> None:
        t = lang.thread_id.x
        y[t] = sum(x[t + k] * tap for k, tap in enumerate(taps)) + taps[t % len(taps)]

    x, taps, y = np.arange(34, dtype=np.float32), np.float32([1, -2, 4]), np.zeros(32, np.float32)
    convolve.launch(x, taps if is_on_host else gpu.from_numpy(taps), y, grid=1, device=gpu)
    np.testing.assert_array_equal(y, np.correlate(x, taps) + np.resize(taps, 32))


def test_constants_that_are_too_large_together_do_not_all_go_with_the_launch():
    @lang.kernel(block=32)
    def add(a: Constant[f32], b: Constant[f32], y: Tensor[f32]) -> None:
        t = lang.thread_id.x
        y[t] = a[t] + b[t + 768]

    a, y = np.arange(800, dtype=np.float32), np.zeros(32, np.float32)
    assert asmgen.check(add.for_arguments(a, -a, y).module("sm_80")) == []
    add.launch(a, -a, y, grid=1, device="sim:sm_80")
    np.testing.assert_array_equal(y, -768)


@pytest.mark.parametrize(
    "dtype",
    [
        s32,
        f32,
        f16,
        *[
            pytest.param(each, marks=pytest.mark.hardware)
            for each in (lang.u8, lang.u64, lang.f64, lang.bf16)
        ],
    ],
    ids=str,
)
def test_atomics_lose_no_update(gpu, dtype):
    updates = {lang.atomic_add: np.add, lang.atomic_min: np.minimum, lang.atomic_max: np.maximum}
    if not dtype.is_float:
        updates |= {lang.atomic_and: np.bitwise_and, lang.atomic_xor: np.bitwise_xor}

    @lang.kernel(block=8)
    def update(x: Tensor, out: Tensor) -> None:
        t, near = lang.thread_id.x, lang.shared(dtype, (len(updates), 4))
        for row, atomic in enumerate(updates):
            if t < 4:
                near[row, t] = 7
            lang.barrier()
            atomic(out, (0, row, t % 4), x[t])
            atomic(near, (row, t % 4), x[t])
            lang.barrier()
            if t < 4:
                out[1, row, t] = near[row, t]

    x, out = RANDOM.integers(1, 15, 8).astype(dtype.numpy), np.full((2, len(updates), 4), 7, dtype.numpy)
    update.launch(x, out, grid=1, device=gpu)
    expected = [op(op(x[:4], x[4:]), x.dtype.type(7)) for op in updates.values()]
    np.testing.assert_array_equal(out, [expected, expected])


def test_atomics_give_what_they_replaced(gpu):
    @lang.kernel(block=32)
    def take(cells: Tensor[s32], out: Tensor[s32, 2]) -> None:
        t = lang.thread_id.x
        out[0, t] = lang.atomic_add(cells, 0, 1)
        out[1, t] = lang.atomic_exchange(cells, 1, t + 1)
        out[2, t] = lang.atomic_cas(cells, 2, 0, t + 1)

    cells, out = np.zeros(3, np.int32), np.zeros((3, 32), np.int32)
    take.launch(cells, out, grid=1, device=gpu)
    assert sorted(out[0]) == list(range(32))
    assert sorted([*out[1], cells[1]]) == list(range(33))
    assert sorted(out[2]) == [0] + [cells[2]] * 31


@pytest.mark.parametrize(("dtype", "count"), [(ml_dtypes.bfloat16, 8), (np.int8, 1), (np.float64, 2)])
def test_a_load_reads_nothing_where_its_condition_fails(gpu, dtype, count):
    @lang.kernel(block=8)
    def padded(x: Tensor, out: Tensor) -> None:
        start = lang.thread_id.x * count
        lang.store(out.at(start), lang.load(x.at(start), count, where=start < len(x), fill=-7))

    x, out = RANDOM.integers(-99, 99, 3 * count).astype(dtype), np.zeros(8 * count, dtype)
    padded.launch(x, out, grid=1, device=gpu)
    np.testing.assert_array_equal(out, np.pad(x, (0, 5 * count), constant_values=-7))
