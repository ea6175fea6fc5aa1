"""What a module's kernels ask of the hardware."""

from __future__ import annotations

from asmgen.core.targets import MOST_THREADS, Target
from asmgen.gcn.descriptors import Descriptor, descriptors
from asmgen.gcn.metadata import Table, metadata
from asmgen.gcn.passes.machine import Machine, Usage
from asmgen.gcn.reports.occupancy import SIMDS
from asmgen.gcn.structure import wave_size
from asmgen.ir import Module, Resources


def declared_resources(module: Module, target: Target | None = None) -> dict[str, Resources]:
    """What each kernel's descriptor asks for. Only the metadata tells of spills."""
    found = metadata(module)
    target = target or module.target
    resources = {}
    for name, descriptor in descriptors(module).items():
        entry = found.kernels.get(name, Table()) if found else Table()
        counts = {key: value for key, value in entry.items() if isinstance(value, int)}
        values = descriptor.values
        spilled = 4 * counts.get(".vgpr_spill_count", 0)
        registers = values.get("next_free_vgpr", counts.get(".vgpr_count", 0))
        resources[name] = Resources(
            registers=registers,
            shared=values.get("group_segment_fixed_size", counts.get(".group_segment_fixed_size", 0)),
            stack=values.get("private_segment_fixed_size", counts.get(".private_segment_fixed_size", 0)),
            spill_stores=spilled,
            spill_loads=spilled,
            scalar_registers=values.get("next_free_sgpr", counts.get(".sgpr_count", 0)),
            max_threads=_largest_group(module, descriptor, target, registers) if target else None,
        )
    return resources


def _largest_group(module: Module, descriptor: Descriptor, target: Target, registers: int) -> int:
    """A work-group's waves must all be resident, and HIP takes the metadata's word that they can be."""
    lanes = wave_size(module, descriptor.name) or target.lanes
    # Outside that mode, a work-group has one of RDNA's two compute units.
    simds = SIMDS if descriptor.values.get("workgroup_processor_mode", 1) else SIMDS // 2
    return min(Machine(target, lanes).occupancy(Usage(registers)) * simds * lanes, MOST_THREADS)
