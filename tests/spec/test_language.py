"""The spec language, on small instruction sets of its own."""

import pytest

from asmgen.core.errors import SpecError, UsageError
from asmgen.core.targets import Version, as_target
from asmgen.spec import Effect, InstructionSet, Mismatch, Shape, bind, includes

PRELUDE = """\
kind reg(type) "a .{type} register"
kind const(values) "a constant, {values}"
kind vec(element, length) "a vector of {length}, each {element}"
set type = f16 | f32 | u32
set memory = global | async
ordered $type
"""

FORMS = """\
form mix .{round?}.ftz?.{to}.{ab}.{ab}    since 7.0  on sm_80
    "Mix two values."
    round = rn | rz [since 8.0]
    to, ab = $type
    require not ftz or to == f32    ".ftz needs an .f32 result"
    when ab == f16: on sm_90
    d: out reg(to)
    a, b: in reg(ab)
    c?: in const(0..8 step 4) | reg(u32) [since 8.5]
    reads global via async when ftz
    hold d until mix.wait

form tile.{op} .{shape}
    op = load "Load a tile." | store "Store a tile."
    shape = m{M: 8 | 16}n{N: 8..24 step 8}
    let count = M * N / 64
    data: in vec(reg(f32) | (reg(f16) if M == 8 else none), count)

form old    dropped 6.4 from sm_70
    "Do something outdated."

register lane{N: 0..1}: u32 | u16 with x | y    since 7.8    "A lane."
"""


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASMGEN_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def read(tmp_path):
    def read(forms):
        (tmp_path / "prelude.isa").write_text(PRELUDE)
        (tmp_path / "forms.isa").write_text(forms)
        return InstructionSet(tmp_path)

    return read


def fits(kind, shape):
    if kind.name == "const":
        return shape.sort == "integer" and includes(kind.arguments[0], shape.detail)
    if kind.name == "vec":
        return shape.sort == "vector" and len(shape.items) == kind.arguments[1]
    return shape == Shape("register", kind.arguments[0])


F16, F32, U32 = (Shape("register", name) for name in ("f16", "f32", "u32"))


def test_modifiers_set_the_operands_and_effects(read):
    variant = read(FORMS).variants("mix.ftz.f32.u32.u32")[0]
    assert [(o.name, o.role, str(o.kinds[0])) for o in variant.operands] == [
        ("d", "out", "a .f32 register"),
        ("a", "in", "a .u32 register"),
        ("b", "in", "a .u32 register"),
    ]
    assert variant.effects == (Effect("reads", ("global",), "async"), Effect("hold", ("d",), "mix.wait"))


def test_modifiers_come_in_any_order_but_types_keep_theirs(read):
    variant = read(FORMS).variants("mix.f32.ftz.u32.rn.u32")[0]
    assert (variant.values["to"], variant.values["ab"], variant.values["round"]) == ("f32", "u32", "rn")


def test_a_slot_in_the_name_makes_a_form_for_each_word(read):
    forms = read(FORMS).forms("tile")
    assert [(form.name, form.description) for form in forms] == [
        ("tile.load", "Load a tile."),
        ("tile.store", "Store a tile."),
    ]


def test_the_holes_of_a_word_are_variables(read):
    isa = read(FORMS)
    kinds = [isa.variants(f"tile.load.{shape}")[0].operands[0].kinds[0] for shape in ("m16n24", "m8n8")]
    assert list(map(str, kinds)) == [
        "a vector of 6, each a .f32 register",
        "a vector of 1, each a .f32 register or a .f16 register",
    ]


def test_a_modifier_may_hold_a_ratio(read):
    isa = read('form pack .sp::2:4?.{ratio}\n    "Pack."\n    ratio = of::{KEPT: 1 | 2}:{GROUP: 4 | 8}\n')
    assert isa.variants("pack.of::2:8.sp::2:4")[0].values["GROUP"] == 8


def test_a_register_template_makes_each_register(read):
    registers = read(FORMS).registers
    assert list(registers) == ["lane0", "lane1"]
    lane = registers["lane1"]
    assert (lane.type, lane.former_types, lane.components) == ("u32", ("u16",), ("x", "y"))


@pytest.mark.parametrize(
    ("opcode", "message"),
    [
        ("mxi.f32", "there is no instruction mxi; did you mean mix?"),
        ("tile.lod.m8n8", "did you mean tile.load?"),
        ("tile.m8n8", "did you mean tile.load.m8n8 or tile.store.m8n8?"),
        ("tile.m8n8.store", "did you mean tile.store.m8n8?"),
        ("tile.load", "also needs .m8n8, .m8n16"),
        ("mix.f33.f32.f32", "has no modifier .f33; did you mean .f32?"),
        ("mix.ftz.u32.u32.u32", ".ftz needs an .f32 result"),
        ("mix.rn.rz.f32.f32.f32", ".rz can't be used with .rn"),
        ("mix.ftz.ftz.f32.f32.f32", ".ftz is given once too often"),
        ("mix.f32.f16.u32", "needs the same word in both {ab} places, but has .f16 and .u32"),
        ("mix.u32.u32.f32", "out of order; did you mean mix.f32.u32.u32?"),
    ],
)
def test_a_wrong_opcode_is_explained(read, opcode, message):
    with pytest.raises(Mismatch) as caught:
        read(FORMS).variants(opcode)
    assert message in caught.value.message


