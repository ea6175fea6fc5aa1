import contextlib
import random

import pytest
from hypothesis import given

from asmgen.core.errors import ParseError, UsageError
from asmgen.core.location import Location
from asmgen.ir import Address, Expression, Group, Modified, Name, Number, Pair, Vector
from asmgen.ptx.dialect import PTX, parse
from asmgen.ptx.nodes import Declaration, FunctionHeader, Setting, Variable
from asmgen.ptx.syntax import parse_operand, parse_statements
from asmgen.ptx.syntax.plain import PlainReader
from tests.ptx.syntax.judge import HEAD, in_kernel, in_module, machine_code, run_ptxas
from tests.ptx.syntax.samples import KERNEL, SEEDED, anatomy, meaning, mutated, spellings
from tests.work import calls

ODD_BUT_LEGAL = [
    *map(
        in_kernel,
        [
            "// a carriage return\rdoes not end a comment",
            "add .u32 r, r, 1; add/**/.u32%r1,%r1,1; add\n.u32 r, r, 1;",
            "mov.b32 r, %tid .x; mov.b32 r, v/**/.y;",
            "@ ! p ret; L1 : L2: {} L3: .reg.b32%z;",
            "ld.global.u32 r, [d].unified; ld.global.L2::128B.u32 r, [ d + -4 ] .unified;",
            "ld.global.u32 r, [d+1<<2]; ld.global.u32 r, g[r+1]; ld.global.u32 r, g[1+1]; mov.u64 d, g+4;",
            "setp.eq.u32 p | q, r, r; setp.eq.and.u32 _|q, r, r, ! p;",
            "mov.b32 r, 5 % 2; mov.b32 r, ( .u64 )1 ? - 1 : ~0b11U; mov.b32 r, 1 - -WARP_SZ; mov.b32 r, (1);",
            "mov.f32 x, .5e1; mov.f32 x, 1.; mov.f32 x, 1e5;",
            "mov.f32 x, (0F3f800000); mov.f32 x, -0d3FF0000000000000;",
            "mov.b64 d, 0x1ffffffffffffffff; mov.b64 d, {r, 1+2}; mov.b32 r, 017;",
            "vmad.s32.s32.s32 r, -r.b0, r.h1, r;",
            "call f; call f, (); call (), f, ();",
            "T: .branchtargets L<2>, M; L0: L1: M: brx.idx r, T;",
            "P: .callprototype ()_ (.param .b8 _[12]) .noreturn; C: .calltargets f;",
            ".align 4 .local .b32 z[WARP_SZ]; .reg .b32 w<0x4>, mov; mov.b32 mov, 3; .reg .b32;",
            '.pragma "nounroll", "a\\";',
            ".loc 1\n2\n3 ret;",
            'mov.b32 r,\n#line 3 "a"\n1; # 3 "a" 1 3',
            ".extern .func z();\f\x1a",
        ],
    ),
    *map(
        in_module,
        [
            '.file 1 "a // b", 1',
            ".global .u32 a = 1, b[2] = {}, c<2>; .attribute(.managed) .global .u32 e;",
            ".global .texref t = {width=4, filter_mode = nearest};",
            '.entry k .pragma "nounroll"; .maxntid WARP_SZ { ret; }',
            ".visible.entry k(.param .u64 .ptr.global.align 8 a, .param .texref t){ret;}",
            ".extern .func f()\n.func () h() { ret; } .func j(); .alias j, h;",
            ".section .debug_info { .b8 1\n, - 2 .b32 .debug_info + 4 A: B: .b32 B\n// c\n-A }",
            ".metadata_section { }",
        ],
    ),
]

