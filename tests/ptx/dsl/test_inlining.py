import random

import numpy as np
import pytest

import asmgen
from asmgen import ptx
from asmgen.ptx import Ptr, f32, f64, tid, u32, u64
from tests.mistakes import blamed
from tests.ptx.syntax.judge import HEAD, machine_code

LIBRARY = ptx.parse(
    HEAD
    + """
.file 1 "library.cu"
.const .u32 steps[2] = {10, 20};
.global .u32 unused;
.extern .shared .b8 dynamic[];

.func (.reg .u32 out) step(.reg .u32 x) { ld.const.u32 out, [steps+4]; add.u32 out, out, x; ret; }

.func (.param .b32 result) clamp(.param .b32 x, .param .b32 most)
{
    .reg .b32 %r<3>;
    .reg .pred %p<1>;
    .loc 1 3 1
    ld.param.b32 %r0, [x];
    ld.param.b32 %r1, [most+0];
    st.param.b32 [result], %r1;
    setp.gt.u32 %p0, %r0, %r1;
    @%p0 ret;
again:
    call (%r0), step, (%r0);
    setp.lt.u32 %p0, %r0, %r1;
    @%p0 bra again;
    st.param.b32 [result], %r0;
    ret;
}

.func (.param .align 8 .b8 swapped[16]) swap(.param .align 8 .b8 pair[16])
{
    .reg .u32 n; .reg .f64 y;
    ld.param.u32 n, [pair];
    ld.param.f64 y, [pair+8];
    st.param.f64 [swapped], y;
    st.param.u32 [swapped+8], n;
    ret;
}

.func count() { .shared .u32 total; red.shared.add.u32 [total], 1; ret; }
.func fill() { st.shared.u8 [dynamic], 1; ret; }
.func (.reg .pred p) leader() { elect.sync _|p, -1; ret; }

.visible .entry scale(.param .u64 data, .param .f32 by, .param .u32 n)
{
    .reg .pred p; .reg .u32 i, count; .reg .f32 x, y; .reg .u64 a, b;
    ld.param.u32 count, [n];
    mov.u32 i, %tid.x;
    setp.ge.u32 p, i, count;
    @p bra done;
    ld.param.u64 a, [data];
    ld.param.f32 y, [by];
    cvta.to.global.u64 a, a;
    mad.wide.u32 b, i, 4, a;
    ld.global.f32 x, [b];
    mul.f32 x, x, y;
    st.global.f32 [b], x;
done:
    ret;
}

.visible .entry fetch(.param .align 64 .b8 map[128])
{
    .reg .u64 a;
    mov.b64 a, map;
    cvta.param.u64 a, a;
    prefetch.tensormap [a];
    ret;
}
""",
    file="library.ptx",
)
FUNCTIONS = LIBRARY.functions


def code_of(kernel, target="sm_90"):
    module = kernel.module(target)
    assert [each for each in asmgen.check(module) if each.severity == "error"] == []
    return machine_code(str(module))[f".text.{kernel.name}"]


@ptx.kernel(block=4)
def twice(x: Ptr[u32], steps: u32):
    x[tid.x] = ptx.inline(FUNCTIONS["clamp"], ptx.inline(FUNCTIONS["clamp"], x[tid.x], steps), 100)


def test_a_function_can_be_inlined_twice_and_brings_only_what_it_needs():
    code_of(twice)
    text = str(twice.module("sm_90"))
    assert list(twice.module("sm_90").functions) == ["step", "twice"]
    assert text.count("{10, 20}") == 1
    assert not any(word in text for word in ("unused", ".loc", "swap", ".local"))


def test_inlined_code_computes_what_the_function_does(device):
    x = np.array([0, 45, 55, 500], np.uint32)
    twice.launch(x, 50, grid=1, device=device)
    assert x.tolist() == [100, 105, 110, 110]


def test_an_inlined_kernel_has_the_machine_code_of_the_original():
    @ptx.kernel
    def scale(data: u64, by: f32, n: u32):
        ptx.inline(FUNCTIONS["scale"], data, by, n)

    @ptx.kernel
    def fetch(map: ptx.TensorMap):
        ptx.inline(FUNCTIONS["fetch"], map)

    original = machine_code(str(LIBRARY))
    assert code_of(scale) == original[".text.scale"]
    assert code_of(fetch) == original[".text.fetch"]


def test_structures_go_in_and_out_by_their_fields():
    @ptx.kernel(name="k")
    def inlined(n: u32, y: f64, first: Ptr[f64], second: Ptr[u32]):
        first[0], second[0] = ptx.inline(FUNCTIONS["swap"], [n, y], out=(f64, u32))

    @ptx.kernel(name="k")
    def direct(n: u32, y: f64, first: Ptr[f64], second: Ptr[u32]):
        first[0], second[0] = y, n

    assert code_of(inlined) == code_of(direct)


