"""The names of the PTX DSL, as lifted Python spells and imports them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from asmgen import ptx
from asmgen.build.ops import python_name
from asmgen.build.python import Python, constant, import_lines
from asmgen.core.dtypes import DType

UNQUALIFIED = ("at", "literal", "sink")
"""The parts of the DSL that are common enough among operands to be imported by name."""


class Library:
    """The public names of the DSL, which remembers those that need importing."""

    def __init__(self) -> None:
        self._imported: defaultdict[str, set[str]] = defaultdict(set)
        self._ops: dict[str, Python] = {}

    def __getitem__(self, name: str) -> Python:
        if name not in UNQUALIFIED:
            return Python(f"ptx.{name}", getattr(ptx, name))
        return self._import(ptx, name)

    def type(self, dtype: DType) -> Python:
        if dtype.name not in ptx.__all__:
            return constant(dtype.name)
        return self._import(ptx, dtype.name)

    def special(self, name: str) -> Python:
        return self._import(ptx.special, name)

    def op(self, opcode: str) -> Python:
        if opcode not in self._ops:
            mnemonic, *modifiers = opcode.split(".")
            op = self._import(ptx.ops, python_name(mnemonic))
            for word in modifiers:
                name = python_name(word)
                op = Python(
                    f"{op.text}.{name}" if name.isidentifier() else f'{op.text}["{word}"]', op.value[word]
                )
            self._ops[opcode] = op
        return self._ops[opcode]

    def imports(self, used: Iterable[str]) -> Iterator[str]:
        """The import statements for those of the names that are `used`."""
        yield "from asmgen import ptx"
        used = set(used)
        for module, names in sorted(self._imported.items()):
            yield from import_lines(module, names & used)

    def _import(self, module: Any, name: str) -> Python:
        value = getattr(module, name)
        self._imported[module.__name__].add(name)
        return Python(name, value)
