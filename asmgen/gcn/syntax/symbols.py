"""The symbols of a program, with the value that each has at every point in it.

A point is an index into the expanded statements. A name means its last definition before that point,
or where there is none, its first one further down.
"""

from __future__ import annotations

import bisect
from dataclasses import dataclass

from asmgen.core.spelling import did_you_mean
from asmgen.gcn.syntax.expressions import Code, Term, run
from asmgen.gcn.syntax.tokens import Mistake, is_local_reference


@dataclass(slots=True, eq=False)
class _Definition:
    """A constant, a label, or the `code` of a value that can't be known until `blocker` is defined."""

    point: int
    value: int | None = None
    code: Code | None = None
    blocker: str | None = None


class Symbols:
    """Definitions, added in the order of their points."""

    def __init__(self) -> None:
        self._history: dict[str, list[_Definition]] = {}
        self._constants: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._history

    def names(self) -> list[str]:
        return list(self._history)

    def define(self, name: str, value: int, point: int) -> None:
        self._history.setdefault(name, []).append(_Definition(point, value))
        self._constants[name] = value

    def define_label(self, name: str, point: int) -> None:
        self._history.setdefault(name, []).append(_Definition(point))
        self._constants.pop(name, None)

    def assign(self, name: str, code: Code, point: int) -> None:
        value = run(code, self.latest)
        if isinstance(value, int):
            self.define(name, value, point)
        else:
            self._history.setdefault(name, []).append(_Definition(point, code=code))
            self._constants.pop(name, None)

    def latest(self, name: str) -> int | None:
        """The value that `name` has after all that is defined so far, if that is a number."""
        value = self._constants.get(name)
        if value is None and name in self._history:
            return self._settle(self._history[name][-1])
        return value

    def is_defined(self, name: str) -> bool:
        """Whether `name` is a label or has a value, as `.ifdef` asks."""
        return self.undefined_behind(name) is None

    def undefined_behind(self, name: str) -> str | None:
        """The name with no definition that keeps `name` from having a value, which may be itself."""
        if name not in self._history:
            return name
        definition = self._history[name][-1]
        self._settle(definition)
        return definition.blocker

    def evaluate(self, code: Code, point: int) -> int | Term:
        """What `code` comes to at `point`."""

        def lookup(name: str) -> int | None:
            definition = self._find(name, point)
            return self._settle(definition) if definition else None

        return run(code, lookup)

    def absolute(self, code: Code, purpose: str) -> int:
        """What `code` comes to now, which must be a number for the sake of `purpose`."""
        value = run(code, self.latest)
        if isinstance(value, int):
            return value
        names = [item for item in code if isinstance(item, str) and self.latest(item) is None]
        raise self.no_value(names, purpose)

    def no_value(self, names: list[str], purpose: str) -> Mistake:
        """Why `purpose` can't be served by an expression in which `names` have no value."""
        missing = next(filter(None, map(self.undefined_behind, names)), None)
        if missing is None or missing == ".":
            cause = f"{names[0]} depends on an address" if names else "only the assembler can work this out"
            note = "addresses are known only once the code is assembled"
            return Mistake(f"{purpose} needs a number, and {cause}", note, code="expression")
        if missing.startswith(".amdgcn.gfx_generation"):
            note = "name the target, with .amdgcn_target or target="
        else:
            note = f"set it above, or pass it with -D or defines={did_you_mean(missing, self.names()[:5000])}"
        return Mistake(f"{purpose} needs a number, and {missing} is not defined here", note, code="undefined")

    def label_point(self, name: str, point: int) -> int | None:
        """Where the name that is used at `point` is defined."""
        if not is_local_reference(name):
            definition = self._find(name, point)
            return definition.point if definition and definition.point >= 0 else None
        history = self._history.get(name[:-1], [])
        index = bisect.bisect(history, point, key=lambda found: found.point) - name.endswith("b")
        return history[index].point if 0 <= index < len(history) else None

    def _find(self, name: str, point: int) -> _Definition | None:
        history = self._history.get(name)
        if history is None:
            return None
        return history[max(bisect.bisect_left(history, point, key=lambda found: found.point) - 1, 0)]

    def _is_open(self, definition: _Definition) -> bool:
        return definition.code is not None and (
            definition.blocker is None or definition.blocker in self._history
        )

    def _settle(self, wanted: _Definition) -> int | None:
        """Work out `wanted` and what it depends on, as far as the definitions so far allow."""
        stack, entered = [wanted], set()
        while stack:
            definition = stack[-1]
            if definition.code is None or not self._is_open(definition):
                stack.pop()
                continue
            names = (item for item in definition.code if isinstance(item, str))
            inputs = {name: self._find(name, definition.point) for name in names}
            if definition not in entered:
                entered.add(definition)
                stack += [found for found in inputs.values() if found and found not in entered]
                continue
            self._conclude(definition, definition.code, inputs)
        return wanted.value

    def _conclude(self, definition: _Definition, code: Code, inputs: dict[str, _Definition | None]) -> None:
        if circular := [name for name, found in inputs.items() if found and self._is_open(found)]:
            raise Mistake(f"{circular[0]} is defined in terms of itself", code="expression")
        values = {name: found.value if found else None for name, found in inputs.items()}
        value = run(code, lambda name: values[name] if name in values else self._constants.get(name))
        blockers = (found.blocker if found else name for name, found in inputs.items() if name != ".")
        definition.blocker = None if isinstance(value, int) else next(filter(None, blockers), None)
        if definition.blocker is None:
            definition.value, definition.code = value if isinstance(value, int) else None, None
