"""The fields of a kernel descriptor: the values that each takes, and the targets that have it."""

from __future__ import annotations

from typing import NamedTuple

CDNA = ("gfx90a", "gfx942", "gfx950")
"""The targets whose VGPRs and AGPRs share one file."""

_RDNA = ("gfx1100",)
_WITH_OWN_SCRATCH = ("gfx942", "gfx950", "gfx1100")
_WITHOUT_OWN_SCRATCH = ("gfx90a",)

_BIT = range(2)
_BYTES = range(1 << 32)
_EXCEPTIONS = ("fp_denorm_src", "int_div_zero")
_IEEE_EXCEPTIONS = ("invalid_op", "div_zero", "overflow", "underflow", "inexact")


class Field(NamedTuple):
    """A field that the targets `on` have, or all. Each 1 in its value takes so many `user_sgprs`."""

    values: range
    on: tuple[str, ...] = ()
    is_required: bool = False
    user_sgprs: int = 0


FIELDS = {
    "group_segment_fixed_size": Field(_BYTES),
    "private_segment_fixed_size": Field(_BYTES),
    "kernarg_size": Field(_BYTES),
    "user_sgpr_count": Field(range(32)),
    "user_sgpr_private_segment_buffer": Field(_BIT, _WITHOUT_OWN_SCRATCH, user_sgprs=4),
    "user_sgpr_dispatch_ptr": Field(_BIT, user_sgprs=2),
    "user_sgpr_queue_ptr": Field(_BIT, user_sgprs=2),
    "user_sgpr_kernarg_segment_ptr": Field(_BIT, user_sgprs=2),
    "user_sgpr_dispatch_id": Field(_BIT, user_sgprs=2),
    "user_sgpr_flat_scratch_init": Field(_BIT, _WITHOUT_OWN_SCRATCH, user_sgprs=2),
    "user_sgpr_private_segment_size": Field(_BIT, user_sgprs=1),
    "user_sgpr_kernarg_preload_length": Field(range(17), CDNA, user_sgprs=1),
    "user_sgpr_kernarg_preload_offset": Field(range(512), CDNA),
    "system_sgpr_private_segment_wavefront_offset": Field(_BIT, _WITHOUT_OWN_SCRATCH),
    "enable_private_segment": Field(_BIT, _WITH_OWN_SCRATCH),
    **{f"system_sgpr_workgroup_{part}": Field(_BIT) for part in ("id_x", "id_y", "id_z", "info")},
    "system_vgpr_workitem_id": Field(range(4)),
    "next_free_vgpr": Field(range(513), is_required=True),
    "next_free_sgpr": Field(_BYTES, is_required=True),
    "accum_offset": Field(range(4, 257, 4), CDNA, is_required=True),
    "shared_vgpr_count": Field(range(16), _RDNA),
    "reserve_vcc": Field(_BIT),
    "reserve_flat_scratch": Field(_BIT, _WITHOUT_OWN_SCRATCH),
    "reserve_xnack_mask": Field(_BIT),
    "uses_dynamic_stack": Field(_BIT),
    **{
        f"float_{mode}_mode_{bits}": Field(range(4))
        for mode in ("round", "denorm")
        for bits in ("32", "16_64")
    },
    **{name: Field(_BIT) for name in ("dx10_clamp", "ieee_mode", "fp16_overflow")},
    "tg_split": Field(_BIT, CDNA),
    **{name: Field(_BIT, _RDNA) for name in ("wavefront_size32", "workgroup_processor_mode")},
    **{name: Field(_BIT, _RDNA) for name in ("memory_ordered", "forward_progress")},
    "inst_pref_size": Field(range(64), _RDNA),
    **{f"exception_{name}": Field(_BIT) for name in _EXCEPTIONS},
    **{f"exception_fp_ieee_{name}": Field(_BIT) for name in _IEEE_EXCEPTIONS},
}
"""By name, without `.amdhsa_`."""
