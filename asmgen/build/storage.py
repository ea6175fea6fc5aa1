"""What the vendors' `param`, `var` and `shared` accept alike."""

from __future__ import annotations

import math
import operator
import typing
from collections.abc import Sequence
from typing import Any

from asmgen.build.context import mistake
from asmgen.build.values import Value
from asmgen.core.dtypes import as_dtype
from asmgen.core.errors import BuildError
from asmgen.ir import Parameter


def pointer_parameter(kind: Any, name: str, pointer: type) -> Parameter | None:
    """The parameter for the annotation `kind`, if that is the class `pointer` or `pointer[dtype]`."""
    if kind is not pointer and typing.get_origin(kind) is not pointer:
        return None
    element = next(iter(typing.get_args(kind)), Any)
    return Parameter(name, "pointer", 8, None if element is Any else as_dtype(element))


def no_parameter(kind: Any, name: str, others: str) -> BuildError:
    """The complaint that `kind` is no parameter's type. `others` are those that are, but for data types."""
    return mistake(
        "parameter",
        f"the parameter {name} can't have the type {getattr(kind, '__name__', kind)}",
        f"give it a data type such as u32 or f32, {others}; pass a flag as a u32",
        "a parameter that is fixed at compile time goes after `*`",
    )


def is_copy(dtype: object, initial: object) -> bool:
    """Whether these are the arguments of `var(value)`, and not of `var(dtype, initial)`."""
    if isinstance(dtype, Value) and initial is None:
        return True
    if isinstance(dtype, Value | int | float):
        raise mistake("operand-type", f"var takes a data type first, as in var(u32, 0), got {dtype!r}")
    return False


def element_count(shape: int | Sequence[int]) -> int:
    """How many elements an array of this `shape` has."""
    sides = shape if isinstance(shape, Sequence) else [shape]
    if not all(hasattr(side, "__index__") and operator.index(side) > 0 for side in sides):
        raise mistake("shape", f"the shape of an array is positive integers, got {shape!r}")
    return math.prod(map(operator.index, sides))
