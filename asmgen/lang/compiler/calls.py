"""Decides what a call means: Python's own, a counterpart for run-time values, or a function to inline."""

from __future__ import annotations

import functools
import inspect
import math
import operator
import sys
from collections.abc import Callable, Sequence
from types import FunctionType, MethodType
from typing import Any

from asmgen import build
from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, as_dtype, f32, f64
from asmgen.core.errors import BuildError
from asmgen.core.location import is_user_code
from asmgen.lang.compiler.access import choose, compare, constant_key, fold, items_of
from asmgen.lang.compiler.printing import print_values
from asmgen.lang.compiler.snapshots import is_tracked
from asmgen.lang.context import attempt
from asmgen.lang.operators import PYTHON, binary, extreme, quotient_and_rest, unary
from asmgen.lang.ranges import Range, as_range, loop
from asmgen.lang.scalars import common_type, convert, is_number, require_number, truth
from asmgen.lang.storage import Registers
from asmgen.lang.tensors import Tensor

_NOT_PLAIN = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_OF_NUMBERS = ("clip", "where")
_BY_KEY = ("add", "discard", "get", "pop", "remove", "setdefault")


class Items(list[Any]):
    """What a generator expression gives. It is computed at once, so that its code is emitted in its place."""

    def __next__(self) -> Any:
        if not self:
            raise StopIteration
        return self.pop(0)


