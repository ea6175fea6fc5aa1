"""What an instruction's operands mean, with every symbol replaced by its value at that point in the file.

| written | value |
|---|---|
| `v7`, `s[4:7]`, `v[acc+4:acc+7]`, `[a0, a1]`, `v3.h` | `Register` |
| `vcc`, `exec_lo`, `m0`, `null`, `off`, `src_shared_base` | `Special` |
| `16`, `-0.5`, `rows * 4` | `Literal` |
| `.LBB0_1`, `table@rel32@lo+4`, `%v12`, `mrt0`, a constant that is set further down | `Symbol` |
| `.Lend - .Lstart` | `Relocatable` |
| `hwreg(HW_REG_MODE, 0, 4)`, `sendmsg(MSG_INTERRUPT)`, `gpr_idx(SRC0)` | `Call` |
| `[v0, v5, v2]` | `RegisterList` |
| `glc`, `offset:16`, `op_sel:[0,1]`, `dst_sel:WORD_1`, `vmcnt(0)`, `instid0(VALU_DEP_1)` | `Setting` |

Each prints as llvm-mc reads it. Nothing here says whether an instruction takes the value.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal as OneOf
from typing import TypeAlias

__all__ = [
    "Call", "Literal", "Register", "RegisterList", "Relocatable", "Resolved", "Setting", "Source", "Special",
    "Symbol",
]  # fmt: skip


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """The base of the values that take modifiers: `-x` or `neg(x)`, `|x|` or `abs(x)`, `sext(x)`, `lit(x)`.

    The minus of a number is part of the number, and no modifier.
    """

    neg: bool = False
    abs: bool = False
    sext: bool = False
    lit: bool = False

    @abstractmethod
    def _bare(self) -> str:
        """The text without the modifiers."""

    def __str__(self) -> str:
        text = self._bare()
        for name in ("lit", "abs", "neg", "sext"):
            text = f"{name}({text})" if getattr(self, name) else text
        return text


@dataclass(frozen=True, slots=True)
class Register(Source):
    """`count` registers of one file from `first` on, or with `half`, 16 bits of one."""

    file: OneOf["v", "s", "a", "ttmp"]
    first: int
    count: int = 1
    half: OneOf["l", "h"] | None = None

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + self.count)

    def _bare(self) -> str:
        index = self.first if self.count == 1 else f"[{self.first}:{self.first + self.count - 1}]"
        return f"{self.file}{index}.{self.half}" if self.half else f"{self.file}{index}"


@dataclass(frozen=True, slots=True)
class Special(Source):
    """A register with a name, or `off`. Of two spellings it has the long one: `scc` is `src_scc`."""

    name: str

    def _bare(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True, eq=False)
class Literal(Source):
    """A signed 64-bit integer, or a float. The two are never equal, as they are encoded differently."""

    value: int | float

    def _bare(self) -> str:
        return repr(self.value).replace("inf", "1e999")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Literal) and str(other) == str(self)

    def __hash__(self) -> int:
        return hash(self.value)


@dataclass(frozen=True, slots=True)
class Symbol(Source):
    """A name with no value yet, plus `addend`. `relocation` is as in `rel32@lo`."""

    name: str
    addend: int = 0
    relocation: str = ""

    def _bare(self) -> str:
        name = f"{self.name}@{self.relocation}" if self.relocation else self.name
        return f"{name}{self.addend:+}" if self.addend else name


@dataclass(frozen=True, slots=True)
class Relocatable(Source):
    """Any other expression whose value is not known yet, and the `names` in it that are the cause."""

    text: str
    names: tuple[str, ...]

    def _bare(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class RegisterList:
    """Registers that don't follow one another, as an image instruction's addresses may be."""

    items: tuple[Source, ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True, slots=True)
class Call:
    """A value that is given by its parts. A part that is a word, or a string with its quotes, is a `str`."""

    name: str
    arguments: tuple[int | str, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.arguments))})"


SettingValue: TypeAlias = bool | int | str | tuple[int | str, ...] | Call


@dataclass(frozen=True, slots=True)
class Setting:
    """A keyword and its value, in the `form` `name:value`, `name(value)` or of a flag.

    A flag's value is True, or False after `no`. A word, or an expression with no value yet, is a `str`.
    """

    name: str
    value: SettingValue
    form: OneOf["flag", "colon", "call"] = "colon"

    def __str__(self) -> str:
        if self.form == "flag":
            return self.name if self.value else f"no{self.name}"
        value = f"[{','.join(map(str, self.value))}]" if isinstance(self.value, tuple) else self.value
        return f"{self.name}:{value}" if self.form == "colon" else f"{self.name}({value})"


Value: TypeAlias = Source | RegisterList | Call


@dataclass(frozen=True, slots=True)
class Resolved:
    """An instruction's meaning. `opcode` is in lower case, with any suffix such as `_e32`.

    `items` are in the order written, one for each of the instruction's operands. `operands` are those
    that go by position, and `settings` the others by name. For a dual issue `x :: y`, all of these
    describe `x`, and `second` is `y`.
    """

    opcode: str
    items: tuple[Value | Setting, ...]
    second: Resolved | None = None

    @property
    def operands(self) -> tuple[Value, ...]:
        return tuple([item for item in self.items if not isinstance(item, Setting)])

    @property
    def settings(self) -> Mapping[str, SettingValue]:
        return {item.name: item.value for item in self.items if isinstance(item, Setting)}

    def __str__(self) -> str:
        text = self.opcode
        for index, item in enumerate(self.items):
            if index and self.opcode == "s_delay_alu":
                text += " |"
            elif index and not isinstance(item, Setting):
                text += ","
            text += f" {item}"
        return f"{text} :: {self.second}" if self.second else text
