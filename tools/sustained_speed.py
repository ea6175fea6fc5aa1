"""Runs each GEMM of the ladder alone, and reports its speed beside the clock that the GPU held.

    python -m tools.sustained_speed

Under load a GPU lowers its clock to stay within its power limit. Kernels that take turns, as in
`asmgen bench`, share one clock, which hides what each saves in power. This needs PyTorch, and
measures the GPU that nvidia-smi lists first, which must be cuda:0.
"""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch

from asmgen import Device
from asmgen.kernels import catalogue, matmul
from asmgen.runtime import Graph

FLOPS_PER_CLOCK = 4096
"""Of one Hopper multiprocessor: a wgmma of 64 × 256 × 16 takes 128 clocks."""

QUERY = ["nvidia-smi", "--query-gpu=clocks.sm,power.draw.instant", "--format=csv,noheader,nounits"]


def mean_for(seconds: float, read: Callable[[], list[float]]) -> list[float]:
    """The means of the numbers that `read` gives, when it is called again and again for so long."""
    readings, end = [read()], time.monotonic() + seconds
    while time.monotonic() < end:
        readings.append(read())
    return [statistics.mean(column) for column in zip(*readings, strict=True)]


def clock_and_power() -> list[float]:
    """Of the first GPU, in MHz and W."""
    first = subprocess.check_output(QUERY, text=True).splitlines()[0]
    return [float(field) for field in first.split(",")]


def sustained(graph: Graph, seconds: float) -> tuple[float, ...]:
    """The mean time of a replay, clock and power over `seconds`, after a warm-up of the same length."""
    mean_for(seconds, lambda: [graph.time()])
    with ThreadPoolExecutor() as pool:
        watched = pool.submit(mean_for, seconds, clock_and_power)
        times = [graph.time()]
        while not watched.done():
            times.append(graph.time())
    return statistics.mean(times), *watched.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--side", type=int, default=8192, help="M, N and K")
    parser.add_argument("--seconds", type=float, default=0.6, help="how long to measure each kernel")
    options = parser.parse_args()

    device, launches = Device("cuda:0"), 8
    a, b, c = torch.randn(3, options.side, options.side, device="cuda:0", dtype=torch.bfloat16)
    expected = a.double() @ b.double()
    names = [*(f"gemm_sm90/{name}" for name in catalogue["gemm_sm90"].variants), "matmul/auto"]
    kernels = {name: lambda name=name: matmul(a, b, out=c, variant=name) for name in names}
    kernels["cuBLAS"] = lambda: torch.matmul(a, b, out=c)

    print(f"{device.description}\n{'kernel':14} TFLOP/s   MHz    W  peak at that clock")
    for name, kernel in kernels.items():
        c.fill_(torch.nan)
        kernel()
        if not torch.allclose(c.double(), expected, rtol=2**-7, atol=2**-7 * options.side**0.5):
            raise SystemExit(f"{name} is wrong")
        graph = device.capture(lambda kernel=kernel: [kernel() for _ in range(launches)])
        seconds, megahertz, watts = sustained(graph, options.seconds)
        speed = 2 * options.side**3 * launches / seconds / 1e12
        peak = device.multiprocessors * FLOPS_PER_CLOCK * megahertz / 1e6
        print(f"{name:14} {speed:7.0f} {megahertz:5.0f} {watts:4.0f} {peak:5.0f} {speed / peak:4.0%}")


if __name__ == "__main__":
    main()
