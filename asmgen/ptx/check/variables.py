"""The rules for declaring a register, a variable or a parameter."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Literal

from asmgen.core.dtypes import find_dtype
from asmgen.core.spelling import did_you_mean, one_of
from asmgen.core.targets import Version
from asmgen.ir import Composite, Statement
from asmgen.ptx.check.findings import Findings, since
from asmgen.ptx.nodes import HANDLES, Variable
from asmgen.spec import Gate

Site = Literal["module", "body", "entry", "func", "callprototype"]
"""Where a variable is declared: in the module, in a function's body, or in a header of that kind."""

LINKAGES = ("extern", "visible", "weak", "common")

_TYPES = (
    *[f"{family}{bits}" for family in "bus" for bits in (8, 16, 32, 64)],
    "b128",
    "f16",
    "f16x2",
    "f32",
    "f64",
)
_WIDEST_VECTOR = 16
_ABI_SINCE = Version(3, 0)
_FEATURES = {
    "b128": since("8.3", "sm_70"),
    "f16x2": since("4.2", "sm_53"),
    "weak": since("3.1"),
    "common": since("5.0", "sm_20"),
    "managed": since("4.0", "sm_30"),
    "unified": since("8.0", "sm_90"),
    "ptr": since("2.2"),
    "tex": Gate(dropped=Version(1, 5)),
}

_Fault = tuple[str, str]


def element_size(variable: Variable) -> int:
    """The bytes in one element, which is a whole vector if the type is one."""
    dtype = find_dtype("u64" if variable.type in HANDLES else variable.type)
    return (dtype.size if dtype else 1) * variable.vector


def size_of(variable: Variable) -> int:
    """The bytes that one name takes. An open length is that of the initialiser, or else zero."""
    given = len(variable.initializer.items) if isinstance(variable.initializer, Composite) else 0
    return element_size(variable) * math.prod(length or given for length in variable.dimensions)


def alignment_of(variable: Variable) -> int:
    return variable.align or element_size(variable)


def is_open(variable: Variable) -> bool:
    """Whether it is an array whose length is left out."""
    return bool(variable.dimensions) and not variable.dimensions[0]


def spell_type(variable: Variable) -> str:
    """As in `.v2 .f32` or `.b8[16]`."""
    vector = f".v{variable.vector} " if variable.vector > 1 else ""
    return f"{vector}.{variable.type}" + "".join(f"[{length or ''}]" for length in variable.dimensions)


def check_variable(
    variable: Variable, statement: Statement, site: Site, options: frozenset[str], findings: Findings
) -> None:
    """Report the first rule that `variable` breaks, and what it needs of the version and target."""
    rules = (
        _space_faults(variable, site, findings.version),
        _type_faults(variable, site, options),
        _size_faults(variable, site),
        _qualifier_faults(variable, site),
    )
    if fault := next((fault for rule in rules for fault in rule), None):
        findings.error("declaration", statement, *fault, part=variable.name)
    for word in (variable.type, variable.space, *variable.attributes):
        if word in _FEATURES:
            findings.need(_FEATURES[word], f".{word}", statement, f".{word}")


def _space_faults(variable: Variable, site: Site, version: Version | None) -> Iterator[_Fault]:
    name, space = variable.name, variable.space
    if space == "sreg":
        yield f"{name} can't be declared in .sreg", "the special registers are there already"
    if site == "entry" and space != "param":
        yield f"the kernel's parameter {name} is in .{space}", "declare it in .param"
    if site in ("func", "callprototype") and space not in ("param", "reg"):
        yield f"the parameter {name} is in .{space}", "declare it in .param or .reg"
    has_abi = version is None or version >= _ABI_SINCE
    if site == "module" and (space == "param" or (space in ("reg", "local") and has_abi)):
        yield f"{name} is in .{space}, but outside any function", "move it into the function that uses it"
    if name == "_" and site != "callprototype":
        yield "_ is the sink, and can't be declared", "choose another name"


