"""What compilers and the vendor's libraries emit, and what a launch leaves behind."""

import gc
import warnings
import weakref

import numpy as np
import pytest

from asmgen import Device, KernelFault, KernelWarning, LaunchError, ptx, sim
from asmgen.sim.ptx.spaces import Spaces
from tests.sim.sketches import Sketch

pytestmark = pytest.mark.filterwarnings("error::asmgen.KernelWarning")


def fault(sketch, **options):
    with pytest.raises(KernelFault) as caught:
        sketch.run(**options)
    return caught.value.diagnostics[0]


GRID_BARRIER = Sketch(
    """
st.global.u32 [%own], %r0;
mov.u32 %r1, %envreg1;
mov.u32 %r2, %envreg2;
mov.b64 %d0, {%r2, %r1};
bar.sync 0;
@!%first bra PASSED;
red.release.gpu.add.u32 [%d0+4], 1;
W: ld.acquire.gpu.u32 %r3, [%d0+4];
setp.lt.u32 %p0, %r3, 3;
@%p0 bra W;
PASSED:
bar.sync 0;
ld.global.u32 %r4, [%out+380];
mad.wide.u32 %d1, %r0, 4, %in;
st.global.u32 [%d1], %r4;
""",
    block=32,
    grid=3,
)


def test_each_cooperative_launch_gets_a_zeroed_workspace():
    for _ in range(2):
        assert GRID_BARRIER.run(cooperative=True) == list(range(96))
    assert fault(GRID_BARRIER).code == "out-of-bounds"


def test_a_cooperative_grid_must_fit_on_the_device():
    with pytest.raises(LaunchError, match="resident"):
        GRID_BARRIER._replace(grid=10_000).run(cooperative=True)


@pytest.mark.parametrize(("cluster", "clusters"), [(1, 8), (3, 2), (8, 1), (16, 1)])
def test_a_cluster_of_any_size_is_resident(cluster, clusters):
    with ptx.Builder("sm_90a", "idle", block=128) as builder:
        ptx.ops.ret()
    kernel = Device("sim:sm_90a").load(builder.module())["idle"]
    assert kernel.resident_clusters(shared=160 * 1024, cluster=cluster) == clusters


def test_the_reserved_shared_memory_is_open_only_to_a_kernel_that_asks_for_it():
    sketch = Sketch("""
mov.u32 %r0, %reserved_smem_offset_1; // where
red.shared.add.u32 [%r0], 1;
bar.sync 0;
ld.shared.u32 %r1, [%r0];
st.global.u32 [%own], %r1;
""")
    assert sketch.run() == [64] * 64
    assert fault(sketch.changed("where", "%reserved_smem_offset_1", "256")).code == "out-of-bounds"


LAST_BLOCK = Sketch(
    """
st.global.u32 [%own], %r0; // write
fence.acq_rel.gpu; // release
bar.sync 0; // gather
@%first atom.global.add.u32 %r1, [%in], 1;
setp.eq.and.u32 %p0, %r1, 2, %first;
bar.red.or.pred %p0, 0, %p0;
@!%p0 ret;
fence.acq_rel.gpu; // acquire
mad.wide.u32 %d0, %t, 4, %out;
ld.global.u32 %r2, [%d0]; // read
ld.global.u32 %r3, [%d0+256]; // read
add.u32 %r2, %r2, %r3;
st.global.u32 [%d0], %r2;
""",
    grid=3,
)


def test_one_thread_may_signal_for_a_block_whose_threads_all_fence(device):
    assert LAST_BLOCK.run(device)[:64] == [2 * t + 64 for t in range(64)]


@pytest.mark.parametrize(
    "change", [("release",), ("gather",), ("acquire",), ("release", "gpu", "cta"), ("acquire", "gpu", "cta")]
)
def test_but_each_fence_and_barrier_of_that_is_needed(change):
    found = fault(broken := LAST_BLOCK.changed(*change))
    assert (found.code, broken.tags(found)) == ("race", {"write", "read"})


SWAP_LOOP = Sketch("""
@%first st.shared.u32 [tile], 0;
bar.sync 0;
ld.shared.u32 %r1, [tile]; // guess
AGAIN:
add.u32 %r2, %r1, %t;
atom.shared.cas.b32 %r3, [tile], %r1, %r2; // swap
setp.ne.u32 %p0, %r3, %r1;
mov.u32 %r1, %r3;
@%p0 bra AGAIN;
bar.sync 0; // barrier
ld.shared.u32 %r4, [tile]; // result
st.global.u32 [%own], %r4;
""")


def test_a_compare_and_swap_loop_may_start_from_a_plain_load_but_its_result_needs_a_barrier(device):
    assert SWAP_LOOP.run(device) == [sum(range(64))] * 64
    found = fault(broken := SWAP_LOOP.changed("barrier"))
    assert (found.code, broken.tags(found)) == ("race", {"swap", "result"})


def test_an_initialiser_may_take_a_generic_address_byte_by_byte(device):
    parts = ", ".join(f"{0xFF << 8 * byte:#x}(generic(table)+4)" for byte in range(8))
    sketch = Sketch(
        "ld.global.u64 %d0, [packed]; ld.u32 %r0, [%d0]; st.global.u32 [%own], %r0;",
        outside=f".const .u32 table[2] = {{5, 6}};\n.global .align 8 .u8 packed[8] = {{{parts}}};",
    )
    assert sketch.run(device) == [6] * 64


