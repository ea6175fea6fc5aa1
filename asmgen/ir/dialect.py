"""What a vendor's assembly language must offer, so that nothing else needs to know its syntax."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import DType
from asmgen.core.location import Origin
from asmgen.core.targets import Target
from asmgen.ir.operands import Name
from asmgen.ir.signature import Signature
from asmgen.ir.statements import Instruction, Statement

if TYPE_CHECKING:
    from asmgen.ir.module import Function, Module


@dataclass(frozen=True, slots=True)
class Resources:
    """What one thread of a kernel uses, and the static shared memory of its block. Sizes are in bytes.

    `max_threads` is the largest block that the registers allow, where the driver does not work that out.
    """

    registers: int
    shared: int = 0
    stack: int = 0
    spill_stores: int = 0
    spill_loads: int = 0
    scalar_registers: int = 0
    max_threads: int | None = None


@dataclass(frozen=True, slots=True)
class Binary:
    """Machine code, with what the assembler said about each kernel in it."""

    image: bytes
    target: Target
    resources: Mapping[str, Resources]
    diagnostics: tuple[Diagnostic, ...] = ()


@dataclass(frozen=True, slots=True)
class RegisterUsage:
    """One register, with the instructions that write it and read it. The hardware's have no `declaration`."""

    name: str
    declaration: Statement | None
    definitions: tuple[Instruction, ...]
    uses: tuple[Instruction, ...]


class Dialect(Protocol):
    """One vendor's assembly language."""

    @property
    def name(self) -> str: ...

    def parse_fragment(self, text: str, origin: Origin) -> Sequence[Statement]:
        """The statements in `text`, which need not be a whole file. Each has come from `origin`."""

    def margins(self, statement: Statement) -> tuple[str, str]:
        """The spaces and comments that the text of `statement` starts with, and those that it ends with."""

    def declare_register(self, name: str, dtype: DType) -> tuple[Name, str]:
        """A register that is called after `name`, and the text that declares it at the top of a function."""

    def target(self, module: Module) -> Target | None:
        """The target that `module` names."""

    def functions(self, module: Module) -> Sequence[Function]:
        """The kernels and functions that `module` defines."""

    def signature(self, function: Function) -> Signature:
        """How the kernel `function` is launched."""

    def register_usage(self, function: Function) -> Sequence[RegisterUsage]:
        """Each register that an instruction of `function` names."""

    def format(self, module: Module) -> str:
        """`module` in the canonical layout."""

    def check(self, module: Module, target: Target | None) -> list[Diagnostic]:
        """All that is wrong with `module`, for `target` or else its own."""

    def lift(self, module: Module) -> str:
        """Python source that builds `module` again."""

    def assemble(self, module: Module, target: Target | None, options: Sequence[str]) -> Binary:
        """Machine code for `target`, or else the module's own. `options` go to the assembler."""
