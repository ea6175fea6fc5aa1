import dataclasses
import json

import numpy as np
import pytest

from asmgen import UsageError
from asmgen.bench import Problem, find_kernels, measure, time_in_turn
from asmgen.bench.peers import PEERS, Peer
from asmgen.cli import main
from asmgen.kernels import catalogue
from asmgen.ptx import bf16, u8

MATMUL = catalogue["matmul"]


def test_a_rounded_answer_is_right_and_one_bad_element_is_wrong():
    problem = Problem(MATMUL, (64, 64, 64), bf16)
    answer = problem.expected.astype(bf16.numpy)
    assert problem.judge(answer).is_right
    for damage in (np.nan, answer[5, 7] + 0.5):
        damaged = answer.copy()
        damaged[5, 7] = damage
        assert not problem.judge(damaged).is_right


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda: Problem(MATMUL, (4, 4), bf16), "MxNxK"),
        (lambda: Problem(MATMUL, (4, 4, 4), u8), "takes bf16"),
        (lambda: find_kernels("matmull"), "did you mean matmul"),
        (lambda: find_kernels("matmul/nope"), "128x256"),
    ],
)
def test_misuse_is_named(misuse, words):
    with pytest.raises(UsageError, match=words):
        misuse()


class Clock:
    """A device on which each call takes the time that it declares."""

    def __init__(self):
        self.queued = 0.0

    def synchronize(self):
        self.queued = 0.0

    def capture(self, work):
        self.queued = 0.0
        work()
        return type("Graph", (), {"time": lambda _, seconds=self.queued: seconds})()

    def call(self, seconds):
        return lambda: setattr(self, "queued", self.queued + seconds)


def test_each_rival_gets_its_own_time_for_one_call_as_the_order_rotates():
    clock = Clock()
    rivals = [[clock.call(1e-3)] * 2, [clock.call(5e-6)] * 3, [clock.call(0.1)]]
    assert time_in_turn(rivals, clock) == pytest.approx([1e-3, 5e-6, 0.1])


@pytest.mark.hardware
@pytest.mark.target("sm_90a")
def test_a_wrong_answer_is_not_timed(device):
    skewed = dataclasses.replace(MATMUL, reference=lambda a, b: a @ b + 1)
    (result,) = measure(Problem(skewed, (64, 64, 64), bf16), ["auto"], device, seconds=0)
    assert (result.verdict.is_right, result.seconds, result.ratio) == (False, None, None)


@pytest.mark.hardware
def test_a_peer_that_a_graph_cannot_hold_is_left_out(device, monkeypatch):
    pytest.importorskip("torch")
    drawing = Peer("drawing", lambda torch, x, y, out: torch.dropout(x, 0.5, True))
    monkeypatch.setitem(PEERS, "add", [drawing, PEERS["add"][0]])
    (result,) = measure(Problem(catalogue["add"], (64, 64), bf16), ["auto"], device, seconds=0)
    assert ([*result.absent], [*result.peers]) == (["drawing"], ["PyTorch"])


@pytest.mark.hardware
@pytest.mark.target("sm_90a")
def test_bench_prints_a_versioned_report(device, capsys):
    assert (
        main(["bench", "matmul/64x64", "--shape", "128", "--seconds", "0", "--device", device.name, "--json"])
        == 0
    )
    report = json.loads(capsys.readouterr().out)
    assert (report["format"], report["version"]) == ("asmgen-bench", 1)
    assert [(each["id"], each["shape"], each["right"]) for each in report["results"]] == [
        ("matmul/64x64", [128] * 3, True)
    ]


@pytest.mark.target("sm_90a")
def test_verify_runs_a_variant(device, capsys):
    assert main(["verify", "matmul/64x64", "--device", device.name]) == 0
    assert capsys.readouterr().out.count("right") == len(MATMUL.checked) * len(
        MATMUL.dtypes_on("64x64", device.target)
    )


def test_list_gives_ids_and_targets(capsys):
    assert main(["list", "--json"]) == 0
    assert {"id": "matmul/128x256", "targets": ["sm_90a"]}.items() <= json.loads(capsys.readouterr().out)[
        1
    ].items()


def test_list_names_every_target_that_a_portable_kernel_runs_on(capsys):
    assert main(["list", "--json"]) == 0
    (entry,) = [each for each in json.loads(capsys.readouterr().out) if each["id"] == "add/auto"]
    assert {"sm_75", "sm_89", "sm_90a", "sm_121", "gfx942", "gfx1100"} <= set(entry["targets"])


def test_list_and_verify_take_several_ids(capsys):
    assert main(["list", "copy", "matmul/64x64", "add/scalar", "--target", "gfx942", "--json"]) == 0
    listed = [each["id"] for each in json.loads(capsys.readouterr().out)]
    assert listed == ["copy/auto", "copy/scalar", "copy/vectorised", "add/scalar"]
    assert main(["list", "matmul/64x64", "--target", "gfx942"]) == 0
    assert not capsys.readouterr().out.strip()
    options = ["--device", "sim:sm_80", "--dtype", "f32", "--shape", "4", "--json"]
    assert main(["verify", "copy/scalar", "add/scalar", *options]) == 0
    assert [each["id"] for each in json.loads(capsys.readouterr().out)] == ["copy/scalar", "add/scalar"]


def test_a_malformed_shape_is_misuse(capsys):
    assert main(["bench", "matmul", "--shape", "4kx4k"]) == 2
    assert "4096x4096x1024" in capsys.readouterr().err


def test_the_simulator_is_not_timed(capsys):
    assert main(["bench", "matmul", "--device", "sim:sm_90a"]) == 1
    assert "asmgen verify" in capsys.readouterr().err
