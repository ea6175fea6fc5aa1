"""Macros, conditionals, repetitions, includes and symbols mean what they mean to llvm-mc."""

import random

import pytest

import asmgen
from asmgen import gcn
from asmgen.core.errors import ParseError, UsageError
from asmgen.gcn.meaning import evaluate, find_label
from asmgen.gcn.syntax import budget
from asmgen.gcn.syntax.expander import Context, Expander
from asmgen.gcn.syntax.symbols import Symbols
from tests.gcn.syntax.judge import object_file, require_agreement, run_llvm_mc
from tests.gcn.syntax.samples import KERNEL, PROGRAMS, SHOW
from tests.work import calls

OPERATORS = "+ - * / % << >> & | ^ ! && || == != <> < <= > >=".split()  # noqa: SIM905


@pytest.mark.parametrize("text", PROGRAMS.values(), ids=PROGRAMS)
def test_a_program_expands_to_what_llvm_mc_makes_of_it(text):
    require_agreement(text)


def expression(draw, names=(), depth=3):
    if not depth or draw.random() < 0.2:
        return draw.choice([*names, "0", "1", "7", "010", "0b101", "0x7fffffffffffffff", "3ULL", "'a'"])
    operator, space = draw.choice(OPERATORS), draw.choice(["", " "])
    left, right = expression(draw, names, depth - 1), expression(draw, names, depth - 1)
    if operator in ("/", "%", "<<", ">>"):
        right = str(draw.randint(1, 63))
    text = f"{left}{space}{operator} {right}"
    return draw.choice([text, text, f"({text})", f"{draw.choice('-~!+')}({text})"])


def test_random_expressions_come_to_what_llvm_mc_says():
    draw = random.Random(1)
    text = "".join(f".quad {expression(draw)}\n" for _ in range(1500))
    module = gcn.parse(text)
    values = "".join(f".quad {evaluate(module, s, s.operands[0])}\n" for s in module.statements)
    assert object_file(values) == object_file(text)


def block(draw, macros, parameters, depth):
    """Random lines that may call `macros` and use `parameters`."""
    names = ["a", "b", *[f"(\\{name})" for name in parameters]]
    lines = []
    for _ in range(draw.randint(1, 4)):
        value = expression(draw, names, 2)
        inner = (lambda *more: block(draw, macros, [*parameters, *more], depth - 1)) if depth else None
        match draw.randrange(8 if inner else 4):
            case 0:
                lines += [f"{draw.choice(['a =', '.set b,'])} {value}"]
            case 1 if macros:
                arguments = [draw.choice(names) + draw.choice(["", " + 1", "*2"]) for _ in range(2)]
                given = draw.choice([" ", ",", " , "]).join(arguments[: draw.randrange(3)])
                lines += [f"{draw.choice(macros)} {draw.choice([given, 'y=' + arguments[0]])}"]
            case 2 if parameters:
                lines += [f".if ({value}) & 1", ".exitm", ".endif"]
            case 4:
                lines += [f".if {value}", *inner(), f".elseif {names[-1]} & 2", *inner(), ".else", ".endif"]
            case 5:
                lines += [f".rept ({value}) & 3", *inner(), ".endr"]
            case 6:
                lines += [f".irp p{depth}, 4 a, {names[-1]}", *inner(f"p{depth}"), ".endr"]
            case 7:
                lines += [f".irpc c{depth}, 19", *inner(f"c{depth}"), ".endr"]
            case _:
                lines += [f"v_mov_b32 v[({value}) & 255], ({value}) & 0xffff{draw.choice(['', ' ; c'])}"]
    return lines


@pytest.mark.parametrize("seed", range(12))
def test_a_random_program_expands_to_what_llvm_mc_makes_of_it(seed):
    draw = random.Random(seed)
    lines, macros = ["a = 1", "b = 2"], []
    for name in ("first", ".second", "third"):
        lines += [f".macro {name} x=3, y=a", *block(draw, macros, ["x", "y"], 2), ".endm"]
        macros.append(name)
    for _ in range(6):
        lines += block(draw, macros, [], 2)
    require_agreement("\n".join(lines) + "\n")


