"""`asmgen isa`: look a name up in the spec as plain data, which is printed as JSON or laid out as text."""

from typing import Annotated

import typer

from asmgen.cli.options import Json, chosen_target
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import say, say_json, stamped


def isa(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="An opcode, the start of one, or a special register."),
    ] = None,
    target: Annotated[
        str | None, typer.Option("--target", "-t", metavar="TARGET", help="Show only what this GPU has.")
    ] = None,
    json: Json = False,
) -> None:
    """Describe an instruction or a special register.

    The start of an opcode shows the forms that fit, and a whole one shows its exact operands.
    With no name, everything is listed.
    """
    from asmgen.cli.isa import lookup, pages

    chosen = chosen_target(target)
    outcome = Outcome()
    entries = [] if names else lookup.index(chosen)
    for name in names or ():
        with outcome.attempt():
            entries += lookup.find(name, chosen)
    if json:
        say_json(stamped("isa", entries))
    elif entries:
        say("\n\n".join(map(pages.page, entries)) if names else pages.listing(entries))
    outcome.exit()
