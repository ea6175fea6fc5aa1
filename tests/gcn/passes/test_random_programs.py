"""ASMGEN_PROGRAMS sets how many programs are tried."""

import os

import pytest

from asmgen import gcn
from tests.gcn.passes.interpreter import agree, run
from tests.gcn.passes.programs import program

BATCH = 20
LIMITS = [gcn.Limits(), gcn.Limits(waves=2), gcn.Limits(reserved=["v1", "v[4:5]", "s3"])]


@pytest.mark.parametrize("first", range(0, int(os.environ.get("ASMGEN_PROGRAMS", 80)), BATCH))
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
