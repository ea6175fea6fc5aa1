import contextlib
import random
import re

import pytest

import asmgen
from asmgen import ptx
from tests import corpus
from tests.ptx.lift.rebuilding import lifted_faithfully, rebuilt
from tests.ptx.syntax.judge import HEAD, machine_code, require_the_newest_ptxas, run_ptxas
from tests.ptx.syntax.samples import KERNEL, mutated, respaced
from tests.work import calls

RELOCATABLE = ("-arch=sm_90", "-c")


def kernel(code, declarations=""):
    """A module whose kernel keeps what `code` leaves in r, x, y and d."""
    return f"""{HEAD}.global .u32 g[4] = {{1, 2, 3, 4}};
{declarations}
.visible .entry k(.param .u64 out)
{{
.reg .b32 r, a; .reg .f32 x; .reg .f64 y; .reg .b64 d, o; .reg .pred p; .reg .v4 .u32 v;
ld.param.u64 o, [out];
ld.v2.b32 {{r, a}}, [o]; ld.f32 x, [o+8]; ld.f64 y, [o+16]; ld.b64 d, [o+24]; setp.eq.b32 p, r, a;
{code}
st.b32 [o], r; st.f32 [o+8], x; st.f64 [o+16], y; st.b64 [o+24], d;
ret;
}}
"""


def test_a_kernel_reads_as_one_call_for_each_instruction():
    source = lifted_faithfully(KERNEL)
    for line in (
        "# Scales a vector.",
        "ld.param.u32(at(n), out=r[1])  # the length",
        "setp.ge.u32(r[2], r[1], out=(p[1], p[2]))",
        "ld.global_.L1__evict_last.v2.f32(at(rd[2], -8), out=[f[1], f[2]])",
        "mul.f32(f[1], 3.1415927, out=f[1])",
        "bra(done, pred=p[1])",
        "call.uni(twice, (in_,), out=(out,))",
    ):
        assert line in map(str.strip, source.splitlines())
    raw = re.findall(r"ptx\.raw\(\s*['\"]+\s*(\S+)", source)
    assert set(raw) == {".file", ".loc", ".section"}


def test_names_are_kept():
    original, again = ptx.parse(KERNEL), rebuilt(asmgen.lift(ptx.parse(KERNEL)))

    def names(module):
        return [
            name for each in module.instructions() for operand in each.operands for name in operand.names()
        ]

    assert names(again) == names(original)
    assert again.signatures == original.signatures


