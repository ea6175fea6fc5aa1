"""What scalar, control and memory instructions touch. The sweep judges only how they are spelt."""

import random
import re

import pytest

from asmgen import gcn
from asmgen.gcn.binding import bind_module, binder
from asmgen.spec import instruction_set
from tests.gcn.syntax.judge import run_llvm_mc
from tools.sweep.gcn.drawing import Drawer


def bound(text, target):
    (only,) = bind_module(gcn.parse(text, target)).values()
    return only


def names(cells):
    return " ".join(sorted(map(str, cells)))


def aliases(target):
    """A text and its binding for each alias that `target` has, outside the vector ALU."""
    isa = instruction_set("gcn")
    drawer = Drawer(random.Random(0), binder(target), isa)
    drawn = [
        drawer.draw(form.name) for form in isa if form.alias_of and not re.match("v_(?!s?mfma)", form.name)
    ]
    return [(str(each), binder(target).bind(each)) for each in drawn if each]


@pytest.mark.parametrize(
    ("target", "text", "reads", "writes", "partial"),
    [
        ("gfx942", "s_addc_u32 s0, s1, 4", "s1 scc", "s0 scc", ""),
        ("gfx942", "s_mul_i32 s0, s1, s2", "s1 s2", "s0", ""),
        ("gfx942", "s_cmov_b32 s0, s1", "s1 scc", "s0", "s0"),
        ("gfx942", "s_addk_i32 s0, 4", "s0", "s0 scc", ""),
        ("gfx1100", "s_and_not1_saveexec_b32 s0, s1", "exec_lo s1", "exec_lo s0 scc", ""),
        ("gfx1100", "s_or_saveexec_b64 s[0:1], -1", "exec_hi exec_lo", "exec_hi exec_lo s0 s1 scc", ""),
        ("gfx1100", "s_cbranch_vccz 4", "vcc_lo", "", ""),
        ("gfx942", "ds_read_u16_d16_hi v0, v1", "exec_hi exec_lo v1", "v0", "v0"),
        ("gfx1100", "ds_add_u32 v0, v1 gds", "exec_lo m0 v0 v1", "", ""),
        ("gfx942", "global_load_lds_dword v0, s[0:1]", "exec_hi exec_lo m0 s0 s1 v0", "", ""),
        ("gfx1100", "buffer_atomic_add_u32 v0, off, s[0:3], 0", "exec_lo s0 s1 s2 s3 v0", "", ""),
        ("gfx1100", "buffer_atomic_add_u32 v0, off, s[0:3], 0 glc", "exec_lo s0 s1 s2 s3 v0", "v0", ""),
    ],
)
def test_the_registers_that_no_operand_shows_are_known(target, text, reads, writes, partial):
    found = bound(text, target)
    assert [names(found.reads), names(found.writes), names(found.partial)] == [reads, writes, partial]


@pytest.mark.parametrize(
    ("target", "text", "queues"),
    [
        ("gfx942", "global_store_dword v0, v1, s[0:1]", {"vmcnt": "vector_memory"}),
        ("gfx1100", "global_store_b32 v0, v1, s[0:1]", {"vscnt": "vector_memory"}),
        ("gfx1100", "global_atomic_add_u32 v0, v1, s[0:1]", {"vscnt": "vector_memory"}),
        ("gfx1100", "global_atomic_add_u32 v2, v0, v1, s[0:1] glc", {"vmcnt": "vector_memory"}),
        ("gfx942", "flat_load_dword v0, v[0:1]", {"vmcnt": "any_order", "lgkmcnt": "any_order"}),
        ("gfx950", "buffer_load_dwordx4 v0, s[0:3], 0 offen lds", {"vmcnt": "vector_memory"}),
        ("gfx942", "s_memtime s[0:1]", {"lgkmcnt": "any_order"}),
        ("gfx942", "ds_bpermute_b32 v0, v1, v2", {"lgkmcnt": "lds"}),
        ("gfx1100", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", {"lgkmcnt": "messages"}),
    ],
)
def test_each_counter_is_given_with_the_queue_that_keeps_its_order(target, text, queues):
    effects = [effect for effect in bound(text, target).variant.effects if effect.verb == "counts"]
    assert {counter: effect.detail for effect in effects for counter in effect.subjects} == queues


@pytest.mark.parametrize("target", ["gfx942", "gfx950", "gfx1100"])
def test_an_alias_assembles_as_the_name_that_it_stands_for(target):
    pairs = aliases(target)
    written = run_llvm_mc("\n".join(text for text, _ in pairs), target)
    renamed = run_llvm_mc("\n".join(f"{b.name} {text.partition(' ')[2]}" for text, b in pairs), target)
    assert len(pairs) > 30
    assert (written.returncode, written.stdout) == (0, renamed.stdout)


@pytest.mark.parametrize(
    "text", ["buffer_load_dword v0, off, s[0:3], 0 offset:4096", "s_setreg_imm32_b32 hwreg(HW_REG_MODE), 1.0"]
)
def test_a_number_that_llvm_mc_silently_cuts_down_is_doubted(text):
    as_zero = re.sub(r"[\d.]+$", "0", text)
    assert run_llvm_mc(text).stdout == run_llvm_mc(as_zero).stdout != b""
    assert [doubt.code for doubt in bound(text, "gfx942").doubts] == ["truncated"]
