"""Holds the GCN simulator against LLVM: random programs, compiled by llc, must give what opt folds them to.

    python -m tools.gcn_differential --programs 40
    python -m tools.gcn_differential --first 7 --programs 1 --machines gfx950 --llc=-global-isel

It exits with 1 if any result differs.
"""

from __future__ import annotations

import argparse
import sys

from asmgen import AsmgenError
from tools.folding import MACHINES, draw, judge


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first program")
    parser.add_argument("--programs", type=int, default=10)
    parser.add_argument("--expressions", type=int, default=60, help="how many each program has")
    parser.add_argument("--machines", nargs="+", choices=MACHINES, default=list(MACHINES))
    parser.add_argument("--llc", action="append", default=[], metavar="OPTION", help="another option for llc")
    options = parser.parse_args()
    compared, failures, mnemonics = 0, 0, set()
    for seed in range(options.first, options.first + options.programs):
        try:
            verdict = judge(draw(seed, options.expressions), options.machines, options.llc)
            compared, reports = compared + verdict.compared, verdict.differences
            mnemonics |= verdict.mnemonics
        except AsmgenError as error:
            reports = [str(error)]
        failures += len(reports)
        for report in reports:
            print(f"seed {seed}, {report}", flush=True)
    print(f"{compared:,} results were compared, from {len(mnemonics)} mnemonics; {failures} failures")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
