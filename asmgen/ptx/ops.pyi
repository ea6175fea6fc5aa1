# Generated from isa/ptx by tools/generate_stubs.py. Run `make stubs` instead of editing it.
#
# Each class withdraws Op's `__getattr__`, with which any attribute would pass.
# mypy: disable-error-code="assignment, misc"

from typing import Self, TypeAlias

from asmgen.build import Op
from asmgen.core.dtypes import DType

_Computed: TypeAlias = str | DType | None

class _Op_abs(Op):
    bf16: Self
    bf16x2: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    ftz: Self
    s16: Self
    s32: Self
    s64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_activemask(Op):
    b32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_add(Op):
    bf16: Self
    bf16x2: Self
    cc: Self
    e2m1p4x4: Self
    e2m1x4: Self
    e2m3x4: Self
    e3m2x4: Self
    e4m3x4: Self
    e5m2x4: Self
    f16: Self
    f16x2: Self
    f32: Self
    f32x2: Self
    f64: Self
    ftz: Self
    rm: Self
    rn: Self
    rp: Self
    rz: Self
    s16: Self
    s16x2: Self
    s32: Self
    s64: Self
    s8x4: Self
    sat: Self
    satfinite: Self
    u16: Self
    u16x2: Self
    u32: Self
    u64: Self
    u8x4: Self
    ue8m0x4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_addc(Op):
    cc: Self
    s16: Self
    s32: Self
    s64: Self
    sat: Self
    u16: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_alloca(Op):
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_and__(Op):
    b16: Self
    b32: Self
    b64: Self
    pred: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_applypriority(Op):
    _1d: Self
    _2d: Self
    _3d: Self
    _4d: Self
    _5d: Self
    L2__evict_normal: Self
    async_: Self
    """applypriority.async.bulk: Start returning a range of global memory to the normal eviction priority
    in L2.

    applypriority.async.bulk.tensor: Start returning a box of a tensor to the normal eviction priority in
    L2.
    """
    bulk: Self
    bulk_group: Self
    global_: Self
    im2col: Self
    im2col__w: Self
    im2col__w__128: Self
    im2col_no_offs: Self
    im2col_no_offs__w: Self
    override__global_address: Self
    override__global_dim: Self
    override__global_dim_stride: Self
    tensor: Self
    tile: Self
    tile__gather4: Self
    tile__scatter4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_atom(Op):
    L2__cache_hint: Self
    acq_rel: Self
    acquire: Self
    add: Self
    and_: Self
    b128: Self
    b16: Self
    b32: Self
    b64: Self
    bf16: Self
    bf16x2: Self
    cas: Self
    cluster: Self
    cta: Self
    dec: Self
    exch: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    inc: Self
    max: Self
    min: Self
    noftz: Self
    or_: Self
    relaxed: Self
    release: Self
    s32: Self
    s64: Self
    shared: Self
    shared__cluster: Self
    shared__cta: Self
    sys: Self
    u32: Self
    u64: Self
    v2: Self
    v4: Self
    v8: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_bar(Op):
    aligned: Self
    and_: Self
    arrive: Self
    """Arrive at one of the block's barriers, and go on."""
    cta: Self
    """bar.cta: Wait at one of the block's barriers until all threads, or so many, have arrived.

    bar.cta.arrive: Arrive at one of the block's barriers, and go on.

    bar.cta.red: Wait at one of the block's barriers, and count or combine a predicate of the threads that
    arrive.
    """
    no_membermask_overlap: Self
    or_: Self
    popc: Self
    pred: Self
    red: Self
    """Wait at one of the block's barriers, and count or combine a predicate of the threads that arrive."""
    sync: Self
    u32: Self
    warp: Self
    """Wait until the named lanes of the warp have arrived."""
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_barrier(Op):
    acquire: Self
    aligned: Self
    and_: Self
    arrive: Self
    """Arrive at one of the block's barriers, and go on."""
    cluster: Self
    """barrier.cluster.arrive: Arrive at the cluster's barrier, and go on.

    barrier.cluster.wait: Wait until every thread of the cluster has arrived at its barrier.
    """
    cta: Self
    """barrier.cta: Wait at one of the block's barriers until all threads, or so many, have arrived.

    barrier.cta.arrive: Arrive at one of the block's barriers, and go on.

    barrier.cta.red: Wait at one of the block's barriers, and count or combine a predicate of the threads
    that arrive.
    """
    or_: Self
    popc: Self
    pred: Self
    red: Self
    """Wait at one of the block's barriers, and count or combine a predicate of the threads that arrive."""
    relaxed: Self
    release: Self
    sync: Self
    u32: Self
    wait: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_bfe(Op):
    s32: Self
    s64: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_bfi(Op):
    b32: Self
    b64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_bfind(Op):
    s32: Self
    s64: Self
    shiftamt: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_bmsk(Op):
    b32: Self
    clamp: Self
    wrap: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_bra(Op):
    uni: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_brkpt(Op):
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_brx(Op):
    idx: Self
    """Jump to the label that an index picks from a .branchtargets list."""
    uni: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_clmad(Op):
    hi: Self
    """Multiply a and b as polynomials over GF(2), and xor half of the product with c."""
    lo: Self
    """Multiply a and b as polynomials over GF(2), and xor half of the product with c."""
    s64: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_clusterlaunchcontrol(Op):
    async_: Self
    b128: Self
    b32: Self
    get_first_ctaid: Self
    get_first_ctaid__x: Self
    get_first_ctaid__y: Self
    get_first_ctaid__z: Self
    is_canceled: Self
    mbarrier__complete_tx__bytes: Self
    multicast__cluster__all: Self
    pred: Self
    query_cancel: Self
    """Test whether try_cancel got a cluster.

    Give x, y and z of the first block in the cluster that try_cancel got. The fourth value is undefined.

    Give one coordinate of the first block in the cluster that try_cancel got.
    """
    shared__cta: Self
    try_cancel: Self
    """Ask to take over a cluster that has not started. The 16-byte answer is counted on a barrier."""
    v4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cnot(Op):
    b16: Self
    b32: Self
    b64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_copysign(Op):
    f32: Self
    f64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cos(Op):
    approx: Self
    f32: Self
    ftz: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cp_async___bulk_prefetch(Op):
    _1d: Self
    _2d: Self
    _3d: Self
    _4d: Self
    _5d: Self
    L2: Self
    L2__cache_hint: Self
    L2__evict_last: Self
    global_: Self
    im2col: Self
    im2col__w: Self
    im2col__w__128: Self
    override__global_address: Self
    override__global_dim: Self
    override__global_dim_stride: Self
    tensor: Self
    """Start bringing a box of a tensor into L2."""
    tile: Self
    tile__gather4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cp_async___bulk_tensor(Op):
    _1d: Self
    _2d: Self
    _3d: Self
    _4d: Self
    _5d: Self
    L2__cache_hint: Self
    bulk_group: Self
    cluster: Self
    cta: Self
    cta_group__1: Self
    cta_group__2: Self
    global_: Self
    gpu: Self
    im2col: Self
    im2col__w: Self
    im2col__w__128: Self
    im2col_no_offs: Self
    im2col_no_offs__w: Self
    mbarrier__complete_tx__bytes: Self
    mbarrier__report__disabled: Self
    mbarrier__report__validity__per_16bytes__8: Self
    mbarrier__report__validity__per_16bytes__80: Self
    mbarrier__report__validity__per_16bytes__8000: Self
    mbarrier__report__validity__per_16bytes__80000000: Self
    mbarrier__report__validity__per_element__ff: Self
    multicast__cluster: Self
    multicast__cluster__16b: Self
    multicast__cluster__32b: Self
    override__global_address: Self
    override__global_dim: Self
    override__global_dim_stride: Self
    shared__cluster: Self
    shared__cta: Self
    sys: Self
    tile: Self
    tile__gather4: Self
    tile__scatter4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cp_async___bulk_wait__group(Op):
    read: Self
    sync_restrict__proxy__async: Self
    sync_restrict__shared__cluster: Self
    sync_restrict__shared__cta: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cp_async___bulk(Op):
    L2__cache_hint: Self
    b128: Self
    bulk_group: Self
    cluster: Self
    cp_mask: Self
    cta: Self
    global_: Self
    gpu: Self
    ignore_oob: Self
    mbarrier__complete_tx__bytes: Self
    mbarrier__report__disabled: Self
    mbarrier__report__validity__per_16bytes__8: Self
    mbarrier__report__validity__per_16bytes__80: Self
    mbarrier__report__validity__per_16bytes__8000: Self
    mbarrier__report__validity__per_16bytes__80000000: Self
    mbarrier__report__validity__per_element__ff: Self
    multicast__cluster: Self
    multicast__cluster__16b: Self
    multicast__cluster__32b: Self
    relaxed: Self
    shared__cluster: Self
    shared__cta: Self
    sys: Self
    weak: Self
    commit_group: _Op_brkpt
    """Close the group of .bulk_group operations that this thread has started."""
    prefetch: _Op_cp_async___bulk_prefetch
    """cp.async.bulk.prefetch: Start bringing a range of global memory into L2.

    cp.async.bulk.prefetch.tensor: Start bringing a box of a tensor into L2.
    """
    tensor: _Op_cp_async___bulk_tensor
    """Start a copy of a box of a tensor into shared memory, and count its bytes on a barrier.

    Start a copy of shared memory to a box of a tensor.
    """
    wait_group: _Op_cp_async___bulk_wait__group
    """Wait until at most `pending` of this thread's bulk groups are unfinished, or with .read still
    reading.
    """
    __getattr__: None

class _Op_cp_async___mbarrier(Op):
    arrive: Self
    """Arrive at a barrier when this thread's cp.async copies finish. Without .noinc, add to its count
    first.
    """
    b64: Self
    noinc: Self
    shared: Self
    shared__cta: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cp_async__(Op):
    L1__32B: Self
    L2__128B: Self
    L2__256B: Self
    L2__64B: Self
    L2__cache_hint: Self
    ca: Self
    cg: Self
    global_: Self
    shared: Self
    shared__cta: Self
    bulk: _Op_cp_async___bulk
    """cp.async.bulk: Start a copy from global to shared memory, and count its bytes on a barrier.

    cp.async.bulk: Start a copy to the shared memory of another block, and count its bytes on a barrier
    there.

    cp.async.bulk: Start a copy from shared to global memory. With .cp_mask, write only the chosen bytes of
    each 16.

    cp.async.bulk.commit_group: Close the group of .bulk_group operations that this thread has started.

    cp.async.bulk.wait_group: Wait until at most `pending` of this thread's bulk groups are unfinished, or
    with .read still reading.

    `asmgen isa cp.async.bulk` has the rest.
    """
    commit_group: _Op_brkpt
    """Close the group of cp.async copies that this thread has started."""
    mbarrier: _Op_cp_async___mbarrier
    """Arrive at a barrier when this thread's cp.async copies finish. Without .noinc, add to its count
    first.
    """
    wait_all: _Op_brkpt
    """Wait for all of this thread's cp.async copies."""
    wait_group: _Op_brkpt
    """Wait until at most `pending` of this thread's groups of cp.async copies are unfinished."""
    __getattr__: None

