"""Words the outcomes of a sweep."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tools.sweep.judging import Outcome

_LONG_VECTOR = re.compile(r"\{([^,{}]+),(?:[^,{}]+,){4,}([^,{}]+)\}")


def report(outcomes: Sequence[Outcome], examples: int, judge: str = "ptxas") -> Iterator[str]:
    """The disagreements in groups, each with up to so many `examples`, and then the totals."""
    legal = [outcome for outcome in outcomes if outcome.verdict.result == "accepted"]
    illegal = [outcome for outcome in outcomes if outcome.verdict.result == "refused"]
    crashes = [outcome for outcome in outcomes if outcome.verdict.result == "crashed"]
    refused = [outcome for outcome in legal if outcome.disagrees]
    accepted = [outcome for outcome in illegal if outcome.disagrees]
    yield from _section("legal, but refused", refused, examples)
    yield from _section("illegal, but accepted", accepted, examples)
    yield from _section(f"{judge} crashes, and check accepts", [c for c in crashes if not c.complaint], 1)
    judged = len(legal) + len(illegal)
    agreement = 1 - (len(refused) + len(accepted)) / judged if judged else 0
    yield f"agreement         {agreement:.3%} of {judged:,}"
    yield f"legal refused     {len(refused):,} of {len(legal):,}"
    yield f"illegal accepted  {len(accepted):,} of {len(illegal):,}"
    yield f"{f'{judge} crashed':18}{len(crashes):,}, which are not counted"


def _section(title: str, outcomes: Sequence[Outcome], examples: int) -> Iterator[str]:
    groups: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        cause = outcome.complaint or re.sub(r"'.*?'|\d+", "*", outcome.verdict.message)
        gist = cause.replace(outcome.case.opcode, "*")
        groups[outcome.case.opcode.partition(".")[0], gist].append(outcome)
    if groups:
        yield f"== {title} =="
    for (mnemonic, _), group in sorted(groups.items(), key=lambda item: (item[0][0], -len(item[1]))):
        yield f"{mnemonic} ×{len(group)}: {group[0].complaint or group[0].verdict.message}"
        for case, _, _ in group[:examples]:
            text = _LONG_VECTOR.sub(lambda m: f"{{{m[1]}, ({m[0].count(',') - 1} more),{m[2]}}}", str(case))
            yield f"    {text}    [{case.target}, {case.version}; changed: {case.change}]"
