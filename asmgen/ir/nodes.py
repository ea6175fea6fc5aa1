"""How the classes of statements and operands are declared."""

from __future__ import annotations

import dataclasses
from typing import Any, TypeVar, dataclass_transform

Node = TypeVar("Node", bound=type)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(dataclasses.field,))
def node(cls: Node) -> Node:
    """A frozen dataclass with slots, that is made in half the usual time.

    A frozen dataclass sets each field through `object.__setattr__`, which is much of the cost of parsing
    or building an instruction. This one's `__init__` stores straight into the slots.
    """
    made: Any = dataclasses.dataclass(frozen=True, slots=True, eq=False, repr=False)(cls)
    names = [field.name for field in dataclasses.fields(made) if field.init]
    lines = [f"def __init__(self, {', '.join(names)}):", *[f"set_{name}(self, {name})" for name in names]]
    lines += ["self.__post_init__()"] * hasattr(made, "__post_init__")
    scope = {f"set_{name}": getattr(made, name).__set__ for name in names}
    exec(compile("\n    ".join(lines), __file__, "exec"), scope)
    scope["__init__"].__defaults__ = made.__init__.__defaults__
    made.__init__ = scope["__init__"]
    return made  # type: ignore[no-any-return]
