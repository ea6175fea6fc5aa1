"""PTX as a `Dialect`. Each job imports its code when first asked for, so that this module is light."""

from __future__ import annotations

from collections.abc import Sequence

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import DType
from asmgen.core.errors import UsageError
from asmgen.core.location import Origin
from asmgen.core.targets import Target
from asmgen.ir import Binary, Function, Module, Name, Signature, Statement
from asmgen.ir.dialect import Dialect, RegisterUsage
from asmgen.ptx import structure


class _Ptx:
    name = "ptx"

    def __repr__(self) -> str:
        return "PTX"

    def parse_fragment(self, text: str, origin: Origin) -> Sequence[Statement]:
        from asmgen.ptx.syntax import parse_fragment

        return parse_fragment(text, origin)

    def margins(self, statement: Statement) -> tuple[str, str]:
        from asmgen.ptx.syntax.layout import margins

        return margins(statement)

    def declare_register(self, name: str, dtype: DType) -> tuple[Name, str]:
        if dtype.bits < 8 and dtype.family != "predicate":
            raise UsageError(f"PTX has no register of {dtype.name}; pack such values into a b32")
        is_native = dtype.is_integer or dtype.name in ("pred", "f16", "f16x2", "f32", "f64")
        return Name(f"%{name}"), f".reg .{dtype.name if is_native else f'b{dtype.bits}'} %{name};"

    def target(self, module: Module) -> Target | None:
        return structure.target(module)

    def functions(self, module: Module) -> Sequence[Function]:
        return structure.functions(module)

    def signature(self, function: Function) -> Signature:
        return structure.signature(function)

    def register_usage(self, function: Function) -> Sequence[RegisterUsage]:
        from asmgen.ptx.resolve import register_usage

        return register_usage(function)

    def format(self, module: Module) -> str:
        from asmgen.ptx.syntax.layout import format_statements

        return format_statements(module.statements)

    def check(self, module: Module, target: Target | None) -> list[Diagnostic]:
        from asmgen.ptx.check import check

        return check(module, target)

    def lift(self, module: Module) -> str:
        from asmgen.ptx.lift import lift

        return lift(module)

    def assemble(self, module: Module, target: Target | None, options: Sequence[str]) -> Binary:
        from asmgen.ptx.ptxas import assemble

        return assemble(module, target, options)


PTX: Dialect = _Ptx()


def parse(text: str, *, file: str = "<ptx>") -> Module:
    """The module that `text` spells, or a `ParseError`. `file` is the name that locations carry."""
    from asmgen.ptx.syntax import parse_file

    if not isinstance(text, str):
        raise UsageError(f"parse takes PTX as a str, not {type(text).__name__}; asmgen.read takes a path")
    return Module(parse_file(text, file), PTX)
