import numpy as np
import pytest

from asmgen import ptx
from asmgen.ptx import Ptr, break_, continue_, loop, otherwise, s32, tid, u32, var, when
from tests.mistakes import blamed


@ptx.kernel(block=32)
def collatz(steps: Ptr[u32]):
    n, count = var(tid.x + 1), var(u32, 0)
    for _ in loop():
        break_(n == 1)
        with when(n % 2 == 0):
            n //= 2
        with otherwise():
            n.set(3 * n + 1)
        count += 1
    steps[tid.x] = count


@ptx.kernel(block=1)
def counting(out: Ptr[s32], start: s32, stop: s32, *, step: int):
    cursor = var(out)
    for i in loop(start, stop, step):
        continue_(i == 2)
        cursor[0] = i
        cursor += 1


def test_structured_code_assembles_and_checks_clean():
    for module in collatz.module("sm_75"), counting.module("sm_75", step=-2):
        module.assemble()
        assert module.dialect.check(module, None) == []


def test_threads_take_their_own_paths(device):
    def expected(n):
        return 0 if n == 1 else 1 + expected(3 * n + 1 if n % 2 else n // 2)

    steps = np.zeros(32, np.uint32)
    collatz.launch(steps, grid=1, device=device)
    assert steps.tolist() == [expected(n + 1) for n in range(32)]


@pytest.mark.parametrize("bounds", [(0, 5, 1), (-3, 9, 5), (6, -3, -2), (4, 4, 1), (5, 0, 1)])
def test_a_loop_counts_as_range_does(device, bounds):
    out = np.full(8, 99, np.int32)
    counting.launch(out, *bounds[:2], step=bounds[2], grid=1, device=device)
    assert out[out != 99].tolist() == [i for i in range(*bounds) if i != 2]


@pytest.mark.parametrize(
    ("bounds", "words"), [((0, 4, 0), "never end"), ((9, 0, -2), "s32"), ((1.5,), "integers")]
)
def test_a_loop_that_could_not_work_is_refused(bounds, words):
    blamed(lambda: loop(*bounds, dtype=u32), "loop", words)  # here


def test_break_needs_a_loop():
    blamed(lambda: break_(), "loop", "not inside")  # here
