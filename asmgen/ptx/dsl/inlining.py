"""`ptx.inline`."""

from __future__ import annotations

import functools
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from asmgen import ir
from asmgen.build import Label
from asmgen.build.bytecode import assigned_name
from asmgen.build.context import mistake
from asmgen.core.dtypes import b32, b64, untyped
from asmgen.core.spelling import one_of
from asmgen.ptx import ops, structure
from asmgen.ptx.dialect import PTX, parse
from asmgen.ptx.dsl import passing
from asmgen.ptx.dsl.accesses import fields_of, moved_type
from asmgen.ptx.dsl.blocks import label
from asmgen.ptx.dsl.bringing import Bringer
from asmgen.ptx.dsl.builder import ptx_builder
from asmgen.ptx.dsl.declarations import Request
from asmgen.ptx.dsl.pointers import Ptr
from asmgen.ptx.dsl.sources import is_debug, is_lasting, source_of
from asmgen.ptx.dsl.variables import declare_here
from asmgen.ptx.dsl.words import Field, Words
from asmgen.ptx.nodes import Variable
from asmgen.spec import Mismatch, instruction_set

_PARAM = frozenset({"param", "param::entry", "param::func"})
_ADDRESS = Request("reg", b64)
_WIDEST_ACCESS = 16


@dataclass(frozen=True, slots=True)
class _Home:
    """Where a parameter or result lives once it is inlined. The code calls that `name`.

    `space` is `reg` if each load or store of it becomes a `mov`, `words` if it is spread over several
    registers, and `local` if it is in local memory. It is `generic` if `name` is a register with its address,
    which the code may copy and compute with.
    """

    name: str
    space: str


def inline(code: ir.Function | ir.Module | str, *arguments: Any, out: Any = None) -> Any:
    """Copy the body of a parsed `.func` or `.entry` to here, and return its result.

    `code` is one of `module.functions`, or a module or text with one function that no other uses.
    `arguments` and `out` are as for calling a function. What the body needs of its module comes along.
    """
    name = assigned_name(sys._getframe(1))
    function = _function_of(code)
    header = structure.header(function)
    passing.require_count(header, arguments)
    wanted = passing.wanted_results(header, out)

    expansion = _Expansion(function)
    for index, (variable, argument) in enumerate(zip(header.parameters, arguments, strict=True)):
        expansion.house_parameter(variable, argument, f"parameter {index + 1} of {header.name}")
    places = [expansion.house(result) for result in header.results]
    expansion.emit()

    registers = [passing.destination(each, name) for each in wanted]
    for place, result, into in zip(places, header.results, registers, strict=True):
        passing.take(place, result, into, f"the result of {header.name}")
    return passing.returned(registers, wanted)


@functools.lru_cache(maxsize=64)
def _parsed(text: str) -> ir.Module:
    # The same text gives the same module, so that its variables are brought only once.
    return parse(text, file="<inline>")


def _function_of(code: object) -> ir.Function:
    code = _parsed(code) if isinstance(code, str) else code
    module = code.module if isinstance(code, ir.Function) else code
    if not isinstance(module, ir.Module) or module.dialect is not PTX:
        raise mistake("inline", f"inline takes a PTX function, module or text, got {code!r}")
    if isinstance(code, ir.Function):
        return code
    source = source_of(module)
    used = {
        key
        for name, function in module.functions.items()
        for item in source.needs(function.statements[1:])
        for key in item.declares
        if key != name
    }
    roots = [function for name, function in module.functions.items() if name not in used]
    if len(roots) == 1:
        return roots[0]
    if not module.functions:
        raise mistake("inline", "there is no .func or .entry to inline", "raw() emits bare instructions")
    cure = f"choose one, as in module.functions[{next(iter(module.functions))!r}]"
    raise mistake("inline", f"this could mean {one_of(module.functions)}", cure)


