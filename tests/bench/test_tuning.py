import json
from dataclasses import dataclass

import pytest

from asmgen import Device, UsageError
from asmgen.bench import Case, tune
from asmgen.cli import main
from asmgen.runtime.tuning import journal_for, name_of
from tests.bench import jobs


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("ASMGEN_TUNING_DIR", str(tmp_path / "tuning"))
    (tmp_path / "tuning").mkdir()
    return journal_for(Device("sim:sm_90a").model).path


def test_an_interrupted_search_resumes_and_its_winner_is_then_used(tmp_path):
    log = tmp_path / "trials"
    toy = jobs.Toy(str(log), (), "f16")

    def interrupt(done, total, news):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune(toy, progress=interrupt)
    assert jobs.choose() == "default"
    (found,) = tune(toy)
    assert (found.chosen, found.speedup, found.failures) == ("fast", 2.0, {"faults": "an illegal address"})
    heats = [f"{name} default" for name in ("slow", "fast", "faults", "lucky")]
    assert log.read_text().splitlines() == [*heats, "lucky fast slow default"]
    assert jobs.choose() == "fast"


def test_the_default_is_kept_when_nothing_beats_it(tmp_path):
    (found,) = tune(jobs.Toy(str(tmp_path / "trials"), (), "f16"), most=2)
    assert (found.chosen, found.speedup, found.tried) == ("default", 1.0, 2)


@pytest.mark.parametrize(("stored", "used"), [("fast", "fast"), ("a design that is gone", "default")])
def test_a_file_of_version_1_is_followed(store, stored, used):
    line = '{"format": "asmgen-tuning", "version": 1, "problem": "(toy, 3)", "chosen": "%s"}\r\n'
    store.write_text(line % "slow" + "\n" + line % stored + line[:50])
    assert jobs.choose() == used


def test_a_newer_file_is_neither_used_nor_changed(store, tmp_path, caplog):
    store.write_text(
        text := '{"format": "asmgen-tuning", "version": 2, "problem": "(toy, 3)", "chosen": "fast"}'
    )
    assert jobs.choose() == "default"
    assert "version 2" in caplog.text
    with pytest.raises(UsageError, match="upgrade"):
        tune(jobs.Toy(str(tmp_path / "trials"), (), "f16"))
    assert store.read_text() == text


def test_a_name_outlives_a_new_field_with_a_default():
    @dataclass
    class Design:
        tile: tuple
        split: int = 1

    assert [name_of(Design((2, 3))), name_of(Design((2, 3), 4))] == ["tile=(2, 3)", "tile=(2, 3) split=4"]


def test_the_simulator_is_not_tuned(capsys):
    assert main(["tune", "matmul", "--shape", "8", "--device", "sim:sm_90a"]) == 1
    assert "needs a GPU" in capsys.readouterr().err


@pytest.mark.hardware
@pytest.mark.target("sm_90a")
def test_tune_times_matmuls_designs_and_stores_a_choice(device, capsys):
    options = ["--shape", "24x512x512", "--transposed", "2", "--most", "3", "--seconds", "0", "--json"]
    assert main(["tune", "matmul", "--device", device.name, *options]) == 0
    (found,) = json.loads(capsys.readouterr().out)
    assert (found["tried"], found["failures"]) == (3, {})
    assert journal_for(device.model).read()[-1]["chosen"] == found["chosen"]
    assert Case("matmul", (24, 512, 512), "bf16", device=device.name, transposed=(1,)).verify().is_right
