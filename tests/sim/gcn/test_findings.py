"""Each kind of mistake is blamed at its line, and the code that only looks like it is left alone."""

import numpy as np
import pytest

from asmgen import AssemblyError, KernelWarning, sim
from asmgen.sim.heap import Heap
from tests.sim.gcn.kernels import STORE_V2, assert_blames, assert_fault, run

pytestmark = pytest.mark.filterwarnings("error::asmgen.KernelWarning")

LANES = np.arange(64)

# Waits


@pytest.mark.parametrize("use", ["v_mov_b32 v4, v3", "v_mov_b32 v3, 0", "ds_read_b32 v3, v1"])
def test_a_load_holds_its_register_until_the_count_covers_it(use):
    body = f"""
    ds_write_b32 v1, v1
    global_load_dword v2, v1, s[4:5]
    global_load_dword v3, v1, s[4:5] ; related
    global_store_dword v1, v1, s[6:7]
    s_waitcnt vmcnt(COUNT)
    v_mov_b32 v4, v2
    {use} ; here"""
    run(body.replace("COUNT", "1"))
    assert_fault("missing-wait", body.replace("COUNT", "2"), match=r"vmcnt\(1\)")


def test_on_rdna_a_store_does_not_push_a_load_out_of_the_count():
    body = """
    global_load_b32 v2, v1, s[4:5] ; related
    global_store_b32 v1, v1, s[6:7]
    s_waitcnt vmcnt(1)
    v_mov_b32 v4, v2 ; here"""
    assert_fault("missing-wait", body, "gfx1100")


def test_scalar_loads_come_back_in_any_order():
    body = """
    s_load_dword s8, s[4:5], 0 ; related
    s_load_dword s9, s[4:5], 4
    s_waitcnt lgkmcnt(1)
    v_mov_b32 v2, s8 ; here"""
    assert_fault("missing-wait", body)


def test_waves_that_came_by_different_paths_each_keep_their_own_count():
    body = """
    global_load_dword v2, v1, s[4:5] ; related
    s_cmp_eq_u32 s2, 1
    s_cbranch_scc1 join
    global_load_dword v3, v1, s[4:5]
    join:
    s_waitcnt vmcnt(1)
    v_mov_b32 v4, v2 ; here"""
    run(body)
    assert_fault("missing-wait", body, grid=3, match="wave 0 of block 1 reads v2")


def test_a_hazard_counts_only_once_a_wave_takes_the_path_that_has_it():
    body = """
    s_cmp_eq_u32 s2, 1
    v_mov_b32 v2, v0 ; related
    s_cbranch_scc1 join
    s_nop 1
    join:
    v_mov_b32_dpp v2, v2 row_shr:1 ; here"""
    run(body)
    assert_fault("hazard", body, grid=2)
    run(body, grid=2, check=False)


FILL = """
    v_readfirstlane_b32 s8, v1
    s_nop 4
    s_mov_b32 m0, s8
    v_xor_b32 v3, PARTNER, v1
    global_load_lds_dword v1, s[4:5] ; related
    BETWEEN
    ds_read_b32 v2, v3 ; here
"""


