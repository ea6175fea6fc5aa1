"""`asmgen fmt`."""

import io
import os
from typing import Annotated

import typer

from asmgen.cli.destination import write_file
from asmgen.cli.options import Files, TargetName, chosen_target
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import remark, say, say_bytes
from asmgen.cli.sources import sources
from asmgen.cli.status import Status
from asmgen.ir import Module

_BYTE_ORDER_MARK = "\ufeff"


def fmt(
    files: Files = None,
    check: Annotated[bool, typer.Option("--check", help="Only name the files that would change.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Only print the changes, as a patch.")] = False,
    target: TargetName = None,
) -> None:
    """Put assembly in the canonical layout.

    A file is changed in place, and standard input goes to standard output. With --check or --diff
    nothing is written, and the exit status is 1 if anything would change.
    """
    chosen = chosen_target(target)
    outcome = Outcome()
    for source in sources(files):
        with outcome.attempt(source.name):
            module = source.assembly(chosen)
            old, new = bytes(module), _formatted(module)
            if not (check or diff or source.is_file):
                say_bytes(new)
            elif new == old:
                continue
            elif diff:
                say_bytes(_patch(source.name, old, new))
                outcome.worsen(Status.ERRORS)
            elif check:
                say(f"would format {source.name}")
                outcome.worsen(Status.ERRORS)
            else:
                write_file(source.path, new)
                remark(f"formatted {source.name}")
    outcome.exit()


def _formatted(module: Module) -> bytes:
    """The canonical layout, saved as the module was: its encoding, its mark and its usual line ending."""
    old = str(module)
    lines = old.count("\n")
    ending = "\r\n" if 2 * old.count("\r\n") > lines else "\r" if not lines and "\r" in old else "\n"
    mark = _BYTE_ORDER_MARK if old.startswith(_BYTE_ORDER_MARK) else ""
    return (mark + module.format().replace("\n", ending)).encode(module.encoding, "surrogateescape")


def _patch(file: str, old: bytes, new: bytes) -> bytes:
    import difflib

    name = os.fsencode(file)
    old_lines, new_lines = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    lines = difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, name, name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )
