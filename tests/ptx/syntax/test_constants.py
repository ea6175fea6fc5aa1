import random
import struct

import pytest

from asmgen.core.errors import UsageError
from asmgen.ptx.dialect import parse
from asmgen.ptx.syntax import Term, evaluate, parse_operand
from tests.ptx.syntax.judge import HEAD, machine_code

INTEGERS = [
    "0",
    "1",
    "2",
    "7",
    "63",
    "65",
    "3U",
    "017",
    "0b101",
    "WARP_SZ",
    "0xF000000000000001",
    "4294967296",
]
FLOATS = ["1.5", ".25", "3.", "1e3", "2.5E-2", "0d400921FB54442D18"]
SIGNS = ["+", "-", "*", "/", "%", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "||"]


def integer_expression(generator, depth):
    def part():
        return integer_expression(generator, generator.randrange(depth))

    if not depth:
        return generator.choice(["", "", "-"]) + generator.choice(INTEGERS)
    return generator.choice(
        [
            lambda: f"{part()} {generator.choice(SIGNS)} {part()}",
            lambda: f"{part()} {generator.choice(SIGNS)} {part()}",
            lambda: f"({part()}) {generator.choice(SIGNS)} ({part()})",
            lambda: f"{generator.choice(['-', '+', '!', '~', '(.s64)', '(.u64)'])} ({part()})",
            lambda: f"{part()} ? {part()} : {part()}",
            lambda: (
                f"({generator.choice(FLOATS)} {generator.choice(SIGNS[7:13])} {generator.choice(FLOATS)})"
            ),
        ]
    )()


def float_expression(generator, depth):
    if not depth:
        return generator.choice(["", "-"]) + generator.choice(FLOATS)
    left, right = (float_expression(generator, generator.randrange(depth)) for _ in range(2))
    return generator.choice(["{} {} {}", "({} {} {})"]).format(left, generator.choice("+-*/"), right)


@pytest.mark.parametrize(("draw", "dtype"), [(integer_expression, "u64"), (float_expression, "f64")])
def test_constants_come_to_what_ptxas_stores(draw, dtype):
    generator = random.Random(5)
    values, refusals = {}, []
    for text in (draw(generator, 4) for _ in range(1500)):
        try:
            values[text] = evaluate(parse_operand(text)).value
        except UsageError as error:
            refusals.append(str(error))
    assert all("divides by zero" in refusal for refusal in refusals)
    assert len(values) > 1000
    source = f"{HEAD}.global .{dtype} table[] = {{{', '.join(values)}}};"
    stored = machine_code(source)[".nv.global.init"]
    if dtype == "u64":
        values = {text: value % 2**64 for text, value in values.items()}
    theirs = struct.unpack(f"<{len(values)}{'Q' if dtype == 'u64' else 'd'}", stored)
    assert dict(zip(values, theirs, strict=True)) == values
    assert machine_code(parse(source).format())[".nv.global.init"] == stored


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("a", Term("a", 0)),
        ("a+4", Term("a", 4)),
        ("a + -4", Term("a", -4)),
        ("a+1<<2", Term("a", 4)),
        ("%tid .x", Term("%tid.x", 0)),
        ("table[1+1]", Term("table", 2, indexed=True)),
        ("WARP_SZ", Term(None, 32)),
        ("-1U", Term(None, 2**64 - 1)),
        ("0f3FC00000", Term(None, 1.5)),
    ],
)
def test_an_operand_comes_to_a_symbol_and_a_constant(text, term):
    assert evaluate(parse_operand(text)) == term


def test_an_initialiser_may_take_a_generic_address_or_mask_a_constant():
    (declaration,) = parse(
        ".global .u64 z[] = {generic(a)+8, 0xff00(0x1200+0x34), 0(1), 0xff(a)};"
    ).statements
    address, masked, nothing, part_of_an_address = declaration.variables[0].initializer.items
    assert evaluate(address) == Term("a", 8, generic=True)
    assert evaluate(masked) == Term(None, 0x12)
    for operand in (nothing, part_of_an_address):
        with pytest.raises(UsageError, match="mask"):
            evaluate(operand)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 ? 2 : 1/0", "divides by zero"),
        ("1.0+1", "does not mix"),
        ("1.0<<2.0", "an integer is needed"),
        ("a+1.5", "an integer is needed"),
        ("table[i]", "not a constant"),
        ("{a, b}", "not a constant"),
    ],
)
def test_anything_else_is_refused_with_the_cause(text, cause):
    with pytest.raises(UsageError, match=cause):
        evaluate(parse_operand(text))
