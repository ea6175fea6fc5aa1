import contextlib
import dataclasses
import inspect
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asmgen.core.errors import ParseError, UsageError
from asmgen.ptx.dialect import parse
from tests import corpus
from tests.ptx.syntax.judge import machine_code, run_ptxas
from tests.ptx.syntax.samples import KERNEL, SEEDED, meaning, spellings

MANUAL = Path(__file__).parents[2] / "docs" / "editing.md"


def edited(text, method, *new):
    module = parse(text)
    editor = module.edit()
    getattr(editor, method)(module.instructions("old")[0], *new)
    return str(editor.apply())


@pytest.mark.parametrize(
    ("text", "method", "new", "expected"),
    [
        ("\told; // c\r\n", "insert_before", "a;\nb;", "\ta;\r\n\tb;\r\n\told; // c\r\n"),
        ("\told; // c\r\n", "insert_after", ["a;", "b;"], "\told; // c\r\n\ta;\r\n\tb;\r\n"),
        ("  old;\n", "insert_after", "\n   {\n     a;\n\n   }\n ", "  old;\n  {\n    a;\n\n  }\n"),
        ("  old; // c", "insert_after", "a;", "  old; // c\n  a;"),
        ("L: old;\n  x;\n", "insert_before", "a; // n", "L: a; // n\n  old;\n  x;\n"),
        ("  old; x;\n", "insert_after", "a;", "  old; a;\n  x;\n"),
        ("\ufeffold;\n", "insert_before", "a;", "\ufeffa;\nold;\n"),
        ("old;\rx;\r", "insert_after", "a; // n", "old;\ra; // n\nx;\r"),
        ("  /* b */ @p old a,\n b;  // c\n", "replace", "a;\nb;", "  /* b */ a;\n  b;  // c\n"),
        ("  { old; }\n", "replace", "a;", "  { a; }\n"),
        ("  old; x;\n", "replace", "a; // n", "  a; // n\n  x;\n"),
        ("old;x;", "replace", ".loc 1 2 3", ".loc 1 2 3 x;"),
        (".loc 1 2 3@p old;", "replace", "a;", ".loc 1 2 3 a;"),
        ("x;\n  old;\ny;\n", "replace", "", "x;\ny;\n"),
        ("x;\n  old;  // c\ny;\n", "replace", [], "x;\n  // c\ny;\n"),
        ("L: old; x;\n", "replace", [], "L: x;\n"),
        ("x; old;\ny;\n", "replace", [], "x; \ny;\n"),
    ],
)
def test_new_text_fits_in_with_its_neighbours(text, method, new, expected):
    assert edited(text, method, new) == expected


def test_instructions_can_be_moved_and_changed_and_keep_their_origin():
    module = parse("  a.x; // one\n\tb;\n", file="k.ptx")
    a, b = module.instructions()
    editor = module.edit()
    editor.remove(b)
    editor.replace(a, [b, dataclasses.replace(a, opcode="a.y")])
    editor.insert_after(a, "c;")
    here = inspect.currentframe().f_lineno - 1
    result = editor.apply()
    assert str(result) == "  b;\n  a.y; // one\n  c;\n"
    assert [i.location[:2] for i in result.instructions()] == [("k.ptx", 2), ("k.ptx", 1), (__file__, here)]


ACTIONS = st.lists(
    st.tuples(
        st.integers(0, len(parse(KERNEL).instructions()) - 1),
        st.sampled_from(["insert_before", "insert_after", "replace", "remove"]),
        st.sampled_from(["{};", "{}; // why", "/* how */ {};", "// first\n{};\n// last", "{{ {}; }}"]),
    ),
    max_size=12,
    unique_by=lambda action: (action[0], action[1].startswith("re") or action[1]),
)


@SEEDED
@given(spellings(), ACTIONS)
def test_an_edit_does_what_it_would_to_a_list_and_touches_nothing_else(text, actions):
    module = parse(text)
    instructions = module.instructions()
    model = [{"insert_before": [], "self": [old], "insert_after": []} for old in meaning(module)]
    editor = module.edit()
    for number, (index, method, template) in enumerate(actions):
        new = [] if method == "remove" else [template.format(f"new{number}")]
        getattr(editor, method)(instructions[index], *new)
        model[index][method if method in model[index] else "self"] = [(None, f"new{number}")] * len(new)
    result = editor.apply()

    expected = [entry for place in model for entries in place.values() for entry in entries]
    assert meaning(result) == meaning(parse(str(result))) == expected
    gone = {instructions[index] for index, method, _ in actions if method.startswith("re")}
    old = set(module.statements)
    assert [s for s in result.statements if s in old] == [s for s in module.statements if s not in gone]
    assert str(module) == text


def test_a_mistake_is_reported_by_the_call_that_makes_it():
    module = parse(KERNEL)
    first = module.instructions()[0]
    editor = module.edit()
    with pytest.raises(UsageError, match="not in this module"):
        editor.remove(parse(KERNEL).instructions()[0])
    with pytest.raises(UsageError, match="expected a statement"):
        editor.remove(0)
    with pytest.raises(UsageError, match="text or statements, not int"):
        editor.insert_after(first, 3)
    with pytest.raises(ParseError) as caught:
        editor.replace(first, "add.u32 a, b")
    assert caught.value.location.file == __file__
    assert str(editor.apply()) == KERNEL
    editor.remove(first)
    with pytest.raises(UsageError, match=r"already removed at .*test_edit\.py"):
        editor.replace(first, "ret;")
    editor.insert_before(first, "{")
    with pytest.raises(UsageError, match="open a block too many"):
        editor.apply()