@pytest.mark.parametrize(
    ("partner", "right", "wrong"),
    [
        (4, "s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)"),
        (256, "s_waitcnt vmcnt(0)\ns_barrier", "s_barrier\ns_waitcnt vmcnt(0)"),
    ],
)
def test_a_load_into_lds_is_pending_until_its_wave_has_waited(partner, right, wrong):
    body = FILL.replace("PARTNER", str(partner)) + STORE_V2
    out = run(body.replace("BETWEEN", right), block=128)
    np.testing.assert_array_equal(out[:128], np.arange(128) ^ partner // 4)
    assert_fault("race", body.replace("BETWEEN", wrong), block=128, match="s_waitcnt vmcnt")


def test_a_waves_loads_into_lds_land_in_order():
    fills = "global_load_lds_dword v1, s[6:7]\nglobal_load_lds_dword v1, s[4:5]"
    body = f"s_mov_b32 m0, 0\ns_nop 0\n{fills}\ns_waitcnt 0\nds_read_b32 v2, v1\n{STORE_V2}"
    np.testing.assert_array_equal(run(body)[:64], LANES)


# Barriers


def test_a_barrier_does_not_complete_a_write_to_lds():
    body = f"""
    v_xor_b32 v3, 256, v1
    ds_write_b32 v1, v0 ; related
    s_barrier
    AFTER
    ds_read_b32 v2, v3 ; here
    {STORE_V2}"""
    assert run(body.replace("AFTER", "s_waitcnt lgkmcnt(0)\ns_barrier"), block=128)[1] == 65
    assert_fault(
        "race", body.replace("AFTER", "s_waitcnt lgkmcnt(0)"), block=128, match="s_barrier waits for no"
    )


def test_on_rdna_a_barrier_does_not_complete_a_global_store_either():
    body = """
    v_xor_b32 v3, 128, v1
    global_store_dword v1, v0, s[6:7] ; related
    WAIT
    s_barrier
    global_load_dword v2, v3, s[6:7] ; here"""
    run(body.replace("WAIT", ""), "gfx942", block=128)
    run(body.replace("WAIT", "s_waitcnt_vscnt null, 0"), "gfx1100")
    assert_fault("race", body.replace("WAIT", ""), "gfx1100", match="vscnt")


STAGGERED = """
    v_readfirstlane_b32 s8, v0
    s_cmp_eq_u32 s8, 0
    s_cbranch_scc1 work
    s_barrier ; here
    work:
    s_barrier ; related
"""


def test_waves_may_meet_at_different_barriers_if_they_make_up_for_it():
    run(STAGGERED + "s_cbranch_scc0 done\ns_barrier\ndone:", block=128)
    with pytest.warns(KernelWarning) as caught:
        run(STAGGERED, block=128)
    assert_blames("barrier", STAGGERED, caught[0].message.diagnostics[0])


def test_a_barrier_does_not_wait_for_waves_that_have_ended():
    body = (
        "v_cmpx_gt_u32 vcc, 64, v0\ns_cbranch_execz done\ns_barrier\nv_mov_b32 v2, 7\n" + STORE_V2 + "\ndone:"
    )
    assert run(body, block=192).sum() == 7 * 64


def test_a_wave_that_polls_for_one_at_a_barrier_hangs():
    body = """
    v_readfirstlane_b32 s8, v0
    s_cmp_eq_u32 s8, 0
    s_cbranch_scc1 meet
    v_mov_b32 v3, 0
    again:
    global_load_dword v2, v3, s[6:7] sc1 ; here
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc, 0, v2
    s_cbranch_vccnz again
    meet:
    s_barrier ; related"""
    assert_fault("deadlock", body, block=128, match="polls byte 0 of the array out")


def test_an_endless_count_meets_the_step_budget():
    with sim.step_budget(500):
        assert_fault("step-budget", "s_mov_b32 s8, 0\nagain:\ns_add_u32 s8, s8, 1\ns_branch again ; here")


# Races


def test_the_lanes_of_a_wave_are_in_step_but_two_waves_are_not():
    body = f"""
    ds_write_b32 v1, v0 ; related
    v_xor_b32 v3, PARTNER, v1
    ds_read_b32 v2, v3 ; here
    {STORE_V2}"""
    np.testing.assert_array_equal(run(body.replace("PARTNER", "128"))[:64], LANES ^ 32)
    assert_fault("race", body.replace("PARTNER", "128"), "gfx1100")


def test_groups_that_write_different_values_to_one_place_race():
    assert_fault("race", "v_mov_b32 v2, s2\nglobal_store_dword v1, v2, s[6:7] ; here", grid=2)


# Undefined values


@pytest.mark.parametrize(
    "body",
    [
        "v_and_b32 v2, 0xffff, v9\nv_lshrrev_b32 v2, 16, v2",
        "s_mov_b64 vcc, -1\nv_cndmask_b32 v2, v9, v0, vcc",
        "v_mov_b32 v8, 0\nv_mad_u64_u32 v[2:3], vcc, v0, 3, v[8:9]",
        "global_load_short_d16 v2, v1, s[4:5]\ns_waitcnt 0\nv_lshlrev_b32 v2, 16, v2",
        "s_mov_b64 exec, 3\nv_mov_b32 v2, 1\ns_mov_b64 exec, 1",
        "ds_write2_b32 v1, v0, v9 offset1:64\nds_read_b32 v2, v1",
    ],
)
def test_undefined_bits_that_are_dropped_are_no_finding(body):
    run(f"{body}\n{STORE_V2}")


@pytest.mark.parametrize(
    "body",
    [
        "v_add_u32 v3, v9, v0 ; here\nv_lshlrev_b32 v2, 1, v3",
        "s_mov_b64 exec, 3\nv_mov_b32 v9, 1\ns_mov_b64 exec, 7\nv_mov_b32 v2, v9 ; here",
        "ds_write_b32 v1, v9 ; here\nds_read_b32 v2, v1",
        "v_mov_b32 v2, s3 ; here",
    ],
)
def test_a_stored_value_that_nothing_wrote_is_blamed_where_it_was_first_used(body):
    body += f"\n{STORE_V2} ; related"
    with pytest.warns(KernelWarning) as caught:
        run(body)
    assert_blames("uninitialized", body, caught[0].message.diagnostics[0])


@pytest.mark.parametrize(
    "body",
    [
        "global_load_dword v2, v9, s[4:5] ; here",
        "s_cmp_lt_i32 s9, 0 ; here\ns_cbranch_scc1 done ; related\ndone:",
        "s_and_saveexec_b64 s[8:9], vcc ; here",
        "ds_read_b32 v2, v1 ; here",
    ],
)
def test_an_undefined_address_or_branch_or_word_of_lds_is_an_error(body):
    assert_fault("uninitialized", body)


# The rest


@pytest.mark.parametrize(
    ("code", "body", "match"),
    [
        ("out-of-bounds", "global_load_dword v2, v1, s[4:5] offset:3844 ; here", "4096 of the array inp"),
        (
            "out-of-bounds",
            "ds_write_b64 v1, v[0:1] offset:3840 ; here",
            "thread 63 .* of LDS, which has 4096",
        ),
        ("misaligned", "global_atomic_add v1, v0, s[6:7] offset:2 ; here", "multiple of 4"),
        ("misaligned", "s_load_dword s8, s[4:5], 2 ; here", "two low bits"),
        ("read-only", "v_mov_b32 v2, 0\nglobal_store_dword v2, v2, s[0:1] ; here", "arguments"),
        ("trap", "s_trap 2 ; here", "s_trap"),
        ("bad-call", "s_setpc_b64 s[4:5] ; here", "no instruction"),
        ("unsupported", "s_setvskip 0, 0 ; here", "s_setvskip"),
        ("unsupported", ".long 0xbf800000 ; here", "raw word"),
    ],
)
def test_a_fault_names_its_cause(code, body, match):
    assert_fault(code, body, match=match)


def test_a_negative_offset_from_a_scalar_base_is_said_to_have_no_sign():
    body = "v_add_u32 v2, -4, v1\nglobal_load_dword v2, v2, s[4:5] offset:4 ; here"
    assert_fault("out-of-bounds", body, match="(?s)in no array.*has no sign")


def test_an_address_that_is_4_gib_too_high_is_in_no_other_array():
    heap = Heap()
    addresses = np.array([heap.allocate(1 << 16)[0] for _ in range(40)])
    assert (heap.extents.locate(addresses + (1 << 32), 4) < 0).all()


def test_a_lane_past_the_end_of_its_work_group_has_no_id():
    body = "s_mov_b64 exec, -1\nv_lshlrev_b32 v1, 2, v0 ; here\nglobal_store_dword v1, v1, s[6:7]"
    assert (run(body, block=64)[:64] == 4 * LANES).all()
    assert_fault("uninitialized", body, block=40, match="past the work-group's end, v0, in thread 40")


def test_a_load_may_run_past_the_arguments_if_nothing_comes_of_it():
    body = """
    s_load_dwordx8 s[8:15], s[0:1], 0 ; here
    s_waitcnt 0
    s_cmp_eq_u32 WORD, 0
    s_cbranch_scc0 end
    end:"""
    run(body.replace("WORD", "s11"))
    assert_fault("uninitialized", body.replace("WORD", "s12"), match="past the 16 bytes of arguments")


def test_a_product_defines_its_result_in_the_lanes_that_are_off():
    body = f"""
    v_mov_b32 v8, 1.0
    s_mov_b64 exec, 15
    s_nop 4
    v_mfma_f32_16x16x4_f32 v[2:5], v8, v8, 0
    s_nop 10
    s_mov_b64 exec, -1
    {STORE_V2}"""
    assert (run(body)[:64].view(np.float32) == 4).all()


def test_what_is_not_simulated_does_no_harm_until_it_is_reached():
    run("s_branch done\ns_setvskip 0, 0\ndone:")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (".uleb128 300", "does not lay out"),
        (".fill . - k, 4", "does not lay out"),
        (".zero 1 << 40", "limit of 256 MB"),
    ],
)
def test_data_that_is_not_laid_out_is_refused_at_once(data, words):
    with pytest.raises(AssemblyError, match=words):
        run("", data=data)
