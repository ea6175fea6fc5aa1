"""Measures what `asmgen.kernels.add(x, y, out=z)` costs the host: at each call, and at the first.

Run it as `python -m tools.call_speed` on a machine with a GPU, CuPy, PyTorch and Triton. A first call is
timed in a new process with empty cache folders, from before the import of asmgen or Triton until the result
is there. PyTorch has started the GPU by then, and Python has its bytecode for both, as after `pip install`.
It exits with 1 unless a call costs less than `torch.add`, and a first one at most a fifth of Triton's.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import cupy
import torch

from asmgen import Device
from asmgen.kernels import add
from tools.launch_speed import ROUNDS, N, microseconds

PROCESSES = 3
ROOT = Path(__file__).resolve().parent.parent

ADD_CUDA = """
extern "C" __global__ void add(const float *x, const float *y, float *z, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) z[i] = x[i] + y[i];
}
"""
FIRST_CALL = """
import runpy, time, torch
x, y, z = (torch.randn(1024).cuda() for _ in range(3))
torch.cuda.synchronize()
start = time.perf_counter()
{call}
torch.cuda.synchronize()
print(time.perf_counter() - start)
assert torch.equal(z.cpu(), x.cpu() + y.cpu())
"""
FIRST_CALLS = {
    "asmgen": "from asmgen.kernels import add; add(x, y, out=z)",
    # Run by its path, the file brings in none of asmgen.
    "Triton": "runpy.run_path('asmgen/bench/triton_peers.py')['add'](x, y, z)",
}


def each_call() -> dict[str, float]:
    """Microseconds, as medians of bursts in turn."""
    device, raw = Device(), cupy.RawKernel(ADD_CUDA, "add")
    x, y, z = (torch.ones(N, device="cuda") for _ in range(3))
    cx, cy, cz = (cupy.ones(N, "float32") for _ in range(3))
    calls = {
        "asmgen, PyTorch tensors": lambda: add(x, y, out=z),
        "asmgen, CuPy arrays": lambda: add(cx, cy, out=cz),
        "torch.add": lambda: torch.add(x, y, out=z),
        "CuPy RawKernel": lambda: raw((4,), (256,), (cx, cy, cz, cupy.uint32(N))),
    }
    rounds = [{name: microseconds(call, device) for name, call in calls.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(times[name] for times in rounds) for name in calls}


def first_call(call: str) -> float:
    """Seconds."""
    with tempfile.TemporaryDirectory() as empty:
        caches = {f"{owner}_CACHE_DIR": empty for owner in ("ASMGEN", "TRITON")} | {"CUDA_CACHE_PATH": empty}
        command = [sys.executable, "-c", FIRST_CALL.format(call=call)]
        environment = os.environ | caches | {"PYTHONDONTWRITEBYTECODE": ""}
        return float(subprocess.check_output(command, cwd=ROOT, env=environment))


def main() -> int:
    costs = each_call()
    print(f"{Device().description}\n{'each call':24} {'µs':>6} {'÷ torch.add':>12} {'÷ RawKernel':>12}")
    for name, cost in costs.items():
        print(
            f"{name:24} {cost:6.2f} {cost / costs['torch.add']:12.2f} {cost / costs['CuPy RawKernel']:12.2f}"
        )
    rounds = [{name: first_call(call) for name, call in FIRST_CALLS.items()} for _ in range(1 + PROCESSES)]
    # The first round compiles what a wheel has compiled: the bytecode, and asmgen's instruction set.
    ours, theirs = (statistics.median(times[name] for times in rounds[1:]) for name in FIRST_CALLS)
    print(f"first call: asmgen {ours:.3f} s, Triton {theirs:.3f} s, ratio {ours / theirs:.2f}")
    return int(costs["asmgen, PyTorch tensors"] >= costs["torch.add"] or ours > theirs / 5)


if __name__ == "__main__":
    sys.exit(main())