OPERANDS = {
    "nan": "add.f32 x, x, 0f7FC00123; mov.b32 r, 0fFFA00001; add.f64 y, y, 0dFFF0000000000001;",
    "infinity and zero": "max.f32 x, x, 0fFF800000; mul.f32 x, x, 0f80000000; mul.f64 y, y, -0.0;",
    "rounded": "add.f32 x, x, 0.1; add.f32 x, x, 0d3FB999999999999A; add.f32 x, x, 1e300;",
    "tiny": "add.f32 x, x, 0f00000001; add.f32 x, x, 0f7F7FFFFF; add.f64 y, y, 0d0000000000000001;",
    "single as double": "add.f64 y, y, 0f3DCCCCCD; mov.b64 d, 1.5;",
    "too wide": "add.u32 r, r, 0x1FFFFFFF5; add.u32 r, r, -1U; add.s64 d, d, -0x8000000000000000;",
    "radixes": "add.u32 r, r, 017; xor.b32 r, r, 0b101; xor.b32 r, r, 0XffU;",
    "expression": "add.u32 r, r, (WARP_SZ << 2) /* why */ - 1; mov.pred p, -1; @p mov.b32 r, 1;",
    "element": "ld.global.u32 a, g[1]; ld.global.u32 r, g[a+1]; mov.u64 d, g[2];",
    "offset": "mov.u64 d, g+4; add.u32 r, r+4, 1; ld.local.u32 r, [16];",
    "vector": "ld.v4.u32 v, [o]; mov.b32 v.y, r; add.u32 r, v.g, v.w; st.v4.u32 [o+32], v;",
    "special": "mov.v4.u32 v, %ntid; add.u32 r, v.x, v.z; cvt.u32.u16 a, %tid.r; add.u32 r, r, a;",
    "special guard": "@%is_explicit_cluster add.u32 r, r, 1; @!%is_explicit_cluster add.u32 r, r, 2;",
    "video": "vadd.u32.u32.u32 r.b1, a.h1, r.b2, a; vmad.s32.s32.s32 r, -a.b0, r, a;",
    "negation": "setp.lt.and.u32 p|_, r, a, !p; @!p add.u32 r, r, 1; mov.b64 {r, _}, d;",
    "repeated modifier": "add.sat.sat.s32 r, r, a;",
    "python's words": ".reg .b32 lambda, None, ptx, at, add, u32, tid, module, print, __debug__, __class__;"
    "add.u32 lambda, r, 1; add.u32 None, lambda, 1; add.u32 ptx, None, 1; add.u32 at, ptx, 1;"
    "add.u32 add, at, 1; add.u32 u32, add, 1; mov.u32 tid, %tid.x; add.u32 module, tid, u32;"
    "add.u32 print, module, 1; add.u32 __debug__, print, 1; add.u32 __class__, __debug__, 1;"
    "mov.u32 r, __class__;",
    "near namesakes": ".reg .b32 %r, $r, %r1, r1, r_, %$, $1, %1, _1, %q<3>, q<3>, $q<3>;"
    "add.u32 %r, r, 1; add.u32 $r, %r, 2; add.u32 %r1, $r, 3; add.u32 r1, %r1, r; add.u32 r_, r1, %r;"
    "add.u32 %$, r_, 1; add.u32 $1, %$, 1; add.u32 %1, $1, 1; add.u32 _1, %1, $1; add.u32 %q1, _1, 1;"
    "add.u32 q1, %q01, 1; add.u32 $q1, q1, %q1; mov.u32 r, $q1;",
    "shadowing": "{ add.u32 r, r, 1; .reg .b32 r, g; mov.u32 r, 7; mov.u32 g, 2; add.u32 a, r, g; }"
    ".reg .b32 %t<9>; mov.b32 %t8, a; { .reg .b32 %t<2>; add.u32 %t1, %t8, 1; add.u32 r, r, %t1; }"
    ".reg .b32 %tid; mov.b32 %tid, 3; add.u32 r, r, %tid;",
    "labels": "{ @p bra L; { @!p bra L; add.u32 r, r, 1; L: } add.u32 r, r, 2; } add.u32 r, r, 4; L:"
    "{ L: sub.u32 a, a, 3; setp.gt.s32 p, a, 0; @p bra L; } add.u32 r, r, a; %L: g: {}",
    "jump table": "T: .branchtargets L<2>, far; brx.idx a, T; L0: add.u32 r, r, 1; L1: add.u32 r, r, 2; far:",
    "variables": ".local .align 8 .b32 m<3>; .shared .v2 .f32 s[2][3]; .const .u32 c = 5;"
    "st.local.b32 [m2], a; ld.shared.f32 x, [s+4]; ld.const.u32 r, [c];",
    "pragma": 'L: .pragma "nounroll"; sub.u32 a, a, 3; setp.gt.s32 p, a, 0; xor.b32 r, r, a; @p bra L;',
}


@pytest.mark.parametrize("code", OPERANDS.values(), ids=OPERANDS)
def test_all_that_a_body_can_say_needs_no_raw_text(code):
    assert "raw" not in lifted_faithfully(kernel(code))