class _Expansion:
    """One copy of a function's body. It keeps its braces, which keep its own names apart from all others."""

    def __init__(self, function: ir.Function) -> None:
        statements, source = function.statements, source_of(function.module)
        opening = next(at for at, each in enumerate(statements) if isinstance(each, ir.ScopeOpen))
        self._body = statements[opening:]
        self._header = structure.header(function)
        self._meanings = source.meanings
        self._builder = ptx_builder()
        self._bringer = Bringer(source, self._builder)
        self._bringer.provide_for(self._body)
        self._bringer.require_visible(self._body)
        self._homes: dict[str, _Home] = {}
        self._words: dict[str, Words] = {}
        self._uses: defaultdict[str, list[ir.Instruction]] = defaultdict(list)
        for instruction in function.instructions():
            for name in self._formals(instruction):
                self._uses[name].append(instruction)

    def house_parameter(self, variable: Variable, argument: Any, subject: str) -> None:
        is_kernel = self._header.kind == "entry"
        if is_kernel and isinstance(argument, Ptr) and not passing.is_scalar(variable):
            # A kernel never writes to its parameters, so no copy is needed. A tensor map must not have one.
            ops.mov.u64(argument.generic().held(), out=self._declare(variable, _ADDRESS, "generic"))
            return
        place = self.house(variable)
        passing.put(place, variable, argument, subject)
        if is_kernel and not all(map(_is_access, self._uses[variable.name])):
            ops.cvta.local.u64(place, out=self._declare(variable, _ADDRESS, "generic"))

    def house(self, variable: Variable) -> Any:
        """Declare registers for a parameter or result if they will do, and else local memory."""
        request = Request.of(variable)
        if isinstance(request.dtype, str) or request.room is None:
            message = f"{variable.name} is a handle, or has no fixed size, so it can't be given a value"
            raise mistake("inline", message, at=self._header.origin)
        if variable.space == "reg":
            return self._declare(variable, request, "reg")
        accesses = [self._fields(each, request.size) for each in self._uses[variable.name]]
        fields = [field for each in accesses for field in each or ()]
        if None in accesses:
            request = replace(request, space="local", align=max(request.align or 1, _WIDEST_ACCESS))
            return self._declare(variable, request, "local")
        bits = passing.scalar_type(variable).bits
        is_whole = all(field.dtype.bits == bits and field.bits in (None, bits) for field in fields)
        if passing.is_scalar(variable) and is_whole and bits >= 16 and len(fields) == len(accesses):
            return self._declare(variable, Request("reg", untyped(bits)), "reg")
        self._declare(variable, Request("reg", b32, count=Words.registers_for(request.size)), "words")
        words = self._words[variable.name] = Words(self._homes[variable.name].name, request.size)
        return words

    def emit(self) -> None:
        statements, bringer = self._builder.body.statements, self._bringer
        end = label(bringer.free_name(f"{self._header.name.lstrip('%')}_end"))
        code = [each for each in self._body[:-1] if not isinstance(each, ir.Trivia) and not is_debug(each)]
        for statement in self._body:
            if not isinstance(statement, ir.Instruction):
                statements += () if is_lasting(statement) else bringer.copy(statement, {})
            elif kept := [self._words[name] for name in self._formals(statement) if name in self._words]:
                statements += self._as_moves(statement, kept[0])
            elif not _returns(statement):
                statements.append(self._rehoused(statement))
            elif statement is not code[-1]:
                statements.append(_as_branch(self._rehoused(statement), end))
        if not self._body[-1].text.endswith("\n"):
            statements += self._builder.parse("\n")
        if end.first_use is not None:
            end.place()

    def _declare(self, variable: Variable, request: Request, space: str) -> Any:
        wish = ("%" if request.space == "reg" else "$") + variable.name.lstrip("%")
        name = self._bringer.free_name(wish, request.count)
        self._homes[variable.name] = _Home(name, space)
        return declare_here(request, name, name)

    def _formals(self, statement: ir.Statement) -> list[str]:
        """The parameters and results that `statement` names."""
        symbols = self._meanings[statement].symbols
        return [
            word for word, each in symbols.items() if each.is_parameter and each.statement is self._header
        ]

    def _fields(self, instruction: ir.Instruction, size: int) -> list[Field] | None:
        """What `instruction` loads from or stores to a parameter, if that is all that it does with it."""
        shapes = self._meanings[instruction].shapes
        is_plain = _is_access(instruction) and len(self._variables(instruction)) == 1
        return fields_of(instruction, shapes, size) if is_plain else None

    def _variables(self, instruction: ir.Instruction) -> list[str]:
        symbols = self._meanings[instruction].symbols
        return [word for word, symbol in symbols.items() if symbol.sort == "variable"]

    def _as_moves(self, instruction: ir.Instruction, words: Words) -> Sequence[ir.Statement]:
        """What stands for a load or store of a parameter that is kept in `words`."""
        [copy] = self._bringer.copy(
            instruction, {name: self._homes[name].name for name in self._formals(instruction)}
        )
        assert isinstance(copy, ir.Instruction)
        move = words.load if instruction.opcode.startswith("ld") else words.store
        fields = fields_of(copy, self._meanings[instruction].shapes, words.size) or ()
        guard = f"@{copy.guard} " if copy.guard else ""
        text = "".join(f"    {guard}{line};\n" for field in fields for line in move(field))
        return self._builder.parse(text, instruction.origin)

    def _rehoused(self, instruction: ir.Instruction) -> ir.Instruction:
        """`instruction`, with the parameters and results that it names in their new homes."""
        homes = {name: self._homes[name] for name in self._formals(instruction)}
        words = instruction.opcode.split(".")
        space = (
            None if _PARAM.isdisjoint(words) or words[0] == "isspacep" else self._space(instruction, homes)
        )
        if space == "reg" or (space == "generic" and words[0] == "cvta"):
            words = ["mov", str(moved_type(instruction))]
        elif space is not None:
            words = [space if word in _PARAM else word for word in words]
        opcode = ".".join(word for word in words if word != "generic") if space else None
        [copy] = self._bringer.copy(instruction, {name: home.name for name, home in homes.items()}, opcode)
        assert isinstance(copy, ir.Instruction)
        if space != "reg":
            return copy
        bare = (next(each.names()) if isinstance(each, ir.Address) else each for each in copy.operands)
        return replace(copy, operands=tuple(bare))

    def _space(self, instruction: ir.Instruction, homes: Mapping[str, _Home]) -> str | None:
        """Where the parameter that `instruction` works on has gone, or None if it has not moved."""
        for variable in self._variables(instruction):
            return homes[variable].space if variable in homes else None
        # A kernel can have a parameter's address only from one of its own.
        return "generic" if self._header.kind == "entry" else None


def _is_access(instruction: ir.Instruction) -> bool:
    """Whether this is a load or a store in the parameter space."""
    mnemonic, *modifiers = instruction.opcode.split(".")
    return mnemonic in ("ld", "st") and not _PARAM.isdisjoint(modifiers)


def _returns(instruction: ir.Instruction) -> bool:
    try:
        return "return" in instruction_set("ptx").variants(instruction.opcode)[0].subjects("flow")
    except Mismatch:
        return False


def _as_branch(ret: ir.Instruction, end: Label) -> ir.Instruction:
    """The branch to `end` that stands for `ret`, under the same guard."""
    gaps = (*ret.gaps[:-1], " ", ret.gaps[-1])
    return replace(ret, gaps=gaps, opcode="bra", spelling=None, operands=(end.use(),))
