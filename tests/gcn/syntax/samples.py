"""Texts that several tests read."""

KERNEL = """\
// Stores each work-item's number, scaled.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_code_object_version 5
.set value, 2
.macro scale register, times=1
    .rept \\times
        v_lshlrev_b32 v[\\register], 1, v[\\register] ; doubles it
    .endr
.endm
.text
.globl k
.p2align 8
.type k,@function
k:
    s_load_dwordx2 s[4:5], s[0:1], 0x0
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v[value], v0
    scale value, times=3
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v[value], s[4:5] offset:16
done: s_endpgm
.Lend:
.size k, .Lend-k

.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_group_segment_fixed_size 4 * 256
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
    .amdhsa_next_free_sgpr 6
    .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 40
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 1024
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 12
    .vgpr_count: 3 ; as in the descriptor
    .max_flat_workgroup_size: 0x100
    .reqd_workgroup_size: [64, 2, 1]
    .args:
      - { .name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .type_name: 'float*' }
      - { .name: n, .offset: 8, .size: 4, .value_kind: by_value, .value_type: i32 }
      - { .offset: 12, .size: 4, .value_kind: by_value }
      - { .offset: 16, .size: 12, .value_kind: by_value }
      - { .offset: 32, .size: 4, .value_kind: hidden_block_count_x }
...
.end_amdgpu_metadata
"""

SHOW = '.macro show a b=5 c:vararg\n.ascii "\\a|\\b|\\c|\\@|\\+"\n.endm\n'

PROGRAMS = {
    "comments": "s_nop 0;a\ns_nop 1//b\n# c\n  # d\ns_nop 2 /* x\n y */\n/* a */ s_nop /* ; */ 3\na: # e\n",
    "comment marks in literals": ".ascii \"a;b//c/*\"\n.byte ';', '\"', '\\''\ns_mov_b32 s0, ','\n",
    "carriage returns": "s_nop 0\rs_nop 1 ; x\rs_nop 2 // y\r\n# z\rs_nop 3",
    "labels": 'a: b : s_nop 0\n"c d": s_branch "c d"\n1: s_branch 1f\n1: s_branch 1b\n$e: s_branch $e\n',
    "upper case": "S_NOP 0\n.SET a, 1\n.IF a\n.LONG 2\n.ELSE\n.LONG 3\n.ENDIF\n",
    "assignments": "a = 1\nb=a+1\n.equ c, b\n.equiv d, c\na = a + 4\n.e = 7\nv_add_f32 v[a], v[d], v[.e]\n",
    "forward symbols": ".set a, b + 1\n.set b, 2\ns_nop a\n.set b, 5\ns_nop a\ns_mov_b32 s0, z\nz = 99\n",
    "counted registers": (
        "v_mov_b32 v7, s9\ns_nop .amdgcn.next_free_vgpr\ns_nop .amdgcn.next_free_sgpr\n"
        ".amdgcn.next_free_vgpr = 0\nv_mov_b32 v2, 0\ns_nop .amdgcn.next_free_vgpr\n"
    ),
    "the generation": (
        "s_nop .amdgcn.gfx_generation_number\ns_nop .amdgcn.gfx_generation_minor\n"
        "s_nop .amdgcn.gfx_generation_stepping\n"
    ),
    "functions": (
        "s_nop max(1, 7, 3)\ns_nop or(1, 4)\ns_nop alignto(5, 4)\ns_nop totalnumvgprs(3, 5)\n"
        "s_nop extrasgprs(1, 0, 0)\n"
    ),
    "arguments": SHOW
    + "show 1 2 3, 4\nshow 1 + 2 3\nshow 1 +2 -3\nshow (1 2) 3\nshow v[1 + 2], v[1:2]\nshow b=1, a=2\n"
    + 'show "x y" z\nshow ,,1\nshow a : b\nshow v[1, 2]\nshow 1,2,x  y ; z\nshow a==1\nshow x .y\nshow\n',
    "joined names": ".macro m a, ab\nx\\a\\()y\\ab\\().z = 1\n\\a\\()_nop \\ab\n.endm\nm s, 2\n",
    "unique labels": ".macro m\nl\\@: s_branch l\\@\n.endm\n.macro n\nm\nk\\@: m\n.endm\nn\nm\nn\n",
    "a macro called s_nop": ".macro s_nop n\n.long \\n\n.endm\ns_nop 1\n.purgem s_nop\ns_nop 1\n",
    "a macro that defines one": ".macro m n\n.macro \\n x\ns_nop \\x\n.endm\n.endm\nm .go\n.go 3\n",
    "recursion": ".macro m n\n.if \\n == 0\n.exitm\n.endif\ns_nop \\n\nm (\\n-1)\n.endmacro\nm 5\n",
    "leaving a repetition": "i = 0\n.rept 9\n.if i > 2\n.exitm\n.endif\ns_nop i\ni = i + 1\n.endr\ns_nop 9\n",
    "repetitions": (
        ".rept 2\n.rep 2\ns_nop \\+\n.endr\n.endr\n.rept 0\n?\n.endr\n.irp x,1 2,,3\ns_nop 1\\x\n.endr\n"
        '.irp x,\ns_nop 1\n.endr\n.irpc x,123\ns_nop \\x\\@\n.endr\n.irpc x,"4 5"\ns_nop 1\\x\n.endr\n'
    ),
    "alternate macros": SHOW
    + ".altmacro\n.macro m x\n.long x, x&0, \\x\nxx = 1\n.endm\nm %1+2\nshow <p  q!>r>, %(3*4)\n"
    + ".irp i, %2*2\nl\\i&:\n.endr\n.noaltmacro\nx = 8\nm 9\n",
    "conditions on numbers": "".join(
        f".{test} {number}\ns_nop 1\n.elseif {number}\ns_nop 2\n.else\ns_nop 3\n.endif\n"
        for test in ("if", "ifeq", "ifne", "ifge", "ifgt", "ifle", "iflt")
        for number in (-1, 0, 1)
    ),
    "conditions on text": "here:\nknown = 1\nopen = later\n"
    + "".join(
        f".{test}\ns_nop 1\n.else\ns_nop 2\n.endif\n"
        for test in (
            *("ifb", "ifb x", "ifnb ; c", "ifc a b , a b", "ifc a  b,a b", "ifnc ,", 'ifeqs "a","a"'),
            *('ifnes "a", "b"', "ifdef here", "ifdef known", "ifdef open", "ifndef other", "ifnotdef known"),
        )
    )
    + "later = 1\n",
    "skipped text": ".if 0\nnot (even] assembly\n.if unknown\n.error\n.else\n?\n.endif\nx: .endif\n.endif\n",
    "the end": "s_nop 0\n.end\nnot (even] assembly\n",
    "raw words": "s_nop 0\n.long 0xbf800001, 0xbf800000 | 2\n.p2align 4,,15\n.fill 2, 4, 0xbf800000\n",
    "metadata in a macro": KERNEL.replace(".amdgpu_metadata", ".macro describe n\n.amdgpu_metadata").replace(
        ".sgpr_count: 12", ".sgpr_count: \\n"
    )
    + ".endm\ndescribe 14\n",
    "a kernel": KERNEL,
}