def test_new_registers_clash_with_nothing():
    module = parse(KERNEL.replace(".reg .b32 t;", ".reg .b32 t, %tmp_<9>;"))
    for _ in range(2):
        editor = module.edit()
        for function in module.functions.values():
            for dtype in ("pred", "u8", "bf16", "f16x2", "tf32", "f64", "b128"):
                editor.register(function, dtype)
            counter = editor.register(function.instructions()[0], "u32", name="r")
            editor.insert_before(function.instructions()[-1], f"mov.u32 {counter}, 0;")
        module = editor.apply()
    assert machine_code(str(module)) == machine_code(KERNEL)


def test_a_register_needs_a_function_a_name_and_a_type_that_fits():
    module = parse(KERNEL)
    editor, kernel = module.edit(), module.functions["scale"]
    for where, dtype, name, cause in [
        (module.statements[1], "u32", "tmp", "not in one"),
        (parse(KERNEL).functions["scale"], "u32", "tmp", "another module"),
        (kernel, "u32", "a b", "a register's name"),
        (kernel, "u4", "tmp", "no register of u4"),
    ]:
        with pytest.raises(UsageError, match=cause):
            editor.register(where, dtype, name=name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            ".version 8.7\n\n// k\n.entry k { ret; }",
            ".version 8.7\n.global .u32 z;\n\n// k\n.entry k { ret; }",
        ),
        (".version 8.7 .entry k { ret; }", ".version 8.7 .global .u32 z;\n.entry k { ret; }"),
        (".version 8.7\r\n", ".version 8.7\r\n.global .u32 z;\r\n"),
    ],
)
def test_a_declaration_goes_ahead_of_the_functions(text, expected):
    editor = parse(text).edit()
    editor.declare(".global .u32 z;")
    assert str(editor.apply()) == expected


@pytest.mark.parametrize(
    ("patterns", "opcodes"),
    [
        (["ld.global"], ["ld.global.f32", "ld.volatile.global.u32"]),
        (["ld.shared"], ["ld.shared::cta.f32"]),
        (["ld*.shared", "st"], ["ld.shared::cta.f32", "ldmatrix.shared.b16", "st.global.f32"]),
        (["*.f32.global"], ["ld.global.f32", "st.global.f32"]),
        (["ld.glob"], []),
    ],
)
def test_a_pattern_names_an_operation_and_modifiers_in_any_order(patterns, opcodes):
    text = "ld.global.f32; ld.volatile.global.u32; ld.shared::cta.f32; ldmatrix.shared.b16; st.global.f32;"
    module = parse(f".entry k {{ {text} }}")
    assert [i.opcode for i in module.instructions(*patterns)] == opcodes
    assert module.functions["k"].instructions(*patterns) == module.instructions(*patterns)


@pytest.mark.parametrize("pattern", ["", "ld.", "ld global", re.compile("ld")])
def test_what_is_no_pattern_is_refused(pattern):
    with pytest.raises(UsageError, match="opcode pattern"):
        parse(KERNEL).instructions(pattern)


def test_each_statement_knows_its_function():
    module = parse(KERNEL)
    holders = {s: function for function in module.functions.values() for s in function.statements}
    assert all(module.function_of(s) is holders.get(s) for s in module.statements)


def count_loads_as_the_manual_does(source, flags, folder):
    example = re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.S)[1]
    assert len(example.strip().splitlines()) <= 10
    (folder / "kernel.ptx").write_bytes(source)
    with contextlib.chdir(folder):
        exec(example, {})
    counted = (folder / "counted.ptx").read_bytes()
    cubin, log = run_ptxas(counted, flags)
    assert cubin is not None, log
    loads = re.findall(rb"\bld(?:\.[\w:]+)*\.global\b", re.sub(rb"//.*", b"", source))
    assert len(re.findall(rb"red\.global\.add\.u64 \[load_count\]", counted)) == len(loads)
    return counted.decode()


def test_the_manual_counts_every_global_load_in_ten_lines(tmp_path):
    counted = count_loads_as_the_manual_does(KERNEL.encode(), ["-arch=sm_90"], tmp_path)
    assert "    @!%p1 red.global.add.u64 [load_count], 1;\n    @!%p1 ld.volatile" in counted
    assert "".join(line for line in counted.splitlines(True) if "load_count" not in line) == KERNEL


COMPILED = [
    row for row in corpus.ptx_index() if row["file"].startswith("compiled/") and "sm_80" in row["file"]
]


@pytest.mark.parametrize("row", corpus.cases(COMPILED, lambda row: row["file"]))
def test_the_manual_counts_the_loads_of_compiled_kernels(row, tmp_path):
    source = (corpus.FOLDER / "ptx" / row["file"]).read_bytes()
    count_loads_as_the_manual_does(source, [*row["ptxas_flags"].split(), "-O0"], tmp_path)
