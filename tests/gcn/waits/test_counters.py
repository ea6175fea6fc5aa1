import pytest

from tests.gcn.waits.listings import assert_repairs, findings, lacking

REGISTERS = {
    "loads come back in order, and stores count": """
        global_load_dword v1, v0, s[0:1]
        global_load_dword v2, v0, s[0:1]
        v_nop
        global_store_dword v0, v9, s[0:1]
        +s_waitcnt vmcnt(2)
        v_mov_b32 v3, v1
        +s_waitcnt vmcnt(1)
        v_mov_b32 v3, v2
    """,
    "scalar loads come back in any order": """
        s_load_dword s2, s[0:1], 0
        s_load_dword s3, s[0:1], 4
        +s_waitcnt lgkmcnt(0)
        s_mov_b32 s4, s2
    """,
    "a scalar load neither ages an LDS read nor holds it up": """
        ds_read_b32 v1, v0
        s_load_dword s2, s[0:1], 0
        ds_read_b32 v2, v0
        +s_waitcnt lgkmcnt(1)
        v_mov_b32 v3, v1
    """,
    "a flat load needs both counters at zero": """
        flat_load_dword v2, v[0:1]
        flat_load_dword v3, v[0:1]
        +s_waitcnt vmcnt(0) lgkmcnt(0)
        v_mov_b32 v4, v2
    """,
    "a flat load may overtake a global one": """
        global_load_dword v2, v[0:1], off
        flat_load_dword v3, v[0:1]
        s_waitcnt vmcnt(1)
        +s_waitcnt vmcnt(0)
        v_mov_b32 v4, v2
    """,
    "only a load of the same queue may overwrite a pending result": """
        global_load_dword v2, v0, s[0:1]
        global_load_dword v2, v0, s[0:1]
        +s_waitcnt vmcnt(0)
        ds_read_b32 v2, v0
        ds_read_b32 v2, v0
        +s_waitcnt lgkmcnt(0)
        v_mov_b32 v2, 0
    """,
    "implicit operands count": """
        s_load_dwordx2 vcc, s[0:1], 0
        +s_waitcnt lgkmcnt(0)
        s_cbranch_vccz done
        done:
    """,
    "a packed wait is understood": """
        global_load_dword v1, v0, s[0:1]
        ds_read_b32 v2, v0
        s_waitcnt 0xC07F
        +s_waitcnt vmcnt(0)
        v_add_f32 v3, v1, v2
    """,
    "the path with fewest later loads decides": """
        global_load_dword v1, v0, s[0:1]
        global_load_dword v2, v0, s[0:1]
        s_cbranch_scc0 join
        global_load_dword v3, v0, s[0:1]
        join:
        +s_waitcnt vmcnt(1)
        v_mov_b32 v4, v1
    """,
    "a load is used on the next turn": """
        again:
        +s_waitcnt vmcnt(1)
        v_mov_b32 v4, v1
        global_load_dword v1, v0, s[0:1]
        global_load_dword v2, v0, s[0:1]
        s_cbranch_scc0 again
    """,
    "a loop of stores waits for an earlier load on the way in": """
        global_load_dword v1, v0, s[0:1]
        +s_waitcnt vmcnt(0)
        again:
        v_add_u32 v2, v2, v1
        global_store_dword v0, v2, s[0:1]
        s_cbranch_scc0 again
    """,
    "a wait that is written in a loop is not repeated before it": """
        global_load_dword v1, v0, s[0:1]
        again:
        s_waitcnt vmcnt(0)
        global_store_dword v0, v1, s[0:1]
        s_cbranch_scc0 again
    """,
    "a load and its wait are skipped on the same test": """
        s_cmp_eq_u32 s4, 0
        s_cbranch_scc1 1f
        global_load_dword v1, v0, s[0:1]
        1:
        s_cmp_eq_u32 s4, 0
        s_cbranch_scc1 2f
        s_waitcnt vmcnt(0)
        2:
        v_mov_b32 v1, 0
    """,
    "a test of a register that has changed is another test": """
        s_cmp_eq_u32 s4, 0
        s_cbranch_scc1 1f
        global_load_dword v1, v0, s[0:1]
        1:
        s_sub_u32 s4, s4, 1
        s_cmp_eq_u32 s4, 0
        s_cbranch_scc1 2f
        s_waitcnt vmcnt(0)
        2:
        +s_waitcnt vmcnt(0)
        v_mov_b32 v1, 0
    """,
    "the opposite outcome of a test is followed": """
        s_cmp_eq_u32 s4, 0
        s_cbranch_scc1 1f
        global_load_dword v1, v0, s[0:1]
        1:
        s_cmp_eq_u32 s4, 0
        s_cbranch_scc0 2f
        s_waitcnt vmcnt(0)
        2:
        +s_waitcnt vmcnt(0)
        v_mov_b32 v1, 0
    """,
    "a long branch is followed": """
        global_load_dword v1, v0, s[0:1]
        s_getpc_b64 s[2:3]
        here:
        s_add_u32 s2, s2, (far-here)&4294967295
        s_addc_u32 s3, s3, (far-here)>>32
        s_setpc_b64 s[2:3]
        s_waitcnt vmcnt(0)
        far:
        +s_waitcnt vmcnt(0)
        v_mov_b32 v2, v1
    """,
    "a branch in words is followed": """
        global_load_dword v1, v0, s[0:1]
        s_cbranch_scc0 3
        v_mov_b32 v3, 0x1234
        s_waitcnt vmcnt(0)
        +s_waitcnt vmcnt(0)
        v_mov_b32 v2, v1
    """,
    "a subroutine within the code is followed there and back": """
        global_load_dword v1, v0, s[0:1]
        s_call_b64 s[4:5], routine
        +s_waitcnt lgkmcnt(0)
        v_mov_b32 v3, v2
        s_endpgm
        routine:
        +s_waitcnt vmcnt(0)
        ds_read_b32 v2, v1
        s_setpc_b64 s[4:5]
    """,
}

