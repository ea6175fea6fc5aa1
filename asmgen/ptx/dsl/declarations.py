"""Checks what is asked of a declaration, spells it, and gives the object that stands for it."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from types import EllipsisType, FrameType
from typing import Any, TypeAlias

from asmgen.build.bytecode import assigned_name
from asmgen.build.context import here, mistake
from asmgen.build.values import Scope
from asmgen.core.dtypes import DType, as_dtype, b128, pred
from asmgen.core.spelling import one_of
from asmgen.core.targets import Version
from asmgen.ptx.dsl.builder import Builder
from asmgen.ptx.dsl.declared import Run, declared_type, register_of
from asmgen.ptx.dsl.pointers import Ptr, Slot
from asmgen.ptx.dsl.registers import identifier
from asmgen.ptx.dsl.values import Symbol
from asmgen.ptx.nodes import HANDLES, Variable
from asmgen.spec import Gate

Sides: TypeAlias = int | EllipsisType | Sequence[int | EllipsisType] | None

_UNIFIED = Gate(Version(8, 0), ("sm_90",))
_LINKAGES = {"visible": Gate(), "extern": Gate(), "weak": Gate(Version(3, 1)), "common": Gate(Version(5, 0))}
_MANAGED = Gate(Version(4, 0), ("sm_30",))
_B128 = Gate(Version(8, 3))


@dataclass(frozen=True, slots=True)
class Request:
    """A declaration but for its name. `dtype` is a word for a handle, and a dimension is None if open."""

    space: str
    dtype: DType | str
    dimensions: tuple[int | None, ...] = ()
    count: int | None = None
    vector: int = 1
    align: int | None = None
    linkage: str | None = None
    managed: bool = False
    unified: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.vector not in (1, 2, 4, 8):
            raise mistake("declaration", f"a vector has 2, 4 or 8 components, not {self.vector!r}")
        if self.dtype is pred and (self.space != "reg" or self.vector > 1):
            raise mistake("declaration", "a predicate can only be a plain register; keep a flag in a u8")
        if self.count is not None and (not isinstance(self.count, int) or self.count < 0 or self.dimensions):
            raise mistake("declaration", f"a run is a number of scalars or vectors, got {self.count!r}")
        if self.space == "reg" and (self.dimensions or isinstance(self.dtype, str)):
            raise mistake("declaration", "a register can't be an array or a handle; regs() makes several")
        if self.managed and self.space != "global":
            raise mistake("declaration", f"only a global variable can be managed, and this is {self.space}")
        require_alignment(self.align)

    @classmethod
    def of(cls, variable: Variable) -> Request:
        """What a parsed declaration asks for, leaving out its attributes."""
        dtype = as_type(variable.type)
        return cls(variable.space, dtype, variable.dimensions, None, variable.vector, variable.align)

    @property
    def room(self) -> int | None:
        """How many values the variable holds, unless that is left open."""
        sides = [side for side in self.dimensions if side is not None]
        return math.prod(sides) * self.vector if len(sides) == len(self.dimensions) else None

    @property
    def size(self) -> int:
        """The size in bytes. One that is left open counts as 0."""
        return (self.room or 0) * (8 if isinstance(self.dtype, str) else self.dtype.size)

    def spell(self, name: str, builder: Builder, pointee: str = "") -> str:
        """The declaration, up to any initialiser. The builder's version is raised to what it needs."""
        words = [linkage_word(self.linkage, builder), f".{self.space}"]
        if self.managed:
            builder.require("a managed variable", _MANAGED)
            words.append(".attribute(.managed)")
        if self.unified is not None:
            words.append(unified_attribute(self.unified, builder))
        if self.dtype is b128:
            builder.require("the type b128", _B128)
        words.append(f".align {self.align}" if self.align else "")
        words.append(f".v{self.vector}" if self.vector > 1 else "")
        words.append(f".{self.dtype if isinstance(self.dtype, str) else declared_type(self.dtype)}")
        sides = "".join(f"[{'' if side is None else side}]" for side in self.dimensions)
        words += [pointee, f"{name}{sides}" if self.count is None else f"{name}<{self.count}>"]
        return " ".join(filter(None, words))

    def stand_in(self, name: str, scope: Scope, block: Scope | None) -> Any:
        """The object for what `block` has declared as `name`."""
        origin = here()

        def make(name: str) -> Any:
            if self.space == "reg":
                return register_of(as_dtype(self.dtype), self.vector, name, scope, block, origin)
            return self.addressed_by(Symbol(name, self.operand_space, scope, block))

        return make(name) if self.count is None else Run(name, self.count, make)

    @property
    def operand_space(self) -> str:
        """What the variable is to an instruction: its sort of handle, or else its state space."""
        return self.dtype if isinstance(self.dtype, str) else self.space

    def addressed_by(self, symbol: Symbol) -> Any:
        """A pointer to the variable. A handle has no elements to point to, and stands for itself."""
        if isinstance(self.dtype, str):
            return symbol
        return (Slot if self.space == "param" else Ptr)(symbol, self.dtype, self.space)


def as_type(dtype: DType | str) -> DType | str:
    """A data type, or the word for a sort of handle."""
    return dtype if dtype in HANDLES else as_dtype(dtype)


def as_dimensions(shape: Sides) -> tuple[int | None, ...]:
    """The sides of an array, with None for one that `...` leaves open. A scalar has none."""
    sides = () if shape is None else shape if isinstance(shape, Sequence) else (shape,)
    if not all(side is ... or (hasattr(side, "__index__") and side >= 0) for side in sides):
        raise mistake("shape", f"the shape of an array is integers, or ... for an open side, got {shape!r}")
    return tuple(None if side is ... else operator.index(side) for side in sides)


def require_alignment(align: int | None) -> None:
    if align is not None and (not isinstance(align, int) or align < 1 or align.bit_count() != 1):
        raise mistake("shape", f"an alignment is a power of two, got {align!r}")


def require_one_of(what: str, given: object, allowed: Sequence[str]) -> None:
    if given not in allowed:
        raise mistake("declaration", f"{what} is {one_of(allowed)}, not {given!r}")


def linkage_word(linkage: str | None, builder: Builder) -> str:
    """`.visible` and its like, or nothing for what only this module sees."""
    if linkage is None:
        return ""
    require_one_of("linkage", linkage, list(_LINKAGES))
    builder.require(f".{linkage}", _LINKAGES[linkage])
    return f".{linkage}"


def unified_attribute(uuid: tuple[int, int], builder: Builder) -> str:
    if not isinstance(uuid, tuple) or [type(half) for half in uuid] != [int, int]:
        raise mistake("declaration", f"unified is the two 64-bit halves of a UUID, got {uuid!r}")
    builder.require(".unified", _UNIFIED)
    return f".attribute(.unified({uuid[0]:#x}, {uuid[1]:#x}))"


def wished_name(frame: FrameType, otherwise: str) -> str:
    """The name of the Python variable that the call in `frame` is assigned to, in PTX's letters."""
    name = identifier(assigned_name(frame) or "").strip("_")
    return name if name[:1].isalpha() else otherwise
