"""Gets a module onto a GPU: as ptxas's cubin where that works, else as PTX for the driver to assemble."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from cuda.bindings import driver as cu

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AssemblyError, ToolError
from asmgen.core.targets import Target
from asmgen.ir import Binary, Module
from asmgen.ir.listing import Listing
from asmgen.runtime.cuda.driver import Context, failure

_UNREADABLE_CUBIN = {
    "CUDA_ERROR_INVALID_IMAGE",
    "CUDA_ERROR_INVALID_SOURCE",
    "CUDA_ERROR_NO_BINARY_FOR_GPU",
    "CUDA_ERROR_NOT_SUPPORTED",
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
}
_LOG_BYTES = 1 << 16
_LOGGED_ERROR = re.compile(
    r"^(?:ptxas )?(?:.*?, line (\d+); )?(?:error|fatal) *: (?!Ptx assembly aborted)(.*)", re.M
)


def load_module(
    context: Context, module: Module, target: Target, options: Sequence[str]
) -> tuple[Any, Binary]:
    """The driver's handle for `module`, and what was loaded."""
    try:
        binary = module.assemble(target, options=options)
    except ToolError as error:
        reason = str(error)
    else:
        with context.beside_capture():
            status, handle = cu.cuModuleLoadData(binary.image)
        if not status:
            return handle, binary
        if status.name not in _UNREADABLE_CUBIN:
            raise failure(status, "loading the module")
        reason = (
            f"the driver can't load what this ptxas makes ({status.name}); name an older one in ASMGEN_PTXAS"
        )
    listing = Listing(module)
    ignored = f"the driver assembled the module, and so without the options {' '.join(options)}"
    warnings = (Diagnostic("warning", "options-ignored", ignored, notes=(reason,)),) if options else ()
    return _load_text(context, listing), Binary(listing.text, target, {}, warnings)


def _load_text(context: Context, listing: Listing) -> Any:
    log = bytearray(_LOG_BYTES)
    names = [cu.CUjit_option.CU_JIT_ERROR_LOG_BUFFER, cu.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
    with context.beside_capture():
        status, handle = cu.cuModuleLoadDataEx(listing.text + b"\0", len(names), names, [log, len(log)])
    if not status:
        return handle
    errors = [
        listing.diagnostic("error", "ptxas", message, listing.statement_at(int(line)) if line else None)
        for line, message in _LOGGED_ERROR.findall(log.partition(b"\0")[0].decode(errors="replace"))
    ]
    raise AssemblyError(*errors) if errors else failure(status, "assembling the module in the driver")
