"""The analyses against their own definitions, worked out by searching every path of small random programs."""

import random

import pytest

from asmgen.passes import FlowGraph, Liveness, Step, unwritten_reads
from tests.work import calls

REGISTERS = "abcde"
SEEDS = range(300)


def random_program(seed):
    rng = random.Random(seed)
    length = rng.randrange(14)

    def some(chance):
        return tuple(register for register in REGISTERS if rng.random() < chance)

    def jumps():
        return tuple(rng.randrange(length + 1) for _ in range(rng.choice([0, 0, 0, 1, 1, 3])))

    return [Step(some(0.25), some(0.15), some(0.08), jumps(), rng.random() < 0.8) for _ in range(length)]


def following(steps, index):
    step = steps[index]
    return [at for at in [index + 1] * step.continues + list(step.jumps) if at < len(steps)]


def visited(steps, starts, stops=lambda step: False):
    """The steps that a path from `starts` comes to, where it goes no further than one that `stops`."""
    seen, pending = set(), [start for start in starts if start < len(steps)]
    while pending:
        index = pending.pop()
        if index not in seen:
            seen.add(index)
            pending += [] if stops(steps[index]) else following(steps, index)
    return seen


@pytest.fixture(scope="module")
def programs():
    return [random_program(seed) for seed in SEEDS]


def test_blocks_cover_the_steps_and_keep_every_edge(programs):
    for steps in programs:
        blocks = FlowGraph(steps).blocks
        assert [index for block in blocks for index in block.steps] == list(range(len(steps)))
        for number, block in enumerate(blocks):
            assert all(following(steps, index) == [index + 1] for index in block.steps[:-1])
            assert {blocks[s].steps.start for s in block.successors} == {*following(steps, block.steps[-1])}
            assert {*block.predecessors} == {n for n, b in enumerate(blocks) if number in b.successors}


def test_code_is_unreachable_when_no_path_leads_to_it(programs):
    for steps in programs:
        runs = FlowGraph(steps).unreachable()
        assert {index for run in runs for index in run} == set(range(len(steps))) - visited(steps, [0])
        assert not {run.stop for run in runs} & {run.start for run in runs}


def test_a_register_is_live_when_some_path_reads_it_before_a_write(programs):
    def is_live(steps, after, register):
        reached = visited(steps, following(steps, after), lambda step: register in step.writes)
        return any(register in steps[index].reads for index in reached)

    for steps in programs:
        graph = FlowGraph(steps)
        liveness = Liveness(graph)
        for block, live in zip(graph.blocks, liveness.live_out, strict=True):
            assert live == {register for register in REGISTERS if is_live(steps, block.steps[-1], register)}


def test_a_read_is_unwritten_when_no_write_that_runs_can_come_before_it(programs):
    total = 0
    for steps in programs:
        reachable = visited(steps, [0])
        expected = set()
        for register in REGISTERS:
            writers = [index for index in reachable if register in steps[index].writes + steps[index].updates]
            covered = visited(steps, [at for index in writers for at in following(steps, index)])
            expected |= {(i, register) for i in reachable - covered if register in steps[i].reads}
        assert sorted(unwritten_reads(FlowGraph(steps))) == sorted(expected)
        total += len(expected)
    assert total > len(programs)


def test_a_long_function_of_many_blocks_and_registers_takes_no_recursion_and_little_work():
    steps = [Step((index - 1,), (index,), (), (index + 1, index // 2)) for index in range(30_000)]
    assert unwritten_reads(FlowGraph(steps)) == [(0, -1)]
    assert calls(lambda: unwritten_reads(FlowGraph(steps))) < 100 * len(steps)
