"""Templates, cases, settings, facts and aliases: the means to write a family of forms once."""

import pytest

from asmgen.core.errors import SpecError
from asmgen.core.targets import as_target
from asmgen.spec import InstructionSet

PRELUDE = """\
set gpu = gfx942 | gfx1100
setting target = $gpu
setting wave = 64 | 32
kind reg(words) "{words} registers"
set trait = slow | fast
def mask = reg(wave / 32)
template binary(words)
    for encoding in short | long
    let wide = encoding == long
    d: out reg(words)
    carry: out mask when wide
    fact bytes = 8 if wide else 4
"""

ADD = """\
form add{size}
    "Add."
    size = {B: 32|64}
    use binary(B / 32)
    is slow when encoding == long
"""


def spec(folder, forms):
    (folder / "prelude.isa").write_text(PRELUDE)
    (folder / "forms.isa").write_text(forms)
    return InstructionSet(folder)


def test_a_template_gives_a_variant_for_each_case(tmp_path):
    short, long = spec(tmp_path, ADD).variants("add64", target="gfx942")
    assert [operand.name for operand in short.operands] == ["d"]
    assert [str(operand) for operand in long.operands] == ["d: 2 registers", "carry: 2 registers"]
    assert (short.facts, long.facts) == ({"bytes": 4}, {"bytes": 8})
    assert (short.subjects("is"), long.subjects("is")) == ((), ("slow",))


def test_a_setting_reaches_into_macros(tmp_path):
    *_, long = spec(tmp_path, ADD).variants("add32", target="gfx1100", wave=32)
    assert str(long.operands[1]) == "carry: 1 registers"


def test_without_a_target_each_one_gives_its_own_variants(tmp_path):
    isa = spec(tmp_path, 'form f\n "F."\n for n in 1..2 if target == gfx942 else none\n d: out reg(n)\n')
    assert [variant.values["n"] for variant in isa.variants("f")] == [1, 2]
    assert all(variant.refusal(as_target("gfx1100")) for variant in isa.variants("f"))
    assert isa.variants("f", target="gfx1100") == ()


def test_an_alias_is_the_same_form_behind_its_own_gate(tmp_path):
    isa = spec(tmp_path, ADD + "alias plus{N: 32|64} = add{N} on gfx1100\n")
    variant = isa.variants("plus64", target="gfx942")[0]
    assert variant.form.alias_of == "add64"
    assert "needs gfx1100" in str(variant.refusal(as_target("gfx942")))
    assert variant.refusal(as_target("gfx1100")) is None


@pytest.mark.parametrize(
    ("forms", "message", "line"),
    [
        ('form f\n "F."\n use binery(1)\n', "did you mean binary", 3),
        ('form f\n "F."\n use binary\n', "takes 1 argument, got 0", 3),
        ('form f\n "F."\n use binary(1)\n is slow when wide\n', "wide is no slot", 4),
        ('template t\n use t\nform f\n "F."\n use t\n', "uses itself", 2),
        (ADD + "alias plus = add\n", "no form above is called add", 6),
        (ADD + "alias plus = add{N}\n", "only the holes of plus", 6),
    ],
)
def test_a_mistake_is_reported_at_its_line(tmp_path, forms, message, line):
    with pytest.raises(SpecError, match=message) as raised:
        spec(tmp_path, forms)
    assert raised.value.line == line


def test_a_mistake_in_a_template_is_blamed_on_the_file_that_holds_it(tmp_path):
    (tmp_path / "prelude_more.isa").write_text("template t\n d: out rge(1)\n")
    with pytest.raises(SpecError, match="did you mean reg") as raised:
        spec(tmp_path, 'form f\n "F."\n use t\n')
    assert raised.value.location.file.endswith("prelude_more.isa")


def test_an_opaque_group_is_known_by_whole_words_of_its_start(tmp_path):
    isa = spec(tmp_path, "opaque image | exp\n")
    assert [isa.is_opaque(name) for name in ("image_load", "exp", "expand")] == [True, True, False]
