"""Values in SGPRs, VGPRs and AGPRs, virtual or pinned, and the modifiers with which they can be read."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, Self

from asmgen.build import values
from asmgen.build.context import current, mistake
from asmgen.build.values import Scope, Value
from asmgen.core.dtypes import DType, as_dtype, b16, b32, b64, pred
from asmgen.core.location import Location, Origin
from asmgen.ir import Name

File = Literal["v", "s", "a"]

HARDWARE = Scope("hardware", Location("<hardware>", 1))
"""The scope of pinned registers, which every kernel can name."""

_PAIRS = ("vcc", "exec")


class Place(NamedTuple):
    """`count` registers from `first` on, of the virtual or special register `name`, or else of `file`."""

    file: File
    name: str
    first: int = 0
    size: int = 1
    half: str = ""

    def __str__(self) -> str:
        file, name, first, size, half = self
        if name in _PAIRS and size == 1:
            return f"{name}_{('lo', 'hi')[first]}"
        if name and name[0] != "%":
            return name
        if size > 1:
            return f"{name or file}[{first}:{first + size - 1}]"
        return (f"{name}[{first}]" if first else name) + half if name else f"{file}{first}{half}"


def words_in(dtype: DType) -> int:
    """How many registers one `dtype` takes. A narrow one has the low bits, and the rest are undefined."""
    return (dtype.bits + 31) // 32


class Register(values.Register):
    """One value of `dtype`, or a tuple of them that can be indexed and sliced.

    A `pred` is a lane mask in SGPRs. If a value `is_uniform`, all active lanes are known to agree on it.
    `most` bounds an unsigned integer that is known to fit 32 bits.
    """

    __slots__ = ("is_uniform", "most", "place")

    def __init__(self, dtype: DType, place: Place, scope: Scope, origin: Origin) -> None:
        super().__init__(dtype, Name(str(place)), scope, origin)
        self.place = place
        self.is_uniform = place.file == "s" and dtype is not pred
        self.most: int | None = None

    @property
    def file(self) -> File:
        return self.place.file

    @property
    def words(self) -> list[Self]:
        """Each of its 32-bit registers."""
        return [self] if self.place.size == 1 else [self._part(b32, at, 1) for at in range(self.place.size)]

    @property
    def l(self) -> Self:  # noqa: E743
        """The low half of a VGPR, for gfx1100's 16-bit operands."""
        return self._half(".l")

    @property
    def h(self) -> Self:
        """The high half of a VGPR, for gfx1100's 16-bit operands."""
        return self._half(".h")

    def view(self, dtype: DType) -> Self:
        """The same registers as another type, at no cost. A u64 is two u32s, the low one first."""
        dtype = as_dtype(dtype)
        if dtype is pred and self.file != "s":
            raise mistake("operand-type", f"a lane mask is in SGPRs, so {self!r} is none; compare it with 0")
        is_narrow = pred not in (dtype, self.dtype) and min(dtype.bits, self.dtype.bits) < 32
        if dtype is not pred and dtype.bits < 32 and self.place.size > 1:
            raise mistake("operand-type", f"a {dtype} is the low bits of one register, and this is {self!r}")
        if self.place.size % words_in(dtype) or (is_narrow and dtype.bits > self.dtype.bits):
            message = f"{self!r} has too few bits to be viewed as {dtype}"
            raise mistake("operand-type", message, f"to convert the number, write .to({dtype})")
        return type(self)(dtype, self.place, self.scope, self.origin)

    def set(
        self, value: Value | float | Sequence[Value | float], *, pred: Value | bool | None = None
    ) -> None:
        """Assign `value`, where `pred` holds. A tuple takes a list, another tuple, or one number for all."""
        given: Any = value
        super().set(given, pred=pred)

    def __len__(self) -> int:
        return 1 if self.dtype is pred else self.place.size // words_in(self.dtype)

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int | slice) -> Self:
        chosen = _chosen(index, len(self), self)
        step = self.place.size // len(self)
        return self if len(self) == 1 else self._part(self.dtype, chosen.start * step, len(chosen) * step)

    def __setitem__(self, index: int | slice, value: Value | float | Sequence[Value | float]) -> None:
        part = self[index]
        # `acc[0] += x` has assigned the part already, and then stores it back.
        if not (isinstance(value, Var) and value.place == part.place):
            part.set(value)

    def __repr__(self) -> str:
        return f"<{self.dtype}{f' x {len(self)}' * (len(self) > 1)} {self.operand}>"

    def _part(self, dtype: DType, start: int, size: int) -> Self:
        place = self.place._replace(first=self.place.first + start, size=size)
        return type(self)(dtype, place, self.scope, self.origin)

    def _half(self, half: str) -> Self:
        if (self.file, self.place.size) != ("v", 1):
            raise mistake("operand-type", f"only a single VGPR has halves, and this is {self!r}")
        return type(self)(b16, self.place._replace(half=half), self.scope, self.origin)


