"""What check says of instructions, symbols and directives. llvm-mc is asked about each case too."""

import pytest

import asmgen
from asmgen import gcn
from asmgen.gcn.check.directives import DIRECTIVES
from tests.gcn.syntax.judge import run_llvm_mc

WRONG = [
    ("gfx942", "v_add_f3 v0, v1, v2", "unknown-instruction", "did you mean v_add_f32"),
    ("gfx942", "v_add_nc_u32 v0, v1, v2", "target", "here it is called v_add_u32"),
    ("gfx942", "v_add_f32 v0, v1", "operand-count", "takes 3 operands, got 2"),
    ("gfx942", "v_add_f32_e32 v0, v1, s2", "operand-type", "must be one VGPR"),
    ("gfx942", "v_add_f64 v3, v[0:1], v[0:1]", "operand-type", "as in v[2:3]"),
    ("gfx942", "v_add_f32 v256, v1, v2", "register", "the last on gfx942 is v255"),
    ("gfx942", "v_mov_b32 v0, s102", "register", "the last on gfx942 is s101"),
    ("gfx942", "v_mov_b32 v0, null", "register", "no register null"),
    ("gfx1100", "v_mov_b32 v0, a0", "register", "no AGPRs"),
    ("gfx942", "v_mov_b32 v0, %v1", "register", "virtual"),
    ("gfx90a", "v_lshlrev_b64 v[5:6], 3, v[2:3]", "alignment", "v[4:5] and v[6:7]"),
    ("gfx1100", "v_add_f64 v[1:2], s[1:2], v[3:4]", "alignment", "s[0:1] and s[2:3]"),
    ("gfx942", "v_fma_f32 v0, v1, 1.5, v2", "immediate", "move it to a register"),
    ("gfx942", "v_add_f16 v0, 70000.0, v1", "immediate", "can't hold"),
    ("gfx1100", "v_fma_f32 v0, 1.5, 2.5, v2", "literal", "1.5 and 2.5"),
    ("gfx942", "v_add3_u32 v2, v0, s8, s9", "constant-bus", "s8 and s9"),
    ("gfx942", "v_cndmask_b32 v0, s0, v1", "constant-bus", "s0 and vcc"),
    ("gfx1100", "v_lshlrev_b64 v[0:1], s0, s[0:1]", "constant-bus", "1 scalar value"),
    ("gfx942", "v_add_f32 v0, v1, v2 clmp", "modifier", "did you mean clamp"),
    ("gfx942", "v_add_f32 v0, v1, v2 mul:2 clamp", "modifier", "clamp must come before mul:2"),
    ("gfx942", "v_add_f32 v0, v1, v2 row_shr:16", "modifier", "1 to 15"),
    ("gfx942", "v_add_f32 v0, v1, v2 row_shr:1 row_shl:1", "modifier", "can't be used with"),
    ("gfx1100", "v_mov_b32 v0, v1 row_bcast:15", "modifier", "no modifier row_bcast on gfx1100"),
    ("gfx1100", "v_mov_b32_sdwa v0, v1", "modifier", "no _sdwa encoding"),
    ("gfx942", "v_add_u32 v0, -v1, v2", "modifier", "can't be neg(v1)"),
    ("gfx1100", "v_add_f16 v0.l, v1.l, v2.l op_sel:[1,0,0]", "modifier", "other half of v1.l"),
    ("gfx1100", "v_cmp_eq_u32 vcc, v0, v1", "operand-type", "right for wave64"),
    ("gfx1100", "v_dual_mov_b32 v0, v1", "dual-issue", "only half"),
    ("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v2", "dual-issue", "even and the other odd"),
    ("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v5", "dual-issue", "modulo 4"),
    ("gfx1100", "v_dual_fmac_f32 v1, v0, v0 :: v_dual_fmamk_f32 v2, v1, 3, v7", "dual-issue", "v1 and v7"),
    ("gfx1100", "v_dual_and_b32 v0, v1, v1 :: v_dual_mov_b32 v1, v2", "dual-issue", "swap"),
    ("gfx1100", "v_dual_add_f32 v1, vcc_lo, v2 :: v_dual_cndmask_b32 v6, s1, v3", "constant-bus", "and vcc"),
    ("gfx942", "loop: s_branch lop", "undeclared", "did you mean loop"),
    ("gfx942", "1: s_branch 1f", "undeclared", "below this line"),
    ("gfx942", "a: a: s_nop 0", "duplicate", "already defined"),
    ("gfx942", ".p2algn 8", "directive", "did you mean .p2align"),
    ("gfx942", ".amdhsa_next_free_vgpr 8", "directive", "belongs after an .amdhsa_kernel"),
]

RIGHT = [
    ("gfx942", "v_add3_u32 v2, s8, s8, 64"),
    ("gfx942", "v_writelane_b32 v0, s0, m0"),
    ("gfx942", "v_mov_b32 v0, later\nlater = 5"),
    ("gfx942", "s_add_u32 s0, s0, elsewhere@rel32@lo+4"),
    ("gfx942", "1: s_branch 1f\n1: s_branch 1b"),
    ("gfx942", ".long 0xdeadbeef"),
    ("gfx90a", "image_load v0, v1, s[0:7] dmask:1"),
    ("gfx1100", "exp mrt0 v0, v1, v2, v3 done"),
    ("gfx1100", "v_add_f64 v[1:2], v[3:4], 1.5"),
    ("gfx1100", "v_dual_fmaak_f32 v0, 1.5, v1, 1.5 :: v_dual_add_nc_u32 v1, s0, v2"),
]


