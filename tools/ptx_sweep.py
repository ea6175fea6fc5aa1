"""Holds the PTX spec and checker against ptxas, on legal instructions and on near misses.

    python -m tools.ptx_sweep --count 20000
    python -m tools.ptx_sweep --file mma --mnemonic wmma --target sm_90a --seed 3

It exits with 1 if the checker refuses an instruction that ptxas accepts.
"""

from __future__ import annotations

import argparse
import itertools
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from asmgen.core.errors import AsmgenError, UsageError
from asmgen.core.targets import as_target
from asmgen.spec import Form, InstructionSet, instruction_set
from tools.sweep import Plan, judge
from tools.sweep.report import report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("--isa", metavar="FOLDER", help="the .isa files to use in place of isa/ptx")
    parser.add_argument("--file", help="draw from the forms in these .isa files", **many)
    parser.add_argument("--mnemonic", help="draw from the forms whose names start so, as cp.async", **many)
    parser.add_argument("--target", help="draw for these targets only", **many)
    parser.add_argument("--count", type=int, default=2000, help="how many distinct instructions to judge")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", type=int, default=2, help="near misses for each legal instruction")
    parser.add_argument(
        "--unusual", type=float, default=0.25, help="the share of operands of any fitting kind"
    )
    parser.add_argument("--examples", type=int, default=3, help="how many to show of each disagreement")
    parser.add_argument("--front-end", action="store_true", help="faster: ptxas makes no machine code")
    options = parser.parse_args()
    try:
        isa = InstructionSet(options.isa) if options.isa else instruction_set("ptx")
        forms = _select(isa, options.file, options.mnemonic)
        targets = [as_target(name, "ptx") for name in options.target]
        plan = Plan(isa, forms, random.Random(options.seed), targets, options.unusual)
        cases = itertools.islice(plan.cases(options.misses), options.count)
        outcomes = list(judge(cases, isa, back_end=not options.front_end))
    except AsmgenError as error:
        print(error, file=sys.stderr)
        return 2
    for form in plan.undrawn:
        print(f"{form.location}: {form} is on none of the targets")
    print(*report(outcomes, options.examples), sep="\n")
    return any(outcome.disagrees and outcome.complaint for outcome in outcomes)


def _select(isa: InstructionSet, files: Sequence[str], names: Sequence[str]) -> list[Form]:
    stems = {Path(file).stem for file in files}
    forms = [
        form
        for form in isa
        if not (files or names)
        or Path(form.location.file).stem in stems
        or any(f"{form.name}.".startswith(f"{name}.") for name in names)
    ]
    if not forms:
        raise UsageError("no form is in those files or has those names")
    return forms


if __name__ == "__main__":
    sys.exit(main())
