"""Holds the simulator against a GPU on every exact computing instruction, bit for bit.

    python -m tools.sim_differential                          # compare, with new operands for each --seed
    python -m tools.sim_differential --only 'fma|cvt' --rows 65536
    python -m tools.sim_differential --record tests/sim/ptx/hopper.json.xz
    python -m tools.sim_differential --replay tests/sim/ptx/hopper.json.xz    # needs no GPU

It exits with 1 if any result differs.
"""

from __future__ import annotations

import argparse
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from asmgen import AsmgenError, Device
from asmgen.core.errors import UsageError
from asmgen.core.targets import Version
from asmgen.ptx.ptxas import find_ptxas
from tools.differential import Outcome, Record, digest, draw, run
from tools.differential.running import BLOCK

_FEWEST_ROWS = 1024
"""These hold every pair of edge cases."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--ptx", default="9.0", help="the PTX version, which ptxas and the driver must know")
    parser.add_argument("--only", default="", metavar="REGEX", help="the trials that start so")
    parser.add_argument("--rows", type=int, default=2048, help="how many sets of operands a trial gets")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--examples", type=int, default=3, help="how many to show of each difference")
    parser.add_argument("--record", type=Path, metavar="FILE", help="keep a digest of the GPU's results")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="compare with a record, not with a GPU")
    options = parser.parse_args()
    try:
        return _replay(Record.read(options.replay), options.only) if options.replay else _compare(options)
    except AsmgenError as error:
        print(error, file=sys.stderr)
        return 2


def _replay(record: Record, only: str) -> int:
    trials = [trial for trial in record.digests if re.match(only, trial)]
    differing = record.replay(trials)
    print(
        *differing,
        f"{len(trials) - len(differing)} of {len(trials)} trials agree with {record.device}",
        sep="\n",
    )
    return bool(differing)


def _compare(options: argparse.Namespace) -> int:
    if options.rows < _FEWEST_ROWS or options.rows % BLOCK:
        raise UsageError(f"--rows must be a multiple of {BLOCK}, and at least {_FEWEST_ROWS}")
    gpu, version, seed, rows = Device(options.device), Version.parse(options.ptx), options.seed, options.rows
    trials = [trial for trial in draw(gpu.target, version) if re.match(options.only, trial)]
    if not trials:
        raise UsageError(f"no trial for {gpu.target} starts with {options.only!r}")
    simulator = Device(f"sim:{gpu.target}", check=False)
    digests, differing = {}, 0
    with ThreadPoolExecutor() as pool:
        theirs = run(gpu, trials, version, seed, rows, pool.map)
        for real, simulated in zip(theirs, run(simulator, trials, version, seed, rows), strict=True):
            digests[real.trial] = digest(real)
            differing += _report(real, simulated, options.examples)
    if options.record:
        record = Record(
            gpu.description, gpu.target.name, find_ptxas().version, options.ptx, seed, rows, digests
        )
        record.write(options.record)
    print(f"{len(trials) - differing} of {len(trials)} trials of {rows} rows agree with {gpu.description}")
    return bool(differing)


def _report(real: Outcome, simulated: Outcome, examples: int) -> bool:
    """Print where two outcomes differ, and say whether they do."""
    rows = np.flatnonzero((np.hstack(real.outputs) != np.hstack(simulated.outputs)).any(axis=1))
    if len(rows):
        print(f"{real.trial}: {len(rows)} rows differ")
    for row in rows[:examples]:
        given, theirs, ours = (_hex(each, row) for each in (real.inputs, real.outputs, simulated.outputs))
        print(f"    {given} gives {theirs}, not {ours}")
    return bool(len(rows))


def _hex(columns: list[np.ndarray], row: int) -> str:
    return " ".join(column[row, ::-1].tobytes().hex() for column in columns)


if __name__ == "__main__":
    sys.exit(main())
