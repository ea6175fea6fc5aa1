import pytest

from asmgen import gcn, ptx
from asmgen.gcn import Ptr, f32, ops, s, u32, v
from tests import mistakes


def blamed(build, code, *words, target="gfx942"):
    mistakes.blamed(gcn.kernel(build), code, *words, target=target)


WRONG = [
    (lambda x, n, i: ops.v_fma_f32(n, s[9], i), "constant-bus", "to_vgpr"),  # here
    (lambda x, n, i: ops.s_add_u32(1000, 2000), "literal", "one literal"),  # here
    (lambda x, n, i: ops.v_permlanex16_b32(i, 0, 0), "target", "needs gfx1100"),  # here
    (lambda x, n, i: ops.v_addd_f32, "unknown-instruction", "v_add_f32"),  # here
    (lambda x, n, i: ops.v_add_f32(i, i, i), "operand-count", "the result is returned"),  # here
    (lambda x, n, i: ops.v_add_f32(i, i, row_sr=1), "modifier", "row_shr"),  # here
    (lambda x, n, i: ops.v_add_f32(i, i, row_shr=16), "modifier", "row_shr"),  # here
    (lambda x, n, i: ops.v_add_f32(i, i, out=i), "immutable", "var("),  # here
    (lambda x, n, i: ops.v_fmac_f32(i, i, i), "immutable", "var("),  # here
    (lambda x, n, i: ops.v_add_f32(i, i, out=gcn.f64), "operand-type", "can't be a f64"),  # here
    (lambda x, n, i: ops.v_add_f64(1.0, v[2:4], out=v[1:3]), "alignment", "even"),  # here
    (lambda x, n, i: ops.v_sqrt_f64(0.1), "truncated", "high half"),  # here
    (lambda x, n, i: ops.v_mov_b32(float("nan")), "immediate", "bits"),  # here
    (lambda x, n, i: ops.v_mov_b32("1\ns_endpgm"), "syntax", "one instruction"),  # here
    (lambda x, n, i: ops.global_load_dword(v[0:2], None), "operand-type", "gcn.off"),  # here
    (lambda x, n, i: ops.global_load_dword(i, x.address, offset=n), "modifier", "part of the"),  # here
    (lambda x, n, i: ops.s_endpgm(out=v[0]), "operand-count", "0 results"),  # here
    (lambda x, n, i: v[250:260], "register", "0 to 255"),  # here
    (lambda x, n, i: x.load(4)[i], "python-number", "indexed at run time"),  # here
    (lambda x, n, i: x.load(4) + 1, "operand-type", "index it"),  # here
    (lambda x, n, i: x[i] + i, "operand-type", "f32 and u32"),  # here
    (lambda x, n, i: x.store(i), "operand-type", ".to(f32)"),  # here
    (lambda x, n, i: x[x[0]], "operand-type", "whole number"),  # here
    (lambda x, n, i: (x + i).load(scalar=True), "operand-type", "in SGPRs"),  # here
    (lambda x, n, i: i + -1, "immediate", "does not fit u32"),  # here
    (lambda x, n, i: i << 32, "immediate", "0 to 31"),  # here
    (lambda x, n, i: i // 0, "immediate", "zero"),  # here
    (lambda x, n, i: i.to(gcn.u64) // 3, "operand-type", "power of two"),  # here
    (lambda x, n, i: gcn.var(u32, i, file="s"), "operand-type", "to_sgpr"),  # here
    (lambda x, n, i: gcn.var(gcn.f16, 0, count=4), "shape", "f16x2"),  # here
    (lambda x, n, i: gcn.minimum(x[0].to(gcn.bf16), 1), "operand-type", ".to(f32)"),  # here
    (lambda x, n, i: x.cast(gcn.u8).store([i, i]), "operand-type", "one at a time"),  # here
    (lambda x, n, i: gcn.when(i), "operand-type", "!= 0"),  # here
    (lambda x, n, i: gcn.read_lane(i, i), "operand-type", "shuffle"),  # here
    (lambda x, n, i: gcn.shuffle_xor(i, 64), "immediate", "0 to 63"),  # here
    (lambda x, n, i: gcn.transpose([i, i, i]), "shape", "power of two"),  # here
    (lambda x, n, i: gcn.wave_reduce(x[0], "xor"), "operand-type", "add, mul, min or max"),  # here
    (lambda x, n, i: gcn.shared(f32, 20000), "shared-memory", "65536"),  # here
    (lambda x, n, i: gcn.buffer(x + i, n), "operand-type", "to_sgpr"),  # here
    (lambda x, n, i: gcn.fence("gpu"), "operand-type", "agent"),  # here
    (lambda x, n, i: gcn.interleave(mfma=1).__enter__(), "marker", "matrix"),  # here
    (lambda x, n, i: gcn.fast.exp(i), "operand-type", ".to(f32)"),  # here
    (lambda x, n, i: gcn.descriptor("k"), "declaration", "derived"),  # here
    (lambda x, n, i: ptx.ops.ret(), "target", "gfx942"),  # here
]


@pytest.mark.parametrize(("call", "code", "words"), WRONG, ids=[code for _, code, _ in WRONG])
def test_a_wrong_call_is_blamed_on_its_line(call, code, words):
    def kernel(x: Ptr[f32], n: u32):
        call(x, n, gcn.workitem_id.x)

    blamed(kernel, code, words)


def test_a_scalar_variable_is_not_assigned_by_some_lanes_only():
    def in_a_when():
        total = gcn.var(u32, 0, file="s")
        with gcn.when(gcn.workitem_id.x < 3):
            total += 1  # here

    def before_a_break():
        total = gcn.var(u32, 0, file="s")
        for _ in gcn.loop(4):
            total += 1  # here
            gcn.break_(gcn.workitem_id.x < 3)

    blamed(in_a_when, "divergent", "this when", 'without file="s"')
    blamed(before_a_break, "divergent", "this loop")


def test_no_lane_leaves_a_loop_from_a_block_that_will_restore_exec():
    def escapes():
        for _ in gcn.loop(4):
            with gcn.whole_wave():
                gcn.break_()  # here

    blamed(escapes, "loop", "whole_wave")


def test_pythons_traps_are_caught_as_for_ptx():
    def rebinds(n: u32):
        total = n
        for index in gcn.loop(n):
            total = total + index  # here

    def leaks(n: u32):
        with gcn.when(n < 3):
            is_small = n + 1 < 2
        gcn.select(is_small, 1, 2)  # here

    blamed(rebinds, "rebound")
    blamed(leaks, "scope")


def test_a_dual_issue_is_judged_as_a_whole():
    def clashes():
        with gcn.dual():  # here
            ops.v_dual_mov_b32(v[4], out=v[0])
            ops.v_dual_mov_b32(v[5], out=v[2])

    blamed(clashes, "dual-issue", "same bank", target="gfx1100")
