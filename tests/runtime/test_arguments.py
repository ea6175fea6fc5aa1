"""Arguments are checked against parameters, and reach the back end as the right bytes."""

import contextlib
import ctypes
import dataclasses
import math
import random
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from asmgen.core.dtypes import (
    b16,
    b32,
    b64,
    bf16,
    e4m3,
    f16,
    f16x2,
    f32,
    f64,
    pred,
    s8,
    s32,
    s64,
    tf32,
    u8,
    u32,
    u64,
)
from asmgen.core.errors import LaunchError
from asmgen.ir import Parameter
from asmgen.runtime import TensorMap, view_of
from tests.runtime.host_backend import kernel_of, new_device, pointer, scalar


def packed(host, parameter, value):
    kernel_of(host, parameter).launch(value, grid=1)
    return host.backend.launches[-1].arguments


@pytest.mark.parametrize(
    ("dtype", "value", "expected"),
    [
        (f32, 0.1, np.float32(0.1)),
        (f32, 3, np.float32(3)),
        (f32, np.float64(0.1), np.float32(0.1)),
        (f32, -math.inf, np.float32(-np.inf)),
        (f32, Fraction(1, 4), np.float32(0.25)),
        (f64, 0.1, np.float64(0.1)),
        (f16, 0.1, np.float16(0.1)),
        (bf16, 0.1, ml_dtypes.bfloat16(0.1)),
        (bf16, -0.0, ml_dtypes.bfloat16(-0.0)),
        (bf16, math.nan, ml_dtypes.bfloat16(np.nan)),
        (bf16, ml_dtypes.bfloat16(2.5), ml_dtypes.bfloat16(2.5)),
        (e4m3, 448.0, ml_dtypes.float8_e4m3fn(448)),
        (u32, 2**32 - 1, np.uint32(2**32 - 1)),
        (u32, np.int64(7), np.uint32(7)),
        (s8, -128, np.int8(-128)),
        (s64, -(2**63), np.int64(-(2**63))),
        (u64, None, np.uint64(0)),
        (u8, np.True_, np.uint8(1)),
        (pred, True, np.uint8(1)),
        (b32, -1, np.int32(-1)),
        (b32, 1.5, np.float32(1.5)),
        (b64, 1.5, np.float64(1.5)),
        (b16, np.float16(1.5), np.float16(1.5)),
        (f16x2, 0x3C003C00, np.uint32(0x3C003C00)),
    ],
)
def test_a_scalar_has_the_bytes_that_numpy_gives_it(host, dtype, value, expected):
    assert packed(host, scalar(dtype), value) == np.array(expected).tobytes()


def test_a_float_is_rounded_once_to_the_nearest_bf16(host):
    every = np.arange(0x7F80, dtype=np.uint16).view(ml_dtypes.bfloat16).astype(np.float64)
    kernel = kernel_of(host, scalar(bf16))
    for low in [0, 1, 127, 128, *random.Random(1).sample(range(len(every) - 1), 100)]:
        middle = (every[low] + every[low + 1]) / 2
        for value, bits in [
            (np.nextafter(middle, 0), low),
            (middle, low + low % 2),
            (np.nextafter(middle, np.inf), low + 1),
        ]:
            kernel.launch(float(value), grid=1)
            assert host.backend.launches[-1].unpack("H") == (bits,)


