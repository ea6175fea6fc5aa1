"""The rules that bind a kernel together with every function that it calls."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from asmgen.ir import Instruction
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.check.variables import alignment_of, size_of
from asmgen.ptx.nodes import Declaration, FunctionHeader, Variable
from asmgen.ptx.resolve import Symbol

_STATIC_SHARED = 48 << 10
_CONSTANT_BANK = 64 << 10
_NARROW = ("pred", "u8", "s8", "u16", "s16")

Declared = tuple[Variable, Declaration]


@dataclass(slots=True)
class Demands:
    """What one function asks of any kernel that it runs in.

    `shared` is what it declares, and `borrowed` the module's shared variables that it names.
    `groups` has its first tensor-core instruction for each .cta_group.
    """

    header: FunctionHeader
    shared: list[Declared] = field(default_factory=list)
    borrowed: set[Symbol] = field(default_factory=set)
    callees: dict[str, None] = field(default_factory=dict)
    groups: dict[str, Instruction] = field(default_factory=dict)

    def add(self, instruction: Instruction, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            if not symbol.depth and symbol.variable and symbol.variable.space == "shared":
                self.borrowed.add(symbol)
        if instruction.opcode.startswith("tcgen05."):
            for word in instruction.opcode.split("."):
                if word.startswith("cta_group::"):
                    self.groups.setdefault(word, instruction)


def check_kernels(functions: Mapping[str, Demands], findings: Findings) -> None:
    for kernel in functions.values():
        if kernel.header.kind == "entry":
            reached = _reached(kernel, functions)
            _check_shared(kernel, reached, findings)
            _check_groups(kernel, reached, findings)
            _check_narrow_parameters(reached, findings)


def check_constants(constants: Iterable[Declared], findings: Findings) -> None:
    total = 0
    for variable, statement in constants:
        total += _bytes(variable)
        if total > _CONSTANT_BANK:
            message = (
                f"with {variable.name}, .const memory holds {total} bytes, and the limit is {_CONSTANT_BANK}"
            )
            findings.error("limit", statement, message, "move it to .global", part=variable.name)
            return


def _reached(kernel: Demands, functions: Mapping[str, Demands]) -> list[Demands]:
    reached, seen = [kernel], {kernel.header.name}
    for function in reached:
        fresh = [name for name in function.callees if name in functions and name not in seen]
        seen.update(fresh)
        reached += map(functions.__getitem__, fresh)
    return reached


def _bytes(variable: Variable) -> int:
    return 0 if "extern" in variable.attributes else size_of(variable) * (variable.count or 1)


def _check_shared(kernel: Demands, reached: list[Demands], findings: Findings) -> None:
    """The total is a lower bound: only the padding among the kernel's own variables is certain."""
    own = 0
    for variable, _ in kernel.shared:
        own += -own % alignment_of(variable) + _bytes(variable)
    others = [declared for function in reached[1:] for declared in function.shared]
    borrowed = {id(s.variable): s for function in reached for s in function.borrowed}
    others += [
        (s.variable, s.statement)
        for s in borrowed.values()
        if s.variable and isinstance(s.statement, Declaration)
    ]
    total = own + sum(_bytes(variable) for variable, _ in others)
    target = findings.target
    if target is None:
        return
    # Only the targets that are tied to one chip may declare all of its shared memory statically.
    limit = max(target.shared_bytes, _STATIC_SHARED) if target.name.endswith("a") else _STATIC_SHARED
    if total > limit:
        variable, statement = max(kernel.shared + others, key=lambda declared: _bytes(declared[0]))
        message = (
            f"{kernel.header.name} has {total} bytes of static shared memory, and {target} allows {limit}"
        )
        cure = f"make it dynamic: declare .extern .shared .b8 {variable.name}[] and give its size at launch"
        findings.error("limit", statement, message, cure, part=variable.name, related=[kernel.header])


def _check_narrow_parameters(reached: list[Demands], findings: Findings) -> None:
    """The ABI has no place for small integers, but a function with several results turns the ABI off."""
    if any(len(function.header.results) > 1 for function in reached):
        return
    for header in (function.header for function in reached[1:]):
        for variable in header.results + header.parameters:
            if variable.type in _NARROW and variable.vector == 1 and not variable.dimensions:
                message = f"a .{variable.type} can't be passed to or from {header.name}"
                findings.error(
                    "parameter", header, message, f"make {variable.name} a .b32", part=variable.name
                )


def _check_groups(kernel: Demands, reached: list[Demands], findings: Findings) -> None:
    groups: dict[str, Instruction] = {}
    for function in reached:
        for word, first in function.groups.items():
            groups.setdefault(word, first)
    if len(groups) > 1:
        (word, first), (other, second), *_ = groups.items()
        message = f"{kernel.header.name} uses .{other} here, but .{word} on line {first.line}"
        findings.error(
            "modifier",
            second,
            message,
            "all of a kernel's tcgen05 instructions have the same",
            related=[first],
        )