def test_random_arguments_are_divided_as_llvm_mc_divides_them():
    draw = random.Random(2)
    words = [
        "a",
        "1",
        "(1.5)",
        ".x",
        " . ",
        "+",
        "-",
        "%",
        "<<",
        ":",
        ",",
        "[",
        "]",
        "(a b,c)",
        " ",
        " ",
        " ",
        "==",
    ]
    calls = [f"show x{''.join(draw.choices(words, k=draw.randint(0, 7)))}\n" for _ in range(600)]
    require_agreement(SHOW + "".join(call for call in calls if "===" not in call and "<<=" not in call))


def test_an_instruction_is_blamed_on_the_line_that_was_written_with_the_calls_that_led_there():
    text = ".macro inner\n  s_nop 0\n.endm\n.macro outer\n.rept 2\n inner\n.endr\n.endm\nouter\ns_endpgm\n"
    module = gcn.parse(text, file="k.s")
    first, second, last = module.instructions()
    assert first is not second
    assert first.location[:3] == second.location[:3] == ("k.s", 2, 3)
    assert [call.line for call in first.location.callers] == [6, 9]
    assert [module.index(source) for source in module.sources(first)] == [1, 5, 8]
    assert module.sources(last) == (last,) == module.statements[-1:]
    assert [i.location for i in module.expand().instructions()] == [i.location for i in (first, second, last)]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "macros.inc").write_text(
        '.include "sizes.inc"\n.macro pad\ns_nop rows + extra\n.endm'
    )
    (tmp_path / "lib" / "sizes.inc").write_text("rows = 3\ns_nop 7\n")
    (tmp_path / "lib" / "table.bin").write_bytes(b'\0"\\\xff\n12345')
    (tmp_path / "main.s").write_text('.include "macros.inc"\npad\n.incbin "table.bin", 1, 8\n')
    return tmp_path


def test_includes_and_defines_act_as_llvm_mcs_options(project):
    options = [f"-I{project / 'lib'}", "--defsym=extra=2"]
    text = (project / "main.s").read_text()
    module = require_agreement(text, options=options, include_dirs=[project / "lib"], defines={"extra": 2})
    included, padding = module.instructions()
    assert included.location.file == str(project / "lib" / "sizes.inc")
    assert [(call.file, call.line) for call in padding.location.callers] == [("<gcn>", 2)]


def test_an_include_is_found_beside_its_file_and_read_only_once(project):
    (project / "main.s").write_text('.include "lib/macros.inc"\npad\ns_endpgm\n')
    module = asmgen.read(project / "main.s", defines={"extra": "0x2"})
    (project / "lib" / "sizes.inc").unlink()
    edit = module.edit()
    edit.remove(module.instructions()[-1])
    edited = edit.apply()
    assert [str(gcn.resolve(i, edited)) for i in edited.instructions()] == ["s_nop 7", "s_nop 5"]


def test_a_file_that_includes_itself_is_refused(tmp_path):
    (tmp_path / "a.s").write_text('.include "a.s"\n')
    with pytest.raises(ParseError, match="deeper than the limit of 2,000"):
        asmgen.read(tmp_path / "a.s")


def test_the_generation_is_known_above_the_line_that_names_the_target():
    module = gcn.parse('s_nop .amdgcn.gfx_generation_number\n.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"\n')
    assert str(gcn.resolve(module.instructions()[0], module)) == "s_nop 11"


def test_a_numbered_label_is_the_nearest_in_its_direction():
    module = gcn.parse("1:\n1:\ns_nop 0\n1:\n1:\nend:\nsize = 4\n")
    found = [find_label(module, module.instructions()[0], name) for name in ("1b", "1f", "end", "size", "2f")]
    assert [label and label.line for label in found] == [2, 4, 6, None, None]


