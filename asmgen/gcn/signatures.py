"""How a kernel is launched, going by its metadata."""

from __future__ import annotations

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.errors import SourceError
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.metadata import Table, metadata
from asmgen.ir import Function, Parameter, Signature, Statement

_OPENCL_TYPES = {
    "char": "s8",
    "short": "s16",
    "int": "s32",
    "long": "s64",
    "uchar": "u8",
    "ushort": "u16",
    "uint": "u32",
    "ulong": "u64",
    "half": "f16",
    "float": "f32",
    "double": "f64",
}
_VALUE_TYPES = {
    **{f"i{bits}": f"s{bits}" for bits in (8, 16, 32, 64)},
    **{name: name for name in ("u8", "u16", "u32", "u64", "f16", "f32", "f64")},
}


def signature(function: Function) -> Signature:
    """The arguments of the kernel `function` with their offsets, and the blocks that it allows.

    A value whose type the metadata does not give is untyped bits. A `hidden` parameter is named by its
    kind, as in `hidden_block_count_x`.
    """
    found = metadata(function.module)
    entry = found.kernels.get(function.name) if found else None
    label = function.statements[0]
    if entry is None:
        descriptor = descriptors(function.module).get(function.name)
        if descriptor and not descriptor.values.get("user_sgpr_kernarg_segment_ptr"):
            return Signature(function.name, (), argument_bytes=0)
        raise _fault(label, f"no .amdgpu_metadata says what arguments {function.name} takes")
    arguments = entry.get(".args") or []
    if not isinstance(arguments, list) or not all(isinstance(argument, Table) for argument in arguments):
        raise _fault(entry.statements[".args"], ".args must be a list of mappings")
    explicit: list[Parameter] = []
    hidden: list[Parameter] = []
    for index, argument in enumerate(arguments):
        is_hidden = str(argument.get(".value_kind")).startswith("hidden_")
        name = argument[".value_kind"] if is_hidden else str(argument.get(".name", f"arg{index}"))
        (hidden if is_hidden else explicit).append(_parameter(name, argument, entry.statements[".args"]))
    block = None
    match entry.get(".reqd_workgroup_size"):
        case [int(x), int(y), int(z)] if x and y and z:
            block = x, y, z
    return Signature(
        function.name,
        tuple(explicit),
        block=block,
        max_threads=_count(entry, ".max_flat_workgroup_size", label),
        hidden=tuple(hidden),
        argument_bytes=_count(entry, ".kernarg_segment_size", label),
    )


def _parameter(name: str, argument: Table, where: Statement) -> Parameter:
    size, offset = _count(argument, ".size", where), _count(argument, ".offset", where)
    if size is None or offset is None:
        line = next(iter(argument.statements.values()), where)
        raise _fault(line, f"the argument {name} needs both .size and .offset")
    dtype = _dtype(argument)
    if argument.get(".value_kind") == "global_buffer" and size == 8:
        access = argument.get(".actual_access"), argument.get(".access")
        return Parameter(name, "pointer", size, dtype, readonly="read_only" in access, offset=offset)
    if argument.get(".value_kind") == "dynamic_shared_pointer":
        dtype = as_dtype("u32")
    if dtype is None or dtype.size != size:
        dtype = as_dtype(f"b{8 * size}") if size in (1, 2, 4, 8) else None
    return Parameter(name, "scalar" if dtype else "bytes", size, dtype, offset=offset)


def _dtype(argument: Table) -> DType | None:
    name = _OPENCL_TYPES.get(str(argument.get(".type_name")).removesuffix("*"))
    # Hand-written files give a buffer any `.value_type`, since nothing reads it.
    if name is None and argument.get(".value_kind") == "by_value":
        name = _VALUE_TYPES.get(str(argument.get(".value_type")))
    return as_dtype(name) if name else None


def _count(table: Table, key: str, where: Statement) -> int | None:
    value = table.get(key)
    if value is None or (type(value) is int and value >= 0):
        return value
    raise _fault(table.statements.get(key, where), f"{key} must be a whole number, not {value!r}")


def _fault(statement: Statement, message: str) -> SourceError:
    return SourceError(Diagnostic("error", "metadata", message, statement.location, quote=str(statement)))
