"""What the vendors' pointers have in common."""

from __future__ import annotations

import operator
from typing import Any, NoReturn

from asmgen.build.context import mistake
from asmgen.build.values import Value
from asmgen.core.dtypes import DType
from asmgen.core.errors import BuildError


class Pointer(Value):
    """The address of an `element` in `space`, of which `offset` bytes are a constant."""

    __slots__ = ("element", "offset", "space")

    element: DType
    offset: int
    space: str | None

    def __iter__(self) -> NoReturn:
        raise mistake("python-number", "a pointer has no end to iterate to; index it in a loop()")

    def __repr__(self) -> str:
        return f"<{self.space or 'any'} Ptr[{self.element}]>"

    def _require_like(self, value: object) -> None:
        """Raise unless this pointer, if it is a variable, can be set to `value`."""
        if not isinstance(value, Pointer) or (value.space, value.element) != (self.space, self.element):
            raise mistake("operand-type", f"{self!r} can't be set to {value!r}")

    def _not_stored(self, value: Value, wanted: DType) -> BuildError:
        cure = f"convert it with .to({wanted})"
        return mistake("operand-type", f"{value!r} can't be stored where {self!r} points", cure)


def as_index(index: Any) -> int:
    """`index`, which is known during the build, as a number of elements."""
    try:
        return operator.index(index)
    except TypeError:
        raise not_an_index(index) from None


def not_an_index(index: object) -> BuildError:
    return mistake("operand-type", f"a pointer moves by a whole number of elements, got {index!r}")
