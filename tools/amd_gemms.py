"""Runs every design of the AMD GEMM on the simulator, and prints what the report estimates of its main loop.

Each is assembled, checked, and compared with NumPy at an aligned and a ragged shape. The exit status is 1 if
one is wrong, draws a finding, uses scratch memory or has a bank conflict.
"""

import argparse
import itertools
import sys
import warnings

import numpy as np

import asmgen
from asmgen import gcn, sim
from asmgen.kernels import catalogue, matmul
from asmgen.kernels.families import drawn
from asmgen.kernels.gemm.amd import Gemm
from asmgen.kernels.gemm.amd_designs import designs
from asmgen.kernels.gemm.amd_launch import CDNA, RDNA, built
from asmgen.kernels.gemm.engines import result_type

DTYPES = {**CDNA.dtypes, **RDNA.dtypes}
ORDERS = ("CC", "CF", "FC", "FF")
SHAPES = ((256, 256, 256), (261, 131, 301))


def faults(target: str, dtype: asmgen.DType, variant: str, orders: str) -> list[str]:
    random, found = np.random.default_rng(0), []
    for m, n, k in SHAPES:
        a, b = (
            np.asarray(drawn(random, dtype, s), order=o)
            for s, o in zip([(m, k), (k, n)], orders, strict=True)
        )
        with sim.traffic() as traffic, warnings.catch_warnings(action="error", category=asmgen.KernelWarning):
            answer = matmul(a, b, variant=variant, device=f"sim:{target}").astype(np.float64)
        exact = a.astype(np.float64) @ b.astype(np.float64)
        if (
            not np.abs(answer - exact).max()
            <= catalogue["matmul"].allowed(dtype, m, n, k) * np.abs(exact).max()
        ):
            found.append(f"wrong at {m}x{n}x{k}")
        found += [
            f"conflicts in {each.opcode}"
            for each in traffic.lines
            if each.space == "shared" and each.excess > 1
        ]
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", default=list(DTYPES), choices=list(DTYPES))
    parser.add_argument("--dtypes", nargs="+", type=asmgen.as_dtype)
    parser.add_argument(
        "--orders", nargs="+", default=ORDERS, choices=ORDERS, help="of A and B, as NumPy names them"
    )
    options, has_failed = parser.parse_args(), False
    for target, orders in itertools.product(options.targets, options.orders):
        for dtype in [each for each in DTYPES[target] if each in (options.dtypes or [each])]:
            for variant, design in designs(asmgen.as_target(target), dtype).items():
                types = dtype, dtype, result_type(dtype)
                module = built(
                    Gemm(design, types, (orders[0] == "F", orders[1] == "F")), asmgen.as_target(target)
                )
                (report,) = gcn.report(module).values()
                found = [*map(str, asmgen.check(module)), *faults(target, dtype, variant, orders)]
                found += ["scratch"] * bool(module.assemble().resources[report.name].stack)
                has_failed |= bool(found)
                registers = f"{report.vgprs}+{report.agprs} registers, {report.occupancy.waves} waves"
                estimate = report.main_loop and report.main_loop.estimate
                print(
                    target, dtype, orders, variant, f"{registers}; {estimate};", *found or ["ok"], flush=True
                )
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
