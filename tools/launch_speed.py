"""Measures what one small launch costs from Python, beside CuPy's RawKernel.

Run it as `python -m tools.launch_speed` on a machine with a GPU, CuPy and PyTorch. The contenders
take turns, in bursts short enough that the driver's queue never fills. It exits with 1 if asmgen
is slower than RawKernel, given the same Python numbers, on either library's arrays.
"""

import statistics
import sys
import time
from collections.abc import Callable

import cupy
import torch

from asmgen import Device, lang, ptx
from asmgen.lang import Tensor
from asmgen.ptx import Ptr, ctaid, f32, ntid, tid, u32, when
from asmgen.ptx.ops import fma, ld, mad, st

N = 1024
ROUNDS = 200
BURST = 200
PEER = "CuPy RawKernel"
BEST_CASE = "CuPy RawKernel, numbers converted ahead"
OURS = ("asmgen, PyTorch tensors", "asmgen, CuPy arrays")

SAXPY_CUDA = """
extern "C" __global__ void saxpy(float a, const float *x, float *y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
"""


@ptx.kernel(block=256)
def saxpy(a: f32, x: Ptr[f32], y: Ptr[f32], n: u32) -> None:
    i = mad.lo.u32(ctaid.x, ntid.x, tid.x)
    with when(i < n):
        st.global_.f32(y + i, fma.rn.f32(a, ld.global_.f32(x + i), ld.global_.f32(y + i)))


@lang.kernel(block=256)
def plain_saxpy(a: f32, x: Tensor[f32], y: Tensor[f32]) -> None:
    i = lang.global_id.x
    if i < len(y):
        y[i] += a * x[i]


def contenders() -> dict[str, Callable[[], object]]:
    raw = cupy.RawKernel(SAXPY_CUDA, "saxpy")
    # A kernel tries the kinds of arrays that it has met in turn, so each library gets its own.
    for_cupy = ptx.kernel(block=256)(saxpy.__wrapped__)
    tx, ty = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
    cx, cy = cupy.ones(N, "float32"), cupy.zeros(N, "float32")
    a, n = cupy.float32(2.0), cupy.uint32(N)
    return {
        # RawKernel can't see its parameters' types, so the caller must convert each number.
        PEER: lambda: raw((4,), (256,), (cupy.float32(2.0), cx, cy, cupy.uint32(N))),
        BEST_CASE: lambda: raw((4,), (256,), (a, cx, cy, n)),
        OURS[0]: lambda: saxpy[4](2.0, tx, ty, N),
        OURS[1]: lambda: for_cupy[4](2.0, cx, cy, N),
        "asmgen.lang, PyTorch tensors": lambda: plain_saxpy[4](2.0, tx, ty),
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
    print(f"{'':40} {'µs':>6} {'÷ RawKernel':>12} {'÷ its best':>11}")
    for name, cost in medians.items():
        print(f"{name:40} {cost:6.2f} {cost / medians[PEER]:12.2f} {cost / medians[BEST_CASE]:11.2f}")
    return int(any(medians[name] > medians[PEER] for name in OURS))


if __name__ == "__main__":
    sys.exit(main())
