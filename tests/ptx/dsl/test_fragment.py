import pytest

import asmgen
from asmgen import ptx
from asmgen.ptx import u32, u64
from asmgen.ptx.ops import bra, elect, mul, red, shl
from tests.ptx.syntax.judge import machine_code

TEXT = """\
.version 7.8
.target sm_90
.address_size 64
.visible .entry k(.param .u64 p)
{
    .reg .b32 %r<4>;
    .reg .b64 %rd<2>;
    .reg .pred %p<2>;
    ld.param.u64 %rd0, [p];
    ld.global.v2.u32 {%r0, %r1}, [%rd0+8];
    setp.eq.u32 %p0, %r0, 0;
    @!%p0 ld.global.u32 %r1, [%rd0];
    mul.lo.u32 %r2, %r1, 8;
    st.global.u32 [%rd0], %r2;
done:
    ret;
}
"""
LAST_ADDRESS = ptx.module_variable("global", u64, linkage="visible")


def test_a_fragment_takes_the_place_of_an_instruction():
    module = ptx.parse(TEXT)
    edit, (product,) = module.edit(), module.instructions("mul")
    with ptx.Fragment(module, product) as new:
        result, value, factor = (new[operand] for operand in product.operands)
        mul.lo.u32(shl.b32(value, 2), factor // 4, out=result)
        bra(new["done"], pred=~new["%p0"])
    edit.replace(product, new)
    by_hand = "shl.b32 %r3, %r1, 2; mul.lo.u32 %r2, %r3, 2; @!%p0 bra done;"
    assert machine_code(str(edit.apply())) == machine_code(TEXT.replace(str(product), by_hand))


def test_fragments_share_what_they_add_to_the_module():
    module = ptx.parse(TEXT)
    edit = module.edit()
    for load in reversed(module.instructions("ld.global")):
        with ptx.Fragment(module, load, edit) as new:
            red.global_.max.u64(
                LAST_ADDRESS, new[load.operands[1]].address, pred=load.guard and new[load.guard]
            )
        edit.insert_before(load, new)
    edited = edit.apply()
    assert [each for each in asmgen.check(edited) if each.severity == "error"] == []
    machine_code(str(edited))
    assert [str(each.guard) for each in edited.instructions("red")] == ["None", "!%p0"]
    assert {each.location.file for each in edited.instructions("red")} == {__file__}


def test_a_fragment_inside_a_fragment_hides_nothing():
    module = ptx.parse(TEXT)
    for _ in range(2):
        edit, last = module.edit(), module.instructions("mul")[-1]
        with ptx.Fragment(module, last) as new:
            one = ptx.var(u32, 1)
            mul.lo.u32(new[last.operands[1]] + one, 8, out=new[last.operands[0]])
        edit.replace(last, new)
        module = edit.apply()
    by_hand = "add.u32 %r3, %r1, 1; add.u32 %r3, %r3, 1; mul.lo.u32 %r2, %r3, 8;"
    assert machine_code(str(module)) == machine_code(TEXT.replace("mul.lo.u32 %r2, %r1, 8;", by_hand))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda new: new["%r4"], "%r4 is not declared"),
        (lambda new: elect.sync(-1), "needs ISA version 8.0"),
        (lambda new: LAST_ADDRESS[0], "give it the editor"),
        (lambda new: ptx.parameter(u32), "can't change its function's header"),
    ],
)
def test_what_a_fragment_cannot_do_is_refused(build, cause):
    module = ptx.parse(TEXT)
    with pytest.raises(asmgen.BuildError, match=cause), ptx.Fragment(module, module.instructions()[0]) as new:
        build(new)