DECLARATIONS = {
    "initialisers": (
        "mov.u64 d, a0; ld.global.f32 x, [a1]; ld.const.f64 y, [a2+8];",
        ".global .s8 a0[2][3] = {{-1, 255, 0x101}, {1 + 1}};"
        ".global .f32 a1[] = {0.1, 0f7FC00001, 0f0000000A};"
        ".const .f64 a2[2] = {0.1, -0.0}; .global .b8 a3[] = {34, 39, 92, 10, 0}; .global .f16 a4;"
        ".global .v2 .u16 a5 = {1, 2}; .global .b32 a6 = 0f3F800000, a7<2>; .global .u8 a8 = 0xFF00(1000);",
    ),
    "addresses": (
        "ld.global.u64 d, [ring];",
        ".func f() { ret; } .global .u64 ring[4] = {generic(g)+8, g+4, f, generic(g)+-4};"
        ".global .u8 packed[2] = {0xFF(g), 0xFF00(generic(g)+4)};",
    ),
    "linkage": (
        "ld.global.u32 r, [e]; ld.global.u32 a, [u].unified; add.u32 r, r, a;",
        ".extern .global .u32 e[]; .weak .global .u32 w = 1; .common .global .u32 c; .extern .const .u32 z;"
        ".visible .const .u32 z = 2; .global .attribute(.managed) .u32 m;"
        ".global .attribute(.unified(19, 95)) .u32 u;",
    ),
    "textures": (
        "tex.1d.v4.u32.s32 v, [t, {a}]; txq.width.b32 a, [t]; add.u32 r, v.x, a;"
        "sust.b.1d.b32.trap [s, {a}], {r};",
        ".global .texref t = {width = 4, filter_mode = nearest}; .global .surfref s;",
    ),
    "functions": (
        "call (r), twice, (a); call (r), other, (5); mov.u64 d, twice; C: .calltargets twice, other;"
        "call (r), d, (r), C; call (r), d, (r), table; P: .callprototype (.reg .b32 _) _ (.reg .b32 n);"
        "call (r), d, (r), P; @p call stop;",
        ".extern .func stop() .noreturn; .func (.reg .b32 z) other(.reg .b32 n);"
        ".func (.reg .b32 z) twice(.reg .b32 twice) { add.u32 z, twice, twice; ret; }"
        ".func (.reg .b32 z) other(.reg .b32 n) { call (z), twice, (n); ret; }"
        ".global .u64 table[2] = {twice, other};"
        ".visible .func nick(); .visible .func name() {} .alias nick, name;",
    ),
    "directives": (
        "",
        '.pragma "nounroll"; .entry a() .maxntid 16, 4 .minnctapersm 2 .pragma "nounroll"; { ret; }'
        ".weak .entry b(.param .u64 .ptr .shared .align 8 q) .reqntid 8, 4, 1 .explicitcluster"
        " .reqnctapercluster 2 .maxnreg 40 { ret; } .extern .entry c(.param .u32 n); .entry kernel {}",
    ),
}


@pytest.mark.parametrize("parts", DECLARATIONS.values(), ids=DECLARATIONS)
def test_all_that_a_module_can_declare_needs_no_raw_text(parts):
    assert "raw" not in lifted_faithfully(kernel(*parts), RELOCATABLE)


def test_a_variable_may_start_with_its_own_address():
    require_the_newest_ptxas()
    source = kernel("ld.global.u64 d, [ring];", ".global .u64 ring[2] = {generic(ring)+8, ring};")
    assert "raw" not in lifted_faithfully(source, RELOCATABLE)


def test_an_offset_of_zero_is_kept_for_code_that_is_not_optimised():
    code = ".local .b32 m; cvta.local.u64 d, m; st.b32 [d+0], a; ld.local.b32 r, [m+0]; ld.b32 a, [d];"
    assert "[d+0], a;\n    ld.local.b32 r, [m+0];\n    ld.b32 a, [d];" in str(
        rebuilt(lifted_faithfully(kernel(code), ("-arch=sm_90", "-O0")))
    )


@pytest.mark.parametrize(
    "head", [".target sm_80, texmode_independent\n.address_size 64", ".target compute_75", ".target sm_30"]
)
def test_the_head_of_a_module_is_kept(head):
    again = rebuilt(lifted_faithfully(f".version 7.0\n{head}\n"))
    assert str(again).split() == f".version 7.0 {head}".replace("compute", "sm").split()


def test_braces_can_nest_deeper_than_python_does():
    step = "{ .reg .b32 t; add.u32 t, r, 1; @p bra L; mov.u32 r, t;"
    assert "raw" not in lifted_faithfully(kernel(step * 150 + "L: }" * 150))


def test_comments_of_every_sort_are_kept():
    text = kernel(
        'add.u32 /* one */ r, // two "\n r, 1; /* three\n four */\n// five\x0c\x00 \\\n{ // six\n} // é'
    )
    source = asmgen.lift(ptx.parse(f"// coding: seven\n{text}"))
    comments = " ".join(re.findall("# (.*)", source))
    assert re.findall("[a-zé]{3,}|é", comments) == [
        "coding",
        "seven",
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "é",
    ]
    assert rebuilt(source.encode()).functions.keys() == {"k"}