BROKEN = [
    ("mov.b32 r, 1\nret;", 1, 13, "expected ';'"),
    ("mov.b32 r, a\n.reg .b32 z;", 1, 13, "expected ';'"),
    ("mov.b32 r 1;", 1, 11, "found '1'"),
    ("mov.b32 r,, 1;", 1, 11, "expected an operand"),
    ("mov.b32 r, 09;", 1, 12, "'09' is not a number"),
    ("mov.f32 x, 1.0f;", 1, 12, "'1.0f' is not a number"),
    ("mov.f32 x, 0f3f80;", 1, 12, "not a number"),
    ("mov.f32 x, -0f3f800000;", 1, 13, "can't take part in an expression"),
    ("mov.b64 d, 99999999999999999999999;", 1, 12, "does not fit in 64 bits"),
    ("mov.b32 r, (1 + 2;", 1, 18, "expected ')'"),
    ("mov.b32 r, 1 ? 2;", 1, 17, "expected ':'"),
    ("mov.b64 d, 4+g;", 1, 14, "a name can only come first"),
    ("mov.b64 d, {r, a;", 1, 17, "expected ',' or '}'"),
    ("ld.global.u32 r, [d-4];", 1, 20, "name+-4"),
    ("ld.global.u32 r, [d;", 1, 20, "expected ',' or ']'"),
    ("ret;\n  ret;;", 2, 7, "no empty statement"),
    ("@1 ret;", 1, 2, "a predicate after '@'"),
    ("@p { ret; }", 1, 4, "expected an opcode"),
    (".rge .b32 z;", 1, 1, "did you mean .reg?"),
    (".reg z;", 1, 6, "a type such as .b32"),
    (".local .b32 .align 4 z;", 1, 13, "must come before the type"),
    (".local .b32 z[2+2];", 1, 16, "not an expression"),
    (".loc 1 2;", 1, 9, "a column number"),
    ("#define N 4", 1, 1, "run the preprocessor"),
    ('  # include "x.h"', 1, 3, "run the preprocessor"),
    ("# a comment", 1, 1, "a comment starts with //"),
    ("mov.b32\N{NO-BREAK SPACE}r, 1;", 1, 8, "no-break space"),
    ("/* open", 1, 1, "never closed"),
    ('.pragma "open;', 1, 9, "never closed"),
]


@pytest.mark.parametrize("text", ODD_BUT_LEGAL, ids=range(len(ODD_BUT_LEGAL)))
def test_what_ptxas_reads_is_read_printed_and_formatted(text):
    module = parse(text)
    assert str(module) == text
    assert machine_code(module.format()) == machine_code(text)


@pytest.mark.parametrize(("text", "line", "column", "cause"), BROKEN)
def test_what_ptxas_refuses_is_refused_with_its_place_and_cause(text, line, column, cause):
    source = in_kernel(text)
    with pytest.raises(ParseError) as caught:
        parse(source, file="k.ptx")
    lines_above = source[: source.rindex(text)].count("\n")
    assert caught.value.location == Location("k.ptx", lines_above + line, column)
    assert cause in str(caught.value)
    assert run_ptxas(source)[0] is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no PTX here"),
        ("// by nvcc\r" + HEAD.replace("\n", "\r"), "carriage return alone"),
        (HEAD + ".entry k()\n{\n{ ret; }\n", "the '{' on line 5"),
        (HEAD + ".entry k(.param .u32 n)", "the body of k"),
        (HEAD + ".entry k(.param .u32 n,", "expected a parameter"),
        (HEAD + ".section .debug_str", "the body of .debug_str"),
        (HEAD + ".entry k() { ret; } }", "closes nothing"),
        (HEAD + ".entry k() .maxntd 1 { ret; }", "did you mean .maxntid?"),
        (HEAD + ".entry k() { ret;\n.entry j() { ret; }", "'{' on line 4"),
        (HEAD + ".entry k() { ret; }\nret;", "outside any function"),
        (HEAD + "\0.entry k() { ret; }", "U+0000"),
    ],
)
def test_a_file_that_is_not_whole_is_refused(text, cause):
    with pytest.raises(ParseError) as caught:
        parse(text)
    assert cause in str(caught.value)


def test_text_for_other_tools_is_kept_unread():
    source = (
        '.nv_intermediate_source_section {\n.code_block {\n.source_begin\n any } " /* \n.source_end\n}\n}'
    )
    text = in_module(f'{source}\n@@DWARF .byte 1, 2 ; {{ "')
    assert str(parse(text)) == text
    assert source in parse(text).format()


def test_bytes_are_not_text():
    with pytest.raises(UsageError, match="takes a path"):
        parse(KERNEL.encode())


@SEEDED
@given(spellings())
def test_spacing_is_kept_and_changes_no_meaning(text):
    module = parse(text)
    assert str(module) == text
    assert meaning(module) == meaning(parse(KERNEL))
    lines = text.split("\n")
    for instruction in module.instructions():
        _, line, column, _ = instruction.location
        assert lines[line - 1][column - 1 :].startswith("@" if instruction.guard else instruction.opcode[:2])


def outcome(text):
    try:
        module = parse(text)
    except ParseError as error:
        assert 1 <= error.line <= text.count("\n") + 1  # noqa: PT017
        assert 1 <= error.column <= len(text.split("\n")[error.line - 1]) + 1  # noqa: PT017
        return str(error)
    assert str(module) == text
    return anatomy(module.statements)