MISTAKES = [
    ("s_nop 0\n  v_mov_b32 v0, (1 +\n", 2, 21, "expected a value"),
    ("v_mov_b32 v0, v[1\n", 1, 18, "expected ']'"),
    ("s_nop 0 # why\n", 1, 9, "only at the start of a line"),
    ("s_nop 09\n", 1, 7, "octal"),
    ("s_nop 0x1ffffffffffffffff\n", 1, 7, "64 bits"),
    ("s_nop 0\n /* open\n", 2, 2, "comment is never closed"),
    ('.ascii "open\n', 1, 8, "string is never closed"),
    ("acc = 1\nv_mov_b32 v[ac], 0\n", 2, 1, "ac is not defined here[^$]*did you mean acc"),
    ("v_mov_b32 v[3:2], 0\n", 1, 1, "backwards"),
    ("v_mov_b32 v[-1], 0\n", 1, 1, "negative"),
    ("s_nop \\a\n", 1, 7, "no macro or repetition"),
    (".if 1\ns_nop 0\n", 1, 1, "no .endif"),
    (".if 1\n.else\n.else\n.endif\n", 3, 1, "after the .else"),
    (".if 0\n.else if 1\n.endif\n", 2, 1, ".elseif"),
    (".endif\n", 1, 1, "has no .if"),
    (".if 1 / 0\n.endif\n", 1, 1, "divides by zero"),
    ("here:\n.if here\n.endif\n", 2, 1, "depends on an address"),
    (".macro m\n", 1, 1, "no .endm"),
    (".endr\n", 1, 1, "closes nothing"),
    (".exitm\n", 1, 1, "not in a macro"),
    (".rept -1\n.endr\n", 1, 1, "-1 times"),
    (".macro m\n.endm\n.macro m\n.endm\n", 3, 1, "already defined"),
    (".macro m a, a\n.endm\n", 1, 1, "two parameters"),
    (".macro m a:req\n.endm\nm\n", 3, 1, "needs a value for a"),
    (".macro m a\n.endm\nm 1 2\n", 3, 1, "1 argument at most"),
    (".macro m rows\n.endm\nm row=1\n", 3, 1, "did you mean rows"),
    ('.macro m\n  .error "too wide"\n.endm\nm\n', 2, 3, "too wide[^$]*called from <gcn>:4"),
    (".purgem m\n", 1, 1, "no macro m"),
    (".set a\n", 1, 1, "a name, a comma and a value"),
    ("a = 1\n.equiv a, 2\n", 2, 1, "already defined"),
    ("a = b\nb = a\ns_nop a\n", 3, 1, "in terms of itself"),
    ('.include "absent.inc"\n', 1, 1, "include_dirs"),
    ('.amdgcn_target "sm_90"\n', 1, 1, "takes a string such as"),
    (".amdgpu_metadata\n---\n", 1, 1, "no .end_amdgpu_metadata"),
    (".amdhsa_kernel k\n", 1, 1, "no .end_amdhsa_kernel"),
]


@pytest.mark.parametrize(("text", "line", "column", "cause"), MISTAKES, ids=[row[3] for row in MISTAKES])
def test_what_llvm_mc_refuses_is_refused_with_its_place_and_cause(text, line, column, cause):
    with pytest.raises(ParseError, match=cause) as caught:
        gcn.parse(text)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert run_llvm_mc(text).returncode


DOUBLING = "".join(f".macro m{n + 1}\nm{n}\nm{n}\n.endm\n" for n in range(40))
EXCESSES = {
    "a long repetition": ".rept 1 << 40\ns_nop 0\n.endr\n",
    "nested repetitions": ".rept 1000\n" * 3 + "s_nop 0\n" + ".endr\n" * 3,
    "nested repetitions of a symbol": "n = 1000\n" + ".rept n\n" * 3 + "s_nop 0\n" + ".endr\n" * 3,
    "doubling macros": f".macro m0\ns_nop 0\n.endm\n{DOUBLING}m40\n",
    "endless recursion": ".macro m\nm\n.endm\nm\n",
    "recursion past its end": ".macro m n\n.if \\n\ns_nop \\n\nm (\\n-2)\n.endif\n.endm\nm 5\n",
    "recursion on a symbol": ".macro m\n.if 1\nm\n.endif\n.endm\nm\n",
    "a doubling argument": ".macro m a\n.if 1\nm \\a\\a\n.endif\n.endm\nm x\n",
    "parentheses": f"s_nop {'(' * 10_000}1{')' * 10_000}\n",
    "signs": f".if {'-' * 10_000}1\n.endif\n",
    "conditionals": ".if 1\n" * 2001 + ".endif\n" * 2001,
    "repetitions": ".rept 1\n" * 2001 + "s_nop 0\n" + ".endr\n" * 2001,
}


