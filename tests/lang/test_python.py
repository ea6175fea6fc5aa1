"""Python's constructs mean in a kernel what they mean to Python, which runs each function here too."""

import functools
import math
import operator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

from asmgen import lang
from asmgen.lang import Tensor, s32
from tools.lang_programs import differences

SCALE = 3
TABLE = (5, -1, 8, 2)
GRID = np.arange(12).reshape(3, 4) ** 2


class Point(NamedTuple):
    x: int
    y: int


@dataclass
class Tally:
    total: int = 0

    def add(self, value):
        if value % 2:
            self.total += value


def first_factor(n, *, start=2):
    for candidate in range(start, n):
        for other in range(candidate, n):
            if candidate * other == n:
                return candidate
    return n


def factorial(n, x):
    return x if n == 0 else n * factorial(n - 1, x)


def early_exits(n):
    total = 0
    for k in [1, 2, 3, 4]:
        if n % 4 == k:
            break
        if (n + k) % 3 == 0:
            continue
        total += k * first_factor(n + k) if k == 2 else k
    else:
        total = -total
    while True:
        n, last = n // 2, n
        if n < 3:
            break
    return total * 100 + last


def closures_and_objects(n):
    count, tally = 0, Tally()

    def bump(by=SCALE):
        nonlocal count
        count += by

    for k in reversed(range(n % 5)):
        tally.add(k + n)
        if k != 1:
            bump()
    point = Point(n, count) if n > 9 else Point(-1, tally.total)
    head, *rest = (lambda p: [p.x, p.y, factorial(3, n)])(point)
    return head + sum(rest) + {"a": TABLE[n % 4]}["a"]


def built_ins(n):
    values = [n - 9, 4, n * n % 11]
    quotient, rest = divmod(n, 5)
    grown = []
    for k in range(3):
        grown.append(values[k] << k)
    return (
        max(values)
        + min(*values, 2) * any(v > 9 for v in values)
        + (0 < n - 3 <= 7 != rest) * math.prod(grown)
        + (n in (1, 4, 9) or quotient)
        + round(n / 4)
        + math.floor(-n / 3)
        + int(math.sqrt(n))
        + functools.reduce(operator.xor, map(abs, values))
        + len(range(n, 3, -2))
        + sum(a * b for a, b in zip(values, TABLE, strict=False))
    )


def constants_that_stop_being_so(n):
    divisor, total, table = 0, 0, [0, 0]
    for k in range(n % 4):
        total += 12 // divisor if k else 1
        divisor = divisor + 1
        table[divisor % 2] += 0.5
    for step in range(3):
        last = step * n
    for _ in range(n, 2**31 - 1 - n, 2**30):
        total += last
    return total + int(table[0] * 10 + table[1] * 100)


