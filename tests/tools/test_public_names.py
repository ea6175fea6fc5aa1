"""docs/api.md is the promise, and the code keeps it."""

import re

import pytest

from asmgen import Module, ptx
from tools import public_names

ROOT = public_names.ROOT
MAINTAINERS = ("instruction-sets.md",)


def test_the_public_names_and_their_parameters_are_those_on_the_page():
    """A line that changed or went breaks users. After adding a name, run `python -m tools.public_names`."""
    assert public_names.page() == public_names.PAGE.read_text(encoding="utf-8")


def test_a_renamed_parameter_is_noticed(monkeypatch):
    monkeypatch.setattr(ptx, "comment", lambda words: None)
    assert "comment(words)" in public_names.page()


def test_a_member_that_goes_is_noticed(monkeypatch):
    monkeypatch.delattr(Module, "edit")
    with pytest.raises(LookupError, match="Module has lost its public edit"):
        public_names.page()


def test_the_manual_and_the_examples_import_only_public_modules():
    pages = [path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if path.name not in MAINTAINERS]
    sources = [path.read_text(encoding="utf-8") for path in [*pages, *ROOT.glob("examples/*.py")]]
    imported = set(re.findall(r"^ *(?:from|import) (asmgen[\w.]*)", "\n".join(sources), re.MULTILINE))
    others = {"asmgen.gcn.ops", "asmgen.kernels.nn", "asmgen.ptx.ops", "asmgen.ptx.special", "asmgen.testing"}
    assert imported - {*public_names.MODULES, *others} == set()
