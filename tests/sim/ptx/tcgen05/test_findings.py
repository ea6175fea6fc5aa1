"""Mistakes with tensor memory, each planted in a kernel that is right, and blamed at its lines."""

import re

import numpy as np
import pytest

from asmgen import KernelFault, KernelWarning, TensorMap, ptx
from tests.sim.sketches import Sketch

pytestmark = pytest.mark.filterwarnings("error::asmgen.KernelWarning")

# The pair multiplies zeros twice into the same columns, and reads them each time.
PAIR = Sketch(
    """
setp.lt.u32 %p0, %t, 32; // warp
mov.u32 %r1, %cluster_ctarank; setp.eq.and.u32 %p1, %r1, 0, %first; mov.b16 %h, 3;
mad.lo.u32 %r7, %t, 16, %base; st.shared.v4.b32 [%r7], {0, 0, 0, 0};
fence.proxy.async.shared::cta; // proxy
@%first mbarrier.init.shared.b64 [bars], 1;
@%p0 tcgen05.alloc.cta_group::2.sync.aligned.shared::cta.b32 [bars+8], 32; // alloc
@%p0 tcgen05.relinquish_alloc_permit.cta_group::2.sync.aligned; // relinquish
barrier.cluster.arrive; barrier.cluster.wait; // published
ld.shared.u32 %r2, [bars+8];
and.b32 %r3, %t, 96; // quarter
mad.lo.u32 %r3, %r3, 65536, %r2;
bfe.u32 %r4, %base, 4, 14; cvt.u64.u32 %d0, %r4; or.b64 %d0, %d0, 0x400000080000;
mov.u32 %r5, 0;
AGAIN:
@%p1 tcgen05.mma.cta_group::2.kind::f16 [%r2], %d0, %d0, 0x10040010, 0; // mma
@%p1 tcgen05.commit.cta_group::2.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64
    [bars], %h;
WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [bars], %r5; @!%p2 bra WAIT; // done
tcgen05.fence::after_thread_sync; // after
tcgen05.ld.sync.aligned.32x32b.x1.b32 {%r6}, [%r3]; // ld
tcgen05.wait::ld.sync.aligned; // read
tcgen05.fence::before_thread_sync; // before
barrier.cluster.arrive; barrier.cluster.wait; // handed
tcgen05.fence::after_thread_sync; // again
add.u32 %r5, %r5, 1; setp.lt.u32 %p3, %r5, 2; @%p3 bra AGAIN; // loop
@%p0 tcgen05.dealloc.cta_group::2.sync.aligned.b32 %r2, 32; // dealloc
st.global.u32 [%own], %r6; // end
""",
    block=128,
    grid=2,
    directives=".reqnctapercluster 2",
    target="sm_100a",
)
ONCE = PAIR.changed("loop")
UNFENCED = PAIR.changed("after").changed("before").changed("again")
BLOCK_BARRIER = ("barrier.cluster.arrive; barrier.cluster.wait", "bar.sync 0")
ALLOCATION = "@%p0 tcgen05.alloc.cta_group::2.sync.aligned.shared::cta.b32 [bars+16], {}; // more\n"
IDLE = PAIR._replace(body=re.sub(r"(?s)AGAIN:.*// loop", "mov.b32 %r6, 0;", PAIR.body))
RELAXED = ("arrive", "arrive.relaxed")

# The first thread copies a tile to tensor memory, and tells another, which shifts it, as the manual does.
RELAY = Sketch(
    """
setp.lt.u32 %p0, %t, 32; setp.eq.u32 %p1, %t, 32;
mad.lo.u32 %r7, %t, 16, %base; st.shared.v4.b32 [%r7], {0, 0, 0, 0}; fence.proxy.async;
@%first mbarrier.init.shared.b64 [bars], 1; @%first mbarrier.init.shared.b64 [bars+8], 1;
@%first st.shared.u32 [bars+24], 0;
@%p0 tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [bars+16], 32; // alloc
bar.sync 0; // published
@!%p0 tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned; // relinquish
ld.shared.u32 %r2, [bars+16];
bfe.u32 %r4, %base, 4, 14; cvt.u64.u32 %d0, %r4; or.b64 %d0, %d0, 0x400000080000;
@%first tcgen05.cp.cta_group::1.128x256b [%r2], %d0; // cp
@%first st.shared.u32 [bars+28], 0; // store
tcgen05.fence::before_thread_sync; // before
@%first mbarrier.arrive.relaxed.cluster.shared.b64 _, [bars]; // tell
HEAR: mbarrier.try_wait.parity.relaxed.cluster.shared.b64 %p2, [bars], 0; @!%p2 bra HEAR; // hear
tcgen05.fence::after_thread_sync; // after
@%p1 tcgen05.shift.cta_group::1.down [%r2]; // shift
@%p1 tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [bars+8];
WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [bars+8], 0; @!%p2 bra WAIT;
@%p0 tcgen05.dealloc.cta_group::1.sync.aligned.b32 %r2, 32;
""",
    block=128,
    target="sm_100a",
)
FLAG = RELAY.changed(
    "tell", "mbarrier.arrive.relaxed.cluster.shared.b64 _, [bars]", "st.relaxed.cta.shared.u32 [bars+24], 1"
).changed(
    "hear",
    "mbarrier.try_wait.parity.relaxed.cluster.shared.b64 %p2, [bars], 0",
    "ld.relaxed.cta.shared.u32 %r3, [bars+24]; setp.ne.u32 %p2, %r3, 0",
)
RIGHT = {
    "twice": PAIR,
    "once": ONCE,
    "unfenced": UNFENCED,
    "idle": IDLE,
    "eight pairs in a cluster": IDLE._replace(block=32, grid=16, directives=".reqnctapercluster 16"),
    "handed over by a relaxed barrier": PAIR.changed("handed", *RELAXED),
    "allocated before a relaxed barrier": IDLE.changed(
        "published", "barrier.cluster.arrive", "bar.sync 0; barrier.cluster.arrive.relaxed"
    ),
    "handed over by a relaxed mbarrier": RELAY,
    "handed over by a relaxed flag": FLAG,
}