class Var(Register, values.Var):
    """A register that can be assigned: with `set`, with `+=` and its like, or as an instruction's `out=`."""

    __slots__ = ()

    def frozen(self) -> Register:
        return Register(self.dtype, self.place, self.scope, self.origin)


class Modified(Value):
    """A register or number under source modifiers, which cost nothing in an instruction that takes them."""

    __slots__ = ("modifiers", "source")

    def __init__(self, source: Register | float, modifiers: frozenset[str]) -> None:
        self.key = Modified
        self.dtype = source.dtype if isinstance(source, Register) else b32
        self.source = source
        self.modifiers = modifiers

    def __repr__(self) -> str:
        return f"<{' '.join(sorted(self.modifiers))} of {self.source!r}>"


def neg(source: Value | float) -> Value:
    """The source modifier that flips a float's sign. `-x` is the same for a register."""
    return _modified(source, "neg")


def abs_(source: Value | float) -> Value:
    """The source modifier that clears a float's sign. `abs(x)` is the same for a register."""
    return _modified(source, "abs")


def sext(source: Value | float) -> Value:
    """The source modifier that extends the sign of the part that SDWA selects."""
    return _modified(source, "sext")


def lit(number: float) -> Value:
    """`number` in the literal's place, even if it could be an inline constant."""
    return _modified(number, "lit")


def _modified(source: Value | float, modifier: str) -> Value:
    if isinstance(source, Modified):
        before = source.modifiers - {"neg"} if modifier == "abs" else source.modifiers
        return Modified(source.source, before ^ {"neg"} if modifier == "neg" else before | {modifier})
    held: Any = source.held() if isinstance(source, Value) else source
    if isinstance(held, Var):
        held = current().snapshot(held)
    return Modified(held, frozenset({modifier}))


class RegisterFile:
    """The hardware's own registers. As in all of Python, `v[4:8]` is four of them: `v[4:7]` in assembly."""

    def __init__(self, file: File, size: int) -> None:
        self._file = file
        self._size = size

    def __getitem__(self, index: int | slice) -> Var:
        chosen = _chosen(index, self._size, self)
        return Var(b32, Place(self._file, "", chosen.start, len(chosen)), HARDWARE, HARDWARE.origin)

    def __repr__(self) -> str:
        return f"gcn.{self._file}"


def _chosen(index: int | slice, length: int, owner: object) -> range:
    parts = (index.start, index.stop) if isinstance(index, slice) else (index,)
    if all(part is None or hasattr(part, "__index__") for part in parts):
        ends = [operator.index(part) for part in parts if part is not None]
        if isinstance(index, slice):
            chosen = range(length)[index]
            if chosen and chosen.step == 1 and all(-length <= end <= length for end in ends):
                return chosen
        elif ends and -length <= ends[0] < length:
            return range(ends[0] % length, ends[0] % length + 1)
    message = f"{owner!r} has places 0 to {length - 1}, and {index!r} is not one or a run of them"
    raise mistake("register", message, "as in all of Python, a slice stops before its end: [4:8] is four")


def _special(name: str, dtype: DType = b32, first: int = 0) -> Var:
    return Var(dtype, Place("s", name, first, words_in(dtype)), HARDWARE, HARDWARE.origin)


v, s, a = RegisterFile("v", 256), RegisterFile("s", 106), RegisterFile("a", 256)
vcc, vcc_lo, vcc_hi = _special("vcc", b64), _special("vcc"), _special("vcc", first=1)
exec_, exec_lo, exec_hi = _special("exec", b64), _special("exec"), _special("exec", first=1)
m0, null = _special("m0"), _special("null")
off = "off"
"""In the place of the part of an address that is left out."""
