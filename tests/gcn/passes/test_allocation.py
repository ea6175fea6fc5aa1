import re

import pytest

import asmgen
from asmgen import AllocationError, gcn
from asmgen.core.errors import SourceError, UsageError
from asmgen.gcn.passes import Limits, Usage, allocate_statements, schedule_and_allocate
from tests.gcn.passes.interpreter import agree, run

STORE = "global_store_dword v0, {}, s[0:1] offset:{}"


def allocated(text, target="gfx942", **limits):
    return allocate_statements(gcn.parse(f"{text}\ns_endpgm\n", target).statements, target, Limits(**limits))


def lines(result):
    return [str(statement) for statement in result.statements if str(statement)][:-1]


def checked(text, **limits):
    """The allocation of `text`, which the interpreter has compared with it."""
    result = allocated(text, **limits)
    before = run(f"{text}\ns_endpgm")
    assert any((words >= 0).any() for words in before.values())
    assert agree(before, run("".join(statement.text for statement in result.statements)))
    return result


def register(result, comment):
    """The first operand of the instruction with this comment."""
    return next(s.operands[0].text for s in result.statements if str(s).endswith(f"; {comment}"))


def many(vgprs, agprs=0):
    """Code that has so many values live at once, besides v0."""
    names = [f"%v{n}" for n in range(vgprs)] + [f"%a{n}" for n in range(agprs)]
    loads = [f"global_load_dword {name}, v0, s[0:1]" for name in names]
    return "\n".join(loads + [STORE.format(name, 0) for name in names])


def test_a_write_under_a_narrowed_exec_keeps_the_old_value_of_the_other_lanes():
    result = checked(f"""
        v_mov_b32 %vx, 1 ; old
        v_add_u32 %vt, 9, v0 ; between
        v_cmp_gt_u32 vcc, 64, %vt
        s_and_saveexec_b64 %ss[0:1], vcc
        v_mov_b32 %vx, 2
        s_mov_b64 exec, %ss[0:1]
        {STORE.format("%vx", 0)}""")
    assert register(result, "old") != register(result, "between")


def test_the_arms_of_a_divergent_if_share_registers_between_their_lanes():
    result = checked(f"""
        v_add_u32 %vy, 3, v0
        v_cmp_gt_u32 vcc, 64, v0
        s_and_saveexec_b64 %ss[0:1], vcc
        v_add_u32 %vt, 5, v0
        v_add_u32 %vr, %vt, %vt
        s_andn2_b64 exec, %ss[0:1], exec
        v_sub_u32 %vr, %vy, v0
        s_mov_b64 exec, %ss[0:1]
        {STORE.format("%vr", 0)}""")
    assert result.usage.vgprs == 2


def test_a_value_that_another_lane_will_read_is_kept_in_its_inactive_lanes():
    result = checked(f"""
        v_add_u32 %vy, 3, v0 ; read
        v_cmp_gt_u32 vcc, 64, v0
        s_and_saveexec_b64 %ss[0:1], vcc
        v_add_u32 %vt, 5, v0 ; other
        {STORE.format("%vt", 0)}
        s_andn2_b64 exec, %ss[0:1], exec
        v_readlane_b32 %sl, %vy, 2
        v_mov_b32 %vr, %sl
        {STORE.format("%vr", 16)}""")
    assert register(result, "read") != register(result, "other")


def test_a_value_that_leaves_a_divergent_loop_survives_the_rounds_of_other_lanes():
    checked(f"""
        v_and_b32 %vn, 12, v0
        s_mov_b64 %ss[0:1], exec
        .Ltop:
        s_or_saveexec_b64 %sw[0:1], -1
        v_mov_b32 %vt, 7
        s_mov_b64 exec, %sw[0:1]
        v_add_u32 %vlast, %vt, %vn
        v_cmp_ne_u32 vcc, 0, %vn
        v_sub_u32 %vn, %vn, 4
        s_and_b64 exec, exec, vcc
        s_cbranch_execnz .Ltop
        s_mov_b64 exec, %ss[0:1]
        {STORE.format("%vlast", 0)}""")


def test_the_temporaries_of_a_loop_under_a_narrowed_exec_are_not_live_around_it():
    steps = [f"v_add_u32 %v{n}, 1, %v{n - 1}\nds_swizzle_b32 %v{n + 1}, %v{n}" for n in range(1, 40, 2)]
    body = "\n".join(["v_mov_b32 %v0, 1", *steps, STORE.format("%v40", 0)])
    head = "v_cmpx_gt_u32 vcc, 128, v0\ns_mov_b32 %sn, 2\n.Ltop:"
    tail = "s_sub_u32 %sn, %sn, 1\ns_cmp_lg_u32 %sn, 0\ns_cbranch_scc1 .Ltop"
    assert checked(f"{head}\n{body}\n{tail}").usage.vgprs == 2


