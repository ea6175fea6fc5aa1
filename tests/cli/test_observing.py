from asmgen.cli import main

KERNEL = """
from asmgen import ptx

@ptx.kernel(block=32)
def scatter(out: ptx.Ptr[ptx.u32]):
    out[ptx.tid.x * 8] = 1
"""


def test_run_can_trace_count_and_sample_on_the_simulator(tmp_path, capsys):
    (tmp_path / "kernel.py").write_text(KERNEL)
    command = [
        "run",
        str(tmp_path / "kernel.py"),
        "zeros:u32:256",
        "--grid",
        "1000000",
        "--device",
        "sim:sm_80",
    ]
    assert main([*command, "--trace", "0,0", "--traffic", "--sample", "2"]) == 0
    printed = capsys.readouterr().out
    assert "kernel.py:6  ffffffff  st.global.u32" in printed
    assert "uncoalesced: 8.0 times the ideal" in printed
    assert main([*command, "--trace", "first"]) == 2
