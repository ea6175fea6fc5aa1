import ast

import pytest

import asmgen
from asmgen import gcn
from asmgen.core.targets import as_target
from asmgen.spec import instruction_set
from tests import corpus
from tests.gcn.syntax.judge import llvm, object_file
from tools.sweep.gcn.oracle import ask_llvm
from tools.sweep.gcn.plan import Plan

FILES = sorted(corpus.FOLDER.glob("amdgcn/*.s")) if corpus.FOLDER else []

WRITTEN = """
.set acc, 4
.macro scale first, by  // Unused comments go with the macro.
    v_mul_f32 v[acc+\\first], \\by, v[acc+\\first] ; scaled
.endm
/* The top. */
for: s_mov_b32 s0, later
.irp n, 0, 1
    scale \\n, 0.5
.endr
1:  s_add_u32 s0, s0, table@rel32@lo+4
    s_cbranch_scc0 1b
    s_cbranch_scc1 v.end
    v_cmp_eq_u32 v0, v1
    v_add_f32_e64 v0, -|ttmp3|, neg(2.0) mul:2
    s_mov_b64 s[0:1], src_shared_base
    ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")
    s_waitcnt vmcnt(1) & vmcnt(0)
    v_cvt_f32_ubyte1 v0, v1 noclamp
    .long 0xbf800000
    s_branch for
v.end:
table: .ascii "a\\"b\\\\"
.set later, 0x1234
"""


def rebuilt(module):
    source, names = asmgen.lift(module), {}
    exec(source, names)
    target = module.target.name
    assert object_file(str(names["module"]), target) == object_file(str(module), target), source
    return source


def count_calls(source):
    calls = [node.func for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    return sum(isinstance(each, ast.Name) and each.id != "abs" for each in calls)


def test_hand_written_assembly_is_lifted_expanded_with_its_labels_and_comments():
    source = rebuilt(gcn.parse(WRITTEN, "gfx942"))
    for line in (
        "v_mul_f32(0.5, v[5], out=v[5])  # scaled",
        'v_end = gcn.label("v.end")',
        "s_cbranch_scc1(v_end)",
        "s_branch(for_)",
        "v_cmp_eq_u32(v[0], v[1], out=())",
        "# The top.",
    ):
        assert f"    {line}\n" in source


def test_what_the_spec_lacks_or_refuses_stays_as_text():
    source = rebuilt(gcn.parse("image_load v0, v1, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D\ns_endpgm\n", "gfx1100"))
    assert 'gcn.raw("image_load v0' in source
    assert 'gcn.raw("v_add_f32 s0, v1")' in asmgen.lift(gcn.parse("v_add_f32 s0, v1\n", "gfx942"))


@pytest.mark.parametrize(("target", "wave"), [("gfx90a", 64), ("gfx1100", 32), ("gfx1100", 64)])
def test_a_built_kernel_is_lifted_to_the_same_code_object(target, wave):
    @gcn.kernel(wave=wave)
    def total(x: gcn.Ptr[gcn.f32]):
        x[0] = gcn.block_reduce(x[gcn.global_id.x] / 3)

    module, names = total.module(target), {}
    exec(source := asmgen.lift(module), names)
    assert names["module"].assemble().image == module.assemble().image
    assert count_calls(source) == len(module.instructions())


@pytest.mark.parametrize("path", corpus.cases(FILES, lambda path: path.name))
def test_compiled_code_is_lifted_to_a_call_for_each_instruction(path):
    module = asmgen.read(path)
    halves = sum(1 + (gcn.resolve(each, module).second is not None) for each in module.instructions())
    assert count_calls(rebuilt(module)) == halves


@pytest.mark.parametrize("target", ["gfx950", "gfx1100"])
def test_instructions_drawn_from_the_spec_are_all_lifted_to_calls(target):
    llvm()
    plan = Plan(instruction_set("gcn"), [as_target(target)], misses=0)
    drawn = [case.text for case in plan.drawn(150) if case.wave == case.target.lanes]
    verdicts = ask_llvm(drawn, as_target(target), as_target(target).lanes)
    lines = [line for line, verdict in zip(drawn, verdicts, strict=True) if verdict.result == "accepted"]
    assert len(lines) > 50
    source = rebuilt(gcn.parse("\n".join([*lines, "there:"]), target))
    # A flag that is off has no keyword.
    assert count_calls(source) == sum(1 + ("::" in line) for line in lines if " no" not in line)
