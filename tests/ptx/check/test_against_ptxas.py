"""The checker finds an error in each of the snippets in snippets.txt if and only if ptxas refuses it."""

import re
from pathlib import Path

import pytest

import asmgen
from asmgen.core.targets import as_target
from asmgen.ptx.dialect import parse
from tests.ptx.syntax.judge import require_the_newest_ptxas, run_ptxas

NEWEST = ", newest"
HEAD = ".version {version}\n.target {target}\n.address_size 64\n"
FRAMES = {
    "header": "{snippet}\n.entry k {{ ret; }}\n",
    "module": HEAD + "{snippet}\n.entry k() {{ ret; }}\n",
    "body": HEAD + ".entry k() {{\n{snippet}\nret; }}\n",
    "operands": HEAD
    + """
    .global .u32 gv;
    .entry k(.param .u64 p) {{
        .reg .u32 u; .reg .u64 d; .reg .u16 h; .reg .b32 b; .reg .f32 f; .reg .f16x2 x;
        ld.param.u32 u, [p]; ld.param.u16 h, [p]; ld.param.u64 d, [p];
        {snippet}
    }}
    """,
    "calls": HEAD
    + """
    .global .u32 gv;
    .func (.param .u32 o) f(.param .u32 a) {{ ret; }}
    .func (.reg .u32 o) r(.reg .u32 a) {{ ret; }}
    .func arr(.param .align 8 .b8 a[8]) {{ ret; }}
    .func open(.param .u32 n, .param .align 8 .b8 a[]) {{ ret; }}
    .entry k(.param .u32 kp) {{
        .reg .u32 u; .reg .s32 s; .reg .b32 b; .reg .f32 fl; .reg .u64 d; .reg .u16 h; .reg .pred q;
        .param .u32 pu; .param .b32 pb; .param .f32 pf; .param .u64 pd;
        .param .align 4 .b8 a4[4], a8x[8]; .param .align 8 .b8 a8[8]; .param .align 8 .b32 w2[2];
        {snippet}
    }}
    """,
}


def snippets():
    """The lines under each `[frame]`. One may start with its version and target, as in `8.0 sm_80 |`."""
    text = Path(__file__).with_name("snippets.txt").read_text()
    _, *sections = re.split(r"^\[([\w, ]+)\]\n", text, flags=re.MULTILINE)
    return {
        frame: lines.strip().splitlines() for frame, lines in zip(sections[::2], sections[1::2], strict=True)
    }


def errors_in(text):
    try:
        return [d.message for d in asmgen.check(parse(text)) if d.severity == "error"]
    except asmgen.ParseError as error:
        return [str(error)]


def assert_agreement(framed_lines):
    disagreements, verdicts = [], set()
    for frame, line in framed_lines:
        version, target, snippet = re.fullmatch(r"(?:(\S+) (sm_\w+) \| )?(.*)", line).groups()
        version, target = version or "9.0", as_target(target or "sm_90")
        text = FRAMES[frame].format(version=version, target=target, snippet=snippet)
        cubin, said = run_ptxas(text.encode(), [f"-arch={'sm_75' if target.legacy else target}", "-O0"])
        errors = errors_in(text)
        verdicts.add(cubin is None)
        if bool(errors) != (cubin is None):
            disagreements.append((line, errors, said))
    assert disagreements == []
    assert verdicts == {True, False}


@pytest.mark.parametrize("frame", [name for name in snippets() if not name.endswith(NEWEST)])
def test_the_checker_and_ptxas_agree(frame):
    assert_agreement((frame, line) for line in snippets()[frame])


def test_where_releases_of_ptxas_differ_the_checker_follows_the_newest():
    require_the_newest_ptxas()
    sections = [(name, lines) for name, lines in snippets().items() if name.endswith(NEWEST)]
    assert_agreement((name.removesuffix(NEWEST), line) for name, lines in sections for line in lines)
