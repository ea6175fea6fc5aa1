import pytest

import asmgen
from asmgen import gcn, ptx
from asmgen.core.errors import SourceError, UsageError
from asmgen.gcn.waits import insert_padding, insert_waits
from tests.gcn.waits.listings import assert_repairs, findings
from tests.work import calls

WAVE64 = ".rodata\n.amdhsa_kernel k\n.amdhsa_wavefront_size32 0\n.end_amdhsa_kernel\n"


def test_all_else_is_kept_byte_for_byte():
    before = "\ufeff; é\r\n\tds_read_b32 v1,v0  // why\r\nuse:\tv_mov_b32 v2, v1"
    repaired = gcn.repair(gcn.parse(before, "gfx942"))
    assert str(repaired) == before.replace("v_mov", "s_waitcnt lgkmcnt(0)\r\n\tv_mov")


def test_a_macro_gets_the_strictest_wait_that_any_call_needs():
    assert_repairs("""
        .macro use register
        +s_waitcnt lgkmcnt(0)
        v_add_f32 v9, v9, \\register
        .endm
        ds_read_b32 v1, v0
        ds_read_b32 v2, v0
        use v1
        ds_read_b32 v3, v0
        use v3
        v_mov_b32 v9, v2
    """)


def test_a_repetition_is_padded_once():
    assert_repairs("""
        .rept 3
        +s_nop 1
        v_add_u32_dpp v0, v0, v0 row_shr:1
        .endr
    """)


def test_a_finding_in_a_macro_names_the_call():
    text = ".macro use\nv_mov_b32 v2, v1\n.endm\nuse\nds_read_b32 v1, v0\nuse\n"
    (finding,) = findings(text, "gfx942")
    assert (finding.line, [call.line for call in finding.location.callers], finding.related) == (2, [6], [5])


def test_an_included_macro_is_waited_for_at_its_call(tmp_path):
    (tmp_path / "m.inc").write_text(
        ".macro good\nds_read_b32 v2, v0\nv_mov_b32 v3, v1\n.endm\n"
        ".macro bad\nds_read_b32 v2, v0\nv_mov_b32 v3, v2\n.endm\n"
    )
    head = '.include "m.inc"\nds_read_b32 v1, v0\n'
    module = gcn.parse(head + "good\n", "gfx942", include_dirs=[tmp_path])
    assert str(gcn.repair(module)) == head + "s_waitcnt lgkmcnt(0)\ngood\n"
    module = gcn.parse(head + "bad\n", "gfx942", include_dirs=[tmp_path])
    with pytest.raises(SourceError, match=r"(?s)m\.inc:7.*included file.*expand"):
        gcn.repair(module)
    assert asmgen.check(gcn.repair(module.expand())) == []


def test_a_wait_stays_out_of_the_making_of_an_address():
    assert_repairs("""
        s_load_dword s4, s[0:1], 0
        +s_waitcnt lgkmcnt(0)
        s_getpc_b64 s[2:3]
        s_add_u32 s4, s2, table@rel32@lo+4
        s_addc_u32 s5, s3, table@rel32@hi+12
    """)


def test_an_address_grows_by_the_cure_that_must_stand_in_it():
    text = (
        "k:\nv_cndmask_b32 v0, v0, v1, s[2:3]\ns_getpc_b64 s[2:3]\n{}s_add_u32 s2, s2, f@rel32@lo+4{} ; f\n"
    )
    text += "s_addc_u32 s3, s3, f@rel32@hi+12{}\ns_endpgm\n" + WAVE64
    repaired = gcn.repair(gcn.parse(text.format("", "", ""), "gfx1100"))
    assert str(repaired) == text.format("s_waitcnt_depctr depctr_sa_sdst(0)\n", "+4", "+4")


@pytest.mark.parametrize(
    "text",
    [
        "ds_read_b32 v1, v0\ns_cbranch_scc0 1\nv_mov_b32 v2, v1\ns_endpgm\n",
        "v_mov_b32 v2, v1\nds_read_b32 v1, v0\ns_cbranch_scc0 -4\n",
    ],
)
def test_a_branch_in_words_is_never_thrown_off(text):
    with pytest.raises(SourceError, match="give that branch a label"):
        gcn.repair(gcn.parse(text, "gfx942"))


def test_what_can_not_be_repaired_is_refused():
    with pytest.raises(SourceError, match="v_mvo_b32"):
        gcn.repair(gcn.parse("v_mvo_b32 v0, v1\n", "gfx942"))
    with pytest.raises(UsageError, match="names no target"):
        gcn.repair(gcn.parse("v_mov_b32 v0, v1\n"))
    with pytest.raises(UsageError, match="ptxas"):
        gcn.repair(ptx.parse(".version 8.0\n.target sm_80\n"))
    with pytest.raises(UsageError, match="not str"):
        gcn.repair("s_endpgm")


def test_a_builder_keeps_its_statements_and_their_origins():
    given = gcn.parse("ds_read_b32 v1, v0\nv_mov_b32 v2, v1\nv_mov_b32_dpp v3, v2 row_shr:1\n").statements
    result = insert_padding(insert_waits(given, "gfx90a"), "gfx90a")
    assert [each for each in result if each in given] == list(given)
    added = [(str(each), each.line) for each in result if each not in given]
    assert added == [("s_waitcnt lgkmcnt(0)", 2), ("s_nop 1", 3)]


def test_a_trusted_barrier_lets_reads_cross():
    given = gcn.parse("ds_read_b32 v1, v0\ns_barrier\nv_mov_b32 v2, v1\n").statements
    result = insert_waits(given, "gfx942", trusted=[given[1]])
    assert [each.opcode for each in result] == ["ds_read_b32", "s_barrier", "s_waitcnt", "v_mov_b32"]


def test_work_is_near_linear():
    body = (
        "l{0}:\nglobal_load_dwordx2 v[2:3], v0, s[0:1]\nds_read_b64 v[4:5], v1\ns_cbranch_execz n{0}\n"
        "v_mfma_f32_16x16x16_f16 v[8:11], v[2:3], v[4:5], v[8:11]\nn{0}:\nv_add_f32 v1, v8, v1\n"
        "global_load_lds_dword v[6:7], off\ns_cbranch_scc0 l{0}\ns_cbranch_vccz l0\n"
    )

    def work(count):
        module = gcn.parse("".join(map(body.format, range(count))), "gfx942")
        return calls(gcn.repair, module)

    work(2)
    assert work(400) < 15 * work(40)
