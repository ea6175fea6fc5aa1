"""The checks of wgmma, setmaxnreg and barriers. A comment like `// error wgmma-hold` marks each finding."""

import csv
import re

import numpy as np
import pytest

import asmgen
from asmgen import ptx
from asmgen.core.diagnostics import SYNCHRONIZATION_CODES
from asmgen.kernels.gemm.hopper import Design, Gemm
from asmgen.ptx.register_counts import count_at_entry
from tests import corpus
from tests.ptx.syntax.judge import run_ptxas

FRAME = """.version 8.0\n.target sm_90a\n.address_size 64
.entry k(.param .u64 out) {settings} {{
.reg .pred p, q, low; .reg .b32 t, n, r, a<4>, d<4>, e<4>; .reg .b64 at;
ld.param.u64 at, [out]; ld.global.u32 n, [at]; mov.u32 t, %tid.x;
setp.eq.u32 p, n, 1; setp.eq.u32 q, n, 2; setp.lt.u32 low, t, 128;
ld.global.v4.b32 {{a0,a1,a2,a3}}, [at]; ld.global.v4.b32 {{d0,d1,d2,d3}}, [at];
ld.global.v4.b32 {{e0,e1,e2,e3}}, [at];
{body}
ret; }}
"""
MMA = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"
SHORT = {
    "FENCE": "wgmma.fence.sync.aligned",
    "COMMIT": "wgmma.commit_group.sync.aligned",
    "WAIT": "wgmma.wait_group.sync.aligned",
    "D_FROM_A": MMA + " {d0,d1,d2,d3}, {a0,a1,a2,a3}, at, 1, 1, 1, 0",
    "E_FROM_D": MMA + " {e0,e1,e2,e3}, {d0,d1,d2,d3}, at, 1, 1, 1, 0",
    "D": MMA + " {d0,d1,d2,d3}, at, at, 1, 1, 1, 0, 0",
    "E": MMA + " {e0,e1,e2,e3}, at, at, 1, 1, 1, 0, 0",
    "USE": "st.global.b32 [at],",
    "INC": "setmaxnreg.inc.sync.aligned.u32",
    "DEC": "setmaxnreg.dec.sync.aligned.u32",
    "AGAIN": "sub.u32 n, n, 1; setp.ne.u32 q, n, 0; @q bra",
}
ROLES = "@low bra small;\nINC {}; {}\nbra join; small: DEC {}; join: bar.sync 0;"
CASES = {
    "read after the wait": "FENCE; D; D; COMMIT; WAIT 0; USE d0;",
    "wait with no commit": "FENCE; D; WAIT 0;\nUSE d0; // error wgmma-hold",
    "older group is done": "FENCE; D; COMMIT; E; COMMIT; WAIT 1; USE d0;\nUSE e0; // error wgmma-hold",
    "empty groups count": "FENCE; D; COMMIT; COMMIT; WAIT 1; USE d0;",
    "loop with no last wait": "top: FENCE; D; COMMIT; WAIT 1; AGAIN top;\nUSE d0; // error wgmma-hold",
    "loop with a last wait": "top: FENCE; D; COMMIT; WAIT 1; AGAIN top; WAIT 0; USE d0;",
    "A refilled on the next trip": "top:\nadd.u32 a1, a1, 1; // error wgmma-hold\n"
    "FENCE; D_FROM_A; COMMIT; WAIT 1; AGAIN top;",
    "A may be read": "FENCE; D_FROM_A; COMMIT; USE a0; WAIT 0;",
    "result used as A": "FENCE; D; COMMIT;\nE_FROM_D; // error wgmma-hold",
    "wait on one side": "FENCE; D; COMMIT; @p bra on; WAIT 0; on:\nUSE d0; // warning wgmma-hold",
    "wait on both sides": "FENCE; D; COMMIT; @p WAIT 0; @!p WAIT 0; USE d0;",
    "one condition twice": "FENCE; @p bra on; D; COMMIT; on: @p bra end; WAIT 0; end: USE d0;",
    "condition changed": "FENCE; @p D; COMMIT; not.pred p, q; @p WAIT 0;\nUSE d0; // warning wgmma-hold",
    "renamed in flight": "FENCE; D; COMMIT; mov.b32 r, d0; WAIT 0; USE r;",
    "renamed and read": "FENCE; D; COMMIT; mov.b32 r, d0;\nUSE r; // error wgmma-hold",
    "overwritten by a move": "FENCE; D; COMMIT;\nmov.b32 d0, n; // error wgmma-hold",
    "no fence": "D; // error wgmma-fence\nD;",
    "fence before the write": "FENCE; add.u32 a0, a0, 1;\nD_FROM_A; // error wgmma-fence",
    "fence before a loop": "FENCE; top:\nD; // error wgmma-fence\nCOMMIT; WAIT 0; not.b32 d0, d0; AGAIN top;",
    "fence on one side": "@p FENCE;\nD; // warning wgmma-fence",
    "fence with its write": "FENCE; @p not.b32 d0, d0; @p FENCE; D;",
    "renamed after the fence": "FENCE; mov.b32 d0, e0; D;",
    "no count at entry": ".reqntid 256 |DEC 40; // error setmaxnreg",
    "pool is enough": ".reqntid 384 .minnctapersm 1 |" + ROLES.format(232, "", 40),
    "pool overdrawn": ".reqntid 384 .maxnreg 168 |" + ROLES.format(232, "// error register-pool", 56),
    "largest block overdraws": ".maxntid 384 .maxnreg 168 |"
    + ROLES.format(232, "// warning register-pool", 56),
    "block is not known": ".maxnreg 168 |" + ROLES.format(232, "", 56),
    "nobody gives": ".maxnreg 128 |INC 136; // error register-pool",
    "taking turns": ".reqntid 256 .maxnreg 128 |DEC 40; bar.sync 0; INC 216; DEC 40;",
    "dec that rises": ".maxnreg 128 |DEC 40;\nDEC 64; // error register-pool",
    "inc that falls": ".maxnreg 128 |@!low INC 216;\n@low INC 40; // error register-pool",
    "count in a register": "mov.u32 r, 3 * 16;\nbar.sync 1, r; // error barrier-count",
    "count not known": "bar.arrive 1, 64; bar.sync 1, n;",
    "more than the block": ".maxntid 128 |bar.sync 1, 256; // error barrier-count",
    "a short warp counts whole": ".reqntid 48 |bar.sync 1, 64;",
    "too few come": ".reqntid 384 |@low bar.sync 1, 256; // error barrier-count",
    "a barrier for each warpgroup": ".reqntid 128, 3 |mov.u32 r, %tid.y; bar.sync r, 128;",
    "barrier 16": ".reqntid 1024 |shr.u32 r, t, 5;\nbar.sync r, 32; // error barrier-count",
    "threads that may not exist": "shr.u32 r, t, 5; bar.sync r, 32;",
    "counts disagree": "@low bar.arrive 1, 128; // error barrier-count\n@!low bar.sync 1, 256;",
    "two counts in turn": "@low bar.sync 1, 128; bar.sync 0; @low bar.arrive 1, 256; @!low bar.sync 1, 256;",
    "warp parted": "and.b32 r, t, 1; setp.eq.u32 p, r, 0;\n@p bar.sync 0; // error divergence\nbar.sync 0;",
    "unaligned barriers": "and.b32 r, t, 1; setp.eq.u32 p, r, 0; @p barrier.sync 0; @!p barrier.sync 0;",
    "lanes that have left": "bar.sync 0; setp.gt.u32 p, t, 4; @p ret; bar.sync 0;",
}


