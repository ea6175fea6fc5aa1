"""Stored files keep opening, and docs/formats.md has each key that is printed.

The samples beside this file are frozen: a new version adds one, and none is edited. Timings are made up.
"""

import codecs
import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

import asmgen
from asmgen import bench
from asmgen.bench import micro
from asmgen.bench.micro.results import Quantity
from asmgen.kernels import catalogue
from asmgen.ptx.passes.timing import TIMING_FILE
from asmgen.runtime.tuning import journal_for
from tests.bench import jobs
from tests.cli.conftest import cli
from tools.ptx_timing import rewritten

__all__ = ["cli"]

HERE = Path(__file__).parent
DOCUMENTED = set(re.findall(r"`(\w+)`", (HERE.parents[1] / "docs" / "formats.md").read_text("utf-8")))
HOPPER = asmgen.Device("sim:sm_90a")
VERIFY = ["verify", "add/vectorised", "--device", "sim:sm_80", "--dtype", "f32", "--shape", "64", "--json"]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("ASMGEN_TUNING_DIR", str(tmp_path))
    return Path(shutil.copy(HERE / "tuning-1.jsonl", journal_for(HOPPER.model).path))


@pytest.fixture
def verified(tmp_path, monkeypatch):
    monkeypatch.setattr(asmgen, "__version__", "0.1.0")
    return Path(shutil.copy(HERE / "verify-1.jsonl", tmp_path))


def keys(data):
    """Those of each object at the top, and of its results."""
    tops = data if isinstance(data, list) else [data]
    return {key for top in tops for each in (top, *top.get("results", ())) for key in each}


def test_stored_tuning_is_followed_even_as_an_editor_saves_it(store):
    store.write_bytes(codecs.BOM_UTF8 + store.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert jobs.choose() == "fast"


def test_of_stored_trials_only_a_spoilt_one_is_repeated(store, tmp_path):
    store.write_text(store.read_text().replace("0.8", '"0,8"'))
    (found,) = bench.tune(jobs.Toy(str(log := tmp_path / "trials"), (), "f16"))
    assert found.failures == {"faults": "an illegal address"}
    assert log.read_text().splitlines() == ["slow default", "lucky fast slow default"]


def test_doctor_names_the_line_that_keeps_tuning_from_being_used(cli, store):
    store.write_text(store.read_text() + "<<<<<<< HEAD\n")
    result = cli("doctor", "--json")
    (found,) = [each for each in result.json if each["name"] == "tuning"]
    assert (result.status, found["state"], f"{store}:6" in found["detail"]) == (1, "broken", True)


def test_a_stored_outcome_is_not_run_again(cli, verified):
    assert cli(*VERIFY, "--resume", verified).json == [json.loads(verified.read_text())]
    assert verified.read_bytes() == (HERE / verified.name).read_bytes()


def test_a_spoilt_outcome_is_run_again(cli, verified):
    frozen = json.loads(verified.read_text())
    verified.write_text(json.dumps(frozen | {"allowed": None}))
    (outcome,) = cli(*VERIFY, "--resume", verified).json
    assert outcome["allowed"]
    assert frozen.keys() <= outcome.keys() <= DOCUMENTED


def test_outcomes_are_not_kept_in_a_device(cli):
    assert cli(*VERIFY, "--resume", "/dev/null").status == 2


def test_a_saved_micro_benchmark_still_sets_the_schedulers_cycles():
    text = rewritten(Path(TIMING_FILE).read_text("utf-8"), json.loads((HERE / "micro-1.json").read_bytes()))
    assert tomllib.loads(text)["global_latency"] == 30


def test_benchmarks_print_all_that_their_first_version_did():
    family = catalogue["matmul"]
    problem, verdict = bench.Problem(family, (8, 8, 8), family.dtypes[0]), bench.Verdict(0.001, 0.01)
    timed = bench.Measurement(problem, "auto", verdict, 2e-6, {"peer": 3e-6}, {}, 1000.0)
    probed = micro.Result("sample", "device memory latency", Quantity(30.0, "cycles"), None, True, True)
    for name, today in {
        "bench": bench.report([timed], HOPPER),
        "micro": micro.report([probed], HOPPER),
    }.items():
        frozen = json.loads((HERE / f"{name}-1.json").read_bytes())
        assert (today["format"], today["version"]) == (frozen["format"], frozen["version"])
        assert keys(frozen) <= keys(today) <= DOCUMENTED
        assert frozen["results"][0].items() <= today["results"][0].items()


@pytest.mark.parametrize(
    "line",
    ["check wrong.ptx", "build scale.ptx", "report scale.ptx", "isa abs ret.uni %tid", "list", "doctor"],
)
def test_what_a_command_prints_is_versioned_and_documented(cli, line):
    command, *words = line.split()
    data = cli(command, *words, "--json").json
    stamps = {(top["format"], top["version"]) for top in (data if isinstance(data, list) else [data])}
    assert stamps == {(f"asmgen-{command}", 1)}
    assert keys(data) <= DOCUMENTED
