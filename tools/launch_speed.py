"""Measures what one small launch costs from Python, beside CuPy's RawKernel.

Run it as `python tools/launch_speed.py` on a machine with a GPU, CuPy and PyTorch. The contenders
take turns, in bursts short enough that the driver's queue never fills. It exits with 1 if asmgen
is slower than RawKernel on either library's arrays.
"""

import dataclasses
import statistics
import sys
import time
from collections.abc import Callable

import cupy
import torch

from asmgen.core.dtypes import f32, u32
from asmgen.core.targets import Target
from asmgen.ir import Module, Parameter, Signature
from asmgen.ptx.dialect import parse
from asmgen.runtime import Device, Dispatcher, view_of

N = 1024
ROUNDS = 200
BURST = 200
PEER = "CuPy RawKernel"
HELD_TO_PEER = ("asmgen, PyTorch tensors", "asmgen, CuPy arrays")

SAXPY_CUDA = """
extern "C" __global__ void saxpy(float a, const float *x, float *y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
"""

SAXPY_PTX = """
.version 7.0
.target sm_75
.address_size 64
.visible .entry saxpy(.param .f32 a, .param .u64 x, .param .u64 y, .param .u32 n)
{
    .reg .pred %done; .reg .u32 %i, %n, %block; .reg .u64 %x, %y; .reg .f32 %a, %xi, %yi;
    ld.param.f32 %a, [a]; ld.param.u64 %x, [x]; ld.param.u64 %y, [y]; ld.param.u32 %n, [n];
    mov.u32 %i, %tid.x; mov.u32 %block, %ctaid.x; mad.lo.u32 %i, %block, 256, %i;
    setp.ge.u32 %done, %i, %n; @%done ret;
    mad.wide.u32 %x, %i, 4, %x; mad.wide.u32 %y, %i, 4, %y;
    ld.global.f32 %xi, [%x]; ld.global.f32 %yi, [%y];
    fma.rn.f32 %yi, %a, %xi, %yi; st.global.f32 [%y], %yi;
}
"""


def build(target: Target) -> Module:
    """The kernel with typed pointers, so that every check is on."""
    parameters = (
        Parameter("a", "scalar", 4, f32),
        Parameter("x", "pointer", 8, f32),
        Parameter("y", "pointer", 8, f32),
        Parameter("n", "scalar", 4, u32),
    )
    signature = Signature("saxpy", parameters, block=(256, 1, 1))
    return dataclasses.replace(parse(SAXPY_PTX), known_signatures={"saxpy": signature})


def contenders() -> dict[str, Callable[[], object]]:
    raw = cupy.RawKernel(SAXPY_CUDA, "saxpy")
    on_torch, on_cupy = Dispatcher(build, "saxpy"), Dispatcher(build, "saxpy")
    tx, ty = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
    cx, cy = cupy.ones(N, "float32"), cupy.zeros(N, "float32")
    vx, vy = view_of(tx), view_of(ty)
    # RawKernel needs typed scalars. They are made once, which is its best case.
    a, n = cupy.float32(2), cupy.uint32(N)
    return {
        PEER: lambda: raw((4,), (256,), (a, cx, cy, n)),
        HELD_TO_PEER[0]: lambda: on_torch.launcher(4)(2.0, tx, ty, N),
        HELD_TO_PEER[1]: lambda: on_cupy.launcher(4)(2.0, cx, cy, N),
        "asmgen, ArrayViews": lambda: on_torch.launcher(4)(2.0, vx, vy, N),
        "CuPy RawKernel, scalars made each call": lambda: raw(
            (4,), (256,), (cupy.float32(2), cx, cy, cupy.uint32(N))
        ),
        "torch.add": lambda: torch.add(ty, tx, alpha=2.0, out=ty),
    }


def microseconds(launch: Callable[[], object], device: Device) -> float:
    device.synchronize()
    start = time.perf_counter()
    for _ in range(BURST):
        launch()
    return (time.perf_counter() - start) / BURST * 1e6


def main() -> int:
    device, launches = Device(), contenders()
    rounds = [{name: microseconds(it, device) for name, it in launches.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in launches}
    print(f"{device.description}; medians of {ROUNDS} bursts of {BURST} launches")
    for name, cost in medians.items():
        print(f"{name:40} {cost:6.2f} µs  {cost / medians[PEER]:5.2f} × RawKernel")
    return int(any(medians[name] > medians[PEER] for name in HELD_TO_PEER))


if __name__ == "__main__":
    sys.exit(main())
