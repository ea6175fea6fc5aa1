import pytest

import asmgen
from asmgen import gcn
from asmgen.gcn import a, f16, f32, off, ops, s, u32, v
from tests.gcn.dsl.running import TARGETS, judged
from tests.gcn.syntax.judge import object_file


def test_calls_give_the_machine_code_of_the_assembly_that_they_spell():
    with gcn.Builder("gfx942", passes=False) as builder:
        again = gcn.label("again").place()
        ops.global_load_dwordx2(v[0], s[0:2], out=v[2:4], sc1=True, nt=False, offset=-16)
        ops.s_waitcnt(lgkmcnt=3, vmcnt=0)
        ops.v_mfma_f32_32x32x8_f16(v[2:4], v[4:6], a[0:16], out=a[0:16], blgp=1, cbsz=2)
        ops.v_add_f32_dpp(-v[1], abs(v[2]), out=v[1], bound_ctrl=True, row_mask=0xA, row_shr=1)
        ops.v_fma_f32(gcn.neg(0.5), -abs(s[3]), v[0], out=v[0], clamp=True, div=2)
        ops.v_add_u32_sdwa(gcn.sext(v[1]), v[2], out=v[3], src0_sel="BYTE_1")
        ops.v_add_co_u32(gcn.lit(1), v[2], out=(v[1], gcn.vcc))
        ops.v_fmac_f32(v[1], 1.25, v[3])
        ops.global_atomic_add(v[0:2], v[2], off, out=v[2], sc0=True)
        ops.s_getreg_b32("hwreg(HW_REG_MODE, 0, 4)", out=gcn.m0)
        gcn.raw(f"v_mov_b32 {v[7]}, {gcn.exec_hi}")
        ops.s_cbranch_execnz(again)
    written = """
        again: global_load_dwordx2 v[2:3], v0, s[0:1] offset:-16 sc1
        s_waitcnt vmcnt(0) lgkmcnt(3)
        v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[4:5], a[0:15] cbsz:2 blgp:1
        v_add_f32_dpp v1, -v1, |v2| row_shr:1 row_mask:0xa bound_ctrl:1
        v_fma_f32 v0, neg(0.5), -|s3|, v0 clamp div:2
        v_add_u32_sdwa v3, sext(v1), v2 src0_sel:BYTE_1
        v_add_co_u32 v1, vcc, lit(1), v2
        v_fmac_f32 v1, 0x3fa00000, v3
        global_atomic_add v2, v[0:1], v2, off sc0
        s_getreg_b32 m0, hwreg(HW_REG_MODE, 0, 4)
        v_mov_b32 v7, exec_hi
        s_cbranch_execnz again
    """
    assert object_file(str(builder)) == object_file(written)


def test_a_dual_issue_and_halves_of_registers_are_spelt_on_gfx1100():
    with gcn.Builder("gfx1100", passes=False) as builder:
        with gcn.dual():
            ops.v_dual_mov_b32(s[1], out=v[0])
            ops.v_dual_add_f32(v[2], v[3], out=v[1])
        ops.v_add_f16(v[1].h, v[2].l, out=v[0].h)
        ops.s_delay_alu(instid0="VALU_DEP_1", instskip="NEXT")
    written = """
        v_dual_mov_b32 v0, s1 :: v_dual_add_f32 v1, v2, v3
        v_add_f16 v0.h, v1.h, v2.l
        s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT)
    """
    assert object_file(str(builder), "gfx1100") == object_file(written, "gfx1100")


def test_a_result_has_the_file_size_and_type_that_its_form_gives():
    with gcn.Builder("gfx950"):
        x, wide = gcn.to_vgpr(1.0), gcn.var(f32, 0, count=4, file="a")
        results = [
            ops.v_cvt_f16_f32(x),
            ops.v_pk_add_f16(x, x),
            ops.v_cmp_lt_f32(x, 0),
            *ops.v_mad_i64_i32(x, x, 0),
            ops.v_readlane_b32(x, 0),
            ops.s_load_dwordx4(s[0:2], 0, out=gcn.u64),
            ops.v_mfma_f32_16x16x4_f32(x, x, wide),
            ops.v_mfma_f32_16x16x4_f32(x, x, [x, x, 0, 1]),
        ]
        assert ops.global_atomic_add([x, x], x, off) is None
    found = [f"{len(each)} {each.dtype} {each.file}" for each in results]
    assert (
        ", ".join(found)
        == "1 f16 v, 1 f16x2 v, 1 pred s, 1 s64 v, 1 pred s, 1 b32 s, 2 u64 s, 4 f32 a, 4 f32 v"
    )


