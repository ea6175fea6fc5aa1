"""The text around a kernel's code that makes it a code object: its symbol, descriptor and metadata."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from asmgen.gcn.dsl.stream import INDENT, Stream
from asmgen.gcn.passes import Usage
from asmgen.ir import Parameter, Signature

_TYPE_NAMES = {"s8": "char", "s16": "short", "s32": "int", "s64": "long", "f16": "half", "f32": "float"}
_TYPE_NAMES |= {"u8": "uchar", "u16": "ushort", "u32": "uint", "u64": "ulong", "f64": "double"}
_KEEP_DENORMALS = 3


class _Generation(NamedTuple):
    """`special_sgprs` are those of vcc and its like, which come out of a wave's share.

    The instruction cache reads past the end of the code, which `padding` fills with harmless words.
    """

    special_sgprs: int
    padding: tuple[str, ...]


_CDNA = _Generation(6, (".p2alignl 6, 0xbf800000", f"{INDENT}.fill 256, 4, 0xbf800000"))
_RDNA = _Generation(2, (".p2alignl 7, 0xbf9f0000", f"{INDENT}.fill 96, 4, 0xbf9f0000"))


def register_fields(builder: Stream, usage: Usage) -> dict[str, int]:
    """The part of the descriptor that says what registers a wave has, and in which modes it runs."""
    fields = {"next_free_vgpr": max(usage.vector, 1), "next_free_sgpr": usage.sgprs}
    if builder.is_rdna:
        fields["wavefront_size32"] = int(builder.wave == 32)
    else:
        fields["accum_offset"] = usage.accum_offset
    return fields | {"float_denorm_mode_32": _KEEP_DENORMALS}


def heading(builder: Stream, name: str) -> str:
    target = f'.amdgcn_target "{builder.target_id.triple}--{builder.target_id}"'
    lines = [target, ".amdhsa_code_object_version 5", ".text", f".protected {name}", f".globl {name}"]
    return _lines(*lines, ".p2align 8", f".type {name}, @function") + f"{name}:\n"


def ending(builder: Stream, signature: Signature, fields: Mapping[str, int], agprs: int = 0) -> str:
    name, generation = signature.name, _RDNA if builder.is_rdna else _CDNA
    end = f"{builder.body.prefix}_end"
    closing = _lines(f".size {name}, {end}-{name}", *generation.padding)
    section = _lines('.section .rodata, "a", @progbits', ".p2align 6")
    kernel = "\n".join(_kernel_entry(builder, signature, fields, agprs, generation))
    metadata = [
        "---",
        "amdhsa.kernels:",
        f"  - {textwrap.indent(kernel, INDENT).lstrip()}",
        f"amdhsa.target: {builder.target_id.triple}--{builder.target_id}",
        "amdhsa.version: [1, 2]",
        "...",
    ]
    return f"{end}:\n{closing}\n{section}{descriptor_text(name, fields)}\n" + _lines(
        ".amdgpu_metadata", *metadata, ".end_amdgpu_metadata"
    )


def descriptor_text(name: str, fields: Mapping[str, int | str]) -> str:
    lines = [
        f"{INDENT}.amdhsa_{field} {int(value) if isinstance(value, bool) else value}"
        for field, value in fields.items()
    ]
    return _lines(f".amdhsa_kernel {name}", *lines, ".end_amdhsa_kernel")


def _kernel_entry(
    builder: Stream, signature: Signature, fields: Mapping[str, int], agprs: int, generation: _Generation
) -> Iterator[str]:
    entry = {
        "name": json.dumps(signature.name),
        "symbol": json.dumps(f"{signature.name}.kd"),
        "kernarg_segment_size": signature.argument_bytes,
        "kernarg_segment_align": 8,
        "group_segment_fixed_size": fields.get("group_segment_fixed_size", 0),
        "private_segment_fixed_size": fields.get("private_segment_fixed_size", 0),
        "wavefront_size": builder.wave,
        "sgpr_count": fields.get("next_free_sgpr", 0) + generation.special_sgprs,
        "vgpr_count": fields.get("next_free_vgpr", 0),
        "agpr_count": None if builder.is_rdna else agprs,
        "max_flat_workgroup_size": signature.max_threads,
        "reqd_workgroup_size": signature.block and list(signature.block),
    }
    yield from (f".{key}: {value}" for key, value in entry.items() if value is not None)
    if signature.parameters or signature.hidden:
        yield ".args:"
    for parameter in signature.parameters:
        yield f"  - {{ .name: {json.dumps(parameter.name)}, {_place(parameter)}, {_kind(parameter)} }}"
    for parameter in signature.hidden:
        yield f"  - {{ {_place(parameter)}, .value_kind: {parameter.name} }}"


def _place(parameter: Parameter) -> str:
    return f".offset: {parameter.offset}, .size: {parameter.size}"


def _kind(parameter: Parameter) -> str:
    is_pointer, name = parameter.kind == "pointer", _TYPE_NAMES.get(str(parameter.dtype))
    kind = "global_buffer, .address_space: global" if is_pointer else "by_value"
    return f".value_kind: {kind}" + (f", .type_name: '{name}{'*' * is_pointer}'" if name else "")


def _lines(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)
