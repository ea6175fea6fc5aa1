"""Loose grammars of both dialects, whose texts are mostly readable and seldom sensible.

Each rule lists its alternatives, in which `«name»` stands for another rule. The first one ends soonest.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from random import Random

Grammar = Mapping[str, Sequence[str]]

_DEEPEST = 7
_RULE = re.compile(r"«(\w+)»")

NUMBERS = [
    *("0", "1", "2", "3", "7", "31", "33", "64", "255", "256", "1025", "65536", "-1", "-64", "100000000"),
    *(str(n) for power in (31, 32, 40, 63, 64) for n in (2**power - 1, 2**power, -(2**power))),
    *("0x", "0xffffffffffffffff", "09", "0b1", "1.5", "1e999", "-0.0", "0f7FC00000", "1b", "9" * 5000),
]


def _words(text: str) -> list[str]:
    return text.split()


def _lines(text: str) -> list[str]:
    """One alternative to a line, in which `¶` ends a line."""
    return [line.strip().replace("¶", "\n") for line in text.strip().splitlines()]


_COMMON = {
    "small": _words("1 0 2 3 4 8 16"),
    "number": [*["«small»"] * 60, *NUMBERS],
    "lines": ["«line»", "«line»\n«lines»", "«line»\n«line»\n«lines»", "«line» «comment»\n«lines»"],
    "value": ["«number»"] * 4 + ["«name»", "(«value»)", "«sign»«value»", "«value»«operator»«value»"],
    "sign": _words("- ~ ! +"),
    "operator": [*_words("+ - * / << >> & | ^ == != < >= && ||"), " % ", " + "],
    "string": ['"a"', '""', '"\\"', '"\\x"', '"\\777\\n"', '"é\0"', '"a;b//c"', '"\'{}"', '"a\nb"'],
}

_PTX = {
    "file": ["«head»\n«outer»\n«outer»\n«kernel»\n", "«head»\n«kernel»\n", "«lines»\n"],
    "head": [".version 8.8\n.target sm_90a\n.address_size 64"],
    "kernel": [".entry k(.param .u64 p«parameter») «tuning»\n{\n«registers»\n«lines»\n}"],
    "registers": [".reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p<9>; ld.param.u64 %rd1, [p];"],
    "parameter": ["", "", ", .param «variable»", ", .param .u64 .ptr .global .align «number» q"],
    "tuning": ["", "", "", ".«bound» «number»", ".«bound» «number», «number», «number»"],
    "bound": _words("maxntid reqntid minnctapersm maxnreg reqnctapercluster maxclusterrank"),
    "name": _words("x y k f L p %r1 %rd1 %tid.x _ WARP_SZ $ class ptx module"),
    "new": _words("x y z f L %r1 class ptx module"),
    "comment": ["// c", "/* c */", "/* a\nb */", "// \\", "//\r"],
    "type": _words(".b32 .u8 .s16 .u32 .u64 .f16 .f32 .f64 .b128 .pred .f16x2 .texref"),
    "space": _words(".global .const .shared .local .reg .param"),
    "variable": ["«type» «new»«shape»", ".align «number» «type» «new»«shape»", ".v4 «type» «new»«shape»"],
    "shape": ["", "[«number»]", "[«number»]", "[]", "[«number»][«number»]", "<«number»>", "[][«number»]"],
    "initial": _lines("""
        «value»
        {«value», «value»}
        {«initial», «initial»}
        {}
        generic(«name»)+«number»
        0xff(«name»)
        «value» ? «value» : «value»
        (.s64)«value»
    """),
    "outer": _lines("""
        «space» «variable»;
        .global «variable»;
        .global «variable» = «initial»;
        .const «variable» = «initial»;
        .extern .shared «variable»;
        .extern .func «new»(.param «variable»);
        .func (.reg .b32 out) f(.reg .b32 in)¶{¶«registers»¶«lines»¶}
        .func «new»() {}
        .alias «new», «name»;
        .file «number» «string»
        .pragma «string»;
        .section .debug_info {¶.b8 «value»¶L:¶.b64 «name»+«number»¶}
    """),
    "r": ["%r«small»"] * 6 + ["«value»", "«name»", "{%r1, «r»}", "%r«number»"],
    "address": ["[%rd1]", "[%rd1+«value»]", "[«name»]", "[«name»+«number»]", "[«value»]", "«name»[«r»]"],
    "line": _lines("""
        mov.b32 %r«small», «r»;
        mov.b64 %rd2, «value»;
        mov.f32 %r2, «value»;
        shl.b32 %r1, «r», «value»;
        bfe.u32 %r1, «r», «value», «value»;
        div.s32 %r1, «r», «r»;
        setp.lt.s32 %p1|%p2, «r», «r»;
        ld«space».b32 %r2, «address»;
        st«space».b32 «address», «r»;
        atom.add.u32 %r1, «address», «r»;
        shfl.sync.bfly.b32 %r1, «r», «value», «value», «value»;
        bar.sync «value», «value»;
        nanosleep.u32 «value»;
        alloca.u64 %rd2, «value», «number»;
        cp.async.wait_group «value»;
        wgmma.wait_group.sync.aligned «value»;
        setmaxnreg.inc.sync.aligned.u32 «value»;
        mbarrier.init.shared.b64 «address», «value»;
        call (%r1), «name», («r»);
        L:
        @%p1 bra L;
        T: .branchtargets L, «name»;¶brx.idx «r», T;
        T: .branchtargets L<«number»>;
        P: .callprototype (.param «variable») _ ();
        @!«name» ret;
        «space» «variable»;
        .shared «variable»;
        .local «variable»;
        .loc «number» «number» «number»
        {¶«lines»¶}
    """),
}

_GCN = {
    "file": ["«macros»\n«kernel»\n", "«macros»\n«lines»\n«outer»\n«lines»\n", "«macros»\n«lines»"],
    "macros": ["x = 2\ny = 4\n.macro m a=1, b:vararg\n«body»\n.endm"],
    "kernel": [".text\n.globl k\n.type k,@function\nk:\n«lines»\ns_endpgm\n«outer»\n.rodata\n«descriptor»"],
    "descriptor": [".amdhsa_kernel k\n«counts»\n.amdhsa_«field» «value»\n.end_amdhsa_kernel"],
    "counts": [".amdhsa_next_free_vgpr 32\n.amdhsa_next_free_sgpr 32\n.amdhsa_accum_offset 32"],
    "field": _words("""
        group_segment_fixed_size private_segment_fixed_size kernarg_size user_sgpr_count
        user_sgpr_kernarg_preload_length system_vgpr_workitem_id float_denorm_mode_32 wavefront_size32
    """),
    "name": _words("x x x y y z k L . 1f .amdgcn.next_free_vgpr"),
    "new": _words("x y z L class gcn module"),
    "comment": ["; c", "// c", "/* c */", "/* a\nb */", "; \\", ";\r"],
    "argument": ["«value»", "«value»", "«v»", "«string»", "", "a=«value»", "<«value»>", "%«value»", "s_nop"],
    "place": _words("\\a \\a \\a \\b \\@ \\+ \\a\\()0 \\c a"),
    "body": ["«line»", "«use»", "«use»\n«body»", "«line»\n«body»"],
    "use": _lines("""
        s_nop «place»
        v_mov_b32 v[«place»], «place»
        global_load_dword v«place», v[0:1], off
        L«place»:
        «place» «value»
        z = «place»
        .if «place»¶«body»¶.else¶«body»¶.endif
        .if «place» > 0¶m «place»-1¶.endif
        .ifb «place»¶.exitm¶.endif
        .rept «place»¶«body»¶.endr
        .macro n«place»¶«body»¶.endm
    """),
    "v": ["v«small»"] * 6 + ["v[«value»]", "v[«value»:«value»]", "-|v1|", "[v1,v2]", "v«number»", "a1"],
    "s": ["s«small»"] * 4 + ["s[«value»]", "«value»", "«value»", "vcc_lo", "m0", "«name»@rel32@lo+«number»"],
    "data": _words(".long .byte .short .quad .octa .float .double .uleb128 .space .zero .skip .org .p2align"),
    "outer": _lines("""
        «data» «value»
        «data» «value», «value»
        .fill «value», «value», «value»
        .balign «value», «value», «value»
        .p2alignl «value», «value»
        .asciz «string»
        .comm «new», «value», «value»
        .amdgpu_lds «new», «value», «value»
        .size k, «value»
        .section «string»
        .data¶«new»:¶«outer»¶.text
        .include «string»
        .incbin «string», «value»
        .amdgcn_target «string»
        .amdhsa_code_object_version «value»
        .amdgpu_metadata¶amdhsa.kernels:¶- .name: k¶  .symbol: k.kd¶  .«key»: «yaml»¶.end_amdgpu_metadata
        .altmacro
        .purgem m
        .end
    """),
    "key": _words("args reqd_workgroup_size max_flat_workgroup_size kernarg_segment_size vgpr_count name"),
    "yaml": _lines("""
        «number»
        «string»
        [«yaml», «yaml», «yaml»]
        [{.size: «yaml», .offset: «yaml», .value_kind: by_value}]
        {«yaml»: «yaml»}
        &a [*a]
        !!int x
        2001-13-45
        ~
    """),
    "line": _lines("""
        v_mov_b32 «v», «s»
        v_add_f32 «v», «s», «v»
        v_mov_b32_dpp «v», «v» row_shr:«value» row_mask:«value»
        v_readlane_b32 «s», «v», «s»
        s_lshl_b32 «s», «s», «s»
        s_load_dword «s», s[0:1], «value»
        s_getreg_b32 s1, hwreg(«value», «value», «value»)
        global_load_dword «v», v[0:1], off offset:«value»
        ds_read_b32 «v», «v» offset:«value»
        ds_swizzle_b32 v1, v1 offset:swizzle(BROADCAST, «value», «value»)
        s_waitcnt vmcnt(«value»)
        s_waitcnt «value»
        s_nop «value»
        s_barrier
        «new»:
        1: «line»
        s_cbranch_scc1 «value»
        s_branch «name»
        «new» = «value»
        .set «new», max(«value», «value»)
        m «argument»
        m «argument», «argument»
        .rept «value»¶«lines»¶.endr
        .irp a, «argument», «argument»¶«body»¶.endr
        .irpc a, «argument»¶«body»¶.endr
        .if «value»¶«lines»¶.elseif «value»¶«lines»¶.endif
        .ifdef «name»¶«lines»¶.else¶«lines»¶.endif
        .ifc «argument», «argument»¶«lines»¶.endif
        «outer»
    """),
}

GRAMMARS: Mapping[str, Grammar] = {"ptx": _COMMON | _PTX, "gcn": _COMMON | _GCN}


def derived(grammar: Grammar, rule: str, random: Random, depth: int = 0) -> str:
    """A text that `rule` allows."""
    text = random.choice(grammar[rule]) if depth < _DEEPEST else grammar[rule][0]
    return _RULE.sub(lambda found: derived(grammar, found[1], random, depth + 1), text)