def test_a_tuple_that_is_made_from_a_list_costs_no_moves():
    @gcn.kernel(block=64)
    def gather(x: gcn.Ptr[f32], out: gcn.Ptr[f32]):
        item = gcn.workitem_id.x
        parts = [(x + 64 * row)[item] * 2 for row in range(4)]
        ops.global_store_dwordx4(item * 16, parts, out.address)

    assert judged(gather.module("gfx942")).instructions("v_mov_b32", "s_mov_b32") == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_pinned_register_stays_where_it_is_and_the_descriptor_covers_it(target):
    @gcn.kernel
    def pinned(out: gcn.Ptr[f32], *, number: int):
        ops.v_cvt_f32_u32(gcn.workitem_id.x, out=v[number])
        out[0] = v[number].view(f32) + 1

    module = judged(pinned.module(target, number=200))
    assert "v_cvt_f32_u32 v200, v0" in str(module)
    assert module.assemble().resources["pinned"].registers >= 201
    assert module.signatures["pinned"].max_threads == (896 if target == "gfx1100" else 512)


def crowded(x: gcn.Ptr[f32]):
    item = gcn.workitem_id.x
    values = [(x + 4 * row + item * 160).load(4) for row in range(40)]
    gcn.schedule_fence()
    for row, value in enumerate(values):
        (x + 4 * row)[item] = value


@pytest.mark.parametrize("settings", [{"occupancy": 4}, {"block": 1024}, {"vgprs": 100}])
def test_a_kernel_that_would_not_fit_its_launch_is_refused_with_what_is_live(settings):
    assert gcn.kernel(occupancy=2)(crowded).module("gfx942").signatures["crowded"].max_threads == 512
    with pytest.raises(asmgen.AsmgenError, match=r"test_calls\.py"):
        gcn.kernel(**settings)(crowded).module("gfx942")


def test_the_scheduler_follows_a_pattern_and_leaves_a_kept_region_alone():
    def body(x: gcn.Ptr[f16], *, region):
        item, table = gcn.workitem_id.x, gcn.shared(f16, 1024)
        place, first = table + item * 4, (x + item * 4).load(4)
        sums = [gcn.var(f32, 0, count=4) for _ in range(2)]
        with region():
            for acc in sums:
                ops.v_mfma_f32_16x16x16_f16(first, first, acc, out=acc)
            later = [(place + 4 * step).load(4) for step in range(4)]
        x.cast(gcn.b32)[item] = [each.view(gcn.b32) for each in (*sums, *later)]

    def order(region):
        module = judged(gcn.kernel(block=64, occupancy=4)(body).module("gfx942", region=region))
        return "".join(
            each.opcode[0] for each in module.instructions("v_mfma_f32_16x16x16_f16", "ds_read_b64")
        )

    assert order(lambda: gcn.interleave(matrix=1, lds=2)) == "vddvdd"
    assert order(gcn.keep_order) == "vvdddd"


def test_an_explicit_descriptor_makes_a_kernel_of_exactly_what_was_written():
    fields = {"next_free_vgpr": 1, "next_free_sgpr": 2, "accum_offset": 4, "user_sgpr_kernarg_segment_ptr": 1}
    parameters = {"flag": u32, "out": gcn.Ptr[u32]}
    with gcn.Builder(
        "gfx90a:xnack-", "fill", passes=False, descriptor=fields, parameters=parameters
    ) as builder:
        ops.s_load_dwordx2(s[0:2], 8, out=s[0:2])
        ops.global_store_dword(v[0], v[0], s[0:2])
        ops.s_endpgm()
    module = builder.module()
    assert [each.opcode for each in module.instructions()] == [
        "s_load_dwordx2",
        "global_store_dword",
        "s_endpgm",
    ]
    assert [each.line for each in asmgen.check(module)] == [module.instructions()[1].line]
    assert gcn.parse(str(judged(gcn.repair(module)))).signatures == module.signatures
