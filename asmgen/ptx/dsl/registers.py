"""Names the virtual registers of one function, and declares them."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from asmgen.core.dtypes import DType, pred
from asmgen.ir import Name
from asmgen.ptx.dsl.namespace import Namespace, stem_of
from asmgen.spec import instruction_set

_LETTERS = {"pred": "p", "b8": "rb", "b16": "rs", "b32": "r", "b64": "rd", "b128": "rq"}
_FLOAT_LETTERS = {"b16": "h", "b32": "f", "b64": "fd"}
_NUMBERED = re.compile(rf"({'|'.join([*_LETTERS.values(), *_FLOAT_LETTERS.values()])})\d+|.*_\d+")


@dataclass(slots=True)
class _Run:
    """The registers `prefix`0, `prefix`1 and so on. Where there is a `first` name, it stands for number 0."""

    storage: str
    prefix: str
    first: str | None = None
    count: int = 0


class RegisterNames:
    """A value that Python calls `sum` is `%sum`, then `%sum_1` and so on. The nameless are `%r0`, `%f0`, ...

    Registers are declared as untyped bits, as compilers do, so that a `view` needs no `mov`.
    """

    def __init__(self, exact: Namespace, sigil: str = "%") -> None:
        """Each name starts with `sigil`, and is none that `exact` has had."""
        self._exact = exact
        self._sigil = sigil
        self._runs: dict[tuple[str | None, DType], _Run] = {}
        self._by_prefix: dict[str, _Run] = {}

    def allocate(self, dtype: DType, wish: str | None) -> Name:
        run = self._runs.get((wish, dtype)) or self._start(dtype, wish)
        number = run.count
        run.count = number + 1
        return Name(f"{run.prefix}{number}" if number or run.first is None else run.first)

    def covers(self, name: str, is_run: bool = False) -> bool:
        """Whether a register may be called `name`, or with `is_run`, `name` and a number."""
        if is_run or (name[-1].isdigit() and stem_of(name) in self._by_prefix):
            return stem_of(name) in self._by_prefix
        return f"{name}_" in self._by_prefix

    def declarations(self) -> Iterator[str]:
        """The `.reg` lines, with their indent and line ends."""
        for storage in _LETTERS:
            names = []
            for run in self._by_prefix.values():
                if run.storage == storage:
                    names += [run.first] if run.first else []
                    names += [f"{run.prefix}<{run.count}>"] if run.count > 1 or not run.first else []
            for line in textwrap.wrap(", ".join(names), 88, break_long_words=False):
                yield f"    .reg .{storage} {line.rstrip(',')};\n"

    def _start(self, dtype: DType, wish: str | None) -> _Run:
        storage = "pred" if dtype is pred else f"b{dtype.size * 8}"
        stem = identifier(wish or "").strip("_")
        if not stem:
            letter = (dtype.is_float and _FLOAT_LETTERS.get(storage)) or _LETTERS[storage]
            while self._exact.has_numbered(f"{self._sigil}{letter}"):
                letter += "$"
            run = _Run(storage, f"{self._sigil}{letter}")
        else:
            if _NUMBERED.fullmatch(stem) or stem in instruction_set("ptx").registers:
                stem += "_"
            name = f"{self._sigil}{stem}"
            while self._is_taken(name, storage):
                name += "_"
            run = _Run(storage, f"{name}_", first=name)
        self._runs[wish, dtype] = run = self._by_prefix.setdefault(run.prefix, run)
        return run

    def _is_taken(self, name: str, storage: str) -> bool:
        if run := self._by_prefix.get(f"{name}_"):
            return run.storage != storage
        return self._exact.has_had(name) or self._exact.has_numbered(f"{name}_")


def identifier(name: str) -> str:
    """`name` in the characters that PTX allows."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w$]", "_", plain)
