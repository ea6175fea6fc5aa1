"""Instructions as Python callables. There is one class for all of them: the spec does the rest."""

from __future__ import annotations

import builtins
import functools
import keyword
import sys
from typing import Any

from asmgen.build.context import ACTIVE, current, here, mistake
from asmgen.build.plans import Plan, blame, key_of, make_plan
from asmgen.build.values import Argument
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import DType
from asmgen.core.errors import BuildError
from asmgen.core.spelling import did_you_mean
from asmgen.spec import Mismatch, instruction_set

_ALSO_BUILTINS = ("abs", "max", "min", "set")


class UnknownName(BuildError, AttributeError):
    """No instruction or modifier is spelt so. As an `AttributeError`, it lets `hasattr` work."""


def python_name(word: str) -> str:
    """How a mnemonic or modifier is spelt in Python: `global_`, `_2d`, `shared__cta`."""
    name = word.replace(":", "_")
    if name[0].isdigit():
        return f"_{name}"
    return f"{name}_" if keyword.iskeyword(name) else name


class Op:
    """An opcode, or the start of one. An attribute or `[modifier]` extends it, and a call emits it.

    A call takes the operands that the instruction reads, and returns its result. `out=` gives the
    result's place instead: a `Var`, a data type for a new register, `sink`, a list of those for a
    vector, or a tuple for several results. With `pred=`, the instruction runs only where that holds.
    """

    def __init__(self, dialect: str, opcode: str) -> None:
        self._dialect = dialect
        self._opcode = opcode
        self._plans: dict[object, Plan] = {}
        self._extensions: dict[str, Op] = {}

    def __repr__(self) -> str:
        return f"<{self._dialect} {self._opcode}>"

    def __dir__(self) -> list[str]:
        return sorted(self._modifiers())

    def __getattr__(self, name: str) -> Op:
        if name.startswith("__"):
            raise AttributeError(name)
        extended = self[self._modifiers().get(name, name)]
        setattr(self, name, extended)
        return extended

    def __getitem__(self, modifiers: str | DType | None) -> Op:
        """This opcode with computed modifiers, spelt as in assembly. None and "" add nothing."""
        if not isinstance(modifiers, str | DType | None):
            raise mistake("modifier", f"a modifier is a string or a data type, got {modifiers!r}")
        op = self
        for word in filter(None, str(modifiers or "").split(".")):
            op = op._extensions.get(word) or op._extend(word)
        return op

    def __call__(self, *arguments: Any, out: Any = None, pred: Any = None, **options: Any) -> Any:
        builder = ACTIVE.get()
        key: tuple[object, ...] = (builder and builder.plan_key, out if out is None else key_of(out))
        for argument in arguments:
            key += (argument.key if isinstance(argument, Argument) else key_of(argument),)
        plan = self._plans.get(key)
        if plan is not None and builder is not None:
            try:
                return plan.emit(builder, builder.sites.at(sys._getframe(1)), arguments, out, pred, options)
            except Mismatch:
                pass  # A number is out of this plan's range: planning afresh finds another, or explains.
        elif self._opcode in _ALSO_BUILTINS:
            # `from ops import *` hides these. Without modifiers they are no instruction, so they still work.
            return getattr(builtins, self._opcode)(*arguments, **options)

        builder = current()
        if builder.dialect != self._dialect:
            raise mistake("target", f"{self._opcode} is {self._dialect}, but the target is {builder.target}")
        try:
            plan = make_plan(builder, instruction_set(self._dialect).variants(self._opcode), arguments, out)
            self._plans[key] = plan
            return plan.emit(builder, builder.sites.at(sys._getframe(1)), arguments, out, pred, options)
        except Mismatch as mismatch:
            raise blame(mismatch) from None

    def _modifiers(self) -> dict[str, str]:
        return _spellings(self._dialect, self._opcode.partition(".")[0])

    def _extend(self, word: str) -> Op:
        known = self._modifiers()
        if known.get(python_name(word)) != word:
            mnemonic = self._opcode.partition(".")[0]
            raise _unknown("modifier", f"{mnemonic} has no modifier {word}{did_you_mean(word, known)}")
        return self._extensions.setdefault(word, Op(self._dialect, f"{self._opcode}.{word}"))


@functools.cache
def mnemonics(dialect: str) -> frozenset[str]:
    """The Python name of each of the dialect's instructions."""
    return frozenset(map(python_name, instruction_set(dialect).mnemonics))


def find_op(dialect: str, name: str) -> Op:
    """The instruction that Python calls `name`."""
    mnemonic = name.removesuffix("_")
    if python_name(mnemonic) not in mnemonics(dialect):
        hint = did_you_mean(name, mnemonics(dialect))
        raise _unknown("unknown-instruction", f"there is no {dialect} instruction {name}{hint}")
    return Op(dialect, mnemonic)


@functools.cache
def _spellings(dialect: str, mnemonic: str) -> dict[str, str]:
    return {python_name(word): word for word in instruction_set(dialect).vocabulary(mnemonic)}


def _unknown(code: str, message: str) -> UnknownName:
    return UnknownName(Diagnostic("error", code, message, here().resolve()))
