"""Repairs programs whose branches go anywhere, and judges each along random paths."""

import random

import pytest

from asmgen import gcn
from tests.gcn.waits.listings import findings
from tests.gcn.waits.paths import Wave, listing, paths

LINES = [
    "global_load_dword v{a}, v{b}, s[0:1]",
    "global_load_dword v{a}, v9, s[0:1]",
    "global_store_dword v9, v{a}, s[0:1]",
    "flat_load_dword v{a}, v[10:11]",
    "ds_read_b32 v{a}, v9",
    "ds_write_b32 v9, v{a}",
    "s_load_dword s1{a}, s[0:1], 0",
    "v_add_f32_e64 v{a}, s1{b}, v{b}",
    "v_exp_f32 v{a}, v{b}",
    "v_mov_b32_dpp v{a}, v{b} row_shr:1",
    "v_readfirstlane_b32 s0, v{a}",
    "s_waitcnt vmcnt({a})",
    "s_waitcnt lgkmcnt({a})",
    "s_cbranch_scc0 .L{a}",
    "s_cbranch_scc1 .L{b}",
]


def program(rng, target):
    lines = LINES + ["v_mfma_f32_16x16x4f32 v[0:3], v{a}, v{b}, v[0:3]"] * (target != "gfx1100")
    body = [rng.choice(lines).format(a=rng.randrange(6), b=rng.randrange(6)) for _ in range(40)]
    for label in range(6):
        body.insert(rng.randrange(len(body)), f".L{label}:")
    return "\n".join(["k:", *body, "s_endpgm\n"])


def unrolled(text, rng):
    """One path through `text` as straight code, in which a branch is an instruction that does nothing."""
    lines, path, place = text.splitlines(), [], 1
    while lines[place] != "s_endpgm" and len(path) < 150:
        opcode, _, label = lines[place].partition(" ")
        is_branch = opcode.startswith("s_cbranch")
        path += ["s_sleep 0"] if is_branch else [lines[place]] * (":" not in opcode)
        place = lines.index(f"{label}:") if is_branch and rng.random() < 0.5 else place + 1
    return "\n".join(path) + "\n"


@pytest.mark.parametrize("target", ["gfx90a", "gfx942", "gfx1100"])
def test_no_path_touches_a_result_in_flight_or_meets_a_hazard(target):
    for seed in range(25):
        rng = random.Random(seed)
        repaired = str(gcn.repair(gcn.parse(program(rng, target), target)))
        assert findings(repaired, target) == [], seed
        assert [each for each in findings(unrolled(repaired, rng), target) if each.code == "hazard"] == []
        lines = listing(repaired)
        for path in paths(lines, seed, count=5, length=200):
            wave = Wave(has_vscnt=target == "gfx1100")
            for step, index in enumerate(path):
                line = lines[index]
                wave.wait(line)
                for queue, steps in wave.queues.items():
                    is_behind = queue[1] and line.queues(wave.has_vscnt) == [queue]
                    touched = line.sources if is_behind else line.touches
                    assert not any(lines[path[each]].results & touched for each in steps), (seed, line)
                wave.issue(line, step)
