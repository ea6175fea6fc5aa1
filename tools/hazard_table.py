"""Holds the hazard rules in isa/gcn/hazards.toml against LLVM's, on runs of drawn instructions.

    python -m tools.hazard_table --count 20000 --variety 4
    python -m tools.hazard_table --target gfx1100 --wave 64 --length 5

It needs the llc beside llvm-mc, and exits with 1 on a difference that is not one of the known departures.
"""

from __future__ import annotations

import argparse
import collections
import random
import sys

from asmgen.gcn.binding import binder
from asmgen.spec import instruction_set
from tools.hazards import RunDrawer, judge, samples_of


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--target", nargs="+", default=instruction_set("gcn").settings["target"])
    parser.add_argument("--wave", type=int, help="the lanes in a wave, if not the target's usual number")
    parser.add_argument("--count", type=int, default=5000, help="how many runs for each target")
    parser.add_argument("--length", type=int, default=2, help="how many instructions in a run")
    parser.add_argument("--variety", type=int, default=1, help="how many instructions of each class to use")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--examples", type=int, default=10, help="how many differences to show for each target"
    )
    options = parser.parse_args()
    status = 0
    for target in options.target:
        chosen = binder(target, options.wave)
        rng = random.Random(options.seed)
        drawer = RunDrawer(rng, chosen, samples_of(rng, chosen), options.variety)
        runs = [drawer.run(options.length) for _ in range(options.count)]
        outcomes = list(judge(chosen, runs))
        differing = [outcome for outcome in outcomes if not outcome.agrees]
        unexplained = [outcome for outcome in differing if not outcome.departure]
        padded = sum(any(outcome.theirs) for outcome in outcomes)
        print(
            f"{target}: {len(outcomes)} runs, {padded} padded by LLVM, {len(outcomes) - len(differing)} alike"
        )
        for reason, count in collections.Counter(
            o.departure or "unexplained" for o in differing
        ).most_common():
            print(f"{count:8} {reason}")
        for outcome in unexplained[: options.examples]:
            print(f"{', '.join(sorted(outcome.rules)) or 'no rule'}\n{outcome}")
        status |= bool(unexplained)
    return status


if __name__ == "__main__":
    sys.exit(main())
