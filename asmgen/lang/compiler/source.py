"""Finds the syntax tree of a function, and what can be told from it without running it."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib.util
import linecache
import math
import os
import sys
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType

from asmgen.build.context import mistake
from asmgen.core.location import Location

Definition = ast.FunctionDef | ast.Lambda

_COSTLY = (ast.Call, ast.Subscript, ast.NamedExpr, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.comprehension)
_JUMPS: dict[type, str] = {ast.Break: "break", ast.Continue: "continue", ast.Return: "return"}


def lines_of(function: FunctionType) -> list[str]:
    """The lines of the file, cell or command that defines `function`, or none if they are not kept."""
    file = function.__code__.co_filename
    linecache.checkcache(file)
    lines = linecache.getlines(file, function.__globals__)
    if not lines and function.__code__ in _functions_in(program := _main_program(file), file):
        return program.splitlines(keepends=True)
    return lines


def _main_program(file: str) -> str:
    """The text that `python -c` or `python < file` runs, if `file` is what Python calls that."""
    if file == "<string>" and "-c" in sys.argv[:1]:
        return sys.orig_argv[-len(sys.argv)]
    if file == "<stdin>" and sys.argv[:1] in ([""], ["-"]):
        # This fails for a pipe or a terminal, whose text is gone.
        with contextlib.suppress(OSError, ValueError, SyntaxError, AttributeError):
            return importlib.util.decode_source(os.pread(0, os.fstat(0).st_size, 0))
    return ""


@functools.lru_cache(maxsize=4)
def _functions_in(text: str, file: str) -> list[CodeType]:
    """All the code that `text` compiles to. Text that `exec` ran has the same file name, but other code."""
    try:
        with warnings.catch_warnings(action="ignore"):
            found = [compile(text, file, "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return []
    for code in found:
        found += [each for each in code.co_consts if isinstance(each, CodeType)]
    return found


def definition_of(function: FunctionType, lines: list[str]) -> Definition:
    """The `def` or `lambda` among `lines` that made `function`."""
    code = function.__code__
    try:
        found = [
            node
            for node in _definitions("".join(lines)).get(code.co_firstlineno, ())
            if getattr(node, "name", "<lambda>") == code.co_name and _holds(node, code)
        ]
    except SyntaxError:
        found = []
    if not found:
        cause = "has changed since it was imported" if lines else "is not a file, nor a plain cell"
        raise mistake(
            "no-source",
            f"the source of {code.co_name} can't be found: {code.co_filename} {cause}",
            "lang needs a function's text, which exec(), a pipe, %%time and the old prompt all drop",
            "define it in a .py file, or in a plain cell of IPython or Jupyter",
            at=Location(code.co_filename, code.co_firstlineno),
        )
    return found[-1]


@functools.lru_cache(maxsize=64)
def _definitions(text: str) -> dict[int, list[Definition]]:
    """The functions that start on each line, the outermost first."""
    found: dict[int, list[Definition]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, Definition):
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            found.setdefault(first, []).append(node)
    return found


def _holds(node: Definition, code: CodeType) -> bool:
    """Whether `code` can be that of `node`. One line may have several lambdas."""
    if isinstance(node, ast.FunctionDef):
        return True
    whole, body = ((each.lineno, each.col_offset) for each in (node, node.body))
    end = (node.end_lineno, node.end_col_offset)
    places = [(line, first) for line, _, first, last in code.co_positions() if line and first and last]
    return all(whole <= place <= end for place in places) and max(places, default=body) >= body


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All inside `node`, but not inside the functions and comprehensions that it has."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Definition | ast.comprehension):
            yield from _own_nodes(child)


@functools.lru_cache(maxsize=4096)
def bound_names(node: ast.AST) -> frozenset[str]:
    """The names that the code inside `node` assigns."""
    names = set()
    for each in _own_nodes(node):
        if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load):
            names.add(each.id)
        elif isinstance(each, ast.FunctionDef):
            names.add(each.name)
    return frozenset(names)


@functools.lru_cache(maxsize=4096)
def changed_names(node: ast.AST) -> frozenset[str]:
    """The names of what has an item assigned inside `node`."""
    names = set()
    for each in _own_nodes(node):
        if isinstance(each, ast.Subscript) and isinstance(each.ctx, ast.Store):
            while isinstance(each, ast.Subscript):
                each = each.value
            names.add(getattr(each, "id", ""))
    return frozenset(names)


@functools.lru_cache(maxsize=4096)
def jumps_from(*nodes: ast.AST) -> frozenset[str]:
    """Which of `break`, `continue` and `return` can leave these statements."""
    found: set[str] = set()
    for node in nodes:
        if type(node) in _JUMPS:
            found.add(_JUMPS[type(node)])
        elif isinstance(node, ast.For | ast.While):
            found |= (jumps_from(*node.body) & {"return"}) | jumps_from(*node.orelse)
        elif isinstance(node, ast.If | ast.With):
            found |= jumps_from(*node.body, *getattr(node, "orelse", ()))
    return frozenset(found)


@functools.lru_cache(maxsize=4096)
def is_harmless(node: ast.AST) -> bool:
    """Whether the expression `node` is cheap and can't fail, so that it may be computed when not needed."""
    return not any(isinstance(each, _COSTLY) for each in ast.walk(node))


def axes_used(node: ast.AST, name: str, rows: frozenset[str] = frozenset()) -> int:
    """How many axes the code inside `node` takes `name` to have. It is a row of the tensors in `rows`."""

    def indexed(each: ast.AST) -> float:
        """How many indices the expression `each` gives the tensor. It is -inf if that has no part in it."""
        if isinstance(each, ast.Subscript):
            given = each.slice.elts if isinstance(each.slice, ast.Tuple) else [each.slice]
            return indexed(each.value) + sum(not isinstance(index, ast.Slice) for index in given)
        return 0 if isinstance(each, ast.Name) and each.id == name else -math.inf

    def as_row(target: ast.expr, depth: float) -> float:
        is_row = depth >= 0 and isinstance(target, ast.Name) and target.id not in (name, *rows)
        return depth + axes_used(node, ast.unparse(target), rows | {name}) if is_row else 0

    def needed(each: ast.AST) -> float:
        match each:
            case ast.Subscript(ast.Attribute(value, "shape" | "strides"), ast.Constant(int(axis))):
                return indexed(value) + axis + 1
            case ast.Assign([ast.Tuple(sides)], ast.Attribute(value, "shape" | "strides")):
                return indexed(value) + len(sides)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                return max(map(as_row, targets, map(indexed, values)), default=0)
            case ast.Assign([target], value):
                return as_row(target, indexed(value))
            case ast.For(target, value):
                return max(indexed(value) + 1, as_row(target, indexed(value) + 1))
            case ast.Call(ast.Attribute(value, "at"), indices):
                return indexed(value) + len(indices)
            case ast.Call(ast.Name("len"), [value]):
                return indexed(value) + 1
        return indexed(each)

    return int(max(0, *map(needed, ast.walk(node))))
