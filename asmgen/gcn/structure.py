"""What a GCN module says about itself: its target, its wave size, its sections and its functions.

`descriptors`, `metadata` and `signatures`, beside this module, have the rest.
"""

from __future__ import annotations

import bisect
from collections.abc import Sequence

from asmgen.core.errors import ParseError
from asmgen.core.targets import Target
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.meaning import program
from asmgen.gcn.metadata import Table, metadata
from asmgen.gcn.syntax.tokens import unquoted
from asmgen.gcn.target_id import TargetId
from asmgen.ir import Directive, Function, Instruction, Label, Module

DATA_SIZES = {
    **dict.fromkeys((".byte",), 1),
    **dict.fromkeys((".short", ".2byte", ".value"), 2),
    **dict.fromkeys((".long", ".int", ".4byte"), 4),
    **dict.fromkeys((".quad", ".8byte"), 8),
}
"""The directives that emit integers, each with the bytes in one. In code, they are raw instructions."""

_SHORT_SECTIONS = (".text", ".data", ".rodata", ".bss")


def target_id(module: Module) -> TargetId | None:
    """The processor and features in `.amdgcn_target`, or else those given to `parse` or in the metadata."""
    return program(module).target or TargetId.parse(str(_document(module).get("amdhsa.target")))


def target(module: Module) -> Target | None:
    """The module's processor, if it names one that is known."""
    found = target_id(module)
    return found.target if found else None


def wave_size(module: Module, kernel: str | None = None) -> int | None:
    """The lanes in a wave of `kernel`, or else of the module's first. None if there is no target."""
    known = descriptors(module)
    descriptor = known.get(kernel or "") or next(iter(known.values()), None)
    if descriptor and "wavefront_size32" in descriptor.values:
        return 32 if descriptor.values["wavefront_size32"] else 64
    match _document(module).get("amdhsa.kernels"):
        case [{".wavefront_size": 32 | 64 as lanes}, *_]:
            return int(lanes)
    found = target_id(module)
    return None if found is None else 32 if found.generation[0] >= 10 else 64


def _document(module: Module) -> Table:
    # Faulty metadata is for the checks to report, and they need the target first.
    try:
        found = metadata(module)
    except ParseError:
        return Table()
    return found.document if found else Table()


def sections(module: Module) -> Sequence[str]:
    """The name of the section that each of `module.expanded` is in."""
    return module.derived(_sections)


def _sections(module: Module) -> list[str]:
    names = []
    current = previous = ".text"
    pushed = []
    for statement in module.expanded:
        name = statement.name if isinstance(statement, Directive) else ""
        if name == ".pushsection":
            pushed.append((current, previous))
        if name in _SHORT_SECTIONS:
            current, previous = name, current
        elif name in (".section", ".pushsection") and len(statement.parts()) > 1:
            current, previous = unquoted(statement.parts()[1]), current
        elif name == ".previous":
            current, previous = previous, current
        elif name == ".popsection" and pushed:
            current, previous = pushed.pop()
        names.append(current)
    return names


def functions(module: Module) -> list[Function]:
    """Each label that has a descriptor or the type `@function`, with the code that follows it.

    That ends before the function's `.size`, or else before the next function.
    """
    statements = module.expanded
    kernels, callable_, sizes = set(descriptors(module)), set(), {}
    for index, statement in enumerate(statements):
        if isinstance(statement, Directive) and statement.operands:
            first = statement.operands[0].text
            if statement.name == ".size":
                sizes[unquoted(first)] = index
            elif statement.name == ".amdgpu_hsa_kernel":
                kernels.add(unquoted(first))
            elif statement.name == ".type" and _is_function_type(statement.operands[-1].text):
                callable_.add(unquoted(next(statement.operands[0].names(), statement.operands[0]).text))
    names = kernels | callable_
    starts = {
        index: unquoted(statement.name)
        for index, statement in enumerate(statements)
        if isinstance(statement, Label) and unquoted(statement.name) in names
    }
    limits = [*starts, len(statements)]
    found = []
    for start, name in starts.items():
        limit = limits[bisect.bisect(limits, start)]
        if start < sizes.get(name, start):
            limit = min(limit, sizes[name])
        found.append(Function(module, name, name in kernels, start, _end_of_code(module, start, limit)))
    return found


def _is_function_type(text: str) -> bool:
    return text.rstrip('"').endswith(("function", "STT_FUNC"))


def _end_of_code(module: Module, start: int, limit: int) -> int:
    """The index after the last instruction or raw word from `start` on, and the labels that follow it."""
    section = sections(module)
    stop, has_left = start + 1, False
    for index in range(start + 1, limit):
        statement = module.expanded[index]
        is_code = isinstance(statement, Instruction) or (
            isinstance(statement, Directive) and statement.name in DATA_SIZES
        )
        if section[index] != section[start]:
            has_left = True
        elif is_code or (isinstance(statement, Label) and not has_left):
            stop, has_left = index + 1, False
    return stop