def call(callee: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    if isinstance(callee, DType):
        callee = functools.partial(convert, dtype=callee)
    if isinstance(callee, functools.partial):
        return call(callee.func, [*callee.args, *arguments], {**callee.keywords, **keywords})
    if isinstance(callee, build.Kernel):
        callee = callee.__wrapped__  # type: ignore[attr-defined]
    if isinstance(callee, MethodType) and _is_inlined(callee.__func__):
        callee, arguments = callee.__func__, [callee.__self__, *arguments]
    given = [*arguments, *keywords.values()]
    # A key may make run-time values of constants.
    if _is_run_time(given) or ((callee is min or callee is max) and keywords.keys() == {"key"}):
        callee = _counterpart(callee)
    _refuse_random(callee)
    try:
        return callee(*arguments, **keywords)
    except BuildError as error:
        if error.code == "python-number":
            attempt().unroll_for(*given)
        if error.code == "python-condition" and inspect.isbuiltin(callee):
            message = f"{callee.__name__} has no counterpart that can compare or test run-time values"
            raise mistake(error.code, message, "write it out with `if`, min or max") from None
        raise


def _refuse_random(callee: Any) -> None:
    """A generator that the user has seeded is a fair source of constants, but the global ones are not."""
    owner = getattr(callee, "__self__", None)
    for home in filter(None, map(sys.modules.get, ("random", "numpy.random")) if owner is not None else ()):
        if owner is home.random.__self__:
            message = f"{home.__name__}.{callee.__name__} would run once, while the kernel is built"
            cure = "all threads and launches would get one number: pass a tensor, or hash a seed and an id"
            raise mistake("unsupported", message, cure)


def _is_run_time(value: Any, depth: int = 4) -> bool:
    if isinstance(value, Value | Tensor | Registers | Range):
        return True
    if isinstance(value, dict) or is_tracked(value):
        value = list((value if isinstance(value, dict) else vars(value)).values())
    return depth > 0 and isinstance(value, list | tuple) and any(_is_run_time(x, depth - 1) for x in value)


def _is_inlined(callee: Any) -> bool:
    if not isinstance(callee, FunctionType):
        return False
    return is_user_code(callee.__code__) and not callee.__code__.co_flags & _NOT_PLAIN


def _counterpart(callee: Any) -> Any:
    """What stands for `callee` when it is given run-time values."""
    if _is_inlined(callee):
        from asmgen.lang.compiler.functions import inlined

        return inlined(callee)
    if found := _BUILT_IN.get(id(callee)):
        return found
    home, name = getattr(callee, "__module__", None), getattr(callee, "__name__", "")
    if home == "numpy" and isinstance(callee, type):
        return functools.partial(convert, dtype=as_dtype(callee))
    if home == "math" or type(callee).__name__ == "ufunc" or (home == "numpy" and name in _OF_NUMBERS):
        from asmgen.lang.maths import counterpart

        return counterpart(home or "numpy", name)
    if isinstance(getattr(callee, "__self__", None), dict | set) and name in _BY_KEY:
        return lambda key, *others: callee(constant_key(key), *others)
    return functools.partial(_try_numpy, callee) if home == "numpy" else callee


def _try_numpy(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Some of NumPy's functions only move values, or add them. The others would fail in NumPy's own lines."""
    try:
        return function(*arguments, **keywords)
    except (BuildError, TypeError, ValueError) as error:
        message = f"numpy.{function.__name__} has no counterpart for run-time values"
        raise mistake("python-number", message) from error


def _extreme(which: str, *given: Any, key: Any = None) -> Any:
    values = items_of(given[0]) if len(given) == 1 else given
    if key is None and not any(isinstance(each, tuple | list) for each in values):
        return functools.reduce(functools.partial(extreme, which), values)
    best, *others = [(each if key is None else call(key, [each], {}), each) for each in values]
    for other in others:
        best = choose(compare("<" if which == "min" else ">", other[0], best[0]), other, best)
    return best[1]


def _total(symbol: str, values: Any, start: Any) -> Any:
    items = items_of(values)
    # Adding the usual 0 would cost an instruction that can't be folded, for the sake of -0.0.
    is_neutral = type(start) is int and start == (1 if symbol == "*" else 0)
    skips = is_neutral and items and isinstance(items[0], Value)
    first = unary("+", items.pop(0)) if skips else start
    return functools.reduce(functools.partial(binary, symbol), items, first)


def _length(sequence: Any) -> Any:
    if is_number(sequence):
        raise mistake("operand-type", f"{sequence!r} has no length", "x[i] is a row only if x has more axes")
    return sequence.length if isinstance(sequence, Range) else sequence.__len__()


def to_int(value: Any) -> Any:
    dtype = common_type([require_number(value)])
    return convert(value, attempt().index if dtype.is_float else dtype)


def _to_float(value: Any) -> Any:
    return convert(value, f64 if require_number(value).dtype is f64 else f32)


def _round(value: Any, ndigits: Any = None) -> Any:
    from asmgen.lang.maths import rint

    if ndigits is not None:
        message = "round takes no number of digits for a run-time value"
        raise mistake("python-number", message, "for two digits, write lang.rint(x * 100) / 100")
    return to_int(rint(value))


def _power(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is not None:
        raise mistake("python-number", "pow takes no modulus with run-time values", "write it as a loop")
    return binary("**", base, exp)


def _zip(*sequences: Any, strict: bool = False) -> Any:
    ranges = [found for found in map(as_range, sequences) if found]
    if len(ranges) < len(sequences):
        return zip(*map(items_of, sequences), strict=strict)
    length = _extreme("min", [each.length for each in ranges])
    return Range(0, length, item=lambda place: tuple(each.nth(place) for each in ranges))


def _enumerate(sequence: Any, start: Any = 0) -> Any:
    if (found := as_range(sequence)) is None:
        return [(binary("+", start, place), item) for place, item in enumerate(sequence)]
    return Range(0, found.length, item=lambda place: (binary("+", start, place), found.nth(place)))


def _reversed(sequence: Any) -> Any:
    if (found := as_range(sequence)) is None:
        return list(sequence)[::-1]
    length = found.length
    last = binary("-", length, 1)
    return Range(0, length, item=lambda place: found.nth(binary("-", last, place)))


def _to_text(value: Any) -> str:
    if isinstance(value, Value):
        raise mistake("python-number", "a run-time value has no text", "print takes it, also in an f-string")
    return str(value)


def _use_statement(word: str) -> Callable[..., None]:
    def refuse(*_: Any) -> None:
        raise mistake("python-jump", f"in a lang kernel, write `if condition: {word}`")

    return refuse


_COUNTERPARTS: dict[Any, Callable[..., Any]] = {
    abs: functools.partial(unary, "abs"),
    all: functools.partial(fold, "&"),
    any: functools.partial(fold, "|"),
    bool: truth,
    divmod: quotient_and_rest,
    enumerate: _enumerate,
    float: _to_float,
    int: to_int,
    len: _length,
    list: items_of,
    map: lambda function, *lists: Items(call(function, each, {}) for each in _zip(*map(items_of, lists))),
    max: functools.partial(_extreme, "max"),
    min: functools.partial(_extreme, "min"),
    pow: _power,
    print: print_values,
    range: loop,
    reversed: _reversed,
    round: _round,
    set: lambda values: set(map(constant_key, items_of(values))),
    str: _to_text,
    sum: lambda values, start=0: _total("+", values, start),
    tuple: lambda values: tuple(items_of(values)),
    zip: _zip,
    math.prod: lambda values, start=1: _total("*", values, start),
    functools.reduce: lambda function, values, *first: functools.reduce(
        lambda *pair: call(function, pair, {}), items_of(values), *first
    ),
    operator.neg: functools.partial(unary, "-"),
    build.break_: _use_statement("break"),
    build.continue_: _use_statement("continue"),
    **{function: functools.partial(binary, symbol) for symbol, function in PYTHON.items()},
}
_BUILT_IN = {id(function): counterpart for function, counterpart in _COUNTERPARTS.items()}
