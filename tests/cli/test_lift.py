from pathlib import Path

from tests.cli.samples import SCALE


def test_lifted_python_builds_the_same_machine_code(cli):
    lifted = cli("lift", "scale.ptx")
    assert lifted.status == 0
    rebuilt = cli("build", "--python", "--emit", "binary", "-o", "-", stdin=lifted.stdout)
    assert rebuilt.status == 0
    assert rebuilt.stdout == cli("build", "scale.ptx", "-o", "-").stdout


def test_several_files_go_to_a_folder(cli):
    assert cli("lift", "scale.ptx", "broken.ptx", "-o", "one.py").status == 2
    assert cli("lift", "broken.ptx", "scale.ptx", "-o", "out/").status == 1
    assert [path.name for path in Path("out").iterdir()] == ["scale.py"]


def test_the_input_is_not_replaced(cli):
    assert cli("lift", "scale.ptx", "-o", "./scale.ptx").status == 2
    assert Path("scale.ptx").read_text() == SCALE