class _Op_cp_reduce_async___bulk_tensor(Op):
    _1d: Self
    _2d: Self
    _3d: Self
    _4d: Self
    _5d: Self
    L2__cache_hint: Self
    add: Self
    and_: Self
    bulk_group: Self
    cluster: Self
    cta: Self
    dec: Self
    global_: Self
    gpu: Self
    im2col_no_offs: Self
    im2col_no_offs__w: Self
    inc: Self
    max: Self
    min: Self
    or_: Self
    override__global_address: Self
    override__global_dim: Self
    override__global_dim_stride: Self
    shared__cta: Self
    sys: Self
    tile: Self
    tile__scatter4: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cp_reduce_async___bulk(Op):
    L2__cache_hint: Self
    add: Self
    and_: Self
    b32: Self
    b64: Self
    bf16: Self
    bulk_group: Self
    cluster: Self
    cta: Self
    dec: Self
    f16: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    inc: Self
    max: Self
    mbarrier__complete_tx__bytes: Self
    min: Self
    noftz: Self
    or_: Self
    relaxed: Self
    s32: Self
    s64: Self
    shared__cluster: Self
    shared__cta: Self
    sys: Self
    u32: Self
    u64: Self
    xor: Self
    tensor: _Op_cp_reduce_async___bulk_tensor
    """Start combining shared memory with a box of a tensor, each element atomically."""
    __getattr__: None

class _Op_cp_reduce_async__(Op):
    bulk: _Op_cp_reduce_async___bulk
    """cp.reduce.async.bulk: Start combining an array with one in another block's shared memory, and count
    it on a barrier there.

    cp.reduce.async.bulk: Start combining an array in shared memory with one in global memory, each element
    atomically.

    cp.reduce.async.bulk.tensor: Start combining shared memory with a box of a tensor, each element
    atomically.
    """
    __getattr__: None

class _Op_cp_reduce(Op):
    async_: _Op_cp_reduce_async__
    """cp.reduce.async.bulk: Start combining an array with one in another block's shared memory, and count
    it on a barrier there.

    cp.reduce.async.bulk: Start combining an array in shared memory with one in global memory, each element
    atomically.

    cp.reduce.async.bulk.tensor: Start combining shared memory with a box of a tensor, each element
    atomically.
    """
    __getattr__: None

class _Op_cp(Op):
    async_: _Op_cp_async__
    """cp.async: Start a copy from global to shared memory. Zeros fill in beyond `read`, or all if that
    predicate holds.

    cp.async.commit_group: Close the group of cp.async copies that this thread has started.

    cp.async.wait_all: Wait for all of this thread's cp.async copies.

    cp.async.wait_group: Wait until at most `pending` of this thread's groups of cp.async copies are
    unfinished.

    cp.async.bulk: Start a copy from global to shared memory, and count its bytes on a barrier.

    `asmgen isa cp.async` has the rest.
    """
    reduce: _Op_cp_reduce
    """cp.reduce.async.bulk: Start combining an array with one in another block's shared memory, and count
    it on a barrier there.

    cp.reduce.async.bulk: Start combining an array in shared memory with one in global memory, each element
    atomically.

    cp.reduce.async.bulk.tensor: Start combining shared memory with a box of a tensor, each element
    atomically.
    """
    __getattr__: None

class _Op_createpolicy(Op):
    L2: Self
    L2__evict_first: Self
    L2__evict_last: Self
    L2__evict_normal: Self
    L2__evict_unchanged: Self
    b64: Self
    cvt: Self
    """Turn one of CUDA's access properties into a cache policy."""
    fractional: Self
    """Make a cache policy that gives a fraction of accesses one priority, and the rest another."""
    global_: Self
    range: Self
    """Make a cache policy that gives a range of addresses one priority, and those around it another."""
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cvt_pack(Op):
    b32: Self
    s16: Self
    s2: Self
    s32: Self
    s4: Self
    s8: Self
    sat: Self
    u16: Self
    u2: Self
    u4: Self
    u8: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_cvt(Op):
    bf16: Self
    bf16x2: Self
    e2m1x2: Self
    e2m1x4: Self
    e2m3x2: Self
    e2m3x4: Self
    e3m2x2: Self
    e3m2x4: Self
    e4m3x2: Self
    e4m3x4: Self
    e5m2x2: Self
    e5m2x4: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    ftz: Self
    pzo: Self
    relu: Self
    rm: Self
    rmi: Self
    rn: Self
    rna: Self
    rni: Self
    rp: Self
    rpi: Self
    rs: Self
    rz: Self
    rzi: Self
    s16: Self
    s2f6x2: Self
    s32: Self
    s64: Self
    s8: Self
    sat: Self
    satfinite: Self
    scaled__n1__ue8m0: Self
    scaled__n2__ue8m0: Self
    tf32: Self
    u16: Self
    u32: Self
    u64: Self
    u8: Self
    ue5m3x2: Self
    ue8m0x2: Self
    pack: _Op_cvt_pack
    """Clamp two integers to 16 bits each, and pack them.

    Clamp two integers to 8, 4 or 2 bits each, and shift them into the low end of c.
    """
    __getattr__: None

class _Op_cvta(Op):
    const: Self
    global_: Self
    local: Self
    param: Self
    param__entry: Self
    shared: Self
    shared__cluster: Self
    shared__cta: Self
    to: Self
    """Turn a generic address into one in a state space."""
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_discard(Op):
    L2: Self
    global_: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_div(Op):
    approx: Self
    f32: Self
    f64: Self
    ftz: Self
    full: Self
    """Divide a by b, to within 2 ulp over the whole range."""
    rm: Self
    rn: Self
    rp: Self
    rz: Self
    s16: Self
    s32: Self
    s64: Self
    u16: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_dp2a(Op):
    hi: Self
    """Add c to the dot product of the two halves of a and the low or the high two bytes of b."""
    lo: Self
    """Add c to the dot product of the two halves of a and the low or the high two bytes of b."""
    s32: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_dp4a(Op):
    s32: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_elect(Op):
    sync: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_ex2(Op):
    approx: Self
    bf16: Self
    bf16x2: Self
    f16: Self
    f16x2: Self
    f32: Self
    ftz: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_fabric_submit(Op):
    commit_group: Self
    """Send off the fabric operations that this thread has started, as a group."""
    op_restrict__fetching: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_fabric_try__atom(Op):
    L2__cache_hint: Self
    add: Self
    and_: Self
    async_: Self
    """Start an atomic update at an endpoint. Its operands and the old value are in shared memory."""
    b128: Self
    b32: Self
    b64: Self
    bf16: Self
    bf16x2: Self
    cas: Self
    exch: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    max: Self
    mbarrier__complete_tx__16B: Self
    mbarrier__report__fabric: Self
    min: Self
    or_: Self
    relaxed: Self
    s32: Self
    s64: Self
    shared__cta: Self
    sys: Self
    u32: Self
    u64: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_fabric_try__get(Op):
    _1d: Self
    _2d: Self
    _3d: Self
    _4d: Self
    _5d: Self
    L2__cache_hint: Self
    async_: Self
    """fabric.try_get.async: Start a copy from an endpoint to shared memory, and count its bytes on a
    barrier.

    fabric.try_get.async.tensor: Start a copy of a box of a tensor from a fabric endpoint, and count its
    bytes on a barrier.
    """
    b128: Self
    mbarrier__complete_tx__bytes: Self
    mbarrier__report__fabric: Self
    override__global_address: Self
    override__global_dim: Self
    override__global_dim_stride: Self
    relaxed: Self
    shared__cta: Self
    sys: Self
    tensor: Self
    tile: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_fabric_try__pullred(Op):
    acc__f16: Self
    acc__f32: Self
    add: Self
    and_: Self
    async_: Self
    """With the whole warp, start reducing the arrays behind a multicast endpoint into shared memory."""
    b32: Self
    b64: Self
    bf16: Self
    e4m3: Self
    e5m2: Self
    f16: Self
    f32: Self
    max: Self
    mbarrier__complete_tx__bytes: Self
    mbarrier__report__fabric: Self
    min: Self
    multimem: Self
    or_: Self
    relaxed: Self
    s32: Self
    s64: Self
    shared__cta: Self
    sync: Self
    sys: Self
    u32: Self
    u64: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_fabric_try__put(Op):
    _1d: Self
    _2d: Self
    _3d: Self
    _4d: Self
    _5d: Self
    L2__cache_hint: Self
    async_: Self
    """fabric.try_put.async: Start a copy from shared memory to an endpoint, and count each 16 bytes on a
    barrier.

    fabric.try_put.async.tensor: Start a copy to a box of a tensor at a fabric endpoint, and count each 16
    bytes on a barrier.
    """
    b128: Self
    counted__bytes: Self
    cp_mask: Self
    mbarrier__complete_tx__16B: Self
    mbarrier__report__fabric: Self
    multimem: Self
    override__global_address: Self
    override__global_dim: Self
    override__global_dim_stride: Self
    relaxed: Self
    shared__cta: Self
    sys: Self
    tensor: Self
    tile: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_fabric_try__red_async___tensor(Op):
    _1d: Self
    _2d: Self
    _3d: Self
    _4d: Self
    _5d: Self
    L2__cache_hint: Self
    add: Self
    and_: Self
    counted__bytes: Self
    max: Self
    mbarrier__complete_tx__16B: Self
    mbarrier__report__fabric: Self
    min: Self
    multimem: Self
    or_: Self
    override__global_address: Self
    override__global_dim: Self
    override__global_dim_stride: Self
    relaxed: Self
    shared__cta: Self
    sys: Self
    tile: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_fabric_try__red_async__(Op):
    L2__cache_hint: Self
    add: Self
    and_: Self
    b32: Self
    b64: Self
    bf16: Self
    counted__bytes: Self
    f16: Self
    f32: Self
    f64: Self
    max: Self
    mbarrier__complete_tx__16B: Self
    mbarrier__report__fabric: Self
    min: Self
    multimem: Self
    or_: Self
    relaxed: Self
    s32: Self
    s64: Self
    shared__cta: Self
    sys: Self
    u32: Self
    u64: Self
    xor: Self
    tensor: _Op_fabric_try__red_async___tensor
    """Start combining shared memory with a box of a tensor at a fabric endpoint, counted on a barrier."""
    __getattr__: None

class _Op_fabric_try__red(Op):
    async_: _Op_fabric_try__red_async__
    """fabric.try_red.async: Start combining an array in shared memory with one at an endpoint, and count
    each 16 bytes on a barrier.

    fabric.try_red.async.tensor: Start combining shared memory with a box of a tensor at a fabric endpoint,
    counted on a barrier.
    """
    __getattr__: None

