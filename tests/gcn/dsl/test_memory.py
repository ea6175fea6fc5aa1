import itertools
import re
import shutil
import subprocess

import numpy as np
import pytest

from asmgen import gcn
from asmgen.gcn import f32, s32, u32, u64
from asmgen.gcn.ops import buffer_load_dword, ds_add_rtn_u32, ds_read2_b32, global_atomic_add
from tests.gcn.dsl.running import MACHINES, TARGETS, judged, numbers, on_each_machine, run

SCOPES = {"workgroup": "workgroup", "agent": "agent", "system": ""}
ORDERS = ("acquire", "release", "acq_rel")


@on_each_machine
def test_every_way_to_an_address_reaches_the_same_element(machine):
    x = numbers("uint32", 4096)
    ways = [
        lambda p, item, n: p + item + n,
        lambda p, item, n: p + n + item,
        lambda p, item, n: p + (item + n),
        lambda p, item, n: p + item + item - item + n,
        lambda p, item, n: p + item + (n + 3000) - 3000,
        lambda p, item, n: p + 2000 + (item.to(s32) - 2000) + n.to(u64),
        lambda p, item, n: p + item + (item + n).to(u64) - item,
        lambda p, item, n: (p.cast(gcn.u8) + item * 4).cast(u32) + n,
        lambda p, item, n: gcn.pointer((p + item + 7).address, u32) + n - 7,
    ]
    got = np.zeros((len(ways) + 2, 64), np.uint32)

    def body(x, out, n):
        item, cursor = gcn.workitem_id.x, gcn.var(out, file="s")
        for way in ways:
            cursor[item] = way(x, item, n)[0]
            cursor += 64
        moving = gcn.var(x + item)
        kept = moving + 40
        for _ in gcn.loop(n):
            moving += 1
        cursor[item], cursor[item + 64] = moving[0], kept[0]

    run(machine, body, x, got, np.uint32(40))
    np.testing.assert_array_equal(got, np.tile(x[40:104], (len(got), 1)))


@pytest.mark.parametrize(
    ("dtype", "count"),
    [("int8", 1), ("uint8", 4), ("int16", 1), ("float16", 1), ("float16", 6), ("float32", 7), ("float64", 3)],
)
def test_elements_of_any_size_pass_through_static_and_dynamic_lds(dtype, count):
    x = numbers(dtype, 128 * count).reshape(128, count)
    got = np.zeros_like(x)

    def body(x, out):
        start = gcn.workitem_id.x * count
        gcn.shared(gcn.u8, 3)
        first, second = gcn.shared(x.element, (128, count)), gcn.shared(x.element)
        first[start] = (x + start).load(count)
        gcn.barrier()
        second[start] = (first + 127 * count - start).load(count)
        out[start] = (second + start).load(count)

    run(MACHINES[count % 2], body, x, got, block=128, shared=x.nbytes)
    np.testing.assert_array_equal(got, x[::-1])


def test_narrow_parameters_and_elements_keep_their_sign():
    def body(small, x, half, out, tiny, wide):
        out[0] = [small, x[0], tiny.to(s32), half.to(s32), wide.to(s32), -1]
        out.cast(gcn.f16)[12] = [half, 2.0, -half, half + half]

    got = np.zeros(8, np.int32)
    values = np.int8(-5), np.array([-300], np.int16), np.float16(-7.5), got, np.uint16(60000), np.float64(9.9)
    run(MACHINES[0], body, *values, block=1)
    assert got[:6].tolist() == [-5, -300, 60000, -7, 9, -1]
    assert got[6:].view(np.float16).tolist() == [-7.5, 2, 7.5, -15]


def test_tuples_are_indexed_sliced_and_assigned_over_themselves():
    def body(x, out):
        row = gcn.var(x.load(4), file="a")
        row[1:4] = row[0:3]
        row[0] += 100
        row[2:].set([7, row[3]], pred=gcn.workitem_id.x == 1)
        out[gcn.workitem_id.x * 4] = row

    got = np.zeros((2, 4), np.float32)
    run(MACHINES[0], body, np.arange(1, 5, dtype=np.float32), got, block=2)
    assert got.tolist() == [[101, 1, 2, 3], [101, 1, 7, 3]]


@pytest.mark.parametrize("target", TARGETS)
def test_any_instruction_can_use_a_pointer_or_a_buffer(target):
    @gcn.kernel(block=64)
    def counts(x: gcn.Ptr[f32], out: gcn.Ptr[u32], n: u32):
        item, table = gcn.workitem_id.x, gcn.shared(u32, 128)
        value = buffer_load_dword(item * 4, gcn.buffer(x, n), 0, offen=True)
        before = (table + item + 3).access(ds_add_rtn_u32, value)
        pair = (table + 5).access(ds_read2_b32, offset1=9)
        (out + item + 2).access(global_atomic_add, before + pair[0] + pair[1])

    text = str(judged(counts.module(target)))
    assert re.search(r"ds_add_rtn_u32 .* offset:12\n", text)
    assert re.search(r"global_atomic_add v\d+, v\d+, s\[.*\] offset:8\n", text)


def clangs_fences(target):
    """What stands for each fence, with a load, a store and an LDS access in flight before it."""
    clang = shutil.which("clang-22") or pytest.skip("the judge is clang-22")
    source = "".join(
        f"""kernel void k{index}(global int *p, local int *l) {{
            int i = __builtin_amdgcn_workitem_id_x();
            p[i] = i; l[i] = i;
            int x = p[i * i + 64];
            __asm volatile("; from"); __builtin_amdgcn_fence(__ATOMIC_{order.upper()}, "{SCOPES[scope]}");
            __asm volatile("; to");
            p[i + 1] = x;
        }}"""
        for index, (scope, order) in enumerate(itertools.product(SCOPES, ORDERS))
    )
    options = f"-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu={target} -nogpulib -O3 -S -o - -".split()
    text = subprocess.run([clang, *options], input=source, capture_output=True, text=True, check=True).stdout
    return [gcn.parse(found, target) for found in re.findall(r"^k\d+:.*?; from(.*?); to", text, re.M | re.S)]


@pytest.mark.parametrize("target", TARGETS)
def test_fences_are_those_that_clang_emits(target):
    for (scope, order), theirs in zip(itertools.product(SCOPES, ORDERS), clangs_fences(target), strict=True):
        with gcn.Builder(target, passes=False) as builder:
            gcn.fence(scope, order)
        ours, expected = (
            [str(gcn.resolve(each)) for each in module.instructions()]
            for module in (builder.module(), theirs)
        )
        assert ours == expected, (scope, order)
