"""Editing GCN: around macros and in their bodies, and with fresh registers."""

import random

import pytest

from asmgen import gcn
from asmgen.core.errors import ParseError, UsageError
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.metadata import metadata
from asmgen.ir import Label
from tests.gcn.syntax.judge import object_file
from tests.gcn.syntax.samples import KERNEL


def test_an_edit_changes_only_what_it_names():
    module = gcn.parse(KERNEL)
    edit = module.edit()
    edit.replace(module.instructions("s_waitcnt")[0], "s_waitcnt 0")
    edit.insert_after(module.instructions("global_*")[0], "scale 1")
    edit.insert_before(module.instructions()[-1], "s_nop 0")
    edited = edit.apply()
    expected = KERNEL.replace("lgkmcnt(0)", "0").replace("done: ", "    scale 1\ndone: s_nop 0\n    ")
    assert str(edited) == expected
    assert len(edited.instructions()) == len(module.instructions()) + 2
    assert edited.instructions("v_lshlrev_b32")[-1].location.callers[0].file == __file__


def test_an_edit_inside_a_macro_is_refused_and_its_expansion_takes_it():
    module = gcn.parse(KERNEL)
    with pytest.raises(UsageError, match=r"module\.expand\(\)"):
        module.edit().remove(module.instructions("v_lshlrev_b32")[1])
    flat = module.expand()
    edit = flat.edit()
    edit.remove(flat.instructions("v_lshlrev_b32")[1])
    assert object_file(str(edit.apply())) == object_file(KERNEL.replace("times=3", "times=2"))


def test_an_edit_to_a_body_shows_in_every_expansion():
    module = gcn.parse(KERNEL)
    edit = module.edit()
    edit.insert_before(module.sources(module.instructions()[3])[0], "s_nop \\times")
    edited = edit.apply()
    assert str(edited) == KERNEL.replace(".rept \\times\n", ".rept \\times\n        s_nop \\times\n")
    assert [str(nop) for nop in edited.instructions("s_nop")] == ["s_nop 3"] * 3


def test_a_changed_symbol_changes_what_the_other_lines_mean():
    module = gcn.parse(KERNEL)
    edit = module.edit()
    edit.replace(module.statements[3], ".set value, 3")
    edited, move = edit.apply(), module.instructions("v_mov_b32")[0]
    assert [str(gcn.resolve(move, each)) for each in (module, edited)] == [
        "v_mov_b32 v2, v0",
        "v_mov_b32 v3, v0",
    ]


def test_new_text_that_can_not_be_read_is_blamed_on_the_call_that_added_it():
    module = gcn.parse(KERNEL)
    edit = module.edit()
    edit.insert_before(module.instructions()[0], "v_mov_b32 v[1, 0")
    with pytest.raises(ParseError, match="expected ']'") as caught:
        edit.apply()
    assert caught.value.location.file == __file__


def test_declarations_go_above_their_first_use():
    module = gcn.parse(KERNEL)
    edit = module.edit()
    edit.declare(".macro mark\n    s_nop 7\n.endm")
    edit.insert_before(module.instructions()[0], "mark")
    edited = edit.apply()
    assert "version 5\n.macro mark\n    s_nop 7\n.endm\n.set" in str(edited)
    assert str(edited.instructions()[0]) == "s_nop 7"


def counts(module):
    values, entry = descriptors(module)["k"].values, metadata(module).kernels["k"]
    fields = [values[name] for name in ("next_free_vgpr", "accum_offset", "next_free_sgpr")]
    return *fields, entry[".vgpr_count"], entry[".sgpr_count"]


def test_fresh_registers_are_aligned_and_counted():
    module = gcn.parse(KERNEL)
    for expected in (["v3", "v[4:5]", "s6", "s[8:9]"], ["v6", "v[8:9]", "s10", "s[12:13]"]):
        edit, store = module.edit(), module.instructions("global_*")[0]
        word, pair = edit.register(store, "f32"), edit.register(store, "u64")
        scalar, mask = edit.register(store, "u32", file="s"), edit.register(module.functions["k"], "pred")
        assert list(map(str, [word, pair, scalar, mask])) == expected
        edit.insert_before(store, [f"v_mov_b64 {pair}, 0", f"v_cmp_eq_u32 {mask}, {word}, {scalar}"])
        module = edit.apply()
    assert counts(module) == (10, 12, 14, 10, 20)
    assert "    .vgpr_count: 10 ; as in the descriptor\n" in str(module)
    object_file(str(module))


def test_accumulators_move_up_to_make_room_for_a_vector_register():
    module = gcn.parse(KERNEL.replace(" .amdgcn.next_free_vgpr", " 20"))
    edit = module.edit()
    assert str(edit.register(module.functions["k"], "f32")) == "v4"
    assert counts(edit.apply()) == (24, 8, 6, 24, 12)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("next_free_sgpr 6", "next_free_sgpr 102", "102 of the 102 s registers"),
        (".amdhsa_kernel k", ".amdhsa_kernel other", "no descriptor"),
    ],
)
def test_no_register_is_given_that_may_be_in_use(old, new, cause):
    module = gcn.parse(KERNEL.replace(old, new))
    with pytest.raises(UsageError, match=cause):
        module.edit().register(module.functions["k"], "u32", file="s")


def test_random_edits_give_what_their_text_says():
    draw = random.Random(0)
    for _ in range(300):
        ends = ["\n", "\r\n", " ; c\n", " /* c */\n", "\n\n"]
        lines = [
            f"{draw.choice(['', '  ', f'l{n}: ', f'l{n}:'])}s_nop {n}{draw.choice(ends)}" for n in range(5)
        ]
        text = "".join(lines)
        module = gcn.parse(draw.choice([text, text.rstrip(), f".rept 1\n{text}.endr"]))
        edit, expected = module.edit(), []
        for statement in module.statements:
            is_label = isinstance(statement, Label)
            if not is_label and statement.parts()[:1] != ["s_nop"]:
                continue
            old = [] if is_label else [int(statement.operands[0].text)]
            new = draw.choice(["s_nop 9", "s_nop 9 ; new", "s_nop 9 // new"])
            action = draw.choice(["insert_before", "insert_after", "replace", "remove", None])
            if action:
                getattr(edit, action)(statement, *[new] * (action != "remove"))
            outcomes = {"insert_before": [9, *old], "insert_after": [*old, 9], "replace": [9], "remove": []}
            expected += outcomes.get(action, old)
        edited = edit.apply()
        for result in (edited, gcn.parse(str(edited)), gcn.parse(str(edited.expand()))):
            assert [i.operands[0].value for i in result.instructions()] == expected, str(edited)


def test_a_registers_writers_and_readers_are_found_through_macros_and_symbols():
    kernel = gcn.parse(KERNEL).functions["k"]
    assert [i.line for i in kernel.definitions("v2")] == [17, 7, 7, 7]
    assert [i.opcode for i in kernel.uses("s5")] == ["global_store_dword"]
    assert kernel.definitions("s[4:5]") == kernel.instructions("s_load*")
    assert kernel.uses("exec") == kernel.instructions("v_*", "global_*")
