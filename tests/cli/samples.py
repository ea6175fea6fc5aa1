"""The files that each test of a command starts with."""

SCALE = """\
.version 7.8
.target sm_90
.address_size 64

// Multiplies x[tid] by a, à la [bold]BLAS[/bold].
.visible .entry scale(.param .f32 a, .param .u64 x)
{
  .reg .u32   %i; .reg .u64 %x;
  .reg .f32 %a,%v;
  mov.u32 %i,%tid.x;
  ld.param.f32 %a,[a];
  ld.param.u64 %x,[x];
  mad.wide.u32 %x,%i,4,%x;
  ld.global.f32 %v,[%x];
  mul.f32 %v,%v,%a;
  st.global.f32 [%x],%v;
  ret;
}
"""

FILL = """\
from asmgen import ptx
from asmgen.ptx import Ptr, tid, u32
from asmgen.ptx.ops import st

print("loading")


@ptx.kernel(block=32)
def fill(x: Ptr[u32], *, value=7, cache="wb", twice=False):
    for _ in range(1 + twice):
        st.global_[cache].u32(x + tid.x, value)


if __name__ == "__main__":
    raise SystemExit("not for asmgen")
"""

PAIR = """\
from asmgen import ptx
from fill import fill


@ptx.kernel
def first(*, kind=ptx.u32):
    ptx.var(kind, 1)


@ptx.kernel(name="renamed")
def second():
    pass


alias = first
"""

FILES = {
    "scale.ptx": SCALE,
    "wrong.ptx": SCALE.replace("ld.global.f32", "ld.globl.f32").replace("%v,%a;", "%v,%b;"),
    "broken.ptx": SCALE.replace("[%x],%v", "[%x,%v"),
    "fill.py": FILL,
    "pair.py": PAIR,
}


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1
