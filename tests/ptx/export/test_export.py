"""nvcc compiles what is exported, and its code gives the results of the original."""

import math
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import asmgen
from asmgen import AsmgenError, UsageError, gcn, lang, ptx
from asmgen.kernels import attention
from asmgen.kernels.attention.hopper import Attention, Sizes
from asmgen.kernels.attention.hopper_designs import DESIGNS
from asmgen.kernels.attention.schedule import paired_heads
from asmgen.kernels.gemm.hopper import Design, Gemm
from asmgen.lang import Tensor
from asmgen.ptx import Ptr, f16, f32, u32
from asmgen.ptx.toolkit import find_program
from tests import corpus
from tests.ptx.export.compiling import flags_in, launched_alike, nvcc, through_nvcc

AWKWARD = Path(__file__).with_name("awkward.ptx")
WRITER = ".entry {}() {{ st.global.u8 [p], 1; }}"
HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"


@lang.kernel(block=64)
def histogram(values: Tensor[f32], bins: Tensor[u32], width: f32) -> None:
    for i in range(lang.global_id.x, len(values), lang.global_size.x):
        if values[i] >= 0:
            lang.atomic_add(bins, min(u32(values[i] / width), len(bins) - 1), 1)


@ptx.kernel(block=32)
def reverse(x: Ptr[f32], scale: f32) -> None:
    room = ptx.shared(f32, 16384)
    room[ptx.tid.x] = x[ptx.tid.x]
    ptx.ops.bar.sync(0)
    x[ptx.tid.x] = room[31 - ptx.tid.x] * scale
    ptx.printf("100%% of %g\n", scale, pred=ptx.tid.x == 0)


@pytest.mark.target("sm_90a")
def test_the_gemm_gives_the_product_with_the_same_resources_and_no_note(device, tmp_path):
    gemm = Gemm(Design((128, 64), consumers=2, stages=3, cluster=(2, 1)), f16)
    module = gemm.module("sm_90a")
    exported = through_nvcc(module, tmp_path)
    binary = exported.assemble()
    assert module.instructions("setmaxnreg")
    assert (binary.diagnostics, binary.resources) == ((), module.assemble().resources)
    assert exported.signatures["matmul"].cluster == (2, 1, 1)
    assert "a: elements of f16, boxDim {64, min(" in ptx.to_cuda(module)

    m, n, k = 256, 64, 128
    a, b = (np.random.default_rng(0).integers(-2, 3, shape).astype("f2") for shape in ((m, k), (k, n)))
    c = np.zeros((m, n), "f2")
    maps = [tile.tensor_map(matrix) for tile, matrix in zip(gemm.tiles(), (a, b, c), strict=True)]
    device.load(launched_alike(exported, module))["matmul"].launch(*maps, m, n, k, grid=2)
    np.testing.assert_array_equal(c, a @ b)


@pytest.mark.target("sm_90a")
def test_attention_gives_the_bits_of_the_original(device, tmp_path):
    q, k, v = np.random.default_rng(0).standard_normal((3, 1, 1, 96, 64)).astype("f2")
    kernel, out = Attention(DESIGNS["narrow"][64], f16, 64, True), np.full_like(q, np.nan)
    module = kernel.module("sm_90a")
    (loaded,) = device.load(launched_alike(through_nvcc(module, tmp_path), module)).values()
    maps = [tile.tensor_map(each) for tile, each in zip(kernel.tiles(), (q, k.mT, v, out), strict=True)]
    sizes = Sizes(1, 1, 1, 96, 96, paired_heads(1, 1, 1))
    loaded.launch(*maps, None, math.log2(math.e) / 8, *sizes, grid=1)
    assert out.tobytes() == attention(q, k, v, causal=True, variant="narrow", device=device).tobytes()


def test_a_lang_kernel_agrees_with_numpy(device, tmp_path):
    module = histogram.module(device.target)
    values, bins = np.random.default_rng(0).uniform(-1, 9, 300).astype("f4"), np.zeros(8, "u4")
    kernel = device.load(launched_alike(through_nvcc(module, tmp_path), module))["histogram"]
    kernel.launch(values, bins, 1.0, len(values), len(bins), grid=2)
    np.testing.assert_array_equal(bins, np.bincount(values[values >= 0].astype(int).clip(0, 7)))
    assert "histogram(float* values, unsigned* bins, float width, int values_shape0," in ptx.to_cuda(module)


@pytest.mark.target("sm_90")
@pytest.mark.parametrize("flags", [[], ["-lineinfo", "-rdc=true"]], ids=["plain", "relocatable"])
def test_awkward_names_variables_and_calls_keep_their_meaning(device, tmp_path, flags):
    exported = through_nvcc(asmgen.read(AWKWARD), tmp_path, *flags)
    assert list(exported.signatures) == ["exp_", "main_"]
    second = exported.signatures["main_"]
    assert (second.max_threads, second.cluster) == (64, (2, 1, 1))
    assert ".maxnreg 40" in str(exported)
    assert exported.assemble().diagnostics == ()

    out = np.zeros(18, "u4")
    triple = np.array([1, 2, 3], "u4").view("u1")
    device.load(exported)["exp_"].launch(out, triple, 0xFB, 0.1, grid=1, block=1, shared=16)
    parts = [
        np.array([3, -5], "i4"),
        np.array([0.1]),
        np.array([0.1, -2.5e-3, np.finfo("f4").max, 0], "f4"),
        np.array([0x7FA00001], "u4"),
        np.array([-2.5e-3], "f4"),
        np.array([2**40 - 2**63]),
        np.array([0, 7, 107, 114], "u4"),
        np.array([30.5, -2.5e-3], "f4"),
    ]
    assert out.tolist() == np.concatenate([part.view("u4") for part in parts]).tolist()


