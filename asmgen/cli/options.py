"""The arguments and options that several commands share."""

import os
import re
import shlex
from typing import Annotated

import typer

from asmgen.cli.sources import Reading
from asmgen.core.errors import UsageError
from asmgen.core.targets import Target, as_target

_FEATURES = re.compile(r"(:(xnack|sramecc)[-+](?!.*\2))+")

Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="The files to read. With none, or for -, standard input."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for a program to read.")]
TargetName = Annotated[
    str | None,
    typer.Option(
        "--target", "-t", metavar="TARGET", help="The GPU, as in sm_90a or gfx942, if not the file's."
    ),
]
DeviceName = Annotated[
    str | None,
    typer.Option("--device", metavar="DEVICE", help="The device, such as cuda:0 or sim:sm_90a."),
]
Constants = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set a compile-time parameter. May be repeated."),
]
Includes = Annotated[
    list[str] | None,
    typer.Option("--include", "-I", metavar="FOLDER", help="Where GCN's .include looks. May be repeated."),
]
Defines = Annotated[
    list[str] | None,
    typer.Option("--define", "-D", metavar="NAME[=VALUE]", help="Set a symbol in GCN. May be repeated."),
]
Python = Annotated[bool, typer.Option("--python", help="Run the input as Python, whatever its name.")]
AssemblerOptions = Annotated[
    list[str] | None,
    typer.Option("--option", "-X", metavar="TEXT", help="Pass options to the assembler, as in -X -O2."),
]


def chosen_target(name: str | None) -> Target | None:
    """The GPU in `--target`, without the features that an AMD one may have after a colon."""
    if name is None:
        return None
    processor, colon, _ = name.partition(":")
    target = as_target(processor)
    if colon and (target.dialect != "gcn" or not _FEATURES.fullmatch(name, len(processor))):
        raise UsageError(
            f"an AMD target may end in :xnack+, :xnack-, :sramecc+ or :sramecc-, unlike {name!r}"
        )
    return target


def reading(target: str | None, includes: list[str] | None, defines: list[str] | None) -> Reading:
    """How assembly is to be read. A symbol with no value is 1, as it is for a C compiler."""
    chosen_target(target)
    for folder in includes or ():
        if not os.path.isdir(folder):
            raise UsageError(f"--include takes a folder, and {folder!r} is not one")
    symbols = [text if "=" in text else f"{text}=1" for text in defines or ()]
    return Reading(target, tuple(includes or ()), assignments("--define", "NAME or NAME=VALUE", symbols))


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


def sides_in(text: str) -> tuple[int, ...] | None:
    """The numbers in `64x64` or `64,64`, or None if `text` is no such list."""
    sides = re.split("[x,]", text)
    return tuple(map(int, sides)) if all(re.fullmatch("[0-9]{1,20}", side) for side in sides) else None
