"""Small texts that ask for too much, each of which must be refused by name, soon and in little memory."""

from __future__ import annotations

from pathlib import Path

from asmgen.core.limits import MAX_NESTING
from tools.fuzzing.jobs import Sample
from tools.fuzzing.shapes import GCN_FIELDS, GCN_KERNEL, NESTS, PTX_FILE, PTX_KERNEL, framed, grown

_COUNT = 40
_HUGE = 4_000_000_000
_LEAF = ".macro m0¶s_nop 0¶.endm¶"
_HIDDEN_DOUBLING = "«.macro m§¶.if 1¶m#¶m#¶.endif¶.endm¶»m#"

_SHAPES = {
    **framed(GCN_KERNEL, "gfx942", {
        "a repetition": f".rept {_HUGE}¶s_nop 0¶.endr",
        "doubling repetitions": "«.rept 2¶»s_nop 0¶«.endr¶»",
        "doubling lists": "«.irp a#, 0, 1¶»s_nop 0¶«.endr¶»",
        "doubling letters": "«.irpc a#, 01¶»s_nop \\a0¶«.endr¶»",
        "doubling macros": _LEAF + "«.macro m§¶m#¶m#¶.endm¶»m#",
        "doubling macros in conditions": _LEAF + _HIDDEN_DOUBLING,
        "doubling macros that count": "n = 0¶.macro m0¶n = n + 1¶L\\@: s_nop n¶.endm¶" + _HIDDEN_DOUBLING,
        "doubling on an argument": ".macro m n¶.if \\n¶m \\n-1¶m \\n-1¶.endif¶s_nop 0¶.endm¶m #",
        "doubling on a value": ".altmacro¶.macro m n¶.ifeq n¶.exitm¶.endif¶m %n-1¶m %n-1¶.endm¶m #",
        "doubling on a symbol": "n = #¶.macro m¶.if n¶n = n - 1¶m¶m¶n = n + 1¶.endif¶.endm¶m",
        "doubling includes": '.include "{folder}/doubling#.s"',
        "a doubling argument": ".macro m a¶.if 1¶m \\a\\a¶.endif¶.endm¶m x",
        "counts that are arguments": ".macro m n¶.rept \\n¶.rept \\n¶s_nop 0¶.endr¶.endr¶.endm¶m 9999",
        "deep calls": _LEAF + "n = 1900¶.macro m¶n = n - 1¶.if n¶m¶.endif¶.rept 99¶m0¶.endr¶.endm¶m",
        "bytes included many times": '.rept 100000¶.incbin "{folder}/bytes"¶.endr',
        "a file that includes itself": '.include "{folder}/cycle.s"',
        "a filling": f".data¶.fill {_HUGE}, 8, 1¶.text",
        "many spaces": ".data¶.rept 1000¶.space 1000000¶.endr¶.text",
        "an origin": f".data¶.org {_HUGE}¶.text",
        "an alignment": f".data¶.byte 1¶.p2align {_HUGE}¶.text",
        "a common variable": f".comm x, {_HUGE}",
    }),
    **framed(GCN_FIELDS, "gfx942", {
        "scratch": f".amdhsa_private_segment_fixed_size {_HUGE}",
        "LDS": f".amdhsa_group_segment_fixed_size {_HUGE}",
    }),
    **framed(PTX_FILE, "sm_90a", {
        "a global array": f".global .u32 x[{_HUGE}][{_HUGE}];",
        "a run of variables": f".global .u32 x<{_HUGE}>;",
        "a constant array": f".const .u32 x[{_HUGE}] = {{1}};",
        "a parameter": f".entry k(.param .b8 p[{_HUGE}]) {{ ret; }}",
    }),
    **framed(PTX_KERNEL, "sm_90a", {
        "a local array": f".local .b8 x[{_HUGE}];",
        "local memory for each thread": ".local .b8 x[200000000];",
        "a shared array": f".shared .b8 x[{_HUGE}];",
        "an alignment": ".shared .align 2147483648 .b8 x[4];¶mov.u32 a, x;",
    }),
    "sm_90a: a grid": Sample(PTX_KERNEL.format(""), "sm_90a", (2**31 - 1, 65535, 65535)),
    "gfx942: a grid": Sample(GCN_KERNEL.format(""), "gfx942", (2**20, 2**10)),
}  # fmt: skip


def excesses(folder: Path) -> dict[str, Sample]:
    """Each excess by name. The files that they include are written to `folder`."""
    files = {f"doubling{n + 1}.s": f'.include "doubling{n}.s"\n' * 2 for n in range(_COUNT)}
    files |= {"doubling0.s": "s_nop 0\n", "cycle.s": '.include "cycle.s"\n', "bytes": "x" * 100_000}
    for name, text in files.items():
        (folder / name).write_text(text)
    found = {name: grown(shape, _COUNT) for name, shape in _SHAPES.items()}
    found |= {f"{name}, too deep": grown(shape, MAX_NESTING + 2) for name, shape in NESTS.items()}
    return {
        name: each._replace(text=each.text.replace("{folder}", str(folder))) for name, each in found.items()
    }