def echo(stores, loads):
    """A function that stores constants into its result, and one that gives back fields of its parameter."""
    writes = "".join(
        f"{{ .reg .b{bits} t; mov.b{bits} t, {value}; st.param.{type} [s+{at}], t; }}"
        for at, type, bits, value in stores
    )
    reads = "".join(
        f"{{ .reg .b{bits} t; .reg .b64 w; ld.param.{type} t, [s+{at}]; cvt.u64.u{bits} w, t;"
        f"st.u64 [out+{8 * index}], w; }}"
        for index, (at, type, bits) in enumerate(loads)
    )
    return (
        f".func (.param .align 8 .b8 s[16]) write() {{ {writes} }}",
        f".func read(.param .align 8 .b8 s[16], .reg .b64 out) {{ {reads} }}",
    )


@pytest.mark.parametrize("seed", range(8))
def test_fields_of_any_width_overlap_as_they_do_in_memory(seed):
    generator = random.Random(seed)

    def access():
        size = generator.choice([1, 2, 4, 8])
        bits = generator.choice([bits for bits in (16, 32, 64) if bits >= 8 * size])
        return generator.randrange(0, 16, size), f"{generator.choice('usb')}{8 * size}", bits

    stores = [(0, "b64", 64), (8, "u64", 64), *(access() for _ in range(4))]
    stores = [(*each, generator.getrandbits(each[2])) for each in stores]
    loads = [access() for _ in range(6)]
    memory = bytearray(16)
    for at, type, _, value in stores:
        size = int(type[1:]) // 8
        memory[at : at + size] = value.to_bytes(8, "little")[:size]
    write, read = echo(stores, loads)

    @ptx.kernel(name="k")
    def inlined(out: u64):
        ptx.inline(read, ptx.inline(write, out=[u64, u64]), out)

    @ptx.kernel(name="k")
    def direct(out: u64):
        for index, (at, type, bits) in enumerate(loads):
            value = int.from_bytes(memory[at : at + int(type[1:]) // 8], "little", signed=type[0] == "s")
            ptx.pointer(out, u64)[index] = value % (1 << bits)

    # ptxas folds it all to constants.
    assert code_of(inlined) == code_of(direct)


def test_text_is_inlined_whatever_names_it_shares_with_the_kernel():
    text = (
        ".func (.reg .b32 %r0) f(.reg .b32 %x) { .reg .b32 %r1, %x_; mov.b32 %r1, 1; add.u32 %r0, %x, %r1; }"
    )

    @ptx.kernel(name="k")
    def inlined(x: u32, out: Ptr[u32]):
        out[0] = ptx.inline(text, ptx.inline(text, x * 3))

    @ptx.kernel(name="k")
    def direct(x: u32, out: Ptr[u32]):
        out[0] = x * 3 + 1 + 1

    assert code_of(inlined) == code_of(direct)


def test_copies_of_a_function_share_its_shared_memory():
    @ptx.kernel
    def kernel():
        ptx.inline(FUNCTIONS["count"])
        ptx.inline(FUNCTIONS["count"])

    first, second = kernel.module("sm_90").instructions("red")
    assert first.operands == second.operands
    assert kernel.module("sm_90").assemble().resources["kernel"].shared == 4


def test_instructions_keep_their_place_in_the_source():
    lines = str(LIBRARY).split("\n")
    for instruction in twice.module("sm_90").instructions("setp", "ld.const", "call"):
        assert instruction.location.file == "library.ptx"
        assert instruction.opcode in lines[instruction.line - 1]


def test_the_version_rises_only_as_far_as_the_code_needs():
    @ptx.kernel
    def kernel():
        ptx.inline(FUNCTIONS["leader"])

    assert str(twice.module("sm_80")).startswith(".version 7.0")
    assert str(kernel.module("sm_90")).startswith(".version 8.0")
    with pytest.raises(
        asmgen.BuildError, match=r"(?s)library.ptx:\d+.*needs sm_90.*inlined at .*test_inlining"
    ):
        kernel.module("sm_80")


def test_wrong_inlining_is_refused_at_its_line():
    def ambiguous():
        ptx.inline(LIBRARY)  # here

    def count():
        ptx.inline(FUNCTIONS["clamp"], 1)  # here

    def untyped_result(y: f64):
        ptx.inline(FUNCTIONS["swap"], [y, y])  # here

    def contested():
        ptx.shared(u32, 20_000)
        ptx.inline(FUNCTIONS["fill"])  # here

    blamed(ambiguous, "inline", "clamp", "module.functions")
    blamed(count, "operand-count", "2 arguments")
    blamed(untyped_result, "operand-type", "out=")
    blamed(contested, "shared-memory", "dynamic")


def test_an_undeclared_name_does_not_capture_one_of_the_kernel():
    with pytest.raises(asmgen.BuildError, match="%x is not declared"), ptx.Builder("sm_90"):
        ptx.inline(".func f() { mov.u32 %x, 1; }")
