"""The arguments and options that several commands share."""

import shlex
from typing import Annotated

import typer

from asmgen.core.errors import UsageError
from asmgen.core.targets import Target, as_target

Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="The files to read. With none, or for -, standard input."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for a program to read.")]
TargetName = Annotated[
    str | None,
    typer.Option("--target", "-t", metavar="TARGET", help="The GPU, such as sm_90a, if not the file's own."),
]
DeviceName = Annotated[
    str | None,
    typer.Option("--device", metavar="DEVICE", help="The device, such as cuda:0 or sim:sm_90a."),
]
Constants = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set a compile-time parameter. May be repeated."),
]
Python = Annotated[bool, typer.Option("--python", help="Run the input as Python, whatever its name.")]
AssemblerOptions = Annotated[
    list[str] | None,
    typer.Option("--option", "-X", metavar="TEXT", help="Pass options to the assembler, as in -X -O2."),
]


def chosen_target(name: str | None) -> Target | None:
    return None if name is None else as_target(name)


def assembler_words(options: list[str] | None) -> list[str]:
    """The words of each `-X`, split as a shell would split them."""
    try:
        return [word for text in options or () for word in shlex.split(text)]
    except ValueError as error:
        raise UsageError(f"-X can't be split into words: {str(error).lower()}") from None


def assignments(option: str, form: str, given: list[str] | None) -> dict[str, str]:
    """What a repeated option of the `form` NAME=VALUE has been given, by name."""
    values: dict[str, str] = {}
    for text in given or ():
        name, equals, value = text.partition("=")
        if not name or not equals:
            raise UsageError(f"{option} takes {form}, not {text!r}")
        if name in values:
            raise UsageError(f"{option} is given twice for {name}")
        values[name] = value
    return values