MEMORY = {
    "LDS is settled before a barrier, and global loads go on": """
        s_waitcnt vmcnt(0)
        global_load_dword v2, v0, s[0:1]
        ds_write_b32 v0, v1
        +s_waitcnt lgkmcnt(0)
        s_barrier
        ds_read_b32 v3, v0
        +s_waitcnt lgkmcnt(0)
        s_barrier
    """,
    "a write may cross a barrier that a wait and another barrier follow": """
        ds_write_b32 v0, v1
        s_barrier
        s_waitcnt lgkmcnt(0)
        s_barrier
        ds_read_b32 v3, v0
    """,
    "a wait after the last barrier is too late": """
        ds_write_b32 v0, v1
        +s_waitcnt lgkmcnt(0)
        s_barrier
        s_waitcnt lgkmcnt(0)
        ds_read_b32 v3, v0
    """,
    "a load to LDS lands before LDS is read": """
        global_load_lds_dword v[0:1], off
        global_load_dword v2, v[0:1], off
        +s_waitcnt vmcnt(1)
        ds_read_b32 v3, v0
    """,
    "a wait that is too loose lands nothing": """
        buffer_load_dword v0, s[0:3], 0 offen lds
        s_waitcnt vmcnt(1)
        +s_waitcnt vmcnt(0)
        s_barrier
        ds_read_b32 v3, v0
    """,
    "one buffer is read while the next is loaded": """
        global_load_lds_dword v[0:1], off
        again:
        s_waitcnt vmcnt(0) lgkmcnt(0)
        s_barrier
        global_load_lds_dword v[0:1], off
        ds_read_b32 v3, v0
        s_cbranch_scc0 again
    """,
    "what was written to LDS is read while a pipeline fills": """
        ds_write_b32 v0, v4
        s_waitcnt lgkmcnt(0)
        s_barrier
        global_load_lds_dword v[0:1], off
        ds_read_b32 v3, v0
        s_waitcnt lgkmcnt(0)
        s_barrier
        s_waitcnt vmcnt(0)
        ds_read_b32 v4, v0
    """,
    "a read before a pipeline has filled can only be of what it loads": """
        global_load_lds_dword v[0:1], off
        +s_waitcnt vmcnt(0)
        ds_read_b32 v3, v0
        s_waitcnt vmcnt(0)
        ds_read_b32 v4, v0
    """,
    "a label below a jump does not start a pipeline anew": """
        global_load_lds_dword v[0:1], off
        global_load_lds_dword v[0:1], off
        s_waitcnt vmcnt(1)
        s_cbranch_scc0 other
        s_branch both
        other:
        v_mov_b32 v2, 0
        both:
        ds_read_b32 v3, v0
        s_waitcnt vmcnt(0)
        ds_read_b32 v4, v0
    """,
    "a loop that never waits for its loads to LDS is not a pipeline": """
        global_load_lds_dword v[0:1], off
        s_waitcnt vmcnt(0)
        again:
        global_load_lds_dword v[0:1], off
        +s_waitcnt vmcnt(0)
        ds_read_b32 v3, v0
        s_cbranch_scc0 again
        s_waitcnt vmcnt(0)
        ds_read_b32 v3, v0
    """,
    "a second round of loads to LDS needs its own wait": """
        global_load_lds_dword v[0:1], off
        s_waitcnt vmcnt(0)
        ds_read_b32 v3, v0
        global_load_lds_dword v[0:1], off
        +s_waitcnt vmcnt(0)
        ds_read_b32 v4, v0
    """,
    "a write-back ends before the release, and the acquire before the invalidation": """
        s_waitcnt lgkmcnt(0)
        global_store_dword v0, v1, s[0:1]
        buffer_wbl2 sc1
        +s_waitcnt vmcnt(0)
        global_atomic_add v0, v1, s[2:3]
        +s_waitcnt vmcnt(0)
        buffer_inv sc1
    """,
    "an atomic may be a release where nothing says otherwise": """
        global_store_dword v0, v1, s[0:1]
        +s_waitcnt vmcnt(0)
        global_atomic_add v0, v1, s[2:3]
        global_atomic_add v0, v1, s[4:5]
    """,
    "an author's own waits say otherwise": """
        s_waitcnt lgkmcnt(0)
        global_store_dword v0, v1, s[0:1]
        global_atomic_add v0, v1, s[2:3]
    """,
    "a function waits as it starts and before it returns, and a call need not": """
        .type f,@function
        f:
        +s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
        global_load_dword v2, v[0:1], off
        s_swappc_b64 s[30:31], s[4:5]
        global_store_dword v[0:1], v2, off
        +s_waitcnt vmcnt(0)
        s_setpc_b64 s[30:31]
    """,
}

