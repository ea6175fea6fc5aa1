"""Values that need no register until an instruction demands one."""

from __future__ import annotations

from asmgen.build.builder import Builder
from asmgen.build.context import here, mistake
from asmgen.build.ops import UnknownName
from asmgen.build.values import Register, Scope, Value
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import as_dtype, pred, u32, u64
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.ir import Name
from asmgen.spec import Register as RegisterSpec
from asmgen.spec import instruction_set


class Special(Value):
    """A special register. Where an instruction can't read one, a `mov` goes before it."""

    __slots__ = ("_component", "_spec")

    def __init__(self, spec: RegisterSpec, component: str = "") -> None:
        self.dtype = as_dtype(spec.type)
        self.key = (Special, spec.name, component)
        self._spec = spec
        self._component = component

    x = property(lambda self: self._part("x"))
    y = property(lambda self: self._part("y"))
    z = property(lambda self: self._part("z"))
    w = property(lambda self: self._part("w"))

    def use(self, builder: Builder) -> Name:
        """The register as an operand, if the target has it."""
        spec = self._spec
        if spec.components and not self._component:
            raise mistake("operand-type", f"{spec.name} is a vector; write {spec.name}.x, .y or .z")
        builder.require(repr(self), spec.gate)
        return Name(repr(self))

    def _part(self, component: str) -> Special:
        if self._component or component not in self._spec.components:
            known = "none" if self._component else one_of(self._spec.components) or "none"
            raise mistake("operand-type", f"{self!r} has no component {component}; it has {known}")
        return Special(self._spec, component)

    def __repr__(self) -> str:
        return f"%{self._spec.name}.{self._component}".rstrip(".")


def find_special(name: str) -> Special:
    """The special register `%name`."""
    registers = instruction_set("ptx").registers
    if name not in registers:
        message = f"there is no special register {name}{did_you_mean(name, registers)}"
        raise UnknownName(Diagnostic("error", "undeclared", message, here().resolve()))
    return Special(registers[name])


class Negation(Value):
    """`~p`. It is written `!p` where an instruction allows that, and takes a `not` elsewhere."""

    __slots__ = ("of",)

    def __init__(self, of: Register) -> None:
        self.dtype = pred
        self.key = Negation
        self.of = of

    def __repr__(self) -> str:
        return f"~{self.of!r}"


class Symbol(Value):
    """The address of a variable, in its state space. It can be used in `scope`, or anywhere without one."""

    __slots__ = ("name", "scope", "space")

    def __init__(self, name: str, space: str, scope: Scope | None) -> None:
        self.dtype = u32 if space == "shared" else u64
        self.key = (Symbol, space)
        self.name = name
        self.space = space
        self.scope = scope

    def use(self, builder: Builder) -> Name:
        """The variable as an operand."""
        if self.scope is not None and self.scope not in builder.body.scopes:
            message = f"the {self.space} variable {self.name} belongs to another {self.scope.kind}"
            raise mistake("scope", message, related=self.scope.origin)
        return Name(self.name)

    def __repr__(self) -> str:
        return f"<{self.space} {self.name}>"
