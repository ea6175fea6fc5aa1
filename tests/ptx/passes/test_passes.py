import numpy as np
import pytest

import asmgen
from asmgen import ptx
from asmgen.core.errors import SourceError, UsageError
from asmgen.kernels.gemm import hopper
from asmgen.kernels.gemm.designs import DESIGNS
from tests import corpus
from tests.ptx.syntax.judge import HEAD, run_ptxas

COMPILED = [
    row for row in corpus.ptx_index() if row["file"].startswith("compiled/") and row["valid"] == "yes"
]


def kernel(*lines):
    """Its first instruction is on line 6."""
    registers = ".reg .b32 %r<99>; .reg .b64 %d<4>; .reg .f32 %f<9>; .reg .pred %p; .reg .v2 .b32 %v;"
    return ptx.parse(
        "\n".join([f"{HEAD.replace('sm_90', 'sm_90a')}.entry k() {{", registers, *lines, "ret; }"])
    )


def both(module):
    return ptx.allocate(ptx.schedule(module))


def order(module, **options):
    return [each.line - 5 for each in ptx.schedule(module, **options).instructions()][:-1]


def results(module):
    return [each.operands[0].text for each in ptx.allocate(module).instructions()[:-1]]


@pytest.mark.parametrize("row", corpus.cases(COMPILED, lambda row: row["file"]))
def test_compiled_code_still_assembles(row):
    path, flags = corpus.FOLDER / "ptx" / row["file"], row["ptxas_flags"].split()
    cubin, log = run_ptxas(bytes(both(asmgen.read(path))), flags)
    if cubin is None and run_ptxas(path.read_bytes(), flags)[0] is None:
        pytest.skip(f"this ptxas is too old for the file: {log}")
    assert cubin is not None, log


@pytest.mark.parametrize("name", DESIGNS)
def test_the_gemm_still_assembles_with_no_spill_or_note(name):
    module = both(hopper.Gemm(DESIGNS[name], ptx.bf16).module("sm_90a"))
    binary = module.assemble()
    assert (asmgen.check(module), binary.diagnostics, binary.resources["matmul"].spill_stores) == ([], (), 0)


@pytest.mark.target("sm_90a")
@pytest.mark.parametrize("name", DESIGNS)
def test_the_gemm_gives_the_same_result_after_both_passes(device, name):
    generator = np.random.default_rng(0)
    a, b = (generator.standard_normal(shape).astype("f2") for shape in [(136, 136), (136, 72)])
    gemm = hopper.Gemm(DESIGNS[name], ptx.f16)
    written = gemm.module(device.target)
    products = []
    for module in (written, both(written)):
        loaded, c = device.load(module)[hopper.NAME], np.full((136, 72), np.nan, "f2")
        arrays = [device.from_numpy(each) for each in (a, b, c)]
        maps = [tile.tensor_map(array) for tile, array in zip(gemm.tiles(), arrays, strict=True)]
        grid = gemm.design.blocks(c.shape, loaded.resident_blocks())
        loaded.launch(*maps, 136, 72, 136, grid=grid)
        products.append(arrays[2].to_numpy())
    np.testing.assert_allclose(products[0], a.astype("f8") @ b.astype("f8"), rtol=2e-3, atol=2e-2)
    np.testing.assert_array_equal(*products)


def test_dead_registers_are_reused_and_idle_copies_dropped():
    lines = [
        "mov.u32 %r1, %tid.x;",
        "add.u32 %r2, %r1, 1;",
        "mov.b32 %r3, %r2; // why",
        "st.shared.u32 [%r3], %r2;",
    ]
    text = str(ptx.allocate(kernel(*lines)))
    assert ".reg .b32 %_b32_<1>;" in text
    assert "// why\nst.shared.u32 [%_b32_0], %_b32_0;" in text
    assert ".reg .v2 .b32 %v;" in text


def test_a_guarded_write_keeps_the_old_value_live():
    lines = ["mov.u32 %r1, 1;", "mov.u32 %r2, %tid.x;", "setp.eq.u32 %p, %r2, 0;", "{}mov.u32 %r1, 2;"]
    guarded, plain = (
        results(kernel(*[e.format(g) for e in lines], "st.shared.u32 [%d0], %r1;")) for g in ("@%p ", "")
    )
    assert guarded[0] != guarded[1]
    assert plain[0] == plain[1]


def test_registers_of_one_name_in_two_blocks_are_told_apart():
    inner = "{ .reg .b32 %r1; mov.u32 %r1, 2; st.shared.u32 [%d0], %r1; }"
    module = kernel("mov.u32 %r1, 1;", inner, "st.shared.u32 [%d0+4], %r1;")
    assert len(set(results(module)[:2])) == 2
    assert ptx.allocate(module).assemble().image


def test_an_operand_of_an_asynchronous_product_is_held_until_the_wait():
    product = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 "
    product += "{%f0,%f1,%f2,%f3}, {%r0,%r1,%r2,%r3}, %d0, 0, 1, 1, 0;"
    after = ["mov.u32 %r9, 9;", "wgmma.wait_group.sync.aligned 0;"]
    named = results(kernel(*[f"mov.u32 %r{n}, {n};" for n in range(4)], product, *after))
    assert named[5] not in named[:4]


LOADS = [line for n in range(3) for line in (f"ld.global.u32 %r{n}, [%d0];", f"add.u32 %r9, %r9, %r{n};")]


def test_loads_rise_within_the_registers_that_are_given():
    assert order(kernel(*LOADS)) == [1, 3, 5, 2, 4, 6]
    assert order(kernel(*LOADS), registers=1) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    "between",
    [
        "bar.sync 0;",
        "fence.sc.gpu;",
        "st.u32 [%d1], %r9;",
        "mov.u32 %r8, %clock;",
        "ld.volatile.u32 %r8, [%d1];",
    ],
)
def test_a_load_does_not_rise_above_what_orders_it(between):
    assert order(kernel(*LOADS[:2], between, *LOADS[2:4]))[-2:] == [4, 5]


def test_a_marker_fences_ptx_too():
    assert order(kernel(*LOADS[:2], "// asmgen: fence", *LOADS[2:])) == [1, 2, 4, 6, 5, 7]


def test_the_carry_stays_with_its_sum():
    lines = [
        "ld.global.u32 %r0, [%d0];",
        "add.cc.u32 %r1, %r0, 1;",
        "addc.u32 %r2, %r3, 0;",
        "add.cc.u32 %r4, %r3, 1;",
    ]
    assert order(kernel(*lines)) == [1, 2, 3, 4]


def test_a_kernel_can_ask_for_both_passes():
    def double(x: ptx.Ptr[ptx.f32]):
        ptx.ops.st.global_.f32(x, ptx.ops.ld.global_.f32(x + ptx.tid.x) * 2.0)

    plain, asked = (ptx.kernel(passes=passes)(double).module("sm_90") for passes in (False, True))
    assert str(asked) == str(both(plain)) != str(plain)
    assert asked.signatures == plain.signatures


def test_misuse_is_named():
    with pytest.raises(SourceError, match=r"<ptx>:6: .*frobnicate"):
        ptx.schedule(kernel("frobnicate %r1;"))
    with pytest.raises(UsageError, match="takes a PTX module"):
        ptx.allocate("ret;")
    with pytest.raises(UsageError, match="from 1 up"):
        ptx.schedule(kernel(), registers=0)
