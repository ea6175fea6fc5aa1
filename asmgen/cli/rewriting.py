"""What the commands that change files in place have in common."""

import io
import os
from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple, NoReturn

import typer

from asmgen.cli.destination import Destination
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import remark, say, say_bytes
from asmgen.cli.sources import Source, suffix_of
from asmgen.cli.status import Status
from asmgen.core.errors import UsageError
from asmgen.core.files import write_file
from asmgen.ir import Module

Check = Annotated[bool, typer.Option("--check", help="Only name the files that would change.")]
Diff = Annotated[bool, typer.Option("--diff", help="Only print the changes, as a patch.")]
Output = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="PATH", help="Write to this file or folder instead; - prints."),
]


class Change(NamedTuple):
    """How to `make` a file's new bytes, and the verb for that, as it is `to_do` and when it is `done`."""

    make: Callable[[Module], bytes]
    to_do: str
    done: str


def rewrite(
    change: Change, inputs: Sequence[Source], output: str | None, check: bool, diff: bool
) -> NoReturn:
    """Change each file in place or into `output`, or with `check` or `diff` only say what would change."""
    destination = None if output is None else Destination(output, [source.path for source in inputs])
    if destination:
        if check or diff:
            raise UsageError("--check and --diff write nothing, so they take no -o")
        destination.expect(len(inputs))
    outcome = Outcome()
    for source in inputs:
        with outcome.attempt(source.name):
            module = source.assembly()
            old, new = bytes(module), change.make(module)
            if destination:
                destination.put(source.stem + suffix_of(source.path), new)
            elif not (check or diff or source.is_file):
                say_bytes(new)
            elif new == old:
                continue
            elif diff:
                say_bytes(_patch(source.name, old, new))
                outcome.worsen(Status.ERRORS)
            elif check:
                say(f"would {change.to_do} {source.name}")
                outcome.worsen(Status.ERRORS)
            else:
                write_file(source.path, new)
                remark(f"{change.done} {source.name}")
    outcome.exit()


def usual_line_end(text: str) -> str:
    """What most lines of `text` end in."""
    lines = text.count("\n")
    return "\r\n" if 2 * text.count("\r\n") > lines else "\r" if not lines and "\r" in text else "\n"


def _patch(file: str, old: bytes, new: bytes) -> bytes:
    import difflib

    # For `patch`, a space ends a name unless a tab follows.
    name = os.fsencode(file) + b"\t" * (" " in file)
    old_lines, new_lines = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    lines = difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, name, name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )
