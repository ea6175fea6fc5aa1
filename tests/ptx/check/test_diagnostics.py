"""What the checker says, and where. test_against_ptxas.py has whether it is right to."""

import random

import pytest

import asmgen
from asmgen.ir import Module
from asmgen.ptx.dialect import PTX, parse
from asmgen.ptx.syntax import parse_statements
from tests import corpus
from tests.work import calls

HEAD = ".version 8.0\n.target sm_80\n.address_size 64\n"
REGISTERS = ".reg .u32 %r<4>; .reg .f32 %f<4>; .reg .u64 %rd<4>; .reg .pred %p<2>;"
FIRST = 6


def kernel(*lines):
    """`lines` in a kernel, from line FIRST on."""
    return "\n".join([f"{HEAD}.entry k(.param .u64 p) {{", REGISTERS, *lines, "}"])


def found(text, severity="error", target=None):
    return [d for d in asmgen.check(parse(text), target) if d.severity == severity]


def summary(text, severity="error", target=None):
    return [(d.code, d.line) for d in found(text, severity, target)]


# The fault starts after the caret.
MISTAKES = [
    ("^mvo.u32 %r1, 1;", "unknown-instruction", "did you mean mov?"),
    ("^mul.u32 %r1, 1, 1;", "modifier", "mul.lo.u32"),
    ("@%p0 ^ld.gloabl.f32 %f1, [%rd1];", "modifier", "did you mean .global?"),
    ("^add.u32 %r1, %r1;", "operand-count", "takes 3 operands, got 2"),
    ("add.u32 %r1,  ^%f1, 1;", "operand-type", "convert it with cvt"),
    ("add.f32 %f1, %f1, ^1;", "operand-type", "write 1.0"),
    ("add.u32 %r1, 1, ^%tid.x;", "operand-type", "mov it"),
    ("mov.u32 %r1, ^%tid;", "operand-type", "as in %tid.x"),
    ("ld.global.f32 %f1, ^%rd1;", "operand-type", "needs brackets: [%rd1]"),
    ("ld.global.f32 %f1, ^[%r1];", "operand-type", "64 bits"),
    ("ld.global.f32 %f1, ^[p];", "operand-type", "the variable is in .param"),
    ("ld.global.v4.f32 ^{%f1, %f2}, [%rd1];", "operand-count", "a vector of 4, got 2"),
    ("@^%r1 exit;", "operand-type", "a guard must be a predicate"),
    ("bar.sync ^16;", "immediate", "0 to 15"),
    ("mov.u32 %r1, ^1/0;", "immediate", "divides by zero"),
    ("mov.u32 ^%r4, 1;", "undeclared", "raise the count in %r<4>"),
    ("mov.u64 ^%dr1, 1;", "undeclared", "did you mean"),
    ("mov.u32 %r1, ^%lane_id;", "undeclared", "did you mean %laneid?"),
    ("done: @!%p0 bra ^doen;", "undeclared", "did you mean done?"),
    ("mov.u32 ^late, 1; .reg .u32 late;", "undeclared", "further down"),
    (".reg .u32 x, ^%r2;", "duplicate", "already declared, on line 5"),
    (".reg .bf16 ^h;", "declaration", "declare h as .b16"),
    (".local .u32 ^x = 1;", "initializer", "only .global and .const"),
    ("st.param.u64 ^[p], 1;", "parameter", "can't be written"),
    ("^fence.proxy.async;", "target", "needs sm_90 or later, but the target is sm_80"),
    ("mov.u32 %r1, ^%clusterid.x;", "target", "%clusterid needs sm_90"),
    ("^ld.param::entry.u64 %rd1, [p];", "version", "raise .version to 8.3"),
    (".shared .f32 ^tile[20000];", "limit", "80000 bytes of static shared memory"),
    (".func f(.reg .u32 a); ^call f, (%f1);", "call", "is a .f32, but must be a .u32"),
    ("t: .branchtargets ^%r1;", "label", "lists labels"),
    ('^.file 1 "a.cu"', "misplaced", "outside any function"),
    ("^.version 8.0", "header", "at the start"),
]


@pytest.mark.parametrize(("line", "code", "advice"), MISTAKES)
def test_a_mistake_gets_its_code_line_column_quote_and_advice(line, code, advice):
    (error,) = found(kernel("  " + line.replace("^", "")))
    assert (error.code, error.line, error.location.column) == (code, FIRST, line.index("^") + 3)
    assert error.quote in " ".join(line.replace("^", "").split())
    assert advice in str(error)


def test_every_mistake_is_reported_in_one_run():
    lines = [f"{{ {line.replace('^', '')} }}" for line, code, _ in MISTAKES if code != "duplicate"]
    assert [error.line for error in found(kernel(*lines))] == list(range(FIRST, FIRST + len(lines)))


def test_an_undeclared_name_does_not_hide_the_other_mistakes_on_its_line():
    assert [e.code for e in found(kernel("add.u32 x, y, %f1;"))] == [
        "undeclared",
        "undeclared",
        "operand-type",
    ]


def test_a_second_declaration_is_related_to_the_first():
    (error,) = found(kernel("again:", "again:"))
    assert (error.line, error.related) == (FIRST + 1, [FIRST])


def test_a_given_target_overrides_the_modules_own():
    assert summary(kernel("fence.proxy.async;"), target="sm_90") == []
    assert summary(kernel("cp.async.wait_all;"), target="sm_75") == [("target", FIRST)]


def test_a_module_with_no_target_needs_one_to_be_given():
    text = ".version 8.0\n.entry k() { fence.proxy.async; }"
    assert summary(text) == [("header", 1)]
    assert summary(text, target="sm_90") == []
    assert summary(text, target="sm_80") == [("target", 2)]


def test_a_fragment_may_use_names_from_around_it_but_not_wrong_forms():
    text = ".reg .f32 x;\nloop: @p ld.global.f32 x, [a+4];\nadd.u32 n, n, x;\nadd.u33 n, n, 1;\nbra out;"
    assert [(d.code, d.line) for d in asmgen.check(parse(text))] == [("operand-type", 3), ("modifier", 4)]


def test_a_mistake_in_an_edit_is_blamed_on_the_python_that_made_it():
    module = parse(kernel("exit;"))
    edit = module.edit()
    edit.insert_before(module.instructions()[0], "add.u32 %r1, 1, %f1;")
    error, *_ = asmgen.check(edit.apply())
    assert error.location.file == __file__


@pytest.mark.parametrize(
    ("lines", "blamed"),
    [
        (["add.u32 %r1, %r2, 1;", "add.u32 %r1, %r2, 1;"], [0]),
        (["add.u32 %r1, %r1, 1;"], [0]),
        (["@%p0 exit;"], [0]),
        (["ld.global.u32 %r1, [%rd1];"], [0]),
        (["mov.u64 %rd1, 0;", "st.global.u8 [%rd2], %r1;"], [1]),
        (["mov.b64 %rd1, {%r1, %r2};"], [0]),
        (["mov.u32 %r1, 1;", "{ .reg .u32 %r1; mov.u32 %r2, %r1; }"], [1]),
        (["mov.pred %p0, 1;", "@%p0 bra L;", "mov.u32 %r1, 1;", "exit;", "L: mov.u32 %r2, %r1;"], [4]),
        (["mov.pred %p0, 1;", "@%p0 mov.u32 %r1, 1;", "@%p0 mov.u32 %r2, %r1;"], []),
        (["mov.pred %p0, 1;", "@%p0 bra L;", "mov.u32 %r1, 1;", "L: mov.u32 %r2, %r1;"], []),
        (["bra B;", "A: mov.u32 %r2, %r1;", "exit;", "B: mov.u32 %r1, 1;", "bra A;"], []),
        (["mov.u32 %r1, 1;", "mov.b64 %rd1, {%r1, %r2};"], []),
        (["mov.u64 %rd1, 0;", "st.global.u8 [%rd1], %r1;"], []),
        (["// implicit-def: %r1", "mov.u32 %r2, %r1;"], []),
        (["brand.new %r1, %r3;", "mov.u32 %r2, %r1;"], []),
    ],
)
def test_a_register_that_nothing_can_have_written_gets_one_warning(lines, blamed):
    assert summary(kernel(*lines), "warning") == [("uninitialized", FIRST + at) for at in blamed]