class _Op_fabric_wait(Op):
    sync_restrict__read: Self
    sync_restrict__reads: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_fabric(Op):
    submit: _Op_fabric_submit
    """fabric.submit: Send off the fabric operations that this thread has started, or only those that
    fetch.

    fabric.submit.commit_group: Send off the fabric operations that this thread has started, as a group.
    """
    try_atom: _Op_fabric_try__atom
    """Start an atomic update at an endpoint. Its operands and the old value are in shared memory."""
    try_get: _Op_fabric_try__get
    """fabric.try_get.async: Start a copy from an endpoint to shared memory, and count its bytes on a
    barrier.

    fabric.try_get.async.tensor: Start a copy of a box of a tensor from a fabric endpoint, and count its
    bytes on a barrier.
    """
    try_pullred: _Op_fabric_try__pullred
    """With the whole warp, start reducing the arrays behind a multicast endpoint into shared memory."""
    try_put: _Op_fabric_try__put
    """fabric.try_put.async: Start a copy from shared memory to an endpoint, and count each 16 bytes on a
    barrier.

    fabric.try_put.async.tensor: Start a copy to a box of a tensor at a fabric endpoint, and count each 16
    bytes on a barrier.
    """
    try_red: _Op_fabric_try__red
    """fabric.try_red.async: Start combining an array in shared memory with one at an endpoint, and count
    each 16 bytes on a barrier.

    fabric.try_red.async.tensor: Start combining shared memory with a box of a tensor at a fabric endpoint,
    counted on a barrier.
    """
    wait: _Op_fabric_wait
    """Wait until the submitted fabric operations have read their shared memory.

    Wait until at most `pending` groups of fabric operations are still reading shared memory.
    """
    __getattr__: None

class _Op_fence(Op):
    acq_rel: Self
    acquire: Self
    alias: Self
    async_: Self
    async__generic: Self
    cluster: Self
    cta: Self
    fabric__fabric: Self
    fabric__generic: Self
    generic__fabric: Self
    global_: Self
    gpu: Self
    mbarrier_init: Self
    proxy: Self
    """Order ordinary accesses with those of copies and tensor cores, which go through the async proxy.

    Order accesses to one place through different virtual addresses.

    Release earlier writes to tensor maps, for TMA to acquire.

    Acquire a tensor map that has been written, so that later copies use its new contents.

    Order ordinary accesses to shared memory before those through the async proxy, across the cluster.

    Order accesses through fabric handles with ordinary ones, or with those through other handles.
    """
    release: Self
    sc: Self
    shared: Self
    shared__cluster: Self
    shared__cta: Self
    sync_restrict__read: Self
    sync_restrict__shared__cluster: Self
    sync_restrict__shared__cluster__read: Self
    sync_restrict__shared__cta: Self
    sys: Self
    tensormap__generic: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_fma(Op):
    bf16: Self
    bf16x2: Self
    e2m1p4x4: Self
    e2m1x4: Self
    e2m3x4: Self
    e3m2x4: Self
    e4m3x4: Self
    e5m2x4: Self
    f16: Self
    f16x2: Self
    f32: Self
    f32x2: Self
    f64: Self
    ftz: Self
    oob: Self
    relu: Self
    rm: Self
    rn: Self
    rp: Self
    rz: Self
    sat: Self
    satfinite: Self
    ue8m0x4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_getctarank(Op):
    s32: Self
    s64: Self
    shared__cluster: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_griddepcontrol(Op):
    launch_dependents: Self
    wait: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_isspacep(Op):
    const: Self
    global_: Self
    local: Self
    param: Self
    param__entry: Self
    shared: Self
    shared__cluster: Self
    shared__cta: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_istypep(Op):
    samplerref: Self
    surfref: Self
    texref: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_ld(Op):
    L1__32B: Self
    L1__evict_first: Self
    L1__evict_last: Self
    L1__evict_normal: Self
    L1__evict_unchanged: Self
    L1__no_allocate: Self
    L2__128B: Self
    L2__256B: Self
    L2__64B: Self
    L2__cache_hint: Self
    L2__evict_first: Self
    L2__evict_last: Self
    L2__evict_normal: Self
    acquire: Self
    b128: Self
    b16: Self
    b32: Self
    b64: Self
    b8: Self
    ca: Self
    cg: Self
    cluster: Self
    const: Self
    cs: Self
    cta: Self
    cv: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    local: Self
    lu: Self
    mmio: Self
    nc: Self
    param: Self
    param__entry: Self
    param__func: Self
    proxy__readonly: Self
    relaxed: Self
    s16: Self
    s32: Self
    s64: Self
    s8: Self
    shared: Self
    shared__cluster: Self
    shared__cta: Self
    sys: Self
    u16: Self
    u32: Self
    u64: Self
    u8: Self
    v2: Self
    v4: Self
    v8: Self
    volatile: Self
    weak: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_ldmatrix(Op):
    aligned: Self
    b16: Self
    b4x16_p64: Self
    b6x16_p32: Self
    b8: Self
    b8x16: Self
    m16n16: Self
    m8n16: Self
    m8n8: Self
    s4: Self
    s8: Self
    shared: Self
    shared__cta: Self
    sync: Self
    trans: Self
    x1: Self
    x2: Self
    x4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_ldu(Op):
    b128: Self
    b16: Self
    b32: Self
    b64: Self
    b8: Self
    f32: Self
    f64: Self
    global_: Self
    s16: Self
    s32: Self
    s64: Self
    s8: Self
    u16: Self
    u32: Self
    u64: Self
    u8: Self
    v2: Self
    v4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_lop3(Op):
    and_: Self
    b32: Self
    or_: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_mad(Op):
    cc: Self
    f32: Self
    f64: Self
    ftz: Self
    hi: Self
    """Add c to the high half of a·b."""
    lo: Self
    """Add c to the low half of a·b."""
    rm: Self
    rn: Self
    rp: Self
    rz: Self
    s16: Self
    s32: Self
    s64: Self
    sat: Self
    u16: Self
    u32: Self
    u64: Self
    wide: Self
    """Add c to all of a·b, in a register of twice the size."""
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_mad24(Op):
    hi: Self
    """Add c to what mul24 gives for a and b."""
    lo: Self
    """Add c to what mul24 gives for a and b."""
    s32: Self
    sat: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_madc(Op):
    cc: Self
    hi: Self
    """Add c and the carry to the high half of a·b."""
    lo: Self
    """Add c and the carry to the low half of a·b."""
    s16: Self
    s32: Self
    s64: Self
    sat: Self
    u16: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_match(Op):
    all: Self
    any: Self
    b32: Self
    b64: Self
    no_membermask_overlap: Self
    sync: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_max(Op):
    NaN: Self
    abs: Self
    bf16: Self
    bf16x2: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    ftz: Self
    relu: Self
    s16: Self
    s16x2: Self
    s32: Self
    s64: Self
    s8x4: Self
    u16: Self
    u16x2: Self
    u32: Self
    u64: Self
    u8x4: Self
    xorsign: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_mbarrier(Op):
    acquire: Self
    arrive: Self
    """mbarrier.arrive: Arrive at a barrier, once or `count` times. The state names the phase.

    mbarrier.arrive.expect_tx: Add to the bytes that the current phase waits for, then arrive.
    """
    arrive_drop: Self
    """mbarrier.arrive_drop: Arrive at a barrier, and lower the count of all its later phases.

    mbarrier.arrive_drop.expect_tx: Add to the bytes that the phase waits for, arrive, and lower all later
    phases' count.
    """
    b64: Self
    check_layout: Self
    """Test whether a barrier was set up with this layout."""
    cluster: Self
    complete_tx: Self
    """Count bytes that the current phase waits for as having come."""
    cta: Self
    expect_tx: Self
    """Add to the bytes that the current phase waits for."""
    gpu: Self
    init: Self
    """Set up a barrier whose phases each take `count` arrivals."""
    inval: Self
    """Retire a barrier, so that its memory can be used for something else."""
    layout__v0: Self
    layout__v1: Self
    multicast__cluster__32b: Self
    noComplete: Self
    parity: Self
    pending_count: Self
    """Read from the state of a .noComplete arrival how many arrivals were still to come before it."""
    phase_type__conditional: Self
    phase_type__primary: Self
    relaxed: Self
    release: Self
    shared: Self
    shared__cluster: Self
    shared__cta: Self
    sys: Self
    test_wait: Self
    """mbarrier.test_wait: Test whether the phase that `state` names is complete.

    mbarrier.test_wait.parity: Test whether the latest phase of this parity is complete.
    """
    try_wait: Self
    """mbarrier.try_wait: Wait a while for the phase of `state`; say if it is complete.

    mbarrier.try_wait.parity: Wait a while for a phase of this parity; say if it is complete.
    """
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_membar(Op):
    alias: Self
    async_: Self
    cta: Self
    gl: Self
    proxy: Self
    """Order accesses to one place that go through different proxies."""
    sys: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_mma(Op):
    aligned: Self
    and_: Self
    b1: Self
    bf16: Self
    block_scale: Self
    col: Self
    e2m1: Self
    e2m3: Self
    e3m2: Self
    e4m3: Self
    e5m2: Self
    f16: Self
    f32: Self
    f64: Self
    kind__f8f6f4: Self
    kind__mxf4: Self
    kind__mxf4nvf4: Self
    kind__mxf8f6f4: Self
    m16n8k128: Self
    m16n8k16: Self
    m16n8k256: Self
    m16n8k32: Self
    m16n8k4: Self
    m16n8k64: Self
    m16n8k8: Self
    m8n8k128: Self
    m8n8k16: Self
    m8n8k32: Self
    m8n8k4: Self
    popc: Self
    rm: Self
    rn: Self
    row: Self
    rp: Self
    rz: Self
    s32: Self
    s4: Self
    s8: Self
    satfinite: Self
    scale_vec__1X: Self
    scale_vec__2X: Self
    scale_vec__4X: Self
    sp: Self
    sp__ordered_metadata: Self
    sync: Self
    tf32: Self
    u4: Self
    u8: Self
    ue4m3: Self
    ue8m0: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_mov(Op):
    b128: Self
    b16: Self
    b32: Self
    b64: Self
    f32: Self
    f64: Self
    pred: Self
    s16: Self
    s32: Self
    s64: Self
    u16: Self
    u32: Self
    u64: Self
    v2: Self
    v4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_movmatrix(Op):
    aligned: Self
    b16: Self
    m8n8: Self
    sync: Self
    trans: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_mul(Op):
    bf16: Self
    bf16x2: Self
    e2m1p4x4: Self
    e2m1x4: Self
    e2m3x4: Self
    e3m2x4: Self
    e4m3x4: Self
    e5m2x4: Self
    f16: Self
    f16x2: Self
    f32: Self
    f32x2: Self
    f64: Self
    ftz: Self
    hi: Self
    """The high half of a·b."""
    lo: Self
    """The low half of a·b."""
    rm: Self
    rn: Self
    rp: Self
    rz: Self
    s16: Self
    s32: Self
    s64: Self
    sat: Self
    satfinite: Self
    u16: Self
    u32: Self
    u64: Self
    ue8m0x4: Self
    wide: Self
    """All of a·b, in a register of twice the size."""
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_mul24(Op):
    hi: Self
    """Multiply the low 24 bits of a and b, and keep the low or the high 32 of the product's 48 bits."""
    lo: Self
    """Multiply the low 24 bits of a and b, and keep the low or the high 32 of the product's 48 bits."""
    s32: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_multimem_cp_async__(Op):
    b128: Self
    bulk: Self
    """Start a copy from shared memory to each GPU that a multimem address names."""
    bulk_group: Self
    cluster: Self
    cp_mask: Self
    cta: Self
    global_: Self
    gpu: Self
    relaxed: Self
    shared__cta: Self
    sys: Self
    weak: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_multimem_cp_reduce(Op):
    add: Self
    and_: Self
    async_: Self
    """Start combining an array in shared memory with one on each GPU that a multimem address names."""
    b32: Self
    b64: Self
    bf16: Self
    bulk: Self
    bulk_group: Self
    cluster: Self
    cta: Self
    dec: Self
    f16: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    inc: Self
    max: Self
    min: Self
    noftz: Self
    or_: Self
    relaxed: Self
    s32: Self
    s64: Self
    shared__cta: Self
    sys: Self
    u32: Self
    u64: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_multimem_cp(Op):
    async_: _Op_multimem_cp_async__
    """Start a copy from shared memory to each GPU that a multimem address names."""
    reduce: _Op_multimem_cp_reduce
    """Start combining an array in shared memory with one on each GPU that a multimem address names."""
    __getattr__: None