MISTAKES = {
    "read too early": (ONCE.changed("done"), "race", {"ld", "mma"}),
    "waited for with the wrong parity": (PAIR.changed("done", "%r5", "0"), "mbarrier", {"done"}),
    "committed by another thread": (
        ONCE.changed("mma", "@%p1", "setp.eq.u32 %p3, %r0, 32; @%p3"),
        "race",
        {"ld", "mma"},
    ),
    "reused before the load is over": (PAIR.changed("read"), "race", {"mma", "ld"}),
    "reused while the peer reads": (PAIR.changed("handed", *BLOCK_BARRIER), "race", {"mma", "ld"}),
    "freed before the load is over": (ONCE.changed("read"), "race", {"dealloc", "ld"}),
    "freed while the peer reads": (ONCE.changed("handed", *BLOCK_BARRIER), "race", {"dealloc", "ld"}),
    "freed while the peer allocates": (
        IDLE.changed("published", *BLOCK_BARRIER),
        "race",
        {"dealloc", "alloc"},
    ),
    "never freed": (PAIR.changed("dealloc"), "tensor-memory", {"alloc", "exit"}),
    "freed by one block": (
        PAIR.changed("dealloc", "@%p0", "setp.lt.u32 %p3, %r0, 32; @%p3"),
        "tensor-memory",
        {"dealloc"},
    ),
    "freed with another size": (PAIR.changed("dealloc", "32;", "64;"), "tensor-memory", {"dealloc", "alloc"}),
    "used once freed": (
        PAIR.changed(
            "end", "st.global.u32 [%own], %r6", "@%p0 tcgen05.st.sync.aligned.32x32b.x1.b32 [%r3], {%t}"
        ),
        "out-of-bounds",
        {"end", "dealloc"},
    ),
    "allocated by one thread": (PAIR.changed("alloc", "@%p0", "@%first"), "divergence", {"alloc"}),
    "allocated without a permit": (
        PAIR.changed("published", "barrier.cluster.arrive", ALLOCATION.format(32) + "barrier.cluster.arrive"),
        "tensor-memory",
        {"more", "relinquish"},
    ),
    "allocated in growing sizes": (
        PAIR.changed("relinquish", "@%p0", ALLOCATION.format(64) + "@%p0"),
        "tensor-memory",
        {"more", "alloc"},
    ),
    "allocated beyond what there is": (
        PAIR.changed("alloc", "@%p0", ALLOCATION.format(512) + "@%p0"),
        "tensor-memory",
        {"alloc", "more"},
    ),
    "no cluster": (PAIR._replace(directives=""), "tensor-memory", {"alloc"}),
    "another warp's lanes": (
        PAIR.changed("quarter", "and.b32 %r3, %t, 96", "mov.b32 %r3, 32"),
        "out-of-bounds",
        {"ld"},
    ),
    "an address for each lane": (PAIR.changed("quarter", "96", "127"), "tensor-memory", {"ld"}),
    "added to nothing": (PAIR.changed("mma", ", 0;", ", 1;"), "uninitialized", {"mma"}),
    "relinquished during the allocation": (RELAY.changed("published"), "race", {"relinquish", "alloc"}),
    "a relaxed barrier with no fence": (UNFENCED.changed("handed", *RELAXED), "race", {"mma", "ld"}),
    "a relaxed mbarrier with no fence": (RELAY.changed("before"), "race", {"shift", "cp"}),
    "a relaxed flag with no fence": (FLAG.changed("before"), "race", {"shift", "cp"}),
    "an ordinary store behind the tensor fence": (
        RELAY.changed("after", "sync;", "sync; ld.shared.u32 %r3, [bars+28];"),
        "race",
        {"after", "store"},
    ),
    "no proxy fence": (PAIR.changed("proxy"), "proxy-fence", {"mma"}),
}
DOUBTS = {
    "no fence after a wait": (PAIR.changed("after"), "tensor-fence", {"ld", "mma"}),
    "no fence before a barrier": (PAIR.changed("before"), "tensor-fence", {"mma", "ld"}),
    "no fence after a barrier": (PAIR.changed("again"), "tensor-fence", {"mma", "ld"}),
    "the first warp's lanes": (PAIR.changed("quarter", "96", "0"), "tensor-memory", {"ld"}),
}