def _type_faults(variable: Variable, site: Site, options: frozenset[str]) -> Iterator[_Fault]:
    name, type, space = variable.name, variable.type, variable.space
    if type == "pred":
        if space != "reg" or variable.vector > 1:
            yield f"the predicate {name} must be a scalar register", "use .reg .pred, or else an integer type"
    elif type in HANDLES:
        if (site, space) not in (("module", "global"), ("entry", "param")):
            yield (
                f"the .{type} {name} can't be declared here",
                "make it a kernel's .param or a module's .global",
            )
        if type == "samplerref" and "texmode_independent" not in options:
            yield (
                f"the sampler {name} needs independent texture mode",
                "add texmode_independent to the .target",
            )
    elif type not in _TYPES:
        if dtype := find_dtype(type):
            yield f".{type} is a type for instructions only", f"declare {name} as .b{max(dtype.bits, 8)}"
        yield (
            f"there is no type .{type}{did_you_mean(f'.{type}', [f'.{t}' for t in _TYPES])}",
            (f"the types are {one_of((f'.{t}' for t in (*_TYPES, 'pred')), 20)}"),
        )
    if variable.vector > 4 or (variable.vector > 1 and element_size(variable) > _WIDEST_VECTOR):
        yield f"{name} is too wide a vector", "a vector has 2 or 4 elements and at most 128 bits"
    if space == "param" and not variable.dimensions and (variable.vector > 1 or type == "f16x2"):
        size = element_size(variable)
        yield (
            f"a parameter can't be of type {spell_type(variable)}",
            f"use .param .align {size} .b8 {name}[{size}]",
        )


def _size_faults(variable: Variable, site: Site) -> Iterator[_Fault]:
    name = variable.name
    if variable.dimensions and variable.space == "reg":
        yield f"the register {name} can't be an array", f"declare a run, as {name}<4>, or use .local"
    if not all(variable.dimensions[1:]):
        yield f"{name} leaves out a length other than its first", "give each later dimension a length"
    may_be_open = site in ("func", "callprototype") or "extern" in variable.attributes
    if is_open(variable) and not size_of(variable) and not may_be_open:
        cure = (
            "dynamic shared memory is declared .extern" if variable.space == "shared" else f"write {name}[16]"
        )
        yield f"the array {name} has no length", cure
    if variable.count is not None and (site not in ("module", "body") or variable.initializer):
        yield (
            f"the run {name}<{variable.count}> can't be a parameter or have a value",
            "declare each name alone",
        )


def _qualifier_faults(variable: Variable, site: Site) -> Iterator[_Fault]:
    name, attributes = variable.name, variable.attributes
    pointee = attributes[attributes.index("ptr") + 1 :] if "ptr" in attributes else ()
    alignments = [int(word.split()[1]) for word in pointee if word.startswith("align ")]
    for alignment in (*alignments, variable.align):
        if alignment is not None and alignment.bit_count() != 1:
            yield f"the alignment of {name} is {alignment}", "an alignment is a power of two"
    if any(number and number >> 32 for number in (*alignments, variable.align, variable.count)):
        yield f"the count or alignment of {name} does not fit in 32 bits", "make it smaller"
    if "ptr" in attributes and site != "entry":
        yield f"{name} has .ptr, which is only for a kernel's parameters", "remove it"
    if {"param", "reg", "sreg", "tex"}.intersection(pointee):
        yield f"{name} can't point into .{pointee[0]}", "use .global, .shared, .const or .local"
    for word in attributes[: len(attributes) - len(pointee)]:
        if word in LINKAGES and site != "module":
            yield f"{name} is .{word}, but inside a function", "move it out of the function"
        if word in ("common", "managed", "unified") and variable.space != "global":
            yield f"{name} is .{word}, but in .{variable.space}", "only a .global variable can be that"
        if word not in (*LINKAGES, "ptr", "managed", "unified"):
            yield f"there is no attribute .{word}", "the attributes are .managed and .unified"
