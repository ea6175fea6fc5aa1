"""The simulator against what a Hopper GPU gave. tools/sim_differential.py makes the record."""

from pathlib import Path

import pytest

from asmgen.core.targets import Version, as_target
from tools.differential import Record
from tools.differential.drawing import computing_forms, is_exact, variants

RECORD = Record.read(Path(__file__).with_name("hopper.json.xz"))

COMPARISONS = [trial for trial in RECORD.digests if trial.startswith("set")]
VIDEO = [trial for trial in RECORD.digests if trial.startswith("v") and not trial.startswith("vote")]
OTHERS = sorted(RECORD.digests.keys() - {*COMPARISONS, *VIDEO})


# The first two are thousands of combinations of a few independent choices. The tool's --replay runs them all.
@pytest.mark.parametrize("trials", [COMPARISONS[::13], VIDEO[::5], OTHERS], ids=["set", "video", "others"])
def test_exact_instructions_agree_bit_for_bit(trials):
    assert trials
    assert RECORD.replay(trials) == []


def test_the_record_has_every_exact_form_of_its_target():
    target, version = as_target(RECORD.target), Version.parse(RECORD.ptx_version)
    recorded = {statement.split()[0] for trial in RECORD.digests for statement in trial.split("; ")}

    def is_recorded(form):
        opcodes = (
            each.opcode for each in variants(form) if is_exact(each) and not each.refusal(target, version)
        )
        first = next(opcodes, None)
        return first is None or first in recorded or not recorded.isdisjoint(opcodes)

    assert [str(form) for form in computing_forms() if not is_recorded(form)] == []
