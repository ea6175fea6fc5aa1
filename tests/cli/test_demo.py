import os
import subprocess
import sys


def test_without_a_gpu_the_demo_simulates_the_kernel_and_says_what_was_not_run():
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run(
        [sys.executable, "-m", "asmgen", "demo"], env=hidden, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")
    for words in (
        "wgmma.mma_async",
        "cp.async.bulk.tensor",
        "mbarrier",
        "0 bytes spilled",
        "it is right",
        "NOT RUN",
        "error[race]",
    ):
        assert words in result.stdout