class _Op_multimem_ld__reduce(Op):
    acc__f16: Self
    acc__f32: Self
    acquire: Self
    add: Self
    and_: Self
    b32: Self
    b64: Self
    bf16: Self
    bf16x2: Self
    cluster: Self
    cta: Self
    e4m3: Self
    e4m3x2: Self
    e4m3x4: Self
    e5m2: Self
    e5m2x2: Self
    e5m2x4: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    max: Self
    min: Self
    or_: Self
    relaxed: Self
    s32: Self
    s64: Self
    sys: Self
    u32: Self
    u64: Self
    v2: Self
    v4: Self
    v8: Self
    weak: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_multimem_red(Op):
    add: Self
    and_: Self
    async_: Self
    """Start an addition on each GPU that follows this thread's earlier writes, without waiting for them."""
    b32: Self
    b64: Self
    bf16: Self
    bf16x2: Self
    cluster: Self
    cta: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    max: Self
    min: Self
    or_: Self
    relaxed: Self
    release: Self
    s32: Self
    s64: Self
    sys: Self
    u32: Self
    u64: Self
    v2: Self
    v4: Self
    v8: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_multimem_st_async__(Op):
    b16: Self
    b32: Self
    b64: Self
    b8: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    release: Self
    s16: Self
    s32: Self
    s64: Self
    s8: Self
    sys: Self
    u16: Self
    u32: Self
    u64: Self
    u8: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_multimem_st(Op):
    b32: Self
    b64: Self
    bf16: Self
    bf16x2: Self
    cluster: Self
    cta: Self
    e4m3: Self
    e4m3x2: Self
    e4m3x4: Self
    e5m2: Self
    e5m2x2: Self
    e5m2x4: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    relaxed: Self
    release: Self
    s32: Self
    s64: Self
    sys: Self
    u32: Self
    u64: Self
    v2: Self
    v4: Self
    v8: Self
    weak: Self
    async_: _Op_multimem_st_async__
    """Start a store to each GPU that follows this thread's earlier writes, without waiting for them."""
    __getattr__: None

class _Op_multimem(Op):
    cp: _Op_multimem_cp
    """multimem.cp.async.bulk: Start a copy from shared memory to each GPU that a multimem address names.

    multimem.cp.reduce.async.bulk: Start combining an array in shared memory with one on each GPU that a
    multimem address names.
    """
    ld_reduce: _Op_multimem_ld__reduce
    """Load a value from each GPU, and reduce them to one."""
    red: _Op_multimem_red
    """multimem.red: Atomically combine a value with the one on each GPU.

    multimem.red.async: Start an addition on each GPU that follows this thread's earlier writes, without
    waiting for them.
    """
    st: _Op_multimem_st
    """multimem.st: Store a value to each GPU.

    multimem.st.async: Start a store to each GPU that follows this thread's earlier writes, without waiting
    for them.
    """
    __getattr__: None

class _Op_nanosleep(Op):
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_neg(Op):
    bf16: Self
    bf16x2: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    ftz: Self
    s16: Self
    s32: Self
    s64: Self
    s8x4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_pmevent(Op):
    mask: Self
    """Count each of the profiler's events whose bit is set."""
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_prefetch(Op):
    L1: Self
    L1__32B: Self
    L2: Self
    L2__evict_last: Self
    L2__evict_normal: Self
    const: Self
    global_: Self
    local: Self
    param: Self
    tensormap: Self
    valid_addr: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_prefetchu(Op):
    L1: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_prmt(Op):
    b32: Self
    b4e: Self
    ecl: Self
    ecr: Self
    f4e: Self
    rc16: Self
    rc8: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_rcp(Op):
    approx: Self
    f32: Self
    f64: Self
    ftz: Self
    rm: Self
    rn: Self
    rp: Self
    rz: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_red_async__(Op):
    add: Self
    and_: Self
    b32: Self
    cluster: Self
    dec: Self
    global_: Self
    gpu: Self
    inc: Self
    max: Self
    mbarrier__complete_tx__bytes: Self
    min: Self
    mmio: Self
    or_: Self
    relaxed: Self
    release: Self
    s32: Self
    s64: Self
    shared__cluster: Self
    sys: Self
    u32: Self
    u64: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_red(Op):
    L2__cache_hint: Self
    acq_rel: Self
    acquire: Self
    add: Self
    and_: Self
    b32: Self
    b64: Self
    bf16: Self
    bf16x2: Self
    cluster: Self
    cta: Self
    dec: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    inc: Self
    max: Self
    min: Self
    noftz: Self
    or_: Self
    relaxed: Self
    release: Self
    s32: Self
    s64: Self
    shared: Self
    shared__cluster: Self
    shared__cta: Self
    sys: Self
    u32: Self
    u64: Self
    v2: Self
    v4: Self
    v8: Self
    xor: Self
    async_: _Op_red_async__
    """Start a reduction into the shared memory of a block in the cluster, and count it on a barrier there.

    Start a reduction into global memory that follows this thread's earlier writes, without waiting.
    """
    __getattr__: None

class _Op_redux(Op):
    NaN: Self
    abs: Self
    add: Self
    and_: Self
    b32: Self
    f32: Self
    max: Self
    min: Self
    no_membermask_overlap: Self
    or_: Self
    s32: Self
    sync: Self
    u32: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_rem(Op):
    s16: Self
    s32: Self
    s64: Self
    u16: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_rsqrt(Op):
    approx: Self
    f32: Self
    f64: Self
    ftz: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_selp(Op):
    b16: Self
    b32: Self
    b64: Self
    f32: Self
    f64: Self
    s16: Self
    s32: Self
    s64: Self
    u16: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_set(Op):
    and_: Self
    b16: Self
    b32: Self
    b64: Self
    bf16: Self
    bf16x2: Self
    eq: Self
    equ: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    ftz: Self
    ge: Self
    geu: Self
    gt: Self
    gtu: Self
    hi: Self
    hs: Self
    le: Self
    leu: Self
    lo: Self
    ls: Self
    lt: Self
    ltu: Self
    nan: Self
    ne: Self
    neu: Self
    num: Self
    or_: Self
    s16: Self
    s16x2: Self
    s32: Self
    s64: Self
    s8x4: Self
    u16: Self
    u16x2: Self
    u32: Self
    u64: Self
    u8x4: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_setmaxnreg(Op):
    aligned: Self
    dec: Self
    """Give up all but `count` registers of each thread of the warpgroup."""
    inc: Self
    """Wait until each thread of the warpgroup can have `count` registers, and take them."""
    s32: Self
    sync: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_setp(Op):
    and_: Self
    b16: Self
    b32: Self
    b64: Self
    bf16: Self
    bf16x2: Self
    eq: Self
    equ: Self
    f16: Self
    f16x2: Self
    f32: Self
    f64: Self
    ftz: Self
    ge: Self
    geu: Self
    gt: Self
    gtu: Self
    hi: Self
    hs: Self
    le: Self
    leu: Self
    lo: Self
    ls: Self
    lt: Self
    ltu: Self
    nan: Self
    ne: Self
    neu: Self
    num: Self
    or_: Self
    s16: Self
    s32: Self
    s64: Self
    u16: Self
    u32: Self
    u64: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_shf(Op):
    b32: Self
    clamp: Self
    l: Self
    """Shift the 64 bits of high and low to the left, and keep the upper 32."""
    r: Self
    """Shift the 64 bits of high and low to the right, and keep the lower 32."""
    wrap: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_shfl(Op):
    b32: Self
    bfly: Self
    down: Self
    idx: Self
    no_membermask_overlap: Self
    sync: Self
    up: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_shr(Op):
    b16: Self
    b32: Self
    b64: Self
    s16: Self
    s32: Self
    s64: Self
    u16: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_slct(Op):
    b16: Self
    b32: Self
    b64: Self
    f32: Self
    f64: Self
    ftz: Self
    s16: Self
    s32: Self
    s64: Self
    u16: Self
    u32: Self
    u64: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_spcompress(Op):
    b16: Self
    b2: Self
    b4: Self
    b8: Self
    sp__2_4: Self
    x1: Self
    x16: Self
    x2: Self
    x32: Self
    x4: Self
    x64: Self
    x8: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_spdecompress(Op):
    b16: Self
    b2: Self
    b4: Self
    b8: Self
    sp__1_16: Self
    sp__1_2: Self
    sp__1_4: Self
    sp__1_8: Self
    sp__2_16: Self
    sp__2_4: Self
    sp__2_8: Self
    sp__4_16: Self
    sp__4_8: Self
    x1: Self
    x16: Self
    x2: Self
    x32: Self
    x4: Self
    x64: Self
    x8: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_st_async__(Op):
    b128: Self
    b16: Self
    b32: Self
    b64: Self
    b8: Self
    cluster: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    mbarrier__complete_tx__bytes: Self
    mmio: Self
    release: Self
    s16: Self
    s32: Self
    s64: Self
    s8: Self
    shared: Self
    shared__cluster: Self
    shared__cta: Self
    sys: Self
    u16: Self
    u32: Self
    u64: Self
    u8: Self
    v2: Self
    v4: Self
    weak: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_st_bulk(Op):
    shared__cta: Self
    weak: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_st(Op):
    L1__evict_first: Self
    L1__evict_last: Self
    L1__evict_normal: Self
    L1__evict_unchanged: Self
    L1__no_allocate: Self
    L2__cache_hint: Self
    L2__evict_first: Self
    L2__evict_last: Self
    L2__evict_normal: Self
    b128: Self
    b16: Self
    b32: Self
    b64: Self
    b8: Self
    cg: Self
    cluster: Self
    cs: Self
    cta: Self
    f32: Self
    f64: Self
    global_: Self
    gpu: Self
    local: Self
    mmio: Self
    param: Self
    param__func: Self
    relaxed: Self
    release: Self
    s16: Self
    s32: Self
    s64: Self
    s8: Self
    shared: Self
    shared__cluster: Self
    shared__cta: Self
    sys: Self
    u16: Self
    u32: Self
    u64: Self
    u8: Self
    v2: Self
    v4: Self
    v8: Self
    volatile: Self
    wb: Self
    weak: Self
    wt: Self
    async_: _Op_st_async__
    """Start a store to the shared memory of a block in the cluster, and count its bytes on a barrier
    there.

    Start a store to global memory that follows this thread's earlier writes, without waiting for them.
    """
    bulk: _Op_st_bulk
    """Fill a range of the block's shared memory with zeros."""
    __getattr__: None

