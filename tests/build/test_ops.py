import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from asmgen import BuildError, ptx
from asmgen.ptx import Ptr, b32, f32, ops, pred, u32, u64
from asmgen.ptx.ops import add, bar, cp, elect, fma, ld, mov, setp, shfl, st, wgmma
from tests.mistakes import blamed


def last_line(emit):
    with ptx.Builder("sm_90a") as builder:
        emit()
    builder.module().assemble()
    return str(builder.instructions()[-1])


def test_one_call_is_one_instruction_that_remembers_its_line():
    with ptx.Builder("sm_80") as builder:
        x = mov.u32(1)
        add.u32(x, 2)
        line = sys._getframe().f_lineno - 1
    assert [each.opcode for each in builder.instructions()] == ["mov.u32", "add.u32"]
    assert builder.instructions()[1].location[:2] == (__file__, line)


def test_an_instruction_made_in_a_helper_knows_the_chain_of_calls():
    def helper():
        return mov.u32(1)

    with ptx.Builder("sm_80") as builder:
        helper()
        helper()
    first, second = (each.location for each in builder.instructions())
    assert first.line == second.line
    assert second.callers[0].line == first.callers[0].line + 1


def test_modifiers_have_python_spellings_and_can_be_computed():
    assert (
        repr(cp.async_.bulk.tensor._2d.shared__cluster.global_)
        == "<ptx cp.async.bulk.tensor.2d.shared::cluster.global>"
    )
    assert ld["global.nc"][None][f32] is ld.global_.nc.f32
    assert "global_" in dir(ld)
    assert not hasattr(ld, "globl")


def test_a_star_import_leaves_pythons_builtins_working():
    names = {}
    exec(
        "from asmgen.ptx.ops import *\nresult = min(3, 4), max([1, 2], key=lambda x: -x), abs(-2), set('a')",
        names,
    )
    assert names["result"] == (3, 1, 2, {"a"})
    assert names["and_"] is ops.and_


def test_out_takes_variables_types_sinks_vectors_and_pairs():
    assert last_line(lambda: add.u32(1, 2, out=ptx.var(u32, name="v"))) == "add.u32 %v, 1, 2;"
    assert last_line(lambda: mov.b64(mov.u64(1), out=[b32, ptx.sink])).startswith("mov.b64 {%r0, _}")
    assert last_line(lambda: shfl.sync.idx.b32(1, 0, 31, -1, out=(u32, pred))).startswith(
        "shfl.sync.idx.b32 %r0|%p0"
    )


def test_results_come_back_as_the_instruction_has_them():
    with ptx.Builder("sm_90a"):
        vector = ld.global_.v4.f32(ptx.param(Ptr[f32]))
        lane, chosen = elect.sync(-1)
    assert [each.dtype for each in vector] == [f32] * 4
    assert (lane.dtype.bits, chosen.dtype) == (32, pred)


def test_a_guard_is_written_before_the_instruction():
    assert last_line(lambda: bar.sync(0, pred=~setp.eq.u32(1, 2))) == "@!%p0 bar.sync 0;"


@pytest.mark.parametrize(
    ("emit", "text"),
    [
        (lambda: mov.f32(1), "0f3F800000"),
        (lambda: mov.f64(0.1), "0d3FB999999999999A"),
        (lambda: mov.f32(np.float32("-inf")), "0fFF800000"),
        (lambda: mov.u32(np.int64(7)), "7"),
        (lambda: mov.b32(0xFFFF0000), "0xffff0000"),
        (lambda: mov.pred(True), "1"),
    ],
)
def test_numbers_become_exact_literals(emit, text):
    assert last_line(emit).endswith(f", {text};")


def test_a_misspelt_modifier_suggests_the_nearest():
    def kernel(x: Ptr[f32]):
        ld.globl.f32(x)  # here

    blamed(kernel, "modifier", "did you mean global_")


def test_a_misspelt_instruction_suggests_the_nearest():
    def kernel():
        ops.fmaa  # noqa: B018  # here

    blamed(kernel, "unknown-instruction", "did you mean fma")


def test_a_missing_modifier_is_named():
    def kernel(x: f32):
        fma.f32(x, x, x)  # here

    blamed(kernel, "modifier", ".rn")


def test_a_result_passed_as_an_argument_is_explained():
    def kernel(x: u32):
        add.u32(x, x, x)  # here

    blamed(kernel, "operand-count", "got 3", "out=")


def test_a_wrong_type_says_where_the_value_was_made():
    def kernel():
        x = mov.f32(1.0)
        add.u32(x, 1)  # here

    diagnostic = blamed(kernel, "operand-type", "u32", "f32")
    assert diagnostic.related == [diagnostic.line - 1]


def test_too_few_accumulators_are_counted():
    def kernel(a: u64):
        acc = [ptx.var(f32, 0) for _ in range(32)]
        wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16(acc, a, a, True, 1, 1, 0, 0)  # here

    blamed(kernel, "operand-count", "64", "32")


@pytest.mark.parametrize(
    ("op", "good", "bad"), [(mov.u32, 1, 1 << 32), (mov.f32, 1.0, 1e39), (bar.sync, 1, 16)]
)
def test_an_immediate_is_checked_even_after_a_like_call_was_accepted(op, good, bad):
    def kernel():
        op(good)
        op(bad)  # here

    blamed(kernel, "immediate", str(bad))


@pytest.mark.parametrize("wrong", [1.5, "x", None, [1], {}])
def test_a_python_object_that_is_no_operand_is_refused(wrong):
    def kernel(x: u32):
        add.u32(x, wrong)  # here

    blamed(kernel, "operand-type")


def test_an_instruction_that_the_target_lacks_names_one_that_has_it():
    def kernel():
        wgmma.fence.sync.aligned()  # here

    ptx.kernel(kernel).module("sm_90a")
    blamed(kernel, "target", "sm_90a", "sm_80", target="sm_80")


def test_only_a_variable_can_be_written():
    def kernel(x: u32):
        add.u32(x, 1, out=x)  # here

    def accumulates(a: u64):
        acc = [mov.f32(0.0) for _ in range(4)]
        wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16(acc, a, a, True, 1, 1, 0, 0)  # here

    blamed(kernel, "immutable", "var(")
    blamed(accumulates, "immutable", "var(")


def test_an_instruction_without_a_result_takes_no_out():
    def kernel(x: Ptr[u32]):
        st.global_.u32(x, 1, out=u32)  # here

    blamed(kernel, "operand-count", "no result")


def test_an_instruction_outside_any_kernel_says_where_it_belongs():
    with pytest.raises(BuildError, match="no kernel being built"):
        mov.u32(1)


def test_threads_build_without_colliding():
    def build(value):
        with ptx.Builder("sm_80") as builder:
            for _ in range(3000):
                mov.u32(value)
        return [each.operands[1].value for each in builder.instructions()]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(build, range(4))) == [[value] * 3000 for value in range(4)]


def test_building_imports_nothing_heavy_once_the_spec_is_cached():
    mov.u32  # noqa: B018
    program = (
        "import sys; from asmgen.ptx.ops import add; print(*{'lark', 'numpy', 'cuda'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
