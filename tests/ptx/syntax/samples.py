"""Texts that ptxas accepts, and ways to write them differently that leave their meaning alone."""

import re

from hypothesis import settings
from hypothesis import strategies as st

from asmgen.ir import Composite, Instruction, Trivia

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=60)

KERNEL = """\
// Scales a vector.
.version 8.7
.target sm_90
.address_size 64

.file 1 "scale.cu", 1339013327, 64118
.global .align 4 .u32 table[2][5] = {{1, 2, 3, 4, 5}, {0x10, -7}};
.const .u8 bytes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0xff(generic(table)+4), 0xff00(1000+546)};
.global .attribute(.managed) .u64 where = generic(table)+8;

.func (.param .b32 result) twice(
    .param .b32 value
)
{
    .reg .b32 t;
    ld.param.b32 t, [value];
    add.s32 t, t, t;
    st.param.b32 [result+0], t;
    ret;
}

// The kernel.
.visible .entry scale(
    .param .u64 .ptr .global .align 16 data,
    .param .u32 n
)
.maxntid 256, 1, 1
{
    .reg .pred %p<3>;
    .reg .b32 %r<6>, sum;
    .reg .f32 %f<3>;
    .reg .b64 %rd<4>;

    .loc 1 7 3
    ld.param.u64 %rd1, [data];
    ld.param.u32 %r1, [n];  // the length
    mov.u32 %r2, %tid.x;
    setp.ge.u32 %p1|%p2, %r2, %r1;
    @%p1 bra done;
    mad.wide.u32 %rd2, %r2, (1<<4)-8, %rd1;
again:
    .loc 1 9 5, function_name name0, inlined_at 1 7 3
    ld.global.L1::evict_last.v2.f32 {%f1, %f2}, [%rd2+-8];
    mul.f32 %f1, %f1, 0f40490FDB;
    @!%p1 ld.volatile.global.u32 %r3, table[1];
    {
        .param .b32 in;
        .param .b32 out;
        st.param.b32 [in], %r3;
        call.uni (out), twice, (in);
        ld.param.b32 sum, [out];
    }
    st.global.v2.b32 [%rd2], {%f1, sum};
    sub.s32 %r1, %r1, WARP_SZ;
    setp.gt.s32 %p2, %r1, -1;
    @%p2 bra again;
done:
    ret;
}

.section .debug_str
{
name0:
    .b8 102, 111, 111
    .b8 0
}
"""

_GAPS = [
    "",
    "",
    " ",
    " ",
    "\t",
    "  ",
    "\n",
    "\r\n",
    "\n\n\n",
    "\f",
    " /* ; } */ ",
    " /* a\n  b */",
    ' // { "\n',
]
_PIECE = re.compile(r'//.*|"[^"]*"|\.version \S+|mad\.wide|<<|[\w$%]+|\.\w+(?:::\w+)*|\S')


def respaced(text, random):
    """`text` with other spaces and comments between its tokens."""
    density = random.choice([0.02, 0.2, 1])
    pieces = []
    end = 0
    for token in _PIECE.finditer(text):
        gap = text[end : token.start()]
        # A selector that stands apart is legal, but is read into other nodes.
        if token[0] != ".x" and not (pieces and pieces[-1].startswith("//")) and random.random() < density:
            gap = random.choice(_GAPS) or gap[:1]
        pieces += [gap, token[0]]
        end = token.end()
    return "".join(pieces) + random.choice(["", "\n", " // end", "\r\n\r\n"])


def spellings(text=KERNEL):
    return st.randoms(use_true_random=True).map(lambda random: respaced(text, random))


def mutated(text, random):
    """`text` after a few slips of the kind that a hand or a broken download makes."""
    slips = [
        *"{}[]()<>;,:@!#\"'\\.%$_-+*/|?=019xfU \n\r\0é",
        "/*",
        "*/",
        "//",
        "::",
        ".reg",
        ".entry",
        ".loc",
    ]
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(text) + 1)
        source = random.randrange(len(text) + 1)
        text = random.choice(
            [
                text[:at],
                text[:at] + text[at + random.randint(1, 12) :],
                text[:at] + random.choice(slips) + text[at:],
                text[:at] + random.choice(slips) + text[at + 1 :],
                text[:at] + text[source : source + random.randint(1, 30)] + text[at:],
            ]
        )
    return text


def meaning(module):
    """The instructions of `module`, without regard to how they are spaced."""

    def bare(operand):
        return re.sub(r"//.*|/\*(?s:.*?)\*/|\s", "", operand.text) if operand else None

    return [(bare(i.guard), i.opcode, *map(bare, i.operands)) for i in module.instructions()]


def anatomy(statements):
    """All that the nodes hold, down to the parts of their operands."""

    def opened(operand):
        if isinstance(operand, Composite):
            return type(operand), operand.gaps, [opened(item) for item in operand.items]
        return type(operand), operand.text, repr(getattr(operand, "value", None))

    return [
        (
            type(s),
            s.location,
            s.gaps,
            tuple(s.parts()),
            [opened(operand) for operand in getattr(s, "operands", ())],
            getattr(s, "variables", None),
            (s.opcode, s.guard and opened(s.guard)) if isinstance(s, Instruction) else None,
        )
        for s in statements
        if not isinstance(s, Trivia)
    ]
