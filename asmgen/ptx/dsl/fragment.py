"""Code that is built to be put into a parsed module, and can name what that has in scope."""

from __future__ import annotations

import itertools
import sys
import threading
import weakref
from collections.abc import Iterator
from types import TracebackType
from typing import Any

from asmgen import ir
from asmgen.build import Label, sink
from asmgen.build.context import here, mistake
from asmgen.core.errors import UsageError
from asmgen.core.location import CallSite
from asmgen.core.spelling import did_you_mean
from asmgen.core.targets import Target
from asmgen.ptx import special, structure
from asmgen.ptx.dialect import PTX
from asmgen.ptx.dsl import operands
from asmgen.ptx.dsl.builder import Builder
from asmgen.ptx.dsl.calls import Callee
from asmgen.ptx.dsl.contents import Contents
from asmgen.ptx.dsl.declarations import Request
from asmgen.ptx.dsl.declared import VectorRegister
from asmgen.ptx.dsl.function import FunctionBody
from asmgen.ptx.dsl.places import is_constant, place_of
from asmgen.ptx.dsl.pointers import Ptr, at
from asmgen.ptx.dsl.values import Named
from asmgen.ptx.nodes import Declaration, FunctionHeader
from asmgen.ptx.resolve import Names, Symbol
from asmgen.ptx.syntax import evaluate
from asmgen.spec import Shape, instruction_set


class Fragment(Builder):
    """Builds code to stand next to `statement` of `module`, or in its place. An editor takes it as `new`.

    It is a block in braces with registers of its own, for the module's target and version. `fragment[name]`
    is what a name, or an operand of an instruction, means at `statement`. Module variables and functions
    that the code needs are declared through `editor`, once.
    """

    def __init__(
        self,
        module: ir.Module,
        statement: ir.Statement,
        editor: ir.Editor | None = None,
        *,
        target: Target | str | None = None,
    ) -> None:
        if not isinstance(module, ir.Module) or module.dialect is not PTX:
            raise UsageError(f"a fragment is made for a PTX module, not for {module!r}")
        function, version = module.function_of(statement), structure.version(module)
        target = target or module.target
        if function is None or target is None:
            lack = (
                f"{statement!r} is not in one" if function is None else "the module names none: give target="
            )
            raise UsageError(f"a fragment belongs to a function and a target, and {lack}")
        super().__init__(target, function.name, version=str(version) if version else None)
        self._index = module.index(statement)
        self._editor = editor
        self._view = _views.get(module) or _views.setdefault(module, _View(module))
        self.contents = Contents(names=dict(self._view.module_names))
        if editor is not None:
            self.contents = _additions.setdefault(editor, self.contents)
        origin = CallSite(sys._getframe(1).f_back)
        self._main = self.body = FunctionBody.start(function.name, origin, "func", self._view.stem)
        self.body.module_names = self.contents.names

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        super().__exit__(kind, error, trace)
        if error is not None:
            return
        if self.body.parameters or self.body.results or self.body.directives or self.body.dynamic_shared:
            raise mistake(
                "fragment", "a fragment can't change its function's header, or how that is launched"
            )
        if self.contents.items:
            if self._editor is None:
                cure = "give it the editor, as in Fragment(module, statement, editor)"
                raise mistake("fragment", "this fragment adds variables or functions to the module", cure)
            self._editor.declare(list(self.contents.statements()))
            self.contents.items.clear()

    def __iter__(self) -> Iterator[ir.Statement]:
        return iter(self._main.block())

    def module(self) -> ir.Module:
        """The block by itself, which is not a whole program."""
        return ir.Module(tuple(self), PTX)

    def __getitem__(self, operand: ir.Operand | str) -> Any:
        """`operand` as an argument: a register, a pointer for an address, a list for a vector, a number."""
        if isinstance(operand, str):
            return self._named(operand)
        if not isinstance(operand, ir.Operand):
            raise mistake("fragment", f"a fragment is indexed by a name or an operand, got {operand!r}")
        if is_constant(operand):
            return evaluate(operand).value
        if not isinstance(operand, ir.Composite):
            return self._named(operand.text)
        if isinstance(operand, ir.Expression):
            place = place_of(operand)
            base = self._named(place.base)
            if place.is_element:
                index = self._named(place.index) if place.index else 0
                return operands.element(base, index, place.distance)
            return base if place.distance is None else at(base, place.distance)
        items = [self[item] for item in operand.items]
        if isinstance(operand, ir.Modified):
            return ~items[0] if operand.gaps[0].startswith("!") else operands.minus(items[0])
        if isinstance(operand, ir.Address) and len(items) == 1 and not isinstance(items[0], int):
            return items[0] if isinstance(items[0], Ptr) else at(items[0])
        return items if isinstance(operand, ir.Vector | ir.Address) else tuple(items)

    def _named(self, text: str) -> Any:
        if text == "_":
            return sink
        name, _, selector = text.partition(".")
        symbol = self._view.find(name, self._index)
        if symbol.special is not None:
            register = getattr(special, symbol.special.name)
            return getattr(register, selector) if selector else register
        scope = self._main.scopes[0]
        if symbol.variable is not None:
            named = Request.of(symbol.variable).stand_in(symbol.name, scope, None)
            if not selector:
                return named
            is_vector = isinstance(named, VectorRegister)
            return getattr(named, selector) if is_vector else operands.selection(named, selector)
        if symbol.sort == "label":
            return _OuterLabel(self._main, symbol)
        header = symbol.statement
        if symbol.sort == "function" and isinstance(header, FunctionHeader):
            return Callee(name, lambda: header)
        return Named(Shape(symbol.sort), name, scope, None)


