import random
import re

from hypothesis import given

from asmgen.ptx.dialect import parse
from tests.ptx.syntax.judge import machine_code
from tests.ptx.syntax.samples import KERNEL, SEEDED, meaning, respaced, spellings


def comments(text):
    return [comment.split() for comment in re.findall(r"//.*|/\*(?s:.*?)\*/", text)]


def test_a_file_in_the_canonical_layout_is_left_alone():
    assert parse(KERNEL).format() == KERNEL


def test_the_layout_does_not_depend_on_spacing():
    bare = re.sub(r"\n+", "\n", re.sub(r" *//.*", "", KERNEL))
    cramped = re.sub(r"([,;{}]) *", r"\1", re.sub(r"\s+", " ", bare))
    assert parse(cramped).format() == parse(bare).format()


@SEEDED
@given(spellings())
def test_formatting_keeps_the_program_and_its_comments_and_is_final(text):
    formatted = parse(text).format()
    assert meaning(parse(formatted)) == meaning(parse(text))
    assert comments(formatted) == comments(text)
    assert parse(formatted).format() == formatted
    assert not re.search(r"\r|[ \t]\n|\n\n\n", formatted)


def test_formatted_text_gives_the_same_machine_code():
    generator = random.Random(1)
    expected = machine_code(KERNEL)
    for text in (respaced(KERNEL, generator) for _ in range(6)):
        assert machine_code(text) == expected
        assert machine_code(parse(text).format()) == expected


def test_what_ptxas_refuses_in_a_saved_file_is_dropped():
    assert parse("\ufeff" + KERNEL.replace("\n", "\r\n") + "\0").format() == KERNEL


def test_a_long_table_is_wrapped():
    formatted = parse(f".global .u32 z[] = {{{','.join(map(str, range(200)))}}};").format()
    assert max(map(len, formatted.splitlines())) <= 101
    assert parse(formatted).format() == formatted
