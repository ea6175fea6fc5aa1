"""The allocation checker, given faults on purpose."""

import random
import re

import pytest

from asmgen import AllocationError, gcn
from asmgen.core.targets import as_target
from asmgen.gcn.passes.body import Body
from asmgen.gcn.passes.machine import Machine
from asmgen.passes import Allocator, File, check_allocation, lane_paths, lifetimes, wave_paths
from tests.gcn.passes.interpreter import agree, run
from tests.gcn.passes.programs import program

FILES = {"v": File("v", 256, per_lane=True), "a": File("a", 256, per_lane=True), "s": File("s", 102)}
DIVERGENT = """v_mov_b32 %vx, 1
    v_add_u32 %vt, 9, v0
    v_cmp_gt_u32 vcc, 64, %vt
    s_and_saveexec_b64 s[4:5], vcc
    v_mov_b32 %vx, 2
    s_mov_b64 exec, s[4:5]
    global_store_dword v0, %vx, s[0:1]
    s_endpgm"""


def described(text, target="gfx942"):
    module, target = gcn.parse(text, target), as_target(target)
    return Body(module, module.expanded, Machine(target, target.lanes), is_kernel=True).program(None)


def faults(text, homes, target="gfx942", file=FILES["v"], paths=lane_paths):
    described_program = described(text, target)
    homes = {("v", name): home for name, home in homes.items()}
    found = check_allocation(described_program, file, homes, paths(described_program))
    return [(each.line, each.message) for each in found]


def placed(text, homes):
    def spelt(found):
        first, last = int(found[3] or 0), int(found[4] or found[3] or 0)
        home = homes[found[2], found[1]]
        return f"{found[2]}[{home + first}:{home + last}]"

    return re.sub(r"(%([vsa])\w+)(?:\[(\d+)(?::(\d+))?\])?", spelt, text)


def misbehaves(text, expected, settings):
    try:
        return not agree(expected, run(text, **settings))
    except AssertionError:
        return True


def test_every_planted_fault_that_changes_a_run_is_caught():
    harmful = 0
    for seed in range(15):
        text, settings = program(seed)
        # A load that lands late is the business of the waits, which come after allocation.
        settings |= {"is_timed": False, "most_steps": 1_500}
        expected, chance, allocator = run(text, **settings), random.Random(seed), Allocator(described(text))
        for file in FILES.values():
            allocator.allocate(file)
        for key in chance.choices([key for key in allocator.homes if key[0] != "s"], k=8):
            file, homes = FILES[key[0]], {**allocator.homes, key: 2 * chance.randrange(6)}
            if misbehaves(placed(text, homes), expected, settings):
                harmful += 1
                assert check_allocation(allocator.program, file, homes, allocator.paths(file)), (seed, key)
    assert harmful > 30


def test_a_value_lost_only_in_the_lanes_that_skip_a_write_is_caught():
    assert faults(DIVERGENT, {"%vx": 1, "%vt": 2}) == []
    assert faults(DIVERGENT, {"%vx": 1, "%vt": 1}) == [(7, "v1 may no longer hold %vx here")]


def test_a_value_lost_only_on_the_way_round_a_loop_is_caught():
    text = "v_mov_b32 %vx, 1\n.L:\nv_add_u32 %vy, %vx, v0\nds_write_b32 v0, %vy\ns_cbranch_scc1 .L\ns_endpgm"
    assert faults(text, {"%vx": 1, "%vy": 1}) == [(3, "v1 may no longer hold %vx here")]


def test_an_input_in_a_hardware_register_is_guarded():
    assert faults(DIVERGENT, {"%vx": 1, "%vt": 0}) == [(7, "v0 may no longer hold its own value here")]


@pytest.mark.parametrize(
    ("homes", "words"),
    [
        ({"%vd": 3, "%va": 20, "%vc": 22}, "no multiple of 2"),
        ({"%vd": 50, "%va": 20, "%vc": 22}, "out of bounds"),
        ({"%vd": 2, "%va": 60, "%vc": 22}, "reserved"),
        ({"%vd": 2, "%va": 5, "%vc": 22}, "%vd and %va overlap"),
        ({"%vd": 2, "%va": 30, "%vc": 4}, "%vd and %vc overlap"),
        ({"%vd": 2, "%va": 30}, "has no register"),
    ],
)
def test_a_place_that_breaks_a_rule_is_caught(homes, words):
    text, file = "v_mfma_f32_32x32x2_f32 %vd[0:15], %va, %va, %vc[0:15]", File("v", 64, True, frozenset({60}))
    assert faults(text, {"%vd": 2, "%va": 30, "%vc": 2}, file=file) == []
    assert words in faults(text, homes, file=file)[0][1]


def test_results_in_one_bank_or_one_register_are_caught():
    text = "v_dual_mov_b32 %vx, 0 :: v_dual_mov_b32 %vy, 0"
    assert faults(text, {"%vx": 1, "%vy": 3}, "gfx1100") == [(1, "%vx and %vy are in one bank")]
    assert faults("v_swap_b32 %vx, %vy", {"%vx": 1, "%vy": 1}) == [(1, "two results share a register")]


def changed(change):
    def paths(described_program):
        true = lane_paths(described_program)
        return true._replace(stretches=[change(each, true.stretches) for each in true.stretches])

    return paths


@pytest.mark.parametrize(
    "paths",
    [
        wave_paths,
        changed(lambda each, all_: each._replace(successors=[n for n in each.successors if all_[n].active])),
        changed(lambda each, _: each._replace(active=True)),
        changed(lambda each, _: each._replace(known=each.known | {(("vcc", "", 0), True)})),
    ],
)
def test_paths_that_leave_out_a_lane_are_not_believed(paths):
    assert "allocator" in faults(DIVERGENT, {"%vx": 1, "%vt": 2}, paths=paths)[0][1]


def test_the_checker_runs_after_every_allocation(monkeypatch):
    monkeypatch.setattr(lifetimes, "united", lambda ranges: sorted(ranges)[:1])
    with pytest.raises(AllocationError, match="failed its check"):
        gcn.allocate(gcn.parse(program(0, 200)[0], "gfx942"))
