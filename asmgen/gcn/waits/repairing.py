"""Adds the waits and the hazard padding that a module lacks."""

from __future__ import annotations

from asmgen.core.errors import SourceError, UsageError
from asmgen.gcn.binding import OPAQUE, mismatches
from asmgen.gcn.waits.code import setups_of
from asmgen.gcn.waits.patching import with_padding, with_waits
from asmgen.ir import Module


def repair(module: Module) -> Module:
    """`module` with the missing waits and hazard padding added, and all else byte for byte as it was.

    A macro's body is patched so that every expansion is safe. Raises `SourceError` if an instruction is
    illegal, or if there is no place where a cure can go.
    """
    if not isinstance(module, Module):
        raise UsageError(f"repair takes a module from gcn.parse or asmgen.read, not {type(module).__name__}")
    if module.dialect.name != "gcn":
        raise UsageError("only GCN needs its waits repaired; for PTX, ptxas adds them")
    illegal = {i: mismatch for i, mismatch in mismatches(module).items() if mismatch.code != OPAQUE}
    if illegal:
        raise SourceError(*[mismatch.at(i.location, str(i)) for i, mismatch in illegal.items()])
    assert module.target
    setups = setups_of(module, module.target)
    return with_padding(with_waits(module, setups), setups)
