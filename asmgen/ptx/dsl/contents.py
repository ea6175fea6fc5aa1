"""What stands at the top level of a module while it is built."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from asmgen.build.context import mistake
from asmgen.ir import Statement
from asmgen.ptx.dsl.function import FunctionBody


@dataclass(eq=False)
class Contents:
    """Functions and variables, in the order of the text.

    `names` says of each name whether it is defined, or only declared so far. `provided` has what was
    made elsewhere and added on first use, each with whatever it needs to remember of this module.
    """

    items: list[FunctionBody | Sequence[Statement]] = field(default_factory=list)
    names: dict[str, bool] = field(default_factory=dict)
    provided: dict[object, Any] = field(default_factory=dict)

    def claim(self, name: str, *, defines: bool = True) -> None:
        """Record a declaration of `name`. There may be many, but only one that `defines` it."""
        if defines and self.names.get(name):
            message = f"the module already has a function or a variable called {name}"
            raise mistake("duplicate", message, "give this one another with name=")
        self.names[name] = defines or self.names.get(name, False)

    def statements(self) -> Iterator[Statement]:
        for item in self.items:
            yield from item.finished() if isinstance(item, FunctionBody) else item