def test_comments_are_kept_and_stay_comments():
    text = ptx.to_cuda(asmgen.read(AWKWARD))
    assert "// A comment of the file's, which ends with a backslash \\ //\n" in text
    assert '// 100% of )ptx" and {a|b} and %0 and ? stay text' in text
    assert "Launch exp_, which was exp, with a block of at most 64 threads" in text
    assert "main_<<<grid, dim3(32, 2, 1), 0, stream>>>();" in text


@pytest.mark.parametrize(
    "name",
    corpus.cases(
        ["nvcc_calls.sm_80", "nvcc_globals_G.sm_100", "triton_matmul_tma.sm_90a"] * bool(corpus.FOLDER)
    ),
)
def test_compilers_output_keeps_its_instructions_and_assembles(name, tmp_path):
    module = asmgen.read(corpus.FOLDER / "ptx" / "compiled" / f"{name}.ptx")
    exported = through_nvcc(module, tmp_path)
    assert exported.assemble(options=["-O0", "-c"]).image
    for kernel, signature in module.signatures.items():
        before, after = (
            [each.opcode for each in m.functions[kernel].instructions()] for m in (module, exported)
        )
        assert after[: len(before)] == before
        assert [each.size for each in exported.signatures[kernel].parameters] == [
            each.size for each in signature.parameters
        ]


HOST = """
#include <cstdio>
#include "reverse.cu"

int main() {
    float values[32], *x, scale = 2;
    for (int i = 0; i < 32; ++i) values[i] = i;
    cudaMalloc(&x, sizeof values);
    cudaMemcpy(x, values, sizeof values, cudaMemcpyHostToDevice);
    dim3 grid(1);
    cudaStream_t stream = 0;
    LAUNCH
    cudaDeviceSynchronize();
    cudaMemcpy(values, x, sizeof values, cudaMemcpyDeviceToHost);
    if (cudaError_t error = cudaGetLastError()) return puts(cudaGetErrorString(error)), 1;
    printf("%g %g\\n", values[0], values[31]);
}
"""


@pytest.mark.target("sm_80")
def test_a_host_program_launches_the_kernel_as_its_comment_says(device, tmp_path):
    text = ptx.to_cuda(reverse.module(device.target))
    launch = re.findall(r"^// +(.*;)$", text.partition('extern "C"')[0], re.M)
    assert len(launch) == 2
    (tmp_path / "reverse.cu").write_text(text)
    (tmp_path / "host.cu").write_text(HOST.replace("LAUNCH", "\n".join(launch)))
    # NVIDIA's wheel keeps its libraries where its nvcc does not look.
    libraries = Path(find_program("nvcc") or "nvcc").parent.with_name("lib")
    nvcc(tmp_path, *flags_in(text), f"-L{libraries}", "host.cu", "-o", "host")
    if not device.is_simulated:
        done = subprocess.run([tmp_path / "host"], capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stdout) == (0, "100% of 2\n62 0\n")


def test_a_kernel_whose_blocks_meet_is_to_be_launched_cooperatively():
    @lang.kernel(block=32)
    def meet(counter: Tensor[u32]) -> None:
        lang.grid_barrier(counter)

    assert "cudaLaunchCooperativeKernel(meet, grid, 32, arguments, 0, stream);" in ptx.to_cuda(
        meet.module("sm_80")
    )


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (HEADER + ".global .texref picture;\n.entry k() {}", 4, "the .texref picture"),
        (HEADER + "\n.entry k(.param .surfref s) {}", 5, "the .surfref s"),
        (HEADER.replace("64", "32") + ".entry k() {}", 3, ".address_size 32"),
        (HEADER + ".const .u32 c;\n.visible .global .u64 p = c;\n.entry k() {}", 5, "write generic(c)"),
        (
            HEADER
            + ".global .u32 g;\n.global .u8 p[1] = {0xff(g)};\n"
            + WRITER.format("k")
            + WRITER.format("j"),
            5,
            "some bytes of the address",
        ),
        (HEADER + ".extern .func f(.reg .u32 a);\n.entry k() { call f, (1); }", 4, "the external f"),
        (
            ".version 6.0\n.target sm_60\n.entry k() {\n.reg .b32 r;\nshfl.up.b32 r, r, 1, 0;\n}",
            5,
            "shfl.up.b32",
        ),
    ],
)
def test_what_cuda_cannot_say_is_refused_at_its_line(text, line, words):
    with pytest.raises(AsmgenError, match="can't be exported") as refusal:
        ptx.to_cuda(ptx.parse(text))
    assert (refusal.value.code, refusal.value.line) == ("export", line)
    assert words in str(refusal.value)


@pytest.mark.parametrize("wrong", [reverse, gcn.parse("s_endpgm", "gfx942"), ptx.parse(HEADER)])
def test_only_a_ptx_module_with_code_is_taken(wrong):
    with pytest.raises(UsageError):
        ptx.to_cuda(wrong)
