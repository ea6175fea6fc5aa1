"""`asmgen check`."""

import collections
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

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
from asmgen.cli.output import remark, say_json, stamped
from asmgen.cli.programs import Request, programs
from asmgen.cli.sarif import sarif as as_sarif
from asmgen.cli.sources import Source, sources
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AsmgenError, UsageError
from asmgen.core.spelling import counted

Ignored = Annotated[
    list[str] | None,
    typer.Option("--ignore", metavar="CODE", help="Leave out the findings of this code. May be repeated."),
]
Sarif = Annotated[bool, typer.Option("--sarif", help="Print SARIF, for a code host or an editor.")]


def check(
    files: Files = None,
    target: TargetName = None,
    includes: Includes = None,
    defines: Defines = None,
    constants: Constants = None,
    python: Python = False,
    ignored: Ignored = None,
    json: Json = False,
    sarif: Sarif = False,
) -> None:
    """Report all that is wrong in assembly or Python kernels."""
    if json and sarif:
        raise UsageError("--json and --sarif are two formats for one output; choose one")
    codes = {code.strip() for text in ignored or () for code in text.split(",")}
    request = Request(chosen_target(target), constants=assignments("--set", "NAME=VALUE", constants))
    inputs = sources(files, reading(target, includes, defines), python)
    outcome = Outcome(quiet=json or sarif, stream=sys.stdout)
    for source in inputs:
        with outcome.attempt(source.name):
            for findings in _findings(source, request, outcome):
                outcome.report([each for each in findings if each.code not in codes], source.name)
    if json or sarif:
        say_json(as_sarif(outcome.findings) if sarif else stamped("check", outcome.found))
    else:
        counts = collections.Counter(found["severity"] for found in outcome.found)
        totals = " and ".join(counted(count, severity) for severity, count in sorted(counts.items()))
        remark(f"{totals or 'nothing wrong'} in {counted(len(inputs), 'file')}")
    outcome.exit()


def _findings(source: Source, request: Request, outcome: Outcome) -> Iterator[list[Diagnostic]]:
    """What is wrong in each program of `source`. A kernel that can't be built does not hide the others."""
    errors: list[AsmgenError] = []
    found = programs(source, request, errors.append)
    for error in errors:
        # With nothing left to check, a pass would mislead.
        if found and (warning := _skipped(error)):
            yield [warning]
        else:
            outcome.fail(error, source.name)
    for program in found:
        yield asmgen.check(program.module, request.target)


def _skipped(error: AsmgenError) -> Diagnostic | None:
    from asmgen.build.kernel import UnspecifiedError

    if not isinstance(error, UnspecifiedError):
        return None
    return Diagnostic("warning", "skipped", f"this kernel was not checked: {error}", error.location)
