"""Values that need no register until an instruction demands one, and operands that are no values."""

from __future__ import annotations

from abc import ABC, abstractmethod

from asmgen.build.builder import Builder
from asmgen.build.context import current, here, mistake
from asmgen.build.ops import UnknownName
from asmgen.build.plans import key_of, leaves
from asmgen.build.values import Argument, Register, Scope, Value, Var
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import as_dtype, pred, u32, u64
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.ir import Modified, Name, Operand
from asmgen.ptx.dsl.function import FunctionBody
from asmgen.spec import Register as RegisterSpec
from asmgen.spec import Shape, instruction_set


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

    @property
    def shape(self) -> Shape:
        """The shape of the register, or of each of its components."""
        narrower = (Shape("special register", as_dtype(name)) for name in self._spec.former_types)
        return Shape("special register", self.dtype, tuple(narrower))

    @property
    def length(self) -> int:
        """How many components it has, as a vector. That is 0 for a scalar, and for one component."""
        return 0 if self._component else len(self._spec.components)

    def use(self, builder: Builder, as_vector: bool = False) -> Name:
        """The register as an operand, if the target has it."""
        spec = self._spec
        if self.length and not as_vector:
            raise mistake("operand-type", f"{spec.name} is a vector; write {spec.name}.x, .y or .z")
        builder.require(repr(self), spec.gate)
        return Name(repr(self))

    def __invert__(self) -> Value:
        return Negation(self) if self.dtype is pred else super().__invert__()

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

    def __init__(self, of: Register | Special) -> None:
        self.dtype = pred
        self.key = Negation if isinstance(of, Register) else (Negation, Special)
        self.of = of

    def use(self, builder: Builder) -> Operand:
        """The operand `!p`."""
        return Modified.of([self.of.use(builder) if isinstance(self.of, Special) else builder.read(self.of)])

    def __repr__(self) -> str:
        return f"~{self.of!r}"


class Symbol(Value):
    """The address of a variable, in its state space. It can be used in `scope`, or anywhere without one.

    `block` is the one that declares it, if its name is an exact one.
    """

    __slots__ = ("block", "name", "scope", "space")

    def __init__(self, name: str, space: str, scope: Scope | None, block: Scope | None = None) -> None:
        self.dtype = u32 if space == "shared" else u64
        self.key = (Symbol, space)
        self.name = name
        self.space = space
        self.scope = scope
        self.block = block

    def use(self, builder: Builder) -> Name:
        """The variable as an operand."""
        _require_in_scope(f"{self.space} variable {self.name}", self.scope, builder)
        return require_visible(self.name, self.block, builder)

    def declare(self, builder: Builder) -> str:
        """The variable's name, for an initialiser."""
        return self.use(builder).text

    def __repr__(self) -> str:
        return f"<{self.space} {self.name}>"


class Exact(Argument, ABC):
    """An operand that has one shape and one spelling, and never takes an instruction to prepare."""

    def __init__(self, shape: Shape) -> None:
        self.key = (Exact, shape)
        self.shape = shape

    @abstractmethod
    def use(self, builder: Builder) -> Operand:
        """The operand."""

    def __format__(self, spec: str) -> str:
        """The spelling, for the text of `raw`."""
        return format(self.use(current()).text, spec)


class Named(Exact):
    """Something that only has a name, as a list of targets has. `scope` and `block` are as for a `Symbol`."""

    def __init__(self, shape: Shape, name: str, scope: Scope, block: Scope | None) -> None:
        super().__init__(shape)
        self.name = name
        self._scope = scope
        self._block = block

    def use(self, builder: Builder) -> Name:
        _require_in_scope(f"{self.shape.sort} {self.name}", self._scope, builder)
        return require_visible(self.name, self._block, builder)

    def __repr__(self) -> str:
        return f"<{self.shape.sort} {self.name}>"


class Lenient(Argument):
    """An argument whose type is left for the assembler to judge."""

    def __init__(self, of: object) -> None:
        self.key = (Lenient, key_of(of))
        self.of = of
        self.is_place = all(isinstance(leaf, Var) or getattr(leaf, "is_place", False) for leaf in leaves(of))

    def __repr__(self) -> str:
        return f"lenient({self.of!r})"


def require_visible(name: str, block: Scope | None, builder: Builder) -> Name:
    """`name` as an operand, unless another block than `block` has declared it since."""
    assert isinstance(builder.body, FunctionBody)
    owner = builder.body.exact.owner(name)
    if owner is not None and owner is not block:
        raise _hidden(name, owner)
    return Name(name)


def require_module_name(name: str, builder: Builder) -> Name:
    """The module's `name` as an operand, unless the function being built has its own."""
    if name in builder.body.names:
        raise _hidden(name, builder.body.scopes[0])
    return require_visible(name, None, builder)


def _hidden(name: str, by: Scope) -> Exception:
    message = f"{name} is hidden here: the {by.kind} at {by.origin.resolve()} has its own {name}"
    return mistake("scope", message, "give one of the two another name", related=by.origin)


def _require_in_scope(what: str, scope: Scope | None, builder: Builder) -> None:
    if scope is not None and scope not in builder.body.scopes:
        raise mistake("scope", f"the {what} belongs to another {scope.kind}", related=scope.origin)