class _Op_stmatrix(Op):
    aligned: Self
    b16: Self
    b8: Self
    m16n8: Self
    m8n8: Self
    shared: Self
    shared__cta: Self
    sync: Self
    trans: Self
    x1: Self
    x2: Self
    x4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_sub(Op):
    bf16: Self
    bf16x2: Self
    cc: Self
    e2m1p4x4: Self
    e2m1x4: Self
    e2m3x4: Self
    e3m2x4: Self
    e4m3x4: Self
    e5m2x4: Self
    f16: Self
    f16x2: Self
    f32: Self
    f32x2: Self
    f64: Self
    ftz: Self
    rm: Self
    rn: Self
    rp: Self
    rz: Self
    s16: Self
    s32: Self
    s64: Self
    s8x4: Self
    sat: Self
    satfinite: Self
    u16: Self
    u32: Self
    u64: Self
    u8x4: Self
    ue8m0x4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_suld(Op):
    _1d: Self
    _1d_buffer: Self
    _2d: Self
    _3d: Self
    a1d: Self
    a2d: Self
    b: Self
    """Load raw data from a surface."""
    b16: Self
    b32: Self
    b64: Self
    b8: Self
    ca: Self
    cg: Self
    clamp: Self
    cs: Self
    cv: Self
    trap: Self
    v2: Self
    v4: Self
    zero: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_suq(Op):
    array_size: Self
    b32: Self
    channel_data_type: Self
    channel_order: Self
    depth: Self
    height: Self
    memory_layout: Self
    width: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_sured(Op):
    _1d: Self
    _1d_buffer: Self
    _2d: Self
    _3d: Self
    add: Self
    and_: Self
    b: Self
    """Atomically combine a value with raw data in a surface."""
    b32: Self
    b64: Self
    clamp: Self
    max: Self
    min: Self
    or_: Self
    p: Self
    """Atomically combine a value with a sample of a surface, whose format says if it is signed."""
    s32: Self
    s64: Self
    trap: Self
    u32: Self
    u64: Self
    zero: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_sust(Op):
    _1d: Self
    _1d_buffer: Self
    _2d: Self
    _3d: Self
    a1d: Self
    a2d: Self
    b: Self
    """Store raw data to a surface."""
    b16: Self
    b32: Self
    b64: Self
    b8: Self
    cg: Self
    clamp: Self
    cs: Self
    p: Self
    """Store the channels of a sample to a surface, converting them to its format."""
    trap: Self
    v2: Self
    v4: Self
    wb: Self
    wt: Self
    zero: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_szext(Op):
    clamp: Self
    s32: Self
    u32: Self
    wrap: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tanh(Op):
    approx: Self
    bf16: Self
    bf16x2: Self
    f16: Self
    f16x2: Self
    f32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_alloc(Op):
    aligned: Self
    b32: Self
    cta_group__1: Self
    cta_group__2: Self
    exclusive: Self
    shared__cta: Self
    sync: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_commit(Op):
    b64: Self
    cta_group__1: Self
    cta_group__2: Self
    mbarrier__arrive__one: Self
    multicast__cluster: Self
    multicast__cluster__16b: Self
    multicast__cluster__32b: Self
    shared__cluster: Self
    sync_restrict__shared__read__mma__a: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_cp(Op):
    _128x128b: Self
    _128x256b: Self
    _32x128b: Self
    _4x256b: Self
    _64x128b: Self
    b4x16_p64: Self
    b6x16_p32: Self
    b8x16: Self
    cta_group__1: Self
    cta_group__2: Self
    warpx2__01_23: Self
    warpx2__02_13: Self
    warpx4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_dealloc(Op):
    aligned: Self
    b32: Self
    cta_group__1: Self
    cta_group__2: Self
    exclusive: Self
    sync: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_ld(Op):
    _16x128b: Self
    _16x256b: Self
    _16x32bx2: Self
    _16x64b: Self
    _32x32b: Self
    NaN: Self
    abs: Self
    aligned: Self
    b2: Self
    b32: Self
    f32: Self
    max: Self
    min: Self
    pack__16b: Self
    red: Self
    """tcgen05.ld.red: Start loading a warp's registers from tensor memory, and find each lane's least or
    greatest value.

    tcgen05.ld.red.spcompress: Start loading the least or greatest two of each four values, and find the
    least or greatest of all.
    """
    s32: Self
    sp__2_4: Self
    spcompress: Self
    """Start loading from tensor memory the least or greatest two of each four values."""
    sync: Self
    u32: Self
    x1: Self
    x128: Self
    x16: Self
    x2: Self
    x32: Self
    x4: Self
    x64: Self
    x8: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_mma_ws(Op):
    collector__b0__discard: Self
    collector__b0__fill: Self
    collector__b0__lastuse: Self
    collector__b0__use: Self
    collector__b1__discard: Self
    collector__b1__fill: Self
    collector__b1__lastuse: Self
    collector__b1__use: Self
    collector__b2__discard: Self
    collector__b2__fill: Self
    collector__b2__lastuse: Self
    collector__b2__use: Self
    collector__b3__discard: Self
    collector__b3__fill: Self
    collector__b3__lastuse: Self
    collector__b3__use: Self
    cta_group__1: Self
    kind__f16: Self
    kind__f8f6f4: Self
    kind__i8: Self
    kind__tf32: Self
    kind__ti16: Self
    sp: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_mma(Op):
    ashift: Self
    block16: Self
    block32: Self
    block_scale: Self
    collector__a__discard: Self
    collector__a__fill: Self
    collector__a__lastuse: Self
    collector__a__use: Self
    collector__b__discard: Self
    collector__b__fill: Self
    collector__b__lastuse: Self
    collector__b__use: Self
    cta_group__1: Self
    cta_group__2: Self
    decompress__lut__b: Self
    kind__f16: Self
    kind__f8f6f4: Self
    kind__i8: Self
    kind__mxf4: Self
    kind__mxf4nvf4: Self
    kind__mxf8f6f4: Self
    kind__tf32: Self
    kind__ti16: Self
    scale_vec__1X: Self
    scale_vec__2X: Self
    scale_vec__4X: Self
    sp: Self
    ws: _Op_tcgen05_mma_ws
    """Start D = A·B + D in tensor memory, keeping B, the weights, in one of four buffers."""
    __getattr__: None

class _Op_tcgen05_relinquish__alloc__permit(Op):
    aligned: Self
    cta_group__1: Self
    cta_group__2: Self
    sync: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_shift(Op):
    cta_group__1: Self
    cta_group__2: Self
    down: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_st(Op):
    _16x128b: Self
    _16x256b: Self
    _16x32bx2: Self
    _16x64b: Self
    _32x32b: Self
    aligned: Self
    b32: Self
    sync: Self
    unpack__16b: Self
    x1: Self
    x128: Self
    x16: Self
    x2: Self
    x32: Self
    x4: Self
    x64: Self
    x8: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05_wait____ld(Op):
    aligned: Self
    sync: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tcgen05(Op):
    alloc: _Op_tcgen05_alloc
    """Wait for free columns of tensor memory, take them, and write their address to shared memory."""
    commit: _Op_tcgen05_commit
    """Arrive on an mbarrier once this thread's earlier multiplications, copies and shifts are done."""
    cp: _Op_tcgen05_cp
    """Start copying a matrix from shared to tensor memory, padding 4-bit or 6-bit elements if asked."""
    dealloc: _Op_tcgen05_dealloc
    """Give back columns of tensor memory."""
    fence__after_thread_sync: _Op_brkpt
    """Order later tcgen05 operations after the last synchronisation."""
    fence__before_thread_sync: _Op_brkpt
    """Order earlier tcgen05 operations before the next synchronisation."""
    ld: _Op_tcgen05_ld
    """tcgen05.ld: Start loading a warp's registers from tensor memory.

    tcgen05.ld.spcompress: Start loading from tensor memory the least or greatest two of each four values.

    tcgen05.ld.red.spcompress: Start loading the least or greatest two of each four values, and find the
    least or greatest of all.

    tcgen05.ld.red: Start loading a warp's registers from tensor memory, and find each lane's least or
    greatest value.
    """
    mma: _Op_tcgen05_mma
    """tcgen05.mma: Start D = A·B + D in tensor memory.

    tcgen05.mma: Start D = A·B + D in tensor memory, with a scale factor for each run of 16 or 32 elements.

    tcgen05.mma.ws: Start D = A·B + D in tensor memory, keeping B, the weights, in one of four buffers.
    """
    relinquish_alloc_permit: _Op_tcgen05_relinquish__alloc__permit
    """Promise that this block will allocate no more tensor memory."""
    shift: _Op_tcgen05_shift
    """Start moving the rows of a matrix in tensor memory down by one."""
    st: _Op_tcgen05_st
    """Start storing a warp's registers to tensor memory."""
    wait__ld: _Op_tcgen05_wait____ld
    """Wait until this thread's loads from tensor memory are done."""
    wait__st: _Op_tcgen05_wait____ld
    """Wait until this thread's stores to tensor memory are done."""
    __getattr__: None