def test_a_debug_build_may_copy_padding_between_locals():
    sketch = Sketch("""
.local .align 4 .b8 frame[8];
cvta.local.u64 %d0, frame;
ld.u32 %r0, [%d0]; // copy
st.u32 [%d0+4], %r0;
""")
    sketch.run()
    assert (
        fault(sketch.changed("copy", "ld.u32 %r0, [%d0]", "ld.local.u32 %r0, [frame]")).code
        == "uninitialized"
    )


def test_reads_of_unwritten_memory_can_be_allowed_while_races_are_still_found():
    sketch = Sketch("ld.shared.u32 %r0, [%mine+4];\nst.shared.u32 [%mine+1024], %t; // write")
    assert "allow_unwritten" in str(fault(sketch))
    with sim.allow_unwritten():
        sketch.run()
        assert fault(sketch.changed("write", "+1024", "")).code == "race"


def test_recursion_has_room_for_as_many_small_frames_as_a_gpu_has():
    sketch = Sketch(
        "call (%r0), depth, (60); st.global.u32 [%own], %r0;",
        outside="""
.func (.reg .b32 sum) depth(.reg .b32 n) {
.local .b32 kept;
.reg .pred more;
st.local.u32 [kept], n;
mov.u32 sum, 0;
setp.ne.u32 more, n, 0;
sub.u32 n, n, 1;
@more call (sum), depth, (n);
ld.local.u32 n, [kept];
add.u32 sum, sum, n;
ret;
}""",
    )
    assert sketch.run() == [sum(range(61))] * 64


BYPASS = Sketch("""
setp.ge.u32 %p0, %t, 40;
@%p0 bra AFTER; // branch
bar.sync 0; // barrier
AFTER:
st.global.u32 [%own], %t; // after
ret;
OUT:
st.global.u32 [%own], 0;
""")


def test_a_barrier_that_part_of_a_warp_goes_round_is_warned_of_at_the_line_of_the_launch():
    with pytest.warns(KernelWarning) as caught:
        BYPASS.run()
    (found,) = caught[0].message.diagnostics
    assert (found.code, BYPASS.tags(found)) == ("divergence", {"barrier", "after"})
    assert caught[0].filename.endswith("sketches.py")


def test_lanes_that_leave_by_a_way_of_their_own_are_not():
    assert BYPASS.changed("branch", "AFTER", "OUT").run() == [*range(40), *[0] * 24]


def test_a_counted_barrier_names_the_exit_of_those_that_it_counts_on():
    sketch = Sketch("setp.ge.u32 %p0, %t, 32;\n@%p0 ret; // leave\nbar.sync 1, 64; // barrier")
    found = fault(sketch)
    assert (found.code, sketch.tags(found)) == ("deadlock", {"leave", "barrier"})


TIME_OUT = Sketch("""
mov.u32 %r1, 0;
setp.ge.u32 %p0, %t, 32;
@%p0 bra DONE;
W: mul.wide.u32 %d0, %r1, 0; // stride
and.b64 %d0, %d0, 4095;
add.u64 %d0, %d0, %out;
ld.acquire.gpu.u32 %r0, [%d0]; // poll
add.u32 %r1, %r1, 1;
setp.lt.u32 %p1, %r1, 2000000000; // limit
setp.eq.and.u32 %p1, %r0, 0, %p1;
@%p1 bra W;
DONE:
bar.sync 0; // barrier
""")


def test_a_poll_with_a_distant_time_out_ends_early_with_who_waits_for_what():
    with sim.step_budget(20_000):
        found = fault(TIME_OUT)
        assert (found.code, TIME_OUT.tags(found)) == ("deadlock", {"poll", "barrier"})
        assert "polls byte 0 of the array taken" in str(found)
        TIME_OUT.changed("limit", "2000000000", "100").run()


def test_a_loop_that_reads_new_places_works_until_its_budget_ends():
    with sim.step_budget(3000):
        found = fault(TIME_OUT.changed("stride", ", 0;", ", 4;"))
    assert found.code == "step-budget"
    assert "barrier 0 has 32 of the 64" in str(found)


def test_an_unwritten_register_is_warned_of_and_holds_junk():
    sketch = Sketch("add.u32 %r5, %r5, 1; // add\nst.global.u32 [%own], %r5;")
    with pytest.warns(KernelWarning, match="%r5 is read before"):
        assert sketch.run() == [0xCDCDCDCE] * 64
    with warnings.catch_warnings(action="error"):
        assert sketch.run(Device("sim:sm_90a", check=False)) == [1] * 64


def test_a_fault_leaves_the_hosts_arrays_alone_and_the_device_usable():
    sketch = Sketch("st.global.u32 [%own], 7;\ntrap; // trap")
    given, out = np.ones((2, 64), np.uint32)
    with pytest.raises(KernelFault):
        Device("sim:sm_90a").load(ptx.parse(sketch.text))["k"].launch(given, out, grid=1, block=64)
    assert out.tolist() == [1] * 64
    assert sketch.changed("trap").run() == [7] * 64


def test_a_batchs_memory_is_freed_without_the_collector(monkeypatch):
    regions, make = [], Spaces.__init__

    def record(spaces, *arguments):
        make(spaces, *arguments)
        regions.append(weakref.ref(spaces.shared))

    monkeypatch.setattr(Spaces, "__init__", record)
    gc.disable()
    try:
        SWAP_LOOP.run()
        assert [region() for region in regions] == [None]
    finally:
        gc.enable()
