# Generated from isa/gcn by tools/generate_stubs.py. Run `make stubs` instead of editing it.
#
# Each class narrows the keywords that Op takes.
# mypy: disable-error-code="override"

from collections.abc import Sequence
from typing import Any, TypeAlias

from asmgen.gcn.dsl.calls import Op

_Option: TypeAlias = int | str | Sequence[int | str] | None

class _Op0(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        idxen: _Option = ...,
        nt: _Option = ...,
        offen: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
        scc: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op1(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        glc: _Option = ...,
        idxen: _Option = ...,
        nt: _Option = ...,
        offen: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
        scc: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op2(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        idxen: _Option = ...,
        offen: _Option = ...,
        offset: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op3(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        idxen: _Option = ...,
        nt: _Option = ...,
        offen: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
    ) -> Any: ...

class _Op4(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
    ) -> Any: ...

class _Op5(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        nt: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
    ) -> Any: ...

class _Op6(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        idxen: _Option = ...,
        offen: _Option = ...,
        offset: _Option = ...,
        slc: _Option = ...,
        tfe: _Option = ...,
    ) -> Any: ...

class _Op7(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        idxen: _Option = ...,
        lds: _Option = ...,
        nt: _Option = ...,
        offen: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
        scc: _Option = ...,
        slc: _Option = ...,
        tfe: _Option = ...,
    ) -> Any: ...

class _Op8(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        idxen: _Option = ...,
        nt: _Option = ...,
        offen: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
        scc: _Option = ...,
        slc: _Option = ...,
        tfe: _Option = ...,
    ) -> Any: ...

class _Op9(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        glc: _Option = ...,
        lds: _Option = ...,
        offset: _Option = ...,
        scc: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op10(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        gds: _Option = ...,
        offset: _Option = ...,
    ) -> Any: ...

class _Op11(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        offset: _Option = ...,
    ) -> Any: ...

class _Op12(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        gds: _Option = ...,
        offset0: _Option = ...,
        offset1: _Option = ...,
    ) -> Any: ...

class _Op13(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        nt: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
        scc: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op14(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        nt: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op15(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        glc: _Option = ...,
        nt: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
        scc: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op16(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        offset: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op17(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        nt: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
    ) -> Any: ...

class _Op18(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        lds: _Option = ...,
        nt: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
        scc: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op19(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        glc: _Option = ...,
        offset: _Option = ...,
    ) -> Any: ...

class _Op20(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        glc: _Option = ...,
        offset: _Option = ...,
    ) -> Any: ...

class _Op21(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        instid0: _Option = ...,
        instid1: _Option = ...,
        instskip: _Option = ...,
    ) -> Any: ...

class _Op22(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        expcnt: _Option = ...,
        expcnt_sat: _Option = ...,
        lgkmcnt: _Option = ...,
        lgkmcnt_sat: _Option = ...,
        vmcnt: _Option = ...,
        vmcnt_sat: _Option = ...,
    ) -> Any: ...

class _Op23(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        depctr_hold_cnt: _Option = ...,
        depctr_sa_sdst: _Option = ...,
        depctr_va_sdst: _Option = ...,
        depctr_va_ssrc: _Option = ...,
        depctr_va_vcc: _Option = ...,
        depctr_va_vdst: _Option = ...,
        depctr_vm_vsrc: _Option = ...,
    ) -> Any: ...

class _Op24(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dlc: _Option = ...,
        format: _Option = ...,
        glc: _Option = ...,
        idxen: _Option = ...,
        offen: _Option = ...,
        offset: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op25(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        dfmt: _Option = ...,
        dlc: _Option = ...,
        format: _Option = ...,
        glc: _Option = ...,
        idxen: _Option = ...,
        nfmt: _Option = ...,
        nt: _Option = ...,
        offen: _Option = ...,
        offset: _Option = ...,
        sc0: _Option = ...,
        sc1: _Option = ...,
        scc: _Option = ...,
        slc: _Option = ...,
    ) -> Any: ...

class _Op26(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
    ) -> Any: ...

class _Op27(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
    ) -> Any: ...

class _Op28(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
    ) -> Any: ...

class _Op29(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        fi: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op30(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
    ) -> Any: ...

class _Op31(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op32(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dpp8: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        fi: _Option = ...,
        mul: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op33(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        mul: _Option = ...,
        op_sel: _Option = ...,
    ) -> Any: ...

class _Op34(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        mul: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
    ) -> Any: ...

class _Op35(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op36(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        mul: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
    ) -> Any: ...

class _Op37(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dpp8: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        fi: _Option = ...,
        mul: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op38(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        mul: _Option = ...,
    ) -> Any: ...

class _Op39(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        mul: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
    ) -> Any: ...

class _Op40(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        op_sel: _Option = ...,
    ) -> Any: ...

class _Op41(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
    ) -> Any: ...

class _Op42(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op43(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
    ) -> Any: ...

class _Op44(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        op_sel: _Option = ...,
    ) -> Any: ...

class _Op45(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        fi: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op46(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        fi: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op47(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        src0_sel: _Option = ...,
    ) -> Any: ...

class _Op48(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bitop3: _Option = ...,
        op_sel: _Option = ...,
    ) -> Any: ...

class _Op49(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bitop3: _Option = ...,
    ) -> Any: ...

class _Op50(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dpp8: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        fi: _Option = ...,
        mul: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op51(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        mul: _Option = ...,
        src0_sel: _Option = ...,
    ) -> Any: ...

class _Op52(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dpp8: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        fi: _Option = ...,
        mul: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op53(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        mul: _Option = ...,
        row_mask: _Option = ...,
        row_newbcast: _Option = ...,
    ) -> Any: ...

class _Op54(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        row_mask: _Option = ...,
        row_newbcast: _Option = ...,
    ) -> Any: ...

class _Op55(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
    ) -> Any: ...

class _Op56(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
    ) -> Any: ...

class _Op57(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
    ) -> Any: ...

class _Op58(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
    ) -> Any: ...

class _Op59(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
    ) -> Any: ...

class _Op60(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        mul: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        src0_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op61(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        mul: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        src0_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op62(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        mul: _Option = ...,
        src0_sel: _Option = ...,
    ) -> Any: ...

class _Op63(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        mul: _Option = ...,
        row_mask: _Option = ...,
        row_newbcast: _Option = ...,
        src0_sel: _Option = ...,
    ) -> Any: ...

class _Op64(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        neg_hi: _Option = ...,
        neg_lo: _Option = ...,
        op_sel: _Option = ...,
        op_sel_hi: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
    ) -> Any: ...

class _Op65(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        neg_hi: _Option = ...,
        neg_lo: _Option = ...,
        op_sel: _Option = ...,
        op_sel_hi: _Option = ...,
    ) -> Any: ...

class _Op66(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        mul: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op67(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        mul: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op68(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op69(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        neg_hi: _Option = ...,
        neg_lo: _Option = ...,
    ) -> Any: ...

class _Op70(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        fi: _Option = ...,
        op_sel: _Option = ...,
        op_sel_hi: _Option = ...,
        quad_perm: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
    ) -> Any: ...

class _Op71(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        clamp: _Option = ...,
        op_sel: _Option = ...,
        op_sel_hi: _Option = ...,
    ) -> Any: ...

class _Op72(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        blgp: _Option = ...,
        cbsz: _Option = ...,
    ) -> Any: ...

class _Op73(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        abid: _Option = ...,
        blgp: _Option = ...,
        cbsz: _Option = ...,
    ) -> Any: ...

class _Op74(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        abid: _Option = ...,
        cbsz: _Option = ...,
        neg: _Option = ...,
    ) -> Any: ...

class _Op75(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        abid: _Option = ...,
        blgp: _Option = ...,
        cbsz: _Option = ...,
        neg: _Option = ...,
    ) -> Any: ...

class _Op76(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        op_sel: _Option = ...,
        op_sel_hi: _Option = ...,
    ) -> Any: ...

class _Op77(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        blgp: _Option = ...,
        cbsz: _Option = ...,
        op_sel: _Option = ...,
        op_sel_hi: _Option = ...,
    ) -> Any: ...

class _Op78(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bound_ctrl: _Option = ...,
        fi: _Option = ...,
    ) -> Any: ...

class _Op79(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        div: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        mul: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        src0_sel: _Option = ...,
        src1_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op80(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        src0_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op81(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        bank_mask: _Option = ...,
        bound_ctrl: _Option = ...,
        clamp: _Option = ...,
        dpp8: _Option = ...,
        dst_sel: _Option = ...,
        dst_unused: _Option = ...,
        fi: _Option = ...,
        op_sel: _Option = ...,
        quad_perm: _Option = ...,
        row_bcast: _Option = ...,
        row_half_mirror: _Option = ...,
        row_mask: _Option = ...,
        row_mirror: _Option = ...,
        row_newbcast: _Option = ...,
        row_ror: _Option = ...,
        row_share: _Option = ...,
        row_shl: _Option = ...,
        row_shr: _Option = ...,
        row_xmask: _Option = ...,
        src0_sel: _Option = ...,
        wave_rol: _Option = ...,
        wave_ror: _Option = ...,
        wave_shl: _Option = ...,
        wave_shr: _Option = ...,
    ) -> Any: ...

class _Op82(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        abid: _Option = ...,
        cbsz: _Option = ...,
    ) -> Any: ...

class _Op83(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        neg_hi: _Option = ...,
        neg_lo: _Option = ...,
        op_sel: _Option = ...,
        op_sel_hi: _Option = ...,
    ) -> Any: ...

class _Op84(Op):
    def __call__(
        self,
        *operands: Any,
        out: Any = ...,
        neg_hi: _Option = ...,
        neg_lo: _Option = ...,
    ) -> Any: ...

buffer_atomic_add: _Op0
"""Add to memory, atomically."""
buffer_atomic_add_f32: _Op0
"""Add to a float in memory, atomically."""
buffer_atomic_add_f64: _Op1
"""Add to a double in memory, atomically."""
buffer_atomic_add_u32: _Op2
"""Add to memory, atomically."""
buffer_atomic_add_u64: _Op2
"""Add to memory, atomically."""
buffer_atomic_add_x2: _Op0
"""Add to memory, atomically."""
buffer_atomic_and: _Op0
"""AND into memory, atomically."""
buffer_atomic_and_b32: _Op2
"""AND into memory, atomically."""
buffer_atomic_and_b64: _Op2
"""AND into memory, atomically."""
buffer_atomic_and_x2: _Op0
"""AND into memory, atomically."""
buffer_atomic_cmpswap: _Op0
"""Store the first value if memory equals the second, atomically."""
buffer_atomic_cmpswap_b32: _Op2
"""Store the first value if memory equals the second, atomically."""
buffer_atomic_cmpswap_b64: _Op2
"""Store the first value if memory equals the second, atomically."""
buffer_atomic_cmpswap_f32: _Op2
"""Store the first float if memory equals the second, atomically."""
buffer_atomic_cmpswap_x2: _Op0
"""Store the first value if memory equals the second, atomically."""
buffer_atomic_csub: _Op2
"""Subtract from memory, atomically, and stop at zero."""
buffer_atomic_csub_u32: _Op2
"""Subtract from memory, atomically, and stop at zero."""
buffer_atomic_dec: _Op0
"""Count down in memory, atomically, and back to the given limit from zero."""
buffer_atomic_dec_u32: _Op2
"""Count down in memory, atomically, and back to the given limit from zero."""
buffer_atomic_dec_u64: _Op2
"""Count down in memory, atomically, and back to the given limit from zero."""
buffer_atomic_dec_x2: _Op0
"""Count down in memory, atomically, and back to the given limit from zero."""
buffer_atomic_fcmpswap: _Op2
"""Store the first float if memory equals the second, atomically."""
buffer_atomic_fmax: _Op2
"""Keep the lesser or greater float, atomically."""
buffer_atomic_fmin: _Op2
"""Keep the lesser or greater float, atomically."""
buffer_atomic_inc: _Op0
"""Count up in memory, atomically, and back to zero from the given limit."""
buffer_atomic_inc_u32: _Op2
"""Count up in memory, atomically, and back to zero from the given limit."""
buffer_atomic_inc_u64: _Op2
"""Count up in memory, atomically, and back to zero from the given limit."""
buffer_atomic_inc_x2: _Op0
"""Count up in memory, atomically, and back to zero from the given limit."""
buffer_atomic_max_f32: _Op2
"""Keep the lesser or greater float, atomically."""
buffer_atomic_max_f64: _Op1
"""Keep the lesser or greater double, atomically."""
buffer_atomic_max_i32: _Op2
"""Keep the greater value in memory, atomically."""
buffer_atomic_max_i64: _Op2
"""Keep the greater value in memory, atomically."""
buffer_atomic_max_u32: _Op2
"""Keep the greater value in memory, atomically."""
buffer_atomic_max_u64: _Op2
"""Keep the greater value in memory, atomically."""
buffer_atomic_min_f32: _Op2
"""Keep the lesser or greater float, atomically."""
buffer_atomic_min_f64: _Op1
"""Keep the lesser or greater double, atomically."""
buffer_atomic_min_i32: _Op2
"""Keep the lesser value in memory, atomically."""
buffer_atomic_min_i64: _Op2
"""Keep the lesser value in memory, atomically."""
buffer_atomic_min_u32: _Op2
"""Keep the lesser value in memory, atomically."""
buffer_atomic_min_u64: _Op2
"""Keep the lesser value in memory, atomically."""
buffer_atomic_or: _Op0
"""OR into memory, atomically."""
buffer_atomic_or_b32: _Op2
"""OR into memory, atomically."""
buffer_atomic_or_b64: _Op2
"""OR into memory, atomically."""
buffer_atomic_or_x2: _Op0
"""OR into memory, atomically."""
buffer_atomic_pk_add_bf16: _Op3
"""Add to two 16-bit floats in memory, atomically."""
buffer_atomic_pk_add_f16: _Op1
"""Add to two 16-bit floats in memory, atomically."""
buffer_atomic_smax: _Op0
"""Keep the greater value in memory, atomically."""
buffer_atomic_smax_x2: _Op0
"""Keep the greater value in memory, atomically."""
buffer_atomic_smin: _Op0
"""Keep the lesser value in memory, atomically."""
buffer_atomic_smin_x2: _Op0
"""Keep the lesser value in memory, atomically."""
buffer_atomic_sub: _Op0
"""Subtract from memory, atomically."""
buffer_atomic_sub_u32: _Op2
"""Subtract from memory, atomically."""
buffer_atomic_sub_u64: _Op2
"""Subtract from memory, atomically."""
buffer_atomic_sub_x2: _Op0
"""Subtract from memory, atomically."""
buffer_atomic_swap: _Op0
"""Exchange with memory, atomically."""
buffer_atomic_swap_b32: _Op2
"""Exchange with memory, atomically."""
buffer_atomic_swap_b64: _Op2
"""Exchange with memory, atomically."""
buffer_atomic_swap_x2: _Op0
"""Exchange with memory, atomically."""
buffer_atomic_umax: _Op0
"""Keep the greater value in memory, atomically."""
buffer_atomic_umax_x2: _Op0
"""Keep the greater value in memory, atomically."""
buffer_atomic_umin: _Op0
"""Keep the lesser value in memory, atomically."""
buffer_atomic_umin_x2: _Op0
"""Keep the lesser value in memory, atomically."""
buffer_atomic_xor: _Op0
"""XOR into memory, atomically."""
buffer_atomic_xor_b32: _Op2
"""XOR into memory, atomically."""
buffer_atomic_xor_b64: _Op2
"""XOR into memory, atomically."""
buffer_atomic_xor_x2: _Op0
"""XOR into memory, atomically."""
buffer_gl0_inv: _Op4
"""Drop the lines of the L0 vector cache."""
buffer_gl1_inv: _Op4
"""Drop the lines of the L1 cache."""
buffer_inv: _Op5
"""Drop the lines that others in the given scope may have changed."""
buffer_invl2: _Op4
"""Drop the lines of the L2 cache that other devices may have changed."""
buffer_load_b128: _Op6
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_b32: _Op6
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_b64: _Op6
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_b96: _Op6
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_d16_b16: _Op6
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_d16_format_x: _Op6
"""Load components, and convert them from the descriptor's format."""
buffer_load_d16_format_xy: _Op6
"""Load components, and convert them from the descriptor's format."""
buffer_load_d16_format_xyz: _Op6
"""Load components, and convert them from the descriptor's format."""
buffer_load_d16_format_xyzw: _Op6
"""Load components, and convert them from the descriptor's format."""
buffer_load_d16_hi_b16: _Op6
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_d16_hi_format_x: _Op6
"""Load components, and convert them from the descriptor's format."""
buffer_load_d16_hi_i8: _Op6
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_d16_hi_u8: _Op6
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_d16_i8: _Op6
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_d16_u8: _Op6
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_dword: _Op7
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_dwordx2: _Op8
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_dwordx3: _Op7
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_dwordx4: _Op7
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_format_d16_hi_x: _Op8
"""Load components, and convert them from the descriptor's format."""
buffer_load_format_d16_x: _Op8
"""Load components, and convert them from the descriptor's format."""
buffer_load_format_d16_xy: _Op8
"""Load components, and convert them from the descriptor's format."""
buffer_load_format_d16_xyz: _Op8
"""Load components, and convert them from the descriptor's format."""
buffer_load_format_d16_xyzw: _Op8
"""Load components, and convert them from the descriptor's format."""
buffer_load_format_x: _Op7
"""Load components, and convert them from the descriptor's format.

Load a component into LDS, converted from the descriptor's format.
"""
buffer_load_format_xy: _Op8
"""Load components, and convert them from the descriptor's format."""
buffer_load_format_xyz: _Op8
"""Load components, and convert them from the descriptor's format."""
buffer_load_format_xyzw: _Op8
"""Load components, and convert them from the descriptor's format."""
buffer_load_i16: _Op6
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_i8: _Op6
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_sbyte: _Op7
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_sbyte_d16: _Op8
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_sbyte_d16_hi: _Op8
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_short_d16: _Op8
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_short_d16_hi: _Op8
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_sshort: _Op7
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_u16: _Op6
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_u8: _Op6
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_ubyte: _Op7
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_load_ubyte_d16: _Op8
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_ubyte_d16_hi: _Op8
"""Load a value for each lane, or zero if it is out of range."""
buffer_load_ushort: _Op7
"""Load a value for each lane, or zero if it is out of range.

Load a value for each lane into LDS, from m0 on.
"""
buffer_store_b128: _Op2
"""Store a value from each lane, unless it is out of range."""
buffer_store_b16: _Op2
"""Store a value from each lane, unless it is out of range."""
buffer_store_b32: _Op2
"""Store a value from each lane, unless it is out of range."""
buffer_store_b64: _Op2
"""Store a value from each lane, unless it is out of range."""
buffer_store_b8: _Op2
"""Store a value from each lane, unless it is out of range."""
buffer_store_b96: _Op2
"""Store a value from each lane, unless it is out of range."""
buffer_store_byte: _Op0
"""Store a value from each lane, unless it is out of range."""
buffer_store_byte_d16_hi: _Op0
"""Store a value from each lane, unless it is out of range."""
buffer_store_d16_format_x: _Op2
"""Convert components to the descriptor's format, and store them."""
buffer_store_d16_format_xy: _Op2
"""Convert components to the descriptor's format, and store them."""
buffer_store_d16_format_xyz: _Op2
"""Convert components to the descriptor's format, and store them."""
buffer_store_d16_format_xyzw: _Op2
"""Convert components to the descriptor's format, and store them."""
buffer_store_d16_hi_b16: _Op2
"""Store a value from each lane, unless it is out of range."""
buffer_store_d16_hi_b8: _Op2
"""Store a value from each lane, unless it is out of range."""
buffer_store_d16_hi_format_x: _Op2
"""Convert components to the descriptor's format, and store them."""
buffer_store_dword: _Op0
"""Store a value from each lane, unless it is out of range."""
buffer_store_dwordx2: _Op0
"""Store a value from each lane, unless it is out of range."""
buffer_store_dwordx3: _Op0
"""Store a value from each lane, unless it is out of range."""
buffer_store_dwordx4: _Op0
"""Store a value from each lane, unless it is out of range."""
buffer_store_format_d16_hi_x: _Op0
"""Convert components to the descriptor's format, and store them."""
buffer_store_format_d16_x: _Op0
"""Convert components to the descriptor's format, and store them."""
buffer_store_format_d16_xy: _Op0
"""Convert components to the descriptor's format, and store them."""
buffer_store_format_d16_xyz: _Op0
"""Convert components to the descriptor's format, and store them."""
buffer_store_format_d16_xyzw: _Op0
"""Convert components to the descriptor's format, and store them."""
buffer_store_format_x: _Op0
"""Convert components to the descriptor's format, and store them."""
buffer_store_format_xy: _Op0
"""Convert components to the descriptor's format, and store them."""
buffer_store_format_xyz: _Op0
"""Convert components to the descriptor's format, and store them."""
buffer_store_format_xyzw: _Op0
"""Convert components to the descriptor's format, and store them."""
buffer_store_lds_dword: _Op9
"""Store a dword for each lane from LDS, from m0 on."""
buffer_store_short: _Op0
"""Store a value from each lane, unless it is out of range."""
buffer_store_short_d16_hi: _Op0
"""Store a value from each lane, unless it is out of range."""
buffer_wbinvl1: _Op4
"""Drop the lines of the L1 vector cache."""
buffer_wbinvl1_vol: _Op4
"""Drop the volatile lines of the L1 vector cache."""
buffer_wbl2: _Op5
"""Write the dirty lines of the L2 cache to memory."""
ds_add_f32: _Op10
"""Add to a float in memory, atomically."""
ds_add_f64: _Op10
"""Add to a float in memory, atomically."""
ds_add_gs_reg_rtn: _Op10
"""Add to a counter of the geometry engine or subtract from it, and return its old value."""
ds_add_rtn_f32: _Op10
"""Add to a float in memory, atomically."""
ds_add_rtn_f64: _Op10
"""Add to a float in memory, atomically."""
ds_add_rtn_u32: _Op10
"""Do as without _rtn, and return the old value."""
ds_add_rtn_u64: _Op10
"""Do as without _rtn, and return the old value."""
ds_add_u32: _Op10
"""Add to memory, atomically."""
ds_add_u64: _Op10
"""Add to memory, atomically."""
ds_and_b32: _Op10
"""Combine with the bits in memory, atomically."""
ds_and_b64: _Op10
"""Combine with the bits in memory, atomically."""
ds_and_rtn_b32: _Op10
"""Combine with the bits in memory, atomically."""
ds_and_rtn_b64: _Op10
"""Combine with the bits in memory, atomically."""
ds_append: _Op10
"""Add the number of active lanes to a counter, and return its old value."""
ds_bpermute_b32: _Op11
"""Fetch the value of the lane that each lane's address names, four bytes to a lane."""
ds_bvh_stack_rtn_b32: _Op11
"""Push the children of a node on a ray's stack in LDS, and pop the next node to visit."""
ds_cmpst_b32: _Op10
"""Store the second value if memory equals the first, atomically."""
ds_cmpst_b64: _Op10
"""Store the second value if memory equals the first, atomically."""
ds_cmpst_f32: _Op10
"""Store the second value if memory equals the first, atomically."""
ds_cmpst_f64: _Op10
"""Store the second value if memory equals the first, atomically."""
ds_cmpst_rtn_b32: _Op10
"""Store the second value if memory equals the first, atomically."""
ds_cmpst_rtn_b64: _Op10
"""Store the second value if memory equals the first, atomically."""
ds_cmpst_rtn_f32: _Op10
"""Store the second value if memory equals the first, atomically."""
ds_cmpst_rtn_f64: _Op10
"""Store the second value if memory equals the first, atomically."""
ds_cmpstore_b32: _Op10
"""Store the first value if memory equals the second, atomically."""
ds_cmpstore_b64: _Op10
"""Store the first value if memory equals the second, atomically."""
ds_cmpstore_f32: _Op10
"""Store the first value if memory equals the second, atomically."""
ds_cmpstore_f64: _Op10
"""Store the first value if memory equals the second, atomically."""
ds_cmpstore_rtn_b32: _Op10
"""Store the first value if memory equals the second, atomically."""
ds_cmpstore_rtn_b64: _Op10
"""Store the first value if memory equals the second, atomically."""
ds_cmpstore_rtn_f32: _Op10
"""Store the first value if memory equals the second, atomically."""
ds_cmpstore_rtn_f64: _Op10
"""Store the first value if memory equals the second, atomically."""
ds_condxchg32_rtn_b64: _Op10
"""Return two dwords, and replace each whose new value has its top bit set, with that bit cleared."""
ds_consume: _Op10
"""Subtract the number of active lanes from a counter, and return its old value."""
ds_dec_rtn_u32: _Op10
"""Do as without _rtn, and return the old value."""
ds_dec_rtn_u64: _Op10
"""Do as without _rtn, and return the old value."""
ds_dec_u32: _Op10
"""Count down in memory, atomically, and back to the given limit from zero."""
ds_dec_u64: _Op10
"""Count down in memory, atomically, and back to the given limit from zero."""
ds_gws_barrier: _Op10
"""Wait until so many waves of the device have arrived."""
ds_gws_init: _Op10
"""Set the count of a barrier or semaphore of the device."""
ds_gws_sema_br: _Op10
"""Release a semaphore of the device so many times."""
ds_gws_sema_p: _Op10
"""Wait for a semaphore of the device."""
ds_gws_sema_release_all: _Op10
"""Release every wave that waits for a semaphore of the device."""
ds_gws_sema_v: _Op10
"""Release a semaphore of the device."""
ds_inc_rtn_u32: _Op10
"""Do as without _rtn, and return the old value."""
ds_inc_rtn_u64: _Op10
"""Do as without _rtn, and return the old value."""
ds_inc_u32: _Op10
"""Count up in memory, atomically, and back to zero from the given limit."""
ds_inc_u64: _Op10
"""Count up in memory, atomically, and back to zero from the given limit."""
ds_load_2addr_b32: _Op12
"""Load two values for each lane, at offsets that count values, or 64 values with st64."""
ds_load_2addr_b64: _Op12
"""Load two values for each lane, at offsets that count values, or 64 values with st64."""
ds_load_2addr_stride64_b32: _Op12
"""Load two values for each lane, at offsets that count values, or 64 values with st64."""
ds_load_2addr_stride64_b64: _Op12
"""Load two values for each lane, at offsets that count values, or 64 values with st64."""
ds_load_addtid_b32: _Op10
"""Load consecutive dwords, from m0 on, into consecutive lanes."""
ds_load_b128: _Op10
"""Load a value for each lane."""
ds_load_b32: _Op10
"""Load a value for each lane."""
ds_load_b64: _Op10
"""Load a value for each lane."""
ds_load_b96: _Op10
"""Load a value for each lane."""
ds_load_i16: _Op10
"""Load a value for each lane."""
ds_load_i8: _Op10
"""Load a value for each lane."""
ds_load_i8_d16: _Op10
"""Load a value for each lane."""
ds_load_i8_d16_hi: _Op10
"""Load a value for each lane."""
ds_load_u16: _Op10
"""Load a value for each lane."""
ds_load_u16_d16: _Op10
"""Load a value for each lane."""
ds_load_u16_d16_hi: _Op10
"""Load a value for each lane."""
ds_load_u8: _Op10
"""Load a value for each lane."""
ds_load_u8_d16: _Op10
"""Load a value for each lane."""
ds_load_u8_d16_hi: _Op10
"""Load a value for each lane."""
ds_max_f32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_f64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_i32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_i64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_rtn_f32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_rtn_f64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_rtn_i32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_rtn_i64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_rtn_u32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_rtn_u64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_u32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_max_u64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_f32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_f64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_i32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_i64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_rtn_f32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_rtn_f64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_rtn_i32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_rtn_i64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_rtn_u32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_rtn_u64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_u32: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_min_u64: _Op10
"""Keep the lesser or the greater value in memory, atomically."""
ds_mskor_b32: _Op10
"""Clear the bits of the first value in memory and set those of the second, atomically."""
ds_mskor_b64: _Op10
"""Clear the bits of the first value in memory and set those of the second, atomically."""
ds_mskor_rtn_b32: _Op10
"""Clear the bits of the first value in memory and set those of the second, atomically."""
ds_mskor_rtn_b64: _Op10
"""Clear the bits of the first value in memory and set those of the second, atomically."""
ds_nop: _Op4
"""Do nothing, in the LDS unit."""
ds_or_b32: _Op10
"""Combine with the bits in memory, atomically."""
ds_or_b64: _Op10
"""Combine with the bits in memory, atomically."""
ds_or_rtn_b32: _Op10
"""Combine with the bits in memory, atomically."""
ds_or_rtn_b64: _Op10
"""Combine with the bits in memory, atomically."""
ds_ordered_count: _Op10
"""Update a counter in GDS, in the order in which the waves were launched."""
ds_permute_b32: _Op11
"""Send each lane's value to the lane that its address names, four bytes to a lane."""
ds_pk_add_bf16: _Op10
"""Add to two 16-bit floats in memory, atomically."""
ds_pk_add_f16: _Op10
"""Add to two 16-bit floats in memory, atomically."""
ds_pk_add_rtn_bf16: _Op10
"""Add to two 16-bit floats in memory, atomically."""
ds_pk_add_rtn_f16: _Op10
"""Add to two 16-bit floats in memory, atomically."""
ds_read2_b32: _Op12
"""Load two values for each lane, at offsets that count values, or 64 values with st64."""
ds_read2_b64: _Op12
"""Load two values for each lane, at offsets that count values, or 64 values with st64."""
ds_read2st64_b32: _Op12
"""Load two values for each lane, at offsets that count values, or 64 values with st64."""
ds_read2st64_b64: _Op12
"""Load two values for each lane, at offsets that count values, or 64 values with st64."""
ds_read_addtid_b32: _Op10
"""Load consecutive dwords, from m0 on, into consecutive lanes."""
ds_read_b128: _Op10
"""Load a value for each lane."""
ds_read_b32: _Op10
"""Load a value for each lane."""
ds_read_b64: _Op10
"""Load a value for each lane."""
ds_read_b64_tr_b16: _Op10
"""Load part of a matrix, and hand its elements to the lanes transposed."""
ds_read_b64_tr_b4: _Op10
"""Load part of a matrix, and hand its elements to the lanes transposed."""
ds_read_b64_tr_b8: _Op10
"""Load part of a matrix, and hand its elements to the lanes transposed."""
ds_read_b96: _Op10
"""Load a value for each lane."""
ds_read_b96_tr_b6: _Op10
"""Load part of a matrix, and hand its elements to the lanes transposed."""
ds_read_i16: _Op10
"""Load a value for each lane."""
ds_read_i8: _Op10
"""Load a value for each lane."""
ds_read_i8_d16: _Op10
"""Load a value for each lane."""
ds_read_i8_d16_hi: _Op10
"""Load a value for each lane."""
ds_read_u16: _Op10
"""Load a value for each lane."""
ds_read_u16_d16: _Op10
"""Load a value for each lane."""
ds_read_u16_d16_hi: _Op10
"""Load a value for each lane."""
ds_read_u8: _Op10
"""Load a value for each lane."""
ds_read_u8_d16: _Op10
"""Load a value for each lane."""
ds_read_u8_d16_hi: _Op10
"""Load a value for each lane."""
ds_rsub_rtn_u32: _Op10
"""Do as without _rtn, and return the old value."""
ds_rsub_rtn_u64: _Op10
"""Do as without _rtn, and return the old value."""
ds_rsub_u32: _Op10
"""Subtract memory from the value, and store that, atomically."""
ds_rsub_u64: _Op10
"""Subtract memory from the value, and store that, atomically."""
ds_store_2addr_b32: _Op12
"""Store two values from each lane, at offsets that count values, or 64 values with st64."""
ds_store_2addr_b64: _Op12
"""Store two values from each lane, at offsets that count values, or 64 values with st64."""
ds_store_2addr_stride64_b32: _Op12
"""Store two values from each lane, at offsets that count values, or 64 values with st64."""
ds_store_2addr_stride64_b64: _Op12
"""Store two values from each lane, at offsets that count values, or 64 values with st64."""
ds_store_addtid_b32: _Op10
"""Store consecutive lanes to consecutive dwords, from m0 on."""
ds_store_b128: _Op10
"""Store a value from each lane."""
ds_store_b16: _Op10
"""Store a value from each lane."""
ds_store_b16_d16_hi: _Op10
"""Store a value from each lane."""
ds_store_b32: _Op10
"""Store a value from each lane."""
ds_store_b64: _Op10
"""Store a value from each lane."""
ds_store_b8: _Op10
"""Store a value from each lane."""
ds_store_b8_d16_hi: _Op10
"""Store a value from each lane."""
ds_store_b96: _Op10
"""Store a value from each lane."""
ds_storexchg_2addr_rtn_b32: _Op12
"""Exchange two values with memory, at offsets that count values, or 64 values with st64."""
ds_storexchg_2addr_rtn_b64: _Op12
"""Exchange two values with memory, at offsets that count values, or 64 values with st64."""
ds_storexchg_2addr_stride64_rtn_b32: _Op12
"""Exchange two values with memory, at offsets that count values, or 64 values with st64."""
ds_storexchg_2addr_stride64_rtn_b64: _Op12
"""Exchange two values with memory, at offsets that count values, or 64 values with st64."""
ds_storexchg_rtn_b32: _Op10
"""Exchange with memory, atomically."""
ds_storexchg_rtn_b64: _Op10
"""Exchange with memory, atomically."""
ds_sub_gs_reg_rtn: _Op10
"""Add to a counter of the geometry engine or subtract from it, and return its old value."""
ds_sub_rtn_u32: _Op10
"""Do as without _rtn, and return the old value."""
ds_sub_rtn_u64: _Op10
"""Do as without _rtn, and return the old value."""
ds_sub_u32: _Op10
"""Subtract from memory, atomically."""
ds_sub_u64: _Op10
"""Subtract from memory, atomically."""
ds_swizzle_b32: _Op10
"""Move values between lanes, in the pattern that the offset gives."""
ds_wrap_rtn_b32: _Op10
"""Subtract the first value from memory if it is that large, or else add the second, atomically."""
ds_write2_b32: _Op12
"""Store two values from each lane, at offsets that count values, or 64 values with st64."""
ds_write2_b64: _Op12
"""Store two values from each lane, at offsets that count values, or 64 values with st64."""
ds_write2st64_b32: _Op12
"""Store two values from each lane, at offsets that count values, or 64 values with st64."""
ds_write2st64_b64: _Op12
"""Store two values from each lane, at offsets that count values, or 64 values with st64."""
ds_write_addtid_b32: _Op10
"""Store consecutive lanes to consecutive dwords, from m0 on."""
ds_write_b128: _Op10
"""Store a value from each lane."""
ds_write_b16: _Op10
"""Store a value from each lane."""
ds_write_b16_d16_hi: _Op10
"""Store a value from each lane."""
ds_write_b32: _Op10
"""Store a value from each lane."""
ds_write_b64: _Op10
"""Store a value from each lane."""
ds_write_b8: _Op10
"""Store a value from each lane."""
ds_write_b8_d16_hi: _Op10
"""Store a value from each lane."""
ds_write_b96: _Op10
"""Store a value from each lane."""
ds_wrxchg2_rtn_b32: _Op12
"""Exchange two values with memory, at offsets that count values, or 64 values with st64."""
ds_wrxchg2_rtn_b64: _Op12
"""Exchange two values with memory, at offsets that count values, or 64 values with st64."""
ds_wrxchg2st64_rtn_b32: _Op12
"""Exchange two values with memory, at offsets that count values, or 64 values with st64."""
ds_wrxchg2st64_rtn_b64: _Op12
"""Exchange two values with memory, at offsets that count values, or 64 values with st64."""
ds_wrxchg_rtn_b32: _Op10
"""Exchange with memory, atomically."""
ds_wrxchg_rtn_b64: _Op10
"""Exchange with memory, atomically."""
ds_xor_b32: _Op10
"""Combine with the bits in memory, atomically."""
ds_xor_b64: _Op10
"""Combine with the bits in memory, atomically."""
ds_xor_rtn_b32: _Op10
"""Combine with the bits in memory, atomically."""
ds_xor_rtn_b64: _Op10
"""Combine with the bits in memory, atomically."""
flat_atomic_add: _Op13
"""Add to memory, atomically."""
flat_atomic_add_f32: _Op14
"""Add to a float in memory, atomically."""
flat_atomic_add_f64: _Op15
"""Add to a double in memory, atomically."""
flat_atomic_add_u32: _Op16
"""Add to memory, atomically."""
flat_atomic_add_u64: _Op16
"""Add to memory, atomically."""
flat_atomic_add_x2: _Op13
"""Add to memory, atomically."""
flat_atomic_and: _Op13
"""AND into memory, atomically."""
flat_atomic_and_b32: _Op16
"""AND into memory, atomically."""
flat_atomic_and_b64: _Op16
"""AND into memory, atomically."""
flat_atomic_and_x2: _Op13
"""AND into memory, atomically."""
flat_atomic_cmpswap: _Op13
"""Store the first value if memory equals the second, atomically."""
flat_atomic_cmpswap_b32: _Op16
"""Store the first value if memory equals the second, atomically."""
flat_atomic_cmpswap_b64: _Op16
"""Store the first value if memory equals the second, atomically."""
flat_atomic_cmpswap_f32: _Op16
"""Store the first float if memory equals the second, atomically."""
flat_atomic_cmpswap_x2: _Op13
"""Store the first value if memory equals the second, atomically."""
flat_atomic_dec: _Op13
"""Count down in memory, atomically, and back to the given limit from zero."""
flat_atomic_dec_u32: _Op16
"""Count down in memory, atomically, and back to the given limit from zero."""
flat_atomic_dec_u64: _Op16
"""Count down in memory, atomically, and back to the given limit from zero."""
flat_atomic_dec_x2: _Op13
"""Count down in memory, atomically, and back to the given limit from zero."""
flat_atomic_fcmpswap: _Op16
"""Store the first float if memory equals the second, atomically."""
flat_atomic_fmax: _Op16
"""Keep the lesser or greater float, atomically."""
flat_atomic_fmin: _Op16
"""Keep the lesser or greater float, atomically."""
flat_atomic_inc: _Op13
"""Count up in memory, atomically, and back to zero from the given limit."""
flat_atomic_inc_u32: _Op16
"""Count up in memory, atomically, and back to zero from the given limit."""
flat_atomic_inc_u64: _Op16
"""Count up in memory, atomically, and back to zero from the given limit."""
flat_atomic_inc_x2: _Op13
"""Count up in memory, atomically, and back to zero from the given limit."""
flat_atomic_max_f32: _Op16
"""Keep the lesser or greater float, atomically."""
flat_atomic_max_f64: _Op15
"""Keep the lesser or greater double, atomically."""
flat_atomic_max_i32: _Op16
"""Keep the greater value in memory, atomically."""
flat_atomic_max_i64: _Op16
"""Keep the greater value in memory, atomically."""
flat_atomic_max_u32: _Op16
"""Keep the greater value in memory, atomically."""
flat_atomic_max_u64: _Op16
"""Keep the greater value in memory, atomically."""
flat_atomic_min_f32: _Op16
"""Keep the lesser or greater float, atomically."""
flat_atomic_min_f64: _Op15
"""Keep the lesser or greater double, atomically."""
flat_atomic_min_i32: _Op16
"""Keep the lesser value in memory, atomically."""
flat_atomic_min_i64: _Op16
"""Keep the lesser value in memory, atomically."""
flat_atomic_min_u32: _Op16
"""Keep the lesser value in memory, atomically."""
flat_atomic_min_u64: _Op16
"""Keep the lesser value in memory, atomically."""
flat_atomic_or: _Op13
"""OR into memory, atomically."""
flat_atomic_or_b32: _Op16
"""OR into memory, atomically."""
flat_atomic_or_b64: _Op16
"""OR into memory, atomically."""
flat_atomic_or_x2: _Op13
"""OR into memory, atomically."""
flat_atomic_pk_add_bf16: _Op17
"""Add to two 16-bit floats in memory, atomically."""
flat_atomic_pk_add_f16: _Op17
"""Add to two 16-bit floats in memory, atomically."""
flat_atomic_smax: _Op13
"""Keep the greater value in memory, atomically."""
flat_atomic_smax_x2: _Op13
"""Keep the greater value in memory, atomically."""
flat_atomic_smin: _Op13
"""Keep the lesser value in memory, atomically."""
flat_atomic_smin_x2: _Op13
"""Keep the lesser value in memory, atomically."""
flat_atomic_sub: _Op13
"""Subtract from memory, atomically."""
flat_atomic_sub_u32: _Op16
"""Subtract from memory, atomically."""
flat_atomic_sub_u64: _Op16
"""Subtract from memory, atomically."""
flat_atomic_sub_x2: _Op13
"""Subtract from memory, atomically."""
flat_atomic_swap: _Op13
"""Exchange with memory, atomically."""
flat_atomic_swap_b32: _Op16
"""Exchange with memory, atomically."""
flat_atomic_swap_b64: _Op16
"""Exchange with memory, atomically."""
flat_atomic_swap_x2: _Op13
"""Exchange with memory, atomically."""
flat_atomic_umax: _Op13
"""Keep the greater value in memory, atomically."""
flat_atomic_umax_x2: _Op13
"""Keep the greater value in memory, atomically."""
flat_atomic_umin: _Op13
"""Keep the lesser value in memory, atomically."""
flat_atomic_umin_x2: _Op13
"""Keep the lesser value in memory, atomically."""
flat_atomic_xor: _Op13
"""XOR into memory, atomically."""
flat_atomic_xor_b32: _Op16
"""XOR into memory, atomically."""
flat_atomic_xor_b64: _Op16
"""XOR into memory, atomically."""
flat_atomic_xor_x2: _Op13
"""XOR into memory, atomically."""
flat_load_b128: _Op16
"""Load a value for each lane."""
flat_load_b32: _Op16
"""Load a value for each lane."""
flat_load_b64: _Op16
"""Load a value for each lane."""
flat_load_b96: _Op16
"""Load a value for each lane."""
flat_load_d16_b16: _Op16
"""Load a value for each lane."""
flat_load_d16_hi_b16: _Op16
"""Load a value for each lane."""
flat_load_d16_hi_i8: _Op16
"""Load a value for each lane."""
flat_load_d16_hi_u8: _Op16
"""Load a value for each lane."""
flat_load_d16_i8: _Op16
"""Load a value for each lane."""
flat_load_d16_u8: _Op16
"""Load a value for each lane."""
flat_load_dword: _Op13
"""Load a value for each lane."""
flat_load_dwordx2: _Op13
"""Load a value for each lane."""
flat_load_dwordx3: _Op13
"""Load a value for each lane."""
flat_load_dwordx4: _Op13
"""Load a value for each lane."""
flat_load_i16: _Op16
"""Load a value for each lane."""
flat_load_i8: _Op16
"""Load a value for each lane."""
flat_load_sbyte: _Op13
"""Load a value for each lane."""
flat_load_sbyte_d16: _Op13
"""Load a value for each lane."""
flat_load_sbyte_d16_hi: _Op13
"""Load a value for each lane."""
flat_load_short_d16: _Op13
"""Load a value for each lane."""
flat_load_short_d16_hi: _Op13
"""Load a value for each lane."""
flat_load_sshort: _Op13
"""Load a value for each lane."""
flat_load_u16: _Op16
"""Load a value for each lane."""
flat_load_u8: _Op16
"""Load a value for each lane."""
flat_load_ubyte: _Op13
"""Load a value for each lane."""
flat_load_ubyte_d16: _Op13
"""Load a value for each lane."""
flat_load_ubyte_d16_hi: _Op13
"""Load a value for each lane."""
flat_load_ushort: _Op13
"""Load a value for each lane."""
flat_store_b128: _Op16
"""Store a value from each lane."""
flat_store_b16: _Op16
"""Store a value from each lane."""
flat_store_b32: _Op16
"""Store a value from each lane."""
flat_store_b64: _Op16
"""Store a value from each lane."""
flat_store_b8: _Op16
"""Store a value from each lane."""
flat_store_b96: _Op16
"""Store a value from each lane."""
flat_store_byte: _Op13
"""Store a value from each lane."""
flat_store_byte_d16_hi: _Op13
"""Store a value from each lane."""
flat_store_d16_hi_b16: _Op16
"""Store a value from each lane."""
flat_store_d16_hi_b8: _Op16
"""Store a value from each lane."""
flat_store_dword: _Op13
"""Store a value from each lane."""
flat_store_dwordx2: _Op13
"""Store a value from each lane."""
flat_store_dwordx3: _Op13
"""Store a value from each lane."""
flat_store_dwordx4: _Op13
"""Store a value from each lane."""
flat_store_short: _Op13
"""Store a value from each lane."""
flat_store_short_d16_hi: _Op13
"""Store a value from each lane."""
global_atomic_add: _Op13
"""Add to memory, atomically."""
global_atomic_add_f32: _Op13
"""Add to a float in memory, atomically."""
global_atomic_add_f64: _Op15
"""Add to a double in memory, atomically."""
global_atomic_add_u32: _Op16
"""Add to memory, atomically."""
global_atomic_add_u64: _Op16
"""Add to memory, atomically."""
global_atomic_add_x2: _Op13
"""Add to memory, atomically."""
global_atomic_and: _Op13
"""AND into memory, atomically."""
global_atomic_and_b32: _Op16
"""AND into memory, atomically."""
global_atomic_and_b64: _Op16
"""AND into memory, atomically."""
global_atomic_and_x2: _Op13
"""AND into memory, atomically."""
global_atomic_cmpswap: _Op13
"""Store the first value if memory equals the second, atomically."""
global_atomic_cmpswap_b32: _Op16
"""Store the first value if memory equals the second, atomically."""
global_atomic_cmpswap_b64: _Op16
"""Store the first value if memory equals the second, atomically."""
global_atomic_cmpswap_f32: _Op16
"""Store the first float if memory equals the second, atomically."""
global_atomic_cmpswap_x2: _Op13
"""Store the first value if memory equals the second, atomically."""
global_atomic_csub: _Op16
"""Subtract from memory, atomically, and stop at zero."""
global_atomic_csub_u32: _Op16
"""Subtract from memory, atomically, and stop at zero."""
global_atomic_dec: _Op13
"""Count down in memory, atomically, and back to the given limit from zero."""
global_atomic_dec_u32: _Op16
"""Count down in memory, atomically, and back to the given limit from zero."""
global_atomic_dec_u64: _Op16
"""Count down in memory, atomically, and back to the given limit from zero."""
global_atomic_dec_x2: _Op13
"""Count down in memory, atomically, and back to the given limit from zero."""
global_atomic_fcmpswap: _Op16
"""Store the first float if memory equals the second, atomically."""
global_atomic_fmax: _Op16
"""Keep the lesser or greater float, atomically."""
global_atomic_fmin: _Op16
"""Keep the lesser or greater float, atomically."""
global_atomic_inc: _Op13
"""Count up in memory, atomically, and back to zero from the given limit."""
global_atomic_inc_u32: _Op16
"""Count up in memory, atomically, and back to zero from the given limit."""
global_atomic_inc_u64: _Op16
"""Count up in memory, atomically, and back to zero from the given limit."""
global_atomic_inc_x2: _Op13
"""Count up in memory, atomically, and back to zero from the given limit."""
global_atomic_max_f32: _Op16
"""Keep the lesser or greater float, atomically."""
global_atomic_max_f64: _Op15
"""Keep the lesser or greater double, atomically."""
global_atomic_max_i32: _Op16
"""Keep the greater value in memory, atomically."""
global_atomic_max_i64: _Op16
"""Keep the greater value in memory, atomically."""
global_atomic_max_u32: _Op16
"""Keep the greater value in memory, atomically."""
global_atomic_max_u64: _Op16
"""Keep the greater value in memory, atomically."""
global_atomic_min_f32: _Op16
"""Keep the lesser or greater float, atomically."""
global_atomic_min_f64: _Op15
"""Keep the lesser or greater double, atomically."""
global_atomic_min_i32: _Op16
"""Keep the lesser value in memory, atomically."""
global_atomic_min_i64: _Op16
"""Keep the lesser value in memory, atomically."""
global_atomic_min_u32: _Op16
"""Keep the lesser value in memory, atomically."""
global_atomic_min_u64: _Op16
"""Keep the lesser value in memory, atomically."""
global_atomic_or: _Op13
"""OR into memory, atomically."""
global_atomic_or_b32: _Op16
"""OR into memory, atomically."""
global_atomic_or_b64: _Op16
"""OR into memory, atomically."""
global_atomic_or_x2: _Op13
"""OR into memory, atomically."""
global_atomic_pk_add_bf16: _Op17
"""Add to two 16-bit floats in memory, atomically."""
global_atomic_pk_add_f16: _Op15
"""Add to two 16-bit floats in memory, atomically."""
global_atomic_smax: _Op13
"""Keep the greater value in memory, atomically."""
global_atomic_smax_x2: _Op13
"""Keep the greater value in memory, atomically."""
global_atomic_smin: _Op13
"""Keep the lesser value in memory, atomically."""
global_atomic_smin_x2: _Op13
"""Keep the lesser value in memory, atomically."""
global_atomic_sub: _Op13
"""Subtract from memory, atomically."""
global_atomic_sub_u32: _Op16
"""Subtract from memory, atomically."""
global_atomic_sub_u64: _Op16
"""Subtract from memory, atomically."""
global_atomic_sub_x2: _Op13
"""Subtract from memory, atomically."""
global_atomic_swap: _Op13
"""Exchange with memory, atomically."""
global_atomic_swap_b32: _Op16
"""Exchange with memory, atomically."""
global_atomic_swap_b64: _Op16
"""Exchange with memory, atomically."""
global_atomic_swap_x2: _Op13
"""Exchange with memory, atomically."""
global_atomic_umax: _Op13
"""Keep the greater value in memory, atomically."""
global_atomic_umax_x2: _Op13
"""Keep the greater value in memory, atomically."""
global_atomic_umin: _Op13
"""Keep the lesser value in memory, atomically."""
global_atomic_umin_x2: _Op13
"""Keep the lesser value in memory, atomically."""
global_atomic_xor: _Op13
"""XOR into memory, atomically."""
global_atomic_xor_b32: _Op16
"""XOR into memory, atomically."""
global_atomic_xor_b64: _Op16
"""XOR into memory, atomically."""
global_atomic_xor_x2: _Op13
"""XOR into memory, atomically."""
global_load_addtid_b32: _Op16
"""Load consecutive dwords into consecutive lanes."""
global_load_b128: _Op16
"""Load a value for each lane."""
global_load_b32: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_load_b64: _Op16
"""Load a value for each lane."""
global_load_b96: _Op16
"""Load a value for each lane."""
global_load_d16_b16: _Op16
"""Load a value for each lane."""
global_load_d16_hi_b16: _Op16
"""Load a value for each lane."""
global_load_d16_hi_i8: _Op16
"""Load a value for each lane."""
global_load_d16_hi_u8: _Op16
"""Load a value for each lane."""
global_load_d16_i8: _Op16
"""Load a value for each lane."""
global_load_d16_u8: _Op16
"""Load a value for each lane."""
global_load_dword: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_load_dword_addtid: _Op16
"""Load consecutive dwords into consecutive lanes."""
global_load_dwordx2: _Op13
"""Load a value for each lane."""
global_load_dwordx3: _Op13
"""Load a value for each lane."""
global_load_dwordx4: _Op13
"""Load a value for each lane."""
global_load_i16: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_load_i8: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_load_lds_dword: _Op17
"""Load a value for each lane into LDS, from m0 on."""
global_load_lds_dwordx3: _Op17
"""Load a value for each lane into LDS, from m0 on."""
global_load_lds_dwordx4: _Op17
"""Load a value for each lane into LDS, from m0 on."""
global_load_lds_sbyte: _Op17
"""Load a value for each lane into LDS, from m0 on."""
global_load_lds_sshort: _Op17
"""Load a value for each lane into LDS, from m0 on."""
global_load_lds_ubyte: _Op17
"""Load a value for each lane into LDS, from m0 on."""
global_load_lds_ushort: _Op17
"""Load a value for each lane into LDS, from m0 on."""
global_load_sbyte: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_load_sbyte_d16: _Op13
"""Load a value for each lane."""
global_load_sbyte_d16_hi: _Op13
"""Load a value for each lane."""
global_load_short_d16: _Op13
"""Load a value for each lane."""
global_load_short_d16_hi: _Op13
"""Load a value for each lane."""
global_load_sshort: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_load_u16: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_load_u8: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_load_ubyte: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_load_ubyte_d16: _Op13
"""Load a value for each lane."""
global_load_ubyte_d16_hi: _Op13
"""Load a value for each lane."""
global_load_ushort: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
global_store_addtid_b32: _Op16
"""Store consecutive lanes to consecutive dwords."""
global_store_b128: _Op16
"""Store a value from each lane."""
global_store_b16: _Op16
"""Store a value from each lane."""
global_store_b32: _Op16
"""Store a value from each lane."""
global_store_b64: _Op16
"""Store a value from each lane."""
global_store_b8: _Op16
"""Store a value from each lane."""
global_store_b96: _Op16
"""Store a value from each lane."""
global_store_byte: _Op13
"""Store a value from each lane."""
global_store_byte_d16_hi: _Op13
"""Store a value from each lane."""
global_store_d16_hi_b16: _Op16
"""Store a value from each lane."""
global_store_d16_hi_b8: _Op16
"""Store a value from each lane."""
global_store_dword: _Op13
"""Store a value from each lane."""
global_store_dword_addtid: _Op16
"""Store consecutive lanes to consecutive dwords."""
global_store_dwordx2: _Op13
"""Store a value from each lane."""
global_store_dwordx3: _Op13
"""Store a value from each lane."""
global_store_dwordx4: _Op13
"""Store a value from each lane."""
global_store_short: _Op13
"""Store a value from each lane."""
global_store_short_d16_hi: _Op13
"""Store a value from each lane."""
s_abs_i32: _Op4
"""The magnitude; scc says whether it is not zero."""
s_absdiff_i32: _Op4
"""The magnitude of the difference; scc says whether it is not zero."""
s_add_i32: _Op4
"""Add, and set scc if that overflows."""
s_add_u32: _Op4
"""Add, and set scc to the carry."""
s_addc_u32: _Op4
"""Add with the carry in scc, and set scc to the carry."""
s_addk_i32: _Op4
"""Add a signed 16-bit constant, and set scc if that overflows."""
s_and_b32: _Op4
"""AND."""
s_and_b64: _Op4
"""AND."""
s_and_not0_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_and_not0_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_and_not0_wrexec_b32: _Op4
"""AND exec with the inverse of the source, and return the new exec."""
s_and_not0_wrexec_b64: _Op4
"""AND exec with the inverse of the source, and return the new exec."""
s_and_not1_b32: _Op4
"""AND with the inverse of the second value."""
s_and_not1_b64: _Op4
"""AND with the inverse of the second value."""
s_and_not1_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_and_not1_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_and_not1_wrexec_b32: _Op4
"""AND the inverse of exec with the source, into exec, and return that."""
s_and_not1_wrexec_b64: _Op4
"""AND the inverse of exec with the source, into exec, and return that."""
s_and_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_and_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_andn1_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_andn1_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_andn1_wrexec_b32: _Op4
"""AND exec with the inverse of the source, and return the new exec."""
s_andn1_wrexec_b64: _Op4
"""AND exec with the inverse of the source, and return the new exec."""
s_andn2_b32: _Op4
"""AND with the inverse of the second value."""
s_andn2_b64: _Op4
"""AND with the inverse of the second value."""
s_andn2_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_andn2_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_andn2_wrexec_b32: _Op4
"""AND the inverse of exec with the source, into exec, and return that."""
s_andn2_wrexec_b64: _Op4
"""AND the inverse of exec with the source, into exec, and return that."""
s_ashr_i32: _Op4
"""Shift right, filling with the sign."""
s_ashr_i64: _Op4
"""Shift right, filling with the sign."""
s_atc_probe: _Op11
"""Have an address translated ahead of its use."""
s_atc_probe_buffer: _Op11
"""Have an address translated ahead of its use."""
s_atomic_add: _Op19
"""Add to memory, atomically."""
s_atomic_add_x2: _Op19
"""Add to memory, atomically."""
s_atomic_and: _Op19
"""AND into memory, atomically."""
s_atomic_and_x2: _Op19
"""AND into memory, atomically."""
s_atomic_cmpswap: _Op19
"""Store the first value if memory equals the second, atomically."""
s_atomic_cmpswap_x2: _Op19
"""Store the first value if memory equals the second, atomically."""
s_atomic_dec: _Op19
"""Count down in memory, atomically, and back to the given limit from zero."""
s_atomic_dec_x2: _Op19
"""Count down in memory, atomically, and back to the given limit from zero."""
s_atomic_inc: _Op19
"""Count up in memory, atomically, and back to zero from the given limit."""
s_atomic_inc_x2: _Op19
"""Count up in memory, atomically, and back to zero from the given limit."""
s_atomic_or: _Op19
"""OR into memory, atomically."""
s_atomic_or_x2: _Op19
"""OR into memory, atomically."""
s_atomic_smax: _Op19
"""Keep the greater value in memory, atomically."""
s_atomic_smax_x2: _Op19
"""Keep the greater value in memory, atomically."""
s_atomic_smin: _Op19
"""Keep the lesser value in memory, atomically."""
s_atomic_smin_x2: _Op19
"""Keep the lesser value in memory, atomically."""
s_atomic_sub: _Op19
"""Subtract from memory, atomically."""
s_atomic_sub_x2: _Op19
"""Subtract from memory, atomically."""
s_atomic_swap: _Op19
"""Exchange with memory, atomically."""
s_atomic_swap_x2: _Op19
"""Exchange with memory, atomically."""
s_atomic_umax: _Op19
"""Keep the greater value in memory, atomically."""
s_atomic_umax_x2: _Op19
"""Keep the greater value in memory, atomically."""
s_atomic_umin: _Op19
"""Keep the lesser value in memory, atomically."""
s_atomic_umin_x2: _Op19
"""Keep the lesser value in memory, atomically."""
s_atomic_xor: _Op19
"""XOR into memory, atomically."""
s_atomic_xor_x2: _Op19
"""XOR into memory, atomically."""
s_barrier: _Op4
"""Wait until every wave of the work-group has arrived. It waits for no memory access."""
s_bcnt0_i32_b32: _Op4
"""Count the zeros."""
s_bcnt0_i32_b64: _Op4
"""Count the zeros."""
s_bcnt1_i32_b32: _Op4
"""Count the ones."""
s_bcnt1_i32_b64: _Op4
"""Count the ones."""
s_bfe_i32: _Op4
"""Extract a field, with its start in the low bits and size from bit 16."""
s_bfe_i64: _Op4
"""Extract a field, with its start in the low bits and size from bit 16."""
s_bfe_u32: _Op4
"""Extract a field, with its start in the low bits and size from bit 16."""
s_bfe_u64: _Op4
"""Extract a field, with its start in the low bits and size from bit 16."""
s_bfm_b32: _Op4
"""A mask of as many ones as the first value says, shifted left by the second."""
s_bfm_b64: _Op4
"""A mask of as many ones as the first value says, shifted left by the second."""
s_bitcmp0_b32: _Op4
"""Set scc if a bit is clear."""
s_bitcmp0_b64: _Op4
"""Set scc if a bit is clear."""
s_bitcmp1_b32: _Op4
"""Set scc if a bit is set."""
s_bitcmp1_b64: _Op4
"""Set scc if a bit is set."""
s_bitreplicate_b64_b32: _Op4
"""Repeat each bit twice."""
s_bitset0_b32: _Op4
"""Clear one bit."""
s_bitset0_b64: _Op4
"""Clear one bit."""
s_bitset1_b32: _Op4
"""Set one bit."""
s_bitset1_b64: _Op4
"""Set one bit."""
s_branch: _Op4
"""Jump."""
s_brev_b32: _Op4
"""Reverse the bits."""
s_brev_b64: _Op4
"""Reverse the bits."""
s_buffer_atomic_add: _Op19
"""Add to memory, atomically."""
s_buffer_atomic_add_x2: _Op19
"""Add to memory, atomically."""
s_buffer_atomic_and: _Op19
"""AND into memory, atomically."""
s_buffer_atomic_and_x2: _Op19
"""AND into memory, atomically."""
s_buffer_atomic_cmpswap: _Op19
"""Store the first value if memory equals the second, atomically."""
s_buffer_atomic_cmpswap_x2: _Op19
"""Store the first value if memory equals the second, atomically."""
s_buffer_atomic_dec: _Op19
"""Count down in memory, atomically, and back to the given limit from zero."""
s_buffer_atomic_dec_x2: _Op19
"""Count down in memory, atomically, and back to the given limit from zero."""
s_buffer_atomic_inc: _Op19
"""Count up in memory, atomically, and back to zero from the given limit."""
s_buffer_atomic_inc_x2: _Op19
"""Count up in memory, atomically, and back to zero from the given limit."""
s_buffer_atomic_or: _Op19
"""OR into memory, atomically."""
s_buffer_atomic_or_x2: _Op19
"""OR into memory, atomically."""
s_buffer_atomic_smax: _Op19
"""Keep the greater value in memory, atomically."""
s_buffer_atomic_smax_x2: _Op19
"""Keep the greater value in memory, atomically."""
s_buffer_atomic_smin: _Op19
"""Keep the lesser value in memory, atomically."""
s_buffer_atomic_smin_x2: _Op19
"""Keep the lesser value in memory, atomically."""
s_buffer_atomic_sub: _Op19
"""Subtract from memory, atomically."""
s_buffer_atomic_sub_x2: _Op19
"""Subtract from memory, atomically."""
s_buffer_atomic_swap: _Op19
"""Exchange with memory, atomically."""
s_buffer_atomic_swap_x2: _Op19
"""Exchange with memory, atomically."""
s_buffer_atomic_umax: _Op19
"""Keep the greater value in memory, atomically."""
s_buffer_atomic_umax_x2: _Op19
"""Keep the greater value in memory, atomically."""
s_buffer_atomic_umin: _Op19
"""Keep the lesser value in memory, atomically."""
s_buffer_atomic_umin_x2: _Op19
"""Keep the lesser value in memory, atomically."""
s_buffer_atomic_xor: _Op19
"""XOR into memory, atomically."""
s_buffer_atomic_xor_x2: _Op19
"""XOR into memory, atomically."""
s_buffer_load_b128: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_load_b256: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_load_b32: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_load_b512: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_load_b64: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_load_dword: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_load_dwordx16: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_load_dwordx2: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_load_dwordx4: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_load_dwordx8: _Op20
"""Load through a buffer descriptor, or zero if out of range."""
s_buffer_store_dword: _Op19
"""Store through a buffer descriptor and the scalar cache."""
s_buffer_store_dwordx2: _Op19
"""Store through a buffer descriptor and the scalar cache."""
s_buffer_store_dwordx4: _Op19
"""Store through a buffer descriptor and the scalar cache."""
s_call_b64: _Op4
"""Call the function at a label, and keep the address to return to."""
s_cbranch_cdbgsys: _Op4
"""Jump if the debugger has set these flags."""
s_cbranch_cdbgsys_and_user: _Op4
"""Jump if the debugger has set these flags."""
s_cbranch_cdbgsys_or_user: _Op4
"""Jump if the debugger has set these flags."""
s_cbranch_cdbguser: _Op4
"""Jump if the debugger has set these flags."""
s_cbranch_execnz: _Op4
"""Jump if the condition holds."""
s_cbranch_execz: _Op4
"""Jump if the condition holds."""
s_cbranch_g_fork: _Op4
"""Split the lanes between an address and the next instruction, and run the fewer first."""
s_cbranch_i_fork: _Op4
"""Split the lanes between a label and the next instruction, and run the fewer first."""
s_cbranch_join: _Op4
"""Run the lanes that a fork put off, or go on if none are left."""
s_cbranch_scc0: _Op4
"""Jump if the condition holds."""
s_cbranch_scc1: _Op4
"""Jump if the condition holds."""
s_cbranch_vccnz: _Op4
"""Jump if the condition holds."""
s_cbranch_vccz: _Op4
"""Jump if the condition holds."""
s_clause: _Op4
"""Issue the next instructions, one more than the operand says, with no other wave's between them."""
s_cls_i32: _Op4
"""How many of the top bits equal the sign, or -1 if all do."""
s_cls_i32_i64: _Op4
"""How many of the top bits equal the sign, or -1 if all do."""
s_clz_i32_u32: _Op4
"""How many zeros stand above the highest one, or -1."""
s_clz_i32_u64: _Op4
"""How many zeros stand above the highest one, or -1."""
s_cmov_b32: _Op4
"""Copy if scc is set."""
s_cmov_b64: _Op4
"""Copy if scc is set."""
s_cmovk_i32: _Op4
"""Copy a 16-bit constant, with its sign extended, if scc is set."""
s_cmp_eq_i32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_eq_u32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_eq_u64: _Op4
"""Compare, and set scc to the answer."""
s_cmp_ge_i32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_ge_u32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_gt_i32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_gt_u32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_le_i32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_le_u32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_lg_i32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_lg_u32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_lg_u64: _Op4
"""Compare, and set scc to the answer."""
s_cmp_lt_i32: _Op4
"""Compare, and set scc to the answer."""
s_cmp_lt_u32: _Op4
"""Compare, and set scc to the answer."""
s_cmpk_eq_i32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_eq_u32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_ge_i32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_ge_u32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_gt_i32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_gt_u32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_le_i32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_le_u32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_lg_i32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_lg_u32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_lt_i32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_cmpk_lt_u32: _Op4
"""Compare with a 16-bit constant, and set scc to the answer."""
s_code_end: _Op4
"""Pad the end of the code. To run it is an error."""
s_cselect_b32: _Op4
"""The first value if scc is set, or else the second."""
s_cselect_b64: _Op4
"""The first value if scc is set, or else the second."""
s_ctz_i32_b32: _Op4
"""The place of the lowest one, or -1."""
s_ctz_i32_b64: _Op4
"""The place of the lowest one, or -1."""
s_dcache_discard: _Op11
"""Drop a line of the scalar cache, without writing it back."""
s_dcache_discard_x2: _Op11
"""Drop two lines of the scalar cache, without writing them back."""
s_dcache_inv: _Op4
"""Drop the lines of the scalar cache."""
s_dcache_inv_vol: _Op4
"""Drop the volatile lines of the scalar cache."""
s_dcache_wb: _Op4
"""Write the dirty lines of the scalar cache to memory."""
s_dcache_wb_vol: _Op4
"""Write the dirty volatile lines of the scalar cache to memory."""
s_decperflevel: _Op4
"""Count down a performance counter."""
s_delay_alu: _Op21
"""Say which earlier results the next instructions need, so that other waves can issue meanwhile."""
s_denorm_mode: _Op4
"""Set the modes for denormal numbers."""
s_endpgm: _Op4
"""End the wave."""
s_endpgm_ordered_ps_done: _Op4
"""Leave the ordered section, and end the wave."""
s_endpgm_saved: _Op4
"""End a wave whose state has been saved."""
s_ff0_i32_b32: _Op4
"""The place of the lowest zero, or -1."""
s_ff0_i32_b64: _Op4
"""The place of the lowest zero, or -1."""
s_ff1_i32_b32: _Op4
"""The place of the lowest one, or -1."""
s_ff1_i32_b64: _Op4
"""The place of the lowest one, or -1."""
s_flbit_i32: _Op4
"""How many of the top bits equal the sign, or -1 if all do."""
s_flbit_i32_b32: _Op4
"""How many zeros stand above the highest one, or -1."""
s_flbit_i32_b64: _Op4
"""How many zeros stand above the highest one, or -1."""
s_flbit_i32_i64: _Op4
"""How many of the top bits equal the sign, or -1 if all do."""
s_getpc_b64: _Op4
"""The address of the next instruction."""
s_getreg_b32: _Op4
"""Read a field of a hardware register."""
s_gl1_inv: _Op4
"""Drop the lines of the L1 cache."""
s_icache_inv: _Op4
"""Drop the lines of the instruction cache."""
s_incperflevel: _Op4
"""Count up a performance counter."""
s_inst_prefetch: _Op4
"""Set how many lines of instructions are fetched ahead."""
s_load_b128: _Op20
"""Load from a pointer."""
s_load_b256: _Op20
"""Load from a pointer."""
s_load_b32: _Op20
"""Load from a pointer."""
s_load_b512: _Op20
"""Load from a pointer."""
s_load_b64: _Op20
"""Load from a pointer."""
s_load_dword: _Op20
"""Load from a pointer."""
s_load_dwordx16: _Op20
"""Load from a pointer."""
s_load_dwordx2: _Op20
"""Load from a pointer."""
s_load_dwordx4: _Op20
"""Load from a pointer."""
s_load_dwordx8: _Op20
"""Load from a pointer."""
s_lshl1_add_u32: _Op4
"""Shift the first value left and add the second; scc is the carry."""
s_lshl2_add_u32: _Op4
"""Shift the first value left and add the second; scc is the carry."""
s_lshl3_add_u32: _Op4
"""Shift the first value left and add the second; scc is the carry."""
s_lshl4_add_u32: _Op4
"""Shift the first value left and add the second; scc is the carry."""
s_lshl_b32: _Op4
"""Shift left."""
s_lshl_b64: _Op4
"""Shift left."""
s_lshr_b32: _Op4
"""Shift right, filling with zeros."""
s_lshr_b64: _Op4
"""Shift right, filling with zeros."""
s_max_i32: _Op4
"""The greater value; scc says whether that is the first."""
s_max_u32: _Op4
"""The greater value; scc says whether that is the first."""
s_memrealtime: _Op4
"""Read the clock that runs at a fixed rate."""
s_memtime: _Op4
"""Read the counter of shader cycles."""
s_min_i32: _Op4
"""The lesser value; scc says whether the first is less."""
s_min_u32: _Op4
"""The lesser value; scc says whether the first is less."""
s_mov_b32: _Op4
"""Copy."""
s_mov_b64: _Op4
"""Copy."""
s_movk_i32: _Op4
"""Copy a 16-bit constant, with its sign extended."""
s_movreld_b32: _Op4
"""Copy to the register that lies m0 beyond the destination."""
s_movreld_b64: _Op4
"""Copy to the register that lies m0 beyond the destination."""
s_movrels_b32: _Op4
"""Copy from the register that lies m0 beyond the source."""
s_movrels_b64: _Op4
"""Copy from the register that lies m0 beyond the source."""
s_movrelsd_2_b32: _Op4
"""Copy between registers that two fields of m0 move along."""
s_mul_hi_i32: _Op4
"""The high half of the product."""
s_mul_hi_u32: _Op4
"""The high half of the product."""
s_mul_i32: _Op4
"""The low half of the product."""
s_mulk_i32: _Op4
"""Multiply by a signed 16-bit constant."""
s_nand_b32: _Op4
"""AND, inverted."""
s_nand_b64: _Op4
"""AND, inverted."""
s_nand_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_nand_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_nop: _Op4
"""Do nothing, for one more cycle than the operand says."""
s_nor_b32: _Op4
"""OR, inverted."""
s_nor_b64: _Op4
"""OR, inverted."""
s_nor_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_nor_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_not_b32: _Op4
"""Invert."""
s_not_b64: _Op4
"""Invert."""
s_or_b32: _Op4
"""OR."""
s_or_b64: _Op4
"""OR."""
s_or_not0_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_or_not0_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_or_not1_b32: _Op4
"""OR with the inverse of the second value."""
s_or_not1_b64: _Op4
"""OR with the inverse of the second value."""
s_or_not1_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_or_not1_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_or_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_or_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_orn1_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_orn1_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_orn2_b32: _Op4
"""OR with the inverse of the second value."""
s_orn2_b64: _Op4
"""OR with the inverse of the second value."""
s_orn2_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_orn2_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_pack_hh_b32_b16: _Op4
"""Join the low or high half of the first value, below, with that of the second."""
s_pack_hl_b32_b16: _Op4
"""Join the low or high half of the first value, below, with that of the second."""
s_pack_lh_b32_b16: _Op4
"""Join the low or high half of the first value, below, with that of the second."""
s_pack_ll_b32_b16: _Op4
"""Join the low or high half of the first value, below, with that of the second."""
s_quadmask_b32: _Op4
"""One bit for each group of four, set if any of them is."""
s_quadmask_b64: _Op4
"""One bit for each group of four, set if any of them is."""
s_rfe_b64: _Op4
"""Return from the trap handler to an address."""
s_rfe_restore_b64: _Op4
"""Return from the trap handler to an address, after a wave's state has been restored."""
s_round_mode: _Op4
"""Set the rounding modes."""
s_scratch_load_dword: _Op19
"""Load from scratch memory."""
s_scratch_load_dwordx2: _Op19
"""Load from scratch memory."""
s_scratch_load_dwordx4: _Op19
"""Load from scratch memory."""
s_scratch_store_dword: _Op19
"""Store to scratch memory, through the scalar cache."""
s_scratch_store_dwordx2: _Op19
"""Store to scratch memory, through the scalar cache."""
s_scratch_store_dwordx4: _Op19
"""Store to scratch memory, through the scalar cache."""
s_sendmsg: _Op4
"""Send a message to the host or another unit, with any data in m0."""
s_sendmsg_rtn_b32: _Op4
"""Send a message, and receive the answer."""
s_sendmsg_rtn_b64: _Op4
"""Send a message, and receive the answer."""
s_sendmsghalt: _Op4
"""Send a message, with any data in m0, and halt."""
s_set_gpr_idx_idx: _Op4
"""Change the index that is added to operands of vector instructions."""
s_set_gpr_idx_mode: _Op4
"""Change which operands of vector instructions the index is added to."""
s_set_gpr_idx_off: _Op4
"""Stop adding an index to operands of vector instructions."""
s_set_gpr_idx_on: _Op4
"""Start to add an index to these operands of vector instructions."""
s_set_inst_prefetch_distance: _Op4
"""Set how many lines of instructions are fetched ahead."""
s_sethalt: _Op4
"""Halt the wave, or let it go on."""
s_setkill: _Op4
"""Have the wave killed."""
s_setpc_b64: _Op4
"""Jump to an address, as a function does to return."""
s_setprio: _Op4
"""Set the wave's priority, from 0 to 3."""
s_setreg_b32: _Op4
"""Write a field of a hardware register."""
s_setreg_imm32_b32: _Op4
"""Write a constant to a field of a hardware register."""
s_setvskip: _Op4
"""Skip all vector instructions from now on if a bit is set, and stop doing so if not."""
s_sext_i32_i16: _Op4
"""Extend the sign of the low bits."""
s_sext_i32_i8: _Op4
"""Extend the sign of the low bits."""
s_sleep: _Op4
"""Sleep for about 64 cycles times the operand."""
s_store_dword: _Op19
"""Store to a pointer, through the scalar cache, which s_dcache_wb must write back."""
s_store_dwordx2: _Op19
"""Store to a pointer, through the scalar cache, which s_dcache_wb must write back."""
s_store_dwordx4: _Op19
"""Store to a pointer, through the scalar cache, which s_dcache_wb must write back."""
s_sub_i32: _Op4
"""Subtract, and set scc if that overflows."""
s_sub_u32: _Op4
"""Subtract, and set scc to the borrow."""
s_subb_u32: _Op4
"""Subtract with the borrow in scc, and set scc to the borrow."""
s_subvector_loop_begin: _Op4
"""Run a block for each half of the wave in turn, or jump past it if no lane is active."""
s_subvector_loop_end: _Op4
"""Jump back to run a block for the other half of the wave, or restore exec."""
s_swappc_b64: _Op4
"""Call the function at an address, and keep the address to return to."""
s_trap: _Op4
"""Enter the trap handler."""
s_ttracedata: _Op4
"""Add m0 to the thread trace."""
s_ttracedata_imm: _Op4
"""Add a constant to the thread trace."""
s_version: _Op4
"""Tell tools which generation the code is for. It does nothing."""
s_wait_event: _Op4
"""Wait for an event, such as the wave's turn to export."""
s_wait_idle: _Op4
"""Wait until all that the wave has started is done."""
s_waitcnt: _Op22
"""Wait until no more than so many operations of each kind are in flight."""
s_waitcnt_depctr: _Op23
"""Wait until no more than so many ALU results and register reads of each kind are outstanding."""
s_waitcnt_expcnt: _Op4
"""Wait until no more than so many operations of one kind are in flight."""
s_waitcnt_lgkmcnt: _Op4
"""Wait until no more than so many operations of one kind are in flight."""
s_waitcnt_vmcnt: _Op4
"""Wait until no more than so many operations of one kind are in flight."""
s_waitcnt_vscnt: _Op4
"""Wait until no more than so many operations of one kind are in flight."""
s_wakeup: _Op4
"""Wake the sleeping waves of the work-group."""
s_wqm_b32: _Op4
"""Set all of each group of four bits that has any set."""
s_wqm_b64: _Op4
"""Set all of each group of four bits that has any set."""
s_xnor_b32: _Op4
"""XOR, inverted."""
s_xnor_b64: _Op4
"""XOR, inverted."""
s_xnor_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_xnor_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_xor_b32: _Op4
"""XOR."""
s_xor_b64: _Op4
"""XOR."""
s_xor_saveexec_b32: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
s_xor_saveexec_b64: _Op4
"""Save exec, and then combine the source with it. n1 inverts the source first, and n2 inverts exec."""
scratch_load_b128: _Op16
"""Load a value for each lane."""
scratch_load_b32: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_load_b64: _Op16
"""Load a value for each lane."""
scratch_load_b96: _Op16
"""Load a value for each lane."""
scratch_load_d16_b16: _Op16
"""Load a value for each lane."""
scratch_load_d16_hi_b16: _Op16
"""Load a value for each lane."""
scratch_load_d16_hi_i8: _Op16
"""Load a value for each lane."""
scratch_load_d16_hi_u8: _Op16
"""Load a value for each lane."""
scratch_load_d16_i8: _Op16
"""Load a value for each lane."""
scratch_load_d16_u8: _Op16
"""Load a value for each lane."""
scratch_load_dword: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_load_dwordx2: _Op13
"""Load a value for each lane."""
scratch_load_dwordx3: _Op13
"""Load a value for each lane."""
scratch_load_dwordx4: _Op13
"""Load a value for each lane."""
scratch_load_i16: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_load_i8: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_load_lds_dword: _Op17
"""Load a value for each lane into LDS, from m0 on."""
scratch_load_lds_sbyte: _Op17
"""Load a value for each lane into LDS, from m0 on."""
scratch_load_lds_sshort: _Op17
"""Load a value for each lane into LDS, from m0 on."""
scratch_load_lds_ubyte: _Op17
"""Load a value for each lane into LDS, from m0 on."""
scratch_load_lds_ushort: _Op17
"""Load a value for each lane into LDS, from m0 on."""
scratch_load_sbyte: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_load_sbyte_d16: _Op13
"""Load a value for each lane."""
scratch_load_sbyte_d16_hi: _Op13
"""Load a value for each lane."""
scratch_load_short_d16: _Op13
"""Load a value for each lane."""
scratch_load_short_d16_hi: _Op13
"""Load a value for each lane."""
scratch_load_sshort: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_load_u16: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_load_u8: _Op16
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_load_ubyte: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_load_ubyte_d16: _Op13
"""Load a value for each lane."""
scratch_load_ubyte_d16_hi: _Op13
"""Load a value for each lane."""
scratch_load_ushort: _Op18
"""Load a value for each lane.

Load a value for each lane into LDS, from m0 on.
"""
scratch_store_b128: _Op16
"""Store a value from each lane."""
scratch_store_b16: _Op16
"""Store a value from each lane."""
scratch_store_b32: _Op16
"""Store a value from each lane."""
scratch_store_b64: _Op16
"""Store a value from each lane."""
scratch_store_b8: _Op16
"""Store a value from each lane."""
scratch_store_b96: _Op16
"""Store a value from each lane."""
scratch_store_byte: _Op13
"""Store a value from each lane."""
scratch_store_byte_d16_hi: _Op13
"""Store a value from each lane."""
scratch_store_d16_hi_b16: _Op16
"""Store a value from each lane."""
scratch_store_d16_hi_b8: _Op16
"""Store a value from each lane."""
scratch_store_dword: _Op13
"""Store a value from each lane."""
scratch_store_dwordx2: _Op13
"""Store a value from each lane."""
scratch_store_dwordx3: _Op13
"""Store a value from each lane."""
scratch_store_dwordx4: _Op13
"""Store a value from each lane."""
scratch_store_short: _Op13
"""Store a value from each lane."""
scratch_store_short_d16_hi: _Op13
"""Store a value from each lane."""
tbuffer_load_d16_format_x: _Op24
"""Load components, and convert them from the given format."""
tbuffer_load_d16_format_xy: _Op24
"""Load components, and convert them from the given format."""
tbuffer_load_d16_format_xyz: _Op24
"""Load components, and convert them from the given format."""
tbuffer_load_d16_format_xyzw: _Op24
"""Load components, and convert them from the given format."""
tbuffer_load_format_d16_x: _Op25
"""Load components, and convert them from the given format."""
tbuffer_load_format_d16_xy: _Op25
"""Load components, and convert them from the given format."""
tbuffer_load_format_d16_xyz: _Op25
"""Load components, and convert them from the given format."""
tbuffer_load_format_d16_xyzw: _Op25
"""Load components, and convert them from the given format."""
tbuffer_load_format_x: _Op25
"""Load components, and convert them from the given format."""
tbuffer_load_format_xy: _Op25
"""Load components, and convert them from the given format."""
tbuffer_load_format_xyz: _Op25
"""Load components, and convert them from the given format."""
tbuffer_load_format_xyzw: _Op25
"""Load components, and convert them from the given format."""
tbuffer_store_d16_format_x: _Op24
"""Convert components to the given format, and store them."""
tbuffer_store_d16_format_xy: _Op24
"""Convert components to the given format, and store them."""
tbuffer_store_d16_format_xyz: _Op24
"""Convert components to the given format, and store them."""
tbuffer_store_d16_format_xyzw: _Op24
"""Convert components to the given format, and store them."""
tbuffer_store_format_d16_x: _Op25
"""Convert components to the given format, and store them."""
tbuffer_store_format_d16_xy: _Op25
"""Convert components to the given format, and store them."""
tbuffer_store_format_d16_xyz: _Op25
"""Convert components to the given format, and store them."""
tbuffer_store_format_d16_xyzw: _Op25
"""Convert components to the given format, and store them."""
tbuffer_store_format_x: _Op25
"""Convert components to the given format, and store them."""
tbuffer_store_format_xy: _Op25
"""Convert components to the given format, and store them."""
tbuffer_store_format_xyz: _Op25
"""Convert components to the given format, and store them."""
tbuffer_store_format_xyzw: _Op25
"""Convert components to the given format, and store them."""
v_accvgpr_mov_b32: _Op4
"""Copy one AGPR to another."""
v_accvgpr_mov_b32_e32: _Op4
v_accvgpr_read: _Op4
"""Copy an AGPR to a VGPR."""
v_accvgpr_read_e64: _Op4
v_accvgpr_read_b32: _Op4
"""Copy an AGPR to a VGPR."""
v_accvgpr_read_b32_e64: _Op4
v_accvgpr_write: _Op4
"""Copy to an AGPR."""
v_accvgpr_write_e64: _Op4
v_accvgpr_write_b32: _Op4
"""Copy to an AGPR."""
v_accvgpr_write_b32_e64: _Op4
v_add3_u32: _Op26
"""Add three."""
v_add3_u32_e64: _Op4
v_add3_u32_e64_dpp: _Op26
v_add_co_ci_u32: _Op27
"""Add or subtract with the carries in one lane mask, and set another to the new carries."""
v_add_co_ci_u32_e32: _Op4
v_add_co_ci_u32_e64: _Op28
v_add_co_ci_u32_dpp: _Op26
v_add_co_ci_u32_e64_dpp: _Op27
v_add_co_u32: _Op29
"""Add, and set a lane mask to the carries."""
v_add_co_u32_e32: _Op4
v_add_co_u32_e64: _Op28
v_add_co_u32_sdwa: _Op30
v_add_co_u32_dpp: _Op31
v_add_co_u32_e64_dpp: _Op27
v_add_f16: _Op32
"""Add."""
v_add_f16_e32: _Op4
v_add_f16_e64: _Op33
v_add_f16_sdwa: _Op34
v_add_f16_dpp: _Op35
v_add_f16_e64_dpp: _Op36
v_add_f32: _Op37
"""Add."""
v_add_f32_e32: _Op4
v_add_f32_e64: _Op38
v_add_f32_sdwa: _Op34
v_add_f32_dpp: _Op35
v_add_f32_e64_dpp: _Op39
v_add_f64: _Op38
"""Add."""
v_add_f64_e64: _Op38
v_add_i16: _Op40
"""Add; clamp saturates as signed."""
v_add_i16_e64: _Op40
v_add_i32: _Op27
"""Add; clamp saturates as signed."""
v_add_i32_e64: _Op28
v_add_i32_e64_dpp: _Op27
v_add_lshl_u32: _Op26
"""Add, then shift left."""
v_add_lshl_u32_e64: _Op4
v_add_lshl_u32_e64_dpp: _Op26
v_add_nc_i16: _Op41
"""Add."""
v_add_nc_i16_e64: _Op40
v_add_nc_i16_e64_dpp: _Op41
v_add_nc_i32: _Op27
"""Add; clamp saturates as signed."""
v_add_nc_i32_e64: _Op28
v_add_nc_i32_e64_dpp: _Op27
v_add_nc_u16: _Op41
"""Add."""
v_add_nc_u16_e64: _Op40
v_add_nc_u16_e64_dpp: _Op41
v_add_nc_u32: _Op27
"""Add, with no carry."""
v_add_nc_u32_e32: _Op4
v_add_nc_u32_e64: _Op28
v_add_nc_u32_dpp: _Op26
v_add_nc_u32_e64_dpp: _Op27
v_add_u16: _Op42
"""Add."""
v_add_u16_e32: _Op4
v_add_u16_e64: _Op28
v_add_u16_sdwa: _Op30
v_add_u16_dpp: _Op31
v_add_u32: _Op29
"""Add, with no carry."""
v_add_u32_e32: _Op4
v_add_u32_e64: _Op28
v_add_u32_sdwa: _Op30
v_add_u32_dpp: _Op35
v_add_u32_e64_dpp: _Op27
v_addc_co_u32: _Op42
"""Add or subtract with the carries in one lane mask, and set another to the new carries."""
v_addc_co_u32_e32: _Op4
v_addc_co_u32_e64: _Op28
v_addc_co_u32_sdwa: _Op30
v_addc_co_u32_dpp: _Op31
v_alignbit_b32: _Op41
"""32 bits of two joined sources, from a bit offset."""
v_alignbit_b32_e64: _Op40
v_alignbit_b32_e64_dpp: _Op41
v_alignbyte_b32: _Op41
"""32 bits of two joined sources, from a byte offset."""
v_alignbyte_b32_e64: _Op40
v_alignbyte_b32_e64_dpp: _Op41
v_and_b16: _Op43
"""Bitwise and."""
v_and_b16_e64: _Op44
v_and_b16_e64_dpp: _Op43
v_and_b32: _Op29
"""Bitwise and."""
v_and_b32_e32: _Op4
v_and_b32_e64: _Op4
v_and_b32_sdwa: _Op30
v_and_b32_dpp: _Op35
v_and_b32_e64_dpp: _Op26
v_and_or_b32: _Op26
"""And, then or."""
v_and_or_b32_e64: _Op4
v_and_or_b32_e64_dpp: _Op26
v_ashr_pk_i8_i32: _Op44
"""Shift two integers right, saturate each to a byte, and pack them."""
v_ashr_pk_i8_i32_e64: _Op44
v_ashr_pk_u8_i32: _Op44
"""Shift two integers right, saturate each to a byte, and pack them."""
v_ashr_pk_u8_i32_e64: _Op44
v_ashrrev_i16: _Op45
"""Shift the second source right by the first, keeping its sign."""
v_ashrrev_i16_e32: _Op4
v_ashrrev_i16_e64: _Op44
v_ashrrev_i16_sdwa: _Op30
v_ashrrev_i16_dpp: _Op31
v_ashrrev_i16_e64_dpp: _Op43
v_ashrrev_i32: _Op29
"""Shift the second source right by the first, keeping its sign."""
v_ashrrev_i32_e32: _Op4
v_ashrrev_i32_e64: _Op4
v_ashrrev_i32_sdwa: _Op30
v_ashrrev_i32_dpp: _Op35
v_ashrrev_i32_e64_dpp: _Op26
v_ashrrev_i64: _Op4
"""Shift the second source right by the first, keeping its sign."""
v_ashrrev_i64_e64: _Op4
v_bcnt_u32_b32: _Op26
"""Count the ones of the first source, and add the second."""
v_bcnt_u32_b32_e64: _Op4
v_bcnt_u32_b32_e64_dpp: _Op26
v_bfe_i32: _Op26
"""Extract a bit field, by offset and width, and extend its sign."""
v_bfe_i32_e64: _Op4
v_bfe_i32_e64_dpp: _Op26
v_bfe_u32: _Op26
"""Extract a bit field, by offset and width."""
v_bfe_u32_e64: _Op4
v_bfe_u32_e64_dpp: _Op26
v_bfi_b32: _Op26
"""Take bits from the second source where the first has ones, else from the third."""
v_bfi_b32_e64: _Op4
v_bfi_b32_e64_dpp: _Op26
v_bfm_b32: _Op26
"""A mask of a given width and offset."""
v_bfm_b32_e64: _Op4
v_bfm_b32_e64_dpp: _Op26
v_bfrev_b32: _Op46
"""Reverse the bits."""
v_bfrev_b32_e32: _Op4
v_bfrev_b32_e64: _Op4
v_bfrev_b32_sdwa: _Op47
v_bfrev_b32_dpp: _Op35
v_bfrev_b32_e64_dpp: _Op26
v_bitop3_b16: _Op48
"""Any bitwise function of three, given by its truth table."""
v_bitop3_b16_e64: _Op48
v_bitop3_b32: _Op49
"""Any bitwise function of three, given by its truth table."""
v_bitop3_b32_e64: _Op49
v_ceil_f16: _Op50
"""Round up."""
v_ceil_f16_e32: _Op4
v_ceil_f16_e64: _Op33
v_ceil_f16_sdwa: _Op51
v_ceil_f16_dpp: _Op35
v_ceil_f16_e64_dpp: _Op36
v_ceil_f32: _Op52
"""Round up."""
v_ceil_f32_e32: _Op4
v_ceil_f32_e64: _Op38
v_ceil_f32_sdwa: _Op51
v_ceil_f32_dpp: _Op35
v_ceil_f32_e64_dpp: _Op39
v_ceil_f64: _Op53
"""Round up."""
v_ceil_f64_e32: _Op4
v_ceil_f64_e64: _Op38
v_ceil_f64_dpp: _Op54
v_clrexcp: _Op4
"""Clear the wave's floating-point exceptions."""
v_clrexcp_e32: _Op4
v_clrexcp_e64: _Op4
v_cls_i32: _Op26
"""How many leading bits equal the sign, or -1 if all do."""
v_cls_i32_e32: _Op4
v_cls_i32_e64: _Op4
v_cls_i32_dpp: _Op26
v_cls_i32_e64_dpp: _Op26
v_clz_i32_u32: _Op26
"""How many zeros lead, or -1 if all bits are zero."""
v_clz_i32_u32_e32: _Op4
v_clz_i32_u32_e64: _Op4
v_clz_i32_u32_dpp: _Op26
v_clz_i32_u32_e64_dpp: _Op26
v_cmp_class_f16: _Op55
"""Test whether a number is in any of the classes in a bit mask: NaN, infinite, denormal and so on."""
v_cmp_class_f16_e32: _Op4
v_cmp_class_f16_e64: _Op44
v_cmp_class_f16_sdwa: _Op56
v_cmp_class_f16_dpp: _Op26
v_cmp_class_f16_e64_dpp: _Op43
v_cmp_class_f32: _Op57
"""Test whether a number is in any of the classes in a bit mask: NaN, infinite, denormal and so on."""
v_cmp_class_f32_e32: _Op4
v_cmp_class_f32_e64: _Op4
v_cmp_class_f32_sdwa: _Op56
v_cmp_class_f32_dpp: _Op26
v_cmp_class_f32_e64_dpp: _Op26
v_cmp_class_f64: _Op4
"""Test whether a number is in any of the classes in a bit mask: NaN, infinite, denormal and so on."""
v_cmp_class_f64_e32: _Op4
v_cmp_class_f64_e64: _Op4
v_cmp_eq_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_eq_f16_e32: _Op4
v_cmp_eq_f16_e64: _Op40
v_cmp_eq_f16_sdwa: _Op56
v_cmp_eq_f16_dpp: _Op26
v_cmp_eq_f16_e64_dpp: _Op41
v_cmp_eq_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_eq_f32_e32: _Op4
v_cmp_eq_f32_e64: _Op28
v_cmp_eq_f32_sdwa: _Op56
v_cmp_eq_f32_dpp: _Op26
v_cmp_eq_f32_e64_dpp: _Op27
v_cmp_eq_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_eq_f64_e32: _Op4
v_cmp_eq_f64_e64: _Op28
v_cmp_eq_i16: _Op55
"""Compare in each lane."""
v_cmp_eq_i16_e32: _Op4
v_cmp_eq_i16_e64: _Op44
v_cmp_eq_i16_sdwa: _Op56
v_cmp_eq_i16_dpp: _Op26
v_cmp_eq_i16_e64_dpp: _Op43
v_cmp_eq_i32: _Op57
"""Compare in each lane."""
v_cmp_eq_i32_e32: _Op4
v_cmp_eq_i32_e64: _Op4
v_cmp_eq_i32_sdwa: _Op56
v_cmp_eq_i32_dpp: _Op26
v_cmp_eq_i32_e64_dpp: _Op26
v_cmp_eq_i64: _Op4
"""Compare in each lane."""
v_cmp_eq_i64_e32: _Op4
v_cmp_eq_i64_e64: _Op4
v_cmp_eq_u16: _Op55
"""Compare in each lane."""
v_cmp_eq_u16_e32: _Op4
v_cmp_eq_u16_e64: _Op44
v_cmp_eq_u16_sdwa: _Op56
v_cmp_eq_u16_dpp: _Op26
v_cmp_eq_u16_e64_dpp: _Op43
v_cmp_eq_u32: _Op57
"""Compare in each lane."""
v_cmp_eq_u32_e32: _Op4
v_cmp_eq_u32_e64: _Op4
v_cmp_eq_u32_sdwa: _Op56
v_cmp_eq_u32_dpp: _Op26
v_cmp_eq_u32_e64_dpp: _Op26
v_cmp_eq_u64: _Op4
"""Compare in each lane."""
v_cmp_eq_u64_e32: _Op4
v_cmp_eq_u64_e64: _Op4
v_cmp_f_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_f_f16_e32: _Op4
v_cmp_f_f16_e64: _Op40
v_cmp_f_f16_sdwa: _Op56
v_cmp_f_f16_dpp: _Op26
v_cmp_f_f16_e64_dpp: _Op41
v_cmp_f_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_f_f32_e32: _Op4
v_cmp_f_f32_e64: _Op28
v_cmp_f_f32_sdwa: _Op56
v_cmp_f_f32_dpp: _Op26
v_cmp_f_f32_e64_dpp: _Op27
v_cmp_f_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_f_f64_e32: _Op4
v_cmp_f_f64_e64: _Op28
v_cmp_f_i16: _Op56
"""Compare in each lane."""
v_cmp_f_i16_e32: _Op4
v_cmp_f_i16_e64: _Op4
v_cmp_f_i16_sdwa: _Op56
v_cmp_f_i32: _Op57
"""Compare in each lane."""
v_cmp_f_i32_e32: _Op4
v_cmp_f_i32_e64: _Op4
v_cmp_f_i32_sdwa: _Op56
v_cmp_f_i32_dpp: _Op26
v_cmp_f_i32_e64_dpp: _Op26
v_cmp_f_i64: _Op4
"""Compare in each lane."""
v_cmp_f_i64_e32: _Op4
v_cmp_f_i64_e64: _Op4
v_cmp_f_u16: _Op56
"""Compare in each lane."""
v_cmp_f_u16_e32: _Op4
v_cmp_f_u16_e64: _Op4
v_cmp_f_u16_sdwa: _Op56
v_cmp_f_u32: _Op57
"""Compare in each lane."""
v_cmp_f_u32_e32: _Op4
v_cmp_f_u32_e64: _Op4
v_cmp_f_u32_sdwa: _Op56
v_cmp_f_u32_dpp: _Op26
v_cmp_f_u32_e64_dpp: _Op26
v_cmp_f_u64: _Op4
"""Compare in each lane."""
v_cmp_f_u64_e32: _Op4
v_cmp_f_u64_e64: _Op4
v_cmp_ge_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_ge_f16_e32: _Op4
v_cmp_ge_f16_e64: _Op40
v_cmp_ge_f16_sdwa: _Op56
v_cmp_ge_f16_dpp: _Op26
v_cmp_ge_f16_e64_dpp: _Op41
v_cmp_ge_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_ge_f32_e32: _Op4
v_cmp_ge_f32_e64: _Op28
v_cmp_ge_f32_sdwa: _Op56
v_cmp_ge_f32_dpp: _Op26
v_cmp_ge_f32_e64_dpp: _Op27
v_cmp_ge_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_ge_f64_e32: _Op4
v_cmp_ge_f64_e64: _Op28
v_cmp_ge_i16: _Op55
"""Compare in each lane."""
v_cmp_ge_i16_e32: _Op4
v_cmp_ge_i16_e64: _Op44
v_cmp_ge_i16_sdwa: _Op56
v_cmp_ge_i16_dpp: _Op26
v_cmp_ge_i16_e64_dpp: _Op43
v_cmp_ge_i32: _Op57
"""Compare in each lane."""
v_cmp_ge_i32_e32: _Op4
v_cmp_ge_i32_e64: _Op4
v_cmp_ge_i32_sdwa: _Op56
v_cmp_ge_i32_dpp: _Op26
v_cmp_ge_i32_e64_dpp: _Op26
v_cmp_ge_i64: _Op4
"""Compare in each lane."""
v_cmp_ge_i64_e32: _Op4
v_cmp_ge_i64_e64: _Op4
v_cmp_ge_u16: _Op55
"""Compare in each lane."""
v_cmp_ge_u16_e32: _Op4
v_cmp_ge_u16_e64: _Op44
v_cmp_ge_u16_sdwa: _Op56
v_cmp_ge_u16_dpp: _Op26
v_cmp_ge_u16_e64_dpp: _Op43
v_cmp_ge_u32: _Op57
"""Compare in each lane."""
v_cmp_ge_u32_e32: _Op4
v_cmp_ge_u32_e64: _Op4
v_cmp_ge_u32_sdwa: _Op56
v_cmp_ge_u32_dpp: _Op26
v_cmp_ge_u32_e64_dpp: _Op26
v_cmp_ge_u64: _Op4
"""Compare in each lane."""
v_cmp_ge_u64_e32: _Op4
v_cmp_ge_u64_e64: _Op4
v_cmp_gt_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_gt_f16_e32: _Op4
v_cmp_gt_f16_e64: _Op40
v_cmp_gt_f16_sdwa: _Op56
v_cmp_gt_f16_dpp: _Op26
v_cmp_gt_f16_e64_dpp: _Op41
v_cmp_gt_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_gt_f32_e32: _Op4
v_cmp_gt_f32_e64: _Op28
v_cmp_gt_f32_sdwa: _Op56
v_cmp_gt_f32_dpp: _Op26
v_cmp_gt_f32_e64_dpp: _Op27
v_cmp_gt_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_gt_f64_e32: _Op4
v_cmp_gt_f64_e64: _Op28
v_cmp_gt_i16: _Op55
"""Compare in each lane."""
v_cmp_gt_i16_e32: _Op4
v_cmp_gt_i16_e64: _Op44
v_cmp_gt_i16_sdwa: _Op56
v_cmp_gt_i16_dpp: _Op26
v_cmp_gt_i16_e64_dpp: _Op43
v_cmp_gt_i32: _Op57
"""Compare in each lane."""
v_cmp_gt_i32_e32: _Op4
v_cmp_gt_i32_e64: _Op4
v_cmp_gt_i32_sdwa: _Op56
v_cmp_gt_i32_dpp: _Op26
v_cmp_gt_i32_e64_dpp: _Op26
v_cmp_gt_i64: _Op4
"""Compare in each lane."""
v_cmp_gt_i64_e32: _Op4
v_cmp_gt_i64_e64: _Op4
v_cmp_gt_u16: _Op55
"""Compare in each lane."""
v_cmp_gt_u16_e32: _Op4
v_cmp_gt_u16_e64: _Op44
v_cmp_gt_u16_sdwa: _Op56
v_cmp_gt_u16_dpp: _Op26
v_cmp_gt_u16_e64_dpp: _Op43
v_cmp_gt_u32: _Op57
"""Compare in each lane."""
v_cmp_gt_u32_e32: _Op4
v_cmp_gt_u32_e64: _Op4
v_cmp_gt_u32_sdwa: _Op56
v_cmp_gt_u32_dpp: _Op26
v_cmp_gt_u32_e64_dpp: _Op26
v_cmp_gt_u64: _Op4
"""Compare in each lane."""
v_cmp_gt_u64_e32: _Op4
v_cmp_gt_u64_e64: _Op4
v_cmp_le_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_le_f16_e32: _Op4
v_cmp_le_f16_e64: _Op40
v_cmp_le_f16_sdwa: _Op56
v_cmp_le_f16_dpp: _Op26
v_cmp_le_f16_e64_dpp: _Op41
v_cmp_le_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_le_f32_e32: _Op4
v_cmp_le_f32_e64: _Op28
v_cmp_le_f32_sdwa: _Op56
v_cmp_le_f32_dpp: _Op26
v_cmp_le_f32_e64_dpp: _Op27
v_cmp_le_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_le_f64_e32: _Op4
v_cmp_le_f64_e64: _Op28
v_cmp_le_i16: _Op55
"""Compare in each lane."""
v_cmp_le_i16_e32: _Op4
v_cmp_le_i16_e64: _Op44
v_cmp_le_i16_sdwa: _Op56
v_cmp_le_i16_dpp: _Op26
v_cmp_le_i16_e64_dpp: _Op43
v_cmp_le_i32: _Op57
"""Compare in each lane."""
v_cmp_le_i32_e32: _Op4
v_cmp_le_i32_e64: _Op4
v_cmp_le_i32_sdwa: _Op56
v_cmp_le_i32_dpp: _Op26
v_cmp_le_i32_e64_dpp: _Op26
v_cmp_le_i64: _Op4
"""Compare in each lane."""
v_cmp_le_i64_e32: _Op4
v_cmp_le_i64_e64: _Op4
v_cmp_le_u16: _Op55
"""Compare in each lane."""
v_cmp_le_u16_e32: _Op4
v_cmp_le_u16_e64: _Op44
v_cmp_le_u16_sdwa: _Op56
v_cmp_le_u16_dpp: _Op26
v_cmp_le_u16_e64_dpp: _Op43
v_cmp_le_u32: _Op57
"""Compare in each lane."""
v_cmp_le_u32_e32: _Op4
v_cmp_le_u32_e64: _Op4
v_cmp_le_u32_sdwa: _Op56
v_cmp_le_u32_dpp: _Op26
v_cmp_le_u32_e64_dpp: _Op26
v_cmp_le_u64: _Op4
"""Compare in each lane."""
v_cmp_le_u64_e32: _Op4
v_cmp_le_u64_e64: _Op4
v_cmp_lg_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_lg_f16_e32: _Op4
v_cmp_lg_f16_e64: _Op40
v_cmp_lg_f16_sdwa: _Op56
v_cmp_lg_f16_dpp: _Op26
v_cmp_lg_f16_e64_dpp: _Op41
v_cmp_lg_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_lg_f32_e32: _Op4
v_cmp_lg_f32_e64: _Op28
v_cmp_lg_f32_sdwa: _Op56
v_cmp_lg_f32_dpp: _Op26
v_cmp_lg_f32_e64_dpp: _Op27
v_cmp_lg_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_lg_f64_e32: _Op4
v_cmp_lg_f64_e64: _Op28
v_cmp_lt_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_lt_f16_e32: _Op4
v_cmp_lt_f16_e64: _Op40
v_cmp_lt_f16_sdwa: _Op56
v_cmp_lt_f16_dpp: _Op26
v_cmp_lt_f16_e64_dpp: _Op41
v_cmp_lt_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_lt_f32_e32: _Op4
v_cmp_lt_f32_e64: _Op28
v_cmp_lt_f32_sdwa: _Op56
v_cmp_lt_f32_dpp: _Op26
v_cmp_lt_f32_e64_dpp: _Op27
v_cmp_lt_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_lt_f64_e32: _Op4
v_cmp_lt_f64_e64: _Op28
v_cmp_lt_i16: _Op55
"""Compare in each lane."""
v_cmp_lt_i16_e32: _Op4
v_cmp_lt_i16_e64: _Op44
v_cmp_lt_i16_sdwa: _Op56
v_cmp_lt_i16_dpp: _Op26
v_cmp_lt_i16_e64_dpp: _Op43
v_cmp_lt_i32: _Op57
"""Compare in each lane."""
v_cmp_lt_i32_e32: _Op4
v_cmp_lt_i32_e64: _Op4
v_cmp_lt_i32_sdwa: _Op56
v_cmp_lt_i32_dpp: _Op26
v_cmp_lt_i32_e64_dpp: _Op26
v_cmp_lt_i64: _Op4
"""Compare in each lane."""
v_cmp_lt_i64_e32: _Op4
v_cmp_lt_i64_e64: _Op4
v_cmp_lt_u16: _Op55
"""Compare in each lane."""
v_cmp_lt_u16_e32: _Op4
v_cmp_lt_u16_e64: _Op44
v_cmp_lt_u16_sdwa: _Op56
v_cmp_lt_u16_dpp: _Op26
v_cmp_lt_u16_e64_dpp: _Op43
v_cmp_lt_u32: _Op57
"""Compare in each lane."""
v_cmp_lt_u32_e32: _Op4
v_cmp_lt_u32_e64: _Op4
v_cmp_lt_u32_sdwa: _Op56
v_cmp_lt_u32_dpp: _Op26
v_cmp_lt_u32_e64_dpp: _Op26
v_cmp_lt_u64: _Op4
"""Compare in each lane."""
v_cmp_lt_u64_e32: _Op4
v_cmp_lt_u64_e64: _Op4
v_cmp_ne_i16: _Op55
"""Compare in each lane."""
v_cmp_ne_i16_e32: _Op4
v_cmp_ne_i16_e64: _Op44
v_cmp_ne_i16_sdwa: _Op56
v_cmp_ne_i16_dpp: _Op26
v_cmp_ne_i16_e64_dpp: _Op43
v_cmp_ne_i32: _Op57
"""Compare in each lane."""
v_cmp_ne_i32_e32: _Op4
v_cmp_ne_i32_e64: _Op4
v_cmp_ne_i32_sdwa: _Op56
v_cmp_ne_i32_dpp: _Op26
v_cmp_ne_i32_e64_dpp: _Op26
v_cmp_ne_i64: _Op4
"""Compare in each lane."""
v_cmp_ne_i64_e32: _Op4
v_cmp_ne_i64_e64: _Op4
v_cmp_ne_u16: _Op55
"""Compare in each lane."""
v_cmp_ne_u16_e32: _Op4
v_cmp_ne_u16_e64: _Op44
v_cmp_ne_u16_sdwa: _Op56
v_cmp_ne_u16_dpp: _Op26
v_cmp_ne_u16_e64_dpp: _Op43
v_cmp_ne_u32: _Op57
"""Compare in each lane."""
v_cmp_ne_u32_e32: _Op4
v_cmp_ne_u32_e64: _Op4
v_cmp_ne_u32_sdwa: _Op56
v_cmp_ne_u32_dpp: _Op26
v_cmp_ne_u32_e64_dpp: _Op26
v_cmp_ne_u64: _Op4
"""Compare in each lane."""
v_cmp_ne_u64_e32: _Op4
v_cmp_ne_u64_e64: _Op4
v_cmp_neq_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_neq_f16_e32: _Op4
v_cmp_neq_f16_e64: _Op40
v_cmp_neq_f16_sdwa: _Op56
v_cmp_neq_f16_dpp: _Op26
v_cmp_neq_f16_e64_dpp: _Op41
v_cmp_neq_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_neq_f32_e32: _Op4
v_cmp_neq_f32_e64: _Op28
v_cmp_neq_f32_sdwa: _Op56
v_cmp_neq_f32_dpp: _Op26
v_cmp_neq_f32_e64_dpp: _Op27
v_cmp_neq_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_neq_f64_e32: _Op4
v_cmp_neq_f64_e64: _Op28
v_cmp_nge_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nge_f16_e32: _Op4
v_cmp_nge_f16_e64: _Op40
v_cmp_nge_f16_sdwa: _Op56
v_cmp_nge_f16_dpp: _Op26
v_cmp_nge_f16_e64_dpp: _Op41
v_cmp_nge_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nge_f32_e32: _Op4
v_cmp_nge_f32_e64: _Op28
v_cmp_nge_f32_sdwa: _Op56
v_cmp_nge_f32_dpp: _Op26
v_cmp_nge_f32_e64_dpp: _Op27
v_cmp_nge_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nge_f64_e32: _Op4
v_cmp_nge_f64_e64: _Op28
v_cmp_ngt_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_ngt_f16_e32: _Op4
v_cmp_ngt_f16_e64: _Op40
v_cmp_ngt_f16_sdwa: _Op56
v_cmp_ngt_f16_dpp: _Op26
v_cmp_ngt_f16_e64_dpp: _Op41
v_cmp_ngt_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_ngt_f32_e32: _Op4
v_cmp_ngt_f32_e64: _Op28
v_cmp_ngt_f32_sdwa: _Op56
v_cmp_ngt_f32_dpp: _Op26
v_cmp_ngt_f32_e64_dpp: _Op27
v_cmp_ngt_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_ngt_f64_e32: _Op4
v_cmp_ngt_f64_e64: _Op28
v_cmp_nle_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nle_f16_e32: _Op4
v_cmp_nle_f16_e64: _Op40
v_cmp_nle_f16_sdwa: _Op56
v_cmp_nle_f16_dpp: _Op26
v_cmp_nle_f16_e64_dpp: _Op41
v_cmp_nle_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nle_f32_e32: _Op4
v_cmp_nle_f32_e64: _Op28
v_cmp_nle_f32_sdwa: _Op56
v_cmp_nle_f32_dpp: _Op26
v_cmp_nle_f32_e64_dpp: _Op27
v_cmp_nle_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nle_f64_e32: _Op4
v_cmp_nle_f64_e64: _Op28
v_cmp_nlg_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nlg_f16_e32: _Op4
v_cmp_nlg_f16_e64: _Op40
v_cmp_nlg_f16_sdwa: _Op56
v_cmp_nlg_f16_dpp: _Op26
v_cmp_nlg_f16_e64_dpp: _Op41
v_cmp_nlg_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nlg_f32_e32: _Op4
v_cmp_nlg_f32_e64: _Op28
v_cmp_nlg_f32_sdwa: _Op56
v_cmp_nlg_f32_dpp: _Op26
v_cmp_nlg_f32_e64_dpp: _Op27
v_cmp_nlg_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nlg_f64_e32: _Op4
v_cmp_nlg_f64_e64: _Op28
v_cmp_nlt_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nlt_f16_e32: _Op4
v_cmp_nlt_f16_e64: _Op40
v_cmp_nlt_f16_sdwa: _Op56
v_cmp_nlt_f16_dpp: _Op26
v_cmp_nlt_f16_e64_dpp: _Op41
v_cmp_nlt_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nlt_f32_e32: _Op4
v_cmp_nlt_f32_e64: _Op28
v_cmp_nlt_f32_sdwa: _Op56
v_cmp_nlt_f32_dpp: _Op26
v_cmp_nlt_f32_e64_dpp: _Op27
v_cmp_nlt_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_nlt_f64_e32: _Op4
v_cmp_nlt_f64_e64: _Op28
v_cmp_o_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_o_f16_e32: _Op4
v_cmp_o_f16_e64: _Op40
v_cmp_o_f16_sdwa: _Op56
v_cmp_o_f16_dpp: _Op26
v_cmp_o_f16_e64_dpp: _Op41
v_cmp_o_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_o_f32_e32: _Op4
v_cmp_o_f32_e64: _Op28
v_cmp_o_f32_sdwa: _Op56
v_cmp_o_f32_dpp: _Op26
v_cmp_o_f32_e64_dpp: _Op27
v_cmp_o_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_o_f64_e32: _Op4
v_cmp_o_f64_e64: _Op28
v_cmp_t_f16: _Op41
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_t_f16_e32: _Op4
v_cmp_t_f16_e64: _Op40
v_cmp_t_f16_dpp: _Op26
v_cmp_t_f16_e64_dpp: _Op41
v_cmp_t_f32: _Op27
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_t_f32_e32: _Op4
v_cmp_t_f32_e64: _Op28
v_cmp_t_f32_dpp: _Op26
v_cmp_t_f32_e64_dpp: _Op27
v_cmp_t_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_t_f64_e32: _Op4
v_cmp_t_f64_e64: _Op28
v_cmp_t_i16: _Op56
"""Compare in each lane."""
v_cmp_t_i16_e32: _Op4
v_cmp_t_i16_e64: _Op4
v_cmp_t_i16_sdwa: _Op56
v_cmp_t_i32: _Op57
"""Compare in each lane."""
v_cmp_t_i32_e32: _Op4
v_cmp_t_i32_e64: _Op4
v_cmp_t_i32_sdwa: _Op56
v_cmp_t_i32_dpp: _Op26
v_cmp_t_i32_e64_dpp: _Op26
v_cmp_t_i64: _Op4
"""Compare in each lane."""
v_cmp_t_i64_e32: _Op4
v_cmp_t_i64_e64: _Op4
v_cmp_t_u16: _Op56
"""Compare in each lane."""
v_cmp_t_u16_e32: _Op4
v_cmp_t_u16_e64: _Op4
v_cmp_t_u16_sdwa: _Op56
v_cmp_t_u32: _Op57
"""Compare in each lane."""
v_cmp_t_u32_e32: _Op4
v_cmp_t_u32_e64: _Op4
v_cmp_t_u32_sdwa: _Op56
v_cmp_t_u32_dpp: _Op26
v_cmp_t_u32_e64_dpp: _Op26
v_cmp_t_u64: _Op4
"""Compare in each lane."""
v_cmp_t_u64_e32: _Op4
v_cmp_t_u64_e64: _Op4
v_cmp_tru_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_tru_f16_e32: _Op4
v_cmp_tru_f16_e64: _Op40
v_cmp_tru_f16_sdwa: _Op56
v_cmp_tru_f16_dpp: _Op26
v_cmp_tru_f16_e64_dpp: _Op41
v_cmp_tru_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_tru_f32_e32: _Op4
v_cmp_tru_f32_e64: _Op28
v_cmp_tru_f32_sdwa: _Op56
v_cmp_tru_f32_dpp: _Op26
v_cmp_tru_f32_e64_dpp: _Op27
v_cmp_tru_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_tru_f64_e32: _Op4
v_cmp_tru_f64_e64: _Op28
v_cmp_u_f16: _Op58
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_u_f16_e32: _Op4
v_cmp_u_f16_e64: _Op40
v_cmp_u_f16_sdwa: _Op56
v_cmp_u_f16_dpp: _Op26
v_cmp_u_f16_e64_dpp: _Op41
v_cmp_u_f32: _Op59
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_u_f32_e32: _Op4
v_cmp_u_f32_e64: _Op28
v_cmp_u_f32_sdwa: _Op56
v_cmp_u_f32_dpp: _Op26
v_cmp_u_f32_e64_dpp: _Op27
v_cmp_u_f64: _Op28
"""Compare in each lane. A test that starts with n is also true of NaN."""
v_cmp_u_f64_e32: _Op4
v_cmp_u_f64_e64: _Op28
v_cmpx_class_f16: _Op55
"""As v_cmp_class, and switch off the lanes that fail."""
v_cmpx_class_f16_e32: _Op4
v_cmpx_class_f16_e64: _Op44
v_cmpx_class_f16_sdwa: _Op56
v_cmpx_class_f16_dpp: _Op26
v_cmpx_class_f16_e64_dpp: _Op43
v_cmpx_class_f32: _Op57
"""As v_cmp_class, and switch off the lanes that fail."""
v_cmpx_class_f32_e32: _Op4
v_cmpx_class_f32_e64: _Op4
v_cmpx_class_f32_sdwa: _Op56
v_cmpx_class_f32_dpp: _Op26
v_cmpx_class_f32_e64_dpp: _Op26
v_cmpx_class_f64: _Op4
"""As v_cmp_class, and switch off the lanes that fail."""
v_cmpx_class_f64_e32: _Op4
v_cmpx_class_f64_e64: _Op4
v_cmpx_eq_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_eq_f16_e32: _Op4
v_cmpx_eq_f16_e64: _Op40
v_cmpx_eq_f16_sdwa: _Op56
v_cmpx_eq_f16_dpp: _Op26
v_cmpx_eq_f16_e64_dpp: _Op41
v_cmpx_eq_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_eq_f32_e32: _Op4
v_cmpx_eq_f32_e64: _Op28
v_cmpx_eq_f32_sdwa: _Op56
v_cmpx_eq_f32_dpp: _Op26
v_cmpx_eq_f32_e64_dpp: _Op27
v_cmpx_eq_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_eq_f64_e32: _Op4
v_cmpx_eq_f64_e64: _Op28
v_cmpx_eq_i16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_eq_i16_e32: _Op4
v_cmpx_eq_i16_e64: _Op44
v_cmpx_eq_i16_sdwa: _Op56
v_cmpx_eq_i16_dpp: _Op26
v_cmpx_eq_i16_e64_dpp: _Op43
v_cmpx_eq_i32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_eq_i32_e32: _Op4
v_cmpx_eq_i32_e64: _Op4
v_cmpx_eq_i32_sdwa: _Op56
v_cmpx_eq_i32_dpp: _Op26
v_cmpx_eq_i32_e64_dpp: _Op26
v_cmpx_eq_i64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_eq_i64_e32: _Op4
v_cmpx_eq_i64_e64: _Op4
v_cmpx_eq_u16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_eq_u16_e32: _Op4
v_cmpx_eq_u16_e64: _Op44
v_cmpx_eq_u16_sdwa: _Op56
v_cmpx_eq_u16_dpp: _Op26
v_cmpx_eq_u16_e64_dpp: _Op43
v_cmpx_eq_u32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_eq_u32_e32: _Op4
v_cmpx_eq_u32_e64: _Op4
v_cmpx_eq_u32_sdwa: _Op56
v_cmpx_eq_u32_dpp: _Op26
v_cmpx_eq_u32_e64_dpp: _Op26
v_cmpx_eq_u64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_eq_u64_e32: _Op4
v_cmpx_eq_u64_e64: _Op4
v_cmpx_f_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_f_f16_e32: _Op4
v_cmpx_f_f16_e64: _Op40
v_cmpx_f_f16_sdwa: _Op56
v_cmpx_f_f16_dpp: _Op26
v_cmpx_f_f16_e64_dpp: _Op41
v_cmpx_f_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_f_f32_e32: _Op4
v_cmpx_f_f32_e64: _Op28
v_cmpx_f_f32_sdwa: _Op56
v_cmpx_f_f32_dpp: _Op26
v_cmpx_f_f32_e64_dpp: _Op27
v_cmpx_f_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_f_f64_e32: _Op4
v_cmpx_f_f64_e64: _Op28
v_cmpx_f_i16: _Op56
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_f_i16_e32: _Op4
v_cmpx_f_i16_e64: _Op4
v_cmpx_f_i16_sdwa: _Op56
v_cmpx_f_i32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_f_i32_e32: _Op4
v_cmpx_f_i32_e64: _Op4
v_cmpx_f_i32_sdwa: _Op56
v_cmpx_f_i32_dpp: _Op26
v_cmpx_f_i32_e64_dpp: _Op26
v_cmpx_f_i64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_f_i64_e32: _Op4
v_cmpx_f_i64_e64: _Op4
v_cmpx_f_u16: _Op56
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_f_u16_e32: _Op4
v_cmpx_f_u16_e64: _Op4
v_cmpx_f_u16_sdwa: _Op56
v_cmpx_f_u32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_f_u32_e32: _Op4
v_cmpx_f_u32_e64: _Op4
v_cmpx_f_u32_sdwa: _Op56
v_cmpx_f_u32_dpp: _Op26
v_cmpx_f_u32_e64_dpp: _Op26
v_cmpx_f_u64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_f_u64_e32: _Op4
v_cmpx_f_u64_e64: _Op4
v_cmpx_ge_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ge_f16_e32: _Op4
v_cmpx_ge_f16_e64: _Op40
v_cmpx_ge_f16_sdwa: _Op56
v_cmpx_ge_f16_dpp: _Op26
v_cmpx_ge_f16_e64_dpp: _Op41
v_cmpx_ge_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ge_f32_e32: _Op4
v_cmpx_ge_f32_e64: _Op28
v_cmpx_ge_f32_sdwa: _Op56
v_cmpx_ge_f32_dpp: _Op26
v_cmpx_ge_f32_e64_dpp: _Op27
v_cmpx_ge_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ge_f64_e32: _Op4
v_cmpx_ge_f64_e64: _Op28
v_cmpx_ge_i16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ge_i16_e32: _Op4
v_cmpx_ge_i16_e64: _Op44
v_cmpx_ge_i16_sdwa: _Op56
v_cmpx_ge_i16_dpp: _Op26
v_cmpx_ge_i16_e64_dpp: _Op43
v_cmpx_ge_i32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ge_i32_e32: _Op4
v_cmpx_ge_i32_e64: _Op4
v_cmpx_ge_i32_sdwa: _Op56
v_cmpx_ge_i32_dpp: _Op26
v_cmpx_ge_i32_e64_dpp: _Op26
v_cmpx_ge_i64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ge_i64_e32: _Op4
v_cmpx_ge_i64_e64: _Op4
v_cmpx_ge_u16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ge_u16_e32: _Op4
v_cmpx_ge_u16_e64: _Op44
v_cmpx_ge_u16_sdwa: _Op56
v_cmpx_ge_u16_dpp: _Op26
v_cmpx_ge_u16_e64_dpp: _Op43
v_cmpx_ge_u32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ge_u32_e32: _Op4
v_cmpx_ge_u32_e64: _Op4
v_cmpx_ge_u32_sdwa: _Op56
v_cmpx_ge_u32_dpp: _Op26
v_cmpx_ge_u32_e64_dpp: _Op26
v_cmpx_ge_u64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ge_u64_e32: _Op4
v_cmpx_ge_u64_e64: _Op4
v_cmpx_gt_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_gt_f16_e32: _Op4
v_cmpx_gt_f16_e64: _Op40
v_cmpx_gt_f16_sdwa: _Op56
v_cmpx_gt_f16_dpp: _Op26
v_cmpx_gt_f16_e64_dpp: _Op41
v_cmpx_gt_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_gt_f32_e32: _Op4
v_cmpx_gt_f32_e64: _Op28
v_cmpx_gt_f32_sdwa: _Op56
v_cmpx_gt_f32_dpp: _Op26
v_cmpx_gt_f32_e64_dpp: _Op27
v_cmpx_gt_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_gt_f64_e32: _Op4
v_cmpx_gt_f64_e64: _Op28
v_cmpx_gt_i16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_gt_i16_e32: _Op4
v_cmpx_gt_i16_e64: _Op44
v_cmpx_gt_i16_sdwa: _Op56
v_cmpx_gt_i16_dpp: _Op26
v_cmpx_gt_i16_e64_dpp: _Op43
v_cmpx_gt_i32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_gt_i32_e32: _Op4
v_cmpx_gt_i32_e64: _Op4
v_cmpx_gt_i32_sdwa: _Op56
v_cmpx_gt_i32_dpp: _Op26
v_cmpx_gt_i32_e64_dpp: _Op26
v_cmpx_gt_i64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_gt_i64_e32: _Op4
v_cmpx_gt_i64_e64: _Op4
v_cmpx_gt_u16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_gt_u16_e32: _Op4
v_cmpx_gt_u16_e64: _Op44
v_cmpx_gt_u16_sdwa: _Op56
v_cmpx_gt_u16_dpp: _Op26
v_cmpx_gt_u16_e64_dpp: _Op43
v_cmpx_gt_u32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_gt_u32_e32: _Op4
v_cmpx_gt_u32_e64: _Op4
v_cmpx_gt_u32_sdwa: _Op56
v_cmpx_gt_u32_dpp: _Op26
v_cmpx_gt_u32_e64_dpp: _Op26
v_cmpx_gt_u64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_gt_u64_e32: _Op4
v_cmpx_gt_u64_e64: _Op4
v_cmpx_le_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_le_f16_e32: _Op4
v_cmpx_le_f16_e64: _Op40
v_cmpx_le_f16_sdwa: _Op56
v_cmpx_le_f16_dpp: _Op26
v_cmpx_le_f16_e64_dpp: _Op41
v_cmpx_le_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_le_f32_e32: _Op4
v_cmpx_le_f32_e64: _Op28
v_cmpx_le_f32_sdwa: _Op56
v_cmpx_le_f32_dpp: _Op26
v_cmpx_le_f32_e64_dpp: _Op27
v_cmpx_le_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_le_f64_e32: _Op4
v_cmpx_le_f64_e64: _Op28
v_cmpx_le_i16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_le_i16_e32: _Op4
v_cmpx_le_i16_e64: _Op44
v_cmpx_le_i16_sdwa: _Op56
v_cmpx_le_i16_dpp: _Op26
v_cmpx_le_i16_e64_dpp: _Op43
v_cmpx_le_i32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_le_i32_e32: _Op4
v_cmpx_le_i32_e64: _Op4
v_cmpx_le_i32_sdwa: _Op56
v_cmpx_le_i32_dpp: _Op26
v_cmpx_le_i32_e64_dpp: _Op26
v_cmpx_le_i64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_le_i64_e32: _Op4
v_cmpx_le_i64_e64: _Op4
v_cmpx_le_u16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_le_u16_e32: _Op4
v_cmpx_le_u16_e64: _Op44
v_cmpx_le_u16_sdwa: _Op56
v_cmpx_le_u16_dpp: _Op26
v_cmpx_le_u16_e64_dpp: _Op43
v_cmpx_le_u32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_le_u32_e32: _Op4
v_cmpx_le_u32_e64: _Op4
v_cmpx_le_u32_sdwa: _Op56
v_cmpx_le_u32_dpp: _Op26
v_cmpx_le_u32_e64_dpp: _Op26
v_cmpx_le_u64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_le_u64_e32: _Op4
v_cmpx_le_u64_e64: _Op4
v_cmpx_lg_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lg_f16_e32: _Op4
v_cmpx_lg_f16_e64: _Op40
v_cmpx_lg_f16_sdwa: _Op56
v_cmpx_lg_f16_dpp: _Op26
v_cmpx_lg_f16_e64_dpp: _Op41
v_cmpx_lg_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lg_f32_e32: _Op4
v_cmpx_lg_f32_e64: _Op28
v_cmpx_lg_f32_sdwa: _Op56
v_cmpx_lg_f32_dpp: _Op26
v_cmpx_lg_f32_e64_dpp: _Op27
v_cmpx_lg_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lg_f64_e32: _Op4
v_cmpx_lg_f64_e64: _Op28
v_cmpx_lt_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lt_f16_e32: _Op4
v_cmpx_lt_f16_e64: _Op40
v_cmpx_lt_f16_sdwa: _Op56
v_cmpx_lt_f16_dpp: _Op26
v_cmpx_lt_f16_e64_dpp: _Op41
v_cmpx_lt_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lt_f32_e32: _Op4
v_cmpx_lt_f32_e64: _Op28
v_cmpx_lt_f32_sdwa: _Op56
v_cmpx_lt_f32_dpp: _Op26
v_cmpx_lt_f32_e64_dpp: _Op27
v_cmpx_lt_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lt_f64_e32: _Op4
v_cmpx_lt_f64_e64: _Op28
v_cmpx_lt_i16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lt_i16_e32: _Op4
v_cmpx_lt_i16_e64: _Op44
v_cmpx_lt_i16_sdwa: _Op56
v_cmpx_lt_i16_dpp: _Op26
v_cmpx_lt_i16_e64_dpp: _Op43
v_cmpx_lt_i32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lt_i32_e32: _Op4
v_cmpx_lt_i32_e64: _Op4
v_cmpx_lt_i32_sdwa: _Op56
v_cmpx_lt_i32_dpp: _Op26
v_cmpx_lt_i32_e64_dpp: _Op26
v_cmpx_lt_i64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lt_i64_e32: _Op4
v_cmpx_lt_i64_e64: _Op4
v_cmpx_lt_u16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lt_u16_e32: _Op4
v_cmpx_lt_u16_e64: _Op44
v_cmpx_lt_u16_sdwa: _Op56
v_cmpx_lt_u16_dpp: _Op26
v_cmpx_lt_u16_e64_dpp: _Op43
v_cmpx_lt_u32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lt_u32_e32: _Op4
v_cmpx_lt_u32_e64: _Op4
v_cmpx_lt_u32_sdwa: _Op56
v_cmpx_lt_u32_dpp: _Op26
v_cmpx_lt_u32_e64_dpp: _Op26
v_cmpx_lt_u64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_lt_u64_e32: _Op4
v_cmpx_lt_u64_e64: _Op4
v_cmpx_ne_i16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ne_i16_e32: _Op4
v_cmpx_ne_i16_e64: _Op44
v_cmpx_ne_i16_sdwa: _Op56
v_cmpx_ne_i16_dpp: _Op26
v_cmpx_ne_i16_e64_dpp: _Op43
v_cmpx_ne_i32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ne_i32_e32: _Op4
v_cmpx_ne_i32_e64: _Op4
v_cmpx_ne_i32_sdwa: _Op56
v_cmpx_ne_i32_dpp: _Op26
v_cmpx_ne_i32_e64_dpp: _Op26
v_cmpx_ne_i64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ne_i64_e32: _Op4
v_cmpx_ne_i64_e64: _Op4
v_cmpx_ne_u16: _Op55
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ne_u16_e32: _Op4
v_cmpx_ne_u16_e64: _Op44
v_cmpx_ne_u16_sdwa: _Op56
v_cmpx_ne_u16_dpp: _Op26
v_cmpx_ne_u16_e64_dpp: _Op43
v_cmpx_ne_u32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ne_u32_e32: _Op4
v_cmpx_ne_u32_e64: _Op4
v_cmpx_ne_u32_sdwa: _Op56
v_cmpx_ne_u32_dpp: _Op26
v_cmpx_ne_u32_e64_dpp: _Op26
v_cmpx_ne_u64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ne_u64_e32: _Op4
v_cmpx_ne_u64_e64: _Op4
v_cmpx_neq_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_neq_f16_e32: _Op4
v_cmpx_neq_f16_e64: _Op40
v_cmpx_neq_f16_sdwa: _Op56
v_cmpx_neq_f16_dpp: _Op26
v_cmpx_neq_f16_e64_dpp: _Op41
v_cmpx_neq_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_neq_f32_e32: _Op4
v_cmpx_neq_f32_e64: _Op28
v_cmpx_neq_f32_sdwa: _Op56
v_cmpx_neq_f32_dpp: _Op26
v_cmpx_neq_f32_e64_dpp: _Op27
v_cmpx_neq_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_neq_f64_e32: _Op4
v_cmpx_neq_f64_e64: _Op28
v_cmpx_nge_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nge_f16_e32: _Op4
v_cmpx_nge_f16_e64: _Op40
v_cmpx_nge_f16_sdwa: _Op56
v_cmpx_nge_f16_dpp: _Op26
v_cmpx_nge_f16_e64_dpp: _Op41
v_cmpx_nge_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nge_f32_e32: _Op4
v_cmpx_nge_f32_e64: _Op28
v_cmpx_nge_f32_sdwa: _Op56
v_cmpx_nge_f32_dpp: _Op26
v_cmpx_nge_f32_e64_dpp: _Op27
v_cmpx_nge_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nge_f64_e32: _Op4
v_cmpx_nge_f64_e64: _Op28
v_cmpx_ngt_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ngt_f16_e32: _Op4
v_cmpx_ngt_f16_e64: _Op40
v_cmpx_ngt_f16_sdwa: _Op56
v_cmpx_ngt_f16_dpp: _Op26
v_cmpx_ngt_f16_e64_dpp: _Op41
v_cmpx_ngt_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ngt_f32_e32: _Op4
v_cmpx_ngt_f32_e64: _Op28
v_cmpx_ngt_f32_sdwa: _Op56
v_cmpx_ngt_f32_dpp: _Op26
v_cmpx_ngt_f32_e64_dpp: _Op27
v_cmpx_ngt_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_ngt_f64_e32: _Op4
v_cmpx_ngt_f64_e64: _Op28
v_cmpx_nle_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nle_f16_e32: _Op4
v_cmpx_nle_f16_e64: _Op40
v_cmpx_nle_f16_sdwa: _Op56
v_cmpx_nle_f16_dpp: _Op26
v_cmpx_nle_f16_e64_dpp: _Op41
v_cmpx_nle_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nle_f32_e32: _Op4
v_cmpx_nle_f32_e64: _Op28
v_cmpx_nle_f32_sdwa: _Op56
v_cmpx_nle_f32_dpp: _Op26
v_cmpx_nle_f32_e64_dpp: _Op27
v_cmpx_nle_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nle_f64_e32: _Op4
v_cmpx_nle_f64_e64: _Op28
v_cmpx_nlg_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nlg_f16_e32: _Op4
v_cmpx_nlg_f16_e64: _Op40
v_cmpx_nlg_f16_sdwa: _Op56
v_cmpx_nlg_f16_dpp: _Op26
v_cmpx_nlg_f16_e64_dpp: _Op41
v_cmpx_nlg_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nlg_f32_e32: _Op4
v_cmpx_nlg_f32_e64: _Op28
v_cmpx_nlg_f32_sdwa: _Op56
v_cmpx_nlg_f32_dpp: _Op26
v_cmpx_nlg_f32_e64_dpp: _Op27
v_cmpx_nlg_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nlg_f64_e32: _Op4
v_cmpx_nlg_f64_e64: _Op28
v_cmpx_nlt_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nlt_f16_e32: _Op4
v_cmpx_nlt_f16_e64: _Op40
v_cmpx_nlt_f16_sdwa: _Op56
v_cmpx_nlt_f16_dpp: _Op26
v_cmpx_nlt_f16_e64_dpp: _Op41
v_cmpx_nlt_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nlt_f32_e32: _Op4
v_cmpx_nlt_f32_e64: _Op28
v_cmpx_nlt_f32_sdwa: _Op56
v_cmpx_nlt_f32_dpp: _Op26
v_cmpx_nlt_f32_e64_dpp: _Op27
v_cmpx_nlt_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_nlt_f64_e32: _Op4
v_cmpx_nlt_f64_e64: _Op28
v_cmpx_o_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_o_f16_e32: _Op4
v_cmpx_o_f16_e64: _Op40
v_cmpx_o_f16_sdwa: _Op56
v_cmpx_o_f16_dpp: _Op26
v_cmpx_o_f16_e64_dpp: _Op41
v_cmpx_o_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_o_f32_e32: _Op4
v_cmpx_o_f32_e64: _Op28
v_cmpx_o_f32_sdwa: _Op56
v_cmpx_o_f32_dpp: _Op26
v_cmpx_o_f32_e64_dpp: _Op27
v_cmpx_o_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_o_f64_e32: _Op4
v_cmpx_o_f64_e64: _Op28
v_cmpx_t_f16: _Op41
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_t_f16_e32: _Op4
v_cmpx_t_f16_e64: _Op40
v_cmpx_t_f16_dpp: _Op26
v_cmpx_t_f16_e64_dpp: _Op41
v_cmpx_t_f32: _Op27
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_t_f32_e32: _Op4
v_cmpx_t_f32_e64: _Op28
v_cmpx_t_f32_dpp: _Op26
v_cmpx_t_f32_e64_dpp: _Op27
v_cmpx_t_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_t_f64_e32: _Op4
v_cmpx_t_f64_e64: _Op28
v_cmpx_t_i16: _Op56
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_t_i16_e32: _Op4
v_cmpx_t_i16_e64: _Op4
v_cmpx_t_i16_sdwa: _Op56
v_cmpx_t_i32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_t_i32_e32: _Op4
v_cmpx_t_i32_e64: _Op4
v_cmpx_t_i32_sdwa: _Op56
v_cmpx_t_i32_dpp: _Op26
v_cmpx_t_i32_e64_dpp: _Op26
v_cmpx_t_i64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_t_i64_e32: _Op4
v_cmpx_t_i64_e64: _Op4
v_cmpx_t_u16: _Op56
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_t_u16_e32: _Op4
v_cmpx_t_u16_e64: _Op4
v_cmpx_t_u16_sdwa: _Op56
v_cmpx_t_u32: _Op57
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_t_u32_e32: _Op4
v_cmpx_t_u32_e64: _Op4
v_cmpx_t_u32_sdwa: _Op56
v_cmpx_t_u32_dpp: _Op26
v_cmpx_t_u32_e64_dpp: _Op26
v_cmpx_t_u64: _Op4
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_t_u64_e32: _Op4
v_cmpx_t_u64_e64: _Op4
v_cmpx_tru_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_tru_f16_e32: _Op4
v_cmpx_tru_f16_e64: _Op40
v_cmpx_tru_f16_sdwa: _Op56
v_cmpx_tru_f16_dpp: _Op26
v_cmpx_tru_f16_e64_dpp: _Op41
v_cmpx_tru_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_tru_f32_e32: _Op4
v_cmpx_tru_f32_e64: _Op28
v_cmpx_tru_f32_sdwa: _Op56
v_cmpx_tru_f32_dpp: _Op26
v_cmpx_tru_f32_e64_dpp: _Op27
v_cmpx_tru_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_tru_f64_e32: _Op4
v_cmpx_tru_f64_e64: _Op28
v_cmpx_u_f16: _Op58
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_u_f16_e32: _Op4
v_cmpx_u_f16_e64: _Op40
v_cmpx_u_f16_sdwa: _Op56
v_cmpx_u_f16_dpp: _Op26
v_cmpx_u_f16_e64_dpp: _Op41
v_cmpx_u_f32: _Op59
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_u_f32_e32: _Op4
v_cmpx_u_f32_e64: _Op28
v_cmpx_u_f32_sdwa: _Op56
v_cmpx_u_f32_dpp: _Op26
v_cmpx_u_f32_e64_dpp: _Op27
v_cmpx_u_f64: _Op28
"""Compare in each lane, and switch off the lanes that fail."""
v_cmpx_u_f64_e32: _Op4
v_cmpx_u_f64_e64: _Op28
v_cndmask_b16: _Op26
"""The second source in the lanes that a mask names, and the first in the others."""
v_cndmask_b16_e64: _Op4
v_cndmask_b16_e64_dpp: _Op26
v_cndmask_b32: _Op29
"""The second source in the lanes that a mask names, and the first in the others."""
v_cndmask_b32_e32: _Op4
v_cndmask_b32_e64: _Op4
v_cndmask_b32_sdwa: _Op30
v_cndmask_b32_dpp: _Op35
v_cndmask_b32_e64_dpp: _Op26
v_cos_f16: _Op50
"""The cosine of an angle in revolutions."""
v_cos_f16_e32: _Op4
v_cos_f16_e64: _Op33
v_cos_f16_sdwa: _Op51
v_cos_f16_dpp: _Op35
v_cos_f16_e64_dpp: _Op36
v_cos_f32: _Op52
"""The cosine of an angle in revolutions."""
v_cos_f32_e32: _Op4
v_cos_f32_e64: _Op38
v_cos_f32_sdwa: _Op51
v_cos_f32_dpp: _Op35
v_cos_f32_e64_dpp: _Op39
v_ctz_i32_b32: _Op26
"""How many zeros trail, or -1 if all bits are zero."""
v_ctz_i32_b32_e32: _Op4
v_ctz_i32_b32_e64: _Op4
v_ctz_i32_b32_dpp: _Op26
v_ctz_i32_b32_e64_dpp: _Op26
v_cubeid_f32: _Op39
"""The face of a cube map that a direction points at."""
v_cubeid_f32_e64: _Op38
v_cubeid_f32_e64_dpp: _Op39
v_cubema_f32: _Op39
"""Twice the major axis of a direction."""
v_cubema_f32_e64: _Op38
v_cubema_f32_e64_dpp: _Op39
v_cubesc_f32: _Op39
"""The S coordinate of a direction on its cube face."""
v_cubesc_f32_e64: _Op38
v_cubesc_f32_e64_dpp: _Op39
v_cubetc_f32: _Op39
"""The T coordinate of a direction on its cube face."""
v_cubetc_f32_e64: _Op38
v_cubetc_f32_e64_dpp: _Op39
v_cvt_f16_f32: _Op50
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f16_f32_e32: _Op4
v_cvt_f16_f32_e64: _Op33
v_cvt_f16_f32_sdwa: _Op51
v_cvt_f16_f32_dpp: _Op35
v_cvt_f16_f32_e64_dpp: _Op36
v_cvt_f16_i16: _Op50
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f16_i16_e32: _Op4
v_cvt_f16_i16_e64: _Op33
v_cvt_f16_i16_sdwa: _Op51
v_cvt_f16_i16_dpp: _Op35
v_cvt_f16_i16_e64_dpp: _Op36
v_cvt_f16_u16: _Op50
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f16_u16_e32: _Op4
v_cvt_f16_u16_e64: _Op33
v_cvt_f16_u16_sdwa: _Op51
v_cvt_f16_u16_dpp: _Op35
v_cvt_f16_u16_e64_dpp: _Op36
v_cvt_f32_bf16: _Op60
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f32_bf16_e32: _Op4
v_cvt_f32_bf16_e64: _Op38
v_cvt_f32_bf16_sdwa: _Op51
v_cvt_f32_bf16_dpp: _Op31
v_cvt_f32_bf8: _Op61
"""Widen one byte of the source."""
v_cvt_f32_bf8_e32: _Op4
v_cvt_f32_bf8_e64: _Op38
v_cvt_f32_bf8_sdwa: _Op62
v_cvt_f32_bf8_dpp: _Op31
v_cvt_f32_f16: _Op50
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f32_f16_e32: _Op4
v_cvt_f32_f16_e64: _Op33
v_cvt_f32_f16_sdwa: _Op51
v_cvt_f32_f16_dpp: _Op35
v_cvt_f32_f16_e64_dpp: _Op36
v_cvt_f32_f64: _Op53
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f32_f64_e32: _Op4
v_cvt_f32_f64_e64: _Op38
v_cvt_f32_f64_dpp: _Op54
v_cvt_f32_fp8: _Op61
"""Widen one byte of the source."""
v_cvt_f32_fp8_e32: _Op4
v_cvt_f32_fp8_e64: _Op38
v_cvt_f32_fp8_sdwa: _Op62
v_cvt_f32_fp8_dpp: _Op31
v_cvt_f32_i32: _Op52
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f32_i32_e32: _Op4
v_cvt_f32_i32_e64: _Op38
v_cvt_f32_i32_sdwa: _Op51
v_cvt_f32_i32_dpp: _Op35
v_cvt_f32_i32_e64_dpp: _Op39
v_cvt_f32_u32: _Op52
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f32_u32_e32: _Op4
v_cvt_f32_u32_e64: _Op38
v_cvt_f32_u32_sdwa: _Op51
v_cvt_f32_u32_dpp: _Op35
v_cvt_f32_u32_e64_dpp: _Op39
v_cvt_f32_ubyte0: _Op52
"""Convert one unsigned byte of the source."""
v_cvt_f32_ubyte0_e32: _Op4
v_cvt_f32_ubyte0_e64: _Op38
v_cvt_f32_ubyte0_sdwa: _Op51
v_cvt_f32_ubyte0_dpp: _Op35
v_cvt_f32_ubyte0_e64_dpp: _Op39
v_cvt_f32_ubyte1: _Op52
"""Convert one unsigned byte of the source."""
v_cvt_f32_ubyte1_e32: _Op4
v_cvt_f32_ubyte1_e64: _Op38
v_cvt_f32_ubyte1_sdwa: _Op51
v_cvt_f32_ubyte1_dpp: _Op35
v_cvt_f32_ubyte1_e64_dpp: _Op39
v_cvt_f32_ubyte2: _Op52
"""Convert one unsigned byte of the source."""
v_cvt_f32_ubyte2_e32: _Op4
v_cvt_f32_ubyte2_e64: _Op38
v_cvt_f32_ubyte2_sdwa: _Op51
v_cvt_f32_ubyte2_dpp: _Op35
v_cvt_f32_ubyte2_e64_dpp: _Op39
v_cvt_f32_ubyte3: _Op52
"""Convert one unsigned byte of the source."""
v_cvt_f32_ubyte3_e32: _Op4
v_cvt_f32_ubyte3_e64: _Op38
v_cvt_f32_ubyte3_sdwa: _Op51
v_cvt_f32_ubyte3_dpp: _Op35
v_cvt_f32_ubyte3_e64_dpp: _Op39
v_cvt_f64_f32: _Op53
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f64_f32_e32: _Op4
v_cvt_f64_f32_e64: _Op38
v_cvt_f64_f32_dpp: _Op54
v_cvt_f64_i32: _Op53
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f64_i32_e32: _Op4
v_cvt_f64_i32_e64: _Op38
v_cvt_f64_i32_dpp: _Op54
v_cvt_f64_u32: _Op53
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_f64_u32_e32: _Op4
v_cvt_f64_u32_e64: _Op38
v_cvt_f64_u32_dpp: _Op54
v_cvt_floor_i32_f32: _Op27
"""Convert to an integer, rounding down."""
v_cvt_floor_i32_f32_e32: _Op4
v_cvt_floor_i32_f32_e64: _Op28
v_cvt_floor_i32_f32_dpp: _Op26
v_cvt_floor_i32_f32_e64_dpp: _Op27
v_cvt_flr_i32_f32: _Op46
"""Convert to an integer, rounding down."""
v_cvt_flr_i32_f32_e32: _Op4
v_cvt_flr_i32_f32_e64: _Op28
v_cvt_flr_i32_f32_sdwa: _Op47
v_cvt_flr_i32_f32_dpp: _Op35
v_cvt_flr_i32_f32_e64_dpp: _Op27
v_cvt_i16_f16: _Op50
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_i16_f16_e32: _Op4
v_cvt_i16_f16_e64: _Op33
v_cvt_i16_f16_sdwa: _Op47
v_cvt_i16_f16_dpp: _Op35
v_cvt_i16_f16_e64_dpp: _Op36
v_cvt_i32_f32: _Op52
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_i32_f32_e32: _Op4
v_cvt_i32_f32_e64: _Op38
v_cvt_i32_f32_sdwa: _Op47
v_cvt_i32_f32_dpp: _Op35
v_cvt_i32_f32_e64_dpp: _Op39
v_cvt_i32_f64: _Op53
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_i32_f64_e32: _Op4
v_cvt_i32_f64_e64: _Op38
v_cvt_i32_f64_dpp: _Op54
v_cvt_i32_i16: _Op43
"""Widen an integer."""
v_cvt_i32_i16_e32: _Op4
v_cvt_i32_i16_e64: _Op44
v_cvt_i32_i16_dpp: _Op26
v_cvt_i32_i16_e64_dpp: _Op43
v_cvt_nearest_i32_f32: _Op27
"""Convert to the nearest integer, and a tie to the greater."""
v_cvt_nearest_i32_f32_e32: _Op4
v_cvt_nearest_i32_f32_e64: _Op28
v_cvt_nearest_i32_f32_dpp: _Op26
v_cvt_nearest_i32_f32_e64_dpp: _Op27
v_cvt_norm_i16_f16: _Op50
"""Convert to a normalised integer, whose greatest value stands for 1."""
v_cvt_norm_i16_f16_e32: _Op4
v_cvt_norm_i16_f16_e64: _Op33
v_cvt_norm_i16_f16_sdwa: _Op47
v_cvt_norm_i16_f16_dpp: _Op35
v_cvt_norm_i16_f16_e64_dpp: _Op36
v_cvt_norm_u16_f16: _Op50
"""Convert to a normalised integer, whose greatest value stands for 1."""
v_cvt_norm_u16_f16_e32: _Op4
v_cvt_norm_u16_f16_e64: _Op33
v_cvt_norm_u16_f16_sdwa: _Op47
v_cvt_norm_u16_f16_dpp: _Op35
v_cvt_norm_u16_f16_e64_dpp: _Op36
v_cvt_off_f32_i4: _Op52
"""Convert a signed 4-bit integer to sixteenths."""
v_cvt_off_f32_i4_e32: _Op4
v_cvt_off_f32_i4_e64: _Op38
v_cvt_off_f32_i4_sdwa: _Op51
v_cvt_off_f32_i4_dpp: _Op35
v_cvt_off_f32_i4_e64_dpp: _Op39
v_cvt_pk_bf16_f32: _Op38
"""Convert two numbers, rounding to nearest, and pack them."""
v_cvt_pk_bf16_f32_e64: _Op38
v_cvt_pk_bf8_f32: _Op44
"""Convert two numbers to bytes, in one half of the result."""
v_cvt_pk_bf8_f32_e64: _Op44
v_cvt_pk_f16_f32: _Op38
"""Convert two numbers, rounding to nearest, and pack them."""
v_cvt_pk_f16_f32_e64: _Op38
v_cvt_pk_f32_bf8: _Op63
"""Widen two bytes of the source."""
v_cvt_pk_f32_bf8_e32: _Op4
v_cvt_pk_f32_bf8_e64: _Op38
v_cvt_pk_f32_bf8_sdwa: _Op62
v_cvt_pk_f32_bf8_dpp: _Op54
v_cvt_pk_f32_fp8: _Op63
"""Widen two bytes of the source."""
v_cvt_pk_f32_fp8_e32: _Op4
v_cvt_pk_f32_fp8_e64: _Op38
v_cvt_pk_f32_fp8_sdwa: _Op62
v_cvt_pk_f32_fp8_dpp: _Op54
v_cvt_pk_fp8_f32: _Op44
"""Convert two numbers to bytes, in one half of the result."""
v_cvt_pk_fp8_f32_e64: _Op44
v_cvt_pk_i16_f32: _Op27
"""Convert two numbers to integers, and pack them."""
v_cvt_pk_i16_f32_e64: _Op28
v_cvt_pk_i16_f32_e64_dpp: _Op27
v_cvt_pk_i16_i32: _Op26
"""Saturate two integers to 16 bits, and pack them."""
v_cvt_pk_i16_i32_e64: _Op4
v_cvt_pk_i16_i32_e64_dpp: _Op26
v_cvt_pk_norm_i16_f16: _Op41
"""Convert two numbers to normalised integers, and pack them."""
v_cvt_pk_norm_i16_f16_e64: _Op40
v_cvt_pk_norm_i16_f16_e64_dpp: _Op41
v_cvt_pk_norm_i16_f32: _Op27
"""Convert two numbers to normalised integers, and pack them."""
v_cvt_pk_norm_i16_f32_e64: _Op28
v_cvt_pk_norm_i16_f32_e64_dpp: _Op27
v_cvt_pk_norm_u16_f16: _Op41
"""Convert two numbers to normalised integers, and pack them."""
v_cvt_pk_norm_u16_f16_e64: _Op40
v_cvt_pk_norm_u16_f16_e64_dpp: _Op41
v_cvt_pk_norm_u16_f32: _Op27
"""Convert two numbers to normalised integers, and pack them."""
v_cvt_pk_norm_u16_f32_e64: _Op28
v_cvt_pk_norm_u16_f32_e64_dpp: _Op27
v_cvt_pk_rtz_f16_f32: _Op39
"""Convert two numbers, rounding toward zero, and pack them."""
v_cvt_pk_rtz_f16_f32_e32: _Op4
v_cvt_pk_rtz_f16_f32_e64: _Op38
v_cvt_pk_rtz_f16_f32_dpp: _Op26
v_cvt_pk_rtz_f16_f32_e64_dpp: _Op39
v_cvt_pk_u16_f32: _Op27
"""Convert two numbers to integers, and pack them."""
v_cvt_pk_u16_f32_e64: _Op28
v_cvt_pk_u16_f32_e64_dpp: _Op27
v_cvt_pk_u16_u32: _Op26
"""Saturate two integers to 16 bits, and pack them."""
v_cvt_pk_u16_u32_e64: _Op4
v_cvt_pk_u16_u32_e64_dpp: _Op26
v_cvt_pk_u8_f32: _Op27
"""Convert to a byte, and put it into the third source at the place that the second gives."""
v_cvt_pk_u8_f32_e64: _Op28
v_cvt_pk_u8_f32_e64_dpp: _Op27
v_cvt_pkaccum_u8_f32: _Op28
"""Convert to a byte, and put it into the result at the place that the second source gives."""
v_cvt_pkaccum_u8_f32_e64: _Op28
v_cvt_pknorm_i16_f16: _Op41
"""Convert two numbers to normalised integers, and pack them."""
v_cvt_pknorm_i16_f16_e64: _Op40
v_cvt_pknorm_i16_f16_e64_dpp: _Op41
v_cvt_pknorm_i16_f32: _Op27
"""Convert two numbers to normalised integers, and pack them."""
v_cvt_pknorm_i16_f32_e64: _Op28
v_cvt_pknorm_i16_f32_e64_dpp: _Op27
v_cvt_pknorm_u16_f16: _Op41
"""Convert two numbers to normalised integers, and pack them."""
v_cvt_pknorm_u16_f16_e64: _Op40
v_cvt_pknorm_u16_f16_e64_dpp: _Op41
v_cvt_pknorm_u16_f32: _Op27
"""Convert two numbers to normalised integers, and pack them."""
v_cvt_pknorm_u16_f32_e64: _Op28
v_cvt_pknorm_u16_f32_e64_dpp: _Op27
v_cvt_pkrtz_f16_f32: _Op39
"""Convert two numbers, rounding toward zero, and pack them."""
v_cvt_pkrtz_f16_f32_e64: _Op38
v_cvt_pkrtz_f16_f32_e32: _Op4
v_cvt_pkrtz_f16_f32_dpp: _Op26
v_cvt_pkrtz_f16_f32_e64_dpp: _Op39
v_cvt_rpi_i32_f32: _Op46
"""Convert to the nearest integer, and a tie to the greater."""
v_cvt_rpi_i32_f32_e32: _Op4
v_cvt_rpi_i32_f32_e64: _Op28
v_cvt_rpi_i32_f32_sdwa: _Op47
v_cvt_rpi_i32_f32_dpp: _Op35
v_cvt_rpi_i32_f32_e64_dpp: _Op27
v_cvt_scalef32_2xpk16_bf6_f32: _Op4
"""Divide two runs of 16 numbers by the exponent of the last source, and interleave them in six bits each."""
v_cvt_scalef32_2xpk16_bf6_f32_e64: _Op4
v_cvt_scalef32_2xpk16_fp6_f32: _Op4
"""Divide two runs of 16 numbers by the exponent of the last source, and interleave them in six bits each."""
v_cvt_scalef32_2xpk16_fp6_f32_e64: _Op4
v_cvt_scalef32_f16_bf8: _Op44
"""Widen one byte of the source, and scale it by the exponent of the second."""
v_cvt_scalef32_f16_bf8_e64: _Op44
v_cvt_scalef32_f16_fp8: _Op44
"""Widen one byte of the source, and scale it by the exponent of the second."""
v_cvt_scalef32_f16_fp8_e64: _Op44
v_cvt_scalef32_f32_bf8: _Op44
"""Widen one byte of the source, and scale it by the exponent of the second."""
v_cvt_scalef32_f32_bf8_e64: _Op44
v_cvt_scalef32_f32_fp8: _Op44
"""Widen one byte of the source, and scale it by the exponent of the second."""
v_cvt_scalef32_f32_fp8_e64: _Op44
v_cvt_scalef32_pk32_bf16_bf6: _Op4
"""Widen 32 six-bit numbers, and scale them by the exponent of the last source."""
v_cvt_scalef32_pk32_bf16_bf6_e64: _Op4
v_cvt_scalef32_pk32_bf16_fp6: _Op4
"""Widen 32 six-bit numbers, and scale them by the exponent of the last source."""
v_cvt_scalef32_pk32_bf16_fp6_e64: _Op4
v_cvt_scalef32_pk32_bf6_bf16: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them to six bits."""
v_cvt_scalef32_pk32_bf6_bf16_e64: _Op4
v_cvt_scalef32_pk32_bf6_f16: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them to six bits."""
v_cvt_scalef32_pk32_bf6_f16_e64: _Op4
v_cvt_scalef32_pk32_f16_bf6: _Op4
"""Widen 32 six-bit numbers, and scale them by the exponent of the last source."""
v_cvt_scalef32_pk32_f16_bf6_e64: _Op4
v_cvt_scalef32_pk32_f16_fp6: _Op4
"""Widen 32 six-bit numbers, and scale them by the exponent of the last source."""
v_cvt_scalef32_pk32_f16_fp6_e64: _Op4
v_cvt_scalef32_pk32_f32_bf6: _Op4
"""Widen 32 six-bit numbers, and scale them by the exponent of the last source."""
v_cvt_scalef32_pk32_f32_bf6_e64: _Op4
v_cvt_scalef32_pk32_f32_fp6: _Op4
"""Widen 32 six-bit numbers, and scale them by the exponent of the last source."""
v_cvt_scalef32_pk32_f32_fp6_e64: _Op4
v_cvt_scalef32_pk32_fp6_bf16: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them to six bits."""
v_cvt_scalef32_pk32_fp6_bf16_e64: _Op4
v_cvt_scalef32_pk32_fp6_f16: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them to six bits."""
v_cvt_scalef32_pk32_fp6_f16_e64: _Op4
v_cvt_scalef32_pk_bf16_bf8: _Op44
"""Widen two elements of the source, and scale them by the exponent of the second."""
v_cvt_scalef32_pk_bf16_bf8_e64: _Op44
v_cvt_scalef32_pk_bf16_fp4: _Op44
"""Widen two elements of the source, and scale them by the exponent of the second."""
v_cvt_scalef32_pk_bf16_fp4_e64: _Op44
v_cvt_scalef32_pk_bf16_fp8: _Op44
"""Widen two elements of the source, and scale them by the exponent of the second."""
v_cvt_scalef32_pk_bf16_fp8_e64: _Op44
v_cvt_scalef32_pk_bf8_bf16: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them."""
v_cvt_scalef32_pk_bf8_bf16_e64: _Op44
v_cvt_scalef32_pk_bf8_f16: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them."""
v_cvt_scalef32_pk_bf8_f16_e64: _Op44
v_cvt_scalef32_pk_bf8_f32: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them."""
v_cvt_scalef32_pk_bf8_f32_e64: _Op44
v_cvt_scalef32_pk_f16_bf8: _Op44
"""Widen two elements of the source, and scale them by the exponent of the second."""
v_cvt_scalef32_pk_f16_bf8_e64: _Op44
v_cvt_scalef32_pk_f16_fp4: _Op44
"""Widen two elements of the source, and scale them by the exponent of the second."""
v_cvt_scalef32_pk_f16_fp4_e64: _Op44
v_cvt_scalef32_pk_f16_fp8: _Op44
"""Widen two elements of the source, and scale them by the exponent of the second."""
v_cvt_scalef32_pk_f16_fp8_e64: _Op44
v_cvt_scalef32_pk_f32_bf8: _Op44
"""Widen two elements of the source, and scale them by the exponent of the second."""
v_cvt_scalef32_pk_f32_bf8_e64: _Op44
v_cvt_scalef32_pk_f32_fp4: _Op44
"""Widen two elements of the source, and scale them by the exponent of the second."""
v_cvt_scalef32_pk_f32_fp4_e64: _Op44
v_cvt_scalef32_pk_f32_fp8: _Op44
"""Widen two elements of the source, and scale them by the exponent of the second."""
v_cvt_scalef32_pk_f32_fp8_e64: _Op44
v_cvt_scalef32_pk_fp4_bf16: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them."""
v_cvt_scalef32_pk_fp4_bf16_e64: _Op44
v_cvt_scalef32_pk_fp4_f16: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them."""
v_cvt_scalef32_pk_fp4_f16_e64: _Op44
v_cvt_scalef32_pk_fp4_f32: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them."""
v_cvt_scalef32_pk_fp4_f32_e64: _Op44
v_cvt_scalef32_pk_fp8_bf16: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them."""
v_cvt_scalef32_pk_fp8_bf16_e64: _Op44
v_cvt_scalef32_pk_fp8_f16: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them."""
v_cvt_scalef32_pk_fp8_f16_e64: _Op44
v_cvt_scalef32_pk_fp8_f32: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them."""
v_cvt_scalef32_pk_fp8_f32_e64: _Op44
v_cvt_scalef32_sr_bf8_bf16: _Op44
"""Divide by the exponent of the last source, and narrow with stochastic rounding."""
v_cvt_scalef32_sr_bf8_bf16_e64: _Op44
v_cvt_scalef32_sr_bf8_f16: _Op44
"""Divide by the exponent of the last source, and narrow with stochastic rounding."""
v_cvt_scalef32_sr_bf8_f16_e64: _Op44
v_cvt_scalef32_sr_bf8_f32: _Op44
"""Divide by the exponent of the last source, and narrow with stochastic rounding."""
v_cvt_scalef32_sr_bf8_f32_e64: _Op44
v_cvt_scalef32_sr_fp8_bf16: _Op44
"""Divide by the exponent of the last source, and narrow with stochastic rounding."""
v_cvt_scalef32_sr_fp8_bf16_e64: _Op44
v_cvt_scalef32_sr_fp8_f16: _Op44
"""Divide by the exponent of the last source, and narrow with stochastic rounding."""
v_cvt_scalef32_sr_fp8_f16_e64: _Op44
v_cvt_scalef32_sr_fp8_f32: _Op44
"""Divide by the exponent of the last source, and narrow with stochastic rounding."""
v_cvt_scalef32_sr_fp8_f32_e64: _Op44
v_cvt_scalef32_sr_pk32_bf6_bf16: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them with stochastic rounding."""
v_cvt_scalef32_sr_pk32_bf6_bf16_e64: _Op4
v_cvt_scalef32_sr_pk32_bf6_f16: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them with stochastic rounding."""
v_cvt_scalef32_sr_pk32_bf6_f16_e64: _Op4
v_cvt_scalef32_sr_pk32_bf6_f32: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them with stochastic rounding."""
v_cvt_scalef32_sr_pk32_bf6_f32_e64: _Op4
v_cvt_scalef32_sr_pk32_fp6_bf16: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them with stochastic rounding."""
v_cvt_scalef32_sr_pk32_fp6_bf16_e64: _Op4
v_cvt_scalef32_sr_pk32_fp6_f16: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them with stochastic rounding."""
v_cvt_scalef32_sr_pk32_fp6_f16_e64: _Op4
v_cvt_scalef32_sr_pk32_fp6_f32: _Op4
"""Divide 32 numbers by the exponent of the last source, and narrow them with stochastic rounding."""
v_cvt_scalef32_sr_pk32_fp6_f32_e64: _Op4
v_cvt_scalef32_sr_pk_fp4_bf16: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them with stochastic rounding."""
v_cvt_scalef32_sr_pk_fp4_bf16_e64: _Op44
v_cvt_scalef32_sr_pk_fp4_f16: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them with stochastic rounding."""
v_cvt_scalef32_sr_pk_fp4_f16_e64: _Op44
v_cvt_scalef32_sr_pk_fp4_f32: _Op44
"""Divide two numbers by the exponent of the last source, and narrow them with stochastic rounding."""
v_cvt_scalef32_sr_pk_fp4_f32_e64: _Op44
v_cvt_sr_bf16_f32: _Op44
"""Convert with stochastic rounding, by the random bits in the second source."""
v_cvt_sr_bf16_f32_e64: _Op44
v_cvt_sr_bf8_f32: _Op44
"""Convert with stochastic rounding, by the random bits in the second source."""
v_cvt_sr_bf8_f32_e64: _Op44
v_cvt_sr_f16_f32: _Op44
"""Convert with stochastic rounding, by the random bits in the second source."""
v_cvt_sr_f16_f32_e64: _Op44
v_cvt_sr_fp8_f32: _Op44
"""Convert with stochastic rounding, by the random bits in the second source."""
v_cvt_sr_fp8_f32_e64: _Op44
v_cvt_u16_f16: _Op50
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_u16_f16_e32: _Op4
v_cvt_u16_f16_e64: _Op33
v_cvt_u16_f16_sdwa: _Op47
v_cvt_u16_f16_dpp: _Op35
v_cvt_u16_f16_e64_dpp: _Op36
v_cvt_u32_f32: _Op52
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_u32_f32_e32: _Op4
v_cvt_u32_f32_e64: _Op38
v_cvt_u32_f32_sdwa: _Op47
v_cvt_u32_f32_dpp: _Op35
v_cvt_u32_f32_e64_dpp: _Op39
v_cvt_u32_f64: _Op53
"""Convert. A float that becomes an integer is rounded toward zero, and saturates."""
v_cvt_u32_f64_e32: _Op4
v_cvt_u32_f64_e64: _Op38
v_cvt_u32_f64_dpp: _Op54
v_cvt_u32_u16: _Op43
"""Widen an integer."""
v_cvt_u32_u16_e32: _Op4
v_cvt_u32_u16_e64: _Op44
v_cvt_u32_u16_dpp: _Op26
v_cvt_u32_u16_e64_dpp: _Op43
v_div_fixup_f16: _Op36
"""Correct a quotient for infinities, zeros and NaNs."""
v_div_fixup_f16_e64: _Op33
v_div_fixup_f16_e64_dpp: _Op36
v_div_fixup_f32: _Op38
"""Correct a quotient for infinities, zeros and NaNs."""
v_div_fixup_f32_e64: _Op38
v_div_fixup_f64: _Op38
"""Correct a quotient for infinities, zeros and NaNs."""
v_div_fixup_f64_e64: _Op38
v_div_fixup_legacy_f16: _Op38
"""The operation without op_sel, which clears the high half of its result."""
v_div_fixup_legacy_f16_e64: _Op38
v_div_fmas_f32: _Op38
"""Multiply and add, then undo the scaling in the lanes that vcc names."""
v_div_fmas_f32_e64: _Op38
v_div_fmas_f64: _Op38
"""Multiply and add, then undo the scaling in the lanes that vcc names."""
v_div_fmas_f64_e64: _Op38
v_div_scale_f32: _Op38
"""Scale an operand of a division so that no step underflows, and say whether v_div_fmas must undo that."""
v_div_scale_f32_e64: _Op38
v_div_scale_f64: _Op38
"""Scale an operand of a division so that no step underflows, and say whether v_div_fmas must undo that."""
v_div_scale_f64_e64: _Op38
v_dot2_bf16_bf16: _Op43
"""The dot product of two pairs, plus a third source."""
v_dot2_bf16_bf16_e64: _Op44
v_dot2_bf16_bf16_e64_dpp: _Op43
v_dot2_f16_f16: _Op43
"""The dot product of two pairs, plus a third source."""
v_dot2_f16_f16_e64: _Op44
v_dot2_f16_f16_e64_dpp: _Op43
v_dot2_f32_bf16: _Op64
"""The dot product of two pairs, plus a third source."""
v_dot2_f32_bf16_e64: _Op65
v_dot2_f32_bf16_e64_dpp: _Op64
v_dot2_f32_f16: _Op64
"""The dot product of two pairs, plus a third source."""
v_dot2_f32_f16_e64: _Op65
v_dot2_f32_f16_e64_dpp: _Op64
v_dot2_i32_i16: _Op65
"""The dot product of two pairs, plus a third source."""
v_dot2_i32_i16_e64: _Op65
v_dot2_u32_u16: _Op65
"""The dot product of two pairs, plus a third source."""
v_dot2_u32_u16_e64: _Op65
v_dot2acc_f32_f16: _Op26
"""Add the dot product of two pairs to the result."""
v_dot2acc_f32_f16_e32: _Op4
v_dot2acc_f32_f16_dpp: _Op26
v_dot2c_f32_bf16: _Op66
"""Add the dot product of two pairs to the result."""
v_dot2c_f32_bf16_e32: _Op4
v_dot2c_f32_bf16_e64: _Op38
v_dot2c_f32_bf16_dpp: _Op31
v_dot2c_f32_f16: _Op67
"""Add the dot product of two pairs to the result."""
v_dot2c_f32_f16_e32: _Op4
v_dot2c_f32_f16_e64: _Op38
v_dot2c_f32_f16_dpp: _Op35
v_dot2c_i32_i16: _Op68
"""Add the dot product of packed integers to the result."""
v_dot2c_i32_i16_e32: _Op4
v_dot2c_i32_i16_e64: _Op28
v_dot2c_i32_i16_dpp: _Op31
v_dot4_i32_i8: _Op69
"""The dot product of packed integers, plus a third source."""
v_dot4_i32_i8_e64: _Op69
v_dot4_i32_iu8: _Op69
"""A dot product of bytes plus a third source. neg_lo says which are signed."""
v_dot4_i32_iu8_e64: _Op69
v_dot4_u32_u8: _Op69
"""The dot product of packed integers, plus a third source."""
v_dot4_u32_u8_e64: _Op69
v_dot4c_i32_i8: _Op68
"""Add the dot product of packed integers to the result."""
v_dot4c_i32_i8_e32: _Op4
v_dot4c_i32_i8_e64: _Op28
v_dot4c_i32_i8_dpp: _Op31
v_dot8_i32_i4: _Op69
"""The dot product of packed integers, plus a third source."""
v_dot8_i32_i4_e64: _Op69
v_dot8_i32_iu4: _Op69
"""A dot product of nibbles plus a third source. neg_lo says which are signed."""
v_dot8_i32_iu4_e64: _Op69
v_dot8_u32_u4: _Op69
"""The dot product of packed integers, plus a third source."""
v_dot8_u32_u4_e64: _Op69
v_dot8c_i32_i4: _Op68
"""Add the dot product of packed integers to the result."""
v_dot8c_i32_i4_e32: _Op4
v_dot8c_i32_i4_e64: _Op28
v_dot8c_i32_i4_dpp: _Op31
v_dual_add_f32: _Op4
"""Add."""
v_dual_add_f32_e32: _Op4
v_dual_add_nc_u32: _Op4
"""Add, with no carry."""
v_dual_add_nc_u32_e32: _Op4
v_dual_and_b32: _Op4
"""Bitwise and."""
v_dual_and_b32_e32: _Op4
v_dual_cndmask_b32: _Op4
"""The second source in the lanes that vcc_lo names, and the first in the others."""
v_dual_cndmask_b32_e32: _Op4
v_dual_dot2acc_f32_bf16: _Op4
"""Add the dot product of two pairs to the result."""
v_dual_dot2acc_f32_bf16_e32: _Op4
v_dual_dot2acc_f32_f16: _Op4
"""Add the dot product of two pairs to the result."""
v_dual_dot2acc_f32_f16_e32: _Op4
v_dual_fmaak_f32: _Op4
"""Multiply, and add a constant."""
v_dual_fmaak_f32_e32: _Op4
v_dual_fmac_f32: _Op4
"""Add a product to the result, with one rounding."""
v_dual_fmac_f32_e32: _Op4
v_dual_fmamk_f32: _Op4
"""Multiply by a constant, and add."""
v_dual_fmamk_f32_e32: _Op4
v_dual_lshlrev_b32: _Op4
"""Shift the second source left by the first."""
v_dual_lshlrev_b32_e32: _Op4
v_dual_max_f32: _Op4
"""The greater of two."""
v_dual_max_f32_e32: _Op4
v_dual_min_f32: _Op4
"""The lesser of two."""
v_dual_min_f32_e32: _Op4
v_dual_mov_b32: _Op4
"""Copy."""
v_dual_mov_b32_e32: _Op4
v_dual_mul_dx9_zero_f32: _Op4
"""Multiply, where zero times anything is zero."""
v_dual_mul_dx9_zero_f32_e32: _Op4
v_dual_mul_f32: _Op4
"""Multiply."""
v_dual_mul_f32_e32: _Op4
v_dual_sub_f32: _Op4
"""Subtract the second source from the first."""
v_dual_sub_f32_e32: _Op4
v_dual_subrev_f32: _Op4
"""Subtract the first source from the second."""
v_dual_subrev_f32_e32: _Op4
v_exp_f16: _Op50
"""Two to a power."""
v_exp_f16_e32: _Op4
v_exp_f16_e64: _Op33
v_exp_f16_sdwa: _Op51
v_exp_f16_dpp: _Op35
v_exp_f16_e64_dpp: _Op36
v_exp_f32: _Op52
"""Two to a power."""
v_exp_f32_e32: _Op4
v_exp_f32_e64: _Op38
v_exp_f32_sdwa: _Op51
v_exp_f32_dpp: _Op35
v_exp_f32_e64_dpp: _Op39
v_exp_legacy_f32: _Op60
"""Two to a power, by an older method."""
v_exp_legacy_f32_e32: _Op4
v_exp_legacy_f32_e64: _Op38
v_exp_legacy_f32_sdwa: _Op51
v_exp_legacy_f32_dpp: _Op31
v_ffbh_i32: _Op46
"""How many leading bits equal the sign, or -1 if all do."""
v_ffbh_i32_e32: _Op4
v_ffbh_i32_e64: _Op4
v_ffbh_i32_sdwa: _Op47
v_ffbh_i32_dpp: _Op35
v_ffbh_i32_e64_dpp: _Op26
v_ffbh_u32: _Op46
"""How many zeros lead, or -1 if all bits are zero."""
v_ffbh_u32_e32: _Op4
v_ffbh_u32_e64: _Op4
v_ffbh_u32_sdwa: _Op47
v_ffbh_u32_dpp: _Op35
v_ffbh_u32_e64_dpp: _Op26
v_ffbl_b32: _Op46
"""How many zeros trail, or -1 if all bits are zero."""
v_ffbl_b32_e32: _Op4
v_ffbl_b32_e64: _Op4
v_ffbl_b32_sdwa: _Op47
v_ffbl_b32_dpp: _Op35
v_ffbl_b32_e64_dpp: _Op26
v_floor_f16: _Op50
"""Round down."""
v_floor_f16_e32: _Op4
v_floor_f16_e64: _Op33
v_floor_f16_sdwa: _Op51
v_floor_f16_dpp: _Op35
v_floor_f16_e64_dpp: _Op36
v_floor_f32: _Op52
"""Round down."""
v_floor_f32_e32: _Op4
v_floor_f32_e64: _Op38
v_floor_f32_sdwa: _Op51
v_floor_f32_dpp: _Op35
v_floor_f32_e64_dpp: _Op39
v_floor_f64: _Op53
"""Round down."""
v_floor_f64_e32: _Op4
v_floor_f64_e64: _Op38
v_floor_f64_dpp: _Op54
v_fma_dx9_zero_f32: _Op38
"""As v_fma_f32, where zero times anything is zero."""
v_fma_dx9_zero_f32_e64: _Op38
v_fma_f16: _Op36
"""Multiply and add, with one rounding."""
v_fma_f16_e64: _Op33
v_fma_f16_e64_dpp: _Op36
v_fma_f32: _Op39
"""Multiply and add, with one rounding."""
v_fma_f32_e64: _Op38
v_fma_f32_e64_dpp: _Op39
v_fma_f64: _Op38
"""Multiply and add, with one rounding."""
v_fma_f64_e64: _Op38
v_fma_legacy_f16: _Op38
"""The operation without op_sel, which clears the high half of its result."""
v_fma_legacy_f16_e64: _Op38
v_fma_legacy_f32: _Op38
"""As v_fma_f32, where zero times anything is zero."""
v_fma_legacy_f32_e64: _Op38
v_fma_mix_f32: _Op70
"""Multiply and add, where op_sel_hi says which sources are f16 and not f32."""
v_fma_mix_f32_e64: _Op71
v_fma_mix_f32_e64_dpp: _Op70
v_fma_mixhi_f16: _Op70
"""As v_fma_mix_f32, into the high half of the result."""
v_fma_mixhi_f16_e64: _Op71
v_fma_mixhi_f16_e64_dpp: _Op70
v_fma_mixlo_f16: _Op70
"""As v_fma_mix_f32, into the low half of the result."""
v_fma_mixlo_f16_e64: _Op71
v_fma_mixlo_f16_e64_dpp: _Op70
v_fmaak_f16: _Op4
"""Multiply, and add a constant."""
v_fmaak_f16_e32: _Op4
v_fmaak_f32: _Op4
"""Multiply, and add a constant."""
v_fmaak_f32_e32: _Op4
v_fmac_dx9_zero_f32: _Op38
"""As v_fmac_f32, where zero times anything is zero."""
v_fmac_dx9_zero_f32_e32: _Op4
v_fmac_dx9_zero_f32_e64: _Op38
v_fmac_f16: _Op36
"""Add a product to the result, with one rounding."""
v_fmac_f16_e32: _Op4
v_fmac_f16_e64: _Op33
v_fmac_f16_dpp: _Op26
v_fmac_f16_e64_dpp: _Op36
v_fmac_f32: _Op67
"""Add a product to the result, with one rounding."""
v_fmac_f32_e32: _Op4
v_fmac_f32_e64: _Op38
v_fmac_f32_dpp: _Op35
v_fmac_f32_e64_dpp: _Op39
v_fmac_f64: _Op53
"""Add a product to the result, with one rounding."""
v_fmac_f64_e32: _Op4
v_fmac_f64_e64: _Op38
v_fmac_f64_dpp: _Op54
v_fmac_legacy_f32: _Op38
"""As v_fmac_f32, where zero times anything is zero."""
v_fmac_legacy_f32_e32: _Op4
v_fmac_legacy_f32_e64: _Op38
v_fmamk_f16: _Op4
"""Multiply by a constant, and add."""
v_fmamk_f16_e32: _Op4
v_fmamk_f32: _Op4
"""Multiply by a constant, and add."""
v_fmamk_f32_e32: _Op4
v_fract_f16: _Op50
"""A number less its floor."""
v_fract_f16_e32: _Op4
v_fract_f16_e64: _Op33
v_fract_f16_sdwa: _Op51
v_fract_f16_dpp: _Op35
v_fract_f16_e64_dpp: _Op36
v_fract_f32: _Op52
"""A number less its floor."""
v_fract_f32_e32: _Op4
v_fract_f32_e64: _Op38
v_fract_f32_sdwa: _Op51
v_fract_f32_dpp: _Op35
v_fract_f32_e64_dpp: _Op39
v_fract_f64: _Op53
"""A number less its floor."""
v_fract_f64_e32: _Op4
v_fract_f64_e64: _Op38
v_fract_f64_dpp: _Op54
v_frexp_exp_i16_f16: _Op50
"""The exponent that goes with v_frexp_mant."""
v_frexp_exp_i16_f16_e32: _Op4
v_frexp_exp_i16_f16_e64: _Op33
v_frexp_exp_i16_f16_sdwa: _Op47
v_frexp_exp_i16_f16_dpp: _Op35
v_frexp_exp_i16_f16_e64_dpp: _Op36
v_frexp_exp_i32_f32: _Op46
"""The exponent that goes with v_frexp_mant."""
v_frexp_exp_i32_f32_e32: _Op4
v_frexp_exp_i32_f32_e64: _Op28
v_frexp_exp_i32_f32_sdwa: _Op47
v_frexp_exp_i32_f32_dpp: _Op35
v_frexp_exp_i32_f32_e64_dpp: _Op27
v_frexp_exp_i32_f64: _Op53
"""The exponent that goes with v_frexp_mant."""
v_frexp_exp_i32_f64_e32: _Op4
v_frexp_exp_i32_f64_e64: _Op38
v_frexp_exp_i32_f64_dpp: _Op54
v_frexp_mant_f16: _Op50
"""The significand, from 0.5 up to 1."""
v_frexp_mant_f16_e32: _Op4
v_frexp_mant_f16_e64: _Op33
v_frexp_mant_f16_sdwa: _Op51
v_frexp_mant_f16_dpp: _Op35
v_frexp_mant_f16_e64_dpp: _Op36
v_frexp_mant_f32: _Op52
"""The significand, from 0.5 up to 1."""
v_frexp_mant_f32_e32: _Op4
v_frexp_mant_f32_e64: _Op38
v_frexp_mant_f32_sdwa: _Op51
v_frexp_mant_f32_dpp: _Op35
v_frexp_mant_f32_e64_dpp: _Op39
v_frexp_mant_f64: _Op53
"""The significand, from 0.5 up to 1."""
v_frexp_mant_f64_e32: _Op4
v_frexp_mant_f64_e64: _Op38
v_frexp_mant_f64_dpp: _Op54
v_illegal: _Op4
"""Raise the exception for an illegal instruction."""
v_illegal_e32: _Op4
v_ldexp_f16: _Op32
"""Multiply by a power of two."""
v_ldexp_f16_e32: _Op4
v_ldexp_f16_e64: _Op33
v_ldexp_f16_sdwa: _Op34
v_ldexp_f16_dpp: _Op35
v_ldexp_f16_e64_dpp: _Op36
v_ldexp_f32: _Op39
"""Multiply by a power of two."""
v_ldexp_f32_e64: _Op38
v_ldexp_f32_e64_dpp: _Op39
v_ldexp_f64: _Op38
"""Multiply by a power of two."""
v_ldexp_f64_e64: _Op38
v_lerp_u8: _Op26
"""The mean of each pair of bytes, rounded as the third source says."""
v_lerp_u8_e64: _Op4
v_lerp_u8_e64_dpp: _Op26
v_log_f16: _Op50
"""The logarithm to base two."""
v_log_f16_e32: _Op4
v_log_f16_e64: _Op33
v_log_f16_sdwa: _Op51
v_log_f16_dpp: _Op35
v_log_f16_e64_dpp: _Op36
v_log_f32: _Op52
"""The logarithm to base two."""
v_log_f32_e32: _Op4
v_log_f32_e64: _Op38
v_log_f32_sdwa: _Op51
v_log_f32_dpp: _Op35
v_log_f32_e64_dpp: _Op39
v_log_legacy_f32: _Op60
"""The logarithm to base two, by an older method."""
v_log_legacy_f32_e32: _Op4
v_log_legacy_f32_e64: _Op38
v_log_legacy_f32_sdwa: _Op51
v_log_legacy_f32_dpp: _Op31
v_lshl_add_u32: _Op26
"""Shift left, then add."""
v_lshl_add_u32_e64: _Op4
v_lshl_add_u32_e64_dpp: _Op26
v_lshl_add_u64: _Op4
"""Shift left by up to four bits, then add."""
v_lshl_add_u64_e64: _Op4
v_lshl_or_b32: _Op26
"""Shift left, then or."""
v_lshl_or_b32_e64: _Op4
v_lshl_or_b32_e64_dpp: _Op26
v_lshlrev_b16: _Op45
"""Shift the second source left by the first."""
v_lshlrev_b16_e32: _Op4
v_lshlrev_b16_e64: _Op44
v_lshlrev_b16_sdwa: _Op30
v_lshlrev_b16_dpp: _Op31
v_lshlrev_b16_e64_dpp: _Op43
v_lshlrev_b32: _Op29
"""Shift the second source left by the first."""
v_lshlrev_b32_e32: _Op4
v_lshlrev_b32_e64: _Op4
v_lshlrev_b32_sdwa: _Op30
v_lshlrev_b32_dpp: _Op35
v_lshlrev_b32_e64_dpp: _Op26
v_lshlrev_b64: _Op4
"""Shift the second source left by the first."""
v_lshlrev_b64_e64: _Op4
v_lshrrev_b16: _Op45
"""Shift the second source right by the first, bringing in zeros."""
v_lshrrev_b16_e32: _Op4
v_lshrrev_b16_e64: _Op44
v_lshrrev_b16_sdwa: _Op30
v_lshrrev_b16_dpp: _Op31
v_lshrrev_b16_e64_dpp: _Op43
v_lshrrev_b32: _Op29
"""Shift the second source right by the first, bringing in zeros."""
v_lshrrev_b32_e32: _Op4
v_lshrrev_b32_e64: _Op4
v_lshrrev_b32_sdwa: _Op30
v_lshrrev_b32_dpp: _Op35
v_lshrrev_b32_e64_dpp: _Op26
v_lshrrev_b64: _Op4
"""Shift the second source right by the first, bringing in zeros."""
v_lshrrev_b64_e64: _Op4
v_mac_f16: _Op66
"""Add a product to the result, with two roundings and no denormals."""
v_mac_f16_e32: _Op4
v_mac_f16_e64: _Op38
v_mac_f16_dpp: _Op31
v_mac_f32: _Op66
"""Add a product to the result, with two roundings and no denormals."""
v_mac_f32_e32: _Op4
v_mac_f32_e64: _Op38
v_mac_f32_dpp: _Op31
v_mad_f16: _Op33
"""Multiply and add, with two roundings and no denormals."""
v_mad_f16_e64: _Op33
v_mad_f32: _Op38
"""Multiply and add, with two roundings and no denormals."""
v_mad_f32_e64: _Op38
v_mad_i16: _Op41
"""Multiply and add."""
v_mad_i16_e64: _Op40
v_mad_i16_e64_dpp: _Op41
v_mad_i32_i16: _Op41
"""Multiply 16-bit integers, and add one of 32 bits."""
v_mad_i32_i16_e64: _Op40
v_mad_i32_i16_e64_dpp: _Op41
v_mad_i32_i24: _Op27
"""Multiply 24-bit integers, and add."""
v_mad_i32_i24_e64: _Op28
v_mad_i32_i24_e64_dpp: _Op27
v_mad_i64_i32: _Op28
"""Multiply 32-bit integers and add one of 64 bits, and set a lane mask to the carries."""
v_mad_i64_i32_e64: _Op28
v_mad_legacy_f16: _Op38
"""The operation without op_sel, which clears the high half of its result."""
v_mad_legacy_f16_e64: _Op38
v_mad_legacy_f32: _Op38
"""As v_mad_f32, where zero times anything is zero."""
v_mad_legacy_f32_e64: _Op38
v_mad_legacy_i16: _Op28
"""Multiply and add, and clear the high half of the result."""
v_mad_legacy_i16_e64: _Op28
v_mad_legacy_u16: _Op28
"""Multiply and add, and clear the high half of the result."""
v_mad_legacy_u16_e64: _Op28
v_mad_u16: _Op41
"""Multiply and add."""
v_mad_u16_e64: _Op40
v_mad_u16_e64_dpp: _Op41
v_mad_u32_u16: _Op41
"""Multiply 16-bit integers, and add one of 32 bits."""
v_mad_u32_u16_e64: _Op40
v_mad_u32_u16_e64_dpp: _Op41
v_mad_u32_u24: _Op27
"""Multiply 24-bit integers, and add."""
v_mad_u32_u24_e64: _Op28
v_mad_u32_u24_e64_dpp: _Op27
v_mad_u64_u32: _Op28
"""Multiply 32-bit integers and add one of 64 bits, and set a lane mask to the carries."""
v_mad_u64_u32_e64: _Op28
v_madak_f16: _Op4
"""Multiply, and add a constant."""
v_madak_f16_e32: _Op4
v_madak_f32: _Op4
"""Multiply, and add a constant."""
v_madak_f32_e32: _Op4
v_madmk_f16: _Op4
"""Multiply by a constant, and add."""
v_madmk_f16_e32: _Op4
v_madmk_f32: _Op4
"""Multiply by a constant, and add."""
v_madmk_f32_e32: _Op4
v_max3_f16: _Op36
"""The greatest of three."""
v_max3_f16_e64: _Op33
v_max3_f16_e64_dpp: _Op36
v_max3_f32: _Op39
"""The greatest of three."""
v_max3_f32_e64: _Op38
v_max3_f32_e64_dpp: _Op39
v_max3_i16: _Op41
"""The greatest of three."""
v_max3_i16_e64: _Op40
v_max3_i16_e64_dpp: _Op41
v_max3_i32: _Op26
"""The greatest of three."""
v_max3_i32_e64: _Op4
v_max3_i32_e64_dpp: _Op26
v_max3_u16: _Op41
"""The greatest of three."""
v_max3_u16_e64: _Op40
v_max3_u16_e64_dpp: _Op41
v_max3_u32: _Op26
"""The greatest of three."""
v_max3_u32_e64: _Op4
v_max3_u32_e64_dpp: _Op26
v_max_f16: _Op32
"""The greater of two."""
v_max_f16_e32: _Op4
v_max_f16_e64: _Op33
v_max_f16_sdwa: _Op34
v_max_f16_dpp: _Op35
v_max_f16_e64_dpp: _Op36
v_max_f32: _Op37
"""The greater of two."""
v_max_f32_e32: _Op4
v_max_f32_e64: _Op38
v_max_f32_sdwa: _Op34
v_max_f32_dpp: _Op35
v_max_f32_e64_dpp: _Op39
v_max_f64: _Op38
"""The greater of two."""
v_max_f64_e64: _Op38
v_max_i16: _Op45
"""The greater of two."""
v_max_i16_e32: _Op4
v_max_i16_e64: _Op44
v_max_i16_sdwa: _Op30
v_max_i16_dpp: _Op31
v_max_i16_e64_dpp: _Op43
v_max_i32: _Op29
"""The greater of two."""
v_max_i32_e32: _Op4
v_max_i32_e64: _Op4
v_max_i32_sdwa: _Op30
v_max_i32_dpp: _Op35
v_max_i32_e64_dpp: _Op26
v_max_u16: _Op45
"""The greater of two."""
v_max_u16_e32: _Op4
v_max_u16_e64: _Op44
v_max_u16_sdwa: _Op30
v_max_u16_dpp: _Op31
v_max_u16_e64_dpp: _Op43
v_max_u32: _Op29
"""The greater of two."""
v_max_u32_e32: _Op4
v_max_u32_e64: _Op4
v_max_u32_sdwa: _Op30
v_max_u32_dpp: _Op35
v_max_u32_e64_dpp: _Op26
v_maximum3_f32: _Op38
"""The greatest of three, or NaN if any is."""
v_maximum3_f32_e64: _Op38
v_maxmin_f16: _Op36
"""The greater of the first two, then the lesser of that and the third."""
v_maxmin_f16_e64: _Op33
v_maxmin_f16_e64_dpp: _Op36
v_maxmin_f32: _Op39
"""The greater of the first two, then the lesser of that and the third."""
v_maxmin_f32_e64: _Op38
v_maxmin_f32_e64_dpp: _Op39
v_maxmin_i32: _Op26
"""The greater of the first two, then the lesser of that and the third."""
v_maxmin_i32_e64: _Op4
v_maxmin_i32_e64_dpp: _Op26
v_maxmin_u32: _Op26
"""The greater of the first two, then the lesser of that and the third."""
v_maxmin_u32_e64: _Op4
v_maxmin_u32_e64_dpp: _Op26
v_mbcnt_hi_u32_b32: _Op26
"""Count the ones of a mask of lanes 32 to 63 that are below this lane, and add."""
v_mbcnt_hi_u32_b32_e64: _Op4
v_mbcnt_hi_u32_b32_e64_dpp: _Op26
v_mbcnt_lo_u32_b32: _Op26
"""Count the ones of a mask of lanes 0 to 31 that are below this lane, and add."""
v_mbcnt_lo_u32_b32_e64: _Op4
v_mbcnt_lo_u32_b32_e64_dpp: _Op26
v_med3_f16: _Op36
"""The median of three."""
v_med3_f16_e64: _Op33
v_med3_f16_e64_dpp: _Op36
v_med3_f32: _Op39
"""The median of three."""
v_med3_f32_e64: _Op38
v_med3_f32_e64_dpp: _Op39
v_med3_i16: _Op41
"""The median of three."""
v_med3_i16_e64: _Op40
v_med3_i16_e64_dpp: _Op41
v_med3_i32: _Op26
"""The median of three."""
v_med3_i32_e64: _Op4
v_med3_i32_e64_dpp: _Op26
v_med3_u16: _Op41
"""The median of three."""
v_med3_u16_e64: _Op40
v_med3_u16_e64_dpp: _Op41
v_med3_u32: _Op26
"""The median of three."""
v_med3_u32_e64: _Op4
v_med3_u32_e64_dpp: _Op26
v_mfma_f32_16x16x128_f8f6f4: _Op72
"""D = A·B + C across the lanes of a wave, for floats of eight, six or four bits."""
v_mfma_f32_16x16x128_f8f6f4_e64: _Op72
v_mfma_f32_16x16x16_bf16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x16_bf16_e64: _Op73
v_mfma_f32_16x16x16_f16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x16_f16_e64: _Op73
v_mfma_f32_16x16x16bf16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x16bf16_e64: _Op73
v_mfma_f32_16x16x16bf16_1k: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x16bf16_1k_e64: _Op73
v_mfma_f32_16x16x16f16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x16f16_e64: _Op73
v_mfma_f32_16x16x1_4b_f32: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_16x16x1_4b_f32_e64: _Op73
v_mfma_f32_16x16x1f32: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_16x16x1f32_e64: _Op73
v_mfma_f32_16x16x2bf16: _Op73
"""D = A·B + C, across the lanes of a wave, at half the rate of the _1k instructions."""
v_mfma_f32_16x16x2bf16_e64: _Op73
v_mfma_f32_16x16x32_bf16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x32_bf16_e64: _Op73
v_mfma_f32_16x16x32_bf8_bf8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x32_bf8_bf8_e64: _Op73
v_mfma_f32_16x16x32_bf8_fp8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x32_bf8_fp8_e64: _Op73
v_mfma_f32_16x16x32_f16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x32_f16_e64: _Op73
v_mfma_f32_16x16x32_fp8_bf8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x32_fp8_bf8_e64: _Op73
v_mfma_f32_16x16x32_fp8_fp8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x32_fp8_fp8_e64: _Op73
v_mfma_f32_16x16x32bf16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x32bf16_e64: _Op73
v_mfma_f32_16x16x32f16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x32f16_e64: _Op73
v_mfma_f32_16x16x4_4b_bf16: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_16x16x4_4b_bf16_e64: _Op73
v_mfma_f32_16x16x4_4b_f16: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_16x16x4_4b_f16_e64: _Op73
v_mfma_f32_16x16x4_f32: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x4_f32_e64: _Op73
v_mfma_f32_16x16x4bf16: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_16x16x4bf16_e64: _Op73
v_mfma_f32_16x16x4bf16_1k: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_16x16x4bf16_1k_e64: _Op73
v_mfma_f32_16x16x4f16: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_16x16x4f16_e64: _Op73
v_mfma_f32_16x16x4f32: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x4f32_e64: _Op73
v_mfma_f32_16x16x8_xf32: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x8_xf32_e64: _Op73
v_mfma_f32_16x16x8bf16: _Op73
"""D = A·B + C, across the lanes of a wave, at half the rate of the _1k instructions."""
v_mfma_f32_16x16x8bf16_e64: _Op73
v_mfma_f32_16x16x8xf32: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_16x16x8xf32_e64: _Op73
v_mfma_f32_32x32x16_bf16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x16_bf16_e64: _Op73
v_mfma_f32_32x32x16_bf8_bf8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x16_bf8_bf8_e64: _Op73
v_mfma_f32_32x32x16_bf8_fp8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x16_bf8_fp8_e64: _Op73
v_mfma_f32_32x32x16_f16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x16_f16_e64: _Op73
v_mfma_f32_32x32x16_fp8_bf8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x16_fp8_bf8_e64: _Op73
v_mfma_f32_32x32x16_fp8_fp8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x16_fp8_fp8_e64: _Op73
v_mfma_f32_32x32x16bf16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x16bf16_e64: _Op73
v_mfma_f32_32x32x16f16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x16f16_e64: _Op73
v_mfma_f32_32x32x1_2b_f32: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_32x32x1_2b_f32_e64: _Op73
v_mfma_f32_32x32x1f32: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_32x32x1f32_e64: _Op73
v_mfma_f32_32x32x2_f32: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x2_f32_e64: _Op73
v_mfma_f32_32x32x2bf16: _Op73
"""D = A·B + C, across the lanes of a wave, at half the rate of the _1k instructions."""
v_mfma_f32_32x32x2bf16_e64: _Op73
v_mfma_f32_32x32x2f32: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x2f32_e64: _Op73
v_mfma_f32_32x32x4_2b_bf16: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_32x32x4_2b_bf16_e64: _Op73
v_mfma_f32_32x32x4_2b_f16: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_32x32x4_2b_f16_e64: _Op73
v_mfma_f32_32x32x4_xf32: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x4_xf32_e64: _Op73
v_mfma_f32_32x32x4bf16: _Op73
"""D = A·B + C, across the lanes of a wave, at half the rate of the _1k instructions.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_32x32x4bf16_e64: _Op73
v_mfma_f32_32x32x4bf16_1k: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_32x32x4bf16_1k_e64: _Op73
v_mfma_f32_32x32x4f16: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_32x32x4f16_e64: _Op73
v_mfma_f32_32x32x4xf32: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x4xf32_e64: _Op73
v_mfma_f32_32x32x64_f8f6f4: _Op72
"""D = A·B + C across the lanes of a wave, for floats of eight, six or four bits."""
v_mfma_f32_32x32x64_f8f6f4_e64: _Op72
v_mfma_f32_32x32x8_bf16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x8_bf16_e64: _Op73
v_mfma_f32_32x32x8_f16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x8_f16_e64: _Op73
v_mfma_f32_32x32x8bf16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x8bf16_e64: _Op73
v_mfma_f32_32x32x8bf16_1k: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x8bf16_1k_e64: _Op73
v_mfma_f32_32x32x8f16: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f32_32x32x8f16_e64: _Op73
v_mfma_f32_4x4x1_16b_f32: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_4x4x1_16b_f32_e64: _Op73
v_mfma_f32_4x4x1f32: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_4x4x1f32_e64: _Op73
v_mfma_f32_4x4x2bf16: _Op73
"""D = A·B + C, across the lanes of a wave, at half the rate of the _1k instructions."""
v_mfma_f32_4x4x2bf16_e64: _Op73
v_mfma_f32_4x4x4_16b_bf16: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_4x4x4_16b_bf16_e64: _Op73
v_mfma_f32_4x4x4_16b_f16: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_4x4x4_16b_f16_e64: _Op73
v_mfma_f32_4x4x4bf16: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f32_4x4x4bf16_e64: _Op73
v_mfma_f32_4x4x4bf16_1k: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_4x4x4bf16_1k_e64: _Op73
v_mfma_f32_4x4x4f16: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f32_4x4x4f16_e64: _Op73
v_mfma_f64_16x16x4_f64: _Op74
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f64_16x16x4_f64_e64: _Op74
v_mfma_f64_16x16x4f64: _Op75
"""D = A·B + C, across the lanes of a wave."""
v_mfma_f64_16x16x4f64_e64: _Op75
v_mfma_f64_4x4x4_4b_f64: _Op74
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_f64_4x4x4_4b_f64_e64: _Op74
v_mfma_f64_4x4x4f64: _Op75
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_f64_4x4x4f64_e64: _Op75
v_mfma_i32_16x16x16i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_16x16x16i8_e64: _Op73
v_mfma_i32_16x16x32_i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_16x16x32_i8_e64: _Op73
v_mfma_i32_16x16x32i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_16x16x32i8_e64: _Op73
v_mfma_i32_16x16x4_4b_i8: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_i32_16x16x4_4b_i8_e64: _Op73
v_mfma_i32_16x16x4i8: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_i32_16x16x4i8_e64: _Op73
v_mfma_i32_16x16x64_i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_16x16x64_i8_e64: _Op73
v_mfma_i32_16x16x64i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_16x16x64i8_e64: _Op73
v_mfma_i32_32x32x16_i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_32x32x16_i8_e64: _Op73
v_mfma_i32_32x32x16i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_32x32x16i8_e64: _Op73
v_mfma_i32_32x32x32_i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_32x32x32_i8_e64: _Op73
v_mfma_i32_32x32x32i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_32x32x32i8_e64: _Op73
v_mfma_i32_32x32x4_2b_i8: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_i32_32x32x4_2b_i8_e64: _Op73
v_mfma_i32_32x32x4i8: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_i32_32x32x4i8_e64: _Op73
v_mfma_i32_32x32x8i8: _Op73
"""D = A·B + C, across the lanes of a wave."""
v_mfma_i32_32x32x8i8_e64: _Op73
v_mfma_i32_4x4x4_16b_i8: _Op73
"""D = A·B + C for each of several blocks, across the lanes of a wave."""
v_mfma_i32_4x4x4_16b_i8_e64: _Op73
v_mfma_i32_4x4x4i8: _Op73
"""D = A·B + C, across the lanes of a wave.

D = A·B + C for each of several blocks, across the lanes of a wave.
"""
v_mfma_i32_4x4x4i8_e64: _Op73
v_mfma_ld_scale_b32: _Op76
"""Give the scales for the product that comes next."""
v_mfma_ld_scale_b32_e64: _Op76
v_mfma_scale_f32_16x16x128_f8f6f4: _Op77
"""D = A·B + C across the lanes of a wave, for narrow floats that are scaled in blocks."""
v_mfma_scale_f32_16x16x128_f8f6f4_e64: _Op77
v_mfma_scale_f32_32x32x64_f8f6f4: _Op77
"""D = A·B + C across the lanes of a wave, for narrow floats that are scaled in blocks."""
v_mfma_scale_f32_32x32x64_f8f6f4_e64: _Op77
v_min3_f16: _Op36
"""The least of three."""
v_min3_f16_e64: _Op33
v_min3_f16_e64_dpp: _Op36
v_min3_f32: _Op39
"""The least of three."""
v_min3_f32_e64: _Op38
v_min3_f32_e64_dpp: _Op39
v_min3_i16: _Op41
"""The least of three."""
v_min3_i16_e64: _Op40
v_min3_i16_e64_dpp: _Op41
v_min3_i32: _Op26
"""The least of three."""
v_min3_i32_e64: _Op4
v_min3_i32_e64_dpp: _Op26
v_min3_u16: _Op41
"""The least of three."""
v_min3_u16_e64: _Op40
v_min3_u16_e64_dpp: _Op41
v_min3_u32: _Op26
"""The least of three."""
v_min3_u32_e64: _Op4
v_min3_u32_e64_dpp: _Op26
v_min_f16: _Op32
"""The lesser of two."""
v_min_f16_e32: _Op4
v_min_f16_e64: _Op33
v_min_f16_sdwa: _Op34
v_min_f16_dpp: _Op35
v_min_f16_e64_dpp: _Op36
v_min_f32: _Op37
"""The lesser of two."""
v_min_f32_e32: _Op4
v_min_f32_e64: _Op38
v_min_f32_sdwa: _Op34
v_min_f32_dpp: _Op35
v_min_f32_e64_dpp: _Op39
v_min_f64: _Op38
"""The lesser of two."""
v_min_f64_e64: _Op38
v_min_i16: _Op45
"""The lesser of two."""
v_min_i16_e32: _Op4
v_min_i16_e64: _Op44
v_min_i16_sdwa: _Op30
v_min_i16_dpp: _Op31
v_min_i16_e64_dpp: _Op43
v_min_i32: _Op29
"""The lesser of two."""
v_min_i32_e32: _Op4
v_min_i32_e64: _Op4
v_min_i32_sdwa: _Op30
v_min_i32_dpp: _Op35
v_min_i32_e64_dpp: _Op26
v_min_u16: _Op45
"""The lesser of two."""
v_min_u16_e32: _Op4
v_min_u16_e64: _Op44
v_min_u16_sdwa: _Op30
v_min_u16_dpp: _Op31
v_min_u16_e64_dpp: _Op43
v_min_u32: _Op29
"""The lesser of two."""
v_min_u32_e32: _Op4
v_min_u32_e64: _Op4
v_min_u32_sdwa: _Op30
v_min_u32_dpp: _Op35
v_min_u32_e64_dpp: _Op26
v_minimum3_f32: _Op38
"""The least of three, or NaN if any is."""
v_minimum3_f32_e64: _Op38
v_minmax_f16: _Op36
"""The lesser of the first two, then the greater of that and the third."""
v_minmax_f16_e64: _Op33
v_minmax_f16_e64_dpp: _Op36
v_minmax_f32: _Op39
"""The lesser of the first two, then the greater of that and the third."""
v_minmax_f32_e64: _Op38
v_minmax_f32_e64_dpp: _Op39
v_minmax_i32: _Op26
"""The lesser of the first two, then the greater of that and the third."""
v_minmax_i32_e64: _Op4
v_minmax_i32_e64_dpp: _Op26
v_minmax_u32: _Op26
"""The lesser of the first two, then the greater of that and the third."""
v_minmax_u32_e64: _Op4
v_minmax_u32_e64_dpp: _Op26
v_mov_b16: _Op43
"""Copy."""
v_mov_b16_e32: _Op4
v_mov_b16_e64: _Op44
v_mov_b16_dpp: _Op26
v_mov_b16_e64_dpp: _Op43
v_mov_b32: _Op46
"""Copy."""
v_mov_b32_e32: _Op4
v_mov_b32_e64: _Op4
v_mov_b32_sdwa: _Op47
v_mov_b32_dpp: _Op35
v_mov_b32_e64_dpp: _Op26
v_mov_b64: _Op54
"""Copy."""
v_mov_b64_e32: _Op4
v_mov_b64_e64: _Op4
v_mov_b64_dpp: _Op54
v_movreld_b32: _Op26
"""Copy to the register that is m0 past the result."""
v_movreld_b32_e32: _Op4
v_movreld_b32_e64: _Op4
v_movreld_b32_dpp: _Op26
v_movreld_b32_e64_dpp: _Op26
v_movrels_b32: _Op26
"""Copy from the register that is m0 past the source."""
v_movrels_b32_e32: _Op4
v_movrels_b32_e64: _Op4
v_movrels_b32_dpp: _Op26
v_movrels_b32_e64_dpp: _Op26
v_movrelsd_2_b32: _Op26
"""As v_movrelsd_b32, with one offset from each half of m0."""
v_movrelsd_2_b32_e32: _Op4
v_movrelsd_2_b32_e64: _Op4
v_movrelsd_2_b32_dpp: _Op26
v_movrelsd_2_b32_e64_dpp: _Op26
v_movrelsd_b32: _Op26
"""Copy between the registers that are m0 past the two that are named."""
v_movrelsd_b32_e32: _Op4
v_movrelsd_b32_e64: _Op4
v_movrelsd_b32_dpp: _Op26
v_movrelsd_b32_e64_dpp: _Op26
v_mqsad_pk_u16_u8: _Op28
"""Four v_msad_u8 at successive byte offsets, into 16-bit sums."""
v_mqsad_pk_u16_u8_e64: _Op28
v_mqsad_u32_u8: _Op28
"""Four v_msad_u8 at successive byte offsets, into 32-bit sums."""
v_mqsad_u32_u8_e64: _Op28
v_msad_u8: _Op27
"""As v_sad_u8, leaving out the bytes that are zero in the second source."""
v_msad_u8_e64: _Op28
v_msad_u8_e64_dpp: _Op27
v_mul_dx9_zero_f32: _Op39
"""Multiply, where zero times anything is zero."""
v_mul_dx9_zero_f32_e32: _Op4
v_mul_dx9_zero_f32_e64: _Op38
v_mul_dx9_zero_f32_dpp: _Op26
v_mul_dx9_zero_f32_e64_dpp: _Op39
v_mul_f16: _Op32
"""Multiply."""
v_mul_f16_e32: _Op4
v_mul_f16_e64: _Op33
v_mul_f16_sdwa: _Op34
v_mul_f16_dpp: _Op35
v_mul_f16_e64_dpp: _Op36
v_mul_f32: _Op37
"""Multiply."""
v_mul_f32_e32: _Op4
v_mul_f32_e64: _Op38
v_mul_f32_sdwa: _Op34
v_mul_f32_dpp: _Op35
v_mul_f32_e64_dpp: _Op39
v_mul_f64: _Op38
"""Multiply."""
v_mul_f64_e64: _Op38
v_mul_hi_i32: _Op4
"""The high half of a signed product."""
v_mul_hi_i32_e64: _Op4
v_mul_hi_i32_i24: _Op29
"""The high 32 bits of a product of 24-bit integers."""
v_mul_hi_i32_i24_e32: _Op4
v_mul_hi_i32_i24_e64: _Op4
v_mul_hi_i32_i24_sdwa: _Op30
v_mul_hi_i32_i24_dpp: _Op35
v_mul_hi_i32_i24_e64_dpp: _Op26
v_mul_hi_u32: _Op4
"""The high half of an unsigned product."""
v_mul_hi_u32_e64: _Op4
v_mul_hi_u32_u24: _Op29
"""The high 32 bits of a product of 24-bit integers."""
v_mul_hi_u32_u24_e32: _Op4
v_mul_hi_u32_u24_e64: _Op4
v_mul_hi_u32_u24_sdwa: _Op30
v_mul_hi_u32_u24_dpp: _Op35
v_mul_hi_u32_u24_e64_dpp: _Op26
v_mul_i32_i24: _Op29
"""Multiply signed 24-bit integers."""
v_mul_i32_i24_e32: _Op4
v_mul_i32_i24_e64: _Op28
v_mul_i32_i24_sdwa: _Op30
v_mul_i32_i24_dpp: _Op35
v_mul_i32_i24_e64_dpp: _Op27
v_mul_legacy_f32: _Op39
"""Multiply, where zero times anything is zero."""
v_mul_legacy_f32_e64: _Op38
v_mul_legacy_f32_e32: _Op4
v_mul_legacy_f32_dpp: _Op26
v_mul_legacy_f32_e64_dpp: _Op39
v_mul_lo_i32: _Op4
"""The low half of a product."""
v_mul_lo_i32_e64: _Op4
v_mul_lo_u16: _Op45
"""The low half of a product."""
v_mul_lo_u16_e32: _Op4
v_mul_lo_u16_e64: _Op44
v_mul_lo_u16_sdwa: _Op30
v_mul_lo_u16_dpp: _Op31
v_mul_lo_u16_e64_dpp: _Op43
v_mul_lo_u32: _Op4
"""The low half of a product."""
v_mul_lo_u32_e64: _Op4
v_mul_u32_u24: _Op29
"""Multiply unsigned 24-bit integers."""
v_mul_u32_u24_e32: _Op4
v_mul_u32_u24_e64: _Op28
v_mul_u32_u24_sdwa: _Op30
v_mul_u32_u24_dpp: _Op35
v_mul_u32_u24_e64_dpp: _Op27
v_mullit_f32: _Op39
"""Multiply by the rules of lighting, where zero times anything is zero."""
v_mullit_f32_e64: _Op38
v_mullit_f32_e64_dpp: _Op39
v_nop: _Op31
"""Do nothing on the vector ALU."""
v_nop_e32: _Op4
v_nop_e64: _Op4
v_nop_sdwa: _Op4
v_nop_dpp: _Op31
v_not_b16: _Op43
"""Flip every bit."""
v_not_b16_e32: _Op4
v_not_b16_e64: _Op44
v_not_b16_dpp: _Op26
v_not_b16_e64_dpp: _Op43
v_not_b32: _Op46
"""Flip every bit."""
v_not_b32_e32: _Op4
v_not_b32_e64: _Op4
v_not_b32_sdwa: _Op47
v_not_b32_dpp: _Op35
v_not_b32_e64_dpp: _Op26
v_or3_b32: _Op26
"""The or of three."""
v_or3_b32_e64: _Op4
v_or3_b32_e64_dpp: _Op26
v_or_b16: _Op43
"""Bitwise or."""
v_or_b16_e64: _Op44
v_or_b16_e64_dpp: _Op43
v_or_b32: _Op29
"""Bitwise or."""
v_or_b32_e32: _Op4
v_or_b32_e64: _Op4
v_or_b32_sdwa: _Op30
v_or_b32_dpp: _Op35
v_or_b32_e64_dpp: _Op26
v_pack_b32_f16: _Op41
"""Pack two halves."""
v_pack_b32_f16_e64: _Op40
v_pack_b32_f16_e64_dpp: _Op41
v_perm_b32: _Op26
"""Pick four bytes from two sources."""
v_perm_b32_e64: _Op4
v_perm_b32_e64_dpp: _Op26
v_permlane16_b32: _Op44
"""Gather within each row of 16 lanes, by the sixteen 4-bit indices in two scalars."""
v_permlane16_b32_e64: _Op44
v_permlane16_swap_b32: _Op78
"""Exchange the odd rows of the first register with the even rows of the second."""
v_permlane16_swap_b32_e32: _Op4
v_permlane16_swap_b32_e64: _Op78
v_permlane32_swap_b32: _Op78
"""Exchange the high 32 lanes of the first register with the low 32 of the second."""
v_permlane32_swap_b32_e32: _Op4
v_permlane32_swap_b32_e64: _Op78
v_permlane64_b32: _Op4
"""Copy from the lane that is 32 away. In wave32 it does nothing."""
v_permlane64_b32_e32: _Op4
v_permlanex16_b32: _Op44
"""Gather from the other row of 16 lanes, by the sixteen 4-bit indices in two scalars."""
v_permlanex16_b32_e64: _Op44
v_pipeflush: _Op4
"""Flush the vector ALU's cache of results."""
v_pipeflush_e32: _Op4
v_pipeflush_e64: _Op4
v_pk_add_f16: _Op65
"""Add two pairs."""
v_pk_add_f16_e64: _Op65
v_pk_add_f32: _Op65
"""Add two pairs."""
v_pk_add_f32_e64: _Op65
v_pk_add_i16: _Op65
"""Add two pairs."""
v_pk_add_i16_e64: _Op65
v_pk_add_u16: _Op65
"""Add two pairs."""
v_pk_add_u16_e64: _Op65
v_pk_ashrrev_i16: _Op65
"""Shift each half of the second source right by that of the first, keeping its sign."""
v_pk_ashrrev_i16_e64: _Op65
v_pk_fma_f16: _Op65
"""Multiply and add pairs, with one rounding."""
v_pk_fma_f16_e64: _Op65
v_pk_fma_f32: _Op65
"""Multiply and add pairs, with one rounding."""
v_pk_fma_f32_e64: _Op65
v_pk_fmac_f16: _Op79
"""Add the products of two pairs to the result."""
v_pk_fmac_f16_e32: _Op4
v_pk_fmac_f16_e64: _Op33
v_pk_fmac_f16_sdwa: _Op34
v_pk_fmac_f16_dpp: _Op31
v_pk_lshlrev_b16: _Op65
"""Shift each half of the second source left by that of the first."""
v_pk_lshlrev_b16_e64: _Op65
v_pk_lshrrev_b16: _Op65
"""Shift each half of the second source right by that of the first, bringing in zeros."""
v_pk_lshrrev_b16_e64: _Op65
v_pk_mad_i16: _Op65
"""Multiply and add pairs."""
v_pk_mad_i16_e64: _Op65
v_pk_mad_u16: _Op65
"""Multiply and add pairs."""
v_pk_mad_u16_e64: _Op65
v_pk_max_f16: _Op65
"""The greater in each half."""
v_pk_max_f16_e64: _Op65
v_pk_max_i16: _Op65
"""The greater in each half."""
v_pk_max_i16_e64: _Op65
v_pk_max_u16: _Op65
"""The greater in each half."""
v_pk_max_u16_e64: _Op65
v_pk_maximum3_f16: _Op65
"""The greatest of three in each half, or NaN if any is."""
v_pk_maximum3_f16_e64: _Op65
v_pk_min_f16: _Op65
"""The lesser in each half."""
v_pk_min_f16_e64: _Op65
v_pk_min_i16: _Op65
"""The lesser in each half."""
v_pk_min_i16_e64: _Op65
v_pk_min_u16: _Op65
"""The lesser in each half."""
v_pk_min_u16_e64: _Op65
v_pk_minimum3_f16: _Op65
"""The least of three in each half, or NaN if any is."""
v_pk_minimum3_f16_e64: _Op65
v_pk_mov_b32: _Op65
"""Copy one register of each source, as op_sel picks."""
v_pk_mov_b32_e64: _Op65
v_pk_mul_f16: _Op65
"""Multiply two pairs."""
v_pk_mul_f16_e64: _Op65
v_pk_mul_f32: _Op65
"""Multiply two pairs."""
v_pk_mul_f32_e64: _Op65
v_pk_mul_lo_u16: _Op65
"""Multiply two pairs."""
v_pk_mul_lo_u16_e64: _Op65
v_pk_sub_i16: _Op65
"""Subtract two pairs."""
v_pk_sub_i16_e64: _Op65
v_pk_sub_u16: _Op65
"""Subtract two pairs."""
v_pk_sub_u16_e64: _Op65
v_prng_b32: _Op80
"""The next state of a pseudo-random shift register."""
v_prng_b32_e32: _Op4
v_prng_b32_e64: _Op4
v_prng_b32_sdwa: _Op47
v_prng_b32_dpp: _Op31
v_qsad_pk_u16_u8: _Op28
"""Four v_sad_u8 at successive byte offsets, into 16-bit sums."""
v_qsad_pk_u16_u8_e64: _Op28
v_rcp_f16: _Op50
"""The reciprocal."""
v_rcp_f16_e32: _Op4
v_rcp_f16_e64: _Op33
v_rcp_f16_sdwa: _Op51
v_rcp_f16_dpp: _Op35
v_rcp_f16_e64_dpp: _Op36
v_rcp_f32: _Op52
"""The reciprocal."""
v_rcp_f32_e32: _Op4
v_rcp_f32_e64: _Op38
v_rcp_f32_sdwa: _Op51
v_rcp_f32_dpp: _Op35
v_rcp_f32_e64_dpp: _Op39
v_rcp_f64: _Op53
"""The reciprocal."""
v_rcp_f64_e32: _Op4
v_rcp_f64_e64: _Op38
v_rcp_f64_dpp: _Op54
v_rcp_iflag_f32: _Op52
"""The reciprocal, raising the integer exception for zero."""
v_rcp_iflag_f32_e32: _Op4
v_rcp_iflag_f32_e64: _Op38
v_rcp_iflag_f32_sdwa: _Op51
v_rcp_iflag_f32_dpp: _Op35
v_rcp_iflag_f32_e64_dpp: _Op39
v_readfirstlane_b32: _Op4
"""Copy the first active lane to a scalar register."""
v_readfirstlane_b32_e32: _Op4
v_readlane_b32: _Op4
"""Copy one lane to a scalar register."""
v_readlane_b32_e32: _Op4
v_rndne_f16: _Op50
"""Round to the nearest integer, and a tie to the even one."""
v_rndne_f16_e32: _Op4
v_rndne_f16_e64: _Op33
v_rndne_f16_sdwa: _Op51
v_rndne_f16_dpp: _Op35
v_rndne_f16_e64_dpp: _Op36
v_rndne_f32: _Op52
"""Round to the nearest integer, and a tie to the even one."""
v_rndne_f32_e32: _Op4
v_rndne_f32_e64: _Op38
v_rndne_f32_sdwa: _Op51
v_rndne_f32_dpp: _Op35
v_rndne_f32_e64_dpp: _Op39
v_rndne_f64: _Op53
"""Round to the nearest integer, and a tie to the even one."""
v_rndne_f64_e32: _Op4
v_rndne_f64_e64: _Op38
v_rndne_f64_dpp: _Op54
v_rsq_f16: _Op50
"""The reciprocal of the square root."""
v_rsq_f16_e32: _Op4
v_rsq_f16_e64: _Op33
v_rsq_f16_sdwa: _Op51
v_rsq_f16_dpp: _Op35
v_rsq_f16_e64_dpp: _Op36
v_rsq_f32: _Op52
"""The reciprocal of the square root."""
v_rsq_f32_e32: _Op4
v_rsq_f32_e64: _Op38
v_rsq_f32_sdwa: _Op51
v_rsq_f32_dpp: _Op35
v_rsq_f32_e64_dpp: _Op39
v_rsq_f64: _Op53
"""The reciprocal of the square root."""
v_rsq_f64_e32: _Op4
v_rsq_f64_e64: _Op38
v_rsq_f64_dpp: _Op54
v_sad_hi_u8: _Op27
"""The sum of the absolute differences of four bytes, shifted left by 16, plus a third source."""
v_sad_hi_u8_e64: _Op28
v_sad_hi_u8_e64_dpp: _Op27
v_sad_u16: _Op27
"""The sum of the absolute differences of packed integers, plus a third source."""
v_sad_u16_e64: _Op28
v_sad_u16_e64_dpp: _Op27
v_sad_u32: _Op27
"""The sum of the absolute differences of packed integers, plus a third source."""
v_sad_u32_e64: _Op28
v_sad_u32_e64_dpp: _Op27
v_sad_u8: _Op27
"""The sum of the absolute differences of packed integers, plus a third source."""
v_sad_u8_e64: _Op28
v_sad_u8_e64_dpp: _Op27
v_sat_pk_u8_i16: _Op81
"""Saturate two 16-bit integers to unsigned bytes, and pack them."""
v_sat_pk_u8_i16_e32: _Op4
v_sat_pk_u8_i16_e64: _Op44
v_sat_pk_u8_i16_sdwa: _Op47
v_sat_pk_u8_i16_dpp: _Op35
v_sat_pk_u8_i16_e64_dpp: _Op43
v_screen_partition_4se_b32: _Op80
"""Which shader engines a rectangle touches."""
v_screen_partition_4se_b32_e32: _Op4
v_screen_partition_4se_b32_e64: _Op4
v_screen_partition_4se_b32_sdwa: _Op47
v_screen_partition_4se_b32_dpp: _Op31
v_sin_f16: _Op50
"""The sine of an angle in revolutions."""
v_sin_f16_e32: _Op4
v_sin_f16_e64: _Op33
v_sin_f16_sdwa: _Op51
v_sin_f16_dpp: _Op35
v_sin_f16_e64_dpp: _Op36
v_sin_f32: _Op52
"""The sine of an angle in revolutions."""
v_sin_f32_e32: _Op4
v_sin_f32_e64: _Op38
v_sin_f32_sdwa: _Op51
v_sin_f32_dpp: _Op35
v_sin_f32_e64_dpp: _Op39
v_smfmac_f32_16x16x128_bf8_bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x128_bf8_bf8_e64: _Op82
v_smfmac_f32_16x16x128_bf8_fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x128_bf8_fp8_e64: _Op82
v_smfmac_f32_16x16x128_fp8_bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x128_fp8_bf8_e64: _Op82
v_smfmac_f32_16x16x128_fp8_fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x128_fp8_fp8_e64: _Op82
v_smfmac_f32_16x16x128bf8bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x128bf8bf8_e64: _Op82
v_smfmac_f32_16x16x128bf8fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x128bf8fp8_e64: _Op82
v_smfmac_f32_16x16x128fp8bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x128fp8bf8_e64: _Op82
v_smfmac_f32_16x16x128fp8fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x128fp8fp8_e64: _Op82
v_smfmac_f32_16x16x32_bf16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x32_bf16_e64: _Op82
v_smfmac_f32_16x16x32_f16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x32_f16_e64: _Op82
v_smfmac_f32_16x16x32bf16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x32bf16_e64: _Op82
v_smfmac_f32_16x16x32f16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x32f16_e64: _Op82
v_smfmac_f32_16x16x64_bf16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64_bf16_e64: _Op82
v_smfmac_f32_16x16x64_bf8_bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64_bf8_bf8_e64: _Op82
v_smfmac_f32_16x16x64_bf8_fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64_bf8_fp8_e64: _Op82
v_smfmac_f32_16x16x64_f16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64_f16_e64: _Op82
v_smfmac_f32_16x16x64_fp8_bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64_fp8_bf8_e64: _Op82
v_smfmac_f32_16x16x64_fp8_fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64_fp8_fp8_e64: _Op82
v_smfmac_f32_16x16x64bf16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64bf16_e64: _Op82
v_smfmac_f32_16x16x64bf8bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64bf8bf8_e64: _Op82
v_smfmac_f32_16x16x64bf8fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64bf8fp8_e64: _Op82
v_smfmac_f32_16x16x64f16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64f16_e64: _Op82
v_smfmac_f32_16x16x64fp8bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64fp8bf8_e64: _Op82
v_smfmac_f32_16x16x64fp8fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_16x16x64fp8fp8_e64: _Op82
v_smfmac_f32_32x32x16_bf16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x16_bf16_e64: _Op82
v_smfmac_f32_32x32x16_f16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x16_f16_e64: _Op82
v_smfmac_f32_32x32x16bf16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x16bf16_e64: _Op82
v_smfmac_f32_32x32x16f16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x16f16_e64: _Op82
v_smfmac_f32_32x32x32_bf16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32_bf16_e64: _Op82
v_smfmac_f32_32x32x32_bf8_bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32_bf8_bf8_e64: _Op82
v_smfmac_f32_32x32x32_bf8_fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32_bf8_fp8_e64: _Op82
v_smfmac_f32_32x32x32_f16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32_f16_e64: _Op82
v_smfmac_f32_32x32x32_fp8_bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32_fp8_bf8_e64: _Op82
v_smfmac_f32_32x32x32_fp8_fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32_fp8_fp8_e64: _Op82
v_smfmac_f32_32x32x32bf16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32bf16_e64: _Op82
v_smfmac_f32_32x32x32bf8bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32bf8bf8_e64: _Op82
v_smfmac_f32_32x32x32bf8fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32bf8fp8_e64: _Op82
v_smfmac_f32_32x32x32f16: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32f16_e64: _Op82
v_smfmac_f32_32x32x32fp8bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32fp8bf8_e64: _Op82
v_smfmac_f32_32x32x32fp8fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x32fp8fp8_e64: _Op82
v_smfmac_f32_32x32x64_bf8_bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x64_bf8_bf8_e64: _Op82
v_smfmac_f32_32x32x64_bf8_fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x64_bf8_fp8_e64: _Op82
v_smfmac_f32_32x32x64_fp8_bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x64_fp8_bf8_e64: _Op82
v_smfmac_f32_32x32x64_fp8_fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x64_fp8_fp8_e64: _Op82
v_smfmac_f32_32x32x64bf8bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x64bf8bf8_e64: _Op82
v_smfmac_f32_32x32x64bf8fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x64bf8fp8_e64: _Op82
v_smfmac_f32_32x32x64fp8bf8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x64fp8bf8_e64: _Op82
v_smfmac_f32_32x32x64fp8fp8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_f32_32x32x64fp8fp8_e64: _Op82
v_smfmac_i32_16x16x128_i8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_i32_16x16x128_i8_e64: _Op82
v_smfmac_i32_16x16x128i8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_i32_16x16x128i8_e64: _Op82
v_smfmac_i32_16x16x64_i8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_i32_16x16x64_i8_e64: _Op82
v_smfmac_i32_16x16x64i8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_i32_16x16x64i8_e64: _Op82
v_smfmac_i32_32x32x32_i8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_i32_32x32x32_i8_e64: _Op82
v_smfmac_i32_32x32x32i8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_i32_32x32x32i8_e64: _Op82
v_smfmac_i32_32x32x64_i8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_i32_32x32x64_i8_e64: _Op82
v_smfmac_i32_32x32x64i8: _Op82
"""D += A·B across the lanes of a wave, where half of A is zeros that are not stored."""
v_smfmac_i32_32x32x64i8_e64: _Op82
v_sqrt_f16: _Op50
"""The square root."""
v_sqrt_f16_e32: _Op4
v_sqrt_f16_e64: _Op33
v_sqrt_f16_sdwa: _Op51
v_sqrt_f16_dpp: _Op35
v_sqrt_f16_e64_dpp: _Op36
v_sqrt_f32: _Op52
"""The square root."""
v_sqrt_f32_e32: _Op4
v_sqrt_f32_e64: _Op38
v_sqrt_f32_sdwa: _Op51
v_sqrt_f32_dpp: _Op35
v_sqrt_f32_e64_dpp: _Op39
v_sqrt_f64: _Op53
"""The square root."""
v_sqrt_f64_e32: _Op4
v_sqrt_f64_e64: _Op38
v_sqrt_f64_dpp: _Op54
v_sub_co_ci_u32: _Op27
"""Add or subtract with the carries in one lane mask, and set another to the new carries."""
v_sub_co_ci_u32_e32: _Op4
v_sub_co_ci_u32_e64: _Op28
v_sub_co_ci_u32_dpp: _Op26
v_sub_co_ci_u32_e64_dpp: _Op27
v_sub_co_u32: _Op29
"""Subtract the second source from the first, and set a lane mask to the borrows."""
v_sub_co_u32_e32: _Op4
v_sub_co_u32_e64: _Op28
v_sub_co_u32_sdwa: _Op30
v_sub_co_u32_dpp: _Op31
v_sub_co_u32_e64_dpp: _Op27
v_sub_f16: _Op32
"""Subtract the second source from the first."""
v_sub_f16_e32: _Op4
v_sub_f16_e64: _Op33
v_sub_f16_sdwa: _Op34
v_sub_f16_dpp: _Op35
v_sub_f16_e64_dpp: _Op36
v_sub_f32: _Op37
"""Subtract the second source from the first."""
v_sub_f32_e32: _Op4
v_sub_f32_e64: _Op38
v_sub_f32_sdwa: _Op34
v_sub_f32_dpp: _Op35
v_sub_f32_e64_dpp: _Op39
v_sub_i16: _Op40
"""Subtract; clamp saturates as signed."""
v_sub_i16_e64: _Op40
v_sub_i32: _Op27
"""Subtract; clamp saturates as signed."""
v_sub_i32_e64: _Op28
v_sub_i32_e64_dpp: _Op27
v_sub_nc_i16: _Op41
"""Subtract the second source from the first."""
v_sub_nc_i16_e64: _Op40
v_sub_nc_i16_e64_dpp: _Op41
v_sub_nc_i32: _Op27
"""Subtract; clamp saturates as signed."""
v_sub_nc_i32_e64: _Op28
v_sub_nc_i32_e64_dpp: _Op27
v_sub_nc_u16: _Op41
"""Subtract the second source from the first."""
v_sub_nc_u16_e64: _Op40
v_sub_nc_u16_e64_dpp: _Op41
v_sub_nc_u32: _Op27
"""Subtract the second source from the first, with no borrow."""
v_sub_nc_u32_e32: _Op4
v_sub_nc_u32_e64: _Op28
v_sub_nc_u32_dpp: _Op26
v_sub_nc_u32_e64_dpp: _Op27
v_sub_u16: _Op42
"""Subtract the second source from the first."""
v_sub_u16_e32: _Op4
v_sub_u16_e64: _Op28
v_sub_u16_sdwa: _Op30
v_sub_u16_dpp: _Op31
v_sub_u32: _Op29
"""Subtract the second source from the first, with no borrow."""
v_sub_u32_e32: _Op4
v_sub_u32_e64: _Op28
v_sub_u32_sdwa: _Op30
v_sub_u32_dpp: _Op35
v_sub_u32_e64_dpp: _Op27
v_subb_co_u32: _Op42
"""Add or subtract with the carries in one lane mask, and set another to the new carries."""
v_subb_co_u32_e32: _Op4
v_subb_co_u32_e64: _Op28
v_subb_co_u32_sdwa: _Op30
v_subb_co_u32_dpp: _Op31
v_subbrev_co_u32: _Op42
"""Add or subtract with the carries in one lane mask, and set another to the new carries."""
v_subbrev_co_u32_e32: _Op4
v_subbrev_co_u32_e64: _Op28
v_subbrev_co_u32_sdwa: _Op30
v_subbrev_co_u32_dpp: _Op31
v_subrev_co_ci_u32: _Op27
"""Add or subtract with the carries in one lane mask, and set another to the new carries."""
v_subrev_co_ci_u32_e32: _Op4
v_subrev_co_ci_u32_e64: _Op28
v_subrev_co_ci_u32_dpp: _Op26
v_subrev_co_ci_u32_e64_dpp: _Op27
v_subrev_co_u32: _Op29
"""Subtract the first source from the second, and set a lane mask to the borrows."""
v_subrev_co_u32_e32: _Op4
v_subrev_co_u32_e64: _Op28
v_subrev_co_u32_sdwa: _Op30
v_subrev_co_u32_dpp: _Op31
v_subrev_co_u32_e64_dpp: _Op27
v_subrev_f16: _Op32
"""Subtract the first source from the second."""
v_subrev_f16_e32: _Op4
v_subrev_f16_e64: _Op33
v_subrev_f16_sdwa: _Op34
v_subrev_f16_dpp: _Op35
v_subrev_f16_e64_dpp: _Op36
v_subrev_f32: _Op37
"""Subtract the first source from the second."""
v_subrev_f32_e32: _Op4
v_subrev_f32_e64: _Op38
v_subrev_f32_sdwa: _Op34
v_subrev_f32_dpp: _Op35
v_subrev_f32_e64_dpp: _Op39
v_subrev_nc_u32: _Op27
"""Subtract the first source from the second, with no borrow."""
v_subrev_nc_u32_e32: _Op4
v_subrev_nc_u32_e64: _Op28
v_subrev_nc_u32_dpp: _Op26
v_subrev_nc_u32_e64_dpp: _Op27
v_subrev_u16: _Op42
"""Subtract the first source from the second."""
v_subrev_u16_e32: _Op4
v_subrev_u16_e64: _Op28
v_subrev_u16_sdwa: _Op30
v_subrev_u16_dpp: _Op31
v_subrev_u32: _Op29
"""Subtract the first source from the second, with no borrow."""
v_subrev_u32_e32: _Op4
v_subrev_u32_e64: _Op28
v_subrev_u32_sdwa: _Op30
v_subrev_u32_dpp: _Op35
v_subrev_u32_e64_dpp: _Op27
v_swap_b16: _Op4
"""Exchange two registers."""
v_swap_b16_e32: _Op4
v_swap_b32: _Op4
"""Exchange two registers."""
v_swap_b32_e32: _Op4
v_swaprel_b32: _Op4
"""Exchange two registers, with one offset from each half of m0."""
v_swaprel_b32_e32: _Op4
v_trig_preop_f64: _Op38
"""A stretch of the bits of 2/π, for reducing a large angle."""
v_trig_preop_f64_e64: _Op38
v_trunc_f16: _Op50
"""Round toward zero."""
v_trunc_f16_e32: _Op4
v_trunc_f16_e64: _Op33
v_trunc_f16_sdwa: _Op51
v_trunc_f16_dpp: _Op35
v_trunc_f16_e64_dpp: _Op36
v_trunc_f32: _Op52
"""Round toward zero."""
v_trunc_f32_e32: _Op4
v_trunc_f32_e64: _Op38
v_trunc_f32_sdwa: _Op51
v_trunc_f32_dpp: _Op35
v_trunc_f32_e64_dpp: _Op39
v_trunc_f64: _Op53
"""Round toward zero."""
v_trunc_f64_e32: _Op4
v_trunc_f64_e64: _Op38
v_trunc_f64_dpp: _Op54
v_wmma_bf16_16x16x16_bf16: _Op83
"""D = A·B + C, across the lanes of a wave."""
v_wmma_bf16_16x16x16_bf16_e64: _Op83
v_wmma_f16_16x16x16_f16: _Op83
"""D = A·B + C, across the lanes of a wave."""
v_wmma_f16_16x16x16_f16_e64: _Op83
v_wmma_f32_16x16x16_bf16: _Op84
"""D = A·B + C, across the lanes of a wave."""
v_wmma_f32_16x16x16_bf16_e64: _Op84
v_wmma_f32_16x16x16_f16: _Op84
"""D = A·B + C, across the lanes of a wave."""
v_wmma_f32_16x16x16_f16_e64: _Op84
v_wmma_i32_16x16x16_iu4: _Op69
"""D = A·B + C, across the lanes of a wave."""
v_wmma_i32_16x16x16_iu4_e64: _Op69
v_wmma_i32_16x16x16_iu8: _Op69
"""D = A·B + C, across the lanes of a wave."""
v_wmma_i32_16x16x16_iu8_e64: _Op69
v_writelane_b32: _Op4
"""Copy a scalar to one lane."""
v_writelane_b32_e32: _Op4
v_xad_u32: _Op26
"""The exclusive or of two, plus a third."""
v_xad_u32_e64: _Op4
v_xad_u32_e64_dpp: _Op26
v_xnor_b32: _Op29
"""The complement of the exclusive or."""
v_xnor_b32_e32: _Op4
v_xnor_b32_e64: _Op4
v_xnor_b32_sdwa: _Op30
v_xnor_b32_dpp: _Op35
v_xnor_b32_e64_dpp: _Op26
v_xor3_b32: _Op26
"""The exclusive or of three."""
v_xor3_b32_e64: _Op4
v_xor3_b32_e64_dpp: _Op26
v_xor_b16: _Op43
"""Bitwise exclusive or."""
v_xor_b16_e64: _Op44
v_xor_b16_e64_dpp: _Op43
v_xor_b32: _Op29
"""Bitwise exclusive or."""
v_xor_b32_e32: _Op4
v_xor_b32_e64: _Op4
v_xor_b32_sdwa: _Op30
v_xor_b32_dpp: _Op35
v_xor_b32_e64_dpp: _Op26