class _Op_tensormap(Op):
    aligned: Self
    b1024: Self
    b32: Self
    b64: Self
    box_dim: Self
    cluster: Self
    cp_fenceproxy: Self
    """Copy a tensor map from shared to global memory with the whole warp, and release it to TMA."""
    cta: Self
    element_stride: Self
    elemtype: Self
    fill_mode: Self
    global_: Self
    global_address: Self
    global_dim: Self
    global_stride: Self
    gpu: Self
    interleave_layout: Self
    rank: Self
    release: Self
    replace: Self
    """Set a tensor map's address, its rank less one, or a size or stride along one axis.

    Set one of a tensor map's enumerated fields.
    """
    shared__cta: Self
    swizzle_atomicity: Self
    swizzle_mode: Self
    sync: Self
    sys: Self
    tensormap__generic: Self
    tile: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_testp(Op):
    f32: Self
    f64: Self
    finite: Self
    infinite: Self
    normal: Self
    notanumber: Self
    number: Self
    subnormal: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tex(Op):
    _1d: Self
    _2d: Self
    _2dms: Self
    _3d: Self
    a1d: Self
    a2d: Self
    a2dms: Self
    acube: Self
    base: Self
    """Fetch a filtered texel from the first level of a mipmap."""
    cube: Self
    f16: Self
    f16x2: Self
    f32: Self
    grad: Self
    """Fetch a filtered texel from the level of a mipmap that two gradients select."""
    level: Self
    """Fetch a filtered texel from a given level of a mipmap."""
    s32: Self
    u32: Self
    uni: Self
    v2: Self
    v4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_tld4(Op):
    _2d: Self
    a: Self
    a2d: Self
    acube: Self
    b: Self
    cube: Self
    f32: Self
    g: Self
    r: Self
    s32: Self
    u32: Self
    uni: Self
    v4: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_txq(Op):
    addr_mode_0: Self
    addr_mode_1: Self
    addr_mode_2: Self
    array_size: Self
    b32: Self
    channel_data_type: Self
    channel_order: Self
    depth: Self
    filter_mode: Self
    force_unnormalized_coords: Self
    height: Self
    level: Self
    """Read a side of one level of a mipmap."""
    memory_layout: Self
    normalized_coords: Self
    num_mipmap_levels: Self
    num_samples: Self
    width: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_vabsdiff(Op):
    add: Self
    max: Self
    min: Self
    s32: Self
    sat: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_vabsdiff2(Op):
    add: Self
    s32: Self
    sat: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_vmad(Op):
    po: Self
    s32: Self
    sat: Self
    shr15: Self
    shr7: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_vote(Op):
    all: Self
    any: Self
    b32: Self
    ballot: Self
    no_membermask_overlap: Self
    pred: Self
    sync: Self
    uni: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_vset(Op):
    add: Self
    eq: Self
    ge: Self
    gt: Self
    le: Self
    lt: Self
    max: Self
    min: Self
    ne: Self
    s32: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_vset2(Op):
    add: Self
    eq: Self
    ge: Self
    gt: Self
    le: Self
    lt: Self
    ne: Self
    s32: Self
    u32: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_vshl(Op):
    add: Self
    clamp: Self
    max: Self
    min: Self
    s32: Self
    sat: Self
    u32: Self
    wrap: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_wgmma_mma__async(Op):
    aligned: Self
    and_: Self
    b1: Self
    bf16: Self
    e4m3: Self
    e5m2: Self
    f16: Self
    f32: Self
    m64n104k16: Self
    m64n104k32: Self
    m64n104k64: Self
    m64n104k8: Self
    m64n112k16: Self
    m64n112k256: Self
    m64n112k32: Self
    m64n112k64: Self
    m64n112k8: Self
    m64n120k16: Self
    m64n120k32: Self
    m64n120k64: Self
    m64n120k8: Self
    m64n128k16: Self
    m64n128k256: Self
    m64n128k32: Self
    m64n128k64: Self
    m64n128k8: Self
    m64n136k16: Self
    m64n136k32: Self
    m64n136k64: Self
    m64n136k8: Self
    m64n144k16: Self
    m64n144k256: Self
    m64n144k32: Self
    m64n144k64: Self
    m64n144k8: Self
    m64n152k16: Self
    m64n152k32: Self
    m64n152k64: Self
    m64n152k8: Self
    m64n160k16: Self
    m64n160k256: Self
    m64n160k32: Self
    m64n160k64: Self
    m64n160k8: Self
    m64n168k16: Self
    m64n168k32: Self
    m64n168k64: Self
    m64n168k8: Self
    m64n16k16: Self
    m64n16k256: Self
    m64n16k32: Self
    m64n16k64: Self
    m64n16k8: Self
    m64n176k16: Self
    m64n176k256: Self
    m64n176k32: Self
    m64n176k64: Self
    m64n176k8: Self
    m64n184k16: Self
    m64n184k32: Self
    m64n184k64: Self
    m64n184k8: Self
    m64n192k16: Self
    m64n192k256: Self
    m64n192k32: Self
    m64n192k64: Self
    m64n192k8: Self
    m64n200k16: Self
    m64n200k32: Self
    m64n200k64: Self
    m64n200k8: Self
    m64n208k16: Self
    m64n208k256: Self
    m64n208k32: Self
    m64n208k64: Self
    m64n208k8: Self
    m64n216k16: Self
    m64n216k32: Self
    m64n216k64: Self
    m64n216k8: Self
    m64n224k16: Self
    m64n224k256: Self
    m64n224k32: Self
    m64n224k64: Self
    m64n224k8: Self
    m64n232k16: Self
    m64n232k32: Self
    m64n232k64: Self
    m64n232k8: Self
    m64n240k16: Self
    m64n240k256: Self
    m64n240k32: Self
    m64n240k64: Self
    m64n240k8: Self
    m64n248k16: Self
    m64n248k32: Self
    m64n248k64: Self
    m64n248k8: Self
    m64n24k16: Self
    m64n24k256: Self
    m64n24k32: Self
    m64n24k64: Self
    m64n24k8: Self
    m64n256k16: Self
    m64n256k256: Self
    m64n256k32: Self
    m64n256k64: Self
    m64n256k8: Self
    m64n32k16: Self
    m64n32k256: Self
    m64n32k32: Self
    m64n32k64: Self
    m64n32k8: Self
    m64n40k16: Self
    m64n40k32: Self
    m64n40k64: Self
    m64n40k8: Self
    m64n48k16: Self
    m64n48k256: Self
    m64n48k32: Self
    m64n48k64: Self
    m64n48k8: Self
    m64n56k16: Self
    m64n56k32: Self
    m64n56k64: Self
    m64n56k8: Self
    m64n64k16: Self
    m64n64k256: Self
    m64n64k32: Self
    m64n64k64: Self
    m64n64k8: Self
    m64n72k16: Self
    m64n72k32: Self
    m64n72k64: Self
    m64n72k8: Self
    m64n80k16: Self
    m64n80k256: Self
    m64n80k32: Self
    m64n80k64: Self
    m64n80k8: Self
    m64n88k16: Self
    m64n88k32: Self
    m64n88k64: Self
    m64n88k8: Self
    m64n8k16: Self
    m64n8k256: Self
    m64n8k32: Self
    m64n8k64: Self
    m64n8k8: Self
    m64n96k16: Self
    m64n96k256: Self
    m64n96k32: Self
    m64n96k64: Self
    m64n96k8: Self
    popc: Self
    s32: Self
    s8: Self
    satfinite: Self
    sp: Self
    sync: Self
    tf32: Self
    u8: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_wgmma(Op):
    commit_group: _Op_tcgen05_wait____ld
    """Close the group of wgmma operations that have been started."""
    fence: _Op_tcgen05_wait____ld
    """Order earlier uses of registers before the wgmma operations that follow."""
    mma_async: _Op_wgmma_mma__async
    """Start D = A·B + D on floats for one warpgroup, with A in shared memory.

    Start D = A·B + D on 8-bit integers for one warpgroup, with A in shared memory.

    Start adding to D the number of bits that rows of A, in shared memory, share with columns of B.

    Start D = A·B + D on floats for one warpgroup, with A in registers.

    Start D = A·B + D on 8-bit integers for one warpgroup, with A in registers.

    Start adding to D the number of bits that rows of A, in registers, share with columns of B.
    """
    wait_group: _Op_tcgen05_wait____ld
    """Wait until at most `pending` groups of wgmma operations are unfinished."""
    __getattr__: None

class _Op_wmma_load(Op):
    a: Self
    """Load a fragment of A, the M×K factor."""
    aligned: Self
    b: Self
    """Load a fragment of B, the K×N factor."""
    b1: Self
    bf16: Self
    c: Self
    """Load a fragment of C, the M×N addend."""
    col: Self
    f16: Self
    f32: Self
    f64: Self
    global_: Self
    m16n16k16: Self
    m16n16k8: Self
    m32n8k16: Self
    m8n32k16: Self
    m8n8k128: Self
    m8n8k32: Self
    m8n8k4: Self
    row: Self
    s32: Self
    s4: Self
    s8: Self
    shared: Self
    shared__cta: Self
    sync: Self
    tf32: Self
    u4: Self
    u8: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_wmma_mma(Op):
    aligned: Self
    and_: Self
    b1: Self
    bf16: Self
    col: Self
    f16: Self
    f32: Self
    f64: Self
    m16n16k16: Self
    m16n16k8: Self
    m32n8k16: Self
    m8n32k16: Self
    m8n8k128: Self
    m8n8k32: Self
    m8n8k4: Self
    popc: Self
    rm: Self
    rn: Self
    row: Self
    rp: Self
    rz: Self
    s32: Self
    s4: Self
    s8: Self
    satfinite: Self
    sync: Self
    tf32: Self
    u4: Self
    u8: Self
    xor: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_wmma_store(Op):
    aligned: Self
    col: Self
    d: Self
    """Store a fragment of D, the M×N result."""
    f16: Self
    f32: Self
    f64: Self
    global_: Self
    m16n16k16: Self
    m16n16k8: Self
    m32n8k16: Self
    m8n32k16: Self
    m8n8k128: Self
    m8n8k32: Self
    m8n8k4: Self
    row: Self
    s32: Self
    shared: Self
    shared__cta: Self
    sync: Self
    __getattr__: None
    def __getitem__(self, modifiers: _Computed) -> Self: ...

class _Op_wmma(Op):
    load: _Op_wmma_load
    """wmma.load.a: Load a fragment of A, the M×K factor.

    wmma.load.b: Load a fragment of B, the K×N factor.

    wmma.load.c: Load a fragment of C, the M×N addend.
    """
    mma: _Op_wmma_mma
    """D = A·B + C on f16.

    D = A·B + C on bf16 or tf32.

    D = A·B + C on f64.

    D = A·B + C on 8-bit integers.

    D = A·B + C on 4-bit integers.

    D = C + the number of bits set when each row of A is combined with each column of B.
    """
    store: _Op_wmma_store
    """Store a fragment of D, the M×N result."""
    __getattr__: None

