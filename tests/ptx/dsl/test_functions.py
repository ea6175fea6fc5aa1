import numpy as np
import pytest

import asmgen
from asmgen import ptx
from asmgen.ptx import Ptr, b8, b32, f16, f32, f64, pred, s8, s32, tid, u32, u64, when
from asmgen.ptx.ops import ret
from tests.mistakes import blamed
from tests.ptx.syntax.judge import machine_code


@ptx.func
def square(x: f32) -> f32:
    return x * x


@ptx.func
def is_even(n: u32) -> pred:
    even = ptx.var(pred, True)
    with when(n > 0):
        even.set(is_odd(n - 1))
    return even


@ptx.func
def is_odd(n: u32) -> pred:
    odd = ptx.var(pred, False)
    with when(n > 0):
        odd.set(is_even(n - 1))
    return odd


@ptx.func
def mixed(small: s8, half: f16, where: Ptr[f32]) -> tuple[s8, f64, Ptr[f32]]:
    return small, (half.to(f32) + square(where[0])).to(f64), where + 1


@ptx.func(linkage="extern")
def vprintf(format: Ptr[b8], arguments: u64) -> s32: ...


@ptx.kernel(block=1)
def caller(out: Ptr[f32]):
    small, large, after = mixed(-3, 0.5, out)
    after[0], after[1], after[2] = small.to(f32), large.to(f32), is_even(6).to(f32)


def accepted(module):
    assert [each for each in asmgen.check(module) if each.severity == "error"] == []
    return machine_code(str(module))


def test_a_function_is_built_once_above_its_callers():
    module = caller.module("sm_90")
    accepted(module)
    assert list(module.functions) == ["square", "mixed", "is_odd", "is_even", "caller"]
    assert module.signatures.keys() == {"caller"}


def test_calls_pass_and_return_every_kind(device):
    out = np.array([3, 0, 0, 0], np.float32)
    caller.launch(out, grid=1, device=device)
    assert out.tolist() == [3, -3, 9.5, 1]


def test_an_extern_function_is_only_declared():
    @ptx.kernel
    def hello():
        vprintf(ptx.module_variable("global", b8, ..., name="greeting", initial=b"hello\n\0"), 0)

    module = hello.module("sm_90")
    accepted(module)
    assert list(module.functions) == ["hello"]


def test_blocks_make_functions_that_are_called_directly_or_by_address():
    with ptx.Builder("sm_90") as builder:
        with ptx.function("first", linkage="visible") as first:
            answer, pair = ptx.result(b32), ptx.parameter(b8, 16, align=8)
            answer[0] = pair.cast(b32)[0]
            ret()
        table = ptx.module_variable("global", u64, 2, initial=[first, first])
        with ptx.entry("main", block=2):
            out = ptx.param(Ptr[f32])
            with ptx.prototype() as any_first:
                ptx.result(b32)
                ptx.parameter(b8, 16, align=8)
            out[0] = first([out[0], out], out=f32) + any_first(table[tid.x], out, out=f32)
    accepted(builder.module())


def test_a_launch_knows_exact_parameters_and_directives():
    with ptx.Builder("sm_90") as builder:
        ptx.param(Ptr[f32], "x")
        ptx.parameter(b8, 24, name="settings", align=8)
        ptx.directive("maxntid", 16, 4)
    signature = builder.module().signatures["kernel"]
    assert [(p.name, p.kind, p.size) for p in signature.parameters] == [
        ("x", "pointer", 8),
        ("settings", "bytes", 24),
    ]
    assert (signature.parameters[0].dtype, signature.max_threads) == (f32, 64)


def test_wrong_calls_are_refused_at_their_line():
    def count():
        square(1.0, 2.0)  # here

    def type_():
        square(tid.x)  # here

    def element(out: Ptr[u32]):
        mixed(0, 0, out)  # here

    def result():
        ptx.result(u32)  # here

    def code():
        with ptx.function("f", body=False):
            ret()  # here

    blamed(count, "operand-count", "takes 1 argument")
    blamed(type_, "operand-type", "x of square", ".to(f32)")
    blamed(element, "operand-type", "points to f32")
    blamed(result, "declaration", "no result")
    blamed(code, "declaration", "only declared")


def test_a_function_must_return_what_it_promises():
    @ptx.func
    def forgetful(x: f32) -> f32:
        x + 1

    with pytest.raises(asmgen.BuildError, match="annotated to return f32"), ptx.Builder("sm_90"):
        forgetful(1.0)
