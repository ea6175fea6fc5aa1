"""The machine code that ptxas makes of a module, as nvdisasm spells it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from asmgen.core.errors import ToolError
from asmgen.core.programs import execute, workshop
from asmgen.core.targets import Target
from asmgen.ir import Module
from asmgen.ptx.toolkit import find_program

LINE_INFO = ("--generate-line-info",)
"""The options that `disassemble` adds for ptxas."""

_LINE = re.compile(
    r'^\s*//## File "[^"\n]*", line (?P<origin>\d+)'
    r"|^\s*/\*(?P<address>[0-9a-f]{4,})\*/\s*(?P<instruction>.*?)\s*;"
    r"|^(?!\.text\.)(?P<label>\S+:)\s*$",
    re.M,
)


class SassLine(NamedTuple):
    """A label, or an instruction at `address`, which came from the line `origin` of the module's text."""

    text: str
    address: str = ""
    origin: int | None = None


def disassemble(module: Module, target: Target | None = None, options: Sequence[str] = ()) -> list[SassLine]:
    """Raises `ToolError` if nvdisasm is missing, or can't read what ptxas makes."""
    program = find_program("nvdisasm")
    if program is None:
        raise ToolError("nvdisasm was not found; get it with `pip install nvidia-cuda-nvdisasm`")
    binary = module.assemble(target, options=[*options, *LINE_INFO])
    with workshop("module.cubin", binary.image) as folder:
        done = execute(program, ["--print-code", "--print-line-info-ptx", "module.cubin"], folder)
    said = done.stdout.decode(errors="replace")
    if done.returncode:
        raise ToolError(f"nvdisasm failed: {' '.join(said.split())[:200]}")
    lines, origin = [], None
    for found in _LINE.finditer(said):
        if found["origin"]:
            origin = int(found["origin"])
        elif found["label"]:
            lines.append(SassLine(found["label"]))
        else:
            lines.append(SassLine(found["instruction"], found["address"], origin))
    return lines