@pytest.mark.parametrize("text", EXCESSES.values(), ids=EXCESSES)
def test_an_excess_is_refused_quickly_and_by_name(text):
    def refuse():
        with pytest.raises(ParseError, match="limit") as caught:
            gcn.parse(text)
        assert caught.value.code == "limit"

    assert calls(refuse) < 3_000_000


def test_an_excess_that_conditions_hide_is_refused_when_it_is_reached(monkeypatch):
    monkeypatch.setattr(budget, "MAX_EXPANDED_LINES", 10_000)
    with pytest.raises(ParseError, match="limit of 10,000 lines"):
        gcn.parse(".macro m n\n.if \\n\nm (\\n-1)\nm (\\n-1)\n.endif\n.endm\nm 40\n")


COUNTED = {
    "a guard": ".rept 30\n.ifndef done\ndone:\n.rept 30\ns_nop 0\n.endr\n.endif\n.endr\n",
    "a countdown": "n = 9\n.rept 9\n.rept n\ns_nop 0\n.endr\nn = n - 1\n.endr\n",
    "a serial number": ".macro m\n.if \\@ == 0\n.rept 50\ns_nop 0\n.endr\n.endif\n.endm\n.rept 9\nm\n.endr\n",
    "the registers so far": (
        ".rept 9\n.ifeq .amdgcn.next_free_vgpr\n.rept 50\nv_mov_b32 v0, 0\n.endr\n.endif\n.endr\n"
    ),
    "a macro made anew": (
        ".macro m\n.rept 50\ns_nop 0\n.endr\n.endm\n"
        ".rept 9\n.if 1\nm\n.endif\n.purgem m\n.macro m\n.endm\n.endr\n"
    ),
    "a recursion": ".macro m n\n.if \\n\nm \\n-1\nm \\n-1\n.endif\ns_nop 0\n.endm\nm 5\n",
}


@pytest.mark.parametrize("text", COUNTED.values(), ids=COUNTED)
def test_counting_ahead_refuses_nothing_that_would_fit(text, monkeypatch):
    expander = Expander(Context(), Symbols(), lambda: None)
    expected = expander.run(gcn.parse(text).statements).statements
    monkeypatch.setattr(budget, "_LARGE", 0)
    monkeypatch.setattr(budget, "MAX_EXPANDED_LINES", expander._budget.lines)
    assert len(gcn.parse(text).expanded) == len(expected)


def test_what_is_within_the_limits_is_read():
    chain = "".join(f"x{n} = x{n + 1} + 1\n" for n in range(3000)) + "x3000 = 0\n"
    recursion = ".macro m\nn = n - 1\n.if n\nm\n.endif\n.endm\nn = 1900\nm\n"
    unreached = ".rept 0\n.rept 1 << 40\ns_nop 0\n.endr\n.endr\n.rept 1 << 40\n.endr\n"
    shrinking = "k = 4000\n.rept k\nk = 0\n.rept k\ns_nop 0\n.endr\n.endr\n"
    module = gcn.parse(f"{chain}{recursion}{unreached}{shrinking}s_nop {'(' * 1999}x0 + n{')' * 1999}\n")
    assert [str(gcn.resolve(i, module)) for i in module.instructions()] == ["s_nop 3000"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": b"s_nop 0"}, "as a str"),
        ({"target": "sm_90"}, "is a ptx target"),
        ({"target": "gfx943"}, "did you mean gfx942"),
        ({"defines": {"a b": 1}}, "not a symbol's name"),
        ({"defines": {"a": 1.5}}, "integers"),
        ({"defines": ["a=1"]}, "maps names"),
        ({"include_dirs": [1]}, "list of paths"),
    ],
)
def test_a_wrong_argument_is_named(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        gcn.parse(**{"text": KERNEL, **arguments})
