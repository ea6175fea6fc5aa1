"""ASMGEN_PROGRAMS sets how many programs go through the checker. A tenth of them, or 80, are also run."""

import os

import pytest

from asmgen import gcn
from asmgen.gcn.passes import allocate_statements
from tests.gcn.passes.interpreter import agree, run
from tests.gcn.passes.programs import program

BATCH = 20
CHECKED = int(os.environ.get("ASMGEN_PROGRAMS", 120))
RUN = max(80, CHECKED // 10)
LIMITS = [gcn.Limits(), gcn.Limits(waves=2), gcn.Limits(reserved=["v1", "v[4:5]", "s3"])]


@pytest.mark.parametrize("first", range(0, RUN, BATCH))
def test_a_program_computes_the_same_after_each_pass(first):
    for seed in range(first, first + BATCH):
        text, settings = program(seed)
        expected, limits = run(text, **settings), LIMITS[seed % len(LIMITS)]
        module = gcn.parse(text, "gfx942")
        if seed % 4:
            module = gcn.schedule(module, limits)
            assert agree(expected, run(str(module), **settings)), f"scheduling, seed {seed}"
        allocated = str(gcn.allocate(module, limits))
        assert "%" not in allocated
        assert agree(expected, run(allocated, **settings)), f"allocation, seed {seed}"


@pytest.mark.parametrize("first", range(RUN, CHECKED, BATCH))
def test_the_checker_accepts_a_programs_allocation(first):
    for seed in range(first, first + BATCH):
        statements = gcn.parse(program(seed)[0], "gfx942").statements
        allocated = allocate_statements(statements, "gfx942", LIMITS[seed % len(LIMITS)])
        assert not any("%" in statement.text for statement in allocated.statements), seed
