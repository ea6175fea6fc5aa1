import operator

import ml_dtypes
import numpy as np
import pytest

from asmgen import gcn
from asmgen.core.dtypes import as_dtype
from tests.gcn.dsl.running import MACHINES, mapped, numbers, run

BOTH = pytest.mark.parametrize("machine", MACHINES[:2], ids=lambda machine: machine[0])
RELATIONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
ARITHMETIC = [operator.add, operator.sub, operator.mul]
LOGIC = [operator.and_, operator.or_, operator.xor]


def with_constants(operations, constants):
    """Each operation between two values, and with each constant on either side."""
    return [
        *operations,
        *[lambda a, b, f=f, c=c: f(a, c) for f in operations for c in constants],
        *[lambda a, b, f=f, c=constants[-1]: f(c, b) for f in operations],
    ]


def integer_work(dtype):
    info = np.iinfo(dtype)
    work = with_constants(ARITHMETIC + LOGIC, [8, info.max - 12345])
    work += [lambda a, b: ~a, lambda a, b: -a, lambda a, b: abs(a), lambda a, b: a << 5, lambda a, b: a >> 7]
    work += [lambda a, b: a << (b & info.bits - 1), lambda a, b: a >> (b & info.bits - 1)]
    work += [lambda a, b: a // 16, lambda a, b: a % 16]
    if info.bits == 32:
        divisors = [7, 641, info.max] + [-4, -7] * (info.min < 0)
        work += [lambda a, b, f=f, c=c: f(a, c) for f in (operator.floordiv, operator.mod) for c in divisors]
        work += [lambda a, b: a // (b | 1), lambda a, b: a % (b | 1), lambda a, b: 1000 // (b | 1)]
        work += [lambda a, b: (a & 1023) // 7, lambda a, b: (a & 0xFFFFFF) * (b & 0xFFF)]
    return work


def flags(dtype, constant):
    return [lambda a, b, f=f: f(a, b).to(as_dtype(dtype)) for f in with_constants(RELATIONS, [constant])]


@BOTH
@pytest.mark.parametrize("dtype", ["uint32", "int32", "uint64", "int64"])
def test_integer_operators_agree_with_numpy_in_vector_registers(machine, dtype):
    a, b = numbers(dtype, 32), numbers(dtype, 32, seed=1)
    b[:3] = a[:3]
    work = integer_work(dtype)
    got = mapped(machine, [*work, *flags(dtype, 1000), gcn.minimum, gcn.maximum], a, b, results=dtype)
    expected = [f(a, b) for f in [*work, *with_constants(RELATIONS, [1000]), np.minimum, np.maximum]]
    np.testing.assert_array_equal(got, np.array(expected, dtype))


@pytest.mark.parametrize("dtype", ["uint32", "int32", "uint64", "int64"])
def test_integer_operators_on_scalars_agree_with_numpy_and_stay_scalar(dtype):
    a, b = numbers(dtype, 8), numbers(dtype, 8, seed=1)
    b[0] = a[0]
    work = [*integer_work(dtype), *flags(dtype, 1000), gcn.minimum, gcn.maximum]
    got = np.zeros((len(a), len(work)), dtype)

    def body(first, second, out):
        row = gcn.group_id.x
        x, y, place = (first + row).load(scalar=True), (second + row).load(scalar=True), out + row * len(work)
        for column, function in enumerate(work):
            result = function(x, y)
            assert result.file == "s"
            place[column] = result

    run(MACHINES[0], body, a, b, got, block=1, grid=(len(a),))
    plain = [*integer_work(dtype), *with_constants(RELATIONS, [1000]), np.minimum, np.maximum]
    np.testing.assert_array_equal(got.T, np.array([f(a, b) for f in plain], dtype))


@BOTH
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_float_operators_are_rounded_as_numpy_rounds(machine, dtype):
    a, b = numbers(dtype, 32), numbers(dtype, 32, seed=1)
    work = with_constants([*ARITHMETIC, operator.truediv], [2, 0.1])
    work += [lambda a, b: -a, lambda a, b: abs(a), lambda a, b: -abs(a) * -b, lambda a, b: -abs(-a)]
    np.testing.assert_array_equal(mapped(machine, work, a, b, results=dtype), [f(a, b) for f in work])

    a[0], b[1] = np.nan, a[1]
    got = mapped(machine, [*flags(dtype, 0.1), gcn.minimum, gcn.maximum], a, b, results=dtype)
    expected = [f(a, b) for f in [*with_constants(RELATIONS, [0.1]), np.fmin, np.fmax]]
    np.testing.assert_array_equal(got, np.array(expected, dtype))


@BOTH
@pytest.mark.parametrize(
    ("source", "results"),
    [
        ("int32", ["int64", "uint32", "uint64", "float32", "float64"]),
        ("uint32", ["int64", "uint64", "float32", "float64"]),
        ("int64", ["int32", "uint64"]),
        ("float32", ["float16", "float64", "int32", ml_dtypes.bfloat16]),
        ("float64", ["float32", "int32"]),
        ("float16", ["float32", "float64", "int32"]),
    ],
)
def test_conversions_agree_with_numpy(machine, source, results):
    x = numbers(source, 32)
    functions = [lambda value, to=to: value.to(as_dtype(to)) for to in results]
    for got, to in zip(mapped(machine, functions, x, results=results), results, strict=True):
        assert got.tobytes() == x.astype(to).tobytes()


def test_fast_maths_scales_its_arguments_for_the_hardware():
    x, fast = abs(numbers("float32")) + np.float32(0.01), gcn.fast
    pairs = {fast.exp: np.exp, fast.exp2: np.exp2, fast.log: np.log, fast.log2: np.log2, fast.sin: np.sin}
    pairs |= {fast.cos: np.cos, fast.sqrt: np.sqrt, fast.rcp: np.reciprocal, fast.rsqrt: lambda x: x**-0.5}
    pairs |= {
        lambda x: fast.divide(3, x): lambda x: 3 / x,
        lambda x: gcn.fma(x, 0.3, 0.7): lambda x: x * 0.3 + 0.7,
    }
    got = mapped(MACHINES[0], list(pairs), x, results="float32")
    np.testing.assert_allclose(got, [f(x.astype(float)) for f in pairs.values()], rtol=1e-5, atol=1e-5)


def test_a_lazy_result_keeps_the_value_that_its_variable_had():
    def negated(x):
        held = gcn.var(x)
        before = -held
        held.set(1)
        return before + held

    def compared(x):
        count = gcn.var(gcn.u32, 1, file="s")
        was_one = count == 1
        count += 1
        return gcn.select(was_one, x, 0)

    x = numbers("float32")
    np.testing.assert_array_equal(mapped(MACHINES[0], [negated, compared], x, results="float32"), [1 - x, x])
