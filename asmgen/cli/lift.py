"""`asmgen lift`."""

from typing import Annotated

import typer

import asmgen
from asmgen.cli.destination import Destination
from asmgen.cli.options import Files, TargetName, chosen_target
from asmgen.cli.outcome import Outcome
from asmgen.cli.sources import STANDARD, sources


def lift(
    files: Files = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="A file, a folder, or - to print.")
    ] = STANDARD,
    target: TargetName = None,
) -> None:
    """Turn assembly into Python that builds the same program."""
    chosen = chosen_target(target)
    inputs = sources(files)
    destination = Destination(output, [source.path for source in inputs])
    destination.expect(len(inputs))
    outcome = Outcome()
    for source in inputs:
        with outcome.attempt(source.name):
            python = asmgen.lift(source.assembly(chosen))
            destination.put(f"{source.stem}.py", python.encode(errors="backslashreplace"))
    outcome.exit()
