"""Items, attributes and comparisons, of the kernel's values and of Python's."""

from __future__ import annotations

import functools
from typing import Any

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.spelling import counted
from asmgen.lang import memory
from asmgen.lang.compiler.snapshots import is_tracked
from asmgen.lang.context import attempt, machine, most_of
from asmgen.lang.operators import as_index, binary, unary
from asmgen.lang.ranges import Range, as_range
from asmgen.lang.scalars import bitcast, common_type, convert, is_number, is_pointer, select, truth
from asmgen.lang.storage import choose_from, replace_in
from asmgen.lang.tensors import Tensor

_METHODS = {"to": convert, "view": bitcast}


def get_attribute(owner: Any, name: str) -> Any:
    # A tuple of registers, as gcn.ops gives, has methods of its own by these names.
    if name in _METHODS and isinstance(owner, Value) and is_number(owner) and _length(owner) == 1:
        return functools.partial(_METHODS[name], owner)
    return getattr(owner, name)


def _length(value: Any) -> int:
    return len(value) if hasattr(value, "__len__") else 1


def _require_own(owner: Any) -> None:
    """Refuse to change a global under a run-time condition or loop."""
    if id(owner) in attempt().outside and len(machine().builder.body.scopes) > 1:
        message = f"this {type(owner).__name__} is not the kernel's own, so it can't change at run time"
        raise mistake("unsupported", message, "make a copy of it inside the kernel")


def set_attribute(owner: Any, name: str, value: Any) -> None:
    _require_own(owner)
    if not is_tracked(owner) and getattr(owner, name, None) is not value:
        message = f"a kernel can't assign the attributes of a {type(owner).__name__}"
        raise mistake("unsupported", message, "use a variable, or an object of a class that has no __slots__")
    setattr(owner, name, value)


def get_item(owner: Any, key: Any) -> Any:
    if is_pointer(owner):
        return memory.load(binary("+", owner, key))
    if is_number(owner) and (isinstance(key, Value) or not hasattr(owner, "__getitem__")):
        message = f"{owner!r} is a number, and takes no index"
        raise mistake("index", message, "x[i] is a row only if x has more axes")
    if isinstance(key, Value) and not _is_from_asmgen(owner):
        attempt().unroll_for(key)
        if isinstance(owner, list | tuple | range) or _is_table(owner):
            return choose_from(_as_lists(owner), _from_start(key, len(owner)), choose)
    if _is_table(owner) and isinstance(key, tuple) and any(isinstance(each, Value) for each in key):
        return functools.reduce(get_item, key, owner)
    return owner[constant_key(key) if isinstance(owner, dict) else key]


def _as_lists(table: Any) -> Any:
    return [_as_lists(row) for row in table] if _is_table(table) and table.ndim else table


def _is_table(owner: Any) -> bool:
    """Whether it is an array of constants, such as NumPy's."""
    return hasattr(owner, "__array__")


def _from_start(index: Value, length: int) -> Any:
    """`index`, where a negative one counts from the end."""
    index = as_index(index)
    if most_of(index) is not None or index.dtype.family != "signed":
        return index
    return select(binary("<", index, 0), binary("+", index, length), index)


def choose(condition: Any, chosen: Any, other: Any) -> Any:
    """`select`, also of tuples or lists. It gives a tuple, as a change to this copy would be lost."""
    if isinstance(chosen, tuple | list) and isinstance(other, tuple | list) and len(chosen) == len(other):
        items = [choose(condition, *pair) for pair in zip(chosen, other, strict=True)]
        return getattr(chosen, "_make", tuple)(items)
    return select(condition, chosen, other)


def constant_key(key: Any) -> Any:
    """`key`, for a dictionary or a set. They would take a run-time value for one that equals no other."""
    if isinstance(key, tuple):
        for part in key:
            constant_key(part)
    elif isinstance(key, Value):
        attempt().unroll_for(key)
        message = "a key of a dictionary or a set must be a constant, but this is a run-time value"
        raise mistake("python-number", message, "a list or a tuple can hold one, or have one as its index")
    return key


