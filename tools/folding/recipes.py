"""The operations that programs are made of. None can give poison, or show the bits of a NaN.

A recipe is `result <- operands: lines`. In the lines, A, B and C are the operands, %0 to %9 are temporaries,
and the last line is the result. T is each of the types in turn, and U each of the others.
(n) is the number n as a T, in which `bits` is the width of its elements.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

WIDTHS = {
    "i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "half": 16, "bfloat": 16, "float": 32, "double": 64,
}  # fmt: skip
WHOLE = ("i8", "i16", "i32", "i64")
REAL = ("half", "bfloat", "float", "double")
_NATIVE = ("half", "float", "double")
_INTEGERS = (*WHOLE, "i32", "<2 x i16>", "<4 x i8>")
_FLOATS = (*REAL, "float", "<2 x half>", "<2 x float>", "<2 x bfloat>")
_NO_BF16 = tuple(type for type in _FLOATS if "bfloat" not in type)


class Recipe(NamedTuple):
    result: str
    operands: tuple[str, ...]
    lines: tuple[str, ...]


def element_of(type: str) -> tuple[str, int]:
    """The type of the elements, and their number."""
    count, _, element = type.strip("<>").rpartition(" x ")
    return element, int(count or 1)


def _each(types: Sequence[str], *texts: str, others: Sequence[str] = ("",)) -> Iterator[Recipe]:
    for text, type, other in itertools.product(texts, types, others):
        head, lines = text.replace("T", type).replace("U", other).split(": ")
        result, operands = head.split(" <- ")
        yield Recipe(result, tuple(operands.split(", ")), tuple(lines.split("; ")))


def _of_one(*names: str, flag: str = "") -> Iterator[str]:
    return (f"T <- T: call T @llvm.{name}(T A{flag})" for name in names)


def _of_two(*names: str) -> Iterator[str]:
    return (f"T <- T, T: call T @llvm.{name}(T A, T B)" for name in names)


def _of_three(*names: str) -> Iterator[str]:
    return (f"T <- T, T, T: call T @llvm.{name}(T A, T B, T C)" for name in names)


def _no_nan(operand: str) -> str:
    return f"call T @llvm.minimumnum(T {operand}, T 0x7FF0000000000000)"


def _integers() -> Iterator[Recipe]:
    yield from _each(
        _INTEGERS,
        *[f"T <- T, T: {name} T A, B" for name in ("add", "sub", "mul", "and", "or", "xor") * 2],
        *[f"T <- T, T: and T B, (bits-1); {name} T A, %0" for name in ("shl", "lshr", "ashr") * 2],
        *_of_two("smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"),
        *_of_one("ctpop", "bitreverse"),
        *_of_one("ctlz", "cttz", "abs", flag=", i1 false"),
        *_of_three("fshl", "fshr"),
        "T <- T: xor T A, (-1)",
        "T <- T, T, T: mul T A, B; add T %0, C",
        "T <- T, T, T: and T A, B; xor T A, (-1); and T %1, C; or T %0, %2",
        "T <- T: call T @llvm.smax(T A, T (-5)); call T @llvm.smin(T %0, T (100))",
        "T <- T, T: call T @llvm.umax(T A, T B); call T @llvm.umin(T A, T B); sub T %0, %1",
    )
    yield from _each(
        WHOLE,
        *[f"T <- T, T: call T @llvm.umax(T B, T 1); {name} T A, %0" for name in ("udiv", "urem")],
        *[
            f"T <- T, T: add T B, 1; icmp ult T %0, 2; select i1 %1, T 7, T B; {name} T A, %2"
            for name in ("sdiv", "srem")
        ],
        *[
            f"i1 <- T, T: icmp {test} T A, B"
            for test in ("eq", "ne", "ult", "ule", "ugt", "slt", "sge", "sgt")
        ],
        *[
            f"i1 <- T, T: call {{T, i1}} @llvm.{name}.with.overflow(T A, T B); extractvalue {{T, i1}} %0, 1"
            for name in ("uadd", "usub", "sadd", "ssub", "umul", "smul")
        ],
        *[f"T <- T, i1: {extend} i1 B to T; add T A, %0" for extend in ("zext", "sext")],
    )
    for count in (16, 32):
        vector = f"<{count} x T>"
        yield from _each(
            ("i32", "i32"),
            f"T <- T, T, T: and T B, {count - 1}; and T C, {count - 1}; "
            f"insertelement {vector} <{', '.join(f'T {3 * n}' for n in range(count))}>, T A, T %0; "
            f"extractelement {vector} %2, T %1",
        )
    yield from _each(("i16", "i32", "i64"), *_of_one("bswap"))
    yield from _each(("i1",), *[f"T <- T, T: {name} T A, B" for name in ("and", "or", "xor")])
    for shift, extend in (("lshr", "zext"), ("ashr", "sext")):
        wide = f"{extend} i32 A to i64; {extend} i32 B to i64; mul i64 %0, %1"
        yield from _each(
            ("i32",),
            f"T <- T, T: {wide}; lshr i64 %2, 32; trunc i64 %3 to T",
            f"i64 <- T, T, i64: {wide}; add i64 %2, C",
            f"T <- T, T, T: {shift} T A, 8; {shift} T B, 9; mul T %0, %1; add T %2, C",
            f"i64 <- T, T: {shift} T A, 8; {shift} T B, 8; {extend} T %0 to i64; {extend} T %1 to i64; "
            "mul i64 %2, %3",
            f"T <- T: shl T A, 5; {shift} T %0, 21",
        )


def _floats() -> Iterator[Recipe]:
    yield from _each(
        _FLOATS,
        *[f"T <- T, T: {name} T A, B" for name in ("fadd", "fsub", "fmul", "fdiv", "fadd", "fmul")],
        *["T <- T: fneg T A"] * 3,
        *_of_one("fabs", "fabs"),
        *_of_two("minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"),
        "T <- T: call T @llvm.maxnum(T A, T (0.0)); call T @llvm.minnum(T %0, T (1.0))",
    )
    yield from _each(
        _NO_BF16, *_of_three("fma", "fma"), *_of_one("sqrt", "floor", "ceil", "trunc", "rint", "round")
    )
    tests = ("oeq", "olt", "ole", "ogt", "oge", "one", "ord", "uno", "ueq", "ult", "ule", "ugt", "uge", "une")
    yield from _each(
        REAL,
        *[f"i1 <- T, T: fcmp {test} T A, B" for test in tests],
        *[f"i1 <- T: call i1 @llvm.is.fpclass(T A, i32 {mask})" for mask in (0x3, 0x94, 0x128, 0x247, 0x1F8)],
        "T <- T, T: fcmp ord T B, B; select i1 %0, T B, T 1.0; call T @llvm.copysign(T A, T %1)",
    )
    parts = "call {T, i32} @llvm.frexp(T A)"
    yield from _each(
        _NATIVE,
        "T <- T, i32: srem i32 B, 300; call T @llvm.ldexp(T A, i32 %0)",
        f"T <- T: {parts}; extractvalue {{T, i32}} %0, 0",
        f"i32 <- T: {parts}; extractvalue {{T, i32}} %0, 1; call i1 @llvm.is.fpclass(T A, i32 504); "
        "select i1 %2, i32 %1, i32 0",
        "T <- T: call T @llvm.amdgcn.fract(T A)",
    )
    yield from _each(
        ("float",),
        *_of_three("amdgcn.cubeid", "amdgcn.cubesc", "amdgcn.cubetc", "amdgcn.cubema"),
        # The sum stops llc from moving a negation into the product, whose zero has no sign.
        "T <- T, T: call T @llvm.amdgcn.fmul.legacy(T A, T B); fadd T %0, 0.0",
        # Where these meet a NaN, and in the last bits of 2/π, opt departs from the manual.
        "double <- double, i32: call double @llvm.minimumnum(double A, double 1.0e308); urem i32 B, 3; "
        "call double @llvm.amdgcn.trig.preop(double %0, i32 %1)",
        f"T <- T, T, T: {_no_nan('A')}; {_no_nan('B')}; {_no_nan('C')}; "
        "call T @llvm.amdgcn.fmed3(T %0, T %1, T %2)",
        "T <- half, half, T: fpext half A to T; fpext half B to T; call T @llvm.fma(T %0, T %1, T C)",
        "half <- half, T, T: fpext half A to T; call T @llvm.fma(T %0, T B, T C); fptrunc T %1 to half",
        "<2 x half> <- T, T: call <2 x half> @llvm.amdgcn.cvt.pkrtz(T A, T B)",
        "T <- i32: call T @llvm.amdgcn.cvt.off.f32.i4(i32 A)",
        "i32 <- i32, i32, i32: call i32 @llvm.amdgcn.perm(i32 A, i32 B, i32 C)",
        "i32 <- i32, i32, i32: and i32 C, 252645135; call i32 @llvm.amdgcn.perm(i32 A, i32 B, i32 %0)",
        *[f"i32 <- i32, i32, i32: call i32 @llvm.amdgcn.{sign}bfe(i32 A, i32 B, i32 C)" for sign in "us"],
    )


def _conversions() -> Iterator[Recipe]:
    for narrow, wide in itertools.combinations(WHOLE, 2):
        texts = ("U <- T: zext T A to U", "U <- T: sext T A to U", "T <- U: trunc U A to T")
        yield from _each([narrow], *texts, others=[wide])
    widenings = [*itertools.product(REAL[:2], REAL[2:]), REAL[2:]]
    for narrow, wide in [*widenings, ("<2 x half>", "<2 x float>"), ("<2 x bfloat>", "<2 x float>")]:
        yield from _each([narrow], *["U <- T: fpext T A to U", "T <- U: fptrunc U A to T"] * 2, others=[wide])
    yield from _each(_NATIVE, *[f"T <- U: {sign}itofp U A to T" for sign in "su"], others=WHOLE)
    yield from _each(_NATIVE, *[f"U <- T: call U @llvm.fpto{sign}i.sat(T A)" for sign in "su"], others=WHOLE)
    for vector in dict.fromkeys(type for type in (*_INTEGERS, *_FLOATS) if "<" in type):
        element, count = element_of(vector)
        for place in [*range(count)] * 3:
            texts = (
                f"U <- T: extractelement T A, i32 {place}",
                f"T <- T, U: insertelement T A, U B, i32 {place}",
            )
            yield from _each([vector], *texts, others=[element])
        if count == 2:
            picks = itertools.product((0, 1), (0, 1, 2, 3))
            yield from _each(
                [vector],
                *[f"T <- T, T: shufflevector T A, T B, <2 x i32> <i32 {a}, i32 {b}>" for a, b in picks],
            )
    yield from _each(
        ("<2 x i16>", "<4 x i8>"), *["i32 <- T: bitcast T A to i32", "T <- i32: bitcast i32 A to T"] * 2
    )
    yield from _each((*WHOLE, *REAL, "<2 x half>"), *["T <- i1, T, T: select i1 A, T B, T C"] * 2)


RECIPES: dict[str, list[Recipe]] = {}
"""By the type of the result."""
for _recipe in (*_integers(), *_floats(), *_conversions()):
    RECIPES.setdefault(_recipe.result, []).append(_recipe)
