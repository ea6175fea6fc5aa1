"""Small hand-written kernels for the tests of the CUDA back end."""

import dataclasses

from asmgen.core.dtypes import f32, u32
from asmgen.ir import Signature
from asmgen.ptx.dialect import parse
from tests.runtime.host_backend import pointer, scalar

_SAXPY = """
.version 7.0
.target sm_75
.address_size 64

.visible .entry saxpy(.param .f32 a, .param .u64 x, .param .u64 y, .param .u32 n)
{
    .reg .pred %done;
    .reg .u32 %i, %n, %block, %threads;
    .reg .u64 %x, %y;
    .reg .f32 %a, %xi, %yi;
    mov.u32 %i, %tid.x;
    mov.u32 %block, %ctaid.x;
    mov.u32 %threads, %ntid.x;
    mad.lo.u32 %i, %block, %threads, %i;
    ld.param.u32 %n, [n];
    setp.ge.u32 %done, %i, %n;
    @%done ret;
    ld.param.f32 %a, [a];
    ld.param.u64 %x, [x];
    ld.param.u64 %y, [y];
    mad.wide.u32 %x, %i, 4, %x;
    mad.wide.u32 %y, %i, 4, %y;
    ld.global.f32 %xi, [%x];
    ld.global.f32 %yi, [%y];
    fma.rn.f32 %yi, %a, %xi, %yi;
    st.global.f32 [%y], %yi;
}
"""

ECHO = """
.version 7.0
.target sm_75
.address_size 64

// Writes its other parameters to `out`, at offsets 0, 8, 16, 24 and 32.
.visible .entry echo(.param .s8 a, .param .f64 b, .param .b16 c, .param .align 16 .b8 d[16], .param .u64 out)
{
    .reg .b64 %out, %v;
    ld.param.u64 %out, [out];
    ld.param.s8 %v, [a];       st.global.b64 [%out], %v;
    ld.param.b64 %v, [b];      st.global.b64 [%out+8], %v;
    ld.param.u16 %v, [c];      st.global.b64 [%out+16], %v;
    ld.param.b64 %v, [d];      st.global.b64 [%out+24], %v;
    ld.param.b64 %v, [d+8];    st.global.b64 [%out+32], %v;
}
"""

PROBE = """
.version 8.0
.target sm_90
.address_size 64

.extern .shared .align 16 .b8 dynamic[];

// Each block writes its cluster's size and its dynamic shared memory's, by way of that memory's last word.
.visible .entry probe(.param .u64 out)
{
    .shared .align 4 .b8 fixed[20000];
    .reg .u32 %block, %blocks, %bytes, %end;
    .reg .u64 %out;
    griddepcontrol.wait;
    mov.u32 %block, %ctaid.x;
    mov.u32 %blocks, %cluster_nctarank;
    mov.u32 %bytes, %dynamic_smem_size;
    mov.u32 %end, dynamic;
    add.u32 %end, %end, %bytes;
    st.volatile.shared.u32 [fixed], %blocks;
    st.volatile.shared.u32 [%end+-4], %bytes;
    ld.volatile.shared.u32 %bytes, [%end+-4];
    ld.param.u64 %out, [out];
    mad.wide.u32 %out, %block, 8, %out;
    st.global.v2.u32 [%out], {%blocks, %bytes};
}
"""

COUNT_BLOCKS = """
.version 9.0
.target sm_90
.address_size 64

// Each thread adds one to `total`.
.visible .entry count(.param .u64 total) .reqntid 32 .reqnctapercluster 2 .blocksareclusters
{
    .reg .u64 %total;
    ld.param.u64 %total, [total];
    red.global.add.u32 [%total], 1;
}
"""

_BOX_COPY = """
.version 8.0
.target sm_90
.address_size 64

.extern .shared .align 1024 .b8 box[];

// One thread copies the box at the origin of `source`, of `bytes` bytes, to the origin of `target`.
.visible .entry copy(.param .u32 bytes, .param .align 64 .b8 source[128], .param .align 64 .b8 target[128])
{
    .reg .pred %landed;
    .reg .u32 %bytes, %barrier, %zero;
    .reg .u64 %source, %target;
    ld.param.u32 %bytes, [bytes];
    mov.u32 %zero, 0;
    mov.u32 %barrier, box;
    add.u32 %barrier, %barrier, 32768;
    cvta.param.u64 %source, source;
    cvta.param.u64 %target, target;
    mbarrier.init.shared.b64 [%barrier], 1;
    fence.proxy.async;
    mbarrier.arrive.expect_tx.shared.b64 _, [%barrier], %bytes;
    cp.async.bulk.tensor.RANKd.shared::cluster.global.mbarrier::complete_tx::bytes
        [box], [%source, {ORIGIN}], [%barrier];
wait:
    mbarrier.try_wait.parity.shared.b64 %landed, [%barrier], 0;
    @!%landed bra wait;
    cp.async.bulk.tensor.RANKd.global.shared::cta.bulk_group [%target, {ORIGIN}], [box];
    cp.async.bulk.commit_group;
    cp.async.bulk.wait_group 0;
}
"""
BOX_COPY_SHARED = 32768 + 8


def saxpy(target=None):
    """y += a·x, with the signature that a builder would know."""
    parameters = (scalar(f32, "a"), pointer(f32, "x", readonly=True), pointer(f32, "y"), scalar(u32))
    signature = Signature("saxpy", parameters, block=(256, 1, 1))
    return dataclasses.replace(parse(_SAXPY), known_signatures={"saxpy": signature})


def box_copy(rank):
    return parse(_BOX_COPY.replace("RANK", str(rank)).replace("ORIGIN", ", ".join(["%zero"] * rank)))
