"""`asmgen check`."""

import collections
import sys

import asmgen
from asmgen.cli.options import (
    Constants,
    Defines,
    Files,
    Includes,
    Json,
    Python,
    TargetName,
    assignments,
    chosen_target,
    reading,
)
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import remark, say_json
from asmgen.cli.programs import Request, programs
from asmgen.cli.sources import sources
from asmgen.core.spelling import counted


def check(
    files: Files = None,
    target: TargetName = None,
    includes: Includes = None,
    defines: Defines = None,
    constants: Constants = None,
    python: Python = False,
    json: Json = False,
) -> None:
    """Report all that is wrong in assembly or Python kernels."""
    request = Request(chosen_target(target), constants=assignments("--set", "NAME=VALUE", constants))
    inputs = sources(files, reading(target, includes, defines), python)
    outcome = Outcome(quiet=json, stream=sys.stdout)
    for source in inputs:
        with outcome.attempt(source.name):
            for program in programs(source, request):
                outcome.report(asmgen.check(program.module, request.target), source.name)
    if json:
        say_json(outcome.found)
    else:
        counts = collections.Counter(found["severity"] for found in outcome.found)
        totals = " and ".join(counted(count, severity) for severity, count in sorted(counts.items()))
        remark(f"{totals or 'nothing wrong'} in {counted(len(inputs), 'file')}")
    outcome.exit()
