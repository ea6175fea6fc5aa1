import pytest

import asmgen
from asmgen import AssemblyError, ptx
from asmgen.ptx import Ptr, f32, u32
from asmgen.ptx.ops import add, elect, mov, ret
from tests.mistakes import blamed


def test_the_version_is_the_lowest_that_ptxas_takes():
    def text(emit):
        with ptx.Builder("sm_90") as builder:
            emit()
        builder.module().assemble()
        return str(builder)

    assert text(ret).startswith(".version 7.8\n")
    for emit in (lambda: elect.sync(-1), lambda: ptx.raw("{ .reg .pred p; elect.sync _|p, -1; }")):
        assert text(emit).startswith(".version 8.0\n")
        with pytest.raises(AssemblyError):
            ptx.parse(text(emit).replace("8.0", "7.8")).assemble()


def test_a_fixed_version_refuses_what_is_newer():
    @ptx.kernel(version="7.8")
    def kernel():
        elect.sync(-1)  # here

    blamed(kernel, "version", "8.0", target="sm_90")


def test_registers_take_pythons_names_whatever_those_are():
    with ptx.Builder("sm_80") as builder:
        total = mov.u32(0)
        total = add.u32(total, 1)
        for name in ("total", "total_1", "total_", "r0", "r", "p", "tid", "größe", "数", "_", "a b"):
            for dtype in (u32, ptx.pred, ptx.u64, u32):
                ptx.var(dtype, 0, name=name)
    written = [each.operands[0].text for each in builder.instructions()]
    assert written[:2] == ["%total", "%total_1"]
    assert len(set(written)) == len(written)
    builder.module().assemble()
    assert asmgen.check(builder.module()) == []


def test_built_text_parses_to_the_same_instructions():
    with ptx.Builder("sm_80", block=(8, 4)) as builder:
        x = ptx.param(Ptr[f32])
        ptx.comment("two\nlines")
        for i in ptx.loop(4):
            x[i + 1] = (x + 2)[0] * 2
    parsed = ptx.parse(str(builder))
    assert str(parsed) == str(builder)
    assert [(i.opcode, i.operands, i.guard) for i in parsed.instructions()] == [
        (i.opcode, i.operands, i.guard) for i in builder.instructions()
    ]


def test_raw_text_can_name_values_and_its_errors_name_the_python_line():
    @ptx.kernel
    def kernel(n: u32):
        result = ptx.var(u32)
        ptx.raw(f"add.u32 {result}, {n}, {ptx.tid.x};")
        ptx.raw(f"frobnicate.u32 {result};")

    with pytest.raises(AssemblyError) as caught:
        kernel.module("sm_80").assemble()
    assert caught.value.location[:2] == (__file__, kernel.__wrapped__.__code__.co_firstlineno + 4)


def test_line_info_names_the_python_source():
    @ptx.kernel(line_info=True)
    def kernel(x: Ptr[u32]):
        x[0] = 1

    module = kernel.module("sm_80")
    assert f".loc 1 {kernel.__wrapped__.__code__.co_firstlineno + 2} " in str(module)
    assert b"test_builder.py" in module.assemble(options=["-lineinfo"]).image


def test_a_module_may_have_several_kernels_with_their_own_bounds():
    with ptx.Builder("sm_90") as builder:
        with ptx.entry("first", block=64, cluster=2, min_blocks=2):
            ret()
        with ptx.entry("second", max_threads=128, max_registers=32):
            ret()
    first, second = ptx.parse(str(builder)).signatures.values()
    assert (first.block, first.cluster, second.max_threads) == ((64, 1, 1), (2, 1, 1), 128)
    assert set(builder.module().assemble().resources) == {"first", "second"}


@pytest.mark.parametrize(
    "bounds", [{"block": 2048}, {"block": (1, 2, 3, 4)}, {"cluster": 0}, {"max_registers": 256}]
)
def test_impossible_bounds_are_refused(bounds):
    blamed(lambda: ptx.launch_bounds(**bounds), "launch-bounds")  # here


def test_clusters_and_their_registers_need_hopper():
    blamed(lambda: ptx.launch_bounds(cluster=2), "target", "sm_90", target="sm_80")  # here
    blamed(lambda: mov.u32(ptx.cluster_ctarank), "target", "sm_90", target="sm_80")  # here