def source(case):
    settings, _, body = case.rpartition("|")
    return FRAME.format(settings=settings, body=re.sub(r"\b[A-Z_]+\b", lambda word: SHORT[word[0]], body))


def findings(module):
    return [(d.line, d.severity, d.code) for d in asmgen.check(module) if d.code in SYNCHRONIZATION_CODES]


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_just_the_marked_lines_are_blamed(case):
    text = source(case)
    marks = [(at, re.search(r"// (\w+) (\S+)", line)) for at, line in enumerate(text.split("\n"), 1)]
    found = [(d.line, d.severity, d.code) for d in asmgen.check(ptx.parse(text))]
    assert found == [(at, *mark.groups()) for at, mark in marks if mark]


@pytest.mark.parametrize(
    "settings",
    [
        ".maxnreg 168",
        ".maxnreg 224",
        ".maxntid 288 .minnctapersm 1",
        ".maxntid 96 .minnctapersm 5",
        ".maxnreg 200 .reqntid 128, 2 .minnctapersm 2",
        ".maxntid 384",
    ],
)
def test_the_count_at_entry_is_the_one_that_ptxas_chooses(settings):
    text = source(settings + "|" + ROLES.format(216, "", 40))
    _, said = run_ptxas(text.encode(), ["-arch=sm_90a", "-v"])
    chosen = 0 if "ignored" in str(said) else int(re.search(r"Used (\d+)", str(said))[1])
    module = ptx.parse(text)
    header = next(each for each in module.statements if hasattr(each, "settings"))
    assert count_at_entry(header, module.instructions()) == chosen


@pytest.mark.parametrize("design", [Design((64, 64), 1, 4), Design((128, 256), 2, 4, (2, 1))], ids=str)
def test_the_gemm_is_clean_until_it_loses_a_wgmma_fence_or_its_last_wait(design):
    module = Gemm(design, ptx.bf16).module("sm_90a")
    assert findings(module) == []
    for opcode, code in [("wgmma.fence", "wgmma-fence"), ("wgmma.wait_group", "wgmma-hold")]:
        edit = module.edit()
        edit.remove([each for each in module.instructions() if each.opcode.startswith(opcode)][-1])
        assert {found for _, _, found in findings(edit.apply())} == {code}


def test_the_simulator_loads_such_a_kernel_and_faults_when_it_runs():
    kernel = asmgen.Device("sim:sm_90a").load(ptx.parse(source(CASES["no count at entry"])))["k"]
    with pytest.raises(asmgen.KernelFault, match="setmaxnreg is ignored"):
        kernel.launch(np.zeros(4, "u4"), grid=1, block=256)


def static_faults():
    if corpus.FOLDER is None or not (table := corpus.FOLDER.parent / "faults" / "CASES.tsv").exists():
        return []
    rows = csv.DictReader(table.read_text().splitlines(), delimiter="\t")
    # That kernel does not say how large its block is, and a smaller one would not overdraw.
    unknowable = "setmaxnreg_pool"
    return [r for r in rows if r["ext"] == "ptx" and "static" in r["found_by"] and r["name"] != unknowable]


@pytest.mark.parametrize("row", corpus.cases(static_faults(), lambda row: row["name"]))
def test_a_planted_mistake_is_blamed_at_its_line_and_its_twin_is_clean(row):
    bad, good = (asmgen.read(corpus.FOLDER.parent / f"faults/{row['name']}.{x}.ptx") for x in ("bad", "good"))
    ((line, severity, _),) = findings(bad)
    assert (str(line) in row["lines"].split(","), severity, asmgen.check(good)) == (True, "error", [])
