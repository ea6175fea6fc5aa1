"""Moves values between registers and files, and into the places where an instruction can read them."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

from asmgen.build import Value
from asmgen.build.context import mistake
from asmgen.core.dtypes import DType, as_dtype, b32, f32, pred, s32, u32
from asmgen.gcn.dsl.constants import inline, is_inline, words_of
from asmgen.gcn.dsl.emission import attempt, blame, emit
from asmgen.gcn.dsl.registers import File, Modified, Register, Var, words_in
from asmgen.gcn.dsl.stream import stream
from asmgen.spec import Mismatch

Word = Register | int | float

_MOVES = {
    "ss": "s_mov_b32",
    "vs": "v_mov_b32",
    "vv": "v_mov_b32",
    "va": "v_accvgpr_read_b32",
    "as": "v_accvgpr_write_b32",
    "av": "v_accvgpr_write_b32",
    "aa": "v_accvgpr_mov_b32",
}
_LOW_HALVES = 0x05040100
"""For v_perm_b32: the low half of the second source, below that of the first."""


def held(value: Value) -> Register:
    """`value` in registers."""
    register = value.held() if isinstance(value, Value) else value
    if not isinstance(register, Register):
        raise mistake("operand-type", f"a value of this GCN kernel is wanted here, got {value!r}")
    return register


def is_scalar(value: Any) -> bool:
    """Whether the scalar unit can read `value`: it is a number, or in SGPRs and no lane mask."""
    source = value.source if isinstance(value, Modified) else value
    if isinstance(source, Register):
        return source.file == "s" and source.dtype is not pred
    return isinstance(source, numbers.Real)


def natural_type(number: float) -> DType:
    """The type of a Python number that has nothing else to go by."""
    if isinstance(number, numbers.Integral):
        return s32 if number < 0 else u32
    return f32


def words(value: Value | float, dtype: DType) -> Sequence[Word]:
    """A source for each 32-bit register of `value`. A number is taken as a `dtype`."""
    return held(value).words if isinstance(value, Value) else words_of(value, dtype)


def source(value: Value | float, dtype: DType) -> Value | float:
    """`value` as the operand of an instruction on `dtype`."""
    if isinstance(value, Value):
        return value
    if (free := inline(value, dtype)) is not None:
        return free
    return words_of(value, dtype)[0] if words_in(dtype) == 1 else copied(value, "s", dtype)


def fitted(opcode: str, *arguments: Any, out: Any = None, **options: Any) -> Any:
    """As `emit`, but literals and scalars that the instruction can't take are first moved to registers."""
    given = list(arguments)
    while True:
        try:
            return attempt(opcode, given, out, options)
        except Mismatch as mismatch:
            literals = [at for at, each in enumerate(given) if isinstance(each, int) and not is_inline(each)]
            scalars = [at for at, each in enumerate(given) if isinstance(each, Value) and is_scalar(each)]
            if literals:
                has_room = sum(isinstance(each, Register) and each.file == "s" for each in given) == 0
                file: File = "s" if opcode[0] == "s" or (has_room and len(literals) == 1) else "v"
                given[literals[-1]] = copied(given[literals[-1]], file, b32)
            elif scalars and opcode[0] != "s":
                given[scalars[-1]] = to_vgpr(given[scalars[-1]])
            else:
                raise blame(mismatch) from None


def move(target: Var, sources: Sequence[Word]) -> None:
    """Fill the registers of `target`, which may overlap `sources`."""
    places = [word.place for word in target.words]
    if any(isinstance(word, Register) and word.place in places[:at] for at, word in enumerate(sources)):
        spare = stream().fresh(b32, target.file, len(places))
        move(spare, sources)
        sources = spare.words
    for result, word in zip(target.words, sources, strict=True):
        opcode = _MOVES.get(target.file + (word.file if isinstance(word, Register) else "s"))
        if opcode is None:
            message = f"{word!r} may differ between lanes, so it does not fit in {target!r}"
            raise mistake("operand-type", message, "gcn.to_sgpr(x) takes the value of the first active lane")
        fitted(opcode, word, out=result)


