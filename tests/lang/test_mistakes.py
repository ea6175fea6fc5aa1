"""Each mistake is reported at the line that made it."""

import math
import random
import subprocess
import sys

import numpy as np
import pytest

from asmgen import BuildError, KernelFault, lang, ptx
from asmgen.lang import Tensor, f32, u64
from tests.mistakes import blamed


def misspelt(x: Tensor[f32]):
    total = x[0]
    x[1] = total + totl  # noqa: F821  # here


def maybe_unbound(x: Tensor[f32]):
    if x[0] > 0:
        y = 1.0
    x[1] = y  # here


def two_kinds(x: Tensor[f32]):
    y = x
    while x[0] > 0:
        y = 1.0
    x[1] = y  # here


def not_called(x: Tensor[f32]):
    lang.barrier  # noqa: B018  # here


def cudas_name(x: Tensor[f32]):
    lang.syncthreads()  # here


def pythons_random(x: Tensor[f32]):
    x[0] = random.random()  # here


def numpys_random(x: Tensor[f32]):
    x[0] = np.random.normal()  # here


def inside_numpy(x: Tensor[f32]):
    x[0] = np.median([x[1], x[2], x[3]])  # here


def run_time_key(x: Tensor[f32]):
    x[0] = {1: 2.0}[len(x)]  # here


def run_time_lookup(x: Tensor[f32]):
    x[0] = {1: 2.0}.get(len(x), 0)  # here


def run_time_member(x: Tensor[f32]):
    x[0] = 3 in {len(x), 5}  # here


def changed_set(x: Tensor[f32]):
    seen = set()
    if x[0] > 0:  # here
        seen.add(1)


def advanced_iterator(x: Tensor[f32]):
    items = iter([1, 2, 3])
    for i in range(len(x)):  # here
        x[i] = next(items)


def indexed_number(x: Tensor[f32, 1]):
    x[0] = x[1][len(x)]  # here


def text_of_value(x: Tensor[f32]):
    print("x is " + str(x[0]))  # here


def pythons_format(x: Tensor[f32]):
    print(f"{x[0]:^8}")  # here


def unsupported(x: Tensor[f32]):
    try:  # here
        x[0] = 1
    finally:
        pass


def float_index(x: Tensor[f32]):
    x[x[0]] = 1  # here


def row_for_number(x: Tensor[f32, 2]):
    x[0, 0] = 1 + (x[1] > 0)  # here


def outside(x: Tensor[f32]):
    lang.shared(f32, 4)[4] = 1  # here


def growing(x: Tensor[f32]):
    items = []
    for value in x:  # here
        items.append(value)


def run_time_shape(x: Tensor[f32]):
    lang.shared(f32, len(x))  # here


def no_common_type(x: Tensor[f32], n: u64):
    x[0] = n < int(x[1])  # here


def python_error(x: Tensor[f32]):
    x[0] = [1, 2][2]  # here


def no_counterpart(x: Tensor[f32]):
    x[0] = math.gamma(x[0])  # here


def endless(n):
    return endless(n - 1) if n > 0 else 0  # here


def recursive(x: Tensor[f32]):
    x[0] = endless(x[1])


def host_array(x: Tensor[f32], *, table=None):
    np.zeros(4)[0] = x[0]  # here


def failed_assertion(x: Tensor[f32]):
    assert x.ndim == 2, "a matrix is wanted"  # here


def returns_a_value(x: Tensor[f32]):
    if x[0] > 0:
        return 1  # here
    return None


SEEN = [0]


def changes_a_global(x: Tensor[f32]):
    if x[0] > 0:
        SEEN[0] = 1  # here


def counter_after_loop(x: Tensor[f32]):
    for i in range(len(x)):
        x[i] = 0
    x[0] = i  # here


def no_axis(x: Tensor[f32]):
    x[lang.thread_id] = 0  # here


