"""Compiler output as the judge: it must pass, and with its waits stripped it must come back as safe."""

import csv

import pytest

import asmgen
from asmgen import gcn
from tests import corpus
from tests.gcn.waits import kernels
from tests.gcn.waits.listings import findings
from tests.gcn.waits.paths import Wave, differences, listing, stripped, wait_states

FILES = sorted(corpus.FOLDER.glob("amdgcn/**/*.s")) if corpus.FOLDER else []
TARGETS = ["gfx90a -mtgsplit", "gfx942", "gfx950", "gfx1100", "gfx1100 -mwavefrontsize64"]


def faults():
    if corpus.FOLDER is None:
        return []
    with open(corpus.FOLDER.parent / "faults" / "CASES.tsv", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["ext"] == "s"]
    return [row for row in rows if row["kind"].startswith("hazard") or "s_waitcnt" in row["kind"]]


def assert_only_llvms_own_fault(text):
    """LLVM 22 forgets to wait for a write-back, which later versions do."""
    assert [
        str(each) for each in findings(text) if each.severity == "error" or "buffer_wbl2" not in each.message
    ] == []


def assert_as_safe(original, repaired):
    is_cdna = "gfx9" in original
    for kind, earlier, later in differences(original, repaired):
        if kind == "looser":
            assert not earlier.results & later.touches or is_overwritten_in_order(earlier, later), (
                earlier,
                later,
            )
            assert not (later.is_fence or later.opcode == "s_setpc_b64") or may_cross(
                earlier, later, is_cdna
            ), (earlier, later)


def is_overwritten_in_order(earlier, later):
    queues = later.queues(has_vscnt=False)
    return (
        len(queues) == 1
        and queues[0][1]
        and queues == earlier.queues(False)
        and not later.sources & earlier.results
    )


def may_cross(earlier, fence, is_cdna):
    """A permutation touches no memory, and LLVM makes scalar loads only of what no wave writes.

    `test_llvm_itself_lets_these_cross` shows the other two.
    """
    is_global = earlier.opcode.startswith(("global_", "scratch_", "buffer_")) and not earlier.is_direct
    is_apart = earlier.opcode.startswith(("s_load", "ds_bpermute")) and fence.is_fence
    return is_apart or fence.is_write_back or (is_cdna and is_global and fence.opcode == "s_barrier")


@pytest.mark.parametrize("path", corpus.cases(FILES, lambda path: f"{path.parent.name}/{path.stem}"))
def test_a_corpus_kernel_passes_and_is_repaired_as_well_as_llvm_did(path):
    original = path.read_text()
    assert_only_llvms_own_fault(original)
    repaired = str(gcn.repair(gcn.parse(stripped(original))))
    assert stripped(repaired) == stripped(original)
    assert findings(repaired) == []
    assert wait_states(repaired) <= wait_states(original)
    assert repaired.count("s_waitcnt_depctr") <= original.count("s_waitcnt_depctr")
    for kind, earlier, later in differences(original, repaired):
        if kind == "looser":
            assert not earlier.results & later.touches, (earlier, later)
            assert not later.is_fence, (earlier, later)
            assert later.opcode != "s_setpc_b64", earlier
        else:
            # The only stricter waits are for no register.
            assert earlier.is_write_back or earlier.is_direct, (earlier, later)


@pytest.mark.parametrize("target", TARGETS)
def test_a_random_kernel_passes_and_is_repaired_as_safely(target):
    target, *options = target.split()
    original = kernels.compiled(kernels.source(target, seed=0, count=4), target, *options)
    assert_only_llvms_own_fault(original)
    repaired = str(gcn.repair(gcn.parse(stripped(original))))
    assert findings(repaired) == []
    # An address after s_getpc_b64 has grown if a cure stands in it.
    assert_as_safe(original, repaired.replace("+8+4", "+8").replace("+16+4", "+16"))


def test_the_judge_sees_each_wait_that_is_taken_out():
    original = kernels.compiled(kernels.source("gfx942", seed=0, count=1), "gfx942")
    with pytest.raises(AssertionError):
        assert_as_safe(original, original.replace("vmcnt(0)", "vmcnt(1)"))
    with pytest.raises(AssertionError):
        assert_as_safe(original, original.replace("lgkmcnt(0)", ""))


def test_llvm_itself_lets_these_cross():
    """On CDNA a work-group shares one cache, which keeps order, and a write-back follows earlier stores."""
    source = """
        __kernel void k(__global int *p, __global int *q) {
          p[__builtin_amdgcn_workitem_id_x()] = 1;
          __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
          __builtin_amdgcn_s_barrier();
          __scoped_atomic_fetch_add(q, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM);
        }"""
    lines, wave, crossed = listing(kernels.compiled(source, "gfx942")), Wave(has_vscnt=False), set()
    for step, line in enumerate(lines):
        wave.wait(line)
        crossed |= {(lines[each].opcode, line.opcode) for each in wave.in_flight}
        wave.issue(line, step)
    assert {("global_store_dword", "s_barrier"), ("global_store_dword", "buffer_wbl2")} <= crossed


@pytest.mark.parametrize("row", corpus.cases(faults(), lambda row: row["name"]))
def test_a_fault_is_caught_at_its_line_and_repaired(row):
    good, bad = (
        asmgen.read(corpus.FOLDER.parent / "faults" / f"{row['name']}.{twin}.s") for twin in ("good", "bad")
    )
    (finding,) = asmgen.check(bad)
    assert (finding.severity, str(finding.line), finding.related) == (
        "error",
        row["lines"],
        [int(row["related_lines"])],
    )
    assert asmgen.check(good) == asmgen.check(gcn.repair(bad)) == []
    assert gcn.repair(good) is good
