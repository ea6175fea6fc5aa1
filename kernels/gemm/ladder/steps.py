"""The ten steps. Each is the one before it, with what its idea changes."""

from dataclasses import replace

from asmgen.kernels.gemm.ladder.kernel import Step
from asmgen.kernels.gemm.ladder.loops import load_by_hand, load_by_tma, pipeline
from asmgen.kernels.gemm.ladder.stores import FromRegisters, WarpByWarp, WholeTile

V1 = Step("wgmma on 64x64 tiles, with loads swizzled by hand.", load_by_hand, FromRegisters, tile=(64, 64))

V2 = replace(V1, idea="TMA loads, and an mbarrier counts the bytes.", loop=load_by_tma)

V3 = replace(V2, idea="A producer and a consumer, over three stages.", loop=pipeline, stages=3)

V4 = replace(V3, idea="128x128 tiles.", tile=(128, 128))

V5 = replace(V4, idea="A cluster of two blocks shares B by multicast.", cluster=2)

V6 = replace(
    V5,
    idea="Persistent blocks, 128x256 tiles, and two consumers with setmaxnreg.",
    persistent=True,
    tile=(128, 256),
    consumers=2,
    registers=(40, 232),
)

V7 = replace(V6, idea="A tile order for the L2 cache, and a split multicast.", band=8, split_multicast=True)

V8 = replace(V7, idea="TMA stores.", store=WholeTile)

V9 = replace(V8, idea="Phases carry on across tiles, and stores overlap the next tile.", overlapped=True)

V10 = replace(V9, idea="Swizzled stmatrix, and a store from each warp.", store=WarpByWarp)

STEPS = {f"v{number}": step for number, step in enumerate((V1, V2, V3, V4, V5, V6, V7, V8, V9, V10), 1)}
