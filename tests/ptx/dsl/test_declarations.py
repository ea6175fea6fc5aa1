"""Exact registers, variables, scopes and operands, as written by hand."""

import struct

import numpy as np

import asmgen
from asmgen import ptx
from asmgen.ptx import Ptr, at, b32, bf16, f32, tid, u8, u32, u64
from asmgen.ptx.ops import add, bra, brx, ld, mov, st, vadd
from tests.mistakes import blamed
from tests.ptx.syntax.judge import machine_code

TAPS = ptx.module_variable("const", f32, 4, initial=np.array([0.5, 1, 2, 4], np.float32))
UNUSED = ptx.module_variable("global", u32)


def accepted(kernel):
    """The text of `kernel`, which both the checker and ptxas take."""
    module = (kernel if isinstance(kernel, ptx.Kernel) else ptx.kernel(kernel)).module("sm_90")
    assert [each for each in asmgen.check(module) if each.severity == "error"] == []
    machine_code(str(module))
    return str(module)


@ptx.kernel(block=4)
def weigh(x: Ptr[f32]):
    x[tid.x] = x[tid.x] * TAPS[tid.x] + TAPS[0]


def test_a_module_variable_goes_into_each_module_that_uses_it():
    for target in ("sm_80", "sm_90"):
        text = str(weigh.module(target))
        assert text.count(".const .f32 TAPS") == 1
        assert "UNUSED" not in text
        assert machine_code(text)[".nv.constant3"] == struct.pack("<4f", 0.5, 1, 2, 4)


def test_a_kernel_reads_a_module_variable(device):
    x = np.ones(4, np.float32)
    weigh.launch(x, grid=1, device=device)
    assert x.tolist() == [1, 1.5, 2.5, 4.5]


def test_initial_values_have_the_bits_of_their_type():
    with ptx.Builder("sm_90") as builder:
        ptx.module_variable("const", bf16, 2, name="halves", initial=[1, -2.5])
        ptx.module_variable("const", u8, ..., name="text", initial=b"hi\0\xff")
        ptx.module_variable("const", f32, name="nan", initial=ptx.literal("0f7FC00123"))
    assert machine_code(str(builder))[".nv.constant3"] == bytes.fromhex("803f20c0 686900ff 2301c07f")


def test_made_up_names_keep_clear_of_exact_ones():
    def kernel(out: Ptr[u32]):
        r, total = ptx.regs(b32, 4, "%r"), ptx.reg(u32, "%sum")
        mov.u32(1, out=r[0])
        mov.u32(2, out=total)
        sum = add.u32(tid.x, r[0])
        out[0] = sum + total

    def plain(out: Ptr[u32]):
        out[0] = tid.x + 1 + 2

    assert machine_code(accepted(kernel))[".text.kernel"] == machine_code(accepted(plain))[".text.plain"]


def test_a_helper_that_declares_can_be_called_twice():
    def helper(out):
        pair = ptx.regs(u32, 2)
        spill = ptx.variable("local", u32, 2)
        ld.global_.v2.u32(out, out=pair[:])
        st.local.v2.u32(spill, pair[::-1])

    def kernel(out: Ptr[u32]):
        helper(out)
        helper(out + 2)

    assert ".reg .u32 %pair<2>;" in accepted(kernel)


def test_a_typed_register_is_copied_where_ptx_could_not_view_it():
    def kernel(out: Ptr[f32]):
        whole = ptx.reg(u32)
        whole.set(tid.x)
        out[0] = whole.view(f32) + 1

    accepted(kernel)


def test_vector_registers_selectors_and_jump_tables():
    def kernel(out: Ptr[u32]):
        v = ptx.reg(u32, vector=4)
        ld.global_.v4.u32(out, out=v)
        first, second = ptx.label(), ptx.label()
        brx.idx(v.x, ptx.branch_targets([first, second]))
        first.place()
        v[3].set(vadd.u32.u32.u32(ptx.selection(v.y + 1, "b1"), 1))
        second.place()
        st.global_.v4.u32(out, v)

    assert "%r0.b1, 1;\n    mov.u32 %v.w, %r1;" in accepted(kernel)


def test_a_hidden_register_is_refused():
    def kernel():
        outer = ptx.reg(u32, "t")
        with ptx.scope():
            inner = ptx.regs(u32, 2, "u")
            mov.u32(outer, out=inner[0])
            ptx.reg(u32, "t")
            mov.u32(outer, out=inner[1])  # here

    blamed(kernel, "scope", "t is hidden")


def test_a_module_variable_that_a_parameter_hides_is_refused():
    table = ptx.module_variable("global", u32, name="n")

    def kernel(n: u32):
        table[0] = n  # here

    blamed(kernel, "scope", "n is hidden")


def test_a_register_ends_with_its_scope():
    def kernel():
        with ptx.scope():
            address = ptx.reg(u64)
        ld.u32(at(address))  # here

    blamed(kernel, "scope", "outside the scope")


def test_a_branch_cannot_enter_braces():
    def kernel():
        inside = ptx.label()
        bra(inside)
        with ptx.scope():
            inside.place()  # here

    blamed(kernel, "scope", "can't enter")


def test_wrong_declarations_are_refused_at_their_line():
    def twice():
        ptx.regs(u32, 4, "%q")
        ptx.reg(u32, "%q3")  # here

    def made_up():
        mov.u32(1)
        ptx.regs(u32, 4, "%r")  # here

    def beyond():
        ptx.regs(u32, 4, "%q")[4]  # here

    def overfull():
        ptx.module_variable("global", u8, 2, initial=[1, 2, 3])  # here

    def too_large():
        ptx.module_variable("global", u8, initial=256)  # here

    def at_run_time():
        ptx.module_variable("global", u32, initial=tid.x)  # here

    def misspelt():
        ptx.literal("0f3F80")  # here

    def unnameable():
        ptx.reg(u32, "a b")  # here

    blamed(twice, "duplicate", "already")
    blamed(made_up, "duplicate", "made up")
    blamed(beyond, "out-of-bounds", "%q<4>")
    blamed(overfull, "initializer", "holds 2")
    blamed(too_large, "immediate", "does not fit")
    blamed(at_run_time, "initializer", "not known")
    blamed(misspelt, "immediate", "not a number")
    blamed(unnameable, "name", "not a PTX identifier")
