"""Numbers as operands, against the bytes that llvm-mc makes of them."""

import re
import subprocess

import pytest

from asmgen import gcn
from asmgen.gcn.binding import bind
from asmgen.spec import Mismatch
from tests.gcn.syntax.judge import llvm

NUMBERS = """
    0 64 65 -16 -17 0xffff 0xfff0 0x10000 -0x8000 -0x8001 0x3c00 0x3118 0x3f80 0x3f800000 0x3e22f983
    0x3ff00000 0xffffffff 0x100000000 -0x80000000 0x3ff0000000000000 0.0 -0.0 0.5 -4.0 1.5 0.1
    0.15915494 0.15915494309189532 65504.0 70000.0 1e-7 1e-40 1e39 lit(1) lit(1.0) neg(1.5) |-2.0| neg(7)
"""
INSTRUCTIONS = {
    "f32": "v_add_f32_e32 v0, {}, v1",
    "u32": "v_add_u32_e32 v0, {}, v1",
    "f16": "v_add_f16_e32 v0, {}, v1",
    "u16": "v_add_u16_e32 v0, {}, v1",
    "bf16": "v_cvt_f32_bf16_e32 v0, {}",
    "f64": "v_ceil_f64_e32 v[0:1], {}",
    "u64": "v_cmp_eq_u64_e32 vcc, {}, v[0:1]",
    "f16x2": "v_dot2c_f32_f16_e32 v0, {}, v1",
}


def our_literal(line):
    try:
        operands = bind(gcn.parse(line).instructions()[0], "gfx950").operands
    except Mismatch:
        return "refused"
    return next((operand.literal for operand in operands if operand.literal is not None), "inline")


def their_literal(listing):
    found = re.search(r"encoding: \[(.*)\]", listing)
    code = bytes(int(byte, 16) for byte in found[1].split(",")) if found else b""
    return "refused" if not code else int.from_bytes(code[4:], "little") if code[4:] else "inline"


@pytest.mark.parametrize("type", INSTRUCTIONS)
def test_a_number_is_inline_or_a_literal_as_llvm_mc_has_it(type):
    lines = [INSTRUCTIONS[type].format(number) for number in NUMBERS.split()]
    command = [llvm().assembler, "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx950", "-show-encoding"]
    shown = subprocess.run(command, input="\n.byte 0\n".join(lines), capture_output=True, text=True).stdout
    theirs = dict(zip(lines, map(their_literal, shown.split(".byte")), strict=True))
    assert {line: our_literal(line) for line in lines} == theirs