RDNA = {
    "stores have a counter of their own": """
        global_load_b32 v1, v0, s[0:1]
        global_store_b32 v0, v9, s[0:1]
        +s_waitcnt vmcnt(0)
        v_mov_b32 v3, v1
        +s_waitcnt_vscnt null, 0
        s_barrier
        buffer_gl0_inv
    """,
    "each spelling of a wait is understood": """
        global_load_b32 v1, v0, s[0:1]
        ds_load_b32 v2, v0
        s_waitcnt_vmcnt null, 0
        s_waitcnt 0xFC07
        v_add_f32 v3, v1, v2
    """,
    "a wait goes before a clause, not into it": """
        ds_load_b32 v5, v0
        +s_waitcnt lgkmcnt(0)
        s_clause 1
        global_load_b32 v1, v0, s[0:1]
        global_load_b32 v2, v5, s[0:1]
    """,
    "GDS reads its data late": """
        ds_store_b32 v0, v1 gds
        v_mov_b32 v2, v1
        +s_waitcnt expcnt(0)
        v_mov_b32 v1, 0
    """,
}


@pytest.mark.parametrize("name", REGISTERS | MEMORY)
def test_the_loosest_wait_is_added(name):
    assert_repairs((REGISTERS | MEMORY)[name])


@pytest.mark.parametrize("name", RDNA)
def test_the_loosest_wait_is_added_on_rdna(name):
    assert_repairs(RDNA[name], "gfx1100")


@pytest.mark.parametrize(("target", "count"), [("gfx942", 14), ("gfx1100", 19)])
def test_a_count_is_cut_to_what_its_field_holds(target, count):
    reads = "".join(f"ds_read_b32 v{number}, v0\n" for number in range(1, 21))
    assert_repairs(f"{reads}+s_waitcnt lgkmcnt({count})\nv_mov_b32 v0, v1\n", target)


def test_a_split_work_group_waits_for_global_memory_at_a_barrier():
    kernel = "k:\ns_waitcnt lgkmcnt(0)\nglobal_store_dword v0, v1, s[0:1]\n{}s_barrier\ns_endpgm\n"
    descriptor = ".rodata\n.amdhsa_kernel k\n.amdhsa_tg_split {}\n.end_amdhsa_kernel\n"
    assert_repairs(kernel.format("") + descriptor.format(0))
    assert_repairs(kernel.format("+s_waitcnt vmcnt(0)\n") + descriptor.format(1))


def test_a_finding_names_the_load_and_the_cure():
    (finding,) = findings(lacking(REGISTERS["a load is used on the next turn"]), "gfx942")
    assert (finding.severity, finding.line, finding.related) == ("error", 2, [3])
    assert "reads v1, which the global_load_dword of line 3" in finding.message
    assert finding.notes == ("put `s_waitcnt vmcnt(1)` before it",)


def test_a_warning_does_not_hide_an_error():
    found = findings("ds_read_b32 v1, v0\ns_barrier\nv_mov_b32 v2, v1\n", "gfx942")
    assert [(finding.severity, finding.line) for finding in found] == [("warning", 2), ("error", 3)]


def test_a_raw_word_may_be_the_wait():
    (finding,) = findings("ds_read_b32 v1, v0\n.long 0xBF8CC07F\nv_mov_b32 v2, v1\n", "gfx942")
    assert finding.severity == "warning"
    assert "line 2" in finding.notes[-1]
