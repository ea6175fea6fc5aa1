"""Each kernel is right with its synchronisation, and is blamed at the marked lines without it."""

import functools
import linecache

import numpy as np
import pytest

from asmgen import Device, KernelFault, lang, ptx
from asmgen.ptx import Ptr, ctaid, f16, laneid, loop, nctaid, special, tid, u8, u32, u64, when
from asmgen.ptx.ops import atom, bar, barrier, fence, ld, mapa, red, ret, shfl, st, trap
from asmgen.runtime import repeatable


def run(kernel, *arguments, grid=1, **options):
    kernel.launch(*arguments, grid=grid, device="sim:sm_90a", **options)


def marks(locations):
    return {linecache.getline(each.file, each.line).partition("# ")[2].strip() for each in locations}


def fault(kernel, *arguments, **options):
    with pytest.raises(KernelFault) as caught:
        run(kernel, *arguments, **options)
    return caught.value.diagnostics[0]


def assert_race(kernel, *arguments, between=("first", "second"), **options):
    found = fault(kernel, *arguments, **options)
    assert found.code == "race", str(found)
    assert marks([found.location, *found.related_locations]) == set(between), str(found)
    return found


def zeros(count=256):
    return np.zeros(count, np.uint32)


@ptx.kernel(block=64)
def exchange(out: Ptr[u32], *, partner, sync, again=True):
    data = ptx.shared(u32, 64)
    data[tid.x] = tid.x  # first
    sync()
    out[tid.x] = data[tid.x ^ partner]  # second
    if again:
        bar.sync(0)
    data[tid.x] = 100  # third


def nothing():
    pass


def warp_sync():
    bar.warp.sync(-1)


def half_warp_sync():
    bar.warp.sync(0xFFFF << (laneid & 16))


def block_sync():
    bar.sync(0)


