"""`asmgen lift`."""

from typing import Annotated

import typer

import asmgen
from asmgen.cli.destination import Destination
from asmgen.cli.options import Defines, Files, Includes, TargetName, reading
from asmgen.cli.outcome import Outcome
from asmgen.cli.sources import STANDARD, sources


def lift(
    files: Files = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="A file, a folder, or - to print.")
    ] = STANDARD,
    target: TargetName = None,
    includes: Includes = None,
    defines: Defines = None,
) -> None:
    """Turn assembly into Python that builds the same program."""
    inputs = sources(files, reading(target, includes, defines))
    destination = Destination(output, [source.path for source in inputs])
    destination.expect(len(inputs))
    outcome = Outcome()
    for source in inputs:
        with outcome.attempt(source.name):
            python = asmgen.lift(source.assembly())
            destination.put(f"{source.stem}.py", python.encode(errors="backslashreplace"))
    outcome.exit()
