"""Puts text into the stream: comments, and assembly that the spec lacks."""

from __future__ import annotations

import contextlib
import textwrap

from asmgen.core.targets import Version
from asmgen.ir import Instruction
from asmgen.ptx.dsl.builder import ptx_builder
from asmgen.spec import Gate, Mismatch, instruction_set


def raw(text: str, *, since: str | None = None) -> None:
    """Emit `text`, of which only the syntax is checked. In an f-string, a value gives its register's name.

    `since` is the PTX version that it needs, where the spec can't tell.
    """
    builder = ptx_builder()
    statements = builder.parse(textwrap.indent(textwrap.dedent(text).strip("\r\n").rstrip(), "    ") + "\n")
    if since is not None:
        builder.require("this raw text", Gate(Version.parse(since)))
    for statement in statements:
        if isinstance(statement, Instruction) and builder.fixed_version is None:
            with contextlib.suppress(Mismatch):
                variants = instruction_set("ptx").variants(statement.opcode)
                builder.version = max(builder.version, min(variant.since for variant in variants))
    builder.body.statements += statements


def comment(text: str) -> None:
    """Emit `text` as a comment."""
    builder = ptx_builder()
    lines = "".join(f"    // {line}".rstrip() + "\n" for line in text.splitlines() or [""])
    builder.body.statements += builder.parse(lines)
