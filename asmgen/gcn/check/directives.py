"""Directives outside kernel descriptors: whether llvm-mc knows each."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.spelling import did_you_mean
from asmgen.core.targets import Target
from asmgen.gcn.check.fields import FIELDS
from asmgen.gcn.check.findings import error, finding
from asmgen.ir import Directive, Module

_WORDS = """
    set equ equiv lto_discard lto_set_conditional symver weakref
    globl global extern weak local hidden protected internal type size comm common lcomm memtag
    text data bss rodata tdata tbss section pushsection popsection previous subsection
    byte short value 2byte long int 4byte quad 8byte octa single float double ascii asciz string base64
    sleb128 uleb128 zero space skip fill org incbin reloc
    align align32 balign balignw balignl p2align p2alignw p2alignl
    ident version file line loc loc_label addrsig addrsig_sym cg_profile pseudoprobe
    print warning altmacro noaltmacro macros_on macros_off end
    amdgcn_target amdhsa_code_object_version amdhsa_kernel amdgpu_metadata end_amdgpu_metadata amdgpu_lds
"""
DIRECTIVES = frozenset(f".{word}" for word in _WORDS.split())
"""Those that are left once macros are expanded, but for the groups in `_FAMILIES`."""

_FAMILIES = (".cfi_", ".cv_", ".dc.", ".dcb.", ".ds.")
_BEFORE_VERSION_3 = (".hsa_code_object", ".amd_kernel_code_t", ".amdgpu_hsa_", ".amd_amdgpu_", ".hsatext")
_PREPROCESSOR = re.compile(r"[ \t]*#(define|undef|include|if|ifdef|ifndef)[ \t]+\S")


def check_directives(module: Module, target: Target) -> Iterator[Diagnostic]:
    yield from _check_preprocessed(module)
    is_in_descriptor = False
    for statement in module.expanded:
        if isinstance(statement, Directive):
            if is_in_descriptor:
                is_in_descriptor = statement.name != ".end_amdhsa_kernel"
            elif fault := _fault(statement.name.lower()):
                yield error("directive", statement, *fault)
            else:
                is_in_descriptor = statement.name == ".amdhsa_kernel"


def _check_preprocessed(module: Module) -> Iterator[Diagnostic]:
    """A compiler runs the C preprocessor on a .S file. Without it, both arms of an #if are assembled."""
    for statement in module.statements:
        if "#" in statement.gaps[0] and (line := _PREPROCESSOR.match(statement.gaps[0])):
            message = f"#{line[1]} is for the C preprocessor, and llvm-mc takes it for a comment"
            cure = "run the preprocessor first: cpp -P -x assembler-with-cpp FILE"
            yield finding("warning", "preprocessor", statement, message, cure)
            return


@functools.lru_cache(maxsize=256)
def _fault(name: str) -> tuple[str, ...]:
    """The message and the notes about a directive that can't stand outside a descriptor."""
    if name in DIRECTIVES or f"{name}.".startswith(_FAMILIES):
        return ()
    if name.removeprefix(".amdhsa_") in FIELDS or name == ".end_amdhsa_kernel":
        return (f"{name} belongs after an .amdhsa_kernel",)
    if name.startswith(_BEFORE_VERSION_3):
        cure = "describe the kernel with .amdhsa_kernel and .amdgpu_metadata"
        return f"{name} is of code object version 2, which LLVM no longer makes", cure
    return (f"there is no directive or macro {name}{did_you_mean(name, DIRECTIVES)}",)
