"""Measures how fast the DSL builds instructions beside pyptx, and how long it takes to import.

Run it from the repository's root, with pyptx installed: python -m tools.build_speed
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from asmgen import ptx
from asmgen.ptx import Ptr, f32, u32
from asmgen.ptx.ops import add, fma, ld, mov, st

ROUNDS = 5000
INSTRUCTIONS = 4 * ROUNDS
REPEATS = 7


def with_asmgen() -> str:
    with ptx.Builder("sm_90a") as builder:
        data = ptx.param(Ptr[f32])
        total, count = mov.f32(0.0), ptx.var(u32, 0)
        for step in range(ROUNDS):
            value = ld.global_.f32(data + step)
            total = fma.rn.f32(value, value, total)
            add.u32(count, step, out=count)
            st.global_.f32(data + step, total)
    return str(builder)


def with_pyptx() -> str:
    import pyptx
    from pyptx import types

    @pyptx.kernel(arch="sm_90a")
    def peer() -> None:
        new, emit = pyptx.reg.scalar, pyptx.ptx.inst
        data, total, count = new(types.u64), new(types.f32), new(types.u32)
        for step in range(ROUNDS):
            value, previous, total = new(types.f32), total, new(types.f32)
            emit.ld.global_.f32(value, pyptx.ptx.addr(data, 4 * step))
            emit.fma.rn.f32(total, value, value, previous)
            emit.add.u32(count, count, step)
            emit.st.global_.f32(pyptx.ptx.addr(data, 4 * step), total)

    return str(peer.ptx())


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def import_seconds(statement: str) -> float:
    program = f"from time import thread_time as now; start = now(); {statement}; print(now() - start)"
    return float(subprocess.check_output([sys.executable, "-c", program]))


def main() -> None:
    builds = [(seconds(with_asmgen), seconds(with_pyptx)) for _ in range(REPEATS)]
    ours, theirs = (INSTRUCTIONS / statistics.median(times) for times in zip(*builds, strict=True))
    print(
        f"instructions a second, to text: asmgen {ours:,.0f}, pyptx {theirs:,.0f}, ratio {ours / theirs:.2f}"
    )

    imports = [
        (import_seconds("from asmgen import ptx"), import_seconds("import numpy")) for _ in range(REPEATS)
    ]
    ours, theirs = (1e3 * statistics.median(times) for times in zip(*imports, strict=True))
    print(f"import, in ms: asmgen.ptx {ours:.0f}, numpy {theirs:.0f}, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