def test_damage_gives_only_parse_errors_and_the_short_cut_changes_nothing(monkeypatch):
    generator = random.Random(3)
    texts = [KERNEL, *ODD_BUT_LEGAL, *(mutated(KERNEL, generator) for _ in range(500))]
    outcomes = [outcome(text) for text in texts]
    assert {str, list} == set(map(type, outcomes))
    monkeypatch.setattr(PlainReader, "read", lambda self, emit, *place: place)
    assert [outcome(text) for text in texts] == outcomes


@pytest.mark.parametrize(
    "nest",
    [
        lambda n: ".entry k() " + "{" * n + "}" * n,
        lambda n: ".entry k()\n" + "{\n" * n + "}\n" * n,
        lambda n: ".global .u32 z = " + "(" * n + "1" + ")" * n + ";",
        lambda n: ".global .u32 z[1] = " + "{" * n + "1" + "}" * n + ";",
    ],
)
def test_nesting_is_limited_to_2000(nest):
    assert parse(HEAD + nest(2000)).format()
    with pytest.raises(ParseError, match="limit of 2,000"):
        parse(HEAD + nest(2001))


@pytest.mark.parametrize(
    ("start", "piece", "end"),
    [
        ("", "add.u32 r, r, 1; ", ""),
        ("", "/**/", "ret;"),
        ("", "/* ", ""),
        ("", " ", "?"),
        ("", "L: ", ""),
        ("", "ret;\r", ""),
        ("", "ret /**/; // c\r", ""),
        ("mov.b32 r, ", "1+", "1;"),
        ("mov.b32 r, ", "9", ";"),
        ("mov.b32 r, ", "[", ";"),
        ("mov.b32 r, ", "{ ", ";"),
        ("mov.b32 r, v", ".x", ";"),
        ("add", " .x", ";"),
        (".loc 1 2 3\n", "// c\n", ""),
        (".global .u8 z[] = {", "1, ", "1};"),
        (".global .u8 z[] = {", "1, ", "99999999999999999999999, 1};"),
        ("", "\0", "x"),
    ],
)
def test_work_grows_in_step_with_the_text(start, piece, end):
    def read(count):
        with contextlib.suppress(ParseError):
            parse_statements(start + piece * count + end)

    assert calls(read, 16_000) < 20 * calls(read, 1_000)


@pytest.mark.parametrize(
    ("text", "kind", "items"),
    [
        ("%tid.x", Name, None),
        ("-0x10", Number, None),
        ("!p", Modified, [Name("p")]),
        ("p|q", Pair, [Name("p"), Name("q")]),
        ("{a, _}", Vector, [Name("a"), Name("_")]),
        ("(a)", Group, [Name("a")]),
        ("(1)", Expression, [Number("1", 1)]),
        ("a+-4", Expression, [Name("a"), Number("-4", -4)]),
        ("[map, {x}]", Address, [Name("map"), Vector.of([Name("x")])]),
    ],
)
def test_an_operand_is_read_into_its_parts(text, kind, items):
    operand = parse_operand(text)
    assert (type(operand), operand.text) == (kind, text)
    assert items is None or list(operand.items) == items


def test_a_fragment_may_be_a_header_with_no_body_and_comes_from_its_origin():
    origin = Location("kernel.py", 7)
    text = ".visible .func (.reg .b32 r) f(.param .align 8 .b8 a[16]) .noreturn .abi_preserve 4\n"
    (header,) = PTX.parse_fragment(text, origin)
    assert isinstance(header, FunctionHeader)
    assert (header.kind, header.name, header.linkage, header.has_body) == ("func", "f", ("visible",), True)
    assert header.results == (Variable("r", "reg", "b32"),)
    assert header.parameters == (Variable("a", "param", "b8", dimensions=(16,), align=8),)
    assert header.settings == (Setting("noreturn"), Setting("abi_preserve", (4,)))
    assert header.location == origin
    with pytest.raises(ParseError) as caught:
        PTX.parse_fragment("\n\nret", origin)
    assert caught.value.location == origin


def test_a_declaration_describes_each_of_its_variables():
    (declaration,) = parse_statements(".extern .shared .align 16 .v2 .f32 a[][3], b<4>, c = 1.5;")
    assert isinstance(declaration, Declaration)
    common = {"space": "shared", "type": "f32", "vector": 2, "align": 16, "attributes": ("extern",)}
    assert declaration.variables == (
        Variable("a", dimensions=(None, 3), **common),
        Variable("b", count=4, **common),
        Variable("c", initializer=Number("1.5", 1.5), **common),
    )
