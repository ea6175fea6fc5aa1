"""Text comes back as it was written, and damaged text gives a `ParseError` and nothing else."""

import contextlib
import random
import re

import pytest

import asmgen
from asmgen import gcn
from asmgen.core.errors import ParseError, SourceError
from asmgen.gcn import structure
from asmgen.gcn.nodes import Assignment, Verbatim
from asmgen.ir import Directive, Instruction, Label, Trivia
from tests import corpus
from tests.gcn.syntax.judge import object_file, require_agreement
from tests.gcn.syntax.samples import KERNEL, PROGRAMS
from tests.gcn.syntax.test_values import GFX942, GFX1100, SYMBOLS
from tests.work import calls

FILES = sorted(corpus.FOLDER.glob("amdgcn/**/*.s")) if corpus.FOLDER else []
TEXTS = [*PROGRAMS.values(), SYMBOLS + GFX942, SYMBOLS + GFX1100]
DAMAGE = [
    *"\\\"'()[]{}|,:;#=%<>@&-.\n\r\t 0\0é",
    "/*",
    "*/",
    "::",
    ".endm",
    ".if",
    ".rept 3\n",
    "\ufeff",
    "1e",
    "",
]


@pytest.mark.parametrize("path", corpus.cases(FILES, lambda path: f"{path.parent.name}/{path.name}"))
def test_a_compilers_file_round_trips_and_keeps_its_meaning(path):
    module = asmgen.read(path)
    assert bytes(module) == path.read_bytes()
    assert module.target.name == path.suffixes[0][1:]
    assert module.signatures
    if path.parent.name != "newer-llvm":
        require_agreement(str(module), module.target.name)


def test_each_kind_of_line_has_its_node():
    module = gcn.parse(
        "; c\nx = 1\nl: s_nop x\n.long 1\n.amd_kernel_code_t\n x = 2\n.end_amd_kernel_code_t\n"
    )
    kinds = [Trivia, Assignment, Label, Instruction, Directive, Directive, Verbatim, Directive]
    assert [type(statement) for statement in module.statements] == kinds
    assert module.expanded == module.statements


def test_lines_are_counted_by_line_feeds():
    module = gcn.parse("\ufeffs_nop 0\r\n/* a\n */ s_nop 1 /*\n*/\n\ts_nop 2\rs_nop 3")
    assert [i.location[1:3] for i in module.instructions()] == [(1, 1), (3, 5), (5, 2), (5, 10)]


@pytest.mark.parametrize("seed", range(4))
def test_spaces_and_comments_between_tokens_change_nothing(seed):
    draw = random.Random(seed)
    gaps = [" ", "\t", "  ", " /* , */ ", " /* ;\n */ "]
    ends = ["\n", "\r\n", " ; it's \"\n", "// /*\n", "\n\n  # x\n"]
    plain = SYMBOLS + GFX942
    text = re.sub("[ \n]", lambda found: draw.choice(gaps if found[0] == " " else ends), plain)
    module = gcn.parse(text)
    assert str(module) == text
    assert meaning(module) == meaning(gcn.parse(plain)) == meaning(gcn.parse(module.format()))


def meaning(module):
    return [gcn.resolve(instruction, module) for instruction in module.instructions()]


def damaged(draw):
    text = draw.choice(TEXTS)
    for _ in range(draw.randint(1, 3)):
        at = draw.randrange(len(text) + 1)
        text = text[:at] + draw.choice(DAMAGE) + text[at + draw.choice([0, 0, 1, 5, len(text)]) :]
    return text


def test_damaged_text_is_kept_as_it_is_or_refused():
    draw = random.Random(0)
    read = 0
    for _ in range(1200):
        text = damaged(draw)
        try:
            module = gcn.parse(text, "gfx942")
        except ParseError as error:
            place = error.location
            assert 1 <= place.line <= text.count("\n") + 1, text
            continue
        read += 1
        assert str(module) == text
        formatted = gcn.parse(module.format(), "gfx942")
        assert meaning(formatted) == meaning(module) == meaning(gcn.parse(str(module.expand()), "gfx942")), (
            text
        )
        assert formatted.format() == str(formatted), text
        with contextlib.suppress(SourceError):
            structure.wave_size(module), module.signatures
    assert 200 < read < 1000


SHAPES = {
    "lines": lambda n: "".join(f"l{i}: v_add_f32 v{i % 256}, {i}, v1\n" for i in range(n)),
    "operands": lambda n: "s_nop " + "v[1:2], [s0,s1] " * n,
    "labels": lambda n: "".join(f"l{i}: " for i in range(n)),
    "comments": lambda n: "s_nop " + "/**/ " * 20 * n + "0",
    "open symbols": lambda n: "a = unknown\n" + "a = max(a, 1)\ns_nop a\n" * n,
    "kernels": lambda n: "".join(f".type k{i},@function\nk{i}:\ns_endpgm\n" for i in range(n)),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_work_is_linear(shape):
    def read(text):
        module = gcn.parse(text)
        module.format(), module.functions

    assert calls(read, shape(4000)) < 13 * calls(read, shape(400))


def test_the_layout_is_canonical():
    text = (
        "\ufeff\n\n  .macro  m a,b\n.if \\a\nv_add_f32   v0 ,v[\\b],v2 ;c\n  ; note\n"
        "   .else\n.long 1\n.endif\n .endm\r\n\n\n\nn=2\n\tk:\tm  1  2\n\t.loc\t1  2\n; edge\ns_endpgm   "
    )
    assert gcn.parse(text).format() == (
        ".macro m a,b\n    .if \\a\n        v_add_f32 v0, v[\\b], v2  ;c\n        ; note\n    .else\n"
        "        .long 1\n    .endif\n.endm\n\nn = 2\nk:\n    m 1  2\n    .loc 1 2\n; edge\n    s_endpgm\n"
    )


def test_the_layout_keeps_a_branch_that_is_not_taken():
    text = f".ifdef wide\n{KERNEL}.endif\n"
    wide = ["--defsym=wide=1"]
    assert object_file(gcn.parse(text).format(), options=wide) == object_file(text, options=wide)
