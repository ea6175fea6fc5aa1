"""`asmgen isa` on GCN, whose instructions are listed by encoding."""

import pytest

from asmgen.cli.isa.lookup import find, index
from asmgen.core.errors import AsmgenError
from asmgen.core.targets import as_target


def test_each_encoding_is_shown_with_the_targets_that_have_it():
    targets = {entry["name"]: entry["targets"] for entry in find("v_mov_b32", None)}
    assert targets["v_mov_b32_sdwa"] == ["gfx90a", "gfx942", "gfx950"]
    assert targets["v_mov_b32_e64_dpp"] == ["gfx1100"]
    assert [entry["name"] for entry in find("v_mov_b32_sdwa", as_target("gfx942"))] == ["v_mov_b32_sdwa"]


def test_a_target_lists_only_what_it_has():
    names = {entry["name"] for entry in index(as_target("gfx942"))}
    assert {"v_mov_b64", "v_dual_mov_b32", "v0"} & names == {"v_mov_b64"}
    with pytest.raises(AsmgenError, match="it needs gfx1100"):
        find("v_dual_mov_b32", as_target("gfx942"))