def set_item(owner: Any, key: Any, value: Any) -> None:
    if not _is_from_asmgen(owner):
        _require_own(owner)
    if is_pointer(owner):
        memory.store(binary("+", owner, key), convert(value, owner.element))
    elif isinstance(key, Value) and isinstance(owner, list):
        attempt().unroll_for(key)
        replace_in(owner, _from_start(key, len(owner)), value)
    elif isinstance(owner, dict):
        owner[constant_key(key)] = value
    elif isinstance(owner, list) or _is_from_asmgen(owner) or is_tracked(owner):
        owner[key] = value
    else:
        message = f"a kernel can't assign the items of a {type(owner).__name__}"
        raise mistake("unsupported", message, "an array that the kernel writes must be one of its parameters")


def _is_from_asmgen(owner: Any) -> bool:
    """Whether it is a tensor or the like, which emits the code for its own items."""
    return type(owner).__module__.startswith("asmgen.")


def items_of(sequence: Any) -> list[Any]:
    """All that is in `sequence`, whose length must be a constant."""
    return list(as_range(sequence) or () if isinstance(sequence, Tensor) else sequence)


def unpack(sequence: Any, count: int, star: int | None = None) -> list[Any]:
    """What `count` targets get of `sequence`. The one at `star` takes all that the others leave."""
    items = items_of(sequence)
    if len(items) != count and (star is None or len(items) < count - 1):
        raise mistake(
            "python", f"{counted(len(items), 'value')} can't be unpacked into {counted(count, 'name')}"
        )
    if star is None:
        return items
    end = len(items) - (count - star - 1)
    return [*items[:star], items[star:end], *items[end:]]


def compare(symbol: str, first: Any, second: Any) -> Any:
    if symbol in ("is", "is not"):
        return (first is second) == (symbol == "is")
    if symbol in ("in", "not in"):
        found = _contains(second, first)
        return found if symbol == "in" else unary("not", found)
    if isinstance(first, tuple | list) and type(first) is type(second) and len(first) == len(second):
        return _compare_items(symbol, list(zip(first, second, strict=True)))
    for each in (first, second):
        if isinstance(each, Tensor):
            raise mistake("operand-type", f"a number is wanted here, got {each!r}", *each.cures)
    return binary(symbol, first, second)


def _compare_items(symbol: str, pairs: list[tuple[Any, Any]]) -> Any:
    if symbol in ("==", "!="):
        same = fold("&", [compare("==", *pair) for pair in pairs])
        return same if symbol == "==" else unary("not", same)
    if not pairs:
        return "=" in symbol
    if (is_tie := compare("==", *pairs[0])) is False:
        return compare(symbol, *pairs[0])
    rest = _compare_items(symbol, pairs[1:])
    return rest if is_tie is True else select(is_tie, rest, compare(symbol, *pairs[0]))


def _contains(items: Any, wanted: Any) -> Any:
    if isinstance(items, range) and isinstance(wanted, Value) and not common_type([wanted]).is_float:
        items = as_range(items)
    if isinstance(items, Range) and items.is_plain:
        return items.has(wanted)
    if isinstance(wanted, Value | tuple) or isinstance(items, tuple | list):
        return fold("|", [compare("==", wanted, item) for item in items])
    return wanted in items


def fold(symbol: str, values: Any) -> Any:
    """Whether all of `values` are true, for `&`, or any, for `|`."""
    conditions = [truth(value) for value in items_of(values)]
    deciding = symbol == "|"
    if any(condition is deciding for condition in conditions):
        return deciding
    open_ = [condition for condition in conditions if isinstance(condition, Value)]
    return functools.reduce(functools.partial(binary, symbol), open_) if open_ else not deciding