def test_the_temporaries_of_a_loop_with_an_if_in_it_are_not_live_around_it():
    steps = "\n".join(f"v_add_u32 %v{n + 1}, 1, %v{n}" for n in range(20))
    skip = "v_cmp_gt_u32 vcc, 64, v0\ns_and_saveexec_b64 %sw[0:1], vcc\ns_or_b64 exec, exec, %sw[0:1]"
    head = f"s_mov_b32 %sn, 2\n.Ltop:\nv_mov_b32 %v0, 1\n{steps}\n{skip}"
    sums = "\n".join(f"v_add_u32 %v20, %v20, %v{n}" for n in range(20))
    again = "\n".join(f"v_add_u32 %vb{n}, {n}, %v20" for n in range(20))
    stores = "\n".join(STORE.format(f"%vb{n}", 0) for n in range(20))
    tail = "s_sub_u32 %sn, %sn, 1\ns_cmp_lg_u32 %sn, 0\ns_cbranch_scc1 .Ltop"
    text = "\n".join([head, sums, again, skip.replace("%sw", "%su"), stores, tail])
    assert checked(text).usage.vgprs == 22


def test_masks_that_are_too_tangled_to_follow_are_still_safe():
    compares = [f"v_and_b32 %vb{n}, {4 << n % 6}, v0\nv_cmp_eq_u32 %sc{n}[0:1], 0, %vb{n}" for n in range(12)]
    narrow = """s_and_saveexec_b64 %sm{0}[0:1], %sc{0}[0:1]
        v_add_u32 %vx, {0}, %vx
        s_xor_b64 %sd{0}[0:1], exec, %sm{0}[0:1]"""
    arms = [f"{narrow.format(n)}\ns_mov_b64 exec, %sm{n}[0:1]" for n in range(12)]
    again = [
        f"s_xor_b64 exec, %sc{n}[0:1], %sd{(n + 1) % 12}[0:1]\nv_add_u32 %vx, %vx, v0" for n in range(12)
    ]
    checked(
        "\n".join(
            ["v_mov_b32 %vx, 0", *compares, *arms, *again, "s_mov_b64 exec, -1", STORE.format("%vx", 0)]
        )
    )


def test_moves_that_build_a_tuple_vanish_even_if_their_sources_live_on():
    result = checked(f"""
        v_add_u32 %vx, 1, v0
        v_add_u32 %vy, 2, v0
        v_mov_b32 %vt[0], %vx
        v_mov_b32 %vt[1], %vy ; said of the move
        global_store_dwordx2 v0, %vt[0:1], s[0:1]
        {STORE.format("%vx", 16)}""")
    assert lines(result) == [
        "v_add_u32 v2, 1, v0",
        "v_add_u32 v3, 2, v0",
        "; said of the move",
        "global_store_dwordx2 v0, v[2:3], s[0:1]",
        STORE.format("v2", 16),
    ]
    assert [statement.line for statement in result.statements[1:3]] == [2, 3]


def test_a_copy_stays_if_either_end_changes_while_the_other_is_live():
    text = f"v_mov_b32 %vx, v0\nv_add_u32 %vx, 1, %vx\n{STORE.format('%vx', 0)}"
    assert lines(checked(text))[0] == "v_mov_b32 v1, v0"
    assert lines(checked(f"v_mov_b32 %vx, v0\n{STORE.format('%vx', 0)}")) == [STORE.format("v0", 0)]


def test_a_move_that_changes_its_source_or_names_only_hardware_registers_stays():
    text = """v_mov_b32_dpp %vx, v0 row_shr:1 bound_ctrl:1
        v_mov_b32_sdwa %vy, %vx src0_sel:BYTE_1
        v_mov_b32 v0, v0"""
    assert len(lines(allocated(text))) == 3


def test_the_dead_elements_of_a_tuple_are_free():
    result = checked(
        f"""
        global_load_dwordx4 %vt[0:3], v0, s[0:1]
        v_add_u32 %vx, %vt[0], %vt[1]
        v_add_u32 %vy, %vt[2], %vx
        v_add_u32 %vz, %vy, %vx
        {STORE.format("%vz", 0)}
        {STORE.format("%vy", 16)}
        {STORE.format("%vt[3]", 32)}""",
        reserved="v1",
    )
    assert result.usage.vgprs == 6


