"""Listings in which a line that starts with + is one that a repair should add."""

import textwrap

import asmgen
from asmgen import gcn


def lacking(listing):
    return "".join(line for line in _lines(listing) if not line.startswith("+"))


def whole(listing):
    return "".join(line.removeprefix("+") for line in _lines(listing))


def findings(text, target=None):
    return [d for d in asmgen.check(gcn.parse(text, target)) if d.code in ("missing-wait", "hazard")]


def assert_repairs(listing, target="gfx942"):
    """Repair adds just the marked lines, check objects only if there are any, and the result is clean."""
    before, after = lacking(listing), whole(listing)
    assert str(gcn.repair(gcn.parse(before, target))) == after
    assert bool(findings(before, target)) == (before != after)
    assert findings(after, target) == []
    assert str(gcn.repair(gcn.parse(after, target))) == after


def _lines(listing):
    return textwrap.dedent(listing).lstrip("\n").rstrip(" ").splitlines(keepends=True)
