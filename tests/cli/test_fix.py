from pathlib import Path

BEFORE = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\r\n  ds_read_b32 v1, v0\r\n  v_mov_b32 v2, v1 ; use\r\n'
AFTER = BEFORE.replace("  v_mov", "  s_waitcnt lgkmcnt(0)\r\n  v_mov")


def test_a_file_is_fixed_in_place_once(cli):
    Path("a.s").write_bytes(BEFORE.encode())
    assert cli("check", "a.s").status == 1
    assert cli("fix", "a.s") == (0, b"", "fixed a.s\n")
    assert Path("a.s").read_bytes() == AFTER.encode()
    assert cli("fix", "a.s") == cli("fix", "--check", "a.s") == (0, b"", "")
    assert cli("check", "a.s").status == 0


def test_the_result_can_go_elsewhere(cli):
    Path("a.s").write_bytes(BEFORE.encode())
    assert cli("fix", "a.s", "-o", "b.s").status == cli("fix", "a.s", "b.s", "-o", "out/").status == 0
    assert {Path(each).read_bytes() for each in ("b.s", "out/a.s", "out/b.s")} == {AFTER.encode()}
    assert cli("fix", "a.s", "-o", "-").out == AFTER
    for misuse in (["b.s", "-o", "c.s"], ["-o", "a.s"], ["-o", "c.s", "--check"]):
        assert cli("fix", "a.s", *misuse).status == 2
    assert Path("a.s").read_bytes() == BEFORE.encode()


def test_check_and_diff_write_nothing(cli):
    Path("a.s").write_bytes(BEFORE.encode())
    assert cli("fix", "--check", "a.s")[:2] == (1, b"would fix a.s\n")
    status, patch, _ = cli("fix", "--diff", "a.s")
    assert (status, b"+  s_waitcnt lgkmcnt(0)\r\n" in patch) == (1, True)
    assert Path("a.s").read_bytes() == BEFORE.encode()


def test_standard_input_goes_to_standard_output(cli):
    fragment, repaired = (text.partition("\n")[2].encode() for text in (BEFORE, AFTER))
    assert cli("fix", "--target", "gfx90a", stdin=fragment)[:2] == (0, repaired)


def test_a_file_that_can_not_be_fixed_is_left_alone_and_stops_no_other(cli):
    Path("bad.s").write_bytes(BEFORE.encode() + b"v_mvo_b32 v0, v1\n")
    Path("a.s").write_bytes(BEFORE.encode())
    status, _, errors = cli("fix", "bad.s", "a.s")
    assert (status, "bad.s:4" in errors) == (1, True)
    assert Path("bad.s").read_bytes().startswith(BEFORE.encode())
    assert Path("a.s").read_bytes() == AFTER.encode()


def test_ptx_is_refused(cli):
    status, _, errors = cli("fix", "scale.ptx")
    assert (status, "only GCN" in errors) == (2, True)


def test_an_error_that_no_wait_can_mend_is_not_passed_over_in_silence(cli):
    Path("a.s").write_bytes(BEFORE.encode() + b"  s_branch nowhere\r\n")
    assert "a.s: fix does not mend error[undeclared]" in cli("fix", "a.s").err
    assert Path("a.s").read_bytes().startswith(AFTER.encode())
