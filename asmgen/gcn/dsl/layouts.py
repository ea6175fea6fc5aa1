"""Which of an instruction's operands are results, and what registers to make for them."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from asmgen.core.dtypes import DType, as_dtype, b32, find_dtype, pred
from asmgen.gcn.binding import Binder
from asmgen.gcn.dsl.registers import File, words_in
from asmgen.gcn.kinds import leaves
from asmgen.spec import Kind, OperandSpec, Variant

_FILES: dict[str, File] = {"VGPR": "v", "SGPR": "s", "AGPR": "a"}
_TYPE = re.compile(r"_(bf|[fiub])(16|32|64)(?=_|$)")


class Result(NamedTuple):
    """The operand at `index`. It takes `size` registers of `file`, or with no file, it is vcc."""

    index: int  # type: ignore[assignment]
    file: File | None
    size: int
    dtype: DType


class Layout(NamedTuple):
    """One way to call an instruction. `updated` indexes the arguments that it also writes."""

    results: tuple[Result, ...]
    arguments: int
    updated: tuple[int, ...]


def is_result(role: str) -> bool:
    """Whether an operand with this role is returned by a call, and not passed to it."""
    return role in ("out", "merge")


def arguments_of(variant: Variant) -> list[OperandSpec]:
    return [spec for spec in variant.operands if not is_result(spec.role)]


@functools.cache
def layouts(binder: Binder, opcode: str) -> Sequence[Layout]:
    """The layouts of `opcode`. Those that leave vcc alone come first. Raises `Mismatch`."""
    ranks: dict[Layout, tuple[bool, bool]] = {}
    for variant in binder.variants(opcode):
        specs = enumerate(variant.operands)
        results = tuple(_result(variant, index, spec) for index, spec in specs if is_result(spec.role))
        arguments = arguments_of(variant)
        updated = tuple(index for index, spec in enumerate(arguments) if spec.is_written)
        rank = "vcc" in variant.subjects("writes"), any(result.file is None for result in results)
        ranks.setdefault(Layout(results, len(arguments), updated), rank)
    return sorted(ranks, key=ranks.__getitem__)


def takes_scalars(binder: Binder, opcode: str, index: int) -> bool:
    """Whether the argument at `index` can be in SGPRs."""
    specs = [spec for variant in binder.variants(opcode) for spec in arguments_of(variant)[index : index + 1]]
    return any(_registers(kind)[0] == "s" for spec in specs for kind in leaves(spec.kinds))


def _result(variant: Variant, index: int, spec: OperandSpec) -> Result:
    file, size = _registers(next(leaves(spec.kinds)))
    is_vector = "vector" in variant.subjects("unit") and "lane_read" not in variant.subjects("is")
    return Result(index, file, size, pred if is_vector and file in ("s", None) else _dtype(variant, size))


def _registers(kind: Kind) -> tuple[File | None, int]:
    if kind.name in ("single", "tuple"):
        return _FILES[kind.arguments[0]], kind.arguments[1] if kind.name == "tuple" else 1
    return ("v" if kind.name in ("low_vgpr", "half") else None), 1


def _dtype(variant: Variant, size: int) -> DType:
    """The type of a result: the first that the mnemonic names. What comes from memory is plain bits."""
    name = variant.form.alias_of or variant.form.name
    named = _TYPE.search(name)
    if named is None or "load" in variant.subjects("is"):
        return b32
    dtype = as_dtype(f"{named[1].replace('i', 's')}{named[2]}")
    if dtype.bits == 16 and ("_pk" in name or size > 1):
        dtype = find_dtype(f"{dtype}x2") or b32
    return b32 if size % words_in(dtype) else dtype
