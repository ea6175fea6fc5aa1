"""The metadata: whether it has what the runtime needs, and agrees with the descriptors, code and target."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import ParseError
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import MOST_THREADS, Target
from asmgen.gcn import structure
from asmgen.gcn.check.findings import error, finding, target_directive
from asmgen.gcn.check.usage import kernel_usage
from asmgen.gcn.descriptors import Descriptor, descriptors
from asmgen.gcn.metadata import Table, metadata
from asmgen.gcn.target_id import TargetId
from asmgen.ir import Module, Statement

_DOCUMENT = {"amdhsa.version": list, "amdhsa.kernels": list}
_SIZES = (".kernarg_segment_size", ".group_segment_fixed_size", ".private_segment_fixed_size")
_COUNTS = (
    ".kernarg_segment_align",
    ".wavefront_size",
    ".sgpr_count",
    ".vgpr_count",
    ".max_flat_workgroup_size",
)
_KERNEL = {".name": str, ".symbol": str, **dict.fromkeys((*_SIZES, *_COUNTS), int)}
_ARGUMENT = {".size": int, ".offset": int, ".value_kind": str}
_NOUNS: dict[type, str] = {list: "a list", str: "a word", int: "a whole number"}

_HIDDEN = """
    none printf_buffer hostcall_buffer heap_v1 default_queue completion_action multigrid_sync_arg
    grid_dims dynamic_lds_size private_base shared_base queue_ptr
"""
_BY_AXIS = ("block_count", "group_size", "remainder", "global_offset")
_VALUE_KINDS = (
    *("by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue"),
    *[f"hidden_{name}" for name in _HIDDEN.split()],
    *[f"hidden_{name}_{axis}" for name in _BY_AXIS for axis in "xyz"],
)


def check_metadata(module: Module, target: Target) -> Iterator[Diagnostic]:
    try:
        found = metadata(module)
    except ParseError as failure:
        yield from failure.diagnostics
        return
    if found is None:
        return
    yield from _lacks(found.document, _DOCUMENT, "the metadata", found.statement)
    yield from _target(module, found.document)
    known = descriptors(module)
    for name, entry in found.kernels.items():
        faults = list(_lacks(entry, _KERNEL, f"the metadata of {name}", found.statement))
        yield from faults or _kernel(module, name, entry, known.get(name), target)
    for name, descriptor in known.items():
        if name not in found.kernels:
            message = f"the metadata has no kernel whose .symbol is {name}.kd, so the runtime won't find it"
            yield finding("warning", "metadata", descriptor.statement, message, related=[found.statement])


def _lacks(table: Table, wanted: Mapping[str, type], subject: str, around: Statement) -> Iterator[Diagnostic]:
    if missing := [key for key in wanted if key not in table]:
        first = next(iter(table.statements.values()), around)
        yield error("metadata", first, f"{subject} needs {one_of(missing).replace(' or ', ' and ')}")
    for key, sort in wanted.items():
        if key in table and type(table[key]) is not sort:
            yield error(
                "metadata", table.statements[key], f"{key} must be {_NOUNS[sort]}, not {table[key]!r}"
            )


def _target(module: Module, document: Table) -> Iterator[Diagnostic]:
    stated, actual = TargetId.parse(str(document.get("amdhsa.target"))), structure.target_id(module)
    if stated and actual and stated.processor != actual.processor:
        message = f"the metadata is for {stated.processor}, but the code is for {actual.processor}"
        yield error(
            "metadata", document.statements["amdhsa.target"], message, related=[target_directive(module)]
        )


def _kernel(
    module: Module, name: str, entry: Table, descriptor: Descriptor | None, target: Target
) -> Iterator[Diagnostic]:
    lines = entry.statements
    yield from _arguments(entry)
    if entry[".max_flat_workgroup_size"] > MOST_THREADS:
        yield error(
            "limit", lines[".max_flat_workgroup_size"], f"a group has at most {MOST_THREADS} work-items"
        )
    if descriptor is None or entry[".symbol"] != f"{name}.kd":
        hint = did_you_mean(f"{name}.kd", [f"{kernel}.kd" for kernel in descriptors(module)])
        yield error(
            "metadata", lines[".symbol"], f"no .amdhsa_kernel makes the symbol {entry['.symbol']}{hint}"
        )
        return
    lanes = 64 if target.lanes == 64 else structure.wave_size(module, name)
    if entry[".wavefront_size"] != lanes:
        message = (
            f"the metadata has waves of {entry['.wavefront_size']} lanes, but {name} runs in waves of {lanes}"
        )
        field = descriptor.statements.get("wavefront_size32")
        yield error("metadata", lines[".wavefront_size"], message, related=[field])
    yield from _sizes(entry, descriptor)
    usage = kernel_usage(module).get(name)
    for file, key in (("v", ".vgpr_count"), ("s", ".sgpr_count")):
        # Too small a descriptor has been reported already, and this number only informs.
        declared = descriptor.values.get(f"next_free_{file}gpr", 0)
        if usage and entry[key] < usage.count(file) <= declared:
            message = f"{key} is {entry[key]}, but {name} uses {file}{usage.count(file) - 1}"
            yield finding("warning", "metadata", lines[key], message)


def _sizes(entry: Table, descriptor: Descriptor) -> Iterator[Diagnostic]:
    for key in _SIZES:
        name = "kernarg_size" if key == ".kernarg_segment_size" else key[1:]
        field = descriptor.statements.get(name)
        value = descriptor.values.get(name) if field else 0
        # A descriptor need not give the size of the arguments.
        if value is not None and value != entry[key] and (value or name != "kernarg_size"):
            message = f"{key} is {entry[key]}, but .amdhsa_{name} is {value}"
            related = [field or descriptor.statement]
            yield error("metadata", entry.statements[key], message, "make the two agree", related=related)


def _arguments(entry: Table) -> Iterator[Diagnostic]:
    listed: Any = entry.get(".args") or []
    if not isinstance(listed, list) or not all(isinstance(argument, Table) for argument in listed):
        yield error("metadata", entry.statements[".args"], ".args must be a list of mappings")
        return
    sound = []
    for argument in listed:
        faults = list(_lacks(argument, _ARGUMENT, "this argument", entry.statements[".args"]))
        yield from faults
        if not faults:
            sound.append(argument)
            yield from _argument(argument, entry)
    for earlier, later in itertools.pairwise(sorted(sound, key=lambda argument: argument[".offset"])):
        if later[".offset"] < earlier[".offset"] + earlier[".size"]:
            message = f"this argument overlaps the {earlier['.size']} bytes at offset {earlier['.offset']}"
            yield error(
                "metadata", later.statements[".offset"], message, related=[earlier.statements[".offset"]]
            )


def _argument(argument: Table, entry: Table) -> Iterator[Diagnostic]:
    if (kind := argument[".value_kind"]) not in _VALUE_KINDS:
        message = f"there is no .value_kind {kind}{did_you_mean(kind, _VALUE_KINDS)}"
        yield error("metadata", argument.statements[".value_kind"], message)
    if (end := argument[".offset"] + argument[".size"]) > entry[".kernarg_segment_size"]:
        message = (
            f"this argument ends at byte {end}, but .kernarg_segment_size is {entry['.kernarg_segment_size']}"
        )
        yield error(
            "metadata",
            argument.statements[".offset"],
            message,
            related=[entry.statements[".kernarg_segment_size"]],
        )
