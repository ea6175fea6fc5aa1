"""Holds the GCN spec and checker against llvm-mc, on legal instructions and on near misses.

    python -m tools.gcn_sweep --count 20000 --decoded 5000
    python -m tools.gcn_sweep --file matrix --mnemonic ds_read --target gfx950 --seed 3
    python -m tools.gcn_sweep --count 0 --lines llvm/test/MC/AMDGPU/gfx90a_asm_features.s
    python -m tools.gcn_sweep --coverage

It exits with 1 if the checker refuses an instruction that llvm-mc accepts.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator

from asmgen.core.errors import AsmgenError
from asmgen.core.targets import as_target
from asmgen.spec import InstructionSet, instruction_set
from tools.sweep.gcn import Plan, cases_in, census, judge, uncovered
from tools.sweep.report import report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    many = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("--isa", metavar="FOLDER", help="the .isa files to use in place of isa/gcn")
    parser.add_argument("--file", help="judge the forms in these .isa files", **many)
    parser.add_argument("--mnemonic", help="judge the forms whose names start so, as v_cvt", **many)
    parser.add_argument("--target", help="judge for these targets only", **many)
    parser.add_argument("--count", type=int, default=2000, help="how many to draw, with their near misses")
    parser.add_argument("--decoded", type=int, default=0, help="how many more to take from random words")
    parser.add_argument("--lines", metavar="FILE", help="also judge the instructions in these files", **many)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", type=int, default=2, help="near misses for each legal instruction")
    parser.add_argument("--examples", type=int, default=2, help="how many to show of each disagreement")
    parser.add_argument("--coverage", action="store_true", help="only list the mnemonics that the spec lacks")
    options = parser.parse_args()
    try:
        isa = InstructionSet(options.isa) if options.isa else instruction_set("gcn")
        targets = [as_target(name, "gcn") for name in options.target or isa.settings["target"]]
        plan = Plan(isa, targets, options.file, options.mnemonic, options.seed, options.misses)
        if options.coverage:
            print(*_coverage(plan), sep="\n")
            return 0
        cases = [*plan.drawn(options.count), *plan.decoded(options.decoded), *cases_in(options.lines, plan)]
        outcomes = list(judge(cases, isa))
    except (AsmgenError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    print(*report(outcomes, options.examples, "llvm-mc"), sep="\n")
    return any(outcome.disagrees and outcome.complaint for outcome in outcomes)


def _coverage(plan: Plan) -> Iterator[str]:
    for target in plan.targets:
        known = [name for name in census(target, plan.isa) if name.startswith(tuple(plan.prefixes) or "")]
        missing = uncovered(known, target, plan.isa)
        yield f"{target}: the spec has {len(known) - len(missing):,} of {len(known):,} mnemonics"
        if missing:
            yield f"    lacking: {' '.join(missing)}"


if __name__ == "__main__":
    sys.exit(main())
