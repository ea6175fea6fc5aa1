import numpy as np
import pytest

from asmgen import Device, KernelFault, LaunchError, UsageError, ptx, sim
from asmgen.ptx import Ptr, b8, ctaid, f16, f32, f64, nctaid, s32, tid, u32, u64
from asmgen.ptx.dsl.printing import vprintf
from asmgen.ptx.ops import bar, ld
from tests.mistakes import blamed

SIM = "sim:sm_90a"


@ptx.kernel(block=(32, 32))
def transpose(source: Ptr[f32], out: Ptr[f32], *, pitch):
    tile = ptx.shared(f32, 32 * pitch)
    tile[tid.y * pitch + tid.x] = source[tid.y * 32 + tid.x]
    bar.sync(0)
    out[tid.y * 32 + tid.x] = tile[tid.x * pitch + tid.y]


@pytest.mark.parametrize(("pitch", "ways"), [(32, 32), (33, 1), (34, 2)])
def test_bank_conflicts_are_counted_by_line(pitch, ways):
    with sim.traffic() as report:
        transpose.launch(*np.zeros((2, 1024), np.float32), grid=1, device=SIM, pitch=pitch)
    excess = {(line.opcode, line.space): line.excess for line in report.lines}
    assert (excess["ld", "shared"], excess["st", "shared"]) == (ways, 1)
    assert ("bank conflicts: 32.0" in str(report)) == (ways == 32)


@pytest.mark.parametrize(
    ("stride", "op", "excess"),
    [(1, ld.global_.f32, 1), (8, ld.global_.f32, 8), (4, ld.global_.v4.f32, 1), (0, ld.global_.f32, 1)],
)
def test_sectors_show_uncoalesced_accesses(stride, op, excess):
    @ptx.kernel(block=64)
    def kernel(source: Ptr[f32]):
        op(source + tid.x * stride)

    device = Device(SIM)
    with sim.traffic() as report:
        kernel[1](device.from_numpy(np.zeros(512, np.float32)))
    (line,) = report.lines
    assert (line.requests, line.excess, line.location.file) == (2, excess, __file__)


@ptx.kernel(block=64)
def mark(out: Ptr[u32]):
    half = tid.x.to(f32) * 0.5
    with ptx.when(half == 16.5):
        out[ctaid.y * nctaid.x + ctaid.x] = 1


def test_a_trace_has_one_warps_lanes_and_values():
    with sim.trace(block=2, warp=1) as steps:
        mark.launch(np.zeros(3, np.uint32), grid=3, device=SIM)
    by_opcode = {step.instruction.opcode: step for step in steps.steps}
    assert by_opcode["mul.rn.f32"].results == {"%half": [thread / 2 for thread in range(32, 64)]}
    assert by_opcode["st.global.u32"].lanes == (1,)
    assert "00000002  st.global.u32" in str(steps)
    assert "%half = 16 16.5 17 17.5 ... 31.5" in str(steps)


@pytest.mark.parametrize(("blocks", "ran"), [(3, [0, 499_999, 999_999]), ([1001, 7], [7, 1001])])
def test_a_large_grid_can_be_sampled(blocks, ran):
    out = np.zeros(1_000_000, np.uint32)
    with sim.sample(blocks):
        mark.launch(out, grid=(1000, 1000), device=SIM)
    assert np.flatnonzero(out).tolist() == ran


def test_a_sample_takes_whole_clusters_and_must_be_in_the_grid():
    out = np.zeros(16, np.uint32)
    with sim.sample([7]):
        mark.launch(out, grid=(4, 4), cluster=(2, 2), device=SIM)
        with pytest.raises(LaunchError, match="block 7"):
            mark.launch(out, grid=4, device=SIM)
    assert np.flatnonzero(out).tolist() == [2, 3, 6, 7]
    with pytest.raises(UsageError, match="count of blocks"):
        sim.sample(0)


def test_a_loop_that_outruns_its_budget_is_stopped_by_name():
    @ptx.kernel(block=1)
    def kernel(n: u32):
        for _ in ptx.loop(n):
            pass

    with sim.step_budget(1000):
        kernel.launch(100, grid=1, device=SIM)
        with pytest.raises(KernelFault, match="step_budget"):
            kernel.launch(1000, grid=1, device=SIM)


def test_printf_prints_as_c_does(device, capfd):
    @ptx.kernel(block=4)
    def kernel(x: f32, big: u64):
        ptx.printf(
            "%d|%5.2f|%x|%-3d|%g|%c|100%%|é\n",
            tid.x - 4,
            x,
            big,
            tid.x.to(s32) - 4,
            x.to(f16),
            65,
            pred=tid.x == 3,
        )
        ptx.printf("done\n", pred=tid.x == 3)

    kernel.launch(1.5, 1 << 40, grid=1, device=device)
    device.synchronize()
    assert capfd.readouterr().out == "4294967295| 1.50|10000000000|-1 |1.5|A|100%|é\ndone\n"


@pytest.mark.parametrize(
    ("text", "values", "printed"),
    [
        ("%c|%3c", [0x141, -191], "A|  A"),
        ("%#o|%#o|%#x|%#6.4o", [15, 0, 0, 15], "017|0|0|  0017"),
        ("%12a|%A", [1.5, 1.5], "    0x1.8p+0|0X1.8P+0"),
        ("%hhd|%hx|%.*d", [200, -1, -1, 5], "-56|ffff|5"),
    ],
)
def test_the_simulator_follows_c_where_python_formats_otherwise(text, values, printed, capsys):
    @ptx.kernel(block=1)
    def kernel():
        kind = f64 if isinstance(values[0], float) else s32
        arguments = ptx.local(kind, len(values))
        for at, value in enumerate(values):
            arguments[at] = value
        vprintf(ptx.variable("global", b8, len(text) + 1, initial=f"{text}\0".encode()), arguments.cast(b8))

    kernel.launch(grid=1, device=SIM)
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    ("text", "values", "words"),
    [("%d %d", [1], "2 conversions"), ("%d", [1.5], "%g"), ("%s", [1], "numbers")],
)
def test_a_format_must_fit_its_values(text, values, words):
    blamed(lambda: ptx.printf(text, *values), "format", words)  # here
