import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from asmgen import Diagnostic, KernelFault
from tests.runtime.host_backend import array_at

X = np.arange(6, dtype=np.float32).reshape(2, 3)
HEAD = ".version 8.0\n.target sm_90\n.address_size 64\n"


@pytest.fixture
def run(cli, host):
    """`asmgen run` on a device whose kernel does what scale.ptx would, if it has those parameters."""

    def scale(launch):
        if len(launch.arguments) == 12:
            a, x = launch.unpack("fQ")
            array_at(x, X)[...] *= a

    host.backend.kernel = scale
    np.save("x.npy", X)
    return lambda words, **more: cli("run", "--device", host.name, "--grid", "1", *words.split(), **more)


def kernel_with(*parameters):
    return f"{HEAD}.entry k({', '.join(f'.param {each}' for each in parameters)}) {{ ret; }}".encode()


def test_a_lang_kernel_needs_no_sizes(cli):
    Path("k.py").write_text(
        "from asmgen import lang\n@lang.kernel(block=1)\ndef k(x: lang.Tensor[lang.u32]): x[0] = len(x)\n"
    )
    assert "[3 0 0]" in cli("run", "k.py", "zeros:u32:3", "--grid", "1", "--device", "sim:sm_80").out


def test_a_kernel_runs_on_a_real_device(cli, device):
    np.save("x.npy", X)
    words = f"scale.ptx -1.5 x.npy --grid 1 --block 6 --save x=y.npy --device {device.name}"
    Path("scale.ptx").write_text(Path("scale.ptx").read_text().replace("sm_90", "sm_75"))
    assert cli("run", *words.split()).status == 0
    np.testing.assert_array_equal(np.load("y.npy"), -1.5 * X)


def test_changed_arrays_are_printed_and_no_file_is_touched(run):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run("scale.ptx -2 x.npy --block 6")
    assert (result.status, result.out) == (0, f"x: float32 (2, 3)\n{-2 * X}\n")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert "it changed no array" in run("scale.ptx 1 x.npy --block 6").err


@pytest.mark.parametrize("parameter", ["x", "2"])
@pytest.mark.parametrize("stored", [X, np.asfortranarray(X), X.astype(">f4")], ids=["c", "fortran", "big"])
def test_an_array_is_saved_where_the_user_says(run, parameter, stored):
    np.save("x.npy", stored)
    assert run(f"scale.ptx 0.5 x.npy --block 6 --save {parameter}=result").status == 0
    np.testing.assert_array_equal(np.load("result"), X / 2)


def test_an_input_is_replaced_only_on_request(run, host):
    Path("link.npy").symlink_to("x.npy")
    for given, saved in [("x.npy", "./x.npy"), ("x.npy", "link.npy"), ("f32:x.npy", "x.npy")]:
        result = run(f"scale.ptx 2 {given} --block 6 --save x={saved}")
        assert (result.status, "--overwrite" in result.err, host.backend.launches) == (2, True, [])
    assert run("scale.ptx 2 x.npy --block 6 --save x=x.npy --overwrite").status == 0
    np.testing.assert_array_equal(np.load("x.npy"), 2 * X)


def test_the_geometry_and_the_options_reach_the_device(run, host):
    run("scale.ptx 2 x.npy --grid 4x2 --block 8,2,2 --cluster 2 --shared 64 -X -O1")
    (launch,) = host.backend.launches
    shape = launch.geometry
    assert (shape.grid, shape.block, shape.cluster, shape.shared) == ((4, 2, 1), (8, 2, 2), (2, 1, 1), 64)
    assert host.backend.loads == [["-O1"]]


def test_the_assembler_s_warnings_and_a_fault_are_shown_and_nothing_is_saved(run, host):
    def fault(launch):
        raise KernelFault(Diagnostic("error", "device-fault", "bad address"))

    host.backend.kernel, host.backend.diagnostics = fault, [Diagnostic("warning", "slow", "it spills")]
    result = run("scale.ptx 2 x.npy --block 6 --save x=y.npy")
    assert (result.status, Path("y.npy").exists()) == (1, False)
    assert result.err.startswith("warning[slow]: it spills\n")
    assert "error[device-fault]: bad address" in result.err