@pytest.mark.parametrize(
    ("opcode", "shapes", "target", "version", "code", "message"),
    [
        ("mix.f32.f32.f32", [F32], "sm_80", "8.0", "operand-count", "takes 3 or 4 operands, got 1"),
        ("mix.f32.f32.f32", [F32, U32, F32], "sm_80", "8.0", "operand-type", "a of mix.f32.f32.f32 must be"),
        ("mix.f32.f32.f32", [F32] * 3 + [Shape("integer", 2)], "sm_80", "8.0", "immediate", "steps of 4"),
        ("mix.f32.f32.f32", [F32] * 3 + [U32], "sm_80", "8.0", "version", "needs ISA version 8.5"),
        ("mix.rz.f32.f32.f32", [F32] * 3, "sm_80", "7.0", "version", ".rz in mix needs ISA version 8.0"),
        ("mix.rz.f32.f16.f16", [F32, F16, F16], "sm_80", "7.0", "target", "needs sm_90 or later"),
        ("tile.load.m16n8", [Shape("vector", None, (F32,))], "sm_80", "8.0", "operand-count", "vector of 2"),
        ("old", [], "sm_75", "6.4", "target", "not available on sm_75 from ISA version 6.4"),
    ],
)
def test_wrong_operands_targets_and_versions_are_explained(
    read, opcode, shapes, target, version, code, message
):
    with pytest.raises(Mismatch) as caught:
        bind(read(FORMS).variants(opcode), shapes, fits, as_target(target), Version.parse(version))
    assert caught.value.code == code
    assert message in caught.value.message


def test_a_variant_needs_the_latest_version_of_all_its_parts(read):
    isa = read(FORMS)
    assert bind(isa.variants("mix.rz.f32.f32.f32"), [F32] * 3, fits).since == Version(8, 0)
    assert bind(isa.variants("mix.rz.f32.f32.f32"), [F32] * 3 + [U32], fits).since == Version(8, 5)
    assert bind(isa.variants("old"), [], fits, as_target("sm_75"), Version(6, 3)).opcode == "old"


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("d: out reg(to)", "d: output reg(to)", "unexpected"),
        ("d: out reg(to)", "d: out reg(to", "unexpected end of the line"),
        ("d: out reg(to)", "d: out reg(to) ~", "unexpected '~'"),
        ("d: out reg(to)", "d: out rge(to)", "did you mean reg?"),
        ("d: out reg(to)", "d: out reg(to, 2)", "reg takes 1 argument, got 2"),
        ("d: out reg(to)", "d: out reg(too)", "did you mean to?"),
        ("d: out reg(to)", "d: out reg(sized(1, 2))", "sized takes 1 argument, got 2"),
        ("to, ab = $type", "to, ab = $types", "did you mean $type?"),
        ("to, ab = $type", "to, ab, extra = $type", "no slot {extra}"),
        ("when ab == f16: on sm_90", "when ab == rn: on sm_90", "ab is never rn"),
        ("when ab == f16: on sm_90", "when ab == f16: on sm_91", "unknown target sm_91"),
        ("hold d until", "hold e until", "no operand e"),
        ("via async", "via asink", "did you mean async?"),
        ("{N: 8..24 step 8}", "{8..24}", "a hole looks like"),
        ("{N: 8..24 step 8}", "{N: 8..24 step 0}", "can't be worked out"),
        ("{N: 8..24 step 8}", "{N: 24..8}", "stands for nothing"),
        ("form tile.{op} .{shape}", "form tile.{op} .{shape}.{size}", "what the slot {size} holds"),
        ('from sm_70\n    "Do something outdated."', "from sm_70", "needs a description"),
        ("u32 | u16 with", "u33 with", "unknown type u33"),
        ("lane{N: 0..1}", "lane{N: 0 | 0}", "already defined"),
    ],
)
def test_a_mistake_in_a_spec_file_is_reported_with_its_line(read, tmp_path, right, wrong, message):
    with pytest.raises(SpecError) as caught:
        read(FORMS.replace(right, wrong))
    assert message in str(caught.value)
    assert caught.value.location[:2] == (
        str(tmp_path / "forms.isa"),
        FORMS[: FORMS.index(right)].count("\n") + 1,
    )


def test_a_form_that_fails_for_some_modifiers_is_blamed_when_they_are_used(read):
    isa = read(FORMS.replace("M * N / 64", "64 / (M - 8)"))
    assert isa.variants("tile.load.m16n8")
    with pytest.raises(SpecError, match=r"this form fails for tile\.load\.m8n8") as caught:
        isa.variants("tile.load.m8n8")
    assert caught.value.line == 13


def test_what_one_file_defines_is_unknown_to_the_next(read, tmp_path):
    (tmp_path / "a.isa").write_text("set private = x | y\n")
    with pytest.raises(SpecError, match=r"nothing says what the slot \{private\} holds"):
        read('form f .{private}\n    "F."\n')


def test_the_cache_is_used_until_a_file_changes(read, monkeypatch):
    read(FORMS)
    with monkeypatch.context() as patch:
        patch.delattr("asmgen.spec.reader.read_spec")
        assert read(FORMS).mnemonics == ["mix", "old", "tile"]
    assert read(FORMS.replace("form old", "form new")).mnemonics == ["mix", "new", "tile"]


def test_a_folder_with_no_spec_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"no \.isa files"):
        InstructionSet(tmp_path / "absent")