def test_tuples_are_aligned_as_each_target_needs():
    text = """s_load_dwordx4 %sq[0:3], s[0:1], 0
        global_load_dwordx2 %vt[0:1], v0, %sq[2:3]
        global_store_dwordx2 v0, %vt[0:1], s[0:1]"""
    assert lines(allocated(text))[1] == "global_load_dwordx2 v[2:3], v0, s[6:7]"
    assert lines(allocated(text, "gfx1100"))[1] == "global_load_dwordx2 v[1:2], v0, s[6:7]"


def test_parts_of_a_tuple_that_no_place_can_align_are_named():
    text = "global_load_dwordx4 %vt[0:3], v0, s[0:1]\nglobal_store_dwordx2 v0, %vt[1:2], s[0:1]"
    with pytest.raises(AllocationError, match=r"<gcn>:2: .*%vt .*alignment"):
        allocated(text)


def test_an_accumulator_stays_in_place_if_it_is_dead_and_else_moves_clear():
    product = "v_mfma_f32_32x32x2_f32 %v{}[0:15], v0, v0, {}\n"
    chain = product.format(1, 0) + product.format(2, "%v1[0:15]") + STORE.format("%v2[3]", 0)
    assert checked(chain).usage.vgprs == 18
    assert checked(f"{chain}\n{STORE.format('%v1[15]', 16)}").usage.vgprs == 34


def test_the_halves_of_a_dual_issue_get_different_banks():
    loads = "\n".join(f"global_load_b32 %v{n}, v0, s[0:1]" for n in range(1, 9))
    pairs = [
        f"v_dual_add_f32 %vx{n}, %v1, %v{n} :: v_dual_mul_f32 %vy{n}, %v{n + 1}, %v8" for n in range(2, 7)
    ]
    stores = [STORE.format(f"%v{name}{n}", 0) for name in "xy" for n in range(2, 7)]
    result = allocated("\n".join([loads, *pairs, *stores]), "gfx1100")
    assert gcn.parse("\n".join(lines(result)), "gfx1100").assemble().image


def test_a_half_that_is_written_once_is_not_live_around_its_loop():
    steps = [f"v_add_f16 %v{n}.l, %v{n - 1}.l, %v{n - 1}.l" for n in range(1, 30)]
    text = "\n".join([".Ltop:", "v_mov_b32 %v0, 1", *steps, STORE.format("%v29", 0), "s_cbranch_scc1 .Ltop"])
    assert allocated(text, "gfx1100").usage.vgprs == 2


def test_pinned_registers_are_shared_only_while_they_are_dead():
    result = checked(f"""
        v_add_u32 %vearly, 1, v0 ; early
        v_add_u32 v1, 2, %vearly
        v_add_u32 %vlate, 3, v0 ; late
        v_add_u32 %vlate, v1, %vlate
        {STORE.format("%vlate", 0)}""")
    assert (register(result, "early"), register(result, "late")) == ("v1", "v2")


def test_a_pinned_register_that_breaks_the_occupancy_target_is_named():
    with pytest.raises(AllocationError, match=r"<gcn>:2: .*v64 is pinned here, and only 64 v registers"):
        allocated("v_mov_b32 %vx, 0\nv_mov_b32 v64, %vx", waves=8)


def test_a_fragment_keeps_what_it_leaves_in_hardware_registers():
    module = gcn.allocate(gcn.parse("v_mov_b32 v0, 1\nv_mov_b32 %vt, 2\nv_add_u32 v1, %vt, %vt", "gfx942"))
    assert module.instructions()[1].operands[0].text != "v0"


def test_a_register_in_flight_is_not_reused_if_the_occupancy_target_leaves_room():
    text = f"""
        global_load_dwordx4 %vt[0:3], v0, s[0:1]
        v_add_u32 %vx, 1, v0
        v_add_u32 %vy, 2, v0
        v_add_u32 %vy, %vx, %vy
        v_add_u32 %vy, %vt[0], %vy
        {STORE.format("%vy", 0)}"""

    def first_wait(**limits):
        repaired = gcn.repair(gcn.parse("\n".join(lines(checked(text, **limits))), "gfx942"))
        return [each.opcode for each in repaired.instructions()].index("s_waitcnt")

    assert (first_wait(), first_wait(waves=8)) == (2, 4)


@pytest.mark.parametrize(
    ("target", "waves", "most"),
    [("gfx942", 8, 64), ("gfx90a", 3, 168), ("gfx950", 1, 256), ("gfx1100", 16, 96)],
)
def test_an_occupancy_target_is_a_limit(target, waves, most):
    result = allocated(many(most - 1), target, waves=waves)
    assert (result.usage.vgprs, result.waves >= waves) == (most, True)
    with pytest.raises(AllocationError, match=f"{most + 1} v registers are live here, and only {most} can"):
        allocated(many(most), target, waves=waves)