def test_numbers_fill_their_parameters(run, host):
    source = kernel_with(".s32 a", ".u32 b", ".u32 c", ".f64 d", ".f32 e", ".b16 f", ".b32 g", ".b8 h[2]")
    assert run("- -7 0xff s32:-1 -1e-3 -inf f16:1.5 f32:2 u16:9 --block 1", stdin=source).status == 0
    expected = struct.pack("<iIidfefH", -7, 255, -1, -1e-3, -np.inf, 1.5, 2, 9)
    assert host.backend.launches[0].arguments == expected


def test_a_python_kernel_runs_with_its_own_block(run, host):
    assert run("fill.py zeros:u32:4x8 --set value=3 --save x=out.npy").status == 0
    assert host.backend.launches[0].geometry.block == (32, 1, 1)
    assert (np.load("out.npy").shape, np.load("out.npy").dtype) == ((4, 8), np.uint32)


@pytest.mark.parametrize(("name", "dtype"), [("bf16", ml_dtypes.bfloat16), ("e5m2", ml_dtypes.float8_e5m2)])
def test_narrow_floats_go_through_files_as_bare_bytes(run, name, dtype):
    np.save("a.npy", X.astype(dtype).view(f"V{np.dtype(dtype).itemsize}"))
    assert "bf16:a.npy" in run("- a.npy --block 1", stdin=kernel_with(".u64 p")).err
    assert run(f"- {name}:a.npy --block 1 --save p=b.npy", stdin=kernel_with(".u64 p")).status == 0
    np.testing.assert_array_equal(np.load("b.npy").view(dtype), X.astype(dtype))


def test_an_array_can_be_passed_as_a_tensor_map(run, host):
    source = kernel_with(".align 64 .b8 map[128]")
    assert run("- zeros:f16:128x256 --block 1 --box map=8x64:128", stdin=source).status == 0
    (layout,) = host.backend.layouts
    assert (layout.shape, layout.box, layout.swizzle) == ((128, 256), (8, 64), 128)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("scale.ptx 2", "scale(a, x) takes 2 arguments, got 1"),
        ("scale.ptx 2 y.npy", "argument 2 (x): can't read y.npy"),
        ("scale.ptx two x.npy", "an argument is a number"),
        ("scale.ptx 2 scale.ptx", "not a .npy file"),
        ("scale.ptx 2 objects.npy", "not a .npy file of numbers"),
        ("scale.ptx x.npy x.npy", "expected a number"),
        ("scale.ptx 2 zeros:f32", "a shape looks like"),
        ("scale.ptx 2 zeros:f33:4", "unknown data type"),
        ("scale.ptx 2 zeros:f32:99999999999x99999999999", "too large"),
        ("scale.ptx 2 f64:x.npy", "have 4 bytes"),
        ("scale.ptx f64:2 x.npy", "expected 4 bytes"),
        ("scale.ptx 2 x.npy --grid 0", "positive numbers"),
        ("scale.ptx 2 x.npy --blok 1", "no option --blok"),
        ("scale.ptx 2 x.npy --save a=a.npy", "takes an array"),
        ("scale.ptx 2 x.npy --save 3=a.npy", "no parameter 3"),
        ("scale.ptx 2 x.npy --save x=nowhere/a.npy", "a folder that exists"),
        ("scale.ptx 2 x.npy --save x=scale.ptx --overwrite", "the kernel's source"),
        ("scale.ptx 2 x.npy --box x=2x3", "--box is for a tensor map"),
        ("scale.ptx 2 x.npy -k scal", "did you mean scale?"),
        ("pair.py", "choose a kernel with --kernel: first or second"),
        ("fill.py x.npy --block 32", "expected an array of u32"),
    ],
)
def test_misuse_is_explained_before_anything_runs(run, host, words, message):
    np.save("objects.npy", np.array([{}]))
    result = run(f"--block 6 {words}")
    assert (result.status, host.backend.launches) == (2, [])
    assert message in result.err
