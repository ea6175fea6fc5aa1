"""Texts that grow in one way each, to show a job whose work grows faster than its input.

In a shape, `«piece»` stands for that piece so many times over. In a piece, `#` is its number and `§` the
next, while outside one, `#` is their count. `¶` ends a line.
"""

from __future__ import annotations

import re

from tools.fuzzing.jobs import Sample

PTX_FILE = ".version 8.8¶.target sm_90a¶.address_size 64¶{}¶"
PTX_KERNEL = PTX_FILE.format(
    ".entry k(.param .u64 p)¶{{¶.reg .b32 a, b; .reg .b64 d; .reg .pred q;¶"
    "mov.u32 a, %tid.x; ld.param.u64 d, [p]; setp.eq.u32 q, a, 99;¶{}¶ret;¶}}"
)
_GCN_DESCRIPTOR = (
    ".amdhsa_next_free_vgpr 32¶.amdhsa_next_free_sgpr 32¶.amdhsa_accum_offset 32¶.end_amdhsa_kernel"
)
GCN_KERNEL = f".text¶k:¶{{}}¶s_endpgm¶.rodata¶.amdhsa_kernel k¶{_GCN_DESCRIPTOR}¶"
GCN_FIELDS = GCN_KERNEL.format("").replace(".end_amdhsa", "{}¶.end_amdhsa")
_GCN_METADATA = (
    GCN_KERNEL.format("") + ".amdgpu_metadata¶amdhsa.kernels:¶- .name: k¶  {}¶.end_amdgpu_metadata¶"
)


def framed(frame: str, target: str, shapes: dict[str, str]) -> dict[str, Sample]:
    return {f"{target}: {name}": Sample(frame.format(shape), target) for name, shape in shapes.items()}


NESTS = {
    **framed(PTX_KERNEL, "sm_90a", {
        "blocks": "«{¶.reg .b32 x#;¶add.u32 x#, a, 1;¶»«}¶»",
        "parentheses": "mov.u32 b, «(»1«)»;",
        "signs": "mov.u32 b, «~»1;",
        "casts": "mov.u64 d, «(.s64)»1;",
        "choices": "mov.u32 b, «0 ? 1 : »1;",
        "inner choices": "mov.u32 b, «1 ? »1« : 0»;",
    }),
    **framed(PTX_FILE, "sm_90a", {
        "initialisers": ".global .u32 x«[1]» = «{»1«}»;",
    }),
    **framed(GCN_KERNEL, "gfx942", {
        "parentheses": "s_mov_b32 s0, «(»1«)»",
        "signs": "s_mov_b32 s0, «~»1",
        "brackets": "v_mov_b32 v0, v«[»1«]»",
        "lists": "v_mov_b32 v0, «[»v1«]»",
        "functions": "s_mov_b32 s0, «max(1, »1«)»",
        "conditionals": "«.if 1¶»s_nop 0¶«.endif¶»",
        "repetitions": "«.rept 1¶»s_nop 0¶«.endr¶»",
        "lists of values": "«.irp a#, 0¶»s_nop \\a0¶«.endr¶»",
        "definitions": "«.macro m#¶»s_nop 0¶«.endm¶»«m#¶»",
        "calls": "«.macro m#¶m§¶.endm¶».macro m#¶s_nop 0¶.endm¶m0",
        "recursion": ".macro m¶n = n - 1¶s_nop 0¶.if n¶m¶.endif¶.endm¶n = #¶m",
    }),
}  # fmt: skip
"""The shapes that grow deeper, which a limit ends."""