def copied(value: Value | float, file: File, dtype: DType | None = None) -> Register:
    """`value` in new registers of `file`. `dtype` is for a number."""
    if isinstance(value, Value):
        value = held(value)
        dtype = value.dtype
    dtype = dtype or natural_type(value)  # type: ignore[arg-type]
    sources = words(value, dtype)
    copy = stream().fresh(dtype, file, len(sources))
    move(copy, sources)
    result = copy.frozen()
    result.most = value.most if isinstance(value, Register) else None
    return result


def fixed(value: Value) -> Register:
    """`value` in registers that nothing will assign."""
    register = held(value)
    return copied(register, register.file) if isinstance(register, Var) else register


def to_vgpr(value: Value | float, dtype: DType | None = None) -> Register:
    """`value` in VGPRs, where it may be already. `dtype` is for a number."""
    return _in_file(value, "v", dtype)


def to_agpr(value: Value | float, dtype: DType | None = None) -> Register:
    """`value` in AGPRs, where it may be already. `dtype` is for a number."""
    return _in_file(value, "a", dtype)


def to_sgpr(value: Value | float, dtype: DType | None = None) -> Register:
    """`value` in SGPRs. If it differs between lanes, it is that of the first active one."""
    if not isinstance(value, Value) or (value := held(value)).file == "s":
        return _in_file(value, "s", dtype)
    result = stream().fresh(value.dtype, "s", value.place.size)
    for word, part in zip(to_vgpr(value).words, result.words, strict=True):
        emit("v_readfirstlane_b32", word, out=part)
    first = result.frozen()
    first.most = value.most
    return first


def _in_file(value: Value | float, file: File, dtype: DType | None) -> Register:
    if isinstance(value, Value):
        value = held(value)
        if value.dtype is pred and file != "s":
            raise mistake("operand-type", f"{value!r} is a lane mask; .to(u32) gives each lane its 0 or 1")
        if value.file == file:
            return value
    return copied(value, file, dtype and as_dtype(dtype))


def pack(parts: Sequence[Value | float], *, file: File | None = None) -> Register:
    """`parts` side by side, as one tuple. Values of 16 bits go two to a register.

    Without a `file`, parts that are all in one stay there, and others go to VGPRs. The allocator
    removes the copies wherever it can make a part in its place.
    """
    if not isinstance(parts, list | tuple) or not parts:
        raise mistake("operand-type", f"a tuple is made from a list of values, got {parts!r}")
    items = [held(part) if isinstance(part, Value) else part for part in parts]
    registers = [item for item in items if isinstance(item, Register)]
    types = {register.dtype for register in registers} or {natural_type(items[0])}  # type: ignore[arg-type]
    dtype = types.pop() if len(types) == 1 else b32
    if any(register.dtype.bits < 32 for register in registers):
        if dtype.bits != 16 or len(items) % 2:
            raise mistake("operand-type", "narrow values are packed in pairs, all of one 16-bit type")
        halves = [words(item, dtype)[0] for item in items]
        pairs = zip(halves[::2], halves[1::2], strict=True)
        packed = as_dtype(f"{dtype}x2")
        return pack([fitted("v_perm_b32", hi, lo, _LOW_HALVES, out=packed) for lo, hi in pairs], file=file)
    files = {register.file for register in registers} or {"s"}
    file = file or (files.pop() if len(files) == 1 else "v")
    sources = [word for item in items for word in words(item, _type_among(item, dtype))]
    if (whole := _run(sources, file)) is not None:
        return whole.view(dtype)
    result = stream().fresh(dtype, file, len(sources))
    move(result, sources)
    return result.frozen()


def _type_among(item: Register | float, dtype: DType) -> DType:
    """A float among plain bits is an f32."""
    return f32 if dtype.family == "bits" and isinstance(item, float) else dtype


def _run(sources: Sequence[Word], file: File) -> Register | None:
    """The tuple that `sources` are already, if they start a virtual register that never changes."""
    first = sources[0]
    if type(first) is not Register or first.file != file or first.place.first:
        return None
    for index, word in enumerate(sources):
        if type(word) is not Register or word.place != first.place._replace(first=index):
            return None
    return Register(b32, first.place._replace(size=len(sources)), first.scope, first.origin)
