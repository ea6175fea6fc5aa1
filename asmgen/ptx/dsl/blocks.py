"""Braces, and the labels and lists of targets that are known between them."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from types import TracebackType
from typing import Self

from asmgen import build, ir
from asmgen.build.bytecode import assigned_name
from asmgen.build.context import here, mistake
from asmgen.build.values import Scope
from asmgen.core.targets import Version
from asmgen.ptx.dsl.builder import ptx_builder
from asmgen.ptx.dsl.declarations import wished_name
from asmgen.ptx.dsl.function import FunctionBody
from asmgen.ptx.dsl.values import Exact, Named, require_visible
from asmgen.spec import Gate, Shape

_BRANCH_TARGETS = Gate(Version(6, 0), ("sm_30",))


class Braces:
    """A `{ }` block. It is open under `with`, or from `open()` to `close()`."""

    def __init__(self) -> None:
        self._scope: Scope | None = None

    def open(self) -> Self:
        """Emit the opening brace."""
        if self._scope is not None:
            raise mistake("scope", "this scope is open already", related=self._scope.origin)
        body = self._body = ptx_builder().body
        self._scope = Scope("scope", here())
        body.scopes.append(self._scope)
        body.exact.open(self._scope)
        body.statements.append(ir.ScopeOpen(("    {\n",), self._scope.origin))
        return self

    def close(self) -> None:
        """Emit the closing brace. What was declared or made since the opening one is gone."""
        if self._scope is None:
            raise mistake("scope", "this scope is not open")
        self._body.close(self._scope)
        self._body.exact.close()
        self._body.statements.append(ir.ScopeClose(("    }\n",), here()))
        self._scope = None

    def __enter__(self) -> None:
        self.open()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is not None and self._scope is not None:
            # What the error left open inside must not be reported in its place.
            del self._body.scopes[self._body.scopes.index(self._scope) + 1 :]
            while self._body.exact.blocks[-1] is not self._scope:
                self._body.exact.close()
        self.close()


def scope() -> Braces:
    """A `with` block between braces. Names declared in it hide those outside, and end with it."""
    return Braces()


class _BlockLabel(build.Label):
    """A label that is known in the block that it was made in, and so must be placed there."""

    def __init__(self, body: FunctionBody, name: str, exact: bool) -> None:
        super().__init__(body, name, exact=exact)
        self._blocks = body.exact.blocks
        self._block = self._blocks[-1]
        self._owner = body.declare(name) if exact else None

    def place(self) -> Self:
        self._require_own_function()
        if self._blocks[-1] is not self._block:
            raise self._misplaced("placed in")
        return super().place()

    def use(self) -> ir.Name:
        name = super().use()
        if self._block not in self._blocks:
            raise self._misplaced("used outside")
        require_visible(self.name, self._owner, build.current())
        return name

    def _misplaced(self, how: str) -> Exception:
        where = "another scope than the one" if how == "placed in" else "the scope"
        message = f"the label {self.name} is {how} {where} that it was made in"
        return mistake("scope", message, "a branch can leave braces, but can't enter them")


def label(name: str | None = None) -> build.Label:
    """A new label, to `place()` later. It is called `name`, or as the Python variable that gets it.

    A name that this block has already is given a number.
    """
    body = ptx_builder().body
    if name is not None and body.can_declare(name):
        return _BlockLabel(body, name, exact=True)
    return _BlockLabel(body, name or assigned_name(sys._getframe(1)) or "label", exact=False)


def branch_targets(labels: Iterable[build.Label], name: str | None = None) -> Exact:
    """A jump table for `brx.idx`, which picks one of `labels` by its index."""
    labels = list(labels)
    if not labels or not all(isinstance(each, build.Label) for each in labels):
        raise mistake("operand-type", f"branch_targets takes a list of labels, got {labels!r}")
    ptx_builder().require("a list of branch targets", _BRANCH_TARGETS)
    wish = name or wished_name(sys._getframe(1), "targets")
    return _listed("branch targets", [each.use() for each in labels], name, wish)


def call_targets(functions: Iterable[Exact], name: str | None = None) -> Exact:
    """All the functions that an indirect `call` may reach, for its last operand."""
    functions = list(functions)
    if not functions or not all(isinstance(f, Exact) and f.shape.sort == "function" for f in functions):
        raise mistake("operand-type", f"call_targets takes a list of functions, got {functions!r}")
    wish = name or wished_name(sys._getframe(1), "callees")
    return _listed("call targets", [each.use(ptx_builder()) for each in functions], name, wish)


def _listed(sort: str, members: list[ir.Operand], name: str | None, wish: str) -> Exact:
    builder = ptx_builder()
    name = builder.body.free_name(wish) if name is None else name
    block = builder.body.declare(name)
    directive = f".{sort.replace(' ', '')} {', '.join(map(str, members))}"
    builder.body.statements += builder.parse(f"{name}:\n    {directive};\n")
    return Named(Shape(sort), name, block, block)
