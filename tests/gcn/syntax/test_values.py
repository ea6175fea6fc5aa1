"""Operands are divided and resolved as llvm-mc reads them."""

import pytest

from asmgen import gcn
from asmgen.core.location import Location
from asmgen.gcn.dialect import GCN
from asmgen.gcn.operands import Call, Literal, Register, RegisterList, Relocatable, Setting, Special, Symbol
from asmgen.ir import Field, Instruction, Module, Name, Number
from tests.gcn.syntax.judge import require_agreement

SYMBOLS = "acc = 8\nSWAP = 3\nhigh = 2\n"
MEANINGS = {
    "v7": Register("v", 7),
    "s[4:7]": Register("s", 4, 4),
    "v[010:011]": Register("v", 8, 2),
    "v [ acc+4 : acc+7 ]": Register("v", 12, 4),
    "acc[acc]": Register("a", 8),
    "ttmp[2:3]": Register("ttmp", 2, 2),
    "[v0, v[1]]": Register("v", 0, 2),
    "[v0, v5]": RegisterList((Register("v", 0), Register("v", 5))),
    "v3.h": Register("v", 3, half="h"),
    "v[acc].l": Register("v", 8, half="l"),
    "[exec_lo, exec_hi]": Special("exec"),
    "scc": Special("src_scc"),
    "-|v1|": Register("v", 1, neg=True, abs=True),
    "neg(abs(vcc_lo))": Special("vcc_lo", neg=True, abs=True),
    "sext(v1)": Register("v", 1, sext=True),
    "|acc|": Literal(8, abs=True),
    "neg(1.0)": Literal(1.0, neg=True),
    "-1.0": Literal(-1.0),
    "0x1.8p1": Literal(3.0),
    "-acc * 2": Literal(-16),
    "0xffffffff": Literal(0xFFFFFFFF),
    "high": Literal(2),
    "4 + table@rel32@lo + acc": Symbol("table", 12, "rel32@lo"),
    "(end - start) / acc": Relocatable("(end-start)/8", ("end", "start")),
    "-%v12": Symbol("%v12", neg=True),
    "%tile[0:3]": Symbol("%tile[0:3]"),
    "glc": Setting("glc", True, "flag"),
    "noglc": Setting("glc", False, "flag"),
    "offset: acc * 2": Setting("offset", 16),
    "op_sel:[0,high-1]": Setting("op_sel", (0, 1)),
    "dst_sel:WORD_1": Setting("dst_sel", "WORD_1"),
    "offset:swizzle(SWAP, acc)": Setting("offset", Call("swizzle", ("SWAP", 8))),
    "vmcnt(acc)": Setting("vmcnt", 8, "call"),
    "hwreg(HW_REG_MODE, 0, acc)": Call("hwreg", ("HW_REG_MODE", 0, 8)),
}

