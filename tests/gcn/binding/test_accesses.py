"""Which registers an instruction reads and writes."""

import random
import re
import subprocess

import pytest

from asmgen import gcn
from asmgen.core.errors import SourceError, UsageError
from asmgen.core.targets import as_target
from asmgen.gcn.binding import bind, bind_module, binder
from asmgen.gcn.operands import Register
from asmgen.spec import Mismatch, instruction_set
from tests.gcn.syntax.judge import llvm
from tools.sweep.gcn.drawing import Drawer


def bound(text, target="gfx942", wave=None):
    return bind(gcn.parse(text).instructions()[0], target, wave)


def names(cells):
    return " ".join(sorted(map(str, cells)))


@pytest.mark.parametrize(
    ("text", "target", "reads", "writes"),
    [
        ("v_mov_b32 v1, s2", "gfx942", "exec_hi exec_lo s2", "v1"),
        ("v_add_f64 v[0:1], -v[2:3], 1.0", "gfx942", "exec_hi exec_lo mode v2 v3", "v0 v1"),
        ("v_fmac_f32 v0, v1, v2", "gfx1100", "exec_lo mode v0 v1 v2", "v0"),
        ("v_add_co_u32 v0, v1, v2", "gfx90a", "exec_hi exec_lo v1 v2", "v0 vcc_hi vcc_lo"),
        ("v_add_co_ci_u32 v0, v1, v2", "gfx1100", "exec_lo v1 v2 vcc_lo", "v0 vcc_lo"),
        ("v_add_co_u32 v0, null, v1, v2", "gfx1100", "exec_lo v1 v2", "v0"),
        ("v_cmpx_eq_u32 v0, v1", "gfx942", "exec_hi exec_lo v0 v1", "exec_hi exec_lo vcc_hi vcc_lo"),
        ("v_cmpx_eq_u32 v0, v1", "gfx1100", "exec_lo v0 v1", "exec_lo"),
        ("v_cndmask_b32 v0, 0, v1", "gfx1100", "exec_lo v1 vcc_lo", "v0"),
        ("v_div_fmas_f32 v0, v1, v1, v1", "gfx942", "exec_hi exec_lo mode v1 vcc_hi vcc_lo", "v0"),
        ("v_readlane_b32 s0, v1, m0", "gfx942", "m0 v1", "s0"),
        ("v_swap_b32 v0, v1", "gfx1100", "exec_lo v0 v1", "v0 v1"),
        ("v_accvgpr_write_b32 a3, scc", "gfx942", "exec_hi exec_lo scc", "a3"),
        (
            "v_dual_mov_b32 v0, s1 :: v_dual_cndmask_b32 v1, v2, v3",
            "gfx1100",
            "exec_lo s1 v2 v3 vcc_lo",
            "v0 v1",
        ),
    ],
)
def test_implicit_and_tied_registers_are_counted(text, target, reads, writes):
    found = bound(text, target)
    assert (names(found.reads), names(found.writes), found.partial) == (reads, writes, frozenset())


def test_a_lane_mask_is_as_wide_as_the_wave():
    assert names(bound("v_cmp_eq_u32 v0, v1", "gfx1100", 64).writes) == "vcc_hi vcc_lo"
    with pytest.raises(UsageError, match="has 64 lanes, not 32"):
        binder("gfx942", 32)


@pytest.mark.parametrize(
    ("text", "target", "is_partial"),
    [
        ("v_mov_b32 v0, v1 row_shr:1", "gfx942", True),
        ("v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0", "gfx942", False),
        ("v_mov_b32 v0, v1 row_bcast:15 row_mask:0xa bound_ctrl:1", "gfx942", True),
        ("v_mov_b32 v0, v1 dpp8:[7,6,5,4,3,2,1,0]", "gfx1100", False),
        ("v_mov_b32 v0, v1 dst_sel:BYTE_1", "gfx942", True),
        ("v_mov_b32 v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PAD", "gfx942", False),
        ("v_mov_b32 v0, v1 src0_sel:BYTE_1", "gfx942", False),
        ("v_add_f16 v0, v1, v2", "gfx942", False),
        ("v_fma_f16 v0, v1, v2, v3", "gfx942", True),
        ("v_add_f16 v0, v1, v2", "gfx1100", True),
        ("v_fmac_f16 v0.h, v1.l, v2.l", "gfx1100", True),
        ("v_fma_mixhi_f16 v0, v1, v2, v3", "gfx942", True),
        ("v_cvt_pk_fp8_f32 v0, v1, v2", "gfx942", True),
        ("v_writelane_b32 v0, s1, 3", "gfx942", True),
    ],
)
def test_a_write_is_partial_where_old_bits_may_outlive_it(text, target, is_partial):
    assert names(bound(text, target).partial) == ("v0" if is_partial else "")