def tables_and_tuples(n):
    items, names, source = [1, 2, 3], {}, iter(TABLE)
    items[n % 3 - 3] += n
    for k in range(3):
        names[k] = next(source) * n
    found = [
        items[-1 - n % 2] + names.get(2),
        [[1, 2], [3, n]][n % 2][n // 2 % 2] + int(GRID[n % 3, n % 4]),
        max((n % 5, 1), (3, n % 3))[1] + min(range(4), key=lambda k: abs(k - n % 6)),
        ((n % 4, n % 3) <= (2, 1)) + 2 * ((n, 1) in {(3, 1), (4, 2)}),
    ]
    return functools.reduce(lambda total, each: total * 31 + each, found)


@pytest.mark.parametrize(
    "function",
    [early_exits, closures_and_objects, built_ins, constants_that_stop_being_so, tables_and_tuples],
)
def test_a_function_gives_what_python_does(gpu, function):
    @lang.kernel(block=24)
    def each(out: Tensor[s32]) -> None:
        out[lang.thread_id.x] = function(lang.thread_id.x)

    out = np.zeros(24, np.int32)
    each.launch(out, grid=1, device=gpu)
    assert out.tolist() == list(map(function, range(24)))


def reductions(x, n):
    return [
        sum(x) + max(x[n:]) - min(x),
        sum(x * x for x in x),
        sum(x[i] * j for i in range(n) if i % 2 for j in range(i)),
        max([-abs(x[i]) - 1 for i in range(n + 1)]),
        min(k for k in (9, 4, 7) if k > n),
        sum(sum(x[j] for j in range(i)) for i in range(n)),
        any(each == n for each in x) + 2 * all(x[i] >= 0 for i in range(n)),
        # These would read past the end, if they did not stop early.
        any(x[i] < 0 for i in range(n + 100)),
    ]


def test_what_has_no_fixed_length_is_reduced_in_a_loop(gpu):
    @lang.kernel(block=6)
    def each(x: Tensor[s32], out: Tensor[s32]) -> None:
        for place, value in enumerate(reductions(x, lang.thread_id.x)):
            out[lang.thread_id.x, place] = value

    x, out = [3, 1, -4, 1, 5, -9, 2], np.zeros((6, 8), np.int32)
    each.launch(np.int32(x), out, grid=1, device=gpu)
    assert out.tolist() == [reductions(x, n) for n in range(6)]


def test_membership_of_a_range_and_numpys_choices(gpu):
    def tests(n, m):
        ranges = [range(m, 9), range(m, 20, 3), range(17, m, -4), range(9, m, m - 7), range(1, 10**9, 2)]
        return [*[n in each for each in ranges], 4 not in range(n), np.clip(n, 2, m), np.where(n > m, n, -1)]

    @lang.kernel(block=24)
    def each(out: Tensor[s32], m: s32) -> None:
        held = lang.local(int, 1, fill=lang.thread_id.x - 3)
        for place, value in enumerate(tests(held[0], m)):
            out[lang.thread_id.x, place] = value

    out = np.zeros((24, 8), np.int32)
    for m in (-2, 5, 12):
        each.launch(out, m, grid=1, device=gpu)
        np.testing.assert_array_equal(out, [tests(n, m) for n in range(-3, 21)])


def test_print_formats_as_python_does(capfd):
    def show(n, x):
        print(f"{n}% of {x:8.3f} is {n * x:+.2e}, {n:04d} {n:x} {n:.1f}", x, f"{SCALE:^5}", sep="%")

    @lang.kernel(block=1)
    def shown(n: s32, x: float) -> None:
        show(n, x)

    shown.launch(27, 1.5, grid=1, device="sim:sm_90a")
    show(27, 1.5)
    ours, pythons = capfd.readouterr().out.splitlines()
    assert ours == pythons


def test_a_short_circuit_does_not_touch_memory(gpu):
    @lang.kernel(block=8)
    def guarded(x: Tensor[s32], out: Tensor[s32]) -> None:
        t = lang.thread_id.x
        if t >= 6:
            return
        out[t] = (t < len(x) and x[t]) + (x[t + 1] if t + 1 < len(x) else 100) + (t < 3 < x[t])

    out = np.zeros(6, np.int32)
    guarded.launch(np.int32([1, 2, 4]), out, grid=1, device=gpu)
    assert out.tolist() == [3, 6, 105, 100, 100, 100]


@pytest.mark.parametrize("seed", [3, 5])
def test_a_random_program_agrees_with_python(gpu, seed):
    assert differences(seed, [gpu.name]) == []


@pytest.mark.parametrize("target", ["sm_90a", "gfx942"])
def test_constants_are_folded_and_dead_code_is_dropped(target):
    @lang.kernel(block=32)
    def wasteful(x: Tensor[s32], *, debug: bool = False) -> None:
        t, unused = lang.thread_id.x, 1.5
        for _ in range(x[0]):
            unused = unused / x[t + 1]
        if debug:
            x[1] = unused
        x[t] = (t + 0) * (SCALE - 2) + math.isqrt(49)

    @lang.kernel(block=32)
    def lean(x: Tensor[s32]) -> None:
        t = lang.thread_id.x
        for _ in range(x[0]):
            pass
        x[t] = t + 7

    opcodes = [
        sorted(each.opcode for each in kernel.module(target).instructions()) for kernel in (wasteful, lean)
    ]
    assert opcodes[0] == opcodes[1]
