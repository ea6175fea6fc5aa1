"""One PTX kernel or function while it is built: its header, its declarations and its code."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace

from asmgen.build.builder import Body
from asmgen.build.context import mistake
from asmgen.build.values import Scope
from asmgen.core.location import Origin
from asmgen.core.targets import MOST_THREADS
from asmgen.ir import Module, Parameter, Signature, Statement
from asmgen.ir.signature import Extent
from asmgen.ptx.dialect import PTX
from asmgen.ptx.dsl.namespace import IDENTIFIER, Namespace, require_identifier
from asmgen.ptx.dsl.registers import RegisterNames, identifier
from asmgen.ptx.nodes import FunctionHeader
from asmgen.spec import instruction_set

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
        limits = {"block": MOST_THREADS, "max_threads": MOST_THREADS, "cluster": _MOST_IN_A_CLUSTER}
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
    """An `.entry`, `.func` or `.callprototype`, as `kind` says.

    `parameters` pairs what a launch knows of each, if that is more than the text says, with its declaration.
    A name is either in `exact`, as the user chose it, or in `names`, made up to start with `stem`.

    Shared memory is static while that is allowed. The rest is laid out in the dynamic `arena`,
    unless the user has asked for the dynamic memory as it comes, which makes `is_open_ended` true.
    """

    name: str
    kind: str
    exact: Namespace
    registers: RegisterNames
    stem: str = ""
    module_names: Container[str] = ()
    linkage: str = ".visible"
    attribute: str = ""
    has_body: bool = True
    bounds: LaunchBounds = field(default_factory=LaunchBounds)
    directives: list[str] = field(default_factory=list)
    parameters: list[tuple[Parameter | None, str]] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    declarations: list[Statement] = field(default_factory=list)
    static_shared: int = 0
    dynamic_shared: int = 0
    arena: str | None = None
    is_open_ended: bool = False

    @classmethod
    def start(cls, name: str, origin: Origin, kind: str = "entry", stem: str = "") -> FunctionBody:
        if not isinstance(name, str) or not IDENTIFIER.fullmatch(name):
            raise mistake("name", f"{name!r} is not a PTX identifier", "give the kernel another with name=")
        scope = Scope("kernel", origin)
        exact = Namespace(scope)
        registers = RegisterNames(exact, f"%{stem}")
        return cls([scope], name=name, kind=kind, exact=exact, registers=registers, stem=stem)

    def unique(self, wish: str) -> str:
        name = self.stem + identifier(wish)
        name = super().unique(name if IDENTIFIER.fullmatch(name) else f"${name}_")
        while name in (self.name, "WARP_SZ") or name in self.module_names or self.exact.has_had(name):
            name = super().unique(f"{name}_")
        return name

    def free_name(self, wish: str, count: int | None = None) -> str:
        """A name like `wish` that can be declared here, as a run if there is a `count`, and hides nothing."""
        wish = f"%{self.stem}{wish[1:]}" if wish[0] == "%" else self.stem + wish
        name = f"{wish}_" if count is not None and wish[-1].isdigit() else wish
        while (
            not self.can_declare(name, count)
            or (self.exact.owner(name) if count is None else self.exact.has_numbered(name))
            or name == self.name
            or name in self.module_names
            or (name[0] == "%" and name[1:] in instruction_set("ptx").registers)
        ):
            self._repeats[wish] = self._repeats.get(wish, 1) + 1
            name = f"{wish}_{self._repeats[wish]}_"
        return name

    def can_declare(self, name: str, count: int | None = None) -> bool:
        """Whether the innermost block can have exactly `name`, or a run that starts so."""
        return (
            bool(IDENTIFIER.fullmatch(name))
            and name != "WARP_SZ"
            and not self.exact.is_in_this_block(name, count)
            and not self.registers.covers(name, count is not None)
            and (count is not None or name not in self.names)
        )

    def declare(self, name: str, count: int | None = None) -> Scope:
        """Give `name` to the innermost block, which is returned."""
        if not self.can_declare(require_identifier(name), count):
            shown = name if count is None else f"{name}<{count}>"
            is_repeated = self.exact.is_in_this_block(name, count)
            cause = (
                "is declared in this block already" if is_repeated else "clashes with a name that was made up"
            )
            raise mistake("duplicate", f"{shown} {cause}", "choose another name, or leave the name out")
        self.exact.declare(name, count)
        return self.exact.blocks[-1]

    def heading(self) -> str:
        """The text up to the body."""
        is_short = self.kind == "callprototype"
        start, end = ("", "") if is_short else ("\n    ", "\n")
        parameters = f",{start or ' '}".join(declaration for _, declaration in self.parameters)
        words = ["" if is_short else self.linkage, f".{self.kind}", self.attribute]
        words.append(f"({', '.join(self.results)})" if self.results else "")
        words.append(f"{'_' if is_short else self.name}({parameters and start + parameters + end})")
        directives = [*map(str.rstrip, self.bounds.directives()), *self.directives]
        return (end or " ").join([" ".join(filter(None, words)), *directives])

    def header(self) -> FunctionHeader:
        """The header as it is so far, as one that only declares."""
        return next(each for each in self.announcement() if isinstance(each, FunctionHeader))

    def announcement(self) -> Sequence[Statement]:
        """The function without its body."""
        return PTX.parse_fragment(f"\n{self.heading()};\n", self.scopes[0].origin)

    def signature(self) -> Signature:
        known = [parameter for parameter, _ in self.parameters if parameter]
        bounds, tiles = self.bounds, tuple(self.tiles)
        if len(known) == len(self.parameters) and not self.directives:
            geometry = bounds.block, bounds.max_threads, bounds.cluster, self.dynamic_shared
            return Signature(self.name, tuple(known), *geometry, tiles=tiles)
        shell = PTX.parse_fragment(f"{self.heading()} {{}}", self.scopes[0].origin)
        read = Module(tuple(shell), PTX).signatures[self.name]
        parameters = (
            each or plain for (each, _), plain in zip(self.parameters, read.parameters, strict=True)
        )
        return replace(read, parameters=tuple(parameters), dynamic_shared=self.dynamic_shared, tiles=tiles)

    def block(self) -> list[Statement]:
        """The code in its braces, under the declarations that were made for it."""
        origin = self.scopes[0].origin
        opening = PTX.parse_fragment("".join(["{\n", *self.registers.declarations()]), origin)
        statements = [*opening, *self.declarations]
        if len(statements) > 1:
            statements += PTX.parse_fragment("\n", origin)
        return [*statements, *self.statements, *PTX.parse_fragment("}\n", origin)]

    def finished(self) -> Sequence[Statement]:
        """The whole function."""
        if not self.has_body:
            return self.announcement()
        *heading, _ = PTX.parse_fragment(f"\n{self.heading()}\n{{", self.scopes[0].origin)
        return [*heading, *self.block()]
