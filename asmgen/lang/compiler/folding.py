"""`sum`, `min`, `max`, `any` and `all` of what has no fixed length, as functions with loops."""

from __future__ import annotations

import ast
import functools
from typing import Any

# Each has what comes before the loops, inside them, and after them.
_EXTREME = (
    "__so_far, __is_empty = 0, True",
    "__so_far, __is_empty = __item if __is_empty else __callee(__so_far, __item), False",
    "assert not __is_empty; return __so_far",
)
_BODIES = {
    "sum": ("__so_far = 0", "__so_far += __item", "return __so_far"),
    "any": ("", "if __item: return True", "return False"),
    "all": ("", "if not __item: return False", "return True"),
    "min": _EXTREME,
    "max": _EXTREME,
}
_FOLDS = (sum, any, all, min, max)


def can_fold(callee: Any, node: ast.Call) -> bool:
    """Whether `node`, a call of `callee`, can be made a loop."""
    if not any(callee is each for each in _FOLDS) or len(node.args) != 1 or node.keywords:
        return False
    # A function of our own could not assign the caller's variable.
    return not isinstance(node.args[0], ast.Starred) and not any(
        isinstance(each, ast.NamedExpr) for each in ast.walk(node)
    )


@functools.lru_cache(maxsize=1024)
def as_loops(name: str, node: ast.Call) -> tuple[ast.FunctionDef, ast.expr]:
    """The function that does the work of `node`, which takes the built-in and the expression given with it.

    That expression is the outermost sequence, which Python also evaluates outside a comprehension's scope.
    """

    def parsed(text: str) -> list[Any]:
        tree = ast.parse(text)
        for each in ast.walk(tree):
            ast.copy_location(each, node)
        return tree.body

    before, inside, after = map(parsed, _BODIES[name])
    function, outermost = parsed(f"def {name}(__callee, __items): pass\nfor __item in __items: pass")
    sequence, outermost.body = node.args[0], inside
    if isinstance(sequence, ast.GeneratorExp | ast.ListComp):
        body: list[Any] = [ast.copy_location(ast.Assign([outermost.target], sequence.elt), node), *inside]
        for clause in reversed(sequence.generators):
            for condition in reversed(clause.ifs):
                body = [ast.copy_location(ast.If(condition, body, []), condition)]
            body = [ast.copy_location(ast.For(clause.target, clause.iter, body, []), node)]
        body[0].iter, sequence, outermost = outermost.iter, body[0].iter, body[0]
    function.body = [*before, outermost, *after]
    return function, sequence
