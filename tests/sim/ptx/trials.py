"""Runs one instruction on edge cases and random operands."""

import numpy as np

from asmgen.core.dtypes import as_dtype
from asmgen.core.targets import Version
from tools.differential import run


def tried(device, trial, version="8.3"):
    """The bytes of each input and then of each output, as a row for each thread."""
    (outcome,) = run(device, [trial], Version.parse(version), seed=1, rows=2048)
    return [np.ascontiguousarray(column) for column in (*outcome.inputs, *outcome.outputs)]


def numbers(column, type_name):
    """The lanes of a column in float64, as ml_dtypes reads them."""
    dtype = as_dtype(type_name.partition("x")[0])
    if dtype.bits == 4:
        column = np.stack([column & 15, column >> 4], axis=2).reshape(len(column), -1)
    if dtype.name in ("e2m3", "e3m2"):
        column = column & 63
    with np.errstate(invalid="ignore"):
        return column.view(dtype.numpy).astype(np.float64)
