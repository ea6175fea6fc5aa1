"""Each kernel descriptor on its own: its fields against the target, and against one another."""

from __future__ import annotations

from collections.abc import Iterator

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.numbers import rounded_up
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import Target
from asmgen.gcn import structure
from asmgen.gcn.binding import binder
from asmgen.gcn.check.fields import CDNA, FIELDS
from asmgen.gcn.check.findings import error
from asmgen.gcn.descriptors import ACCUMULATOR_STEP, PREFIX, Descriptor, descriptors
from asmgen.gcn.meaning import program, undefined_behind
from asmgen.gcn.syntax.expressions import compile_expression
from asmgen.gcn.syntax.tokens import unquoted
from asmgen.ir import Directive, Module, Statement, Trivia
from asmgen.spec.expressions import describe

_MOST_USER_SGPRS = 16
_SHARED_VGPR_LIMIT = 63


def check_descriptors(module: Module, target: Target) -> Iterator[Diagnostic]:
    yield from _blocks(module)
    for descriptor in descriptors(module).values():
        symbols = program(module).symbols
        if descriptor.name not in symbols:
            hint = did_you_mean(descriptor.name, [name for name in symbols.names() if name[0] != "."][:2000])
            yield error("undeclared", descriptor.statement, f"there is no label {descriptor.name}{hint}")
        faults = list(_fields(module, descriptor, target))
        yield from faults or (*_registers(descriptor, target), *_user_sgprs(descriptor))
        yield from _against_target(module, descriptor, target)


def _blocks(module: Module) -> Iterator[Diagnostic]:
    """What `descriptors` passes over: kernels and fields that come twice, and strays among the fields."""
    kernels: dict[str, Statement] = {}
    fields: dict[str, Statement] | None = None
    for statement in module.expanded:
        name = statement.name if isinstance(statement, Directive) else ""
        if isinstance(statement, Directive) and name == ".amdhsa_kernel":
            fields, kernel = {}, unquoted(statement.operands[0].text)
            if (first := kernels.setdefault(kernel, statement)) is not statement:
                yield error("duplicate", statement, f"{kernel} already has a descriptor", related=[first])
        elif name == ".end_amdhsa_kernel":
            fields = None
        elif fields is None or isinstance(statement, Trivia):
            continue
        elif not name.startswith(PREFIX):
            cure = "move this above the .amdhsa_kernel"
            yield error("descriptor", statement, "only .amdhsa_ fields can stand in a descriptor", cure)
        elif (first := fields.setdefault(name, statement)) is not statement:
            yield error("duplicate", statement, f"{name} is given twice", related=[first])


def _fields(module: Module, descriptor: Descriptor, target: Target) -> Iterator[Diagnostic]:
    for name, statement in descriptor.statements.items():
        field, value = FIELDS.get(name), descriptor.values.get(name)
        if field is None:
            hint = did_you_mean(statement.name, [PREFIX + known for known in FIELDS])
            yield error("descriptor", statement, f"a descriptor has no field {statement.name}{hint}")
        elif field.on and target.name not in field.on:
            message = f"{statement.name} needs {one_of(field.on)}, but the target is {target}"
            yield error("target", statement, message, "remove it")
        elif value is None:
            yield from _undefined(module, statement)
        elif value not in field.values:
            yield error(
                "descriptor", statement, f"{statement.name} must be {describe(field.values)}, got {value}"
            )
    for name, field in FIELDS.items():
        is_on_target = not field.on or target.name in field.on
        if field.is_required and is_on_target and name not in descriptor.statements:
            message = f"the descriptor of {descriptor.name} needs {PREFIX}{name}"
            yield error("descriptor", descriptor.statement, message)


def _undefined(module: Module, statement: Directive) -> Iterator[Diagnostic]:
    """A field may wait for an address, such as the size of the code, but not for a name that never comes."""
    for item in compile_expression(statement.operands[0].text):
        if isinstance(item, str) and (missing := undefined_behind(module, statement, item)):
            yield error("undeclared", statement, f"there is no symbol {missing}")


def _registers(descriptor: Descriptor, target: Target) -> Iterator[Diagnostic]:
    values, statements = descriptor.values, descriptor.statements
    vgprs, sgprs = values.get("next_free_vgpr"), values.get("next_free_sgpr", 0)
    most = binder(target).files.count("s")
    # RDNA gives every wave all its SGPRs, whatever it asks for.
    if target.name in CDNA and sgprs > most:
        message = f"{target} has {most} SGPRs, and the descriptor asks for {sgprs}"
        yield error("descriptor", statements["next_free_sgpr"], message)
    if vgprs is None:
        return
    if values.get("accum_offset", 0) > (allocated := rounded_up(max(vgprs, 1), ACCUMULATOR_STEP)):
        message = f"AGPRs can't start at {values['accum_offset']}: only {allocated} registers are allocated"
        cure = ".amdhsa_next_free_vgpr counts the AGPRs too"
        yield error(
            "descriptor", statements["accum_offset"], message, cure, related=[statements["next_free_vgpr"]]
        )
    if shared := values.get("shared_vgpr_count"):
        if values.get("wavefront_size32"):
            yield error("descriptor", statements["shared_vgpr_count"], "only wave64 can share VGPRs")
        elif 2 * shared + max(vgprs - 1, 0) // 4 > _SHARED_VGPR_LIMIT:
            yield error(
                "descriptor", statements["shared_vgpr_count"], "with the shared VGPRs, there are too many"
            )


def _user_sgprs(descriptor: Descriptor) -> Iterator[Diagnostic]:
    values, statements = descriptor.values, descriptor.statements
    needed = sum(FIELDS[name].user_sgprs * value for name, value in values.items())
    if values.get("user_sgpr_count", needed) < needed:
        message = f"the fields that are enabled take {needed} user SGPRs, not {values['user_sgpr_count']}"
        yield error(
            "descriptor", statements["user_sgpr_count"], message, f"raise it to {needed}, or remove it"
        )
    elif needed > _MOST_USER_SGPRS:
        message = f"{descriptor.name} enables {needed} user SGPRs, and the hardware fills {_MOST_USER_SGPRS}"
        yield error("descriptor", descriptor.statement, message)
    length = values.get("user_sgpr_kernarg_preload_length", 0)
    end = 4 * (values.get("user_sgpr_kernarg_preload_offset", 0) + length)
    if length and 0 < values.get("kernarg_size", 0) < end:
        message = f"this preloads up to byte {end} of arguments that have {values['kernarg_size']}"
        blamed = statements["user_sgpr_kernarg_preload_length"]
        yield error("descriptor", blamed, message, related=[statements["kernarg_size"]])


def _against_target(module: Module, descriptor: Descriptor, target: Target) -> Iterator[Diagnostic]:
    values, statements = descriptor.values, descriptor.statements
    if (size := values.get("group_segment_fixed_size", 0)) > target.shared_bytes:
        message = (
            f"{descriptor.name} asks for {size:,} bytes of LDS, and {target} has {target.shared_bytes:,}"
        )
        yield error("limit", statements["group_segment_fixed_size"], message)
    named = structure.target_id(module)
    may_replay = target.name in CDNA and not (named and named.xnack is False)
    if values.get("reserve_xnack_mask", may_replay) != may_replay:
        message = f".amdhsa_reserve_xnack_mask must be {may_replay:d} for {named or target}"
        yield error("descriptor", statements["reserve_xnack_mask"], message, "remove it")
