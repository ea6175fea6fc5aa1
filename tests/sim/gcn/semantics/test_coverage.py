"""Every ALU instruction in the spec runs, in any encoding, and touches only what the spec says it does.

ASMGEN_DRAWS sets how many instructions are drawn for each mnemonic.
"""

import copy
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

import asmgen.sim.gcn.actions  # noqa: F401
from asmgen.gcn.binding import Cell, binder
from asmgen.sim.findings import Unsupported
from asmgen.sim.gcn.program import action_of
from asmgen.sim.gcn.registers import MODE, Registers, Waves
from asmgen.sim.gcn.site import semantics_of
from asmgen.spec import Mismatch, instruction_set
from tests.sim.gcn.semantics.alu import step_of
from tools.sweep.gcn.drawing import Drawer

DRAWS = int(os.environ.get("ASMGEN_DRAWS", 1))
MACHINES = [("gfx90a", 64), ("gfx942", 64), ("gfx950", 64), ("gfx1100", 32), ("gfx1100", 64)]
REFUSED = {"v_illegal", "v_mfma_ld_scale_b32", "v_mullit_f32", "v_screen_partition_4se_b32"}
REFUSED_OPERANDS = r"src_pops_exiting_wave_id|the value of there|cbsz"
ISA = instruction_set("gcn")
FILES = (
    "scalar",
    "matrix",
    *[f"vector_{kind}" for kind in ["compare", "convert", "dual", "float", "integer", "move", "packed"]],
)
NAMES = {
    mnemonic
    for mnemonic in ISA.mnemonics
    for form in ISA.forms(mnemonic)
    if not form.alias_of and Path(form.location.file).stem in FILES and not action_of(mnemonic)
}


def test_only_the_listed_instructions_have_no_semantics():
    assert {name for name in NAMES if not semantics_of(name)} == REFUSED


def drawn(seed):
    """Instructions with their machines: each mnemonic on one of those that have it."""
    chance = random.Random(seed)
    drawers = {(name, lanes): Drawer(chance, binder(name, lanes), ISA) for name, lanes in MACHINES}
    for mnemonic in sorted(NAMES - REFUSED):
        for machine in chance.sample(MACHINES, len(MACHINES)):
            if instruction := drawers[machine].draw(mnemonic):
                yield instruction, machine
                break


def filled(lanes, seed):
    registers, generator = Registers(2, lanes), np.random.default_rng(seed)
    registers.vector[:] = generator.integers(2**32, size=registers.vector.shape, dtype=np.uint32)
    registers.scalar[:] = generator.integers(2**32, size=registers.scalar.shape, dtype=np.uint32)
    registers[Cell("scc", 0)][:] = 0, 1
    return registers


@pytest.mark.parametrize("seed", range(DRAWS))
def test_a_result_depends_only_on_what_the_spec_says_is_read_and_not_on_other_waves(seed):
    chance, starts = (
        random.Random(seed),
        {lanes: [filled(lanes, seed + n) for n in (0, 1)] for lanes in (32, 64)},
    )
    for instruction, (target, lanes) in drawn(seed):
        try:
            bound = binder(target, lanes).bind(instruction)
            step = step_of(instruction, target, lanes)
        except Mismatch:
            continue
        except Unsupported as refusal:
            if not re.search(REFUSED_OPERANDS, str(refusal)):
                raise
            continue
        together, apart = copy.deepcopy(starts[lanes])
        together.scalar[MODE] = chance.choice([0x3F0, chance.getrandbits(24)])
        for cell in {*bound.reads, *bound.writes, Cell("mode", 0)}:
            apart[cell][:] = together[cell]
        with np.errstate(all="ignore"):
            step(Waves(together, np.arange(2)))
            step(Waves(apart, np.array([0])))
            step(Waves(apart, np.array([1])))
        for cell in bound.writes:
            assert (together[cell] == apart[cell]).all(), instruction
            together[cell][:] = starts[lanes][0][cell]
        assert (together.vector == starts[lanes][0].vector).all(), instruction
        assert (together.scalar[:MODE] == starts[lanes][0].scalar[:MODE]).all(), instruction