SHAPES = {
    **NESTS,
    **framed(PTX_KERNEL, "sm_90a", {
        "instructions": "«add.u32 a, a, #;¶»",
        "one line": "«add.u32 a, a, #; »",
        "comments": "add.u32 a, «/**/ // c¶»a, 1;",
        "registers": "«.reg .b32 x#;¶add.u32 x#, a, 1;¶»«add.u32 a, a, x#;¶»",
        "runs of registers": "«.reg .b32 x#_<9>;¶add.u32 x#_1, a, 1;¶»",
        "one declaration": ".reg .b32 «x#, »y;",
        "undeclared names": "«.reg .b32 x#;¶add.u32 y#, a, 1;¶»",
        "unknown opcodes": "«add#.u32 a, a, 1;¶»",
        "modifiers": "add«.u32» a, a, 1;",
        "operands": "add.u32 «a, »1;",
        "terms": "mov.u32 b, «1 + »1;",
        "a name": "mov.u32 b, x«1»;",
        "sibling blocks": "«{ .reg .b32 x; mov.u32 x, a; }¶»",
        "labels": "«L#:¶»",
        "jumps on": "«@q bra L#;¶add.u32 a, a, 1;¶L#:¶»",
        "jumps out": "«@q bra L;¶bar.sync 0;¶»L:",
        "jumps back": "«bra L§;¶M§: mov.u32 b, a;¶bra M#;¶L§:¶»bra M#;¶M0:",
        "overlapping loops": "«L#: add.u32 a, a, 1;¶»«@q bra L#;¶»",
        "a table of jumps": "T: .branchtargets «L#, »L#;¶brx.idx a, T;¶«L#: ret;¶»L#:",
        "copies": ".shared .b32 s;¶«cp.async.ca.shared.global [s], [d], 4;¶cp.async.commit_group;¶»",
        "locals": "«.local .b32 x#;¶st.local.b32 [x#], a;¶»",
        "shared variables": "«.shared .b8 x#;¶st.shared.b8 [x#], 1;¶»",
    }),
    **framed(PTX_FILE, "sm_90a", {
        "kernels": "«.entry k#() { ret; }¶»",
        "parameters": ".entry k(«.param .u8 p#, ».param .u8 p) { ret; }",
        "variables": "«.global .u32 x# = #;¶»",
        "an initialiser": ".global .u32 x[] = {«#, »0};",
        "calls": ".func f0() { ret; }¶«.func f§() { call f#; ret; }¶».entry k() { call f#; ret; }",
        "callers": ".func f0() { ret; }¶«.func f§() { call f#; ret; }¶.entry k#() { call f§; ret; }¶»",
        "debugging data": ".section .debug_info {¶«L#:¶.b32 L#¶»}",
    }),
    **framed(GCN_KERNEL, "gfx942", {
        "instructions": "«v_add_u32 v1, #, v1¶»",
        "a repetition": ".rept #¶v_add_u32 v1, 1, v1¶.endr",
        "missing waits": "«global_load_dword v2, v[0:1], off¶v_mov_b32 v3, v2¶»",
        "missing waits in a macro": ".macro m¶ds_read_b32 v2, v0¶v_mov_b32 v3, v2¶.endm¶«m¶»",
        "hazards": "«v_mov_b32 v1, 0¶v_readlane_b32 s0, v1, 0¶»",
        "loads to LDS": "«global_load_lds_dword v[0:1], off¶»s_waitcnt vmcnt(0)¶ds_read_b32 v2, v0",
        "barriers": "«ds_write_b32 v0, v0¶s_barrier¶»",
        "comments": "s_nop «/**/ »0¶«; c¶»",
        "unknown opcodes": "«v_add_u# v1, 1, v1¶»",
        "undefined labels": "«x#: s_branch y#¶»",
        "operands": "v_add_u32 «v1, »v1",
        "modifiers": "v_add_f32 v1, v1, v1« clamp»",
        "terms": "s_mov_b32 s0, «1 + »1",
        "a name": "s_mov_b32 s0, v«1»",
        "labels": "«L#:¶»",
        "labels in a line": "«L#: »",
        "numbered labels": "«1: s_cbranch_scc1 1f¶»1:",
        "jumps on": "«s_cmp_eq_u32 s0, #¶s_cbranch_scc1 L#¶ds_read_b32 v2, v0¶L#:¶»",
        "jumps out": "«s_cbranch_scc1 L¶ds_read_b32 v2, v0¶»L:",
        "jumps back": "«s_branch L§¶M§: ds_read_b32 v2, v0¶s_branch M#¶L§:¶»s_branch M#¶M0:",
        "overlapping loops": "«L#: ds_read_b32 v2, v0¶»«s_cbranch_scc1 L#¶»",
        "symbols that look ahead": "«x# = x§ + 1¶s_mov_b32 s0, x#¶»x# = 0",
        "symbols that stay open": "x0 = y¶«x§ = x# + 1¶s_mov_b32 s0, x§¶»",
        "symbols for an address": "x0 = k¶«x§ = x# + 4¶».data¶.quad x#¶.text",
        "macros": "«.macro m#¶s_nop 0¶.endm¶m#¶»",
        "parameters": ".macro m «a#, »b¶s_nop \\a0¶.endm¶m «a#=0, »b=0",
        "values": ".irp a«, #»¶s_mov_b32 s0, \\a¶.endr",
        "alternatives": ".if 0¶«.elseif 0¶s_nop 0¶».endif",
        "data": ".data¶.long «#, »0¶«.byte 1¶».text",
        "sections": "«.section .data.s#¶.long 0¶».text",
        "functions": "s_endpgm¶«.type f#,@function¶f#: s_setpc_b64 s[30:31]¶»",
        "kernels": f"s_endpgm¶«k#: s_endpgm¶.rodata¶.amdhsa_kernel k#¶{_GCN_DESCRIPTOR}¶.text¶»",
    }),
    **framed(_GCN_METADATA, "gfx942", {
        "arguments": ".args:«¶  - {.size: 4, .offset: #0, .value_kind: by_value}»",
        "lists in metadata": ".args: «[»«]»",
        "aliases": ".a0: &a0 [1]«¶  .a§: &a§ [*a#, *a#]»¶  .args: *a#",
    }),
}  # fmt: skip

QUADRATIC = {
    "sm_90a: callers",
    *[f"gfx942: {name}" for name in ("overlapping loops", "repetitions", "lists of values", "definitions")],
}
"""The shapes in which each piece holds or calls all the later ones, and is gone through on its own."""


def grown(shape: Sample, count: int) -> Sample:
    """The text that `shape` stands for, with `count` of each piece."""

    def pieces(found: re.Match[str]) -> str:
        return "".join(found[1].replace("#", str(n)).replace("§", str(n + 1)) for n in range(count))

    text = re.sub("«(.*?)»", pieces, shape.text)
    return shape._replace(text=text.replace("#", str(count)).replace("¶", "\n"))