class _OuterLabel(Label):
    """A label of the code being edited, which has its place already."""

    def __init__(self, body: FunctionBody, symbol: Symbol) -> None:
        super().__init__(body, symbol.name, exact=True)
        self.placed = ir.Label(
            ("", ":\n"), symbol.statement.origin if symbol.statement else here(), self.name
        )


class _View:
    """A walk through a module that stops where it is asked to, so that fragments made in order share one.

    `stem` is nowhere in the text, so a name that starts with it hides nothing.
    """

    def __init__(self, module: ir.Module) -> None:
        self._statements = module.statements
        self._lock = threading.Lock()
        self._restart()
        self.module_names: dict[str, bool] = {}
        for statement in self._walk:
            if isinstance(statement, FunctionHeader) and not self._names.depth:
                self.module_names[statement.name] = "extern" not in statement.linkage
            elif isinstance(statement, Declaration) and not self._names.depth:
                self.module_names |= {
                    each.name: "extern" not in each.attributes for each in statement.variables
                }
        self._restart()
        text = str(module)
        stems = itertools.chain(["new_"], (f"new{number}_" for number in itertools.count(2)))
        self.stem = next(stem for stem in stems if stem not in text)

    def find(self, name: str, index: int) -> Symbol:
        """What `name` means at the statement with this `index`."""
        with self._lock:
            if self._index > index:
                self._restart()
            while self._index < index:
                next(self._walk)
                self._index += 1
            symbol = self._names.find(name) if name else None
            if symbol is None:
                hint = did_you_mean(name, [each.name for each in self._names.visible()])
                raise mistake(
                    "undeclared", f"{name} is not declared at {self._statements[index].location}{hint}"
                )
            return symbol

    def _restart(self) -> None:
        self._names = Names(instruction_set("ptx"))
        self._walk = self._names.walk(self._statements)
        self._index = -1


_views: weakref.WeakKeyDictionary[ir.Module, _View] = weakref.WeakKeyDictionary()
_additions: weakref.WeakKeyDictionary[ir.Editor, Contents] = weakref.WeakKeyDictionary()