def counted_sync():
    barrier.sync(1 + tid.x // 32, 32)


@pytest.mark.parametrize(
    ("sync", "reach"),
    [(nothing, 0), (half_warp_sync, 8), (warp_sync, 16), (counted_sync, 16), (block_sync, 32)],
)
def test_a_barrier_orders_just_the_threads_that_it_gathers(sync, reach):
    out = zeros(64)
    run(exchange, out, partner=reach, sync=sync)
    assert out.tolist() == [thread ^ reach for thread in range(64)]
    if reach < 32:
        assert_race(exchange, out, partner=2 * reach or 1, sync=sync)


def test_a_write_must_also_wait_for_earlier_reads():
    found = assert_race(
        exchange, zeros(), partner=32, sync=block_sync, again=False, between=("second", "third")
    )
    assert "thread 0 of block 0 writes byte 0 of shared data" in found.message


@pytest.mark.parametrize("straggler", range(8))
def test_any_one_warp_of_many_readers_is_remembered(straggler):
    @ptx.kernel(block=256)
    def kernel(out: Ptr[u32]):
        flag = ptx.shared(u32, 1)
        flag[0] = 1
        bar.sync(0)
        out[tid.x] = flag[0]  # first
        with when(tid.x // 32 != straggler):
            bar.sync(1, 224)
            with when(tid.x == (straggler + 1) % 8 * 32):
                flag[0] = 2  # second

    assert_race(kernel, zeros())


def test_a_read_that_runs_before_its_write_is_still_a_race():
    @ptx.kernel(block=64)
    def kernel(out: Ptr[u32]):
        data = ptx.shared(u32, 1)
        with when(tid.x == 0):
            out[0] = data[0]  # first
        with when(tid.x == 63):
            data[0] = 1  # second

    assert_race(kernel, zeros())


def test_neighbouring_bytes_do_not_race_whatever_widths_came_before():
    @ptx.kernel(block=32)
    def kernel(out: Ptr[u32], *, spill):
        with when(tid.x < 2):
            st.global_.v4.u32(out + 4 * tid.x, [0] * 4)
        bar.sync(0)
        out.cast(u8)[tid.x] = tid.x.to(u8)  # first
        if spill:
            out.cast(f16)[tid.x // 2]  # second

    out = zeros(8)
    run(kernel, out, spill=False)
    assert out.view(np.uint8).tolist() == list(range(32))
    assert_race(kernel, out, spill=True)


def test_threads_may_write_one_value_to_one_place_but_not_two():
    @ptx.kernel(block=64)
    def kernel(out: Ptr[u32], scale: u32):
        out[0] = ctaid.x * scale + 7  # first

    run(kernel, zeros(), 0, grid=3)
    assert "blocks are not ordered" in assert_race(kernel, zeros(), 1, grid=3, between=["first"]).notes[0]


def test_blocks_that_never_run_together_still_race():
    @ptx.kernel(block=1024)
    def kernel(out: Ptr[u32]):
        with when((tid.x == 0) & (ctaid.x == 0)):
            out[0] = 1  # first
        with when((tid.x == 0) & (ctaid.x == nctaid.x - 1)):
            out[1] = out[0]  # second

    assert "of block 99" in assert_race(kernel, zeros(), grid=100).message


@ptx.kernel(block=32)
def message(data: Ptr[u32], flag: Ptr[u32], *, release, acquire, scope="gpu"):
    with when(ctaid.x == 1):
        data[tid.x] = tid.x + 5  # first
        bar.sync(0)
        with when(tid.x == 0):
            if release == "fence":
                fence.acq_rel[scope]()
            st["release" if release == "own" else "relaxed"].gpu.global_.u32(flag, 1)
    with ptx.otherwise():
        for _ in loop():
            ptx.break_(ld["acquire" if acquire == "own" else "relaxed"].gpu.global_.u32(flag) == 1)
        if acquire == "fence":
            fence.acq_rel[scope]()
        data[32 + tid.x] = data[31 - tid.x]  # second


@pytest.mark.parametrize("release", ["own", "fence"])
@pytest.mark.parametrize("acquire", ["own", "fence"])
def test_a_flag_passes_data_between_blocks(device, release, acquire):
    data = zeros(64)
    message.launch(data, zeros(1), grid=2, device=device, release=release, acquire=acquire)
    assert data[32:].tolist() == list(range(36, 4, -1))


@pytest.mark.parametrize(
    ("release", "acquire", "scope"),
    [(None, "own", "gpu"), ("own", None, "gpu"), ("fence", "own", "cta"), ("own", "fence", "cta")],
)
def test_a_flag_without_its_ordering_passes_nothing(release, acquire, scope):
    assert_race(message, zeros(), zeros(1), grid=2, release=release, acquire=acquire, scope=scope)


def test_the_last_block_to_count_itself_sees_what_all_wrote(device):
    @ptx.kernel(block=32)
    def kernel(parts: Ptr[u32], count: Ptr[u32]):
        with when(tid.x == 0):
            parts[ctaid.x] = ctaid.x
            fence.acq_rel.gpu()
            with when(atom.global_.inc.u32(count, nctaid.x) == nctaid.x - 1):
                fence.acq_rel.gpu()
                total = ptx.var(u32, 0)
                for block in loop(nctaid.x):
                    total += parts[block]
                parts[0] = total

    parts = zeros(50)
    kernel.launch(parts, zeros(1), grid=50, device=device)
    assert parts[0] == sum(range(50))


def test_a_lock_among_the_lanes_of_a_warp_makes_progress(device):
    @ptx.kernel(block=40)
    def kernel(lock: Ptr[u32], total: Ptr[u32]):
        for _ in loop():
            ptx.break_(atom.acquire.gpu.global_.cas.b32(lock, 0, 1) == 0)
        total[0] = total[0] + tid.x
        atom.release.gpu.global_.exch.b32(lock, 0)

    total = zeros(1)
    kernel.launch(zeros(1), total, grid=2, device=device)
    assert total[0] == 2 * sum(range(40))


def test_atomics_race_with_plain_accesses_and_beyond_their_scope():
    @ptx.kernel(block=64)
    def kernel(out: Ptr[u32], *, scope, peek):
        red[scope].global_.add.u32(out, 1)  # first
        if peek:
            with when(tid.x == 63):
                out[1] = out[0]  # second

    out = zeros()
    run(kernel, out, grid=2, scope="gpu", peek=False)
    assert out[0] == 128
    assert_race(kernel, out, scope="gpu", peek=True)
    assert "scopes" in assert_race(kernel, out, grid=2, scope="cta", peek=False, between=["first"]).notes[0]


@ptx.kernel(block=32, cluster=2)
def neighbours(out: Ptr[u32], *, before, after):
    def sync():
        barrier.cluster.arrive()
        barrier.cluster.wait()

    data = ptx.shared(u32, 32)
    data[tid.x] = ctaid.x  # first
    sync() if before else bar.sync(0)
    theirs = mapa.shared__cluster.u32(data + tid.x, special.cluster_ctarank ^ 1)
    out[ctaid.x * 32 + tid.x] = ld.shared__cluster.u32(theirs)  # second
    if after:
        sync()


def test_a_cluster_shares_memory_between_two_of_its_barriers():
    out = zeros(128)
    run(neighbours, out, grid=4, before=True, after=True)
    assert out[::32].tolist() == [1, 0, 3, 2]
    assert_race(neighbours, out, grid=4, before=False, after=True)
    found = fault(neighbours, out, grid=4, before=True, after=False)
    assert (found.code, marks([found.location])) == ("early-exit", {"second"})


def test_checks_can_be_turned_off():
    out = zeros(64)
    exchange.launch(out, grid=1, device=Device("sim:sm_90a", check=False), partner=32, sync=nothing)
    assert out[0] == 32


@pytest.mark.parametrize("target", ["sm_90a", "gfx942"])
@pytest.mark.parametrize("is_loaded", [False, True])
def test_checks_can_be_turned_off_for_one_launch(target, is_loaded):
    @lang.kernel(block=64)
    def racy_and_overrunning(out: lang.Ptr[u32]):
        out[0] = 7
        out[lang.thread_id.x + 1] = out[0]

    device, out = Device(f"sim:{target}"), zeros(64)
    if is_loaded:
        launch = device.load(racy_and_overrunning.module(target))["racy_and_overrunning"][1]
    else:
        launch = functools.partial(racy_and_overrunning[1], device=device)
    launch(out, check=False)
    assert out.tolist() == [7] * 64
    with pytest.raises(KernelFault):
        launch(out)


def test_a_repeated_call_keeps_its_checks_off():
    @repeatable
    def races(out):
        exchange[1](out, partner=32, sync=nothing, check=False)
        return out

    out = Device("sim:sm_90a").from_numpy(zeros(64))
    assert [races(out).to_numpy()[0] for _ in range(3)] == [32] * 3


def spins_for_ever(out):
    for _ in loop():
        ptx.break_(ld.volatile.global_.u32(out) == 1)  # here


def parts_a_warp(_):
    with when(tid.x % 2 == 0):
        bar.sync(0)  # here
    with ptx.otherwise():
        bar.sync(0)  # here


def waits_for_absent_lanes(_):
    with when(tid.x < 16):
        shfl.sync.idx.b32(1, 0, 31, -1)  # here
    bar.sync(0)


def waits_at_two_barriers(_):
    bar.sync(tid.x // 32)  # here


def counts_a_warp_that_has_exited(_):
    ret(pred=tid.x >= 32)
    bar.sync(1, 64)  # here


def disagrees_on_the_count(_):
    bar.sync(1, 64 + tid.x // 32 * 32)  # here


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (spins_for_ever, "deadlock", "loop"),
        (parts_a_warp, "divergence", "only 16 of its threads"),
        (waits_for_absent_lanes, "divergence", "0xffffffff"),
        (waits_at_two_barriers, "deadlock", "32 of the 64"),
        (counts_a_warp_that_has_exited, "deadlock", "32 of the 64"),
        (disagrees_on_the_count, "barrier-count", "96"),
        (lambda _: shfl.sync.idx.b32(1, 0, 31, 1), "member-mask", "leaves it out"),  # here
        (lambda out: out[tid.x + 200], "out-of-bounds", "byte 1024 of the array out, which has 1024"),  # here
        (lambda out: (out - 1)[tid.x], "out-of-bounds", "byte -4 of the array out"),  # here
        (lambda _: ld.global_.u32(ptx.var(u64, 0)), "out-of-bounds", "no array"),  # here
        (lambda _: ptx.shared(u32, 8)[tid.x % 9], "out-of-bounds", "which has 32"),  # here
        (lambda _: ptx.local(u32, 4)[tid.x % 5], "out-of-bounds", "which has 16"),  # here
        (lambda out: ld.global_.v2.u32(out + 1), "misaligned", "multiple of 8"),  # here
        (lambda _: ptx.shared(u32, 64)[tid.x], "uninitialized", "nothing has written"),  # here
        (lambda _: ptx.local(u32, 4)[1], "uninitialized", "nothing has written"),  # here
        (lambda _: trap(pred=tid.x == 7), "trap", "thread 7"),  # here
    ],
)
def test_a_fault_is_blamed_at_its_line(body, code, words):
    @ptx.kernel(block=64)
    def kernel(out: Ptr[u32]):
        body(out)

    found = fault(kernel, zeros())
    assert (found.code, marks([found.location])) == (code, {"here"}), str(found)
    assert words in str(found)


def test_threads_that_have_exited_are_not_waited_for(device):
    @ptx.kernel(block=96)
    def kernel(out: Ptr[u32]):
        data = ptx.shared(u32, 96)
        ret(pred=tid.x >= 40)
        data[tid.x] = tid.x
        bar.sync(0)
        out[tid.x] = data[39 - tid.x]

    out = zeros(40)
    kernel.launch(out, grid=1, device=device)
    assert out.tolist() == list(range(40))[::-1]
