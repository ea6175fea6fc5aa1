import numpy as np
import pytest

from asmgen import ptx
from asmgen.ptx import Ptr, f32, s32, tid, u32, u64
from asmgen.ptx.ops import bar, ld
from tests.mistakes import blamed


@ptx.kernel(block=64)
def reverse(data: Ptr[u32], *, padding: int):
    ptx.shared(u32, padding)
    staging, own = ptx.shared(u32, 64), ptx.local(u32, 4)
    own[tid.x % 4] = data[tid.x]
    (staging + 63 - tid.x)[0] = own[tid.x % 4]
    bar.sync(0)
    (data + 64)[tid.x.to(s32) - 64] = staging.generic()[tid.x.to(u64)]


def test_shared_memory_past_the_static_limit_becomes_dynamic():
    small, large = (reverse.module("sm_90", padding=padding) for padding in (16, 20_000))
    assert small.signatures["reverse"].dynamic_shared == 0
    assert large.signatures["reverse"].dynamic_shared == 80_000
    assert large.assemble().resources["reverse"].shared <= 48 * 1024


@pytest.mark.parametrize("padding", [16, 12_288, 15_000])
def test_pointers_reach_every_space(device, padding):
    data = np.arange(64, dtype=np.uint32)
    reverse.launch(data, grid=1, device=device, padding=padding)
    assert data.tolist() == list(range(64))[::-1]


def test_a_constant_index_goes_into_the_address():
    with ptx.Builder("sm_80") as builder:
        x = ptx.param(Ptr[f32])
        (x + 5)[-2]
    assert str(builder.instructions()[-1]) == "ld.global.f32 %f0, [%x+12];"


def test_a_pointer_made_from_a_variable_does_not_follow_it(device):
    @ptx.kernel(block=1)
    def kernel(out: Ptr[u32]):
        cursor = ptx.var(out)
        second = cursor + 1
        cursor += 2
        second[0], cursor[0] = 1, 2

    out = np.zeros(4, np.uint32)
    kernel.launch(out, grid=1, device=device)
    assert out.tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("wrong", "code", "words"),
    [
        (lambda x: ld.shared.f32(x), "operand-type", "pointer to global memory"),  # here
        (lambda _: ld.global_.f32(ptx.shared(f32, 4)), "operand-type", "pointer to shared memory"),  # here
        (lambda _: ptx.shared(f32, 4)[4], "out-of-bounds", "element 4 is outside an array of 4"),  # here
        (lambda x: x + 0.5, "operand-type", "whole number"),  # here
        (lambda x: x + x, "operand-type", "whole number"),  # here
        (lambda x: x * 2, "operand-type", ".address"),  # here
        (lambda x: x.__setitem__(0, tid.x), "operand-type", ".to(f32)"),  # here
        (lambda _: ptx.shared(f32, 60_000), "shared-memory", "232448"),  # here
        (lambda _: [ptx.shared(f32), ptx.shared(f32)], "shared-memory", "no shape"),  # here
        (lambda _: ptx.shared(f32, 0), "shape", "positive"),  # here
        (lambda _: ptx.shared(f32, 4, align=24), "shape", "power of two"),  # here
    ],
)
def test_a_misused_pointer_or_array_is_refused(wrong, code, words):
    def kernel(x: Ptr[f32]):
        wrong(x)

    blamed(kernel, code, words)
