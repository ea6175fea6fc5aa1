"""Puts the page together."""

from __future__ import annotations

import base64
import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import asmgen
from asmgen.cli.page import origins, sections
from asmgen.cli.page.facts import Facts
from asmgen.cli.page.rows import Rows
from asmgen.cli.page.subject import Subject
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.markup import Content, Html, tag, visible
from asmgen.core.spelling import counted

_LONGEST_ROW = 2000
_SECTIONS = {
    "code": "Code",
    "findings": "Findings",
    "loops": "Loops",
    "traffic": "Memory",
    "layouts": "Layouts",
}
_KEYS = {"↑ ↓": "move", "Tab": "next listing", "n p": "next or previous linked line", "/": "find"}


def page(subject: Subject) -> tuple[str, list[Diagnostic]]:
    """The page, and the findings that are on it."""
    module, rows = subject.module, Rows(subject.module)
    if module.dialect.name == "gcn":
        from asmgen.cli.page.amd import facts
    else:
        from asmgen.cli.page.nvidia import facts
    found = facts(subject, rows)
    checked = asmgen.check(module, subject.target)
    # The assembler and the simulator repeat what the checker finds, in their own words.
    known = {(each.location, each.severity) for each in checked}
    others = [*found.findings, *(subject.run.findings if subject.run else ())]
    findings = [*checked, *[each for each in others if (each.location, each.severity) not in known]]

    body = [
        _header(subject, findings),
        tag(
            "main",
            sections.cards(found, subject.kernel),
            _code(found),
            sections.findings(findings, rows),
            sections.loops(found),
            sections.traffic(subject.run, rows),
            sections.layouts(found),
        ),
    ]
    title = f"{os.path.basename(subject.file)} · asmgen"
    return _document(title, body, _data(subject, rows, found, findings)), findings


def _header(subject: Subject, findings: Sequence[Diagnostic]) -> Html:
    module, counts = subject.module, Counter(each.severity for each in findings)
    badges = [
        tag("a", counted(n, kind), class_=f"badge {kind}", href="#findings")
        for kind, n in sorted(counts.items())
    ]
    return tag(
        "header",
        tag("h1", os.path.basename(subject.file), title=subject.file),
        tag(
            "span",
            f"{module.dialect.name.upper()} · {subject.target or module.target or 'no target'}",
            class_="badge",
        ),
        badges or tag("span", "no findings", class_="badge fine"),
        tag("nav", [tag("a", title, href=f"#{name}") for name, title in _SECTIONS.items()]),
        tag("button", "Light / dark", id="theme", type="button"),
    )


def _code(facts: Facts) -> Html:
    """The frame that page.js fills."""
    search = Html(
        '<input id="find" type="search" placeholder="Find, or :line" aria-label="Find in the listing">'
    )
    keys = [
        tag("span", [tag("kbd", key) for key in names.split()], f" {use}") for names, use in _KEYS.items()
    ]
    chart = tag("canvas", id="chart", role="img", aria_label="Register pressure along the code")
    return tag(
        "section",
        tag("div", tag("h2", "Register pressure"), tag("div", id="legend"), class_="heading"),
        sections.note(facts.absent.get("flow") or facts.pressure_note),
        chart,
        tag("div", search, tag("div", keys, class_="keys"), class_="tools"),
        tag("noscript", "The listings need JavaScript."),
        tag("div", id="panes"),
        tag("div", id="status", aria_live="polite"),
        sections.note(facts.absent.get("machine")),
        id="code",
    )


def _data(subject: Subject, rows: Rows, facts: Facts, findings: Sequence[Diagnostic]) -> dict[str, Any]:
    """What page.js draws. All lines count from 0, and -1 stands for none."""
    count = len(rows.texts)
    chains: dict[origins.Chain, int] = {}
    chain_of = [-1] * count
    for span, chain in origins.chains(subject, rows):
        for row in span if chain else ():
            chain_of[row] = chains.setdefault(chain, len(chains))
    uses = Counter(file for chain in chains for file, _ in chain[:1])
    named = dict.fromkeys([*dict(uses.most_common()), *(file for chain in chains for file, _ in chain)])
    files = {file: number for number, file in enumerate(named)}

    marks = [(rows.blamed(each), each.severity, each.message) for each in findings]
    for line in subject.run.traffic if subject.run else ():
        if verdict := sections.verdict(line):
            marks += [(rows.of(each), "warning", verdict) for each in sections.counted_in(line, rows)]
    return {
        "dialect": subject.module.dialect.name,
        "rows": _lines(rows.texts),
        "files": [
            {"name": visible(file), "lines": _lines(origins.lines_of(file, subject))} for file in files
        ],
        "chains": [[(files[file], line - 1) for file, line in chain] for chain in chains],
        "chainOf": chain_of,
        "sass": [(visible(each.text), each.address, (each.origin or 0) - 1) for each in facts.sass],
        "pressure": {
            name: [live.get(row, -1) for row in range(count)]
            for name, live in facts.pressure.items()
            if any(live.values())
        },
        "loops": [(loop.rows.start, loop.rows.stop, loop.depth) for loop in facts.loops],
        "marks": [(row, kind, visible(words)) for row, kind, words in marks if row is not None],
    }


def _lines(lines: Iterable[str]) -> list[str]:
    cut = (line if len(line) <= _LONGEST_ROW else f"{line[:_LONGEST_ROW]} ..." for line in lines)
    return [visible(line.rstrip("\r")).expandtabs(4) for line in cut]


def _document(title: str, body: Content, data: dict[str, Any]) -> str:
    style, script = (Path(__file__).with_name(f"page.{kind}").read_text("utf-8") for kind in ("css", "js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    # Inside a script, only a `<` can start something that ends it.
    payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    head = [
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{policy}">'),
        tag("title", title),
        tag("style", Html(style)),
    ]
    scripts = tag("script", Html(payload), id="data", type="application/json"), tag("script", Html(script))
    return f"<!DOCTYPE html>\n{tag('html', tag('head', head), tag('body', body, scripts), lang='en')}\n"