@pytest.mark.parametrize("target", ["sm_90a", "gfx942"])
@pytest.mark.parametrize(
    ("function", "code", "words"),
    [
        (misspelt, "undeclared", "total"),
        (maybe_unbound, "variable", "no value on some"),
        (two_kinds, "variable", "on another"),
        (unsupported, "unsupported", "`try`"),
        (float_index, "operand-type", "int(...)"),
        (row_for_number, "operand-type", ".flat"),
        (outside, "index", "4 elements"),
        (growing, "list-length", "items"),
        (run_time_shape, "shape", "constants"),
        (no_common_type, "operand-type", "u64"),
        (python_error, "python", "IndexError"),
        (no_counterpart, "unsupported", "math.gamma"),
        (recursive, "recursion", "inlined"),
        (host_array, "unsupported", "parameters"),
        (failed_assertion, "assertion", "a matrix"),
        (returns_a_value, "parameter", "returns nothing"),
        (changes_a_global, "unsupported", "not the kernel's own"),
        (counter_after_loop, "variable", "no passes"),
        (not_called, "python", "lang.barrier()"),
        (cudas_name, "python", "here it is barrier"),
        (pythons_random, "unsupported", "would run once"),
        (numpys_random, "unsupported", "would run once"),
        (inside_numpy, "python-number", "numpy.median"),
        (run_time_key, "python-number", "must be a constant"),
        (run_time_lookup, "python-number", "must be a constant"),
        (run_time_member, "python-number", "must be a constant"),
        (changed_set, "list-length", "this set can't change"),
        (advanced_iterator, "list-length", "iterator can't change"),
        (indexed_number, "index", "takes no index"),
        (text_of_value, "python-number", "no text"),
        (pythons_format, "unsupported", "format"),
        (no_axis, "operand-type", ".x"),
    ],
)
def test_a_mistake_is_blamed_on_its_line(function, code, words, target):
    blamed(lang.kernel(function), code, words, target=target)


def test_a_mistake_in_a_function_names_its_caller():
    def halve(value):
        return value >> 1  # here

    def kernel(x: Tensor[f32]):
        x[0] = halve(x[1])

    (caller,) = blamed(lang.kernel(kernel), "operand-type", "integers").location.callers
    assert caller.line == kernel.__code__.co_firstlineno + 1


def test_a_variable_cannot_be_assigned_in_a_builders_block():
    def kernel(x: Tensor[f32]):
        y = 0
        with ptx.when(x[0] > 0):  # here
            y = 1
        x[1] = y

    blamed(lang.kernel(kernel), "rebound", "`if`")


def test_a_function_with_no_source_says_so():
    names = {"Tensor": Tensor}
    exec("def lost(x: Tensor['f32']): pass", vars(lang) | names, names)
    with pytest.raises(BuildError, match=r"source of lost can't be found: <string> is not a file"):
        lang.kernel(names["lost"]).module("sm_90a")


PROGRAM = """
from asmgen import BuildError, lang
def kept(x: lang.Tensor[lang.u32]): x[0] = 1234
print("1234" in str(lang.kernel(kept).module("sm_90a")))
exec("\\n\\ndef kept(x: lang.Tensor[lang.u32]): x[0] = 5678")
try:
    lang.kernel(kept).module("sm_90a")
except BuildError as error:
    print(error.code)
"""


@pytest.mark.parametrize("options", [["-c", PROGRAM, "-c", "word"], ["-"]], ids=["command", "redirected"])
def test_the_main_program_is_a_source_only_for_its_own_functions(options, tmp_path):
    (tmp_path / "program").write_text(PROGRAM)
    with open(tmp_path / "program") as file:
        assert subprocess.check_output([sys.executable, *options], stdin=file) == b"True\nno-source\n"


def test_the_simulator_blames_the_users_line(gpu):
    if not gpu.is_simulated:
        pytest.skip("a fault ends all work on a GPU")

    @lang.kernel(block=8)
    def stray(x: Tensor[f32]):
        x[lang.thread_id.x] = 1

    with pytest.raises(KernelFault, match=r"x\[lang.thread_id.x\] = 1"):
        stray.launch(np.zeros(4, np.float32), grid=1, device=gpu)
