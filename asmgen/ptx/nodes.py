"""The statements that only PTX has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from asmgen.ir import Operand, Statement

HANDLES = ("texref", "samplerref", "surfref")
"""The opaque types."""


@dataclass(frozen=True, slots=True)
class Variable:
    """One name that a declaration makes, or with `count`, the run of names `%r0` to `%r{count-1}`.

    `space` and `type` are written without their dots. A dimension is None where it is left open.
    `attributes` are the other qualifiers, such as `extern` and `managed`. A pointer parameter has
    `ptr`, and may have its space and its alignment there too: `global`, `align 16`.
    """

    name: str
    space: str
    type: str
    count: int | None = None
    vector: int = 1
    dimensions: tuple[int | None, ...] = ()
    align: int | None = None
    attributes: tuple[str, ...] = ()
    initializer: Operand | None = None


@dataclass(frozen=True, slots=True)
class Setting:
    """A directive between a function's parameters and its body, as in `.maxntid 256, 1, 1`."""

    name: str
    values: tuple[int | str, ...] = ()


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Declaration(Statement):
    """Registers or variables, as in `.reg .b32 %r<4>, %sum;`. `words` spell what `variables` describe."""

    words: tuple[str, ...]
    variables: tuple[Variable, ...]

    def parts(self) -> Sequence[str]:
        return self.words


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class FunctionHeader(Statement):
    """An `.entry`, `.func` or `.callprototype`, up to its body. Without `has_body` it only declares.

    `words` spell what the other fields describe. `kind`, `linkage` and settings are named without their dots.
    """

    words: tuple[str, ...]
    kind: str
    name: str
    parameters: tuple[Variable, ...] = ()
    results: tuple[Variable, ...] = ()
    linkage: tuple[str, ...] = ()
    settings: tuple[Setting, ...] = ()
    has_body: bool = True

    def parts(self) -> Sequence[str]:
        return self.words
