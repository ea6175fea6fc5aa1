"""Puts text into the stream: comments, pragmas, and assembly that the spec lacks."""

from __future__ import annotations

import contextlib
import textwrap

from asmgen.build.context import mistake
from asmgen.core.targets import Version
from asmgen.ir import Instruction
from asmgen.ptx.dsl.builder import ptx_builder
from asmgen.spec import Gate, Mismatch, instruction_set


def raw(text: str, *, since: str | None = None, module_level: bool = False) -> None:
    """Emit `text`, of which only the syntax is checked. In an f-string, a value gives its register's name.

    `since` is the PTX version that it needs, where the spec can't tell. With `module_level`, the text
    stands between the functions, above the one being built.
    """
    builder = ptx_builder()
    text = textwrap.dedent(text).strip("\r\n").rstrip()
    statements = builder.parse(f"{text if module_level else textwrap.indent(text, '    ')}\n")
    if since is not None:
        builder.require("this raw text", Gate(Version.parse(since)))
    for statement in statements:
        if isinstance(statement, Instruction) and builder.fixed_version is None:
            with contextlib.suppress(Mismatch):
                variants = instruction_set("ptx").variants(statement.opcode)
                builder.version = max(builder.version, min(variant.since for variant in variants))
    if module_level:
        builder.contents.items.append(statements)
    else:
        builder.body.statements += statements


def pragma(*texts: str, module_level: bool = False) -> None:
    """Emit a `.pragma` here, or with `module_level` one for the whole module."""
    if not texts:
        raise mistake("declaration", 'a pragma needs its text, as in pragma("nounroll")')
    raw(f".pragma {', '.join(map(quoted, texts))};", module_level=module_level)


def quoted(text: str) -> str:
    """`text` as a PTX string."""
    if not isinstance(text, str) or '"' in text or not (text.isascii() and text.isprintable()):
        raise mistake("declaration", f"a string is printable ASCII with no double quote, got {text!r}")
    return f'"{text}"'


def comment(text: str) -> None:
    """Emit `text` as a comment."""
    builder = ptx_builder()
    lines = "".join(f"    // {line}".rstrip() + "\n" for line in text.splitlines() or [""])
    builder.body.statements += builder.parse(lines)
