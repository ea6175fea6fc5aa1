import functools
import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from asmgen import Device, UsageError, bench
from asmgen.bench.isolation import Failure, end_idle_children
from asmgen.bench.workers import Workers, cluster
from asmgen.cli import main
from tests.bench import jobs

VERIFY = ["verify", "matmul/64x64", "--dtype", "f16", "--device", "sim:sm_90a", "--json", "--shape", "8"]


@pytest.fixture(autouse=True)
def _no_children_left():
    yield
    end_idle_children()


@pytest.fixture(scope="module")
def scheduler():
    dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=60
        ) as local,
    ):
        yield local.scheduler_address


def test_a_job_that_raises_or_crashes_costs_that_job_alone():
    work = [functools.partial(int, "x"), jobs.chatter, jobs.crash, jobs.chatter]
    with ThreadPoolExecutor(2) as executor:
        outcomes = dict(Workers(executor).run(work))
    assert (outcomes[1], outcomes[3]) == (7, 7)
    assert outcomes[0].reason.startswith("ValueError")
    assert outcomes[2] == Failure("it crashed with signal 9")


def test_a_dask_client_serves_as_an_executor(scheduler):
    with pytest.importorskip("distributed").Client(scheduler) as client:
        assert Workers(client).result(jobs.chatter) == 7


def test_a_case_may_be_spelt_with_objects_but_is_no_bare_id():
    spelt = bench.Case("add", [2, 3], np.float32, device=Device("sim:sm_80"))
    assert spelt == bench.Case("add", (2, 3), "f32", device="sim:sm_80")
    for call in (bench.tune, lambda case: list(bench.verify(case))):
        with pytest.raises(UsageError, match="not 'add/scalar'"):
            call("add/scalar")


def test_a_job_that_hangs_is_ended_with_its_process():
    before = Workers().result(os.getpid)
    assert Workers().result(os.getpid) == before != os.getpid()
    assert dict(Workers(timeout=0.2).run([jobs.hang])) == {0: Failure("no answer in 0.2 s")}
    with pytest.raises(ProcessLookupError):
        os.kill(before, 0)


def test_a_dask_worker_that_dies_costs_one_job(scheduler):
    with cluster(scheduler) as executor:
        ((_, lost),) = Workers(executor).run([jobs.kill_worker])
        assert lost.transient
        assert "worker was lost" in lost.reason
        assert Workers(executor).result(jobs.chatter) == 7


def test_verify_runs_on_a_cluster_and_resumes_after_a_torn_line(scheduler, tmp_path, capsys):
    kept = tmp_path / "verified.jsonl"
    command = [*VERIFY, "--scheduler", scheduler, "--resume", str(kept)]
    assert main(command) == 0
    first = json.loads(capsys.readouterr().out)
    kept.write_text(kept.read_text() + kept.read_text()[:40])
    assert main([*command, "--shape", "9"]) == 0
    second = json.loads(capsys.readouterr().out)
    assert second[:1] == first
    assert [each["shape"] for each in second] == [[8] * 3, [9] * 3]
    assert len(kept.read_text().splitlines()) == 3


def test_verify_leaves_a_file_that_is_not_its_own_alone(tmp_path, capsys):
    notes = tmp_path / "notes.txt"
    notes.write_text("my notes\n")
    assert main([*VERIFY, "--resume", str(notes)]) == 2
    assert "notes.txt:1" in capsys.readouterr().err
    assert notes.read_text() == "my notes\n"