def test_a_parameter_is_written_by_the_caller_but_a_result_is_not():
    text = f"{HEAD}.func (.reg .u32 out) f(.reg .u32 in) {{\nadd.u32 out, out, in; }}"
    assert [d.message for d in found(text, "warning")] == ["out is read before anything has written it"]


@pytest.mark.parametrize(
    ("lines", "blamed"),
    [
        (["ret;", "mov.u32 %r1, 1;", "mov.u32 %r2, 1;"], [1]),
        (["exit;", "L: mov.u32 %r1, 1;", "bra L;"], [1]),
        (["bra L;", "mov.u32 %r1, 1;", "L: trap;", "mov.u32 %r1, 1;"], [1, 3]),
        (["t: .branchtargets A;", "brx.idx 0, t;", "B: mov.u32 %r1, 1;", "A: mov.u32 %r1, 1;"], [2]),
        (["mov.pred %p0, 1;", "@%p0 ret;", "mov.u32 %r1, 1;"], []),
        (["trap;", "ret;"], []),
        (["bra nowhere;", "mov.u32 %r1, 1;"], []),
    ],
)
def test_each_stretch_of_code_that_cannot_run_gets_one_warning(lines, blamed):
    assert summary(kernel(*lines), "warning") == [("unreachable", FIRST + at) for at in blamed]


@pytest.mark.parametrize(
    "line",
    [
        "add.u32 %r1, 1, k;",
        "add.sat.sat.s32 %r1, 1, 1;",
        "add.u32.rank %r1, 1, 1;",
        "max.texref.s32 %r1, 1, 1;",
        "bar.sync.any 0;",
        "mov.u32 %r1, 0; movmatrix.sync.aligned.m8n8.trans.row.b16 %r1, %r1;",
    ],
)
def test_what_ptxas_takes_by_oversight_is_a_warning(line):
    assert [(d.severity, d.code) for d in asmgen.check(parse(kernel(line)))] == [("warning", "dubious")]


def test_a_function_that_is_never_defined_is_a_warning_unless_it_is_extern():
    assert summary(f"{HEAD}.func f();\n.extern .func g();", "warning") == [("undefined", 4)]


def test_the_work_is_linear_even_when_all_is_wrong():
    def work(count):
        lines = [f"{{ .reg .u32 a{n}; L{n}: add.u32 a{n}, b{n}, {n}; @%p0 bra L{n}; }}" for n in range(count)]
        module = parse(kernel(*lines))
        assert len(asmgen.check(module)) > count
        return calls(asmgen.check, module)

    assert work(2000) < 10 * work(250)


def test_shuffled_statements_get_diagnostics_and_never_an_exception():
    pieces = [piece.replace("^", "") for piece, _, _ in MISTAKES]
    pieces += ["{", "}", ".entry e(.param .u64 p) {"] * 3
    pieces += [
        "{ }",
        ".func g() { ret; }",
        ".section .s { a: .b8 1 }",
        ".alias f, g;",
        "call (x), %rd1, (1), t;",
    ]
    rng = random.Random(0)
    for _ in range(100):
        statements = parse_statements("\n".join([rng.choice([HEAD, ""]), *rng.choices(pieces, k=10)]))
        assert asmgen.check(Module(statements, PTX))


VALID = [row["file"] for row in corpus.ptx_index() if row["valid"] == "yes"]


@pytest.mark.parametrize("folder", corpus.cases(sorted({file.split("/")[0] for file in VALID})))
def test_what_ptxas_accepts_has_no_error_and_compiler_output_has_no_warning(folder):
    for file in (file for file in VALID if file.startswith(folder)):
        diagnostics = asmgen.check(asmgen.read(corpus.FOLDER / "ptx" / file))
        assert [str(d) for d in diagnostics if d.severity == "error" or folder == "compiled"] == []
