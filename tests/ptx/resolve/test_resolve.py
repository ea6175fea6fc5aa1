import pytest

from asmgen.core.errors import UsageError
from asmgen.ir import Instruction
from asmgen.ptx.dialect import parse
from asmgen.ptx.resolve import Binder, Names
from asmgen.spec import instruction_set

KERNEL = """\
.entry k(.param .u64 p) {
    .reg .b32 %r<4>, t; .reg .pred q; .reg .b64 a; .reg .v2 .b32 v;
    ld.param.u64 a, [p];
    mov.u32 %r1, %tid.x;
    {   .reg .b32 t, %r<2>;
        mov.b32 t, %r2;
        mov.b32 %r1, t;
    }
    setp.eq.u32 q|_, %r1, 0;
    @!q add.u32 %r2, %r2, %r1;
    mov.b64 {t, v.y}, a;
    st.global.v2.b32 [a+8], v;
    brand.new %r3, %r2;
}
"""


@pytest.fixture(scope="module")
def kernel():
    return parse(KERNEL).functions["k"]


def lines(instructions):
    return [instruction.line for instruction in instructions]


def meanings(text, name):
    """The line that declares `name`, as each instruction sees it."""
    names = Names(instruction_set("ptx"))
    symbols = [names.find(name) for s in names.walk(parse(text).statements) if isinstance(s, Instruction)]
    return [symbol and symbol.statement.line for symbol in symbols]


def test_an_inner_declaration_hides_an_outer_one_until_its_block_ends():
    assert meanings(".reg .b32 x;\nexit;\n{ exit;\n.reg .b32 x;\nexit; }\nexit;", "x") == [1, 1, 4, 1]


def test_a_shorter_inner_run_hides_only_its_own_names():
    text = ".reg .b32 r<8>;\nexit;\n{ .reg .b32 r<2>;\nexit; }\nexit;"
    assert [meanings(text, name) for name in ("r1", "r01", "r5", "r8")] == [[1, 3, 1]] * 2 + [
        [1] * 3,
        [None] * 3,
    ]


def test_a_label_is_known_in_all_of_its_block_and_the_innermost_wins():
    assert meanings("exit;\n{ exit;\nL: exit; }\nexit;", "L") == [None, 3, 3, None]
    assert meanings("L: exit;\n{ exit;\nL: }\nexit;", "L") == [1, 3, 1]


def test_the_operands_choose_among_the_forms_of_an_opcode():
    isa = instruction_set("ptx")
    names, binder = Names(isa), Binder(isa)
    module = parse(".reg .b32 w; .reg .b64 d; mov.b64 d, d; mov.b64 d, {w, w}; mov.b64 {w, _}, d;")
    variants = [binder.variant(s, names) for s in names.walk(module.statements) if isinstance(s, Instruction)]
    assert len({variant.form for variant in variants}) == 3


def test_addresses_and_guards_are_uses_and_parts_of_a_result_are_definitions(kernel):
    assert (lines(kernel.definitions("a")), lines(kernel.uses("a"))) == ([3], [11, 12])
    assert (lines(kernel.definitions("q")), lines(kernel.uses("q"))) == ([9], [10])
    assert (lines(kernel.definitions("v")), lines(kernel.uses("v.x"))) == ([11], [12])
    assert (lines(kernel.definitions("%tid")), lines(kernel.uses("%tid"))) == ([], [4])
    assert kernel.uses("%r0") == []


def test_an_unknown_instruction_may_both_read_and_write_its_registers(kernel):
    assert (lines(kernel.definitions("%r2")), lines(kernel.uses("%r2"))) == ([10, 13], [6, 10, 13])


def test_registers_of_one_name_are_told_apart_by_an_instruction(kernel):
    _, outer, _, inner, *_ = kernel.instructions()
    assert lines(kernel.uses(outer.operands[0], at=outer)) == [9, 10]
    assert (lines(kernel.definitions("%r1", at=inner)), kernel.uses("%r1", at=inner)) == ([7], [])
    with pytest.raises(UsageError, match="2 blocks of k each have a register %r1"):
        kernel.uses("%r1")
    with pytest.raises(UsageError, match="that names a register q"):
        kernel.uses("q", at=inner)
