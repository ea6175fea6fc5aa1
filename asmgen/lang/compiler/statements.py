"""Runs statements. Each gives whether the one after it can be reached."""

from __future__ import annotations

import ast
import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any

from asmgen.build import Value, Var
from asmgen.core.dtypes import DType
from asmgen.core.errors import BuildError
from asmgen.lang.compiler import access, flow
from asmgen.lang.compiler.counters import Counter
from asmgen.lang.compiler.expressions import SYMBOLS, Expressions
from asmgen.lang.compiler.frames import RESULT, Naming, Unusable
from asmgen.lang.compiler.source import bound_names, jumps_from
from asmgen.lang.context import Rebuild, attempt, machine
from asmgen.lang.operators import binary, unary
from asmgen.lang.ranges import Range, as_range
from asmgen.lang.scalars import convert, is_number

_MOST_UNROLLED_UNASKED = 1024
"""A loop over a longer range stays a loop, even if its body needs the counter as a constant."""
_MOST_UNROLLED = 100_000
_END = object()


class Statements(Expressions):
    """Runs the statements of one `frame`."""

    def block(self, statements: Sequence[ast.stmt]) -> bool:
        return all(self.run(statement) is not False for statement in statements)

    def typed(self, annotation: ast.expr | None, value: Any) -> Any:
        """`value`, converted if `annotation` is a data type."""
        if not isinstance(annotation, ast.Name | ast.Attribute) or not is_number(value):
            return value
        try:
            kind = self.run(annotation)
        except BuildError:
            return value  # A name that only a type checker imports.
        return self.frame.at(annotation, convert, value, kind) if isinstance(kind, DType) else value

    def _named(self, target: ast.expr, node: ast.expr) -> Any:
        """The value of `node`, whose registers are called after `target`."""
        sites = machine().builder.sites
        assert isinstance(sites, Naming)
        outer, sites.name = sites.name, getattr(target, "id", None)
        value = self.run(node)
        sites.name = outer
        return value

    def _Pass(self, node: ast.Pass) -> None:
        pass

    def _Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call):
            self._Call(node.value, is_unwanted=True)
        elif callable(self.run(node.value)) and isinstance(node.value, ast.Name | ast.Attribute):
            name = ast.unparse(node.value)
            raise self.frame.error(node, "python", f"{name} is named but not called", f"write {name}()")

    def _Assign(self, node: ast.Assign) -> None:
        value = self._named(node.targets[0], node.value)
        for target in node.targets:
            self.assign(target, value)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.typed(node.annotation, self._named(node.target, node.value)))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        frame, target, symbol = self.frame, node.target, SYMBOLS[type(node.op)]
        if isinstance(target, ast.Name):
            frame.write(target.id, frame.at(node, _updated, symbol, self.run(target), self.run(node.value)))
            return
        owner = self.run(target.value)
        key = self.run(target.slice) if isinstance(target, ast.Subscript) else target.attr
        is_item = isinstance(target, ast.Subscript)
        old = frame.at(target, access.get_item if is_item else access.get_attribute, owner, key)
        new = frame.at(node, _updated, symbol, old, self.run(node.value))
        frame.at(target, access.set_item if is_item else access.set_attribute, owner, key, new)

    def _Nonlocal(self, node: ast.Nonlocal) -> None:
        for name in node.names:
            self.frame.outer.add(name)
            if self.frame.parent is None:
                message = f"{name} is a constant here, as it belongs to Python that has run already"
                raise self.frame.error(node, "unsupported", message)

    def _Import(self, node: ast.Import | ast.ImportFrom) -> None:
        code = compile(ast.Module([node], []), self.frame.file, "exec")
        self.frame.at(node, exec, code, self.frame.surroundings[-1], self.frame.variables)

    _ImportFrom = _Import

    def _Lambda(self, node: ast.Lambda | ast.FunctionDef) -> Any:
        from asmgen.lang.compiler.functions import Function

        defaults = tuple(map(self.run, node.args.defaults))
        pairs = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        keywords = {each.arg: self.run(default) for each, default in pairs if default}
        return Function(node, self.frame.file, self.frame.surroundings, defaults, keywords, self.frame)

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        function = self._Lambda(node)
        for decorator in reversed(node.decorator_list):
            function = self.frame.at(decorator, self.run(decorator), function)
        self.frame.write(node.name, function)

    def _Assert(self, node: ast.Assert) -> None:
        holds = self.test(node.test)
        if isinstance(holds, Value):
            fails = self.frame.at(node, unary, "not", holds)
            flow.branch(self.frame, node, fails, lambda: self.frame.at(node, machine().trap) is None)
        elif not holds:
            reason = self.run(node.msg) if node.msg else f"{ast.unparse(node.test)} does not hold"
            raise self.frame.error(node, "assertion", str(reason))

    def _Raise(self, node: ast.Raise) -> None:
        raised = self.run(node.exc) if node.exc else None
        cure = "a `raise` acts while the kernel is built; `assert` can stop a kernel that is running"
        raise self.frame.error(node, "raise", repr(raised), cure)

    def _Return(self, node: ast.Return) -> bool:
        value = self.frame.variables[RESULT] = node.value and self.run(node.value)
        if value is not None and isinstance(self.frame.exits[0], flow.KernelExit):
            message = f"a kernel returns nothing, got {value!r}"
            raise self.frame.error(node, "parameter", message, "store results in a tensor")
        return self._jump(node, "return")

    def _Break(self, node: ast.Break) -> bool:
        return self._jump(node, "break")

    def _Continue(self, node: ast.Continue) -> bool:
        return self._jump(node, "continue")

    def _jump(self, node: ast.stmt, word: str) -> bool:
        self.frame.at(node, flow.jump, self.frame, word)
        return False

    def _If(self, node: ast.If) -> bool:
        condition = self.test(node.test)
        if not isinstance(condition, Value):
            return self.block(node.body if condition else node.orelse)
        self.frame.at(node, flow.open_exits, self.frame, jumps_from(node))
        otherwise = (lambda: self.block(node.orelse)) if node.orelse else None
        return flow.branch(self.frame, node, condition, lambda: self.block(node.body), otherwise)

    def _With(self, node: ast.With) -> bool:
        frame, scopes = self.frame, machine().builder.body.scopes
        depth, before, managers = len(scopes), dict(frame.variables), []
        for item in node.items:
            managers.append(self.run(item.context_expr))
            entered = frame.at(item.context_expr, operator.methodcaller("__enter__"), managers[-1])
            if item.optional_vars:
                self.assign(item.optional_vars, entered)
        with flow.inside(frame, flow.Wall("a `with` block")):
            self.block(node.body)
        for name in bound_names(node) & before.keys() if len(scopes) > depth else ():
            if frame.variables[name] is not before[name]:
                message = f"{name} is assigned in a block that may not run, which lang can't see into"
                raise frame.error(
                    node.items[0].context_expr, "rebound", message, "write `if` for `with when`"
                )
        for item, manager in zip(node.items[::-1], managers[::-1], strict=True):
            frame.at(item.context_expr, manager.__exit__, None, None, None)
        return True

    def _While(self, node: ast.While) -> bool:
        frame = self.frame
        frame.at(node, flow.open_exits, frame, jumps_from(node))
        loop = frame.at(node, flow.RunTimeLoop, frame, node)
        with flow.inside(frame, loop, loop.carried):
            is_done = frame.at(node, unary, "not", self.test(node.test))
            falls_in = self._end_if(is_done, node, loop) and self.block(node.body)
        return frame.at(node, loop.close, falls_in)  # type: ignore[no-any-return]

    def _end_if(self, is_done: Any, node: ast.While | ast.For, loop: flow.RunTimeLoop) -> bool:
        """End `loop` by way of its `else`, where `is_done`."""

        def end() -> bool:
            self.frame.exits.pop()
            is_reached = self.block(node.orelse)
            self.frame.exits.append(loop)
            return is_reached and self._jump(node, "break")

        if isinstance(is_done, Value):
            return flow.branch(self.frame, node, is_done, end)
        return end() if is_done else True

    def _For(self, node: ast.For) -> bool:
        sequence = self.run(node.iter)
        counted = self.frame.at(node, as_range, sequence)
        if counted is None:
            return self._iterate(node, self.frame.at(node, iter, sequence))
        known, unrolled = counted.constant, attempt().lessons.unrolled
        can_unroll = known is not None and not known[_MOST_UNROLLED_UNASKED:]
        if can_unroll and (node in unrolled or not known):
            return self._iterate(node, iter(counted))
        try:
            return self._count(node, counted, can_unroll)
        except BuildError as error:
            if not can_unroll or error.code not in ("list-length", "python-number", "python-condition"):
                raise
            unrolled.add(node)
            raise Rebuild from None

    def _count(self, node: ast.For, counted: Range, can_unroll: bool) -> bool:
        """Go through a range in a run-time loop."""
        frame = self.frame
        frame.at(node, flow.open_exits, frame, jumps_from(node))
        counter = frame.at(node, Counter, counted, getattr(node.target, "id", None))
        loop = frame.at(node, flow.RunTimeLoop, frame, node, counted.may_unroll)
        index = counter.in_scope()
        if can_unroll:
            attempt().counters[index] = frozenset([node])
        with flow.inside(frame, loop, loop.carried):
            is_done = frame.at(node, counter.is_done)
            if node.orelse:
                self._end_if(is_done, node, loop)
            else:
                frame.at(node, loop.leave_at_head, is_done)
            self.assign(node.target, frame.at(node, counted.item, index))
            falls_in = self.block(node.body)
        can_end: bool = frame.at(node, loop.close, falls_in, counter.advance)
        reason = f"is assigned only in the loop at line {node.lineno}, which may have no passes"
        for name in bound_names(node) - frame.outer:
            if name not in frame.variables or isinstance(frame.variables[name], Unusable):
                frame.variables[name] = Unusable(
                    reason, "assign it before the loop", node if can_unroll else None
                )
        return can_end

    def _iterate(self, node: ast.For, items: Iterator[Any]) -> bool:
        """Go through a Python iterator. A helper's generator may run its passes in a loop of its own."""
        frame, scopes = self.frame, machine().builder.body.scopes
        entry = frame.at(node, flow.entry_to, frame) if hasattr(items, "gi_frame") else None
        outer = scopes.copy()
        passes = self._advanced(node, items)
        first = list(itertools.islice(passes, 1))
        if entry is None or len(scopes) == len(outer):
            return self._unroll(node, itertools.chain(first, passes))
        # The generator has opened a loop. What that carries is set up as if from outside it.
        inner, scopes[:] = scopes.copy(), outer
        carried = frame.at(node, flow.carry, frame, node, entry)
        scopes[:] = inner
        for item in itertools.chain(first, passes):
            with flow.inside(frame, flow.Wall("a loop that a helper runs"), carried):
                self.assign(node.target, item)
                self.block(node.body)
            frame.at(node, carried.arrive)
            carried.head.restore()
        frame.at(node, carried.close)
        return self.block(node.orelse)

    def _advanced(self, node: ast.For, items: Iterator[Any]) -> Iterator[Any]:
        """`items`, with the errors and the code of each step laid to the loop's line."""
        while (item := self.frame.at(node, next, items, _END)) is not _END:
            yield item

    def _unroll(self, node: ast.For, items: Iterator[Any]) -> bool:
        """Emit the loop's body once for each of `items`."""
        frame, path, jumps = self.frame, self.frame.path, jumps_from(*node.body)
        end, is_reached = flow.Exit(frame, "break", "break" in jumps), True
        for place, item in enumerate(items):
            if place == _MOST_UNROLLED:
                raise frame.error(
                    node, "loop", f"this unrolls to more than {place:,} passes; loop over a range"
                )
            frame.path = (path, place)
            self.assign(node.target, item)
            end_of_pass = flow.Exit(frame, "continue", "continue" in jumps)
            if not (is_reached := frame.at(node, end_of_pass.close, self.block(node.body))):
                break
        frame.path = path
        end.words = ()
        is_reached = is_reached and self.block(node.orelse)
        return frame.at(node, end.close, is_reached)  # type: ignore[no-any-return]


def _updated(symbol: str, old: Any, change: Any) -> Any:
    """The result of `old symbol= change`. A list, and a builder's own variable, change in place."""
    if isinstance(old, list) and symbol in "+*":
        return old.__iadd__(change) if symbol == "+" else old.__imul__(change)
    new = binary(symbol, old, change)
    if isinstance(old, Var):
        old.set(convert(new, old.dtype))
        return old
    return new
