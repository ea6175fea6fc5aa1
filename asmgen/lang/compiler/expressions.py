"""Evaluates expressions."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from asmgen.build import Value
from asmgen.core.errors import BuildError
from asmgen.lang.compiler import access, calls, flow, folding
from asmgen.lang.compiler.frames import RESULT, Frame, Node, Unusable
from asmgen.lang.compiler.printing import Field, Text
from asmgen.lang.compiler.source import is_harmless
from asmgen.lang.context import Rebuild, attempt
from asmgen.lang.operators import binary, unary
from asmgen.lang.scalars import is_number, select, truth

SYMBOLS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.MatMult: "@", ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=", ast.Is: "is",
    ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~",
}  # fmt: skip
_WORDS = {
    "AsyncFunctionDef": "async def", "ClassDef": "class", "Delete": "del", "TryStar": "try",
    "YieldFrom": "yield from",
}  # fmt: skip

Thunk = Callable[[], Any]


class Expressions:
    """Evaluates the expressions of one `frame`. The method for a node has the name of its class."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    def run(self, node: Node) -> Any:
        kind = type(node).__name__
        method = getattr(self, f"_{kind}", None)
        if method is None:
            word = _WORDS.get(kind, kind.lower())
            raise self.frame.error(node, "unsupported", f"a kernel can't have `{word}`")
        return method(node)

    def test(self, node: ast.expr) -> Value | bool:
        """Whether `node` is true."""
        if isinstance(node, ast.BoolOp):
            return self._short_circuit(node, self.test)  # type: ignore[no-any-return]
        return self.frame.at(node, truth, self.run(node))  # type: ignore[no-any-return]

    def assign(self, target: ast.expr, value: Any) -> None:
        frame = self.frame
        if isinstance(target, ast.Name):
            frame.write(target.id, value)
        elif isinstance(target, ast.Subscript):
            frame.at(target, access.set_item, self.run(target.value), self.run(target.slice), value)
        elif isinstance(target, ast.Attribute):
            frame.at(target, access.set_attribute, self.run(target.value), target.attr, value)
        else:
            assert isinstance(target, ast.Tuple | ast.List)
            stars = [at for at, each in enumerate(target.elts) if isinstance(each, ast.Starred)]
            values = frame.at(target, access.unpack, value, len(target.elts), *stars)
            for each, part in zip(target.elts, values, strict=True):
                self.assign(each.value if isinstance(each, ast.Starred) else each, part)

    def _Constant(self, node: ast.Constant) -> Any:
        return node.value

    def _Name(self, node: ast.Name) -> Any:
        return self.frame.read(node)

    def _NamedExpr(self, node: ast.NamedExpr) -> Any:
        self.assign(node.target, value := self.run(node.value))
        return value

    def _Attribute(self, node: ast.Attribute) -> Any:
        return self.frame.at(node, access.get_attribute, self.run(node.value), node.attr)

    def _Subscript(self, node: ast.Subscript) -> Any:
        return self.frame.at(node, access.get_item, self.run(node.value), self.run(node.slice))

    def _Slice(self, node: ast.Slice) -> Any:
        return slice(*[each and self.run(each) for each in (node.lower, node.upper, node.step)])

    def _items(self, nodes: Sequence[ast.expr]) -> list[Any]:
        items: list[Any] = []
        for node in nodes:
            is_starred = isinstance(node, ast.Starred)
            value = self.run(node.value if isinstance(node, ast.Starred) else node)
            items += self.frame.at(node, access.items_of, value) if is_starred else [value]
        return items

    def _List(self, node: ast.List) -> Any:
        return self._items(node.elts)

    def _Tuple(self, node: ast.Tuple) -> Any:
        return tuple(self._items(node.elts))

    def _Set(self, node: ast.Set) -> Any:
        return self.frame.at(node, calls.call, set, [self._items(node.elts)], {})

    def _Dict(self, node: ast.Dict) -> Any:
        made: dict[Any, Any] = {}
        for key, value in zip(node.keys, node.values, strict=True):
            if key:
                name = self.frame.at(key, access.constant_key, self.run(key))
            self.frame.at(value, made.update, [(name, self.run(value))] if key else self.run(value))
        return made

    def _JoinedStr(self, node: ast.JoinedStr) -> Any:
        return "".join(self._items(node.values))

    def _printed(self, node: ast.expr) -> list[Any]:
        """An argument of `print`. Elsewhere an f-string spells a value as its register, for `raw`."""
        if not isinstance(node, ast.JoinedStr):
            return self._items([node])
        pieces = [
            self._FormattedValue(each, True) if isinstance(each, ast.FormattedValue) else self.run(each)
            for each in node.values
        ]
        return [Text(pieces) if any(isinstance(each, Field) for each in pieces) else "".join(pieces)]

    def _FormattedValue(self, node: ast.FormattedValue, is_printed: bool = False) -> Any:
        value, spec = self.run(node.value), self.run(node.format_spec) if node.format_spec else ""
        if is_printed and isinstance(value, Value):
            return Field(value, spec)
        conversion = f"!{chr(node.conversion)}" if node.conversion > 0 else ""
        return self.frame.at(node, f"{{0{conversion}:{{1}}}}".format, value, spec)

    def _BinOp(self, node: ast.BinOp) -> Any:
        return self.frame.at(node, binary, SYMBOLS[type(node.op)], self.run(node.left), self.run(node.right))

    def _UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return self.frame.at(node, unary, "not", self.test(node.operand))
        return self.frame.at(node, unary, SYMBOLS[type(node.op)], self.run(node.operand))

    def _Compare(self, node: ast.Compare) -> Any:
        def onwards(left: Any, at: int) -> Any:
            right = self.run(node.comparators[at])
            holds = self.frame.at(node, access.compare, SYMBOLS[type(node.ops[at])], left, right)
            if at + 1 == len(node.ops):
                return holds
            rest = node.comparators[at + 1 :]
            return self._and_or(node, holds, holds, lambda: onwards(right, at + 1), True, rest)

        return onwards(self.run(node.left), 0)

    def _BoolOp(self, node: ast.BoolOp) -> Any:
        return self._short_circuit(node, self.run)

    def _short_circuit(self, node: ast.BoolOp, evaluate: Callable[[ast.expr], Any]) -> Any:
        def onwards(at: int) -> Any:
            value, rest = evaluate(node.values[at]), node.values[at + 1 :]
            if not rest:
                return value
            condition = self.frame.at(node, truth, value)
            return self._and_or(
                node, condition, value, lambda: onwards(at + 1), isinstance(node.op, ast.And), rest
            )

        return onwards(0)

    def _and_or(
        self, node: Node, condition: Any, first: Any, rest: Thunk, is_and: bool, nodes: list[ast.expr]
    ) -> Any:
        """`first and rest()`, or `first or rest()`. `condition` is the truth of `first`."""
        if isinstance(condition, Value) and condition is first and all(map(is_harmless, nodes)):
            second = rest()
            if isinstance(second, bool) or getattr(second, "dtype", None) is condition.dtype:
                return self.frame.at(node, binary, "&" if is_and else "|", first, second)
            rest = lambda: second  # noqa: E731
        arms = (rest, lambda: first) if is_and else (lambda: first, rest)
        return self._choose(node, condition, *arms, nodes)

    def _IfExp(self, node: ast.IfExp) -> Any:
        arms = [node.body, node.orelse]
        chosen, other = (functools.partial(self.run, arm) for arm in arms)
        return self._choose(node, self.test(node.test), chosen, other, arms)

    def _choose(self, node: Node, condition: Any, chosen: Thunk, other: Thunk, nodes: list[ast.expr]) -> Any:
        """`chosen() if condition else other()`, with a branch only if one of `nodes` needs it."""
        frame = self.frame
        if not isinstance(condition, Value):
            return chosen() if condition else other()
        if all(map(is_harmless, nodes)):
            first, second = chosen(), other()
            if is_number(first) and is_number(second):
                return frame.at(node, select, condition, first, second)
            chosen, other = lambda: first, lambda: second

        def arm(evaluate: Thunk) -> bool:
            frame.variables[RESULT] = evaluate()
            return True

        flow.branch(frame, node, condition, lambda: arm(chosen), lambda: arm(other))
        return self.result(node)

    def result(self, node: Node) -> Any:
        """The value that several paths have given."""
        value = self.frame.variables.pop(RESULT, None)
        if isinstance(value, Unusable):
            raise self.frame.error(node, "variable", f"the result {value.reason}", value.cure)
        return value

    def _Call(self, node: ast.Call, is_unwanted: bool = False) -> Any:
        callee, looped = self.run(node.func), attempt().lessons.looped
        if not folding.can_fold(callee, node):
            return self._call(node, callee, is_unwanted)
        if node in looped:
            return self._in_loops(node, callee)
        try:
            return self._call(node, callee, is_unwanted)
        except BuildError as error:
            if error.code not in ("list-length", "python-number"):
                raise
            looped.add(node)
            raise Rebuild from None

    def _in_loops(self, node: ast.Call, callee: Any) -> Any:
        from asmgen.lang.compiler.functions import Function

        frame, (definition, sequence) = self.frame, folding.as_loops(callee.__name__, node)
        function, items = (
            Function(definition, frame.file, frame.surroundings, (), {}, frame),
            self.run(sequence),
        )
        attempt().call = (frame.path, node)
        return frame.at(node, function, callee, items)

    def _call(self, node: ast.Call, callee: Any, is_unwanted: bool) -> Any:
        if callee is print:
            arguments = [each for argument in node.args for each in self._printed(argument)]
        else:
            arguments = self._items(node.args)
        keywords: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self.run(keyword.value)
            keywords.update({keyword.arg: value} if keyword.arg else self.frame.at(node, dict, value))
        state = attempt()
        state.call, state.unwanted = (self.frame.path, node), callee if is_unwanted else None
        return self.frame.at(node, calls.call, callee, arguments, keywords)

    def _comprehend(self, node: Any, element: Callable[[Expressions], Any]) -> list[Any]:
        frame = self.frame
        inner = type(self)(replace(frame, parent=frame, own=frozenset(), variables={}, outer=set(), exits=[]))

        def passes(clauses: Sequence[ast.comprehension]) -> Iterator[Any]:
            if not clauses:
                yield element(inner)
                return
            clause, path = clauses[0], inner.frame.path
            for place, item in enumerate(frame.at(clause.iter, access.items_of, inner.run(clause.iter))):
                inner.frame.path = (path, place)
                inner.assign(clause.target, item)
                if all(inner._keeps(condition) for condition in clause.ifs):
                    yield from passes(clauses[1:])

        return list(passes(node.generators))

    def _keeps(self, condition: ast.expr) -> bool:
        if isinstance(holds := self.test(condition), Value):
            attempt().unroll_for(holds)
            message = "a list has a fixed length, so a comprehension can't filter by a run-time condition"
            raise self.frame.error(condition, "list-length", message, "write `x if condition else 0`")
        return holds

    def _ListComp(self, node: ast.ListComp) -> Any:
        return self._comprehend(node, lambda inner: inner.run(node.elt))

    def _GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        return calls.Items(self._comprehend(node, lambda inner: inner.run(node.elt)))

    def _DictComp(self, node: ast.DictComp) -> Any:
        pairs = self._comprehend(node, lambda inner: (inner.run(node.key), inner.run(node.value)))
        return {self.frame.at(node.key, access.constant_key, key): value for key, value in pairs}
