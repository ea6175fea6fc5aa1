"""A kernel's arguments as `asmgen run` spells them."""

import io
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asmgen.cli.options import sides_in
from asmgen.cli.sources import suffix_of
from asmgen.core.dtypes import DType, as_dtype
from asmgen.core.errors import UsageError
from asmgen.core.spelling import counted
from asmgen.core.tensor_map import MAP_BYTES, TensorMap
from asmgen.ir import Parameter, Signature
from asmgen.runtime.scalars import pack_scalar
from asmgen.runtime.sizes import omitted_sizes

Array = NDArray[Any]

_GPU_ALIGNMENT = 256
_SPELLINGS = "a number, TYPE:NUMBER, a .npy file, TYPE:FILE or zeros:TYPE:SHAPE"


def read_arguments(signature: Signature, words: Sequence[str], boxes: Mapping[int, str]) -> list[object]:
    """The value of each word. `boxes` has the box of each array that is passed as a tensor map."""
    parameters = signature.parameters
    if len(words) + len(omitted_sizes(signature, len(words))) != len(parameters):
        call = f"{signature.name}({', '.join(parameter.name for parameter in parameters)})"
        raise UsageError(f"{call} takes {counted(len(parameters), 'argument')}, got {len(words)}")
    values = []
    for position, (parameter, word) in enumerate(zip(parameters, words, strict=False)):
        try:
            values.append(_argument(word, parameter, boxes.get(position)))
        except UsageError as error:
            raise UsageError(f"argument {position + 1} ({parameter.name}): {error}") from None
    return values


def files_in(words: Sequence[str]) -> list[str]:
    """The files that `words` name, with or without a type before them."""
    return [path for word in words for path in (word, word.partition(":")[2]) if os.path.isfile(path)]


def _argument(word: str, parameter: Parameter, box: str | None) -> object:
    value = _value(word, parameter)
    if box is None and parameter.kind != "tensor_map":
        return value
    if parameter.size != MAP_BYTES:
        raise UsageError(f"--box is for a tensor map, which has {MAP_BYTES} bytes, not {parameter.size}")
    if not isinstance(value, np.ndarray):
        raise UsageError(f"a tensor map is made from an array, not from {word}")
    sides, _, span = (box or "").partition(":")
    shape = _shape(sides) if box is not None else parameter.box
    if shape is None:
        raise UsageError(f"a tensor map needs its box, as in --box {parameter.name}=64x64:128")
    swizzle: Any = _number(span) if span else parameter.swizzle or 0
    return TensorMap(value, as_dtype(value.dtype), shape, swizzle)


def _value(word: str, parameter: Parameter) -> object:
    if (number := _number(word)) is not None:
        return number
    if word.lower() in ("null", "none") and not os.path.exists(word):
        return None
    prefix, colon, rest = word.partition(":")
    if not colon or os.path.exists(word):
        return _load(word, None, parameter)
    if prefix == "zeros":
        name, _, shape = rest.partition(":")
        dtype, sides = as_dtype(name).numpy, _shape(shape)
        try:
            return _aligned_zeros(sides, dtype)
        except (ValueError, MemoryError):
            raise UsageError(f"an array of {shape} is too large for this machine") from None
    stated = as_dtype(prefix)
    if (number := _number(rest)) is None:
        return _load(rest, stated, parameter)
    if stated.size != parameter.size:
        raise UsageError(f"expected {counted(parameter.size, 'byte')}, and {stated} has {stated.size}")
    bits = np.frombuffer(pack_scalar(number, stated), np.uint8)
    # The stated type decides the bits, as compilers declare a C `int` unsigned and a half untyped.
    return bits.view(parameter.dtype.numpy)[0] if parameter.kind == "scalar" and parameter.dtype else bits


def _aligned_zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """The simulator keeps an array's alignment, so NumPy's own would make the counts of sectors vary."""
    size = math.prod(shape) * dtype.itemsize
    room = np.zeros(size + _GPU_ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % _GPU_ALIGNMENT)


def _number(word: str) -> int | float | None:
    for convert in (int, lambda text: int(text, 0), float):
        try:
            return convert(word)
        except ValueError:
            continue
    return None


def _shape(text: str) -> tuple[int, ...]:
    if (sides := sides_in(text)) is None:
        raise UsageError(f"a shape looks like 1024 or 64x64, not {text!r}")
    return sides


def _load(path: str, stated: DType | None, parameter: Parameter) -> Array:
    """The array in a .npy file, row-major and in this machine's byte order. `stated` renames its bits."""
    try:
        with open(path, "rb") as file:
            # NumPy asks a file for its position, which a pipe can't tell.
            content = file if file.seekable() else io.BytesIO(file.read())
            array = np.lib.format.read_array(content, allow_pickle=False)
    except OSError as error:
        hint = "" if suffix_of(path) == ".npy" else f"; an argument is {_SPELLINGS}"
        raise UsageError(f"can't read {path}: {error.strerror or error}{hint}") from None
    except Exception as error:  # A damaged header gives errors of many kinds.
        raise UsageError(f"{path} is not a .npy file of numbers: {error}") from None
    array, saved = _aligned_zeros(array.shape, array.dtype.newbyteorder("=")), array
    array[...] = saved
    if stated is None and array.dtype.kind == "V" and parameter.kind != "bytes":
        stated = parameter.dtype if parameter.kind != "scalar" else None
        if stated is None:
            raise UsageError(f"{path} does not say what its elements are; write it as in bf16:{path}")
    if stated is not None and stated.size != array.itemsize:
        raise UsageError(f"the elements of {path} have {counted(array.itemsize, 'byte')}, unlike {stated}")
    return array if stated is None else array.view(stated.numpy)
