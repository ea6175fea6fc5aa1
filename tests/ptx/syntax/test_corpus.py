import contextlib
import random

import pytest

from asmgen.core.errors import ParseError
from asmgen.files import read
from asmgen.ptx.dialect import parse
from tests import corpus
from tests.ptx.syntax.judge import machine_code, run_ptxas
from tests.ptx.syntax.samples import mutated

BROKEN = {
    "unusual/define.ptx": "run the preprocessor",
    "unusual/empty.ptx": "no PTX here",
    "unusual/garbage.ptx": "found 'not'",
    "unusual/include.ptx": "run the preprocessor",
    "unusual/nest20000.ptx": "limit of 2,000",
    "unusual/trunc_body.ptx": "the text ends",
    "unusual/trunc_comment.ptx": "never closed",
    "unusual/trunc_instr.ptx": "the text ends",
}


def files(wanted):
    rows = [row for row in corpus.ptx_index() if wanted(row)]
    return pytest.mark.parametrize("row", corpus.cases(rows, lambda row: row["file"]))


def path_of(row):
    return corpus.FOLDER / "ptx" / row["file"]


@files(lambda row: row["file"] not in BROKEN)
def test_a_file_comes_back_byte_for_byte_and_its_layout_is_final(row):
    module = read(path_of(row))
    assert bytes(module) == path_of(row).read_bytes()
    formatted = module.format()
    assert parse(formatted).format() == formatted


@files(lambda row: row["file"] in BROKEN)
def test_a_broken_file_is_refused_with_its_cause(row):
    with pytest.raises(ParseError, match=BROKEN[row["file"]]):
        read(path_of(row))


@files(lambda row: row["valid"] == "yes")
def test_formatting_keeps_the_machine_code(row):
    flags = row["ptxas_flags"].split()
    original = path_of(row).read_bytes()
    try:
        expected = machine_code(original, flags)
    except AssertionError:
        pytest.skip(f"this ptxas is too old for the file: {run_ptxas(original, flags)[1]}")
    assert machine_code(read(path_of(row)).format(), flags) == expected


@files(lambda row: row["file"].startswith("compiled/"))
def test_damage_gives_only_parse_errors(row):
    generator = random.Random(row["file"])
    original = path_of(row).read_text()
    for text in (mutated(original, generator) for _ in range(5)):
        with contextlib.suppress(ParseError):
            assert str(parse(text)) == text
