"""Adds the `.file` and `.loc` directives that let a profiler show the Python behind each instruction."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.ir import Instruction, Statement
from asmgen.ptx.dialect import PTX


def with_source_lines(statements: Sequence[Statement]) -> list[Statement]:
    """`statements` with a `.loc` wherever the line changes, and the files that those name."""
    files: dict[str, int] = {}
    marked: list[Statement] = []
    previous = None
    for statement in statements:
        if isinstance(statement, Instruction) and (place := statement.location)[:2] != previous:
            previous = place[:2]
            number = files.setdefault(place.file, len(files) + 1)
            marked += PTX.parse_fragment(f"    .loc {number} {place.line} {place.column}\n", place)
        marked.append(statement)
    listing = "".join(f'.file {number} "{_quotable(file)}"\n' for file, number in files.items())
    return [*marked, *PTX.parse_fragment(f"\n{listing}", statements[0].location)]


def _quotable(path: str) -> str:
    """`path` as ptxas takes it in a string: plain ASCII, with no quotes or backslashes."""
    return "".join(c if " " <= c <= "~" and c != '"' else "?" for c in path.replace("\\", "/"))