GFX942 = """\
v_add_f32 v0 v1 v2
v_add_f32 v0, v1, v2,
v_add_f32 v0, v1 -1
v_add_f32_e64 v0, 2 -1, -v1
v_add_f32 v0, |v1| |v2| clamp mul:2
v_fma_f32 v0, -|v[acc]|, neg(0.5), -abs(s1) div:2
v_mov_b32 v0, -.5e1
v_mov_b32 v0, lit(1)
v_mov_b32 v0, src_shared_base
v_add_f32 v0, high, v1
v_pk_add_f16 v0, v1, v2 op_sel:[0,1] op_sel_hi:[1,0] neg_lo:[1,1]
v_mov_b32 v0, v1 quad_perm:[3,2,1,0] row_mask:0xf bank_mask:acc bound_ctrl:0
v_add_u32 v0, v1, v2 row_half_mirror
v_add_u32_sdwa v0, sext(v1), v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:DWORD
v_mfma_f32_16x16x4_f32 acc[acc:acc+3], v0, v1, [a0,a1,a2,a3] cbsz:1 abid:1 blgp:2
s_mov_b64 [exec_lo, exec_hi], [s0, s1]
s_load_dword s0, s[0:1], acc, glc
buffer_load_dword v0, v1, s[4:7], high offen offset:acc*4 sc0 nt
buffer_wbl2 sc1
tbuffer_load_format_x v0, off, s[4:7], 0 format:[BUF_DATA_FORMAT_32, BUF_NUM_FORMAT_FLOAT]
global_load_dword v0, v[2:3], off offset:-8
ds_swizzle_b32 v0, v1 offset:swizzle(SWAP, 2)
ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")
s_waitcnt vmcnt(0) & lgkmcnt(acc), expcnt (1)
s_waitcnt vmcnt(1)&lgkmcnt_sat(99)
s_waitcnt 0x70 | 1
s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, acc)
s_getreg_b32 s0, {id: 1, size: 4}
s_sendmsg sendmsg(MSG_INTERRUPT)
s_set_gpr_idx_on s0, gpr_idx(SRC0, DST)
s_add_u32 s0, s0, table@rel32@lo+4
done: s_cbranch_scc0 done
s_mov_b32 s0, (done - .) / 4
"""
GFX1100 = """\
v_dual_mov_b32 v0, 1.0 :: v_dual_add_f32 v[acc+1], v2, v3
v_dual_mov_b32 v0, v1::v_dual_mov_b32 v3, high
v_mov_b32 v0, v1 dpp8:[7,6,5,4,3,2,1,0] fi:1
v_add_co_ci_u32 v0, null, 0, v1, vcc_lo
s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)
s_waitcnt_depctr depctr_va_vdst(0) & depctr_sa_sdst(0)
image_sample v[0:3], [v4, v9], s[0:7], s[8:11] dmask:0xf dim:2D unorm
image_load v[0:3], v4, s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D a16
exp mrt0 v0, v1, off, off done
lds_param_load v0, attr0.x wait_vdst:15
"""


@pytest.mark.parametrize(("text", "meaning"), MEANINGS.items(), ids=MEANINGS)
def test_an_operand_has_its_meaning(text, meaning):
    module = gcn.parse(f"{SYMBOLS}v_any v0, {text}\n")
    [instruction] = module.instructions()
    assert [operand.text for operand in instruction.operands] == ["v0", text]
    assert gcn.resolve(instruction, module).items[1] == meaning


@pytest.mark.parametrize(
    ("text", "processor"), [(GFX942, "gfx942"), (GFX1100, "gfx1100")], ids=["cdna", "rdna"]
)
def test_resolved_operands_assemble_as_the_written_ones(text, processor):
    require_agreement(SYMBOLS + text, processor)


def test_an_integer_is_not_the_float_of_its_value():
    assert len({Literal(1), Literal(1.0), Literal(0.0), Literal(-0.0), Literal(1)}) == 4


def test_an_operand_has_the_value_that_its_symbols_have_on_its_line():
    module = gcn.parse("v_nop later\nn = 1\nv_nop v[n]\nn = n + 1\nv_nop v[n]\nlater = 3\nv_nop later\n")
    values = [gcn.resolve(instruction, module).operands[0] for instruction in module.instructions()]
    assert values == [Symbol("later"), Register("v", 1), Register("v", 2), Literal(3)]


def test_a_dual_issue_has_two_halves():
    [instruction] = gcn.parse(
        "V_DUAL_MOV_B32 v0, 1 /* :: */ :: v_dual_mov_b32 v1, /* :: */ v2"
    ).instructions()
    first = gcn.resolve(instruction)
    assert (first.opcode, first.operands) == ("v_dual_mov_b32", (Register("v", 0), Literal(1)))
    assert first.second.operands == (Register("v", 1), Register("v", 2))


def test_an_instruction_that_was_built_from_nodes_is_resolved():
    operands = (
        Name("%v3"),
        Name("v[4:5]"),
        Name("off"),
        Field.of([Name("offset"), Number("8", 8)]),
        Name("nt"),
    )
    built = Instruction(
        ("\t", " ", ", ", ", ", " ", " ", "\n"), Location("k.py", 1), "global_load_dword", operands
    )
    resolved = gcn.resolve(built)
    assert resolved.operands == (Symbol("%v3"), Register("v", 4, 2), Special("off"))
    assert resolved.settings == {"offset": 8, "nt": True}
    assert gcn.resolve(built, Module((built,), GCN)) == resolved
