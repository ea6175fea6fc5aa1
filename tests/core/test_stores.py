import multiprocessing
import os
import pwd

import pytest

from asmgen import UsageError
from asmgen.core import cache
from asmgen.core.journal import Journal
from asmgen.runtime.tuning import journal_for
from tests.bench import jobs

PAYLOADS = [bytes([writer]) * 100_000 for writer in range(3)]


def share(journal, writer):
    for number in range(20):
        journal.append({"entry": [writer, number], "padding": "x" * 10_000})
        cache.store("shared", "key", PAYLOADS[writer])
        assert cache.load("shared", "key") in PAYLOADS


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASMGEN_CACHE_DIR", str(tmp_path))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_processes_share_a_cache_and_a_journal(tmp_path):
    journal, context = Journal(tmp_path / "results", "test", 1), multiprocessing.get_context("fork")
    writers = [context.Process(target=share, args=(journal, writer)) for writer in range(3)]
    for each in writers:
        each.start()
    for each in writers:
        each.join()
    assert [each.exitcode for each in writers] == [0, 0, 0]
    assert sorted(each["entry"] for each in journal.read()) == [[w, n] for w in range(3) for n in range(20)]
    assert os.listdir(tmp_path / "shared") == ["key"]


@pytest.mark.parametrize("end", [0, 10, -1])
def test_an_entry_that_was_cut_short_is_a_miss(tmp_path, end):
    cache.store("section", "key", b"payload")
    entry = tmp_path / "section" / "key"
    entry.write_bytes(entry.read_bytes()[:end])
    assert cache.load("section", "key") is None


def test_a_user_with_no_home_runs_uncached_and_untuned(tmp_path, monkeypatch, caplog):
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "ASMGEN_CACHE_DIR", "ASMGEN_TUNING_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    monkeypatch.chdir(tmp_path)
    cache.store("section", "key", b"payload")
    assert (cache.load("section", "key"), jobs.choose()) == (None, "default")
    assert (os.listdir(), caplog.text) == ([], "")
    with pytest.raises(UsageError, match="ASMGEN_TUNING_DIR"):
        journal_for("a model")