@pytest.mark.parametrize("name", ["gfx950", "gfx1100"])
def test_a_result_that_llvm_ties_to_a_source_is_read_or_partial(name):
    target, isa, rng = as_target(name), instruction_set("gcn"), random.Random(1)
    drawer, bindings = Drawer(rng, binder(target), isa), {}
    for mnemonic in isa.mnemonics:
        if re.search(r"^v_.*(mac|dot\dc|swap|lane|cvt_.*(fp8|fp4)|mix|_add_)", mnemonic):
            try:
                found = binder(target).bind(drawn) if (drawn := drawer.draw(mnemonic)) else None
            except Mismatch:
                continue
            if found and not found.second and not found.is_a("dpp") and not found.is_a("sdwa"):
                bindings[str(drawn)] = found
    command = [llvm().assembler, "-triple=amdgcn-amd-amdhsa", f"-mcpu={name}", "-show-inst"]
    tied = []
    shown = subprocess.run(
        command, input="\n s_nop 0\n".join(bindings), capture_output=True, text=True
    ).stdout
    for (text, found), listing in zip(bindings.items(), re.split(r"\ts_nop 0", shown), strict=True):
        result = found.operands[0].value
        registers = re.findall(r"Reg:(\w+)", listing)
        written = sum(
            isinstance(o.value, Register) and o.cells == found.operands[0].cells for o in found.operands
        )
        if registers and isinstance(result, Register) and written == 1 < registers.count(registers[0]):
            tied.append(text)
            assert set(found.operands[0].cells) <= found.reads | found.partial, text
    assert len(tied) >= 5


def test_virtual_registers_bind_and_leave_their_placement_to_the_allocator():
    found = bound("v_mad_u64_u32 %v1[1:2], %s_carry[0:1], %v2, %s3[5], %v1[3:4]")
    assert names(found.writes) == "%s_carry[0] %s_carry[1] %v1[1] %v1[2]"
    assert [operand.alignment for operand in found.operands] == [2, 2, 1, 1, 2]
    with pytest.raises(Mismatch, match="can read 1 scalar value"):
        bound("v_add_f32 %v0, %s1, %s2")


def test_a_virtual_register_is_limited_only_if_no_encoding_reaches_them_all():
    assert bound("v_add_f16 %v0.h, %v1.l, %v2.l", "gfx1100").operands[0].limit is None
    assert bound("v_add_f16_e32 %v0.h, %v1.l, %v2.l", "gfx1100").operands[0].limit == 128


def test_overlaps_and_banks_are_reported_for_virtual_registers():
    apart = bound("v_mad_u64_u32 %v0[0:1], null, %v1, %s2, %v3[0:1]", "gfx1100").apart
    assert [(result.name, source.name) for result, source in apart] == [("vdst", "src0"), ("vdst", "src2")]
    banks = bound("v_dual_mul_f32 %v0, %v1, %v2 :: v_dual_mov_b32 %v3, %v4", "gfx1100").banks
    assert [(str(a.value), str(b.value), n) for a, b, n in banks] == [("%v0", "%v3", 2), ("%v1", "%v4", 4)]


def test_an_alias_and_a_suffix_leave_the_name_as_it_is():
    assert bound("v_add_nc_u32_e64 v0, v1, v2", "gfx1100").name == bound("v_add_u32 v0, v1, v2").name


def test_a_module_binds_with_its_symbols_and_names_each_line_that_does_not():
    module = gcn.parse(".set acc, 4\nv_mov_b32 v[acc+1], 0\nv_mov_b32 s0, 0\n", "gfx942")
    assert [names(each.writes) for each in bind_module(module, strict=False).values()] == ["v5"]
    with pytest.raises(SourceError) as raised:
        bind_module(module)
    assert raised.value.line == 3
