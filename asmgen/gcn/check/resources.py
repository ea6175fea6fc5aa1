"""Each kernel's descriptor against the registers, LDS and scratch memory that its code uses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.numbers import rounded_up
from asmgen.core.targets import Target
from asmgen.gcn.binding import Bound, bind_module, binder
from asmgen.gcn.check.fields import CDNA, FIELDS
from asmgen.gcn.check.findings import error, finding
from asmgen.gcn.check.usage import NamedRegisters, kernel_usage
from asmgen.gcn.descriptors import ACCUMULATOR_STEP, Descriptor, descriptors
from asmgen.ir import Instruction, Module

_SCRATCH_SWITCHES = ("enable_private_segment", "system_sgpr_private_segment_wavefront_offset")
"""The names that the targets have for the bit without which a wave is given no scratch memory."""


def check_resources(module: Module, target: Target) -> Iterator[Diagnostic]:
    bindings = bind_module(module, target, strict=False)
    for name, descriptor in descriptors(module).items():
        if usage := kernel_usage(module).get(name):
            usage = _within_range(usage, target)
            code = {each: bindings[each] for each in usage.instructions if each in bindings}
            yield from _vector_registers(descriptor, usage)
            if target.name in CDNA:
                yield from _scalar_registers(descriptor, usage, code)
            yield from _lds(descriptor, code)
            yield from _scratch(descriptor, code, target)


def _within_range(usage: NamedRegisters, target: Target) -> NamedRegisters:
    """`usage` without the registers that the target lacks, for which no descriptor could be the cure."""
    files = binder(target).files
    peaks = {
        file: [peak for peak in peaks if peak[1] < files.count(file)] for file, peaks in usage.peaks.items()
    }
    return usage._replace(peaks=peaks)


def _vector_registers(descriptor: Descriptor, usage: NamedRegisters) -> Iterator[Diagnostic]:
    declared = descriptor.values.get("next_free_vgpr")
    if declared is None:
        return
    total_line, offset_line = (descriptor.statements.get(name) for name in ("next_free_vgpr", "accum_offset"))
    offset = descriptor.values.get("accum_offset")
    # A VGPR past the offset is an AGPR by another name. That does no harm in code that names no AGPR.
    least_offset = max(offset or 0, rounded_up(usage.count("v"), ACCUMULATOR_STEP)) if usage.count("a") else 0
    least_total = least_offset + usage.count("a") if usage.count("a") else usage.count("v")
    cures = [f"raise .amdhsa_next_free_vgpr to {least_total}"] if least_total > declared else []
    if offset is not None and least_offset > offset:
        cures.append(f"raise .amdhsa_accum_offset to {least_offset}")

    if use := usage.first_beyond("v", min(declared, offset) if offset and least_offset else declared):
        instruction, number = use
        limit = f"has {declared} VGPRs" if number >= declared else f"has its AGPRs from register {offset} on"
        message = f"this uses v{number}, but the descriptor of {descriptor.name} {limit}"
        yield error("descriptor", instruction, message, *cures, related=[total_line, offset_line])
    elif offset is not None and (use := usage.first_beyond("a", declared - offset)):
        instruction, number = use
        room = f"leaves room for {max(declared - offset, 0)} AGPRs"
        message = f"this uses a{number}, but the descriptor of {descriptor.name} {room}"
        yield error("descriptor", instruction, message, *cures, related=[total_line, offset_line])


def _scalar_registers(
    descriptor: Descriptor, usage: NamedRegisters, code: Mapping[Instruction, Bound]
) -> Iterator[Diagnostic]:
    declared = descriptor.values.get("next_free_sgpr")
    if declared is not None and (use := usage.first_beyond("s", declared)):
        message = f"this uses s{use[1]}, but the descriptor of {descriptor.name} has {declared} SGPRs"
        cure = f"raise .amdhsa_next_free_sgpr to {usage.count('s')}"
        yield error("descriptor", use[0], message, cure, related=[descriptor.statements["next_free_sgpr"]])
    if descriptor.values.get("reserve_vcc") == 0:
        for instruction, bound in code.items():
            if any(cell.file == "vcc" for cell in bound.writes):
                message = f"this writes vcc, but the descriptor of {descriptor.name} does not reserve it"
                field = descriptor.statements["reserve_vcc"]
                yield error(
                    "descriptor", instruction, message, "set .amdhsa_reserve_vcc to 1", related=[field]
                )
                return


def _lds(descriptor: Descriptor, code: Mapping[Instruction, Bound]) -> Iterator[Diagnostic]:
    """A launch can add LDS, so this only warns, and a kernel that declares none is taken to rely on that."""
    size = descriptor.values.get("group_segment_fixed_size", 0)
    for instruction, bound in code.items() if size else ():
        offset = bound.options.get("offset")
        if bound.format == "ds" and isinstance(offset, int) and offset >= size and _touches(bound, "lds"):
            message = f"offset {offset} is past the {size} bytes of LDS that {descriptor.name} declares"
            cure = "raise .amdhsa_group_segment_fixed_size, unless each launch adds LDS"
            field = descriptor.statements["group_segment_fixed_size"]
            yield finding("warning", "descriptor", instruction, message, cure, related=[field])
            return


def _scratch(
    descriptor: Descriptor, code: Mapping[Instruction, Bound], target: Target
) -> Iterator[Diagnostic]:
    def is_set(name: str) -> bool:
        return name in descriptor.statements and descriptor.values.get(name) != 0

    user = next((instruction for instruction, bound in code.items() if bound.format == "scratch"), None)
    if user is None:
        return
    size = "private_segment_fixed_size"
    switch = next(name for name in _SCRATCH_SWITCHES if target.name in FIELDS[name].on)
    if not is_set(size) and not is_set("uses_dynamic_stack"):
        field, lack, value = size, "asks for none", "the bytes that each lane needs"
    elif not is_set(switch):
        field, lack, value = switch, "does not enable it", "1"
    else:
        return
    message = f"this uses scratch memory, but the descriptor of {descriptor.name} {lack}"
    related = [descriptor.statements.get(field) or descriptor.statement]
    yield error("descriptor", user, message, f"set .amdhsa_{field} to {value}", related=related)


def _touches(bound: Bound, memory: str) -> bool:
    return memory in (*bound.variant.subjects("reads"), *bound.variant.subjects("writes"))
