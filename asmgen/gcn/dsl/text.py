"""Puts text into the stream: labels, comments, descriptors, and assembly that the spec lacks."""

from __future__ import annotations

import re
import sys
import textwrap

from asmgen.build import Label
from asmgen.build.bytecode import assigned_name
from asmgen.build.context import mistake
from asmgen.gcn.dsl.packaging import descriptor_text
from asmgen.gcn.dsl.stream import INDENT, stream
from asmgen.gcn.syntax.scanner import BLOCKS
from asmgen.ir import Label as PlacedLabel

_YAML = re.compile("|".join(map(re.escape, BLOCKS)))


def raw(text: str) -> None:
    """Emit `text` unchecked. In an f-string, a value gives its register's name.

    The passes refuse an instruction that the spec lacks, since they can't tell what it touches.
    """
    builder = stream()
    text = textwrap.dedent(text).strip("\r\n").rstrip()
    # The `---` of a metadata block must start its line.
    builder.body.statements += builder.parse(
        f"{text if _YAML.search(text) else textwrap.indent(text, INDENT)}\n"
    )


def comment(text: str) -> None:
    """Emit `text` as a comment."""
    raw("\n".join(f"; {line}".rstrip() for line in text.splitlines() or [""]))


def label(name: str | None = None) -> Label:
    """A new label, to `place()` later. With `passes=False`, it is called exactly `name`."""
    builder = stream()
    if name is None or builder.passes:
        return Label(builder.body, name or assigned_name(sys._getframe(1)) or "label")
    first, *others = builder.parse(f"{name}:")
    if others or not isinstance(first, PlacedLabel):
        raise mistake("label", f"{name!r} can't be the name of a label")
    return Label(builder.body, name, exact=True)


def descriptor(name: str, /, **fields: int | str) -> None:
    """Emit the `.amdhsa_kernel` block of the kernel `name`. Fields are named without their `.amdhsa_`."""
    builder = stream()
    if builder.passes:
        raise mistake("declaration", "the descriptor is derived, unless the builder has passes=False")
    builder.body.statements += builder.parse(descriptor_text(name, fields))
