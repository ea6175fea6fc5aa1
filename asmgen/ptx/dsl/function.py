"""One PTX kernel while it is built: its header, its declarations and its code."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields

from asmgen.build.builder import Body
from asmgen.build.context import mistake
from asmgen.build.values import Scope
from asmgen.core.location import Origin
from asmgen.ir import Parameter, Signature, Statement
from asmgen.ir.signature import Extent
from asmgen.ptx.dialect import PTX
from asmgen.ptx.dsl.registers import RegisterNames, identifier

_IDENTIFIER = re.compile(r"[A-Za-z][\w$]*|[_$%][\w$]+", re.ASCII)
_MOST_THREADS = 1024
_MOST_IN_A_CLUSTER = 16


@dataclass(frozen=True, slots=True)
class LaunchBounds:
    """What a kernel promises about its launches, and asks of the assembler."""

    block: Extent | None = None
    max_threads: int | None = None
    min_blocks: int | None = None
    max_registers: int | None = None
    cluster: Extent | None = None

    def __post_init__(self) -> None:
        limits = {"block": _MOST_THREADS, "max_threads": _MOST_THREADS, "cluster": _MOST_IN_A_CLUSTER}
        limits |= {"min_blocks": 32, "max_registers": 255}
        for name in (each.name for each in fields(self)):
            value = getattr(self, name)
            sides = value if isinstance(value, tuple) else (1 if value is None else value,)
            if (
                not all(isinstance(side, int) and side > 0 for side in sides)
                or math.prod(sides) > limits[name]
            ):
                shown = " × ".join(map(repr, sides[:1] if sides[1:] == (1, 1) else sides))
                raise mistake(
                    "launch-bounds", f"{name} must come to between 1 and {limits[name]}, got {shown}"
                )
        if self.block and self.max_threads:
            raise mistake("launch-bounds", "give block, which is exact, or max_threads, but not both")

    def directives(self) -> Iterator[str]:
        settings = {
            ".reqntid": self.block,
            ".maxntid": self.max_threads,
            ".minnctapersm": self.min_blocks,
            ".maxnreg": self.max_registers,
            ".reqnctapercluster": self.cluster,
        }
        for name, value in settings.items():
            if value is not None:
                yield f"{name} {', '.join(map(str, value)) if isinstance(value, tuple) else value}\n"


def as_extent(size: int | Sequence[int] | None) -> Extent | None:
    """`size` along x, y and z."""
    if size is None:
        return None
    sides = list(size) if isinstance(size, Sequence) else [size]
    if not 1 <= len(sides) <= 3:
        raise mistake("launch-bounds", f"a size has one to three sides, got {size!r}")
    x, y, z = [*sides, 1, 1][:3]
    return (x, y, z)


@dataclass(eq=False, kw_only=True)
class FunctionBody(Body):
    """A kernel. `parameters` pairs each with its declaration.

    Shared memory is static while that is allowed. The rest is laid out in the dynamic `arena`,
    unless the user has asked for the dynamic memory as it comes, which makes `is_open_ended` true.
    """

    name: str
    bounds: LaunchBounds = field(default_factory=LaunchBounds)
    registers: RegisterNames = field(default_factory=RegisterNames)
    parameters: list[tuple[Parameter, str]] = field(default_factory=list)
    declarations: list[Statement] = field(default_factory=list)
    static_shared: int = 0
    dynamic_shared: int = 0
    arena: str | None = None
    is_open_ended: bool = False

    @classmethod
    def start(cls, name: str, origin: Origin) -> FunctionBody:
        if not _IDENTIFIER.fullmatch(name):
            raise mistake("name", f"{name!r} is not a PTX identifier", "give the kernel another with name=")
        return cls([Scope("kernel", origin)], name=name, names={name, "WARP_SZ"})

    def unique(self, wish: str) -> str:
        name = identifier(wish)
        return super().unique(name if _IDENTIFIER.fullmatch(name) else f"${name}_")

    def signature(self) -> Signature:
        parameters = tuple(parameter for parameter, _ in self.parameters)
        bounds = self.bounds
        return Signature(
            self.name, parameters, bounds.block, bounds.max_threads, bounds.cluster, self.dynamic_shared
        )

    def finished(self) -> list[Statement]:
        """The whole kernel."""
        origin = self.scopes[0].origin
        parameters = ",".join(f"\n    {declaration}" for _, declaration in self.parameters)
        opening = f"\n.visible .entry {self.name}({parameters}{parameters and chr(10)})\n"
        opening += "".join([*self.bounds.directives(), "{\n", *self.registers.declarations()])
        statements = [*PTX.parse_fragment(opening, origin), *self.declarations]
        return [
            *statements,
            *PTX.parse_fragment("\n", origin),
            *self.statements,
            *PTX.parse_fragment("}\n", origin),
        ]