@pytest.mark.parametrize("name", RIGHT)
def test_what_is_right_has_no_finding(name):
    assert not any(RIGHT[name].run())


@pytest.mark.parametrize("name", MISTAKES | DOUBTS)
def test_a_mistake_is_blamed_at_its_lines(name):
    sketch, code, tags = (MISTAKES | DOUBTS)[name]
    with pytest.raises(KernelFault if name in MISTAKES else KernelWarning) as caught:
        sketch.run()
    found = caught.value.diagnostics[0]
    assert found.code == code, str(found)
    assert sketch.tags(found) >= tags, str(found)


def test_a_copy_may_overwrite_the_address_of_an_allocation_with_no_proxy_fence():
    reusing = Sketch(
        """
        @%first mbarrier.init.shared.b64 [bars], 1;
        tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [tile], 32;
        ld.shared.u32 %r2, [tile];
        bar.sync 0; // read
        @%first mbarrier.arrive.expect_tx.shared.b64 _, [bars], 128;
        @%first cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%in], 128, [bars];
        WAIT: mbarrier.try_wait.parity.shared.b64 %p0, [bars], 0; @!%p0 bra WAIT;
        ld.shared.u32 %r3, [%mine]; st.global.u32 [%own], %r3;
        tcgen05.dealloc.cta_group::1.sync.aligned.b32 %r2, 32;
        """,
        block=32,
        target="sm_100a",
    )
    assert reusing.run() == list(range(32))
    with pytest.raises(KernelFault, match="race"):
        reusing.changed("read").run()
    with pytest.raises(KernelFault, match="proxy-fence"):
        reusing.changed("read", "bar.sync", "bar.sync 0; st.shared.u32 [%mine], %t; bar.sync").run()


def test_every_block_is_told_that_there_is_no_cluster_to_take_over():
    stealing = Sketch(
        """
        @%first mbarrier.init.shared.b64 [bars], 1;
        @%first mbarrier.arrive.expect_tx.shared.b64 _, [bars], 16;
        barrier.cluster.arrive; barrier.cluster.wait;
        setp.eq.u32 %p0, %r0, 0;
        cvta.shared.u64 %d0, tile; cvta.shared.u64 %d1, bars;
        @%p0 clusterlaunchcontrol.try_cancel.async.mbarrier::complete_tx::bytes.multicast::cluster::all.b128
            [%d0], [%d1];
        WAIT: mbarrier.try_wait.parity.shared.b64 %p1, [bars], 0; @!%p1 bra WAIT; // wait
        { .reg .b128 answer; ld.shared.b128 answer, [tile];
          clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 %p2, answer; }
        selp.u32 %r2, 1, 2, %p2; st.global.u32 [%own], %r2;
        """,
        grid=2,
        directives=".reqnctapercluster 2",
        target="sm_100a",
    )
    assert stealing.run() == [2] * 128
    with pytest.raises(KernelFault, match="race"):
        stealing.changed("wait").run()


def test_a_multicast_to_two_pairs_counts_on_the_leader_of_each():
    rows = np.arange(128, dtype=np.uint32).reshape(2, 64)
    sharing = Sketch(
        """
        mov.u32 %r1, %cluster_ctarank; and.b32 %r2, %r1, 1;
        setp.eq.and.u32 %p0, %r2, 0, %first; setp.lt.and.u32 %p1, %r1, 2, %first;
        @%p0 mbarrier.init.shared.b64 [bars], 1;
        @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [bars], 512;
        barrier.cluster.arrive; barrier.cluster.wait;
        mov.u32 %r3, bars; and.b32 %r3, %r3, 0xFEFFFFFF; shl.b16 %h, 5, %r2;
        mov.b64 %d0, map; cvta.param.u64 %d0, %d0; mov.b32 %r4, 0;
        @%p1 cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster
            .cta_group::2 [tile], [%d0, {%r4, %r2}], [%r3], %h;
        @!%p0 bra MEET;
        WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [bars], 0; @!%p2 bra WAIT; // wait
        MEET: barrier.cluster.arrive; barrier.cluster.wait;
        ld.shared.u32 %r5, [%mine]; st.global.u32 [%own], %r5;
        """,
        grid=4,
        directives=".reqnctapercluster 4",
        tensor_map=TensorMap(rows, ptx.u32, (1, 64)),
        target="sm_100a",
    )
    assert sharing.run() == 2 * rows.ravel().tolist()
    with pytest.raises(KernelFault, match="race"):
        sharing.changed("wait").run()