abs: _Op_abs
"""The magnitude of a float.

The magnitude of an integer.

The magnitude of a half-precision float, or of each of a pair.
"""
activemask: _Op_activemask
"""Give the mask of the lanes that are executing this instruction together."""
add: _Op_add
"""Add two floats. Without a rounding modifier, ptxas may fuse this with a mul.

Add two integers, or each lane of two packed ones.

Add two integers, and set the carry.

Add two half-precision floats, or two pairs.

Widen a to .f32, and add c.

`asmgen isa add` has the rest.
"""
addc: _Op_addc
"""Add a, b and the carry."""
alloca: _Op_alloca
"""Reserve bytes on the stack until the function returns, and give their local address."""
and_: _Op_and__
"""The bits that are set in both a and b."""
applypriority: _Op_applypriority
"""applypriority: Return 128 bytes in L2 to the normal eviction priority.

applypriority.async.bulk: Start returning a range of global memory to the normal eviction priority in L2.

applypriority.async.bulk.tensor: Start returning a box of a tensor to the normal eviction priority in L2.
"""
atom: _Op_atom
"""Atomically combine an integer with the one in memory.

Atomically combine floating-point values with those in memory, each element on its own.

Atomically replace a value in memory: with b, or for .cas with c if it equals b.
"""
bar: _Op_bar
"""bar: Wait at one of the block's barriers until all threads, or so many, have arrived.

bar.arrive: Arrive at one of the block's barriers, and go on.

bar.red: Wait at one of the block's barriers, and count or combine a predicate of the threads that arrive.

bar.warp: Wait until the named lanes of the warp have arrived.
"""
barrier: _Op_barrier
"""barrier: Wait at one of the block's barriers until all threads, or so many, have arrived.

barrier.arrive: Arrive at one of the block's barriers, and go on.

barrier.red: Wait at one of the block's barriers, and count or combine a predicate of the threads that
arrive.

barrier.cluster.arrive: Arrive at the cluster's barrier, and go on.

barrier.cluster.wait: Wait until every thread of the cluster has arrived at its barrier.
"""
bfe: _Op_bfe
"""Extract a field of bits, extended with its sign for a signed type."""
bfi: _Op_bfi
"""Replace a field of `base` with the low bits of `field`."""
bfind: _Op_bfind
"""Find the highest bit that is not a sign bit: its position, or the shift that would bring it to the top."""
bmsk: _Op_bmsk
"""A mask of `length` set bits, from bit `start` upward."""
bra: _Op_bra
"""Jump to a label. With .uni, promise that all active lanes go the same way."""
brev: _Op_bfi
"""Reverse the order of the bits."""
brkpt: _Op_brkpt
"""Stop in the debugger."""
brx: _Op_brx
"""Jump to the label that an index picks from a .branchtargets list."""
call: _Op_bra
"""Call a function by its name.

Call a function by its address, given a .callprototype, a .calltargets list or a table of functions.
"""
clmad: _Op_clmad
"""Multiply a and b as polynomials over GF(2), and xor half of the product with c."""
clusterlaunchcontrol: _Op_clusterlaunchcontrol
"""clusterlaunchcontrol.try_cancel.async: Ask to take over a cluster that has not started. The 16-byte
answer is counted on a barrier.

clusterlaunchcontrol.query_cancel: Test whether try_cancel got a cluster.

clusterlaunchcontrol.query_cancel: Give x, y and z of the first block in the cluster that try_cancel got.
The fourth value is undefined.

clusterlaunchcontrol.query_cancel: Give one coordinate of the first block in the cluster that try_cancel
got.
"""
clz: _Op_bfi
"""Count the zeros above the highest set bit."""
cnot: _Op_cnot
"""1 if a is zero, else 0, as C's ! gives."""
copysign: _Op_copysign
"""A float with the sign of the first operand and the magnitude of the second."""
cos: _Op_cos
"""Approximate the cosine of a, which is in radians."""
cp: _Op_cp
"""cp.async: Start a copy from global to shared memory. Zeros fill in beyond `read`, or all if that
predicate holds.

cp.async.commit_group: Close the group of cp.async copies that this thread has started.

cp.async.wait_all: Wait for all of this thread's cp.async copies.

cp.async.wait_group: Wait until at most `pending` of this thread's groups of cp.async copies are
unfinished.

cp.async.bulk: Start a copy from global to shared memory, and count its bytes on a barrier.

`asmgen isa cp` has the rest.
"""
createpolicy: _Op_createpolicy
"""createpolicy.fractional: Make a cache policy that gives a fraction of accesses one priority, and the
rest another.

createpolicy.range: Make a cache policy that gives a range of addresses one priority, and those around it
another.

createpolicy.cvt: Turn one of CUDA's access properties into a cache policy.
"""
cvt: _Op_cvt
"""cvt: Convert an integer to another size or signedness: extend it, cut it, or with .sat, clamp it.

cvt: Round an integer to a float.

cvt: Round a float to an integer, clamped to the range of its type.

cvt: Convert a float to another precision. .sat clamps it to [0, 1].

cvt: Round a float to a whole number of the same type.

`asmgen isa cvt` has the rest.
"""
cvta: _Op_cvta
"""cvta: Turn an address in a state space into a generic one.

cvta.to: Turn a generic address into one in a state space.
"""
discard: _Op_discard
"""Drop 128 bytes from L2 without writing them back, which leaves their value undefined."""
div: _Op_div
"""div: Divide a by b. With .approx, the result is off by up to 2 ulp while |b| is within 2^±126.

div: Divide a by b, rounding toward zero.

div.full: Divide a by b, to within 2 ulp over the whole range.
"""
dp2a: _Op_dp2a
"""Add c to the dot product of the two halves of a and the low or the high two bytes of b."""
dp4a: _Op_dp4a
"""Add c to the dot product of the four bytes of a and those of b."""
elect: _Op_elect
"""Choose one of the lanes: d is its number, and p is true in that lane alone."""
ex2: _Op_ex2
"""Approximate 2 to the power a.

Approximate 2 to the power a, in half precision.
"""
exit: _Op_brkpt
"""End the thread."""
fabric: _Op_fabric
"""fabric.try_get.async: Start a copy from an endpoint to shared memory, and count its bytes on a barrier.

fabric.try_put.async: Start a copy from shared memory to an endpoint, and count each 16 bytes on a barrier.

fabric.try_red.async: Start combining an array in shared memory with one at an endpoint, and count each 16
bytes on a barrier.

fabric.try_pullred.async: With the whole warp, start reducing the arrays behind a multicast endpoint into
shared memory.

fabric.try_atom.async: Start an atomic update at an endpoint. Its operands and the old value are in shared
memory.

`asmgen isa fabric` has the rest.
"""
fence: _Op_fence
"""fence: Order this thread's memory accesses, as the threads in a scope see them.

fence: Acquire the cluster's shared memory, or release the block's, and order nothing else.

fence: Release this thread's earlier mbarrier.init operations to the cluster.

fence: Order this thread's earlier reads before later accesses through another address of the same memory.

fence.proxy: Order ordinary accesses with those of copies and tensor cores, which go through the async
proxy.

`asmgen isa fence` has the rest.
"""
fma: _Op_fma
"""Compute a·b + c, rounding once.

Compute a·b + c in half precision, rounding once. With .oob, the out-of-bounds NaN of a copy gives 0.

Widen a and b to .f32, and compute a·b + c, rounding once.

Widen the pair a to .f32, and compute a·b + c in each lane, rounding once.

Compute a·b + c in four lanes of small floats, rounding once to 8 bits.
"""
fns: _Op_activemask
"""The position of the nth set bit of mask, counting up from bit `base`, or down if n is negative."""
getctarank: _Op_getctarank
"""Find which block of the cluster an address in shared memory belongs to."""
griddepcontrol: _Op_griddepcontrol
"""Let the grids that depend on this one start, once every block has said so.

Wait until the grids that this one depends on have finished, and their writes can be seen.
"""
isspacep: _Op_isspacep
"""Test whether a generic address points into a state space."""
istypep: _Op_istypep
"""Test whether a handle is that of a texture, a sampler or a surface."""
ld: _Op_ld
"""Load from memory. With .nc, read data that the kernel never writes, through the non-coherent cache.

Load global data that nothing writes while the kernel runs, through the read-only proxy.
"""
ldmatrix: _Op_ldmatrix
"""Load 8×8 matrices of 16-bit elements from shared memory into a warp's registers.

Load and transpose 16×16 matrices of bytes from shared memory.

Load matrices of 4-bit or 6-bit elements from shared memory, padding each element to a byte.

Load 8×16 matrices of signed 4-bit integers from shared memory, widening each to a byte.
"""
ldu: _Op_ldu
"""Load read-only global data from an address that is the same in every lane."""
lg2: _Op_cos
"""Approximate the logarithm of a to base 2."""
lop3: _Op_lop3
"""Any bitwise function of a, b and c. `table` is its result for 0xF0, 0xCC and 0xAA.

Any bitwise function of a, b and c, and a predicate that combines q with whether the result is nonzero.
"""
mad: _Op_mad
"""mad: Compute a·b + c, rounding once, as fma does.

mad: Compute a·b + c in the oldest PTX, which named no rounding.

mad.lo: Add c to the low half of a·b.

mad.hi: Add c to the high half of a·b.

mad.wide: Add c to all of a·b, in a register of twice the size.
"""
mad24: _Op_mad24
"""Add c to what mul24 gives for a and b."""
madc: _Op_madc
"""madc.lo: Add c and the carry to the low half of a·b.

madc.hi: Add c and the carry to the high half of a·b.
"""
mapa: _Op_getctarank
"""Find the address that a place in shared memory has in another block of the cluster."""
match: _Op_match
"""Give the mask of the lanes whose value equals this lane's.

Give `members` if all those lanes have the same value, or else 0; p says which.
"""
max: _Op_max
"""The larger of two floats. A NaN loses to a number, unless .NaN is given.

The largest of three floats, or of their magnitudes.

The larger of two integers.

The larger of two half-precision floats. A NaN loses to a number, unless .NaN is given.
"""
mbarrier: _Op_mbarrier
"""mbarrier.init: Set up a barrier whose phases each take `count` arrivals.

mbarrier.inval: Retire a barrier, so that its memory can be used for something else.

mbarrier.expect_tx: Add to the bytes that the current phase waits for.

mbarrier.complete_tx: Count bytes that the current phase waits for as having come.

mbarrier.arrive: Arrive at a barrier, once or `count` times. The state names the phase.

`asmgen isa mbarrier` has the rest.
"""
membar: _Op_membar
"""membar: Order this thread's memory accesses, as the block, the GPU or the system sees them.

membar.proxy: Order accesses to one place that go through different proxies.
"""
min: _Op_max
"""The smaller of two floats. A NaN loses to a number, unless .NaN is given.

The smallest of three floats, or of their magnitudes.

The smaller of two integers.

The smaller of two half-precision floats. A NaN loses to a number, unless .NaN is given.
"""
mma: _Op_mma
"""D = A·B + C on 16-bit floats.

Four separate products D = A·B + C on f16, one for each eight lanes; fast only on sm_70.

D = A·B + C on tf32.

D = A·B + C on f64.

D = A·B + C on floats of 8 bits or fewer, each in a byte.

`asmgen isa mma` has the rest.
"""
mov: _Op_mov
"""Copy a value or a special register, or take the address of a variable or a function.

Join two or four values into one, the first in the low bits.

Split a value into two or four, the low bits first.

Copy a vector.
"""
movmatrix: _Op_movmatrix
"""Transpose an 8×8 matrix of 16-bit elements that a warp holds in registers."""
mul: _Op_mul
"""mul: Multiply two floats. Without a rounding modifier, ptxas may fuse this with an add.

mul: Multiply two half-precision floats, or two pairs.

mul: Multiply two pairs of .f32, and round the products to half precision.

mul: Convert the pair c to the other half-precision type, and multiply the pair a by it.

mul: Multiply four small floats by four others, and round the products to 8 bits.

`asmgen isa mul` has the rest.
"""
mul24: _Op_mul24
"""Multiply the low 24 bits of a and b, and keep the low or the high 32 of the product's 48 bits."""
multimem: _Op_multimem
"""multimem.cp.async.bulk: Start a copy from shared memory to each GPU that a multimem address names.

multimem.cp.reduce.async.bulk: Start combining an array in shared memory with one on each GPU that a
multimem address names.

multimem.ld_reduce: Load a value from each GPU, and reduce them to one.

multimem.st: Store a value to each GPU.

multimem.red: Atomically combine a value with the one on each GPU.

`asmgen isa multimem` has the rest.
"""
nanosleep: _Op_nanosleep
"""Suspend the thread for about this long."""
neg: _Op_neg
"""Change the sign of a float.

Change the sign of an integer.

Change the sign of a half-precision float, or of each of a pair.
"""
not_: _Op_and__
"""Invert every bit."""
or_: _Op_and__
"""The bits that are set in a or b."""
pmevent: _Op_pmevent
"""pmevent: Count one of the profiler's 16 events.

pmevent.mask: Count each of the profiler's events whose bit is set.
"""
popc: _Op_bfi
"""Count the bits that are set."""
prefetch: _Op_prefetch
"""Bring the line at an address into a cache.

Bring a tensor map into TMA's cache.

Bring at least 32 bytes into L1, from a global address that is known to be valid.
"""
prefetchu: _Op_prefetchu
"""Bring the line at a global address into the uniform cache."""
prmt: _Op_prmt
"""Pick four of the eight bytes of a and b, by the nibbles of `selector` or by one of a mode's patterns."""
rcp: _Op_rcp
"""Compute 1 / a."""
red: _Op_red
"""red: Atomically combine an integer with the one in memory.

red: Atomically combine floating-point values with those in memory, each element on its own.

red.async: Start a reduction into the shared memory of a block in the cluster, and count it on a barrier
there.

red.async: Start a reduction into global memory that follows this thread's earlier writes, without waiting.
"""
redux: _Op_redux
"""Reduce an integer over the lanes, and give each the result.

Give each lane the least or the greatest of the lanes' values.
"""
rem: _Op_rem
"""The remainder of a divided by b."""
ret: _Op_bra
"""Return from a function, or in a kernel end the thread."""
rsqrt: _Op_rsqrt
"""Approximate the reciprocal of the square root of a."""
sad: _Op_rem
"""Add c to the distance between a and b."""
selp: _Op_selp
"""Choose a if the predicate c is true, else b."""
set: _Op_set
"""Compare a with b. True is all ones in an integer result and 1.0 in a float; false is 0.

Compare each lane of two packed integers, giving all ones or 0 in that lane.
"""
setmaxnreg: _Op_setmaxnreg
"""setmaxnreg.inc: Wait until each thread of the warpgroup can have `count` registers, and take them.

setmaxnreg.dec: Give up all but `count` registers of each thread of the warpgroup.
"""
setp: _Op_setp
"""Compare a with b. A second predicate gets the opposite outcome, or for a packed type, the upper lane's."""
shf: _Op_shf
"""shf.l: Shift the 64 bits of high and low to the left, and keep the upper 32.

shf.r: Shift the 64 bits of high and low to the right, and keep the lower 32.
"""
shfl: _Op_shfl
"""Read `a` from another lane. `clamp` packs the last lane and a segment mask; p says if it was in range.

Read `a` from another lane, without waiting for it. shfl.sync replaces this.
"""
shl: _Op_cnot
"""Shift left, bringing in zeros."""
shr: _Op_shr
"""Shift right, bringing in the sign for a signed type and zeros for the others."""
sin: _Op_cos
"""Approximate the sine of a, which is in radians."""
slct: _Op_slct
"""Choose a if c is at least zero, else b."""
spcompress: _Op_spcompress
"""Keep two elements of each four, chosen as `descriptor` says."""
spdecompress: _Op_spdecompress
"""Spread one element for each group of 2 or 4 over a dense vector, with zeros between them.

Spread two elements for each group of 4 over a dense vector, with zeros between them.

Spread one or two elements for each group of 8 or 16 over a dense vector, with zeros between them.

Spread four bytes for each group of 8 or 16 over a dense vector, with zeros between them.
"""
sqrt: _Op_rcp
"""The square root of a."""
st: _Op_st
"""st: Store to memory.

st.async: Start a store to the shared memory of a block in the cluster, and count its bytes on a barrier
there.

st.async: Start a store to global memory that follows this thread's earlier writes, without waiting for
them.

st.bulk: Fill a range of the block's shared memory with zeros.
"""
stackrestore: _Op_alloca
"""Set the stack pointer to a saved value, which frees what alloca has reserved since."""
stacksave: _Op_alloca
"""Read the stack pointer."""
stmatrix: _Op_stmatrix
"""Store 8×8 matrices of 16-bit elements from a warp's registers to shared memory.

Transpose 16×8 matrices of bytes and store them to shared memory.
"""
sub: _Op_sub
"""Subtract b from a. Without a rounding modifier, ptxas may fuse this with a mul.

Subtract b from a.

Subtract b from a, and set the carry to the borrow.

Subtract b from a, in half precision.

Widen a to .f32, and subtract c.

`asmgen isa sub` has the rest.
"""
subc: _Op_addc
"""Subtract b and the borrow from a."""
suld: _Op_suld
"""Load raw data from a surface."""
suq: _Op_suq
"""Read an attribute of a surface."""
sured: _Op_sured
"""sured.b: Atomically combine a value with raw data in a surface.

sured.p: Atomically combine a value with a sample of a surface, whose format says if it is signed.
"""
sust: _Op_sust
"""sust.b: Store raw data to a surface.

sust.p: Store the channels of a sample to a surface, converting them to its format.
"""
szext: _Op_szext
"""Extend the low `length` bits of a, with their sign or with zeros."""
tanh: _Op_tanh
"""Approximate the hyperbolic tangent of a.

Approximate the hyperbolic tangent of a, in half precision.
"""
tcgen05: _Op_tcgen05
"""tcgen05.ld.spcompress: Start loading from tensor memory the least or greatest two of each four values.

tcgen05.ld.red.spcompress: Start loading the least or greatest two of each four values, and find the least
or greatest of all.

tcgen05.alloc: Wait for free columns of tensor memory, take them, and write their address to shared memory.

tcgen05.dealloc: Give back columns of tensor memory.

tcgen05.relinquish_alloc_permit: Promise that this block will allocate no more tensor memory.

`asmgen isa tcgen05` has the rest.
"""
tensormap: _Op_tensormap
"""tensormap.replace: Set a tensor map's address, its rank less one, or a size or stride along one axis.

tensormap.replace: Set one of a tensor map's enumerated fields.

tensormap.cp_fenceproxy: Copy a tensor map from shared to global memory with the whole warp, and release it
to TMA.
"""
testp: _Op_testp
"""Whether a float is of this class. Zero counts as normal."""
tex: _Op_tex
"""tex: Fetch a filtered texel. A predicate after the result says whether it was resident.

tex.base: Fetch a filtered texel from the first level of a mipmap.

tex.level: Fetch a filtered texel from a given level of a mipmap.

tex.grad: Fetch a filtered texel from the level of a mipmap that two gradients select.
"""
tld4: _Op_tld4
"""Fetch one channel of the four texels that a bilinear filter would blend."""
trap: _Op_brkpt
"""Abort the kernel with an error."""
txq: _Op_txq
"""txq: Read an attribute of a texture.

txq: Read an attribute of a sampler, or of a texture that is its own sampler.

txq.level: Read a side of one level of a mipmap.
"""
vabsdiff: _Op_vabsdiff
"""The distance between two bytes, half-words or words.

Operate on two bytes, half-words or words, giving c with the result in the part that d selects.
"""
vabsdiff2: _Op_vabsdiff2
"""The distance in each lane."""
vabsdiff4: _Op_vabsdiff2
"""The distance in each lane."""
vadd: _Op_vabsdiff
"""Add two bytes, half-words or words.

Operate on two bytes, half-words or words, giving c with the result in the part that d selects.
"""
vadd2: _Op_vabsdiff2
"""Add in each lane."""
vadd4: _Op_vabsdiff2
"""Add in each lane."""
vavrg2: _Op_vabsdiff2
"""The mean in each lane, rounded away from zero."""
vavrg4: _Op_vabsdiff2
"""The mean in each lane, rounded away from zero."""
vmad: _Op_vmad
"""Compute a·b ± c from bytes, half-words or words, plus one with .po, and shift it right by the scale.

Compute c - a·b, with the sign written on a.

Compute c - a·b, with the sign written on b.

Compute a·b ± c, with both factors negated.
"""
vmax: _Op_vabsdiff
"""The larger of two bytes, half-words or words.

Operate on two bytes, half-words or words, giving c with the result in the part that d selects.
"""
vmax2: _Op_vabsdiff2
"""The larger value in each lane."""
vmax4: _Op_vabsdiff2
"""The larger value in each lane."""
vmin: _Op_vabsdiff
"""The smaller of two bytes, half-words or words.

Operate on two bytes, half-words or words, giving c with the result in the part that d selects.
"""
vmin2: _Op_vabsdiff2
"""The smaller value in each lane."""
vmin4: _Op_vabsdiff2
"""The smaller value in each lane."""
vote: _Op_vote
"""Test whether a predicate holds in all lanes, in any, or in all or none; or gather it into a mask.

Combine a predicate over the lanes that happen to be active. vote.sync replaces this.
"""
vset: _Op_vset
"""Compare two bytes, half-words or words, giving 1 or 0.

Compare, giving c with 1 or 0 in the part that d selects.
"""
vset2: _Op_vset2
"""Compare in each lane, giving 1 or 0."""
vset4: _Op_vset2
"""Compare in each lane, giving 1 or 0."""
vshl: _Op_vshl
"""Shift a byte, half-word or word to the left.

Shift, giving c with the result in the part that d selects.
"""
vshr: _Op_vshl
"""Shift a byte, half-word or word to the right.

Shift, giving c with the result in the part that d selects.
"""
vsub: _Op_vabsdiff
"""Subtract a byte, half-word or word from another.

Operate on two bytes, half-words or words, giving c with the result in the part that d selects.
"""
vsub2: _Op_vabsdiff2
"""Subtract in each lane."""
vsub4: _Op_vabsdiff2
"""Subtract in each lane."""
wgmma: _Op_wgmma
"""wgmma.mma_async: Start D = A·B + D on floats for one warpgroup, with A in shared memory.

wgmma.mma_async: Start D = A·B + D on 8-bit integers for one warpgroup, with A in shared memory.

wgmma.mma_async: Start adding to D the number of bits that rows of A, in shared memory, share with columns
of B.

wgmma.mma_async: Start D = A·B + D on floats for one warpgroup, with A in registers.

wgmma.mma_async: Start D = A·B + D on 8-bit integers for one warpgroup, with A in registers.

`asmgen isa wgmma` has the rest.
"""
wmma: _Op_wmma
"""wmma.load.a: Load a fragment of A, the M×K factor.

wmma.load.b: Load a fragment of B, the K×N factor.

wmma.load.c: Load a fragment of C, the M×N addend.

wmma.store.d: Store a fragment of D, the M×N result.

wmma.mma: D = A·B + C on f16.

`asmgen isa wmma` has the rest.
"""
xor: _Op_and__
"""The bits in which a and b differ."""