@pytest.mark.parametrize(
    ("parameter", "value", "complaint"),
    [
        (scalar(u32), 2**32, "outside the range 0 to 4294967295"),
        (scalar(u32), -1, "two's complement, pass 0xffffffff"),
        (scalar(s32), 2**31, "outside the range"),
        pytest.param(scalar(u64), 10**5000, "an integer of 16610 bits", id="huge"),
        (scalar(pred), 2, "outside the range 0 to 1"),
        (scalar(u32), 2.0, "expected an integer, got 2.0"),
        (scalar(b16), 2.0, "NumPy scalar"),
        (scalar(f32), 1e39, "outside the range of f32"),
        (scalar(f16), 65520.0, "outside the range of f16"),
        (scalar(bf16), 3.4e38, "outside the range of bf16"),
        (scalar(e4m3), math.inf, "outside the range of e4m3"),
        (scalar(f32), "1", "expected a number, got str"),
        (scalar(f32), 1j, "expected a number, got complex"),
        (scalar(f32), None, "expected a number"),
        (scalar(u32), np.zeros(4), "expected a number, got ndarray"),
        (scalar(f64), np.zeros(4), "expected a number, got ndarray"),
        (pointer(f32), 2.0, "expected an array, got float"),
        (pointer(f32), [1.0], "expected an array, got list"),
        (pointer(f32), 1024, "1024 is no address"),
        (pointer(f32), np.zeros(4), "expected an array of f32, got one of f64"),
        (pointer(f16), np.zeros(4, ml_dtypes.bfloat16), "got one of bf16"),
        (pointer(f32), np.zeros(4, ">f4"), "no type for elements of >f4"),
        (pointer(f32), np.zeros(17, np.uint8)[1:].view(np.float32), "multiple of 4 bytes"),
        (pointer(f32), np.zeros(8, np.float32)[::2], "not contiguous"),
        (scalar(u64), np.zeros((2, 3)).T, r"not contiguous.*view_of"),
        (Parameter("s", "bytes", 8), b"abc", "expected 8 bytes, got 3"),
        (Parameter("s", "bytes", 8), 5, "expected bytes"),
        (Parameter("m", "tensor_map", 128), np.zeros(4), "expected a TensorMap"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(host, parameter, value, complaint):
    kernel = kernel_of(host, scalar(u32, "first"), parameter)
    with pytest.raises(LaunchError, match=rf"^k: argument 2 \({parameter.name}: .*{complaint}"):
        kernel.launch(1, value, grid=1)
    assert not host.backend.launches


def test_a_wrong_count_shows_the_signature(host):
    with pytest.raises(LaunchError, match=r"k\(a: f32, x: Ptr\[f32\]\) takes 2 arguments, got 1"):
        kernel_of(host, scalar(f32, "a"), pointer(f32)).launch(1.0, grid=1)


def test_an_array_on_another_device_is_refused(host):
    other = new_device()
    with pytest.raises(LaunchError, match=f"x: .* is on {other.name}, but the kernel runs on {host.name}"):
        kernel_of(host, pointer()).launch(other.empty(4, f32), grid=1)


@pytest.mark.parametrize(
    ("pointee", "elements"), [(f32, f32), (tf32, f32), (b32, s32), (f16x2, f16), (None, bf16)]
)
def test_a_pointer_takes_an_array_that_it_can_address(host, pointee, elements):
    array = host.empty(4, elements)
    for value in (array, view_of(array), array.address):
        assert packed(host, pointer(pointee), value) == array.address.to_bytes(8, "little")


def test_a_structure_is_passed_by_value(host):
    pair = (ctypes.c_int32 * 2)(1, 2)
    for value in (pair, bytes(pair), np.array([1, 2], np.int32)):
        assert packed(host, Parameter("s", "bytes", 8), value) == bytes(pair)


def test_a_repeated_launch_accepts_and_packs_just_what_a_first_one_does(host):
    """Repeats take a shortcut, and a kernel's first launch can't."""
    rng = random.Random(2)
    numbers = [0, 1, -1, 255, 256, 2**31, -(2**31) - 1, 2**32, 2**64, 10**400, True, 0.1, 7e4, 1e39, math.nan]
    values = [*numbers, None, host.empty(4, f32), host.empty(4, f16), new_device().empty(4, f32)]
    values += [view_of(array) for array in values[-3:]]
    values.append(dataclasses.replace(values[-3], address=values[-3].address + 2))
    values += [TensorMap(array, f32, box) for array in values[-7:] for box in [(4,), (8,), (5,)]]
    dtypes = (pred, u8, s8, u32, s32, u64, s64, b16, b32, b64, f16, bf16, f32, f64, f16x2)

    def outcome(kernel, *arguments):
        with contextlib.suppress(LaunchError):
            kernel.launch(*arguments, grid=1)
            return host.backend.launches[-1]

    for parameter in [
        *map(scalar, dtypes),
        pointer(),
        pointer(f32),
        pointer(f16x2),
        Parameter("m", "tensor_map", 128, box=(4,)),
    ]:
        parameters = (scalar(u8), parameter, scalar(f32))
        repeated = kernel_of(host, *parameters)
        for value in rng.sample(2 * values, 2 * len(values)):
            assert outcome(repeated, 3, value, 0.5) == outcome(kernel_of(host, *parameters), 3, value, 0.5)