def test_layout_makes_no_difference():
    generator, expected = random.Random(1), machine_code(KERNEL)
    for _ in range(10):
        source = asmgen.lift(ptx.parse(respaced(KERNEL, generator)))
        assert "# Raw" not in source
        assert machine_code(str(rebuilt(source))) == expected


def test_long_calls_are_wrapped():
    table = f".global .u32 big[200] = {{{', '.join(map(str, range(1000, 1200)))}}};"
    source = lifted_faithfully(kernel("mov.u64 d, big;", table))
    assert max(map(len, source.splitlines())) <= 110


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("teleport.b32 r, a;", "no instruction teleport"),
        ("add.u32 r, x, 1;", "must be a .u32 register"),
        ("add.u32 r, nowhere, 1;", "nowhere is not declared"),
        ("bra nowhere;", "nowhere is not declared"),
        (".reg .b32 r;", "declared in this block already"),
        ("L: L: bra L;", "declared twice"),
        (".reg .b33 q; mov.b32 q, 1;", "unknown data type"),
    ],
)
def test_a_mistake_stays_as_raw_text_with_its_reason(code, reason):
    text = kernel(code)
    source = asmgen.lift(ptx.parse(text))
    assert re.search(f"# Raw: .*{re.escape(reason)}", source)
    complaints = (
        re.findall(r"; (?:error|fatal) *: (.*)", run_ptxas(str(each))[1]) for each in (text, rebuilt(source))
    )
    assert next(complaints) == next(complaints) != []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("add.u32 r, r, 1;", "no .version"),
        (".version 8.0\n.entry k() {}", "no .target"),
        (".version 8.0\n.target sm_1000", "no target that is known"),
        (".version 7.0\n.target sm_90", "needs PTX 7.8"),
    ],
)
def test_a_module_without_a_usable_head_is_refused(text, cause):
    with pytest.raises(asmgen.AsmgenError, match=cause):
        asmgen.lift(ptx.parse(text))


def test_damage_gives_an_error_or_python_that_runs():
    generator = random.Random(2)
    texts = [KERNEL, *(kernel(*parts) for parts in DECLARATIONS.values())]
    lifted = 0
    for text in (mutated(generator.choice(texts), generator) for _ in range(600)):
        source = None
        with contextlib.suppress(asmgen.AsmgenError):
            module = ptx.parse(text)
            source = asmgen.lift(module)
        if source is not None:
            lifted += 1
            assert [i.opcode for i in rebuilt(source).instructions()] == [
                i.opcode for i in module.instructions()
            ]
    assert lifted > 20


def test_a_built_kernel_lifts_too():
    @ptx.kernel(block=64)
    def double(x: ptx.Ptr[ptx.f32], n: ptx.u32):
        for i in ptx.loop(n):
            x[i] = x[i] * 2

    assert "raw" not in lifted_faithfully(str(double.module("sm_90")))


def test_work_is_linear():
    def work(count):
        step = "{ .reg .b32 t; add.u32 t, r, 1; @p bra L#; mov.u32 r, t; } L#:\n"
        module = ptx.parse(kernel("".join(step.replace("#", str(n)) for n in range(count))))
        return calls(lambda: rebuilt(asmgen.lift(module)))

    work(1)
    assert work(600) < 10 * work(75)


VALID = [row for row in corpus.ptx_index() if row["valid"] == "yes"]


@pytest.mark.parametrize("row", corpus.cases(VALID, lambda row: row["file"]))
def test_the_corpus_keeps_its_machine_code(row):
    path, flags = corpus.FOLDER / "ptx" / row["file"], row["ptxas_flags"].split()
    source = asmgen.lift(asmgen.read(path))
    assert "# Raw" not in source
    cubin, log = run_ptxas(path.read_bytes(), flags)
    if cubin is None:
        pytest.skip(f"this ptxas is too old for the file: {log}")
    assert machine_code(bytes(rebuilt(source)), flags) == machine_code(path.read_bytes(), flags)
