"""The objects that stand for run-time values while a kernel is built."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar

from asmgen.build.context import current, mistake
from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.location import Origin
from asmgen.ir import Operand

CONVERT_OR_VIEW = "value.to(dtype) converts a number, and value.view(dtype) keeps its bits"
"""The cure for a value of the wrong type."""


@dataclass(slots=True, eq=False)
class Scope:
    """A kernel, a `when` or a loop. The values made in it can be used until it ends."""

    kind: str
    origin: Origin


class Argument:
    """Something of ours that an instruction takes. Arguments with equal `key`s fit the same operands."""

    __slots__ = ("key",)

    key: Hashable
    is_place = False
    """Whether an instruction can write to it, though it is no `Var`."""


class _Sink(Argument):
    is_place = True

    def __init__(self) -> None:
        self.key = _Sink

    def __repr__(self) -> str:
        return "sink"


sink = _Sink()
"""In `out=`, a result that is thrown away."""


def _operator(symbol: str, reflected: bool = False) -> Callable[[Value, Value | float], Value]:
    def apply(self: Value, other: Value | float) -> Value:
        if not isinstance(other, Value | numbers.Real):
            return NotImplemented  # type: ignore[no-any-return]
        return current().operate(symbol, *((other, self) if reflected else (self, other)))

    return apply


_Assigned = TypeVar("_Assigned", bound="Var")


def _in_place(symbol: str) -> Callable[[_Assigned, Value | float], _Assigned]:
    def apply(self: _Assigned, other: Value | float) -> _Assigned:
        current().operate(symbol, self, other, out=self)
        return self

    return apply


class Value(Argument):
    """A value that is known only when the kernel runs. Its operators emit instructions."""

    __slots__ = ("dtype",)
    __array_ufunc__ = None  # A NumPy scalar on the left then leaves the operation to us.

    dtype: DType

    if TYPE_CHECKING:
        # A type checker takes the data types for sorts of value, and so `f32(x)` for a call of this.
        def __init__(self, number: object = ...) -> None: ...

    def held(self) -> Register:
        """This value in a register, which may take an instruction."""
        return current().hold(self)

    def to(self, dtype: DType) -> Value:
        """This number as another type. Floats round to nearest, or towards zero if they become integers."""
        return current().convert(self, as_dtype(dtype))

    def view(self, dtype: DType) -> Value:
        """The same bits as another type of the same size, at no cost."""
        return self.held().view(dtype)

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __floordiv__, __rfloordiv__ = _operator("//"), _operator("//", reflected=True)
    __mod__, __rmod__ = _operator("%"), _operator("%", reflected=True)
    __lshift__, __rlshift__ = _operator("<<"), _operator("<<", reflected=True)
    __rshift__, __rrshift__ = _operator(">>"), _operator(">>", reflected=True)
    __and__, __rand__ = _operator("&"), _operator("&", reflected=True)
    __or__, __ror__ = _operator("|"), _operator("|", reflected=True)
    __xor__, __rxor__ = _operator("^"), _operator("^", reflected=True)
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")
    __eq__, __ne__ = _operator("=="), _operator("!=")  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __neg__(self) -> Value:
        return current().operate("neg", self)

    def __abs__(self) -> Value:
        return current().operate("abs", self)

    def __invert__(self) -> Value:
        return current().operate("~", self)

    def __bool__(self) -> NoReturn:
        raise mistake(
            "python-condition",
            "Python can't branch on a value that is known only when the kernel runs",
            "for `if`, write `with when(p):`; for `while`, `for _ in loop():` with `break_(p)`",
            "for `and`, `or`, `not` and `a < b < c`, combine comparisons with &, | and ~",
        )

    def __index__(self) -> NoReturn:
        raise mistake(
            "python-number",
            "Python needs a number here, but this value is known only when the kernel runs",
            "for `range(n)`, write `loop(n)`; to convert a value, `value.to(dtype)`",
            "a Python list can't be indexed at run time: keep such data in shared or local memory",
        )

    __int__ = __float__ = __index__

    def __format__(self, spec: str) -> str:
        """The register's name, for the text of `raw`."""
        return format(current().read(self.held()).text, spec)


class Register(Value):
    """A value in a register. It never changes, unless it is a `Var`."""

    __slots__ = ("operand", "origin", "scope")

    def __init__(self, dtype: DType, operand: Operand, scope: Scope, origin: Origin) -> None:
        self.key = self.dtype = dtype
        self.operand = operand
        self.scope = scope
        self.origin = origin

    def held(self) -> Self:
        return self

    def view(self, dtype: DType) -> Self:
        dtype = as_dtype(dtype)
        if dtype.bits != self.dtype.bits:
            raise mistake(
                "operand-type",
                f"{self.dtype} has {self.dtype.bits} bits, so it can't be viewed as {dtype}",
                f"to convert the number, write .to({dtype})",
            )
        return type(self)(dtype, self.operand, self.scope, self.origin)

    def set(self, value: Value | float, *, pred: Value | bool | None = None) -> None:
        """Assign `value`, where `pred` holds. Only a `Var` can be assigned."""
        current().assign(assignable(self), value, pred)

    def __repr__(self) -> str:
        return f"<{self.dtype} {self.operand}>"


class Var(Register):
    """A register that can be assigned: with `set`, with `+=` and its like, or as an instruction's `out=`."""

    __slots__ = ()

    def frozen(self) -> Register:
        """The same register as a plain value, for when nothing will assign it again."""
        return Register(self.dtype, self.operand, self.scope, self.origin)

    __iadd__, __isub__, __imul__ = _in_place("+"), _in_place("-"), _in_place("*")
    __itruediv__, __ifloordiv__, __imod__ = _in_place("/"), _in_place("//"), _in_place("%")
    __ilshift__, __irshift__ = _in_place("<<"), _in_place(">>")
    __iand__, __ior__, __ixor__ = _in_place("&"), _in_place("|"), _in_place("^")


def writable(target: Any) -> Any:
    """`target`, which an instruction is about to write."""
    return target if isinstance(target, Argument) and target.is_place else assignable(target)


def assignable(target: Any) -> Var:
    """`target`, which is about to be written and so must be a `Var`."""
    if isinstance(target, Var):
        return target
    cure = "make a register that can be assigned with var(dtype, initial)"
    if not isinstance(target, Register):
        raise mistake("immutable", f"{target!r} can't be written to", cure)
    made = f"it was made at {target.origin.resolve()}"
    raise mistake(
        "immutable", f"{target!r} is a value, and values never change", made, cure, related=target.origin
    )
