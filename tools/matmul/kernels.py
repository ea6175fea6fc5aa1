"""Builds a kernel in one process for another to load."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from asmgen import Device
from asmgen.ir import Binary, Signature
from asmgen.kernels.gemm.hopper import NAME, Gemm
from asmgen.runtime import LoadedKernel


class Built(NamedTuple):
    """As much of a module as a back end needs. A whole one would take longer to send than to build."""

    binary: Binary
    signatures: Mapping[str, Signature]

    def assemble(self, target: object, *, options: Sequence[str] = ()) -> Binary:
        return self.binary

    def load(self, device: Device) -> LoadedKernel:
        module: Any = self
        entries, _ = device.backend.load(module, ())
        return LoadedKernel(device, self.signatures[NAME], entries[NAME])


def build(gemm: Gemm) -> Built:
    module = gemm.module("sm_90a")
    return Built(replace(module.assemble("sm_90a"), diagnostics=()), dict(module.signatures))