def test_vgprs_and_agprs_share_the_occupancy_target():
    with pytest.raises(
        AllocationError, match="only 32 can be used with 8 waves on each SIMD, beside 30 AGPRs"
    ):
        allocated(many(32, agprs=30), waves=8)
    usage = allocated(many(32, agprs=30)).usage
    assert (usage, usage.accum_offset, usage.vector) == (Usage(33, 30, 2), 36, 66)


def test_too_much_pressure_is_reported_with_the_lines_that_made_each_value():
    text = """global_load_dwordx4 %vwide[0:3], v0, s[0:1]
        v_add_u32 %vone, 1, v0
        global_store_dwordx4 v0, %vwide[0:3], s[0:1]
        global_store_dword v0, %vone, s[0:1]"""
    with pytest.raises(AllocationError) as raised:
        allocated(text, vgprs=5)
    (diagnostic,) = raised.value.diagnostics
    assert (diagnostic.line, diagnostic.related) == (2, [1, 2])
    assert diagnostic.notes[:3] == ("4 from <gcn>:1: %vwide", "1 from the start: v0", "1 from <gcn>:2: %vone")


def test_a_copy_is_kept_if_joining_its_ends_would_not_fit():
    result = checked(
        """
        v_add_u32 %vx, 1, v0
        v_add_u32 v2, 2, v0
        v_add_u32 v3, 3, v0
        global_store_dwordx2 v0, v[2:3], s[0:1] offset:16
        v_mov_b32 %vt[0], %vx
        v_mov_b32 %vt[1], 4
        global_store_dwordx2 v0, %vt[0:1], s[0:1]""",
        vgprs=4,
    )
    assert "v_mov_b32 v2, v1" in lines(result)


def test_a_value_outlives_a_call_only_where_the_callee_is_known_to_spare_it():
    text = f"v_mov_b32 %vx, 1 ; kept\ns_swappc_b64 s[30:31], s[4:5]\n{STORE.format('%vx', 0)}"
    assert register(allocated(text, callee=Usage(vgprs=10, sgprs=32)), "kept") == "v10"
    with pytest.raises(AllocationError, match="callee"):
        allocated(text)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (".long 0x7e000280", "raw word"),
        ("s_movrels_b32 s0, s1", "m0 picks"),
        ("s_branch 3", "where this leads"),
        ("s_setpc_b64 s[0:1]", "where this leads"),
        ("v_add_u32 %vx, %vx", "operands"),
    ],
)
def test_code_whose_effects_are_unknown_is_refused_at_its_line(line, words):
    with pytest.raises(SourceError, match=f"<gcn>:2: .*{words}"):
        allocated(f"v_mov_b32 %vx, 0\n{line}")


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"waves": 0}, "from 1 up"),
        ({"waves": 9}, "at most 8"),
        ({"vgprs": "8"}, "whole"),
        ({"reserved": ["x"]}, "v7"),
    ],
)
def test_wrong_limits_are_named(limits, words):
    with pytest.raises(UsageError, match=words):
        allocated("v_mov_b32 %vx, 0", **limits)


def test_nothing_and_unreachable_code_are_allocated_too():
    assert schedule_and_allocate([], "gfx942") == ((), Usage(), 8)
    assert lines(allocated("s_endpgm\nv_add_u32 %vx, %vy, %vy"))[1] == "v_add_u32 v0, v0, v0"


KERNEL = """.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.macro load name
    global_load_dwordx4 %v\\name[0:3], v0, s[0:1]
.endm
.text
.globl k
.p2align 8
.type k,@function
k:
    load x
    load y
    v_mfma_f32_16x16x4_f32 %ad[0:3], %vx[0], %vy[1], 0
    global_store_dwordx4 v0, %ad[0:3], s[0:1]
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 1
    .amdhsa_next_free_sgpr 2
    .amdhsa_accum_offset 4
.end_amdhsa_kernel
"""


def test_a_module_gets_a_descriptor_that_covers_its_registers_and_assembles():
    module = gcn.repair(gcn.allocate(gcn.schedule(gcn.parse(KERNEL))))
    assert re.findall(r"amdhsa_(?:next_free_vgpr|accum_offset) (\d+)", str(module)) == ["12", "8"]
    assert [each for each in asmgen.check(module) if each.severity == "error"] == []
    assert module.assemble().image


def test_a_function_leaves_its_callers_registers_alone():
    text = "\n".join([".type f,@function\nf:", many(40), "s_setpc_b64 s[30:31]"])
    with pytest.raises(AllocationError, match="only 40 can be used by a function"):
        gcn.allocate(gcn.parse(text, "gfx942"))