def check(text, target="gfx942"):
    return asmgen.check(gcn.parse(text), target)


@pytest.mark.parametrize(("target", "text", "code", "words"), WRONG)
def test_a_mistake_is_named_with_its_cure(target, text, code, words):
    (found,) = check(f"s_nop 0\n{text}\n", target)
    assert (found.severity, found.code, found.line) == ("error", code, 2)
    assert words in str(found)
    assert run_llvm_mc(text, target).returncode != 0


@pytest.mark.parametrize(("target", "text"), RIGHT)
def test_what_llvm_mc_takes_is_clean(target, text):
    assert check(text, target) == []
    assert run_llvm_mc(text, target).returncode == 0


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("v_ceil_f64 v[0:1], 0.1", "truncated"),
        ("v_mov_b32 v0, v1 row_shr:1 row_mask:0x1f", "truncated"),
        ("v_qsad_pk_u16_u8 v[0:1], v[0:1], v2, v[4:5]", "overlap"),
    ],
)
def test_what_llvm_mc_takes_but_changes_or_the_hardware_spoils_is_a_warning(text, code):
    assert [(found.severity, found.code) for found in check(text)] == [("warning", code)]


@pytest.mark.parametrize(
    ("operands", "then", "is_spoilt"),
    [
        ("v[2:3], null, v8, v9, v[1:2]", "v_mov_b32 v0, v2", False),
        ("v[2:3], null, v8, v9, v[1:2]", "v_mov_b32 v3, 0\nv_mov_b32 v0, v3", False),
        (
            "v[2:3], null, v8, v9, v[1:2]",
            "v_mad_u64_u32 v[4:5], null, v8, v9, v[2:3]\nv_mov_b32 v0, v4",
            False,
        ),
        (
            "v[2:3], null, v8, v9, v[1:2]",
            "v_mad_u64_u32 v[4:5], null, v8, v9, v[2:3]\nv_mov_b32 v0, v5",
            True,
        ),
        ("v[2:3], null, v8, v9, v[1:2]", "s_cbranch_scc0 on\nv_mov_b32 v3, 0\non: v_mov_b32 v0, v3", True),
        ("v[2:3], s4, v8, v9, v[1:2]", "s_mov_b32 s0, s4", True),
        ("v[2:3], null, v8, v9, v[1:2] clamp", "v_mov_b32 v0, v2", True),
        ("v[2:3], null, v2, v9, v[1:2]", "v_mov_b32 v0, v2", True),
        ("v[2:3], null, v8, v9, v[3:4]", "v_mov_b32 v0, v2", True),
    ],
)
def test_a_result_may_overlap_the_high_half_of_an_addend_that_nothing_depends_on(operands, then, is_spoilt):
    found = asmgen.check(gcn.parse(f"v_mad_u64_u32 {operands}\n{then}\n", "gfx1100"))
    assert ("overlap" in [each.code for each in found]) == is_spoilt


def test_a_misspelt_register_is_caught_before_the_linker_would():
    assert "no register or symbol vv1" in check("v_mov_b32 v0, vv1")[0].message


def test_all_mistakes_come_in_one_run_in_order_and_a_repeated_one_once():
    text = ".macro m\nv_mov_b32 s0, 0\n.endm\ns_branch x\n.rept 9\nv_nope\n.endr\nm\n"
    found = check(text)
    assert [(each.code, each.line) for each in found] == [
        ("undeclared", 4),
        ("unknown-instruction", 6),
        ("operand-type", 2),
    ]
    assert found[2].location.callers[0].line == 8


def test_code_needs_a_target_that_is_known_and_may_be_checked_for_another():
    assert "nothing says which target" in check("s_nop 0", None)[0].message
    header = '.amdgcn_target "amdgcn-amd-amdhsa--{}"\nv_mov_b64 v[0:1], 0\n'
    assert "does not know gfx1030" in check(header.format("gfx1030"), None)[0].message
    assert [(each.code, each.line) for each in check(header.format("gfx942"), "gfx90a")] == [("target", 2)]


def test_llvm_mc_knows_each_directive_that_check_does():
    blocks = {
        ".amdgpu_metadata",
        ".end_amdgpu_metadata",
        ".amdhsa_kernel",
        ".amdhsa_code_object_version",
        ".end",
    }
    log = run_llvm_mc("".join(f"{name} ,\n" for name in sorted(DIRECTIVES - blocks)) + ".nope\n").stderr
    assert log.count(b"unknown directive") == 1, log.decode()


@pytest.mark.parametrize("register", ["v[0:999999999]", "%v1[0:999999999]"])
def test_a_vast_range_is_refused_without_being_listed(register):
    assert [found.code for found in check(f"v_mov_b32 {register}, 0")] == ["register"]
