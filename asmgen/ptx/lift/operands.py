"""Operands as the arguments of a call, and the test of whether a call has made them again."""

from __future__ import annotations

import re
from collections.abc import Sequence

from asmgen import ir
from asmgen.build.python import Python, Unliftable, constant, list_of, tuple_of
from asmgen.core.dtypes import pred
from asmgen.ptx.dsl.declared import Declared, VectorRegister
from asmgen.ptx.dsl.places import Place, is_constant, place_of
from asmgen.ptx.dsl.pointers import Ptr
from asmgen.ptx.lift.bindings import Bindings
from asmgen.ptx.lift.library import Library
from asmgen.ptx.lift.numbers import is_same_constant, python_number
from asmgen.ptx.lift.page import without_comments
from asmgen.ptx.resolve import Names

_MEMBER = re.compile(r"(\w+)\[(\d+)\]")
_SHORTEST_SLICE = 4
_COLOURS = dict(zip("rgba", "xyzw", strict=True))


class Operands:
    """Spells operands among the names that are in scope now.

    The plain spelling is the one that a person would choose. The `exact` one leaves the DSL no choice.
    """

    def __init__(self, names: Names, bindings: Bindings, library: Library) -> None:
        self._names = names
        self._bindings = bindings
        self._library = library

    def spell(self, operand: ir.Operand, exact: bool = False) -> Python:
        library = self._library
        if is_constant(operand):
            return self.number(operand, exact)
        if not isinstance(operand, ir.Composite):
            return self.named(operand.text)
        if isinstance(operand, ir.Expression):
            return self._place(place_of(operand), exact)
        if isinstance(operand, ir.Address) and (address := self._address(operand, exact)):
            return address
        items = [self.spell(item, exact) for item in operand.items]
        if isinstance(operand, ir.Modified):
            if "!" not in without_comments(operand.gaps[0]):
                return library["minus"](items[0])
            if getattr(items[0].value, "dtype", None) is not pred:
                raise Unliftable(f"{operand.items[0]} is no predicate, to be negated")
            return Python(f"~{items[0].text}", ~items[0].value)
        if isinstance(operand, ir.Pair | ir.Group):
            return tuple_of(items)
        return (isinstance(operand, ir.Vector) and _as_slice(items)) or list_of(items)

    def number(self, operand: ir.Operand, exact: bool = False) -> Python:
        plain = None if exact else python_number(operand)
        return plain or self._library["literal"](constant(" ".join(without_comments(operand.text).split())))

    def named(self, text: str) -> Python:
        symbol = self._names.find(text)
        if symbol is None:
            if text != "_":
                raise Unliftable(f"{text} is not declared")
            return self._library["sink"]
        selector = text.partition(".")[2]
        if symbol.special is not None:
            special = self._library.special(symbol.special.name)
            return special.attribute(_COLOURS.get(selector, selector)) if selector else special
        named = self._bindings.find(symbol)
        if not selector:
            return named
        if isinstance(named.value, VectorRegister):
            return named.attribute(selector)
        return self._library["selection"](named, constant(selector))

    def _place(self, place: Place, exact: bool) -> Python:
        library, base = self._library, self.named(place.base)
        distance = [] if place.distance is None else [constant(place.distance)]
        if place.index is not None:
            return library["element"](base, self.named(place.index), *distance)
        if place.is_element:
            return library["element"](base, *distance)
        if not distance:
            return base
        return library["at" if isinstance(base.value, Ptr) and not exact else "offset"](base, *distance)

    def _address(self, address: ir.Address, exact: bool) -> Python | None:
        """`[a]` or `[a+4]`, unless a list must say it."""
        first, is_unified = address.items[0], "unified" in without_comments(address.gaps[-1])
        is_plain = len(address.items) == 1 and isinstance(first, ir.Name | ir.Expression)
        if not is_plain or is_constant(first) or (exact and not is_unified):
            return None
        place = place_of(first)
        base = self.named(place.base)
        if place.is_element or not isinstance(base.value, Ptr | Declared):
            return None
        pointer = self._library["at"](base, *([] if place.distance is None else [constant(place.distance)]))
        return self._library["unified"](pointer) if is_unified else pointer

    def is_same(self, original: ir.Operand, emitted: ir.Operand, as_single: bool) -> bool:
        """Whether the two mean the same, though `emitted` may be spelt another way."""
        if original == emitted:
            return True
        if is_constant(original) or is_constant(emitted):
            both = is_constant(original) and is_constant(emitted)
            return both and is_same_constant(original, emitted, as_single)
        if all(isinstance(each, ir.Name | ir.Expression) for each in (original, emitted)):
            return self._meaning(place_of(original)) == self._meaning(place_of(emitted))
        if not (isinstance(original, ir.Composite) and isinstance(emitted, ir.Composite)):
            return False
        signs = ["".join(without_comments(" ".join(each.gaps)).split()) for each in (original, emitted)]
        pairs = zip(original.items, emitted.items, strict=False)
        return signs[0] == signs[1] and all(self.is_same(old, new, as_single) for old, new in pairs)

    def _meaning(self, place: Place) -> object:
        def resolved(text: str) -> object:
            selector = text.partition(".")[2]
            return self._names.find(text) or text, _COLOURS.get(selector, selector)

        return resolved(place.base), place.index and resolved(place.index), place.distance, place.is_element


def _as_slice(items: Sequence[Python]) -> Python | None:
    """`r[4:8]`, if `items` are those."""
    first = _MEMBER.fullmatch(items[0].text) if len(items) >= _SHORTEST_SLICE else None
    if first is None:
        return None
    run, start = first[1], int(first[2])
    if any(item.text != f"{run}[{index}]" for index, item in enumerate(items, start)):
        return None
    return Python(f"{run}[{start}:{start + len(items)}]", [item.value for item in items])
